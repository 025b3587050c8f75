//! A Rapier world, with the ragdolls and the obstacles that are in it.

use posec_package::ragdoll::{BodyState, BodyTarget, Ragdoll};
use rapier3d::data::{Arena, Coarena, Index};
use rapier3d::prelude::*;

use crate::contacts::Contacts;
use crate::doll::DollState;
use crate::obstacles::Move;

/// In seconds: the longest of Rapier's steps, and the shortest time in which anything is simulated.
const LONGEST_STEP: f32 = 1.0 / 120.0;
const SHORTEST_STEP: f32 = 1e-4;
/// In metres a second. Steps are halved while a loose body is faster, since a limit is true only near the angles that a step starts at.
const FAST: f32 = 3.0;
/// The most of those longest steps in one of ours. Any more time than that is dropped.
const MOST_STEPS: f32 = 60.0;

/// Ragdolls, and what they fall on. A clone goes on to the same bits as its original.
pub struct World {
    pub(crate) rapier: PhysicsWorld,
    pub(crate) moves: Vec<Move>,
    dolls: Arena<DollState>,
    /// For each collider of a ragdoll, that ragdoll and the index of the body.
    owners: Coarena<Option<(Index, usize)>>,
}

/// A ragdoll in a [`World`], or in a clone of that world.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Doll(Index);

impl World {
    /// A world with the Earth's gravity, and no ground.
    pub fn new() -> Self {
        let mut rapier = PhysicsWorld::new();
        rapier.gravity = Vector::NEG_Y * 9.81;
        let parameters = &mut rapier.integration_parameters;
        parameters.num_internal_pgs_iterations = 2;
        parameters.num_internal_stabilization_iterations = 2;
        // This bounds how fast a joint comes back within its limits, in radians a second, as well as contacts.
        parameters.normalized_max_corrective_velocity = 20.0;
        // A sweep stops one body short of its neighbours, which parts its joints. Contacts are predicted instead.
        parameters.max_ccd_substeps = 0;
        parameters.normalized_prediction_distance = 0.06;
        Self { rapier, moves: Vec::new(), dolls: Arena::new(), owners: Coarena::new() }
    }

    /// Rapier's own world.
    pub fn rapier(&self) -> &PhysicsWorld {
        &self.rapier
    }

    /// Rapier's own world, for a game to add its things to. [`World::step`] steps it.
    pub fn rapier_mut(&mut self) -> &mut PhysicsWorld {
        &mut self.rapier
    }

    /// Adds a ragdoll with each body at its target's `start`. `scale` is the character's, and its masses go by the cube of that.
    pub fn add_doll(&mut self, ragdoll: &Ragdoll, scale: f32, targets: &[BodyTarget]) -> Doll {
        let index = self.dolls.insert(DollState::new(&mut self.rapier, ragdoll, scale, targets));
        for (body, part) in self.dolls[index].parts.iter().enumerate() {
            self.owners.insert(part.collider.0, Some((index, body)));
        }
        Doll(index)
    }

    /// Says what each of a ragdoll's bodies is to do in the next step, which is `dt` seconds long.
    pub fn drive(&mut self, doll: &mut Doll, _: &Ragdoll, targets: &[BodyTarget], dt: f32) {
        if let Some(doll) = self.dolls.get_mut(doll.0) {
            doll.drive(
                &mut self.rapier.bodies,
                targets,
                if dt >= SHORTEST_STEP { dt.min(1e3) } else { 0.0 },
            );
        }
    }

    /// Moves everything on by `dt` seconds.
    pub fn step(&mut self, dt: f32) {
        self.step_timed(dt, |step| step());
    }

    /// The same, but each of Rapier's own steps is taken by `around`, which can time it.
    #[doc(hidden)]
    pub fn step_timed(&mut self, dt: f32, mut around: impl FnMut(&mut dyn FnMut())) {
        if dt >= SHORTEST_STEP {
            // A frame that is a little late takes no more steps than one that is on time.

            let steps = (dt / LONGEST_STEP - 0.1).ceil().clamp(1.0, MOST_STEPS);
            let is_fast = self.dolls.iter().any(|(_, doll)| doll.speed(&self.rapier) > FAST);
            let steps = if is_fast { 2.0 * steps } else { steps };
            self.rapier.integration_parameters.dt = dt.min(LONGEST_STEP * MOST_STEPS) / steps;
            (1..=steps as u32).for_each(|step| self.advance(step as f32 / steps, &mut around));
        }
        self.moves.drain(..).for_each(|it| it.finish(&mut self.rapier.bodies));
        self.dolls
            .iter_mut()
            .for_each(|(_, doll)| doll.finish(&mut self.rapier.bodies, dt >= SHORTEST_STEP));
    }

    /// One of Rapier's steps, which ends at a share of ours.
    fn advance(&mut self, share: f32, around: &mut dyn FnMut(&mut dyn FnMut())) {
        self.moves.iter().for_each(|it| it.advance(&mut self.rapier.bodies, share));
        self.dolls.iter_mut().for_each(|(_, doll)| doll.advance(&mut self.rapier, share));
        let contacts = Contacts {
            dolls: &self.dolls,
            owners: &self.owners,
            up: -self.rapier.gravity.normalize_or_zero(),
        };
        around(&mut || self.rapier.step_with_events(&contacts, &()));
    }

    /// Gives where the last step left each of a ragdoll's bodies.
    pub fn read(&self, doll: &Doll, states: &mut [BodyState]) {
        let parts = self.dolls.get(doll.0).into_iter().flat_map(|doll| &doll.parts);
        parts.zip(states).for_each(|(part, state)| *state = part.state);
    }

    /// Takes a ragdoll out of the world.
    pub fn remove_doll(&mut self, doll: Doll) {
        for part in self.dolls.remove(doll.0).into_iter().flat_map(|doll| doll.parts) {
            self.owners.insert(part.collider.0, None);
            self.rapier.remove_body(part.body);
        }
    }
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl Clone for World {
    fn clone(&self) -> Self {
        let old = &self.rapier;
        let rapier = PhysicsWorld {
            gravity: old.gravity,
            integration_parameters: old.integration_parameters,
            physics_pipeline: PhysicsPipeline::new(),
            collision_pipeline: CollisionPipeline::new(),
            islands: old.islands.clone(),
            broad_phase: old.broad_phase.clone(),
            narrow_phase: old.narrow_phase.clone(),
            bodies: old.bodies.clone(),
            colliders: old.colliders.clone(),
            impulse_joints: old.impulse_joints.clone(),
            multibody_joints: old.multibody_joints.clone(),
            soft_bodies: old.soft_bodies.clone(),
            ccd_solver: old.ccd_solver.clone(),
        };
        let (moves, dolls, owners) = (self.moves.clone(), self.dolls.clone(), self.owners.clone());
        Self { rapier, moves, dolls, owners }
    }
}
