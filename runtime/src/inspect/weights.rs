//! Each clip's share of the pose, bone by bone. The weights that logic uses will not do: there a masked
//! layer leaves its base at full weight, so a pose that is on both sides of one counts twice.

use std::collections::BTreeMap;

use posec_ir::layout::{logic, record};
use posec_kernels::{JointId, Source, Transform};

use crate::Instance;
use crate::def::GraphDef;
use crate::logic::in_step_time;
use crate::logic::sync::Group;
use crate::recipe::{Inertializer, Overlay, Recipe, Record};

/// A clip in the last update's pose.
pub struct ClipWeight<'a> {
    /// Its index among the program's clips.
    pub index: u32,
    pub name: &'a str,
    /// Its greatest share of a bone, and its least, among the bones that it has a share in.
    pub weight: f32,
    pub least: f32,
    /// How many of those there are.
    pub bones: usize,
    pub time: f32,
}

/// In the order that the script plays them. A bone's shares add up to one, but for the rest pose's and
/// for additives, which leave their base as it is.
pub fn weights(instance: &Instance) -> Vec<ClipWeight<'_>> {
    let (graph, recipe) = (&*instance.graph, Recipe(super::logic(instance)));
    let clip = |(at, mut shares): (u32, Vec<f32>)| {
        shares.retain(|&share| share > 0.0);
        let (handle, time) = time_of(graph, recipe, at)?;
        Some(ClipWeight {
            index: handle - 1,
            name: &graph.program.clips[handle as usize - 1].name,
            weight: shares.iter().copied().reduce(f32::max)?,
            least: shares.iter().copied().reduce(f32::min)?,
            bones: shares.len(),
            time: time as f32,
        })
    };
    let joints = Vec::from_iter(0..graph.resources.layout.joints());
    Shares::of(graph, recipe, &joints).leaves.into_iter().rev().filter_map(clip).collect()
}

/// The handle of a sample's clip, and the time within it that is shown. `None` if it shows the rest pose.
pub(super) fn time_of(graph: &GraphDef, recipe: Recipe, at: u32) -> Option<(u32, f64)> {
    let handle = recipe.sample(at).clip();
    let notes = graph.clip_metadata(handle).filter(|_| at != record::REST)?;
    let time = match Group::of(recipe, at) {
        Some(group) => in_step_time(recipe, at, notes, group.phase()),
        None => recipe.sample(at).time().into(),
    };
    let time = match recipe.sample(at).loops() && notes.duration > 0.0 {
        true => time.rem_euclid(notes.duration),
        false => time.clamp(0.0, notes.duration),
    };
    Some((handle, time))
}

/// What a recipe makes some joints from.
pub(super) struct Shares {
    /// The place of each sample and of the rest pose, and its share of each joint, the last first.
    pub leaves: Vec<(u32, Vec<f32>)>,
    /// The seconds over which an inertializer will hide a jump that came in this update, or zero.
    pub inertializes: f32,
}

impl Shares {
    pub fn of(graph: &GraphDef, recipe: Recipe, joints: &[usize]) -> Self {
        let count = joints.len();
        // By a pose, and whether it is added to another.
        let mut pending = BTreeMap::from([((recipe.result(), false), vec![1.0; count])]);
        let mut found = Self { leaves: Vec::new(), inertializes: 0.0 };
        // A record lies after those that it is made from, so all that use it have given their share by now.
        while let Some(((at, is_added), shares)) = pending.pop_last() {
            let mut give = |pose: u32, is_added: bool, part: &dyn Fn(usize) -> f32| {
                let sums = pending.entry((pose, is_added)).or_insert_with(|| vec![0.0; count]);
                (0..count).for_each(|joint| sums[joint] += shares[joint] * part(joint));
            };
            match recipe.record(at) {
                // Where it is added, it stands for no change.
                Record::Rest if is_added => {}
                Record::Rest | Record::Sample(_) => found.leaves.push((at, shares)),
                Record::Mix(mix) => {
                    mix.mixed().for_each(|(pose, weight)| give(pose, is_added, &|_| weight))
                }
                Record::Overlay(overlay) => {
                    let cover = cover(graph, overlay, joints);
                    give(overlay.base, is_added, &|joint| {
                        if overlay.adds { 1.0 } else { 1.0 - cover[joint] }
                    });
                    give(overlay.top, is_added || overlay.adds, &|joint| cover[joint]);
                }
                Record::Rig(call) => give(call.base, is_added, &|_| 1.0),
                Record::Note { base, .. } => give(base, is_added, &|_| 1.0),
                Record::Inertia(Inertializer { base, jumped, seconds, .. }) => {
                    let has_jumped = jumped == recipe.word(0, logic::TICK) && seconds > record::CUT;
                    if has_jumped && shares.iter().any(|&share| share > 0.0) {
                        found.inertializes = found.inertializes.max(seconds);
                    }
                    give(base, is_added, &|_| 1.0);
                }
            }
        }
        found
    }
}

/// How much of each of some joints a layer or an additive takes. A mask is kept only in the kernels' form, so this
/// has them layer a move of one over none.
fn cover(graph: &GraphDef, Overlay { mask, weight, .. }: Overlay, joints: &[usize]) -> Vec<f32> {
    let (resources, layout) = (&graph.resources, &graph.resources.layout);
    let joints = || joints.iter().map(|&joint| JointId(joint as u16));
    let (mut base, mut top) = (layout.identity().to_vec(), layout.identity().to_vec());
    let moved = Transform { position: [1.0; 3], ..Transform::IDENTITY };
    joints().for_each(|joint| layout.set(&mut top, joint, moved));
    let mask = resources.mask(mask);
    resources.kernels.layer(layout, &mut base, &Source::pose(&top, 1.0), mask, weight);
    joints().map(|joint| layout.get(&base, joint).position[0]).collect()
}
