//! One update of `posec run`, as JSON and for a person.

use std::io::{self, Write};

use posec::internal::{self, Value};
use posec::{Event, Fault, Graph, Instance, Transform};
use serde_json::{Map, json};

use crate::values::{number, to_json};

pub struct Report<'a> {
    pub frame: u64,
    pub time: f64,
    pub graph: &'a Graph,
    pub instance: &'a Instance,
    pub bones: Vec<(&'a str, Transform)>,
    pub curves: Vec<(&'a str, f32)>,
}

impl Report<'_> {
    pub fn json(&self) -> serde_json::Value {
        fn object<K: Into<String>, V>(
            fields: impl Iterator<Item = (K, V)>,
            convert: impl Fn(V) -> serde_json::Value,
        ) -> Map<String, serde_json::Value> {
            fields.map(|(name, value)| (name.into(), convert(value))).collect()
        }
        let fault = |fault: Fault| {
            json!({
                "message": fault.message(), "file": fault.file(), "line": fault.line(),
                "column": fault.column(), "count": fault.count(),
            })
        };
        let event = |event: Event| {
            let payload = to_json(&Value::of_event(self.graph, &event));
            json!({ "name": event.name(), "weight": number(event.weight()), "payload": payload })
        };
        json!({
            "frame": self.frame,
            "time": self.time,
            "states": object(self.instance.states(), Into::into),
            "events": self.instance.events().map(event).collect::<Vec<_>>(),
            "outputs": object(internal::output_values(self.instance), |value| to_json(&value)),
            "faults": self.instance.faults().map(fault).collect::<Vec<_>>(),
            "root": to_json(&self.instance.root().into()),
            "bones": object(self.bones.iter().copied(), |place| to_json(&place.into())),
            "curves": object(self.curves.iter().copied(), number),
        })
    }

    pub fn write_for_person(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { frame, time, graph, instance, bones, curves } = self;
        let vector = |lanes: &[f32]| Value::Vector(lanes.into());
        write!(out, "frame {frame:<4} {time:7.3} s")?;
        for (machine, state) in instance.states() {
            write!(out, "   {machine} is {state}")?;
        }
        if instance.root() != Transform::IDENTITY {
            write!(out, "   root at {:.3}", vector(&instance.root().position))?;
        }
        let curves = curves.iter().map(|&(name, value)| (name, Value::Float(value)));
        for (name, value) in internal::output_values(instance).chain(curves) {
            write!(out, "   {name} = {value:.3}")?;
        }
        writeln!(out)?;
        for event in instance.events() {
            let payload = Value::of_event(graph, &event);
            writeln!(out, "    event: {payload:.3} at weight {:.3}", event.weight())?;
        }
        let width = super::column_width("", bones.iter().map(|bone| bone.0));
        for (name, Transform { position, rotation, .. }) in bones {
            let (position, rotation) = (vector(position), vector(rotation));
            writeln!(out, "    {name:width$}  at {position:.3}  turned {rotation:.3}")?;
        }
        instance.faults().try_for_each(|fault| writeln!(out, "    fault: {fault}"))
    }
}
