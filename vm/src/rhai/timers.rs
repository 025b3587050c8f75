//! The closures that a scenario has put off, until a time or an event.

use std::sync::{Arc, Mutex, MutexGuard};

use rhai::{AST, Dynamic, Engine, FnPtr, NativeCallContext as Call, Position};
use rustc_hash::FxHashMap;

use super::character::expect_event;
use super::event::Event;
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
    /// How many have ever waited.
    pub added: u64,
    waiting: Vec<(Until, Action)>,
    /// How many parameters each of the script's functions and closures can have.
    arities: FxHashMap<String, Vec<usize>>,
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
            let event = posec_runtime::link::short_name(&who.graph(), event);
            timers.queue().add(Until::Event(who, event.into()), (closure, call.call_position()))
        };
        engine.register_fn("wait_for", wait_for);
    }
}

impl Queue {
    pub fn learn(&mut self, ast: &AST) {
        for function in ast.iter_functions() {
            self.arities.entry(function.name.into()).or_default().push(function.params.len());
        }
    }

    fn add(&mut self, until: Until, action: Action) -> Outcome<()> {
        let (given, advice) = match until {
            Until::Time { .. } => (0, "a timer's closure takes no parameters; write `|| ...`"),
            Until::Event(..) => (1, "`wait_for`'s closure takes the event; write `|event| ...`"),
        };
        // A closure's first parameters are the variables that it captures.
        let arity = action.0.curry().len() + given;
        if self.arities.get(action.0.fn_name()).is_some_and(|known| !known.contains(&arity)) {
            return Err(refusal(advice));
        }
        if self.waiting.len() == MOST_WAITING {
            return Err(refusal("timers and waits passed the limit of 1,000"));
        }
        self.added += 1;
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
    pub fn heard(&mut self, from: &Character, event: &Event) -> Vec<Action> {
        let ends = |(until, _): &mut (Until, Action)| match until {
            Until::Event(who, name) => {
                who.whole() == *from && who.covers(event.piece) && *name == event.name
            }
            Until::Time { .. } => false,
        };
        self.waiting.extract_if(.., ends).map(|(_, action)| action).collect()
    }
}
