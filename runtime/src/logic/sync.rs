//! Moves a sync group's phase on, at the weighted pace of its members.
//!
//! A blend's own group knows its members at once. A shared group learns their weights only when the update is over, and
//! is moved on then. Until that, questions are answered from an estimate, which goes by the last update's weights.

use posec_ir::layout::{record, sync};

use super::shared_cues::next_senders;
use super::{ClipMetadata, Recipe, Update, double, set_double};
use crate::def::GraphDef;
use crate::recipe::{Record, set_word};

/// A clip this short, in seconds, is a still pose, and has no say in the pace.
const STILL: f64 = 0.05;
/// A group whose clips go slower than this, in metres a second, is standing, and keeps time instead.
const STANDING: f64 = 1e-3;
/// How many markers one step can follow exactly, and so can each second of a shorter one. Past that, it goes on at an even pace.
const MOST_MARKERS: u32 = 1 << 16;
/// However short it is, it can follow this many.
const FEWEST_MARKERS: u32 = 64;
/// So that a phase on a marker counts as past it.
const NUDGE: f64 = 1e-9;

/// The phases that questions are answered from, as two `f64`s. Each update's go on from the last's.
pub const ASKED: u32 = sync::OWN;
/// In seconds or metres for each second, and the step of the code that made it.
const RATE: u32 = ASKED + 4;
const STEP: u32 = RATE + 1;
pub const FLAGS: u32 = STEP + 1;
/// The clips whose timing the events that its members share go by, first to last. Zero is none.
pub const SENDERS: u32 = FLAGS + 1;
pub const MOST_SENDERS: usize = 4;
const _: () = assert!(SENDERS + MOST_SENDERS as u32 == sync::WORDS);

/// It has had a member; and it had none before this update.
pub const HAS_PLAYED: u32 = 1;
const IS_FIRST: u32 = 2;
const STRIDES: u32 = 4;
const IS_SHARED: u32 = 8;

/// A sync group's words.
#[derive(Clone, Copy)]
pub struct Group<'a> {
    recipe: Recipe<'a>,
    pub at: u32,
}

impl<'a> Group<'a> {
    /// Past the end of the block, its words are zeros.
    #[inline]
    pub fn new(recipe: Recipe<'a>, at: u32) -> Self {
        Self { recipe, at: at.min(recipe.0.len() as u32) }
    }

    /// That of a record, if it is a sample in step.
    #[inline]
    pub fn of(recipe: Recipe<'a>, at: u32) -> Option<Self> {
        let Record::Sample(sample) = recipe.record(at) else { return None };
        sample.group().map(|group| Self::new(recipe, group))
    }

    fn has(self, flag: u32) -> bool {
        self.recipe.word(self.at, FLAGS) & flag != 0
    }

    pub fn has_played(self) -> bool {
        self.has(HAS_PLAYED)
    }

    pub fn is_first(self) -> bool {
        self.has(IS_FIRST)
    }

    pub fn is_shared(self) -> bool {
        self.has(IS_SHARED)
    }

    pub fn step(self) -> f32 {
        self.recipe.float(self.at, STEP)
    }

    pub fn last(self) -> f64 {
        double(self.recipe.0, self.at + sync::LAST)
    }

    #[inline]
    pub fn phase(self) -> f64 {
        double(self.recipe.0, self.at + sync::PHASE)
    }

    pub fn asked(self) -> [f64; 2] {
        [ASKED, ASKED + 2].map(|field| double(self.recipe.0, self.at + field))
    }

    pub fn senders(self) -> [u32; MOST_SENDERS] {
        std::array::from_fn(|index| self.recipe.word(self.at, SENDERS + index as u32))
    }

    /// How it moves on with some members: each a sample and its weight.
    pub fn pacing<M>(self, graph: &'a GraphDef, members: M) -> Pacing<'a, M> {
        let (recipe, rate) = (self.recipe, self.recipe.float(self.at, RATE).into());
        Pacing { graph, recipe, members, rate, strides: self.has(STRIDES) }
    }
}

pub struct Pacing<'a, M> {
    graph: &'a GraphDef,
    recipe: Recipe<'a>,
    members: M,
    rate: f64,
    strides: bool,
}

/// What a cycle takes just now, and the phase at which that changes.
struct Pace {
    seconds: f64,
    metres: f64,
    until: f64,
}

fn speed(clip: &ClipMetadata) -> f64 {
    clip.travel.as_ref().map_or(0.0, |travel| travel.distance() / clip.duration)
}

