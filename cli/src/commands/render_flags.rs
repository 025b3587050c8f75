//! The flags of `posec render`, and what follows from them alone.

use std::borrow::Cow;
use std::path::PathBuf;

use clap::value_parser;
use posec_assets::mannequin::mannequin;
use posec_assets::{Asset, Kind};

use crate::asset;
use crate::error::Error;
use crate::render::{Format, MAX_CELLS, MAX_FRAMES, Schedule, Shot, Trails, View, has_face};
use crate::script::{Play, parse_fps};

/// The usual `--size` and `--cells`: of one clip or a graph, and of a contact sheet.
const USUAL: (u32, u32) = (360, 8);
pub const USUAL_ON_SHEET: (u32, u32) = (128, 5);

#[derive(clap::Args)]
#[command(
    after_help = "A GIF holds up to 3600 pictures. Large pictures lower the limits: at --size 2048, \
    to 16 in a strip and 256 in a GIF."
)]
pub struct Args {
    /// A `.pose` script, an asset's file, or `std:mannequin`
    pub(super) file: PathBuf,
    #[command(flatten)]
    pub(super) play: Play,
    /// Draw with this weight profile, in each asset that has it
    #[arg(long, value_name = "NAME")]
    pub(super) weights: Option<String>,
    /// Have an assembly's parts only copy its base, as they do over budget
    #[arg(long)]
    pub(super) copy_only: bool,
    /// Draw the bodies of each graph's ragdoll over it; for an asset, those that posec would give it
    #[arg(long)]
    pub(super) ragdoll: bool,
    /// The asset's clip to play, in a loop [default: in a .png, a contact sheet of every clip; in a .gif, the rest pose]
    #[arg(long, value_name = "NAME_OR_INDEX")]
    pub(super) clip: Option<String>,
    #[command(flatten)]
    pub(super) import: asset::Flags,
    /// The picture to write: a .png is a strip of moments, and a .gif is an animation
    #[arg(short, long, value_name = "OUT")]
    pub(super) output: PathBuf,
    /// Where the camera stands [default: angle; side and front on a contact sheet; face for a take of curves]
    #[arg(long, value_enum)]
    pub(super) view: Option<View>,
    #[command(flatten)]
    pub(super) shot: Shot,
    /// Draw the paths of these joints; PIECE.BONE is one of a part or a prop
    #[arg(long, value_name = "A,B")]
    pub(super) trails: Option<String>,
    /// How many seconds of its path a trail shows
    #[arg(long, value_name = "SECONDS", default_value_t = 1.0, value_parser = parse_seconds, requires = "trails")]
    trail_time: f64,
    /// Play so many seconds before the first frame that is drawn [default: 0]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    pub(super) from: Option<f64>,
    /// The height of one frame, from 16 to 2048; its width fits the character [default: 360; 128 on a contact sheet]
    #[arg(long, value_name = "PIXELS")]
    #[arg(value_parser = value_parser!(u32).range(16..=2048))]
    pub(super) size: Option<u32>,
    /// How many frames to play, up to a million [default: the clip's or the recording's length, or 2 seconds of a graph]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(MAX_FRAMES)))]
    pub(super) frames: Option<u32>,
    /// Frames a second, from 1 to 1000; a GIF skips frames to stay at 50 or under
    #[arg(long, value_name = "N", default_value_t = 60.0, value_parser = parse_fps, conflicts_with = "replay")]
    pub(super) fps: f64,
    /// How many evenly spaced moments a strip shows, up to 256 [default: 8; 5 on a contact sheet]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(MAX_CELLS)))]
    pub(super) cells: Option<u32>,
}

fn parse_seconds(text: &str) -> Result<f64, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=MAX_FRAMES.into()).contains(seconds));
    seconds.ok_or("it must be a number of seconds, from 0 to 1,000,000")
}

impl Args {
    /// How many frames are played before the first that is drawn.
    pub(super) fn skipped(&self, fps: f64) -> Result<u32, Error> {
        let frames = (self.from.unwrap_or(0.0) * fps).round() as u32;
        let refusal =
            || Error::Usage(format!("--from: at most {MAX_FRAMES} frames can be skipped"));
        (frames <= MAX_FRAMES).then_some(frames).ok_or_else(refusal)
    }

    /// Room for the trails of so many joints over some `frames`, and how many earlier frames they reach back over.
    pub(super) fn trails(
        &self,
        joints: usize,
        frames: u32,
        fps: f64,
    ) -> Result<(Trails, u32), Error> {
        let skipped = self.skipped(fps)?;
        let length = ((self.trail_time * fps).round() as u32).min(skipped.saturating_add(frames));
        let trails = Trails::new(joints, length, frames).map_err(|it| Error::Usage(it.into()))?;
        Ok((trails, length.min(skipped)))
    }

    pub(super) fn schedule(
        &self,
        format: Format,
        frames: u32,
        fps: f64,
    ) -> Result<Schedule, Error> {
        let (size, cells) = (self.size.unwrap_or(USUAL.0), self.cells.unwrap_or(USUAL.1));
        Schedule::new(format, size, frames, fps, cells)
    }

    /// What is drawn to show an asset, and the view of it if only one will do. Curves alone have
    /// nothing to draw, so they borrow the mannequin's face.
    pub(super) fn cast<'a>(
        &self,
        asset: &'a Asset,
    ) -> Result<(Cow<'a, Asset>, Option<View>), Error> {
        match (&asset.kind, self.view) {
            (Kind::Curves, view) => Ok((Cow::Owned(mannequin()), view.or(Some(View::Face)))),
            (Kind::Flipbook(_), _) => Ok((Cow::Borrowed(asset), Some(View::Front))),
            (Kind::Body, Some(View::Face)) if !has_face(asset) => Err(Error::Usage(format!(
                "--view face: {} has no morphs, and no skin on a joint named \"head\"",
                self.file.display()
            ))),
            (Kind::Body, view) => Ok((Cow::Borrowed(asset), view)),
        }
    }
}
