//! Gameplay in [Rhai](https://rhai.rs): scripts that set a character's inputs and hear its events.
//!
//! A [`Scenario`] runs a script within limits. A host with its own `rhai::Engine` calls [`register`],
//! and hands its scripts [`Character`]s.

pub(crate) mod budget;
pub(crate) mod character;
#[allow(missing_docs)] // Public only through `internal`.
pub(crate) mod console;
mod event;
pub(crate) mod sandbox;
mod scenario;
mod timers;
pub(crate) mod values;
mod vectors;

pub use character::Character;
pub use scenario::Scenario;

/// Teaches an engine about characters, events, vectors and quaternions. It sets no limits.
pub fn register(engine: &mut rhai::Engine) {
    character::register(engine);
    event::register(engine);
    vectors::register(engine);
}

type Outcome<T> = Result<T, Box<rhai::EvalAltResult>>;

/// Rhai adds the place of the call.
fn refusal(cause: impl ToString) -> Box<rhai::EvalAltResult> {
    cause.to_string().into()
}
