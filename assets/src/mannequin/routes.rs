//! The mannequin's starts, stops and pivots, as data.

use super::clips::{RUN, RUN_BACK, WALK, WALK_BACK};
use super::ease::{ease_in, ease_out, linear, smooth};
use super::figure::{LEFT, RIGHT};
use super::gait::Gait;
use super::route::{Route, Step};

/// A step of a gait's own, which lands at `frame` on that gait's footprint.
pub const fn stride(gait: Gait, frame: f64) -> Step {
    Step {
        frames: [frame - (gait.frames - gait.contact) as f64, frame],
        pitch: [gait.pitch[1], gait.pitch[0]],
        ahead: None,
        tuck: gait.tuck,
    }
}

pub const WALK_START: Route = Route {
    from: None,
    to: Some(WALK),
    frames: 34,
    direction: 0.0,
    speed: &[(6.0, 0.28, ease_in), (30.0, WALK.speed, ease_out)],
    change: [0.0, 22.0],
    lean: &[(10.0, 6.5, smooth), (33.0, 0.0, smooth)],
    dip: &[],
    first: RIGHT,
    steps: &[
        Step { frames: [4.0, 18.0], pitch: [6.0, -20.0], ahead: None, tuck: (46.0, 0.4) },
        stride(WALK, 34.0),
    ],
};

pub const WALK_STOP: Route = Route {
    from: Some(WALK),
    to: None,
    frames: 46,
    direction: 0.0,
    speed: &[(16.0, 1.0, ease_in), (33.0, 0.0, linear)],
    change: [8.0, 42.0],
    lean: &[(15.0, -5.0, smooth), (30.0, 2.5, smooth), (40.0, -0.5, smooth), (46.0, 0.0, smooth)],
    dip: &[],
    first: RIGHT,
    steps: &[
        Step { pitch: [WALK.pitch[1], -19.0], tuck: (74.0, 0.46), ..stride(WALK, 16.0) },
        Step { frames: [21.0, 35.0], pitch: [52.0, 4.0], ahead: None, tuck: (62.0, 0.36) },
    ],
};

pub const WALK_PIVOT: Route = Route {
    from: Some(WALK),
    to: Some(WALK_BACK),
    frames: 66,
    direction: 0.0,
    speed: &[(22.0, 0.0, ease_in), (38.0, -WALK_BACK.speed, ease_out)],
    change: [12.0, 38.0],
    lean: &[(20.0, -7.0, smooth), (46.0, 0.0, smooth)],
    dip: &[(8.0, 0.0, smooth), (20.0, 0.015, smooth), (34.0, 0.0, smooth)],
    first: RIGHT,
    steps: &[
        Step { pitch: [WALK.pitch[1], -14.0], ahead: Some(0.15), ..stride(WALK, 16.0) },
        Step { frames: [21.0, 33.0], pitch: [27.0, 32.0], ahead: Some(-0.42), tuck: (66.0, 0.5) },
        Step { frames: [35.0, 50.0], ..stride(WALK_BACK, 50.0) },
        stride(WALK_BACK, 66.0),
    ],
};

pub const RUN_START: Route = Route {
    from: None,
    to: Some(RUN),
    frames: 32,
    direction: 0.0,
    speed: &[(6.0, 0.7, ease_in), (30.0, RUN.speed, ease_out)],
    change: [0.0, 15.0],
    lean: &[(11.0, 22.0, smooth), (32.0, 0.0, smooth)],
    dip: &[(6.0, 0.03, smooth), (15.0, 0.0, smooth)],
    first: LEFT,
    steps: &[
        Step { frames: [2.0, 12.0], pitch: [4.0, -4.0], ahead: Some(0.18), tuck: (72.0, 0.5) },
        Step { frames: [12.0, 21.0], pitch: [48.0, -15.0], ahead: None, tuck: (80.0, 0.42) },
        Step { frames: [20.0, 32.0], ..stride(RUN, 32.0) },
        stride(RUN, 43.0),
    ],
};

pub const RUN_STOP: Route = Route {
    from: Some(RUN),
    to: None,
    frames: 54,
    direction: 0.0,
    speed: &[(18.0, 2.3, ease_in), (38.0, 0.0, linear)],
    change: [12.0, 48.0],
    lean: &[(17.0, -17.0, smooth), (37.0, 2.8, smooth), (48.0, -0.6, smooth), (54.0, 0.0, smooth)],
    dip: &[(12.0, 0.0, smooth), (31.0, 0.025, smooth), (52.0, 0.0, smooth)],
    first: RIGHT,
    steps: &[
        Step {
            frames: [-4.0, 10.0],
            pitch: [RUN.pitch[1], -20.0],
            ahead: Some(0.21),
            tuck: RUN.tuck,
        },
        Step {
            frames: [7.0, 19.0],
            pitch: [RUN.pitch[1], -18.0],
            ahead: Some(0.31),
            tuck: (101.0, 0.5),
        },
        Step { frames: [19.0, 30.0], pitch: [35.0, -11.0], ahead: None, tuck: (88.0, 0.46) },
        Step { frames: [33.0, 44.0], pitch: [28.0, 4.0], ahead: None, tuck: (66.0, 0.42) },
    ],
};

pub const RUN_PIVOT: Route = Route {
    from: Some(RUN),
    to: Some(RUN_BACK),
    frames: 45,
    direction: 0.0,
    speed: &[(10.0, 2.6, ease_in), (24.0, 0.0, linear), (42.0, -RUN_BACK.speed, ease_out)],
    change: [16.0, 36.0],
    lean: &[(17.0, -20.0, smooth), (26.0, -15.0, smooth), (45.0, 0.0, smooth)],
    dip: &[(12.0, 0.0, smooth), (26.0, 0.06, smooth), (43.0, 0.0, smooth)],
    first: RIGHT,
    steps: &[
        Step {
            frames: [-4.0, 10.0],
            pitch: [RUN.pitch[1], -20.0],
            ahead: Some(0.22),
            tuck: RUN.tuck,
        },
        Step {
            frames: [7.0, 19.0],
            pitch: [RUN.pitch[1], -16.0],
            ahead: Some(0.32),
            tuck: (101.0, 0.5),
        },
        Step { frames: [25.0, 34.0], pitch: [24.0, 32.0], ahead: None, tuck: (98.0, 0.5) },
        Step { frames: [30.0, 45.0], ..stride(RUN_BACK, 45.0) },
        stride(RUN_BACK, 56.0),
    ],
};
