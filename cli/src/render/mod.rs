//! Draws a posed character, without a GPU, into a PNG strip or an animated GIF, or as text.
//!
//! [`Schedule`] says which frames are wanted; the caller poses those, by whatever means, and
//! [`render`] draws them.

mod animation;
mod boxes;
mod camera;
mod capsules;
mod contact_sheet;
mod face;
mod film;
mod flipbook;
mod framing;
mod geometry;
mod ground;
mod image;
mod label;
mod lines;
mod paint;
mod raster;
mod schedule;
mod shot;
mod strip;
mod subject;
mod terminal;
#[cfg(test)]
mod tests;
mod trails;

use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;
use posec::Instance;
use posec::internal::Scenery;
use posec_assets::{Asset, Block, Surface};
use posec_kernels::Matrix;

pub use boxes::COLORS as BOX_COLORS;
pub use camera::View;
pub use capsules::{PosedCapsule, posed_capsules};
pub use contact_sheet::ContactSheet;
pub use face::has_face;
pub use geometry::Geometry;
pub use lines::Line;
pub use schedule::{Format, MAX_CELLS, MAX_FRAMES, Schedule};
pub use shot::Shot;
pub use terminal::{Colors, draw};
pub use trails::{Trails, TrailsAt};

use crate::driver::{Driver, hips};
use crate::error::Error;
use crate::look::Look;
use crate::output::Output;
use film::Film;

/// How much wider than for a standing character the ground is drawn to each side of a ragdoll, in metres.
const SPRAWL: f32 = 0.5;

/// The character at one instant.
#[derive(Default)]
pub struct Frame {
    /// In seconds.
    pub time: f64,
    /// Every joint's matrix on the *stage*: model space, moved by any root motion.
    pub joints: Vec<Matrix>,
    pub look: Look,
    pub lines: Vec<Line>,
    /// Those of any ragdolls that are to be drawn.
    pub capsules: Vec<PosedCapsule>,
    pub trails: Option<TrailsAt>,
    /// Where the character stands, on the stage.
    pub root: Vec3,
    /// Other points that need ground drawn under them: where its scene's characters stand, and around any ragdoll.
    pub others: Vec<Vec3>,
    /// The joints of each of a scene's characters that is drawn as bones.
    pub bare: Vec<Range<usize>>,
    pub ground: Option<Surface>,
    /// They stand on that ground.
    pub blocks: Arc<Vec<Block>>,
}

impl Frame {
    /// The time, the scenery and the roots of a driver's scene, with no pose.
    pub fn of<T>(driver: &Driver<T>) -> Self {
        let Scenery { ground, blocks } = driver.scenery();
        let (time, root) = (driver.time(), Vec3::from(driver.character.root().position));
        let mut others = Vec::new();
        let mut add = |character: &Instance| {
            others.push(character.root().position.into());
            others.extend(hips(character).iter().flat_map(|&at| [at - SPRAWL, at + SPRAWL]));
        };
        add(&driver.character);
        driver.others().iter().for_each(|other| other.1.with(|it| add(it)));
        Self { time, root, others, ground, blocks, ..Self::default() }
    }

    fn trail_lines(&self) -> Vec<Line> {
        let ground = self.ground.unwrap_or_default();
        self.trails.iter().flat_map(|trails| trails.lines(&ground)).collect()
    }
}

/// Draws `frames`, one for each of the schedule's.
pub fn render(
    asset: &Asset,
    frames: &[Frame],
    schedule: &Schedule,
    view: View,
    shot: Shot,
    output: Output,
) -> Result<(), Error> {
    let Schedule { format, size, .. } = *schedule;
    let film = Film::new(asset, frames, view, shot, size as usize, format.aspects());
    output.write(|file| match format {
        Format::Strip => strip::write(&film, file),
        Format::Animation => animation::write(&film, schedule.duration(), file),
    })
}
