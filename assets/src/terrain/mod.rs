//! Test ground, to place feet on without a game. A [`Terrain`] is a shape in its own space, which is the world's unless
//! it moves. A [`Surface`] is that shape in the world at one instant.

mod block;
mod faces;
mod flights;
mod rough;
mod solids;
mod surface;
#[cfg(test)]
mod tests;

use glam::{Vec2, Vec3};

pub use self::block::{Block, BlockError};
pub use self::faces::Face;
pub use self::solids::{Patch, Solid};
pub use self::surface::Surface;

/// Whether there is ground within a trace's depth, and its position, its normal and its velocity.
pub type Hit = (bool, [f32; 3], [f32; 3], [f32; 3]);

/// Its methods take a point, and ignore that point's height.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Terrain {
    #[default]
    Flat,
    Slope,
    Stairs,
    Rough,
    /// A level floor that moves to and fro along all three axes.
    Platform,
    /// A level floor that turns.
    Turntable,
}

impl Terrain {
    pub fn height(self, [x, _, z]: [f32; 3]) -> f32 {
        match self {
            Self::Flat | Self::Platform | Self::Turntable => 0.0,
            Self::Slope => flights::slope_height(z),
            Self::Stairs => flights::stairs_height(z),
            Self::Rough => rough::height(Vec2::new(x, z)),
        }
    }

    pub fn normal(self, [x, _, z]: [f32; 3]) -> [f32; 3] {
        let grade = match self {
            Self::Flat | Self::Platform | Self::Turntable | Self::Stairs => Vec2::ZERO,
            Self::Slope => Vec2::new(0.0, flights::slope_grade(z)),
            Self::Rough => rough::grade(Vec2::new(x, z)),
        };
        (Vec3::new(0.0 - grade.x, 1.0, -grade.y) / (1.0 + grade.length_squared()).sqrt()).into()
    }

    /// The height that a game would carry a character at. It has no steps: on stairs, it is a ramp through their middles.
    pub fn floor(self, point @ [x, _, z]: [f32; 3]) -> f32 {
        match self {
            Self::Stairs => flights::stairs_ramp(z),
            Self::Rough => rough::smoothed(Vec2::new(x, z)),
            _ => self.height(point),
        }
    }

    /// Whether it is one level plane for some metres around a point.
    pub fn is_level(self, point @ [_, _, z]: [f32; 3], radius: f32) -> bool {
        let corners = || self.corners(z - radius, z + radius);
        self != Self::Rough && self.normal(point)[1] == 1.0 && corners().next().is_none()
    }

    pub fn moves(self) -> bool {
        matches!(self, Self::Platform | Self::Turntable)
    }

    /// Each Z between two others, in order, at which the slope bends or the stairs step.
    fn corners(self, from: f32, to: f32) -> impl Iterator<Item = f32> {
        let parts = match self {
            Self::Slope => Some(1),
            Self::Stairs => Some(flights::STEPS),
            _ => None,
        };
        parts.into_iter().flat_map(move |parts| flights::corners(parts, from, to))
    }

    /// What the library's `trace_ground` gives, before any time has passed.
    pub fn trace(self, from: [f32; 3], depth: f32) -> Hit {
        self.at(0.0).trace(from, depth)
    }
}
