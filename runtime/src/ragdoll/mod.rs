//! The runtime's share of a ragdoll. Before the physics, a pose becomes targets for its bodies; and after, the bodies become a pose.

mod frames;
mod results;
mod show;
mod targets;

use bytemuck::{Pod, Zeroable};
use posec_ir::layout::{logic, physical};
use posec_kernels::Row;
use posec_package::ragdoll::BodyState;

use crate::def::{GraphDef, PoseResources, RagdollDef};

/// What lasts from frame to frame, and is saved. A [`Kept`] for each body follows it, and then the held pose.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Lasting {
    /// For how many frames it has been on, up to [`SIMULATED`].
    age: f32,
    /// Its strength is the square of this, so that it comes back gently.
    effort: f32,
    /// The low bits of the last update whose blow it has taken.
    struck: f32,
    /// The seconds for which its bodies have been still.
    still_for: f32,
    /// The root's velocity just before it began to go limp, and how far that would have taken the root beyond where it is.
    carried: [f32; 3],
    drift: [f32; 3],
}

/// In its first frame a ragdoll only notes its pose, so that it has velocities to start with in its second.
const SIMULATED: f32 = 2.0;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Kept {
    state: BodyState,
    goal: BodyState,
    /// How much of its own motion is shown: 1 within the mask, and falling to zero once it has left that.
    freedom: f32,
    /// One while physics moves it, and otherwise zero.
    simulated: f32,
    /// The turn from its joint's animated rotation to its own, when it was last partly shown.
    parting: [f32; 4],
    /// The blows that it has yet to take.
    impulse: [f32; 3],
}

/// What serves one frame. A bit for each word of the logic block follows it, and then the animated pose.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Staging {
    /// The last update whose targets were evaluated, and the [`Stage`] that it is at.
    tick: u32,
    stage: u32,
    /// Whether the bodies for those targets have yet to come back, and the seconds that their step covers.
    is_waiting: u32,
    dt: f32,
    /// The cosmetic block's count of frames and its time, as that update's evaluate is to leave them.
    pub frame: [u32; 3],
    /// The logic's time when the root was last seen, its position then, and its last three velocities, latest first.
    seen_at: [u32; 2],
    root: [f32; 3],
    root_velocities: [[f32; 3]; 3],
    /// The hips' position and rotation in the animated pose, in the world.
    hips: [f32; 3],
    hips_rotation: [f32; 4],
}

/// How far the last update has got.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    /// Its targets have not been asked for.
    None,
    /// The pose that they come from is being evaluated.
    Before,
    After,
}

/// The words that a graph's cosmetic block needs for one frame of a ragdoll.
pub fn staging_words(logic_words: usize, resources: &PoseResources) -> usize {
    size_of::<Staging>() / 4 + logic_words.div_ceil(32) + resources.offset(1) as usize
}

/// One instance's ragdoll.
pub struct Doll<'a> {
    graph: &'a GraphDef,
    def: &'a RagdollDef,
    logic: &'a mut [u32],
    lasting: &'a mut Lasting,
    bodies: &'a mut [Kept],
    /// The pose whose joints lie between the bodies, and whether it has been taken. It follows the animation unless they are limp.
    held: &'a mut [u32],
    is_held: &'a mut u32,
    pub staging: &'a mut Staging,
    /// Whether each record has been run in this update.
    runs: &'a mut [u32],
    animated: &'a mut [u32],
}

fn words(rows: &[Row]) -> &[u32] {
    bytemuck::cast_slice(rows)
}

fn words_mut(rows: &mut [Row]) -> &mut [u32] {
    bytemuck::cast_slice_mut(rows)
}

/// Takes a `T` off the front of some words.
#[inline(always)]
fn take<'a, T: Pod>(words: &mut &'a mut [u32], count: usize) -> &'a mut [T] {
    let (taken, rest) = std::mem::take(words).split_at_mut(count * size_of::<T>() / 4);
    *words = rest;
    bytemuck::cast_slice_mut(taken)
}

impl<'a> Doll<'a> {
    /// It must not be a server's.
    #[inline(always)]
    pub fn new(
        graph: &'a GraphDef,
        def: &'a RagdollDef,
        logic: &'a mut [u32],
        cosmetic: &'a mut [u32],
    ) -> Self {
        const { assert!(size_of::<Lasting>() == 4 * 10 && size_of::<Kept>() == 4 * 35) };
        let (saved, mut own) = cosmetic.split_at_mut(def.staging);
        let (mut saved, pose) = (&mut saved[def.state..], graph.resources.offset(1) as usize);
        Self {
            graph,
            def,
            lasting: &mut take(&mut saved, 1)[0],
            bodies: take(&mut saved, def.ragdoll.bodies.len()),
            is_held: &mut take(&mut saved, 1)[0],
            held: take(&mut saved, pose),
            staging: &mut take(&mut own, 1)[0],
            runs: take(&mut own, logic.len().div_ceil(32)),
            animated: take(&mut own, pose),
            logic,
        }
    }

    fn order(&self, field: u32) -> u32 {
        self.logic[self.def.orders + field as usize]
    }

    /// A strength or a weight.
    fn share(&self, field: u32) -> f32 {
        Some(f32::from_bits(self.order(field))).filter(|it| (0.0..=1.0).contains(it)).unwrap_or(0.0)
    }

    fn tick(&self) -> u32 {
        self.logic[logic::TICK as usize]
    }

    /// The pose that the last update asked it to follow, if it is on.
    pub fn followed(&self) -> Option<u32> {
        (self.order(physical::TICK) == self.tick()).then(|| self.order(physical::POSE))
    }

    #[inline(always)]
    pub fn stage(&self) -> Stage {
        match self.staging.stage {
            _ if self.staging.tick != self.tick() => Stage::None,
            1 => Stage::Before,
            2 => Stage::After,
            _ => Stage::None,
        }
    }

    pub fn set_stage(&mut self, stage: Stage) {
        if self.stage() == Stage::None {
            self.runs.fill(0);
        }
        (self.staging.tick, self.staging.stage) = (self.tick(), stage as u32);
    }

    /// Notes that a record is being run, and tells whether an earlier stage ran it.
    #[inline(always)]
    pub fn note_run(&mut self, at: u32) -> bool {
        let (is_staged, bit) = (self.stage() != Stage::None, 1 << (at % 32));
        let word = self.runs.get_mut(at as usize / 32).filter(|_| is_staged);
        word.is_some_and(|word| std::mem::replace(word, *word | bit) & bit != 0)
    }

    fn is_simulated(&self, body: usize) -> bool {
        self.bodies[body].simulated != 0.0
    }
}
