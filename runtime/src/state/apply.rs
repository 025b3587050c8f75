//! Gives an instance the state in an image. An image may come from a file, so every word is checked here;
//! whatever does not fit starts afresh.

use posec_ir::layout::{cosmetic, fade, logic, record, sample, sync};
use posec_package::tables::cells::{Base, Cell, Held, Kind, Lacking, Slot};
use posec_package::tables::{self, Field, SchemaId};
use rustc_hash::FxHashMap;

use super::capture::{key, type_of};
use super::image::Found;
use super::structs::Saved;
use super::walk::children;
use super::{
    EVALUATED, HEADER, Image, LOD, Number, ROOT_INERTIA, TRAVELLED, Types, held_pose, inertia,
    length, locate, tick, ty,
};
use crate::def::GraphDef;
use crate::def::keys::name;
use crate::logic::fade::GONE_REST;
use crate::logic::montage::{self, Track, tracks};
use crate::logic::sync::{ASKED, FLAGS, HAS_PLAYED, SENDERS};
use crate::recipe::{double, set_double};

pub struct Writer<'a> {
    graph: &'a GraphDef,
    words: &'a mut [u32],
    /// Those of the images that it is given.
    types: &'a Types,
    /// The stamps of what has been carried over, and every stamp.
    live: Vec<usize>,
    stamps: Vec<usize>,
    /// Where the sync group of each node lies; and each member, with its group.
    groups: FxHashMap<usize, usize>,
    members: Vec<(usize, usize)>,
}

/// What is left to write.
enum Task<'c, 'f> {
    Cell(&'c Cell, Base, Found<'f>),
    /// A fade of some branches, once those have been written. The offsets are of its state and of its stamp.
    Fade {
        at: usize,
        stamp: usize,
        count: u32,
        found: Found<'f>,
    },
}

fn float(word: u32) -> f32 {
    f32::from_bits(word)
}

fn is_share(word: u32) -> bool {
    (0.0..=1.0).contains(&float(word))
}

fn is_time(word: u32) -> bool {
    (0.0..=f32::MAX).contains(&float(word))
}

/// Writes all of a value to the start of `out`, or if any part of it does not fit, none.
pub fn write_value(graph: &GraphDef, schema: SchemaId, saved: &[u32], out: &mut [u32]) -> bool {
    let (mut saved, mut read) = (saved.iter().copied(), Vec::new());
    graph.schemas.leaves(schema, 0, &mut |at, kind| {
        let word = saved.next().and_then(|word| match (graph.keys(kind), kind) {
            (Some(keys), _) => {
                keys.word(name(word, saved.next()?)).filter(|&word| graph.has(kind, word))
            }
            (None, tables::Kind::Bool) => (word <= 1).then_some(word),
            (None, tables::Kind::Float) => float(word).is_finite().then_some(word),
            (None, _) => Some(word),
        });
        read.push(word.map(|word| (at, word)));
    });
    let fits = saved.next().is_none() && read.iter().all(Option::is_some);
    read.into_iter().flatten().filter(|_| fits).for_each(|(at, word)| out[at] = word);
    fits
}

/// Whether an image has the state of rigs and inertializers, as a server's does not.
pub fn has_cosmetic(image: &Image) -> bool {
    image.top().child(key(EVALUATED.0, ty::WORDS)).words.is_some()
}

impl<'a> Writer<'a> {
    pub fn new(graph: &'a GraphDef, words: &'a mut [u32], types: &'a Types) -> Self {
        let (live, stamps, groups, members) = Default::default();
        Self { graph, words, types, live, stamps, groups, members }
    }

