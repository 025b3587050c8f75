//! The vector operations that the passes are written over, and the choice of their width at run time.
//!
//! The wide vector types are private to this module, which hands them to a [`Pass`] only on a CPU that has their
//! instructions. Everything that touches a vector is `#[inline(always)]` and free of closures, so that it is compiled
//! inside the function that enables those instructions.

mod narrow;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod x86;

use std::ops::{Add, Div, Mul, Sub};

/// How many bytes one vector may read.
pub(crate) const SLACK: usize = 64;

/// The bytes from a bit on. A bit past the end reads the last ones.
#[inline(always)]
fn window(bytes: &[u8], bit: usize) -> &[u8] {
    &bytes[(bit / 8).min(bytes.len() - SLACK)..][..SLACK]
}

/// A vector of floats, made of one or more *quads* of four lanes.
pub(crate) trait Lanes:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    const WIDTH: usize;
    const QUADS: usize = Self::WIDTH / 4;

    fn splat(value: f32) -> Self;
    /// Reads the start of the slice.
    fn load(from: &[f32]) -> Self;
    /// Converts the start of the slice.
    fn load_integers(from: &[i16]) -> Self;
    /// Writes the start of the slice.
    fn store(self, to: &mut [f32]);

    /// Writes the vector at a multiple of its width in a row, past the caches. Only an [`Outlet`](crate::Outlet)'s rows may be
    /// written so, as it calls [`fence`] before anything can read them.
    fn stream(self, to: &mut crate::Row, index: usize);

    /// `self * factor + term`, fused where that is faster.
    fn mul_add(self, factor: Self, term: Self) -> Self;
    /// `self * factor - term`, likewise.
    #[inline(always)]
    fn mul_sub(self, factor: Self, term: Self) -> Self {
        self.mul_add(factor, Self::splat(-0.0) - term)
    }
    /// `term - self * factor`, likewise.
    #[inline(always)]
    fn sub_from(self, factor: Self, term: Self) -> Self {
        (Self::splat(-0.0) - self).mul_add(factor, term)
    }
    fn sqrt(self) -> Self;
    /// To within rounding, for a normal number.
    #[inline(always)]
    fn inverse_sqrt(self) -> Self {
        Self::splat(1.0) / self.sqrt()
    }
    /// Negates the lanes in which `other` has its sign bit set.
    fn times_sign(self, other: Self) -> Self;
    /// `then` in the lanes where `self < other`, and `otherwise` in the rest.
    fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self;
    /// These two give `other` where either is NaN.
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    /// A bit for each lane in which `self <= other`.
    fn at_most(self, other: Self) -> u32;

    /// Of each lane's whole number, `count` bits from `first` up.
    fn bits(self, first: u32, count: u32) -> Self;
    /// The floats whose top sixteen bits are each lane's whole number.
    fn top_halves(self) -> Self;
    /// Reads a field of each lane's width, up to 24 bits, from bit `at` on, and moves `at` past them. A field of
    /// `w` bits that holds `n` gives `2n - (2^w - 1)`. There must be [`SLACK`] bytes after the last field.
    fn unpack(self, bytes: &[u8], at: &mut usize) -> Self;

    /// `quad` in every quad.
    fn repeat(quad: &[f32; 4]) -> Self;
    /// The last four floats in the last quad, and zero in the others.
    fn last(floats: &[f32; 16]) -> Self;
    /// Fills each quad with one of its own four lanes.
    fn across_quads(self, lane: usize) -> Self;
    /// The same quads in another order: the first of each vector, then the second of each, and so on.
    fn by_quad(vectors: [Self; 4]) -> [Self; 4];
    /// Transposes the quads of the first [`QUADS`](Self::QUADS) vectors.
    #[inline(always)]
    fn transpose_quads(vectors: [Self; 4]) -> [Self; 4] {
        let turned = Self::by_quad(vectors);
        if Self::QUADS == 2 { [turned[0], turned[2], turned[1], turned[3]] } else { turned }
    }
    /// Transposes the 4×4 matrix that the vectors hold in each quad.
    fn transpose(rows: [Self; 4]) -> [Self; 4];
}

/// Starts to bring some memory into the cache, and does not wait for them. It does nothing except on x86-64.
#[inline]
pub fn prefetch<T>(items: &[T]) {
    #[cfg(target_arch = "x86_64")]
    items.iter().step_by((64 / size_of::<T>()).max(1)).for_each(x86::prefetch);
    #[cfg(not(target_arch = "x86_64"))]
    let _ = items;
}

pub(crate) type Quad = [f32; 4];

#[cfg(target_arch = "x86_64")]
pub(crate) use x86::{fence, prefetch_far, stream_quad};

#[cfg(not(target_arch = "x86_64"))]
pub(crate) fn stream_quad(to: &mut Quad, quad: Quad) {
    *to = quad;
}

#[cfg(not(target_arch = "x86_64"))]
pub(crate) fn fence() {}

#[cfg(not(target_arch = "x86_64"))]
pub(crate) fn prefetch_far<T>(_: *const T) {}

/// Work that can be done at any width.
pub(crate) trait Pass {
    /// Unless `SCALED`, every scale is one and poses hold none.
    fn run<V: Lanes, const SCALED: bool>(self);
}

/// A width that this CPU has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Width {
    Narrow,
    #[cfg(target_arch = "x86_64")]
    Wide(x86::Extension),
}

impl Width {
    /// Widest first.
    pub fn available() -> impl Iterator<Item = Self> {
        #[cfg(target_arch = "x86_64")]
        let wide = x86::Extension::available().map(Self::Wide);
        #[cfg(not(target_arch = "x86_64"))]
        let wide = std::iter::empty();
        wide.chain([Self::Narrow])
    }

    #[inline]
    pub fn lanes(self) -> usize {
        match self {
            Self::Narrow => 4,
            #[cfg(target_arch = "x86_64")]
            Self::Wide(extension) => extension.lanes(),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Narrow => "128-bit",
            #[cfg(target_arch = "x86_64")]
            Self::Wide(extension) => extension.name(),
        }
    }

    #[inline(always)]
    pub fn run(self, scaled: bool, pass: impl Pass) {
        match (self, scaled) {
            (Self::Narrow, false) => narrow::run::<false>(pass),
            (Self::Narrow, true) => narrow::run::<true>(pass),
            #[cfg(target_arch = "x86_64")]
            (Self::Wide(extension), false) => extension.run::<false>(pass),
            #[cfg(target_arch = "x86_64")]
            (Self::Wide(extension), true) => extension.run::<true>(pass),
        }
    }
}
