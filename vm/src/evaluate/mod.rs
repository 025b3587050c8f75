//! Cooks the recipe that update left, in passes over a few poses that stay in the cache.

pub mod inertia;
mod joints;
mod kitchen;
mod lanes;
mod plan;

use posec_assets::Spare;
use posec_compiler::layout::{logic, record, scratch};
use posec_compiler::specialise::Rig;
use posec_kernels::{Kernels, Mask, Row, Source};

use crate::instance::Parts;
use crate::logic::Recipe;
use crate::profile;
use crate::workspace::Workspace;

pub use self::joints::Joints;
pub use self::kitchen::{Ingredient, Kitchen, Playable, pose_layout, stride};
pub use self::lanes::{LANES, Lane, WideRig};
pub use self::plan::Plan;

/// Cooks in the workspace's poses from row `first` on, and gives the row at which the result starts. The last rigs, as far as
/// they are `spared`, are left undone in the plan's edits.
#[inline]
pub fn cook(
    parts: &mut Parts,
    workspace: &mut Workspace,
    first: usize,
    spared: impl Fn(usize) -> bool,
) -> usize {
    let (code, recipe) = (parts.host.code, Recipe(parts.logic));
    let base = workspace.plan.peel(recipe, parts.logic[logic::POSE as usize], &code.rigs);
    if code.weighs {
        let edits = workspace.plan.edits.iter().filter(|&&at| recipe.kind(at) == record::INERTIA);
        edits.for_each(|&at| inertia::prefetch(parts, at));
    }
    let is_spared = |at: &&u32| recipe.kind(**at) == record::RIG && spared(recipe.number(**at));
    let left = workspace.plan.edits.iter().take(MOST_SPARED).take_while(is_spared).count();
    first + cook_peeled(parts, workspace, first, base, left)
}

fn cook_peeled(
    parts: &mut Parts,
    workspace: &mut Workspace,
    first: usize,
    base: u32,
    left: usize,
) -> usize {
    let kitchen = &parts.host.code.kitchen;
    let Workspace { scratch, poses, plan, spare, .. } = workspace;
    let dropped = kitchen.dropped_at(parts.logic[logic::LOD as usize]);
    let kernels = dropped.map_or(kitchen.kernels, |mask| kitchen.kernels.under(mask));
    let mut cook = Cook { kitchen, kernels, dropped, poses: &mut poses[first..], plan, spare };
    let pose = cook.base(parts, scratch, base);
    // A run of blends skips the dropped joints, which are put to rest once, after it.
    let mut is_rested = false;
    while cook.plan.edits.len() > left
        && let Some(at) = cook.plan.edits.pop()
    {
        let recipe = Recipe(parts.logic);
        let (kind, was_rested) = (recipe.kind(at), is_rested);
        profile::record(kitchen, recipe, at);
        is_rested = !matches!(kind, record::LAYER | record::ADD);
        if is_rested && !was_rested {
            cook.rest_dropped(pose);
        }
        if kind == record::RIG {
            run_rig(parts, scratch, at, cook.poses, kitchen.offset(pose));
        } else if is_rested {
            cook.touch_up(parts, scratch, at, pose);
        } else {
            let top = kitchen.uncooked(recipe, recipe.word(at, record::LAYER_TOP));
            let out = &mut cook.poses[pose * kitchen.stride..][..kitchen.stride];
            kitchen.overlay(kernels, recipe, at, top, cook.spare, out);
        }
    }
    if !is_rested {
        cook.rest_dropped(pose);
    }
    pose * kitchen.stride
}

/// Runs the rig of a record, on the pose that starts at some word.
#[inline(always)]
pub fn run_rig(parts: &mut Parts, words: &mut [u32], at: u32, poses: &mut [Row], pose: u32) {
    let rig = parts.host.code.rigs[Recipe(parts.logic).number(at)];
    (words[scratch::RECORD as usize], words[scratch::POSE as usize]) = (at, pose);
    let poses = bytemuck::cast_slice_mut(poses);
    if rig.state == 0 {
        parts.run(rig.function, words, poses)
    } else {
        run_with_state(parts, rig, at, words, poses)
    }
}

