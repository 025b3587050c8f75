//! Finds the travel of a clip made in place, from how the ground slides under its planted feet.

use glam::DVec3;

use super::body::Body;
use super::trace::Trace;
use super::travel::Stride;

/// In legs: how far above its lowest a joint may be and still bear weight.
const BEARING_HEIGHT: f64 = 0.03;
/// In legs: a foot that never comes this near to the ground is not walking on it.
const GROUND_REACH: f64 = 0.2;
/// In legs a second. Anything slower is an idle's shuffle.
const LEAST_SPEED: f64 = 0.1;
/// In legs. A clip that covers less stays where it is.
const LEAST_DISTANCE: f64 = 0.25;
/// A gait is steady if, for this share of its time on the ground, it is within this share of one
/// velocity.
const STEADY: (f64, f64) = (0.6, 0.5);
/// The share of that velocity within which a step counts towards its mean.
const CLOSE: f64 = 0.1;

/// The ground's velocity over one step of the trace.
struct Reading {
    step: usize,
    velocity: DVec3,
    seconds: f64,
}

/// The character's place at each instant, if it goes anywhere.
pub(super) fn places(body: &Body, trace: &Trace, loops: bool) -> Option<Vec<Stride>> {
    let readings = readings(body, trace);
    let usual = DVec3::new(median(&readings, |v| v.x)?, 0.0, median(&readings, |v| v.z)?);
    let within = |share: f64| {
        readings.iter().filter(move |at| at.velocity.distance(usual) <= share * usual.length())
    };
    let grounded: f64 = readings.iter().map(|reading| reading.seconds).sum();
    let steady =
        within(STEADY.1).map(|reading| reading.seconds).sum::<f64>() >= STEADY.0 * grounded;

    if steady && usual.length() > LEAST_SPEED * body.leg {
        let (way, seconds) = within(CLOSE).fold((DVec3::ZERO, 0.0), |(way, seconds), reading| {
            (way + reading.velocity * reading.seconds, seconds + reading.seconds)
        });
        let velocity = if seconds > 0.0 { way / seconds } else { usual };
        return Some(trace.times.iter().map(|&time| Stride::new(velocity * time, 0.0)).collect());
    }
    let places = summed(trace, &readings);
    let covered = places[places.len() - 1].offset().length();
    let least = (LEAST_DISTANCE * body.leg).max(if loops {
        LEAST_SPEED * body.leg * trace.duration()
    } else {
        0.0
    });
    (covered > least).then_some(places)
}

/// For each step with a foot on the ground, the reverse of its lowest joint's velocity.
fn readings(body: &Body, trace: &Trace) -> Vec<Reading> {
    let feet = trace.points.iter().filter(|(joint, _)| body.feet.binary_search(joint).is_ok());
    let feet = feet.filter_map(|(joint, path)| {
        let floor = path.iter().map(|point| point.y).fold(f64::MAX, f64::min);
        let standing = body.rest[joint.index()].translation.y.max(0.0);
        (floor < standing + GROUND_REACH * body.leg).then_some((path, floor))
    });
    let feet: Vec<_> = feet.collect();
    let read = |step: usize| {
        let heights =
            feet.iter().map(|(path, floor)| (path[step].y.max(path[step + 1].y) - floor, path));
        let (height, path) = heights.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let seconds = trace.gap(step);
        let velocity = (path[step] - path[step + 1]).with_y(0.0) / seconds;
        (height < BEARING_HEIGHT * body.leg).then_some(Reading { step, velocity, seconds })
    };
    (0..trace.times.len() - 1).filter_map(read).collect()
}

/// The value that `part` of the velocity is below for half of the time.
fn median(readings: &[Reading], part: fn(DVec3) -> f64) -> Option<f64> {
    let mut values: Vec<_> = readings.iter().map(|at| (part(at.velocity), at.seconds)).collect();
    values.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = values.iter().map(|value| value.1).sum::<f64>() / 2.0;
    values.into_iter().find_map(|(value, seconds)| {
        left -= seconds;
        (left <= 0.0).then_some(value)
    })
}

/// Follows the readings one by one, as for a start or a stop. In the air, the velocity goes evenly
/// from that of the take-off to that of the landing.
fn summed(trace: &Trace, readings: &[Reading]) -> Vec<Stride> {
    let mut places = vec![Stride::default()];
    for step in 0..trace.times.len() - 1 {
        let next = readings.partition_point(|reading| reading.step < step);
        let before = &readings[next.saturating_sub(1)];
        let after = &readings[next.min(readings.len() - 1)];
        let [from, now, to] = [before.step, step, after.step].map(|step| trace.times[step]);
        let share = if to > from { (now - from) / (to - from) } else { 0.0 };
        let velocity = before.velocity.lerp(after.velocity, share);
        places.push(Stride::new(places[step].offset() + velocity * trace.gap(step), 0.0));
    }
    places
}
