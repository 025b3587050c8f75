//! The pose from which a skeleton's movements are measured. Two skeletons' are made to agree: both face +Z, their feet
//! are flat, and the target's limbs point as the source's do. After that, how bones are rolled does not matter.

use glam::{DQuat, DVec3};
use posec_kernels::JointId;

use super::place::{Place, between, in_model, span, yaw_between};
use super::{Chain, Side, recognise};
use crate::asset::Skeleton;
use crate::names::has_word;

/// The sine of the angle past which a leg is splayed, and its foot is taken to be tilted with it.
const SPLAYED: f64 = 0.2;
/// The cosine of the furthest that a standing spine or leg leans.
const UPRIGHT: f64 = 0.7;

#[derive(Clone)]
pub(super) struct Reference<'a> {
    pub skeleton: &'a Skeleton,
    pub places: Vec<Place>,
    pub chains: Vec<Chain>,
    /// Its own rest pose, if that stands on the floor. That of a capture has its hips at the origin.
    pub grounded: Option<Vec<Place>>,
}

impl<'a> Reference<'a> {
    pub fn new(side: &'a Side) -> Self {
        let skeleton = &side.skeleton;
        let mut chains = side.chains.clone();
        let is_new = |found: &Chain| side.chains.iter().all(|own| own.name != found.name);
        chains.splice(..0, recognise(skeleton).chains.into_iter().filter(is_new));
        let places = in_model(skeleton, &skeleton.rest_pose());
        let mut reference = Self { skeleton, places, chains, grounded: None };
        let stands = |leg: &Chain| {
            let [top, tip] = [0, leg.joints.len() - 1]
                .map(|at| reference.places[leg.joints[at].index()].position.y);
            (0.0..0.4 * top).contains(&tip)
        };
        if reference.is_upright() && reference.chains.iter().filter(|it| it.is_leg()).all(stands) {
            reference.grounded = Some(reference.places.clone());
        }
        if let Some(pose) = &side.rest {
            reference.places = in_model(skeleton, pose);
        }

        let top = |side| {
            let leg =
                reference.chains.iter().rfind(|it| it.is_leg() && has_word(&it.name, &[side]))?;
            Some(reference.places[leg.joints[0].index()].position)
        };
        if let Some((left, right)) = top("left").zip(top("right")) {
            let turn = yaw_between(left - right, DVec3::X);
            for place in &mut reference.places {
                (place.position, place.rotation) = (turn * place.position, turn * place.rotation);
            }
        }
        reference
    }

    pub fn chain(&self, name: &str) -> Option<&Chain> {
        self.chains.iter().find(|chain| chain.name == name)
    }

    pub fn is_upright(&self) -> bool {
        let rises = |chain: &[JointId]| span(&self.places, chain).normalize_or_zero().y;
        let legs = || self.chains.iter().filter(|chain| chain.is_leg());
        let top = self.chain("Head").or(self.chain("Spine")).and_then(|chain| chain.joints.last());
        let trunk = self.chain("Root").and_then(|root| root.joints.last()).zip(top);
        legs().all(|leg| rises(&leg.joints) < -UPRIGHT)
            && (legs().count() != 2
                || trunk.is_none_or(|(hips, top)| rises(&[*hips, *top]) > UPRIGHT))
    }

    /// Turns a joint, and all below it, about itself.
    pub fn turn(&mut self, joint: JointId, turn: DQuat) {
        let (pivot, below) = (self.places[joint.index()].position, self.skeleton.below(&[joint]));
        for (place, _) in self.places.iter_mut().zip(below).filter(|it| it.1) {
            place.position = pivot + turn * (place.position - pivot);
            place.rotation = (turn * place.rotation).normalize();
        }
    }

    /// From a leg's last joint to the ball of its foot, if it has one.
    pub fn ball(&self, leg: &[JointId]) -> Option<DVec3> {
        let tip = leg[leg.len() - 1];
        let children =
            self.skeleton.ids().filter(|it| self.skeleton.joints[it.index()].parent == Some(tip));
        let furthest =
            children.map(|it| span(&self.places, &[tip, it])).max_by(|a, b| a.z.total_cmp(&b.z));
        furthest.filter(|way| way.z > 0.03 * span(&self.places, leg).length())
    }

    /// Stands a foot flat, and if `squares`, points it along +Z.
    pub fn flatten(&mut self, leg: &[JointId], squares: bool) {
        let (tip, way) =
            (leg[leg.len() - 1], span(&self.places, leg).with_z(0.0).normalize_or_zero());
        if way.x.abs() > SPLAYED {
            self.turn(tip, between(way, DVec3::NEG_Y));
        }
        if let Some(ball) = self.ball(leg).filter(|_| squares) {
            self.turn(tip, yaw_between(ball, DVec3::Z));
        }
    }

    /// Points a chain as another's does: bone by bone if they have as many, or else from end to end.
    pub fn align(&mut self, own: &[JointId], other: &Self, theirs: &[JointId]) {
        let link = if own.len() == theirs.len() { [2, 2] } else { [own.len(), theirs.len()] };
        for (own, theirs) in own.windows(link[0]).zip(theirs.windows(link[1])) {
            self.turn(own[0], between(span(&self.places, own), span(&other.places, theirs)));
        }
    }
}
