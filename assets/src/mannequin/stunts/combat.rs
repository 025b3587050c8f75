//! Unarmed fighting. Each move is from and back to the first frame of `Guard`, whose feet are those of `Idle`.

use glam::{DVec3, dvec3};

use super::super::bake::{bake, bake_frames};
use super::super::clips::idle;
use super::super::ease::{Ease, ease_in, ease_out, hump, keys, smooth, wave};
use super::super::figure::{Figure, LEFT, RIGHT};
use super::super::stance::{Arm, Foot, Stance};
use super::pairs::{FINISHER, THROW};
use super::{keyed, reaching};
use crate::Clip;

pub fn fists() -> [Arm; 2] {
    [[0.13, 0.04, 0.3], [0.12, 0.02, 0.21]]
        .map(|wrist| reaching(wrist, [-0.1, 1.0, 0.5], [-1.0, 0.0, -0.4], 1.0))
}

/// A move in which the root goes some way along Z.
struct Lunge {
    distance: f64,
    /// The frames between which the root moves, and each foot does.
    root: [f64; 2],
    feet: [[f64; 2]; 2],
    /// How much higher than a step's, and further ahead, the right foot goes on its way.
    kick: [f64; 2],
}

impl Lunge {
    fn clip(
        &self,
        figure: &Figure,
        name: &str,
        first: Stance,
        rest: &[(f64, Stance, Ease)],
    ) -> Clip {
        let frames = rest.last().map_or(1, |key| key.0 as u32);
        bake_frames(figure, name, frames, |frame| self.stance(frame, first, rest))
    }

    fn stance(&self, frame: f64, first: Stance, rest: &[(f64, Stance, Ease)]) -> Stance {
        let gone = |[from, to]: [f64; 2]| {
            DVec3::Z * keys(frame, 0.0, &[(from, 0.0, smooth), (to, self.distance, smooth)])
        };
        let foot = |side: usize| {
            let [lift, land] = self.feet[side];
            let share = ((frame - lift) / (land - lift)).clamp(0.0, 1.0);
            let kicks = f64::from(side == RIGHT);
            let [up, out] = [0.45, 0.55].map(|peak| kicks * hump(share, [0.1 * peak, peak, 0.95]));
            let height = 0.16 * (share * (1.0 - share)).sqrt() + self.kick[0] * up;
            let at = first.feet[side].at
                + gone([lift + 0.5, land - 0.5])
                + dvec3(0.0, height, self.kick[1] * out * out);
            Foot {
                at,
                pitch: self.kick[0] * (110.0 * up - 220.0 * out * out * out),
                ..first.feet[side]
            }
        };
        Stance {
            root: gone(self.root),
            feet: [foot(LEFT), foot(RIGHT)],
            ..keys(frame, first, rest)
        }
    }
}

