//! The passes as a caller sees them: each checks its buffers and weights, then runs at the chosen width.

use crate::coded::CodedClip;
use crate::inertia::{Inertia, inertialize};
use crate::lanes::{Pass, Width};
use crate::mask::saturate;
use crate::passes::{
    Blend, Decode, LocalTransforms, ModelMatrices, ModelOverlay, Overlay, Palette,
};
use crate::refit::{Refit, Refitting};
use crate::search::{Descend, Filter, Index, Nearest, Query, Scan};
use crate::source::total_weight;
use crate::{Binding, Layout, Mask, Matrix, Moment, Row, Source, Transform};

/// How many sources [`Kernels::blend_all`] gathers for each pass.
const PART: usize = 8;

/// The passes, at one vector width. Widths agree to within rounding, not bit for bit.
///
/// # Panics
/// A pass panics if a pose or an output is too short for the layout. What lies past the needed length is left
/// alone. Clips and masks must be made for the same skeleton: any other gives a panic or a wrong pose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernels(Width, u16);

impl Kernels {
    /// The widest that this CPU has.
    pub fn best() -> Self {
        Self(Width::available().next().unwrap_or(Width::Narrow), u16::MAX)
    }

    /// The narrowest, which every CPU has. They give the same bits on all.
    pub fn portable() -> Self {
        Self(Width::Narrow, u16::MAX)
    }

    /// Every width that this CPU has, widest first.
    pub fn available() -> Vec<Self> {
        Width::available().map(|width| Self(width, u16::MAX)).collect()
    }

