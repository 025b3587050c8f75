//! A montage's player as saved state, with its sections by name.

use bytemuck::{Pod, Zeroable};
use posec_package::tables::Role;

use super::run::{Cursor, LEAVING, OVER, PLAYING, Run, SLIVER};
use super::{Player, Track, is_amount};
use crate::def::keys::{Keys, name};
use crate::logic::MOST_EVENTS;

const WORDS: usize = size_of::<Saved>() / 4;
/// The first format ended with the section to go to next.
const FIRST_WORDS: usize = 13;

/// Saved state holds these words, in this order.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Saved {
    status: u32,
    rate: f32,
    weight: f32,
    /// In the first format, it is zero unless the montage is leaving.
    fade: f32,
    jumps: u32,
    owed: u32,
    first: u32,
    /// The halves of an `f64`, and of the digests of two names.
    time: [u32; 2],
    section: [u32; 2],
    next: [u32; 2],
    /// Zero if the rest is to be as the montage declares.
    has_rest: u32,
    progress: f32,
    fade_out: f32,
    fade_rate: f32,
    hides: f32,
    easing: u32,
    is_paused: u32,
    is_stopped: u32,
}

fn halves(whole: u64) -> [u32; 2] {
    [whole as u32, (whole >> 32) as u32]
}

impl Saved {
    /// A player that has only one interruption to answer for.
    pub fn ended() -> Self {
        Self { status: LEAVING, owed: 1, ..Self::zeroed() }
    }

    pub fn read(words: &[u32]) -> Option<Self> {
        let mut all = [0; WORDS];
        [FIRST_WORDS, WORDS]
            .contains(&words.len())
            .then(|| all[..words.len()].copy_from_slice(words))?;
        Some(bytemuck::cast(all))
    }

    pub fn words(self) -> [u32; WORDS] {
        bytemuck::cast(self)
    }

    /// How many of its starts have had no `Ended`.
    pub fn unanswered(&self) -> usize {
        (u64::from(self.owed) + u64::from(self.status == PLAYING)).min(MOST_EVENTS) as usize
    }

    fn is_sound(&self, time: f64) -> bool {
        let Self { status, owed, rate, fade, fade_out, fade_rate, hides, .. } = *self;
        let amounts = [rate, fade, fade_out, fade_rate, hides, time as f32];
        (matches!(status, PLAYING | LEAVING) || (status, owed) == (OVER, 0))
            && [self.weight, self.progress].iter().all(|share| (0.0..=1.0).contains(share))
            && amounts.into_iter().all(is_amount)
    }
}

impl<'a> Track<'a> {
    /// The names that its sections go by: their own, or for a slot's player, those of clips.
    fn keys(self) -> &'a Keys {
        let program = &self.graph.program;
        if self.montage.role == Role::Player { &program.clip_keys } else { &program.section_keys }
    }

    fn key_of(self, section: u32) -> [u32; 2] {
        halves(self.keys().name(self.section_at(section).map_or(section, |it| it.name)))
    }

    fn section_of(self, [low, high]: [u32; 2]) -> Option<u32> {
        let handle = self.keys().word(name(low, high))?;
        match self.montage.role {
            Role::Player => self.graph.logic.clips.contains(&handle).then_some(handle),
            _ => self.montage.sections.iter().position(|it| it.name == handle).map(|it| it as u32),
        }
    }

    /// `None` while it is asleep.
    pub fn save(self, logic: &[u32]) -> Option<Saved> {
        let Player { now, jumps, hides, owed, .. } =
            self.is_awake(logic).then(|| self.read(logic))?;
        let Run { status, rate, at, weight, fade, progress, fade_out, fade_rate, .. } = now;
        Some(Saved {
            status,
            rate,
            weight,
            fade,
            jumps,
            owed,
            first: at.first.into(),
            time: halves(at.time.to_bits()),
            section: self.key_of(at.section),
            next: at.next.checked_sub(1).map_or([0; 2], |next| self.key_of(next.into())),
            has_rest: 1,
            progress,
            fade_out,
            fade_rate,
            hides,
            easing: now.easing.into(),
            is_paused: now.is_paused.into(),
            is_stopped: now.is_stopped.into(),
        })
    }

    /// One whose section is gone is interrupted.
    pub fn load(self, logic: &mut [u32], saved: &Saved) {
        let time = f64::from_bits(name(saved.time[0], saved.time[1]));
        let Some(section) = self.section_of(saved.section).filter(|_| saved.is_sound(time)) else {
            let now = Run { status: LEAVING, ..Run::zeroed() };
            return self
                .write(logic, Player { now, owed: saved.unanswered() as u32, ..Player::zeroed() });
        };
        let at = Cursor {
            // A section that has just begun may be a sliver past the end of a very short clip.
            time: time.min(self.duration(section).max(SLIVER)),
            section,
            next: self.section_of(saved.next).map_or(0, |next| (next as u16).saturating_add(1)),
            first: (saved.first != 0).into(),
        };
        let Saved { status, rate, weight, fade, progress, fade_out, fade_rate, hides, .. } = *saved;
        let [is_paused, is_stopped] =
            [saved.is_paused, saved.is_stopped].map(|it| (it != 0).into());
        let easing = saved.easing as u16;
        let mut now = Run {
            status,
            rate,
            at,
            weight,
            fade,
            progress,
            fade_out,
            fade_rate,
            easing,
            is_paused,
            is_stopped,
        };
        if saved.has_rest == 0 {
            let [fade_in, fade_out] = self.montage.fades.map(|it| self.amount(logic, it.seconds));
            now = Run {
                fade: if status == LEAVING { fade } else { fade_in },
                fade_out,
                fade_rate: rate,
                ..now
            };
        }
        let (jumps, owed) = (saved.jumps.min(1), saved.owed.min(MOST_EVENTS as u32));
        self.write(logic, Player { now, jumps, hides, owed, ..Player::zeroed() });
    }
}
