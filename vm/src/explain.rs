//! Why a machine does or does not move on, and why a frame was matched, from the sightings of an observed graph.

use std::cell::RefCell;

use posec_compiler::layout::scratch;
use posec_compiler::specialise::Sight;
use posec_lang::Span;

use crate::Instance;
use crate::coverage::Coverage;
use crate::externs::Callbacks;
use crate::matching::{self, Reasons};
use crate::schema::SchemaId;

/// A machine, and the ways out of its state as far as the first that is taken.
pub struct Attempt {
    /// `outer.inner`, if it is nested.
    pub machine: String,
    pub state: String,
    pub transitions: Vec<Tried>,
}

pub struct Tried {
    /// A state or a conduit.
    pub to: String,
    /// How many conduits lie before it. Their exits follow them.
    pub conduits: u32,
    /// As it is written. It is empty if there is none.
    pub condition: String,
    pub holds: bool,
    /// What the condition read, as far as it got: each one's text, type and words.
    pub values: Vec<(String, SchemaId, Vec<u32>)>,
}

/// The context of an update that is being observed.
#[derive(Default)]
struct Log {
    attempts: Vec<Attempt>,
    searches: Vec<Reasons>,
    path: Vec<String>,
    /// An attempt at a later moment of the update. It counts only if a transition is taken.
    mid_step: Option<Attempt>,
    /// The diagram of the machine whose transitions are being tried, and its state.
    trying: (usize, u32),
    values: Vec<(Span, SchemaId, Vec<u32>)>,
}

impl Log {
    /// Puts what was tried at a later moment in place of the same transitions at the start of the update.
    fn add_mid_step(&mut self, later: Attempt) {
        let same = self.attempts.iter_mut().rfind(|known| known.machine == later.machine);
        let Some(earlier) = same.filter(|known| known.state == later.state) else {
            return self.attempts.push(later);
        };
        let taken = later.transitions.iter().rposition(|tried| tried.conduits == 0).unwrap_or(0);
        let is_taken = |tried: &Tried| {
            later
                .transitions
                .get(taken)
                .is_some_and(|it| (&it.to, &it.condition) == (&tried.to, &tried.condition))
        };
        let before = earlier.transitions.iter().position(is_taken).unwrap_or(0);
        earlier.transitions.truncate(before);
        earlier.transitions.extend(later.transitions.into_iter().skip(taken));
    }
}

/// What each machine would do in the next update, if that were `dt` long, and how each `match_motion` last chose.
/// The instance is not changed.
/// There is nothing to tell unless its engine was [`observed`](crate::internal::observed).
pub fn why(instance: &Instance, dt: f32) -> (Vec<Attempt>, Vec<Reasons>) {
    let log = RefCell::new(Log::default());
    instance.clone().update_with(dt, &log);
    let Log { attempts, searches, .. } = log.into_inner();
    (attempts, searches)
}

#[cold]
pub fn search(host: &Callbacks, words: &[u32], args: [u32; 3]) {
    let is_muted = host.code.program.fades && words[scratch::MUTED as usize] != 0;
    if let Some(log) = host.context.downcast_ref::<RefCell<Log>>().filter(|_| !is_muted) {
        log.borrow_mut().searches.extend(matching::explain(host.code, words, args));
    }
}

#[cold]
pub fn sight(host: &Callbacks, index: u32, words: &[u32]) {
    if words[scratch::MUTED as usize] != 0 {
        return;
    }
    let (program, (sight, schema, offset)) =
        (&host.code.program, host.code.sightings[index as usize]);
    let value = &words[offset as usize..][..host.code.schemas[schema].words as usize];
    if let Some(coverage) = host.context.downcast_ref::<Coverage>() {
        return coverage.sight(&program.diagrams, sight, value);
    }
    let Some(log) = host.context.downcast_ref::<RefCell<Log>>() else { return };
    let log = &mut *log.borrow_mut();
    match sight {
        Sight::Machine(id) | Sight::MidStep(id) => {
            let diagram = &program.diagrams[id as usize];
            log.trying = (id as usize, value[0]);
            log.path.truncate(words[scratch::DEPTH as usize] as usize);
            log.path.push(diagram.name.clone());
            let state = diagram.states[value[0] as usize].clone();
            let attempt = Attempt { machine: log.path.join("."), state, transitions: Vec::new() };
            log.mid_step = None;
            match sight {
                Sight::Machine(_) => log.attempts.push(attempt),
                _ => log.mid_step = Some(attempt),
            }
        }
        Sight::Taken => {
            log.mid_step.take().into_iter().for_each(|attempt| log.add_mid_step(attempt))
        }
        Sight::Part(span) => {
            // Where several values have one text, the outermost is the one that was written.
            let text = program.sources.text(span);
            log.values.retain(|known| program.sources.text(known.0) != text);
            log.values.push((span, schema, value.to_vec()));
        }
        Sight::Verdict { transition, conduits } => {
            let (diagram, values) = (&program.diagrams[log.trying.0], log.values.drain(..));
            let (_, to, condition) = &diagram.arrows[transition as usize];
            let text =
                |span| program.sources.text(span).split_whitespace().collect::<Vec<_>>().join(" ");
            let tried = Tried {
                to: diagram.nodes().nth(*to as usize).unwrap_or_default().into(),
                conduits,
                condition: condition.clone(),
                holds: value[0] != 0,
                values: values.map(|(span, schema, words)| (text(span), schema, words)).collect(),
            };
            // `any` does not lead back to the state that it is in, so that is no way out.
            if let Some(attempt) = log
                .mid_step
                .as_mut()
                .or(log.attempts.last_mut())
                .filter(|_| *to != log.trying.1 || tried.holds || conduits > 0)
            {
                attempt.transitions.push(tried);
            }
        }
    }
}
