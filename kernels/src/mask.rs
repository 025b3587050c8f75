//! A weight for each joint, in lane order.

use crate::layout::{LANES, Layout, Row};
use crate::walk::{Step, prune};

/// How much of a layer or an additive pose each joint takes.
#[derive(Clone, Debug)]
pub struct Mask {
    /// By block.
    pub(crate) weights: Box<[Row]>,
    /// By block: a bit for each lane whose weight is not zero.
    pub(crate) live: Box<[u16]>,
    /// Every joint from this lane on has a weight of one.
    pub(crate) solid_from: u16,
    /// The joints that have weight, and their ancestors.
    pub(crate) walk: Box<[Step]>,
}

impl Mask {
    /// Takes a weight for each joint, in the skeleton's order. Weights are clamped to 0..=1; NaN or missing ones are 0.
    pub fn new(layout: &Layout, by_joint: &[f32]) -> Self {
        let mut weights = vec![Row::default(); layout.blocks()];
        let mut live = vec![0; layout.blocks()];
        for (lane, link) in layout.links().iter().enumerate() {
            let weight = by_joint.get(usize::from(link.joint)).copied().map_or(0.0, saturate);
            weights[lane / LANES].0[lane % LANES] = weight;
            live[lane / LANES] |= u16::from(weight > 0.0) << (lane % LANES);
        }
        let by_lane: &[f32] = bytemuck::cast_slice(&weights);
        let walk = prune(layout.walk(), |step| by_lane[usize::from(step.lane)] > 0.0);
        let last_open = by_lane[..layout.joints()].iter().rposition(|&weight| weight < 1.0);
        let solid_from = last_open.map_or(0, |lane| lane as u16 + 1);
        Self { weights: weights.into(), live: live.into(), solid_from, walk }
    }
}

/// Clamps to 0..=1, and takes NaN for 0.
#[inline]
pub(crate) fn saturate(weight: f32) -> f32 {
    let least = if weight > 0.0 { weight } else { 0.0 };
    if least < 1.0 { least } else { 1.0 }
}
