//! Writes frames side by side as a PNG, in rows if they are many.

use std::io::{self, Write};

use super::film::Film;
use super::image::{DIVIDER, Image};
use super::label::label;

/// A strip wraps once it would be wider than this many times a picture's height.
const WIDEST: usize = 7;

pub fn write(film: &Film, out: &mut dyn Write) -> io::Result<()> {
    let (width, height) = film.size();
    let count = film.frames.len();
    let rows = count.div_ceil((WIDEST * height / width).max(count.isqrt()));
    let columns = count.div_ceil(rows);

    let mut sheet = Image::new(columns * width, rows * height, DIVIDER);
    for (index, frame) in film.frames.iter().enumerate() {
        let mut cell = film.draw(index);
        label(&mut cell, frame.time);
        sheet.paste(&cell, index % columns * width, index / columns * height);
    }
    sheet.write_png(out)
}
