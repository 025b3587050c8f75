//! Walking and running in place, in any direction, from a handful of numbers.
//!
//! A planted foot slides back at the gait's speed while it rolls from heel to toe. A swinging leg
//! is shaped by its knee's angle, because near full stretch a small move of the ankle is a snap of
//! the knee.

use glam::{DVec3, dvec3};

use super::bake::{FPS, bake};
use super::ease::{Mix, ease_in, ease_out, keys, smooth, spline, wave};
use super::figure::{Figure, LEFT, OUTWARD, RIGHT};
use super::solve::hip;
use super::stance::{Arm, Foot, RELAXED, Stance, turn};
use crate::Clip;

/// A cycle of two steps, which begins as the left foot strikes. Lengths are in metres.
#[derive(Clone, Copy, Debug)]
pub struct Gait {
    /// In metres a second.
    pub speed: f64,
    /// The way of travel, as a yaw from straight ahead.
    pub direction: f64,
    /// In the cycle; even, so that the right foot too strikes on a key.
    pub frames: u32,
    /// The frames for which each foot is down: over half the cycle in a walk, and under half in a
    /// run.
    pub contact: u32,
    /// The share of a planted foot's path that lies ahead of the hips.
    pub ahead: f64,
    /// Between the feet.
    pub width: f64,
    /// The foot's pitch as it lands, and as it leaves.
    pub pitch: [f64; 2],
    /// The shares of the contact between which the foot is flat.
    pub flat: [f64; 2],
    /// The least that a planted knee bends, which sets the height of the hips.
    pub crouch: f64,
    /// The most that a swinging knee bends, and the share of the swing at which it does.
    pub tuck: (f64, f64),
    /// How far the hips rise and fall, and the share of the cycle at which they are first highest.
    pub bob: (f64, f64),
    /// How far the hips move towards the planted foot.
    pub sway: f64,
    /// The yaw of the hips with each step, and of the chest against it.
    pub twist: [f64; 2],
    /// The chest's pitch.
    pub lean: f64,
    /// The upper arm's swing, at the back and at the front.
    pub swing: [f64; 2],
    /// The elbow's bend, at the back and at the front.
    pub elbow: [f64; 2],
    /// From relaxed fingers at 0 to fists at 1.
    pub fists: f64,
}

/// How high a swinging foot is kept at the least, midway.
const CLEARANCE: f64 = 0.015;

impl Gait {
    pub fn clip(self, figure: &Figure, name: &str) -> Clip {
        let cycle = Cycle::new(self, figure);
        bake(figure, name, self.frames, |phase| cycle.stance(phase))
    }
}

/// A gait fitted to a figure.
struct Cycle<'a> {
    gait: Gait,
    figure: &'a Figure,
    /// The share of the cycle for which each foot is down.
    duty: f64,
    /// Added to the pelvis's height, so that the legs reach.
    rise: f64,
}

/// A leg, in the terms that vary smoothly while it swings.
struct Leg {
    /// From the hip to the ankle.
    span: DVec3,
    knee: f64,
    /// The foot's pitch from square with the shin.
    ankle: f64,
}

impl<'a> Cycle<'a> {
    fn new(gait: Gait, figure: &'a Figure) -> Self {
        let duty = f64::from(gait.contact) / f64::from(gait.frames);
        let mut cycle = Self { gait, figure, duty, rise: 0.0 };
        let longest = cycle.length(gait.crouch);
        let room = |side, frame| {
            let span = cycle.planted_leg(side, f64::from(frame) / f64::from(gait.frames)).span;
            (longest * longest - span.with_y(0.0).length_squared()).max(0.0).sqrt() + span.y
        };
        let rooms = (0..=gait.contact).flat_map(|frame| [room(LEFT, frame), room(RIGHT, frame)]);
        cycle.rise = rooms.fold(f64::INFINITY, f64::min);
        cycle
    }

    fn stance(&self, phase: f64) -> Stance {
        let feet = [LEFT, RIGHT].map(|side| {
            let step = own_phase(side, phase).fract();
            if step <= self.duty { self.planted(side, step) } else { self.swinging(side, step) }
        });
        Stance { feet, ..self.upper_body(phase) }
    }

    fn upper_body(&self, phase: f64) -> Stance {
        let Gait { bob: (bob, highest), sway, twist, lean, .. } = self.gait;
        let forward = self.heading().z;
        // These are 1 with the left foot under the body, with the hips at their highest, and with
        // the left leg ahead.
        let support = wave(phase, self.duty / 2.0);
        let bounce = |lag: f64| wave(2.0 * (phase - lag), 2.0 * highest);
        let stride = |lag: f64| forward * wave(phase - lag, self.duty / 2.0 - 0.3);
        let hip_drop = 3.5 * wave(phase, 0.16);
        Stance {
            pelvis: dvec3(sway * support, self.rise + bob * bounce(0.0), 0.0),
            hips: dvec3(0.7 * lean + 1.0, -twist[0] * stride(0.0), hip_drop),
            chest: dvec3(lean - 30.0 * bob * bounce(0.04), twist[1] * stride(0.01), -1.2 * support),
            head: dvec3(0.4 * lean - 20.0 * bob * bounce(0.1), 0.15 * twist[1] * stride(0.05), 0.0),
            // The forearm trails the upper arm.
            arms: OUTWARD.map(|out| self.arm(-out * stride(0.01), -out * stride(0.06))),
            ..Stance::standing(&self.figure.body)
        }
    }

