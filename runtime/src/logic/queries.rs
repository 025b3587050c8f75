//! What a pose tells of this update, or of a moment in it.

use posec_package::Stride;
use posec_package::tables::PayloadId;

use super::cues::{Crossed, Listener};
use super::montage::Track;
use super::slices::Walk;
use super::sync::Group;
use super::travel::Moves;
use super::weigh::{Share, Weighed, When};
use super::windows::Active;
use super::{ClipMetadata, Lists, Span, Update};
use crate::def::BlendInput;
use crate::recipe::{Note, Record};

/// A span shorter than this, in seconds, shows a direction but no rate.
const PAUSED: f64 = 1e-6;

/// A pose that is being asked something.
#[derive(Clone, Copy)]
pub struct Asked<'a> {
    pub update: Update<'a>,
    pub pose: u32,
    /// The step of the code that asks.
    pub dt: f32,
    /// What the question is about. Only a machine asks about another moment than the end.
    pub moment: f32,
    /// As [`scratch::LAST_TURN`](posec_ir::layout::scratch::LAST_TURN) has it.
    pub last_turn: f32,
}

/// An answer about a moment, and the next moment at which it may change, or zero.
pub struct Timed {
    pub holds: bool,
    pub changes: f32,
}

/// Some of a clip's seconds as the game's, at the rate that it is playing. `None` if it is paused.
fn at_its_rate(span: &Span, seconds: f64) -> Option<f64> {
    let (played, took) = ((span.to - span.from).abs(), span.during[0] - span.during[1]);
    (played > PAUSED && took > 0.0).then(|| seconds * took / played)
}

fn narrow(seconds: f64) -> f32 {
    seconds.clamp(0.0, f32::MAX.into()) as f32
}

/// In an update of some step, moments this near are the same.
pub fn rounding(step: f32) -> f32 {
    2e-6 + 4e-7 * step
}

impl<'a> Asked<'a> {
    fn spans(self, lists: &mut Lists, when: When, mut visit: impl FnMut(Share, Span<'a>)) {
        lists.weigher.weigh(self.update, self.pose, when, None, |at, share| {
            if self.update.recipe.is_leaf(at) {
                self.update.spans(at, |span| visit(share, span));
            }
        });
    }

    fn rounding(self) -> f32 {
        rounding(self.update.step)
    }

    fn walk(self, travels: bool) -> Walk<'a> {
        Walk { update: self.update, pose: self.pose, start: self.dt, is_final: false, travels }
    }

    pub fn curve(self, lists: &mut Lists, curve: u32) -> f32 {
        let (Update { graph, recipe, .. }, mut sum) = (self.update, 0.0);
        let mut heaviest = (0.0, 0.0);
        lists.weigher.weigh(self.update, self.pose, When::End, Some(curve), |at, share| {
            // With whether it gives the curve a value, and not something to add to one.
            let (value, holds) = match recipe.record(at) {
                Record::Rest | Record::Sample(_) => match graph.resources.blend_input(recipe, at) {
                    BlendInput::Sample(clip, time) => {
                        let group = Group::of(recipe, at).filter(|group| group.is_shared());
                        let time = group.map_or(time, |it| {
                            graph.resources.time_in_step(recipe, at, &clip.metadata, it.asked()[1])
                        });
                        (graph.resources.curve_at(clip, curve as usize, time), !clip.additive)
                    }
                    _ => (graph.resources.curves[curve as usize], true),
                },
                Record::Note { note: Note::Curve { index, value }, .. } if index == curve => {
                    (value, true)
                }
                Record::Note { .. }
                | Record::Mix(_)
                | Record::Overlay(_)
                | Record::Rig(_)
                | Record::Inertia(_) => return,
            };
            sum += value * share.curve;
            if holds && share.curve > 0.0 && (share.curve, value) > heaviest {
                heaviest = (share.curve, value);
            }
        });
        if graph.resources.stepped == Some(curve as usize) { heaviest.1 } else { sum }
    }

    pub fn root_motion(self, lists: &mut Lists) -> Stride {
        let (walk, mut sum) = (self.walk(true), Stride::default());
        lists.survey(walk);
        lists.slices(walk, |slice, _| {
            if !slice.is_last_call {
                sum = sum.then(Moves::of(slice).total());
            }
        });
        sum
    }

    /// Of the heaviest base clip, and of equals the longest.
    pub fn remaining(self, lists: &mut Lists) -> f32 {
        let (update, pose) = (self.update, self.pose);
        if update.recipe.is_leaf(pose) {
            return self.left_of(pose, &[Weighed { at: pose, share: Share::WHOLE }]);
        }
        // A nested machine may leave a clip at the very moment that it ends.
        let just_before = When::At((self.moment + self.rounding()).min(self.dt));
        let when = if self.moment > 0.0 { just_before } else { When::End };
        let Lists { weigher, at_end: records, .. } = lists;
        weigher.list(update, pose, when, records);
        let samples = records.iter().filter(|it| update.recipe.is_leaf(it.at));
        let most = samples.clone().map(|it| it.share.base).fold(0.0, f32::max);
        let heaviest = samples.filter(|it| most > 0.0 && it.share.base == most);
        heaviest.map(|it| self.left_of(it.at, records)).fold(0.0, f32::max)
    }

