//! A script's debug lines, drawn over a picture so that nothing hides them.

use glam::{Vec2, Vec3};

use super::camera::Camera;
use super::image::{Image, pixel};

#[derive(Clone, Copy)]
pub struct Line {
    /// On the stage.
    pub ends: [Vec3; 2],
    /// Linear RGB.
    pub color: Vec3,
}

pub fn draw(image: &mut Image, camera: &Camera, lines: &[Line]) {
    let half_width = (camera.height as f32 / 400.0).max(0.6);
    for line in lines {
        let Some([from, to]) = clipped(line, camera) else { continue };
        let along = (to - from).normalize_or(Vec2::X) * half_width;
        let corners =
            [from - along, to + along].map(|end| [end - along.perp(), end + along.perp()]);
        let [[a, b], [c, d]] = corners.map(|pair| pair.map(|corner| corner.extend(0.0)));
        for triangle in [[a, b, c], [b, c, d]] {
            image.fill(triangle, |cell, _| *cell = pixel(line.color));
        }
    }
}

/// The pixels at the ends of the part of a line that is in front of the eye.
fn clipped(line: &Line, camera: &Camera) -> Option<[Vec2; 2]> {
    let ends = line.ends.map(|end| camera.scene(end));
    let ahead = ends.map(|end| 0.9 * camera.eye().length() - end.dot(camera.axes.z_axis));
    let crossing = ends[0].lerp(ends[1], ahead[0] / (ahead[0] - ahead[1]));
    let shown = |end: usize| camera.project(if ahead[end] > 0.0 { ends[end] } else { crossing });
    (ahead[0].max(ahead[1]) > 0.0).then(|| [0, 1].map(|end| shown(end).truncate()))
}
