//! What a host or a graph tells a montage to do.

use bytemuck::Zeroable;
use posec_ir::layout::{logic, slot};
use posec_package::tables::{Amount, Montage, MontageFade, Role};

use super::run::{Cursor, LEAVING, OVER, PLAYING, Run, SLIVER};
use super::{MOST_RUNS, Player, Track, seconds, tracks};
use crate::def::GraphDef;
use crate::logic::EventLog;

/// Commands this many seconds apart are given at the same moment.
const SAME_MOMENT: f64 = 2e-6;

/// Whether a number can be a rate or a time: it is finite, and not negative.
pub fn is_amount(amount: f32) -> bool {
    (0.0..=f32::MAX).contains(&amount)
}

/// Each rate and time in one is [an amount](is_amount).
#[derive(Clone, Copy)]
pub enum Command {
    /// At a multiple of its own rate.
    Start(f32),
    /// For a slot's player.
    Play(Play),
    /// Over some seconds, or else by its own fade out.
    Stop(Option<f32>),
    /// To the section with some handle: now, and once this one ends.
    Jump(u32),
    Next(u32),
    /// To a multiple of its own.
    SetRate(f32),
    SetTime(f32),
    Pause(bool),
    /// To keep time with another role, within its own section.
    Follow(Clock),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Clock {
    /// Within a section.
    pub time: f64,
    pub rate: f32,
    pub is_paused: bool,
}

#[derive(Clone, Copy)]
pub struct Play {
    pub clip: u32,
    pub rate: f32,
    /// In, and out.
    pub fades: [f32; 2],
}

/// When, in an update that is under way, a command is given.
pub struct During<'a> {
    pub step: f32,
    pub moment: f32,
    pub log: &'a mut EventLog,
}

/// What a change to a run has done.
#[derive(Default)]
struct Effect {
    interrupts: bool,
    jumps: bool,
    /// The seconds of an inertial fade.
    hides: f32,
}

/// One of a montage's fades, as it starts.
#[derive(Clone, Copy)]
struct Fade {
    /// The seconds in which the weight moves, and those in which an inertializer hides that it has. One is zero.
    lasts: f32,
    hides: f32,
    easing: u16,
}

impl Fade {
    fn new(declared: MontageFade, seconds: f32) -> Self {
        let (lasts, hides) = if declared.is_inertial { (0.0, seconds) } else { (seconds, 0.0) };
        Self { lasts, hides, easing: declared.easing }
    }

    /// One that is already leaving is hurried, so that a group's weights never pass one together.
    fn interrupt(self, run: &mut Run, is_stopped: bool) -> Effect {
        let (interrupts, Self { lasts, hides, easing }) = (run.status == PLAYING, self);
        let fade = match run.status {
            PLAYING => lasts,
            LEAVING => run.fade.min(lasts),
            _ => return Effect::default(),
        };
        *run = Run {
            status: LEAVING,
            fade,
            easing,
            progress: 0.0,
            is_stopped: is_stopped.into(),
            ..*run
        };
        Effect { interrupts, jumps: hides > 0.0 && run.weight > 0.0, hides }
    }
}

/// Gives a tune a new word between two updates. A montage whose rate it is goes on at the same multiple of the new one.
#[cold]
pub fn retune(graph: &GraphDef, logic: &mut [u32], tune: usize, word: u32) {
    let at = graph.program.tune_words().start + tune;
    let words = [logic[at], word];
    let is_tuned =
        |it: &Track| matches!(it.montage.rate, Amount::Tuned(own) if own as usize == tune);
    for track in tracks(graph).filter(|it| it.montage.role == Role::Declared && is_tuned(it)) {
        let [old, new] = words.map(|word| {
            logic[at] = word;
            track.amount(logic, track.montage.rate)
        });
        let scaled = |rate: f32| if old > 0.0 { (rate / old * new).min(f32::MAX) } else { new };
        track.set_speed(logic, &mut None, |run| {
            (run.rate, run.fade_rate) = (scaled(run.rate), scaled(run.fade_rate));
        });
    }
    logic[at] = word;
}

