//! Where everything lies in memory, in 32-bit words. Generated code and the runtime both follow it.
//!
//! A *moment* of an update is a number of seconds before its end. So the end is zero, and the start is the step.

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
    /// The first of the [machines](super::machine) that ran in this update.
    pub const MACHINES: u32 = ROOT + 3 * super::VECTOR;
    /// Whether some pose has jumped in this update.
    pub const JUMPED: u32 = MACHINES + 1;
    /// Whether the host has set the root.
    pub const ROOT_SET: u32 = JUMPED + 1;
    /// This update's root motion, as a position and a yaw.
    pub const MOTION: u32 = ROOT_SET + 1;
    /// The root motion so far, as the same in four `f64`s.
    pub const TRAVELLED: u32 = MOTION + 4;
    /// The random generator's 64 bits.
    pub const RANDOM: u32 = TRAVELLED + 8;
    /// The level of detail.
    pub const LOD: u32 = RANDOM + 2;
    /// Random choosers' last draws follow, then the tunes, then montages' players, and then each [slot](super::slot).
    pub const HEADER: u32 = LOD + 1;
}

/// The start of an instance's cosmetic block. Each rig's state follows.
pub mod cosmetic {
    /// The count of evaluations.
    pub const TICK: u32 = 0;
    /// The logic's time at the last of them.
    pub const TIME: u32 = 1;
    /// The logic's tick then. Evaluating that update again is not counted, and changes no state.
    pub const UPDATE: u32 = 3;
    /// The seconds that it covered.
    pub const DT: u32 = 4;
    pub const HEADER: u32 = 5;
}

/// The start of the scratch space, which the runtime fills before it runs code.
pub mod scratch {
    /// The step of the code that is running. In a state that was entered during an update, it is the rest of that update.
    pub const DT: u32 = 0;
    /// For a rig: its record.
    pub const RECORD: u32 = 1;
    /// For a rig: where its pose starts in the space of poses.
    pub const POSE: u32 = 2;
    /// The rest are update's own. Whether the code that is running is fading out.
    pub const MUTED: u32 = 3;
    /// How many machines it is within.
    pub const DEPTH: u32 = 4;
    /// The last link of the list of machines.
    pub const MACHINES_END: u32 = 5;
    /// The step of the whole update.
    pub const STEP: u32 = 6;
    /// The seconds into the update of the latest change that the script has been told of. A montage command is dated no earlier.
    pub const SEEN: u32 = 7;
    /// The moment that questions to a pose are about.
    pub const MOMENT: u32 = 8;
    /// The first moment after that one at which an answer, or a comparison with a clock, will change.
    pub const NEXT_MOMENT: u32 = 9;
    /// Zero, unless a machine is asking. Then it is the moment of the machine's last turn, negated if that found no
    /// transition to take. What is over by then no longer holds.
    pub const LAST_TURN: u32 = 10;
    /// How many states have run for a second time in this update.
    pub const REENTRIES: u32 = 11;
    /// A service's arguments, and then its result.
    pub const SERVICE: u32 = 12;
    pub const HEADER: u32 = SERVICE + 8 * super::VECTOR;
}

/// State is stamped with the tick in which it last ran, and starts afresh unless that was the one
/// before. Ticks start here so that zeroed state never passes.
pub const FIRST_TICK: u32 = 1;

/// A recipe is records in the logic block, each at a place of its own call site's. A `Pose` is the
/// offset of its record, which is greater than those of the poses that it is made from.
pub mod record {
    /// The offset that stands for the rest pose, and has no record.
    pub const REST: u32 = 0;

    /// In code that is profiled, the word before a record is the site that made it.
    pub const SITE_BEFORE: u32 = 1;

    /// A record's first word is its kind, plus a number shifted by [`SHIFT`].
    pub const SHIFT: u32 = 4;
    pub const KIND: u32 = 7;
    /// Added to a mix: its first pose is current, and the others are fading out. The offset of its [fade](super::fade)
    /// follows its entries.
    pub const FADES: u32 = 8;
    /// Added to a layer or an additive pose: its rotations are joined in model space.
    pub const IN_MODEL: u32 = 8;

