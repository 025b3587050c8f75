//! Eight lanes with AVX2 and sixteen with AVX-512.

use std::arch::x86_64::*;
use std::ops::{Add, Div, Mul, Sub};

use super::{Lanes, Pass, Quad, window};
use crate::Row;

/// Proof that this CPU has AVX2 and FMA, and AVX-512 too if the field says so.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Extension {
    avx512: bool,
}

impl Extension {
    pub fn available() -> impl Iterator<Item = Self> {
        let avx2 = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
        let avx512 = avx2 && is_x86_feature_detected!("avx512f");
        let found =
            [avx512.then_some(Self { avx512: true }), avx2.then_some(Self { avx512: false })];
        found.into_iter().flatten()
    }

    #[inline]
    pub fn lanes(self) -> usize {
        if self.avx512 { Avx512::WIDTH } else { Avx2::WIDTH }
    }

    pub fn name(self) -> &'static str {
        if self.avx512 { "AVX-512" } else { "AVX2" }
    }

    #[inline(always)]
    pub fn run<const SCALED: bool>(self, pass: impl Pass) {
        // SAFETY: only `available` makes an `Extension`, after detecting these features.
        unsafe { if self.avx512 { run_avx512::<SCALED>(pass) } else { run_avx2::<SCALED>(pass) } }
    }
}

#[inline(always)]
pub fn prefetch<T>(place: &T) {
    // SAFETY: every x86-64 has the instruction, and it neither reads nor faults.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(place).cast()) }
}

/// Into the second cache, from any address.
#[inline(always)]
pub fn prefetch_far<T>(place: *const T) {
    // SAFETY: as above.
    unsafe { _mm_prefetch::<_MM_HINT_T1>(place.cast()) }
}

/// As [`Lanes::stream`].
#[inline(always)]
pub fn stream_quad(to: &mut Quad, quad: Quad) {
    if !std::ptr::from_mut(to).cast::<__m128>().is_aligned() {
        return *to = quad;
    }
    // SAFETY: the place is four floats and is aligned, and its outlet fences before it is touched again.
    unsafe { _mm_stream_ps(to.as_mut_ptr(), _mm_loadu_ps(quad.as_ptr())) }
}

/// Waits for what has been streamed.
pub fn fence() {
    // SAFETY: every x86-64 has the instruction.
    unsafe { _mm_sfence() }
}

#[target_feature(enable = "avx512f,avx2,fma")]
fn run_avx512<const SCALED: bool>(pass: impl Pass) {
    pass.run::<Avx512, SCALED>();
}

#[target_feature(enable = "avx2,fma")]
fn run_avx2<const SCALED: bool>(pass: impl Pass) {
    pass.run::<Avx2, SCALED>();
}

/// Keeps the compiler from merging a shuffle across quads into each of the cheap ones that follow it.
#[inline]
#[target_feature(enable = "avx512f")]
fn opaque(mut vector: __m512) -> __m512 {
    // SAFETY: it is no instruction at all.
    unsafe {
        std::arch::asm!("/* {0} */", inout(zmm_reg) vector, options(pure, nomem, nostack, preserves_flags))
    };
    vector
}

#[derive(Clone, Copy)]
struct Avx512(__m512);

#[derive(Clone, Copy)]
struct Avx2(__m256);

/// Defines methods of a vector type whose bodies call its intrinsics.
macro_rules! intrinsics {
    ($(fn $name:ident($($parameters:tt)*) $(-> $result:ty)? $body:block)*) => {$(
        #[inline(always)]
        fn $name($($parameters)*) $(-> $result)? {
            // SAFETY: the type is private, and is used only under its `run_` function, so the CPU has its
            // instructions. Each pointer comes from a slice or an array of at least the length that is accessed.
            unsafe { $body }
        }
    )*};
}

macro_rules! operators {
    ($vector:ident: $($operator:ident $method:ident $intrinsic:ident),*) => {$(
        impl $operator for $vector {
            type Output = Self;
            intrinsics! {
                fn $method(self, other: Self) -> Self { Self($intrinsic(self.0, other.0)) }
            }
        }
    )*};
}

operators!(Avx512: Add add _mm512_add_ps, Sub sub _mm512_sub_ps, Mul mul _mm512_mul_ps, Div div _mm512_div_ps);
operators!(Avx2: Add add _mm256_add_ps, Sub sub _mm256_sub_ps, Mul mul _mm256_mul_ps, Div div _mm256_div_ps);