    /// Writes what a host can, and leaves as it is whatever the image lacks. Gives a handle for each
    /// `Ended` that is owed for a montage which this graph cannot play.
    pub fn hosts_part(&mut self, image: &Image) -> Vec<u32> {
        let (graph, top) = (self.graph, image.top());
        for part in HEADER.into_iter().chain([LOD]) {
            self.header(top, part, 0);
        }
        self.fields(top.child(key("inputs", ty::GROUP)), &graph.inputs);
        self.waiting_firings(top.child(key("firings", ty::GROUP)));
        self.tunes(top.child(key("tunes", ty::GROUP)));
        let names = graph.program.montages.iter().map(|it| &it.name).chain(&graph.program.gone);
        let handles: FxHashMap<u64, u32> =
            names.map(|name| key(name, ty::MONTAGE)).zip(1..).collect();
        let mut owed = Vec::new();
        for (node, found) in top.child(key("montages", ty::GROUP)).children() {
            let handle = handles.get(&node.key).copied().unwrap_or(0);
            let Some(saved) = found.words.and_then(montage::Saved::read) else { continue };
            match Track::new(graph, handle) {
                Some(track) => track.load(self.words, &saved),
                None => owed.extend(std::iter::repeat_n(handle, saved.unanswered())),
            }
        }
        owed.truncate(crate::logic::MOST_EVENTS as usize);
        owed
    }

    fn tunes(&mut self, all: Found) {
        let program = &self.graph.program;
        for (tune, at) in program.tunes.iter().zip(program.tune_words()) {
            if let Some(&[word, is_default]) = all.child(key(&tune.name, ty::of_tune(tune))).words {
                let fits = is_default == 0 && tune.allows(tune.value(word));
                self.words[at] = if fits { word } else { tune.word(tune.default) };
            }
        }
    }

    fn waiting_firings(&mut self, all: Found) {
        for (input, payload, queue) in self.graph.queues() {
            let firings = all.child(key(&input.name, ty::GROUP));
            if firings.words.is_none() {
                continue;
            }
            let mut count = 0;
            for (_, firing) in firings.children().take(queue.room()) {
                // A field that the payload has gained starts as it is in the trigger.
                let own = queue.fired + 1..=queue.fired + queue.payload_words;
                self.words.copy_within(own, queue.place(count));
                count += usize::from(
                    self.value(&input.name, payload, queue.place(count), firing).contains(&1),
                );
            }
            self.words[queue.count] = count as u32;
        }
    }

    /// The key of each input and montage that [`hosts_part`](Self::hosts_part) would leave out, and what
    /// to call it if its name is not known. Inputs are written, to try their values.
    pub fn misfits(&mut self, image: &Image) -> Vec<(u64, &'static str)> {
        let (graph, top, mut misfits) = (self.graph, image.top(), Vec::new());
        for (node, found) in top.child(key("inputs", ty::GROUP)).children() {
            let input =
                graph.inputs.iter().find(|it| self.saved(&it.name, it.schema, found).is_some());
            if !input.is_some_and(|it| self.port(it, found)) {
                misfits.push((node.key, "(an input)"));
            }
        }
        for (node, _) in top.child(key("montages", ty::GROUP)).children() {
            let track = tracks(graph).find(|track| key(track.name(), ty::MONTAGE) == node.key);
            if track.and_then(|track| Track::new(graph, track.handle)).is_none() {
                misfits.push((node.key, "(a montage)"));
            }
        }
        misfits
    }

    /// Writes the rest, to an instance that has not been updated.
    pub fn own_part(mut self, image: &Image) {
        let (graph, top) = (self.graph, image.top());
        self.header(top, TRAVELLED, 0);
        graph
            .logic
            .root_inertia
            .into_iter()
            .for_each(|at| _ = self.header(top, ROOT_INERTIA, at as usize));
        if !self.header(top, EVALUATED, graph.logic_words) {
            let now = double(self.words, logic::TIME);
            set_double(&mut self.words[graph.logic_words..], cosmetic::TIME, now);
        }
        self.words[graph.logic_words + cosmetic::UPDATE as usize] =
            self.words[logic::TICK as usize];
        self.fields(top.child(key("outputs", ty::GROUP)), &graph.outputs);
        let draws: Vec<_> =
            graph.program.memories.iter().map(|name| (key(name, ty::WORDS), 0)).collect();
        for (at, found) in
            (logic::HEADER as usize..).zip(top.child(key("draws", ty::GROUP)).pair(&draws))
        {
            if let Some(&[row]) = found.words {
                self.words[at] = row;
            }
        }
        self.cells(&graph.state.cells.0, top.child(key("body", ty::GROUP)));

        for (stamps, age) in [(&self.stamps, 1), (&self.live, 0)] {
            stamps
                .iter()
                .for_each(|&at| self.words[at] = tick(graph, self.words, at).wrapping_sub(age));
        }
        // An update leaves each list in the order of its records, and a sum depends on its order.
        self.members.sort_unstable();
        for &(member, group) in self.members.iter().rev() {
            let next =
                std::mem::replace(&mut self.words[group + sync::MEMBERS as usize], member as u32);
            self.words[member + record::SAMPLE_MEMBER as usize] = next;
        }
    }

