//! Being knocked about, and getting up. The root stays still, and a body that lies has its hips over it.

use glam::dvec3;

use super::super::bake::bake_frames;
use super::super::ease::{ease_out, smooth};
use super::super::figure::{Figure, LEFT, RIGHT};
use super::super::stance::{Arm, Foot, Stance};
use super::blocking::{Blocking, CM, standing};
use super::grips::{Grip, firmness};
use super::keyed;
use crate::Clip;

/// On its back, with its head towards −Z.
pub fn supine(figure: &Figure) -> Stance {
    lying(
        figure,
        [-88.0, -90.0, -86.0],
        [0.97, -60.0],
        Arm::hanging(&figure.body, -10.0, 28.0, 12.0),
    )
}

/// On its front, with its head towards +Z and its hands flat beside its shoulders.
pub fn prone(figure: &Figure) -> Stance {
    let arm = Arm::hanging(&figure.body, 0.0, 50.0, 110.0);
    on_hands(figure, lying(figure, [88.0, 88.0, 76.0], [-1.05, 80.0], arm), 0, 1.0)
}

/// The feet are at a Z and a pitch.
fn lying(figure: &Figure, pitches: [f64; 3], [z, pitch]: [f64; 2], arm: Arm) -> Stance {
    let still = Stance::standing(&figure.body);
    let height = 0.12 - figure.at(figure.pelvis).y;
    let foot = |foot: Foot| Foot { at: foot.at.with_z(z), pitch, ..foot };
    Stance { arms: [arm; 2], feet: still.feet.map(foot), ..still.bent([height, 0.0], pitches) }
}

/// With the hands a `share` of the way to where they are in a body that lies prone at `z` centimetres.
pub fn on_hands(figure: &Figure, stance: Stance, z: i32, share: f64) -> Stance {
    [LEFT, RIGHT].into_iter().fold(stance, |stance, side| {
        let flat = Grip::flat(side, dvec3(0.36, 0.0, 0.3 + f64::from(z) * CM));
        stance.gripping(figure, side, Grip { elbow: flat.elbow.with_y(0.5), ..flat }, share)
    })
}

/// Knocked off its feet.
const FALL_BACK: Blocking = Blocking {
    frames: 40,
    root: &[],
    trunk: &[
        [5, 90, -6, -12, -28, -16],
        [11, 62, -6, -44, -44, -10],
        [17, 14, -1, -66, -52, -20],
        [23, 12, 0, -88, -90, -78],
        [29, 12, 0, -88, -90, -86],
    ],
    twist: &[],
    feet: [
        &[[2, 0, 0, 0, 0], [11, 0, 22, 62, -40], [18, 0, 36, 88, -70], [28, 0, 0, 97, -60]],
        &[[5, 0, 0, 0, -6], [12, 0, 4, 50, -30], [19, 0, 14, 88, -60], [25, 0, 0, 97, -60]],
    ],
    arms: [&[[7, 50, 34, 50], [16, 20, 50, 40], [26, -8, 36, 14]]; 2],
};

/// Doubled over, and down on the knees and the hands as the feet slide away.
const FALL_FRONT: Blocking = Blocking {
    frames: 44,
    root: &[],
    trunk: &[
        [6, 86, -8, 22, 36, 34],
        [14, 62, -10, 46, 62, 44],
        [21, 42, -8, 76, 84, 60],
        [30, 13, 0, 88, 86, 68],
        [36, 12, 0, 88, 88, 76],
    ],
    twist: &[],
    feet: [
        &[[4, 0, 0, 0, 0], [12, 0, 5, -52, 46], [21, 0, 0, -96, 76], [29, 0, 0, -105, 80]],
        &[[9, 0, 0, 0, 8], [16, 0, 4, -66, 60], [22, 0, 0, -98, 76], [29, 0, 0, -105, 80]],
    ],
    arms: [&[[6, 24, 14, 70], [15, 66, 20, 36], [40, 66, 20, 36]]; 2],
};

