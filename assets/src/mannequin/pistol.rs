//! Aiming and reloading a pistol, which is in the right hand.

use glam::{DVec3, dvec3};

use super::bake::bake_frames;
use super::body::Body;
use super::ease::{ease_in, ease_out, hump, keys, smooth, wave};
use super::figure::{Figure, LEFT, RIGHT};
use super::stance::{Arm, Foot, Stance, hand};
use crate::Clip;

/// A pistol held along +Z at chin height, the left hand cupping the right. The arms ride on the
/// chest, so the hands never part.
pub fn aim(body: &Body, t: f64) -> Stance {
    let still = Stance::standing(body);
    let grip = dvec3(0.0, 0.33, 0.89) * (body.upperarm + body.lowerarm);
    let hold = |from_grip: DVec3, fingers, curl| Arm {
        wrist: grip + from_grip * body.hand,
        elbow: dvec3(0.6, -1.0, 0.0),
        hand: hand(fingers, DVec3::NEG_X),
        shrug: 4.0,
        reach: 14.0,
        curl,
    };
    let mut arms = still.arms;
    arms[RIGHT] = hold(dvec3(0.2, 0.0, 0.0), dvec3(0.0, 0.14, 1.0), [0.55, 0.0, 0.85, 0.9, 0.9]);
    arms[LEFT] =
        hold(dvec3(0.25, -0.08, 0.0), dvec3(-0.05, -0.08, 1.0), [0.3, 0.62, 0.62, 0.62, 0.62]);
    Stance {
        pelvis: dvec3(0.003 * wave(t, 0.25), -0.045 + 0.002 * wave(t, 0.5), -0.01) * body.leg(),
        hips: dvec3(5.0, -10.0, 0.0),
        chest: dvec3(8.0 - 0.7 * wave(t, 0.5), 0.4 * wave(t, 0.25), 0.0),
        head: dvec3(5.0 - 0.4 * wave(t, 0.55), 0.0, 3.0),
        arms,
        feet: [Foot::flat(0.8 * body.hips, 0.13, 2.0), Foot::flat(-0.95 * body.hips, -0.17, -28.0)],
        ..still
    }
}

/// The pistol is drawn in and canted, while the left hand takes a magazine from the belt and drives
/// it home. The hips and legs hold the aim's first frame.
pub fn reload(figure: &Figure) -> Clip {
    let body = &figure.body;
    let aim = aim(body, 0.0);
    let length = body.upperarm + body.lowerarm;

    let drawn_in = Arm {
        wrist: dvec3(0.2, -0.04, 0.58) * length,
        elbow: dvec3(0.5, -1.0, -0.2),
        hand: hand(dvec3(-0.35, 0.6, 0.8), dvec3(-1.0, 0.35, -0.5)),
        shrug: 1.0,
        reach: 6.0,
        ..aim.arms[RIGHT]
    };
    let jolted = Arm { wrist: drawn_in.wrist + dvec3(0.01, 0.04, 0.0) * length, ..drawn_in };
    let right = [
        (11.0, drawn_in, smooth as _),
        (36.0, drawn_in, smooth as _),
        (38.0, jolted, ease_out as _),
        (42.0, drawn_in, smooth as _),
        (53.0, aim.arms[RIGHT], smooth as _),
    ];

    let at_belt = Arm {
        wrist: dvec3(0.5, -0.56, 0.0) * length,
        elbow: dvec3(0.7, 0.0, -1.0),
        hand: hand(dvec3(0.0, -1.0, 0.3), dvec3(-1.0, 0.0, -0.3)),
        shrug: 0.0,
        reach: -4.0,
        curl: [0.15, 0.15, 0.2, 0.25, 0.3],
    };
    let gripping = Arm {
        wrist: at_belt.wrist + dvec3(0.0, -0.03, 0.0) * length,
        curl: [0.6, 0.4, 0.65, 0.75, 0.8],
        ..at_belt
    };
    let lined_up = Arm {
        wrist: dvec3(0.05, -0.24, 0.6) * length,
        elbow: dvec3(0.7, -1.0, -0.2),
        hand: hand(dvec3(-0.6, 0.3, 0.75), dvec3(-0.3, 1.0, -0.3)),
        reach: 8.0,
        ..gripping
    };
    let home = Arm {
        wrist: lined_up.wrist + dvec3(-0.04, 0.13, 0.0) * length,
        curl: [0.3, 0.25, 0.3, 0.35, 0.4],
        ..lined_up
    };
    let left = [
        (15.0, at_belt, smooth as _),
        (19.0, gripping, smooth as _),
        (32.0, lined_up, smooth as _),
        (37.0, home, ease_in as _),
        (41.0, home, smooth as _),
        (53.0, aim.arms[LEFT], smooth as _),
    ];

    bake_frames(figure, "Reload", 54, |frame| {
        let mut arms = aim.arms;
        arms[RIGHT] = keys(frame, aim.arms[RIGHT], &right);
        arms[LEFT] = keys(frame, aim.arms[LEFT], &left);
        // The left hand comes away sideways, and is brought back in an arc around the belly.
        arms[LEFT].wrist += dvec3(0.14, 0.0, 0.04) * length * hump(frame, [0.0, 8.0, 15.0])
            + dvec3(0.1, 0.0, 0.1) * length * hump(frame, [19.0, 25.0, 32.0]);
        let fetching = hump(frame, [0.0, 17.0, 36.0]);
        let watching = hump(frame, [2.0, 30.0, 54.0]);
        Stance {
            chest: aim.chest + dvec3(2.0, 7.0, -3.0) * fetching,
            head: aim.head + dvec3(17.0, -5.0, -3.0) * watching,
            arms,
            ..aim
        }
    })
}
