//! Four lanes on any CPU: glam's `Vec4` is SSE2, NEON, WebAssembly's vectors or plain floats.

use glam::{Mat4, Vec4};

use super::{Lanes, Pass};

#[inline(never)]
pub(super) fn run<const SCALED: bool>(pass: impl Pass) {
    pass.run::<Vec4, SCALED>();
}

impl Lanes for Vec4 {
    const WIDTH: usize = 4;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Vec4::splat(value)
    }

    #[inline(always)]
    fn load(from: &[f32]) -> Self {
        Vec4::from_slice(from)
    }

    #[inline(always)]
    fn load_integers(from: &[i16]) -> Self {
        let from = &from[..4];
        Vec4::new(from[0].into(), from[1].into(), from[2].into(), from[3].into())
    }

    #[inline(always)]
    fn store(self, to: &mut [f32]) {
        self.write_to_slice(to);
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        self * factor + term
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Vec4::new(self.x.sqrt(), self.y.sqrt(), self.z.sqrt(), self.w.sqrt())
    }

    #[inline(always)]
    fn times_sign(self, other: Self) -> Self {
        self * Vec4::ONE.copysign(other)
    }

    #[inline(always)]
    fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self {
        Vec4::select(self.cmplt(other), then, otherwise)
    }

    #[inline(always)]
    fn repeat(quad: &[f32; 4]) -> Self {
        Vec4::from_array(*quad)
    }

    #[inline(always)]
    fn last(quad: &[f32; 4]) -> Self {
        Vec4::from_array(*quad)
    }

    #[inline(always)]
    fn spread(self, first: usize, _step: usize) -> Self {
        Vec4::splat(self.to_array()[first])
    }

    #[inline(always)]
    fn transpose([x, y, z, w]: [Self; 4]) -> [Self; 4] {
        let matrix = Mat4::from_cols(x, y, z, w).transpose();
        [matrix.x_axis, matrix.y_axis, matrix.z_axis, matrix.w_axis]
    }
}
