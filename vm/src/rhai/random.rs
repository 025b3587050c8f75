//! Seeded random numbers for a script's own use, such as a stick that wanders. They are the same on every system.

use std::f32::consts::TAU;
use std::sync::{Arc, Mutex};

use posec_runtime::inspect::split_mix;
use rhai::{Dynamic, Engine, FLOAT, INT};

use super::values::{float, number};
use super::vectors::Lanes;
use super::{Outcome, lock, refusal};

/// A copy draws from the same sequence, so one that is passed to a function does not repeat itself.
#[derive(Clone)]
struct Random(Arc<Mutex<u64>>);

impl Random {
    /// From 0 up to 1.
    fn next(&self) -> f32 {
        split_mix(&mut lock(&self.0))
    }

    fn between(self, from: Dynamic, to: Dynamic) -> Outcome<FLOAT> {
        let ends = number(&from).zip(number(&to));
        let ends = ends.filter(|(from, to)| from <= to && (to - from).is_finite());
        let (from, to) =
            ends.ok_or_else(|| refusal("`float` takes two numbers, the lesser first"))?;
        Ok(float(from + (to - from) * self.next()))
    }

    fn int(self, from: INT, to: INT) -> Outcome<INT> {
        if from > to {
            return Err(refusal("`int` takes two whole numbers, the lesser first"));
        }
        let count = (i128::from(to) - i128::from(from) + 1) as f64;
        Ok((i128::from(from) + (count * f64::from(self.next())) as i128) as INT)
    }

    fn direction(self) -> Lanes<3> {
        let (x, z) = libm::sincosf(TAU * self.next());
        Lanes([x, 0.0, z])
    }
}

pub fn register(engine: &mut Engine) {
    engine
        .register_type_with_name::<Random>("Random")
        .register_fn("random_source", |seed: INT| Random(Arc::new(Mutex::new(seed as u64))))
        .register_fn("float", |it: Random| float(it.next()))
        .register_fn("float", Random::between)
        .register_fn("int", Random::int)
        .register_fn("direction", Random::direction);
}
