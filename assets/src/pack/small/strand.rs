//! Rounds one strand of numbers, in each of the ways that the format allows.

use posec_kernels::coded::{CHUNK, Grain, SPAN, Strand, WIDTHS, bases, chunks};

/// The frames that are decided together.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Bases,
    Chunk(usize),
}

pub(super) struct Signal {
    pub strand: Strand,
    /// By frame, up to the last base, which repeats the last frame if it lies past it.
    values: Vec<f32>,
    pub decoded: Vec<f32>,
    frames: usize,
}

impl Signal {
    pub fn new(mut values: Vec<f32>) -> Self {
        let frames = values.len();
        values.resize((bases(frames) - 1) * SPAN + 1, values[frames - 1]);
        let (grains, fields) = (vec![Grain::default(); chunks(frames)], vec![0; values.len()]);
        Self {
            strand: Strand { grains, fields, ..Strand::default() },
            decoded: values.clone(),
            values,
            frames,
        }
    }

    /// Puts the sixteen steps that a chunk can have around the one that suits a price.
    pub fn centre_steps(&mut self, weight: f32) {
        // Where halving a step saves as much in error as it costs in bits.
        let half_step = (1.5 / std::f32::consts::LN_2 / weight).sqrt();
        let finest = (half_step / 4.0).max(1e-12).min(1e12);
        self.strand.finest = f32::from_bits(finest.to_bits() >> 20 << 20);
    }

    /// The bits and the squared error of each choice.
    pub fn costs(&mut self, part: Part) -> Vec<(f32, f32)> {
        let choices = if matches!(part, Part::Bases) { 25 } else { 16 };
        (0..choices).map(|choice| self.round(part, choice)).collect()
    }

    pub fn store(&mut self, part: Part, choice: usize) {
        self.round(part, choice as u8);
    }

    fn round(&mut self, part: Part, choice: u8) -> (f32, f32) {
        match part {
            Part::Bases => self.round_bases(choice),
            Part::Chunk(chunk) => self.round_chunk(chunk, choice),
        }
    }

    fn round_bases(&mut self, width: u8) -> (f32, f32) {
        let values = self.values.iter().step_by(SPAN);
        let (low, high) =
            values.fold((f32::MAX, f32::MIN), |(low, high), &it| (low.min(it), high.max(it)));
        let half_step = ((high - low) / (2u32 << width) as f32).max(1e-12);
        self.strand.half_step = f32::from_bits(half_step.to_bits().next_multiple_of(1 << 16));
        (self.strand.offset, self.strand.width) = (low / 2.0 + high / 2.0, width);
        let frames = (0..self.values.len()).step_by(SPAN);
        frames.clone().for_each(|frame| self.decoded[frame] = self.strand.offset);
        self.add_fields(frames, width, self.strand.half_step)
    }

    fn round_chunk(&mut self, chunk: usize, coarseness: u8) -> (f32, f32) {
        let half_step = self.strand.half_step_at(coarseness);
        let (start, end) = (chunk * CHUNK, ((chunk + 1) * CHUNK).min(self.values.len()));
        let (mut codes, mut cost) = ([0; 3], (0.0, 0.0));
        for (code, reach) in codes.iter_mut().zip([4, 2, 1]) {
            let mut widest = 0f32;
            for frame in (start + reach..end).step_by(2 * reach) {
                self.decoded[frame] =
                    (self.decoded[frame - reach] + self.decoded[frame + reach]) / 2.0;
                if frame < self.frames {
                    widest = widest.max((self.values[frame] - self.decoded[frame]).abs());
                }
            }
            let is_short = |&&width: &&u8| (1 << width) as f32 * half_step < widest;
            *code = WIDTHS[..15].iter().take_while(is_short).count() as u8;
            let frames = (start + reach..end.min(self.frames)).step_by(2 * reach);
            let (bits, error) = self.add_fields(frames, WIDTHS[usize::from(*code)], half_step);
            cost = (cost.0 + bits, cost.1 + error);
        }
        self.strand.grains[chunk] = Grain { codes, coarseness };
        cost
    }

    /// Stores how far some frames are from what is decoded of them so far.
    fn add_fields(
        &mut self,
        frames: impl Iterator<Item = usize>,
        width: u8,
        half_step: f32,
    ) -> (f32, f32) {
        let (most, per_step) = ((1i32 << width) - 1, 0.5 / f64::from(half_step));
        let (mut bits, mut error) = (0.0, 0.0);
        for frame in frames {
            let left = f64::from(self.values[frame] - self.decoded[frame]);
            let field = ((left * per_step + f64::from(most + 1) / 2.0) as i32).clamp(0, most);
            self.strand.fields[frame] = field as u32;
            self.decoded[frame] += (2 * field - most) as f32 * half_step;
            bits += f32::from(width);
            error += (self.values[frame] - self.decoded[frame]).powi(2);
        }
        (bits, error)
    }
}
