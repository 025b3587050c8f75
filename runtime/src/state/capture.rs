//! Reads an instance's state, node by node, for an image or a checksum.

use posec_ir::layout::{fade, logic, record, sync};
use posec_package::digest;
use posec_package::tables::cells::{Base, Cell, Held, Kind, Lacking, Slot};
use posec_package::tables::{Field, SchemaId};
use rustc_hash::FxHashMap;

use super::walk::{Step, traverse};
use super::{
    EVALUATED, HEADER, Image, LOD, Node, ROOT_INERTIA, TRAVELLED, held_pose, inertia, is_live,
    length, locate, ty,
};
use crate::def::GraphDef;
use crate::logic::fade::GONE_REST;
use crate::logic::montage::{Saved, tracks};
use crate::logic::sync::Group;
use crate::recipe::Recipe;

/// What state is read into.
pub trait Sink {
    /// Whether it takes only the logic's state, which a server has too.
    const LOGIC_ONLY: bool;
    /// Starts a node within the last that is open. Its words come before any node within it.
    fn open(&mut self, name: &str, ty: u64, hint: u32, is_live: bool);
    fn word(&mut self, word: u32);
    fn close(&mut self);
    /// The open node is the sync group that lists the sample at some offset.
    fn lists(&mut self, _sample: u32) {}
    /// A number for the group that listed a sample.
    fn group_of(&self, _sample: u32) -> Option<u32> {
        None
    }

    fn name(&mut self, name: u64) {
        self.word(name as u32);
        self.word((name >> 32) as u32);
    }
}

pub fn key(name: &str, ty: u64) -> u64 {
    digest::join(digest::of(name), ty)
}

#[derive(Default)]
pub struct Imager {
    pub image: Image,
    open: Vec<usize>,
    groups: FxHashMap<u32, u32>,
}

impl Sink for Imager {
    const LOGIC_ONLY: bool = false;

    fn open(&mut self, name: &str, ty: u64, hint: u32, is_live: bool) {
        self.open.push(self.image.nodes.len());
        let words = is_live.then(Vec::new);
        self.image.nodes.push(Node { key: key(name, ty), hint, within: 0, words });
    }

    fn word(&mut self, word: u32) {
        if let Some(Node { words: Some(words), .. }) = self.image.nodes.last_mut() {
            words.push(word);
        }
    }

    fn close(&mut self) {
        if let Some(index) = self.open.pop() {
            self.image.nodes[index].within = (self.image.nodes.len() - index - 1) as u32;
        }
    }

    fn lists(&mut self, sample: u32) {
        self.groups.insert(sample, self.image.nodes.len() as u32);
    }

    fn group_of(&self, sample: u32) -> Option<u32> {
        self.groups.get(&sample).copied()
    }
}

pub struct Reader<'a, S> {
    pub graph: &'a GraphDef,
    pub words: &'a [u32],
    pub sink: S,
}

