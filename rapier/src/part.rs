//! One body of a ragdoll, and the pull on it in the world.

use posec_package::ragdoll::{Body, BodyState, BodyTarget, Drive};
use rapier3d::prelude::*;

use crate::spring::{Spring, lift};
use crate::state::{Path, pose, turn_between, vector, within};

/// Rapier takes the mean of this and an obstacle's. It is high because flesh and clothes snag.
const FRICTION: f32 = 1.3;
/// As a multiple of its capsule's. Skin reaches past a capsule, and a solver converges sooner on more.
const INERTIA: f32 = 2.0;
/// In metres and in radians a second, how much faster than its goal a body is pulled to catch up. That bounds the force on what is in its way.
const CATCH_UP: [f32; 2] = [3.0, 15.0];
/// The same, for the most that a body starts with. A clip that jumps in one frame gives more.
const FASTEST_START: [f32; 2] = [100.0, 40.0];

#[derive(Clone, Debug)]
pub struct Part {
    pub body: RigidBodyHandle,
    pub collider: ColliderHandle,
    pub parent: Option<usize>,
    pub ends: [Vector; 2],
    pub radius: f32,
    pub mass: f32,
    /// About any axis through its middle.
    pub inertia: f32,
    /// A bit for each body of its own ragdoll that it passes through.
    pub overlaps: u64,
    pub is_animated: bool,
    /// One if it is animated.
    pub strength: f32,
    /// Of its goal.
    pub path: Path,
    /// Where the goal is at the start and the end of Rapier's present step.
    pub goals: [Pose; 2],
    /// The share of the path at which that step ends.
    share: f32,
    /// As the last step left it.
    pub state: BodyState,
}

impl Part {
    pub fn new(rapier: &mut PhysicsWorld, body: &Body, scale: f32, target: &BodyTarget) -> Self {
        let ends = body.capsule.ends.map(|end| vector((vector(end) * scale).into()));
        let radius = within(body.capsule.radius * scale, 1e-4, 1e4);
        let mass = within(body.mass * scale * scale * scale, 1e-9, 1e12);
        // As much about its length as across it. A thin body's true inertia is too small for a solver to pass a twist through.
        let length = ends[0].distance(ends[1]) + radius;
        let inertia = mass * (length * length / 12.0 + 0.4 * radius * radius) * INERTIA;
        let middle = ends[0].midpoint(ends[1]);

        let rigid = RigidBodyBuilder::dynamic()
            .gyroscopic_forces_enabled(false)
            .allow_fast_rotation(true)
            .soft_ccd_prediction(1.0);
        let shape = match ends[0].distance(ends[1]) > 0.01 * radius {
            true => ColliderBuilder::capsule_from_endpoints(ends[0], ends[1], radius),
            false => ColliderBuilder::ball(radius).translation(middle),
        };
        let hooks = ActiveHooks::FILTER_CONTACT_PAIRS | ActiveHooks::MODIFY_SOLVER_CONTACTS;
        let (handle, collider) =
            rapier.insert(rigid, shape.density(0.0).friction(FRICTION).active_hooks(hooks));

        let start = pose(target.start.position, target.start.rotation);
        let mut part = Self {
            body: handle,
            collider,
            parent: body.parent.map(|parent| parent as usize),
            ends,
            radius,
            mass,
            inertia,
            overlaps: 0,
            is_animated: false,
            strength: 0.0,
            path: Path::still(start),
            goals: [start; 2],
            share: 0.0,
            state: target.start,
        };
        part.place(&mut rapier.bodies[handle], &target.start);
        part.state = part.state_of(&rapier.bodies[handle]);
        part
    }

    /// Gives Rapier its mass, once its inertia is settled.
    pub fn weigh(&self, rapier: &mut PhysicsWorld) {
        let body = &mut rapier.bodies[self.body];
        let mass = MassProperties::new(self.middle(), self.mass, Vector::splat(self.inertia));
        body.set_additional_mass_properties(mass, true);
        body.recompute_mass_properties_from_colliders(&rapier.colliders);
    }

    /// Of its capsule, in its frame. That is its centre of mass.
    pub fn middle(&self) -> Vector {
        self.ends[0].midpoint(self.ends[1])
    }