    /// `upper` and `lower` run from −1 at the back of the swing to 1 at the front.
    fn arm(&self, upper: f64, lower: f64) -> Arm {
        let Gait { swing, elbow, fists, .. } = self.gait;
        let between = |[back, front]: [f64; 2], at: f64| back.mix(front, 0.5 + 0.5 * at);
        let spread = 8.5 + 0.08 * elbow[0] - 1.5 * upper;
        Arm {
            reach: 0.1 * (swing[1] - swing[0]) * upper,
            curl: RELAXED.mix([1.0; 5], fists - 0.04 * lower),
            ..Arm::hanging(&self.figure.body, between(swing, upper), spread, between(elbow, lower))
        }
    }

    fn heading(&self) -> DVec3 {
        turn(DVec3::Y * self.gait.direction) * DVec3::Z
    }

    /// A foot on the floor, `step` of a cycle after its strike.
    fn planted(&self, side: usize, step: f64) -> Foot {
        let Gait { speed, frames, ahead, width, pitch, flat, .. } = self.gait;
        let stride = speed * f64::from(frames) / FPS;
        let home = Foot::flat(OUTWARD[side] * width / 2.0, 0.0, OUTWARD[side] * 5.0);
        let share = step / self.duty;
        let roll = [
            (flat[0], 0.0, ease_out as _),
            (flat[1], 0.0, smooth as _),
            (1.0, pitch[1], ease_in as _),
        ];
        Foot {
            at: home.at + self.heading() * stride * (ahead * self.duty - step),
            pitch: keys(share, pitch[0], &roll),
            flex: keys(share, 1.0, &[(0.8, 1.0, smooth), (1.0, 0.65, ease_in)]),
            ..home
        }
    }

    fn hip(&self, side: usize, step: f64) -> DVec3 {
        hip(self.figure, &self.upper_body(own_phase(side, step)), side)
    }

    fn planted_leg(&self, side: usize, step: f64) -> Leg {
        let foot = self.planted(side, step);
        let span = foot.ankle(&self.figure.body) - self.hip(side, step);
        let knee = self.knee(span.length());
        Leg { span, knee, ankle: foot.pitch - shin_pitch(span, knee) }
    }

    /// A foot in the air, leaving the floor and meeting it again at about the speeds it has there.
    fn swinging(&self, side: usize, step: f64) -> Foot {
        const INSTANT: f64 = 1e-3;
        let t = (step - self.duty) / (1.0 - self.duty);
        let per_swing = (1.0 - self.duty) / INSTANT;
        let [before, off, on, after] =
            [self.duty - INSTANT, self.duty, 0.0, INSTANT].map(|step| self.planted_leg(side, step));

        let leaving = (off.span - before.span) * per_swing;
        let arriving = (after.span - on.span) * per_swing * 0.6;
        let line = spline(t, (off.span, leaving), (on.span, arriving)).normalize();
        let (tuck, peak) = self.gait.tuck;
        let knee = if t < peak {
            let rate = (off.knee - before.knee) * per_swing * peak * 0.75;
            spline(
                t / peak,
                (off.knee, rate.clamp(0.0, 3.0 * (tuck - off.knee).abs())),
                (tuck, 0.0),
            )
        } else {
            // The knee is straightest just before the strike, and already giving as it lands.
            let rate = (after.knee - on.knee) * per_swing * (1.0 - peak) * 0.35;
            spline((t - peak) / (1.0 - peak), (tuck, 0.0), (on.knee, rate))
        };
        let ankle = keys(t, off.ankle, &[(0.2 + peak, -3.0, smooth), (1.0, on.ankle, smooth)]);

        let last = self.planted(side, self.duty);
        let mut foot = Foot {
            pitch: shin_pitch(line, knee) + ankle,
            flex: keys(t, last.flex, &[(0.35, 0.0, ease_out), (1.0, 1.0, ease_in)]),
            ..last
        };
        foot.at += self.hip(side, step) + line * self.length(knee) - foot.ankle(&self.figure.body);
        foot.at.y = foot.at.y.max(CLEARANCE * 4.0 * t * (1.0 - t));
        foot
    }

    /// The lengths of the thigh and the calf.
    fn bones(&self) -> [f64; 2] {
        let [_, knee, ankle] = self.figure.legs[LEFT].limb;
        [knee, ankle].map(|joint| self.figure.offset(joint).length())
    }

    /// From the hip to the ankle, with the knee so bent.
    fn length(&self, knee: f64) -> f64 {
        let [a, b] = self.bones();
        (a * a + b * b + 2.0 * a * b * libm::cos(knee.to_radians())).sqrt()
    }

    /// The inverse of [`Self::length`].
    fn knee(&self, length: f64) -> f64 {
        let [a, b] = self.bones();
        libm::acos(((length * length - a * a - b * b) / (2.0 * a * b)).min(1.0)).to_degrees()
    }
}

/// The right leg is half a cycle from the left.
fn own_phase(side: usize, phase: f64) -> f64 {
    phase + 0.5 * side as f64
}

/// The pitch of a foot held square to its shin.
fn shin_pitch(span: DVec3, knee: f64) -> f64 {
    libm::atan2(-span.z, -span.y).to_degrees() + knee / 2.0
}
