//! Finds the joints that are judged: the hips, and each leg from its knee to its toe.

use std::ops::Range;

use glam::DVec3;
use posec_kernels::JointId;

use crate::anatomy::Chain;
use crate::asset::Asset;
use crate::names::has_word;
use crate::prepare::Body;

/// From the mannequin's thigh to its ankle, in metres. Limits and thresholds are stated for a leg of this length.
const ADULT_LEG: f64 = 0.86;
/// In legs: how low a joint must rest to end a leg that has no toe by name, and how far over its toe an ankle can rest.
const TOE_HEIGHT: f64 = 0.05;
const ANKLE_HEIGHT: f64 = 0.3;

pub struct Legs {
    /// The hips, and then each leg's joints.
    pub joints: Vec<JointId>,
    /// Where each of those rests, in model space.
    pub(super) rest: Vec<DVec3>,
    pub legs: Vec<Leg>,
    /// Their mean length, down to the ankle.
    pub length: f64,
}

pub struct Leg {
    /// Its ankle and its toe, or its tip alone, as indices into [`Legs::joints`].
    pub sole: Range<usize>,
}

impl Leg {
    pub fn toe(&self) -> usize {
        self.sole.end - 1
    }
}

impl Legs {
    /// `None` if it has no legs.
    pub fn of(asset: &Asset) -> Option<Self> {
        let body = Body::of(asset);
        let at = |joint: JointId| body.rest[joint.index()].translation;
        let (mut joints, mut legs, mut length) = (vec![body.hips], Vec::new(), 0.0);
        for line in lines(asset, &body) {
            let [.., ankle, toe] = line[..] else { continue };
            let has_ankle = line.len() > 3 && at(ankle).y - at(toe).y < ANKLE_HEIGHT * body.leg;
            let bones = line[..line.len() - usize::from(has_ankle)].windows(2);
            length += bones.map(|bone| at(bone[0]).distance(at(bone[1]))).sum::<f64>();
            joints.extend(&line[1..]);
            legs.push(Leg { sole: joints.len() - 1 - usize::from(has_ankle)..joints.len() });
        }
        let (length, rest) = (length / legs.len() as f64, joints.iter().copied().map(at).collect());
        length.is_normal().then_some(Self { joints, rest, legs, length })
    }

    /// Its size, with an adult's as one.
    pub fn scale(&self) -> f64 {
        self.length / ADULT_LEG
    }
}

/// Each leg's joints, from its top to its toe.
fn lines(asset: &Asset, body: &Body) -> Vec<Vec<JointId>> {
    let (skeleton, chains) = (&asset.skeleton, asset.anatomy().chains);
    let child = |of: JointId, among: &dyn Fn(JointId) -> bool| {
        skeleton.ids().find(|&id| skeleton.joints[id.index()].parent == Some(of) && among(id))
    };
    let (named, ankles) = (chains.iter().filter(|it| it.is_leg()), body.ankles(skeleton));
    // Chains know of four legs at most, so a creature with more has its legs traced up from its feet.
    let mut lines: Vec<Vec<JointId>> = if named.clone().count() * 2 > ankles.len() {
        named.map(|chain| chain.joints.clone()).collect()
    } else {
        let mut carried = vec![0; skeleton.joints.len()];
        ankles.iter().flat_map(|&it| skeleton.lineage(it)).for_each(|it| carried[it.index()] += 1);
        let line = |&ankle: &JointId| {
            let is_own = |&joint: &JointId| carried[joint.index()] == 1 && joint != body.hips;
            let mut line: Vec<_> = skeleton.lineage(ankle).take_while(is_own).collect();
            line.reverse();
            line
        };
        ankles.iter().map(line).collect()
    };
    let toes = chains.iter().filter(|chain| has_word(&chain.name, &["toe"]));
    let toes: Vec<JointId> = toes.map(Chain::tip).collect();
    for line in &mut lines {
        while let Some(&tip) = line.last().filter(|tip| !toes.contains(tip)) {
            let is_high = body.rest[tip.index()].translation.y > TOE_HEIGHT * body.leg;
            let toe = child(tip, &|id| toes.contains(&id));
            match toe.or_else(|| child(tip, &|id| is_high && body.deforms[id.index()])) {
                Some(next) => line.push(next),
                None => break,
            }
        }
    }
    lines
}
