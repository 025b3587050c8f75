//! Plays montages. A command changes a player at once, and the graph sees that after the next advance.

mod saved;

use bytemuck::{Pod, Zeroable};
use posec_compiler::layout::{clip_handle, player, record, sample};
use posec_lang::hir::Montage;

pub use self::saved::{ended, unanswered};
use super::{Recipe, Span};
use crate::code::Code;

/// How many sections one update can pass through. One that loops to itself counts once.
const MOST_SECTIONS: u32 = 1024;
/// A section with less than this left is over, so that rounding never adds a frame to it.
const SLACK: f64 = 1e-5;
/// An update that goes no further than this into a section leaves that part to the next update.
/// It is as long as a window lags, so that one at a section's start does not open an update early.
const SLIVER: f64 = super::span::WINDOW_LAG;

const ASLEEP: u32 = 0;
const PLAYING: u32 = 1;
/// Interrupted, and fading out.
const LEAVING: u32 = 2;
/// Over, with what it last published still to be cleared.
const OVER: u32 = 3;

/// A place in a montage.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Cursor {
    time: f64,
    section: u32,
    /// One more than the section to go to in place of the usual one, or zero.
    next: u16,
    /// Whether the section is yet to be played from its first instant up to `time`.
    first: u16,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Player {
    status: u32,
    rate: f32,
    at: Cursor,
    /// Where the last update began, and the montage's seconds that it covered.
    began: Cursor,
    played: f64,
    weight: f32,
    /// The seconds in which it fades out, once interrupted.
    leaves_in: f32,
    jumps: u32,
    /// Interruptions since the last update, and the `Ended` events of that update.
    owed: u32,
    pub interrupted: u32,
    pub finished: u32,
}

const _: () = assert!(size_of::<Player>() == 4 * (player::WORDS - player::OWN) as usize);

/// One montage of one graph.
#[derive(Clone, Copy)]
pub struct Track<'a> {
    code: &'a Code,
    pub handle: u32,
    montage: &'a Montage,
}

pub fn tracks(code: &Code) -> impl Iterator<Item = Track<'_>> {
    (1..).zip(&code.program.montages).map(move |(handle, montage)| Track { code, handle, montage })
}

impl<'a> Track<'a> {
    /// `None` for no montage, and for one of another asset.
    pub fn new(code: &'a Code, handle: u32) -> Option<Self> {
        let montage = code.program.montages.get(handle.checked_sub(1)? as usize)?;
        code.notes(clip_handle(montage.sections[0].clip)).map(|_| Self { code, handle, montage })
    }

    fn start_word(self) -> usize {
        (self.code.players + self.handle * player::WORDS) as usize
    }

