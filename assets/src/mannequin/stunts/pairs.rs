//! Clips for two characters on one clock. The victim's is blocked out by itself, and the attacker's hands follow it.

use glam::{DQuat, DVec3, dvec3};
use posec_kernels::JointId;

use super::super::bake::bake_frames;
use super::super::ease::wave;
use super::super::figure::{Figure, LEFT, OUTWARD, RIGHT, on_side};
use super::super::gait::Cycle;
use super::super::solve::Pose;
use super::super::stance::{Foot, Stance, turn};
use super::blocking::{Blocking, CM, standing};
use super::falls::{on_hands, prone, supine};
use super::gaits::{DRAG, hauling};
use super::grips::{Grip, firmness};
use super::victims;
use crate::Clip;

pub struct Pair {
    /// The attacker's clip, and the victim's.
    names: [&'static str; 2],
    /// How far ahead of the attacker the victim starts, in metres, and its yaw.
    start: (f64, f64),
    victim: Victim,
    contacts: &'static [Contact],
}

/// A body that starts in the idle's first frame, and ends in that of a get-up.
pub struct Victim {
    pub keys: Blocking<'static>,
    /// Where it ends, in centimetres along its own Z.
    pub travel: i32,
    /// If it ends face down, the frames in which its hands go to the floor.
    pub hands_down: Option<[i32; 2]>,
}

/// One of the attacker's hands on the victim.
struct Contact {
    side: usize,
    on: fn(&Figure) -> JointId,
    /// In the space of that joint.
    wrist: DVec3,
    /// The ways that a left hand's fingers and palm point, in the attacker's space.
    hand: [DVec3; 2],
    /// As [`firmness`] has them.
    frames: [i32; 4],
}

/// `x` is to the victim's left, and `z` ahead of it.
const fn on_waist(side: usize, x: f64, z: f64) -> Contact {
    Contact {
        side,
        on: |figure| figure.spine[0],
        wrist: dvec3(x, 0.0, z),
        hand: [dvec3(0.0, 0.1, 1.0), DVec3::NEG_X],
        frames: [7, 16, 28, 38],
    }
}

const fn on_back(side: usize) -> Contact {
    Contact {
        side,
        on: |figure| figure.spine[2],
        wrist: dvec3(-0.07 * OUTWARD[side], 0.1, -0.16),
        hand: [dvec3(0.0, -0.2, 1.0), dvec3(-0.6, -1.0, 0.0)],
        frames: [21, 27, 31, 38],
    }
}

const TAKEDOWN: Pair = Pair {
    names: ["Takedown", "TakenDown"],
    start: (1.3, 180.0),
    victim: victims::TAKEN_DOWN,
    contacts: &[on_waist(LEFT, -0.16, 0.08), on_waist(RIGHT, 0.16, 0.08)],
};
const TAKEDOWN_BEHIND: Pair = Pair {
    names: ["TakedownBehind", "TakenDownBehind"],
    start: (1.3, 0.0),
    victim: victims::TAKEN_DOWN_BEHIND,
    contacts: &[on_waist(LEFT, 0.16, -0.08), on_waist(RIGHT, -0.16, -0.08)],
};
pub const FINISHER: Pair = Pair {
    names: ["Finisher", "Finished"],
    start: (2.2, 180.0),
    victim: victims::FINISHED,
    contacts: &[on_back(LEFT), on_back(RIGHT)],
};
pub const THROW: Pair = Pair {
    names: ["Throw", "Thrown"],
    start: (1.3, 180.0),
    victim: victims::THROWN,
    contacts: &[
        Contact {
            side: LEFT,
            on: |figure| figure.arms[RIGHT].limb[2],
            wrist: dvec3(0.0, 0.06, 0.0),
            hand: [dvec3(-0.3, 0.3, 1.0), DVec3::NEG_X],
            frames: [3, 11, 16, 22],
        },
        Contact {
            side: RIGHT,
            on: |figure| figure.spine[0],
            wrist: dvec3(0.03, 0.04, 0.13),
            hand: [dvec3(0.3, 1.0, 0.3), DVec3::Z],
            frames: [11, 20, 23, 30],
        },
    ],
};

/// Two steps in, a third that drives, and a fourth that closes.
const TACKLE: Blocking = Blocking {
    frames: 60,
    root: &[[8, 0, 17], [16, 0, 54], [28, 0, 100], [42, 0, 115]],
    trunk: &[
        [8, 90, 18, 12, 18, 6],
        [16, 80, 53, 28, 36, 6],
        [22, 79, 76, 28, 38, 8],
        [29, 80, 100, 28, 40, 18],
        [38, 88, 111, 16, 24, 22],
        [50, 96, 116, 3, 4, 10],
    ],
    twist: &[[5, -2, 0, 0, 0, 0], [14, 2, 0, 0, 0, 0], [24, -2, 0, 0, 0, 0], [38, 3, 0, 0, 0, 0]],
    feet: [
        &[
            [1, 0, 0, 0, 0],
            [6, 0, 7, 20, 8],
            [11, 2, 0, 44, -10],
            [14, 2, 0, 44, 0],
            [16, 2, 0, 44, 0],
            [20, 2, 0, 44, 26],
            [25, 1, 9, 80, 22],
            [30, 0, 0, 115, -8],
            [33, 0, 0, 115, 0],
        ],
        &[
            [5, 0, 0, 0, 0],
            [10, 0, 0, 0, 28],
            [15, 1, 9, 38, 26],
            [20, 2, 0, 78, -6],
            [22, 2, 0, 78, 0],
            [28, 2, 0, 78, 4],
            [35, 2, 0, 78, 24],
            [41, 1, 6, 97, 14],
            [47, 0, 0, 115, 0],
        ],
    ],
    arms: [&[[8, 22, 18, 64], [33, 62, 18, 40], [46, 12, 14, 36]]; 2],
};

impl Victim {
    fn stance(&self, figure: &Figure, frame: f64) -> Stance {
        let lying = if self.hands_down.is_some() { prone } else { supine };
        let [from, to] = [standing(figure), lying(figure).placed([0, self.travel])];
        let stance = self.keys.stance(figure, [&|_| from, &|_| to], frame);
        let end = self.keys.frames + 1;
        let share =
            self.hands_down.map_or(0.0, |[out, on]| firmness(frame, [out, on, end, end + 1]));
        on_hands(figure, stance, self.travel, share)
    }
}

impl Pair {
    /// The attacker's clip, from what it would do with no victim.
    pub fn attack(&self, figure: &Figure, alone: impl Fn(f64) -> Stance) -> Clip {
        let (ahead, facing) = (DVec3::Z * self.start.0, turn(DVec3::Y * self.start.1));
        bake_frames(figure, self.names[0], self.victim.keys.frames as u32, |frame| {
            self.contacts.iter().fold(alone(frame), |stance, contact| {
                let share = firmness(frame, contact.frames);
                if share == 0.0 {
                    return stance;
                }
                // A hand that has let go soon stops following.
                let late = (frame - f64::from(contact.frames[2])).max(0.0);
                let followed = frame - late + 2.5 * (1.0 - libm::exp(-late / 2.5));
                let victim = Pose::solve(figure, &self.victim.stance(figure, followed));
                let (origin, axes) = victim.model(figure, (contact.on)(figure));
                let wrist = ahead + facing * (origin + axes * contact.wrist);
                let [fingers, palm, elbow] =
                    [contact.hand[0], contact.hand[1], dvec3(1.0, -0.8, -0.4)]
                        .map(|way| on_side(contact.side, way));
                let curl = stance.arms[contact.side].curl[2].max(0.3);
                stance.gripping(
                    figure,
                    contact.side,
                    Grip { wrist, fingers, palm, elbow, curl },
                    share,
                )
            })
        })
    }

