//! Jumping, falling and landing. The root stays still, because the game carries the character
//! through the air.

use glam::{DVec3, dvec3};

use super::bake::{bake_frames, channel};
use super::body::Body;
use super::clips::idle;
use super::ease::{Mix, ease_in, ease_out, hump, keys, smooth, wave};
use super::figure::{Figure, LEFT, OUTWARD, RIGHT};
use super::stance::{Arm, Foot, Stance};
use crate::{Clip, Track};

/// The swing, spread and bend of an arm; see [`Arm::hanging`]. Arms are eased by their angles, so
/// that the hands move in arcs.
const HANGING: DVec3 = dvec3(-4.0, 10.0, 18.0);
const BALANCING: DVec3 = dvec3(18.0, 46.0, 48.0);

fn arm(body: &Body, angles: DVec3) -> Arm {
    Arm::hanging(body, angles.x, angles.y, angles.z)
}

/// How far the arms follow a clip's own swing, and not the poses that it joins.
fn own_arms(frame: f64, end: f64) -> f64 {
    keys(frame, 0.0, &[(4.0, 1.0, smooth), (end - 7.0, 1.0, smooth), (end, 0.0, smooth)])
}

/// The left knee is drawn up, and the limbs paddle slowly for balance.
pub fn fall(body: &Body, t: f64) -> Stance {
    let still = Stance::standing(body);
    let paddle = |lag: f64| wave(t - lag, 0.25);
    let foot = |side: usize, at: DVec3, pitch: f64| {
        let out = OUTWARD[side];
        let circle = dvec3(0.0, 0.02 * paddle(0.85), 0.045 * paddle(0.0));
        Foot {
            at: still.feet[side].at + (at + circle * out) * body.leg(),
            pitch: pitch - 5.0 * out * paddle(0.08),
            flex: 0.0,
            ..still.feet[side]
        }
    };
    Stance {
        pelvis: DVec3::ZERO,
        hips: dvec3(2.0, -4.0 - 2.0 * paddle(0.0), 1.0),
        chest: dvec3(8.0 + wave(t, 0.5), 3.0 + 2.5 * paddle(0.05), 1.5 * paddle(0.2)),
        head: dvec3(13.0 + wave(t, 0.6), paddle(0.12), 0.0),
        arms: OUTWARD.map(|out| {
            let circle = dvec3(-9.0 * paddle(0.05), 5.0 * paddle(0.3), -6.0 * paddle(0.15));
            Arm { shrug: 6.0, ..arm(body, BALANCING + circle * out) }
        }),
        feet: [foot(LEFT, dvec3(0.0, 0.13, 0.1), 24.0), foot(RIGHT, dvec3(0.0, 0.04, -0.1), 44.0)],
        ..still
    }
}