impl Lanes for Avx512 {
    const WIDTH: usize = 16;

    intrinsics! {
        fn splat(value: f32) -> Self {
            Self(_mm512_set1_ps(value))
        }
        fn load(from: &[f32]) -> Self {
            Self(_mm512_loadu_ps(from[..16].as_ptr()))
        }
        fn load_integers(from: &[i16]) -> Self {
            let integers = _mm256_loadu_si256(from[..16].as_ptr().cast());
            Self(_mm512_cvtepi32_ps(_mm512_cvtepi16_epi32(integers)))
        }
        fn store(self, to: &mut [f32]) {
            _mm512_storeu_ps(to[..16].as_mut_ptr(), self.0)
        }
        fn stream(self, to: &mut Row, index: usize) {
            _mm512_stream_ps(to.0.as_chunks_mut::<16>().0[index].as_mut_ptr(), self.0)
        }
        fn mul_add(self, factor: Self, term: Self) -> Self {
            Self(_mm512_fmadd_ps(self.0, factor.0, term.0))
        }
        fn sqrt(self) -> Self {
            Self(_mm512_sqrt_ps(self.0))
        }
        fn inverse_sqrt(self) -> Self {
            let guess = _mm512_rsqrt14_ps(self.0);
            let error = _mm512_fnmadd_ps(_mm512_mul_ps(self.0, guess), guess, _mm512_set1_ps(1.0));
            Self(_mm512_fmadd_ps(_mm512_mul_ps(guess, _mm512_set1_ps(0.5)), error, guess))
        }
        fn times_sign(self, other: Self) -> Self {
            let sign = _mm512_and_si512(_mm512_castps_si512(other.0), _mm512_set1_epi32(i32::MIN));
            Self(_mm512_castsi512_ps(_mm512_xor_si512(_mm512_castps_si512(self.0), sign)))
        }
        fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self {
            let less = _mm512_cmp_ps_mask::<_CMP_LT_OQ>(self.0, other.0);
            Self(_mm512_mask_blend_ps(less, otherwise.0, then.0))
        }
        fn min(self, other: Self) -> Self {
            Self(_mm512_min_ps(self.0, other.0))
        }
        fn max(self, other: Self) -> Self {
            Self(_mm512_max_ps(self.0, other.0))
        }
        fn at_most(self, other: Self) -> u32 {
            _mm512_cmp_ps_mask::<_CMP_LE_OQ>(self.0, other.0).into()
        }
        fn bits(self, first: u32, count: u32) -> Self {
            let shifted = _mm512_srlv_epi32(_mm512_cvttps_epi32(self.0), _mm512_set1_epi32(first as i32));
            Self(_mm512_cvtepi32_ps(_mm512_and_si512(shifted, _mm512_set1_epi32((1 << count) - 1))))
        }
        fn top_halves(self) -> Self {
            Self(_mm512_castsi512_ps(_mm512_slli_epi32::<16>(_mm512_cvttps_epi32(self.0))))
        }
        fn unpack(self, bytes: &[u8], at: &mut usize) -> Self {
            let (widths, one) = (_mm512_cvttps_epi32(self.0), _mm512_set1_epi32(1));
            let zero = _mm512_setzero_si512();
            let ends = _mm512_add_epi32(widths, _mm512_alignr_epi32::<15>(widths, zero));
            let ends = _mm512_add_epi32(ends, _mm512_alignr_epi32::<14>(ends, zero));
            let ends = _mm512_add_epi32(ends, _mm512_alignr_epi32::<12>(ends, zero));
            let ends = _mm512_add_epi32(ends, _mm512_alignr_epi32::<8>(ends, zero));
            let total = _mm_extract_epi32::<3>(_mm512_extracti32x4_epi32::<3>(ends));
            let starts = _mm512_add_epi32(_mm512_sub_epi32(ends, widths), _mm512_set1_epi32((*at % 8) as i32));
            let words = _mm512_loadu_si512(window(bytes, *at).as_ptr().cast());
            *at += total as usize;
            let (word, shift) = (_mm512_srli_epi32::<5>(starts), _mm512_and_si512(starts, _mm512_set1_epi32(31)));
            let low = _mm512_srlv_epi32(_mm512_permutexvar_epi32(word, words), shift);
            let high = _mm512_permutexvar_epi32(_mm512_add_epi32(word, one), words);
            let high = _mm512_sllv_epi32(high, _mm512_sub_epi32(_mm512_set1_epi32(32), shift));
            let mask = _mm512_sub_epi32(_mm512_sllv_epi32(one, widths), one);
            let field = _mm512_and_si512(_mm512_or_si512(low, high), mask);
            Self(_mm512_cvtepi32_ps(_mm512_sub_epi32(_mm512_add_epi32(field, field), mask)))
        }
        fn repeat(quad: &[f32; 4]) -> Self {
            Self(_mm512_broadcast_f32x4(_mm_loadu_ps(quad.as_ptr())))
        }
        fn last(floats: &[f32; 16]) -> Self {
            Self(_mm512_maskz_broadcast_f32x4(0xf000, _mm_loadu_ps(floats[12..].as_ptr())))
        }
        fn across_quads(self, lane: usize) -> Self {
            Self(match lane {
                0 => _mm512_permute_ps::<0x00>(self.0),
                1 => _mm512_permute_ps::<0x55>(self.0),
                2 => _mm512_permute_ps::<0xaa>(self.0),
                _ => _mm512_permute_ps::<0xff>(self.0),
            })
        }
        fn by_quad(vectors: [Self; 4]) -> [Self; 4] {
            let [Self(a), Self(b), Self(c), Self(d)] = vectors;
            let (ab_low, ab_high) = (_mm512_shuffle_f32x4::<0x44>(a, b), _mm512_shuffle_f32x4::<0xee>(a, b));
            let (cd_low, cd_high) = (_mm512_shuffle_f32x4::<0x44>(c, d), _mm512_shuffle_f32x4::<0xee>(c, d));
            [
                Self(opaque(_mm512_shuffle_f32x4::<0x88>(ab_low, cd_low))),
                Self(opaque(_mm512_shuffle_f32x4::<0xdd>(ab_low, cd_low))),
                Self(opaque(_mm512_shuffle_f32x4::<0x88>(ab_high, cd_high))),
                Self(opaque(_mm512_shuffle_f32x4::<0xdd>(ab_high, cd_high))),
            ]
        }
        fn transpose(rows: [Self; 4]) -> [Self; 4] {
            let [Self(x), Self(y), Self(z), Self(w)] = rows;
            let (xy_low, xy_high) = (_mm512_unpacklo_ps(x, y), _mm512_unpackhi_ps(x, y));
            let (zw_low, zw_high) = (_mm512_unpacklo_ps(z, w), _mm512_unpackhi_ps(z, w));
            [
                Self(_mm512_shuffle_ps::<0x44>(xy_low, zw_low)),
                Self(_mm512_shuffle_ps::<0xee>(xy_low, zw_low)),
                Self(_mm512_shuffle_ps::<0x44>(xy_high, zw_high)),
                Self(_mm512_shuffle_ps::<0xee>(xy_high, zw_high)),
            ]
        }
    }
}

