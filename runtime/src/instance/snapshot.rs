//! Copies of an instance's state: in memory for rollback, and as bytes to store or to send.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use glam::Mat4;
use posec_kernels::with_standard_floats;
use posec_package::digest;
use posec_package::envelope::Envelope;
use serde::{Deserialize, Serialize};

use super::attachments::{Attachments, Grip, PieceKey, Roster};
use super::reload::Handover;
use crate::def::GraphDef;
use crate::logic::EventLog;
use crate::state::apply::{Writer, has_cosmetic};
use crate::state::capture::{Imager, Reader};
use crate::state::checksum::Digest;
use crate::state::{Image, Types, inertia, stored};
use crate::{Error, Instance, fault};

/// All of an instance's state at one moment, with its parts and props, but for its faults. It fits any instance of the same
/// [`Graph`](crate::Graph).
#[derive(Clone)]
pub struct Snapshot {
    graph: u32,
    words: Vec<u32>,
    events: Option<Box<EventLog>>,
    handover: Option<Arc<Handover>>,
    attachments: Option<Box<Attachments>>,
}

/// The body of a saved state.
#[derive(Default, Serialize, Deserialize)]
struct Stored {
    graph: String,
    image: Image,
    types: Types,
    roster: Roster,
    pieces: Vec<StoredPiece>,
}

#[derive(Serialize, Deserialize)]
struct StoredPiece {
    key: PieceKey,
    image: Image,
    /// The two matrices of a prop's [`Grip`].
    grip: [Option<[f32; 16]>; 2],
}

fn copy_attachments(to: &mut Option<Box<Attachments>>, from: &Option<Box<Attachments>>) {
    match (to, from) {
        (Some(to), Some(from)) => to.copy_from(from),
        (to, from) => to.clone_from(from),
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Snapshot({} bytes)", size_of_val(&self.words[..]))
    }
}

impl Instance {
    fn state(&self) -> &[u32] {
        &self.words[..self.words.len() - fault::WORDS]
    }

