//! A held pose in an image. Its node has the tick that it was taken for, and within that are its floats, grouped as an
//! [inertializer's](super::inertia) are.

use super::capture::{Sink, key};
use super::image::Found;
use super::inertia::{Group, at_rest, groups, is_sound};
use crate::def::GraphDef;

/// Fills the node that is open, from the words that `state` starts with.
pub fn capture(graph: &GraphDef, state: &[u32], sink: &mut impl Sink) {
    sink.word(state[0]);
    for Group { name, ty, offsets } in groups(graph) {
        sink.open(name, ty, 0, true);
        offsets.iter().for_each(|&at| sink.word(state[1 + at]));
        sink.close();
    }
}

/// It is left to be taken again, and this is `None`, if the node is of other joints or is damaged.
pub fn apply(graph: &GraphDef, state: &mut [u32], found: Found) -> Option<()> {
    let (&taken, mut pose) = (found.words?.first()?, at_rest(graph));
    for (index, Group { name, ty, offsets }) in groups(graph).into_iter().enumerate() {
        let saved = found.child(key(name, ty)).words.map(bytemuck::cast_slice::<_, f32>);
        match saved.filter(|it| it.len() == offsets.len() && is_sound(it, index == 0)) {
            Some(saved) => offsets.iter().zip(saved).for_each(|(&at, &value)| pose[at] = value),
            None => (index > 0).then_some(())?,
        }
    }
    state[0] = taken;
    state[1..=pose.len()].copy_from_slice(bytemuck::cast_slice(&pose));
    Some(())
}
