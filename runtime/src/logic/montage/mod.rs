//! Plays montages. They move on before the graph's body runs, and a command from the body plays that update over again.

mod commands;
mod run;
mod saved;

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use posec_ir::layout::{logic, player, record, sample, slot};
use posec_package::tables::{Amount, Kind, Montage, Role, Section};

pub use self::commands::{Clock, Command, During, Play, is_amount, retune};
use self::run::{ASLEEP, LEAVING, OVER, PLAYING, Played, Run};
pub use self::saved::Saved;
use super::queries::Timed;
use super::slices::Timeline;
use super::{EventLog, MOST_EVENTS, Span, Update};
use crate::def::GraphDef;

/// How many runs an update can have: one from its start, and one from each later moment at which there is a command.
const MOST_RUNS: usize = 3;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Player {
    /// At the end of the last update, with whatever has been commanded since.
    now: Run,
    /// The runs of that update, and the moment from which each played. One that would start at zero is not in use.
    runs: [Run; MOST_RUNS],
    starts: [f32; MOST_RUNS],
    /// Whether the next update has a jump to hide, the seconds of that if it is an inertial fade, and how many interruptions
    /// it must answer for.
    jumps: u32,
    hides: f32,
    owed: u32,
    /// The last update in which a command was put off until its end. Any later one in it must be too.
    closed_in: u32,
    padding: u32,
}

/// Among the bits of a player's jumps: its blend profile has changed while it has a part of the weight.
const PROFILE_JUMP: u32 = 1 << MOST_RUNS;

const _: () = assert!(size_of::<Player>() == 4 * (player::WORDS - player::OWN) as usize);

impl Player {
    fn last(&self) -> usize {
        self.starts.iter().rposition(|&start| start > 0.0).unwrap_or(0)
    }

    /// The runs of the last update that play, each with the moments between which it does.
    fn each_run(&self) -> impl Iterator<Item = (Run, [f32; 2])> {
        let during =
            |index: usize| [self.starts[index], self.starts.get(index + 1).copied().unwrap_or(0.0)];
        let runs = (0..=self.last()).map(move |index| (self.runs[index], during(index)));
        runs.filter(|it| matches!(it.0.status, PLAYING | LEAVING))
    }

    /// The run that plays at a moment, and the seconds for which it has.
    fn run_at(&self, moment: f32) -> (Run, f64) {
        let index =
            self.starts[..=self.last()].iter().rposition(|&start| start >= moment).unwrap_or(0);
        (self.runs[index], seconds([self.starts[index], moment]).max(0.0))
    }
}

/// From one moment to another.
fn seconds([start, end]: [f32; 2]) -> f64 {
    f64::from(start) - f64::from(end)
}

/// One montage of one graph.
#[derive(Clone, Copy)]
pub struct Track<'a> {
    graph: &'a GraphDef,
    pub handle: u32,
    pub montage: &'a Montage,
}

/// Those that have state of their own.
pub fn tracks(graph: &GraphDef) -> impl Iterator<Item = Track<'_>> + Clone {
    let all = (1..).zip(&graph.program.montages);
    let own = all.filter(|it| !matches!(it.1.role, Role::Track(_)));
    own.map(move |(handle, montage)| Track { graph, handle, montage })
}

impl<'a> Track<'a> {
    /// `None` for no montage, and for one that the graph's skeleton cannot play.
    pub fn new(graph: &'a GraphDef, handle: u32) -> Option<Self> {
        let montage = graph.program.montages.get(handle.checked_sub(1)? as usize)?;
        // It has all the sections or none, unless they are roles.
        let tried = if montage.cast.is_some() { usize::MAX } else { 1 };
        let has_clip = |section: &Section| graph.clip_metadata(section.clip).is_some();
        let plays =
            montage.sections.is_empty() || montage.sections.iter().take(tried).any(has_clip);
        plays.then_some(Self { graph, handle, montage })
    }

    /// The one that is playing in a slot.
    pub fn in_slot(graph: &'a GraphDef, logic: &[u32], slot: u32) -> Option<Self> {
        tracks(graph)
            .find(|it| it.is_playing(logic) && it.family().any(|it| it.montage.slot == slot))
    }

    /// The player of a slot that is to take its next clip.
    pub fn free_in(graph: &'a GraphDef, logic: &[u32], slot: u32) -> Option<Self> {
        let own =
            tracks(graph).filter(|it| (it.montage.role, it.montage.slot) == (Role::Player, slot));
        own.min_by_key(|it| (it.is_playing(logic), it.read(logic).now.weight.to_bits()))
    }

