//! Moves a running instance to a new version of its graph.

use std::any::Any;
use std::sync::Arc;

use bytemuck::Zeroable;
use glam::{Quat, Vec3};
use posec_ir::layout::{FIRST_TICK, logic, record};
use posec_kernels::{JointId, Row, Source, Transform, with_standard_floats};
use rustc_hash::FxHashMap;

use super::attachments::Declaration;
use crate::def::GraphDef;
use crate::evaluate::Workspace;
use crate::recipe::double;
use crate::state::Types;
use crate::{Error, Instance, LocalPose, Program};

/// How long the difference that a reload makes to the pose takes to fade.
const BLEND_SECONDS: f64 = 0.25;

/// What is left over from before a reload, or a restore from bytes.
#[derive(Clone)]
pub struct Handover {
    /// The logic's count of updates then.
    tick: u32,
    /// The montages that it ended, which the next update answers for.
    ended: Vec<u32>,
    blend: Option<Blend>,
}

#[derive(Clone)]
struct Blend {
    /// The logic's time then.
    time: f64,
    /// The old graph's last pose, and how that differs from the new graph's at the same instant. Fading
    /// out the difference, and not the pose, leaves alone whatever the edit did not change.
    last: Vec<Row>,
    difference: Vec<Row>,
}

impl Instance {
    /// Moves it to the graph of the same name in a new program, between two frames. State carries over
    /// by name and type, the rest starts afresh, and the pose blends. Handles still work if both programs
    /// came from one `Reloader`. Its pieces of the same program move too, and if it was [spawned](Program::spawn) as an
    /// assembly, it gains and loses those that the edit has added to that or taken from it.
    ///
    /// # Errors
    /// If a graph, its assembly or a socket is gone, or a part no longer fits. Then nothing changes.
    pub fn reload(&mut self, program: &Program) -> Result<(), Error> {
        let old = self.attachments.as_deref();
        let declared = old.and_then(|it| it.declaration.as_ref());
        let declared = declared.map(|it| Declaration::of(program, &it.name)).transpose()?;
        let mut next = match &declared {
            Some(it) if it.base.name() != self.graph.name => it.base.spawn(),
            _ => self.moved_to(program.successor(&self.graph)?.0),
        };
        let pieces = old.map(|old| old.reloaded(&self.graph, &next, program, declared));
        next.attachments = pieces.transpose()?.map(Box::new);
        next.inherit_windows(self.events.iter().flat_map(|log| log.windows.open.clone()));
        self.changing_pieces(|it| *it = next);
        Ok(())
    }

    /// A copy of the base alone, to try an update on.
    fn trial(&self) -> Self {
        Self {
            graph: self.graph.clone(),
            words: self.words.clone(),
            events: self.events.clone(),
            handover: self.handover.clone(),
            tape: None,
            attachments: None,
            ..*self
        }
    }

    /// The base alone, on another load of its graph.
    fn moved_to(&self, graph: Arc<GraphDef>) -> Self {
        // An input that was left at its default follows an edit of that.
        let unset = Instance::new(self.graph.clone());
        let inputs = self.graph.inputs.first().map_or(usize::MAX, |first| first.offset as usize);
        let image = self.image(&|words| {
            words.start < inputs || self.words[words.clone()] != unset.words[words]
        });
        let mut next = Instance::from_image(graph, &image, &Types::of(&self.graph));
        next.has_changed_lineage =
            self.has_changed_lineage || next.graph.program.lineage != self.graph.program.lineage;
        self.give_poses(&mut next);
        let blend = with_standard_floats(|| self.blend_into(&next));
        if let Some(handover) = &mut next.handover {
            Arc::make_mut(handover).blend = blend;
        }
        next
    }

    /// Carries over what its `Pose` inputs have been given, if poses lie as they did.
    fn give_poses(&self, next: &mut Instance) {
        let (old, new) = (&*self.graph, &*next.graph);
        if old.server
            || new.server
            || old.skeleton.joints != new.skeleton.joints
            || !old.resources.lies_as(&new.resources)
        {
            return;
        }
        let length = 1 + new.resources.offset(1) as usize;
        for (name, to) in &new.pose_inputs {
            if let Some((_, from)) = old.pose_inputs.iter().find(|known| known.0 == *name) {
                let given = &self.words[old.logic_words + *from as usize..][..length];
                next.words[new.logic_words + *to as usize..][..length].copy_from_slice(given);
            }
        }
    }

    /// Puts what is left of the old pose on a evaluated one, and drops the handover once nothing is left of it.
    #[cold]
    pub(crate) fn apply_handover(&mut self, pose: &mut [Row], context: &dyn Any) {
        let Some(handover) = self.handover.take() else { return };
        let updates = self.words[logic::TICK as usize].wrapping_sub(handover.tick);
        let is_blending = match &handover.blend {
            Some(blend) if updates == 0 => {
                pose.copy_from_slice(&blend.last);
                true
            }
            Some(blend) => blend.apply(&self.graph, double(&self.words, logic::TIME), pose),
            None if updates == 0 => {
                self.evaluate_unchanged(pose, context);
                false
            }
            None => false,
        };
        self.handover = (is_blending || updates <= 1).then_some(handover);
    }

