//! Makes a root's path from that of the hips, by averaging out what repeats with each stride.

use std::f64::consts::FRAC_PI_2;

use glam::DVec3;

use super::travel::{Stride, locate, turned};

/// In seconds: about one stride, which is what an average spans.
const WINDOW: f64 = 1.0;
/// The samples in one window.
const TAPS: usize = 32;
/// In seconds. A loop no longer than this is one stride, and is averaged whole.
const LONGEST_STRIDE: f64 = 2.0;
/// A loop that turns less than this in a lap is meant to be straight.
const STRAIGHT: f64 = 10_f64.to_radians();
/// The most that is left in the pose, so that the root keeps up with a sharp turn. Sway is in legs.
const MOST_TWIST: f64 = 20_f64.to_radians();
const MOST_SWAY: f64 = 0.2;
/// In legs a second. Slower than this, the path has no clear direction.
const CREEP: f64 = 0.2;

/// For each of `times`, the place of a root under `hips`.
pub(super) fn steady(times: &[f64], hips: &[Stride], leg: f64, loops: bool) -> Vec<Stride> {
    let (first, last, duration) = (hips[0], hips[hips.len() - 1], times[times.len() - 1]);
    if duration == 0.0 {
        return hips.to_vec();
    }
    let one_stride = loops && duration <= LONGEST_STRIDE;
    let steps =
        if one_stride { TAPS } else { TAPS.max((duration / WINDOW * TAPS as f64) as usize) };
    let straight = loops && (last.yaw - first.yaw).abs() < STRAIGHT;
    let turn = if straight { 0.0 } else { last.yaw - first.yaw };
    let lap = Stride::new(last.offset() - turned(first.offset(), turn), turn);

    let sample = |step: isize| {
        let (before, after, share) = locate(times, duration * step as f64 / steps as f64);
        hips[before].lerp(hips[after], share)
    };
    // Past its ends a loop goes on. Any other path is reflected through them, which pins them.
    let extended = |step: isize| {
        let steps = steps as isize;
        let (laps, step) = (step.div_euclid(steps), step.rem_euclid(steps));
        if loops {
            return flat(lap.repeated(laps as f64).then(sample(step)));
        }
        let (start, whole) = (flat(first), flat(last) - flat(first));
        match laps % 2 {
            0 => flat(sample(step)) + whole * laps as f64,
            _ => 2.0 * start - flat(sample(steps - step)) + whole * (laps + 1) as f64,
        }
    };
    let margin = 2 * TAPS as isize;
    let raw: Vec<DVec3> = (-margin..=steps as isize + margin).map(extended).collect();
    let once = average(&average(&raw));
    let twice = average(&average(&once));
    // An average cuts the corners of a curve; a second one tells by how much.
    let path: Vec<DVec3> =
        once[TAPS..].iter().zip(twice).map(|(a, b)| (2.0 * *a - b).with_y(a.y)).collect();

    let place = |(time, hips): (&f64, &Stride)| {
        let at = time / duration * steps as f64;
        let step = (at as usize).min(steps - 1);
        let change = path[step + 1] - path[step];
        let mut root = path[step] + change * (at - step as f64);
        if !one_stride {
            // Only what is across the path is sway: starts and stops stay as sharp as they were.
            let velocity = change.with_y(0.0) * (steps as f64 / duration);
            let left_over = flat(*hips) - root;
            let creep = CREEP * leg;
            let along =
                velocity * left_over.dot(velocity) / (velocity.length_squared() + creep * creep);
            let sway = (left_over - along).with_y(0.0).clamp_length_max(MOST_SWAY * leg);
            root = flat(*hips) - sway.with_y(left_over.y.clamp(-MOST_TWIST, MOST_TWIST));
        }
        Stride::new(root.with_y(hips.position[1]), root.y)
    };
    let mut places: Vec<Stride> = times.iter().zip(hips).map(place).collect();
    if straight && lap.offset().length() > MOST_SWAY * leg {
        square_up(&mut places, lap.offset());
    }
    places
}

/// A place as one vector, with its yaw where its height was.
fn flat(place: Stride) -> DVec3 {
    place.offset().with_y(place.yaw)
}

/// The mean over each window, so a window fewer than `values`.
fn average(values: &[DVec3]) -> Vec<DVec3> {
    let mean =
        |run: &[DVec3]| (run.iter().sum::<DVec3>() - (run[0] + run[TAPS]) / 2.0) / TAPS as f64;
    values.windows(TAPS + 1).map(mean).collect()
}

/// No one holds their hips quite square. Turns a loop that goes nearly ahead, back or sideways
/// until it does so exactly.
fn square_up(places: &mut [Stride], direction: DVec3) {
    let bearing = libm::atan2(direction.x, direction.z) - places[0].yaw;
    let askew = bearing - FRAC_PI_2 * libm::round(bearing / FRAC_PI_2);
    if askew.abs() < STRAIGHT {
        places.iter_mut().for_each(|place| place.yaw += askew);
    }
}
