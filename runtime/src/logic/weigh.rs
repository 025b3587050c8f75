//! Hands a pose's weight down its recipe. A record is visited once, after all that use it, so a pose
//! that is shared costs no more than one that is not.

use std::collections::BinaryHeap;

use posec_ir::layout::{FULL_BODY, sample};

use super::Update;
use super::montage::Track;
use super::stages::{Run, Stages};
use crate::recipe::{Mix, Note, Overlay, Record};

/// The weight of an event whose clip is at the very start or end of a fade.
pub const LEAST_WEIGHT: f32 = 1e-6;

const SLOT_ROUNDING: f32 = 2e-5;

/// Which of an update's weights are wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum When {
    /// Those at its end, which the pose has.
    End,
    /// The same, but whatever had weight earlier in the update is visited too.
    Throughout,
    At(f32),
    /// Those at a moment at which some state that was left by `done` stops running.
    LastCall(f32),
}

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
    /// What it would weigh, if what is playing to its end did not fade out.
    pub finishing: f32,
    /// The same for a base clip that stops running at this moment, and must send the events that it has left.
    pub stopping: f32,
    /// Whether some way to it is not fading out.
    pub current: bool,
    seen: bool,
}

impl Share {
    pub const WHOLE: Self = Self {
        sum: 1.0,
        heaviest: 1.0,
        base: 1.0,
        travel: 1.0,
        curve: 1.0,
        finishing: 0.0,
        stopping: 0.0,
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
            finishing: self.finishing * weight,
            stopping: self.stopping * base,
            ..self
        }
    }
}

/// A record with its share.
#[derive(Clone, Copy)]
pub struct Weighed {
    pub at: u32,
    pub share: Share,
}

impl Update<'_> {
    /// Whether a sample plays its clip once, and so sends all its events if it is left by `done`.
    pub fn is_once(self, at: u32) -> bool {
        !self.recipe.is_sample(at, sample::LOOPS | sample::BOUNCES)
    }

    /// The weight of a sample's events.
    pub fn heard(self, Weighed { at, share }: Weighed) -> f32 {
        if self.is_once(at) { share.weight().max(share.finishing) } else { share.weight() }
    }
}

/// Between uses, every share is zero.
#[derive(Default)]
pub struct Weigher {
    /// By the offset of a record.
    shares: Vec<Share>,
    pending: BinaryHeap<u32>,
    /// The records of the last weighing, last first.
    pub visited: Vec<u32>,
}

impl Weigher {
    /// For logic blocks of up to some length.
    pub fn new(words: usize) -> Self {
        let (pending, visited) = (BinaryHeap::with_capacity(words), Vec::with_capacity(words));
        Self { shares: vec![Share::default(); words], pending, visited }
    }

    /// Fills a list with the samples, notes and fades of a pose.
    pub fn list(&mut self, update: Update, pose: u32, when: When, list: &mut Vec<Weighed>) {
        list.clear();
        self.weigh(update, pose, when, None, |at, share| list.push(Weighed { at, share }));
    }

    /// Visits the samples, notes and fades of a pose. A note that sets `curve` hides that curve below it.
    pub fn weigh(
        &mut self,
        update: Update,
        pose: u32,
        when: When,
        curve: Option<u32>,
        mut visit: impl FnMut(u32, Share),
    ) {
        let recipe = update.recipe;
        self.visited.clear();
        // Mixes do not overlap, so more entries than this would only serve to make a walk slow.
        let mut entries_left = recipe.0.len();
        let mut next = Some((pose, Share::WHOLE));
        while let Some((at, share)) = next {
            self.visited.push(at);
            match recipe.record(at) {
                Record::Rest | Record::Sample(_) => visit(at, share),
                Record::Mix(mix) if mix.count() > entries_left => _ = self.visited.pop(),
                Record::Mix(mix) => {
                    entries_left -= mix.count();
                    match update.stages_of(at, mix) {
                        Some(stages) => {
                            visit(at, share);
                            self.fade(mix, stages, when, share);
                        }
                        None => self.mix(update, mix, when, share),
                    }
                }
                Record::Overlay(overlay) => self.overlay(update, overlay, when, share),
                Record::Note { base, note } => {
                    visit(at, share);
                    let below = match note {
                        Note::Motion { adds, .. } => share.times([1.0, 1.0, f32::from(adds), 1.0]),
                        Note::Curve { index, .. } if curve == Some(index) => {
                            Share { curve: 0.0, ..share }
                        }
                        Note::Held { .. } => Share { curve: share.curve, ..Share::default() },
                        Note::Physical { limp } => {
                            share.times([1.0 - limp, 1.0 - limp, 1.0 - limp, 1.0])
                        }
                        Note::Curve { .. } | Note::Jump { .. } | Note::Given(_) => share,
                    };
                    self.give(base, below);
                }
                Record::Rig(call) => self.give(call.base, share),
                Record::Inertia(inertializer) => self.give(inertializer.base, share),
            }
            next = self.pending.pop().map(|at| (at, std::mem::take(&mut self.shares[at as usize])));
        }
    }

