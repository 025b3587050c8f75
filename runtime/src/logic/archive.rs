//! Copies what a state has played in this update, so that the state can run again and its events and travel still count.
//! The copy has no weight at the end of the update, so it is never evaluated, and leaves out rigs and inertializers.

use std::ops::Range;

use posec_ir::layout::{fade, record, sample, sync};

use super::fade::Fade;
use super::weigh::When;
use super::{Lists, Recipe, Update};
use crate::def::GraphDef;
use crate::recipe::{Note, Record, words_within};

struct Copier<'a> {
    graph: &'a GraphDef,
    logic: &'a mut [u32],
    region: Range<u32>,
    /// It lies within the logic block.
    room: Range<u32>,
    /// The old and the new place of each record so far, in order, and of each sync group.
    records: &'a mut Vec<(u32, u32)>,
    groups: &'a mut Vec<(u32, u32)>,
}

/// Copies those of a pose's records that lie in a region to the start of some room. Gives the new pose, and where the
/// unused room starts.
pub fn copy(
    graph: &GraphDef,
    logic: &mut [u32],
    Lists { weigher, moved: [records, groups], .. }: &mut Lists,
    step: f32,
    pose: u32,
    [region, room]: [Range<u32>; 2],
) -> (u32, u32) {
    let recipe = Recipe(logic);
    let pose = recipe.pose(pose);
    weigher.weigh(Update { graph, recipe, step }, pose, When::Throughout, None, |_, _| {});
    records.clear();
    groups.clear();
    let mut copier = Copier { graph, logic, region: region.clone(), room, records, groups };
    for &at in weigher.visited.iter().rev().filter(|at| region.contains(at)) {
        let copy = copier.record(at).unwrap_or(record::REST);
        copier.records.push((at, copy));
    }
    (copier.place_of(pose), copier.room.start)
}

impl Copier<'_> {
    /// A record of the region that was not copied never had weight.
    fn place_of(&self, pose: u32) -> u32 {
        match self.records.binary_search_by_key(&pose, |moved| moved.0) {
            Ok(index) => self.records[index].1,
            Err(_) if self.region.contains(&pose) => record::REST,
            Err(_) => pose,
        }
    }

    fn words(&mut self, at: u32, count: u32) -> Option<u32> {
        let words = words_within(self.logic, at, count).filter(|it| it.len() <= self.room.len())?;
        let copy = self.room.start;
        self.logic.copy_within(words, copy as usize);
        self.room.start += count;
        Some(copy)
    }

    /// Makes the word that holds a pose hold its copy.
    fn follow(&mut self, at: u32) {
        self.logic[at as usize] = self.place_of(self.logic[at as usize]);
    }

    fn record(&mut self, at: u32) -> Option<u32> {
        let (words, poses): (u32, &[u32]) = match Recipe(self.logic).record(at) {
            Record::Rest => return None,
            Record::Sample(sample) => return self.sample(at, sample.flags(), sample.group()),
            Record::Mix(mix) => return self.mix(at, mix.count() as u32, mix.fade),
            Record::Overlay(_) => (record::LAYER_MASK + 1, &[record::BASE, record::LAYER_TOP]),
            Record::Note { base, note } => match note {
                Note::Motion { .. } => (record::NOTE_VALUES + 5, &[record::BASE]),
                Note::Jump { .. } => (record::NOTE_VALUES + 3, &[record::BASE]),
                Note::Held { .. } => return None,
                Note::Physical { .. } => (record::NOTE_VALUES + 1, &[record::BASE]),
                Note::Given(_) | Note::Curve { .. } => {
                    return Some(self.place_of(base));
                }
            },
            Record::Rig(call) => return Some(self.place_of(call.base)),
            Record::Inertia(inertializer) => return Some(self.place_of(inertializer.base)),
        };
        let copy = self.words(at, words)?;
        poses.iter().for_each(|field| self.follow(copy + field));
        Some(copy)
    }

    fn sample(&mut self, at: u32, flags: u32, group: Option<u32>) -> Option<u32> {
        let copy = self.words(at, sample::words(flags))?;
        if let Some(group) = group.filter(|group| self.region.contains(group)) {
            let known = self.groups.iter().find(|moved| moved.0 == group).map(|moved| moved.1);
            let moved = known.or_else(|| {
                let moved = self.words(group, sync::WORDS)?;
                self.groups.push((group, moved));
                Some(moved)
            })?;
            self.logic[(copy + record::SAMPLE_SOURCE) as usize] = moved;
        }
        Some(copy)
    }

    fn mix(&mut self, at: u32, entries: u32, state: Option<u32>) -> Option<u32> {
        let copy = self.words(at, 1 + 2 * entries + u32::from(state.is_some()))?;
        (1..=entries).for_each(|entry| self.follow(copy + 2 * entry));
        if let Some(state) = state {
            let words = Fade::staged(self.graph, self.logic, state)?.words(self.logic);
            let state = self.words(state, words)?;
            self.logic[(copy + 1 + 2 * entries) as usize] = state;
            let fade = Fade::staged(self.graph, self.logic, state)?;
            (0..fade.count)
                .for_each(|it| self.follow(state + fade::list(fade::POSES, fade.count) + it));
            for index in 0..fade.stages(self.logic).len() {
                let pose = self.place_of(fade.stages(self.logic)[index].earlier_pose);
                fade.stages_mut(self.logic)[index].earlier_pose = pose;
            }
        }
        Some(copy)
    }
}
