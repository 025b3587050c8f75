//! What a graph's recipes are cooked from: its clips, its masks, and the layout of its poses.

use std::sync::Arc;

use posec_compiler::layout::{PoseLayout, record, sample, sync};
use posec_kernels::{Channel, JointId, Kernels, Layout, Mask, PackedClip, Row, Source};

use crate::logic::{Notes, Recipe, in_step_time};

const ROW: usize = size_of::<Row>() / size_of::<f32>();

#[derive(Clone)]
pub struct Kitchen {
    pub kernels: Kernels,
    pub layout: Arc<Layout>,
    /// The rows of a pose: its joints', then its curves'.
    pub stride: usize,
    /// By handle. It has only those that the graph can play.
    pub clips: Vec<Option<Arc<Playable>>>,
    /// By handle. The full body needs none.
    pub masks: Vec<Option<Mask>>,
    /// Each curve's default.
    pub curves: Vec<f32>,
    pub curve_names: Arc<[String]>,
}

pub struct Playable {
    /// A server has none.
    pub joints: Option<PackedClip>,
    pub duration: f32,
    pub additive: bool,
    /// The index of each curve that it has, and its keys.
    pub curves: Vec<(usize, Vec<(f32, f32)>)>,
    pub notes: Notes,
}

/// Something that a pass reads directly. What makes one, or a [`Source`] of it, is always inlined:
/// returned through memory, it would be read in wider pieces than it was written, which stalls.
#[derive(Clone, Copy)]
pub enum Ingredient<'a> {
    Rest,
    Sample(&'a Playable, f32),
    Cooked(&'a [Row]),
}

/// How the poses of a layout lie, with some curves after their joints.
pub fn pose_layout(layout: &Layout, curves: usize) -> PoseLayout {
    let channels = [
        (Channel::Position, 3),
        (Channel::Rotation, 4),
        (Channel::Scale, if layout.scaled() { 3 } else { 0 }),
    ];
    let joint = |joint| {
        channels.map(|(channel, lanes)| {
            (0..lanes)
                .map(|lane| layout.offset(JointId(joint as u16), channel, lane) as u32)
                .collect()
        })
    };
    PoseLayout {
        joints: (0..layout.joints()).map(joint).collect(),
        curves: (layout.rows() * ROW) as u32,
        words: (stride(layout, curves) * ROW) as u32,
        inertia: super::inertia::words(stride(layout, curves)),
    }
}

pub fn stride(layout: &Layout, curves: usize) -> usize {
    layout.rows() + curves.div_ceil(ROW)
}

impl Kitchen {
    #[inline]
    pub fn clip(&self, handle: u32) -> Option<&Playable> {
        self.clips.get(handle as usize)?.as_deref()
    }

    /// Where a pose starts in the space of poses, in words.
    pub fn offset(&self, pose: usize) -> u32 {
        (pose * self.stride * ROW) as u32
    }

    /// What a sample's record stands for.
    #[inline(always)]
    pub fn sample(&self, recipe: Recipe, at: u32) -> Ingredient<'_> {
        let Some(clip) = self.clip(recipe.word(at, record::SAMPLE_CLIP)) else {
            return Ingredient::Rest;
        };
        if recipe.is(at, sample::IN_STEP) {
            return Ingredient::Sample(clip, time_in_step(recipe, at, &clip.notes));
        }
        let time = recipe.float(at, record::SAMPLE_TO);
        let wraps = !(0.0..=clip.duration).contains(&time)
            && recipe.is(at, sample::LOOPS)
            && clip.duration > 0.0;
        Ingredient::Sample(clip, if wraps { time.rem_euclid(clip.duration) } else { time })
    }

    #[inline(always)]
    pub fn source<'a>(&'a self, ingredient: Ingredient<'a>, weight: f32) -> Source<'a> {
        match ingredient {
            Ingredient::Rest => Source::pose(self.layout.rest(), weight),
            Ingredient::Sample(clip, time) => match &clip.joints {
                Some(joints) => Source::clip(joints, time, weight),
                None => Source::NONE,
            },
            Ingredient::Cooked(pose) => Source::pose(pose, weight),
        }
    }

    pub fn curves_of<'a>(&self, pose: &'a [Row]) -> &'a [f32] {
        &bytemuck::cast_slice(&pose[self.layout.rows()..])[..self.curves.len()]
    }

    pub fn curves_mut<'a>(&self, pose: &'a mut [Row]) -> &'a mut [f32] {
        &mut bytemuck::cast_slice_mut(&mut pose[self.layout.rows()..])[..self.curves.len()]
    }

    /// Makes a pose's curves a share of what they were, plus the weighted curves of some ingredients.
    pub fn blend_curves<'a>(
        &self,
        pose: &mut [Row],
        kept: f32,
        ingredients: impl Iterator<Item = (Ingredient<'a>, f32)>,
    ) {
        let curves = self.curves_mut(pose);
        // A pose that is not kept at all may hold anything.
        curves.iter_mut().for_each(|value| *value = if kept > 0.0 { *value * kept } else { 0.0 });
        for (ingredient, weight) in ingredients {
            for (index, value) in curves.iter_mut().enumerate() {
                *value += weight
                    * match ingredient {
                        Ingredient::Rest => self.curves[index],
                        Ingredient::Cooked(pose) => self.curves_of(pose)[index],
                        Ingredient::Sample(clip, time) => self.curve_at(clip, index, time),
                    };
            }
        }
    }

    pub fn curve_at(&self, clip: &Playable, curve: usize, time: f32) -> f32 {
        match clip.curves.binary_search_by_key(&curve, |keyed| keyed.0) {
            Ok(index) => value_at(&clip.curves[index].1, time.clamp(0.0, clip.duration)),
            Err(_) if clip.additive => 0.0,
            Err(_) => self.curves[curve],
        }
    }
}

fn time_in_step(recipe: Recipe, at: u32, clip: &Notes) -> f32 {
    let time = in_step_time(recipe, at, clip, sync::PHASE);
    let wraps = recipe.is(at, sample::LOOPS) && clip.duration > 0.0;
    (if wraps { time - (time / clip.duration).floor() * clip.duration } else { time }) as f32
}

/// Straight lines between keys, and level before the first and after the last.
fn value_at(keys: &[(f32, f32)], time: f32) -> f32 {
    let next = keys.partition_point(|key| key.0 <= time);
    let (before, after) = (keys[next.saturating_sub(1)], keys[next.min(keys.len() - 1)]);
    if after.0 > before.0 {
        before.1 + (after.1 - before.1) * ((time - before.0) / (after.0 - before.0))
    } else {
        before.1
    }
}
