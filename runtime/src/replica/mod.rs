//! The logic's state in a compact form, to send to another machine that has the same build of a program.
//!
//! Update gives the same bits everywhere. So a delta need hold only what the host set, and the step: both ends play the earlier
//! state on with those, and the delta ends with whatever that gets wrong.
//!
//! For each piece there is a byte with the count of updates to play. If that is not zero, their step follows, and the
//! [difference] in what the host set. Then, if the byte's top bit is set, comes the difference that is left. Last are four bytes
//! of a digest of the build and of the whole result.

mod difference;

use std::fmt;
use std::sync::Arc;

use posec_package::digest;

use crate::def::GraphDef;
use crate::host::Tape;
use crate::state::inertia::catch_up;
use crate::state::replica_map::{ROOT, ROOT_SET};
use crate::{Error, Instance};

/// The most updates that applying a delta plays.
const MOST_UPDATES: u32 = 8;
const HAS_REST: u8 = 0x80;

/// A character's logic at one moment, with that of its parts and props: all that its [checksum](Instance::checksum) covers. Its
/// bytes fit only a program with the same [fingerprint](crate::Program::fingerprint), so they are for sending and not for storing.
#[derive(Clone)]
pub struct Replica {
    pieces: Vec<PieceState>,
}

struct PieceState {
    graph: Arc<GraphDef>,
    words: Vec<u32>,
    /// Working memory: the next words, and an instance to play updates on.
    draft: Vec<u32>,
    player: Option<Box<Instance>>,
    /// Whether that instance came to these very words, and so need not be given them again.
    is_in_step: bool,
}

impl Clone for PieceState {
    fn clone(&self) -> Self {
        Self {
            graph: self.graph.clone(),
            words: self.words.clone(),
            draft: Vec::new(),
            player: None,
            is_in_step: false,
        }
    }
}

/// The base, and then each piece.
fn all(character: &Instance) -> impl Iterator<Item = &Instance> + Clone {
    [character].into_iter().chain(character.attached().iter().map(|it| &it.instance))
}

fn is_same_build(a: &GraphDef, b: &GraphDef) -> bool {
    a.id == b.id
        || (a.program.fingerprint, &a.name, a.logic_words)
            == (b.program.fingerprint, &b.name, b.logic_words)
}

impl Instance {
    /// A new replica of its state. Take it just after an update. [`replicate`](Self::replicate) fills an old one, without allocating.
    pub fn replica(&self) -> Replica {
        let mut replica = Replica { pieces: Vec::new() };
        self.replicate(&mut replica);
        replica
    }

    /// Overwrites a replica with its state.
    pub fn replicate(&self, replica: &mut Replica) {
        if !all(self).map(|it| it.graph.id).eq(replica.pieces.iter().map(|it| it.graph.id)) {
            replica.pieces = all(self).map(|it| PieceState::blank(&it.graph)).collect();
        }
        for (instance, piece) in all(self).zip(&mut replica.pieces) {
            instance.graph.replica_map().read(&instance.words, &mut piece.words);
            piece.is_in_step = false;
        }
    }

    /// Takes on a replica's state, and goes on as that character would have. It keeps its own rigs, inertial fades and level of
    /// detail. It has no events until its next update, which also closes any window that is no longer open.
    ///
    /// # Errors
    /// If the replica is of another graph or another build, or has other pieces. Then nothing changes.
    pub fn apply(&mut self, replica: &Replica) -> Result<(), Error> {
        replica.expect(all(self).map(|it| &*it.graph))?;
        self.take_words(&replica.pieces[0].words);
        for (own, piece) in self.attached_mut().iter_mut().zip(&replica.pieces[1..]) {
            own.instance.take_words(&piece.words);
        }
        Ok(())
    }

    fn take_words(&mut self, words: &[u32]) {
        self.graph.replica_map().write(words, &mut self.words[..self.graph.logic_words]);
        catch_up(&self.graph, &mut self.words);
        self.forget_last_update();
    }
}

impl PieceState {
    fn blank(graph: &Arc<GraphDef>) -> Self {
        let words = vec![0; graph.replica_map().offsets.len()];
        Self { graph: graph.clone(), words, draft: Vec::new(), player: None, is_in_step: false }
    }

    /// Plays its draft on, with no answer from any extern.
    fn play(&mut self, updates: u8, step: f32) {
        let (graph, map) = (&self.graph, self.graph.replica_map());
        let player = self.player.get_or_insert_with(|| Box::new(Instance::new(graph.clone())));
        match std::mem::take(&mut self.is_in_step) {
            true => map.write_hosted(&self.draft, &mut player.words),
            false => map.write(&self.draft, &mut player.words[..graph.logic_words]),
        }
        for _ in 0..updates {
            player.tape = graph.externs.iter().any(|it| it.function.is_some()).then(Tape::silent);
            player.keeps_tunes = true;
            player.update_base(step, &());
        }
        map.read(&player.words, &mut self.draft);
    }

    /// Writes a delta to some later words that plays so many updates.
    fn write_delta(&mut self, to: &[u32], (updates, step): (u8, f32), bytes: &mut Vec<u8>) {
        let (head, hosted) = (bytes.len(), self.graph.replica_map().hosted());
        bytes.push(updates);
        self.draft.clone_from(&self.words);
        self.is_in_step = false;
        if updates > 0 {
            let given = if to[ROOT_SET] != 0 { ROOT.start } else { ROOT.end }..hosted;
            self.draft[given.clone()].copy_from_slice(&to[given]);
            bytes.extend(step.to_le_bytes());
            difference::write(&self.words[..hosted], &self.draft[..hosted], bytes);
            self.play(updates, step);
        }
        if self.draft != to {
            bytes[head] |= HAS_REST;
            difference::write(&self.draft, to, bytes);
        }
    }

