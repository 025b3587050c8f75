//! A box that a scene stands on its ground.

use glam::{Quat, Vec3};
use posec_package::travel::turned;

use super::Face;

/// In metres. Further from the origin, an `f32` cannot tell centimetres apart.
const FARTHEST: f32 = 1e5;
const SIZES: std::ops::RangeInclusive<f32> = 1e-3..=1e4;
/// How far a ledge stretches along its edge, in metres.
const LEDGE_WIDTH: f32 = 4.0;

/// An upright box, in the terrain's own space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Block {
    pub centre: Vec3,
    /// Its whole length along each of its own axes.
    pub size: Vec3,
    /// Its turn about +Y, in radians.
    pub yaw: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BlockError {
    #[error("a box's position must be within 100 km of the origin, and cannot be NaN")]
    Position,
    #[error("a box must measure from 1 mm to 10 km each way")]
    Size,
    #[error("a box's yaw must be a finite number of radians")]
    Yaw,
}

impl Block {
    pub fn new(centre: Vec3, size: Vec3, yaw: f32) -> Result<Self, BlockError> {
        if !size.to_array().iter().all(|length| SIZES.contains(length)) {
            Err(BlockError::Size)
        } else if !yaw.is_finite() {
            Err(BlockError::Yaw)
        } else if !centre.abs().cmple(Vec3::splat(FARTHEST)).all() {
            Err(BlockError::Position)
        } else {
            Ok(Self { centre, size, yaw })
        }
    }

    /// A wide box whose near face has the middle of its foot at `foot`, and which stretches away along `yaw`.
    pub fn ledge(foot: Vec3, yaw: f32, height: f32, depth: f32) -> Result<Self, BlockError> {
        let to_centre = turn(Vec3::new(0.0, height, depth) / 2.0, yaw);
        Self::new(foot + to_centre, Vec3::new(LEDGE_WIDTH, height, depth), yaw)
    }

    pub fn rotation(&self) -> Quat {
        let (sin, cos) = libm::sincosf(self.yaw / 2.0);
        Quat::from_xyzw(0.0, sin, 0.0, cos)
    }

    /// The heights of its bottom and its top, if it lies straight over or under a point.
    pub fn span(&self, point: Vec3) -> Option<[f32; 2]> {
        let (own, half) = (turn(point - self.centre, -self.yaw).abs(), self.size / 2.0);
        (own.x <= half.x && own.z <= half.z)
            .then_some([self.centre.y - half.y, self.centre.y + half.y])
    }

    /// Its six sides. `cuts` is given one of its own axes, and gives the places along that, from its centre and in order, at which to
    /// divide them.
    pub fn faces(&self, cuts: impl Fn(usize) -> Vec<f32>) -> Vec<Face> {
        let half = self.size / 2.0;
        let lines = [0, 1, 2].map(|axis| {
            let inner = cuts(axis).into_iter().filter(|at| at.abs() < half[axis]);
            Vec::from_iter([-half[axis]].into_iter().chain(inner).chain([half[axis]]))
        });
        let mut faces = Vec::new();
        for (axis, side) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
            let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
            let cells =
                lines[u].windows(2).flat_map(|us| lines[v].windows(2).map(move |vs| (us, vs)));
            faces.extend(cells.map(|(us, vs)| {
                // Seen from outside, the first three go anticlockwise.
                let order = if side > 0.0 { [0, 1, 2, 3] } else { [0, 2, 1, 3] };
                let corners = order.map(|corner| {
                    let mut own = half * side;
                    (own[u], own[v]) = (us[corner % 2], vs[corner / 2]);
                    self.centre + turn(own, self.yaw)
                });
                Face { corners, is_wall: axis != 1 }
            }));
        }
        faces
    }
}

fn turn(vector: Vec3, yaw: f32) -> Vec3 {
    turned(vector.as_dvec3(), yaw.into()).as_vec3()
}
