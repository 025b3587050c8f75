//! What an encoder has decided about a clip, and the laying out of it.

use super::{CHANNELS, CHUNK, CodedClip, LANE_BITS, SPAN, Shape, WIDTHS, bases, chunks};
use crate::lanes::SLACK;
use crate::layout::LANES;
use crate::{Channel, JointId, Layout, Timing};

#[derive(Clone, Debug, Default)]
pub struct Draft {
    pub additive: bool,
    pub stills: Vec<Still>,
    pub tracks: Vec<Track>,
}

/// A channel that holds one value.
#[derive(Clone, Debug)]
pub struct Still {
    pub joint: JointId,
    pub channel: Channel,
    pub value: [f32; 4],
}

#[derive(Clone, Debug)]
pub struct Track {
    pub joint: JointId,
    pub channel: Channel,
    /// For a rotation, `left` and `right`, each of any length.
    pub frame: [[i16; 4]; 2],
    pub strands: [Strand; 3],
}

/// A field of `w` bits that holds `n` stands for `2n - (2^w - 1)` half steps.
#[derive(Clone, Debug, Default)]
pub struct Strand {
    pub offset: f32,
    /// Half a base's step. The low half of its bits is zero.
    pub half_step: f32,
    /// Of a base.
    pub width: u8,
    /// The least half step of the other frames. Its low twenty bits are zero.
    pub finest: f32,
    /// By chunk.
    pub grains: Vec<Grain>,
    /// By frame, up to the last base.
    pub fields: Vec<u32>,
}

/// How one strand is stored in one chunk.
#[derive(Clone, Copy, Debug, Default)]
pub struct Grain {
    /// Each level's index into [`WIDTHS`].
    pub codes: [u8; 3],
    /// From 0 to 15.
    pub coarseness: u8,
}

impl Strand {
    /// Of the frames that are not bases.
    pub fn half_step_at(&self, coarseness: u8) -> f32 {
        f32::from_bits(self.finest.to_bits() + (u32::from(coarseness) << 21))
    }
}

#[derive(Default)]
struct Bits {
    bytes: Vec<u8>,
    waiting: u64,
    count: u8,
}

impl Bits {
    fn push(&mut self, field: u32, width: u8) {
        self.waiting |= u64::from(field) << self.count;
        self.count += width;
        while self.count >= 8 {
            self.bytes.push(self.waiting as u8);
            (self.waiting, self.count) = (self.waiting >> 8, self.count - 8);
        }
    }

    /// Moves on to a whole byte, and says which.
    fn align(&mut self) -> u32 {
        self.push(0, (8 - self.count) % 8);
        self.bytes.len() as u32
    }
}

impl Draft {
    pub fn finish(&self, layout: &Layout, timing: Timing) -> CodedClip {
        let count = timing.frames();
        let (rotations, vectors): (Vec<_>, Vec<_>) =
            self.tracks.iter().partition(|track| track.channel == Channel::Rotation);
        let strands: Vec<&Strand> = (rotations.chunks(LANES).chain(vectors.chunks(LANES)))
            .flat_map(|block| {
                (0..3).flat_map(move |at| block.iter().map(move |it| &it.strands[at]))
            })
            .collect();

        let mut words: Vec<u32> = strands.iter().map(|it| it.offset.to_bits()).collect();
        words.extend(self.stills.iter().flat_map(|still| still.value.map(f32::to_bits)));
        let mut bits = Bits::default();
        for base in 0..bases(count) {
            strands.iter().for_each(|it| bits.push(it.fields[base * SPAN], it.width));
        }
        for chunk in 0..chunks(count) {
            let width =
                |it: &Strand, level: usize| WIDTHS[usize::from(it.grains[chunk].codes[level])];
            words.push(bits.align());
            words.extend((0..3).map(|level| -> u32 {
                strands.iter().map(|it| u32::from(width(it, level))).sum()
            }));
            for frame in (chunk * CHUNK..count).take(CHUNK).filter(|frame| frame % SPAN != 0) {
                let level = 2 - frame.trailing_zeros() as usize;
                strands.iter().for_each(|it| bits.push(it.fields[frame], width(it, level)));
            }
        }
        bits.align();

        let target = |joint, channel| {
            let index = CHANNELS.iter().take_while(|&&known| known != channel).count();
            layout.lane(joint) | (index as u16) << LANE_BITS
        };
        let mut halves: Vec<u16> =
            self.stills.iter().map(|it| target(it.joint, it.channel)).collect();
        halves.extend(rotations.iter().chain(&vectors).map(|it| target(it.joint, it.channel)));
        for block in rotations.chunks(LANES) {
            for row in 0..8 {
                halves.extend(block.iter().map(|it| it.frame[row / 4][row % 4] as u16));
            }
        }
        halves.extend(strands.iter().map(|it| (it.half_step.to_bits() >> 16) as u16));
        halves.extend(
            strands.iter().map(|it| u16::from(it.width) | (it.finest.to_bits() >> 15) as u16),
        );
        for chunk in 0..chunks(count) {
            halves.extend(strands.iter().map(|it| {
                let Grain { codes: [a, b, c], coarseness } = it.grains[chunk];
                u16::from_le_bytes([a | b << 4, c | coarseness << 4])
            }));
        }
        let rest = [bytemuck::cast_slice(&halves), &bits.bytes[..], &[0; SLACK]].concat();
        words.extend(bytemuck::pod_collect_to_vec::<u8, u32>(&rest));

        let shape = Shape {
            additive: self.additive,
            stills: self.stills.len() as u32,
            rotations: rotations.len() as u32,
            vectors: vectors.len() as u32,
            base_bits: strands.iter().map(|it| u32::from(it.width)).sum(),
        };
        CodedClip { timing, shape, words: words.into() }
    }
}
