//! How far each body can turn: as far as such a joint usually does, and as far as the clips take it. Angles here are in degrees.

use glam::{DQuat, DVec3};
use posec_package::ragdoll::{BodyEdit, Limits};

use super::axes::{Axes, side};
use super::layout::{Layout, Role};
use super::poses::Poses;

type Ranges = [[f64; 2]; 3];

/// Left beyond the furthest frame, for what lies between frames.
const MARGIN: f64 = 2.0;
/// Less than this past a limit is rounding.
const ROUNDING: f64 = 0.6;
/// The least bend, and the most swing either way, that a few frames can give a knee.
const KNEE: (f64, f64) = (-2.0, 60.0);
/// A twist that has this much range has no limit.
const WHOLE_TURN: f64 = 320.0;
const ROUNDS: usize = 4;
/// A hinge that is this far past straight in this share of the frames, and seldom bent its own way, folds the other way.
const REVERSED: (f64, f64) = (20.0, 0.25);

/// The twist, bend and swing of a joint that no clip moves. A swing is towards the character's side, or upwards for an arm.
fn usual(role: Role, is_biped: bool) -> Ranges {
    let even = |most: f64| [-most, most];
    match role {
        Role::Hips => [[0.0; 2]; 3],
        Role::Spine if is_biped => [even(20.0), [-15.0, 30.0], even(15.0)],
        Role::Spine => [even(12.0), even(15.0), even(20.0)],
        Role::Neck => [even(20.0), even(30.0), even(30.0)],
        Role::Head => [even(50.0), even(40.0), even(30.0)],
        Role::Tail => [even(10.0), even(40.0), even(40.0)],
        Role::UpperArm => [even(60.0), [-40.0, 120.0], [-95.0, 70.0]],
        Role::Forearm => [[0.0; 2], [0.0, 140.0], [0.0; 2]],
        Role::Hand => [even(40.0), even(35.0), even(45.0)],
        Role::Thigh => [even(30.0), [-20.0, 100.0], [-15.0, 40.0]],
        Role::Calf => [[0.0; 2], [0.0, 135.0], [0.0; 2]],
        Role::Foot => [even(15.0), [-40.0, 25.0], even(15.0)],
        Role::UpperLeg => [even(10.0), even(50.0), [-10.0, 25.0]],
        Role::LowerLeg => [[0.0; 2], [0.0, 120.0], [0.0; 2]],
        Role::Paw => [[0.0; 2], even(40.0), [0.0; 2]],
        Role::Other => [even(20.0), even(40.0), even(40.0)],
    }
}

pub(super) fn limits(
    layout: &Layout,
    index: usize,
    axes: &Axes,
    poses: &Poses,
    edit: &BodyEdit,
) -> Limits {
    let segment = &layout.segments[index];
    let parent = segment.parent.unwrap_or(index);
    let rest = |body: usize| layout.places[layout.segments[body].joint.index()].rotation;
    let in_parent = (rest(parent).conjugate() * axes.zero).normalize();
    let in_body = (rest(index).conjugate() * axes.own).normalize();
    let with = |ranges: Ranges| Limits {
        in_parent: in_parent.as_quat().to_array(),
        in_body: in_body.as_quat().to_array(),
        ranges: [0, 1, 2]
            .map(|axis| edit.ranges[axis].unwrap_or(ranges[axis].map(|it| it.to_radians() as f32))),
    };

    let mut ranges = usual(segment.role, layout.is_biped);
    let outward = match segment.role {
        Role::UpperArm => DVec3::Y,
        _ => layout.left * side(layout, segment),
    };
    if (axes.zero * DVec3::Y).dot(outward) < 0.0 {
        ranges[2] = reversed(ranges[2]);
    }
    if segment.parent.is_none() {
        return with(ranges);
    }

    let turn = |pose: &[crate::retarget::Place]| {
        (pose[parent].rotation * in_parent).conjugate() * pose[index].rotation * in_body
    };
    let turns: Vec<DQuat> = poses.iter().map(turn).filter(|turn| turn.is_finite()).collect();
    let measured = |ranges: Ranges| -> Vec<[f64; 3]> {
        let limits = with(ranges);
        turns.iter().map(|&it| limits.angles_of(it).map(|it| f64::from(it).to_degrees())).collect()
    };

    let angles = measured(ranges);
    let mut bounds = [[-180.0_f64, 180.0]; 3];
    if matches!(segment.role, Role::Forearm | Role::Calf | Role::LowerLeg) {
        // A limb may have a kink at rest.
        for (axis, rest) in angles.first().into_iter().flat_map(|rest| [(0, rest[0]), (2, rest[2])])
        {
            ranges[axis] = [libm::round(rest) + 0.0; 2];
        }
        let share = |sign: f64| {
            angles.iter().filter(|it| sign * it[1] > REVERSED.0).count() as f64
                / angles.len() as f64
        };
        if share(-1.0) > REVERSED.1 && share(-1.0) > 4.0 * share(1.0) {
            ranges[1] = reversed(ranges[1]);
        } else if segment.role != Role::Forearm && share(-1.0) <= REVERSED.1 {
            // A clip that breaks a knee still plays, since an engine widens a limit to admit its goal.
            bounds[1][0] = KNEE.0.min(angles.first().map_or(0.0, |rest| rest[1].floor()));
            bounds[2] = [-KNEE.1, KNEE.1];
        }
    }
    let admitting = |ranges: Ranges, angles: &[[f64; 3]], axis: usize| {
        let range = widened(ranges[axis], angles.iter().map(|it| it[axis]));
        range.map(|end| end.clamp(bounds[axis][0], bounds[axis][1]))
    };

    // The angles depend a little on the middle of the bend's range, and that on the angles. A few rounds settle both.
    ranges[1] = admitting(ranges, &angles, 1);
    let mut angles = measured(ranges);
    for _ in 0..ROUNDS {
        let bend = admitting(ranges, &angles, 1);
        if bend == ranges[1] {
            break;
        }
        ranges[1] = bend;
        angles = measured(ranges);
    }
    // A twist is measured to either side of its middle, and that is still zero here.
    let twist = Some(admitting(ranges, &angles, 0)).filter(|it| it[1] - it[0] < WHOLE_TURN);
    with([twist.unwrap_or(bounds[0]), ranges[1], admitting(ranges, &angles, 2)])
}

fn reversed([least, most]: [f64; 2]) -> [f64; 2] {
    [0.0 - most, 0.0 - least]
}

/// A range of whole degrees that also has some angles in it.
fn widened(range: [f64; 2], angles: impl Iterator<Item = f64>) -> [f64; 2] {
    let [least, most] = angles.fold(range, |[least, most], it| [least.min(it), most.max(it)]);
    [
        if least < range[0] - ROUNDING { (least - MARGIN).floor() } else { range[0] },
        if most > range[1] + ROUNDING { (most + MARGIN).ceil() } else { range[1] },
    ]
}
