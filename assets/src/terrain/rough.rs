//! Rough ground: long swells, with bumps and a few low ledges on them. It is a square tile that repeats.

use std::f32::consts::TAU;

use glam::Vec2;

/// The side of the tile, in metres.
pub const TILE: f32 = 16.0;
/// In metres. It is below the deepest trough.
pub const BASE: f32 = -0.25;
/// Every edge of a ledge is at a multiple of this many metres.
pub const GRID: f32 = 0.25;
/// How far to each side of a ledge's edge a character's root starts to rise, in metres.
const LEDGE_RAMP: f32 = 0.5;

/// A sine wave that is zero at the origin.
struct Wave {
    /// How many crests a tile has along X and along Z.
    crests: [f32; 2],
    /// In metres.
    amplitude: f32,
}

const SWELLS: [Wave; 2] =
    [Wave { crests: [2.0, 1.0], amplitude: 0.14 }, Wave { crests: [-1.0, 3.0], amplitude: 0.07 }];
const BUMPS: [Wave; 2] = [
    Wave { crests: [9.0, 5.0], amplitude: 0.018 },
    Wave { crests: [-6.0, 11.0], amplitude: 0.015 },
];

/// A raised rectangle, in metres from the middle of the tile.
struct Ledge {
    from: [f32; 2],
    to: [f32; 2],
    rise: f32,
}

const LEDGES: [Ledge; 4] = [
    Ledge { from: [-1.5, 3.0], to: [2.0, 5.25], rise: 0.10 },
    Ledge { from: [3.5, -2.0], to: [6.5, 1.0], rise: 0.12 },
    Ledge { from: [-6.75, -1.0], to: [-4.0, 3.5], rise: 0.08 },
    Ledge { from: [-3.0, -6.5], to: [1.25, -4.25], rise: 0.06 },
];

impl Wave {
    /// Radians for each metre.
    fn number(&self) -> Vec2 {
        Vec2::from(self.crests) * (TAU / TILE)
    }

    fn height(&self, at: Vec2) -> f32 {
        self.amplitude * libm::sinf(self.number().dot(at))
    }
}

fn in_tile(at: Vec2) -> Vec2 {
    at - (at / TILE).round() * TILE
}

/// The ledges' height. `cover` gives the share of a ledge's rise at some distance inside an edge.
fn ledges(at: Vec2, cover: impl Fn(f32) -> f32) -> f32 {
    let height = |ledge: &Ledge| {
        let inside = (at - Vec2::from(ledge.from)).min(Vec2::from(ledge.to) - at);
        ledge.rise * cover(inside.x) * cover(inside.y)
    };
    LEDGES.iter().map(height).sum()
}

pub fn height(at: Vec2) -> f32 {
    let at = in_tile(at);
    let waves: f32 = SWELLS.iter().chain(&BUMPS).map(|wave| wave.height(at)).sum();
    waves + ledges(at, |inside| f32::from(inside >= 0.0))
}

/// The rise for each metre along X and along Z.
pub fn grade(at: Vec2) -> Vec2 {
    let at = in_tile(at);
    let grade = |wave: &Wave| wave.number() * wave.amplitude * libm::cosf(wave.number().dot(at));
    SWELLS.iter().chain(&BUMPS).map(grade).sum()
}

/// The height without the bumps, and with an eased ramp over each ledge's edge.
pub fn smoothed(at: Vec2) -> f32 {
    let at = in_tile(at);
    let ramp = |inside: f32| {
        let share = (0.5 + inside / (2.0 * LEDGE_RAMP)).clamp(0.0, 1.0);
        share * share * (3.0 - 2.0 * share)
    };
    SWELLS.iter().map(|wave| wave.height(at)).sum::<f32>() + ledges(at, ramp)
}
