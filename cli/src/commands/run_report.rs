//! One character in one update of `posec run`, as JSON and for a person.

use std::io::{self, Write};

use posec::{
    Event, Fault, Graph, Instance, ModelPose, Piece, Trace, Transform, Value, Window, internal,
};
use posec_assets::{Foot, Slide, decompose};
use serde_json::{Map, json};

use crate::driver::faults;
use crate::pieces;
use crate::values::{number, to_json};

pub struct Report<'a> {
    /// The character's in its scene, unless it is the hero.
    pub name: Option<&'a str>,
    pub instance: &'a Instance,
    /// The base's, unless nothing was evaluated.
    pub pose: Option<&'a ModelPose>,
    pub bones: Vec<(String, Transform)>,
    /// If they were asked for.
    pub sockets: Option<Vec<(String, Transform)>>,
    pub slide: Option<&'a Slide>,
}

fn object<K: Into<String>, V>(
    fields: impl IntoIterator<Item = (K, V)>,
    convert: impl Fn(V) -> serde_json::Value,
) -> Map<String, serde_json::Value> {
    fields.into_iter().map(|(name, value)| (name.into(), convert(value))).collect()
}

impl Report<'_> {
    fn curves(&self, piece: Piece, graph: &Graph) -> Vec<(String, f32)> {
        let values =
            self.pose.iter().flat_map(|it| pieces::pose(self.instance, piece, it).curves());
        graph.curves().map(String::from).zip(values.copied()).collect()
    }

    /// Adds its fields to an update's line: the hero's at the top, and another's under its name.
    pub fn add_json(&self, line: &mut serde_json::Value) {
        let own = match self.name {
            Some(name) => {
                line["characters"][name] = json!({ "graph": self.instance.name() });
                &mut line["characters"][name]
            }
            None => line,
        };
        if let (Some(own), serde_json::Value::Object(fields)) = (own.as_object_mut(), self.json()) {
            own.extend(fields);
        }
    }

    fn json(&self) -> serde_json::Value {
        let (instance, graph) = (self.instance, self.instance.graph());
        let from = |piece, mut object: serde_json::Value| {
            if let Some(name) = pieces::name(instance, piece) {
                object["piece"] = name.into();
            }
            object
        };
        let fault = |fault: Fault| {
            let object = json!({
                "message": fault.message(), "file": fault.file(), "line": fault.line(),
                "column": fault.column(), "count": fault.count(),
            });
            from(fault.piece(), object)
        };
        let event = |event: Event| {
            let (weight, payload) = (number(event.weight()), to_json(&event.value()));
            from(
                event.piece(),
                json!({ "name": event.name(), "weight": weight, "payload": payload }),
            )
        };
        let window = |window: Window| {
            let (weight, payload) = (number(window.weight()), to_json(&window.value()));
            from(
                window.piece(),
                json!({ "name": window.name(), "weight": weight, "payload": payload }),
            )
        };
        let foot = |foot: &Foot| json!({ "height": number(foot.height), "slide": foot.slide().map(number) });
        let mut all = json!({
            "states": object(instance.states(), Into::into),
            "events": instance.events().map(event).collect::<Vec<_>>(),
            "windows": instance.windows().map(window).collect::<Vec<_>>(),
            "outputs": object(instance.output_values(), |value| to_json(&value)),
            "faults": faults(instance).map(fault).collect::<Vec<_>>(),
            "root": to_json(&instance.root().into()),
            "bones": object(self.bones.clone(), |place| to_json(&place.into())),
            "curves": object(self.curves(Piece::BASE, &graph), number),
            "feet": object(self.slide.into_iter().flat_map(|slide| feet(&graph, slide)), foot),
        });
        if let Some(sockets) = self.sockets.clone() {
            all["sockets"] = object(sockets, |place| to_json(&place.into())).into();
        }
        for (piece, name, own) in pieces::all(instance).skip(1) {
            all["pieces"][name] = self.piece_json(piece, own);
        }
        all
    }

    fn piece_json(&self, piece: Piece, own: &Instance) -> serde_json::Value {
        let mount = self.instance.mount(piece);
        let holder = mount.and_then(|mount| self.instance.pieces().find(|it| it.0 == mount.on));
        let origin = self.pose.map(|pose| decompose(&pieces::origin(self.instance, piece, pose)));
        json!({
            "graph": own.name(),
            "on": holder.map(|holder| holder.1),
            "origin": origin.map(|origin| to_json(&origin.into())),
            "states": object(own.states(), Into::into),
            "outputs": object(own.output_values(), |value| to_json(&value)),
            "curves": object(self.curves(piece, &own.graph()), number),
        })
    }

    /// Writes what the update adds to its trace. Another character's lines have its name, and the scene's `time`.
    pub fn write_news(&self, out: &mut dyn Write, trace: &mut Trace, time: f64) -> io::Result<()> {
        let news = internal::trace_news(trace, self.instance);
        let Some(name) = self.name else { return out.write_all(news.as_bytes()) };
        let mut facts = news.lines().filter_map(|line| line.trim_start().split_once("  "));
        facts.try_for_each(|(_, fact)| writeln!(out, "{time:7.3}  {name}: {fact}"))
    }

    pub fn write_for_person(&self, out: &mut dyn Write, frame: u64, time: f64) -> io::Result<()> {
        let Self { name, instance, bones, .. } = self;
        let whose = |piece| {
            name.map_or(String::new(), |name| format!("{name}: "))
                + &*pieces::prefix(instance, piece)
        };
        let vector = |lanes: &[f32]| Value::Vector(lanes.into());
        match name {
            Some(name) => write!(out, "  {name:18}")?,
            None => write!(out, "frame {frame:<4} {time:7.3} s")?,
        }
        for (machine, state) in pieces::states(instance) {
            write!(out, "   {machine} is {state}")?;
        }
        if instance.root() != Transform::IDENTITY {
            write!(out, "   root at {:.3}", vector(&instance.root().position))?;
        }
        let base_curves = self.curves(Piece::BASE, &instance.graph());
        for (piece, _, own) in pieces::all(instance) {
            let prefix = pieces::prefix(instance, piece);
            // A part is given the base's curves, and a prop's rest at their defaults, which is no news.
            let rest = own.graph().model_pose();
            let is_news = |(curve, rest): &((String, f32), &f32)| {
                piece == Piece::BASE || !base_curves.contains(curve) && curve.1 != **rest
            };
            let curves = self.curves(piece, &own.graph()).into_iter().zip(rest.curves());
            let curves = curves.filter(is_news).map(|((name, it), _)| (name, Value::Float(it)));
            let outputs = own.output_values().map(|(name, value)| (name.into(), value));
            for (name, value) in outputs.chain(curves) {
                write!(out, "   {prefix}{name} = {value:.3}")?;
            }
        }
        writeln!(out)?;
        for window in instance.window_changes() {
            let (prefix, payload) = (whose(window.piece()), window.value());
            writeln!(
                out,
                "    window: {prefix}{payload:.3} {}",
                if window.is_open() { "opens" } else { "closes" }
            )?;
        }
        for event in instance.events() {
            let (prefix, payload) = (whose(event.piece()), event.value());
            writeln!(out, "    event: {prefix}{payload:.3} at weight {:.3}", event.weight())?;
        }
        let bones = bones.iter().chain(self.sockets.iter().flatten());
        let width = super::column_width("", bones.clone().map(|bone| &*bone.0));
        for (name, Transform { position, rotation, .. }) in bones {
            let (position, rotation) = (vector(position), vector(rotation));
            writeln!(out, "    {name:width$}  at {position:.3}  turned {rotation:.3}")?;
        }
        faults(instance).try_for_each(|fault| writeln!(out, "    fault: {fault}"))
    }
}

fn feet<'a>(graph: &'a Graph, slide: &'a Slide) -> impl Iterator<Item = (&'a str, &'a Foot)> {
    slide.feet.iter().filter_map(|foot| Some((graph.joints().nth(foot.joint.index())?.0, foot)))
}

/// Sums up a run's foot slide, for a person.
pub fn write_slides(out: &mut dyn Write, graph: &Graph, slide: &Slide) -> io::Result<()> {
    for (name, Foot { steps, .. }) in feet(graph, slide) {
        let centimetres = steps.iter().map(|step| step * 100.0);
        let (worst, sum) = (centimetres.clone().fold(0.0, f32::max), centimetres.sum::<f32>());
        match steps.len() {
            0 => writeln!(out, "{name} was never planted")?,
            1 => writeln!(out, "{name} slid {worst:.2} cm in its one step")?,
            count => writeln!(
                out,
                "{name} slid {worst:.2} cm in the worst of {count} steps, and {:.2} cm on average",
                sum / count as f32
            )?,
        }
    }
    Ok(())
}
