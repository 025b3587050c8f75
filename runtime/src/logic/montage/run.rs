//! A montage playing on with no command: where it gets to, and how its weight goes.

use bytemuck::{Pod, Zeroable};

use posec_ir::layout::fade_shape::EASING_INTERVALS;
use posec_package::tables::Role;

use super::Track;
use crate::def::ClipMetadata;
use crate::logic::Span;
use crate::logic::stages::eased;
use crate::logic::weigh::LEAST_WEIGHT;

/// How many sections one update can pass through. One that loops to itself counts once.
const MOST_SECTIONS: u32 = 1024;
/// A section with less than this left is over, so that rounding never adds a frame to it.
const SLACK: f64 = 1e-5;
/// An update that goes no further than this into a section leaves that part, and its first instant, to the next update.
pub const SLIVER: f64 = 1e-4;

pub const ASLEEP: u32 = 0;
pub const PLAYING: u32 = 1;
/// Interrupted, and fading out.
pub const LEAVING: u32 = 2;
/// Over, with what it last published still to be cleared.
pub const OVER: u32 = 3;

/// A place in a montage.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Cursor {
    pub time: f64,
    /// The index of a section; or for a slot's player, the handle of its clip.
    pub section: u32,
    /// One more than the section to go to in place of the usual one, or zero.
    pub next: u16,
    /// Whether the section is yet to be played from its first instant up to `time`.
    pub first: u16,
}

impl Cursor {
    pub fn start_of(section: u32) -> Self {
        Self { time: 0.0, section, next: 0, first: 1 }
    }
}

/// How a montage stands at one instant.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Run {
    pub status: u32,
    /// Its own seconds in each of the game's, unless it is paused.
    pub rate: f32,
    pub at: Cursor,
    pub weight: f32,
    /// The seconds in which it fades in; or once it has been interrupted, out.
    pub fade: f32,
    /// The share of that fade which has gone by, if it has an easing.
    pub progress: f32,
    /// The seconds in which it fades out before its end.
    pub fade_out: f32,
    /// The rate at which its own fades take the seconds that they say. They slow down with it, so a pause holds its weight.
    pub fade_rate: f32,
    /// That of the fade under way.
    pub easing: u16,
    pub is_paused: u8,
    /// Whether it was interrupted by being stopped, and not by another montage.
    pub is_stopped: u8,
}

impl Run {
    /// Its own seconds in each of the game's.
    pub fn speed(self) -> f32 {
        if self.is_paused != 0 { 0.0 } else { self.rate }
    }

    /// The seconds of its fade in that go by in each of the game's. Those that it interrupted leave no faster than one.
    fn fade_speed(self) -> f64 {
        match self.fade_rate > 0.0 {
            true => (self.speed() / self.fade_rate).min(1.0).into(),
            false => (self.is_paused == 0).into(),
        }
    }
}

/// Where a run gets to.
pub struct Played {
    pub at: Cursor,
    pub has_ended: bool,
    /// Whether it has gone from the end of a section to a start that is not like it.
    pub has_seam: bool,
}

/// The share of a fade that goes by in some seconds.
fn share(seconds: f64, fade: f32) -> f32 {
    if fade > 0.0 { (seconds / f64::from(fade)) as f32 } else { 1.0 }
}

impl<'a> Track<'a> {
    /// The handle of a section's clip.
    pub(super) fn clip_handle(self, section: u32) -> u32 {
        match self.montage.role {
            Role::Player => section,
            _ => self.section_at(section).map_or(0, |section| section.clip),
        }
    }