    /// A new copy of its state. [`save`](Self::save) fills an old one, without allocating.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            graph: self.graph.id,
            words: self.state().to_vec(),
            events: self.events.clone(),
            handover: self.handover.clone(),
            attachments: self.attachments.clone(),
        }
    }

    /// Overwrites a snapshot with its state. This allocates only if that was of a smaller graph, or had other pieces.
    pub fn save(&self, snapshot: &mut Snapshot) {
        snapshot.graph = self.graph.id;
        self.state().clone_into(&mut snapshot.words);
        snapshot.events.clone_from(&self.events);
        snapshot.handover.clone_from(&self.handover);
        copy_attachments(&mut snapshot.attachments, &self.attachments);
    }

    /// Goes back to a snapshot, with its inputs, its pieces, and that update's outputs and events.
    ///
    /// # Errors
    /// If it is of another graph, or of another load of this one. Then nothing changes.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        if snapshot.graph != self.graph.id {
            return Err(Error::lookup(format!(
                "this snapshot is not of this load of `{}`",
                self.graph.name
            )));
        }
        self.words[..snapshot.words.len()].copy_from_slice(&snapshot.words);
        self.events.clone_from(&snapshot.events);
        self.handover.clone_from(&snapshot.handover);
        copy_attachments(&mut self.attachments, &snapshot.attachments);
        Ok(())
    }

    /// Takes all but the faults of a lone instance of the same load of its graph.
    pub(super) fn copy_state_from(&mut self, other: &Self) {
        self.words[..other.state().len()].copy_from_slice(other.state());
        self.events.clone_from(&other.events);
        self.handover.clone_from(&other.handover);
    }

    /// A digest of the logic's state, for finding a desync. Instances of one script, on one version of
    /// posec, agree if they have had the same inputs and steps, whether or not they are evaluated. It covers their
    /// pieces, so they must also agree on which of those [only copy](Self::copy_only).
    pub fn checksum(&self) -> u64 {
        let mut reader = Reader { graph: &self.graph, words: &self.words, sink: Digest(1) };
        posec_kernels::with_standard_floats(|| {
            reader.hosts_part(&|_| true, &[]);
            reader.own_part();
        });
        self.attached().iter().fold(reader.sink.0, |sum, it| {
            let sockets = it.sockets.iter().flat_map(|(at, by)| [at].into_iter().chain(by));
            let names = [&it.instance.graph.name].into_iter().chain(sockets);
            names
                .map(|name| digest::of(name))
                .chain([it.instance.checksum()])
                .fold(sum, digest::join)
        })
    }

    /// Its state by name and type, for a saved game or another machine. Any later version of posec, and
    /// of the script, can read it.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut types = Types::of(&self.graph);
        let pieces = self.attached().iter().map(|it| {
            types.learn(&it.instance.graph);
            let grip = [it.grip.in_use, it.grip.last].map(|it| it.map(|it| it.to_cols_array()));
            StoredPiece { key: it.key.clone(), image: it.instance.image(&|_| true), grip }
        });
        let (pieces, roster) = (pieces.collect(), Roster::of(self));
        let (graph, image) = (self.graph.name.clone(), self.image(&|_| true));
        stored::write(Envelope::STATE, &Stored { graph, image, types, roster, pieces })
    }

    /// Takes on the state in some bytes, by name and type, and goes on as the saved instance would have. A server's
    /// bytes leave it its own rigs and inertial fades. It has no events until its next update.
    ///
    /// It keeps the pieces that its own assembly declares, but for those that the saved one had taken off, and gets those
    /// that the saved one had been given.
    ///
    /// # Errors
    /// If they are cut short, damaged, or of a graph with another name; or if it lacks a piece whose graph is
    /// [not at hand](crate::Graph::sibling). Then nothing changes.
    pub fn restore_bytes(&mut self, bytes: &[u8]) -> Result<(), Error> {
        // The first version had no table of types, and no pieces.
        let migrate =
            |(graph, image): (String, Image)| Stored { graph, image, ..Stored::default() };
        let Stored { graph, image, types, roster, pieces } =
            stored::read(Envelope::STATE, bytes, migrate)?;
        self.expect_graph(&graph, "saved state")?;
        self.changing_pieces(|it| roster.apply(it))?;
        self.take_on(&image, &types);
        for own in self.attached_mut() {
            let Some(saved) = pieces.iter().find(|it| it.key == own.key) else { continue };
            own.instance.take_on(&saved.image, &types);
            let [in_use, last] =
                saved.grip.map(|it| it.as_ref().map(Mat4::from_cols_array).filter(Mat4::is_finite));
            own.grip = Grip { in_use: in_use.or(own.grip.in_use), last: last.or(own.grip.last) };
        }
        Ok(())
    }

    pub(crate) fn expect_graph(&self, name: &str, what: &str) -> Result<(), Error> {
        let own = &self.graph.name;
        let other = || {
            Error::lookup(format!(
                "this {what} is of the graph `{}`, not `{own}`",
                name.escape_debug()
            ))
        };
        self.graph.program.is_same_name(own, name).then_some(()).ok_or_else(other)
    }

    /// `wanted` picks among the runs of words that a host can write.
    pub(crate) fn image(&self, wanted: &impl Fn(Range<usize>) -> bool) -> Image {
        let mut reader = Reader { graph: &self.graph, words: &self.words, sink: Imager::default() };
        with_standard_floats(|| {
            reader.hosts_part(wanted, self.ended_by_reload(0));
            reader.own_part();
        });
        reader.sink.image
    }

    pub(crate) fn from_image(graph: Arc<GraphDef>, image: &Image, types: &Types) -> Self {
        let mut instance = Self::new(graph);
        let ended = with_standard_floats(|| {
            let mut writer = Writer::new(&instance.graph, &mut instance.words, types);
            let ended = writer.hosts_part(image);
            writer.own_part(image);
            ended
        });
        instance.handover = Handover::new(&instance, ended);
        instance
    }

    /// For an instance whose logic has just been replaced, and so has no recipe and no events.
    pub(crate) fn forget_last_update(&mut self) {
        self.events.iter_mut().for_each(|log| log.clear());
        (self.handover, self.tape) = (Handover::new(self, Vec::new()), None);
    }

    /// As with a snapshot, its faults stay.
    pub(crate) fn take_on(&mut self, image: &Image, types: &Types) {
        let mut next = Self::from_image(self.graph.clone(), image, types);
        if !has_cosmetic(image) && !self.graph.server {
            inertia::keep_cosmetic(&self.graph, &self.words, &mut next.words);
        }
        self.words[..next.state().len()].copy_from_slice(next.state());
        self.events.iter_mut().for_each(|log| log.clear());
        (self.handover, self.tape) = (next.handover, None);
    }
}
