//! Hands a pose's weight down its recipe. A record is visited once, after all that use it, so a pose
//! that is shared costs no more than one that is not.

use std::cell::RefCell;
use std::collections::BinaryHeap;

use posec_compiler::layout::{FULL_BODY, record, sample};

use super::Recipe;
use crate::code::Code;

/// How much a record counts for, in each way that it can.
#[derive(Clone, Copy, Default)]
pub struct Share {
    /// Summed over every way to it, and along the heaviest. A masked layer leaves its base at full weight.
    sum: f32,
    heaviest: f32,
    /// As a base clip, and not as a masked layer or an additive.
    pub base: f32,
    pub travel: f32,
    pub curve: f32,
    /// Whether some way to it is not fading out.
    pub current: bool,
    seen: bool,
}

impl Share {
    const WHOLE: Self = Self {
        sum: 1.0,
        heaviest: 1.0,
        base: 1.0,
        travel: 1.0,
        curve: 1.0,
        current: true,
        seen: true,
    };

    /// For events and sync. A pose that is also layered over itself, as through a slot, counts once.
    pub fn weight(self) -> f32 {
        if self.base > 0.0 { self.base.max(self.heaviest) } else { self.sum }
    }

    fn times(self, [weight, base, travel, curve]: [f32; 4]) -> Self {
        Self {
            sum: self.sum * weight,
            heaviest: self.heaviest * weight,
            base: self.base * base,
            travel: self.travel * travel,
            curve: self.curve * curve,
            ..self
        }
    }
}

/// Between uses, every share is zero.
#[derive(Default)]
pub struct Scales {
    /// By the offset of a record.
    shares: Vec<Share>,
    pending: BinaryHeap<u32>,
    /// The records of the last weighing, last first, and for each the seconds of a jump within it.
    pub visited: Vec<u32>,
    pub jumps: Vec<f32>,
    pub listed: Vec<Listed>,
}

/// A sample with its final weight.
#[derive(Clone, Copy)]
pub struct Listed {
    pub at: u32,
    pub weight: f32,
    pub has_events: bool,
    /// The shared sync group that it is in.
    pub group: Option<u32>,
    /// Whether it has a share in the root motion.
    pub carries: bool,
}

thread_local! {
    static SCALES: RefCell<Scales> = RefCell::default();
}

impl Scales {
    /// Runs code, which calls no script, with this thread's scales.
    pub fn with<T>(code: &Code, mut run: impl FnMut(&mut Scales) -> T) -> T {
        let words = code.logic_words;
        let mut fitted = |scales: &mut Scales| {
            if scales.shares.len() < words {
                let (pending, visited) =
                    (BinaryHeap::with_capacity(words), Vec::with_capacity(words));
                *scales = Scales {
                    shares: vec![Share::default(); words],
                    pending,
                    visited,
                    jumps: vec![0.0; words],
                    listed: Vec::with_capacity(words),
                };
            }
            run(scales)
        };
        SCALES
            .try_with(|shared| fitted(&mut shared.borrow_mut()))
            .unwrap_or_else(|_| fitted(&mut Scales::default()))
    }

    /// Visits the samples and notes of a pose. A note that sets `curve` hides that curve below it.
    pub fn weigh(
        &mut self,
        code: &Code,
        recipe: Recipe,
        pose: u32,
        curve: Option<u32>,
        mut visit: impl FnMut(u32, Share),
    ) {
        self.visited.clear();
        let mut next = Some((pose, Share::WHOLE));
        while let Some((at, share)) = next {
            self.visited.push(at);
            match recipe.kind(at) {
                record::SAMPLE => {
                    let stopped = at != record::REST && recipe.is(at, sample::INTERRUPTED);
                    visit(at, Share { current: share.current && !stopped, ..share });
                }
                record::MIX => {
                    let fades = recipe.word(at, 0) & record::FADES != 0;
                    for (index, (pose, weight)) in recipe.entries(at).enumerate() {
                        if weight > 0.0 || (fades && index == 0) {
                            self.give(
                                pose,
                                Share {
                                    current: share.current && (!fades || index == 0),
                                    ..share.times([weight; 4])
                                },
                            );
                        }
                    }
                }
                record::LAYER | record::ADD => self.overlay(code, recipe, at, share),
                record::NOTE => {
                    visit(at, share);
                    let note = recipe.number(at) as u32;
                    let passes = |hidden: bool| f32::from(u8::from(!hidden));
                    let hides_curve = curve.is_some_and(|curve| note == record::CURVE + curve);
                    self.give(
                        recipe.word(at, record::BASE),
                        share.times([
                            1.0,
                            1.0,
                            passes(note == record::MOTION),
                            passes(hides_curve),
                        ]),
                    );
                }
                _ => self.give(recipe.word(at, record::BASE), share),
            }
            next = self.pending.pop().map(|at| (at, std::mem::take(&mut self.shares[at as usize])));
        }
    }

    fn overlay(&mut self, code: &Code, recipe: Recipe, at: u32, share: Share) {
        let (weight, mask) =
            (recipe.float(at, record::WEIGHT), recipe.word(at, record::LAYER_MASK));
        let [base, top] = [record::BASE, record::LAYER_TOP].map(|field| recipe.word(at, field));
        if recipe.kind(at) == record::ADD {
            self.give(base, share);
            return self.give(top, share.times([weight, 0.0, 0.0, weight]));
        }
        let whole = if mask == FULL_BODY { weight } else { 0.0 };
        let travel = weight * code.hips_in_masks.get(mask as usize).copied().unwrap_or(1.0);
        if whole < 1.0 {
            self.give(base, share.times([1.0 - whole, 1.0 - whole, 1.0 - travel, 1.0 - weight]));
        }
        self.give(top, share.times([weight, whole, travel, weight]));
    }

    fn give(&mut self, at: u32, given: Share) {
        let share = &mut self.shares[at as usize];
        if !share.seen {
            self.pending.push(at);
        }
        *share = Share {
            sum: share.sum + given.sum,
            heaviest: share.heaviest.max(given.heaviest),
            base: share.base + given.base,
            travel: share.travel + given.travel,
            curve: share.curve + given.curve,
            current: share.current || given.current,
            seen: true,
        };
    }
}
