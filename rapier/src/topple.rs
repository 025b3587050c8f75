//! Tips over a ragdoll that goes limp where it stands. A pose from a clip is so well balanced that it would fold straight down
//! and stay on its knees, which no real body does.

use rapier3d::prelude::*;

use crate::part::Part;

/// In seconds, for how long it is pushed at most.
const LONGEST: f32 = 1.8;
/// In metres a second squared at the height of its centre of mass: the push at first, and what it gains in each second.
const PUSH: [f32; 2] = [3.0, 3.0];
/// How much it is pushed forwards, for each unit to the side.
const FORWARDS: f32 = 0.25;
/// In metres a second. One that moves this fast along the ground is going over by itself.
const MOVING: f32 = 1.0;
/// Between which the push fades in: the height of its centre of mass, in metres on a person, and the cosine of how far its hips have tilted.
const HEIGHTS: [f32; 2] = [0.22, 0.36];
const TILTS: [f32; 2] = [0.3, 0.7];

#[derive(Clone, Debug)]
pub struct Topple {
    /// The hips' own, with X along the trunk and Y to the left.
    axes: Rotation,
    /// The way that was up as it went limp, in the hips' frame.
    up: Vector,
}

impl Topple {
    pub fn new(axes: Rotation) -> Self {
        Self { axes, up: Vector::ZERO }
    }

    /// For a limp ragdoll that has been on the ground for `down` seconds, with a velocity of its centre of mass. Returns whether it was pushed.
    pub fn push(
        &mut self,
        rapier: &mut PhysicsWorld,
        parts: &[Part],
        velocity: Vector,
        down: f32,
        pace: f32,
    ) -> bool {
        let (up, dt) = (-rapier.gravity.normalize_or_zero(), rapier.integration_parameters.dt);
        let bodies = || parts.iter().filter_map(|part| Some((part, rapier.bodies.get(part.body)?)));
        let Some(hips) = bodies().next().filter(|_| down < LONGEST).map(|it| *it.1.rotation())
        else {
            return false;
        };
        if down <= dt {
            self.up = hips.conjugate() * up;
        }
        let lows = bodies().flat_map(|(part, body)| {
            part.ends.map(|end| (body.position() * end).dot(up) - part.radius)
        });
        let floor = lows.fold(f32::MAX, f32::min);
        let moments =
            bodies().map(|(part, body)| part.mass * (body.center_of_mass().dot(up) - floor));
        let height = moments.sum::<f32>() / parts.iter().map(|part| part.mass).sum::<f32>();

        let level = |way: Vector| way - up * way.dot(up);
        let fade =
            |[from, to]: [f32; 2], value: f32| ((value - from) / (to - from)).clamp(0.0, 1.0);
        let need = fade(HEIGHTS, height * pace * pace)
            * fade(TILTS, up.dot(hips * self.up))
            * fade([MOVING, 0.0], level(velocity).length() * pace);
        if need > 0.0 {
            let [left, back] = [Vector::Y, Vector::Z].map(|axis| hips * self.axes * axis);
            let way =
                level(left * left.dot(velocity).signum() - back * FORWARDS).normalize_or_zero();
            let gain = way * ((PUSH[0] + PUSH[1] * down) * need * dt / height);
            for part in parts {
                let Some(body) = rapier.bodies.get_mut(part.body) else { continue };
                body.set_linvel(
                    body.linvel() + gain * (body.center_of_mass().dot(up) - floor),
                    need > 0.5,
                );
            }
        }
        need > 0.5
    }
}
