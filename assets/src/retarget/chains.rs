//! Retargeting across hierarchies. Each joint of a chain turns from its reference pose, in model space, as the source's
//! chain does at the same share of its length.

use glam::{DQuat, DVec3};
use posec_kernels::{JointId, Transform};

use super::legs::Legs;
use super::place::{self, Place, above, links};
use super::reference::Reference;
use super::{Build, Passage, RetargetError, Side};
use crate::asset::Skeleton;
use crate::names::has_word;
use crate::space::vector;

/// Bodies differ in how these lie at ease, and should go on differing.
const UNALIGNED: &[&str] = &["root", "spine", "head", "neck", "clavicle", "toe", "tail"];

pub(super) struct Chained {
    /// For each of the target's joints.
    drives: Vec<Option<Drive>>,
    /// The source's and the target's.
    hips: [JointId; 2],
    legs: Option<Legs>,
    /// Without legs: the ratio of the chains' lengths, and what is added to the source's hips times that.
    scaling: (f64, DVec3),
}

#[derive(Clone, Copy)]
struct Drive {
    /// Two joints of the source, each with what takes its rotation to the driven joint's.
    from: [(JointId, DQuat); 2],
    /// The second one's.
    share: f64,
}

/// How far along a chain each of its joints is, from 0 to 1. A lone joint counts as the last.
fn shares(places: &[Place], chain: &[JointId]) -> Vec<f64> {
    let (whole, mut so_far) = (links(places, chain).sum::<f64>(), 0.0);
    let ends = links(places, chain).map(|link| {
        so_far += link;
        so_far
    });
    [0.0].into_iter().chain(ends).map(|at| if whole > 0.0 { at / whole } else { 1.0 }).collect()
}

impl Chained {
    pub fn new(source: &Side, target: &Side, ik: bool) -> Result<Self, RetargetError> {
        let (mut from, mut to) = (Reference::new(source), Reference::new(target));
        let paired =
            to.chains.iter().filter_map(|own| Some([from.chain(&own.name)?.clone(), own.clone()]));
        let mut pairs: Vec<_> = paired.collect();
        pairs.sort_by_key(|pair| pair[1].joints[0]);
        if pairs.is_empty() {
            return Err(RetargetError::NoChains);
        }
        let root = pairs.iter().find(|pair| pair[0].name == "Root");
        let hips = root.map_or([source.hips, target.hips], |pair| {
            pair.each_ref().map(|chain| chain.joints[chain.joints.len() - 1])
        });
        let legs: Vec<_> =
            pairs.iter().filter(|pair| pair.iter().all(|chain| chain.is_leg())).collect();
        for (side, reference) in [&from, &to].into_iter().enumerate() {
            let (is_source, below) = (side == 0, reference.skeleton.below(&[hips[side]]));
            if let Some(leg) = legs.iter().find(|leg| !below[leg[side].joints[0].index()]) {
                return Err(RetargetError::Detached { is_source, chain: leg[side].name.clone() });
            } else if !reference.is_upright() {
                return Err(RetargetError::Contorted { is_source });
            }
        }

        for [theirs, own] in legs.iter().copied() {
            let squares = from.ball(&theirs.joints).and(to.ball(&own.joints)).is_some();
            from.flatten(&theirs.joints, squares);
            to.flatten(&own.joints, squares);
        }
        let standing = to.clone();
        for [theirs, own] in pairs.iter().filter(|pair| !has_word(&pair[0].name, UNALIGNED)) {
            if !own.is_leg() {
                to.align(&own.joints, &from, &theirs.joints);
            } else if legs.len() <= 2 {
                to.align(&own.joints, &from, &theirs.joints);
                let foot = own.joints[own.joints.len() - 1];
                let [flat, swung] = [&standing, &to].map(|it| it.places[foot.index()].rotation);
                to.turn(foot, flat * swung.conjugate());
            }
        }

        let mut drives = vec![None; to.places.len()];
        let root = [[hips[0]], [hips[1]]];
        let chains = pairs.iter().filter(|pair| pair[0].name != "Root");
        let chains = chains.map(|pair| pair.each_ref().map(|chain| &chain.joints[..]));
        for [theirs, own] in chains.clone().chain([root.each_ref().map(|it| &it[..])]) {
            let along = shares(&from.places, theirs);
            for (index, (joint, at)) in own.iter().zip(shares(&to.places, own)).enumerate() {
                let next = along.partition_point(|&other| other < at).min(theirs.len() - 1);
                let (before, after, share) = match next.checked_sub(1) {
                    _ if own.len() == theirs.len() => (index, index, 0.0),
                    _ if index + 1 == own.len() => (theirs.len() - 1, theirs.len() - 1, 0.0),
                    Some(last) if along[next] > along[last] => {
                        (last, next, (at - along[last]) / (along[next] - along[last]))
                    }
                    _ => (next, next, 0.0),
                };
                let offset = |source: JointId| {
                    (
                        source,
                        from.places[source.index()].rotation.conjugate()
                            * to.places[joint.index()].rotation,
                    )
                };
                drives[joint.index()] =
                    Some(Drive { from: [theirs[before], theirs[after]].map(offset), share });
            }
        }

        let sizes = [(0, &from), (1, &to)].map(|(side, it)| {
            chains.clone().flat_map(|pair| links(&it.places, pair[side])).sum::<f64>()
        });
        let ratio = Some(sizes[1] / sizes[0]).filter(|ratio| ratio.is_normal()).unwrap_or(1.0);
        let offset =
            to.places[hips[1].index()].position - from.places[hips[0].index()].position * ratio;
        let legs = (!legs.is_empty()).then(|| Legs::new(&legs, [&from, &standing, &to], ik));
        Ok(Self { drives, hips, legs, scaling: (ratio, offset) })
    }

    pub fn build(&self, source: &Skeleton, passage: Passage) -> Build {
        match &self.legs {
            Some(legs) => legs.build(source, passage),
            None => Build { ratio: self.scaling.0, ..Build::default() },
        }
    }

    pub fn apply(
        &self,
        [source, target]: [&Skeleton; 2],
        (build, time): (&Build, f32),
        pose: &[Transform],
        out: &mut [Transform],
        places: &mut Vec<Place>,
    ) {
        places.clear();
        place::extend(source, pose, places);
        places.resize(source.joints.len() + target.joints.len(), Place::ORIGIN);
        let (from, to) = places.split_at_mut(source.joints.len());
        for ((id, joint), drive) in target.ids().zip(&target.joints).zip(&self.drives) {
            let (parent, mut local) = (above(target, to, id), joint.rest);
            if let Some(Drive { from: sources, share }) = *drive {
                let [a, b] = sources.map(|(joint, offset)| from[joint.index()].rotation * offset);
                local.rotation = parent.within(if share > 0.0 { a.lerp(b, share) } else { a });
            }
            (out[id.index()], to[id.index()]) = (local, parent.child(&local));
        }
        let [theirs, own] = self.hips;
        let shift = match &self.legs {
            Some(legs) => legs.stand(target, (build, time), [from, to], out),
            None => {
                from[theirs.index()].position * build.ratio + self.scaling.1
                    - to[own.index()].position
            }
        };
        let (parent, hips) = (above(target, to, own), &mut out[own.index()]);
        let position =
            (vector(hips.position) + parent.rotation.conjugate() * shift / parent.scale).as_vec3();
        if position.is_finite() {
            hips.position = position.into();
        }
    }
}
