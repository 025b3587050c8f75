//! What a host did to a character between two updates, to do again.

use std::cell::RefCell;
use std::ops::Range;

use posec_ir::layout::logic;
use posec_kernels::with_standard_floats;
use serde::{Deserialize, Serialize};

use super::names::Names;
use crate::instance::attachments::{PieceKey, Roster};
use crate::state::apply::Writer;
use crate::state::capture::{Imager, Reader};
use crate::state::{Image, Types};
use crate::{Error, Instance, Piece};

/// The changes to a whole character. They are held by name, so they fit an edited script too.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Delta {
    /// Its pieces, if those have changed.
    pub roster: Option<Roster>,
    pub base: Change,
    /// It has only those that have changed.
    pub pieces: Vec<(PieceKey, Change)>,
}

/// The changes to one piece.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Change {
    /// Whether the image is all of the state: at the start, and after a restore or a reload.
    pub is_whole: bool,
    pub image: Image,
}

/// A character's logic as it was last seen.
#[derive(Clone, Default)]
pub struct Seen {
    roster: Option<Roster>,
    /// Each piece, with the load of its graph and its logic block.
    pieces: Vec<(Piece, u32, Vec<u32>)>,
}

/// The base, and then the rest.
fn all(character: &Instance) -> impl Iterator<Item = (Piece, &Instance)> {
    let rest = character.attached().iter().map(|it| (it.piece, &it.instance));
    [(Piece::BASE, character)].into_iter().chain(rest)
}

impl Seen {
    pub fn of(character: &Instance) -> Self {
        let logic = |(piece, it): (Piece, &Instance)| {
            (piece, it.graph.id, it.words[..it.graph.logic_words].to_vec())
        };
        Self { roster: Some(Roster::of(character)), pieces: all(character).map(logic).collect() }
    }

    /// Makes the next change to a piece a whole one.
    pub fn forget(&mut self, piece: Piece) {
        self.pieces.retain(|it| it.0 != piece);
    }

    /// What has changed since.
    pub fn delta(mut self, character: &Instance) -> Delta {
        let mut changes = all(character).map(|(piece, instance)| {
            let last = self.pieces.iter_mut().find(|it| (it.0, it.1) == (piece, instance.graph.id));
            match last.and_then(|last| commands(std::mem::take(&mut last.2), instance)) {
                Some(image) => Change { is_whole: false, image },
                None => Change { is_whole: true, image: instance.image(&|_| true) },
            }
        });
        let base = changes.next().unwrap_or_default();
        let keys = character.attached().iter().map(|it| it.key.clone());
        let pieces = keys.zip(changes).filter(|it| !it.1.image.nodes.is_empty()).collect();
        let roster = Some(Roster::of(character)).filter(|now| Some(now) != self.roster.as_ref());
        Delta { roster, base, pieces }
    }
}

/// An image of what differs from an earlier logic block. `None` if more does than a host's commands can change.
fn commands(last: Vec<u32>, instance: &Instance) -> Option<Image> {
    let (graph, words) = (&*instance.graph, &instance.words[..]);
    if last[logic::TICK as usize] != words[logic::TICK as usize] {
        return None;
    }
    let last = RefCell::new(last);
    let changed = |range: Range<usize>| {
        let (known, now) = (&mut last.borrow_mut()[range.clone()], &words[range]);
        let differs = known != now;
        known.copy_from_slice(now);
        differs
    };
    let mut reader = Reader { graph, words, sink: Imager::default() };
    with_standard_floats(|| reader.hosts_part(&changed, &[]));
    let mut image = reader.sink.image;
    image.nodes.retain(|node| node.within > 0 || node.words.is_some());
    (*last.borrow() == words[..graph.logic_words]).then_some(image)
}

impl Change {
    fn give(&self, types: &Types, instance: &mut Instance) {
        if self.is_whole {
            return instance.take_on(&self.image, types);
        }
        with_standard_floats(|| {
            Writer::new(&instance.graph, &mut instance.words, types).hosts_part(&self.image)
        });
    }
}

impl Delta {
    pub fn is_empty(&self) -> bool {
        self.roster.is_none() && self.base.image.nodes.is_empty() && self.pieces.is_empty()
    }

    /// # Errors
    /// If it adds a piece whose graph is not at hand. Then nothing changes.
    pub fn give(&self, types: &Types, character: &mut Instance) -> Result<(), Error> {
        self.roster
            .iter()
            .try_for_each(|roster| character.changing_pieces(|it| roster.apply(it)))?;
        self.base.give(types, character);
        for piece in character.attached_mut() {
            if let Some((_, change)) = self.pieces.iter().find(|it| it.0 == piece.key) {
                change.give(types, &mut piece.instance);
            }
        }
        Ok(())
    }

    /// Notes the names and types that it is in terms of.
    pub fn learn(character: &Instance, names: &mut Names, types: &mut Types) {
        for (_, instance) in all(character) {
            names.learn(&instance.graph);
            types.learn(&instance.graph);
        }
    }
}

/// What was done to a character, for a tool that does it again after a rewind.
pub struct Changes {
    delta: Delta,
    /// The load of the base's graph that they were made to.
    graph: u32,
    names: Names,
    types: Types,
}

impl Changes {
    /// `None` if there are none. Both are of one load of a program.
    pub fn between(before: &Instance, after: &Instance) -> Option<Self> {
        let delta = Seen::of(before).delta(after);
        if delta.is_empty() {
            return None;
        }
        let (mut names, mut types) = Default::default();
        Delta::learn(after, &mut names, &mut types);
        Some(Self { delta, graph: after.graph.id, names, types })
    }

    /// Makes them, and names the pieces, inputs and montages that had to be left out.
    pub fn give(&self, character: &mut Instance) -> Vec<String> {
        let is_given = self.delta.give(&self.types, character).is_ok();
        if is_given && character.graph.id == self.graph {
            return Vec::new();
        }
        self.names.unmatched([&self.delta].into_iter(), &self.types, character)
    }
}
