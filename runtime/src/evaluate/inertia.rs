//! Runs an inertializer on its own words of the cosmetic block.

use posec_ir::layout::{cosmetic, record};
use posec_kernels::{Inertia, InertiaState, Row};
use posec_package::pose_shape::{INERTIA_HEADER, inertia_words};

use crate::host::Parts;
use crate::recipe::{Inertializer, words_within};

/// In a crowd, its last two results have left the cache since the last frame.
#[inline]
pub fn prefetch(parts: &Parts, inertializer: Inertializer) {
    let words = 2 * parts.host.graph.resources.offset(1);
    if let Some(results) = words_within(parts.cosmetic, inertializer.state, words) {
        posec_kernels::prefetch(&parts.cosmetic[results]);
    }
}

/// `None` if its state does not lie within the block.
pub fn inertialize(
    parts: &mut Parts,
    inertializer: Inertializer,
    is_repeat: bool,
    pose: &mut [Row],
    dt: f32,
) -> Option<()> {
    let Inertializer { state, birth, jumped, seconds, profile, .. } = inertializer;
    let (resources, tick) = (&parts.host.graph.resources, parts.cosmetic[cosmetic::TICK as usize]);
    let state = words_within(parts.cosmetic, state, inertia_words(pose.len()))?;
    let (header, history) = parts.cosmetic[state].split_at_mut(INERTIA_HEADER);
    if is_repeat {
        if header[..2] == [tick, birth] {
            InertiaState::new(bytemuck::cast_slice_mut(history), pose.len()).repeat(pose);
        }
        return Some(());
    }
    let what = if header[..2] != [tick.wrapping_sub(1), birth] {
        Inertia::Reset
    } else if header[2] != jumped {
        if seconds > record::CUT { Inertia::Jump(seconds) } else { Inertia::Cut }
    } else {
        Inertia::Follow
    };
    header.copy_from_slice(&[tick, birth, jumped]);
    let mask = resources.mask((profile / record::PROFILE_STRIDE) as u32);
    resources.kernels.inertialize(
        &resources.layout,
        pose,
        bytemuck::cast_slice_mut(history),
        dt,
        what,
        mask.map(|mask| (mask, (profile % record::PROFILE_STRIDE).max(1.0))),
    );
    Some(())
}
