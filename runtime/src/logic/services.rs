//! Answers the library's `builtin` services. Each finds its arguments as words, and leaves its result
//! in their place.

use std::any::Any;

use posec_ir::Service;
use posec_ir::layout::{VECTOR, logic, scratch};
use posec_kernels::Transform;

use super::fade::Fade;
use super::montage::{Command, During, Track};
use super::queries::{Asked, Timed, rounding};
use super::requests::{FadeOrder, Measure, Question, Request};
use super::{Effects, Lists, Recipe, Update, double, footsteps, set_double, sync, transform};
use crate::def::{ClipMetadata, GraphDef};
use crate::fault::Misuse;
use crate::matching;

/// What running code has when it calls a service.
pub struct Call<'a> {
    pub scratch: &'a mut [u32],
    pub logic: &'a mut [u32],
    /// A rig has none. It may neither ask a pose anything, nor change the logic.
    pub lists: Option<&'a mut Lists>,
    /// The host's, which a debugger's is.
    pub context: &'a dyn Any,
}

/// The scratch space, as a service sees it.
struct Scratch<'a>(&'a mut [u32]);

impl Scratch<'_> {
    fn float(&self, at: u32) -> f32 {
        f32::from_bits(self.0[at as usize])
    }

    fn result(&mut self) -> &mut [u32] {
        &mut self.0[scratch::SERVICE as usize..scratch::HEADER as usize]
    }

    fn raise(&mut self, at: u32, least: f32) {
        self.0[at as usize] = self.float(at).max(least).to_bits();
    }

    fn timed(&mut self, Timed { holds, changes }: Timed) -> u32 {
        self.raise(scratch::NEXT_MOMENT, changes);
        holds.into()
    }
}

/// A call that no script's code would make is a fault, and its result is zeros.
#[inline(always)]
pub fn serve(host: &mut Effects, service: Service, call: Call) {
    // A machine calls these in most updates. With its service known, each is decoded straight into its answer.
    match service {
        Service::Remaining => serve_inline(host, Service::Remaining, call),
        Service::AdvanceFade => serve_inline(host, Service::AdvanceFade, call),
        Service::MixFade => serve_inline(host, Service::MixFade, call),
        _ => serve_any(host, service, call),
    }
}

#[inline(never)]
fn serve_any(host: &mut Effects, service: Service, call: Call) {
    serve_inline(host, service, call);
}

#[inline(always)]
fn serve_inline(
    host: &mut Effects,
    service: Service,
    Call { scratch, logic, lists, context }: Call,
) {
    let mut scratch = Scratch(scratch);
    if answer(host, service, &mut scratch, logic, lists, context).is_none() {
        scratch.result().fill(0);
        host.faults.misuse(Misuse::Malformed, 0);
    }
}

#[inline(always)]
fn answer(
    host: &mut Effects,
    service: Service,
    scratch: &mut Scratch,
    logic: &mut [u32],
    lists: Option<&mut Lists>,
    context: &dyn Any,
) -> Option<()> {
    let (graph, dt) = (host.graph, scratch.float(scratch::DT));
    match (Request::decode(graph, service, scratch.0, logic)?, lists) {
        (Request::Measure { clip, measure }, _) => {
            let answer = graph.clip_metadata(clip).and_then(|clip| measured(clip, measure));
            scratch.result()[0] = (answer.unwrap_or(0.0) as f32).to_bits();
        }
        (Request::Footstep { pose, leg, within }, _) => {
            let update = Update { graph, recipe: Recipe(logic), step: dt };
            let words = footsteps::footstep(update, pose, leg, within);
            scratch.result()[..words.len()].copy_from_slice(bytemuck::cast_slice(&words));
        }
        (Request::Phase { group }, _) => {
            let phase =
                if group == 0 { 0.0 } else { sync::Group::new(Recipe(logic), group).asked()[1] };
            scratch.result()[0] = ((phase - phase.floor()) as f32).to_bits();
        }
        (Request::PlaysAt { montage, moment }, _) => {
            let moment = moment - rounding(scratch.float(scratch::STEP));
            let plays = Track::new(graph, montage).map(|track| track.plays_at(logic, moment));
            scratch.result()[0] = plays.map_or(0, |plays| scratch.timed(plays));
        }
        (Request::Time { montage }, _) => {
            let time = Track::new(graph, montage).and_then(|track| track.time(logic));
            scratch.result()[0] = time.unwrap_or(0.0).to_bits();
        }
        (Request::InSlot { slot }, _) => {
            scratch.result()[0] =
                Track::in_slot(graph, logic, slot).map_or(0, |track| track.handle);
        }
        (Request::Search(query), _) => {
            let found = matching::search(graph, scratch.0, &query);
            scratch.result()[..found.len()].copy_from_slice(&found);
        }
        (Request::Explain(query), _) => {
            if let Some(tools) = &graph.program.tools {
                tools.searched(scratch.0, context, &|| matching::explain(graph, scratch.0, &query));
            }
        }
        (Request::Recall { at }, _) => scratch.result()[0] = logic[at],
        (_, None) => return None,
        (Request::Question { pose, question }, Some(lists)) => {
            ask(graph, scratch, Recipe(logic), lists.fitted(graph), pose, question);
        }
        (Request::Advance(advance), Some(_)) => sync::advance(graph, logic, advance, dt),
        (Request::Command { montage, command }, Some(_)) => {
            obey(host, scratch, logic, montage, command);
        }
        (Request::Play { slot, play }, Some(_)) => {
            let player = Track::free_in(graph, logic, slot)?;
            if graph.clip_metadata(play.clip).is_some() {
                obey(host, scratch, logic, player.handle, Command::Play(play));
            }
        }
        (Request::Random, Some(_)) => scratch.result()[0] = random(logic).to_bits(),
        (Request::Remember { at, draw }, Some(_)) => logic[at] = draw,
        (Request::Emit { event, payload }, Some(_)) => {
            let log = host.events.as_deref_mut()?;
            log.emit(event, dt, &scratch.0[payload]).then_some(())?;
        }
        (Request::Fade { fade, order }, Some(lists)) => steer(fade, order, scratch, logic, lists),
    }
    Some(())
}

