//! The mannequin's surface: the shape of each part, in metres on the standard body, and the joints
//! it lies along.

use glam::{DVec3, dvec3};
use posec_kernels::JointId;

use super::body::Body;
use super::face;
use super::figure::{Figure, LEFT, RIGHT, Sole};
use super::loft::Paint::{Accent, Joint, Shell};
use super::loft::{Loft, Shape};
use crate::Mesh;

pub const PART: Shape =
    Shape { sections: &[], front: DVec3::Z, domes: [0.0; 2], blend: 0.05, sides: 18, rings: 2 };

/// From the pelvis, through the spine, to the neck.
const TRUNK: Shape = Shape {
    sections: &[
        (-0.35, [0.140, 0.104, -0.012], Joint),
        (0.25, [0.148, 0.104, -0.006], Joint),
        (0.8, [0.138, 0.095, 0.002], Accent),
        (1.0, [0.132, 0.092, 0.004], Joint),
        (1.4, [0.124, 0.088, 0.008], Joint),
        (1.85, [0.130, 0.094, 0.008], Shell),
        (2.6, [0.153, 0.111, 0.009], Shell),
        (3.2, [0.166, 0.120, 0.011], Shell),
        (3.55, [0.168, 0.110, 0.007], Shell),
    ],
    domes: [0.105, 0.105],
    blend: 0.045,
    sides: 28,
    ..PART
};

/// From the chest, through the neck, to the head.
const NECK: Shape = Shape {
    sections: &[
        (0.9, [0.078, 0.066, 0.002], Joint),
        (1.25, [0.053, 0.053, 0.002], Joint),
        (1.6, [0.047, 0.050, 0.002], Joint),
        (2.1, [0.046, 0.050, 0.0], Joint),
    ],
    domes: [0.01; 2],
    blend: 0.03,
    ..PART
};

/// From the collarbone's root to the shoulder, whose socket it forms.
const SHOULDER: Shape = Shape {
    sections: &[(0.15, [0.050, 0.060, -0.012], Joint), (0.8, [0.056, 0.062, 0.0], Joint)],
    domes: [0.02, 0.04],
    ..PART
};

/// From the shoulder, through the elbow, to the wrist.
const ARM: Shape = Shape {
    sections: &[
        (0.0, [0.057, 0.059, 0.0], Shell),
        (0.2, [0.055, 0.058, 0.0], Shell),
        (0.36, [0.047, 0.052, 0.0], Shell),
        (0.6, [0.044, 0.050, 0.002], Shell),
        (0.88, [0.037, 0.040, 0.0], Joint),
        (1.0, [0.036, 0.037, 0.0], Joint),
        (1.12, [0.038, 0.040, 0.0], Shell),
        (1.32, [0.040, 0.043, 0.0], Shell),
        (1.65, [0.029, 0.034, 0.0], Shell),
        (1.92, [0.022, 0.028, 0.0], Joint),
        (2.02, [0.020, 0.026, 0.0], Joint),
    ],
    domes: [0.057, 0.015],
    blend: 0.035,
    ..PART
};

/// From the wrist to the knuckles.
const PALM: Shape = Shape {
    sections: &[
        (0.12, [0.018, 0.028, 0.0], Joint),
        (0.45, [0.018, 0.041, 0.002], Joint),
        (0.9, [0.014, 0.044, 0.001], Joint),
    ],
    domes: [0.015, 0.016],
    sides: 12,
    ..PART
};

/// From the knuckle to the tip.
const FINGER: Shape = Shape {
    sections: &[
        (0.0, [0.0102, 0.011, 0.0], Joint),
        (1.0, [0.0096, 0.0098, 0.0], Joint),
        (2.0, [0.0088, 0.0086, 0.0], Joint),
        (2.65, [0.008, 0.0076, 0.0], Joint),
    ],
    front: DVec3::Y,
    domes: [0.01, 0.008],
    blend: 0.008,
    sides: 6,
    rings: 3,
};

