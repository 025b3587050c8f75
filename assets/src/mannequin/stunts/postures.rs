//! Loops in which the feet stay where they are, or are in the air, and drawing a weapon.

use glam::{DVec3, dvec3};

use super::super::air::fall;
use super::super::bake::bake;
use super::super::clips::idle;
use super::super::ease::{ease_in, ease_out, smooth, wave};
use super::super::figure::{Figure, LEFT, RIGHT};
use super::super::stance::{Arm, Foot, Stance};
use super::{keyed, reaching};
use crate::Clip;

const INWARD: [f64; 3] = [-1.0, 0.0, 0.0];

pub fn all(figure: &Figure) -> Vec<Clip> {
    let body = &figure.body;
    let still = idle(body, 0.0);
    let breathing = |name: &str, frames: u32, depth: f64, stance: Stance| {
        bake(figure, name, frames, |t| Stance {
            pelvis: stance.pelvis + DVec3::Y * 0.002 * depth * wave(t, 0.5),
            chest: stance.chest - DVec3::X * depth * wave(t, 0.5),
            head: stance.head - DVec3::X * 2.0 * depth * wave(t, 0.6),
            ..stance
        })
    };

    let on_knee = Arm {
        elbow: dvec3(1.0, 0.0, -0.4),
        ..reaching([0.15, -0.26, 0.41], [-0.3, 0.3, 1.0], [0.0, -1.0, 0.0], 0.35)
    };
    let winded = Stance { arms: [on_knee; 2], ..still.bent([-0.13, -0.17], [48.0, 64.0, 52.0]) };
    let ready = [Arm::hanging(body, 26.0, 12.0, 62.0); 2];
    let crouch = Stance { arms: ready, ..still.bent([-0.27, -0.13], [28.0, 34.0, 8.0]) };
    let hurt = still.bent([-0.012, 0.01], [6.0, 17.0, 14.0]).with_arm(
        LEFT,
        Arm {
            elbow: dvec3(1.0, -0.5, 0.0),
            ..reaching([0.04, -0.34, 0.16], [-1.0, 0.0, 0.0], [0.0, 0.0, -1.0], 0.3)
        },
    );

    let rifle = |pitch: f64, right: [f64; 3], left: [f64; 3]| {
        let way = [0.0, pitch, 1.0];
        [
            reaching(left, [-0.6, pitch + 0.2, 0.8], [-0.3, 1.0, 0.0], 0.6),
            reaching(right, way, INWARD, 0.85),
        ]
    };
    let shouldered = rifle(0.0, [0.09, -0.03, 0.22], [-0.01, -0.04, 0.45]);
    let lowered = rifle(-0.45, [0.1, -0.24, 0.17], [0.0, -0.33, 0.36]);
    let aiming = Stance { arms: shouldered, ..still.bent([-0.012, 0.01], [1.0, 0.0, 6.0]) };
    let carrying = Stance { arms: lowered, ..still };
    let kneeling = Stance {
        feet: [Foot::flat(0.14, 0.36, 4.0), Foot { pitch: 62.0, ..Foot::flat(-0.12, -0.52, -4.0) }],
        ..aiming.bent([-0.44, -0.06], [4.0, 0.0, 6.0])
    };
    let behind = Arm {
        elbow: dvec3(1.0, 0.2, 0.8),
        ..reaching([0.2, 0.17, 0.02], [0.0, 0.4, -1.0], INWARD, 0.7)
    };
    let fetching = still.twisted(-14.0).with_arm(RIGHT, behind);

    let hammer = |wrist, fingers| Stance {
        arms: [
            reaching([0.12, -0.3, 0.36], [0.0, 0.0, 1.0], [0.0, -1.0, 0.0], 0.4),
            reaching(wrist, fingers, INWARD, 1.0),
        ],
        ..still
    };
    let struck =
        hammer([0.1, -0.24, 0.42], [0.0, -0.2, 1.0]).bent([-0.09, -0.08], [24.0, 38.0, 42.0]);
    let raised = hammer([0.24, 0.3, 0.14], [0.0, 1.0, -0.3])
        .bent([-0.05, -0.04], [12.0, 14.0, 30.0])
        .twisted(-16.0);

    let rising = |t: f64| {
        let stance = fall(body, t);
        Stance {
            arms: [Arm::hanging(body, 46.0 + 4.0 * wave(t, 0.0), 24.0, 66.0); 2],
            head: DVec3::X * -4.0,
            ..stance
        }
    };
    let tuck = |foot: Foot| Foot { at: foot.at + dvec3(0.0, 0.14, 0.04), ..foot };
    let tucked = Stance {
        feet: fall(body, 0.0).feet.map(tuck),
        ..fall(body, 0.0).bent([0.0, 0.0], [8.0, 16.0, 12.0])
    };

    vec![
        breathing("Winded", 30, 2.0, winded),
        breathing("Crouch", 90, 0.8, crouch),
        breathing("Hurt", 48, 1.6, hurt),
        breathing("Carry", 90, 0.7, carrying),
        breathing("AimRifle", 90, 0.4, aiming),
        breathing("Kneel", 90, 0.4, kneeling),
        keyed(
            figure,
            "Equip",
            carrying,
            &[(10.0, fetching, smooth), (12.0, fetching, smooth), (26.0, carrying, smooth)],
        ),
        keyed(
            figure,
            "Work",
            struck,
            &[(4.0, struck, smooth), (22.0, raised, smooth), (28.0, struck, ease_in)],
        ),
        bake(figure, "Rise", 30, rising),
        keyed(
            figure,
            "Apex",
            rising(0.0),
            &[(10.0, tucked, ease_out), (22.0, fall(body, 0.0), smooth)],
        ),
    ]
}