impl<S: Sink> Reader<'_, S> {
    /// `changed` says which runs of words to read, among those that a host can write. `gone` has the
    /// montages that a reload has ended, if no update has answered for them yet.
    pub fn hosts_part(&mut self, changed: &impl Fn(std::ops::Range<usize>) -> bool, gone: &[u32]) {
        for (name, at, numbers) in HEADER.into_iter().chain((!S::LOGIC_ONLY).then_some(LOD)) {
            let range = at as usize..at as usize + length(numbers);
            if changed(range.clone()) {
                self.node(name, ty::WORDS, self.words[range].iter().copied());
            }
        }
        let graph = self.graph;
        let is_changed = |field: &&Field| {
            changed(
                field.offset as usize..(field.offset + graph.schemas[field.schema].words) as usize,
            )
        };
        self.fields("inputs", graph.inputs.iter().filter(is_changed));
        self.waiting_firings(changed);
        self.tunes(changed);
        self.sink.open("montages", ty::GROUP, 0, false);
        for track in tracks(graph).filter(|track| changed(track.own_words())) {
            if let Some(words) = track.save(self.words) {
                self.node(track.name(), ty::MONTAGE, words.words());
            }
        }
        for &handle in gone {
            self.node(
                graph.program.montage_name(handle).unwrap_or_default(),
                ty::MONTAGE,
                Saved::ended().words(),
            );
        }
        self.sink.close();
    }

    /// Each has its value, and whether that is its default. Then it follows an edit of that.
    fn tunes(&mut self, changed: &impl Fn(std::ops::Range<usize>) -> bool) {
        let program = &self.graph.program;
        if program.tunes.is_empty() {
            return;
        }
        self.sink.open("tunes", ty::GROUP, 0, false);
        for (tune, at) in
            program.tunes.iter().zip(program.tune_words()).filter(|it| changed(it.1..it.1 + 1))
        {
            let word = self.words[at];
            self.node(
                &tune.name,
                ty::of_tune(tune),
                [word, (word == tune.word(tune.default)).into()],
            );
        }
        self.sink.close();
    }

    /// For each trigger, the payloads of the firings that wait behind the next.
    fn waiting_firings(&mut self, changed: &impl Fn(std::ops::Range<usize>) -> bool) {
        self.sink.open("firings", ty::GROUP, 0, false);
        for (input, payload, queue) in self.graph.queues().filter(|it| changed(it.2.words())) {
            self.sink.open(&input.name, ty::GROUP, 0, true);
            for index in 0..queue.waiting(self.words) {
                self.sink.open(&input.name, self.graph.schemas[payload].signature, 0, true);
                self.value(payload, queue.place(index));
                self.sink.close();
            }
            self.sink.close();
        }
        self.sink.close();
    }

    /// All that a host cannot write.
    pub fn own_part(&mut self) {
        let (graph, words) = (self.graph, self.words);
        let cosmetic = (!S::LOGIC_ONLY && !graph.server).then_some((EVALUATED, graph.logic_words));
        let inertia = graph.logic.root_inertia.map(|at| (ROOT_INERTIA, at as usize));
        for ((name, at, numbers), block) in
            [(TRAVELLED, 0)].into_iter().chain(inertia).chain(cosmetic)
        {
            self.node(
                name,
                ty::WORDS,
                words[block + at as usize..][..length(numbers)].iter().copied(),
            );
        }
        self.fields("outputs", graph.outputs.iter());
        self.sink.open("draws", ty::GROUP, 0, false);
        for (name, &word) in graph.program.memories.iter().zip(&words[logic::HEADER as usize..]) {
            self.node(name, ty::WORDS, [word]);
        }
        self.sink.close();
        self.sink.open("body", ty::GROUP, 0, false);
        traverse(&graph.state.cells.0, [0; 2], |step| match step {
            Step::Enter(cell, base) => self.cell(cell, base).is_some(),
            Step::Leave => {
                self.sink.close();
                true
            }
        });
        self.sink.close();
    }

    pub fn node(&mut self, name: &str, ty: u64, words: impl IntoIterator<Item = u32>) {
        self.sink.open(name, ty, 0, true);
        words.into_iter().for_each(|word| self.sink.word(word));
        self.sink.close();
    }

    fn fields<'f>(&mut self, name: &str, fields: impl Iterator<Item = &'f Field>) {
        self.sink.open(name, ty::GROUP, 0, false);
        for field in fields {
            self.sink.open(&field.name, self.graph.schemas[field.schema].signature, 0, true);
            self.value(field.schema, field.offset as usize);
            self.sink.close();
        }
        self.sink.close();
    }

    pub fn value(&mut self, schema: SchemaId, at: usize) {
        self.graph.schemas.leaves(schema, at, &mut |at, kind| match self.graph.keys(kind) {
            Some(keys) => self.sink.name(keys.name(self.words[at])),
            None => self.sink.word(self.words[at]),
        });
    }

    /// Opens a cell's node, unless it is to be left out.
    fn cell(&mut self, cell: &Cell, base: Base) -> Option<()> {
        let (graph, words) = (self.graph, self.words);
        let find =
            |slot: Slot| locate(graph, base, slot).filter(|_| !(S::LOGIC_ONLY && slot.cosmetic));
        let word = |at: u32| words[(base[0] + at) as usize];
        let ran = |stamp: u32| is_live(graph, words, (base[0] + stamp) as usize);
        let fades = |at: u32, stamp: u32| ran(stamp) && word(at + fade::LACKING) == 0;
        let mut open = |is_live: bool| {
            self.sink.open(&cell.name, type_of(graph, cell), cell.hint, is_live);
            is_live
        };
        match cell.kind {
            Kind::Call | Kind::Placed { .. } => _ = open(false),
            Kind::Stamp(slot) => _ = open(is_live(graph, words, find(slot)?)),
            Kind::Value(held) => {
                let at = find(held.slot)?;
                let flags = carried_fields(graph, words, base, held);
                if open(holds(graph, words, base, held) || flags.is_some()) {
                    self.value(graph.state.types[held.ty as usize], at);
                }
                if let Some(flags) = flags {
                    self.node("carried", ty::WORDS, flags.iter().copied());
                }
            }
            Kind::Fade { at, stamp, .. } => {
                if open(fades(at, stamp)) {
                    // The last three mean nothing between fades.
                    let count = if f32::from_bits(word(at + fade::LASTS)) > 0.0 { 5 } else { 2 };
                    let fields =
                        &[fade::WEIGHT, fade::LASTS, fade::GONE, fade::EASING, GONE_REST][..count];
                    fields.iter().for_each(|field| self.sink.word(word(at + field)));
                }
            }
            Kind::Branch { fade: at, stamp, index, count } => {
                if open(fades(at, stamp)) {
                    self.sink.word((word(at + fade::CURRENT) == index).into());
                    let [share, tail] = [fade::SHARES, fade::TAILS]
                        .map(|it| word(at + fade::list(it, count) + index));
                    self.sink.word(share);
                    self.sink.word(if f32::from_bits(tail) > 0.0 { tail } else { 0 });
                }
            }
            Kind::Sync { at, stamp } => {
                if open(ran(stamp)) {
                    let group = Group::new(Recipe(words), base[0] + at);
                    [group.phase(), group.asked()[1]]
                        .into_iter()
                        .for_each(|phase| self.sink.name(phase.to_bits()));
                    self.sink.word(group.has_played().into());
                    for sender in group.senders() {
                        self.sink.name(graph.program.clip_keys.name(sender));
                    }
                    let members = base[0] + at + sync::MEMBERS;
                    for member in
                        Recipe(&words[..graph.logic_words]).list(members, record::SAMPLE_MEMBER)
                    {
                        if S::LOGIC_ONLY { self.member(member) } else { self.sink.lists(member) }
                    }
                }
            }
            Kind::Inertia { record, state } => {
                let state = find(Slot { cosmetic: true, at: state })?;
                let place = inertia::Place { record: (base[0] + record) as usize, state };
                if open(place.is_live(graph, words)) {
                    place.capture(graph, words, &mut self.sink);
                }
            }
            Kind::Pose(at) => {
                let at = find(Slot { cosmetic: true, at })?;
                if open(words[at] != 0) {
                    held_pose::capture(graph, &words[at..], &mut self.sink);
                }
            }
            Kind::Member(at) => {
                let group = self.sink.group_of(base[0] + at);
                self.sink.open(&cell.name, ty::MEMBER, cell.hint, group.is_some());
                if let Some(group) = group {
                    self.sink.word(group);
                    self.member(base[0] + at);
                }
            }
        }
        Some(())
    }

    /// What a sync group needs of a sample, to set the next update's pace.
    fn member(&mut self, at: u32) {
        let recipe = Recipe(self.words);
        self.sink.name(self.graph.program.clip_keys.name(recipe.sample(at).clip()));
        self.sink.word(recipe.sample(at).weight().to_bits());
        self.sink.word(recipe.sample(at).loops().into());
    }
}

