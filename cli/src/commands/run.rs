//! `posec run`: plays a character, and prints what happens in each update.

use std::io::{self, Write};
use std::path::PathBuf;

use super::run_printer::{Printer, Traces};
use crate::driver::{Driver, SceneRecording};
use crate::error::Error;
use crate::ground::Ground;
use crate::output::{Kind, Name, Output};
use crate::script::{Play, is_rhai, is_script, parse_fps, refuse_scenario, replay_frames, shown};
use crate::watch::Watch;

const DEFAULT_FRAMES: u64 = 60;

#[derive(clap::Args)]
pub struct Args {
    /// A `.pose` file
    file: PathBuf,
    #[command(flatten)]
    pub(super) play: Play,
    /// How many updates to run [default: 60; all of a recording; or with --watch, until interrupted]
    #[arg(long, value_name = "N")]
    frames: Option<u64>,
    /// Updates a second, from 1 to 1000
    #[arg(long, value_name = "N", default_value_t = 60.0, value_parser = parse_fps, conflicts_with = "replay")]
    fps: f64,
    /// The bones to print, in model space; PIECE.BONE is one of a part or a prop
    #[arg(long, value_name = "all|A,B", conflicts_with = "no_pose")]
    pub(super) bones: Option<String>,
    /// The sockets to print, in model space
    #[arg(long, value_name = "all|A,B", conflicts_with = "no_pose")]
    pub(super) sockets: Option<String>,
    /// Judge the motion against its clips: jolt, slide, crouch, sink and hover. The ground is flat unless it is given
    #[arg(long, conflicts_with_all = ["no_pose", "watch"])]
    pub(super) motion: bool,
    /// Measure how far planted feet slide: those that posec finds, or the bones given
    #[arg(long, value_name = "A,B", conflicts_with = "no_pose", num_args = 0..=1, require_equals = true)]
    pub(super) foot_slide: Option<Option<String>>,
    /// Update only, as a server would: no joint is worked out, and no rig runs
    #[arg(long)]
    pub(super) no_pose: bool,
    /// Print a line of JSON for each update
    #[arg(long)]
    pub(super) json: bool,
    /// Play in real time, and take in each edit to the scripts, their assets and the scenario
    #[arg(long)]
    pub(super) watch: bool,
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
    let mut flags = args.play.clone();
    flags.ground = flags.ground.or(args.motion.then_some(Ground::Flat));
    let mut reloader = flags.engine().reloader(&args.file);
    let program = shown(reloader.load())?;
    let watch = args.watch.then(|| Watch::new(reloader, &args.file, args.play.script.as_deref()));
    let mut driver = flags.start(&program, &args.file)?;
    let printer = Printer::new(args, &driver.character)?;
    // A reload can then free it.
    drop(program);
    let frames = match driver.replay_length()? {
        _ if args.watch => args.frames.unwrap_or(u64::MAX),
        Some((length, _)) => replay_frames(args.frames, length)?,
        None => args.frames.unwrap_or(DEFAULT_FRAMES),
    };
    driver.simulation.recording = args.record.as_ref().map(|_| SceneRecording::default());
    driver.simulation.is_server = args.no_pose;
    let played = play(args, &mut driver, printer, watch, frames, out);
    // What led up to a failure is worth keeping.
    if let Some((output, recording)) = output.zip(driver.simulation.recording) {
        output.write(|file| file.write_all(&recording.to_bytes()))?;
    }
    played
}

fn play<'a>(
    args: &'a Args,
    driver: &mut Driver,
    mut printer: Printer<'a>,
    mut watch: Option<Watch>,
    frames: u64,
    out: &mut dyn Write,
) -> Result<(), Error> {
    let mut traces = Traces::new();
    for frame in 1..=frames {
        let before = driver.time();
        match driver.update((1.0 / args.fps) as f32) {
            Err(error) if args.watch => error.show(),
            updated => updated?,
        }
        let time = driver.time();
        let printed = printer.print(out, driver, &mut traces, frame, frame == frames);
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
    Ok(printer.conclude(out)?)
}
