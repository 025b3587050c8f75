//! Climbing onto a ledge, from a walk or a run to the idle. Each has a way up of its own, from the frame at which the
//! right foot lands before the wall, and all end alike.

use super::super::clips::{RUN, WALK};
use super::super::figure::Figure;
use super::blocking::Blocking;
use super::crossing::{Crossing, Part, RUN_UP, WALK_UP};
use crate::Clip;

struct Mantle {
    name: &'static str,
    /// In centimetres.
    height: i32,
    /// The frames at which the hands set out and land.
    hands: [i32; 2],
    /// It lasts until [`TOP_OUT`] begins.
    way_up: Blocking<'static>,
}

/// From straight arms on the ledge, it swings its left foot up beside its hand, and stands on that. Heights are from
/// the ledge.
const TOP_OUT: Blocking = Blocking {
    frames: 42,
    root: &[[12, 0, -16], [21, 0, 4], [32, 0, 28]],
    trunk: &[
        [0, 8, -24, 30, 44, 26],
        [8, 23, -24, 54, 68, 38],
        [14, 33, -18, 58, 75, 40],
        [21, 56, 1, 48, 58, 28],
        [29, 76, 20, 28, 32, 12],
        [36, 92, 32, 8, 10, 4],
    ],
    twist: &[
        [0, 0, 0, 0, 0, 0],
        [9, 0, 0, 16, 0, 4],
        [19, 18, 0, 10, 0, 0],
        [27, 18, 0, 0, 0, 0],
        [37, -2, 0, 0, 0, 0],
    ],
    feet: [
        &[
            [0, 12, -62, -62, 50],
            [5, 40, -20, -50, 36],
            [9, 40, 7, -16, 12],
            [13, 30, 0, 10, 0],
            [30, 30, 0, 10, 0],
            [35, 16, 6, 22, 8],
            [40, 0, 0, 34, 0],
        ],
        &[
            [0, 0, -80, -48, 44],
            [8, 0, -64, -54, 48],
            [14, 0, -46, -62, 58],
            [19, 0, -14, -56, 68],
            [23, 0, 8, -26, 56],
            [27, 0, 9, 12, 20],
            [31, 0, 0, 34, 0],
        ],
    ],
    arms: [&[[12, 66, 16, 24], [22, 42, 22, 36], [32, 14, 16, 34]]; 2],
};

const LOW: Mantle = Mantle {
    name: "MantleLow",
    height: 60,
    hands: [-2, 9],
    way_up: Blocking {
        frames: 4,
        root: &[[7, 0, -50]],
        trunk: &[[7, 84, -50, 44, 58, 30], [12, 85, -33, 56, 72, 38]],
        twist: &[[4, -2, 0, 0, 0, 0]],
        feet: [
            &[[9, 26, 36, -52, 30], [13, 40, 67, -20, 12]],
            &[[8, 0, 0, -52, 0], [14, 0, 0, -52, 44]],
        ],
        arms: [&[]; 2],
    },
};

const WAIST: Mantle = Mantle {
    name: "MantleWaist",
    height: 100,
    hands: [-2, 8],
    way_up: Blocking {
        frames: 17,
        root: &[[7, 0, -50], [12, 8, -38], [20, 76, -24]],
        trunk: &[[7, 80, -52, 22, 32, 12], [13, 97, -34, 24, 38, 20]],
        twist: &[],
        feet: [
            &[[8, 0, 0, -50, 6], [9, 0, 0, -50, 8], [13, 0, 0, -50, 40]],
            &[[8, 0, 0, -52, 2], [13, 0, 0, -52, 40]],
        ],
        arms: [&[]; 2],
    },
};

const CHEST: Mantle = Mantle {
    name: "MantleChest",
    height: 140,
    hands: [-2, 8],
    way_up: Blocking {
        frames: 27,
        root: &[[7, 0, -52], [14, 8, -38], [28, 116, -24]],
        trunk: &[
            [5, 84, -58, 12, 14, -2],
            [10, 78, -48, 14, 16, -8],
            [15, 97, -38, 10, 14, 0],
            [21, 128, -31, 18, 30, 14],
        ],
        twist: &[],
        feet: [
            &[[8, 0, 0, -50, 0], [11, 0, 0, -50, 4], [15, 0, 0, -50, 36], [21, 4, 34, -54, 48]],
            &[[11, 0, 0, -52, 4], [15, 0, 0, -52, 36], [21, 0, 32, -50, 46]],
        ],
        arms: [&[[6, 50, 18, 80]]; 2],
    },
};

const HIGH: Mantle = Mantle {
    name: "MantleHigh",
    height: 190,
    hands: [7, 18],
    way_up: Blocking {
        frames: 44,
        root: &[[8, 0, -50], [14, 4, -38], [22, 24, -30], [44, 166, -24]],
        trunk: &[
            [8, 76, -56, 20, 22, -14],
            [14, 99, -42, 6, 2, -24],
            [18, 114, -34, 2, -2, -24],
            [23, 114, -31, 0, 0, -22],
            [31, 146, -36, 4, 8, -6],
            [38, 178, -31, 16, 28, 12],
        ],
        twist: &[],
        feet: [
            &[
                [8, 0, 0, -50, 0],
                [9, 0, 0, -50, 2],
                [14, 0, 0, -50, 40],
                [18, 0, 15, -45, 44],
                [21, 0, 22, -40, 36],
                [25, 2, 26, -26, 6],
                [32, 2, 54, -30, 14],
                [38, 4, 92, -46, 40],
            ],
            &[
                [9, 0, 0, -52, 2],
                [14, 0, 0, -52, 40],
                [18, 0, 14, -48, 46],
                [24, 0, 16, -36, 36],
                [31, 0, 48, -44, 44],
                [38, 0, 82, -48, 46],
            ],
        ],
        arms: [&[[6, 20, 18, 90], [12, 84, 18, 100], [18, 130, 16, 50]]; 2],
    },
};

pub fn all(figure: &Figure) -> Vec<Clip> {
    let run_ups = [("", (WALK, -135), WALK_UP), ("Run", (RUN, -190), RUN_UP)];
    let clips = |Mantle { name, height, hands: [out, on], way_up }| {
        run_ups.map(|(suffix, from, run_up)| {
            let (at_wall, on_top) = (run_up.frames, run_up.frames + way_up.frames);
            let crossing = Crossing {
                from,
                parts: &[
                    Part(run_up, 0, 0),
                    Part(way_up, at_wall, 0),
                    Part(TOP_OUT, on_top, height),
                ],
                to: (None, [height, 34]),
                height,
                hands: [Some([at_wall + out, at_wall + on, on_top + 13, on_top + 23]); 2],
            };
            crossing.clip(figure, &format!("{name}{suffix}"))
        })
    };
    [LOW, WAIST, CHEST, HIGH].into_iter().flat_map(clips).collect()
}
