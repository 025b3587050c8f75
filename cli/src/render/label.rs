//! Writes text on pictures.

use std::convert::Infallible;

use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::iso_8859_1::FONT_6X10;
use embedded_graphics::pixelcolor::BinaryColor;
use embedded_graphics::prelude::{DrawTarget, Drawable, OriginDimensions, Point, Size};
use embedded_graphics::text::{Baseline, Text};

use super::image::{Image, Pixel};

/// A character's width and height, in dots.
pub const CHARACTER: (usize, usize) = (6, 10);

pub const DARK: Pixel = [34, 42, 56];
pub const PALE: Pixel = [236, 238, 242];

/// Draws on a picture in square dots. Whatever falls outside is lost.
pub struct Pen<'a> {
    pub image: &'a mut Image,
    /// The pixel at the top left of the text.
    pub corner: (usize, usize),
    /// A dot's side, in pixels.
    pub dot: usize,
    pub ink: Pixel,
}

impl Pen<'_> {
    /// One line. A character outside Latin-1 shows as `?`.
    pub fn write(mut self, text: &str) {
        let (text, style) =
            (text.replace('\n', " "), MonoTextStyle::new(&FONT_6X10, BinaryColor::On));
        let Ok(_) = Text::with_baseline(&text, Point::zero(), style, Baseline::Top).draw(&mut self);
    }
}

impl OriginDimensions for Pen<'_> {
    fn size(&self) -> Size {
        Size::new(self.image.width as u32, self.image.height as u32)
    }
}

impl DrawTarget for Pen<'_> {
    type Color = BinaryColor;
    type Error = Infallible;

    fn draw_iter<I>(&mut self, dots: I) -> Result<(), Infallible>
    where
        I: IntoIterator<Item = embedded_graphics::Pixel<BinaryColor>>,
    {
        let Image { width, height, cells } = self.image;
        let span = |corner: usize, at: i32, end: usize| {
            let first = corner + at as usize * self.dot;
            first..(first + self.dot).min(end)
        };
        for embedded_graphics::Pixel(at, _) in dots {
            for y in span(self.corner.1, at.y, *height) {
                span(self.corner.0, at.x, *width).for_each(|x| cells[y * *width + x] = self.ink);
            }
        }
        Ok(())
    }
}

/// Writes a time at the foot of a picture. One that is too small for it goes without.
pub fn label(image: &mut Image, seconds: f64) {
    let text = format!("{seconds:.2}s");
    let dot = 1 + image.height / 360;
    let (width, height) = (CHARACTER.0 * text.len() * dot, CHARACTER.1 * dot);
    if width <= image.width && 7 * height <= image.height {
        let corner = ((image.width - width) / 2, image.height - height - dot);
        let behind = image.at(image.width / 2, corner.1 + height / 2);
        let ink = if behind.iter().all(|&part| part < 100) { PALE } else { DARK };
        Pen { image, corner, dot, ink }.write(&text);
    }
}
