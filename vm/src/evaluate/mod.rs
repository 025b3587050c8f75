//! Cooks the recipe that update left, in passes over a few poses that stay in the cache.

mod inertia;
mod joints;
mod kitchen;
mod plan;

use posec_assets::Spare;
use posec_compiler::layout::{logic, record, scratch};
use posec_kernels::Row;

use crate::instance::Parts;
use crate::logic::Recipe;
use crate::workspace::Workspace;

pub use self::joints::Joints;
pub use self::kitchen::{Ingredient, Kitchen, Playable, pose_layout, stride};
pub use self::plan::Plan;

/// Gives the row of the workspace's poses at which the finished one starts.
pub fn cook(parts: &mut Parts, workspace: &mut Workspace) -> usize {
    let code = parts.host.code;
    let Workspace { scratch, poses, plan, spare, .. } = workspace;
    let mut cook = Cook { kitchen: &code.kitchen, poses, plan, spare };
    let last = parts.logic[logic::POSE as usize];
    let base = cook.plan.peel(Recipe(parts.logic), last, &code.rigs);
    let pose = cook.base(parts, scratch, base);
    let stride = code.kitchen.stride;
    while let Some(at) = cook.plan.edits.pop() {
        let recipe = Recipe(parts.logic);
        if recipe.kind(at) == record::RIG {
            cook.rig(parts, scratch, at, pose);
        } else if matches!(recipe.kind(at), record::NOTE | record::INERTIA) {
            cook.touch_up(parts, scratch, at, pose);
        } else {
            let top = code.kitchen.uncooked(recipe, recipe.word(at, record::LAYER_TOP));
            code.kitchen.overlay(
                recipe,
                at,
                top,
                cook.spare,
                &mut cook.poses[pose * stride..][..stride],
            );
        }
    }
    pose * stride
}

struct Cook<'a> {
    kitchen: &'a Kitchen,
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

    /// Does what the record of a layer or an additive pose says, with `top`, to `out`.
    #[inline(always)]
    fn overlay(
        &self,
        recipe: Recipe,
        at: u32,
        top: Ingredient,
        spare: &mut Spare,
        out: &mut [Row],
    ) {
        let mask = self.masks.get(recipe.word(at, record::LAYER_MASK) as usize);
        let mask = mask.and_then(Option::as_ref);
        let weight = f32::from_bits(recipe.word(at, record::WEIGHT));
        let (adds, sources) = (recipe.kind(at) == record::ADD, [self.decoded(top, 1.0, spare)]);
        let Self { kernels, layout, .. } = self;
        match (adds, top) {
            (true, Ingredient::Cooked(top)) if recipe.word(at, 0) & record::IN_MODEL != 0 => {
                kernels.add_in_model(layout, out, top, mask, weight)
            }
            (_, Ingredient::Cooked(top)) if recipe.word(at, 0) & record::IN_MODEL != 0 => {
                kernels.layer_in_model(layout, out, top, mask, weight)
            }
            (true, _) => kernels.add(layout, out, &sources, mask, weight),
            (false, _) => kernels.layer(layout, out, &sources, mask, weight),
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
        match recipe.kind(last) {
            record::SAMPLE => {
                let out = &mut self.poses[..kitchen.stride];
                let only = kitchen.uncooked(recipe, last);
                kitchen.kernels.blend(
                    &kitchen.layout,
                    &[kitchen.decoded(only, 1.0, self.spare)],
                    out,
                );
                if !kitchen.curves.is_empty() {
                    kitchen.blend_curves(out, 0.0, std::iter::once((only, 1.0)));
                }
            }
            record::MIX if recipe.mixed(last).all(|(at, _)| recipe.kind(at) == record::SAMPLE) => {
                self.fill(0, |_| {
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
        self.plan.draw_up(Recipe(parts.logic), last, &parts.host.code.rigs);
        while let Some(at) = self.plan.order.pop() {
            let recipe = Recipe(parts.logic);
            let kind = recipe.kind(at);
            let base = if kind == record::MIX { at } else { recipe.word(at, record::BASE) };
            let pose = self.own(recipe, base);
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
    fn fill<'s, I>(&'s mut self, pose: usize, ingredients: impl Fn(Pantry<'s>) -> I)
    where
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
            kitchen.kernels.blend_all(&kitchen.layout, sources, out);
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
        self.fill(pose, |pantry| {
            pantry.plan.leaves.iter().map(
                #[inline(always)]
                move |&(at, weight)| (pantry.leaf(recipe, at), weight),
            )
        });
        self.plan.release_leaves();
        pose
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
        let (out, pantry, spare) = self.split(base);
        let top = match blended {
            Some(pose) => pantry.pose(pose),
            None => pantry.leaf(recipe, pantry.plan.leaves[0].0),
        };
        pantry.kitchen.overlay(recipe, at, top, spare, out);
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
        words[scratch::RECORD as usize] = at;
        words[scratch::POSE as usize] = self.kitchen.offset(pose);
        parts.run(rig.function, words, bytemuck::cast_slice_mut(self.poses));
        words[others]
            .iter()
            .for_each(|offset| self.plan.free((offset / self.kitchen.offset(1)) as usize));
    }
}
