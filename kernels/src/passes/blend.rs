//! The passes that write a pose: blend, layer and add.
//!
//! Each is several short loops over a pose that stays in the first cache. One fused loop is slower: a group's work
//! becomes one chain of dependent instructions, too long for the processor to overlap with the next group's.

use super::group::{Group, Place};
use super::read::{PoseReader, Reader, SampleReader, SumReader, with_reader};
use crate::lanes::{Lanes, Pass};
use crate::layout::{Layout, Row};
use crate::source::Input;
use crate::{Mask, Source};

/// Sums sources into a pose. A long list can be taken in parts, with the sum so far kept in `out`.
pub(crate) struct Blend<'a> {
    pub layout: &'a Layout,
    pub sources: &'a [Source<'a>],
    /// One over the weight of this part and the earlier ones.
    pub share: f32,
    /// The weight of the earlier parts.
    pub earlier: f32,
    /// Whether this is the last part.
    pub last: bool,
    pub out: &'a mut [Row],
}

impl Pass for Blend<'_> {
    #[inline(always)]
    fn run<V: Lanes, const SCALED: bool>(self) {
        let Self { layout, sources, share, earlier, last, out } = self;
        let mut resume = earlier > 0.0;
        if resume {
            for group in 0..Place::count::<V>(layout) {
                let at = Place::of::<V>(group);
                let sum = Group::<V, SCALED>::load(layout, out, at);
                sum.times(V::splat(earlier * share)).store(layout, out, at);
            }
        }
        for source in sources {
            with_reader!(source, share, reader => {
                sum_into::<V, SCALED>(layout, &reader, resume, out);
                resume = true;
            });
        }
        if last {
            for group in 0..Place::count::<V>(layout) {
                Place::of::<V>(group).normalize::<V>(layout, out);
            }
        }
    }
}

#[inline(always)]
fn sum_into<V: Lanes, const SCALED: bool>(
    layout: &Layout,
    reader: &impl Reader<V>,
    resume: bool,
    out: &mut [Row],
) {
    for group in 0..Place::count::<V>(layout) {
        let at = Place::of::<V>(group);
        let mut sum = reader.read::<SCALED>(layout, at);
        if resume {
            sum = Group::load(layout, out, at).plus(sum);
        }
        sum.store(layout, out, at);
    }
}

/// Lays a blend of sources over a pose, or adds it if `ADDITIVE`.
pub(crate) struct Overlay<'a, const ADDITIVE: bool> {
    pub layout: &'a Layout,
    pub base: &'a mut [Row],
    pub sources: &'a [Source<'a>],
    /// One over the sum of the sources' weights.
    pub share: f32,
    pub mask: Option<&'a Mask>,
    pub weight: f32,
}

impl<const ADDITIVE: bool> Pass for Overlay<'_, ADDITIVE> {
    #[inline(always)]
    fn run<V: Lanes, const SCALED: bool>(self) {
        let share = self.share;
        match self.sources {
            [source] => with_reader!(source, share, reader => self.apply::<V, SCALED>(&reader)),
            sources => self.apply::<V, SCALED>(&SumReader { sources, share }),
        }
    }
}

impl<const ADDITIVE: bool> Overlay<'_, ADDITIVE> {
    #[inline(always)]
    fn apply<V: Lanes, const SCALED: bool>(self, reader: &impl Reader<V>) {
        let Self { layout, base, mask, weight, .. } = self;
        for group in 0..Place::count::<V>(layout) {
            let at = Place::of::<V>(group);
            let Some(weight) = at.weight::<V>(mask, weight) else { continue };
            let top = reader.read::<SCALED>(layout, at);
            let under = Group::load(layout, base, at);
            let result = if ADDITIVE { under.add(top, weight) } else { under.layer(top, weight) };
            result.store(layout, base, at);
        }
        for group in 0..Place::count::<V>(layout) {
            let at = Place::of::<V>(group);
            match mask {
                Some(mask) if at.hidden::<V>(mask) => {}
                _ => at.normalize::<V>(layout, base),
            }
        }
    }
}
