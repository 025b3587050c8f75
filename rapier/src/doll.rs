//! A ragdoll's bodies and joints in Rapier's world.

use posec_package::ragdoll::{BodyTarget, Ragdoll};
use rapier3d::prelude::*;

use crate::blow::strike;
use crate::link::{Link, Load, Step};
use crate::part::Part;
use crate::settle::Settle;
use crate::state::{rotation, vector, within};
use crate::topple::Topple;

/// In metres, how far a person's furthest body is from the hips, along the bones.
const PERSON: f32 = 1.0;
/// A body's inertia is raised to this share of a neighbour's, but to no more than this multiple of its own. A solver cannot hold a
/// heavy body by a light one.
const NEIGHBOUR: (f32, f32) = (0.25, 8.0);
/// In metres, the furthest that a body goes in one substep. That is about how far its joint parts when it hits something.
const TRAVEL: f32 = 0.0016;
/// In metres, the least distance from a body's middle at which its spin counts towards that.
const LEAST_ARM: f32 = 0.15;
/// A body with this much strength never needs more substeps.
const STEADY: f32 = 0.75;
/// In a second.
const MOST_SUBSTEPS: f32 = 3840.0;

#[derive(Clone, Debug)]
pub struct DollState {
    pub parts: Vec<Part>,
    links: Vec<Link>,
    /// How much quicker than a person it is. A body that is a quarter of the size falls its own height in half the time.
    pace: f32,
    topple: Topple,
    settle: Settle,
}

impl DollState {
    pub fn new(
        rapier: &mut PhysicsWorld,
        ragdoll: &Ragdoll,
        scale: f32,
        targets: &[BodyTarget],
    ) -> Self {
        let scale = within(scale.abs(), 1e-4, 1e4);
        let bodies = ragdoll.bodies.iter().zip(targets).take(Ragdoll::MOST_BODIES);
        let mut parts: Vec<Part> =
            bodies.map(|(body, it)| Part::new(rapier, body, scale, it)).collect();
        for (index, part) in parts.iter_mut().enumerate() {
            part.parent = part.parent.filter(|&parent| parent < index);
        }
        let joined: Vec<[usize; 2]> =
            parts.iter().enumerate().filter_map(|(index, it)| Some([it.parent?, index])).collect();
        let both_ways = |[one, other]: [usize; 2]| [[one, other], [other, one]];
        let overlaps = ragdoll.overlaps.iter().map(|pair| pair.map(|body| body as usize));
        for [one, other] in overlaps.chain(joined.iter().copied()).flat_map(both_ways) {
            if one.max(other) < parts.len() {
                parts[one].overlaps |= 1 << other;
            }
        }
        let own: Vec<f32> = parts.iter().map(|part| part.inertia).collect();
        for [one, other] in joined.iter().copied().flat_map(both_ways) {
            let least = (NEIGHBOUR.0 * own[other]).min(NEIGHBOUR.1 * own[one]);
            parts[one].inertia = parts[one].inertia.max(least);
        }
        parts.iter().for_each(|part| part.weigh(rapier));

        let (loads, reach) = loads(&parts, targets);
        let link = |pair @ [_, body]: [usize; 2]| {
            Link::new(rapier, &parts, pair, &ragdoll.bodies[body].limits, loads[body])
        };
        let (links, pace) = (joined.into_iter().map(link).collect(), (PERSON / reach).sqrt());
        let axes = rotation(ragdoll.bodies.first().map_or([0.0; 4], |hips| hips.limits.in_body));
        Self {
            parts,
            links,
            pace: pace.clamp(0.1, 10.0),
            topple: Topple::new(axes),
            settle: Settle::default(),
        }
    }

    pub fn drive(&mut self, bodies: &mut RigidBodySet, targets: &[BodyTarget], dt: f32) {
        let mut placed = 0_u64;
        for (index, (part, target)) in self.parts.iter_mut().zip(targets).enumerate() {
            placed |= u64::from(part.drive(bodies, target, dt)) << index;
        }
        for link in &mut self.links {
            if link.pair.iter().any(|&body| placed >> body & 1 == 1) {
                link.restart(bodies, &self.parts);
            }
            link.drive(
                &self.parts,
                targets.get(link.pair[1]).map_or(link.anchors[0], |it| vector(it.anchor)),
            );
        }
        let mut is_disturbed = placed != 0;
        for (index, target) in targets.iter().enumerate().take(self.parts.len()) {
            let impulse = vector(target.impulse);
            if impulse != Vector::ZERO {
                is_disturbed = true;
                strike(bodies, &self.parts, index, impulse);
            }
        }
        if is_disturbed {
            self.settle = Settle::default();
        }
    }

    /// Readies one of Rapier's steps, which ends at a share of ours.
    pub fn advance(&mut self, rapier: &mut PhysicsWorld, share: f32) {
        let (dt, pace) = (rapier.integration_parameters.dt, self.pace);
        self.parts.iter_mut().for_each(|part| part.advance(&mut rapier.bodies, share, pace, dt));
        if self
            .parts
            .iter()
            .all(|part| rapier.bodies.get(part.body).is_none_or(RigidBody::is_sleeping))
        {
            return;
        }
        self.set_substeps(rapier);
        let step = Step {
            dt,
            share,
            pace,
            settling: self.settle.advance(rapier, &self.parts, &mut self.topple, pace),
        };
        self.links.iter_mut().for_each(|link| link.advance(rapier, &self.parts, step));
    }

    /// About how fast the quickest of its bodies goes. A strong one counts for less, since its goal keeps it in place.
    pub fn speed(&self, rapier: &PhysicsWorld) -> f32 {
        let speeds = self.parts.iter().filter(|part| part.strength < STEADY).filter_map(|part| {
            let (body, arm) =
                (rapier.bodies.get(part.body)?, part.middle().length().max(LEAST_ARM));
            Some((body.linvel().length() + body.angvel().length() * arm) * (1.0 - part.strength))
        });
        speeds.fold(0.0, f32::max)
    }

    /// Only a ragdoll that is loose and fast needs more than the world's own. Rapier gives an island the most that any of its bodies asks for.
    fn set_substeps(&self, rapier: &mut PhysicsWorld) {
        let parameters = &rapier.integration_parameters;
        let wanted = ((self.speed(rapier) / TRAVEL).min(MOST_SUBSTEPS) * parameters.dt) as usize;
        // Islands with the same number are solved together.
        let more = wanted.next_multiple_of(4).saturating_sub(parameters.num_solver_iterations);
        for part in &self.parts {
            if rapier
                .bodies
                .get(part.body)
                .is_some_and(|it| it.additional_solver_iterations() != more)
            {
                rapier.bodies[part.body].set_additional_solver_iterations(more);
            }
        }
    }

    /// `is_stepped` is false if no time passed. A joint then has yet to reach its anchor.
    pub fn finish(&mut self, bodies: &mut RigidBodySet, is_stepped: bool) {
        self.parts.iter_mut().for_each(|part| part.finish(bodies));
        self.links
            .iter_mut()
            .for_each(|link| link.anchors[0] = link.anchors[usize::from(is_stepped)]);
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