    pub fn name(self) -> &'a str {
        &self.montage.name
    }

    pub fn own_words(self) -> std::ops::Range<usize> {
        self.start_word() + player::OWN as usize..self.start_word() + player::WORDS as usize
    }

    pub fn read(self, logic: &[u32]) -> Player {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&logic[self.own_words()]))
    }

    fn change(self, logic: &mut [u32], change: impl FnOnce(&mut Player)) {
        let mut player = self.read(logic);
        change(&mut player);
        logic[self.own_words()].copy_from_slice(bytemuck::cast_slice(&[player]));
    }

    fn status(self, logic: &[u32]) -> u32 {
        logic[self.own_words().start]
    }

    pub fn is_playing(self, logic: &[u32]) -> bool {
        self.status(logic) == PLAYING
    }

    /// The handle of the section that is playing, or zero.
    pub fn section(self, logic: &[u32]) -> u32 {
        if self.is_playing(logic) {
            self.montage.sections[self.read(logic).at.section as usize].name
        } else {
            0
        }
    }

    /// `rate` multiplies its own, and is finite and not negative.
    pub fn start(self, logic: &mut [u32], rate: f32) {
        let group = |track: Track| self.code.program.slots[track.montage.slot as usize].group;
        for other in tracks(self.code).filter(|&other| group(other) == group(self)) {
            other.interrupt(logic, self.montage.fade_in);
        }
        self.change(logic, |player| {
            player.jumps = (player.weight > 0.0).into();
            player.at = Cursor { first: 1, ..Cursor::zeroed() };
            (player.status, player.rate) = (PLAYING, (self.montage.rate * rate).min(f32::MAX));
        });
    }

    pub fn stop(self, logic: &mut [u32]) {
        if self.is_playing(logic) {
            self.interrupt(logic, self.montage.fade_out);
        }
    }

    /// One that is already leaving is hurried, so that a group's weights never pass one together.
    fn interrupt(self, logic: &mut [u32], fade: f32) {
        self.change(logic, |player| match player.status {
            PLAYING => {
                (player.status, player.leaves_in, player.owed) =
                    (LEAVING, fade, player.owed.saturating_add(1))
            }
            _ => player.leaves_in = player.leaves_in.min(fade),
        });
    }

    /// Goes to a section, `now` or when this one ends. False if it has none of that name.
    pub fn go_to(self, logic: &mut [u32], name: u32, now: bool) -> bool {
        let Some(section) = self.montage.sections.iter().position(|section| section.name == name)
        else {
            return false;
        };
        if self.is_playing(logic) {
            self.change(logic, |player| match now {
                true => {
                    (player.at, player.jumps) = (
                        Cursor { time: 0.0, section: section as u32, next: 0, first: 1 },
                        (player.weight > 0.0).into(),
                    )
                }
                false => {
                    let before = self.most_weight(player);
                    player.at.next = section as u16 + 1;
                    player.jumps |= u32::from(self.most_weight(player) < before.min(player.weight));
                }
            });
        }
        true
    }

    fn following(self, at: Cursor) -> Option<u32> {
        at.next.checked_sub(1).map(u32::from).or(self.montage.sections[at.section as usize].next)
    }

    /// Plays on from a place for some seconds. Gives where that ends, and whether the montage has.
    fn travel(
        self,
        mut at: Cursor,
        seconds: f64,
        mut visit: impl FnMut(Span<'a>),
    ) -> (Cursor, bool) {
        let (mut left, fraction) =
            (seconds, |left: f64| if seconds > 0.0 { 1.0 - left / seconds } else { 0.0 });
        for _ in 0..MOST_SECTIONS {
            let Some(clip) =
                self.code.notes(clip_handle(self.montage.sections[at.section as usize].clip))
            else {
                break;
            };
            let following = self.following(at);
            let stays = at.next == 0 && following == Some(at.section);
            let loops = stays && clip.duration > 0.0;
            let ends = !stays && at.time + left + SLACK >= clip.duration;
            let to = if ends { (at.time + left).max(clip.duration) } else { at.time + left };
            let during = [fraction(left), if seconds > 0.0 { 1.0 } else { 0.0 }];
            let first = at.first != 0;
            visit(Span { clip, from: if first { 0.0 } else { at.time }, to, loops, first, during });
            match (ends, following) {
                (false, _) => {
                    let time = if loops { libm::fmod(to, clip.duration) } else { to };
                    return (Cursor { time: time.min(clip.duration), first: 0, ..at }, false);
                }
                (true, None) => return (Cursor { time: clip.duration, first: 0, ..at }, true),
                (true, Some(section)) => {
                    (at, left) =
                        (Cursor { time: 0.0, section, next: 0, first: 1 }, to - clip.duration);
                    if left <= SLIVER {
                        return (Cursor { time: left, ..at }, false);
                    }
                }
            }
        }
        (at, false)
    }

    /// The montage's seconds from a place to its end, which a loop never comes to.
    fn left(self, at: Cursor) -> f64 {
        let sections = &self.montage.sections;
        let duration = |section: u32| {
            self.code
                .notes(clip_handle(sections[section as usize].clip))
                .map_or(0.0, |clip| clip.duration)
        };
        let mut rest =
            std::iter::successors(self.following(at), |&section| sections[section as usize].next);
        let sum: f64 = rest.by_ref().take(sections.len()).map(duration).sum();
        if rest.next().is_some() { f64::INFINITY } else { duration(at.section) - at.time + sum }
    }

    /// What its own fade-out allows, this near to its end.
    fn most_weight(self, player: &Player) -> f32 {
        let fade = f64::from(self.montage.fade_out) * f64::from(player.rate);
        let left = self.left(player.at);
        if left < fade { (left / fade) as f32 } else { 1.0 }
    }

    fn advance(self, player: &mut Player, dt: f32) {
        let step = |seconds: f32| if seconds > 0.0 { dt / seconds } else { 1.0 };
        (player.interrupted, player.finished) = (std::mem::take(&mut player.owed), 0);
        player.weight = match player.status {
            // By where the step began, so that the step which ends it still has weight.
            PLAYING => (player.weight + step(self.montage.fade_in)).min(self.most_weight(player)),
            LEAVING => (player.weight - step(player.leaves_in)).max(0.0),
            _ => 0.0,
        };
        (player.began, player.played) = (player.at, f64::from(dt) * f64::from(player.rate));
        let (at, ended) = self.travel(player.at, player.played, |_| {});
        player.at = at;
        player.status = match player.status {
            PLAYING if ended => {
                player.finished = 1;
                OVER
            }
            LEAVING if player.weight < SLACK as f32 => {
                player.weight = 0.0;
                OVER
            }
            OVER => ASLEEP,
            status => status,
        };
    }

    fn publish(self, logic: &mut [u32], jumped: u32, interrupted: bool) {
        let (player, section) = (self.read(logic), self.section(logic));
        let words = &mut logic[self.start_word()..];
        let published = [
            (player::PLAYING, (player.status == PLAYING).into()),
            (player::SECTION, section),
            (player::WEIGHT, player.weight.to_bits()),
            (player::JUMPED, jumped),
        ];
        let flags = sample::MONTAGE | if interrupted { sample::INTERRUPTED } else { 0 };
        let sample = [
            (0, record::SAMPLE | flags << record::SHIFT),
            (
                record::SAMPLE_CLIP,
                clip_handle(self.montage.sections[player.at.section as usize].clip),
            ),
            (record::SAMPLE_TO, (player.at.time as f32).to_bits()),
            (record::SAMPLE_SOURCE, self.handle),
        ];
        for (at, word) in
            published.into_iter().chain(sample.map(|(at, word)| (player::SAMPLE + at, word)))
        {
            words[at as usize] = word;
        }
    }
}

/// Moves every montage on, before the graph's body runs.
pub fn advance(code: &Code, logic: &mut [u32], dt: f32) {
    for track in tracks(code) {
        let (status, mut jumped) = (track.status(logic), 0);
        if status != ASLEEP {
            track.change(logic, |player| {
                jumped = std::mem::take(&mut player.jumps);
                track.advance(player, dt);
            });
            track.publish(logic, jumped, status == LEAVING);
        }
    }
}

/// The spans that a montage's sample went through in this update.
pub fn spans<'a>(code: &'a Code, recipe: Recipe, at: u32, visit: impl FnMut(Span<'a>)) {
    if let Some(track) = Track::new(code, recipe.word(at, record::SAMPLE_SOURCE)) {
        let player = track.read(recipe.0);
        track.travel(player.began, player.played, visit);
    }
}

/// The seconds left of the montage that a sample plays, as this update left it.
pub fn left(code: &Code, recipe: Recipe, at: u32) -> f64 {
    Track::new(code, recipe.word(at, record::SAMPLE_SOURCE)).map_or(0.0, |track| {
        let player = track.read(recipe.0);
        track.left(track.travel(player.began, player.played, |_| {}).0)
    })
}
