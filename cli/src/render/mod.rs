//! Draws a posed character, without a GPU, into a PNG strip or an animated GIF, or as text.
//!
//! [`Schedule`] says which frames are wanted; the caller poses those, by whatever means, and
//! [`render`] draws them.

mod animation;
mod camera;
mod geometry;
mod ground;
mod image;
mod label;
mod lines;
mod paint;
mod raster;
mod schedule;
mod strip;
mod terminal;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use glam::Vec3;
use posec_assets::{Asset, Terrain};
use posec_kernels::Matrix;

pub use camera::View;
pub use lines::Line;
pub use schedule::{Format, MAX_CELLS, MAX_FRAMES, Schedule};
pub use terminal::{Colors, draw};

use crate::error::Error;
use camera::{Bounds, Framing};
use geometry::Geometry;
use image::Image;

/// The character at one instant.
#[derive(Default)]
pub struct Frame {
    /// In seconds.
    pub time: f64,
    /// Every joint's matrix on the *stage*: model space, moved by any root motion.
    pub joints: Vec<Matrix>,
    pub lines: Vec<Line>,
    /// The test ground, and where on it the character is.
    pub ground: Option<(Terrain, Vec3)>,
}

/// Draws `frames`, one for each of the schedule's, and replaces the file at `path` with the result.
pub fn render(
    asset: &Asset,
    frames: &[Frame],
    schedule: &Schedule,
    view: View,
    path: &Path,
) -> Result<(), Error> {
    write_by_rename(path, |file| {
        let film = Film::new(asset, frames, view, schedule);
        match schedule.format {
            Format::Strip => strip::write(&film, file),
            Format::Animation => animation::write(&film, schedule.duration(), file),
        }
    })
    .map_err(|error| Error::Files(format!("cannot write {}: {error}", path.display())))
}

/// Frames with a camera on them, drawn when asked for.
struct Film<'a> {
    asset: &'a Asset,
    frames: &'a [Frame],
    framing: Framing,
}

impl<'a> Film<'a> {
    fn new(asset: &'a Asset, frames: &'a [Frame], view: View, schedule: &Schedule) -> Self {
        let times: Vec<f64> = frames.iter().map(|frame| frame.time).collect();
        let points = |index: usize| {
            let Frame { joints, lines, .. } = &frames[index];
            let mut points = Geometry::new(asset, joints).positions;
            // A line that goes far off is not worth losing sight of the character for.
            let bounds = Bounds::of(points.iter().copied());
            let is_near = |end: &Vec3| {
                bounds.is_some_and(|it| end.distance(it.centre()) < it.size().max_element())
            };
            points.extend(lines.iter().flat_map(|line| line.ends).filter(is_near));
            points
        };
        let climbs =
            frames.iter().any(|frame| frame.ground.is_some_and(|it| it.0 != Terrain::Flat));
        let (size, aspects) = (schedule.size as usize, schedule.format.aspects());
        let framing = Framing::new(&times, points, view, size, aspects, climbs);
        Self { asset, frames, framing }
    }

    fn draw(&self, index: usize) -> Image {
        let (frame, camera) = (&self.frames[index], self.framing.camera(index));
        let mut geometry = Geometry::new(self.asset, &frame.joints);
        frame.ground.iter().for_each(|&(terrain, at)| geometry.add_terrain(terrain, at));
        let mut image = paint::paint(&geometry, &camera);
        lines::draw(&mut image, &camera, &frame.lines);
        image
    }
}

pub fn write_by_rename(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new(""));
    // tempfile's own files are private to their owner; a picture should not be.
    let mut file =
        tempfile::Builder::new().prefix(".posec").make_in(folder, |path| File::create_new(path))?;
    let mut buffered = BufWriter::new(file.as_file_mut());
    write(&mut buffered)?;
    buffered.into_inner()?;
    file.persist(path)?;
    Ok(())
}
