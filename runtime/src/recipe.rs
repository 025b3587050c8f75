//! A recipe: the records that an update leaves in the logic block, which say how to make its pose.
//!
//! A package's code can write any words there, so any words decode to something. A word past the end of the block reads
//! as zero. A pose that does not lie before the record that reads it is the rest pose, so no walk can go round in a circle.

use std::ops::Range;

use posec_ir::layout::{VECTOR, logic, record, sample};
use posec_kernels::Transform;

/// The logic block, read as records. A *pose* is the offset of one.
#[derive(Clone, Copy)]
pub struct Recipe<'a>(pub &'a [u32]);

/// One step of a recipe.
#[derive(Clone, Copy)]
pub enum Record<'a> {
    Rest,
    Sample(Sample<'a>),
    Mix(Mix<'a>),
    Overlay(Overlay),
    Rig(RigCall<'a>),
    /// Says something of its base.
    Note {
        base: u32,
        note: Note,
    },
    Inertia(Inertializer),
}

/// A clip at a time. Its [flags](sample) say which of its fields it has.
#[derive(Clone, Copy)]
pub struct Sample<'a> {
    recipe: Recipe<'a>,
    at: u32,
    /// The words that every sample has.
    fields: &'a [u32; sample::words(0) as usize],
}

/// A blend of poses, whose weights sum to one.
#[derive(Clone, Copy)]
pub struct Mix<'a> {
    at: u32,
    entries: &'a [[u32; 2]],
    /// If it is a fade's, where the fade's state lies. Then its first pose is the current one.
    pub fade: Option<u32>,
}

/// A layer, or an additive pose.
#[derive(Clone, Copy)]
pub struct Overlay {
    pub base: u32,
    pub top: u32,
    pub weight: f32,
    pub mask: u32,
    pub adds: bool,
    /// Whether its rotations are joined in model space.
    pub in_model: bool,
    /// Whether it is a [blend profile](record::PROFILE).
    pub is_profile: bool,
}

#[derive(Clone, Copy)]
pub struct RigCall<'a> {
    recipe: Recipe<'a>,
    at: u32,
    pub base: u32,
    /// Its index among the graph's rigs.
    pub rig: usize,
    /// Where its state starts in the cosmetic block.
    pub state: u32,
}

#[derive(Clone, Copy)]
pub enum Note {
    /// Root motion that the script has set: a position and a yaw, and the step that they took. It replaces the base's,
    /// unless it `adds` to that.
    Motion {
        parts: [f32; 4],
        step: f32,
        adds: bool,
    },
    /// The seconds to hide a jump over, and its moment. That is negative if the runtime has timed it.
    Jump {
        seconds: f32,
        moment: f32,
        profile: f32,
    },
    /// Its base is shown as it first was since some tick. That pose lies at some word of the cosmetic block.
    Held {
        state: u32,
        birth: u32,
    },
    /// A `Pose` input, which lies at some word of the cosmetic block.
    Given(u32),
    /// It shows the ragdoll, which is driven towards its base. A `limp` one hides that share of its base.
    Physical {
        limp: f32,
    },
    Curve {
        index: u32,
        value: f32,
    },
}

#[derive(Clone, Copy)]
pub struct Inertializer {
    pub base: u32,
    /// Where its state starts in the cosmetic block.
    pub state: u32,
    /// The ticks at which its call site last started afresh, and at which a jump last reached it.
    pub birth: u32,
    pub jumped: u32,
    /// Those of that jump, and its [profile](record::PROFILE_STRIDE).
    pub seconds: f32,
    pub profile: f32,
}

/// A pose that the record at some offset reads.
#[inline(always)]
pub fn pose_before(pose: u32, at: u32) -> u32 {
    if pose < at {
        pose
    } else {
        std::hint::cold_path();
        record::REST
    }
}

impl<'a> Recipe<'a> {
    #[inline(always)]
    pub fn word(self, at: u32, field: u32) -> u32 {
        self.0.get(at.wrapping_add(field) as usize).copied().unwrap_or_else(|| {
            std::hint::cold_path();
            0
        })
    }

