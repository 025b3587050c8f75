//! Dead blending: after a jump, the old pose coasts to a stop while the new one fades in over it.
//!
//! This module keeps the history and the clock. The arithmetic on joints is in [`DeadBlend`].

use bytemuck::{Pod, Zeroable};

use crate::lanes::Width;
use crate::layout::{LANES, Layout, Row};
use crate::mask::Mask;
use crate::passes::DeadBlend;

/// What has happened to the input of [`Kernels::inertialize`](crate::Kernels::inertialize) since the last call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Inertia {
    /// It has nothing to do with what came before, which is forgotten.
    Reset,
    /// It has moved on smoothly.
    Follow,
    /// It has jumped, and the jump is to be shown. Any earlier one is still hidden.
    Cut,
    /// It has jumped, and the jump is to be hidden over this many seconds.
    Jump(f32),
}

/// Motion towards the new pose decays at this rate, over the blend's duration. A jump on every frame makes the
/// fade a spring of stiffness 3 / duration², which overshoots unless this is at least √12.
const DRAG: f32 = 4.0;
/// Any other motion decays at least at this rate, per second, so that limbs do not fly off in a long blend.
const STRAY_DRAG: f32 = 20.0;
/// Seconds. A velocity measured over less would be mostly noise.
const SHORTEST_STEP: f32 = 1e-3;

/// The start of a state. After it come the last two results, then the three poses of a [`DeadBlend`].
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Clock {
    /// How many of the two results can be used.
    results: u32,
    /// Which of them is the later, in the lowest bit.
    latest: u32,
    /// The seconds between them.
    step: f32,
    /// Of the blend under way, in seconds. Zero if there is none.
    duration: f32,
    elapsed: f32,
}

const CLOCK: usize = size_of::<Clock>() / size_of::<f32>();

/// The length of the state that [`Kernels::inertialize`](crate::Kernels::inertialize) needs for a pose of `rows`.
pub fn inertia_floats(rows: usize) -> usize {
    CLOCK + InertiaState::POSES * rows * LANES
}

/// The state of [`Kernels::inertialize`](crate::Kernels::inertialize), for a caller that reads or restores it.
pub struct InertiaState<'a> {
    clock: &'a mut Clock,
    poses: &'a mut [f32],
}

impl<'a> InertiaState<'a> {
    /// How many poses it holds, and which of them is a rate of change.
    pub const POSES: usize = 5;
    pub const VELOCITY: usize = 3;

    /// For a pose of `rows`.
    #[inline]
    pub fn new(state: &'a mut [f32], rows: usize) -> Self {
        let (clock, poses) = state[..inertia_floats(rows)].split_at_mut(CLOCK);
        Self { clock: bytemuck::from_bytes_mut(bytemuck::cast_slice_mut(clock)), poses }
    }

    /// Does to the last call's input what that call did, and changes nothing.
    pub fn repeat(&self, pose: &mut [Row]) {
        if self.clock.duration > 0.0 {
            let pose: &mut [f32] = bytemuck::cast_slice_mut(pose);
            let last = (self.clock.latest & 1) as usize * pose.len();
            pose.copy_from_slice(&self.poses[last..][..pose.len()]);
        }
    }

    /// Saved state holds these words, in this order.
    pub fn clock(&self) -> [u32; CLOCK] {
        bytemuck::cast(*self.clock)
    }

    /// False, and nothing changes, if no call could have left these.
    pub fn set_clock(&mut self, words: [u32; CLOCK]) -> bool {
        let clock: Clock = bytemuck::cast(words);
        let times = [clock.step, clock.duration, clock.elapsed];
        let is_sound = clock.results <= 2 && times.iter().all(|it| (0.0..=f32::MAX).contains(it));
        *self.clock = if is_sound { clock } else { *self.clock };
        is_sound
    }

    /// Each pose, with whether the next call may read it.
    pub fn poses(&mut self) -> impl Iterator<Item = (&mut [f32], bool)> {
        let Clock { results, latest, duration, elapsed, .. } = *self.clock;
        let (has, coasts) = (|slot| results > (slot ^ latest) & 1, duration > 0.0 && elapsed > 0.0);
        let floats = self.poses.len() / Self::POSES;
        self.poses.chunks_mut(floats).zip([has(0), has(1), coasts, coasts, coasts])
    }
}

#[inline]
pub(crate) fn inertialize(
    width: Width,
    layout: &Layout,
    pose: &mut [Row],
    state: &mut [f32],
    dt: f32,
    what: Inertia,
    faster: Option<(&Mask, f32)>,
) {
    let floats = pose.len() * LANES;
    let InertiaState { clock, poses } = InertiaState::new(state, pose.len());
    let (results, coasting) = poses.split_at_mut(2 * floats);
    let (mut last, mut before) = results.split_at_mut(floats);
    if clock.latest & 1 == 1 {
        (last, before) = (before, last);
    }

    let dt = if dt > 0.0 { dt.min(f32::MAX) } else { 0.0 };
    match what {
        Inertia::Follow => {}
        Inertia::Cut => clock.results = clock.results.min(1),
        Inertia::Jump(duration) if clock.results > 0 && dt < duration => {
            (clock.duration, clock.elapsed) = (duration.min(f32::MAX), 0.0);
        }
        // A cut is no motion, so the next jump must not take a velocity from across it.
        Inertia::Jump(_) | Inertia::Reset => (clock.results, clock.duration) = (0, 0.0),
    }
    if dt == 0.0 && clock.results > 0 {
        // With nothing to hide, a paused graph still answers to its inputs.
        return match clock.duration > 0.0 {
            true => bytemuck::cast_slice_mut(pose).copy_from_slice(last),
            false => last.copy_from_slice(bytemuck::cast_slice(pose)),
        };
    }

    if clock.elapsed + dt < clock.duration {
        let (old, rest) = coasting.split_at_mut(floats);
        let (velocity, heading) = rest.split_at_mut(floats);
        let launch = (clock.elapsed == 0.0).then(|| match clock.results {
            1 => (&*last, &*last, 0.0),
            _ => (&*last, &*before, 1.0 / clock.step.max(SHORTEST_STEP)),
        });
        clock.elapsed += dt;
        let (t, drag) = (clock.elapsed / clock.duration, (DRAG / clock.duration).min(f32::MAX));
        let fade = |t: f32| t * t * (3.0 - 2.0 * t);
        let pass = DeadBlend {
            layout,
            pose: bytemuck::cast_slice_mut(pose),
            old,
            velocity,
            heading,
            launch,
            dt,
            drag,
            decay: (-drag * dt).exp(),
            stray_decay: (-drag.max(STRAY_DRAG) * dt).exp(),
            fade: fade(t),
            ahead: faster
                .map(|(mask, times)| (&*mask.weights, fade((t * times).min(1.0)) - fade(t))),
        };
        width.run(layout.scaled(), pass);
    } else {
        clock.duration = 0.0;
    }
    before.copy_from_slice(bytemuck::cast_slice(pose));
    let results = if what == Inertia::Cut { 1 } else { clock.results.min(1) + 1 };
    *clock = Clock { results, latest: !clock.latest & 1, step: dt, ..*clock };
}
