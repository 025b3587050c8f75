//! Tells a rig what the clips in its pose have in store for a foot.

use glam::{Vec2, Vec3};
use posec_ir::layout::{record, sample};
use posec_package::tables::{Forecast, Leg, Playhead};

use super::Update;
use super::span::in_step_time;
use super::sync::Group;
use crate::def::BlendInput;
use crate::recipe::{Overlay, Record};

/// A pose with less weight has no say.
const LEAST_WEIGHT: f32 = 0.01;
/// The most records that one question visits, however a recipe shares them.
const MOST_VISITS: u32 = 256;

/// The words of the library's `FootForecast`.
pub type Words = [f32; 32];

/// Weighted sums over the clips that hold the foot planted, or over those that swing it.
#[derive(Default, Clone, Copy)]
struct Sums {
    weight: f32,
    seconds: f32,
    span: Vec3,
    /// The weight of those whose next change is within the horizon.
    foreseen: f32,
    to_change: Vec2,
    moved: Vec2,
    turned: f32,
}

struct Question<'a> {
    update: Update<'a>,
    leg: Leg,
    within: f32,
    visits_left: u32,
    planted: Sums,
    swinging: Sums,
    soon: Vec2,
    velocity: Vec2,
    left: Vec2,
    depth: f32,
}

/// For the pose of a record.
pub fn footstep(update: Update, pose: u32, leg: Leg, within: f32) -> Words {
    let (planted, swinging, soon, velocity, left, depth) = Default::default();
    let visits_left = MOST_VISITS;
    let mut question = Question {
        update,
        leg,
        within,
        visits_left,
        planted,
        swinging,
        soon,
        velocity,
        left,
        depth,
    };
    question.visit(pose, 1.0);
    let Question { planted, swinging, soon, velocity, left, depth, .. } = question;
    let inverse = |weight: f32| if weight > 0.0 { weight.recip() } else { 0.0 };
    let seconds = |sums: Sums| match sums.weight > 0.0 {
        true => sums.seconds / sums.weight,
        false => 0.0,
    };
    let each = inverse(planted.weight + swinging.weight);
    let heavier = if planted.weight >= swinging.weight { planted } else { swinging };
    let span = heavier.span * inverse(heavier.foreseen);
    let (landing, soon, velocity) = (swinging.to_change * each, soon * each, velocity * each);
    let moved = heavier.moved * inverse(heavier.weight);
    let turned = heavier.turned * inverse(heavier.weight);
    bytemuck::cast([
        [planted.weight * each, seconds(planted), seconds(swinging), turned],
        [moved.x, 0.0, moved.y, 0.0],
        [landing.x, 0.0, landing.y, 0.0],
        [soon.x, 0.0, soon.y, 0.0],
        [velocity.x, 0.0, velocity.y, 0.0],
        [left.x * each, 0.0, left.y * each, 0.0],
        span.extend(0.0).into(),
        [depth * each, 0.0, 0.0, 0.0],
    ])
}

impl Question<'_> {
    fn visit(&mut self, mut at: u32, mut weight: f32) {
        let Update { graph, recipe, .. } = self.update;
        while weight >= LEAST_WEIGHT && self.visits_left > 0 {
            self.visits_left -= 1;
            at = match recipe.record(at) {
                Record::Rest | Record::Sample(_) => return self.add(self.forecast(at), weight),
                Record::Mix(mix) => {
                    let entries = mix.mixed().take(self.visits_left as usize);
                    return entries.for_each(|(pose, share)| self.visit(pose, weight * share));
                }
                Record::Overlay(it) if it.adds || it.is_profile => it.base,
                // The legs go with the hips.
                Record::Overlay(Overlay { base, top, weight: share, mask, .. }) => {
                    let share =
                        share * graph.logic.hips_in_masks.get(mask as usize).unwrap_or(&1.0);
                    self.visit(top, weight * share);
                    weight *= 1.0 - share;
                    base
                }
                Record::Note { base, .. } => base,
                Record::Rig(call) => call.base,
                Record::Inertia(inertializer) => inertializer.base,
            };
        }
    }

    fn forecast(&self, at: u32) -> Forecast {
        let Update { graph, recipe, step } = self.update;
        let BlendInput::Sample(clip, time) = graph.resources.blend_input(recipe, at) else {
            return Forecast::STANDING;
        };
        let loops = recipe.sample(at).loops();
        let playhead = Playhead { time, rate: self.rate(at), loops, step };
        clip.footsteps.forecast(self.leg, playhead, self.within).unwrap_or(Forecast::STANDING)
    }

    /// How fast a sample's clip was played in the last update.
    fn rate(&self, at: u32) -> f32 {
        let (recipe, mut rate) = (self.update.recipe, 0.0);
        // A clip that has only just begun shows no rate yet.
        let is_new = at != record::REST && recipe.sample(at).is(sample::FIRST);
        let group = Group::of(recipe, at);
        self.update.spans(at, |span| {
            // A group's spans are the update's estimate, and by now it has really been moved on.
            let time = |phase| in_step_time(recipe, at, span.clip, phase);
            let played = group.map_or(span.to - span.from, |it| time(it.phase()) - time(it.last()));
            let took = span.during[0] - span.during[1];
            rate = match played == 0.0 && (is_new || group.is_some() && took == 0.0) {
                true => 1.0,
                false => (played / took) as f32,
            };
        });
        if rate.is_finite() { rate } else { 0.0 }
    }

    fn add(&mut self, forecast: Forecast, weight: f32) {
        let sums = if forecast.is_planted { &mut self.planted } else { &mut self.swinging };
        sums.weight += weight;
        sums.seconds += weight * forecast.seconds;
        sums.span += weight * forecast.span;
        sums.foreseen += if forecast.seconds < Forecast::HORIZON { weight } else { 0.0 };
        sums.to_change += weight * forecast.to_change;
        sums.moved += weight * forecast.moved;
        sums.turned += weight * forecast.turned;
        self.depth += weight * forecast.depth;
        self.left += weight * forecast.left;
        self.soon += weight * forecast.soon;
        self.velocity += weight * forecast.velocity;
    }
}
