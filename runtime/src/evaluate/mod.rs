//! Evaluates the recipe that update left, in passes over a few poses that stay in the cache.

mod inertia;
mod plan;
mod workspace;

use posec_ir::layout::{cosmetic, logic, scratch};
use posec_kernels::{Kernels, Mask, Row, Source};
use posec_package::DecodeBuffers;
use posec_package::tables::Rig;

use self::plan::Plan;
pub use self::workspace::Workspace;
use crate::def::{BlendInput, PoseResources};
use crate::fault::Misuse;
use crate::host::Parts;
use crate::profile;
use crate::ragdoll::{Doll, Stage};
use crate::recipe::{Inertializer, Note, Overlay, Recipe, Record, words_within};

/// Evaluates the record `last` in the workspace's poses from row `first` on, and gives the row at which the result starts. The last rigs, as far as
/// they are `spared`, are left undone in the plan's edits.
#[inline]
pub fn recipe(
    parts: &mut Parts,
    workspace: &mut Workspace,
    first: usize,
    last: u32,
    spared: impl Fn(usize) -> bool,
) -> usize {
    let graph = parts.host.graph;
    if let Some(def) = &graph.ragdoll {
        workspace.plan.is_staged =
            Doll::new(graph, def, parts.logic, parts.cosmetic).stage() == Stage::After;
    }
    let recipe = Recipe(parts.logic);
    let base = workspace.plan.peel(recipe, last, &graph.code.rigs);
    if graph.logic.weighs {
        for &at in &workspace.plan.edits {
            if let Record::Inertia(inertializer) = recipe.record(at) {
                inertia::prefetch(parts, inertializer);
            }
        }
    }
    let is_spared =
        |at: &&u32| matches!(recipe.record(**at), Record::Rig(call) if spared(call.rig));
    let left = workspace.plan.edits.iter().take(MOST_SPARED).take_while(is_spared).count();
    first + evaluate_peeled(parts, workspace, first, base, left)
}

fn evaluate_peeled(
    parts: &mut Parts,
    workspace: &mut Workspace,
    first: usize,
    base: u32,
    left: usize,
) -> usize {
    let resources = &parts.host.graph.resources;
    let Workspace { scratch, poses, plan, buffers, .. } = workspace;
    let dropped = resources.dropped_at(parts.logic[logic::LOD as usize]);
    let kernels = dropped.map_or(resources.kernels, |mask| resources.kernels.under(mask));
    let mut evaluator =
        Evaluator { resources, kernels, dropped, poses: &mut poses[first..], plan, buffers };
    let pose = evaluator.base(parts, scratch, base);
    // A run of blends skips the dropped joints, which are put to rest once, after it.
    let mut is_rested = false;
    while evaluator.plan.edits.len() > left
        && let Some(at) = evaluator.plan.edits.pop()
    {
        let recipe = Recipe(parts.logic);
        let record = recipe.record(at);
        profile::record(resources, recipe, at);
        let was_rested = std::mem::replace(&mut is_rested, !matches!(record, Record::Overlay(_)));
        if is_rested && !was_rested {
            evaluator.rest_dropped(pose);
        }
        match record {
            Record::Overlay(overlay) => {
                let top = resources.blend_input(recipe, overlay.top);
                let out = &mut evaluator.poses[pose * resources.stride..][..resources.stride];
                resources.overlay(kernels, overlay, top, evaluator.buffers, out);
            }
            Record::Rig(_) => run_rig(parts, scratch, at, evaluator.poses, resources.offset(pose)),
            Record::Note { note, .. } => evaluator.note(parts, note, pose),
            Record::Inertia(it) => evaluator.inertialize(parts, scratch, (at, it), pose),
            // These are no edits.
            Record::Rest | Record::Sample(_) | Record::Mix(_) => {}
        }
    }
    if !is_rested {
        evaluator.rest_dropped(pose);
    }
    pose * resources.stride
}

