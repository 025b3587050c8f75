//! Chooses the joints that get bodies, and what each body hangs from.

use glam::DVec3;
use posec_kernels::JointId;
use posec_package::ragdoll::{Edits, Ragdoll};

use super::RagdollError;
use crate::anatomy::{Anatomy, Figure};
use crate::asset::Skeleton;
use crate::names::has_word;
use crate::retarget::{Place, in_model, links, span};

/// As shares of the trunk: where its two bodies above the hips would best start, and the least length of each.
const SPINE: [f64; 2] = [0.28, 0.6];
const LEAST_SPINE: f64 = 0.14;
/// As shares of the trunk: the shortest neck that has a body, on a biped and on a quadruped, and the shortest tail.
const LEAST_NECK: [f64; 2] = [0.3, 0.15];
const LEAST_TAIL: f64 = 0.25;
/// As a share of its limb, the shortest bone that has a body.
const LEAST_BONE: f64 = 0.08;
/// In radians: how bent at rest a biped's limb must be at a joint, other than its middle one, for that to be a hinge too.
const BENT: f64 = 0.25;

/// What part of a body a bone is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Hips,
    Spine,
    Neck,
    Head,
    Tail,
    UpperArm,
    Forearm,
    Hand,
    Thigh,
    Calf,
    Foot,
    /// The first, any middle and the last bone of a quadruped's leg.
    UpperLeg,
    LowerLeg,
    Paw,
    /// One that only the block gives a body.
    Other,
}

/// A bone, or a run of bones, that has a body.
#[derive(Clone, Copy, Debug)]
pub(super) struct Segment {
    pub joint: JointId,
    pub role: Role,
    pub parent: Option<usize>,
    /// The joints before and after it in its limb, whether or not they have bodies.
    pub before: Option<JointId>,
    pub after: Option<JointId>,
    /// For a hinge or the top of a limb: whether the limb folds forwards there, unless the rest pose says otherwise.
    pub folds_forwards: bool,
}

pub(super) struct Layout<'a> {
    pub skeleton: &'a Skeleton,
    pub anatomy: &'a Anatomy,
    /// The hips first, and each other after its parent.
    pub segments: Vec<Segment>,
    /// The rest pose, in model space.
    pub places: Vec<Place>,
    /// The character's own, on the level.
    pub left: DVec3,
    pub forward: DVec3,
    /// From the tops of the legs to those of the arms.
    pub trunk: DVec3,
    /// The length of a leg and the trunk together, which is about three quarters of a person's height.
    pub size: f64,
    pub is_biped: bool,
}

impl<'a> Layout<'a> {
    pub fn new(
        skeleton: &'a Skeleton,
        anatomy: &'a Anatomy,
        edits: &Edits,
    ) -> Result<Self, RagdollError> {
        let mut layout = Self {
            skeleton,
            anatomy,
            segments: Vec::new(),
            places: in_model(skeleton, &skeleton.rest_pose()),
            left: DVec3::X,
            forward: DVec3::Z,
            trunk: DVec3::ZERO,
            size: 0.0,
            is_biped: false,
        };
        match Figure::of(anatomy) {
            Some(figure) => layout.add_figure(&figure),
            None => layout.add_hips_of(edits)?,
        }
        let is_finite = |it: &Place| it.position.is_finite() && it.rotation.is_finite();
        if !(1e-6..1e6).contains(&layout.size) || !layout.places.iter().all(is_finite) {
            return Err(RagdollError::NoSize);
        }
        layout.edit(edits)?;
        layout.join();
        Ok(layout)
    }

    pub fn at(&self, joint: JointId) -> DVec3 {
        self.places[joint.index()].position
    }

    pub fn name(&self, joint: JointId) -> String {
        self.skeleton.joints[joint.index()].name.clone()
    }

    /// The index of a joint's own body.
    pub fn body_of(&self, joint: JointId) -> Option<usize> {
        self.segments.iter().position(|segment| segment.joint == joint)
    }

    /// From a joint to the furthest one below it that deforms.
    pub fn reach(&self, joint: JointId) -> DVec3 {
        let below = self.anatomy.tree.subtree(joint).into_iter();
        let below = below.filter(|it| self.anatomy.deforms[it.index()] && !self.is_accessory(*it));
        let ways = below.map(|it| self.at(it) - self.at(joint));
        ways.max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default()
    }

