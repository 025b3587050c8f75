//! Decodes a moment of a coded clip: a lane for each track, and then each track to its joint.

use super::group::{accumulate, dot, product, times, unit};
use crate::Moment;
use crate::coded::{CHUNK, CodedClip, Parts, SPAN, WIDTHS, bases, target};
use crate::lanes::{Lanes, Pass};
use crate::layout::{Channel, LANES, Layout, Row};

const INDICES: Row = Row([0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.]);

pub(crate) struct Decode<'a> {
    pub layout: &'a Layout,
    pub clip: &'a CodedClip,
    pub moment: Moment,
    pub out: &'a mut [Row],
}

/// The five fields of each strand that make up two neighbouring frames: two bases, then each level.
struct Fields<'a> {
    parts: &'a Parts<'a>,
    /// The chunk's.
    grains: &'a [i16],
    /// The next bit of each.
    cursors: [usize; 5],
    /// Each one's share in each frame.
    shares: [[f32; 5]; 2],
}

impl<'a> Fields<'a> {
    #[inline(always)]
    fn new(clip: &CodedClip, parts: &'a Parts, frames: [usize; 2]) -> Self {
        let (count, from) = (clip.timing().frames(), frames[0]);
        let (base, chunk) = (from / SPAN, (from / CHUNK).min(parts.chunks.len() - 1));
        let [start, first, second, third] = parts.chunks[chunk].map(|word| word as usize);
        let peaks = [base * SPAN, (base + 1) * SPAN, from & !7 | 4, from & !3 | 2, from | 1];
        let mut fields = Self {
            parts,
            grains: &parts.grains[chunk * 3 * clip.shape.tracks()..],
            cursors: [0; 5],
            shares: [[0.0; 5]; 2],
        };
        for (index, reach) in [8.0, 8.0, 4.0, 2.0, 1.0].into_iter().enumerate() {
            let (peak, at) = (peaks[index], peaks[index] % CHUNK);
            fields.cursors[index] = if index < 2 {
                (peak / SPAN).min(bases(count) - 1) * clip.shape.base_bits as usize
            } else {
                8 * start + (at + 3) / 8 * first + (at + 1) / 4 * second + at / 2 * third
            };
            for side in 0..2 {
                let share = 1.0 - frames[side].abs_diff(peak) as u8 as f32 / reach;
                fields.shares[side][index] = if index < 2 || peak < count { share } else { 0.0 };
            }
        }
        fields
    }

    /// The next strands, from `strand` on, in both frames. Lanes from `count` on are zero.
    #[inline(always)]
    fn next<V: Lanes>(&mut self, strand: usize, count: usize) -> [V; 2] {
        let (parts, zero) = (self.parts, V::splat(0.0));
        let (lanes, count) = (V::load(&INDICES.0), V::splat(count as f32));
        let head = lanes.if_less(count, V::load_integers(&parts.heads[strand..]), zero);
        let grain = lanes.if_less(count, V::load_integers(&self.grains[strand..]), zero);
        let step =
            lanes.if_less(count, V::load_integers(&parts.steps[strand..]), zero).top_halves();
        let offset = lanes.if_less(count, V::load(&parts.offsets[strand..]), zero);
        let fine = head.bits(5, 11).mul_add(V::splat(16.0), grain.bits(12, 4) * V::splat(32.0));

        let (mut coarse, mut detail) = ([zero; 2], [zero; 2]);
        for index in 0..2 {
            let field = head.bits(0, 5).unpack(parts.fields, &mut self.cursors[index]);
            let shares = [V::splat(self.shares[0][index]), V::splat(self.shares[1][index])];
            accumulate(&mut coarse, shares, field);
        }
        for index in 2..5 {
            let code = grain.bits(4 * (index as u32 - 2), 4);
            let wide = code.if_less(
                V::splat(15.0),
                V::splat(WIDTHS[14].into()),
                V::splat(WIDTHS[15].into()),
            );
            let field = code
                .if_less(V::splat(14.0), code, wide)
                .unpack(parts.fields, &mut self.cursors[index]);
            let shares = [V::splat(self.shares[0][index]), V::splat(self.shares[1][index])];
            accumulate(&mut detail, shares, field);
        }
        let mut values = times(detail, fine.top_halves());
        accumulate(&mut values, coarse, step);
        [values[0] + offset, values[1] + offset]
    }

