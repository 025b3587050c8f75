//! Decodes a PNG file of any colour type to 8-bit RGBA.

use std::io::Cursor;

use png::{Decoder, DecodingError, Transformations};

use crate::import::{Budget, Cause};

/// The most that deflate can shrink anything.
const BEST_COMPRESSION: u64 = 1032;

pub(super) struct Picture {
    /// Neither is zero.
    pub size: [u32; 2],
    pub pixels: Vec<[u8; 4]>,
}

pub(super) fn decode(bytes: &[u8], budget: &mut Budget) -> Result<Picture, Cause> {
    if !bytes.starts_with(b"\x89PNG") {
        return Err(Cause::Invalid("the file is not a PNG picture".to_owned()));
    }
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::normalize_to_color8());
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);

    let header = decoder.read_header_info().map_err(explain)?;
    let size @ [width, height] = [header.width, header.height];
    let count = u64::from(width) * u64::from(height);
    let stored = count.saturating_mul(header.bits_per_pixel() as u64) / 8;
    if stored > bytes.len() as u64 * BEST_COMPRESSION {
        let problem =
            format!("the file is truncated: it is too short for {width} by {height} pixels");
        return Err(Cause::Invalid(problem));
    }
    budget.reserve(count.saturating_mul(4))?;

    let mut reader = decoder.read_info().map_err(explain)?;
    let mut pixels = vec![[0; 4]; count as usize];
    let frame = reader.next_frame(pixels.as_flattened_mut()).map_err(explain)?;
    if [frame.width, frame.height] != size {
        return Err(Cause::Invalid("the picture's first frame does not fill it".to_owned()));
    }
    // Widened in place from the end, which overwrites only what has been read.
    let samples = frame.color_type.samples();
    for index in (0..pixels.len()).rev() {
        pixels[index] = match pixels.as_flattened()[index * samples..][..samples] {
            [grey] => [grey, grey, grey, u8::MAX],
            [grey, alpha] => [grey, grey, grey, alpha],
            [red, green, blue] => [red, green, blue, u8::MAX],
            _ => break,
        };
    }
    Ok(Picture { size, pixels })
}

fn explain(error: DecodingError) -> Cause {
    Cause::Invalid(match error {
        DecodingError::IoError(_) => "the file is truncated".to_owned(),
        _ => format!("the file is not a valid PNG picture: {error}"),
    })
}
