//! Finds the parts of a skeleton that tell how it moves over the ground.

use glam::{DAffine3, DVec3};
use posec_kernels::JointId;

use crate::asset::{Asset, Skeleton};
use crate::names::has_word;
use crate::space;

const FEET: [&str; 7] = ["foot", "ankle", "toe", "toes", "ball", "paw", "hoof"];

/// Words that mark a rig's controls, which need not follow the body.
const CONTROLS: [&str; 8] = ["ik", "control", "ctrl", "pole", "target", "roll", "mch", "steps"];

/// The share of the hips' height within which a nameless limb's end is a foot.
const FOOT_HEIGHT: f64 = 0.25;

pub(crate) struct Body {
    /// Every joint in model space, at rest.
    pub rest: Vec<DAffine3>,
    pub hips: JointId,
    /// The nearest joint that carries the hips and the feet from the ground.
    pub root: Option<JointId>,
    /// Every joint of every foot.
    pub feet: Vec<JointId>,
    /// The way from the right thigh to the left at rest, if that is not along X.
    pub askew: Option<DVec3>,
    /// About the length of a leg. Every threshold is a share of it, so units do not matter.
    pub leg: f64,
}

impl Body {
    pub fn of(asset: &Asset) -> Self {
        let skeleton = &asset.skeleton;
        let hips = asset.hips();
        let mut rest: Vec<DAffine3> = Vec::with_capacity(skeleton.joints.len());
        for joint in &skeleton.joints {
            let local = space::affine(&joint.rest);
            rest.push(joint.parent.map_or(local, |parent| rest[parent.index()] * local));
        }
        let at = |joint: JointId| rest[joint.index()].translation;

        let mut feet = named_feet(skeleton);
        if feet.is_empty() {
            feet = lowest_ends(skeleton, &rest, hips);
        }
        let ground = feet.iter().map(|&foot| at(foot).y).reduce(f64::min);
        let height = at(hips).y - ground.unwrap_or(0.0);
        // Some rest poses are not standing ones.
        let reach = feet.iter().map(|&foot| at(foot).distance(at(hips))).reduce(f64::min);
        let leg = height.max(reach.unwrap_or(0.0));

        // A joint up by the hips sways with them, whatever it is called.
        let is_low = |joint| at(joint).y - ground.unwrap_or(0.0) <= height / 2.0;
        let mut carried = vec![0; rest.len()];
        feet.iter().for_each(|foot| carried[foot.index()] = 1);
        for (index, joint) in skeleton.joints.iter().enumerate().rev() {
            if let Some(parent) = joint.parent {
                carried[parent.index()] += carried[index];
            }
        }
        let root = (skeleton.lineage(hips))
            .find(|&joint| is_low(joint) && carried[joint.index()] == feet.len());
        let thigh = |side: [&str; 2]| {
            let foot = feet.iter().find(|id| has_word(&skeleton.joints[id.index()].name, &side))?;
            skeleton.lineage(*foot).find(|id| skeleton.joints[id.index()].parent == Some(hips))
        };
        let askew = (thigh(["l", "left"]).zip(thigh(["r", "right"])))
            .and_then(|(left, right)| (at(left) - at(right)).try_normalize())
            .filter(|across| across.x.abs() < 0.7);
        Self { hips, root, feet, askew, leg: if leg > 0.0 { leg } else { 1.0 }, rest }
    }

    /// The topmost joint of each foot.
    pub fn ankles(&self, skeleton: &Skeleton) -> Vec<JointId> {
        let is_top =
            |&foot: &JointId| !skeleton.lineage(foot).skip(1).any(|it| self.feet.contains(&it));
        self.feet.iter().copied().filter(is_top).collect()
    }
}

pub(crate) fn is_control(name: &str) -> bool {
    has_word(name, &CONTROLS)
}

fn named_feet(skeleton: &Skeleton) -> Vec<JointId> {
    let is_foot = |name| has_word(name, &FEET) && !is_control(name);
    skeleton.ids().filter(|id| is_foot(&skeleton.joints[id.index()].name)).collect()
}

/// The ends of the limbs that reach lowest below the hips.
fn lowest_ends(skeleton: &Skeleton, rest: &[DAffine3], hips: JointId) -> Vec<JointId> {
    let mut ends = skeleton.below(&[hips]);
    for parent in skeleton.joints.iter().filter_map(|joint| joint.parent) {
        ends[parent.index()] = false;
    }
    let ends = || skeleton.ids().filter(|id| ends[id.index()]);
    let drop = |id: JointId| rest[hips.index()].translation.y - rest[id.index()].translation.y;
    let deepest = ends().map(drop).fold(0.0, f64::max);
    ends().filter(|&id| drop(id) > deepest * (1.0 - FOOT_HEIGHT)).collect()
}