/// Runs the rig of a record, on the pose that starts at some word.
#[inline(always)]
pub fn run_rig(parts: &mut Parts, words: &mut [u32], at: u32, poses: &mut [Row], pose: u32) {
    let call = Recipe(parts.logic).rig_call(at);
    let Some(&rig) = parts.host.graph.code.rigs.get(call.rig) else { return malformed(parts) };
    (words[scratch::RECORD as usize], words[scratch::POSE as usize]) = (at, pose);
    let poses = bytemuck::cast_slice_mut(poses);
    if rig.state == 0 {
        parts.run(rig.function, words, poses)
    } else {
        run_with_state(parts, (at, rig), call.state, words, poses)
    }
}

/// Whether a record's state has been moved on already for this update. One that is read both under a ragdoll and beside it is
/// run in both stages.
#[inline(always)]
fn repeats(parts: &mut Parts, at: u32) -> bool {
    let graph = parts.host.graph;
    let has_run = |def| Doll::new(graph, def, parts.logic, parts.cosmetic).note_run(at);
    parts.is_repeat || graph.ragdoll.as_deref().is_some_and(has_run)
}

#[cold]
fn malformed(parts: &mut Parts) {
    parts.host.faults.misuse(Misuse::Malformed, 0);
}

/// The first evaluate of an update moves a rig's state on, and keeps a copy of what that was. Any other runs from the
/// copy, and then puts back the state that the first left.
#[inline(never)]
fn run_with_state(
    parts: &mut Parts,
    (at, rig): (u32, Rig),
    state: u32,
    words: &mut [u32],
    poses: &mut [u32],
) {
    let Some(both) = words_within(parts.cosmetic, state, 2 * rig.state) else {
        return malformed(parts);
    };
    let (start, length) = (both.start, rig.state as usize);
    let (state, earlier) = (start..start + length, start + length..start + 2 * length);
    if !repeats(parts, at) {
        parts.cosmetic.copy_within(state, earlier.start);
        return parts.run(rig.function, words, poses);
    }
    let (words, aside) = words.split_at_mut(words.len() - length);
    aside.copy_from_slice(&parts.cosmetic[state.clone()]);
    parts.cosmetic.copy_within(earlier, start);
    parts.run(rig.function, words, poses);
    parts.cosmetic[state].copy_from_slice(aside);
}

/// The most rigs that an evaluate leaves undone.
pub const MOST_SPARED: usize = 8;

struct Evaluator<'a> {
    resources: &'a PoseResources,
    /// They may skip the joints that are `dropped`.
    kernels: Kernels,
    dropped: Option<&'a Mask>,
    poses: &'a mut [Row],
    plan: &'a mut Plan,
    buffers: &'a mut DecodeBuffers,
}

/// Every pose but the one being written.
#[derive(Clone, Copy)]
struct OtherPoses<'a> {
    resources: &'a PoseResources,
    plan: &'a Plan,
    before: &'a [Row],
    after: &'a [Row],
}

impl<'a> OtherPoses<'a> {
    #[inline(always)]
    fn pose(self, pose: usize) -> BlendInput<'a> {
        let (start, stride) = (pose * self.resources.stride, self.resources.stride);
        let rows = match start.checked_sub(self.before.len() + stride) {
            Some(start) => &self.after[start..],
            None => &self.before[start..],
        };
        BlendInput::Evaluated(&rows[..stride])
    }

    #[inline(always)]
    fn leaf(self, recipe: Recipe, at: u32) -> BlendInput<'a> {
        match self.plan.pose_of(at) {
            Some(pose) => self.pose(pose),
            None => self.resources.blend_input(recipe, at),
        }
    }
}

impl PoseResources {
    #[inline(always)]
    fn dropped_at(&self, lod: u32) -> Option<&Mask> {
        self.dropped.get(lod as usize).or(self.dropped.last())?.as_ref()
    }

    /// The passes for the base of an edit. A layer at its whole weight may replace joints, which then need no blending.
    #[inline(always)]
    fn under(&self, kernels: Kernels, recipe: Recipe, edit: Option<&u32>) -> Kernels {
        match edit.map(|&at| recipe.record(at)) {
            Some(Record::Overlay(Overlay { adds: false, weight: 1.0, mask, .. })) => {
                self.mask(mask).map_or(kernels, |mask| kernels.under(mask))
            }
            _ => kernels,
        }
    }

