//! One PNG of every clip of an asset. Each has a title, over a row of moments for each view.

use posec_assets::{Asset, Clip};

use super::film::Film;
use super::image::Image;
use super::label::{CHARACTER, DARK, PALE, Pen, label};
use super::{Format, Frame, Shot, View};
use crate::error::Error;
use crate::output::Output;

/// A picture's width, as a share of its height.
const ASPECT: f32 = 0.8;
/// The sheet's width, as near as may be to this share of its height.
const SHAPE: f32 = 1.4;
/// Between two clips' pictures and around a title, in dots.
const GAP: usize = 4;

pub struct ContactSheet<'a> {
    pub clips: &'a [Clip],
    pub views: &'a [View],
    /// The height of a picture, in pixels.
    pub size: u32,
    /// The moments of each clip.
    pub cells: u32,
    pub shot: Shot,
}

impl ContactSheet<'_> {
    /// `pose` gives `asset` in a clip at a time.
    pub fn render(
        &self,
        asset: &Asset,
        pose: impl Fn(&Clip, f64) -> Frame,
        output: Output,
    ) -> Result<(), Error> {
        self.check_size()?;
        let (height, cells) = (self.size as usize, self.cells as usize);
        let width = (ASPECT * height as f32).round() as usize;
        let dot = 1 + height / 200;
        let title = (CHARACTER.1 + 2 * GAP) * dot;
        let block = (cells * width + GAP * dot, title + self.views.len() * height);
        let columns = (SHAPE * (self.clips.len() * block.1) as f32 / block.0 as f32).sqrt().round();
        let columns = (columns as usize).clamp(1, self.clips.len());
        let rows = self.clips.len().div_ceil(columns);

        let mut sheet = Image::new(columns * block.0 - GAP * dot, rows * block.1, DARK);
        for (index, clip) in self.clips.iter().enumerate() {
            let (left, top) = (index % columns * block.0, index / columns * block.1);
            let room = (cells * width / dot).saturating_sub(GAP) / CHARACTER.0;
            let text = format!("{index}  {}  ({:.2} s)", clip.name, clip.duration);
            let corner = (left + GAP * dot, top + (GAP + 1) * dot);
            Pen { image: &mut sheet, corner, dot, ink: PALE }
                .write(&text.chars().take(room).collect::<String>());

            // The middles of equal parts, as a loop's ends are alike and a take may open with a T-pose.
            let time = |cell: usize| (cell as f64 + 0.5) / cells as f64 * f64::from(clip.duration);
            let frames: Vec<Frame> = (0..cells).map(|cell| pose(clip, time(cell))).collect();
            for (row, &view) in self.views.iter().enumerate() {
                let film = Film::new(asset, &frames, view, self.shot, height, ASPECT..=ASPECT);
                for (cell, frame) in frames.iter().enumerate() {
                    let mut picture = film.draw(cell);
                    label(&mut picture, frame.time);
                    sheet.paste(&picture, left + cell * width, top + title + row * height);
                }
            }
        }
        output.write(|file| sheet.write_png(file))
    }

    fn check_size(&self) -> Result<(), Error> {
        let pictures = (self.clips.len() * self.views.len()) as u64 * u64::from(self.cells);
        let (size, fit) = (self.size, Format::Strip.capacity(self.size));
        if pictures <= fit {
            return Ok(());
        }
        Err(Error::Usage(format!(
            "at --size {size} the limit is {fit} pictures, and a sheet of all {} clips has \
             {pictures}; lower --size or --cells, or draw one with --clip",
            self.clips.len()
        )))
    }
}
