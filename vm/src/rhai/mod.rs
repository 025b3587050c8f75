//! Gameplay in [Rhai](https://rhai.rs): scripts that set a character's inputs and hear its events.
//!
//! A [`Scenario`] runs a script within limits. A host with its own `rhai::Engine` calls [`register`],
//! and hands its scripts [`Character`]s.

#[allow(missing_docs)] // Public only through `internal`.
pub(crate) mod advice;
pub(crate) mod budget;
pub(crate) mod character;
#[allow(missing_docs)] // Public only through `internal`.
pub(crate) mod console;
mod event;
#[allow(missing_docs)] // Public only through `internal`.
pub(crate) mod functions;
mod hooks;
pub(crate) mod host;
#[allow(missing_docs)] // Public only through `internal`.
pub(crate) mod interactions;
mod maths;
mod montages;
mod pieces;
mod random;
pub(crate) mod sandbox;
mod scenario;
#[allow(missing_docs)] // Public only through `internal`.
pub(crate) mod scene;
#[allow(missing_docs)] // Public only through `internal`.
pub(crate) mod scenery;
#[allow(missing_docs)] // Public only through `internal`.
pub(crate) mod staging;
pub(crate) mod text;
mod timers;
mod usage;
pub(crate) mod values;
mod vectors;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use character::Character;
pub use scenario::Scenario;

/// Teaches an engine about characters, events, vectors, quaternions and random numbers. It sets no limits.
///
/// It also gives the engine float functions and a `**` that are the same bits on every system. For that it turns Rhai's fast
/// operators off; `set_fast_operators(true)` afterwards brings them back, with the system's `**`.
pub fn register(engine: &mut rhai::Engine) {
    character::register(engine);
    event::register(engine);
    maths::register(engine);
    montages::register(engine);
    pieces::register(engine);
    random::register(engine);
    vectors::register(engine);
}

/// Lets an engine call the choosers and `fn`s of a character's program, as `hit_reaction(35, false)` or
/// as `hero.hit_reaction(35, false)`. Call it again after a reload that adds one.
pub fn register_functions(engine: &mut rhai::Engine, character: &Character) {
    let functions = functions::Functions::default();
    functions.add(character);
    functions.register(engine);
}

type Outcome<T> = Result<T, Box<rhai::EvalAltResult>>;

/// A host's panic leaves nothing half changed here.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Rhai adds the place of the call.
fn refusal(cause: impl ToString) -> Box<rhai::EvalAltResult> {
    cause.to_string().into()
}