    /// The first words of a record, for one check. They are zeros unless all lie within the block.
    #[inline(always)]
    fn fields<const N: usize>(self, at: u32) -> &'a [u32; N] {
        let words = self.0.get(at as usize..(at as usize).wrapping_add(N));
        words.and_then(<[u32]>::first_chunk).unwrap_or_else(|| {
            std::hint::cold_path();
            &const { [0; N] }
        })
    }

    #[inline(always)]
    pub fn float(self, at: u32, field: u32) -> f32 {
        f32::from_bits(self.word(at, field))
    }

    /// A word as a pose, which lies within the block.
    #[inline(always)]
    pub fn pose(self, word: u32) -> u32 {
        pose_before(word, self.0.len() as u32)
    }

    /// The pose that the last update returned.
    #[inline(always)]
    pub fn result(self) -> u32 {
        self.pose(self.word(0, logic::POSE))
    }

    #[inline(always)]
    pub fn record(self, at: u32) -> Record<'a> {
        if at == record::REST {
            return Record::Rest;
        }
        let (header, base) = (self.word(at, 0), || self.input(at, record::BASE));
        match header & record::KIND {
            record::SAMPLE => Record::Sample(self.sample(at)),
            record::MIX => Record::Mix(self.mix(at, header)),
            kind @ (record::LAYER | record::ADD) => {
                let fields: &[u32; record::LAYER_MASK as usize + 1] = self.fields(at);
                Record::Overlay(Overlay {
                    base: pose_before(fields[record::BASE as usize], at),
                    top: pose_before(fields[record::LAYER_TOP as usize], at),
                    weight: f32::from_bits(fields[record::WEIGHT as usize]),
                    mask: fields[record::LAYER_MASK as usize],
                    adds: kind == record::ADD,
                    in_model: header & record::IN_MODEL != 0,
                    is_profile: header >> record::SHIFT == record::PROFILE,
                })
            }
            record::RIG => Record::Rig(self.rig_call(at)),
            record::NOTE => {
                Record::Note { base: base(), note: self.note(at, header >> record::SHIFT) }
            }
            record::INERTIA.. => Record::Inertia(Inertializer {
                base: base(),
                state: self.word(at, record::STATE),
                birth: self.word(at, record::BIRTH),
                jumped: self.word(at, record::INERTIA_TICK),
                seconds: self.float(at, record::INERTIA_SECONDS),
                profile: self.float(at, record::INERTIA_PROFILE),
            }),
        }
    }

    /// The pose in a field of a record.
    #[inline(always)]
    fn input(self, at: u32, field: u32) -> u32 {
        pose_before(self.word(at, field), at)
    }

    /// One that runs past the end of the block has no entries.
    #[inline(always)]
    fn mix(self, at: u32, header: u32) -> Mix<'a> {
        let (count, first) = (header >> record::SHIFT, at as usize + 1);
        let words = self.0.get(first..first + 2 * count as usize).unwrap_or_default();
        let fade = (header & record::FADES != 0).then(|| self.word(at, 1 + 2 * count));
        Mix { at, entries: words.as_chunks().0, fade }
    }

    #[inline(always)]
    fn note(self, at: u32, number: u32) -> Note {
        let value = |index: u32| self.float(at, record::NOTE_VALUES + index);
        match number {
            record::MOTION => Note::Motion {
                parts: [value(0), value(1), value(2), value(3)],
                step: value(4).abs(),
                adds: value(4).is_sign_negative(),
            },
            record::JUMP => Note::Jump { seconds: value(0), moment: value(1), profile: value(2) },
            record::HELD => Note::Held {
                state: self.word(at, record::STATE),
                birth: self.word(at, record::BIRTH),
            },
            record::GIVEN => Note::Given(self.word(at, record::NOTE_VALUES)),
            record::PHYSICAL => Note::Physical { limp: value(0) },
            record::CURVE.. => Note::Curve { index: number - record::CURVE, value: value(0) },
        }
    }

    /// For a record that is known to be a sample.
    #[inline(always)]
    pub fn sample(self, at: u32) -> Sample<'a> {
        Sample { recipe: self, at, fields: self.fields(at) }
    }

    /// For a record that is known to be a rig's.
    #[inline(always)]
    pub fn rig_call(self, at: u32) -> RigCall<'a> {
        RigCall {
            recipe: self,
            at,
            base: self.input(at, record::BASE),
            rig: (self.word(at, 0) >> record::SHIFT) as usize,
            state: self.word(at, record::STATE),
        }
    }

    /// Whether a pose is a sample or the rest pose, and so is made from no other.
    #[inline(always)]
    pub fn is_leaf(self, at: u32) -> bool {
        at == record::REST || self.word(at, 0) & record::KIND == record::SAMPLE
    }

    /// Whether a record is a sample with a flag.
    #[inline]
    pub fn is_sample(self, at: u32, flag: u32) -> bool {
        at != record::REST && self.is_leaf(at) && self.sample(at).is(flag)
    }

    /// The entries of a list whose head is at a word, and whose links are at a field of each. One that goes round in a
    /// circle ends when it has had as many entries as the block has room for.
    pub fn list(self, head: u32, link: u32) -> impl Iterator<Item = u32> + Clone + 'a {
        const SHORTEST_ENTRY: usize = 4;
        let some = move |at: u32| (at != 0 && (at as usize) < self.0.len()).then_some(at);
        std::iter::successors(some(self.word(head, 0)), move |&at| some(self.word(at, link)))
            .take(self.0.len() / SHORTEST_ENTRY)
    }
}

