//! Copies of an instance's state: in memory for rollback, and as bytes to store or to send.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::code::Code;
use crate::state::apply::Writer;
use crate::state::capture::{Imager, Reader};
use crate::state::{Image, stored};
use crate::{Error, Instance, fault};

/// All of an instance's state at one moment, but for its faults. It fits any instance of the same
/// [`Graph`](crate::Graph).
#[derive(Clone)]
pub struct Snapshot {
    graph: u32,
    words: Vec<u32>,
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Snapshot({} bytes)", size_of_val(&self.words[..]))
    }
}

impl Instance {
    fn state(&self) -> &[u32] {
        &self.words[..self.words.len() - fault::WORDS]
    }

    /// A new copy of its state. [`save`](Self::save) fills an old one, without allocating.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot { graph: self.code.id, words: self.state().to_vec() }
    }

    /// Overwrites a snapshot with its state. This allocates only if that was of a smaller graph.
    pub fn save(&self, snapshot: &mut Snapshot) {
        snapshot.graph = self.code.id;
        self.state().clone_into(&mut snapshot.words);
    }

    /// Goes back to a snapshot, with its inputs, and that update's outputs and events.
    ///
    /// # Errors
    /// If it is of another graph, or of another load of this one. Then nothing changes.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        if snapshot.graph != self.code.id {
            return Err(Error::lookup(format!(
                "this snapshot is not of this load of `{}`",
                self.code.name
            )));
        }
        self.words[..snapshot.words.len()].copy_from_slice(&snapshot.words);
        Ok(())
    }

    /// Its state by name and type, for a saved game or another machine. Any later version of posec, and
    /// of the script, can read it.
    pub fn to_bytes(&self) -> Vec<u8> {
        stored::STATE.write(&(&self.code.name, self.image(&|_| true)))
    }

    /// Takes on the state in some bytes, as a [`reload`](Self::reload) would. It has no pose or events
    /// until its next update.
    ///
    /// # Errors
    /// If they are cut short, damaged, or of a graph with another name. Then nothing changes.
    pub fn restore_bytes(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let (graph, image): (String, Image) = stored::STATE.read(bytes)?;
        self.expect_graph(&graph, "saved state")?;
        self.take_on(&image);
        Ok(())
    }

    pub(crate) fn expect_graph(&self, name: &str, what: &str) -> Result<(), Error> {
        let own = &self.code.name;
        let other = || {
            Error::lookup(format!(
                "this {what} is of the graph `{}`, not `{own}`",
                name.escape_debug()
            ))
        };
        (name == own).then_some(()).ok_or_else(other)
    }

    /// `wanted` picks among the runs of words that a host can write.
    pub(crate) fn image(&self, wanted: &impl Fn(Range<usize>) -> bool) -> Image {
        let mut reader = Reader { code: &self.code, words: &self.words, sink: Imager::default() };
        reader.hosts_part(wanted, self.ended_by_reload(0));
        reader.own_part();
        reader.sink.image
    }

    pub(crate) fn from_image(code: Arc<Code>, image: &Image) -> Self {
        let mut instance = Self::new(code);
        let mut writer = Writer::new(&instance.code, &mut instance.words);
        let ended = writer.hosts_part(image);
        writer.own_part(image);
        if !ended.is_empty() {
            instance.hand_over(ended);
        }
        instance
    }

    /// As with a snapshot, its faults stay.
    pub(crate) fn take_on(&mut self, image: &Image) {
        let next = Self::from_image(self.code.clone(), image);
        self.words[..next.state().len()].copy_from_slice(next.state());
        self.handover = next.handover;
    }
}
