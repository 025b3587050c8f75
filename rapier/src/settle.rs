//! Brings a limp ragdoll to rest. An iterative solver lets a heap of joints creep for ever, and capsules roll where flesh would not.
//! So one that has been down for a while, and has nearly stopped, gains friction and damping, and falls asleep more readily.

use rapier3d::prelude::*;

use crate::part::Part;
use crate::topple::Topple;

/// In seconds of lying on something. Each of the next five has a value for each of these times.
const DOWN: [f32; 3] = [0.7, 1.7, 2.3];
/// In metres a second. It settles while its bodies move less than this about its centre of mass, by their root mean square.
const SLOW: [f32; 3] = [0.25, 0.6, 1.5];
/// For each second, the damping of each body's own spin: before it settles, and after.
const DAMPING: [f32; 3] = [0.3, 3.0, 30.0];
const SETTLED_DAMPING: [f32; 3] = [12.0, 12.0, 80.0];
/// It sleeps when no point has moved faster than so many metres a second, for so many seconds.
const ASLEEP: [f32; 3] = [0.05, 0.25, 0.6];
const ASLEEP_AFTER: [f32; 3] = [0.5, 0.15, 0.1];

/// In seconds, how long it takes to settle fully.
const SETTLING: f32 = 0.2;
/// In metres a second squared. A ragdoll whose acceleration is within this of gravity lies on nothing.
const FALLING: f32 = 0.5;

#[derive(Clone, Debug, Default)]
pub struct Settle {
    /// In seconds, how long it has been down, and how long it has been slow.
    down: f32,
    slow: f32,
    /// Of its centre of mass, before the last step.
    velocity: Vector,
    /// Whether any body had strength in the last step.
    is_powered: bool,
}

impl Settle {
    /// Readies one of Rapier's steps. Gives how far the ragdoll has settled, from 0 to 1.
    pub fn advance(
        &mut self,
        rapier: &mut PhysicsWorld,
        parts: &[Part],
        topple: &mut Topple,
        pace: f32,
    ) -> f32 {
        let is_limp = parts.iter().all(|part| part.strength == 0.0);
        if !is_limp && std::mem::replace(&mut self.is_powered, true) {
            return 0.0;
        }
        self.is_powered = !is_limp;
        let dt = rapier.integration_parameters.dt;
        let bodies = || parts.iter().filter_map(|part| Some((part, rapier.bodies.get(part.body)?)));
        let mass: f32 = parts.iter().map(|part| part.mass).sum();
        let velocity =
            bodies().map(|(part, body)| body.linvel() * part.mass).sum::<Vector>() / mass;
        let energies = bodies().map(|(part, body)| {
            part.mass * body.linvel().distance_squared(velocity)
                + part.inertia * body.angvel().length_squared()
        });
        let speed = (energies.sum::<f32>() / mass).sqrt() * pace;

        let gain = velocity - std::mem::replace(&mut self.velocity, velocity);
        let is_falling = (gain / dt).distance(rapier.gravity) < FALLING;
        self.down = match is_limp {
            true => (self.down + if is_falling { -dt } else { dt }).clamp(0.0, DOWN[2]),
            false => 0.0,
        };

        let is_down =
            is_limp && !is_falling && !topple.push(rapier, parts, velocity, self.down, pace);
        let is_slow = is_down && speed < self.now(SLOW);
        self.slow = if is_slow { (self.slow + dt * pace).min(SETTLING) } else { 0.0 };

        let settling = self.slow / SETTLING;
        let damping = pace * self.now(DAMPING).max(self.now(SETTLED_DAMPING) * settling);
        // Rapier takes half of a point's speed for this.
        let threshold = self.now(ASLEEP) / pace / 2.0;
        for part in parts {
            let is_stale = |body: &RigidBody| {
                body.angular_damping() != damping
                    || body.activation().normalized_linear_threshold != threshold
            };
            if rapier.bodies.get(part.body).is_some_and(is_stale) {
                let body = &mut rapier.bodies[part.body];
                body.set_angular_damping(damping);
                body.activation_mut().normalized_linear_threshold = threshold;
                body.activation_mut().time_until_sleep = self.now(ASLEEP_AFTER);
            }
        }
        settling
    }

    /// The value of a table at the present time.
    fn now(&self, values: [f32; 3]) -> f32 {
        let from = usize::from(self.down > DOWN[1]);
        let share = ((self.down - DOWN[from]) / (DOWN[from + 1] - DOWN[from])).max(0.0);
        values[from] + (values[from + 1] - values[from]) * share
    }
}
