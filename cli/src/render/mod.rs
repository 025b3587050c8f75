//! Draws a posed character, without a GPU, into a PNG strip or an animated GIF, or as text.
//!
//! [`Schedule`] says which frames are wanted; the caller poses those, by whatever means, and
//! [`render`] draws them.

mod animation;
mod camera;
mod contact_sheet;
mod face;
mod film;
mod flipbook;
mod geometry;
mod ground;
mod image;
mod label;
mod lines;
mod paint;
mod raster;
mod schedule;
mod strip;
mod subject;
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
pub use contact_sheet::ContactSheet;
pub use face::has_face;
pub use geometry::Geometry;
pub use lines::Line;
pub use schedule::{Format, MAX_CELLS, MAX_FRAMES, Schedule};
pub use terminal::{Colors, draw};

use crate::error::Error;
use crate::look::Look;
use film::Film;

/// The character at one instant.
#[derive(Default)]
pub struct Frame {
    /// In seconds.
    pub time: f64,
    /// Every joint's matrix on the *stage*: model space, moved by any root motion.
    pub joints: Vec<Matrix>,
    pub look: Look,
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
    let Schedule { format, size, .. } = *schedule;
    let film = Film::new(asset, frames, view, size as usize, format.aspects());
    save(path, |file| match format {
        Format::Strip => strip::write(&film, file),
        Format::Animation => animation::write(&film, schedule.duration(), file),
    })
}

/// As [`write_by_rename`], with an error for the user.
pub fn save(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    write_by_rename(path, write)
        .map_err(|error| Error::Files(format!("cannot write {}: {error}", path.display())))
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
