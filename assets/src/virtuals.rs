//! Virtual bones: joints added after a skeleton's own, each of which records one joint in the space
//! of another.

use glam::DMat4;
use posec_kernels::{JointId, Transform};

use crate::asset::{Joint, Skeleton};
use crate::space;

#[derive(Clone, Debug, PartialEq)]
pub struct Virtual {
    pub name: String,
    pub bone: JointId,
    /// Its parent, or `None` for model space.
    pub space: Option<JointId>,
}

impl Virtual {
    /// Its local transform in a pose of the real joints. Under a scale of zero it is the identity.
    pub(crate) fn in_pose(&self, skeleton: &Skeleton, pose: &[Transform]) -> Transform {
        let model = |joint: Option<JointId>| {
            let lineage = joint.into_iter().flat_map(|joint| skeleton.lineage(joint));
            lineage.fold(DMat4::IDENTITY, |below, id| space::compose(&pose[id.index()]) * below)
        };
        let local = space::narrow(&(model(self.space).inverse() * model(Some(self.bone))));
        let is_finite = local.as_flattened().iter().all(|x| x.is_finite());
        if is_finite { space::decompose(&local) } else { Transform::IDENTITY }
    }
}

impl Skeleton {
    /// A copy with some virtual bones at its end, and so no longer depth first.
    pub fn with_virtuals(&self, virtuals: &[Virtual]) -> Self {
        let rest = self.rest_pose();
        let added = virtuals.iter().map(|it| Joint {
            name: it.name.clone(),
            parent: it.space,
            rest: it.in_pose(self, &rest),
        });
        Self { joints: self.joints.iter().cloned().chain(added).collect() }
    }
}
