//! An event, or a window, that a script can keep past its update.

use rhai::{Dynamic, Engine};

use super::values::{float, to_rhai};
use super::{Outcome, refusal};
use crate::{Error, Instance, Piece, Value, Window};

#[derive(Clone)]
pub struct Event {
    pub name: String,
    pub piece: Piece,
    piece_name: String,
    weight: f32,
    payload: Value,
    /// For a window.
    is_open: Option<bool>,
}

impl Event {
    pub fn new(event: &crate::Event, from: &Instance) -> Self {
        Self::of(event.name(), (event.piece(), from), event.weight(), event.value())
    }

    pub fn of_window(window: &Window, from: &Instance) -> Self {
        let own = Self::of(window.name(), (window.piece(), from), window.weight(), window.value());
        Self { is_open: Some(window.is_open()), ..own }
    }

    fn of(name: &str, (piece, from): (Piece, &Instance), weight: f32, payload: Value) -> Self {
        let piece_name = from.pieces().filter(|it| it.0 == piece).map(|it| it.1).collect();
        Self { name: name.into(), piece, piece_name, weight, payload, is_open: None }
    }

    /// A field of its own that is named `piece` hides the piece that sent it.
    fn field(&mut self, name: &str) -> Outcome<Dynamic> {
        let fields = self.payload.fields();
        let own = fields.iter().find(|field| field.0 == name).map(|field| to_rhai(&field.1));
        let own = own.or(self.is_open.filter(|_| name == "is_open").map(Dynamic::from));
        own.or_else(|| (name == "piece").then(|| self.piece_name.clone().into())).ok_or_else(|| {
            let known = fields.iter().map(|field| &*field.0).chain(["name", "weight", "piece"]);
            let known = known.chain(self.is_open.map(|_| "is_open"));
            refusal(Error::unknown(&self.name, "field", name, known))
        })
    }
}

pub fn register(engine: &mut Engine) {
    engine
        .register_type_with_name::<Event>("Event")
        .register_get("name", |event: &mut Event| event.name.clone())
        .register_get("weight", |event: &mut Event| float(event.weight))
        .register_indexer_get(Event::field)
        .register_fn("to_string", |event: &mut Event| event.payload.to_string())
        .register_fn("to_debug", |event: &mut Event| event.payload.to_string());
}