    /// Its number is a sum of the [flags](super::sample).
    pub const SAMPLE: u32 = 0;
    pub const SAMPLE_CLIP: u32 = 1;
    pub const SAMPLE_FROM: u32 = 2;
    pub const SAMPLE_TO: u32 = 3;
    /// The step of the code that played it. The words from here on are there only if its flags need them.
    pub const SAMPLE_STEP: u32 = 4;
    /// Its sync group, or the time that a bouncing sample would have reached without turning.
    pub const SAMPLE_SOURCE: u32 = 5;
    /// Its weight in its sync group, and the next sample of that group.
    pub const SAMPLE_WEIGHT: u32 = 6;
    pub const SAMPLE_MEMBER: u32 = 7;

    /// Its number counts the pairs that follow, of a weight and a pose. The weights sum to one.
    pub const MIX: u32 = 1;

    /// These three edit a base pose, by a weight above zero and at most one.
    pub const LAYER: u32 = 2;
    pub const ADD: u32 = 3;
    /// Its number is the rig's. After [`RIG_POSES`] come its other poses, then its arguments.
    pub const RIG: u32 = 4;
    pub const BASE: u32 = 1;
    pub const WEIGHT: u32 = 2;

    /// The number of a layer or an additive pose that only takes some joints further through a fade. The logic, and curves,
    /// go by its base alone.
    pub const PROFILE: u32 = 1;
    pub const LAYER_TOP: u32 = 3;
    pub const LAYER_MASK: u32 = 4;

    /// Of a rig or an inertializer: where its state starts in the cosmetic block.
    pub const STATE: u32 = 3;
    /// The tick at which its call site last started afresh.
    pub const BIRTH: u32 = 4;
    /// The place in the script that answers for its faults.
    pub const RIG_SITE: u32 = 5;
    pub const RIG_POSES: u32 = 6;

    /// Says something of its base. Its number is one of those that are next, and floats follow.
    pub const NOTE: u32 = 5;
    /// A position and a yaw, and the step that they took. If that is negated, they add to the base's own.
    pub const MOTION: u32 = 0;
    /// The seconds to hide a jump over, its moment, and its profile. The moment is negative for a fade or a slot, whose jumps
    /// the runtime has timed.
    pub const JUMP: u32 = 1;
    /// The seconds of a jump that is to be shown, and only not mistaken for motion.
    pub const CUT: f32 = f32::MIN_POSITIVE;
    /// In place of floats, where a `Pose` input lies in the cosmetic block: whether it has been given, then its words.
    pub const GIVEN: u32 = 2;
    /// In place of floats, a [`STATE`] and a [`BIRTH`]: its base is shown as it first was after that tick.
    pub const HELD: u32 = 3;
    /// It shows the [ragdoll](super::physical), which is driven towards its base. Its float is the share of that base's events and
    /// root motion that a limp body leaves out.
    pub const PHYSICAL: u32 = 4;
    /// Plus the curve's index: its value.
    pub const CURVE: u32 = 5;
    pub const NOTE_VALUES: u32 = 3;

    pub const INERTIA: u32 = 6;
    /// The tick of the last jump that reached it, and that jump's seconds.
    pub const INERTIA_TICK: u32 = 5;
    pub const INERTIA_SECONDS: u32 = 6;
    pub const INERTIA_PROFILE: u32 = 7;
    pub const INERTIA_WORDS: u32 = 8;

    /// A jump's profile is one float: this times the handle of a mask, plus how many times as fast its joints go. Zero is none.
    pub const PROFILE_STRIDE: f32 = 128.0;
}

