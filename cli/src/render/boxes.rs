//! A scene's boxes as triangles.

use glam::Vec3;
use posec_assets::{Block, Face, Surface};

use super::geometry::Geometry;

/// In linear RGB, for a top and for a side.
pub const COLORS: [Vec3; 2] = [Vec3::new(0.52, 0.38, 0.2), Vec3::new(0.36, 0.25, 0.13)];
/// The side of the squares on a box, in metres. They show its size, and only those that reach behind the camera are lost.
const SQUARE: f32 = 0.5;
/// How many squares are drawn to each side of the character. Beyond those a face is plain.
const REACH: i16 = 16;

/// Adds boxes that stand on some ground, around a character `at` a point of the stage.
pub fn add(geometry: &mut Geometry, blocks: &[Block], ground: &Surface, at: Vec3) {
    let (first, to_world) = (geometry.triangles.len(), ground.to_world().as_affine3());
    for block in blocks {
        // In squares, from the box's lowest corner.
        let squares = |point: Vec3| {
            (block.rotation().inverse() * (point - block.centre) + block.size / 2.0) / SQUARE
        };
        let middle = squares(ground.local(at.into()).as_vec3()).round();
        let cuts = |axis: usize| {
            let cut = |line| (middle[axis] + f32::from(line)) * SQUARE - block.size[axis] / 2.0;
            (-REACH..=REACH).map(cut).collect()
        };
        for Face { corners, is_wall } in block.faces(cuts) {
            let inside = corners[0].midpoint(corners[3]).move_towards(block.centre, 1e-3);
            let is_dark = squares(inside).floor().element_sum() % 2.0 != 0.0;
            let color = COLORS[usize::from(is_wall)] * if is_dark { 0.85 } else { 1.0 };
            geometry.add_quad(corners.map(|corner| to_world.transform_point3(corner)), color);
        }
    }
    let local = ground.local(at.into()).as_vec3();
    let nearest = blocks.iter().min_by(|a, b| gap(a, local).total_cmp(&gap(b, local)));
    geometry.shelf = nearest.map(|it| it.centre.y + it.size.y / 2.0 + ground.origin.y as f32);
    geometry.translucent = geometry.triangles.len() - first;
}

/// How far a point is from a box's top.
fn gap(block: &Block, point: Vec3) -> f32 {
    let (own, half) = (block.rotation().inverse() * (point - block.centre), block.size / 2.0);
    own.distance(own.clamp(-half, half).with_y(half.y))
}
