//! `posec run`: plays a graph, and prints what happens in each update.

use std::io::{self, Write};
use std::path::PathBuf;

use posec::internal::{self, Value};
use posec::{Event, Fault, Graph, Instance, Transform};
use posec_assets::decompose;
use serde_json::{Map, json};

use super::write_json;
use crate::error::Error;
use crate::script::{Play, parse_fps};
use crate::values::{number, to_json};

#[derive(clap::Args)]
pub struct Args {
    /// A `.pose` file
    file: PathBuf,
    #[command(flatten)]
    play: Play,
    /// How many updates to run
    #[arg(long, value_name = "N", default_value_t = 60)]
    frames: u64,
    /// Updates a second, from 1 to 1000
    #[arg(long, value_name = "N", default_value_t = 60.0, value_parser = parse_fps)]
    fps: f64,
    /// The bones to print, in model space
    #[arg(long, value_name = "all|A,B", conflicts_with = "no_pose")]
    bones: Option<String>,
    /// Update only, as a server would: no joint is worked out, and no rig runs
    #[arg(long)]
    no_pose: bool,
    /// Print a line of JSON for each update
    #[arg(long)]
    json: bool,
}

/// What there is to say of one update.
struct Report<'a> {
    frame: u64,
    time: f64,
    graph: &'a Graph,
    instance: &'a Instance,
    bones: Vec<(&'a str, Transform)>,
    curves: Vec<(&'a str, f32)>,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<(), Error> {
    let (graph, mut player) = args.play.start(&args.file)?;
    let bones = bones(&graph, args.bones.as_deref())?;
    let mut pose = graph.model_pose();
    for frame in 1..=args.frames {
        player.update((1.0 / args.fps) as f32)?;
        player.hero.with(|instance| {
            if !args.no_pose {
                instance.evaluate(&mut pose);
            }
            let place = |&(name, index): &(_, usize)| (name, decompose(&pose.matrices()[index]));
            let curves = internal::curves(&graph).zip(pose.curves().iter().copied());
            let report = Report {
                frame,
                time: frame as f64 / args.fps,
                graph: &graph,
                instance,
                bones: bones.iter().map(place).collect(),
                curves: curves.filter(|_| !args.no_pose).collect(),
            };
            if args.json { write_json(out, &report.json()) } else { report.write_for_person(out) }
                .map(|()| instance.clear_faults())
        })?;
    }
    Ok(())
}

/// The name and index of each bone in a list.
fn bones<'a>(graph: &'a Graph, list: Option<&'a str>) -> Result<Vec<(&'a str, usize)>, Error> {
    let named = |name: &'a str| graph.joint(name).map(|index| (name, index));
    let bones = match list {
        None => Ok(Vec::new()),
        Some("all") => Ok(graph.joints().map(|joint| joint.0).zip(0..).collect()),
        // A name may itself hold a comma, or start or end with a space.
        Some(list) => named(list).map(|only| vec![only]).or_else(|_| {
            list.split(',').map(|name| named(name).or_else(|_| named(name.trim()))).collect()
        }),
    };
    bones.map_err(|error| Error::Usage(format!("--bones: {error}")))
}

impl Report<'_> {
    fn json(&self) -> serde_json::Value {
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

    fn write_for_person(&self, out: &mut dyn Write) -> io::Result<()> {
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