/// Whether a value means anything just now.
pub fn holds(graph: &GraphDef, words: &[u32], base: Base, held: Held) -> bool {
    let find = |at| locate(graph, base, Slot { at, ..held.slot });
    let lacks =
        matches!(held.lacking, Lacking::Flag(flag) if find(flag).is_none_or(|at| words[at] != 0));
    !lacks && held.stamp.is_none_or(|stamp| find(stamp).is_some_and(|at| is_live(graph, words, at)))
}

/// The field flags of a `keep` that a reload has left with only some of its fields, until it next runs.
fn carried_fields<'a>(
    graph: &GraphDef,
    words: &'a [u32],
    base: Base,
    held: Held,
) -> Option<&'a [u32]> {
    let at = locate(graph, base, Slot { at: held.carried?, ..held.slot })?;
    let flags =
        &words[at..][..graph.schemas[graph.state.types[held.ty as usize]].field_flags as usize];
    flags.contains(&1).then_some(flags)
}

pub fn type_of(graph: &GraphDef, cell: &Cell) -> u64 {
    match cell.kind {
        Kind::Call | Kind::Placed { .. } => ty::GROUP,
        Kind::Stamp(_) => ty::STAMP,
        Kind::Value(held) => graph.schemas[graph.state.types[held.ty as usize]].signature,
        Kind::Fade { .. } => ty::FADE,
        Kind::Branch { .. } => ty::BRANCH,
        Kind::Sync { .. } => ty::SYNC,
        Kind::Member(_) => ty::MEMBER,
        Kind::Inertia { .. } => ty::INERTIA,
        Kind::Pose(_) => ty::POSE,
    }
}
