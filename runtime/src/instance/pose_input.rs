//! `Pose` inputs, which take another instance's joints and curves by name.

use std::collections::HashMap;
use std::fmt;

use glam::{Mat4, Quat, Vec3};
use posec_kernels::{JointId, Row, Transform};
use posec_package::decompose;

use crate::def::GraphDef;
use crate::evaluate::Workspace;
use crate::fault::Misuse;
use crate::{Error, Graph, Instance, LocalPose};

/// A `Pose` input of one graph, matched to the joints of another, for [`Instance::set_pose`]. It outlives a reload while
/// both keep their joints.
#[derive(Clone)]
pub struct PoseInput {
    name: String,
    /// Of its own body, then of the other.
    shapes: [u64; 2],
    /// Each joint that both have, its index in the other, and whether both hang it from the same joints, in the same units.
    shared: Vec<(JointId, usize, bool)>,
}

impl fmt::Debug for PoseInput {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("PoseInput").field(&self.name).finish()
    }
}

pub fn matrix(Transform { position, rotation, scale }: Transform) -> Mat4 {
    Mat4::from_scale_rotation_translation(scale.into(), Quat::from_array(rotation), position.into())
}

pub fn in_model(
    parents: &[Option<JointId>],
    joint: Option<JointId>,
    local: impl Fn(JointId) -> Transform,
) -> Mat4 {
    let lineage = std::iter::successors(joint, |joint| parents[joint.index()]);
    lineage.fold(Mat4::IDENTITY, |below, joint| matrix(local(joint)) * below)
}

impl Graph {
    /// An input of type `Pose`, to be given poses of the graph `from`. A joint that both have goes where the other's is in
    /// model space, and the rest stay at rest.
    ///
    /// # Errors
    /// If there is none, or the two have no joint in common.
    pub fn pose_input(&self, name: &str, from: &Graph) -> Result<PoseInput, Error> {
        let names = self.0.pose_inputs.iter().map(|pose| pose.0.as_str());
        if names.clone().all(|known| known != name) {
            return Err(Error::unknown(self.name(), "pose input", name, names));
        }
        let (own, theirs) = (&self.0.skeleton, &from.0.skeleton);
        let ids: HashMap<_, _> = theirs.names.iter().zip(0..).collect();
        let namesake = |joint: JointId| ids.get(&own.names[joint.index()]).copied();
        let has_same_unit = |joint: JointId| {
            namesake(joint).is_some_and(|it: usize| {
                (own.units[joint.index()] / theirs.units[it] - 1.0).abs() < 1e-3
            })
        };
        let shared: Vec<_> = (0..)
            .map(JointId)
            .zip(&own.parents)
            .filter_map(|(joint, parent)| {
                let index: usize = namesake(joint)?;
                let is_direct = parent.map(namesake)
                    == theirs.parents[index].map(|it| Some(it.index()))
                    && has_same_unit(joint)
                    && parent.is_none_or(has_same_unit);
                Some((joint, index, is_direct))
            })
            .collect();
        if shared.is_empty() {
            return Err(Error::lookup(format!(
                "`{}` has no joint in common with `{}`",
                self.name(),
                from.name()
            )));
        }
        Ok(PoseInput { name: name.into(), shapes: [own.shape, theirs.shape], shared })
    }
}

impl PoseInput {
    /// Makes a pose of its own graph from the other's.
    pub(super) fn copy(&self, graph: &GraphDef, from: &LocalPose, rows: &mut [Row]) {
        let (resources, layout) = (&graph.resources, &graph.resources.layout);
        rows[..layout.rows()].copy_from_slice(layout.rest());
        for &(joint, index, is_direct) in &self.shared {
            let local = if is_direct {
                from.local(index)
            } else {
                let parents = &graph.skeleton.parents;
                let above =
                    in_model(parents, parents[joint.index()], |joint| layout.get(rows, joint));
                let wanted =
                    in_model(&from.skeleton().parents, Some(JointId(index as u16)), |joint| {
                        from.local(joint.index())
                    });
                // Its skin was made for its own armature's scale.
                let unit = graph.skeleton.units[joint.index()] / from.skeleton().units[index];
                let wanted = wanted * Mat4::from_scale(Vec3::splat(unit));
                let local = Some(above.inverse() * wanted).filter(Mat4::is_finite);
                local.map_or(from.local(index), |local| decompose(&local.to_cols_array_2d()))
            };
            layout.set(rows, joint, local);
        }
        from.give_curves(resources, resources.curves_mut(rows));
    }
}

impl Instance {
    /// Gives a `Pose` input its joints and curves, until it is given others. Only evaluate reads them, so this can come
    /// after the update. Until then, the input is the rest pose. Another graph's input or pose, or one that is not finite, changes nothing, and is a fault.
    pub fn set_pose(&mut self, input: &PoseInput, pose: &LocalPose) {
        Workspace::with(self.graph.needs(), |workspace| self.set_pose_in(workspace, input, pose));
    }

    pub(super) fn set_pose_in(
        &mut self,
        workspace: &mut Workspace,
        input: &PoseInput,
        pose: &LocalPose,
    ) {
        let graph = &*self.graph;
        let found = graph
            .pose_inputs
            .iter()
            .find(|known| known.0 == input.name && graph.skeleton.shape == input.shapes[0]);
        let at = match found {
            None => return self.misuse(Misuse::ForeignHandle, 0),
            Some(_) if graph.server => return,
            Some(_) if pose.skeleton().shape != input.shapes[1] => {
                return self.misuse(Misuse::ForeignPose, 0);
            }
            Some(_) if !pose.is_sound() => return self.misuse(Misuse::Pose, 0),
            Some((_, at)) => graph.logic_words + *at as usize,
        };
        let rows = &mut workspace.fitted_to(graph).poses[..graph.resources.stride];
        input.copy(graph, pose, rows);
        let words: &[u32] = bytemuck::cast_slice(rows);
        self.words[at] = 1;
        self.words[at + 1..][..words.len()].copy_from_slice(words);
    }
}