    /// The strands of up to sixteen tracks, in both frames.
    #[inline(always)]
    fn block<V: Lanes>(&mut self, first: usize, count: usize, rows: &mut [[Row; 3]; 2]) {
        for row in 0..3 {
            for lane in (0..count).step_by(V::WIDTH) {
                let [from, to] = self.next::<V>(3 * first + row * count + lane, count - lane);
                from.store(&mut rows[0][row].0[lane..]);
                to.store(&mut rows[1][row].0[lane..]);
            }
        }
    }
}

impl Pass for Decode<'_> {
    #[inline(always)]
    fn run<V: Lanes, const SCALED: bool>(self) {
        let Self { layout, clip, moment: (frames, fraction), out } = self;
        out.copy_from_slice(if clip.shape.additive { layout.identity() } else { layout.rest() });
        let Some(parts) = &clip.parts() else { return };
        let (still_targets, targets) = parts.targets.split_at(parts.stills.len());
        for (&word, &value) in still_targets.iter().zip(parts.stills) {
            place(layout, out, word, value);
        }

        let mut fields = Fields::new(clip, parts, frames);
        let (rotations, tracks) = (clip.shape.rotations as usize, clip.shape.tracks());
        let shares = [V::splat(1.0 - fraction), V::splat(fraction)];
        let (mut strands, mut values) = ([[Row::default(); 3]; 2], [Row::default(); 4]);
        let mut first = 0;
        while first < tracks {
            let count = (if first < rotations { rotations } else { tracks } - first).min(LANES);
            fields.block::<V>(first, count, &mut strands);
            for lane in (0..count).step_by(V::WIDTH) {
                let mut sides = [[V::splat(0.0); 4]; 2];
                for side in 0..2 {
                    for row in 0..3 {
                        sides[side][row] = V::load(&strands[side][row].0[lane..]);
                    }
                }
                let value = if first < rotations {
                    rotation(sides, shares, &parts.frames[8 * first + lane..], count)
                } else {
                    let mut sum = times(sides[0], shares[0]);
                    accumulate(&mut sum, sides[1], shares[1]);
                    sum
                };
                for row in 0..4 {
                    value[row].store(&mut values[row].0[lane..]);
                }
            }
            for (lane, &word) in (0..LANES).zip(&targets[first..first + count]) {
                let [x, y, z, w] = &values;
                place(layout, out, word, [x.0[lane], y.0[lane], z.0[lane], w.0[lane]]);
            }
            first += count;
        }
    }
}

/// The normalised lerp of two frames' rotations, from their strands.
#[inline(always)]
fn rotation<V: Lanes>(
    mut sides: [[V; 4]; 2],
    shares: [V; 2],
    frame: &[i16],
    pitch: usize,
) -> [V; 4] {
    let (one, mut lengths) = (V::splat(1.0), shares);
    for side in 0..2 {
        let square = dot(sides[side], sides[side]);
        sides[side] = times(sides[side], V::splat(2.0));
        (sides[side][3], lengths[side]) = (one - square, one + square);
    }
    // Each is multiplied by the other's length, which saves dividing it by its own.
    let mut sum = times(sides[0], shares[0] * lengths[1]);
    accumulate(&mut sum, sides[1], (shares[1] * lengths[0]).times_sign(dot(sides[0], sides[1])));
    let mut turns = [sum; 2];
    for row in 0..8 {
        turns[row / 4][row % 4] = V::load_integers(&frame[row * pitch..]);
    }
    unit(product(product(turns[0], sum), turns[1]))
}

#[inline(always)]
fn place(layout: &Layout, pose: &mut [Row], word: i16, value: [f32; 4]) {
    let (lane, channel) = target(word);
    let rows = &mut pose[layout.first_row(lane / LANES, channel).min(layout.rows())..];
    let lane = lane % LANES;
    // A pose without scale has no rows for it.
    if let [x, y, z, rest @ ..] = rows {
        (x.0[lane], y.0[lane], z.0[lane]) = (value[0], value[1], value[2]);
        if let (Channel::Rotation, [w, ..]) = (channel, rest) {
            w.0[lane] = value[3];
        }
    }
}
