//! The logic's state as a flat list of words, for instances of one build of a graph. It holds what an [image](super::Image) does, with
//! no names, and with zeros for all that did not run.

use std::collections::{BTreeMap, BTreeSet};

use posec_ir::layout::{VECTOR, fade, logic, record, sync};
use posec_package::tables::cells::{Held, Kind, Lacking};
use posec_package::tables::{Field, SchemaId};

use super::{inertia, walk};
use crate::def::{GraphDef, Guard, ReplicaMap};
use crate::logic::fade::GONE_REST;
use crate::logic::montage::tracks;
use crate::logic::sync::{ASKED, FLAGS};
use crate::logic::travel::RootInertia;
use crate::recipe::Recipe;

/// Where the first few words lie in a replica.
pub const ROOT: std::ops::Range<usize> = 0..3 * VECTOR as usize;
pub const ROOT_SET: usize = ROOT.end;

impl GraphDef {
    #[inline]
    pub fn replica_map(&self) -> &ReplicaMap {
        self.replica_map.get_or_init(|| ReplicaMap::of(self))
    }

    /// The words of a value that are in use.
    fn leaves(&self, schema: SchemaId, at: u32) -> Vec<u32> {
        let mut words = Vec::new();
        self.schemas.leaves(schema, at as usize, &mut |at, _| words.push(at as u32));
        words
    }
}

fn run(at: u32, count: u32) -> std::ops::Range<u32> {
    at..at + count
}

impl ReplicaMap {
    fn of(graph: &GraphDef) -> Self {
        let kept =
            BTreeSet::from_iter(inertia::lasting_words(graph).into_iter().chain([logic::LOD]));
        let mut map = Self { kept: kept.into_iter().collect(), ..Self::default() };
        let ports = |ports: &[Field]| {
            Vec::from_iter(ports.iter().flat_map(|it| graph.leaves(it.schema, it.offset)))
        };
        map.add(Guard::Always, run(logic::ROOT, 3 * VECTOR));
        let tunes = graph.program.tune_words().map(|at| at as u32);
        map.add(
            Guard::Always,
            [logic::ROOT_SET].into_iter().chain(ports(&graph.inputs)).chain(tunes),
        );
        let runs = [
            run(logic::TICK, 1),
            run(logic::TIME, 2),
            run(logic::TRAVELLED, 8),
            run(logic::RANDOM, 2),
            run(logic::HEADER, graph.program.memories.len() as u32),
            graph.logic.root_inertia.map_or(0..0, |at| run(at, RootInertia::WORDS as u32)),
        ];
        map.add(Guard::Always, runs.into_iter().flatten().chain(ports(&graph.outputs)));
        graph.queues().for_each(|it| map.add(Guard::InUse, it.2.words().map(|at| at as u32)));
        tracks(graph).for_each(|it| map.add(Guard::InUse, it.lasting_words().map(|at| at as u32)));
        map.add_cells(graph);
        map
    }

    fn add(&mut self, guard: Guard, words: impl IntoIterator<Item = u32>) {
        let start = self.offsets.len();
        self.offsets.extend(words);
        self.runs.extend(Some((guard, start..self.offsets.len())).filter(|it| !it.1.is_empty()));
    }