    fn fade(&mut self, mix: Mix, stages: Stages, when: When, share: Share) {
        let (When::At(moment) | When::LastCall(moment)) = when else {
            for (index, (pose, weight)) in mix.shown() {
                let current = share.current && index == 0;
                self.give(pose, Share { current, ..share.times([weight; 4]) });
            }
            if when == When::Throughout {
                stages.runs(0.0, |run| self.give(run.pose, Share::default()));
            }
            return;
        };
        let whole = share.weight().max(share.finishing);
        stages.runs(moment, |Run { pose, weight, heard, is_current, sends_until }| {
            // A later state of a nested machine is not what `done` was about, so it is not made to finish.
            let mut own = Share { stopping: 0.0, ..share.times([heard, heard, weight, weight]) };
            own.current &= is_current;
            match sends_until {
                Some(end) if moment > end => {
                    (own.finishing, own.stopping) = (whole, share.stopping)
                }
                Some(end) if when == When::LastCall(end) => {
                    own.stopping = whole.max(share.stopping)
                }
                _ if heard > 0.0 => {}
                _ => return,
            }
            self.give(pose, own);
        });
    }

    fn mix(&mut self, update: Update, mix: Mix, when: When, share: Share) {
        let mut entries = mix.entries();
        let is_slot = |(pose, _): (u32, f32)| Track::of_sample(update.graph, pose).is_some();
        if !mix.entries().nth(1).is_some_and(is_slot) {
            return mix
                .mixed()
                .for_each(|(pose, weight)| self.give(pose, share.times([weight; 4])));
        }
        let Some((base, mut left)) = entries.next() else { return };
        let is_at_end = matches!(when, When::End | When::Throughout);
        left = if is_at_end { left } else { 1.0 };
        for (pose, weight) in entries {
            let weight = self.montage(update, (pose, weight), when, share, 1.0);
            left -= if is_at_end { 0.0 } else { weight };
        }
        // Montages that fade into one another leave nothing of the base, but for rounding.
        let left = if left > SLOT_ROUNDING { left } else { 0.0 };
        if left > 0.0 || when == When::Throughout {
            self.give(base, share.times([left; 4]));
        }
    }

    /// Gives a montage's sample its share, from its weight at the end of the update, and gives its weight. `base` is 1
    /// if it is in a mix, and 0 if it is additive.
    fn montage(
        &mut self,
        update: Update,
        (at, last): (u32, f32),
        when: When,
        share: Share,
        base: f32,
    ) -> f32 {
        let track =
            Track::of_sample(update.graph, at).filter(|track| track.is_present(update.recipe.0));
        // A slot's player is in both places, whichever kind of clip it has.
        let fits = |_: &Track| {
            let clip = update.graph.resources.clip(update.recipe.sample(at).clip());
            clip.is_some_and(|clip| clip.additive == (base == 0.0))
        };
        let Some(track) = track.filter(fits) else { return 0.0 };
        let [weight, heard] = match when {
            When::At(moment) | When::LastCall(moment) => track.weights_at(update.recipe.0, moment),
            _ => [last; 2],
        };
        let own = share.times([weight, weight * base, weight * base, weight]);
        let current = share.current && !track.is_leaving(update.recipe.0);
        self.give(at, Share { finishing: share.weight() * heard, stopping: 0.0, current, ..own });
        weight
    }

    fn overlay(&mut self, update: Update, overlay: Overlay, when: When, share: Share) {
        let (graph, Overlay { base, top, weight, mask, adds, .. }) = (update.graph, overlay);
        if overlay.is_profile {
            return self.give(base, share);
        }
        if adds {
            self.give(base, share);
            return match Track::of_sample(graph, top) {
                Some(_) => _ = self.montage(update, (top, weight), when, share, 0.0),
                None => self.give(top, share.times([weight, 0.0, 0.0, weight])),
            };
        }
        let whole = if mask == FULL_BODY { weight } else { 0.0 };
        let travel = weight * graph.logic.hips_in_masks.get(mask as usize).copied().unwrap_or(1.0);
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
            finishing: share.finishing.max(given.finishing),
            stopping: share.stopping.max(given.stopping),
            current: share.current || given.current,
            seen: true,
        };
    }
}
