//! Pictures, and the way from light to their bytes.

use std::sync::LazyLock;

use glam::Vec3;

use super::raster::Grid;

/// In sRGB.
pub type Pixel = [u8; 3];
pub type Image = Grid<Pixel>;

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn light_is_coded_as_srgb() {
        assert_eq!(pixel(Vec3::new(0.0, 0.18, 1.0)), [0, 118, 255]);
        assert_eq!(pixel(Vec3::new(-1.0, f32::NAN, 9.0)), [0, 0, 255]);
    }
}
