//! Cycles, starts, stops and pivots in all four directions. Going sideways the hips always turn to the left, so the
//! way right is a backpedal, and a pivot from one side to the other needs no turn.

use super::super::clips::{RUN, RUN_BACK, WALK, WALK_BACK};
use super::super::ease::{ease_in, ease_out, linear, smooth};
use super::super::figure::{Figure, LEFT, RIGHT};
use super::super::gait::Gait;
use super::super::route::{Route, Step};
use super::super::routes::{RUN_PIVOT, RUN_START, RUN_STOP, stride};
use crate::Clip;

const BACK_START: Route = Route {
    to: Some(RUN_BACK),
    direction: 180.0,
    speed: &[(6.0, 0.5, ease_in), (30.0, RUN_BACK.speed, ease_out)],
    lean: &[(10.0, 7.0, smooth), (32.0, 0.0, smooth)],
    steps: &[
        Step { frames: [2.0, 12.0], pitch: [3.0, 28.0], ahead: Some(0.22), tuck: (66.0, 0.5) },
        Step { frames: [13.0, 21.0], pitch: [18.0, 33.0], ahead: None, tuck: (80.0, 0.55) },
        Step { frames: [21.0, 32.0], ..stride(RUN_BACK, 32.0) },
        stride(RUN_BACK, 43.0),
    ],
    ..RUN_START
};

/// The two steps in which a backpedal is slowed.
const BRACING: [Step; 2] = [
    Step { frames: [-3.0, 10.0], ahead: Some(0.36), ..stride(RUN_BACK, 10.0) },
    Step { frames: [8.0, 19.0], ahead: Some(0.34), ..stride(RUN_BACK, 19.0) },
];

const BACK_STOP: Route = Route {
    from: Some(RUN_BACK),
    direction: 180.0,
    speed: &[(18.0, 1.7, ease_in), (38.0, 0.0, linear)],
    lean: &[(17.0, -9.0, smooth), (37.0, 2.5, smooth), (48.0, -0.5, smooth), (54.0, 0.0, smooth)],
    steps: &[
        BRACING[0],
        BRACING[1],
        Step { frames: [19.0, 30.0], pitch: [19.0, 24.0], ahead: None, tuck: (76.0, 0.5) },
        Step { frames: [33.0, 44.0], pitch: [6.0, 12.0], ahead: None, tuck: (56.0, 0.5) },
    ],
    ..RUN_STOP
};

const BACK_PIVOT: Route = Route {
    from: Some(RUN_BACK),
    to: Some(RUN),
    direction: 180.0,
    speed: &[(10.0, 2.0, ease_in), (24.0, 0.0, linear), (44.0, -RUN.speed, ease_out)],
    lean: &[(17.0, -14.0, smooth), (28.0, -18.0, smooth), (45.0, 0.0, smooth)],
    steps: &[
        BRACING[0],
        Step { ahead: Some(0.42), ..BRACING[1] },
        Step { frames: [23.0, 34.0], pitch: [16.0, -8.0], ahead: None, tuck: (90.0, 0.5) },
        Step { frames: [31.0, 45.0], ..stride(RUN, 45.0) },
        stride(RUN, 56.0),
    ],
    ..RUN_PIVOT
};

fn sideways(gait: Gait) -> Gait {
    Gait { direction: gait.direction + 90.0, facing: 72.0, ..gait }
}

pub fn all(figure: &Figure) -> Vec<Clip> {
    let cycles =
        [("WalkLeft", WALK), ("WalkRight", WALK_BACK), ("RunLeft", RUN), ("RunRight", RUN_BACK)];
    let mut clips = Vec::from(cycles.map(|(name, gait)| sideways(gait).clip(figure, name)));
    let ahead = [RUN_START, RUN_STOP, RUN_PIVOT];
    let behind = [BACK_START, BACK_STOP, BACK_PIVOT];
    let turned = |route: Route| Route {
        from: route.from.map(sideways),
        to: route.to.map(sideways),
        direction: route.direction + 90.0,
        ..route
    };
    let ways = [
        ("Forward", ahead),
        ("Backward", behind),
        ("Left", ahead.map(turned)),
        ("Right", behind.map(turned)),
    ];
    for (way, [start, stop, pivot]) in ways {
        clips.push(start.clip(figure, &format!("Start{way}")));
        // A route that starts as one foot strikes takes its first step with the other.
        for (foot, first) in [("L", RIGHT), ("R", LEFT)] {
            clips.push(Route { first, ..stop }.clip(figure, &format!("Stop{way}{foot}")));
            clips.push(Route { first, ..pivot }.clip(figure, &format!("Pivot{way}{foot}")));
        }
    }
    clips
}
