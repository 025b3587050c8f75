//! The passes that write a pose: blend, layer and add.

use super::group::{Group, Place, normalize};
use super::sum::add_sources;
use crate::lanes::{Lanes, Pass};
use crate::layout::{Layout, Row};
use crate::{Mask, Source};

/// Sums sources into a pose. A long list can be taken in parts, with the sum so far kept in `out`.
pub(crate) struct Blend<'a> {
    pub layout: &'a Layout,
    pub sources: &'a [Source<'a>],
    /// Whether `out` holds the sum of earlier parts.
    pub resume: bool,
    /// For the last part, the weight of them all.
    pub total: Option<f32>,
    pub out: &'a mut [Row],
}

impl Pass for Blend<'_> {
    #[inline(always)]
    fn run<V: Lanes, const SCALED: bool>(self) {
        let Self { layout, sources, resume, total, out } = self;
        let share = V::splat(1.0 / total.unwrap_or(1.0));
        for group in 0..Place::count::<V>(layout) {
            let at = Place::of::<V>(group);
            let mut sum: Group<V, SCALED> =
                if resume { Group::load(layout, out, at) } else { Group::zero() };
            add_sources(&mut sum, layout, sources, at);
            if total.is_some() {
                sum = sum.finish(share);
            }
            sum.store(layout, out, at);
        }
    }
}

/// Lays a blend of sources over a pose, or adds it if `ADDITIVE`.
pub(crate) struct Overlay<'a, const ADDITIVE: bool> {
    pub layout: &'a Layout,
    pub base: &'a mut [Row],
    pub sources: &'a [Source<'a>],
    /// The sum of the sources' weights.
    pub total: f32,
    pub mask: Option<&'a Mask>,
    pub weight: f32,
}

impl<const ADDITIVE: bool> Pass for Overlay<'_, ADDITIVE> {
    #[inline(always)]
    fn run<V: Lanes, const SCALED: bool>(self) {
        let Self { layout, base, sources, total, mask, weight } = self;
        let share = V::splat(1.0 / total);
        for group in 0..Place::count::<V>(layout) {
            let at = Place::of::<V>(group);
            let mut weight = V::splat(weight);
            if let Some(mask) = mask {
                if mask.live[at.block] >> at.lane & u16::MAX >> (16 - V::WIDTH) == 0 {
                    continue;
                }
                weight = weight * V::load(&mask.weights[at.block].0[at.lane..]);
            }
            let mut top = Group::<V, SCALED>::zero();
            add_sources(&mut top, layout, sources, at);
            let top = top.finish(share);
            let under = Group::load(layout, base, at);
            let mut result = if ADDITIVE {
                under.apply(Group::identity().lerp(top, weight))
            } else {
                under.lerp(top, weight)
            };
            result.rotation = normalize(result.rotation);
            result.store(layout, base, at);
        }
    }
}