/// It sits up on its hands, draws in its feet, rocks onto them, and steps back as it rises.
const GET_UP_BACK: Blocking = Blocking {
    frames: 60,
    root: &[],
    trunk: &[
        [9, 12, 0, -72, -46, -18],
        [18, 13, 0, -42, -6, 12],
        [25, 22, 5, -26, 16, 20],
        [32, 40, 16, 16, 50, 26],
        [41, 66, 14, 30, 44, 18],
        [51, 91, 3, 10, 13, 6],
    ],
    twist: &[
        [9, 0, 0, 0, 0, 0],
        [24, -5, -6, 8, -16, 20],
        [36, 2, 0, 0, -4, 2],
        [50, -3, 0, 0, 0, 0],
    ],
    feet: [
        &[
            [3, 0, 0, 97, -60],
            [11, 1, 5, 70, -30],
            [19, 3, 0, 38, 0],
            [44, 3, 0, 38, 0],
            [50, 1, 6, 17, 6],
            [56, 0, 0, 0, 0],
        ],
        &[
            [7, 0, 0, 97, -60],
            [15, 2, 4, 64, -24],
            [23, 4, 0, 32, 0],
            [32, 4, 0, 32, 0],
            [37, 2, 6, 14, 20],
            [42, 0, 0, 0, 10],
            [46, 0, 0, 0, 0],
        ],
    ],
    arms: [
        &[[8, -6, 24, 50], [22, 60, 18, 40], [32, 78, 16, 26], [46, 26, 16, 40]],
        &[[8, -14, 30, 50], [24, 0, 30, 40], [35, 46, 22, 40], [48, 16, 16, 34]],
    ],
};

/// It pushes up onto its hands and knees, brings one foot under it, and rises on that.
const GET_UP_FRONT: Blocking = Blocking {
    frames: 60,
    root: &[],
    trunk: &[
        [9, 21, -2, 72, 66, 50],
        [14, 34, -9, 78, 76, 54],
        [20, 47, -19, 86, 86, 60],
        [27, 58, -22, 88, 100, 66],
        [34, 57, -24, 62, 78, 46],
        [43, 72, -14, 36, 48, 24],
        [52, 92, -2, 10, 14, 8],
    ],
    twist: &[[18, 0, 0, 0, 0, 0], [28, -3, -8, 0, 0, 0], [44, 5, -4, 0, 4, 0]],
    feet: [
        &[[17, 0, 0, -105, 80], [25, 6, 14, -62, 70], [33, 0, 0, 0, 0]],
        &[
            [20, 0, 0, -105, 80],
            [25, 0, 3, -92, 74],
            [30, 0, 0, -80, 62],
            [40, 0, 0, -80, 66],
            [47, 0, 10, -40, 44],
            [55, 0, 0, 0, 0],
        ],
    ],
    arms: [&[[2, 70, 20, 30], [36, 60, 20, 30], [48, 18, 14, 36]]; 2],
};

pub fn all(figure: &Figure) -> Vec<Clip> {
    let [still, supine, prone] = [standing, supine, prone].map(|stance| stance(figure));
    let pose = |pelvis, pitches, [swing, spread, bend]: [f64; 3]| Stance {
        arms: [Arm::hanging(&figure.body, swing, spread, bend); 2],
        ..still.bent(pelvis, pitches)
    };
    let reeling = pose([-0.1, -0.2], [-8.0, -26.0, -30.0], [40.0, 34.0, 50.0]);
    let doubled = pose([-0.14, -0.12], [20.0, 34.0, 30.0], [24.0, 14.0, 70.0]);
    let clip =
        |name, keys: Blocking, [from, to]: [Stance; 2], hands: &dyn Fn(Stance, f64) -> Stance| {
            bake_frames(figure, name, keys.frames as u32, |frame| {
                hands(keys.stance(figure, [&|_| from, &|_| to], frame), frame)
            })
        };
    let propped =
        |frames| move |stance, frame| on_hands(figure, stance, 0, firmness(frame, frames));
    vec![
        keyed(
            figure,
            "Stagger",
            still,
            &[(5.0, reeling, ease_out), (16.0, doubled, smooth), (32.0, still, smooth)],
        ),
        clip("FallBack", FALL_BACK, [still, supine], &|stance, _| stance),
        clip("FallFront", FALL_FRONT, [still, prone], &propped([12, 23, 45, 46])),
        clip("GetUpBack", GET_UP_BACK, [supine, still], &|stance, frame| {
            let flat = Grip::flat(RIGHT, dvec3(0.34, 0.0, -0.14));
            let grip = Grip { fingers: dvec3(-1.0, -0.08, 0.6), ..flat };
            stance.gripping(figure, RIGHT, grip, firmness(frame, [2, 12, 22, 33]))
        }),
        clip("GetUpFront", GET_UP_FRONT, [prone, still], &propped([-2, -1, 27, 41])),
    ]
}
