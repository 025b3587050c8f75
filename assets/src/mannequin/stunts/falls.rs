//! Being knocked about, and getting up. The feet stay where they stood.

use super::super::clips::idle;
use super::super::ease::{ease_in, ease_out, linear, smooth};
use super::super::figure::Figure;
use super::super::stance::{Arm, Foot, Stance};
use super::keyed;
use crate::Clip;

pub fn all(figure: &Figure) -> Vec<Clip> {
    let body = &figure.body;
    let still = idle(body, 0.0);
    let pose = |pelvis, pitches, [swing, spread, bend]: [f64; 3], pitch: f64| Stance {
        arms: [Arm::hanging(body, swing, spread, bend); 2],
        feet: still.feet.map(|foot| Foot { pitch, ..foot }),
        ..still.bent(pelvis, pitches)
    };
    let reeling = pose([-0.1, -0.2], [-8.0, -26.0, -30.0], [40.0, 34.0, 50.0], 0.0);
    let doubled = pose([-0.14, -0.12], [20.0, 34.0, 30.0], [24.0, 14.0, 70.0], 0.0);
    let squatting = pose([-0.56, -0.24], [26.0, 48.0, 16.0], [84.0, 14.0, 24.0], 0.0);
    let sitting = pose([-0.84, -0.56], [-34.0, -6.0, 10.0], [-28.0, 22.0, 18.0], -12.0);
    let supine = pose([-0.86, -0.74], [-88.0, -90.0, -86.0], [-6.0, 38.0, 14.0], -48.0);
    let kneeling = pose([-0.46, 0.36], [30.0, 52.0, 40.0], [62.0, 16.0, 20.0], 62.0);
    let crawling = pose([-0.5, 0.5], [80.0, 92.0, 60.0], [86.0, 12.0, 12.0], 70.0);
    let prone = pose([-0.84, 0.98], [88.0, 90.0, 80.0], [4.0, 40.0, 12.0], 78.0);
    let pushing = pose([-0.78, 0.92], [74.0, 68.0, 50.0], [22.0, 26.0, 92.0], 76.0);
    vec![
        keyed(
            figure,
            "Stagger",
            still,
            &[(5.0, reeling, ease_out), (16.0, doubled, smooth), (32.0, still, smooth)],
        ),
        keyed(
            figure,
            "FallBack",
            still,
            &[
                (6.0, reeling, ease_out),
                (16.0, sitting, ease_in),
                (24.0, supine, ease_out),
                (40.0, supine, linear),
            ],
        ),
        keyed(
            figure,
            "FallFront",
            still,
            &[
                (6.0, doubled, ease_out),
                (17.0, kneeling, ease_in),
                (24.0, crawling, linear),
                (32.0, prone, smooth),
                (44.0, prone, linear),
            ],
        ),
        keyed(
            figure,
            "GetUpBack",
            supine,
            &[(16.0, sitting, smooth), (30.0, squatting, smooth), (48.0, still, smooth)],
        ),
        keyed(
            figure,
            "GetUpFront",
            prone,
            &[
                (10.0, pushing, smooth),
                (22.0, crawling, smooth),
                (36.0, squatting, smooth),
                (54.0, still, smooth),
            ],
        ),
    ]
}
