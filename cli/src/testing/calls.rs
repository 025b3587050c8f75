//! The functions that a test calls to load, step and measure characters, and the checks of their arguments.

use std::cell::RefCell;
use std::rc::Rc;

use clap::ValueEnum;
use posec::internal;
use posec::rhai::Character;
use posec_assets::Terrain;
use rhai::{Dynamic, Engine};

use super::{Outcome, STEP, Stage, refusal, steps};
use crate::ground::Ground;

/// In seconds: what a test's most updates cover, and the longest update that a graph takes.
const LONGEST_RUN: f32 = 1666.0;
const LONGEST_STEP: f32 = 3600.0;

fn terrain(name: &str) -> Outcome<Terrain> {
    Ground::from_str(name, false).map(Terrain::from).map_err(|_| {
        let known = Ground::value_variants().iter().filter_map(Ground::to_possible_value);
        let known: Vec<_> = known.map(|it| it.get_name().to_owned()).collect();
        refusal(format!("there is no ground named {name:?}; there are {}", known.join(", ")))
    })
}

/// How long to run for.
fn seconds(value: &Dynamic) -> Outcome<f32> {
    let seconds = internal::number(value).filter(|seconds| (0.0..=LONGEST_RUN).contains(seconds));
    seconds.ok_or_else(|| {
        refusal(
            "a time is a number of seconds, from 0 to 1,666; a test has at most 100,000 updates",
        )
    })
}

fn step_length(value: &Dynamic) -> Outcome<f32> {
    if let Ok(count @ 1..) = value.as_int() {
        return Err(refusal(format!(
            "`step` takes the seconds of one update; write `run({count}.0 / 60)` for a count of \
             frames, or `step({count}.0)` for one update that long"
        )));
    }
    let dt = internal::number(value).filter(|dt| (0.0..=LONGEST_STEP).contains(dt));
    dt.ok_or_else(|| refusal("an update's length is a number of seconds, from 0 to 3,600"))
}

pub(super) fn register(engine: &mut Engine, stage: &Rc<RefCell<Stage>>) {
    macro_rules! define {
        ($name:literal, |$stage:ident, $($param:ident: $ty:ty),*| $body:expr) => {{
            let shared = stage.clone();
            engine.register_fn($name, move |$($param: $ty),*| -> Outcome<_> {
                let $stage = &mut *shared.borrow_mut();
                $body
            });
        }};
    }
    define!("load", |stage, file: &str| stage.load(None, file, None));
    define!("load", |stage, file: &str, graph: &str| stage.load(None, file, Some(graph)));
    define!("load_on", |stage, ground: &str, file: &str| stage.load(
        Some(terrain(ground)?),
        file,
        None
    ));
    define!("load_on", |stage, ground: &str, file: &str, graph: &str| {
        stage.load(Some(terrain(ground)?), file, Some(graph))
    });
    define!("add_character", |stage, hero: Character, other: Character| stage
        .join(&hero, &other, None));
    define!("add_character", |stage, hero: Character, other: Character, name: &str| {
        stage.join(&hero, &other, Some(name))
    });
    define!("drive", |stage, hero: Character, script: &str| stage.drive(hero, script));
    define!("step", |stage, hero: Character| stage.step(&hero, STEP));
    define!("step", |stage, hero: Character, dt: Dynamic| stage.step(&hero, step_length(&dt)?));
    define!("run", |stage, hero: Character, time: Dynamic| {
        (0..steps(seconds(&time)?)).try_for_each(|_| stage.step(&hero, STEP))
    });
    define!("run", |stage, hero: Character, time: Dynamic, fps: Dynamic| {
        let fps = internal::number(&fps).filter(|fps| (1.0..=1000.0).contains(fps));
        let fps = fps.ok_or("the updates in a second are a number from 1 to 1000")?;
        (0..(seconds(&time)? * fps).round() as u32).try_for_each(|_| stage.step(&hero, 1.0 / fps))
    });
    define!("run_until", |stage, hero: Character, event: &str, time: Dynamic| {
        stage.run_until(&hero, event, seconds(&time)?)
    });
    define!("motion", |stage, hero: Character| stage.actor(&hero)?.motion());
    define!("last_motion", |stage, hero: Character| stage.actor(&hero)?.last_motion());
    define!("reset_motion", |stage, hero: Character| stage.actor(&hero)?.reset_motion());
    define!("assert_motion", |stage, hero: Character| stage.actor(&hero)?.assert_motion(1.0, 1.0));
    define!("assert_motion", |stage, hero: Character, share: Dynamic, multiple: Dynamic| {
        let share = internal::number(&share).filter(|share| (0.0..=1.0).contains(share));
        let (share, multiple) = share.zip(internal::number(&multiple).filter(|it| *it >= 0.0)).ok_or(
            "`assert_motion` takes a share of the frames, from 0 to 1, and a multiple of the limits",
        )?;
        stage.actor(&hero)?.assert_motion(share, multiple)
    });
    define!("trace", |stage, hero: Character| Ok(stage.actor(&hero)?.trace.to_string()));
    define!("snapshot", |stage, hero: Character, name: &str| stage.snapshot(&hero, name));
}