    fn clip(self, section: u32) -> Option<&'a ClipMetadata> {
        self.graph.clip_metadata(self.clip_handle(section))
    }

    pub(super) fn duration(self, section: u32) -> f64 {
        self.clip(section).map_or(0.0, |clip| clip.duration)
    }

    fn following(self, at: Cursor) -> Option<u32> {
        at.next.checked_sub(1).map(u32::from).or(self.section_at(at.section)?.next)
    }

    pub(super) fn edges(self) -> &'a [[u32; 2]] {
        self.graph.logic.edges.get(self.handle as usize - 1).map_or(&[], Vec::as_slice)
    }

    fn is_seam(self, from: u32, to: u32) -> bool {
        let [from, to] = [from, to].map(|section| self.edges().get(section as usize));
        from.zip(to).is_some_and(|(from, to)| from[1] != to[0])
    }

    /// How many of its sections lie end to end in its time.
    fn sections_in_line(self) -> u32 {
        if self.montage.cast.is_some() { 0 } else { self.montage.sections.len() as u32 }
    }

    /// A place's time, with its sections laid end to end as they are written. Roles all start at zero.
    pub(super) fn time_of(self, at: Cursor) -> f64 {
        let before = (0..self.sections_in_line()).take(at.section as usize);
        before.map(|section| self.duration(section)).sum::<f64>() + at.time
    }

    /// The reverse of [`time_of`](Self::time_of), for a run that is now at some place. A time past the end is the end.
    pub(super) fn place_at(self, now: Cursor, mut time: f64) -> Cursor {
        let mut section = if self.sections_in_line() == 0 { now.section } else { 0 };
        while section.saturating_add(1) < self.sections_in_line()
            && time + SLACK >= self.duration(section)
        {
            (time, section) = (time - self.duration(section), section + 1);
        }
        match time > SLACK {
            true => Cursor { time: time.min(self.duration(section)), section, next: 0, first: 0 },
            false => Cursor::start_of(section),
        }
    }

    /// Plays on from one moment to another.
    pub(super) fn play(
        self,
        run: Run,
        [start, end]: [f64; 2],
        mut visit: impl FnMut(Span<'a>),
    ) -> Played {
        let (mut at, whole) = (run.at, (start - end) * f64::from(run.speed()));
        let (mut left, mut has_seam) = (whole, false);
        for _ in 0..MOST_SECTIONS {
            let Some(clip) = self.clip(at.section) else { break };
            let following = self.following(at);
            let stays = at.next == 0 && following == Some(at.section);
            let loops = stays && clip.duration > 0.0;
            let ends = !stays && at.time + left + SLACK >= clip.duration;
            let to = if ends { (at.time + left).max(clip.duration) } else { at.time + left };
            let during =
                [if left < whole { end + (start - end) * left / whole } else { start }, end];
            let (first, is_muted) = (at.first != 0, run.status == LEAVING);
            visit(Span {
                clip,
                from: if first { 0.0 } else { at.time },
                to,
                loops,
                first,
                is_muted,
                during,
            });
            match (ends, following) {
                (false, _) => {
                    let time = if loops { libm::fmod(to, clip.duration) } else { to };
                    has_seam |= time < to && self.is_seam(at.section, at.section);
                    at = Cursor { time: time.min(clip.duration), first: 0, ..at };
                    break;
                }
                (true, None) => {
                    let at = Cursor { time: clip.duration, first: 0, ..at };
                    return Played { at, has_ended: true, has_seam };
                }
                (true, Some(section)) => {
                    has_seam |= self.is_seam(at.section, section);
                    (at, left) = (Cursor::start_of(section), to - clip.duration);
                    if left <= SLIVER {
                        at.time = left;
                        break;
                    }
                }
            }
        }
        Played { at, has_ended: false, has_seam }
    }

    /// The montage's own seconds from a place to its end, which a loop never comes to.
    pub(super) fn left(self, at: Cursor) -> f64 {
        let sections = &self.montage.sections;
        let mut rest =
            std::iter::successors(self.following(at), |&section| self.section_at(section)?.next);
        let sum: f64 = rest.by_ref().take(sections.len()).map(|it| self.duration(it)).sum();
        if rest.next().is_some() {
            f64::INFINITY
        } else {
            self.duration(at.section) - at.time + sum
        }
    }

    /// The game's seconds from a place to its end, at some rate.
    fn lasts(self, at: Cursor, rate: f32) -> f64 {
        let left = self.left(at);
        if left > 0.0 { left / f64::from(rate) } else { 0.0 }
    }

    /// The game's seconds until it ends.
    pub(super) fn ends_in(self, run: Run) -> f64 {
        self.lasts(run.at, run.speed())
    }

    /// The values of an easing, unless it is a straight line.
    fn easing(self, easing: u16) -> Option<&'a [u32]> {
        const POINTS: usize = EASING_INTERVALS as usize + 1;
        let start =
            self.graph.state.easings as usize + usize::from(easing.checked_sub(1)?) * POINTS;
        self.graph.code.tables.get(start..start + POINTS)
    }

    /// What its own fade-out allows, this near to its end.
    pub(super) fn most_weight(self, run: Run) -> f32 {
        let left = share(self.lasts(run.at, run.fade_rate), run.fade_out).min(1.0);
        let easing = self.easing(self.montage.fades[1].easing).filter(|_| left < 1.0);
        easing.map_or(left, |values| (1.0 - eased(values, 1.0 - left)).clamp(0.0, 1.0))
    }

    /// How much weight the fade under way moves in some of its seconds, and its progress then. Past its end it goes on in a
    /// straight line, for a weight that has further to go.
    fn fade_on(self, run: Run, seconds: f64) -> (f32, f32) {
        let gone = share(seconds, run.fade);
        let Some(values) = self.easing(run.easing) else { return (gone, 0.0) };
        let moved = |progress: f32| if progress < 1.0 { eased(values, progress) } else { progress };
        let before = if run.progress > 0.0 { moved(run.progress) } else { 0.0 };
        let progress = run.progress + gone;
        (if progress > 0.0 { moved(progress) - before } else { 0.0 }, progress.min(1.0))
    }

    /// How it stands some seconds on.
    pub(super) fn after(self, run: Run, seconds: f64) -> Run {
        if !matches!(run.status, PLAYING | LEAVING) {
            return Run { weight: 0.0, ..run };
        }
        let Played { at, has_ended, .. } = self.play(run, [seconds, 0.0], |_| {});
        let (moved, progress) = self
            .fade_on(run, if run.status == PLAYING { seconds * run.fade_speed() } else { seconds });
        let is_past = || self.montage.fades[1].is_inertial || seconds > self.ends_in(run) + SLIVER;
        let (status, weight) = match run.status {
            PLAYING if has_ended && is_past() => (OVER, 0.0),
            PLAYING => (
                if has_ended { OVER } else { PLAYING },
                (run.weight + moved).max(0.0).min(self.most_weight(Run { at, ..run })),
            ),
            _ => match run.weight - moved {
                weight if weight < SLACK as f32 => (OVER, 0.0),
                weight => (LEAVING, weight.min(1.0)),
            },
        };
        Run { status, at, weight, progress, ..run }
    }

    /// As [`player::FADING`](posec_ir::layout::player::FADING) has it.
    pub(super) fn fading(self, run: Run) -> u32 {
        match run.status {
            PLAYING if run.weight >= 1.0 => 0,
            PLAYING if self.most_weight(run) > run.weight => 1,
            PLAYING => 2,
            LEAVING if run.is_stopped != 0 => 2,
            _ => 0,
        }
    }

    /// Its weight some seconds on, and that of its events, which its own fade-out does not lessen.
    pub(super) fn weights_after(self, run: Run, seconds: f64) -> [f32; 2] {
        let now = self.after(run, seconds);
        let is_ending = now.status == OVER || self.most_weight(now) <= now.weight;
        let heard = if is_ending { 1.0 } else { now.weight.max(LEAST_WEIGHT) };
        [now.weight, if run.status == PLAYING { heard } else { 0.0 }]
    }

    /// The seconds from now at which its weight starts or stops changing.
    pub(super) fn turning_points(self, run: Run) -> [f64; 3] {
        let (weight, end) = (f64::from(run.weight), self.ends_in(run));
        let left = match run.status {
            _ if run.easing != 0 => 1.0 - f64::from(run.progress),
            PLAYING => 1.0 - weight,
            _ => weight,
        } * f64::from(run.fade);
        let fade_out = f64::from(run.fade_out) * f64::from(run.fade_rate / run.speed());
        if run.status == PLAYING {
            [left / run.fade_speed(), end - fade_out, end]
        } else {
            [left; 3]
        }
    }
}