    /// Does what the record of a layer or an additive pose says, with `top`, to `out`.
    #[inline(always)]
    fn overlay(
        &self,
        kernels: Kernels,
        Overlay { mask, weight, adds, in_model, is_profile, .. }: Overlay,
        top: BlendInput,
        buffers: &mut DecodeBuffers,
        out: &mut [Row],
    ) {
        let (mask, layout) = (self.mask(mask), &*self.layout);
        match (adds, top) {
            (true, BlendInput::Evaluated(top)) if in_model => {
                kernels.add_in_model(layout, out, top, mask, weight)
            }
            (_, BlendInput::Evaluated(top)) if in_model => {
                kernels.layer_in_model(layout, out, top, mask, weight)
            }
            (true, _) => self.with_source(
                top,
                buffers,
                #[inline(always)]
                |top| kernels.add(layout, out, top, mask, weight),
            ),
            (false, _) => self.with_source(
                top,
                buffers,
                #[inline(always)]
                |top| kernels.layer(layout, out, top, mask, weight),
            ),
        }
        if !self.curves.is_empty() && !is_profile {
            let kept = if adds { 1.0 } else { 1.0 - weight };
            self.blend_curves(out, kept, std::iter::once((top, weight)));
        }
    }
}

impl Evaluator<'_> {
    /// Evaluates a record and all that it is made from. One that reads only samples needs no plan.
    #[inline]
    fn base(&mut self, parts: &mut Parts, scratch: &mut [u32], last: u32) -> usize {
        let (resources, recipe) = (self.resources, Recipe(parts.logic));
        let kernels = resources.under(self.kernels, recipe, self.plan.edits.last());
        match recipe.record(last) {
            Record::Rest | Record::Sample(_) => {
                profile::record(resources, recipe, last);
                let out = &mut self.poses[..resources.stride];
                let only = resources.blend_input(recipe, last);
                resources.with_source(
                    only,
                    self.buffers,
                    #[inline(always)]
                    |only| kernels.blend(&resources.layout, std::slice::from_ref(only), out),
                );
                if !resources.curves.is_empty() {
                    resources.blend_curves(out, 0.0, std::iter::once((only, 1.0)));
                }
            }
            Record::Mix(mix) if mix.mixed().all(|(at, _)| recipe.is_leaf(at)) => {
                profile::one_of(resources, recipe, || mix.mixed().map(|it| it.0).collect());
                self.fill(kernels, 0, |_| {
                    mix.mixed().map(
                        #[inline(always)]
                        move |(at, weight)| (resources.blend_input(recipe, at), weight),
                    )
                });
            }
            Record::Mix(_)
            | Record::Overlay(_)
            | Record::Rig(_)
            | Record::Note { .. }
            | Record::Inertia(_) => {
                return self.planned(parts, scratch, last).unwrap_or_else(|| self.give_up(parts));
            }
        }
        0
    }

    /// `None` if the recipe needs more poses than its graph has, or its records overlap. No rig can write to the logic
    /// block, so the recipe stays as it was planned.
    #[inline(never)]
    fn planned(&mut self, parts: &mut Parts, scratch: &mut [u32], last: u32) -> Option<usize> {
        let (resources, code) = (self.resources, &parts.host.graph.code);
        profile::task(resources, profile::Task::Planning);
        let most_poses = (code.other_needs.rows / resources.stride) as u32;
        self.plan.draw_up(Recipe(parts.logic), last, &code.rigs, most_poses)?;
        while let Some(at) = self.plan.order.pop() {
            let recipe = Recipe(parts.logic);
            let record = match recipe.record(at) {
                Record::Note { base, note } => {
                    Record::Note { base: self.plan.base_of(note, base), note }
                }
                record => record,
            };
            let mut start = |base: u32| {
                let pose = self.own(recipe, base);
                profile::record(resources, recipe, at);
                pose
            };
            let pose;
            match record {
                Record::Rest | Record::Sample(_) | Record::Mix(_) => pose = start(at)?,
                Record::Overlay(overlay) => {
                    pose = start(overlay.base)?;
                    self.overlay(recipe, at, overlay, pose)?;
                }
                Record::Rig(call) => {
                    pose = start(call.base)?;
                    self.rig(parts, scratch, at, pose)?;
                }
                Record::Note { base, note } => {
                    pose = start(base)?;
                    self.note(parts, note, pose);
                }
                Record::Inertia(inertializer) => {
                    pose = start(inertializer.base)?;
                    self.inertialize(parts, scratch, (at, inertializer), pose);
                }
            }
            self.plan.evaluated(at, pose);
        }
        self.own(Recipe(parts.logic), last)
    }

    /// Gives the rest pose, in place of a recipe that cannot be evaluated.
    #[cold]
    fn give_up(&mut self, parts: &mut Parts) -> usize {
        self.plan.abandon();
        malformed(parts);
        self.fill(self.kernels, 0, |_| std::iter::once((BlendInput::Rest, 1.0)));
        0
    }

    #[inline]
    fn split(&mut self, pose: usize) -> (&mut [Row], OtherPoses<'_>, &mut DecodeBuffers) {
        let (before, rest) = self.poses.split_at_mut(pose * self.resources.stride);
        let (own, after) = rest.split_at_mut(self.resources.stride);
        (
            own,
            OtherPoses { resources: self.resources, plan: self.plan, before, after },
            self.buffers,
        )
    }

    /// Blends some inputs, whose weights sum to one, into a pose.
    #[inline]
    fn fill<'s, I>(
        &'s mut self,
        kernels: Kernels,
        pose: usize,
        inputs: impl Fn(OtherPoses<'s>) -> I,
    ) where
        I: Iterator<Item = (BlendInput<'s>, f32)>,
    {
        let (out, others, buffers) = self.split(pose);
        let resources = others.resources;
        let sources = inputs(others).map(
            #[inline(always)]
            |(input, weight)| resources.source(input, weight),
        );
        if resources.decodes {
            resources.blend_decoded(&mut inputs(others), buffers, out);
        } else {
            kernels.blend_all(&resources.layout, sources, out);
        }
        if !resources.curves.is_empty() {
            resources.blend_curves(out, 0.0, inputs(others));
        }
    }

    /// A record's result, in a pose that the caller may change and must free.
    #[inline]
    fn own(&mut self, recipe: Recipe, at: u32) -> Option<usize> {
        self.plan.take(at).or_else(|| {
            self.plan.gather(recipe, at);
            self.blend_leaves(recipe)
        })
    }

    fn blend_leaves(&mut self, recipe: Recipe) -> Option<usize> {
        if let [(at, _)] = self.plan.leaves[..]
            && let Some(pose) = self.plan.take(at)
        {
            return Some(pose);
        }
        let pose = self.plan.new_pose()?;
        profile::one_of(self.resources, recipe, || {
            self.plan.leaves.iter().map(|it| it.0).collect()
        });
        self.fill(self.kernels, pose, |others| {
            others.plan.leaves.iter().map(
                #[inline(always)]
                move |&(at, weight)| (others.leaf(recipe, at), weight),
            )
        });
        self.plan.release_leaves();
        self.rest_dropped(pose);
        Some(pose)
    }

    #[inline(always)]
    fn rest_dropped(&mut self, pose: usize) {
        if self.dropped.is_some() {
            let PoseResources { kernels, layout, stride, .. } = self.resources;
            let rest = Source::pose(layout.rest(), 1.0);
            kernels.layer(layout, &mut self.poses[pose * stride..], &rest, self.dropped, 1.0);
        }
    }

    fn inertialize(
        &mut self,
        parts: &mut Parts,
        words: &[u32],
        (at, inertializer): (u32, Inertializer),
        pose: usize,
    ) {
        let (resources, dt) = (self.resources, f32::from_bits(words[scratch::DT as usize]));
        let out = self.split(pose).0;
        let stepped = resources.stepped.map(|index| (index, resources.curves_of(out)[index]));
        let is_repeat = repeats(parts, at);
        inertia::inertialize(parts, inertializer, is_repeat, out, dt)
            .unwrap_or_else(|| malformed(parts));
        stepped.into_iter().for_each(|(index, value)| resources.curves_mut(out)[index] = value);
    }

    /// Does what a note says to a pose.
    fn note(&mut self, parts: &mut Parts, note: Note, pose: usize) {
        let (resources, out) = (self.resources, self.split(pose).0);
        match note {
            Note::Given(at) => match words_within(parts.cosmetic, at, 1 + resources.offset(1)) {
                Some(words) => {
                    if let [1, given @ ..] = &parts.cosmetic[words] {
                        bytemuck::cast_slice_mut(out).copy_from_slice(given);
                    }
                }
                None => malformed(parts),
            },
            Note::Held { state, birth } => {
                let Some(words) = words_within(parts.cosmetic, state, 1 + resources.offset(1))
                else {
                    return malformed(parts);
                };
                let (taken, held) = parts.cosmetic[words].split_at_mut(1);
                match std::mem::replace(&mut taken[0], birth) == birth {
                    true => bytemuck::cast_slice_mut(out).copy_from_slice(held),
                    false => held.copy_from_slice(bytemuck::cast_slice(out)),
                }
            }
            Note::Curve { index, value } => match resources.curves_mut(out).get_mut(index as usize)
            {
                Some(curve) => *curve = value,
                None => malformed(parts),
            },
            Note::Physical { .. } => self.show_ragdoll(parts, pose),
            Note::Motion { .. } | Note::Jump { .. } => {}
        }
    }

    #[inline(never)]
    fn show_ragdoll(&mut self, parts: &mut Parts, pose: usize) {
        let (graph, start) = (parts.host.graph, pose * self.resources.stride);
        let Some(def) = graph.ragdoll.as_deref().filter(|def| start < def.spare_row) else {
            return malformed(parts);
        };
        let (poses, spare) = self.poses.split_at_mut(def.spare_row);
        let mut doll = Doll::new(graph, def, parts.logic, parts.cosmetic);
        let is_shown = doll.show(&mut poses[start..][..self.resources.stride], spare);
        if !is_shown && parts.cosmetic[cosmetic::DT as usize] != 0 {
            parts.host.faults.misuse(Misuse::NoPhysics, 0);
        }
    }

    /// Puts a layer or an additive pose on its base.
    fn overlay(&mut self, recipe: Recipe, at: u32, overlay: Overlay, base: usize) -> Option<()> {
        self.plan.gather(recipe, overlay.top);
        let needs_blending = self.plan.leaves.len() != 1 || overlay.in_model;
        let blended = if needs_blending { Some(self.blend_leaves(recipe)?) } else { None };
        profile::record(self.resources, recipe, at);
        let kernels = self.kernels;
        let (out, others, buffers) = self.split(base);
        let top = match blended {
            Some(pose) => others.pose(pose),
            None => others.leaf(recipe, others.plan.leaves[0].0),
        };
        others.resources.overlay(kernels, overlay, top, buffers, out);
        self.rest_dropped(base);
        match blended {
            Some(pose) => self.plan.free(pose),
            None => self.plan.release_leaves(),
        }
        Some(())
    }

    #[inline(always)]
    fn rig(&mut self, parts: &mut Parts, words: &mut [u32], at: u32, pose: usize) -> Option<()> {
        let (resources, recipe) = (self.resources, Recipe(parts.logic));
        let call = recipe.rig_call(at);
        let rig = parts.host.graph.code.rigs.get(call.rig)?;
        let offsets = &mut words[rig.poses_at as usize..][..rig.poses as usize];
        for (other, offset) in call.others(rig.poses).zip(&mut *offsets) {
            *offset = resources.offset(self.own(recipe, other)?);
        }
        // The rig may write over these words, and nothing takes a pose while it runs.
        offsets.iter().for_each(|offset| self.plan.free((offset / resources.offset(1)) as usize));
        profile::record(resources, recipe, at);
        run_rig(parts, words, at, self.poses, resources.offset(pose));
        Some(())
    }
}
