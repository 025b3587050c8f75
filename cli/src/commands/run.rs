//! `posec run`: plays a character, and prints what happens in each update.

use std::io::{self, Write};
use std::path::PathBuf;

use posec::{Graph, Instance, ModelPose, Piece, Recording, Trace, Transform, internal};
use posec_assets::{Slide, decompose};
use posec_kernels::JointId;

use super::run_report::{Report, write_slides};
use super::write_json;
use crate::driver::Driver;
use crate::error::Error;
use crate::ground::on_ground;
use crate::output::{Kind, Name, Output};
use crate::pieces;
use crate::script::{Play, is_rhai, is_script, parse_fps, refuse_scenario, replay_frames, shown};
use crate::watch::Watch;

const DEFAULT_FRAMES: u64 = 60;

#[derive(clap::Args)]
pub struct Args {
    /// A `.pose` file
    file: PathBuf,
    #[command(flatten)]
    play: Play,
    /// How many updates to run [default: 60; all of a recording; or with --watch, until interrupted]
    #[arg(long, value_name = "N")]
    frames: Option<u64>,
    /// Updates a second, from 1 to 1000
    #[arg(long, value_name = "N", default_value_t = 60.0, value_parser = parse_fps, conflicts_with = "replay")]
    fps: f64,
    /// The bones to print, in model space; PIECE.BONE is one of a part or a prop
    #[arg(long, value_name = "all|A,B", conflicts_with = "no_pose")]
    bones: Option<String>,
    /// Measure how far planted feet slide: those that posec finds, or the bones given
    #[arg(long, value_name = "A,B", conflicts_with = "no_pose", num_args = 0..=1, require_equals = true)]
    foot_slide: Option<Option<String>>,
    /// Update only, as a server would: no joint is worked out, and no rig runs
    #[arg(long)]
    no_pose: bool,
    /// Print a line of JSON for each update
    #[arg(long)]
    json: bool,
    /// Play in real time, and take in each edit to the scripts, their assets and the scenario
    #[arg(long)]
    watch: bool,
    /// Save the inputs and step of each update, for --replay
    #[arg(long, value_name = "FILE", conflicts_with_all = ["watch", "replay"])]
    record: Option<PathBuf>,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<(), Error> {
    refuse_scenario(&args.file)?;
    if let Some(file) = args.record.as_deref().filter(|file| is_script(file) || is_rhai(file)) {
        return Err(Error::Usage(format!(
            "--record would overwrite the script {}",
            file.display()
        )));
    }
    let claim =
        |file| Output::claim(file, Name::Typed, Kind::Recording, || args.play.inputs(&args.file));
    let output = args.record.as_deref().map(claim).transpose()?;
    let mut reloader = args.play.engine().reloader(&args.file);
    let program = shown(reloader.load())?;
    let watch = args.watch.then(|| Watch::new(reloader, &args.file, args.play.script.as_deref()));
    let mut driver = args.play.start(&program, &args.file)?;
    let printer = Printer::new(args, &driver.character)?;
    // A reload can then free it.
    drop(program);
    let frames = match driver.replay_length()? {
        _ if args.watch => args.frames.unwrap_or(u64::MAX),
        Some((length, _)) => replay_frames(args.frames, length)?,
        None => args.frames.unwrap_or(DEFAULT_FRAMES),
    };
    driver.recording = args.record.as_ref().map(|_| Recording::new());
    let played = play(&mut driver, printer, watch, frames, out);
    // What led up to a failure is worth keeping.
    if let Some((output, recording)) = output.zip(driver.recording) {
        output.write(|file| file.write_all(&recording.to_bytes()))?;
    }
    played
}

fn play(
    driver: &mut Driver,
    mut printer: Printer,
    mut watch: Option<Watch>,
    frames: u64,
    out: &mut dyn Write,
) -> Result<(), Error> {
    let (args, mut trace) = (printer.args, Trace::new());
    for frame in 1..=frames {
        let before = driver.time();
        match driver.update((1.0 / args.fps) as f32) {
            Err(error) if args.watch => error.show(),
            updated => updated?,
        }
        let time = driver.time();
        let printed = printer.print(out, &mut driver.character, &mut trace, frame, time);
        match printed {
            // A reader that stops early, as `head` does, must not cut a recording short.
            Err(cause) if args.record.is_some() && cause.kind() == io::ErrorKind::BrokenPipe => {}
            printed => printed?,
        }
        if let Some(watch) = &mut watch {
            out.flush()?;
            watch.wait(time - before);
            printer = watch.poll(driver, |it| Printer::new(args, it)).unwrap_or(printer);
        }
    }
    if let Some(slide) = printer.slide.as_ref().filter(|_| !args.json) {
        write_slides(out, &printer.graph, slide)?;
    }
    Ok(())
}

/// Evaluates and prints a character, for one load of its script.
struct Printer<'a> {
    args: &'a Args,
    graph: Graph,
    pose: ModelPose,
    /// Those that were named. They are found anew in each frame, as pieces come and go.
    bones: Vec<&'a str>,
    slide: Option<Slide>,
}

