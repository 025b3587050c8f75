//! The mannequin's clips. Their names, order, lengths and speeds are public: see
//! `docs/mannequin.md`.

use glam::dvec3;

use super::bake::bake;
use super::body::Body;
use super::carriage::Carriage;
use super::ease::{ease_out, keys, smooth, wave};
use super::figure::Figure;
use super::gait::Gait;
use super::stance::{Arm, Stance};
use super::{air, hands, pistol, routes};
use crate::Clip;

pub fn all(figure: &Figure) -> Vec<Clip> {
    let body = &figure.body;
    vec![
        bake(figure, "Idle", 120, |t| idle(body, t)),
        WALK.clip(figure, "Walk"),
        RUN.clip(figure, "Run"),
        bake(figure, "Aim", 90, |t| pistol::aim(body, t)),
        flinch(figure),
        air::jump(figure),
        bake(figure, "Fall", 30, |t| air::fall(body, t)),
        air::land(figure),
        pistol::reload(figure),
        WALK_BACK.clip(figure, "WalkBack"),
        RUN_BACK.clip(figure, "RunBack"),
        routes::WALK_START.clip(figure, "WalkStart"),
        routes::WALK_STOP.clip(figure, "WalkStop"),
        routes::WALK_PIVOT.clip(figure, "WalkPivot"),
        routes::RUN_START.clip(figure, "RunStart"),
        routes::RUN_STOP.clip(figure, "RunStop"),
        routes::RUN_PIVOT.clip(figure, "RunPivot"),
        air::land_hard(figure),
        bake(figure, "Clap", 15, |t| hands::clap(body, t)),
        bake(figure, "Strum", 30, |t| hands::strum(body, t)),
    ]
}

pub const WALK: Gait = Gait {
    speed: 1.4,
    direction: 0.0,
    facing: 0.0,
    turning: 0.0,
    frames: 32,
    contact: 20,
    ahead: 0.387,
    width: 0.14,
    pitch: [-23.0, 67.0],
    flat: [0.1, 0.655],
    crouch: 9.5,
    tuck: (73.0, 0.41),
    carriage: Carriage::WALK,
    lean: 3.0,
    swing: [-26.0, 14.0],
    elbow: [14.0, 48.0],
    fists: 0.05,
};

pub const RUN: Gait = Gait {
    speed: 3.5,
    direction: 0.0,
    facing: 0.0,
    turning: 0.0,
    frames: 22,
    contact: 7,
    ahead: 0.29,
    width: 0.11,
    pitch: [-19.5, 61.0],
    flat: [0.14, 0.38],
    crouch: 28.5,
    tuck: (116.0, 0.45),
    carriage: Carriage::RUN,
    lean: 10.0,
    swing: [-48.0, 20.0],
    elbow: [78.0, 112.0],
    fists: 0.55,
};

/// Going backwards, a foot lands on its toes and leaves from its heel.
pub const WALK_BACK: Gait = Gait {
    speed: 1.0,
    direction: 180.0,
    ahead: 0.58,
    width: 0.17,
    pitch: [38.0, -16.0],
    flat: [0.3, 0.87],
    crouch: 12.0,
    tuck: (59.0, 0.52),
    carriage: Carriage::WALK_BACK,
    lean: 4.0,
    swing: [-17.0, 10.0],
    elbow: [18.0, 34.0],
    ..WALK
};

pub const RUN_BACK: Gait = Gait {
    speed: 2.5,
    direction: 180.0,
    contact: 8,
    ahead: 0.615,
    width: 0.16,
    pitch: [37.0, 26.0],
    flat: [0.45, 0.6],
    crouch: 24.0,
    tuck: (88.0, 0.53),
    carriage: Carriage::RUN_BACK,
    lean: 7.0,
    swing: [-32.0, 12.0],
    elbow: [72.0, 106.0],
    ..RUN
};

/// One slow breath, and the weight drifting from foot to foot.
pub fn idle(body: &Body, t: f64) -> Stance {
    let still = Stance::standing(body);
    let breath = wave(t, 0.45);
    let drift = |lag: f64| wave(t - lag, 0.25);
    let arm = |out: f64| Arm {
        shrug: 1.2 * breath,
        ..Arm::hanging(
            body,
            -4.0 + out * drift(0.15),
            10.0 + 0.6 * breath,
            18.0 + 2.0 * wave(t, 0.55),
        )
    };
    Stance {
        pelvis: still.pelvis + dvec3(0.014 * drift(0.0), 0.0, 0.004 * breath),
        hips: dvec3(1.0, 1.5 * drift(0.1), 1.2 * drift(0.0)),
        chest: dvec3(0.5 - 1.3 * breath, -drift(0.15), -0.8 * drift(0.05)),
        head: dvec3(1.0 - 0.8 * wave(t, 0.55), 3.0 * drift(0.25), 0.0),
        arms: [arm(1.0), arm(-1.0)],
        ..still
    }
}

/// A blow to the chest from the front: thrown back, a slight rebound, and the same stance again.
fn flinch(figure: &Figure) -> Clip {
    let body = &figure.body;
    let still = Stance::standing(body);
    let guard =
        |swing, bend| Arm { shrug: 9.0, curl: [0.6; 5], ..Arm::hanging(body, swing, 17.0, bend) };
    let struck = Stance {
        pelvis: still.pelvis + dvec3(0.0, -0.02, -0.04) * body.leg(),
        hips: dvec3(-4.0, 3.0, 0.0),
        chest: dvec3(-15.0, 11.0, 3.0),
        head: dvec3(-19.0, 14.0, 5.0),
        arms: [guard(-2.0, 58.0), guard(6.0, 46.0)],
        ..still
    };
    let rebound = Stance { chest: dvec3(2.5, -1.5, 0.0), head: dvec3(4.0, -2.0, 0.0), ..still };
    let at = |t| {
        keys(t, still, &[(0.17, struck, ease_out), (0.68, rebound, smooth), (0.9, still, smooth)])
    };
    // The head and the arms are dragged after the chest.
    bake(figure, "Flinch", 18, |t| Stance {
        head: at(t - 0.09).head,
        arms: at(t - 0.05).arms,
        ..at(t)
    })
}