    fn add_cells(&mut self, graph: &GraphDef) {
        let mut by_stamp = BTreeMap::<Option<u32>, BTreeSet<u32>>::new();
        walk(&graph.state.cells.0, |path, [base, _]| {
            let (stamp, words) = match path[path.len() - 1].0.kind {
                Kind::Stamp(slot) if !slot.cosmetic => (Some(slot.at), Vec::new()),
                Kind::Value(Held { slot, ty, stamp, lacking, carried }) if !slot.cosmetic => {
                    let schema = graph.state.types[ty as usize];
                    let mut words = graph.leaves(schema, slot.at);
                    words.extend(if let Lacking::Flag(flag) = lacking { Some(flag) } else { None });
                    words.extend(
                        carried
                            .into_iter()
                            .flat_map(|at| run(at, graph.schemas[schema].field_flags)),
                    );
                    (stamp, words)
                }
                Kind::Fade { at, stamp, count, .. } => {
                    use fade::{
                        BUSY, CURRENT, EASING, GONE, LACKING, LASTS, SHARES, TAILS, WEIGHT,
                    };
                    let lists = [SHARES, TAILS].map(|it| run(fade::list(it, count), count));
                    let fields = [CURRENT, WEIGHT, LASTS, GONE, GONE_REST, EASING, LACKING, BUSY];
                    let fields = fields.into_iter().chain(lists.into_iter().flatten());
                    (Some(stamp), fields.map(|field| at + field).collect())
                }
                Kind::Sync { at, stamp } => {
                    self.groups.push((base + at, base + stamp));
                    let fields = [
                        run(sync::PHASE, 2),
                        run(sync::MEMBERS, 1),
                        run(ASKED + 2, 2),
                        FLAGS..sync::WORDS,
                    ];
                    (Some(stamp), fields.into_iter().flatten().map(|field| at + field).collect())
                }
                Kind::Member(at) => {
                    use record::{SAMPLE_CLIP, SAMPLE_MEMBER, SAMPLE_SOURCE, SAMPLE_WEIGHT};
                    let fields = [0, SAMPLE_CLIP, SAMPLE_SOURCE, SAMPLE_WEIGHT, SAMPLE_MEMBER];
                    return self.add(Guard::Listed, fields.map(|field| base + at + field));
                }
                _ => return,
            };
            by_stamp
                .entry(stamp.map(|at| base + at))
                .or_default()
                .extend(words.iter().map(|at| base + at));
        });
        self.groups.sort_unstable();
        for (stamp, words) in by_stamp {
            self.add(stamp.map_or(Guard::Always, |_| Guard::Ran), stamp.into_iter().chain(words));
        }
    }

    /// How many words at the start are of what a host sets before an update.
    pub fn hosted(&self) -> usize {
        self.runs[1].1.end
    }

    /// The count of updates in some of its words, and the sum of their steps.
    pub fn clock(&self, words: &[u32]) -> (u32, f64) {
        (words[self.hosted()], crate::recipe::double(words, self.hosted() as u32 + 1))
    }

    /// Overwrites a replica's words with those of a logic block.
    pub fn read(&self, block: &[u32], words: &mut [u32]) {
        let ran = |stamp: u32| block[stamp as usize] == block[logic::TICK as usize];
        let is_listed = |at: u32| {
            let group = Recipe(block).word(at, record::SAMPLE_SOURCE);
            let found = self.groups.binary_search_by_key(&group, |it| it.0);
            found.is_ok_and(|index| ran(self.groups[index].1))
                && Recipe(block)
                    .list(group + sync::MEMBERS, record::SAMPLE_MEMBER)
                    .any(|it| it == at)
        };
        words.fill(0);
        for (guard, range) in &self.runs {
            let first = self.offsets[range.start];
            let holds = match guard {
                Guard::Always => true,
                Guard::InUse => block[first as usize] != 0,
                Guard::Ran => ran(first),
                Guard::Listed => block[first as usize] != 0 && is_listed(first),
            };
            if holds {
                let pairs = words[range.clone()].iter_mut().zip(&self.offsets[range.clone()]);
                pairs.for_each(|(word, &at)| *word = block[at as usize]);
                if matches!(guard, Guard::Ran) {
                    words[range.start] = 1;
                }
            }
        }
    }

    /// Gives a block only what a host sets.
    pub fn write_hosted(&self, words: &[u32], block: &mut [u32]) {
        let pairs = words.iter().zip(&self.offsets[..self.hosted()]);
        pairs.for_each(|(&word, &at)| block[at as usize] = word);
    }

    /// The reverse of [`read`](Self::read). The rest of the block is cleared, since some of it is stamped with ticks that may come again.
    pub fn write(&self, words: &[u32], block: &mut [u32]) {
        let mut cleared = 0;
        for &at in &self.kept {
            block[cleared..at as usize].fill(0);
            cleared = at as usize + 1;
        }
        block[cleared..].fill(0);
        let (tick, _) = self.clock(words);
        for (guard, range) in &self.runs {
            if matches!(guard, Guard::Always) || words[range.start] != 0 {
                let pairs = words[range.clone()].iter().zip(&self.offsets[range.clone()]);
                pairs.for_each(|(&word, &at)| block[at as usize] = word);
                if matches!(guard, Guard::Ran) {
                    block[self.offsets[range.start] as usize] = tick;
                }
            }
        }
    }
}
