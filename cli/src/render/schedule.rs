//! Which frames of a performance are drawn, and the limits on how many.

use std::ops::RangeInclusive;
use std::path::Path;

use crate::error::Error;

/// The most frames that are played.
pub const MAX_FRAMES: u32 = 1_000_000;
/// The most moments in a strip.
pub const MAX_CELLS: u32 = 256;
/// The most pictures in a GIF: two minutes at 60 frames a second.
const MAX_PICTURES: u32 = 3600;
/// Viewers slow a GIF down if it asks for more pictures a second than this.
const MAX_GIF_RATE: f64 = 50.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A PNG of moments side by side.
    Strip,
    /// A looping GIF.
    Animation,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self, Error> {
        match path.extension() {
            Some(extension) if extension.eq_ignore_ascii_case("png") => Ok(Self::Strip),
            Some(extension) if extension.eq_ignore_ascii_case("gif") => Ok(Self::Animation),
            _ => Err(Error::Usage(format!(
                "{} must end in .png, for a strip, or .gif, for an animation",
                path.display()
            ))),
        }
    }

    /// The widths that a picture may take to fit its subject, as multiples of its height.
    pub(super) fn aspects(self) -> RangeInclusive<f32> {
        match self {
            Self::Strip => 0.5..=1.6,
            Self::Animation => 1.0..=1.6,
        }
    }

    /// How many pictures of some height fit in one file. A strip is held in memory by whatever shows it.
    pub(super) fn capacity(self, size: u32) -> u64 {
        let area: u64 = match self {
            Self::Strip => 1 << 26,
            Self::Animation => 1 << 30,
        };
        area / u64::from(size).pow(2)
    }
}

/// What is played, and what of it is drawn.
#[derive(Debug)]
pub struct Schedule {
    pub(super) format: Format,
    /// The height of a picture, in pixels.
    pub(super) size: u32,
    frames: u32,
    fps: f64,
    pictures: u32,
}

impl Schedule {
    /// For `frames` frames at `fps` a second. A strip shows `cells` of them, and a GIF as many as
    /// it can.
    pub fn new(
        format: Format,
        size: u32,
        frames: u32,
        fps: f64,
        cells: u32,
    ) -> Result<Self, Error> {
        let pictures = match format {
            Format::Strip => cells.min(frames),
            Format::Animation => (frames / (fps / MAX_GIF_RATE).ceil() as u32).max(1),
        };
        let fit = format.capacity(size);
        let refusal = if frames > MAX_FRAMES {
            format!("at most {MAX_FRAMES} frames can be played; give fewer with --frames")
        } else if pictures > MAX_PICTURES {
            format!(
                "the GIF would have {pictures} pictures, and the limit is {MAX_PICTURES}; \
                 give fewer --frames"
            )
        } else if u64::from(pictures) > fit {
            let flag = if format == Format::Strip { "--cells" } else { "--frames" };
            format!(
                "at --size {size} the limit is {fit} pictures, not {pictures}; \
                 lower --size or {flag}"
            )
        } else {
            return Ok(Self { format, size, frames, fps, pictures });
        };
        Err(Error::Usage(refusal))
    }

    /// The frames to draw, counted from zero: rising, and evenly spread around a loop.
    pub fn shown(&self) -> impl Iterator<Item = u32> + use<> {
        let (frames, pictures) = (u64::from(self.frames), u64::from(self.pictures));
        (0..pictures).map(move |picture| (picture * frames / pictures) as u32)
    }

    /// In seconds.
    pub(super) fn duration(&self) -> f64 {
        f64::from(self.frames) / self.fps
    }
}
