//! A window that is open or has just closed, as a host sees it.

use std::fmt;

use crate::def::Form;
use crate::handle::Among;
use crate::logic::Open;
use crate::{Data, Piece, Value, WindowKind};

/// A window with one payload. Clips that are in it at the same time share it.
#[derive(Clone, Copy)]
pub struct Window<'a> {
    pub(crate) own: &'a Open,
    pub(crate) piece: Piece,
    pub(crate) is_open: bool,
}

impl<'a> Window<'a> {
    /// As the script declares it.
    pub fn name(&self) -> &'a str {
        &self.own.graph.program.windows[self.own.seen.window as usize]
    }

    /// The piece that it is of.
    pub fn piece(&self) -> Piece {
        self.own.lost.unwrap_or(self.piece)
    }

    /// False if it has just closed.
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// The weight of its clips, at the end of the last update in which it was open.
    pub fn weight(&self) -> f32 {
        self.own.seen.weight
    }

    /// Its fields, if it is of this kind. They are the same as it closes as they were when it opened.
    pub fn payload<T: Data>(&self, kind: WindowKind<T>) -> Option<T> {
        let Open { graph, seen, .. } = self.own;
        let port = kind.0.port(graph, Among::Windows).filter(|port| port.index == seen.window)?;
        Some(T::read(Form { graph, id: port.schema }, seen.payload(graph)))
    }

    /// Its name and its fields, as a record.
    pub fn value(&self) -> Value {
        let Open { graph, seen, .. } = self.own;
        let schema = graph.window_schemas[seen.window as usize];
        Value::Record(
            self.name().into(),
            Value::read(graph, schema, seen.payload(graph)).fields().into(),
        )
    }
}

impl fmt::Debug for Window<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} is {}", self.value(), if self.is_open { "open" } else { "closed" })
    }
}