/// From the hip, through the knee, to the ankle.
const LEG: Shape = Shape {
    sections: &[
        (0.0, [0.076, 0.086, 0.0], Shell),
        (0.25, [0.080, 0.089, 0.004], Shell),
        (0.6, [0.066, 0.073, 0.004], Shell),
        (0.91, [0.051, 0.055, 0.0], Joint),
        (1.0, [0.049, 0.053, 0.0], Joint),
        (1.09, [0.048, 0.052, -0.003], Shell),
        (1.3, [0.054, 0.061, -0.013], Shell),
        (1.62, [0.040, 0.044, -0.006], Shell),
        (1.9, [0.030, 0.034, 0.0], Joint),
        (2.0, [0.031, 0.036, 0.0], Joint),
    ],
    domes: [0.085, 0.03],
    blend: 0.045,
    ..PART
};

/// Along the floor from the heel, past the ball, to the tip. What lies below the floor is pressed
/// into a sole.
const FOOT: Shape = Shape {
    sections: &[
        (0.1, [0.036, 0.050, 0.026], Shell),
        (0.38, [0.040, 0.060, 0.028], Shell),
        (0.7, [0.046, 0.046, 0.018], Shell),
        (0.94, [0.050, 0.035, 0.013], Shell),
        (1.06, [0.050, 0.032, 0.012], Accent),
        (1.3, [0.047, 0.029, 0.010], Accent),
    ],
    front: DVec3::Y,
    domes: [0.034, 0.045],
    blend: 0.012,
    ..PART
};

pub fn meshes(figure: &Figure) -> Vec<Mesh> {
    let mut meshes = face::meshes(figure);
    upper_body(figure).iter().chain(&legs(figure)).for_each(|part| part.add_to(&mut meshes));
    meshes.into()
}

fn along(figure: &Figure, joints: &[JointId]) -> Vec<(DVec3, JointId)> {
    joints.iter().map(|&joint| (figure.at(joint), joint)).collect()
}

pub fn legs(figure: &Figure) -> Vec<Loft> {
    let leg =
        |side: usize| Loft::new(&LEG, &along(figure, &figure.legs[side].limb), figure.body.girth);
    [LEFT, RIGHT].into_iter().flat_map(|side| [leg(side), foot(figure, side)]).collect()
}

/// All above the legs, but for the head.
pub fn upper_body(figure: &Figure) -> Vec<Loft> {
    let (body, along) = (&figure.body, |joints: &[JointId]| along(figure, joints));
    let rigid =
        |joint, length: DVec3| [(figure.at(joint), joint), (figure.at(joint) + length, joint)];
    let [low, middle, chest] = figure.spine;

    let mut trunk = along(&[figure.pelvis, low, middle, chest]);
    trunk.push((figure.at(figure.neck), chest));
    let mut parts = vec![
        Loft::new(&TRUNK, &trunk, body.girth),
        Loft::new(&NECK, &along(&[chest, figure.neck, figure.head]), body.girth),
    ];
    for side in [LEFT, RIGHT] {
        let arm = &figure.arms[side];
        let hand_size = body.hand / Body::STANDARD.hand;
        let knuckles = figure.offset(arm.fingers[2][0]).with_z(0.0);
        parts.push(Loft::new(
            &SHOULDER,
            &rigid(arm.clavicle, figure.offset(arm.limb[0])),
            body.girth,
        ));
        parts.push(Loft::new(&ARM, &along(&arm.limb), body.girth));
        parts.push(Loft::new(&PALM, &rigid(arm.limb[2], knuckles), hand_size));
        for (finger, thickness) in arm.fingers.iter().zip([1.25, 1.0, 1.02, 0.98, 0.9]) {
            let mut path = along(finger);
            path[3].1 = finger[2];
            parts.push(Loft::new(&FINGER, &path, hand_size * thickness));
        }
    }
    parts
}

fn foot(figure: &Figure, side: usize) -> Loft {
    let (leg, sole) = (&figure.legs[side], Sole::of(&figure.body));
    let ankle = leg.limb[2];
    let floor = figure.at(ankle).with_y(0.0);
    let path = [(sole.heel, ankle), (sole.ball, leg.ball), (sole.tip, leg.ball)]
        .map(|(point, joint)| (floor + point.with_y(0.0), joint));
    // Behind the point that the heel rolls on, the sole slopes up to clear the floor.
    Loft::new(&FOOT, &path, figure.body.foot / Body::STANDARD.foot)
        .warped(|p| dvec3(p.x, p.y.max(0.0).max(0.7 * (sole.heel.z - p.z)), p.z))
}