    fn place(&self, body: &mut RigidBody, state: &BodyState) {
        body.set_position(pose(state.position, state.rotation), true);
        let spin = vector(state.spin).clamp_length_max(FASTEST_START[1]);
        let velocity = vector(state.velocity).clamp_length_max(FASTEST_START[0]);
        body.set_linvel(velocity + spin.cross(*body.rotation() * self.middle()), true);
        body.set_angvel(spin, true);
    }

    fn state_of(&self, body: &RigidBody) -> BodyState {
        let velocity = body.linvel() - body.angvel().cross(*body.rotation() * self.middle());
        BodyState {
            position: body.translation().into(),
            rotation: body.rotation().to_array(),
            velocity: velocity.into(),
            spin: body.angvel().into(),
        }
    }

    /// Takes a target. Returns whether the body had to be put at its start.
    pub fn drive(&mut self, bodies: &mut RigidBodySet, target: &BodyTarget, dt: f32) -> bool {
        let is_animated = target.drive != Drive::Simulated;
        let strength = if is_animated { 1.0 } else { within(target.strength, 0.0, 1.0) };
        let is_moved = target.start != self.state;
        // A powered child is driven against a limp parent's goal too.
        self.path = Path::arriving(&target.goal, dt);
        self.goals = [self.path.at(0.0); 2];

        // Rapier looks afresh at each body that is handed out to be changed.
        if !is_moved && !is_animated && !self.is_animated && strength == self.strength {
            return false;
        }
        let Some(body) = bodies.get_mut(self.body) else { return false };
        let kind = match is_animated {
            true => RigidBodyType::KinematicPositionBased,
            false => RigidBodyType::Dynamic,
        };
        body.set_body_type(kind, true);
        body.set_gravity_scale(1.0 - lift(strength), true);
        let is_placed = is_moved || self.is_animated && !is_animated;
        if is_placed {
            self.place(body, &target.start);
        }
        if is_animated {
            self.path = Path::between(body.position(), self.path.end);
            self.goals = [*body.position(); 2];
        }
        (self.is_animated, self.strength) = (is_animated, strength);
        is_placed
    }

    /// Readies one of Rapier's steps, which ends at a share of the path.
    pub fn advance(&mut self, bodies: &mut RigidBodySet, share: f32, pace: f32, dt: f32) {
        let [from, to] = [self.goals[1], self.path.at(share)];
        self.goals = [from, to];
        let span = share - std::mem::replace(&mut self.share, share);
        if self.strength == 0.0 {
            return;
        }
        let Some(body) = bodies.get_mut(self.body) else { return };
        if self.is_animated {
            return body.set_next_kinematic_position(to);
        }
        let (spring, middle) = (Spring::new(self.strength, pace), self.middle());
        let (grip, haste) = (spring.grip(dt), spring.haste(dt));
        let (start, rate) = (from * middle, 1.0 / dt);
        let velocity = (to * middle - start) * rate
            + ((start - body.center_of_mass()) * haste).clamp_length_max(CATCH_UP[0] / pace);
        let spin = self.path.turn * (span * rate)
            + (turn_between(*body.rotation(), from.rotation) * haste)
                .clamp_length_max(CATCH_UP[1] * pace);
        body.set_linvel(body.linvel().lerp(velocity, grip), true);
        body.set_angvel(body.angvel().lerp(spin, grip), true);
    }

    /// Notes where the step has left it. Its goal holds still until it is driven again.
    pub fn finish(&mut self, bodies: &mut RigidBodySet) {
        if let Some(body) = self.is_animated.then(|| bodies.get_mut(self.body)).flatten() {
            body.set_position(self.path.end, false);
        }
        let state = bodies.get(self.body).map(|body| self.state_of(body));
        let is_finite = |it: &BodyState| {
            (Vector::from(it.position) + Vector::from(it.velocity) + Vector::from(it.spin))
                .is_finite()
                && Rotation::from_array(it.rotation).is_finite()
        };
        self.state = state.filter(is_finite).unwrap_or(self.state);
        self.path = Path::still(self.path.end);
        (self.goals, self.share) = ([self.path.end; 2], 0.0);
    }
}
