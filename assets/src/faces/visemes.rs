//! Turns a sequence of mouth shapes into a curve for each, which crossfade and sum to one.

use crate::asset::{Curve, Interpolation, Keys};

const LETTERS: &str = "ABCDEFGHX";

/// How long one shape takes to become the next, in seconds.
pub(super) const FADE: f64 = 0.06;

/// An index into [`LETTERS`].
#[derive(Clone, Copy, PartialEq, serde::Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Shape(usize);

impl Shape {
    pub const CLOSED: Self = Self(0);
    pub const IDLE: Self = Self(8);

    pub fn parse(text: &str) -> Result<Self, String> {
        let letter = text.trim().to_ascii_uppercase();
        LETTERS.find(&letter).filter(|_| letter.len() == 1).map(Self).ok_or_else(|| {
            let found = crate::import::text::quoted(text);
            format!("expected a mouth shape, A to H or X, but found {found}")
        })
    }
}

impl TryFrom<String> for Shape {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::parse(&text)
    }
}

/// A shape that is held between two times, in seconds.
#[derive(Clone, Copy, serde::Deserialize)]
pub(super) struct Cue {
    pub start: f64,
    pub end: f64,
    #[serde(rename = "value")]
    pub shape: Shape,
}

/// `cues` start in order. Where there is none the mouth is idle, and where two overlap the later wins.
pub(super) fn curves(cues: &[Cue]) -> Vec<Curve> {
    let mut held: Vec<Cue> = Vec::new();
    for (index, cue) in cues.iter().enumerate() {
        let end = cues.get(index + 1).map_or(cue.end, |next| next.start.min(cue.end));
        for (end, shape) in [(cue.start, Shape::IDLE), (end, cue.shape)] {
            let start = held.last().map_or(0.0, |last| last.end);
            match held.last_mut() {
                _ if end <= start => {}
                Some(last) if last.shape == shape => last.end = end,
                _ => held.push(Cue { start, end, shape }),
            }
        }
    }

    let first = held.first().map_or(Shape::IDLE, |cue| cue.shape);
    let start = |(index, letter)| {
        let values = vec![[f32::from(index == first.0)]];
        let keys = Keys { interpolation: Interpolation::Linear, times: vec![0.0], values };
        Curve { name: format!("viseme_{letter}"), keys }
    };
    let mut curves: Vec<Curve> = LETTERS.char_indices().map(start).collect();
    for &[from, to] in held.array_windows() {
        // A fade takes at most half of either cue, so that each shape is reached in full.
        let half = FADE.min(from.end - from.start).min(to.end - to.start) / 2.0;
        for (shape, values) in [(from.shape, [1.0, 0.0]), (to.shape, [0.0, 1.0])] {
            let keys = &mut curves[shape.0].keys;
            for (time, value) in [to.start - half, to.start + half].into_iter().zip(values) {
                let last = keys.times.len() - 1;
                let time = (time as f32).max(keys.times[last]);
                if (time, [value]) != (keys.times[last], keys.values[last]) {
                    keys.times.push(time);
                    keys.values.push([value]);
                }
            }
        }
    }
    curves
}
