//! `posec render`: pictures of a character in motion.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use clap::value_parser;
use posec_assets::{Asset, Clip};

use crate::asset;
use crate::error::{Error, message};
use crate::ground::in_world;
use crate::render::{Format, Frame, Line, MAX_CELLS, MAX_FRAMES, Schedule, View, render};
use crate::script::{Play, is_script, load, parse_fps, replay_frames};

/// How long a graph is played for, unless `--frames` says.
const GRAPH_SECONDS: f64 = 2.0;

/// How many debug lines one frame shows.
const MOST_LINES: usize = 4096;

#[derive(clap::Args)]
#[command(
    after_help = "A GIF holds up to 3600 pictures. Large pictures lower the limits: at --size 2048, \
    to 16 in a strip and 256 in a GIF."
)]
pub struct Args {
    /// A `.pose` script; or an asset: a glTF or GLB file, or `std:mannequin`
    file: PathBuf,
    #[command(flatten)]
    play: Play,
    /// The asset's clip to play, in a loop [default: the rest pose]
    #[arg(long, value_name = "NAME_OR_INDEX")]
    clip: Option<String>,
    #[command(flatten)]
    import: asset::Flags,
    /// The picture to write: a .png is a strip of moments, and a .gif is an animation
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Where the camera stands
    #[arg(long, value_enum, default_value_t = View::Angle)]
    view: View,
    /// The height of one frame, from 16 to 2048; its width fits the character
    #[arg(long, value_name = "PIXELS", default_value_t = 360)]
    #[arg(value_parser = value_parser!(u32).range(16..=2048))]
    size: u32,
    /// How many frames to play, up to a million [default: the clip's or the recording's length, or 2 seconds of a graph]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(MAX_FRAMES)))]
    frames: Option<u32>,
    /// Frames a second, from 1 to 1000; a GIF skips frames to stay at 50 or under
    #[arg(long, value_name = "N", default_value_t = 60.0, value_parser = parse_fps)]
    fps: f64,
    /// How many evenly spaced moments a strip shows, up to 256
    #[arg(long, value_name = "N", default_value_t = 8)]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(MAX_CELLS)))]
    cells: u32,
}

pub fn run(args: &Args) -> Result<(), Error> {
    let format = Format::of(&args.output)?;
    match (is_script(&args.file), args.clip.is_some(), args.play.is_given()) {
        (true, true, _) => {
            Err(Error::Usage("--clip is for an asset; a script plays its graph".into()))
        }
        (false, _, true) => Err(Error::Usage(
            "--graph, --set, --start, --script, --replay, --seed, --ground and --interpret are for a `.pose` script"
                .into(),
        )),
        (true, ..) => args.import.refuse_for_script().and_then(|()| render_graph(args, format)),
        (false, ..) => render_clip(args, format),
    }
}

fn render_graph(args: &Args, format: Format) -> Result<(), Error> {
    let lines = Arc::new(Mutex::new(Vec::new()));
    let drawn = lines.clone();
    let engine =
        args.play.engine().define("debug_line", move |line: ([f32; 3], [f32; 3], [f32; 3])| {
            let mut drawn = drawn.lock().unwrap_or_else(PoisonError::into_inner);
            if drawn.len() < MOST_LINES {
                drawn.push(Line { ends: [line.0.into(), line.1.into()], color: line.2.into() });
            }
        });
    let take_lines = || std::mem::take(&mut *lines.lock().unwrap_or_else(PoisonError::into_inner));
    let (graph, mut player) = args.play.start(&load(engine, &args.file)?, &args.file)?;
    let (frames, fps) = match player.replay_length()? {
        Some((length, fps)) => {
            let frames = replay_frames(args.frames.map(u64::from), length)?;
            (u32::try_from(frames).unwrap_or(u32::MAX), fps.clamp(1.0, 1000.0))
        }
        None => (args.frames.unwrap_or((GRAPH_SECONDS * args.fps).round() as u32), args.fps),
    };
    let schedule = Schedule::new(format, args.size, frames, fps, args.cells)?;
    let mut pose = graph.model_pose();
    let mut played = 0;
    let frames = schedule.shown().map(|shown| {
        // Rigs have state too, so every frame is evaluated, shown or not.
        while played <= shown {
            take_lines();
            player.update((1.0 / fps) as f32)?;
            player.hero.with(|instance| instance.evaluate(&mut pose));
            played += 1;
        }
        let (joints, root) = player.hero.with(|it| (in_world(it, &pose), it.root()));
        let ground = args.play.terrain().map(|terrain| (terrain, root.position.into()));
        Ok(Frame { time: player.time(), joints, lines: take_lines(), ground })
    });
    let frames: Vec<Frame> = frames.collect::<Result<_, Error>>()?;
    player.hero.with(|it| it.faults().for_each(|fault| message(format_args!("fault: {fault}"))));
    let (asset, _) =
        posec::internal::inspect(&graph).expect("the command line's engine keeps assets");
    render(asset, &frames, &schedule, args.view, &args.output)
}

fn render_clip(args: &Args, format: Format) -> Result<(), Error> {
    let asset = asset::open(&args.file, &args.import)?;
    let clip =
        args.clip.as_ref().map(|name| asset::find_clip(&asset, &args.file, name)).transpose()?;
    let whole_clip = (f64::from(clip.map_or(0.0, |clip| clip.duration)) * args.fps).round() as u32;
    let frames = args.frames.unwrap_or(whole_clip.max(1));
    let schedule = Schedule::new(format, args.size, frames, args.fps, args.cells)?;
    let frames: Vec<Frame> =
        schedule.shown().map(|frame| play(&asset, clip, f64::from(frame) / args.fps)).collect();
    render(&asset, &frames, &schedule, args.view, &args.output)
}

/// The looping clip at `time`, from its keys as they were imported.
fn play(asset: &Asset, clip: Option<&Clip>, time: f64) -> Frame {
    let skeleton = &asset.skeleton;
    let pose = match clip {
        Some(clip) if clip.duration > 0.0 => {
            clip.sample(skeleton, (time % f64::from(clip.duration)) as f32)
        }
        Some(clip) => clip.sample(skeleton, 0.0),
        None => skeleton.rest_pose(),
    };
    Frame { time, joints: skeleton.model_matrices(&pose), ..Frame::default() }
}
