//! The passes as a caller sees them: each checks its buffers and weights, then runs at the chosen width.

use crate::lanes::Width;
use crate::mask::saturate;
use crate::passes::{Blend, LocalTransforms, ModelMatrices, Overlay, Palette};
use crate::source::total_weight;
use crate::{Binding, Layout, Mask, Matrix, Row, Source, Transform};

/// How many sources [`Kernels::blend_all`] gathers for each pass.
const PART: usize = 8;

/// The passes, at one vector width. Widths agree to within rounding, not bit for bit.
///
/// # Panics
/// A pass panics if a pose or an output is too short for the layout. What lies past the needed length is left
/// alone. Clips and masks must be made for the same skeleton: any other gives a panic or a wrong pose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernels(Width);

impl Kernels {
    /// The widest that this CPU has.
    pub fn best() -> Self {
        Self(Width::available().next().unwrap_or(Width::Narrow))
    }

    /// Every width that this CPU has, widest first.
    pub fn available() -> Vec<Self> {
        Width::available().map(Self).collect()
    }

    /// `"AVX-512"`, `"AVX2"` or `"128-bit"`.
    pub fn name(self) -> &'static str {
        self.0.name()
    }

    /// Writes the weighted mean of `sources`, which are all full poses or all additive ones. Each rotation joins the
    /// sum of those before it the short way, and the sum is normalised once. With no weight at all, this writes the
    /// rest pose.
    pub fn blend(self, layout: &Layout, sources: &[Source], out: &mut [Row]) {
        self.finish_blend(layout, sources, false, total_weight(sources), out);
    }

    /// [`blend`](Self::blend), for more sources than the caller has room to list.
    pub fn blend_all<'a>(
        self,
        layout: &Layout,
        sources: impl IntoIterator<Item = Source<'a>>,
        out: &mut [Row],
    ) {
        let mut part = [Source::NONE; PART];
        let (mut count, mut resume, mut total) = (0, false, 0.0);
        for source in sources {
            if count == PART {
                self.continue_blend(layout, &part, resume, out);
                (count, resume) = (0, true);
            }
            part[count] = source;
            count += 1;
            total += source.weight;
        }
        self.finish_blend(layout, &part[..count], resume, total, out);
    }

    /// Moves each joint of `base` towards the blend of `sources`, by `weight` times its weight in `mask`. `weight`
    /// is clamped to 0..=1. If it is NaN, or the sources have no weight, nothing changes.
    pub fn layer(
        self,
        layout: &Layout,
        base: &mut [Row],
        sources: &[Source],
        mask: Option<&Mask>,
        weight: f32,
    ) {
        self.overlay::<false>(layout, base, sources, mask, weight);
    }

    /// Applies the blend of additive `sources` to `base`: rotations become `base * delta`, positions add and scales
    /// multiply. Each delta is first moved from the identity by its weight, as in [`layer`](Self::layer).
    pub fn add(
        self,
        layout: &Layout,
        base: &mut [Row],
        sources: &[Source],
        mask: Option<&Mask>,
        weight: f32,
    ) {
        self.overlay::<true>(layout, base, sources, mask, weight);
    }

    /// Writes each joint's matrix in model space, as the full product of its ancestors' and its own. This is fastest
    /// when `out` starts on a multiple of 64 bytes.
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

    fn continue_blend(self, layout: &Layout, sources: &[Source], resume: bool, out: &mut [Row]) {
        self.0.run(layout.scaled(), Blend { layout, sources, resume, total: None, out });
    }

    fn finish_blend(
        self,
        layout: &Layout,
        sources: &[Source],
        resume: bool,
        total: f32,
        out: &mut [Row],
    ) {
        if total > 0.0 {
            self.0.run(layout.scaled(), Blend { layout, sources, resume, total: Some(total), out });
        } else {
            out[..layout.rows()].copy_from_slice(layout.rest());
        }
    }

    fn overlay<const ADDITIVE: bool>(
        self,
        layout: &Layout,
        base: &mut [Row],
        sources: &[Source],
        mask: Option<&Mask>,
        weight: f32,
    ) {
        let (total, weight) = (total_weight(sources), saturate(weight));
        if total > 0.0 && weight > 0.0 {
            let pass = Overlay::<ADDITIVE> { layout, base, sources, total, mask, weight };
            self.0.run(layout.scaled(), pass);
        }
    }
}
