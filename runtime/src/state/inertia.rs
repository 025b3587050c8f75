//! An inertializer in an image: its last poses and its fade, so that a restored character goes on as it would have.
//!
//! Its node has its counts and its clock. Within that are its rotations and positions, its scales, and each curve. Each
//! of those has its floats in every pose that is in use, joint by joint, so the order of lanes is no part of the format.

use posec_ir::layout::{cosmetic, logic, record};
use posec_kernels::{Channel, InertiaState, JointId, Row};
use posec_package::pose_shape::{INERTIA_HEADER as HEADER, inertia_words};
use posec_package::tables::cells::Kind;

use super::capture::{Sink, key};
use super::image::Found;
use super::{ty, walk};
use crate::def::GraphDef;
use crate::recipe::{double, set_double};

/// The words of its record that last from one update to the next.
const LASTING: [u32; 3] = [record::BIRTH, record::INERTIA_TICK, record::INERTIA_SECONDS];

/// No pose has a float, nor a rate of change, that is larger.
const LARGEST: f32 = 1e12;

/// Where its record and its state lie among an instance's words.
#[derive(Clone, Copy)]
pub struct Place {
    pub record: usize,
    pub state: usize,
}

/// The floats of a pose that one node holds.
pub struct Group<'a> {
    pub name: &'a str,
    pub ty: u64,
    pub offsets: Vec<usize>,
}

/// The first is the one that it cannot do without.
pub fn groups(graph: &GraphDef) -> Vec<Group<'_>> {
    let layout = &*graph.resources.layout;
    let group = |name, channels: &[(Channel, usize)]| {
        let mut offsets = Vec::new();
        for joint in (0..layout.joints() as u16).map(JointId) {
            for &(channel, count) in channels {
                offsets
                    .extend((0..count).map(|component| layout.offset(joint, channel, component)));
            }
        }
        Group { name, ty: graph.skeleton.joints, offsets }
    };
    let mut groups = vec![group("joints", &[(Channel::Rotation, 4), (Channel::Position, 3)])];
    groups.extend(layout.scaled().then(|| group("scales", &[(Channel::Scale, 3)])));
    let curves = graph.resources.curve_names.iter().zip(floats(layout.rest()).len()..);
    groups.extend(curves.map(|(name, at)| Group { name, ty: ty::WORDS, offsets: vec![at] }));
    groups
}

fn floats(rows: &[Row]) -> &[f32] {
    bytemuck::cast_slice(rows)
}

impl Place {
    /// Whether it ran in the last evaluate.
    pub fn is_live(self, graph: &GraphDef, words: &[u32]) -> bool {
        words[self.state] == words[graph.logic_words + cosmetic::TICK as usize]
    }

    /// Fills the node that is open.
    pub fn capture(self, graph: &GraphDef, words: &[u32], sink: &mut impl Sink) {
        let mut state =
            words[self.state..][..inertia_words(graph.resources.stride) as usize].to_vec();
        let (header, history) = state.split_at_mut(HEADER);
        let mut history =
            InertiaState::new(bytemuck::cast_slice_mut(history), graph.resources.stride);
        let lasting = LASTING.map(|field| words[self.record + field as usize]);
        lasting.iter().chain(&*header).chain(&history.clock()).for_each(|&word| sink.word(word));
        for Group { name, ty, offsets } in groups(graph) {
            sink.open(name, ty, 0, true);
            for (pose, _) in history.poses().filter(|pose| pose.1) {
                offsets.iter().for_each(|&at| sink.word(pose[at].to_bits()));
            }
            sink.close();
        }
        sink.open("blend profile", ty::GROUP, 0, true);
        sink.word(words[self.record + record::INERTIA_PROFILE as usize]);
        sink.close();
    }