    /// The same, with the updates that lie between them if that is the shorter.
    fn write_shortest(&mut self, to: &[u32], bytes: &mut Vec<u8>) {
        let (start, map) = (bytes.len(), self.graph.replica_map());
        let [(first, began), (last, ended)] = [&self.words, to].map(|it| map.clock(it));
        self.write_delta(to, (0, 0.0), bytes);
        if let updates @ 1..=MOST_UPDATES = last.wrapping_sub(first) {
            let (middle, step) = (bytes.len(), (ended - began) / f64::from(updates));
            self.write_delta(to, (updates as u8, step as f32), bytes);
            match bytes.len() - middle < middle - start {
                true => _ = bytes.drain(start..middle),
                false => bytes.truncate(middle),
            }
        }
    }

    /// Applies to its draft the delta that some bytes start with, and takes that off them.
    fn read_delta(&mut self, bytes: &mut &[u8]) -> Option<()> {
        let head = *bytes.split_off_first()?;
        if let updates @ 1.. = head & !HAS_REST {
            (u32::from(updates) <= MOST_UPDATES).then_some(())?;
            let step = f32::from_le_bytes(*bytes.split_off(..4)?.first_chunk()?);
            difference::apply(&mut self.draft[..self.graph.replica_map().hosted()], bytes)?;
            self.play(updates, step);
        }
        self.is_in_step = (1..HAS_REST).contains(&head);
        if head & HAS_REST != 0 { difference::apply(&mut self.draft, bytes) } else { Some(()) }
    }
}

/// The last bytes of a state or a delta, from each piece's graph and words.
fn seal<'a>(pieces: impl Iterator<Item = (&'a GraphDef, &'a [u32])>) -> [u8; 4] {
    let add = |sum: u64, (graph, words): (&GraphDef, &[u32])| {
        digest::of_words(words, sum ^ graph.program.fingerprint.wrapping_add(graph.index as u64))
    };
    (pieces.fold(0, add) as u32).to_le_bytes()
}

impl Replica {
    fn expect<'a>(&self, mut graphs: impl Iterator<Item = &'a GraphDef>) -> Result<(), Error> {
        let fits = self
            .pieces
            .iter()
            .all(|own| graphs.next().is_some_and(|it| is_same_build(&own.graph, it)));
        (fits && graphs.next().is_none()).then_some(()).ok_or_else(|| {
            let name = &self.pieces[0].graph.name;
            Error::lookup(format!("this replica of `{name}` is of another graph or another build, or has other parts and props"))
        })
    }

    fn seal(&self) -> [u8; 4] {
        seal(self.pieces.iter().map(|it| (&*it.graph, &it.words[..])))
    }

    /// The whole state, for a late joiner.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for piece in &self.pieces {
            PieceState::blank(&piece.graph).write_delta(&piece.words, (0, 0.0), &mut bytes);
        }
        bytes.extend(self.seal());
        bytes
    }

    /// Becomes the state in some bytes from [`to_bytes`](Self::to_bytes). It says which graphs those are of.
    ///
    /// # Errors
    /// If they are damaged, or of another graph, build or set of pieces. Then nothing changes.
    pub fn read_bytes(&mut self, bytes: &[u8]) -> Result<(), Error> {
        for piece in &mut self.pieces {
            piece.is_in_step = false;
            piece.draft.clear();
            piece.draft.resize(piece.words.len(), 0);
        }
        self.read(bytes, "these bytes are not a whole state")
    }

    /// What takes it to another state, exactly. That is a few bytes if the other is up to 8 updates on. It is not changed, but
    /// lends its working memory.
    ///
    /// # Errors
    /// If the other is of another graph, build or set of pieces. Send that one's whole state instead.
    pub fn delta_to(&mut self, later: &Self) -> Result<Vec<u8>, Error> {
        later.expect(self.pieces.iter().map(|it| &*it.graph))?;
        let mut bytes = Vec::new();
        for (own, later) in self.pieces.iter_mut().zip(&later.pieces) {
            own.write_shortest(&later.words, &mut bytes);
        }
        bytes.extend(later.seal());
        Ok(bytes)
    }

    /// Becomes the state that a delta leads to.
    ///
    /// # Errors
    /// If that is damaged, or was made from another state. Then nothing changes.
    pub fn apply_delta(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let mut read = || {
            self.pieces.iter_mut().for_each(|piece| piece.draft.clone_from(&piece.words));
            self.read(bytes, "these bytes are not a delta from this state")
        };
        // A player that is in step has old words where a replica has zeros, and those show when a state is entered again. After
        // a failure it starts from the replica's words, as the sender's did.
        read().or_else(|_| read())
    }

    fn read(&mut self, mut bytes: &[u8], refusal: &str) -> Result<(), Error> {
        let is_whole = self.pieces.iter_mut().all(|piece| piece.read_delta(&mut bytes).is_some());
        if !is_whole || bytes != seal(self.pieces.iter().map(|it| (&*it.graph, &it.draft[..]))) {
            self.pieces.iter_mut().for_each(|piece| piece.is_in_step = false);
            return Err(Error::lookup(format!(
                "{refusal} of `{}`: they are damaged, or of another build, or of other parts and props",
                self.pieces[0].graph.name
            )));
        }
        self.pieces.iter_mut().for_each(|piece| std::mem::swap(&mut piece.words, &mut piece.draft));
        Ok(())
    }
}

impl fmt::Debug for Replica {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Replica").field(&self.pieces[0].graph.name).finish()
    }
}
