//! What a pose tells of this update.

use posec_assets::Stride;
use posec_compiler::layout::{record, sample};

use super::weigh::Share;
use super::{Recipe, Scales, Span, montage};
use crate::code::Code;
use crate::evaluate::Ingredient;

/// A span shorter than this, in seconds, shows a direction but no rate.
const PAUSED: f64 = 1e-6;

/// A pose that is being asked something.
#[derive(Clone, Copy)]
pub struct Asked<'a> {
    pub code: &'a Code,
    pub recipe: Recipe<'a>,
    pub pose: u32,
    /// The update's step, in seconds.
    pub dt: f32,
}

/// Adds a record's share to some root motion. Each clip's travel is in its own frame.
pub fn add_travel(code: &Code, recipe: Recipe, at: u32, share: Share, sum: &mut Stride) {
    let mut own = Stride::default();
    if share.travel == 0.0 {
        return;
    } else if recipe.kind(at) == record::SAMPLE {
        Span::each(code, recipe, at, |span| own = own.then(span.travel()));
    } else if recipe.number(at) as u32 == record::MOTION {
        let [x, y, z, yaw] =
            [0, 1, 2, 3].map(|field| recipe.float(at, record::NOTE_VALUES + field).into());
        own = Stride { position: [x, y, z], yaw };
    }
    let weight = f64::from(share.travel);
    sum.position.iter_mut().zip(own.position).for_each(|(sum, own)| *sum += own * weight);
    sum.yaw += own.yaw * weight;
}

/// Whether a record gives a curve a value, and not something to add to one.
fn holds_curve(code: &Code, recipe: Recipe, at: u32, curve: u32) -> bool {
    match recipe.kind(at) {
        record::SAMPLE => {
            !matches!(code.kitchen.uncooked(recipe, at), Ingredient::Sample(clip, _) if clip.additive)
        }
        _ => recipe.number(at) as u32 == record::CURVE + curve,
    }
}

impl<'a> Asked<'a> {
    fn weigh(self, curve: Option<u32>, mut visit: impl FnMut(u32, Share)) {
        Scales::with(self.code, |scales| {
            scales.weigh(self.code, self.recipe, self.pose, curve, &mut visit)
        });
    }

    fn spans(self, mut visit: impl FnMut(u32, Share, Span<'a>)) {
        self.weigh(None, |at, share| {
            if self.recipe.kind(at) == record::SAMPLE {
                Span::each(self.code, self.recipe, at, |span| visit(at, share, span));
            }
        });
    }

    pub fn curve(self, curve: u32) -> f32 {
        let (Self { code, recipe, .. }, mut sum) = (self, 0.0);
        let mut heaviest = (0.0, 0.0);
        self.weigh(Some(curve), |at, share| {
            let value = match recipe.kind(at) {
                record::SAMPLE => match code.kitchen.uncooked(recipe, at) {
                    Ingredient::Sample(clip, time) => {
                        code.kitchen.curve_at(clip, curve as usize, time)
                    }
                    _ => code.kitchen.curves[curve as usize],
                },
                _ if recipe.number(at) as u32 == record::CURVE + curve => {
                    recipe.float(at, record::NOTE_VALUES)
                }
                _ => 0.0,
            };
            sum += value * share.curve;
            if share.curve > heaviest.0 && holds_curve(code, recipe, at, curve) {
                heaviest = (share.curve, value);
            }
        });
        if code.kitchen.stepped == Some(curve as usize) { heaviest.1 } else { sum }
    }

    pub fn root_motion(self) -> Stride {
        let mut sum = Stride::default();
        self.weigh(None, |at, share| add_travel(self.code, self.recipe, at, share, &mut sum));
        sum
    }

    /// Some of a clip's seconds as the game's, at the rate that it is playing.
    fn at_its_rate(self, span: &Span, seconds: f64) -> f32 {
        let (played, took) =
            ((span.to - span.from).abs(), f64::from(self.dt) * (span.during[1] - span.during[0]));
        (if played > PAUSED && took > 0.0 { seconds * took / played } else { seconds })
            .min(f32::MAX.into()) as f32
    }

    /// Of the heaviest base clip.
    pub fn remaining(self) -> f32 {
        let mut heaviest = (0.0, 0.0);
        self.spans(|at, share, span| {
            if share.base >= heaviest.0 && share.base > 0.0 {
                let left = match self.recipe.is(at, sample::MONTAGE) {
                    true => montage::left(self.code, self.recipe, at),
                    false => span.left_in_pass(),
                };
                heaviest = (share.base, self.at_its_rate(&span, left));
            }
        });
        heaviest.1
    }

    pub fn fired(self, event: u32) -> bool {
        let (least, mut fired) = (self.code.program.events[event as usize].min_weight, false);
        self.spans(|_, share, span| {
            let crossings = span.crossings();
            let mut one_lap = 0..crossings.count.min(span.clip.events.len() as u64);
            fired |= share.weight() > 0.0
                && share.weight() >= least
                && one_lap.any(|index| crossings.nth(index).0.event.0 == event);
        });
        fired
    }

    /// The heaviest span in which a window is active, and the time at which it closes there.
    pub fn window(self, window: u32) -> Option<(Span<'a>, f64)> {
        let mut heaviest = (-1.0, None);
        self.spans(|_, share, span| {
            if let Some(end) =
                span.window_end(window).filter(|_| share.current && share.weight() >= heaviest.0)
            {
                heaviest = (share.weight(), Some((span, end)));
            }
        });
        heaviest.1
    }

    pub fn time_left(self, window: u32) -> f32 {
        self.window(window)
            .map_or(0.0, |(span, end)| self.at_its_rate(&span, (end - span.to).abs()))
    }

    pub fn travel_left(self, window: u32) -> Stride {
        let left = |(span, end): (Span, f64)| {
            Some(span.clip.travel.as_ref()?.between(span.to, end, span.loops))
        };
        self.window(window).and_then(left).unwrap_or_default()
    }
}