    /// It is left to start afresh, and this is `None`, if the node is of other joints or is damaged.
    pub fn apply(self, graph: &GraphDef, words: &mut [u32], found: Found) -> Option<()> {
        let resources = &graph.resources;
        let (lasting, rest) = found.words?.split_first_chunk::<3>()?;
        let (header, clock) = rest.split_first_chunk::<HEADER>()?;
        let mut state = vec![0; inertia_words(resources.stride) as usize];
        state[..HEADER].copy_from_slice(header);
        let mut history =
            InertiaState::new(bytemuck::cast_slice_mut(&mut state[HEADER..]), resources.stride);
        history.set_clock(clock.try_into().ok()?).then_some(())?;

        // A scale or a curve that is new has been at rest.
        let rest = at_rest(graph);
        let mut in_use = Vec::new();
        for (index, (pose, is_used)) in history.poses().enumerate() {
            let is_velocity = index == InertiaState::VELOCITY;
            if !is_velocity {
                pose[..rest.len()].copy_from_slice(&rest);
            }
            in_use.extend(is_used.then_some((pose, is_velocity)));
        }
        for (index, Group { name, ty, offsets }) in groups(graph).into_iter().enumerate() {
            let saved = found
                .child(key(name, ty))
                .words
                .filter(|it| it.len() == offsets.len() * in_use.len());
            let Some(saved) = saved else {
                (index > 0).then_some(())?;
                continue;
            };
            let saved = bytemuck::cast_slice::<_, f32>(saved).chunks(offsets.len());
            for ((pose, is_velocity), saved) in in_use.iter_mut().zip(saved) {
                is_sound(saved, index == 0 && !*is_velocity).then_some(())?;
                offsets.iter().zip(saved).for_each(|(&at, &value)| pose[at] = value);
            }
        }
        words[self.state..][..state.len()].copy_from_slice(&state);
        if let Some(&[profile]) = found.child(key("blend profile", ty::GROUP)).words {
            words[self.record + record::INERTIA_PROFILE as usize] = profile;
        }
        LASTING
            .iter()
            .zip(lasting)
            .for_each(|(&field, &word)| words[self.record + field as usize] = word);
        Some(())
    }
}

/// The floats of the rest pose, with its curves.
pub fn at_rest(graph: &GraphDef) -> Vec<f32> {
    [floats(graph.resources.layout.rest()), &graph.resources.curves].concat()
}

/// Whether the floats of a group could be a pose's. The first group of a pose `has_rotations`.
pub fn is_sound(saved: &[f32], has_rotations: bool) -> bool {
    let is_rotation =
        |lanes: &[f32]| (0.5..2.0).contains(&lanes.iter().map(|lane| lane * lane).sum::<f32>());
    saved.iter().all(|it| it.abs() <= LARGEST)
        && (!has_rotations || saved.chunks(7).all(|joint| is_rotation(&joint[..4])))
}

/// The words of the logic block that go with an instance's inertializers.
pub fn lasting_words(graph: &GraphDef) -> Vec<u32> {
    let mut words = Vec::new();
    walk(&graph.state.cells.0, |path, base| {
        if let Kind::Inertia { record, .. } = path[path.len() - 1].0.kind {
            let fields = LASTING.into_iter().chain([record::INERTIA_PROFILE]);
            words.extend(fields.map(|field| base[0] + record + field));
        }
    });
    words
}

/// Gives an instance that has just taken on a server's state, which has no rigs or inertializers, those that it had before.
pub fn keep_cosmetic(graph: &GraphDef, before: &[u32], words: &mut [u32]) {
    let block = graph.logic_words..graph.logic_words + graph.cosmetic_words;
    words[block.clone()].copy_from_slice(&before[block]);
    lasting_words(graph).into_iter().for_each(|at| words[at as usize] = before[at as usize]);
    catch_up(graph, words);
}

/// Makes an instance's rigs and inertializers go on from its logic's time, whatever that has been set to.
pub fn catch_up(graph: &GraphDef, words: &mut [u32]) {
    let (now, tick) = (double(words, logic::TIME), words[logic::TICK as usize]);
    words[graph.logic_words + cosmetic::UPDATE as usize] = tick;
    set_double(&mut words[graph.logic_words..], cosmetic::TIME, now);
}