/// The flags of a sample.
pub mod sample {
    pub const LOOPS: u32 = 1;
    /// Its clip starts in this update, so the instant that it starts from counts.
    pub const FIRST: u32 = 2;
    /// Its times follow from its sync group's phase.
    pub const IN_STEP: u32 = 4;
    /// That group learns its weight at the end of the update.
    pub const SHARED: u32 = 8;
    /// Its times are those that its montage's player went through.
    pub const MONTAGE: u32 = 16;
    /// It holds its step. Any other sample took the whole update.
    pub const TIMED: u32 = 32;
    /// It turns round at each end of its clip. Its `from` counts on through the way back, up to twice the clip's length.
    pub const BOUNCES: u32 = 64;

    /// The length of the record of a sample with some flags.
    pub const fn words(flags: u32) -> u32 {
        use super::record::{SAMPLE_MEMBER, SAMPLE_SOURCE, SAMPLE_STEP, SAMPLE_TO};
        1 + match flags {
            _ if flags & IN_STEP != 0 => SAMPLE_MEMBER,
            _ if flags & BOUNCES != 0 => SAMPLE_SOURCE,
            _ if flags & TIMED != 0 => SAMPLE_STEP,
            _ => SAMPLE_TO,
        }
    }
}

/// A `Sync` is the offset of these words, or zero for none.
pub mod sync {
    /// The cycles gone by the last update and by this one, as `f64`s.
    pub const LAST: u32 = 0;
    pub const PHASE: u32 = 2;
    /// The first of its samples.
    pub const MEMBERS: u32 = 4;
    /// The runtime's own words follow.
    pub const OWN: u32 = 5;
    pub const WORDS: u32 = OWN + 11;
}

/// A list's entries each start with the offset of the next, or zero.
pub mod list {
    pub const NEXT: u32 = 0;
}

pub mod machine {
    pub const DIAGRAM: u32 = 1;
    pub const STATE: u32 = 2;
    /// How many machines it is within.
    pub const DEPTH: u32 = 3;
    /// The update in which it was last listed.
    pub const TICK: u32 = 4;
    pub const WORDS: u32 = 5;
}

/// A montage's player: what it publishes for this update, its sample, and then the runtime's own words.
pub mod player {
    pub const PLAYING: u32 = 0;
    pub const SECTION: u32 = 1;
    pub const WEIGHT: u32 = 2;
    /// Whether its slot must hold it, as it has been playing or fading at some moment of this update.
    pub const PRESENT: u32 = 3;
    /// Whether it has jumped; and for the runtime, a bit for each part of the update that starts with a jump.
    pub const JUMPED: u32 = 4;
    pub const JUMPS: u32 = 5;
    /// The seconds into this update at which it ended or last changed section, or zero.
    pub const CHANGED: u32 = 6;
    /// The seconds that an inertial fade of its own hides that jump over, or zero for as long as its slot says.
    pub const HIDES: u32 = 7;
    /// For a blend profile: 1 while it fades in, 2 while it fades out to what is under it, and otherwise zero.
    pub const FADING: u32 = 8;
    pub const SAMPLE: u32 = 9;
    pub const OWN: u32 = SAMPLE + super::sample::words(super::sample::MONTAGE);
    pub const WORDS: u32 = OWN + 56;
}

/// What a slot tells the runtime.
pub mod slot {
    /// The update in which it last ran, and the seconds that it hides jumps over.
    pub const TICK: u32 = 0;
    pub const OVER: u32 = 1;
    pub const WORDS: u32 = 2;
}

/// What a graph asks of its ragdoll, in the logic block.
pub mod physical {
    /// The last update in which it was on.
    pub const TICK: u32 = 0;
    /// The pose that it is driven towards.
    pub const POSE: u32 = 1;
    pub const STRENGTH: u32 = 2;
    pub const MASK: u32 = 3;
    /// How much of it is shown.
    pub const WEIGHT: u32 = 4;
    /// Whether all of it is limp, or is on the way there.
    pub const IS_LIMP: u32 = 5;
    /// The seconds in which its strength can run out, and come back.
    pub const RELAX: u32 = 6;
    pub const RECOVER: u32 = 7;
    /// The update in which it was last struck, the label of that bone, and the impulse.
    pub const STRUCK: u32 = 8;
    pub const BONE: u32 = STRUCK + 1;
    pub const IMPULSE: u32 = BONE + 1;
    pub const WORDS: u32 = IMPULSE + super::VECTOR;
}