impl Track<'_> {
    /// Obeys a command, between two updates unless it is `during` one. False if it has no such section.
    pub fn command(self, logic: &mut [u32], command: Command, during: Option<During>) -> bool {
        let during = &mut during.filter(|it| it.is_in_time() && !self.has_slot_run(logic));
        let Montage { fades, rate, ref sections, role, .. } = *self.montage;
        let (own_fades, own_rate) =
            (fades.map(|it| self.amount(logic, it.seconds)), self.amount(logic, rate));
        let scaled = |rate: f32| (own_rate * rate).min(f32::MAX);
        match command {
            Command::Start(_) if role == Role::Player => return false,
            Command::Start(rate) => {
                // It may lack some roles' clips.
                let first =
                    sections.iter().position(|it| self.graph.clip_metadata(it.clip).is_some());
                self.start(logic, during, first.unwrap_or(0) as u32, scaled(rate), own_fades)
            }
            Command::Play(Play { clip, rate, fades }) => {
                self.start(logic, during, clip, rate, fades)
            }
            Command::Stop(seconds) => self.steer(logic, during, |run| {
                let own = if fades[1].is_inertial { own_fades[1] } else { run.fade_out };
                Fade::new(fades[1], seconds.unwrap_or(own)).interrupt(run, true)
            }),
            Command::Jump(name) | Command::Next(name) => {
                let Some(section) = sections.iter().position(|it| it.name == name) else {
                    return false;
                };
                self.steer(logic, during, |run| match command {
                    Command::Jump(_) => run.go_to(Cursor::start_of(section as u32)),
                    _ => self.nearer_end(run, |run| run.at.next = section as u16 + 1),
                });
            }
            Command::SetTime(time) => {
                self.steer(logic, during, |run| run.go_to(self.place_at(run.at, time.into())))
            }
            Command::SetRate(rate) => self.set_speed(logic, during, |run| {
                run.rate = scaled(rate);
                run.fade_rate = if run.fade_rate > 0.0 { run.fade_rate } else { run.rate };
            }),
            Command::Follow(Clock { time, rate, is_paused }) => self.steer(logic, during, |run| {
                (run.rate, run.is_paused) = (rate, is_paused.into());
                let jumps = (run.at.time - time).abs() > SLIVER && run.weight > 0.0;
                run.at.time = time;
                Effect { jumps, ..Effect::default() }
            }),
            Command::Pause(is_paused) => {
                self.set_speed(logic, during, |run| run.is_paused = is_paused.into())
            }
        }
        true
    }

    fn start(
        self,
        logic: &mut [u32],
        during: &mut Option<During>,
        section: u32,
        rate: f32,
        seconds: [f32; 2],
    ) {
        let [fade_in, fade_out] =
            [0, 1].map(|end| Fade::new(self.montage.fades[end], seconds[end]));
        let rivals = tracks(self.graph)
            .filter(|it| it.groups().any(|group| self.groups().any(|own| own == group)));
        during.take_if(|_| rivals.clone().any(|it| it.is_awake(logic) && it.has_slot_run(logic)));
        for rival in rivals {
            if rival.is_awake(logic) {
                rival.change(logic, during, |run| fade_in.interrupt(run, false));
            }
        }
        self.change(logic, during, |run| {
            let Fade { lasts: fade, hides, easing } = fade_in;
            let (at, weight, fade_out) = (Cursor::start_of(section), run.weight, fade_out.lasts);
            *run = Run {
                status: PLAYING,
                rate,
                at,
                weight,
                fade,
                fade_out,
                fade_rate: rate,
                easing,
                ..Run::zeroed()
            };
            Effect { interrupts: false, jumps: weight > 0.0 || hides > 0.0, hides }
        });
    }

    /// Changes the run, if it is playing.
    fn steer(
        self,
        logic: &mut [u32],
        during: &mut Option<During>,
        change: impl FnOnce(&mut Run) -> Effect,
    ) {
        if self.is_awake(logic) {
            self.change(logic, during, |run| {
                if run.status == PLAYING { change(run) } else { Effect::default() }
            });
        }
    }

    /// A script may have been about to read where the old speed would have led.
    fn set_speed(
        self,
        logic: &mut [u32],
        during: &mut Option<During>,
        change: impl FnOnce(&mut Run),
    ) {
        let before = self.read(logic).now;
        self.steer(logic, during, |run| self.nearer_end(run, change));
        if during.is_some() && self.read(logic).now != before {
            self.publish_place(logic);
        }
    }

    /// Makes a change that may bring a run into its fade out.
    fn nearer_end(self, run: &mut Run, change: impl FnOnce(&mut Run)) -> Effect {
        let before = self.most_weight(*run).min(run.weight);
        change(run);
        Effect { jumps: self.most_weight(*run) < before, ..Effect::default() }
    }

    /// Those of its slots.
    fn groups(self) -> impl Iterator<Item = u32> {
        self.family().map(|it| it.graph.program.slot_groups[it.montage.slot as usize])
    }

    /// Whether a slot of one of its groups has been put in this update's pose, and so can no longer change.
    fn has_slot_run(self, logic: &[u32]) -> bool {
        let ticks = self
            .graph
            .program
            .slot_groups
            .iter()
            .zip(logic[self.graph.state.slots as usize..].chunks(slot::WORDS as usize));
        ticks.into_iter().any(|(&own, words)| {
            words[slot::TICK as usize] == logic[logic::TICK as usize]
                && self.groups().any(|it| it == own)
        })
    }

    /// Changes the run at the moment of a command, or failing that, at the end of the update.
    fn change(
        self,
        logic: &mut [u32],
        during: &mut Option<During>,
        change: impl FnOnce(&mut Run) -> Effect,
    ) {
        let mut player = self.read(logic);
        if let Some(During { step, .. }) = during.as_ref().filter(|_| !self.is_present(logic)) {
            (player.runs, player.starts) = Zeroable::zeroed();
            player.starts[0] = *step;
        }
        let is_open = player.closed_in != logic[logic::TICK as usize];
        let place = during
            .as_mut()
            .filter(|_| is_open)
            .and_then(|it| Some((player.run_for(it.moment)?, it)));
        let Some((index, During { moment, log, .. })) = place else {
            let before = player.now;
            let Effect { interrupts, jumps, hides } = change(&mut player.now);
            player.owed = player.owed.saturating_add(interrupts.into());
            player.jumps |= u32::from(jumps);
            player.hides = player.hides.max(hides);
            if player.now != before {
                player.closed_in = logic[logic::TICK as usize];
            }
            return self.write(logic, player);
        };
        let (last, is_new) = (player.last(), index > player.last());
        let (before, moment) =
            (player.runs[last], if is_new { *moment } else { player.starts[last] });
        let mut run = if is_new {
            self.after(before, seconds([player.starts[last], moment]))
        } else {
            before
        };
        let (unchanged, Effect { interrupts, jumps, hides }) = (run, change(&mut run));
        if run == unchanged {
            return;
        }
        (player.runs[index], player.starts[index]) = (run, moment);
        if before.status == PLAYING && unchanged.status == OVER {
            log.ended(self.graph, self.handle, moment, [false, true]);
        }
        if interrupts {
            log.ended(self.graph, self.handle, moment, [true, true]);
        }
        player.now = self.after(run, moment.into());
        self.write(logic, player);
        self.publish_jumps(logic, u32::from(jumps) << index, hides);
        self.publish_pose(logic, &player);
    }
}

impl Run {
    fn go_to(&mut self, at: Cursor) -> Effect {
        self.at = at;
        Effect { jumps: self.weight > 0.0, ..Effect::default() }
    }
}

impl During<'_> {
    /// A command at the very end of an update belongs to the next.
    fn is_in_time(&self) -> bool {
        self.moment == self.step || f64::from(self.moment) > SLIVER
    }
}

impl Player {
    /// The run that a command at some moment changes, if there is room for it. No command can come before another.
    fn run_for(&self, moment: f32) -> Option<usize> {
        let last = self.last();
        Some(last + usize::from(seconds([self.starts[last], moment]) > SAME_MOMENT))
            .filter(|&index| index < MOST_RUNS)
    }
}