    /// The seconds from the moment to the end of the pass that a sample began this update in.
    fn left_of(self, at: u32, records: &[Weighed]) -> f32 {
        let (update, moment) = (self.update, f64::from(self.moment));
        if let Some(track) = Track::of_sample(update.graph, at) {
            return narrow(track.left_at(update.recipe.0, self.moment));
        }
        let mut first = None;
        update.spans(at, |span| _ = first.get_or_insert(span));
        let Some(span) = first else { return 0.0 };
        let end = span.end_of_pass();
        let in_step = Group::of(update.recipe, at).and_then(|group| {
            let phase = span.clip.phase_at(end, update.recipe.sample(at).loops());
            let seconds = update.pacing(group, records).seconds(group.last(), phase)?;
            (span.from != span.to).then(|| seconds - f64::from(group.step()))
        });
        let left = if span.is_forwards() { end - span.to } else { span.to - end };
        let at_the_end = in_step.or_else(|| Some(at_its_rate(&span, left)? - span.during[1]));
        narrow(at_the_end.map_or(left, |left| left + moment))
    }

    /// Whether an event has been crossed by the moment, and if so the last moment at which it was, and its payload then. A machine is
    /// told of each only once.
    pub fn fired(self, lists: &mut Lists, event: u32) -> (Timed, (f32, Option<PayloadId>)) {
        let (walk, now) = (self.walk(false), self.moment - self.rounding());
        let (mut fired, mut last) =
            (Timed { holds: false, changes: 0.0 }, (self.update.step, None));
        let told = match self.last_turn {
            0.0 => f32::INFINITY,
            turn => turn.abs() + self.rounding().copysign(turn),
        };
        let hear =
            |Crossed { cue, moment, .. }: Crossed| match cue.event.0 == event && moment < told {
                true if moment >= now => {
                    fired.holds = true;
                    if moment <= last.0 || last.1.is_none() {
                        last = (last.0.min(moment), Some(cue.payload));
                    }
                }
                true => fired.changes = fired.changes.max(moment),
                false => {}
            };
        let mut listener = Listener { hear, count: 0 };
        lists.list_played(walk);
        if lists.at_end.iter().any(|it| self.may_send(it.at, event)) {
            lists.find_changes(self.update);
            lists.slices(walk, |slice, weigher| listener.listen(slice, weigher));
        }
        (fired, last)
    }

    fn may_send(self, at: u32, event: u32) -> bool {
        let Update { graph, recipe, .. } = self.update;
        let has_event = |clip: &ClipMetadata| clip.events.iter().any(|cue| cue.event.0 == event);
        recipe.is_leaf(at)
            && (Track::of_sample(graph, at).is_some()
                || self.update.clip(at).is_some_and(has_event))
    }

    pub fn active(self, lists: &mut Lists, window: u32) -> Timed {
        if self.moment == 0.0 && self.last_turn >= 0.0 {
            return Timed { holds: self.window(lists, window).is_some(), changes: 0.0 };
        }
        let (now, mut active) =
            ((self.moment - self.rounding()).max(0.0), Timed { holds: false, changes: 0.0 });
        self.spans(lists, When::At(now), |share, span| {
            let (holds, changes) =
                if share.current { span.window_at(window, now.into()) } else { return };
            active =
                Timed { holds: active.holds || holds, changes: active.changes.max(changes as f32) };
        });
        active
    }

    /// The heaviest span in which a window is active. Of equals, it is the one that closes last.
    pub fn window(self, lists: &mut Lists, window: u32) -> Option<(Span<'a>, Active<'a>)> {
        let mut heaviest = ((-1.0, 0.0), None);
        self.spans(lists, When::End, |share, span| {
            let own = span.active(self.update.step).find(|it| it.window.window == window);
            if let Some(active) = own.filter(|_| share.current) {
                let rank = (share.weight(), (active.end - span.to).abs());
                if rank >= heaviest.0 {
                    heaviest = (rank, Some((span, active)));
                }
            }
        });
        heaviest.1
    }

    pub fn time_left(self, lists: &mut Lists, window: u32) -> f32 {
        let left = |(span, Active { end, .. }): (Span, Active)| {
            let seconds = (end - span.to).abs();
            narrow(at_its_rate(&span, seconds).unwrap_or(seconds))
        };
        self.window(lists, window).map_or(0.0, left)
    }

    pub fn travel_left(self, lists: &mut Lists, window: u32) -> Stride {
        let left = |(span, Active { end, .. }): (Span, Active)| {
            Some(span.clip.travel.as_ref()?.between(span.to, end, span.loops))
        };
        self.window(lists, window).and_then(left).unwrap_or_default()
    }

    /// That of a window which is active at the moment.
    pub fn window_payload(self, lists: &mut Lists, window: u32) -> Option<PayloadId> {
        if self.moment == 0.0 {
            return self.window(lists, window).map(|it| it.1.window.payload);
        }
        let (now, mut heaviest) = ((self.moment - self.rounding()).max(0.0), (-1.0, None));
        self.spans(lists, When::At(now), |share, span| {
            let so_far =
                span.part([span.during[0], now.into()]).map(|it| Span { from: it.to, ..it });
            let own = so_far.and_then(|it| it.active(0.0).find(|it| it.window.window == window));
            if let Some(own) = own.filter(|_| share.current && share.weight() >= heaviest.0) {
                heaviest = (share.weight(), Some(own.window.payload));
            }
        });
        heaviest.1
    }
}
