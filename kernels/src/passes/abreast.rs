//! Takes several characters to model space at once, a lane each. Its arithmetic is that of the passes for one, so the bits are too.

use super::group::{Group, Place};
use crate::lanes::{Lanes, Pass, Quad, prefetch_far};
use crate::layout::{Channel, LANES, Layout, Row};
use crate::outlet::Palette;
use crate::walk::SLOTS;

/// The first three rows of a matrix.
type Affine<V> = [[V; 4]; 3];

/// Writes matrices of `N` quads: four columns, or three rows. To be written past the caches, each must fill a line.
pub(crate) struct Abreast<'a, const N: usize, const STREAMS: bool> {
    pub layout: &'a Layout,
    /// A pose for each lane, `stride` rows apart. They are used up.
    pub poses: &'a mut [Row],
    pub stride: usize,
    pub palette: Option<&'a Palette>,
    /// `each` matrices for every character.
    pub out: &'a mut [[Quad; N]],
    pub each: u16,
}

impl<const N: usize, const STREAMS: bool> Pass for Abreast<'_, N, STREAMS> {
    #[inline(always)]
    fn run<V: Lanes, const SCALED: bool>(self) {
        let Self { layout, poses, stride, palette, out, each } = self;
        let each = usize::from(each);
        let out = &mut out[..V::WIDTH * each];
        turn_round::<V, SCALED>(layout, poses, stride);
        let (zero, one) = (V::splat(0.0), V::splat(1.0));
        let mut slots =
            [[[one, zero, zero, zero], [zero, one, zero, zero], [zero, zero, one, zero]]; SLOTS];
        let mut bindings = palette.map_or(&[][..], |palette| &palette.in_walk);
        let (mut model, mut follows) = (slots[0], true);
        for step in layout.walk() {
            let lane = usize::from(step.lane);
            let at = Place::of::<V>(lane / V::WIDTH);
            let local = Group::<V, SCALED>::load(layout, &poses[lane % V::WIDTH * stride..], at)
                .matrix_rows();
            if !std::mem::replace(&mut follows, step.children > 0) {
                model = slots[usize::from(step.parent)];
            }
            for row in &mut model {
                let parent = *row;
                for column in 0..4 {
                    let sum = parent[0]
                        .mul_add(local[0][column], if column == 3 { parent[3] } else { zero });
                    row[column] = parent[2]
                        .mul_add(local[2][column], parent[1].mul_add(local[1][column], sum));
                }
            }
            if step.children > 1 {
                slots[usize::from(step.slot)] = model;
            }
            if palette.is_none() {
                write::<V, N, STREAMS>(
                    model,
                    [zero, zero, zero, one],
                    out,
                    layout.links()[lane].joint.into(),
                    each,
                );
            }
            while let [(own, index, bind), rest @ ..] = bindings
                && *own == step.lane
            {
                let (mut skin, mut bottom) = ([[zero; 4]; 3], [zero; 4]);
                for column in 0..4 {
                    for k in 0..4 {
                        for row in 0..3 {
                            skin[row][column] =
                                model[row][k].mul_add(V::splat(bind[column][k]), skin[row][column]);
                        }
                    }
                    bottom[column] = V::splat(bind[column][3] + 0.0);
                }
                write::<V, N, STREAMS>(skin, bottom, out, *index, each);
                bindings = rest;
            }
        }
    }
}

/// In place, so that where a character had a group's lanes, a joint of that group has every character's.
#[inline(always)]
fn turn_round<V: Lanes, const SCALED: bool>(layout: &Layout, poses: &mut [Row], stride: usize) {
    for group in 0..layout.joints().div_ceil(V::WIDTH) {
        let (block, lane) = (group * V::WIDTH / LANES, group * V::WIDTH % LANES);
        for component in 0..if SCALED { 10 } else { 7 } {
            let row = match component {
                ..7 => layout.first_row(block, Channel::Position) + component,
                _ => layout.first_row(block, Channel::Scale) + component - 7,
            };
            // A bound that the compiler can see lets it check the last alone.
            let stride = stride as u32 as usize;
            let rows = &mut poses[row..][..(V::WIDTH - 1) * stride + 1];
            let mut quads = [[V::splat(0.0); 4]; 4];
            for quad in 0..V::QUADS {
                for i in 0..4 {
                    quads[quad][i] = V::load(&rows[(4 * quad + i) * stride].0[lane..]);
                }
                quads[quad] = V::transpose(quads[quad]);
            }
            for i in 0..4 {
                let turned =
                    V::transpose_quads([quads[0][i], quads[1][i], quads[2][i], quads[3][i]]);
                for quad in 0..V::QUADS {
                    turned[quad].store(&mut rows[(4 * quad + i) * stride].0[lane..]);
                }
            }
        }
    }
}

/// Writes one matrix of each character.
#[inline(always)]
fn write<V: Lanes, const N: usize, const STREAMS: bool>(
    [x, y, z]: Affine<V>,
    w: [V; 4],
    out: &mut [[Quad; N]],
    index: usize,
    each: usize,
) {
    let mut quads = [x, y, z, w];
    for i in 0..N {
        quads[i] = V::transpose(if N == 4 { [x[i], y[i], z[i], w[i]] } else { quads[i] });
    }
    let (parts, out) = (4 / V::QUADS, &mut out[index..][..(V::WIDTH - 1) * each + 1]);
    // Written out, so that the vectors stay in registers.
    macro_rules! characters {
        ($($i:literal)*) => {$(
            let matrices = V::by_quad([quads[0][$i], quads[1][$i], quads[2][$i], quads[N - 1][$i]]);
            for quad in 0..V::QUADS {
                put::<V, N, STREAMS>(&matrices[quad * parts..][..parts], &mut out[(4 * quad + $i) * each], V::WIDTH * each);
            }
        )*};
    }
    characters!(0 1 2 3);
}

/// The next pass will write `ahead` matrices on.
#[inline(always)]
fn put<V: Lanes, const N: usize, const STREAMS: bool>(
    parts: &[V],
    matrix: &mut [Quad; N],
    ahead: usize,
) {
    if STREAMS {
        let row = &mut bytemuck::cast_slice_mut::<_, Row>(matrix.as_flattened_mut())[0];
        for part in 0..parts.len() {
            parts[part].stream(row, part);
        }
        return;
    }
    prefetch_far(std::ptr::from_ref(matrix).wrapping_add(ahead));
    let mut floats = [0.0; 16];
    for part in 0..parts.len() {
        parts[part].store(&mut floats[part * V::WIDTH..]);
    }
    matrix.as_flattened_mut().copy_from_slice(&floats[..4 * N]);
}
