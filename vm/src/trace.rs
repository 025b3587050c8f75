//! What an instance's logic did, as text for a snapshot test.

use std::collections::BTreeMap;
use std::fmt;

use posec_compiler::layout::logic;

use crate::internal::{handle_name, payload};
use crate::logic::double;
use crate::schema::{Kind, SchemaId};
use crate::{Event, Graph, Instance, Transform};

/// A readable log of one instance: each change of state, montage or output, each event and fault, and
/// where it ends up. It holds only logic, so it is the same on every machine. `to_string` gives it.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    lines: String,
    /// What was last said of each subject, and what to say if it goes away.
    known: BTreeMap<String, (String, &'static str)>,
    end: String,
}

impl Trace {
    /// An empty trace.
    pub fn new() -> Self {
        Self::default()
    }

    /// Notes what has changed. Call it once after each update.
    pub fn record(&mut self, instance: &Instance) {
        let graph = &Graph(instance.code.clone());
        let time = double(&instance.words, logic::TIME);
        let states = instance.states().map(|(name, state)| (name + " is", state.into(), "off"));
        let montages = graph.0.program.montages.iter().filter_map(|montage| {
            let section = instance.section(graph.montage(&montage.name).ok()?)?;
            let section = handle_name(graph, &Kind::Section, section.handle)?;
            Some((format!("{} plays", montage.name), section.into(), "nothing"))
        });
        let outputs = graph.0.outputs.iter().map(|output| {
            let value = text(graph, output.schema, &instance.words[output.offset as usize..]);
            (format!("{} =", output.name), value, "")
        });
        // A place in a file is left out, so that moving a line or a folder changes no snapshot.
        let faults =
            instance.faults().map(|it| (format!("fault: {}", it.message()), "".into(), ""));

        let mut say = |line: &str| self.lines += &format!("{time:7.3}  {}\n", line.trim_end());
        let mut known = BTreeMap::new();
        for (subject, value, gone) in states.chain(montages).chain(outputs).chain(faults) {
            // Two machines can have one name.
            let subject = (1..)
                .map(|nth| if nth == 1 { subject.clone() } else { format!("({nth}) {subject}") })
                .find(|subject| !known.contains_key(subject))
                .unwrap_or_default();
            if self.known.remove(&subject).is_none_or(|last| last.0 != value) {
                say(&format!("{subject} {value}"));
            }
            known.insert(subject, (value, gone));
        }
        for (subject, (_, gone)) in std::mem::replace(&mut self.known, known) {
            if !gone.is_empty() {
                say(&format!("{subject} {gone}"));
            }
        }
        instance.events().for_each(|it| say(&format!("event {}", event(graph, &it))));

        let Transform { position, rotation, .. } = instance.root();
        let (position, rotation) = (list(position.map(decimal)), list(rotation.map(decimal)));
        self.end = format!("{time:7.3}  root at ({position}) turned ({rotation})\n");
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.lines, self.end)
    }
}

pub(crate) fn event(graph: &Graph, event: &Event) -> String {
    let (schema, words) = payload(event);
    let fields = Some(text(graph, schema, words)).filter(|text| text != "()").unwrap_or_default();
    format!("{}{fields} at weight {}", event.name(), decimal(event.weight()))
}

fn text(graph: &Graph, id: SchemaId, words: &[u32]) -> String {
    let schemas = &graph.0.schemas;
    let parts = (0..schemas[id].parts()).map(|index| {
        let (offset, part) = schemas.part(id, index);
        text(graph, part, &words[offset as usize..])
    });
    match &schemas[id].kind {
        Kind::Bool => (words[0] != 0).to_string(),
        Kind::Int => (words[0] as i32).to_string(),
        Kind::Float => decimal(f32::from_bits(words[0])),
        Kind::Enum(_, names) => names.get(words[0] as usize).map_or("none", |name| name).into(),
        kind @ (Kind::Clip | Kind::Mask | Kind::Montage | Kind::Section) => {
            handle_name(graph, kind, words[0]).unwrap_or("none").into()
        }
        Kind::Vector(_) => format!("({})", list(parts)),
        Kind::Array(..) => format!("[{}]", list(parts)),
        Kind::Transform(fields) | Kind::Struct(fields) | Kind::Trigger(fields) => {
            let named = fields.iter().zip(parts).map(|(it, part)| format!("{}: {part}", it.name));
            format!("({})", list(named))
        }
    }
}

fn list(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().collect::<Vec<_>>().join(", ")
}

/// Rounding first keeps a speck below zero from showing as -0.000.
fn decimal(value: f32) -> String {
    format!("{:.3}", (f64::from(value) * 1e3).round() / 1e3 + 0.0)
}
