//! A pose in model space: how far from symmetric it is, and how to stand it on the X plane.

use glam::{DMat4, DQuat, DVec3};
use posec_kernels::{JointId, Transform};

use crate::asset::Skeleton;
use crate::space;

const FLIP: DVec3 = DVec3::new(-1.0, 1.0, 1.0);

pub(super) struct ModelPose<'a> {
    skeleton: &'a Skeleton,
    twins: &'a [JointId],
    pub matrices: Vec<DMat4>,
}

impl<'a> ModelPose<'a> {
    pub fn new(skeleton: &'a Skeleton, twins: &'a [JointId], locals: &[Transform]) -> Self {
        let mut pose = Self { skeleton, twins, matrices: Vec::with_capacity(locals.len()) };
        for (id, local) in skeleton.ids().zip(locals) {
            pose.matrices.push(pose.above(id) * space::compose(local));
        }
        pose
    }

    fn above(&self, id: JointId) -> DMat4 {
        let parent = self.skeleton.joints[id.index()].parent;
        parent.map_or(DMat4::IDENTITY, |parent| self.matrices[parent.index()])
    }

    pub fn at(&self, id: JointId) -> DVec3 {
        self.matrices[id.index()].w_axis.truncate()
    }

    /// Each pair of twins, once.
    pub fn pairs(&self) -> impl Iterator<Item = [JointId; 2]> + use<'a> {
        let all = self.skeleton.ids().zip(self.twins).map(|(id, &twin)| [id, twin]);
        all.filter(|[id, twin]| id.0 < twin.0)
    }

    /// Each joint's transform relative to its parent. Below a scale of zero, that is its rest.
    pub fn locals(&self) -> Vec<Transform> {
        let local = |id: JointId| {
            let local = self.above(id).inverse() * self.matrices[id.index()];
            match local.as_mat4().is_finite() {
                true => space::decompose(&space::narrow(&local)),
                false => self.skeleton.joints[id.index()].rest,
            }
        };
        self.skeleton.ids().map(local).collect()
    }

    /// Puts the joints that have a matrix there, and hangs the others from them as at rest.
    pub fn place(&mut self, matrices: &[Option<DMat4>]) {
        for (id, joint) in self.skeleton.ids().zip(&self.skeleton.joints) {
            self.matrices[id.index()] = matrices[id.index()]
                .unwrap_or_else(|| self.above(id) * space::compose(&joint.rest));
        }
    }

    /// The twins that are furthest from each other's reflection, and how far in metres.
    pub fn widest_gap(&self) -> Option<([JointId; 2], f64)> {
        let gap = |pair: [JointId; 2]| (pair, self.at(pair[0]).distance(self.at(pair[1]) * FLIP));
        self.pairs().map(gap).max_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// The widest gap, as a share of the pose's size: how far apart the twins and their parents get.
    pub fn asymmetry(&self) -> f64 {
        let Some(([one, _], gap)) = self.widest_gap() else { return 0.0 };
        let furthest = |from: DVec3| {
            let ids = self.pairs().flatten().flat_map(|id| self.skeleton.lineage(id).take(2));
            let places = ids.map(|id| self.at(id));
            places.max_by(|a, b| a.distance(from).total_cmp(&b.distance(from))).unwrap_or(from)
        };
        let end = furthest(self.at(one));
        gap / end.distance(furthest(end)).max(f64::MIN_POSITIVE)
    }

    /// Moves `body` and all below it as one, so that the plane between its twins is the X plane.
    /// `None` if it has no twins that are apart.
    pub fn centre(&mut self, body: &[JointId]) -> Option<()> {
        let mut in_body = vec![false; self.twins.len()];
        body.iter().for_each(|id| in_body[id.index()] = true);
        let (mut across, mut middle, mut count) = (DVec3::ZERO, DVec3::ZERO, 0.0);
        for pair in self.pairs().filter(|pair| pair.iter().all(|id| in_body[id.index()])) {
            let [one, other] = pair.map(|id| self.at(id));
            across += (one - other) * across.dot(one - other).signum();
            middle += one + other;
            count += 2.0;
        }
        let (normal, middle) = (across.try_normalize()?, middle / count);
        let turn = DQuat::from_rotation_arc(normal * normal.x.signum(), DVec3::X);
        self.stand(body, middle, turn);
        Some(())
    }

    /// Turns `body` and all below it about `middle`, and slides that point onto the X plane.
    pub fn stand(&mut self, body: &[JointId], middle: DVec3, turn: DQuat) {
        let change = DMat4::from_rotation_translation(turn, middle.with_x(0.0) - turn * middle);
        let (moved, carries) = (self.skeleton.below(body), self.skeleton.above(body.to_vec()));
        for (index, matrix) in self.matrices.iter_mut().enumerate() {
            if moved[index] {
                *matrix = change * *matrix;
            } else if carries[index] {
                // The body swings about this joint, so the joint has to be on the plane too.
                matrix.w_axis.x = 0.0;
            }
        }
    }

    /// Moves the twins that are not `fixed`, such as IK targets, to each other's reflection.
    pub fn even_out(&mut self, fixed: &[bool]) {
        for [one, other] in self.pairs() {
            let share = match [one, other].map(|id| fixed[id.index()]) {
                [true, true] => continue,
                [true, false] => 0.0,
                [false, true] => 1.0,
                [false, false] => 0.5,
            };
            let place = self.at(one).lerp(self.at(other) * FLIP, share);
            self.matrices[one.index()].w_axis = place.extend(1.0);
            self.matrices[other.index()].w_axis = (place * FLIP).extend(1.0);
        }
    }
}