impl<'a> Printer<'a> {
    fn new(args: &'a Args, character: &Instance) -> Result<Self, Error> {
        let graph = character.graph();
        // A scenario or a recording may attach a prop later.
        let is_to_come = |name: &str| {
            let (piece, bone) = name.split_once('.').unwrap_or_default();
            let prop = graph.sibling(piece.split('#').next().unwrap_or_default());
            args.play.is_driven() && prop.is_ok_and(|prop| prop.joint(bone).is_ok())
        };
        let find =
            |name| if is_to_come(name) { Ok(()) } else { pieces::bone(character, name).map(drop) };
        let list = args.bones.as_deref().filter(|list| *list != "all");
        let bones = listed("--bones", list, find)?.into_iter().map(|it| it.0).collect();
        let slide =
            args.foot_slide.as_ref().map(|feet| slide(&graph, feet.as_deref())).transpose()?;
        Ok(Self { args, pose: graph.model_pose(), graph, bones, slide })
    }

    /// The bones to print, by name.
    fn places(&self, character: &Instance) -> Vec<(String, Transform)> {
        let place = |(piece, joint): (Piece, usize)| {
            decompose(&pieces::pose(character, piece, &self.pose).matrices()[joint])
        };
        let named = |&name: &&str| Some((name.into(), place(pieces::bone(character, name).ok()?)));
        let mut places: Vec<_> = self.bones.iter().filter_map(named).collect();
        if self.args.bones.as_deref() == Some("all") {
            for (piece, _, own) in pieces::all(character) {
                let (graph, prefix) = (own.graph(), pieces::prefix(character, piece));
                let all = graph.joints().enumerate();
                places.extend(all.map(|(at, it)| (prefix.clone() + it.0, place((piece, at)))));
            }
        }
        places
    }

    fn print(
        &mut self,
        out: &mut dyn Write,
        instance: &mut Instance,
        trace: &mut Trace,
        frame: u64,
        time: f64,
    ) -> io::Result<()> {
        let args = self.args;
        if !args.no_pose {
            instance.evaluate(&mut self.pose);
        }
        if let Some(slide) = &mut self.slide {
            let surface = args.play.terrain().unwrap_or_default().at(instance.time());
            slide.observe(&on_ground(instance, &self.pose, &surface), surface.terrain);
        }
        let (pose, bones) = ((!args.no_pose).then_some(&self.pose), self.places(instance));
        let report = Report { frame, time, instance, pose, bones, slide: self.slide.as_ref() };
        if args.json {
            write_json(out, &report.json())?;
        } else if args.watch && args.bones.is_none() {
            // A line for every update would scroll an edit's errors away.
            out.write_all(internal::trace_news(trace, instance).as_bytes())?;
        } else {
            report.write_for_person(out)?;
        }
        instance.clear_faults();
        Ok(())
    }
}

fn slide(graph: &Graph, feet: Option<&str>) -> Result<Slide, Error> {
    let (asset, _) = internal::inspect(graph).expect("the command line's engine keeps assets");
    let feet = match feet {
        Some("all") => graph.joints().map(|joint| joint.0).zip(0..).collect(),
        _ => listed("--foot-slide", feet, |name| graph.joint(name))?,
    };
    if let Some((name, _)) = feet.iter().find(|foot| foot.1 >= asset.skeleton.joints.len()) {
        return Err(Error::Usage(format!("--foot-slide: `{name}` is a virtual bone")));
    }
    let slide =
        Slide::new(asset, &feet.iter().map(|foot| JointId(foot.1 as u16)).collect::<Vec<_>>());
    let none =
        || Error::Usage("no feet were found; name them, as in --foot-slide=left,right".into());
    if slide.feet.is_empty() { Err(none()) } else { Ok(slide) }
}

/// Each bone in a flag's list, with what `find` makes of its name.
fn listed<'a, T>(
    flag: &str,
    list: Option<&'a str>,
    find: impl Fn(&'a str) -> Result<T, posec::Error>,
) -> Result<Vec<(&'a str, T)>, Error> {
    let named = |name: &'a str| find(name).map(|found| (name, found));
    let bones = match list {
        None => Ok(Vec::new()),
        // A name may itself hold a comma, or start or end with a space.
        Some(list) => named(list).map(|only| vec![only]).or_else(|_| {
            list.split(',').map(|name| named(name).or_else(|_| named(name.trim()))).collect()
        }),
    };
    bones.map_err(|error| Error::Usage(format!("{flag}: {error}")))
}