    fn header(
        &mut self,
        top: Found,
        (name, at, numbers): (&str, u32, &[Number]),
        block: usize,
    ) -> bool {
        let saved =
            top.child(key(name, ty::WORDS)).words.filter(|saved| saved.len() == length(numbers));
        let is_sound = |saved: &&[u32]| {
            numbers.iter().enumerate().all(|(index, number)| {
                let at = length(&numbers[..index]);
                match number {
                    Number::Any => true,
                    Number::Flag => saved[at] <= 1,
                    Number::Byte => saved[at] <= u8::MAX.into(),
                    Number::Float => float(saved[at]).is_finite(),
                    Number::Double => (double(saved, at as u32) as f32).is_finite(),
                }
            })
        };
        let Some(saved) = saved.filter(is_sound) else { return false };
        self.words[block + at as usize..][..saved.len()].copy_from_slice(saved);
        true
    }

    fn fields(&mut self, group: Found, fields: &[Field]) {
        let wanted = |field: &Field| (self.key_in(group, &field.name, field.schema), 0);
        let paired = group.pair(&fields.iter().map(wanted).collect::<Vec<_>>());
        for (field, found) in fields.iter().zip(paired) {
            self.port(field, found);
        }
    }

    /// Writes an input or an output, and tells whether any of it fitted.
    fn port(&mut self, field: &Field, found: Found) -> bool {
        let (at, schema) = (field.offset as usize, &self.graph.schemas[field.schema]);
        let flags = self.value(&field.name, field.schema, at, found);
        // A trigger none of whose payload fits must not fire with another.
        if matches!(schema.kind, tables::Kind::Trigger(_))
            && flags.len() > 1
            && !flags[1..].contains(&1)
        {
            self.words[at] = 0;
            return false;
        }
        flags.contains(&1)
    }

    /// The key of a value within a node: by its type as it is now, or else as it was before a struct was edited.
    fn key_in(&self, parent: Found, name: &str, schema: SchemaId) -> u64 {
        let own = key(name, self.graph.schemas[schema].signature);
        let mut keys = self.types.signatures(self.graph, schema).map(|it| key(name, it));
        if keys.clone().all(|key| key == own) {
            return own;
        }
        keys.find(|&key| parent.child(key).key == key).unwrap_or(own)
    }

