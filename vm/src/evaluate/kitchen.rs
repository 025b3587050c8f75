//! What a graph's recipes are cooked from: its clips, its masks, and the layout of its poses.

use std::sync::Arc;

use posec_assets::retarget::{Build, Retarget};
use posec_assets::{PackedCurve, Spare};
use posec_compiler::layout::{PoseLayout, record, sample};
use posec_kernels::{Channel, JointId, Kernels, Layout, Mask, PackedClip, Row, Source};

use super::Joints;
use crate::logic::sync::Group;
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
    /// Whether any of them is in a codec that the passes cannot read straight from.
    pub decodes: bool,
    /// By handle. The full body needs none.
    pub masks: Vec<Option<Mask>>,
    /// By level of detail, the joints that stay at rest. Later levels are as the last.
    pub dropped: Vec<Option<Mask>>,
    pub profiled: bool,
    /// Each curve's default.
    pub curves: Vec<f32>,
    pub curve_names: Arc<[String]>,
    /// The curve that never blends.
    pub stepped: Option<usize>,
}

pub struct Playable {
    /// A server has none, nor has a clip of curves alone.
    pub joints: Option<Arc<Joints>>,
    /// The same, a step nearer, if they are in the fast codec and of the graph's own skeleton.
    pub fast: Option<PackedClip>,
    /// What they go through, if they are of another.
    pub retarget: Option<(Arc<Retarget>, Build)>,
    pub duration: f32,
    pub additive: bool,
    /// The index of each curve that it has, in order.
    pub curves: Vec<(usize, PackedCurve)>,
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

    /// Whether a pose of the same joints means the same to both.
    pub fn lies_as(&self, other: &Self) -> bool {
        self.layout.scaled() == other.layout.scaled() && self.curve_names == other.curve_names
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
            let phase = Group::new(recipe, recipe.word(at, record::SAMPLE_SOURCE)).phase();
            return Ingredient::Sample(clip, self.time_in_step(recipe, at, &clip.notes, phase));
        }
        let time = recipe.float(at, record::SAMPLE_TO) + self.lead();
        let wraps = !(0.0..=clip.duration).contains(&time)
            && recipe.is(at, sample::LOOPS)
            && clip.duration > 0.0;
        Ingredient::Sample(clip, if wraps { time.rem_euclid(clip.duration) } else { time })
    }

    #[inline(always)]
    fn lead(&self) -> f32 {
        if self.stepped.is_some() { CELL_LEAD } else { 0.0 }
    }

    /// The time to show of a sample that is in step, at some phase.
    pub fn time_in_step(&self, recipe: Recipe, at: u32, clip: &Notes, phase: f64) -> f32 {
        let time = in_step_time(recipe, at, clip, phase) + f64::from(self.lead());
        let wraps = recipe.is(at, sample::LOOPS) && clip.duration > 0.0;
        (if wraps { time - (time / clip.duration).floor() * clip.duration } else { time }) as f32
    }

    /// For an ingredient that needs no decoding.
    #[inline(always)]
    pub fn source<'a>(&'a self, ingredient: Ingredient<'a>, weight: f32) -> Source<'a> {
        match ingredient {
            Ingredient::Rest => Source::pose(self.layout.rest(), weight),
            Ingredient::Sample(clip, time) => match &clip.fast {
                Some(joints) => Source::clip(joints, time, weight),
                None => Source::pose(self.layout.identity(), weight),
            },
            Ingredient::Cooked(pose) => Source::pose(pose, weight),
        }
    }

    /// Lends any ingredient as a source. The usual kind has a path of its own, on which it is never copied.
    #[inline(always)]
    pub fn with_source(
        &self,
        ingredient: Ingredient,
        spare: &mut Spare,
        pass: impl FnOnce(&Source),
    ) {
        match ingredient {
            Ingredient::Sample(Playable { fast: Some(joints), .. }, time) => {
                pass(&Source::clip(joints, time, 1.0))
            }
            _ => pass(&self.decoded(ingredient, 1.0, spare)),
        }
    }

    #[inline(never)]
    fn decoded<'a>(
        &'a self,
        ingredient: Ingredient<'a>,
        weight: f32,
        spare: &'a mut Spare,
    ) -> Source<'a> {
        match ingredient {
            Ingredient::Sample(clip @ Playable { fast: None, joints: Some(joints), .. }, time) => {
                let Some((retarget, build)) = &clip.retarget else {
                    return joints.source((self.kernels, &self.layout), time, weight, spare);
                };
                joints.decode((self.kernels, retarget.source_layout(&self.layout)), time, spare);
                Source::pose(
                    retarget.play(
                        (self.kernels, &self.layout),
                        (build, time, clip.additive),
                        spare,
                    ),
                    weight,
                )
            }
            _ => self.source(ingredient, weight),
        }
    }

    /// Blends ingredients one at a time, as each may need the spare pose.
    #[inline(never)]
    pub fn blend_decoded<'a>(
        &self,
        ingredients: &mut dyn Iterator<Item = (Ingredient<'a>, f32)>,
        spare: &mut Spare,
        out: &mut [Row],
    ) {
        let (mut earlier, mut next) = (0.0, ingredients.next().or(Some((Ingredient::Rest, 1.0))));
        while let Some((ingredient, weight)) = next {
            next = ingredients.next();
            let sources = [self.decoded(ingredient, weight, spare)];
            earlier = self.kernels.blend_part(&self.layout, &sources, earlier, next.is_none(), out);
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
        let mut heaviest = self.stepped.map(|index| (index, kept, curves[index]));
        // A pose that is not kept at all may hold anything.
        curves.iter_mut().for_each(|value| *value = if kept > 0.0 { *value * kept } else { 0.0 });
        for (ingredient, weight) in ingredients {
            let (mut keyed, time) = match ingredient {
                Ingredient::Sample(clip, time) => {
                    (&clip.curves[..], time.clamp(0.0, clip.duration))
                }
                _ => (&[][..], 0.0),
            };
            for (index, sum) in curves.iter_mut().enumerate() {
                let value = match (ingredient, keyed) {
                    (_, [(at, curve), rest @ ..]) if *at == index => {
                        keyed = rest;
                        curve.at(time)
                    }
                    (Ingredient::Cooked(pose), _) => self.curves_of(pose)[index],
                    (Ingredient::Sample(clip, _), _) if clip.additive => 0.0,
                    _ => self.curves[index],
                };
                *sum += weight * value;
                if heaviest.is_some_and(|(stepped, most, _)| stepped == index && weight > most) {
                    heaviest = Some((index, weight, value));
                }
            }
        }
        heaviest.into_iter().for_each(|(index, _, value)| curves[index] = value);
    }

    pub fn curve_at(&self, clip: &Playable, curve: usize, time: f32) -> f32 {
        match clip.curves.binary_search_by_key(&curve, |keyed| keyed.0) {
            Ok(index) => clip.curves[index].1.at(time.clamp(0.0, clip.duration)),
            Err(_) if clip.additive => 0.0,
            Err(_) => self.curves[curve],
        }
    }
}

/// A flipbook is sampled this many seconds ahead. Updates often end on the very start of a cell or of a lap, and this
/// keeps rounding from showing the cell before.
const CELL_LEAD: f32 = 1e-4;