    /// `"AVX-512"`, `"AVX2"` or `"128-bit"`.
    pub fn name(self) -> &'static str {
        self.0.name()
    }

    /// How many floats its vectors hold.
    #[inline]
    pub fn lanes(self) -> usize {
        self.0.lanes()
    }

    #[inline]
    pub(crate) fn run(self, layout: &Layout, pass: impl Pass) {
        self.0.run(layout.scaled(), pass);
    }

    /// The same, for a pose that [`layer`](Self::layer) will cover with `mask` at a weight of one. Its blends, layers and
    /// additives may skip the joints that will be replaced.
    #[inline]
    #[must_use]
    pub fn under(self, mask: &Mask) -> Self {
        Self(self.0, self.1.min(mask.solid_from))
    }

    /// Writes the weighted mean of `sources`, which are all full poses or all additive ones. Each rotation joins the
    /// sum of those before it the short way, and the sum is normalised once. With no weight at all, this writes the
    /// rest pose.
    #[inline]
    pub fn blend(self, layout: &Layout, sources: &[Source], out: &mut [Row]) {
        self.blend_part(layout, sources, 0.0, true, out);
    }

    /// [`blend`](Self::blend), for more sources than the caller has room to list.
    #[inline(always)]
    pub fn blend_all<'a>(
        self,
        layout: &Layout,
        sources: impl IntoIterator<Item = Source<'a>>,
        out: &mut [Row],
    ) {
        let mut part = [Source::NONE; PART];
        let (mut count, mut earlier) = (0, 0.0);
        // Unlike a `for` loop, this writes each source straight into its place.
        sources.into_iter().for_each(
            #[inline(always)]
            |source| {
                if count == PART {
                    earlier = self.blend_part(layout, &part, earlier, false, out);
                    count = 0;
                }
                part[count] = source;
                count += 1;
            },
        );
        self.blend_part(layout, &part[..count], earlier, true, out);
    }

    /// Moves each joint of `base` towards `source`, by `weight` times its weight in `mask`. `weight`
    /// is clamped to 0..=1. If it is NaN, or the source has no weight, nothing changes.
    #[inline]
    pub fn layer(
        self,
        layout: &Layout,
        base: &mut [Row],
        source: &Source,
        mask: Option<&Mask>,
        weight: f32,
    ) {
        self.overlay::<false>(layout, base, source, mask, weight);
    }

    /// Applies an additive `source` to `base`: rotations become `base * delta`, positions add and scales
    /// multiply. Each delta is first moved from the identity by its weight, as in [`layer`](Self::layer).
    #[inline]
    pub fn add(
        self,
        layout: &Layout,
        base: &mut [Row],
        source: &Source,
        mask: Option<&Mask>,
        weight: f32,
    ) {
        self.overlay::<true>(layout, base, source, mask, weight);
    }

    /// [`layer`](Self::layer), but each joint's rotation *in model space* moves towards `top`'s. A joint with no
    /// weight in `mask` keeps its local rotation. Positions and scales blend locally.
    pub fn layer_in_model(
        self,
        layout: &Layout,
        base: &mut [Row],
        top: &[Row],
        mask: Option<&Mask>,
        weight: f32,
    ) {
        self.overlay_in_model::<false>(layout, base, top, mask, weight);
    }

    /// [`add`](Self::add), but each joint's rotation *in model space* becomes `delta * base`, so a joint's delta
    /// includes all that its ancestors turn. A joint with no weight in `mask` keeps its local rotation.
    pub fn add_in_model(
        self,
        layout: &Layout,
        base: &mut [Row],
        delta: &[Row],
        mask: Option<&Mask>,
        weight: f32,
    ) {
        self.overlay_in_model::<true>(layout, base, delta, mask, weight);
    }

    /// Hides jumps in a stream of poses by dead blending. Call it on each of them, `dt` seconds after the last.
    ///
    /// `pose` is the layout's rows and then any rows of curves, which never overshoot. `state` has
    /// [`inertia_floats`](crate::inertia_floats) of `pose.len()`, and starts as zeros.
    ///
    /// A jump is a cut if there is no history, or if its duration is no longer than `dt`. While a jump is being hidden,
    /// a `dt` that is zero, negative or NaN repeats the last result. The joints of a `faster` mask take the new pose so many times as fast.
    #[inline]
    pub fn inertialize(
        self,
        layout: &Layout,
        pose: &mut [Row],
        state: &mut [f32],
        dt: f32,
        what: Inertia,
        faster: Option<(&Mask, f32)>,
    ) {
        inertialize(self.0, layout, pose, state, dt, what, faster);
    }

    /// Writes each joint's matrix in model space, as the full product of its ancestors' and its own. This is fastest
    /// when `out` starts on a multiple of 64 bytes.
    #[inline]
    pub fn model_matrices(self, layout: &Layout, pose: &[Row], out: &mut [Matrix]) {
        let out = &mut out[..layout.joints()];
        self.0.run(layout.scaled(), ModelMatrices { layout, pose, out });
    }

    /// Writes each joint's transform relative to its parent.
    pub fn local_transforms(self, layout: &Layout, pose: &[Row], out: &mut [Transform]) {
        self.0.run(layout.scaled(), LocalTransforms { layout, pose, out });
    }

    /// Writes, for each binding, its joint's matrix in `models` times its inverse bind matrix.
    pub fn palette(self, models: &[Matrix], bindings: &[Binding], out: &mut [Matrix]) {
        self.0.run(false, Palette { models, bindings, out: &mut out[..bindings.len()] });
    }

    /// Writes a coded clip's pose at a moment.
    pub fn decode(self, layout: &Layout, clip: &CodedClip, moment: Moment, out: &mut [Row]) {
        self.0.run(false, Decode { layout, clip, moment, out: &mut out[..layout.rows()] });
    }

    /// Maps each joint's position.
    #[inline]
    pub fn refit(self, layout: &Layout, refit: &Refit, is_additive: bool, pose: &mut [Row]) {
        self.0.run(false, Refitting { layout, refit, is_additive, pose });
    }

    /// The nearest point that a filter allows, of those that cost less than `bound`. Every width gives the same bits.
    pub fn nearest(self, index: &Index, query: &Query, filter: Filter, bound: f32) -> Nearest {
        let mut best = Nearest { point: None, cost: bound.min(f32::MAX) };
        self.0.run(false, Descend { index, query, filter, best: &mut best });
        best
    }

    /// [`nearest`](Self::nearest), by looking at every point.
    pub fn scan(self, index: &Index, query: &Query, filter: Filter, bound: f32) -> Nearest {
        let mut best = Nearest { point: None, cost: bound.min(f32::MAX) };
        self.0.run(false, Scan(Descend { index, query, filter, best: &mut best }));
        best
    }

    /// [`blend`](Self::blend), a part at a time. It takes the weight of the earlier parts, whose sum is in `out`,
    /// and returns it with this part's added.
    #[inline]
    pub fn blend_part(
        self,
        layout: &Layout,
        sources: &[Source],
        earlier: f32,
        last: bool,
        out: &mut [Row],
    ) -> f32 {
        let total = earlier + total_weight(sources);
        if total > 0.0 {
            let lanes = layout.joints().min(self.1.into());
            let pass = Blend { layout, lanes, sources, share: 1.0 / total, earlier, last, out };
            self.0.run(false, pass);
        } else {
            out[..layout.rows()].copy_from_slice(layout.rest());
        }
        total
    }

    fn overlay_in_model<const ADDITIVE: bool>(
        self,
        layout: &Layout,
        base: &mut [Row],
        top: &[Row],
        mask: Option<&Mask>,
        weight: f32,
    ) {
        let weight = saturate(weight);
        if weight > 0.0 {
            self.0
                .run(layout.scaled(), ModelOverlay::<ADDITIVE> { layout, base, top, mask, weight });
        }
    }

    #[inline]
    fn overlay<const ADDITIVE: bool>(
        self,
        layout: &Layout,
        base: &mut [Row],
        source: &Source,
        mask: Option<&Mask>,
        weight: f32,
    ) {
        let (lanes, weight) = (layout.joints().min(self.1.into()), saturate(weight));
        if source.weight > 0.0 && weight > 0.0 {
            let solid_from = mask.map_or(0, |mask| mask.solid_from.into());
            let covered = if weight == 1.0 { solid_from } else { usize::MAX };
            let pass = Overlay::<ADDITIVE> { layout, lanes, base, source, mask, weight, covered };
            self.0.run(false, pass);
        }
    }
}
