//! An event that a script can keep past its update.

use rhai::{Dynamic, Engine, Map};

use super::values::{float, read};
use super::{Outcome, refusal};
use crate::{Error, Graph, internal, trace};

#[derive(Clone)]
pub struct Event {
    pub name: String,
    weight: f32,
    payload: Map,
    text: String,
}

impl Event {
    pub fn new(graph: &Graph, event: &crate::Event) -> Self {
        let (schema, words) = internal::payload(event);
        Self {
            name: event.name().into(),
            weight: event.weight(),
            payload: read(graph, schema, words).try_cast().unwrap_or_default(),
            text: trace::event(graph, event),
        }
    }

    fn field(&mut self, name: &str) -> Outcome<Dynamic> {
        self.payload.get(name).cloned().ok_or_else(|| {
            let known = self.payload.keys().map(|key| key.as_str()).chain(["name", "weight"]);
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
        .register_fn("to_string", |event: &mut Event| event.text.clone())
        .register_fn("to_debug", |event: &mut Event| event.text.clone());
}