    /// Saved state has no recipe, so until the next update, the pose is that of a copy that is updated by no time.
    fn evaluate_unchanged(&self, pose: &mut [Row], context: &dyn Any) {
        let mut copy = self.trial();
        // The workspace that is evaluating is in use.
        let workspace = &mut Workspace::new();
        copy.update_in(workspace, 0.0, context);
        let start = copy.start_evaluate(context, workspace, 0, |_| false);
        pose.copy_from_slice(&workspace.poses[start..][..pose.len()]);
    }

    /// The montages that a reload ended, if so many updates have followed it.
    pub(crate) fn ended_by_reload(&self, updates: u32) -> &[u32] {
        let is_due =
            |it: &&Handover| it.tick.wrapping_add(updates) == self.words[logic::TICK as usize];
        self.handover.as_deref().filter(is_due).map_or(&[], |handover| &handover.ended)
    }

    fn blend_into(&self, next: &Instance) -> Option<Blend> {
        let is_posed = self.words[logic::POSE as usize] != record::REST || self.handover.is_some();
        if !is_posed || self.graph.server || next.graph.server {
            return None;
        }
        let pose = |instance: &Instance, updates: bool| {
            let (mut copy, mut pose) = (instance.trial(), LocalPose::new(&instance.graph));
            if updates {
                copy.update(0.0);
            }
            copy.evaluate(&mut pose);
            pose
        };
        // Both are updated by no time, so that what the host has set since the last frame is no part of the difference.
        let (shown, old, new) = (pose(self, false), pose(self, true), pose(next, true));

        let (before, resources) = (&self.graph, &next.graph.resources);
        let joints: FxHashMap<_, usize> = before.skeleton.names.iter().zip(0..).collect();
        let [mut last, mut difference] =
            [resources.layout.rest(), resources.layout.identity()].map(<[Row]>::to_vec);
        for ((joint, name), &new) in
            (0..).map(JointId).zip(&next.graph.skeleton.names).zip(new.transforms())
        {
            let [shown, old] = [&shown, &old]
                .map(|pose| joints.get(name).map_or(new, |&at| pose.transforms()[at]));
            resources.layout.set(&mut last, joint, shown);
            resources.layout.set(&mut difference, joint, between(new, old));
        }
        last.resize(resources.stride, Row::zeroed());
        difference.resize(resources.stride, Row::zeroed());
        let curves: FxHashMap<_, usize> = before.resources.curve_names.iter().zip(0..).collect();
        for (index, (name, &new)) in resources.curve_names.iter().zip(new.curves()).enumerate() {
            let known = curves.get(name).filter(|_| resources.stepped != Some(index));
            let [shown, old] =
                [&shown, &old].map(|pose| known.map_or(new, |&at| pose.curves()[at]));
            resources.curves_mut(&mut last)[index] = shown;
            resources.curves_mut(&mut difference)[index] = old - new;
        }
        Some(Blend { time: double(&self.words, logic::TIME), last, difference })
    }
}

/// The additive that takes one transform to another.
fn between(from: Transform, to: Transform) -> Transform {
    let ratio =
        |axis: usize| Some(to.scale[axis] / from.scale[axis]).filter(|ratio| ratio.is_finite());
    Transform {
        position: (Vec3::from(to.position) - Vec3::from(from.position)).into(),
        rotation: (Quat::from_array(from.rotation).conjugate() * Quat::from_array(to.rotation))
            .into(),
        scale: [0, 1, 2].map(|axis| ratio(axis).unwrap_or(1.0)),
    }
}

impl Handover {
    /// For an instance that has just taken on an image. There is none if the image is of one that was never updated.
    pub fn new(instance: &Instance, ended: Vec<u32>) -> Option<Arc<Self>> {
        let tick = instance.words[logic::TICK as usize];
        (tick != FIRST_TICK || !ended.is_empty())
            .then(|| Arc::new(Self { tick, ended, blend: None }))
    }
}

impl Blend {
    /// Adds what is left of the difference at some time of the logic's. False if nothing is.
    fn apply(&self, graph: &GraphDef, now: f64, pose: &mut [Row]) -> bool {
        let (resources, t) =
            (&graph.resources, ((now - self.time) / BLEND_SECONDS).max(0.0) as f32);
        if t < 1.0 {
            let (weight, difference) = (1.0 - t * t * (3.0 - 2.0 * t), &self.difference);
            resources.kernels.add(
                &resources.layout,
                pose,
                &Source::pose(difference, 1.0),
                None,
                weight,
            );
            let curves = resources.curves_mut(pose).iter_mut().zip(resources.curves_of(difference));
            curves.for_each(|(value, difference)| *value += weight * difference);
        }
        t < 1.0
    }
}
