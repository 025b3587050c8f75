//! One frame as text: in colour, two pixels to a character; without, eight Braille dots.

use std::fmt::Write;

use posec_assets::Asset;

use super::camera::Camera;
use super::geometry::Geometry;
use super::image::Pixel;
use super::raster::Grid;
use super::subject::Subject;
use super::{Frame, Shot, View};

/// What a terminal can show.
#[derive(Clone, Copy, PartialEq)]
pub enum Colors {
    None,
    /// The 256 of xterm.
    Indexed,
    True,
}

/// A step in depth of this share of the subject's radius is drawn as a gap, so that an arm shows
/// against the body.
const EDGE: f32 = 0.07;

/// A picture of at most so many columns and rows. It does not end with a newline.
pub fn draw(
    asset: &Asset,
    frame: Frame,
    view: View,
    (columns, rows): (usize, usize),
    colors: Colors,
) -> String {
    let (subject, frames) = (Subject::new(asset, view), [frame]);
    // A character is twice as high as it is wide.
    let widest = (columns as f32 / (2 * rows) as f32).min(2.0);
    let camera = |height| {
        subject.framing(&frames, Shot::default(), height, widest.min(0.8)..=widest).camera(0)
    };
    let lines = match colors {
        Colors::None => dots(&subject.geometry(&frames[0]), &camera(4 * rows)),
        _ => blocks(&subject.draw(&frames[0], &camera(2 * rows)), colors),
    };
    lines.join("\n").trim_matches('\n').into()
}

fn blocks(image: &Grid<Pixel>, colors: Colors) -> Vec<String> {
    let code = |pixel @ [red, green, blue]: Pixel| match colors {
        Colors::True => format!("2;{red};{green};{blue}"),
        _ => format!("5;{}", index(pixel)),
    };
    let line = |y| {
        let mut line = String::new();
        for x in 0..image.width {
            let [upper, lower] = [y, y + 1].map(|y| code(*image.at(x, y)));
            _ = write!(line, "\x1b[38;{upper};48;{lower}m▀");
        }
        line + "\x1b[0m"
    };
    (0..image.height).step_by(2).map(line).collect()
}

/// The nearest in xterm's cube of colours or its ramp of greys.
fn index(pixel: Pixel) -> u8 {
    let level = |step: u8| if step == 0 { 0 } else { 55 + 40 * step };
    let color = |index: u8| match index.checked_sub(232) {
        Some(grey) => [8 + 10 * grey; 3],
        None => [36, 6, 1].map(|place| level((index - 16) / place % 6)),
    };
    let distance = |index: &u8| {
        let parts = color(*index).into_iter().zip(pixel);
        parts.map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum::<u32>()
    };
    (16..=255).min_by_key(distance).unwrap_or(16)
}

/// The silhouette, with a gap behind each edge, on a dotted line for the ground.
fn dots(geometry: &Geometry, camera: &Camera) -> Vec<String> {
    let mut depths = Grid::new(camera.width, camera.height, f32::INFINITY);
    for triangle in &geometry.triangles {
        let corners =
            triangle.corners.map(|at| camera.project(camera.scene(geometry.positions[at])));
        depths.fill(corners, |depth, nearness| *depth = depth.min(1.0 / nearness));
    }
    let ground = camera.project(camera.scene(camera.target.with_y(camera.floor))).y;
    let ground = ground.is_finite().then_some(ground as usize);
    let depth = |x: usize, y: usize| {
        if x < depths.width && y < depths.height { *depths.at(x, y) } else { f32::INFINITY }
    };
    let is_inked = |x: usize, y: usize| {
        let around = [(x + 1, y), (x.wrapping_sub(1), y), (x, y + 1), (x, y.wrapping_sub(1))];
        match depth(x, y) {
            f32::INFINITY => Some(y) == ground && x.is_multiple_of(2),
            own => around.into_iter().all(|(x, y)| depth(x, y) > own - EDGE),
        }
    };
    // Where each bit of a Braille character lies.
    const DOTS: [(usize, usize); 8] =
        [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)];
    let character = |x: usize, y: usize| {
        let bits = DOTS.iter().rev().map(|dot| is_inked(x + dot.0, y + dot.1));
        let bits = bits.fold(0, |bits, bit| bits << 1 | u32::from(bit));
        char::from_u32(0x2800 + bits).filter(|_| bits > 0).unwrap_or(' ')
    };
    let line = |y| (0..camera.width).step_by(2).map(|x| character(x, y)).collect::<String>();
    (0..camera.height).step_by(4).map(|y| line(y).trim_end().to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_holds_its_upper_pixel_in_front_and_its_lower_behind() {
        let image = Grid { width: 1, height: 2, cells: vec![[255, 0, 0], [128, 128, 128]] };
        assert_eq!(blocks(&image, Colors::True), ["\x1b[38;2;255;0;0;48;2;128;128;128m▀\x1b[0m"]);
        assert_eq!(blocks(&image, Colors::Indexed), ["\x1b[38;5;196;48;5;244m▀\x1b[0m"]);
    }
}
