//! A clip as the judge is given it: its joints at some instants, and its travel.

use glam::DVec3;
use posec_package::Travel;

/// How often a clip is sampled each second: at least the first and at most the second, and between those, so as to
/// make about the third in all.
const SAMPLES: [f64; 3] = [120.0, 480.0, 2000.0];
/// The most instants that are added between the keys of a clip, however long it is.
const MOST_ADDED: f64 = 500_000.0;
/// In seconds: how far to one side of a sudden change a clip is looked at.
pub const BESIDE: f64 = 1e-5;

pub struct SampledClip {
    /// Its [`instants`](Self::instants).
    pub times: Vec<f64>,
    /// At each of those, each of [`Legs::joints`](super::Legs::joints) in model space.
    pub poses: Vec<Vec<DVec3>>,
    /// Unless it `moves_root`, this may still be in the joints.
    pub travel: Option<Travel>,
    pub moves_root: bool,
}

impl SampledClip {
    /// The times to sample a clip at, rising from zero to its duration. It changes course at its keys, so they are among them.
    pub fn instants(duration: f64, keys: &[f32]) -> Vec<f64> {
        let rate = (SAMPLES[2] / duration).clamp(SAMPLES[0], SAMPLES[1]).min(MOST_ADDED / duration);
        // A key that is given twice is a step.
        let key = |(index, &time): (usize, &f32)| {
            f64::from(time) - if keys.get(index + 1) == Some(&time) { BESIDE } else { 0.0 }
        };
        let keys = keys.iter().enumerate().map(key).filter(|&time| time < duration - BESIDE / 2.0);
        let mut times = vec![0.0];
        for end in keys.chain([duration]) {
            let start = times[times.len() - 1];
            let parts = ((end - start) * rate - 1e-3).ceil().max(f64::from(end > start));
            times.extend(
                (1..=parts as u32).map(|part| start + (end - start) * f64::from(part) / parts),
            );
        }
        times
    }
}
