//! The closures that a scenario has put off, until a time or an event.

use std::sync::{Arc, Mutex, MutexGuard};

use rhai::{Dynamic, Engine, FnPtr, NativeCallContext as Call, Position};

use super::character::expect_event;
use super::values::amount;
use super::{Character, Outcome, lock, refusal};

const MOST_WAITING: usize = 1_000;

/// In seconds. Steps that add up to a timer's time reach it, however they round.
const SLACK: f64 = 1e-4;

/// A closure, and where it was put off.
pub type Action = (FnPtr, Position);

enum Until {
    Time { due: f64, period: Option<f64> },
    Event(Character, String),
}

#[derive(Default)]
pub struct Queue {
    pub now: f64,
    waiting: Vec<(Until, Action)>,
}

/// A mutex, so that this still builds when a host turns on Rhai's `sync`.
#[derive(Clone, Default)]
pub struct Timers(Arc<Mutex<Queue>>);

impl Timers {
    pub fn queue(&self) -> MutexGuard<'_, Queue> {
        lock(&self.0)
    }

    pub fn register(&self, engine: &mut Engine) {
        for (name, repeats) in [("after", false), ("every", true)] {
            let timers = self.clone();
            engine.register_fn(name, move |call: Call, seconds: Dynamic, closure: FnPtr| {
                let action = (closure, call.call_position());
                let seconds = amount(&seconds).ok_or("a time is a number, zero or more")?;
                let (seconds, mut queue) = (f64::from(seconds), timers.queue());
                let due = queue.now + seconds;
                queue.add(Until::Time { due, period: repeats.then_some(seconds) }, action)
            });
        }
        let timers = self.clone();
        // As a method, it would lock the character, and Rhai would refuse a closure that uses it.
        let wait_for = move |call: Call, event: &str, who: Character, closure: FnPtr| {
            who.open(|graph, _| expect_event(graph, event))?;
            timers.queue().add(Until::Event(who, event.into()), (closure, call.call_position()))
        };
        engine.register_fn("wait_for", wait_for);
    }
}

impl Queue {
    fn add(&mut self, until: Until, action: Action) -> Outcome<()> {
        if self.waiting.len() == MOST_WAITING {
            return Err(refusal("timers and waits passed the limit of 1,000"));
        }
        self.waiting.push((until, action));
        Ok(())
    }

    /// Takes the timers whose time has come, the earliest first. Each is given once.
    pub fn due(&mut self) -> Vec<Action> {
        let mut ready = Vec::new();
        self.waiting.retain_mut(|(until, action)| match until {
            Until::Time { due, period } if *due <= self.now + SLACK => {
                ready.push((*due, action.clone()));
                *due = (*due + period.unwrap_or(0.0)).max(self.now);
                period.is_some()
            }
            _ => true,
        });
        ready.sort_by(|a, b| a.0.total_cmp(&b.0));
        ready.into_iter().map(|(_, action)| action).collect()
    }

    /// Takes the waits that an event ends.
    pub fn heard(&mut self, from: &Character, event: &str) -> Vec<Action> {
        let ends = |(until, _): &mut (Until, Action)| match until {
            Until::Event(who, name) => who == from && name == event,
            Until::Time { .. } => false,
        };
        self.waiting.extract_if(.., ends).map(|(_, action)| action).collect()
    }
}