/// The first evaluate of an update moves a rig's state on, and keeps a copy of what that was. Any other runs from the
/// copy, and then puts back the state that the first left.
#[inline(never)]
fn run_with_state(parts: &mut Parts, rig: Rig, at: u32, words: &mut [u32], poses: &mut [u32]) {
    let (start, length) =
        (Recipe(parts.logic).word(at, record::STATE) as usize, rig.state as usize);
    let (state, earlier) = (start..start + length, start + length..start + 2 * length);
    if !parts.is_repeat {
        parts.cosmetic.copy_within(state, earlier.start);
        return parts.run(rig.function, words, poses);
    }
    let (words, aside) = words.split_at_mut(words.len() - length);
    aside.copy_from_slice(&parts.cosmetic[state.clone()]);
    parts.cosmetic.copy_within(earlier, start);
    parts.run(rig.function, words, poses);
    parts.cosmetic[state].copy_from_slice(aside);
}

/// The most rigs that a cook leaves undone.
pub const MOST_SPARED: usize = 8;

struct Cook<'a> {
    kitchen: &'a Kitchen,
    /// They may skip the joints that are `dropped`.
    kernels: Kernels,
    dropped: Option<&'a Mask>,
    poses: &'a mut [Row],
    plan: &'a mut Plan,
    spare: &'a mut Spare,
}

/// Every pose but the one being written.
#[derive(Clone, Copy)]
struct Pantry<'a> {
    kitchen: &'a Kitchen,
    plan: &'a Plan,
    before: &'a [Row],
    after: &'a [Row],
}

impl<'a> Pantry<'a> {
    #[inline(always)]
    fn pose(self, pose: usize) -> Ingredient<'a> {
        let (start, stride) = (pose * self.kitchen.stride, self.kitchen.stride);
        let rows = match start.checked_sub(self.before.len() + stride) {
            Some(start) => &self.after[start..],
            None => &self.before[start..],
        };
        Ingredient::Cooked(&rows[..stride])
    }

    #[inline(always)]
    fn leaf(self, recipe: Recipe, at: u32) -> Ingredient<'a> {
        match self.plan.pose_of(at) {
            Some(pose) => self.pose(pose),
            None => self.kitchen.uncooked(recipe, at),
        }
    }
}

impl Kitchen {
    #[inline(always)]
    pub fn uncooked(&self, recipe: Recipe, at: u32) -> Ingredient<'_> {
        if at == record::REST { Ingredient::Rest } else { self.sample(recipe, at) }
    }

    #[inline(always)]
    fn mask(&self, recipe: Recipe, at: u32) -> Option<&Mask> {
        self.masks.get(recipe.word(at, record::LAYER_MASK) as usize)?.as_ref()
    }

    #[inline(always)]
    fn dropped_at(&self, lod: u32) -> Option<&Mask> {
        self.dropped.get(lod as usize).or(self.dropped.last())?.as_ref()
    }

    /// The passes for the base of an edit. A layer at its whole weight may replace joints, which then need no blending.
    #[inline(always)]
    fn under(&self, kernels: Kernels, recipe: Recipe, edit: Option<&u32>) -> Kernels {
        let covers = |at: &&u32| {
            recipe.kind(**at) == record::LAYER && recipe.float(**at, record::WEIGHT) == 1.0
        };
        let mask = edit.filter(covers).and_then(|&at| self.mask(recipe, at));
        mask.map_or(kernels, |mask| kernels.under(mask))
    }

    /// Does what the record of a layer or an additive pose says, with `top`, to `out`.
    #[inline(always)]
    fn overlay(
        &self,
        kernels: Kernels,
        recipe: Recipe,
        at: u32,
        top: Ingredient,
        spare: &mut Spare,
        out: &mut [Row],
    ) {
        let (mask, weight) = (self.mask(recipe, at), recipe.float(at, record::WEIGHT));
        let adds = recipe.kind(at) == record::ADD;
        let layout = &*self.layout;
        match (adds, top) {
            (true, Ingredient::Cooked(top)) if recipe.word(at, 0) & record::IN_MODEL != 0 => {
                kernels.add_in_model(layout, out, top, mask, weight)
            }
            (_, Ingredient::Cooked(top)) if recipe.word(at, 0) & record::IN_MODEL != 0 => {
                kernels.layer_in_model(layout, out, top, mask, weight)
            }
            (true, _) => self.with_source(
                top,
                spare,
                #[inline(always)]
                |top| kernels.add(layout, out, top, mask, weight),
            ),
            (false, _) => self.with_source(
                top,
                spare,
                #[inline(always)]
                |top| kernels.layer(layout, out, top, mask, weight),
            ),
        }
        if !self.curves.is_empty() {
            let kept = if adds { 1.0 } else { 1.0 - weight };
            self.blend_curves(out, kept, std::iter::once((top, weight)));
        }
    }
}