impl Sample<'_> {
    #[inline(always)]
    pub fn flags(self) -> u32 {
        self.fields[0] >> record::SHIFT
    }

    #[inline(always)]
    pub fn is(self, flag: u32) -> bool {
        self.flags() & flag != 0
    }

    #[inline(always)]
    pub fn loops(self) -> bool {
        self.is(sample::LOOPS)
    }

    /// The handle of its clip.
    #[inline(always)]
    pub fn clip(self) -> u32 {
        self.fields[record::SAMPLE_CLIP as usize]
    }

    /// Its clip's time at the start of its step.
    #[inline(always)]
    pub fn start(self) -> f32 {
        f32::from_bits(self.fields[record::SAMPLE_FROM as usize])
    }

    /// The time that it shows, unless it is in step.
    #[inline(always)]
    pub fn time(self) -> f32 {
        f32::from_bits(self.fields[record::SAMPLE_TO as usize])
    }

    /// If it bounces, the time that it would have reached without turning.
    #[inline]
    pub fn unturned(self) -> Option<f32> {
        self.is(sample::BOUNCES).then(|| self.recipe.float(self.at, record::SAMPLE_SOURCE))
    }

    /// The step of the code that played it, unless it took the whole update.
    #[inline]
    pub fn step(self) -> Option<f32> {
        self.is(sample::TIMED).then(|| self.recipe.float(self.at, record::SAMPLE_STEP))
    }

    /// If it is in step, where its sync group lies.
    #[inline(always)]
    pub fn group(self) -> Option<u32> {
        self.is(sample::IN_STEP).then(|| self.recipe.word(self.at, record::SAMPLE_SOURCE))
    }

    /// Its weight in the sync group that lists it.
    #[inline]
    pub fn weight(self) -> f32 {
        self.recipe.float(self.at, record::SAMPLE_WEIGHT)
    }
}

impl<'a> Mix<'a> {
    /// How many entries it has.
    #[inline(always)]
    pub fn count(self) -> usize {
        self.entries.len()
    }

    /// Its poses, with their weights.
    #[inline(always)]
    pub fn entries(self) -> impl Iterator<Item = (u32, f32)> + 'a {
        let entry =
            move |&[weight, pose]: &[u32; 2]| (pose_before(pose, self.at), f32::from_bits(weight));
        self.entries.iter().map(entry)
    }

    /// Those that have any weight.
    #[inline(always)]
    pub fn mixed(self) -> impl Iterator<Item = (u32, f32)> + 'a {
        self.entries().filter(|entry| entry.1 > 0.0)
    }

    /// Those, and a fade's current pose even while it has none.
    #[inline]
    pub fn shown(self) -> impl Iterator<Item = (usize, (u32, f32))> + 'a {
        let entries = self.entries().enumerate();
        entries.filter(move |&(index, entry)| entry.1 > 0.0 || (index == 0 && self.fade.is_some()))
    }
}

impl<'a> RigCall<'a> {
    /// The other poses that it reads, given how many they are.
    #[inline]
    pub fn others(self, count: u32) -> impl Iterator<Item = u32> + 'a {
        (0..count).map(move |index| self.recipe.input(self.at, record::RIG_POSES + index))
    }
}

/// The indices of so many words from an offset, if they all lie within a block.
#[inline(always)]
pub fn words_within(block: &[u32], at: u32, count: u32) -> Option<Range<usize>> {
    let end = at.checked_add(count)? as usize;
    (end <= block.len()).then_some(at as usize..end)
}

/// Writes a field, unless it lies past the end of the block.
#[inline]
pub fn set_word(block: &mut [u32], at: u32, field: u32, value: u32) {
    if let Some(word) = block.get_mut(at.wrapping_add(field) as usize) {
        *word = value;
    }
}

/// The `f64` in two words, or zero past the end of the block.
#[inline]
pub fn double(block: &[u32], at: u32) -> f64 {
    let words = block.get(at as usize..).and_then(<[u32]>::first_chunk);
    words.map_or(0.0, |&[low, high]| f64::from_bits(u64::from(low) | u64::from(high) << 32))
}

#[inline]
pub fn set_double(block: &mut [u32], at: u32, value: f64) {
    if let Some(words) = block.get_mut(at as usize..).and_then(<[u32]>::first_chunk_mut) {
        *words = [value.to_bits() as u32, (value.to_bits() >> 32) as u32];
    }
}

/// Sets where the character stands, in its logic block.
pub fn write_root(logic: &mut [u32], Transform { position, rotation, scale }: Transform) {
    let words = logic[logic::ROOT as usize..].chunks_mut(VECTOR as usize);
    for (words, part) in words.zip([&position[..], &rotation, &scale]) {
        words.iter_mut().zip(part).for_each(|(word, lane)| *word = lane.to_bits());
    }
}

/// Where the character stands, from its logic block.
#[inline]
pub fn read_root(logic: &[u32]) -> Transform {
    let part = |index: u32| logic::ROOT + index * VECTOR;
    Transform {
        position: floats(logic, part(0)),
        rotation: floats(logic, part(1)),
        scale: floats(logic, part(2)),
    }
}

/// Some floats that are known to lie within a block.
#[inline]
pub fn floats<const N: usize>(block: &[u32], at: u32) -> [f32; N] {
    std::array::from_fn(|lane| f32::from_bits(block[at as usize + lane]))
}

#[inline]
pub fn set_floats(block: &mut [u32], at: u32, floats: &[f32]) {
    block[at as usize..][..floats.len()].copy_from_slice(bytemuck::cast_slice(floats));
}
