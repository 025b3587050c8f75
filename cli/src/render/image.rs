//! Pictures, and the way from light to their bytes.

use std::io::{self, Write};
use std::sync::LazyLock;

use glam::Vec3;

use super::raster::Grid;
use crate::output::SOFTWARE;

/// In sRGB.
pub type Pixel = [u8; 3];
pub type Image = Grid<Pixel>;

/// What shows between pictures that lie side by side.
pub const DIVIDER: Pixel = [104, 114, 130];

/// Enough that every byte is reached, even among the darkest.
const LEVELS: usize = 4096;

static SRGB: LazyLock<[u8; LEVELS]> = LazyLock::new(|| {
    std::array::from_fn(|level| {
        let light = level as f32 / (LEVELS - 1) as f32;
        let coded =
            if light < 0.003_130_8 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
        (coded * 255.0).round() as u8
    })
});

/// From linear RGB. What is out of range is clipped, and NaN is black.
pub fn pixel(light: Vec3) -> Pixel {
    let table = &*SRGB;
    let level = |light: f32| table[((light * (LEVELS - 1) as f32 + 0.5) as usize).min(LEVELS - 1)];
    [level(light.x), level(light.y), level(light.z)]
}

impl Image {
    /// Copies a picture in, but for its first column and row, which are left as dividers except at
    /// this one's edge.
    pub fn paste(&mut self, picture: &Self, left: usize, top: usize) {
        let (skip_x, skip_y) = (usize::from(left > 0), usize::from(top > 0));
        for (y, row) in picture.cells.chunks(picture.width).enumerate().skip(skip_y) {
            let start = (top + y) * self.width + left;
            self.cells[start + skip_x..start + picture.width].copy_from_slice(&row[skip_x..]);
        }
    }

    pub fn write_png(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut encoder = png::Encoder::new(out, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        encoder.add_text_chunk("Software".into(), SOFTWARE.into())?;
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.cells.as_flattened())?;
        Ok(writer.finish()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn light_is_coded_as_srgb() {
        assert_eq!(pixel(Vec3::new(0.0, 0.18, 1.0)), [0, 118, 255]);
        assert_eq!(pixel(Vec3::new(-1.0, f32::NAN, 9.0)), [0, 0, 255]);
    }
}
