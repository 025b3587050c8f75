//! Clips whose root turns: on the spot, and round a circle.

use glam::{DVec3, dvec3};

use super::super::bake::bake_frames;
use super::super::clips::{RUN, WALK, idle};
use super::super::ease::{hump, keys, smooth};
use super::super::figure::{Figure, LEFT, OUTWARD, RIGHT};
use super::super::gait::Gait;
use super::super::leg::unloaded;
use super::super::stance::{Arm, Foot, Stance};
use crate::Clip;

/// A turn on the spot, from the idle's first frame and back to it. Times are in frames.
struct Turn {
    angle: f64,
    frames: u32,
    /// The foot on the side of the turn steps first, and then the feet alternate.
    steps: &'static [Step],
}

struct Step {
    lift: f64,
    land: f64,
    /// How far round from its first place the foot lands.
    angle: f64,
}

const QUARTER: Turn = Turn {
    angle: 90.0,
    frames: 30,
    steps: &[
        Step { lift: 4.0, land: 15.0, angle: 90.0 },
        Step { lift: 16.0, land: 27.0, angle: 90.0 },
    ],
};

const HALF: Turn = Turn {
    angle: 180.0,
    frames: 42,
    steps: &[
        Step { lift: 3.0, land: 12.0, angle: 80.0 },
        Step { lift: 12.0, land: 21.0, angle: 100.0 },
        Step { lift: 21.0, land: 30.0, angle: 180.0 },
        Step { lift: 30.0, land: 39.0, angle: 180.0 },
    ],
};

/// How high a stepping foot rises, in metres.
const LIFT: f64 = 0.055;
/// How far the hips move over the foot that stays down, and how far they sink, in metres.
const SHIFT: f64 = 0.04;
const DIP: f64 = 0.016;
/// In degrees a second.
const ARC_RATE: f64 = 90.0;

pub fn all(figure: &Figure) -> Vec<Clip> {
    let mut clips = Vec::new();
    for (way, side) in [("Left", LEFT), ("Right", RIGHT)] {
        for turn in [QUARTER, HALF] {
            let name = format!("Turn{way}{}", turn.angle);
            let still = idle(&figure.body, 0.0);
            clips.push(bake_frames(figure, &name, turn.frames, |at| turn.stance(still, side, at)));
        }
        for (name, gait) in [("Walk", WALK), ("Run", RUN)] {
            let arc = Gait { turning: OUTWARD[side] * ARC_RATE, ..gait };
            clips.push(arc.clip(figure, &format!("Arc{name}{way}")));
        }
    }
    clips
}

impl Turn {
    /// `inside` is the side that it turns to.
    fn stance(&self, still: Stance, inside: usize, frame: f64) -> Stance {
        let (sign, length) = (OUTWARD[inside], f64::from(self.frames));
        let heading = sign * self.angle * smooth(frame / length);
        let lead = |peak: f64, end: f64| hump(frame / length, [0.0, peak, end]);
        let effort = lead(0.5, 1.0);
        // 1 with the weight on the left foot, and −1 with it on the right.
        let weight: f64 = (self.steps.iter().enumerate())
            .map(|(index, step)| {
                -OUTWARD[(inside + index) % 2] * unloaded(frame, [step.lift, step.land], length)
            })
            .sum();
        // The arms are left behind as the chest sets off, and swing on as it stops.
        let drag =
            hump(frame / length, [0.0, 0.3, 0.7]) - 0.6 * hump(frame / length, [0.4, 0.8, 1.0]);
        let arm = |side: usize| {
            let arm = still.arms[side];
            let moved = dvec3(0.03 * effort, 0.015 * effort, 0.06 * sign * OUTWARD[side] * drag);
            Arm { wrist: arm.wrist + moved, ..arm }
        };
        let ahead = sign * (20.0 + self.angle / 6.0);
        Stance {
            heading,
            pelvis: still.pelvis + dvec3(SHIFT * weight, -DIP * effort, 0.0),
            hips: still.hips + dvec3(effort, 0.1 * ahead * lead(0.4, 1.0), 2.5 * weight),
            chest: still.chest + dvec3(2.0 * effort, 0.45 * ahead * lead(0.35, 1.0), -weight),
            head: still.head + dvec3(3.0 * effort, ahead * lead(0.3, 0.95), 0.0),
            arms: [LEFT, RIGHT].map(arm),
            feet: [LEFT, RIGHT].map(|side| self.foot(still.feet[side], side, inside, frame)),
            ..still
        }
    }

    /// A foot goes round the root, so that it passes clear of the other. Its heel rises first.
    fn foot(&self, home: Foot, side: usize, inside: usize, frame: f64) -> Foot {
        let (mut angle, mut height, mut pitch) = (0.0, 0.0, 0.0);
        for step in self.steps.iter().skip(usize::from(side != inside)).step_by(2) {
            let Step { lift, land, .. } = *step;
            angle = keys(frame, angle, &[(lift, angle, smooth), (land, step.angle, smooth)]);
            height += LIFT * hump(frame, [lift, (lift + land) / 2.0, land]);
            pitch += 14.0 * hump(frame, [lift - 3.0, lift + 3.0, land + 2.0]);
        }
        Foot { at: home.at + DVec3::Y * height, pitch, ..home }.turned(OUTWARD[inside] * angle)
    }
}
