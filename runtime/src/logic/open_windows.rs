//! The windows that an instance's host has been told are open, and what the last update changed of them.
//!
//! They are no part of the logic's state. Whatever happens to that, as in a reload, the next update compares the windows that
//! are then active with these, and so each that has opened closes once.

use std::sync::Arc;

use super::montage::Track;
use super::weigh::{Weighed, When};
use super::{Lists, Update};
use crate::def::GraphDef;
use crate::piece::Piece;

/// A graph that has windows starts with room for so many at once.
const ROOM: usize = 8;

/// A window with one payload, on however many clips.
#[derive(Clone, Copy)]
pub struct Seen {
    /// An index into the program's windows.
    pub window: u32,
    /// Where its payload starts in the graph's tables.
    at: u32,
    pub weight: f32,
    /// Whether each of those clips has only now come into it.
    is_new: bool,
}

#[derive(Clone)]
pub struct Open {
    /// The load that it was last active in.
    pub graph: Arc<GraphDef>,
    pub seen: Seen,
    /// The piece that it was of, if that has been taken off.
    pub lost: Option<Piece>,
}

#[derive(Default)]
pub struct OpenWindows {
    /// Those of the update that is under way.
    active: Vec<Seen>,
    pub open: Vec<Open>,
    /// Each with whether it opened. Those that closed come first.
    pub changes: Vec<(Open, bool)>,
}

impl Seen {
    pub fn payload(self, graph: &GraphDef) -> &[u32] {
        let words = graph.schemas[graph.window_schemas[self.window as usize]].words;
        &graph.code.tables[self.at as usize..][..words as usize]
    }

    fn is_same(self, other: Self, graph: &GraphDef) -> bool {
        self.window == other.window && self.payload(graph) == other.payload(graph)
    }

    /// Its name, its type and its payload, as they are compared between two loads.
    #[cold]
    fn identity(self, graph: &GraphDef) -> (&str, u64, Vec<u64>) {
        let (schema, words, mut values) =
            (graph.window_schemas[self.window as usize], self.payload(graph), Vec::new());
        graph.schemas.leaves(schema, 0, &mut |at, kind| {
            values.push(graph.keys(kind).map_or(words[at].into(), |keys| keys.name(words[at])));
        });
        (&graph.program.windows[self.window as usize], graph.schemas[schema].signature, values)
    }
}

impl Open {
    fn goes_on_as(&self, seen: Seen, graph: &GraphDef) -> bool {
        let is_same = || match self.graph.id == graph.id {
            true => self.seen.is_same(seen, graph),
            false => self.seen.identity(&self.graph) == seen.identity(graph),
        };
        self.lost.is_none() && !seen.is_new && is_same()
    }
}

impl Clone for OpenWindows {
    /// The clone has the same room, so that it allocates no sooner.
    fn clone(&self) -> Self {
        let mut clone = Self::with_room(self.active.capacity());
        clone.clone_from(self);
        clone
    }

    fn clone_from(&mut self, other: &Self) {
        self.active.clone_from(&other.active);
        self.open.clone_from(&other.open);
        self.changes.clone_from(&other.changes);
    }
}

impl OpenWindows {
    fn with_room(room: usize) -> Self {
        Self {
            active: Vec::with_capacity(room),
            open: Vec::with_capacity(room),
            changes: Vec::with_capacity(2 * room),
        }
    }

    pub fn for_graph(graph: &GraphDef) -> Self {
        Self::with_room(if graph.logic.has_windows { ROOM } else { 0 })
    }

    /// Starts an update.
    #[inline]
    pub fn clear(&mut self) {
        self.active.clear();
        self.changes.clear();
    }

    /// Notes those that are active in a pose, which has been surveyed.
    pub fn find(&mut self, update: Update, pose: u32, lists: &mut Lists) {
        let Update { graph, recipe, step } = update;
        let may_have = |&Weighed { at, .. }: &Weighed| {
            let has_any = || update.clip(at).is_some_and(|clip| !clip.windows.is_empty());
            recipe.is_leaf(at) && (Track::of_sample(graph, at).is_some() || has_any())
        };
        if !lists.at_end.iter().any(may_have) {
            return;
        }
        lists.weigher.weigh(update, pose, When::End, None, |at, share| {
            if share.current && recipe.is_leaf(at) {
                update.spans(at, |span| {
                    for it in span.active(step) {
                        // A clip that is held only to be previewed has no payloads.
                        let Some(payload) = graph.logic.payloads.get(&it.window.payload) else {
                            continue;
                        };
                        let (window, weight) = (it.window.window, share.weight().min(1.0));
                        self.add(graph, Seen { window, at: payload.at, weight, is_new: it.is_new });
                    }
                });
            }
        });
    }

    fn add(&mut self, graph: &GraphDef, seen: Seen) {
        match self.active.iter_mut().find(|known| known.is_same(seen, graph)) {
            Some(known) => {
                known.weight = (known.weight + seen.weight).min(1.0);
                known.is_new &= seen.is_new;
            }
            None => self.active.push(seen),
        }
    }

    /// Takes those that are active in a pose that several instances share.
    pub fn follow(&mut self, shared: &Self) {
        self.active.clone_from(&shared.active);
    }

    /// Ends an update.
    #[inline]
    pub fn compare(&mut self, graph: &Arc<GraphDef>) {
        if !(self.open.is_empty() && self.active.is_empty()) {
            self.open_and_close(graph);
        }
    }

    fn open_and_close(&mut self, graph: &Arc<GraphDef>) {
        let Self { active, open, changes } = self;
        let closes = |open: &mut Open| {
            let Some(index) = active.iter().position(|&seen| open.goes_on_as(seen, graph)) else {
                return true;
            };
            open.seen = active.remove(index);
            if open.graph.id != graph.id {
                open.graph = graph.clone();
            }
            false
        };
        changes.extend(open.extract_if(.., closes).map(|closed| (closed, false)));
        for seen in active.drain(..) {
            let opened = Open { graph: graph.clone(), seen, lost: None };
            changes.push((opened.clone(), true));
            open.push(opened);
        }
    }
}