    fn fall(&self, figure: &Figure) -> Clip {
        let frames = self.victim.keys.frames as u32;
        bake_frames(figure, self.names[1], frames, |frame| self.victim.stance(figure, frame))
    }
}

/// Limp on its back, and hauled by the wrists. Its root travels with that of `Drag`.
fn dragged(figure: &Figure) -> Clip {
    const AHEAD: f64 = 112.0 * CM;
    let (cycle, lying) = (Cycle::new(DRAG, figure), supine(figure));
    bake_frames(figure, "Dragged", DRAG.frames, |frame| {
        let phase = frame / f64::from(DRAG.frames);
        let (tug, sway) = (wave(2.0 * phase, 0.2), wave(phase, 0.4));
        let foot = |side: usize| {
            let foot = lying.feet[side];
            Foot {
                yaw: foot.yaw + 4.0 * sway,
                pitch: -56.0,
                ..foot.moved(dvec3(0.012 * sway, 0.0, -0.01))
            }
        };
        let hanging = Stance {
            hips: dvec3(-68.0, 2.0 * sway, 0.0),
            chest: dvec3(-46.0 + tug, 0.0, 2.0 * sway),
            head: dvec3(-16.0 + 3.0 * wave(2.0 * phase, 0.45), 0.0, 14.0 + 4.0 * wave(phase, 0.6)),
            feet: [LEFT, RIGHT].map(foot),
            ..lying
        };
        let hauler = Pose::solve(figure, &hauling(cycle.stance(phase)));
        let held = [LEFT, RIGHT].into_iter().fold(hanging, |stance, side| {
            // The hauler's palm is on the back of the hand, and its fingers are round the wrist.
            let (origin, axes) = hauler.model(figure, figure.arms[side].limb[2]);
            let grip = Grip {
                wrist: origin + axes * on_side(side, dvec3(0.08, -0.04, 0.0)),
                fingers: axes * on_side(side, DVec3::NEG_X),
                palm: axes * DVec3::NEG_Y,
                elbow: on_side(side, dvec3(1.0, 0.2, 0.3)),
                curl: 0.35,
            };
            stance.gripping(figure, side, grip.carried((DVec3::Z * -AHEAD, DQuat::IDENTITY)), 1.0)
        });
        held.carried(cycle.velocity() * frame)
    })
}

/// The attacks of `THROW` and `FINISHER` are among the combat clips.
pub fn all(figure: &Figure) -> Vec<Clip> {
    let still = standing(figure);
    let tackle = |frame| TACKLE.stance(figure, [&|_| still, &|_| still.placed([0, 115])], frame);
    let attacks = [TAKEDOWN, TAKEDOWN_BEHIND].map(|pair| pair.attack(figure, tackle));
    let falls = [TAKEDOWN, TAKEDOWN_BEHIND, FINISHER, THROW].map(|pair| pair.fall(figure));
    attacks.into_iter().chain(falls).chain([dragged(figure)]).collect()
}
