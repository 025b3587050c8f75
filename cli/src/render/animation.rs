//! Writes frames as a looping GIF. They share one palette, so that colours do not flicker.

use std::collections::BTreeMap;
use std::io::{self, Write};

use color_quant::NeuQuant;

use super::film::Film;
use super::image::{Image, Pixel};
use crate::output::SOFTWARE;

/// The index that leaves a pixel as the picture before had it. Those below it are colours.
const UNCHANGED: u8 = 255;

/// How many frames the palette is learnt from.
const SAMPLED_FRAMES: usize = 6;

/// In hundredths of a second. Viewers take a shorter delay to mean a tenth of a second.
const SHORTEST_DELAY: u16 = 2;

/// `duration` is that of the whole loop, in seconds.
pub fn write(film: &Film, duration: f64, out: &mut dyn Write) -> io::Result<()> {
    let count = film.frames.len();
    let mut palette =
        Palette::learn((0..count).step_by(count.div_ceil(SAMPLED_FRAMES)).map(|i| film.draw(i)));
    let (width, height) = film.size();
    let (width, height) = (width as u16, height as u16);
    let mut encoder = gif::Encoder::new(out, width, height, &palette.network.color_map_rgb())
        .map_err(io::Error::other)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
    encoder
        .write_raw_extension(gif::Extension::Comment.into(), &[SOFTWARE.as_bytes()])
        .map_err(io::Error::other)?;

    // Each delay is the difference of two rounded times, so that the rounding does not add up.
    let clock = |index: usize| {
        let time =
            film.frames.get(index).map_or(duration, |frame| frame.time - film.frames[0].time);
        (time * 100.0).round()
    };
    let mut shown = vec![UNCHANGED; usize::from(width) * usize::from(height)];
    for index in 0..count {
        let changes = film.draw(index).cells.into_iter().zip(&mut shown).map(|(pixel, shown)| {
            let color = palette.index(pixel);
            if std::mem::replace(shown, color) == color { UNCHANGED } else { color }
        });
        let frame = gif::Frame {
            width,
            height,
            delay: ((clock(index + 1) - clock(index)) as u16).max(SHORTEST_DELAY),
            dispose: gif::DisposalMethod::Keep,
            transparent: (index > 0).then_some(UNCHANGED),
            buffer: changes.collect(),
            ..gif::Frame::default()
        };
        encoder.write_frame(&frame).map_err(io::Error::other)?;
    }
    encoder.into_inner().map(drop).map_err(io::Error::other)
}

struct Palette {
    network: NeuQuant,
    /// For each 24-bit colour, one more than its index, or zero until it is met.
    known: Vec<u8>,
}

impl Palette {
    fn learn(images: impl Iterator<Item = Image>) -> Self {
        let mut counts: BTreeMap<Pixel, usize> = BTreeMap::new();
        for image in images {
            for run in image.cells.chunk_by(|a, b| a == b) {
                *counts.entry(run[0]).or_default() += run.len();
            }
        }
        // Square roots, or the background would take the colours that small details need.
        let lesson: Vec<[u8; 4]> = (counts.into_iter())
            .flat_map(|([r, g, b], count)| std::iter::repeat_n([r, g, b, 255], count.isqrt()))
            .collect();
        // The network needs many samples to settle, however small the pictures.
        let lesson = lesson.repeat(50_000_usize.div_ceil(lesson.len()));
        let network = NeuQuant::new(1, UNCHANGED.into(), lesson.as_flattened());
        Self { network, known: vec![0; 1 << 24] }
    }

    fn index(&mut self, [r, g, b]: Pixel) -> u8 {
        let known = &mut self.known[u32::from_be_bytes([0, r, g, b]) as usize];
        if *known == 0 {
            *known = self.network.index_of(&[r, g, b, 255]) as u8 + 1;
        }
        *known - 1
    }
}
