//! A ragdoll's bodies and joints in Rapier's world.

use posec_package::ragdoll::{BodyTarget, Ragdoll};
use rapier3d::prelude::*;

use crate::blow::strike;
use crate::link::{Link, Load};
use crate::part::Part;
use crate::state::{Path, vector, within};

/// In metres, how far a person's furthest body is from the hips, along the bones.
const PERSON: f32 = 1.0;
/// Each has a bit in a word.
const MOST_BODIES: usize = 64;

#[derive(Clone, Debug)]
pub struct DollState {
    pub parts: Vec<Part>,
    /// Each with the index of its parent and of its body.
    links: Vec<([usize; 2], Link)>,
    /// How much quicker than a person it is. A body that is a quarter of the size falls its own height in half the time.
    pace: f32,
}

impl DollState {
    pub fn new(
        rapier: &mut PhysicsWorld,
        ragdoll: &Ragdoll,
        scale: f32,
        targets: &[BodyTarget],
    ) -> Self {
        let scale = within(scale.abs(), 1e-4, 1e4);
        let bodies = ragdoll.bodies.iter().zip(targets).take(MOST_BODIES);
        let mut parts: Vec<Part> =
            bodies.map(|(body, it)| Part::new(rapier, body, scale, it)).collect();
        for (index, part) in parts.iter_mut().enumerate() {
            part.parent = part.parent.filter(|&parent| parent < index);
        }
        let joined: Vec<[usize; 2]> =
            parts.iter().enumerate().filter_map(|(index, it)| Some([it.parent?, index])).collect();
        let overlaps = ragdoll.overlaps.iter().map(|pair| pair.map(|body| body as usize));
        for [one, other] in overlaps.chain(joined.iter().copied()) {
            if one.max(other) < parts.len() {
                parts[one].overlaps |= 1 << other;
                parts[other].overlaps |= 1 << one;
            }
        }

        let (loads, reach) = loads(&parts, targets);
        let link = |pair: [usize; 2]| {
            let limits = &ragdoll.bodies[pair[1]].limits;
            (pair, Link::new(rapier, pair.map(|body| &parts[body]), limits, loads[pair[1]]))
        };
        let links = joined.into_iter().map(link).collect();
        Self { parts, links, pace: (PERSON / reach).sqrt().clamp(0.1, 10.0) }
    }

    pub fn drive(&mut self, rapier: &mut PhysicsWorld, targets: &[BodyTarget], dt: f32) {
        let bodies = &mut rapier.bodies;
        let mut restarted = 0_u64;
        for (index, (part, target)) in self.parts.iter_mut().zip(targets).enumerate() {
            let was_animated = part.is_animated;
            restarted |= u64::from(part.drive(bodies, target, dt) || was_animated) << index;
            if part.strength == 0.0 {
                // A powered child still needs to know its angles against this goal.
                part.path = Path::arriving(&target.goal, dt);
                part.goals = [part.path.at(0.0); 2];
            }
        }
        for (pair, link) in &mut self.links {
            let (handles, Some(target)) =
                (pair.map(|it| self.parts[it].body), targets.get(pair[1]))
            else {
                break;
            };
            if restarted >> pair[1] & 1 == 1
                && let [Some(parent), Some(body)] = handles.map(|handle| bodies.get(handle))
            {
                link.restart([parent.position(), body.position()]);
            }
            link.move_anchor(vector(target.anchor));
        }
        for (index, target) in targets.iter().enumerate().take(self.parts.len()) {
            strike(bodies, &self.parts, index, vector(target.impulse));
        }
    }

    /// Readies one of Rapier's steps, which goes from one share of ours to another.
    pub fn advance(&mut self, rapier: &mut PhysicsWorld, [_, share]: [f32; 2]) {
        let dt = rapier.integration_parameters.dt;
        for part in &mut self.parts {
            part.advance(&mut rapier.bodies, share, self.pace, dt);
        }
        for (pair, link) in &mut self.links {
            link.advance(rapier, pair.map(|body| &self.parts[body]), share, self.pace);
        }
    }

    pub fn finish(&mut self, bodies: &mut RigidBodySet) {
        self.parts.iter_mut().for_each(|part| part.finish(bodies));
        self.links.iter_mut().for_each(|(_, link)| link.finish());
    }
}

/// The load on each body's joint, and the furthest that any body is from the hips.
fn loads(parts: &[Part], targets: &[BodyTarget]) -> (Vec<Load>, f32) {
    let (mut loads, mut reach) = (vec![Load::default(); parts.len()], 0.0_f32);
    for (index, part) in parts.iter().enumerate() {
        let mut arm = part.middle().length();
        for above in std::iter::successors(Some(index), |&body| parts[body].parent) {
            loads[above].inertia += part.inertia + part.mass * arm * arm;
            loads[above].torque += 9.81 * part.mass * (arm + 2.0 * part.radius);
            reach = reach.max(arm + part.radius);
            arm += vector(targets[above].anchor).length();
        }
    }
    (loads, reach)
}