impl Lanes for Avx2 {
    const WIDTH: usize = 8;

    intrinsics! {
        fn splat(value: f32) -> Self {
            Self(_mm256_set1_ps(value))
        }
        fn load(from: &[f32]) -> Self {
            Self(_mm256_loadu_ps(from[..8].as_ptr()))
        }
        fn load_integers(from: &[i16]) -> Self {
            let integers = _mm_loadu_si128(from[..8].as_ptr().cast());
            Self(_mm256_cvtepi32_ps(_mm256_cvtepi16_epi32(integers)))
        }
        fn store(self, to: &mut [f32]) {
            _mm256_storeu_ps(to[..8].as_mut_ptr(), self.0)
        }
        fn stream(self, to: &mut Row, index: usize) {
            _mm256_stream_ps(to.0.as_chunks_mut::<8>().0[index].as_mut_ptr(), self.0)
        }
        fn mul_add(self, factor: Self, term: Self) -> Self {
            Self(_mm256_fmadd_ps(self.0, factor.0, term.0))
        }
        fn sqrt(self) -> Self {
            Self(_mm256_sqrt_ps(self.0))
        }
        fn times_sign(self, other: Self) -> Self {
            Self(_mm256_xor_ps(self.0, _mm256_and_ps(other.0, _mm256_set1_ps(-0.0))))
        }
        fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self {
            let less = _mm256_cmp_ps::<_CMP_LT_OQ>(self.0, other.0);
            Self(_mm256_blendv_ps(otherwise.0, then.0, less))
        }
        fn min(self, other: Self) -> Self {
            Self(_mm256_min_ps(self.0, other.0))
        }
        fn max(self, other: Self) -> Self {
            Self(_mm256_max_ps(self.0, other.0))
        }
        fn at_most(self, other: Self) -> u32 {
            _mm256_movemask_ps(_mm256_cmp_ps::<_CMP_LE_OQ>(self.0, other.0)) as u32
        }
        fn bits(self, first: u32, count: u32) -> Self {
            let shifted = _mm256_srlv_epi32(_mm256_cvttps_epi32(self.0), _mm256_set1_epi32(first as i32));
            Self(_mm256_cvtepi32_ps(_mm256_and_si256(shifted, _mm256_set1_epi32((1 << count) - 1))))
        }
        fn top_halves(self) -> Self {
            Self(_mm256_castsi256_ps(_mm256_slli_epi32::<16>(_mm256_cvttps_epi32(self.0))))
        }
        fn unpack(self, bytes: &[u8], at: &mut usize) -> Self {
            let (widths, one) = (_mm256_cvttps_epi32(self.0), _mm256_set1_epi32(1));
            let ends = _mm256_add_epi32(widths, _mm256_slli_si256::<4>(widths));
            let ends = _mm256_add_epi32(ends, _mm256_slli_si256::<8>(ends));
            let carry = _mm256_shuffle_epi32::<0xff>(ends);
            let ends = _mm256_add_epi32(ends, _mm256_permute2x128_si256::<0x08>(carry, carry));
            let total = _mm256_extract_epi32::<7>(ends);
            let starts = _mm256_add_epi32(_mm256_sub_epi32(ends, widths), _mm256_set1_epi32((*at % 8) as i32));
            let words = _mm256_loadu_si256(window(bytes, *at).as_ptr().cast());
            *at += total as usize;
            let (word, shift) = (_mm256_srli_epi32::<5>(starts), _mm256_and_si256(starts, _mm256_set1_epi32(31)));
            let low = _mm256_srlv_epi32(_mm256_permutevar8x32_epi32(words, word), shift);
            let high = _mm256_permutevar8x32_epi32(words, _mm256_add_epi32(word, one));
            let high = _mm256_sllv_epi32(high, _mm256_sub_epi32(_mm256_set1_epi32(32), shift));
            let mask = _mm256_sub_epi32(_mm256_sllv_epi32(one, widths), one);
            let field = _mm256_and_si256(_mm256_or_si256(low, high), mask);
            Self(_mm256_cvtepi32_ps(_mm256_sub_epi32(_mm256_add_epi32(field, field), mask)))
        }
        fn repeat(quad: &[f32; 4]) -> Self {
            let quad = _mm_loadu_ps(quad.as_ptr());
            Self(_mm256_set_m128(quad, quad))
        }
        fn last(floats: &[f32; 16]) -> Self {
            Self(_mm256_blend_ps::<0xf0>(_mm256_setzero_ps(), _mm256_loadu_ps(floats[8..].as_ptr())))
        }
        fn across_quads(self, lane: usize) -> Self {
            Self(match lane {
                0 => _mm256_permute_ps::<0x00>(self.0),
                1 => _mm256_permute_ps::<0x55>(self.0),
                2 => _mm256_permute_ps::<0xaa>(self.0),
                _ => _mm256_permute_ps::<0xff>(self.0),
            })
        }
        fn by_quad(vectors: [Self; 4]) -> [Self; 4] {
            let [Self(a), Self(b), Self(c), Self(d)] = vectors;
            [
                Self(_mm256_permute2f128_ps::<0x20>(a, b)),
                Self(_mm256_permute2f128_ps::<0x20>(c, d)),
                Self(_mm256_permute2f128_ps::<0x31>(a, b)),
                Self(_mm256_permute2f128_ps::<0x31>(c, d)),
            ]
        }
        fn transpose(rows: [Self; 4]) -> [Self; 4] {
            let [Self(x), Self(y), Self(z), Self(w)] = rows;
            let (xy_low, xy_high) = (_mm256_unpacklo_ps(x, y), _mm256_unpackhi_ps(x, y));
            let (zw_low, zw_high) = (_mm256_unpacklo_ps(z, w), _mm256_unpackhi_ps(z, w));
            [
                Self(_mm256_shuffle_ps::<0x44>(xy_low, zw_low)),
                Self(_mm256_shuffle_ps::<0xee>(xy_low, zw_low)),
                Self(_mm256_shuffle_ps::<0x44>(xy_high, zw_high)),
                Self(_mm256_shuffle_ps::<0xee>(xy_high, zw_high)),
            ]
        }
    }
}
