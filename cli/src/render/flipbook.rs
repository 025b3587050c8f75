//! Draws the cells of a sprite sheet. They are enlarged a whole number of times, so pixel art stays crisp.

use std::ops::RangeInclusive;

use glam::{UVec2, Vec2, Vec3};
use posec_assets::{Cell, Sheet};

use super::ground::SKY;
use super::image::{Image, pixel};

/// The shares of a picture's height left clear at each side, at the top, and at the bottom for a label.
const MARGINS: [f32; 3] = [0.03, 0.03, 0.11];
/// The most samples along the side of a pixel, when a cell is made smaller.
const MOST_SAMPLES: f32 = 8.0;

pub struct Flipbook<'a> {
    sheet: &'a Sheet,
    /// The width and height of every picture.
    pub size: (usize, usize),
    /// The picture's pixels to one of the sheet's.
    zoom: f32,
    /// Where the middle of each frame's lower edge falls in the picture.
    foot: Vec2,
}

impl<'a> Flipbook<'a> {
    pub fn new(sheet: &'a Sheet, height: usize, aspects: RangeInclusive<f32>) -> Self {
        let wholes = sheet.cells.iter().map(|cell| UVec2::from(cell.whole));
        let largest = wholes.fold(UVec2::ONE, UVec2::max).as_vec2();
        let [side, top, bottom] = MARGINS.map(|share| share * height as f32);
        let widths = [aspects.start(), aspects.end()].map(|aspect| aspect * height as f32);
        let room = Vec2::new(widths[1] - 2.0 * side, height as f32 - top - bottom);
        let fit = (room / largest).min_element();
        let zoom = if fit < 1.0 { fit } else { fit.floor() };
        let width = (zoom * largest.x + 2.0 * side).clamp(widths[0], widths[1]).round();
        let foot = Vec2::new(width / 2.0, top + (room.y + zoom * largest.y) / 2.0);
        Self { sheet, size: (width as usize, height), zoom, foot }
    }

    /// An index past the last cell gives the last.
    pub fn draw(&self, cell: usize) -> Image {
        let cell = &self.sheet.cells[cell.min(self.sheet.cells.len() - 1)];
        let whole = UVec2::from(cell.whole).as_vec2() * self.zoom;
        let corner = (self.foot - whole * Vec2::new(0.5, 1.0)).round();
        let fine = (1.0 / self.zoom).ceil().min(MOST_SAMPLES) as usize;
        let mut image = Image::new(self.size.0, self.size.1, pixel(SKY));
        for (index, out) in image.cells.iter_mut().enumerate() {
            let at = Vec2::new((index % self.size.0) as f32, (index / self.size.0) as f32) - corner;
            let behind = Vec3::from(out.map(f32::from));
            let samples = (0..fine * fine).map(|sample| {
                let within =
                    (Vec2::new((sample % fine) as f32, (sample / fine) as f32) + 0.5) / fine as f32;
                let [red, green, blue, alpha] =
                    self.texel(cell, (at + within) / self.zoom).map(f32::from);
                behind.lerp(Vec3::new(red, green, blue), alpha / 255.0)
            });
            *out = (samples.sum::<Vec3>() / (fine * fine) as f32)
                .to_array()
                .map(|it| it.round() as u8);
        }
        image
    }

    /// The colour at a point of a cell's whole frame.
    fn texel(&self, cell: &Cell, point: Vec2) -> [u8; 4] {
        let point = point - UVec2::from(cell.offset).as_vec2();
        if point.min_element() < 0.0 || point.as_uvec2().cmpge(cell.size.into()).any() {
            return [0; 4];
        }
        let at = point.as_uvec2() + UVec2::from(cell.at);
        self.sheet.pixels[at.y as usize * self.sheet.width as usize + at.x as usize]
    }
}
