//! What the clips that cross an obstacle share: a stride of run-up, hands on the edge, and a way out.
//!
//! Their keys have the obstacle's near edge at a Z of zero, and frame 0 is where the run-up ends on the left foot.

use glam::{DVec3, dvec3};

use super::super::bake::bake_frames;
use super::super::figure::{Figure, LEFT, RIGHT};
use super::super::gait::{Cycle, Gait};
use super::super::stance::Stance;
use super::blocking::{Blocking, CM, standing};
use super::grips::{Grip, firmness};
use crate::Clip;

/// Some of a crossing's keys, with the frames and the centimetres of height that are added to them.
#[derive(Clone, Copy)]
pub struct Part(pub Blocking<'static>, pub i32, pub i32);

pub struct Crossing<'a> {
    /// The run-up, and the root's Z as that ends, in centimetres.
    pub from: (Gait, i32),
    /// Each takes over a table from the frame after the last row that it has so far.
    pub parts: &'a [Part],
    /// The gait whose left foot strikes at the end, or else the idle; and the root's Y and Z there.
    pub to: (Option<Gait>, [i32; 2]),
    /// The obstacle's, in centimetres.
    pub height: i32,
    /// For each hand that bears weight, as [`firmness`] has them.
    pub hands: [Option<[i32; 4]>; 2],
}

/// How far to the side of the body's line a hand lands, in metres.
const SPAN: f64 = 0.26;

impl Crossing<'_> {
    pub fn clip(&self, figure: &Figure, name: &str) -> Clip {
        let run_up = Cycle::new(self.from.0, figure);
        let run_out = self.to.0.map(|gait| Cycle::new(gait, figure));
        let from = |frame| travelling(&run_up, frame).placed([0, self.from.1]);
        let still = standing(figure);
        let to = |frame| {
            run_out.as_ref().map_or(still, |cycle| travelling(cycle, frame)).placed(self.to.1)
        };
        let (root, trunk) = (self.rows(|keys| keys.root, 1), self.rows(|keys| keys.trunk, 1));
        let feet = [LEFT, RIGHT].map(|side| self.rows(|keys| keys.feet[side], 2));
        let arms = [LEFT, RIGHT].map(|side| self.rows(|keys| keys.arms[side], 0));
        let keys = Blocking {
            frames: self.parts.iter().map(|part| part.0.frames + part.1).max().unwrap_or(1),
            root: &root,
            trunk: &trunk,
            twist: &self.rows(|keys| keys.twist, 0),
            feet: [&feet[LEFT], &feet[RIGHT]],
            arms: [&arms[LEFT], &arms[RIGHT]],
        };
        let stride = self.from.0.frames;
        let start = from(-f64::from(stride)).root;
        bake_frames(figure, name, stride + keys.frames as u32, |frame| {
            let frame = frame - f64::from(stride);
            let stance = keys.stance(figure, [&from, &to], frame);
            self.with_hands(figure, stance, frame).carried(-start)
        })
    }

    fn with_hands(&self, figure: &Figure, stance: Stance, frame: f64) -> Stance {
        [LEFT, RIGHT].into_iter().fold(stance, |stance, side| {
            let flat = Grip::flat(side, dvec3(SPAN, f64::from(self.height) * CM, 0.0));
            // An elbow points down while it hangs, and back while it pushes.
            let below = (flat.wrist.y - stance.root.y - stance.pelvis.y - 1.3).clamp(0.0, 0.3);
            let elbow = flat.elbow + DVec3::NEG_Y * 3.0 * below;
            let Some(frames) = self.hands[side] else { return stance };
            // It comes over the edge in an arc, and leaves upwards.
            let share = firmness(frame, frames);
            let back = if frame < frames[1].into() { 0.25 + 1.5 * below } else { 0.0 };
            let wrist = flat.wrist + dvec3(0.0, 0.25, -back) * (1.0 - share);
            let fingers = flat.fingers + DVec3::Y * 4.0 * back * (1.0 - share);
            let palm = flat.palm + DVec3::Z * 4.0 * back * (1.0 - share);
            let grip = Grip { wrist, fingers, palm, elbow, ..flat };
            stance.gripping(figure, side, grip, share)
        })
    }

    /// One table of every part. `up` is its column of heights, or zero if it has none.
    fn rows<const N: usize>(
        &self,
        table: impl Fn(&Blocking<'static>) -> &'static [[i32; N]],
        up: usize,
    ) -> Vec<[i32; N]> {
        let mut rows: Vec<[i32; N]> = Vec::new();
        for Part(keys, later, higher) in self.parts {
            for mut row in table(keys).iter().copied() {
                row[0] += later;
                row[up] += if up == 0 { 0 } else { *higher };
                if rows.last().is_none_or(|last| last[0] < row[0]) {
                    rows.push(row);
                }
            }
        }
        rows
    }
}

/// A gait that travels, some frames after its left foot struck with the root at the origin.
fn travelling(cycle: &Cycle, frame: f64) -> Stance {
    let stance = cycle.stance(frame / f64::from(cycle.gait.frames));
    stance.carried(cycle.velocity() * frame)
}

/// The last step of a walk, from a root at −135, which puts the right foot down before a wall.
pub const WALK_UP: Blocking = Blocking {
    frames: 14,
    root: &[[14, 0, -77]],
    trunk: &[[7, 96, -104, 6, 8, 4], [14, 91, -77, 10, 14, 2]],
    twist: &[[7, 2, 0, 0, 0, 0], [14, 0, 0, 0, 0, 0]],
    feet: [
        &[[3, -5, 0, -99, 0], [9, -5, 0, -99, 0], [15, -5, 0, -99, 28], [19, -2, 7, -76, 26]],
        &[[3, -5, 0, -174, 60], [9, -3, 8, -104, 26], [15, 0, 0, -52, -12], [18, 0, 0, -52, 0]],
    ],
    arms: [&[[10, 14, 14, 50]]; 2],
};

/// The same from a run, and a root at −190.
pub const RUN_UP: Blocking = Blocking {
    frames: 11,
    root: &[[11, 0, -84]],
    trunk: &[[4, 86, -146, 8, 10, 4], [11, 89, -84, 6, 8, 0]],
    twist: &[[11, 0, 0, 0, 0, 0]],
    feet: [
        &[
            [2, -7, 0, -166, 0],
            [3, -7, 0, -166, 2],
            [7, -7, 0, -166, 48],
            [11, -4, 18, -142, 64],
            [16, -2, 12, -80, 28],
        ],
        &[[4, -4, 26, -182, 58], [8, -2, 12, -96, 10], [12, 0, 0, -52, -12], [15, 0, 0, -52, 0]],
    ],
    arms: [&[[8, 16, 16, 70]]; 2],
};
