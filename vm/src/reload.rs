//! Moves a running instance to a new version of its graph.

use bytemuck::Zeroable;
use glam::{Quat, Vec3};
use posec_compiler::layout::{logic, record};
use posec_kernels::{JointId, Row, Source, Transform};
use rustc_hash::FxHashMap;

use crate::code::Code;
use crate::logic::double;
use crate::{Error, Instance, LocalPose, Program};

/// How long the difference that a reload makes to the pose takes to fade.
const BLEND_SECONDS: f64 = 0.25;

/// What is left over from before a reload.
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
    /// came from one [`Reloader`](crate::Reloader).
    ///
    /// # Errors
    /// If the program has no such graph. Then nothing changes.
    pub fn reload(&mut self, program: &Program) -> Result<(), Error> {
        let code = program.graph(&self.code.name)?.0;
        // An input that was left at its default follows an edit of that.
        let unset = Instance::new(self.code.clone());
        let inputs = self.code.inputs.first().map_or(usize::MAX, |first| first.offset as usize);
        let image = self.image(&|words| {
            words.start < inputs || self.words[words.clone()] != unset.words[words]
        });
        let mut next = Instance::from_image(code, &image);
        if let Some(blend) = self.blend_into(&next) {
            next.hand_over(Vec::new()).blend = Some(blend);
        }
        *self = next;
        Ok(())
    }

    pub(crate) fn hand_over(&mut self, ended: Vec<u32>) -> &mut Handover {
        let tick = self.words[logic::TICK as usize];
        let handover = self
            .handover
            .get_or_insert_with(|| Box::new(Handover { tick, ended: Vec::new(), blend: None }));
        if !ended.is_empty() {
            (handover.tick, handover.ended) = (tick, ended);
        }
        handover
    }

    /// The montages that a reload ended, if so many updates have followed it.
    pub(crate) fn ended_by_reload(&self, updates: u32) -> &[u32] {
        let is_due =
            |it: &&Handover| it.tick.wrapping_add(updates) == self.words[logic::TICK as usize];
        self.handover.as_deref().filter(is_due).map_or(&[], |handover| &handover.ended)
    }

    fn blend_into(&self, next: &Instance) -> Option<Blend> {
        let is_posed = self.words[logic::POSE as usize] != record::REST
            || self.handover.as_ref().is_some_and(|handover| handover.blend.is_some());
        if !is_posed || self.code.server || next.code.server {
            return None;
        }
        let (mut old, mut new) = (LocalPose::new(&self.code), LocalPose::new(&next.code));
        self.clone().evaluate(&mut old);
        let mut trial = next.clone();
        trial.update(0.0);
        trial.evaluate(&mut new);

        let (before, kitchen) = (&self.code.body.names, &next.code.kitchen);
        let joints: FxHashMap<_, _> = before.iter().zip(old.transforms()).collect();
        let [mut last, mut difference] =
            [kitchen.layout.rest(), kitchen.layout.identity()].map(<[Row]>::to_vec);
        for ((joint, name), &new) in
            (0..).map(JointId).zip(&next.code.body.names).zip(new.transforms())
        {
            let old = joints.get(name).map_or(new, |&&old| old);
            kitchen.layout.set(&mut last, joint, old);
            kitchen.layout.set(&mut difference, joint, between(new, old));
        }
        last.resize(kitchen.stride, Row::zeroed());
        difference.resize(kitchen.stride, Row::zeroed());
        let curves: FxHashMap<_, _> =
            self.code.kitchen.curve_names.iter().zip(old.curves()).collect();
        for (index, (name, &new)) in kitchen.curve_names.iter().zip(new.curves()).enumerate() {
            let old = curves
                .get(name)
                .filter(|_| kitchen.stepped != Some(index))
                .map_or(new, |&&old| old);
            kitchen.curves_mut(&mut last)[index] = old;
            kitchen.curves_mut(&mut difference)[index] = old - new;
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
    /// Puts what is left of the old pose on a cooked one. False once there is nothing more to hand over.
    #[cold]
    pub fn touch_up(&self, code: &Code, words: &[u32], pose: &mut [Row]) -> bool {
        let (updates, kitchen) =
            (words[logic::TICK as usize].wrapping_sub(self.tick), &code.kitchen);
        let Some(Blend { time, last, difference }) = &self.blend else { return updates <= 1 };
        let t = ((double(words, logic::TIME) - time) / BLEND_SECONDS).clamp(0.0, 1.0) as f32;
        if t == 0.0 && words[logic::POSE as usize] == record::REST {
            pose.copy_from_slice(last);
        } else {
            let weight = 1.0 - t * t * (3.0 - 2.0 * t);
            kitchen.kernels.add(
                &kitchen.layout,
                pose,
                &Source::pose(difference, 1.0),
                None,
                weight,
            );
            let curves = kitchen.curves_mut(pose).iter_mut().zip(kitchen.curves_of(difference));
            curves.for_each(|(value, difference)| *value += weight * difference);
        }
        t < 1.0 || updates <= 1
    }
}