pub fn all(figure: &Figure) -> Vec<Clip> {
    let guard =
        Stance { arms: fists(), ..idle(&figure.body, 0.0).bent([-0.05, 0.0], [7.0, 11.0, 8.0]) };
    let fist = |wrist, fingers| reaching(wrist, fingers, [-0.3, -1.0, 0.0], 1.0);
    let blow = |name: &str, wound: Stance, landed: Stance, [wind, hit, end]: [f64; 3]| {
        let way = [
            (wind, wound, smooth as Ease),
            (hit, landed, ease_in),
            (hit + 2.0, landed, smooth),
            (end, guard, smooth),
        ];
        keyed(figure, name, guard, &way)
    };
    let straight = fist([0.26, 0.13, 0.57], [0.3, 0.2, 1.0]);
    let jab = guard.twisted(-24.0).with_arm(LEFT, straight);
    let cross =
        guard.bent([-0.07, 0.05], [10.0, 16.0, 8.0]).twisted(34.0).with_arm(RIGHT, straight);
    let low = guard
        .bent([-0.16, -0.02], [16.0, 26.0, 10.0])
        .twisted(-24.0)
        .with_arm(RIGHT, fist([0.2, -0.3, 0.16], [0.0, 0.0, 1.0]));
    let upward = reaching([0.12, 0.3, 0.36], [0.0, 1.0, 0.2], [0.0, 0.0, -1.0], 1.0);
    let uppercut =
        guard.bent([-0.02, 0.04], [0.0, -5.0, -4.0]).twisted(30.0).with_arm(RIGHT, upward);
    let across = Arm {
        elbow: dvec3(1.0, -0.2, 0.3),
        ..reaching([0.05, 0.2, 0.3], [-1.0, 0.5, 0.0], [0.0, 0.0, 1.0], 1.0)
    };
    let parry = guard.bent([-0.1, -0.06], [2.0, 0.0, 12.0]).twisted(-14.0).with_arm(LEFT, across);

    let dipped = guard.bent([-0.16, 0.0], [16.0, 24.0, 8.0]);
    let dodge = Lunge {
        distance: -1.1,
        root: [2.0, 15.0],
        feet: [[5.0, 14.0], [4.0, 12.0]],
        kick: [0.0; 2],
    };
    let breach = Lunge {
        distance: 0.6,
        root: [1.0, 32.0],
        feet: [[1.0, 10.0], [12.0, 30.0]],
        kick: [0.5, 0.72],
    };
    let advance = |distance| Lunge {
        distance,
        root: [3.0, 24.0],
        feet: [[3.0, 13.0], [14.0, 26.0]],
        kick: [0.0; 2],
    };
    let reared = guard.bent([-0.08, 0.0], [-20.0, -8.0, 10.0]);
    let overhead = |wrist, fingers, curl| Arm {
        elbow: dvec3(1.0, -0.4, 0.3),
        ..reaching(wrist, fingers, [-0.4, -0.3, 1.0], curl)
    };
    let cocked = guard
        .bent([-0.08, 0.0], [0.0, -6.0, 0.0])
        .twisted(-44.0)
        .with_arm(RIGHT, overhead([0.44, 0.16, 0.06], [0.0, 1.0, -0.4], 0.7));
    let thrown = guard
        .bent([-0.13, 0.0], [16.0, 28.0, 4.0])
        .twisted(28.0)
        .with_arm(RIGHT, Arm { curl: [0.1; 5], ..straight });
    let lifted = Stance {
        arms: [overhead([0.06, 0.42, 0.14], [-0.2, 1.0, 0.0], 1.0); 2],
        ..guard.bent([-0.1, 0.0], [-2.0, -10.0, 6.0])
    };
    let smashed = Stance {
        arms: [fist([0.07, 0.08, 0.5], [0.0, 0.0, 1.0]); 2],
        ..guard.bent([-0.3, -0.05], [36.0, 58.0, 40.0])
    };

    vec![
        bake(figure, "Guard", 24, |t| Stance {
            pelvis: guard.pelvis + DVec3::Y * 0.008 * (wave(t, 0.0) - 1.0),
            ..guard
        }),
        blow("Jab", guard.twisted(4.0), jab, [1.0, 5.0, 15.0]),
        blow("Cross", guard.twisted(-10.0), cross, [3.0, 8.0, 20.0]),
        blow("Uppercut", low, uppercut, [7.0, 12.0, 26.0]),
        keyed(
            figure,
            "Parry",
            guard,
            &[(4.0, parry, ease_out), (10.0, parry, smooth), (20.0, guard, smooth)],
        ),
        dodge.clip(
            figure,
            "Dodge",
            guard,
            &[
                (4.0, dipped, smooth),
                (9.0, guard, smooth),
                (15.0, dipped, smooth),
                (24.0, guard, smooth),
            ],
        ),
        breach.clip(
            figure,
            "Breach",
            guard,
            &[
                (10.0, guard.bent([-0.12, 0.06], [8.0, 14.0, 8.0]), smooth),
                (21.0, reared, smooth),
                (38.0, guard, smooth),
            ],
        ),
        THROW.attack(figure, |frame| {
            advance(0.6).stance(
                frame,
                guard,
                &[(13.0, cocked, smooth), (20.0, thrown, smooth), (36.0, guard, smooth)],
            )
        }),
        FINISHER.attack(figure, |frame| {
            advance(0.8).stance(
                frame,
                guard,
                &[
                    (8.0, dipped, smooth),
                    (15.0, lifted.bent([-0.16, 0.0], [-2.0, -10.0, 6.0]), smooth),
                    (20.0, lifted, smooth),
                    (27.0, smashed, ease_in),
                    (32.0, smashed, smooth),
                    (48.0, guard, smooth),
                ],
            )
        }),
    ]
}
