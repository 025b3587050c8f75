//! Writes a time at the foot of a picture.

use super::image::{Image, Pixel};

const INK: Pixel = [34, 42, 56];

/// Seven rows from the top, each with its leftmost dot in the highest of five bits.
fn glyph(character: char) -> [u8; 7] {
    match character {
        '0' => [14, 17, 17, 17, 17, 17, 14],
        '1' => [4, 12, 4, 4, 4, 4, 14],
        '2' => [14, 17, 1, 2, 4, 8, 31],
        '3' => [14, 17, 1, 6, 1, 17, 14],
        '4' => [2, 6, 10, 18, 31, 2, 2],
        '5' => [31, 16, 30, 1, 1, 17, 14],
        '6' => [6, 8, 16, 30, 17, 17, 14],
        '7' => [31, 1, 2, 4, 8, 8, 8],
        '8' => [14, 17, 17, 14, 17, 17, 14],
        '9' => [14, 17, 17, 15, 1, 2, 12],
        '.' => [0, 0, 0, 0, 0, 0, 4],
        's' => [0, 0, 15, 16, 14, 1, 30],
        _ => [0; 7],
    }
}

/// A picture too small for its label goes without.
pub fn label(image: &mut Image, seconds: f64) {
    let text = format!("{seconds:.2}s");
    let dot = 1 + image.height / 360;
    let (width, height) = ((6 * text.len() - 1) * dot, 7 * dot);
    if width > image.width || 10 * height > image.height {
        return;
    }
    let (left, top) = ((image.width - width) / 2, image.height - height - 3 * dot);
    let glyphs: Vec<_> = text.chars().map(glyph).collect();
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
        let column = x / dot;
        if glyphs[column / 6][y / dot] & (16 >> (column % 6)) != 0 {
            image.cells[(top + y) * image.width + left + x] = INK;
        }
    }
}