impl<M: Iterator<Item = (u32, f32)> + Clone> Pacing<'_, M> {
    fn pace(&self, phase: f64, forwards: bool) -> Option<Pace> {
        let mut until = if forwards { f64::INFINITY } else { f64::NEG_INFINITY };
        let (mut seconds, mut metres, mut moving, mut total) = (0.0, 0.0, 0.0, 0.0);
        for (at, weight) in self.members.clone() {
            let weight = f64::from(weight);
            total += weight;
            let clip = self.graph.clip_metadata(self.recipe.sample(at).clip());
            let Some(clip) = clip.filter(|clip| weight > 0.0 && clip.duration > STILL) else {
                continue;
            };
            let mut cycle = clip.duration;
            if self.recipe.sample(at).loops() {
                let (own, [start, end]) =
                    clip.phases.pace(phase + if forwards { NUDGE } else { -NUDGE });
                (cycle, until) = (own, if forwards { until.min(end) } else { until.max(start) });
            }
            moving += weight;
            seconds += weight * cycle;
            metres += weight * cycle * speed(clip);
        }
        (moving > 0.0).then(|| Pace { seconds: seconds / moving, metres: metres / total, until })
    }

    /// The cycles that go by in a second, and the phase at which that changes. `None` if it is at a stand.
    fn cycles_a_second(&self, phase: f64) -> Option<(f64, f64)> {
        let pace = self.pace(phase, self.rate >= 0.0)?;
        if self.strides && pace.metres < STANDING * pace.seconds {
            return self.pace(phase, true).map(|pace| (1.0 / pace.seconds, pace.until));
        }
        let cycle = if self.strides { pace.metres } else { pace.seconds };
        (self.rate != 0.0).then_some((self.rate / cycle, pace.until))
    }

    /// The phase that it gets to from another, in some seconds.
    pub fn after(&self, start: f64, seconds: f64) -> f64 {
        let (mut phase, mut left) = (start, seconds);
        let most = ((seconds * f64::from(MOST_MARKERS)) as u32).clamp(FEWEST_MARKERS, MOST_MARKERS);
        for markers in 0..=most {
            let Some((speed, until)) = self.cycles_a_second(phase) else { break };
            let to_marker = (until - phase) / speed;
            // A phase can be so large that rounding leaves it on the same marker.
            let is_stuck = until == phase || left.is_nan();
            if left <= to_marker || is_stuck || markers == most {
                phase += left * speed;
                break;
            }
            (phase, left) = (until, left - to_marker);
        }
        // A first step backwards is never quite zero, so that its span shows which way the clips go.
        if self.rate < 0.0 && phase == start && start == f64::from(u8::from(self.is_once())) {
            phase -= NUDGE;
        }
        if phase.is_finite() { phase } else { start }
    }

    /// The seconds from one phase to another that is a few cycles on at most. `None` if it is at a stand.
    pub fn seconds(&self, mut phase: f64, end: f64) -> Option<f64> {
        const MOST_INTERVALS: usize = 64;
        let mut seconds = 0.0;
        for _ in 0..MOST_INTERVALS {
            let (speed, until) = self.cycles_a_second(phase)?;
            if (end - until) / speed <= 0.0 {
                return Some(seconds + (end - phase) / speed);
            }
            (seconds, phase) = (seconds + (until - phase) / speed, until);
        }
        None
    }

    fn is_once(&self) -> bool {
        self.members.clone().next().is_some_and(|(at, _)| !self.recipe.sample(at).loops())
    }
}

/// How a group is told to move on.
pub struct Advance {
    /// Where its words start. All of them lie within the logic block.
    pub group: u32,
    /// In seconds, or if it `strides` in metres, for each second.
    pub rate: f32,
    pub strides: bool,
    pub is_shared: bool,
    /// The phase that a loop begins at.
    pub start: f32,
}

/// Starts a group's update of `dt` seconds.
pub fn advance(graph: &GraphDef, logic: &mut [u32], advance: Advance, dt: f32) {
    let Advance { group: at, rate, strides, is_shared, start } = advance;
    let field = |field: u32| (at + field) as usize;
    let has_played = logic[field(FLAGS)] & HAS_PLAYED != 0;
    let flags = [
        (HAS_PLAYED, has_played || !is_shared),
        (IS_FIRST, !has_played),
        (STRIDES, strides),
        (IS_SHARED, is_shared),
    ];
    logic[field(FLAGS)] = flags.into_iter().filter(|flag| flag.1).map(|flag| flag.0).sum();
    (logic[field(RATE)], logic[field(STEP)]) = (rate.to_bits(), dt.to_bits());

    let (recipe, has_members) = (Recipe(logic), logic[field(sync::MEMBERS)] != 0);
    let group = Group::new(recipe, at);
    let members = move || {
        let listed = recipe.list(at + sync::MEMBERS, record::SAMPLE_MEMBER);
        listed.map(move |it| (it, recipe.sample(it).weight()))
    };
    let is_once = group.pacing(graph, members()).is_once();
    let start = match is_once {
        true if !has_played && rate < 0.0 => 1.0,
        true => group.phase().clamp(0.0, 1.0),
        false if !has_played && (0.0..1.0).contains(&start) => start.into(),
        false => group.phase(),
    };
    let end = group.pacing(graph, members()).after(start, dt.into());
    let senders = match graph.logic.eventful && !is_shared {
        true => next_senders(Update { graph, recipe, step: dt }, group, [start; 2], members()),
        false => group.senders(),
    };
    let from = if is_shared && has_members { group.asked()[1] } else { start };
    let to = if end < start { end.min(from) } else { end.max(from) };
    let phase = if is_shared { start } else { end };
    for (field, phase) in
        [(sync::LAST, start), (sync::PHASE, phase), (ASKED, from), (ASKED + 2, to)]
    {
        set_double(logic, at + field, phase);
    }
    logic[field(sync::MEMBERS)] = 0;
    set_senders(logic, at, senders);
}

fn set_senders(logic: &mut [u32], group: u32, senders: [u32; MOST_SENDERS]) {
    (SENDERS..).zip(senders).for_each(|(field, sender)| set_word(logic, group, field, sender));
}

/// Ends the update of a shared group that has had members. Its leaders at the end, which are samples and their weights, are
/// listed for the next update's estimate.
pub fn finish(
    logic: &mut [u32],
    group: u32,
    phase: f64,
    senders: [u32; MOST_SENDERS],
    leaders: &[(u32, f32)],
) {
    set_double(logic, group + sync::PHASE, phase);
    set_word(logic, group, FLAGS, Recipe(logic).word(group, FLAGS) | HAS_PLAYED);
    set_senders(logic, group, senders);
    for &(at, weight) in leaders {
        set_word(logic, at, record::SAMPLE_WEIGHT, weight.to_bits());
        set_word(logic, at, record::SAMPLE_MEMBER, Recipe(logic).word(group, sync::MEMBERS));
        set_word(logic, group, sync::MEMBERS, at);
    }
}
