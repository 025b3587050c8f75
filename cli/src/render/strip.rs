//! Writes frames side by side as a PNG, in rows if they are many.

use std::io::{self, Write};

use super::Film;
use super::image::{Image, Pixel};
use super::label::label;

const DIVIDER: Pixel = [104, 114, 130];

/// A strip wraps once it would be wider than this many times a picture's height.
const WIDEST: usize = 7;

pub fn write(film: &Film, out: &mut dyn Write) -> io::Result<()> {
    let (width, height) = film.framing.size();
    let count = film.frames.len();
    let rows = count.div_ceil((WIDEST * height / width).max(count.isqrt()));
    let columns = count.div_ceil(rows);

    let mut sheet = Image::new(columns * width, rows * height, DIVIDER);
    for (index, frame) in film.frames.iter().enumerate() {
        let mut cell = film.draw(index);
        label(&mut cell, frame.time);
        let (left, top) = (index % columns * width, index / columns * height);
        // A cell's first column and row are left as dividers, except at the sheet's edge.
        let (skip_x, skip_y) = (usize::from(left > 0), usize::from(top > 0));
        for (y, row) in cell.cells.chunks(width).enumerate().skip(skip_y) {
            let start = (top + y) * sheet.width + left;
            sheet.cells[start + skip_x..start + width].copy_from_slice(&row[skip_x..]);
        }
    }

    let mut encoder = png::Encoder::new(out, sheet.width as u32, sheet.height as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(sheet.cells.as_flattened())?;
    Ok(writer.finish()?)
}