    /// What a node holds, if that is a value of this name and of some version of this type.
    fn saved<'f>(&self, name: &str, schema: SchemaId, found: Found<'f>) -> Option<Saved<'f>> {
        let signature =
            self.types.signatures(self.graph, schema).find(|&it| key(name, it) == found.key)?;
        Some(Saved {
            signature,
            words: found.words?,
            flags: found.child(key("carried", ty::WORDS)).words,
        })
    }

    /// Writes a value, or those of its fields that fit. Gives 1 or 0 for each field, by whether it was written; or
    /// one such flag for all of them.
    pub fn value(&mut self, name: &str, schema: SchemaId, at: usize, found: Found) -> Vec<u32> {
        let (graph, Some(saved)) = (self.graph, self.saved(name, schema, found)) else {
            return vec![0];
        };
        let is_whole = saved.signature == graph.schemas[schema].signature && saved.flags.is_none();
        if is_whole && write_value(graph, schema, saved.words, &mut self.words[at..]) {
            return vec![1];
        }
        let flags = self.types.write_fields(graph, schema, saved, &mut self.words[at..]);
        if flags.is_empty() { vec![0] } else { flags }
    }

    fn cells(&mut self, cells: &[Cell], body: Found) {
        let mut tasks = Vec::new();
        self.pair(cells, [0; 2], body, &mut tasks);
        while let Some(task) = tasks.pop() {
            match task {
                Task::Cell(cell, base, found) => {
                    self.cell(cell, base, found);
                    if let Kind::Fade { at, stamp, count, .. } = cell.kind {
                        let [at, stamp] = [at, stamp].map(|it| (base[0] + it) as usize);
                        tasks.push(Task::Fade { at, stamp, count, found });
                    }
                    if !cell.inner.is_empty() {
                        self.pair(&cell.inner, base, found, &mut tasks);
                    }
                }
                Task::Fade { at, stamp, count, found } => {
                    let carries = self.fade(at, count, found);
                    self.live.extend(carries.then_some(stamp));
                }
            }
        }
    }

    /// Adds a task for each of some cells, with the node that it takes over from. The first is added last.
    fn pair<'c, 'f>(
        &self,
        cells: &'c [Cell],
        base: Base,
        parent: Found<'f>,
        tasks: &mut Vec<Task<'c, 'f>>,
    ) {
        let wanted = |&(cell, _): &(&Cell, Base)| {
            let key = match cell.kind {
                Kind::Value(held) => {
                    self.key_in(parent, &cell.name, self.graph.state.types[held.ty as usize])
                }
                _ => key(&cell.name, type_of(self.graph, cell)),
            };
            (key, cell.hint)
        };
        let all = children(cells, base);
        let paired = parent.pair(&all.iter().map(wanted).collect::<Vec<_>>());
        let task = |((cell, base), found)| Task::Cell(cell, base, found);
        tasks.extend(all.into_iter().zip(paired).rev().map(task));
    }

    /// Writes a cell, but not those within it.
    fn cell(&mut self, cell: &Cell, base: Base, found: Found) {
        let own = |at: u32| (base[0] + at) as usize;
        match (cell.kind, found.words) {
            (Kind::Stamp(slot), words) => {
                let at = locate(self.graph, base, slot);
                self.stamps.extend(at);
                self.live.extend(at.filter(|_| words.is_some()));
            }
            (Kind::Value(held), _) => self.held(&cell.name, held, base, found),
            (Kind::Inertia { record, state }, _) => {
                if let Some(state) = locate(self.graph, base, Slot { cosmetic: true, at: state }) {
                    inertia::Place { record: own(record), state }
                        .apply(self.graph, self.words, found);
                }
            }
            (Kind::Pose(at), _) => {
                if let Some(at) = locate(self.graph, base, Slot { cosmetic: true, at }) {
                    held_pose::apply(self.graph, &mut self.words[at..], found);
                }
            }
            (Kind::Fade { at, .. }, _) => self.words[own(at + fade::CURRENT)] = u32::MAX,
            // The first format had no tail.
            (
                Kind::Branch { fade: at, index, count, .. },
                Some(&[is_current, share, ref tail @ ..]),
            ) => {
                if is_current != 0 {
                    self.words[own(at + fade::CURRENT)] = index;
                } else if is_share(share) {
                    let tail = tail.first().copied().filter(|&tail| is_time(tail)).unwrap_or(0);
                    for (list, word) in [(fade::SHARES, share), (fade::TAILS, tail)] {
                        self.words[own(at + fade::list(list, count) + index)] = word;
                    }
                }
            }
            (Kind::Sync { at, stamp }, Some(saved)) if self.sync(base[0] + at, saved) => {
                self.live.push(own(stamp));
                self.groups.insert(found.index, own(at));
            }
            (Kind::Member(at), Some(&[group, low, high, weight, loops])) if is_share(weight) => {
                let clip = self.graph.program.clip_keys.word(name(low, high));
                if let (Some(&group), Some(clip)) = (self.groups.get(&(group as usize)), clip) {
                    let flags = if loops != 0 { sample::LOOPS } else { 0 };
                    self.words[own(at)] = record::SAMPLE | flags << record::SHIFT;
                    self.words[own(at + record::SAMPLE_CLIP)] = clip;
                    self.words[own(at + record::SAMPLE_WEIGHT)] = weight;
                    self.words[group + FLAGS as usize] = HAS_PLAYED;
                    self.members.push((own(at), group));
                }
            }
            _ => {}
        }
    }

    fn held(&mut self, name: &str, held: Held, base: Base, found: Found) {
        let graph = self.graph;
        let find = |at| locate(graph, base, Slot { at, ..held.slot });
        let Some(at) = find(held.slot.at) else { return };
        let flags = self.value(name, graph.state.types[held.ty as usize], at, found);
        if !flags.contains(&0) {
            return self.live.extend(held.stamp.and_then(find));
        }
        if let Some(carried) = held.carried.and_then(find).filter(|_| flags.contains(&1)) {
            self.words[carried..][..flags.len()].copy_from_slice(&flags);
            self.live.extend(held.stamp.and_then(find));
        }
        match held.lacking {
            Lacking::Flag(flag) => find(flag).into_iter().for_each(|flag| self.words[flag] = 1),
            Lacking::Word(word) => self.words[at] = word,
        }
    }

    /// Writes a sync group, but for its members. False if it does not fit.
    fn sync(&mut self, at: u32, saved: &[u32]) -> bool {
        let (phases, has_played, senders) = match *saved {
            // The first format had one phase.
            [_, _, _] => ([0, 0], double(saved, 0) != 0.0, &[][..]),
            [_, _, _, _, has_played, ref senders @ ..] => ([0, 2], has_played != 0, senders),
            _ => return false,
        };
        let [phase, asked] = phases.map(|at| double(saved, at));
        if !((phase as f32).is_finite() && (asked as f32).is_finite()) {
            return false;
        }
        set_double(self.words, at + sync::PHASE, phase);
        set_double(self.words, at + ASKED + 2, asked);
        self.words[(at + FLAGS) as usize] = if has_played { HAS_PLAYED } else { 0 };
        let clips = &self.graph.program.clip_keys;
        let senders =
            senders.as_chunks().0.iter().filter_map(|&[low, high]| clips.word(name(low, high)));
        let places = &mut self.words[(at + SENDERS) as usize..(at + sync::WORDS) as usize];
        places.iter_mut().zip(senders).for_each(|(place, sender)| *place = sender);
        true
    }

    /// Completes a fade whose branches have been written. False if its current one is gone, and then it
    /// starts afresh. The weight of any other that is gone passes to the rest.
    fn fade(&mut self, at: usize, count: u32, found: Found) -> bool {
        let (state, shares) = self.words[at..].split_at_mut(fade::LISTS as usize);
        let shares = &mut shares[..count as usize];
        let current = state[fade::CURRENT as usize] as usize;
        if found.words.is_none() || current >= shares.len() {
            (state[fade::CURRENT as usize], state[fade::LACKING as usize]) = (0, 1);
            return false;
        }
        let sum: f32 = shares.iter().copied().map(float).sum();
        let words = match found.words {
            Some(&[weight, lasts, gone, easing, ref rest @ ..])
                if sum > 1e-6
                    && is_share(weight)
                    && is_time(gone)
                    && is_time(lasts)
                    && float(lasts) > 0.0 =>
            {
                // Rounding is left as it is, so that the same script goes on with the same bits.
                if (sum - 1.0).abs() > 1e-3 {
                    shares.iter_mut().for_each(|share| *share = (float(*share) / sum).to_bits());
                }
                let rest = rest.first().copied().filter(|&rest| float(rest).abs() <= float(gone));
                [weight, lasts, gone, easing, rest.unwrap_or(0)]
            }
            _ => {
                shares.fill(0);
                [1f32.to_bits(), 0, 0, 0, 0]
            }
        };
        for (field, word) in
            [fade::WEIGHT, fade::LASTS, fade::GONE, fade::EASING, GONE_REST].into_iter().zip(words)
        {
            state[field as usize] = word;
        }
        let tails = &self.words[at + fade::list(fade::TAILS, count) as usize..][..count as usize];
        let is_busy = words[1] != 0 || tails.iter().any(|&tail| tail != 0);
        self.words[at + fade::BUSY as usize] = is_busy.into();
        true
    }
}
