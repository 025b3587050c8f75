//! The events of an instance's last update, and its windows.

use posec_ir::limits::STATE_BYTES;
use posec_package::tables::EventId;

use super::cues::Crossed;
use super::open_windows::OpenWindows;
use crate::def::GraphDef;

/// The most events that clips can send in one update.
pub const MOST_EVENTS: u64 = 65_536;
/// A new log has room for this many events, besides all that its graph can emit.
const ROOM: usize = 32;
/// The most that a log holds besides the events of clips. One run through a script emits at most a quarter of this.
const MOST_BYTES: usize = 4 * STATE_BYTES as usize;

/// The order of the events of one moment.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// A clip's event that belongs to the time before.
    Before,
    Interrupted,
    Emitted,
    Crossed,
    Finished,
    /// Emitted as a montage finished.
    Answered,
}

#[derive(Clone, Copy)]
pub struct Entry {
    moment: f32,
    rank: Rank,
    source: u16,
    /// How many were logged before it.
    number: u32,
    pub event: EventId,
    pub weight: f32,
    /// Where its payload starts: in the tables for a clip's event, and otherwise in the log's own words.
    payload: u32,
}

#[derive(Default)]
pub struct EventLog {
    entries: Vec<Entry>,
    words: Vec<u32>,
    pub windows: OpenWindows,
}

impl Clone for EventLog {
    /// The clone has the same room, so that it allocates no sooner.
    fn clone(&self) -> Self {
        let mut clone =
            Self::with_room(self.entries.capacity(), self.words.capacity(), self.windows.clone());
        clone.clone_from(self);
        clone
    }

    fn clone_from(&mut self, other: &Self) {
        self.entries.clone_from(&other.entries);
        self.words.clone_from(&other.words);
        self.windows.clone_from(&other.windows);
    }
}

impl EventLog {
    fn with_room(entries: usize, words: usize, windows: OpenWindows) -> Self {
        Self { entries: Vec::with_capacity(entries), words: Vec::with_capacity(words), windows }
    }

    /// `None` if a graph can send no event, and has no window.
    pub fn for_graph(graph: &GraphDef) -> Option<Box<Self>> {
        let (emits, words) = graph.logic.emits;
        let endings = if graph.program.montages.is_empty() { 0 } else { ROOM };
        (graph.logic.eventful || graph.logic.has_windows || emits + endings > 0).then(|| {
            Box::new(Self::with_room(
                ROOM + emits,
                words + 2 * endings,
                OpenWindows::for_graph(graph),
            ))
        })
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.words.clear();
        self.windows.clear();
    }

    /// False if it is full.
    fn add(&mut self, event: EventId, (moment, rank): (f32, Rank), payload: &[u32]) -> bool {
        if size_of_val(&*self.entries) + size_of_val(&*self.words) >= MOST_BYTES {
            return false;
        }
        let (number, start) = (self.entries.len() as u32, self.words.len() as u32);
        self.entries.push(Entry {
            moment,
            rank,
            source: 0,
            number,
            event,
            weight: 1.0,
            payload: start,
        });
        self.words.extend(payload);
        true
    }

    /// False if it is full.
    pub fn emit(&mut self, event: EventId, moment: f32, payload: &[u32]) -> bool {
        self.add(event, (moment, Rank::Emitted), payload)
    }

    /// Logs the `Ended` of a montage. One that makes way for what starts at the same moment `is_early`.
    pub fn ended(
        &mut self,
        graph: &GraphDef,
        montage: u32,
        moment: f32,
        [is_interrupted, is_early]: [bool; 2],
    ) {
        let rank = if is_early { Rank::Interrupted } else { Rank::Finished };
        if let Some(event) = graph.program.ended {
            self.add(event, (moment, rank), &[montage, is_interrupted.into()]);
        }
    }

    /// Puts what was emitted between two moments after a montage's `Ended` at the second.
    pub fn defer_emits(&mut self, [start, end]: [f32; 2]) {
        let is_between =
            |it: &&mut Entry| it.rank == Rank::Emitted && (end..=start).contains(&it.moment);
        for entry in self.entries.iter_mut().filter(is_between) {
            (entry.moment, entry.rank) = (end, Rank::Answered);
        }
    }

    pub fn crossed(
        &mut self,
        graph: &GraphDef,
        Crossed { cue, moment, ends_slice, weight, source }: Crossed,
    ) {
        // A clip that is held only to be previewed has no payloads.
        let Some(payload) = graph.logic.payloads.get(&cue.payload) else { return };
        self.entries.push(Entry {
            moment,
            rank: if ends_slice { Rank::Before } else { Rank::Crossed },
            source: source as u16,
            number: self.entries.len() as u32,
            event: cue.event,
            weight,
            payload: payload.at,
        });
    }

    /// Adds the events of a log that holds only clips', and sorts them all.
    #[inline]
    pub fn add_crossed(&mut self, other: &Self) {
        if !other.entries.is_empty() {
            self.entries.extend_from_slice(&other.entries);
            self.sort();
        }
    }

    /// Puts the events in order of time.
    pub fn sort(&mut self) {
        let rest = |it: &Entry| (it.rank, it.source, it.number);
        self.entries.sort_unstable_by(|a, b| {
            b.moment.total_cmp(&a.moment).then_with(|| rest(a).cmp(&rest(b)))
        });
    }

    /// Each event, with the words that its payload starts.
    pub fn iter<'a>(&'a self, graph: &'a GraphDef) -> impl Iterator<Item = (&'a Entry, &'a [u32])> {
        self.entries.iter().map(|entry| {
            let is_on_clip = matches!(entry.rank, Rank::Before | Rank::Crossed);
            (
                entry,
                &if is_on_clip { &graph.code.tables } else { &self.words }
                    [entry.payload as usize..],
            )
        })
    }
}
