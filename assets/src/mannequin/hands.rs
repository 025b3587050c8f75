//! Clips in which the hands must keep to each other, or to a prop. A body of other proportions needs IK to play them.

use glam::{DVec3, dvec3};

use super::body::Body;
use super::ease::{ease_in, ease_out, keys, wave};
use super::stance::{Arm, Stance, hand};

/// The palms meet from 40% of the way through to 53%.
pub fn clap(body: &Body, t: f64) -> Stance {
    let apart =
        keys(t, 1.0, &[(0.4, 0.0, ease_in), (8.0 / 15.0, 0.0, ease_in), (1.0, 1.0, ease_out)]);
    let arm = Arm {
        wrist: dvec3(0.018 + 0.15 * apart, -0.12, 0.33 - 0.03 * apart),
        elbow: dvec3(0.6, -1.0, -0.2),
        hand: hand(dvec3(0.0, 0.6, 0.8), dvec3(-1.0, 0.0, 0.0)),
        shrug: 0.0,
        reach: 6.0,
        curl: [0.1; 5],
    };
    Stance { arms: [arm; 2], ..Stance::standing(body) }
}

/// The left hand is on a guitar's neck, which it raises and lowers, and the right strums twice.
pub fn strum(body: &Body, t: f64) -> Stance {
    let (still, sway) = (Stance::standing(body), wave(t, 0.25));
    let fretting = Arm {
        wrist: dvec3(0.36, -0.27 + 0.02 * sway, 0.16),
        elbow: dvec3(0.2, -1.0, -0.6),
        hand: hand(dvec3(-0.2, 0.4, 1.0), DVec3::Y),
        shrug: 0.0,
        reach: 4.0,
        curl: [0.3, 0.6, 0.6, 0.6, 0.6],
    };
    let strumming = Arm {
        wrist: dvec3(0.15, -0.3 + 0.04 * wave(2.0 * t, 0.0), 0.25),
        elbow: dvec3(1.0, -0.2, -0.2),
        hand: hand(dvec3(-1.0, -0.5, 0.0), DVec3::NEG_Z),
        reach: 10.0,
        ..fretting
    };
    Stance {
        pelvis: still.pelvis + DVec3::X * 0.02 * sway,
        chest: dvec3(3.0, 14.0 * sway, -5.0 * sway),
        head: dvec3(14.0, 20.0, 0.0),
        arms: [fretting, strumming],
        ..still
    }
}
