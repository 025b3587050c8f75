//! `posec run`: plays a graph, and prints what happens in each update.

use std::io::{self, Write};
use std::path::PathBuf;

use posec::{Event, Fault, Graph, Instance, ModelPose, Transform, internal};
use posec_assets::decompose;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::write_json;
use crate::error::Error;
use crate::script::{Play, parse_fps};
use crate::values::{number, outputs, to_json};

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

#[derive(Serialize)]
struct Line {
    frame: u64,
    time: f64,
    states: Map<String, Value>,
    events: Vec<Value>,
    outputs: Map<String, Value>,
    faults: Vec<Value>,
    root: Value,
    bones: Map<String, Value>,
    curves: Map<String, Value>,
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
            let pose = (!args.no_pose).then_some(&pose);
            let line = line(&graph, instance, pose, &bones, frame, frame as f64 / args.fps);
            if args.json { write_json(out, &line) } else { write_for_person(out, &line, instance) }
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

fn line(
    graph: &Graph,
    instance: &Instance,
    pose: Option<&ModelPose>,
    bones: &[(&str, usize)],
    frame: u64,
    time: f64,
) -> Line {
    let place = |at: Transform| json!({ "position": at.position.map(number), "rotation": at.rotation.map(number), "scale": at.scale.map(number) });
    let fault = |fault: Fault| json!({ "message": fault.message(), "file": fault.file(), "line": fault.line(), "column": fault.column(), "count": fault.count() });
    let event = |event: Event| {
        let (schema, words) = internal::payload(&event);
        json!({ "name": event.name(), "weight": number(event.weight()), "payload": to_json(graph, schema, words) })
    };
    let (matrices, curves) =
        pose.map_or((&[][..], &[][..]), |pose| (pose.matrices(), pose.curves()));
    Line {
        frame,
        time,
        states: instance.states().map(|(machine, state)| (machine, state.into())).collect(),
        events: instance.events().map(event).collect(),
        outputs: outputs(graph, instance),
        faults: instance.faults().map(fault).collect(),
        root: place(instance.root()),
        bones: bones
            .iter()
            .map(|&(name, index)| (name.into(), place(decompose(&matrices[index]))))
            .collect(),
        curves: internal::curves(graph)
            .zip(curves)
            .map(|(name, &value)| (name.into(), number(value)))
            .collect(),
    }
}

fn write_for_person(out: &mut dyn Write, line: &Line, instance: &Instance) -> io::Result<()> {
    write!(out, "frame {:<4} {:7.3} s", line.frame, line.time)?;
    for (machine, state) in &line.states {
        write!(out, "   {machine} is {}", brief(state))?;
    }
    if instance.root() != Transform::IDENTITY {
        write!(out, "   root at {}", brief(&line.root["position"]))?;
    }
    for (name, value) in line.outputs.iter().chain(&line.curves) {
        write!(out, "   {name} = {}", brief(value))?;
    }
    writeln!(out)?;
    for event in &line.events {
        let payload =
            Some(brief(&event["payload"])).filter(|payload| payload != "()").unwrap_or_default();
        writeln!(
            out,
            "    event: {}{payload} at weight {}",
            brief(&event["name"]),
            brief(&event["weight"])
        )?;
    }
    let width = super::column_width("", line.bones.keys().map(String::as_str));
    for (name, bone) in &line.bones {
        writeln!(
            out,
            "    {name:width$}  at {}  turned {}",
            brief(&bone["position"]),
            brief(&bone["rotation"])
        )?;
    }
    instance.faults().try_for_each(|fault| writeln!(out, "    fault: {fault}"))
}

/// A value as a script would write it, to three decimals.
fn brief(value: &Value) -> String {
    let list = |parts: &mut dyn Iterator<Item = String>| {
        format!("({})", parts.collect::<Vec<_>>().join(", "))
    };
    match value {
        Value::Number(number) if number.is_f64() => {
            // Rounding first keeps a speck below zero from showing as -0.000.
            format!("{:.3}", (number.as_f64().unwrap_or(0.0) * 1e3).round() / 1e3 + 0.0)
        }
        Value::String(name) => name.clone(),
        Value::Array(elements) => list(&mut elements.iter().map(brief)),
        Value::Object(fields) => {
            list(&mut fields.iter().map(|(name, field)| format!("{name}: {}", brief(field))))
        }
        Value::Null => "none".into(),
        _ => value.to_string(),
    }
}