/// A quick dip and a drive off both feet, from the idle's first frame to the fall's.
pub fn jump(figure: &Figure) -> Clip {
    const FRAMES: u32 = 20;
    const LOWEST: f64 = 4.0;
    const TAKE_OFF: f64 = 9.0;
    let (body, end) = (&figure.body, f64::from(FRAMES));
    let (from, to) = (idle(body, 0.0), fall(body, 0.0));
    let pelvis = [
        (LOWEST, dvec3(0.0, -0.13, -0.04) * body.leg(), smooth as _),
        (TAKE_OFF + 2.0, dvec3(0.0, 0.125, 0.07) * body.leg(), smooth as _),
        (end, to.pelvis, smooth as _),
    ];
    let swing = [
        (LOWEST, dvec3(-34.0, 14.0, 24.0), smooth as _),
        (TAKE_OFF + 3.0, dvec3(52.0, 22.0, 68.0), smooth as _),
        (end, BALANCING, smooth as _),
    ];
    bake_frames(figure, "Jump", FRAMES, |frame| {
        let stance = from.mix(to, keys(frame, 0.0, &[(TAKE_OFF, 0.0, smooth), (end, 1.0, smooth)]));
        let fold = hump(frame, [0.0, LOWEST + 0.5, TAKE_OFF + 2.0]);
        let swung = arm(body, keys(frame, HANGING, &swing));
        let feet = [LEFT, RIGHT].map(|side| {
            let flat = from.feet[side];
            let pushing = Foot { pitch: 46.0, ..flat };
            let trailing =
                Foot { at: flat.at + dvec3(0.0, 0.02, -0.02), pitch: 46.0, flex: 0.0, ..flat };
            let way = [
                (LOWEST + 0.5, flat, smooth as _),
                (TAKE_OFF, pushing, ease_in as _),
                (TAKE_OFF + 2.0, trailing, ease_out as _),
                (end, to.feet[side], smooth as _),
            ];
            keys(frame, flat, &way)
        });
        Stance {
            pelvis: keys(frame, from.pelvis, &pelvis),
            hips: stance.hips + DVec3::X * 17.0 * fold,
            chest: stance.chest + DVec3::X * 25.0 * fold,
            head: stance.head + DVec3::X * 8.0 * fold,
            arms: stance.arms.mix([swung; 2], own_arms(frame, end)),
            feet,
            ..stance
        }
    })
}

/// The toes reach for the floor and the knees take the weight, from the fall's first frame to the
/// idle's.
pub fn land(figure: &Figure) -> Clip {
    const FRAMES: u32 = 24;
    const TOUCH: f64 = 3.0;
    const LOWEST: f64 = 9.0;
    let (body, end) = (&figure.body, f64::from(FRAMES));
    let (from, to) = (fall(body, 0.0), idle(body, 0.0));
    let pelvis = [
        (TOUCH, dvec3(0.0, -0.035, 0.0) * body.leg(), ease_in as _),
        (LOWEST, dvec3(0.0, -0.22, -0.07) * body.leg(), ease_out as _),
        (end, to.pelvis, smooth as _),
    ];
    let swing = [(LOWEST + 2.0, dvec3(30.0, 18.0, 42.0), smooth as _), (end, HANGING, smooth as _)];
    bake_frames(figure, "Land", FRAMES, |frame| {
        let stance = from.mix(to, keys(frame, 0.0, &[(end - 4.0, 1.0, smooth)]));
        let fold = |lag: f64| hump(frame, [1.0 + lag, LOWEST + lag, end]);
        let swung = arm(body, keys(frame, BALANCING, &swing));
        let feet = [LEFT, RIGHT].map(|side| {
            let flat = to.feet[side];
            let touching = Foot { pitch: 22.0, ..flat };
            let way = [(TOUCH, touching, smooth as _), (TOUCH + 3.0, flat, ease_out as _)];
            keys(frame, from.feet[side], &way)
        });
        Stance {
            pelvis: keys(frame, from.pelvis, &pelvis),
            hips: stance.hips + DVec3::X * 20.0 * fold(0.0),
            chest: stance.chest + DVec3::X * 27.0 * fold(1.0),
            head: stance.head + DVec3::X * 12.0 * fold(2.5),
            arms: stance.arms.mix([swung; 2], own_arms(frame, end)),
            feet,
            ..stance
        }
    })
}

/// The same landing, in which the spine is squashed to three quarters of its length.
pub fn land_hard(figure: &Figure) -> Clip {
    let mut clip = Clip { name: "LandHard".into(), ..land(figure) };
    let is_spine =
        |track: &&mut Track| figure.spine.contains(&track.joint) || track.joint == figure.neck;
    for track in clip.tracks.iter_mut().filter(is_spine) {
        let rest = figure.offset(track.joint);
        let squashed = |frame: u32| rest * (1.0 - 0.25 * hump(frame.into(), [3.0, 9.0, 20.0]));
        let positions = (0..=24).map(|frame| squashed(frame).as_vec3().into());
        track.position = channel(positions.collect(), rest.as_vec3().into());
    }
    clip
}
