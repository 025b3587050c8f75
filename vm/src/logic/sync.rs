//! Moves a sync group's phase on, at the weighted pace of its members.

use posec_compiler::layout::{record, sample, sync};

use super::{Recipe, double, set_double};
use crate::code::Code;

/// A clip this short, in seconds, is a still pose, and has no say in the pace.
const STILL: f64 = 0.05;
/// A group whose clips go slower than this, in metres a second, is standing, and keeps time instead.
const STANDING: f64 = 1e-3;
/// How many markers one step can follow exactly. Past that, it goes on at an even pace.
const MOST_MARKERS: u32 = 1 << 16;
/// So that a phase on a marker counts as past it.
const NUDGE: f64 = 1e-9;

/// What a cycle takes just now, and the phase at which that changes.
struct Pace {
    seconds: f64,
    metres: f64,
    until: f64,
}

fn pace(code: &Code, recipe: Recipe, group: u32, phase: f64, forwards: bool) -> Option<Pace> {
    let mut pace = Pace {
        seconds: 0.0,
        metres: 0.0,
        until: if forwards { f64::INFINITY } else { f64::NEG_INFINITY },
    };
    let (mut moving, mut total) = (0.0, 0.0);
    for at in recipe.list(group + sync::MEMBERS, record::SAMPLE_MEMBER) {
        let weight = f64::from(recipe.float(at, record::SAMPLE_WEIGHT));
        total += weight;
        let clip = code.notes(recipe.word(at, record::SAMPLE_CLIP));
        let Some(clip) = clip.filter(|clip| weight > 0.0 && clip.duration > STILL) else {
            continue;
        };
        let mut seconds = clip.duration;
        if recipe.is(at, sample::LOOPS) {
            let (own, [start, end]) =
                clip.phases.pace(phase + if forwards { NUDGE } else { -NUDGE });
            (seconds, pace.until) =
                (own, if forwards { pace.until.min(end) } else { pace.until.max(start) });
        }
        moving += weight;
        pace.seconds += weight * seconds;
        pace.metres += weight
            * seconds
            * clip.travel.as_ref().map_or(0.0, |travel| travel.distance() / clip.duration);
    }
    (moving > 0.0).then(|| Pace {
        seconds: pace.seconds / moving,
        metres: pace.metres / total,
        ..pace
    })
}

/// Goes on by some seconds; or if it `strides`, by some metres.
pub fn advance(code: &Code, logic: &mut [u32], group: u32, amount: f32, strides: bool, dt: f32) {
    let recipe = Recipe(logic);
    let (mut start, member) =
        (double(logic, group + sync::PHASE), recipe.word(group, sync::MEMBERS));
    let once = member != 0 && !recipe.is(member, sample::LOOPS);
    if once {
        start = start.clamp(0.0, 1.0);
    }
    let backwards = if strides { amount < 0.0 } else { amount.is_sign_negative() };
    let (mut phase, mut left) =
        (start, f64::from(amount) + f64::from(recipe.float(group, sync::OWED)));
    let (mut owed, mut strides) = (0.0, strides);
    for markers in 0..=MOST_MARKERS {
        let Some(pace) = pace(code, recipe, group, phase, left >= 0.0) else {
            // A new member's weight is known only after its first update, so the step waits for it.
            owed = amount;
            break;
        };
        if strides && pace.metres < STANDING * pace.seconds {
            (strides, left) = (false, dt.into());
            continue;
        }
        let cycle = if strides { pace.metres } else { pace.seconds };
        let to_marker = (pace.until - phase) * cycle;
        if left.abs() <= to_marker.abs() || markers == MOST_MARKERS {
            phase += left / cycle;
            break;
        }
        (phase, left) = (pace.until, left - to_marker);
    }
    // A first step backwards is never quite zero, so that its span shows which way the clips go.
    if backwards && phase == start && start == f64::from(u8::from(once)) {
        phase -= NUDGE;
    }
    set_double(logic, group + sync::LAST, start);
    set_double(logic, group + sync::PHASE, if phase.is_finite() { phase } else { start });
    logic[(group + sync::OWED) as usize] = owed.to_bits();
    logic[(group + sync::MEMBERS) as usize] = 0;
}
