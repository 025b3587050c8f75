//! The test ground as thick convex solids, for a physics engine. It has no end, so it comes in square patches.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

use super::{Block, Terrain};

/// The side of a patch of the slab, and how thick that is, in metres.
const SLAB: Vec3 = Vec3::new(32.0, 8.0, 32.0);
/// The side of a patch of relief in metres: on ground that varies along X too, and on any other.
const RELIEF: [f32; 2] = [1.0, 8.0];
/// How many patches are given to each side of the one under a point.
const MOST_AROUND: i32 = 8;
/// How far the relief goes down into the slab, in metres.
const FOOTING: f32 = 1.0;

/// One square of one layer of the ground, by its place along X and Z.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Patch {
    /// Of the level floor that lies under all of the ground.
    Slab([i32; 2]),
    /// Of what rises above that.
    Relief([i32; 2]),
}

/// In the terrain's own space.
pub enum Solid {
    Box(Block),
    /// The corners of a convex shape.
    Hull(Vec<[f32; 3]>),
}

impl Terrain {
    fn relief_side(self) -> Option<f32> {
        match self {
            Self::Flat | Self::Platform | Self::Turntable => None,
            Self::Rough => Some(RELIEF[0]),
            Self::Slope | Self::Stairs => Some(RELIEF[1]),
        }
    }

    /// The patches that come within some metres of a point, along X and Z.
    pub fn patches(self, point: Vec3, reach: f32) -> impl Iterator<Item = Patch> {
        let squares = move |side: f32| {
            let square = |at: Vec2| (at / side).round().as_ivec2();
            let middle = square(point.xz());
            let low =
                square(point.xz() - reach).max(middle.saturating_sub(IVec2::splat(MOST_AROUND)));
            let high =
                square(point.xz() + reach).min(middle.saturating_add(IVec2::splat(MOST_AROUND)));
            (low.x..=high.x).flat_map(move |x| (low.y..=high.y).map(move |z| [x, z]))
        };
        let relief = self.relief_side().into_iter().flat_map(squares).map(Patch::Relief);
        squares(SLAB.x).map(Patch::Slab).chain(relief)
    }

    pub fn solids(self, patch: Patch) -> Vec<Solid> {
        let base = self.base();
        let (square, side) = match (patch, self.relief_side()) {
            (Patch::Slab([x, z]), _) => {
                let centre = Vec3::new(x as f32, -0.5, z as f32) * SLAB + Vec3::Y * base;
                return vec![Solid::Box(Block { centre, size: SLAB, yaw: 0.0 })];
            }
            (Patch::Relief(square), Some(side)) => (IVec2::from(square).as_vec2(), side),
            (Patch::Relief(_), None) => return Vec::new(),
        };
        let prism = |top: &[Vec3]| {
            let bottom = top.iter().map(|corner| corner.with_y(base - FOOTING));
            Solid::Hull(top.iter().copied().chain(bottom).map(Into::into).collect())
        };
        let faces =
            self.faces(((square - 0.5) * side).into(), ((square + 0.5) * side).into(), None);
        let tops = faces.iter().filter(|it| !it.is_wall && it.corners.iter().any(|it| it.y > base));
        // Only a face of rough ground is not flat.
        match self.tile() {
            Some(_) => {
                tops.flat_map(|it| [prism(&it.corners[..3]), prism(&it.corners[1..])]).collect()
            }
            None => tops.map(|it| prism(&it.corners)).collect(),
        }
    }
}
