//! From a character's plain numbers to Rapier's, with nothing left that is not finite.

use posec_package::ragdoll::BodyState;
use rapier3d::prelude::*;

/// In metres. A coordinate is kept within this, so that no product overflows.
const FURTHEST: f32 = 1e6;

/// The square of the half angle below which a short series is as exact as a float. Most turns in one step are that small.
const SMALL: f32 = 0.03;

/// A number within a range, or the nearest to zero in it for one that is not a number.
#[inline]
pub fn within(value: f32, least: f32, most: f32) -> f32 {
    if value.is_nan() { 0.0 } else { value }.clamp(least, most)
}

#[inline]
pub fn vector([x, y, z]: [f32; 3]) -> Vector {
    let (vector, tamed) = (Vector::new(x, y, z), |it| within(it, -FURTHEST, FURTHEST));
    match vector.length_squared() < FURTHEST * FURTHEST {
        true => vector,
        false => Vector::new(tamed(x), tamed(y), tamed(z)),
    }
}

#[inline]
pub fn rotation(value: [f32; 4]) -> Rotation {
    let rotation = Rotation::from_array(value);
    if rotation.length_squared().is_normal() { rotation.normalize() } else { Rotation::IDENTITY }
}

#[inline]
pub fn pose(position: [f32; 3], turn: [f32; 4]) -> Pose {
    Pose::from_parts(vector(position), rotation(turn))
}

/// The short way from one rotation to another, as an axis in the world times an angle.
#[inline]
pub fn turn_between(from: Rotation, to: Rotation) -> Vector {
    let turn = to * from.conjugate();
    let (axis, square) = (turn.xyz() * 2.0_f32.copysign(turn.w), turn.xyz().length_squared());
    axis * match square < SMALL {
        true => 1.0 + square * (1.0 / 6.0 + square * (3.0 / 40.0 + square * (5.0 / 112.0))),
        false => libm::atan2f(square.sqrt(), turn.w.abs()) / square.sqrt(),
    }
}

/// A rotation after a turn about an axis of the world.
#[inline]
pub fn turned(rotation: Rotation, turn: Vector) -> Rotation {
    let square = turn.length_squared() / 4.0;
    let (ratio, cosine) = match square < SMALL {
        true => (
            1.0 - square * (1.0 / 6.0 - square * (1.0 / 120.0)),
            1.0 - square * (0.5 - square * (1.0 / 24.0)),
        ),
        false => (libm::sinf(square.sqrt()) / square.sqrt(), libm::cosf(square.sqrt())),
    };
    let axis = turn * (ratio / 2.0);
    Rotation::from_xyzw(axis.x, axis.y, axis.z, cosine) * rotation
}

/// An even movement from one pose to another.
#[derive(Clone, Copy, Debug)]
pub struct Path {
    pub end: Pose,
    pub shift: Vector,
    pub turn: Vector,
}

impl Path {
    pub fn still(end: Pose) -> Self {
        Self { end, shift: Vector::ZERO, turn: Vector::ZERO }
    }

    pub fn between(start: &Pose, end: Pose) -> Self {
        let turn = turn_between(start.rotation, end.rotation);
        Self { end, shift: end.translation - start.translation, turn }
    }

    /// The last `dt` seconds on the way to a state.
    #[inline]
    pub fn arriving(state: &BodyState, dt: f32) -> Self {
        let turn = (vector(state.spin) * dt).clamp_length_max(std::f32::consts::PI);
        let shift = (vector(state.velocity) * dt).clamp_length_max(FURTHEST);
        Self { end: pose(state.position, state.rotation), shift, turn }
    }

    /// The pose at a share of the way, from 0 to 1.
    #[inline(always)]
    pub fn at(&self, share: f32) -> Pose {
        if share >= 1.0 {
            return self.end;
        }
        let Pose { translation, rotation, .. } = self.end;
        let left = share - 1.0;
        Pose::from_parts(translation + self.shift * left, turned(rotation, self.turn * left))
    }
}