    /// Whether a joint's name says that it is for something held, or for something that hangs loosely.
    pub fn is_accessory(&self, joint: JointId) -> bool {
        const WORDS: &[&str] = &[
            "weapon", "sword", "shield", "gun", "bow", "prop", "item", "slot", "handslot",
            "socket", "attach", "cape", "cloak", "coat", "skirt", "hair", "ponytail", "scarf",
            "wing", "ear", "antler", "horn",
        ];
        has_word(&self.skeleton.joints[joint.index()].name, WORDS)
    }

    fn add(&mut self, joint: JointId, role: Role, [before, after]: [Option<JointId>; 2]) {
        if self.body_of(joint).is_none() {
            let folds_forwards = false;
            self.segments.push(Segment {
                joint,
                role,
                parent: None,
                before,
                after,
                folds_forwards,
            });
        }
    }

    /// Adds some joints that each follow the one before.
    fn add_line(&mut self, line: &[(JointId, Role)], end: Option<JointId>) {
        for (index, &(joint, role)) in line.iter().enumerate() {
            let before = index.checked_sub(1).map(|before| line[before].0);
            self.add(joint, role, [before, line.get(index + 1).map(|it| it.0).or(end)]);
        }
    }

    fn chain(&self, name: &str) -> &'a [JointId] {
        self.anatomy.chain(name).map_or(&[], |chain| &chain.joints)
    }

    fn add_figure(&mut self, figure: &Figure) {
        let trunk = figure.trunk(&self.places).unwrap_or_default();
        (self.is_biped, self.trunk) = (figure.is_biped, trunk);
        self.left = figure.across(&self.places).with_y(0.0).normalize_or(DVec3::X);
        self.forward = self.left.cross(DVec3::Y);
        self.size = figure.leg(&self.places) + trunk.length();
        self.add_trunk(figure, trunk);
        self.add_tail(trunk.length());
        let [arm, leg] = match figure.is_biped {
            true => {
                [[Role::UpperArm, Role::Forearm, Role::Hand], [Role::Thigh, Role::Calf, Role::Foot]]
            }
            false => [[Role::UpperLeg, Role::LowerLeg, Role::Paw]; 2],
        };
        figure.arms.into_iter().flatten().for_each(|chain| self.add_limb(chain, arm, true));
        figure.legs.into_iter().for_each(|chain| self.add_limb(chain, leg, false));
    }

    fn add_trunk(&mut self, figure: &Figure, trunk: DVec3) {
        let (neck, crotch) = (self.chain("Head"), figure.crotch(&self.places));
        let share = |joint: JointId| (self.at(joint) - crotch).dot(trunk) / trunk.length_squared();
        let (mut line, mut last) = (vec![(figure.hips, Role::Hips)], share(figure.hips).max(0.0));
        for best in SPINE {
            let fits =
                |it: &JointId| (last + LEAST_SPINE..1.0 - LEAST_SPINE / 2.0).contains(&share(*it));
            let miss = |it: &JointId| (share(*it) - best).abs();
            let spine = self.chain("Spine").iter().copied().filter(fits);
            if let Some(joint) = spine.min_by(|a, b| miss(a).total_cmp(&miss(b))) {
                line.push((joint, Role::Spine));
                last = share(joint);
            }
        }
        let least_neck = LEAST_NECK[usize::from(!figure.is_biped)] * trunk.length();
        if links(&self.places, neck).sum::<f64>() > least_neck {
            line.push((neck[0], Role::Neck));
        }
        line.extend(neck.last().map(|&head| (head, Role::Head)));
        self.add_line(&line, None);
    }

    fn add_tail(&mut self, trunk: f64) {
        let tail = self.chain("Tail");
        let length: f64 = links(&self.places, tail).sum();
        if length <= LEAST_TAIL * trunk {
            return;
        }
        let least = length / if length > trunk { 3.5 } else { 2.2 };
        let (mut line, mut passed) = (vec![(tail[0], Role::Tail)], 0.0);
        for (&joint, link) in tail[1..].iter().zip(links(&self.places, tail)) {
            passed += link;
            // The last joint may only show where the tail ends.
            let most = if Some(&joint) == tail.last() { 2 } else { 3 };
            if passed > least && line.len() < most {
                line.push((joint, Role::Tail));
                passed = 0.0;
            }
        }
        self.add_line(&line, None);
    }

    fn add_limb(&mut self, chain: &[JointId], roles: [Role; 3], is_front: bool) {
        let mut joints = self.limb_joints(chain);
        let count = joints.len();
        // An animal's toes are too small to matter, and stay on the bone above them.
        joints.truncate(if self.is_biped { 4 } else { 3 });
        let role = |index: usize| match index {
            0 => roles[0],
            _ if index == 1 || index + 1 < count => roles[1],
            _ => roles[2],
        };
        let line: Vec<_> = (0..joints.len()).map(|index| (joints[index], role(index))).collect();
        let first = self.segments.len();
        self.add_line(&line, None);
        // An elbow folds forwards and a knee backwards, and the joints below them go by turns.
        for (index, segment) in self.segments[first..].iter_mut().enumerate() {
            segment.folds_forwards = is_front == (index < 2 || index % 2 == 1);
        }
    }

    /// The joints at which a limb really bends.
    fn limb_joints(&self, chain: &[JointId]) -> Vec<JointId> {
        let (length, last) = (links(&self.places, chain).sum::<f64>(), chain.len() - 1);
        let off_middle = |&index: &usize| {
            (links(&self.places, &chain[..=index]).sum::<f64>() - length / 2.0).abs()
        };
        let middle = (1..last).min_by(|a, b| off_middle(a).total_cmp(&off_middle(b)));
        let mut joints = vec![chain[0]];
        for (index, &joint) in chain.iter().enumerate().skip(1) {
            let above = span(&self.places, &[joints[joints.len() - 1], joint]);
            let bends = || {
                let below = span(&self.places, &chain[index..=index + 1]);
                let is_bent = above.angle_between(below) > BENT || Some(index) == middle;
                let is_twist = has_word(&self.name(joint), &["twist"]);
                below.length() > LEAST_BONE * length && (is_bent || !self.is_biped && !is_twist)
            };
            if above.length() > LEAST_BONE * length && (index == last || bends()) {
                joints.push(joint);
            }
        }
        joints
    }

    /// For a skeleton with no legs that are known: takes the block's first body in the skeleton's order for the hips.
    fn add_hips_of(&mut self, edits: &Edits) -> Result<(), RagdollError> {
        let joints = edits.bodies.iter().map(|edit| JointId(edit.joint as u16));
        let hips = joints.clone().min().ok_or(RagdollError::NoBodies)?;
        let gaps = joints.map(|it| self.at(it).distance(self.at(hips)) + self.reach(it).length());
        // A prop may be a single joint, whose capsule the block then gives.
        self.size = Some(1.4 * gaps.fold(0.0, f64::max)).filter(|&it| it > 0.0).unwrap_or(1.0);
        self.add(hips, Role::Hips, [None; 2]);
        Ok(())
    }

    fn edit(&mut self, edits: &Edits) -> Result<(), RagdollError> {
        let hips = self.segments[0].joint;
        for edit in &edits.bodies {
            let joint = JointId(edit.joint as u16);
            if self.skeleton.lineage(hips).skip(1).any(|above| above == joint) {
                return Err(RagdollError::AboveHips {
                    bone: self.name(joint),
                    hips: self.name(hips),
                });
            }
            if edits.without.contains(&edit.joint) {
                return Err(RagdollError::GivenAndLeftOut(self.name(joint)));
            }
            self.add(joint, Role::Other, [self.anatomy.tree.parent(joint), None]);
        }
        if edits.without.contains(&hips.0.into()) {
            return Err(RagdollError::WithoutHips(self.name(hips)));
        }
        self.segments.retain(|segment| !edits.without.contains(&segment.joint.0.into()));
        match self.segments.len() {
            count if count > Ragdoll::MOST_BODIES => Err(RagdollError::TooManyBodies(count)),
            _ => Ok(()),
        }
    }

    /// Puts the segments in order, and hangs each from the nearest one above it, or else from the hips.
    fn join(&mut self) {
        let tree = &self.anatomy.tree;
        self.segments[1..].sort_by_cached_key(|it| tree.order.iter().position(|&j| j == it.joint));
        for index in 1..self.segments.len() {
            let Segment { joint, role, before, .. } = self.segments[index];
            let mut above = tree.lineage(joint).skip(1).chain(before);
            let parent = above.find_map(|it| self.body_of(it).filter(|&body| body < index));
            self.segments[index].parent = Some(parent.unwrap_or(0));
            let parent = &mut self.segments[parent.unwrap_or(0)];
            if role == Role::Other && parent.role == Role::Other {
                parent.after.get_or_insert(joint);
            }
        }
    }
}