/// The library's `RagdollState`.
pub mod ragdoll_state {
    pub const ON: u32 = 0;
    pub const AT_REST: u32 = 1;
    pub const FACE_UP: u32 = 2;
    pub const HIPS: u32 = 3;
    pub const FOOTING: u32 = HIPS + super::VECTOR;
    pub const HEADING: u32 = FOOTING + super::VECTOR;
    pub const WORDS: u32 = HEADING + 1;
}

/// The library's `Alignment`.
pub mod alignment {
    pub const NUMBER: u32 = 0;
    pub const SHIFT: u32 = 1;
    pub const TURN: u32 = SHIFT + super::VECTOR;
    pub const GONE: u32 = TURN + 1;
    pub const LEFT: u32 = GONE + 1;
    pub const WORDS: u32 = LEFT + 1;
}

/// Where a hand is to be held, in the cosmetic block.
pub mod contact {
    /// In model space.
    pub const GOAL: u32 = 0;
    pub const WEIGHT: u32 = super::VECTOR;
    pub const WORDS: u32 = WEIGHT + 1;
}

/// The words of a fade's state. The runtime changes them, and generated code runs the branches and the easings.
pub mod fade {
    pub const CURRENT: u32 = 0;
    /// The current branch's weight.
    pub const WEIGHT: u32 = 1;
    /// The seconds that the fade under way lasts, or zero if there is none, and those that have gone.
    pub const LASTS: u32 = 2;
    pub const GONE: u32 = 3;
    pub const EASING: u32 = 4;
    /// In this update: whether the current branch was entered, and the seconds to hide a jump over.
    pub const ENTERED: u32 = 5;
    pub const JUMP: u32 = 6;
    /// Whether it must start afresh, because a reload had nothing to carry over to it.
    pub const LACKING: u32 = 7;
    /// Whether some branch besides the current one may be running.
    pub const BUSY: u32 = 8;
    /// The tick of the update that its stages are of.
    pub const TICK: u32 = 9;
    /// The runtime's own words follow, and then the lists that have a word for each branch.
    pub const LISTS: u32 = 16;

    /// A branch's share of the weight that the current one has yet to take.
    pub const SHARES: u32 = 0;
    pub const POSES: u32 = 1;
    /// Above zero, the seconds for which a state that was left by `done` runs on to send its events.
    pub const TAILS: u32 = 2;
    /// Its share at the start of this update.
    pub const FIRST_SHARES: u32 = 3;
    /// After the lists come the stages: one for the start of this update, and one for each transition during it.
    pub const STAGES: u32 = 4;
    pub const STAGE_WORDS: u32 = 8;
    pub const MOST_STAGES: u32 = 9;

    /// Where one of the lists, or the stages, start in a fade of some branches.
    pub const fn list(list: u32, count: u32) -> u32 {
        LISTS + list * count
    }
}

/// What is fixed about a fade, in the tables. Offsets in the logic block count from the fade's state.
pub mod fade_shape {
    pub const BRANCHES: u32 = 0;
    /// How many easings it has, and where in the tables their values start.
    pub const EASINGS: u32 = 1;
    pub const EASING_VALUES: u32 = 2;
    /// The start and the length of the room for the records of a state that runs again in the same update.
    pub const ARCHIVE: u32 = 3;
    pub const ARCHIVE_WORDS: u32 = 4;
    /// Where each branch's words start, and then where the last one's end.
    pub const BOUNDS: u32 = 5;

    /// An easing is tabled at the ends of so many even intervals.
    pub const EASING_INTERVALS: u32 = 32;
    /// The most words of one state that are archived.
    pub const MOST_ARCHIVED: u32 = 4096;
}

/// The `Clip` that an input has until it is set: the rest pose, lasting no time.
pub const NO_CLIP: u32 = 0;

/// The `Mask` of every joint.
pub const FULL_BODY: u32 = 0;
