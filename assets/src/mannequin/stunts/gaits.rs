//! Ways of walking and running.

use super::super::clips::{RUN, WALK, WALK_BACK};
use super::super::figure::Figure;
use super::super::gait::Gait;
use super::super::stance::Stance;
use super::combat::fists;
use super::reaching;
use crate::Clip;

/// The strides of these four are 2 m, 3 m, 3.4 m and 2.9 m.
const STRIDE: Gait = Gait {
    speed: 1.875,
    contact: 18,
    ahead: 0.378,
    pitch: [-25.0, 70.0],
    flat: [0.11, 0.63],
    tuck: (76.0, 0.37),
    carriage: WALK.carriage.bouncing(0.03),
    swing: [-32.0, 20.0],
    ..WALK
};
const JOG: Gait = Gait { speed: 3.75, frames: 24, ..RUN };
const SPRINT: Gait = Gait {
    speed: 5.667,
    frames: 18,
    contact: 5,
    pitch: [-14.0, 56.0],
    crouch: 26.0,
    tuck: (123.0, 0.48),
    carriage: RUN.carriage.bouncing(0.028),
    lean: 27.0,
    swing: [-58.0, 56.0],
    fists: 0.9,
    ..RUN
};
const TIRED: Gait = Gait {
    speed: 3.107,
    frames: 28,
    contact: 8,
    ahead: 0.285,
    pitch: [-16.0, 58.0],
    crouch: 23.5,
    tuck: (98.0, 0.47),
    carriage: RUN.carriage.swaying(0.03).twisting(7.0, 14.0),
    lean: 19.0,
    swing: [-20.0, 30.0],
    elbow: [28.0, 56.0],
    fists: 0.0,
    ..RUN
};

const SNEAK: Gait = Gait {
    speed: 1.0,
    frames: 36,
    contact: 23,
    width: 0.2,
    pitch: [-8.0, 44.0],
    crouch: 62.0,
    tuck: (104.0, 0.45),
    carriage: WALK.carriage.bouncing(0.008),
    lean: 32.0,
    swing: [12.0, 34.0],
    elbow: [58.0, 74.0],
    ..WALK
};
const MARCH: Gait = Gait {
    tuck: (88.0, 0.5),
    lean: -1.0,
    swing: [-34.0, 56.0],
    elbow: [8.0, 24.0],
    fists: 1.0,
    ..WALK
};
pub const DRAG: Gait =
    Gait { speed: 0.6, width: 0.26, crouch: 48.0, tuck: (86.0, 0.5), lean: 40.0, ..WALK_BACK };

/// With both hands low and ahead, on what it drags.
pub fn hauling(stance: Stance) -> Stance {
    let arm = reaching([0.16, -0.3, 0.42], [0.0, -0.5, 1.0], [-1.0, 0.0, 0.0], 0.9);
    Stance { arms: [arm; 2], ..stance }
}

pub fn all(figure: &Figure) -> Vec<Clip> {
    let plain = [("Stride", STRIDE), ("Jog", JOG), ("Sneak", SNEAK), ("March", MARCH)];
    let mut clips = Vec::from(plain.map(|(name, gait)| gait.clip(figure, name)));
    let looking =
        |pitch: f64| move |stance: Stance| Stance { head: stance.head.with_x(pitch), ..stance };
    let guarded = |stance: Stance| Stance { arms: fists(), ..stance };
    let wary = |gait: Gait| Gait {
        crouch: gait.crouch + 8.0,
        carriage: gait.carriage.twisting(5.0, 3.0),
        lean: gait.lean + 5.0,
        ..gait
    };
    clips.extend([
        SPRINT.styled(figure, "Sprint", looking(4.0)),
        TIRED.styled(figure, "JogTired", looking(28.0)),
        wary(STRIDE).styled(figure, "GuardStride", guarded),
        wary(JOG).styled(figure, "GuardJog", guarded),
        DRAG.styled(figure, "Drag", hauling),
    ]);
    clips
}
