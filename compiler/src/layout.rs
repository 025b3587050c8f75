//! Where everything lies in memory, in 32-bit words. Generated code and the vm both follow it.

use posec_lang::hir::{ClipId, Program};
use posec_lang::{TRANSFORM_FIELDS, Type};

/// A vector of any length takes four words; those it does not use are zero.
pub const VECTOR: u32 = 4;

/// The start of an instance's logic block. Inputs, outputs, and each call site's state follow.
pub mod logic {
    /// The count of updates. It starts at [`FIRST_TICK`](super::FIRST_TICK).
    pub const TICK: u32 = 0;
    /// The record that the last update returned.
    pub const POSE: u32 = 1;
    /// The sum of the steps, as the two halves of an `f64`.
    pub const TIME: u32 = 2;
    /// A `transform`.
    pub const ROOT: u32 = 4;
    pub const HEADER: u32 = ROOT + 3 * super::VECTOR;
}

/// The start of an instance's cosmetic block. Each rig's state follows.
pub mod cosmetic {
    /// The count of evaluations.
    pub const TICK: u32 = 0;
    /// The logic's time at the last of them.
    pub const TIME: u32 = 1;
    pub const HEADER: u32 = 3;
}

/// The start of the scratch space, which the vm fills before it runs code.
pub mod scratch {
    pub const DT: u32 = 0;
    /// For a rig: its record.
    pub const RECORD: u32 = 1;
    /// For a rig: where its pose starts in the space of poses.
    pub const POSE: u32 = 2;
    pub const HEADER: u32 = 3;
}

/// State is stamped with the tick in which it last ran, and starts afresh unless that was the one
/// before. Ticks start here so that zeroed state never passes.
pub const FIRST_TICK: u32 = 1;

/// A recipe is records in the logic block, each at a place of its own call site's. A `Pose` is the
/// offset of its record, which is greater than those of the poses that it is made from.
pub mod record {
    /// The offset that stands for the rest pose, and has no record.
    pub const REST: u32 = 0;

    /// A record's first word is its kind, plus a number shifted by [`SHIFT`].
    pub const SHIFT: u32 = 3;
    pub const KIND: u32 = (1 << SHIFT) - 1;

    /// Its number is 1 if the clip loops.
    pub const SAMPLE: u32 = 0;
    pub const SAMPLE_CLIP: u32 = 1;
    pub const SAMPLE_FROM: u32 = 2;
    pub const SAMPLE_TO: u32 = 3;

    /// Its number counts the pairs that follow, of a weight and a pose. The weights sum to one.
    pub const MIX: u32 = 1;

    /// These three edit a base pose, by a weight above zero and at most one.
    pub const LAYER: u32 = 2;
    pub const ADD: u32 = 3;
    /// Its number is the rig's. After [`RIG_POSES`] come its other poses, then its arguments.
    pub const RIG: u32 = 4;
    pub const BASE: u32 = 1;
    pub const WEIGHT: u32 = 2;

    pub const LAYER_TOP: u32 = 3;
    pub const LAYER_MASK: u32 = 4;

    /// Where its state starts in the cosmetic block.
    pub const RIG_STATE: u32 = 3;
    /// The tick at which its call site last started afresh.
    pub const RIG_BIRTH: u32 = 4;
    /// The place in the script that answers for its faults.
    pub const RIG_SITE: u32 = 5;
    pub const RIG_POSES: u32 = 6;
}

/// The `Clip` that an input has until it is set: the rest pose, lasting no time.
pub const NO_CLIP: u32 = 0;

/// The `Mask` of every joint.
pub const FULL_BODY: u32 = 0;

pub fn clip_handle(clip: ClipId) -> u32 {
    clip.0 + 1
}

/// Where a cooked pose keeps its values.
#[derive(Clone, Debug)]
pub struct PoseLayout {
    /// For each joint, the offsets of the components of its position, rotation and scale. Unless
    /// the pose is scaled, it has no scales.
    pub joints: Vec<[Vec<u32>; 3]>,
    /// The program's curves start here, in order.
    pub curves: u32,
    pub words: u32,
}

/// The types of the parts of a value that has a fixed set of them, in the order that they lie.
pub fn parts(program: &Program, ty: &Type) -> Option<Vec<Type>> {
    Some(match ty {
        Type::Transform => TRANSFORM_FIELDS.map(|field| field.1).to_vec(),
        Type::Struct(id) => {
            program.structure(*id).fields.iter().map(|field| field.1.clone()).collect()
        }
        Type::Entry(key, value) => vec![(**key).clone(), (**value).clone()],
        Type::Trigger(payload) => vec![Type::Bool, (**payload).clone()],
        // Its record, and whether it is additive.
        Type::Pose => vec![Type::Int, Type::Bool],
        Type::Nothing | Type::Never => Vec::new(),
        _ => return None,
    })
}

/// The words of a value that is not made of parts or elements.
pub fn leaf_words(ty: &Type) -> u32 {
    if ty.lanes().is_some() { VECTOR } else { 1 }
}