    /// Itself, and its tracks in other slots.
    fn family(self) -> impl Iterator<Item = Self> + Clone {
        let tracks = self.montage.tracks.iter().filter_map(move |&it| Self::new(self.graph, it));
        std::iter::once(self).chain(tracks)
    }

    /// The one whose player holds a record.
    #[inline]
    pub fn of_sample(graph: &'a GraphDef, at: u32) -> Option<Self> {
        let is_player = (graph.state.players..graph.state.slots).contains(&at);
        is_player.then(|| Self::new(graph, (at - graph.state.players) / player::WORDS)).flatten()
    }

    /// The section of some index, which a player holds. Any index past the last is the last's.
    fn section_at(self, index: u32) -> Option<&'a Section> {
        self.montage.sections.get(index as usize).or(self.montage.sections.last())
    }

    pub fn slot(self) -> u32 {
        self.montage.slot
    }

    fn amount(self, logic: &[u32], amount: Amount) -> f32 {
        let program = &self.graph.program;
        match amount {
            Amount::Fixed(amount) => amount,
            Amount::Tuned(tune) => {
                let word = logic[program.tune_words().start + tune as usize];
                (program.tunes[tune as usize].value(word) as f32).clamp(0.0, f32::MAX)
            }
        }
    }

    fn start_word(self) -> usize {
        (self.graph.state.players + self.handle * player::WORDS) as usize
    }

    pub fn name(self) -> &'a str {
        &self.montage.name
    }

    pub fn own_words(self) -> std::ops::Range<usize> {
        let owner = if let Role::Track(leader) = self.montage.role { leader } else { self.handle };
        let start = (self.graph.state.players + owner * player::WORDS) as usize;
        start + player::OWN as usize..start + player::WORDS as usize
    }

    /// Those of its own words that last from one update to the next. The first is zero while it is asleep.
    pub fn lasting_words(self) -> impl Iterator<Item = usize> {
        let later = offset_of!(Player, jumps) / 4..offset_of!(Player, closed_in) / 4;
        (0..size_of::<Run>() / 4).chain(later).map(move |word| self.own_words().start + word)
    }

    fn read(self, logic: &[u32]) -> Player {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&logic[self.own_words()]))
    }

    fn write(self, logic: &mut [u32], player: Player) {
        logic[self.own_words()].copy_from_slice(bytemuck::cast_slice(&[player]));
    }

    fn status(self, logic: &[u32]) -> u32 {
        logic[self.own_words().start]
    }

    fn is_awake(self, logic: &[u32]) -> bool {
        self.status(logic) != ASLEEP
    }

    pub fn is_playing(self, logic: &[u32]) -> bool {
        self.status(logic) == PLAYING
    }

    /// Whether it is playing at a moment of this update. A command that has been put off until the end counts at once.
    pub fn plays_at(self, logic: &[u32], moment: f32) -> Timed {
        let player = self.read(logic);
        if !self.is_present(logic) || player.closed_in == logic[logic::TICK as usize] {
            return Timed { holds: self.is_playing(logic), changes: 0.0 };
        }
        let (run, played) = player.run_at(moment);
        let left = if run.status == PLAYING { self.ends_in(run) - played } else { 0.0 };
        let end = if left > 0.0 { (f64::from(moment) - left).max(0.0) as f32 } else { 0.0 };
        let later_starts = player.starts.into_iter().filter(|&start| start < moment);
        Timed { holds: left > 0.0, changes: later_starts.fold(end, f32::max) }
    }

    /// Whether it has played or faded at some moment of this update.
    pub fn is_present(self, logic: &[u32]) -> bool {
        logic[self.start_word() + player::PRESENT as usize] != 0
    }

    /// Whether it has been interrupted, by the end of this update.
    pub fn is_leaving(self, logic: &[u32]) -> bool {
        self.read(logic).run_at(0.0).0.status == LEAVING
    }

    /// The handle of the section that is playing, or zero.
    pub fn section(self, logic: &[u32]) -> u32 {
        let at = self.is_playing(logic).then(|| self.read(logic).now.at);
        at.and_then(|at| self.section_at(at.section)).map_or(0, |section| section.name)
    }

    /// The name of the section that is playing, or for a slot's player, of its clip.
    pub fn part_name(self, logic: &[u32]) -> Option<&'a str> {
        match self.montage.role {
            Role::Player => self.graph.name_of(&Kind::Clip, self.read(logic).now.at.section),
            _ => self.graph.name_of(&Kind::Section, self.section(logic)),
        }
    }

    /// Its own seconds from its start, if it is playing.
    pub fn time(self, logic: &[u32]) -> Option<f32> {
        self.is_playing(logic).then(|| self.time_of(self.read(logic).now.at) as f32)
    }

    /// Where it is and how fast it goes, if it is playing the section of some index.
    pub fn clock(self, logic: &[u32], section: u32) -> Option<Clock> {
        let Run { status, at, rate, is_paused, .. } = self.read(logic).now;
        let clock = Clock { time: at.time, rate, is_paused: is_paused != 0 };
        (status == PLAYING && at.section == section).then_some(clock)
    }

    /// Its weight at a moment of this update, and that of its events.
    pub fn weights_at(self, logic: &[u32], moment: f32) -> [f32; 2] {
        let (run, seconds) = self.read(logic).run_at(moment);
        self.weights_after(run, seconds)
    }

    /// The game's seconds from a moment of this update to its end, or its own if it is paused.
    pub fn left_at(self, logic: &[u32], moment: f32) -> f64 {
        let (run, seconds) = self.read(logic).run_at(moment);
        if run.speed() > 0.0 { self.ends_in(run) - seconds } else { self.left(run.at) }
    }

    /// The moment of each of its jumps in this update, with the seconds that its slot hides them over.
    pub fn jumps(self, logic: &[u32]) -> impl Iterator<Item = (f32, f32)> {
        let (starts, jumps) = (self.read(logic).starts, self.published(logic, player::JUMPS));
        let slot = self.graph.state.slots + self.montage.slot * slot::WORDS;
        let over = f32::from_bits(match self.published(logic, player::HIDES) {
            0 => logic[(slot + slot::OVER) as usize],
            own => own,
        });
        (0..MOST_RUNS).filter(move |run| jumps >> run & 1 != 0).map(move |run| (starts[run], over))
    }

    /// Tells a timeline when its weight changes in this update.
    pub fn note_changes(self, logic: &[u32], timeline: &mut Timeline) {
        let player = self.read(logic);
        for (run, [start, end]) in player.each_run() {
            let last = self.after(run, seconds([start, end]));
            if player.last() > 0 || run.weight < 1.0 || last.weight < 1.0 || last.status != PLAYING
            {
                timeline.vary([start, end]);
                let points =
                    self.turning_points(run).map(|seconds| (f64::from(start) - seconds) as f32);
                points.into_iter().for_each(|moment| timeline.cut(moment));
            }
        }
    }

    fn published(self, logic: &[u32], field: u32) -> u32 {
        logic[self.start_word() + field as usize]
    }

    fn publish<const N: usize>(self, logic: &mut [u32], words: [(u32, u32); N]) {
        words.into_iter().for_each(|(at, word)| logic[self.start_word() + at as usize] = word);
    }

    /// Adds jumps to those of this update, for the next [`publish_pose`](Self::publish_pose).
    fn publish_jumps(self, logic: &mut [u32], jumps: u32, hides: f32) {
        for own in self.family() {
            let jumps = own.published(logic, player::JUMPS) | jumps;
            let hides = f32::from_bits(own.published(logic, player::HIDES)).max(hides);
            own.publish(logic, [(player::JUMPS, jumps), (player::HIDES, hides.to_bits())]);
        }
    }

    /// Writes what a script reads of where it is.
    fn publish_place(self, logic: &mut [u32]) {
        self.publish(
            logic,
            [
                (player::PLAYING, self.is_playing(logic).into()),
                (player::SECTION, self.section(logic)),
            ],
        );
    }

    /// Writes what its slots read.
    fn publish_pose(self, logic: &mut [u32], player: &Player) {
        let (Run { at, weight, status, .. }, [fade_in, fade_out]) =
            (player.now, self.montage.fades);
        let drops =
            fade_out.is_inertial && status == OVER && player.runs[player.last()].status == PLAYING;
        if drops {
            self.publish_jumps(logic, 0, self.amount(logic, fade_out.seconds));
        }
        let fading =
            if fade_in.has_profile || fade_out.has_profile { self.fading(player.now) } else { 0 };
        if ![0, fading].contains(&self.published(logic, player::FADING))
            && weight > 0.0
            && weight < 1.0
        {
            self.publish_jumps(logic, PROFILE_JUMP, 0.0);
        }
        for own in self.family() {
            let has_seam = |(run, during): (Run, [f32; 2])| {
                own.play(run, during.map(f64::from), |_| {}).has_seam
            };
            let jumped = own.published(logic, player::JUMPS) != 0
                || drops
                || !own.edges().is_empty() && player.each_run().any(has_seam);
            let words = [
                (player::WEIGHT, weight.to_bits()),
                (player::PRESENT, player.each_run().next().is_some().into()),
                (player::JUMPED, jumped.into()),
                (player::FADING, fading),
                (player::SAMPLE, record::SAMPLE | sample::MONTAGE << record::SHIFT),
                (player::SAMPLE + record::SAMPLE_CLIP, own.clip_handle(at.section)),
                (player::SAMPLE + record::SAMPLE_TO, (at.time as f32).to_bits()),
            ];
            own.publish(logic, words);
        }
    }

    fn advance(self, logic: &mut [u32], step: f32, log: &mut EventLog) {
        let Player { now, jumps, hides, owed, .. } = self.read(logic);
        let owed = owed.min(MOST_EVENTS as u32);
        (0..owed).for_each(|_| log.ended(self.graph, self.handle, step, [true, true]));
        let run = if now.status == OVER { Run::zeroed() } else { now };
        let mut player = Player { now: self.after(run, step.into()), ..Player::zeroed() };
        (player.runs[0], player.starts[0]) = (run, step);
        self.write(logic, player);
        for own in self.family() {
            own.publish(logic, [(player::JUMPS, jumps), (player::HIDES, hides.to_bits())]);
        }
        self.publish_pose(logic, &player);
        self.publish_place(logic);

        let mut changed = 0.0;
        if run.status == PLAYING && player.now.status == OVER {
            changed = self.ends_in(run);
        } else if run.status == PLAYING {
            let Played { at, .. } = self
                .play(run, [step.into(), 0.0], |span| changed = f64::from(step) - span.during[0]);
            changed = if at.first != 0 { step.into() } else { changed };
        }
        let changed = if changed > 0.0 { (changed as f32).next_up().min(step) } else { 0.0 };
        self.publish(logic, [(player::CHANGED, changed.to_bits())]);
    }

    /// Logs its `Ended`, if it came to its end in this update.
    fn finish(self, logic: &[u32], log: &mut EventLog) {
        let (run, start) = self.read(logic).run_at(0.0);
        if run.status == PLAYING && self.after(run, start).status == OVER {
            // Rounding must not put it before the events at the montage's last instant.
            let end = start - self.ends_in(run);
            let late = ((end - 2e-5) * (1.0 - 1e-6)).max(0.0) as f32;
            // Nor after the first events of one that its ending started.
            let others =
                tracks(self.graph).filter(|it| it.handle != self.handle && it.is_present(logic));
            let mut starts = others.flat_map(|it| it.read(logic).starts);
            let next = starts.find(|&it| it > 0.0 && it >= late && f64::from(it) <= end + 1e-6);
            if next.is_none() && end < start {
                log.defer_emits([(end + 5e-6) as f32, late]);
            }
            log.ended(self.graph, self.handle, next.unwrap_or(late), [false, next.is_some()]);
        }
    }
}

/// Moves every montage on, before the graph's body runs.
pub fn advance(graph: &GraphDef, logic: &mut [u32], step: f32, log: &mut EventLog) {
    for track in tracks(graph) {
        if track.is_awake(logic) {
            track.advance(logic, step, log);
        }
    }
}

/// Once the body has run, answers for the montages that have come to their ends.
pub fn finish(graph: &GraphDef, logic: &[u32], log: &mut EventLog) {
    tracks(graph)
        .filter(|track| track.is_present(logic))
        .for_each(|track| track.finish(logic, log));
}

/// The spans that a montage's sample went through in this update.
pub fn spans<'a>(update: Update<'a>, at: u32, mut visit: impl FnMut(Span<'a>)) {
    let Some(track) = Track::of_sample(update.graph, at) else { return };
    let player = track.read(update.recipe.0);
    for (run, [start, end]) in player.each_run() {
        track.play(run, [start, end].map(f64::from), &mut visit);
    }
}
