//! Four lanes on any CPU: glam's `Vec4` is SSE2, NEON, WebAssembly's vectors or plain floats.

use glam::{Mat4, Vec4};

use super::{Lanes, Pass, window};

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
    fn stream(self, to: &mut crate::Row, index: usize) {
        super::stream_quad(&mut to.0.as_chunks_mut().0[index], self.to_array());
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
    fn min(self, other: Self) -> Self {
        self.if_less(other, self, other)
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        other.if_less(self, self, other)
    }

    #[inline(always)]
    fn at_most(self, other: Self) -> u32 {
        self.cmple(other).bitmask()
    }

    #[inline(always)]
    fn bits(self, first: u32, count: u32) -> Self {
        ((self.as_ivec4() >> first) & ((1 << count) - 1)).as_vec4()
    }

    #[inline(always)]
    fn top_halves(self) -> Self {
        Vec4::from_array(bytemuck::cast((self.as_ivec4() << 16u32).to_array()))
    }

    #[inline(always)]
    fn unpack(self, bytes: &[u8], at: &mut usize) -> Self {
        let (window, mut bit) = (window(bytes, *at), *at % 8);
        let mut fields = self.as_ivec4().to_array();
        for field in &mut fields {
            let (width, word) = (*field & 31, &window[bit / 8..][..4]);
            let word = u32::from_le_bytes([word[0], word[1], word[2], word[3]]);
            let mask = (1u32 << width) - 1;
            *field = (2 * ((word >> (bit % 8)) & mask)).wrapping_sub(mask) as i32;
            bit += width as usize;
        }
        *at = *at / 8 * 8 + bit;
        glam::IVec4::from_array(fields).as_vec4()
    }

    #[inline(always)]
    fn repeat(quad: &[f32; 4]) -> Self {
        Vec4::from_array(*quad)
    }

    #[inline(always)]
    fn last(floats: &[f32; 16]) -> Self {
        Vec4::from_slice(&floats[12..])
    }

    #[inline(always)]
    fn across_quads(self, lane: usize) -> Self {
        Vec4::splat(self.to_array()[lane])
    }

    #[inline(always)]
    fn by_quad(vectors: [Self; 4]) -> [Self; 4] {
        vectors
    }

    #[inline(always)]
    fn transpose([x, y, z, w]: [Self; 4]) -> [Self; 4] {
        let matrix = Mat4::from_cols(x, y, z, w).transpose();
        [matrix.x_axis, matrix.y_axis, matrix.z_axis, matrix.w_axis]
    }
}
