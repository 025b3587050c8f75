//! The events of an update, listed from the spans of time that it crossed.

use std::fmt;
use std::iter::{from_fn, repeat_n};

use posec_compiler::layout::{emitted, list, logic, record};
use posec_lang::hir::EventId;

use crate::code::Code;
use crate::data::Form;
use crate::handle::Among;
use crate::logic::montage::{Track, tracks};
use crate::logic::{Cue, MOST_EVENTS, Recipe, Span};
use crate::{Data, EventKind, Graph, Instance};

/// Something that happened in an update: a clip's event, an `emit`, or a montage's `Ended`.
#[derive(Clone, Copy)]
pub struct Event<'a> {
    pub(crate) code: &'a Code,
    pub(crate) id: EventId,
    weight: f32,
    payload: Payload<'a>,
}

#[derive(Clone, Copy)]
enum Payload<'a> {
    Words(&'a [u32]),
    /// A montage, and whether it was interrupted.
    Ended([u32; 2]),
}

impl<'a> Event<'a> {
    /// As the script declares it.
    pub fn name(&self) -> &'a str {
        &self.code.program.events[self.id.0 as usize].name
    }

    /// Its clip's final weight, above zero. An event that is on no clip has weight one.
    pub fn weight(&self) -> f32 {
        self.weight
    }

    /// Its fields, if it is of this kind.
    pub fn payload<T: Data>(&self, kind: EventKind<T>) -> Option<T> {
        let port = kind.0.port(self.code, Among::Events).filter(|port| port.index == self.id.0)?;
        Some(T::read(Form { code: self.code, id: port.schema }, self.words()))
    }

    pub(crate) fn words(&self) -> &[u32] {
        match &self.payload {
            Payload::Words(words) => words,
            Payload::Ended(words) => words,
        }
    }
}

impl fmt::Debug for Event<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} at weight {}", self.name(), self.weight)
    }
}

/// Interruptions and `emit`s come at the start of an update, and a montage's own end at its end.
/// `gone` has the montages that a reload has just ended.
pub fn events<'a>(
    code: &'a Code,
    logic: &'a [u32],
    gone: &'a [u32],
) -> impl Iterator<Item = Event<'a>> {
    let recipe = Recipe(logic);
    let event = move |id, weight, payload| Event { code, id, weight, payload };
    let ended = move |interrupted: bool| {
        let of = move |track: Track, id| {
            let player = track.read(logic);
            let count = if interrupted { player.interrupted } else { player.finished };
            repeat_n(
                event(id, 1.0, Payload::Ended([track.handle, interrupted.into()])),
                count as usize,
            )
        };
        tracks(code)
            .zip(code.program.ended.into_iter().cycle())
            .flat_map(move |(track, id)| of(track, id))
    };
    let emitted = recipe.list(logic::EMITTED, list::NEXT).map(move |at| {
        event(
            EventId(recipe.word(at, emitted::EVENT)),
            1.0,
            Payload::Words(&logic[(at + emitted::PAYLOAD) as usize..]),
        )
    });
    let mut last = None;
    let crossed = from_fn(move || next_cue(code, recipe, &mut last)).take(MOST_EVENTS as usize);
    let crossed = crossed
        .filter(|(cue, weight)| *weight >= code.program.events[cue.event.0 as usize].min_weight)
        .map(move |(cue, weight)| {
            event(
                cue.event,
                weight,
                Payload::Words(&code.tables[code.payloads[&cue.payload] as usize..]),
            )
        });
    let gone = gone.iter().zip(code.program.ended.into_iter().cycle());
    let gone = gone.map(move |(&handle, id)| event(id, 1.0, Payload::Ended([handle, 1])));
    gone.chain(ended(true)).chain(emitted).chain(crossed).chain(ended(false))
}

/// Where an event comes: how far through the update, in which span, and after how many others there.
type Order = (f64, u32, u64);

/// The first event after the last one, among all spans. Nothing is stored, however many there are.
fn next_cue(code: &Code, recipe: Recipe, last: &mut Option<Order>) -> Option<(Cue, f32)> {
    let (mut first, mut spans): (Option<(Order, Cue, f32)>, _) = (None, 0..);
    for at in recipe.list(logic::EVENTFUL, record::SAMPLE_EVENTFUL) {
        Span::each(code, recipe, at, |span| {
            let (crossings, number) = (span.crossings(), spans.next().unwrap_or(0));
            let order = |index| (crossings.nth(index).1, number, index);
            let (mut low, mut high) = (0, crossings.count.min(MOST_EVENTS));
            let end = high;
            while low < high {
                let middle = low.midpoint(high);
                (low, high) = if last.is_some_and(|last| order(middle) <= last) {
                    (middle + 1, high)
                } else {
                    (low, middle)
                };
            }
            if low < end && first.is_none_or(|first| order(low) < first.0) {
                first = Some((
                    order(low),
                    crossings.nth(low).0,
                    recipe.float(at, record::SAMPLE_WEIGHT),
                ));
            }
        });
    }
    let (order, cue, weight) = first?;
    *last = Some(order);
    Some((cue, weight))
}

/// An event that outlives its update.
#[derive(Clone, Debug)]
pub struct KeptEvent {
    graph: Graph,
    id: EventId,
    weight: f32,
    words: Box<[u32]>,
}

impl KeptEvent {
    /// The event must be this instance's.
    pub fn new(instance: &Instance, event: &Event) -> Self {
        Self {
            graph: instance.graph(),
            id: event.id,
            weight: event.weight,
            words: event.words().into(),
        }
    }

    /// The graph that sent it.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// As it was sent.
    pub fn event(&self) -> Event<'_> {
        Event {
            code: &self.graph.0,
            id: self.id,
            weight: self.weight,
            payload: Payload::Words(&self.words),
        }
    }
}
