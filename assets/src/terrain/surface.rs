//! The test ground at one instant: where a moving floor has got to, and how fast it goes.

use std::f64::consts::TAU;

use glam::{DAffine3, DVec3, Vec3};
use posec_package::travel::{turned, wrapped};

use super::{Block, Hit, Terrain};

/// Along X, Y and Z: how far the platform goes from where it starts, in metres, and the seconds until it is back.
const PLATFORM_REACH: [f64; 3] = [1.2, 0.5, 2.0];
const PLATFORM_PERIODS: [f64; 3] = [5.0, 4.0, 7.0];

/// A point on the turntable's axis. It is off the origin, so that a character who stands there is carried as well as turned.
const TURNTABLE_AXIS: DVec3 = DVec3::new(1.0, 0.0, 0.0);
/// In radians a second, to the left.
const TURNTABLE_SPIN: f64 = TAU / 18.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Surface {
    pub terrain: Terrain,
    /// Where the terrain's own origin is in the world, and its turn about +Y in radians.
    pub origin: DVec3,
    pub yaw: f64,
    /// For each second, how those two change.
    velocity: DVec3,
    spin: f64,
}

impl Terrain {
    /// As it is after so many seconds. At zero, its own space is the world.
    pub fn at(self, time: f64) -> Surface {
        let still = Surface { terrain: self, ..Surface::default() };
        match self {
            Self::Platform => {
                let rates = TAU / DVec3::from(PLATFORM_PERIODS);
                let (phases, half) = (rates * time, DVec3::from(PLATFORM_REACH) / 2.0);
                let origin = half * (1.0 - phases.map(libm::cos));
                Surface { origin, velocity: half * rates * phases.map(libm::sin), ..still }
            }
            Self::Turntable => {
                let (spin, yaw) = (TURNTABLE_SPIN, wrapped(TURNTABLE_SPIN * time));
                let arm = turned(-TURNTABLE_AXIS, yaw);
                let velocity = (DVec3::Y * spin).cross(arm);
                Surface { origin: TURNTABLE_AXIS + arm, yaw, velocity, spin, ..still }
            }
            Self::Flat | Self::Slope | Self::Stairs | Self::Rough => still,
        }
    }
}

impl Surface {
    /// From the terrain's own space to the world.
    pub fn to_world(&self) -> DAffine3 {
        let [x, z] = [DVec3::X, DVec3::Z].map(|axis| turned(axis, self.yaw));
        DAffine3::from_cols(x, DVec3::Y, z, self.origin)
    }

    /// A point of the world, in the terrain's own space.
    pub fn local(&self, point: [f32; 3]) -> DVec3 {
        turned(Vec3::from(point).as_dvec3() - self.origin, -self.yaw)
    }

    /// The ground's height in the world, under or over a point of the world.
    pub fn height(&self, point: [f32; 3]) -> f32 {
        self.terrain.height(self.local(point).as_vec3().into()) + self.origin.y as f32
    }

    /// The same for the [floor](Terrain::floor) that a character is carried over.
    pub fn floor(&self, point: [f32; 3]) -> f32 {
        self.terrain.floor(self.local(point).as_vec3().into()) + self.origin.y as f32
    }

    /// The heights in the world of the bottom and the top of each box that lies over or under a point of the world.
    pub fn spans(self, blocks: &[Block], point: [f32; 3]) -> impl Iterator<Item = [f32; 2]> {
        let (local, lift) = (self.local(point).as_vec3(), self.origin.y as f32);
        blocks.iter().filter_map(move |block| Some(block.span(local)?.map(|height| height + lift)))
    }

    /// What the library's `trace_ground` gives, for a point of the world.
    pub fn trace(&self, from: [f32; 3], depth: f32) -> Hit {
        self.trace_among(&[], from, depth)
    }

    /// The same, with some boxes on it. A trace that starts inside a box hits at its start.
    pub fn trace_among(&self, blocks: &[Block], from: [f32; 3], depth: f32) -> Hit {
        let ground = self.height(from);
        let below = self.spans(blocks, from).filter(|[bottom, _]| *bottom <= from[1]);
        let (height, normal) = match below.map(|[_, top]| top.min(from[1])).reduce(f32::max) {
            Some(top) if top > ground => (top, Vec3::Y),
            _ => (ground, self.terrain.normal(self.local(from).as_vec3().into()).into()),
        };
        let position = Vec3::from(from).with_y(height);
        let arm = position.as_dvec3() - self.origin;
        let velocity = self.velocity + (DVec3::Y * self.spin).cross(arm);
        (
            (0.0..=depth).contains(&(from[1] - position.y)),
            position.into(),
            turned(normal.as_dvec3(), self.yaw).as_vec3().into(),
            velocity.as_vec3().into(),
        )
    }
}
