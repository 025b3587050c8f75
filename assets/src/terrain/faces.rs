//! The test ground as flat faces, to draw.

use glam::{Vec2, Vec3};

use super::{Terrain, rough};

/// In metres. Heights are taken this far inside a cell, as the ground may step at its very edge.
const INSET: f32 = 1e-3;
/// In metres. Cells whose heights differ by less are taken to meet.
const LEAST_STEP: f32 = 0.01;

pub struct Face {
    /// In the terrain's own space, in the order of a strip of two triangles.
    pub corners: [Vec3; 4],
    /// Whether it is a riser, or the side of the piece that was asked for.
    pub is_wall: bool,
}

impl Face {
    /// The corners of its two triangles, which turn the same way.
    pub fn triangles(&self) -> [Vec3; 6] {
        [0, 1, 2, 1, 3, 2].map(|corner| self.corners[corner])
    }
}

impl Terrain {
    /// The side of the square after which it repeats along both X and Z. Without one, it is the same all along X.
    pub fn tile(self) -> Option<f32> {
        (self == Self::Rough).then_some(rough::TILE)
    }

    /// A height that none of it lies under.
    pub fn base(self) -> f32 {
        if self == Self::Rough { rough::BASE } else { 0.0 }
    }

    /// The piece between two corners, each an X and a Z. With a `base`, its sides are walled down to that height.
    pub fn faces(self, from: [f32; 2], to: [f32; 2], base: Option<f32>) -> Vec<Face> {
        let [xs, zs] = [0, 1].map(|axis| self.cuts(axis, from[axis], to[axis]));
        let top = |x: usize, z: usize| {
            let (xs, zs) = (xs.get(x..)?.get(..2)?, zs.get(z..)?.get(..2)?);
            Some([(0, 0), (0, 1), (1, 0), (1, 1)].map(|(x, z)| {
                let inset = Vec2::new([INSET, -INSET][x], [INSET, -INSET][z]);
                let [inside, exact] =
                    [inset, Vec2::ZERO].map(|by| self.height([xs[x] + by.x, 0.0, zs[z] + by.y]));
                // Cells that meet share the exact height, so that no crack shows between them.
                Vec3::new(
                    xs[x],
                    if (inside - exact).abs() < LEAST_STEP { exact } else { inside },
                    zs[z],
                )
            }))
        };
        let mut faces = Vec::new();
        for (x, z) in (0..xs.len()).flat_map(|x| (0..zs.len()).map(move |z| (x, z))) {
            let Some(corners) = top(x, z) else { continue };
            faces.push(Face { corners, is_wall: false });
            // Each edge's corners, the cell beyond it, and the same corners in that cell.
            let sides = [
                ([0, 1], top(x.wrapping_sub(1), z), [2, 3]),
                ([2, 3], top(x + 1, z), [0, 1]),
                ([0, 2], top(x, z.wrapping_sub(1)), [1, 3]),
                ([1, 3], top(x, z + 1), [0, 2]),
            ];
            for (own, beyond, shared) in sides {
                let [a, b] = own.map(|corner| corners[corner]);
                let below = beyond.map(|cell| shared.map(|corner| cell[corner].y));
                let Some([c, d]) = below.or(base.map(|base| [base; 2])) else { continue };
                if (a.y - c).max(b.y - d) > LEAST_STEP {
                    faces.push(Face { corners: [a, b, a.with_y(c), b.with_y(d)], is_wall: true });
                }
            }
        }
        faces
    }

    /// The places along X or Z, from one to another, between which it is nearly flat.
    fn cuts(self, axis: usize, from: f32, to: f32) -> Vec<f32> {
        let inner: Vec<f32> = match self {
            Self::Rough => {
                let (first, count) = ((from / rough::GRID).ceil(), (to - from) / rough::GRID);
                (0..=count as u32).map(|line| (first + line as f32) * rough::GRID).collect()
            }
            _ if axis == 1 => self.corners(from, to).collect(),
            _ => Vec::new(),
        };
        let inner =
            inner.into_iter().filter(|&at| at > from + 2.0 * INSET && at < to - 2.0 * INSET);
        [from].into_iter().chain(inner).chain([to]).collect()
    }
}