impl Cook<'_> {
    /// Cooks a record and all that it is made from. One that reads only samples needs no plan.
    #[inline]
    fn base(&mut self, parts: &mut Parts, scratch: &mut [u32], last: u32) -> usize {
        let (kitchen, recipe) = (self.kitchen, Recipe(parts.logic));
        let kernels = kitchen.under(self.kernels, recipe, self.plan.edits.last());
        match recipe.kind(last) {
            record::SAMPLE => {
                profile::record(kitchen, recipe, last);
                let out = &mut self.poses[..kitchen.stride];
                let only = kitchen.uncooked(recipe, last);
                kitchen.with_source(
                    only,
                    self.spare,
                    #[inline(always)]
                    |only| kernels.blend(&kitchen.layout, std::slice::from_ref(only), out),
                );
                if !kitchen.curves.is_empty() {
                    kitchen.blend_curves(out, 0.0, std::iter::once((only, 1.0)));
                }
            }
            record::MIX if recipe.mixed(last).all(|(at, _)| recipe.kind(at) == record::SAMPLE) => {
                profile::one_of(kitchen, recipe, || recipe.mixed(last).map(|it| it.0).collect());
                self.fill(kernels, 0, |_| {
                    recipe.mixed(last).map(
                        #[inline(always)]
                        move |(at, weight)| (kitchen.uncooked(recipe, at), weight),
                    )
                });
            }
            _ => return self.planned(parts, scratch, last),
        }
        0
    }

    #[inline(never)]
    fn planned(&mut self, parts: &mut Parts, scratch: &mut [u32], last: u32) -> usize {
        profile::task(self.kitchen, profile::Task::Planning);
        self.plan.draw_up(Recipe(parts.logic), last, &parts.host.code.rigs);
        while let Some(at) = self.plan.order.pop() {
            let recipe = Recipe(parts.logic);
            let kind = recipe.kind(at);
            let base = if kind == record::MIX { at } else { recipe.word(at, record::BASE) };
            let pose = self.own(recipe, base);
            profile::record(self.kitchen, recipe, at);
            match kind {
                record::MIX => {}
                record::RIG => self.rig(parts, scratch, at, pose),
                record::NOTE | record::INERTIA => self.touch_up(parts, scratch, at, pose),
                _ => self.overlay(recipe, at, pose),
            }
            self.plan.cooked(at, pose);
        }
        self.own(Recipe(parts.logic), last)
    }

    #[inline]
    fn split(&mut self, pose: usize) -> (&mut [Row], Pantry<'_>, &mut Spare) {
        let (before, rest) = self.poses.split_at_mut(pose * self.kitchen.stride);
        let (own, after) = rest.split_at_mut(self.kitchen.stride);
        (own, Pantry { kitchen: self.kitchen, plan: self.plan, before, after }, self.spare)
    }

    /// Blends some ingredients, whose weights sum to one, into a pose.
    #[inline]
    fn fill<'s, I>(
        &'s mut self,
        kernels: Kernels,
        pose: usize,
        ingredients: impl Fn(Pantry<'s>) -> I,
    ) where
        I: Iterator<Item = (Ingredient<'s>, f32)>,
    {
        let (out, pantry, spare) = self.split(pose);
        let kitchen = pantry.kitchen;
        let sources = ingredients(pantry).map(
            #[inline(always)]
            |(ingredient, weight)| kitchen.source(ingredient, weight),
        );
        if kitchen.decodes {
            kitchen.blend_decoded(&mut ingredients(pantry), spare, out);
        } else {
            kernels.blend_all(&kitchen.layout, sources, out);
        }
        if !kitchen.curves.is_empty() {
            kitchen.blend_curves(out, 0.0, ingredients(pantry));
        }
    }

    /// A record's result, in a pose that the caller may change and must free.
    #[inline]
    fn own(&mut self, recipe: Recipe, at: u32) -> usize {
        self.plan.take(at).unwrap_or_else(|| {
            self.plan.gather(recipe, at);
            self.blend_leaves(recipe)
        })
    }

    fn blend_leaves(&mut self, recipe: Recipe) -> usize {
        if let [(at, _)] = self.plan.leaves[..]
            && let Some(pose) = self.plan.take(at)
        {
            return pose;
        }
        let pose = self.plan.new_pose();
        profile::one_of(self.kitchen, recipe, || self.plan.leaves.iter().map(|it| it.0).collect());
        self.fill(self.kernels, pose, |pantry| {
            pantry.plan.leaves.iter().map(
                #[inline(always)]
                move |&(at, weight)| (pantry.leaf(recipe, at), weight),
            )
        });
        self.plan.release_leaves();
        self.rest_dropped(pose);
        pose
    }

    #[inline(always)]
    fn rest_dropped(&mut self, pose: usize) {
        if self.dropped.is_some() {
            let Kitchen { kernels, layout, stride, .. } = self.kitchen;
            let rest = Source::pose(layout.rest(), 1.0);
            kernels.layer(layout, &mut self.poses[pose * stride..], &rest, self.dropped, 1.0);
        }
    }

    /// Does what a note or an inertializer says to a pose.
    fn touch_up(&mut self, parts: &mut Parts, words: &[u32], at: u32, pose: usize) {
        let (recipe, rows) = (Recipe(parts.logic), self.kitchen.layout.rows());
        let (out, pantry, _) = self.split(pose);
        if recipe.kind(at) == record::INERTIA {
            let kitchen = pantry.kitchen;
            let stepped = kitchen.stepped.map(|index| (index, kitchen.curves_of(out)[index]));
            inertia::inertialize(parts, at, out, f32::from_bits(words[scratch::DT as usize]));
            stepped.into_iter().for_each(|(index, value)| kitchen.curves_mut(out)[index] = value);
        } else if recipe.number(at) == record::GIVEN as usize {
            if let [1, given @ ..] =
                &parts.cosmetic[recipe.word(at, record::NOTE_VALUES) as usize..]
            {
                let out: &mut [u32] = bytemuck::cast_slice_mut(out);
                out.copy_from_slice(&given[..out.len()]);
            }
        } else if let Some(curve) = recipe.number(at).checked_sub(record::CURVE as usize) {
            bytemuck::cast_slice_mut(&mut out[rows..])[curve] =
                recipe.word(at, record::NOTE_VALUES);
        }
    }

    /// Puts a layer or an additive pose on its base.
    fn overlay(&mut self, recipe: Recipe, at: u32, base: usize) {
        self.plan.gather(recipe, recipe.word(at, record::LAYER_TOP));
        let in_model = recipe.word(at, 0) & record::IN_MODEL != 0;
        let blended = (self.plan.leaves.len() > 1 || in_model).then(|| self.blend_leaves(recipe));
        profile::record(self.kitchen, recipe, at);
        let kernels = self.kernels;
        let (out, pantry, spare) = self.split(base);
        let top = match blended {
            Some(pose) => pantry.pose(pose),
            None => pantry.leaf(recipe, pantry.plan.leaves[0].0),
        };
        pantry.kitchen.overlay(kernels, recipe, at, top, spare, out);
        self.rest_dropped(base);
        match blended {
            Some(pose) => self.plan.free(pose),
            None => self.plan.release_leaves(),
        }
    }

    #[inline(always)]
    fn rig(&mut self, parts: &mut Parts, words: &mut [u32], at: u32, pose: usize) {
        let recipe = Recipe(parts.logic);
        let rig = parts.host.code.rigs[recipe.number(at)];
        let others = rig.poses_at as usize..(rig.poses_at + rig.poses) as usize;
        for (field, word) in (record::RIG_POSES..).zip(&mut words[others.clone()]) {
            let other = self.own(recipe, recipe.word(at, field));
            *word = self.kitchen.offset(other);
        }
        profile::record(self.kitchen, recipe, at);
        run_rig(parts, words, at, self.poses, self.kitchen.offset(pose));
        words[others]
            .iter()
            .for_each(|offset| self.plan.free((offset / self.kitchen.offset(1)) as usize));
    }
}