/// `None` if it is about a travel that the clip lacks.
fn measured(clip: &ClipMetadata, measure: Measure) -> Option<f64> {
    let travel = clip.travel.as_ref();
    Some(match measure {
        Measure::Distance => travel?.distance(),
        Measure::DistanceAt { time } => travel?.distance_at(time.into()),
        Measure::TimeAt { distance } => travel?.time_at_distance(distance.into()),
        Measure::TurnAt { time } => travel?.between(0.0, time.into(), false).yaw,
        Measure::MarkersAt { time } => clip.phases.markers_at(time.into(), clip.duration),
        Measure::TimeAtMarkers { count } => {
            clip.phases.time_at_markers(count.into(), clip.duration)
        }
    })
}

#[inline(always)]
fn ask(
    graph: &GraphDef,
    scratch: &mut Scratch,
    recipe: Recipe,
    lists: &mut Lists,
    pose: u32,
    question: Question,
) {
    let [dt, step, moment, last_turn] =
        [scratch::DT, scratch::STEP, scratch::MOMENT, scratch::LAST_TURN]
            .map(|at| scratch.float(at));
    let asked = Asked { update: Update { graph, recipe, step }, pose, dt, moment, last_turn };
    scratch.result()[0] = match question {
        Question::Curve { index } => asked.curve(lists, index).to_bits(),
        Question::RootMotion => {
            return write(scratch.result(), transform(asked.root_motion(lists)));
        }
        Question::Remaining => asked.remaining(lists).to_bits(),
        Question::Fired { event } => {
            let (fired, (last, _)) = asked.fired(lists, event);
            scratch.raise(scratch::SEEN, step - last);
            scratch.timed(fired)
        }
        Question::Active { window } => scratch.timed(asked.active(lists, window)),
        Question::TimeLeft { window } => asked.time_left(lists, window).to_bits(),
        Question::Reach { window } => {
            let [x, y, z] = asked.window(lists, window).map_or([0.0; 3], |it| it.1.window.reach);
            return scratch.result()[..4].copy_from_slice(&[x, y, z, 0.0].map(f32::to_bits));
        }
        Question::Payload { index, is_window, to } => {
            let id = if is_window {
                asked.window_payload(lists, index)
            } else {
                asked.fired(lists, index).1.1
            };
            if let Some(payload) = id.and_then(|id| graph.logic.payloads.get(&id)) {
                let words = &graph.code.tables[payload.at as usize..][..to.len()];
                scratch.0[to].copy_from_slice(words);
            }
            return;
        }
        Question::TravelLeft { window } => {
            return write(scratch.result(), transform(asked.travel_left(lists, window)));
        }
    };
}

#[inline(always)]
fn steer(
    fade: Fade,
    order: FadeOrder,
    scratch: &mut Scratch,
    logic: &mut [u32],
    lists: &mut Lists,
) {
    let reentries = scratch.0[scratch::REENTRIES as usize];
    match order {
        FadeOrder::Start { branch } => fade.start(logic, branch),
        FadeOrder::MayEnter(entry) => {
            scratch.result()[0] = fade.may_enter(logic, entry, reentries).into();
        }
        FadeOrder::Switch(change) => {
            let runs_again = fade.switch(logic, lists, &change, scratch.float(scratch::STEP));
            scratch.0[scratch::REENTRIES as usize] = reentries.saturating_add(runs_again.into());
        }
        FadeOrder::Advance { moment } => fade.advance(logic, moment, scratch.float(scratch::DT)),
        FadeOrder::Mix { at } => fade.mix(logic, at),
    }
}

/// A command is dated from the start of the code that gives it, or from the last change that the script has seen.
fn obey(host: &mut Effects, scratch: &Scratch, logic: &mut [u32], handle: u32, command: Command) {
    let step = scratch.float(scratch::STEP);
    let seen = scratch.float(scratch::SEEN);
    let moment =
        scratch.float(scratch::DT).min(if seen > 0.0 { (step - seen).next_down() } else { step });
    let during = host.events.as_deref_mut().map(|log| During { step, moment, log });
    match Track::new(host.graph, handle).map(|track| track.command(logic, command, during)) {
        None if handle != 0 => host.faults.misuse(Misuse::ForeignMontage, 0),
        Some(false) => host.faults.misuse(Misuse::Section, handle),
        _ => {}
    }
}

fn write(words: &mut [u32], Transform { position, rotation, scale }: Transform) {
    for (words, part) in words.chunks_mut(VECTOR as usize).zip([&position[..], &rotation, &scale]) {
        words.fill(0);
        words.iter_mut().zip(part).for_each(|(word, lane)| *word = lane.to_bits());
    }
}

pub fn seed(logic: &mut [u32], seed: u64) {
    set_double(logic, logic::RANDOM, f64::from_bits(seed));
}

fn random(logic: &mut [u32]) -> f32 {
    let mut state = double(logic, logic::RANDOM).to_bits();
    let number = split_mix(&mut state);
    seed(logic, state);
    number
}

/// The next number from 0 up to 1, by SplitMix64.
#[inline]
pub fn split_mix(state: &mut u64) -> f32 {
    *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let mixed = (*state ^ *state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((mixed ^ mixed >> 31) >> 40) as f32 / (1 << 24) as f32
}
