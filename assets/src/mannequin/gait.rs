//! Walking and running, in place or round a circle, from a handful of numbers.
//!
//! A planted foot slides back at the gait's speed while it rolls from heel to toe.

use glam::{DVec3, dvec3};

use super::bake::{FPS, bake};
use super::carriage::{Carriage, Rocking};
use super::ease::{Mix, ease_in, wave};
use super::figure::{Figure, LEFT, OUTWARD, RIGHT};
use super::leg::{INSTANT, Leg, Swing, rolled};
use super::solve::hip;
use super::stance::{Arm, Foot, RELAXED, Stance, turn};
use crate::Clip;

/// In metres a second squared.
const GRAVITY: f64 = 9.81;

/// A cycle of two steps, which begins as the left foot strikes. Lengths are in metres.
#[derive(Clone, Copy, Debug)]
pub struct Gait {
    /// In metres a second.
    pub speed: f64,
    /// The way of travel, as a yaw from straight ahead.
    pub direction: f64,
    /// The yaw of the feet. The hips turn nearly as far, and the chest a little.
    pub facing: f64,
    /// In degrees a second, to the left. The root of a gait that turns travels round its circle.
    pub turning: f64,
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
    pub carriage: Carriage,
    /// The chest's pitch.
    pub lean: f64,
    /// The upper arm's swing, at the back and at the front.
    pub swing: [f64; 2],
    /// The elbow's bend, at the back and at the front.
    pub elbow: [f64; 2],
    /// From relaxed fingers at 0 to fists at 1.
    pub fists: f64,
}

impl Gait {
    pub fn clip(self, figure: &Figure, name: &str) -> Clip {
        self.styled(figure, name, |stance| stance)
    }

    /// With a change to each frame, above the hips.
    pub fn styled(self, figure: &Figure, name: &str, style: impl Fn(Stance) -> Stance) -> Clip {
        let cycle = Cycle::new(self, figure);
        bake(figure, name, self.frames, |phase| self.carried(style(cycle.stance(phase)), phase))
    }

    /// Where the root has gone after a share of the cycle, and its yaw there.
    fn path(&self, phase: f64) -> (DVec3, f64) {
        let seconds = phase * f64::from(self.frames) / FPS;
        let yaw = self.turning * seconds;
        let half = yaw.to_radians() / 2.0;
        let chord = self.speed * seconds * if half == 0.0 { 1.0 } else { libm::sin(half) / half };
        (turn(DVec3::Y * (self.direction + yaw / 2.0)) * DVec3::Z * chord, yaw)
    }

    /// A stance set down on the circle. A straight gait stays in place.
    fn carried(&self, stance: Stance, phase: f64) -> Stance {
        if self.turning == 0.0 {
            return stance;
        }
        let (root, heading) = self.path(phase);
        let feet = stance.feet.map(|foot| foot.turned(heading).moved(root));
        Stance { root, heading, feet, ..stance }
    }

    /// The body's roll into a turn. It is a share of the angle that would balance a rigid pole,
    /// since the feet also step wide.
    fn bank(&self) -> f64 {
        -0.5 * libm::atan(self.speed * self.turning.to_radians() / GRAVITY).to_degrees()
    }
}

/// A gait fitted to a figure.
pub struct Cycle<'a> {
    pub gait: Gait,
    figure: &'a Figure,
    /// The share of the cycle for which each foot is down.
    duty: f64,
    /// Added to the pelvis's height, so that the legs reach.
    rise: f64,
    /// The way of travel.
    heading: DVec3,
    /// 1 where it goes the way that the feet face, and −1 where it goes backwards.
    forwards: f64,
    standing: Stance,
    /// For each side.
    swings: Vec<Swing>,
}

impl<'a> Cycle<'a> {
    pub fn new(gait: Gait, figure: &'a Figure) -> Self {
        let duty = f64::from(gait.contact) / f64::from(gait.frames);
        let standing = Stance::standing(&figure.body);
        let heading = turn(DVec3::Y * gait.direction) * DVec3::Z;
        let forwards = libm::cos((gait.direction - gait.facing).to_radians());
        let mut cycle =
            Self { gait, figure, duty, rise: 0.0, heading, forwards, standing, swings: Vec::new() };
        let room = |side, frame| {
            let leg = cycle.planted_leg(side, f64::from(frame) / f64::from(gait.frames));
            leg.room(figure, gait.crouch)
        };
        let rooms = (0..=gait.contact).flat_map(|frame| [room(LEFT, frame), room(RIGHT, frame)]);
        cycle.rise = rooms.fold(f64::INFINITY, f64::min);
        cycle.swings = [LEFT, RIGHT].map(|side| cycle.swing(side)).into();
        cycle
    }

    pub fn stance(&self, phase: f64) -> Stance {
        Stance { feet: [LEFT, RIGHT].map(|side| self.foot(side, phase)), ..self.upper_body(phase) }
    }

    pub fn foot(&self, side: usize, phase: f64) -> Foot {
        let step = own_phase(side, phase).rem_euclid(1.0);
        if step <= self.duty { self.planted(side, step) } else { self.swinging(side, step) }
    }

    /// In metres a frame.
    pub fn velocity(&self) -> DVec3 {
        self.heading * self.gait.speed / FPS
    }

    pub fn upper_body(&self, phase: f64) -> Stance {
        Stance { arms: [LEFT, RIGHT].map(|side| self.arm(side, phase)), ..self.trunk(phase) }
    }

    fn trunk(&self, phase: f64) -> Stance {
        let Gait { carriage, lean, facing, turning, .. } = self.gait;
        let rock = |part: Rocking| {
            let yaw = self.forwards * part.yaw.each_stride(phase);
            dvec3(part.pitch.each_step(phase), yaw, part.roll.each_stride(phase))
        };
        let bank = self.gait.bank();
        // The chest and the head face where the root will, this many seconds on.
        let [chest_leads, head_leads] = [0.07, 0.22].map(|seconds| seconds * turning);
        Stance {
            pelvis: turn(DVec3::Y * facing) * DVec3::X * carriage.sway.each_stride(phase)
                + DVec3::Y * (self.rise + carriage.bounce.each_step(phase))
                + self.heading * carriage.surge.each_step(phase),
            hips: dvec3(0.7 * lean + 1.0, 0.85 * facing, 0.6 * bank) + rock(carriage.hips),
            chest: dvec3(lean, 0.3 * facing + chest_leads, bank) + rock(carriage.chest),
            head: dvec3(0.4 * lean, head_leads, 0.5 * bank) + rock(carriage.head),
            ..self.standing
        }
    }

    fn arm(&self, side: usize, phase: f64) -> Arm {
        let Gait { carriage, swing, elbow, fists, .. } = self.gait;
        // Each runs from −1 at the back of its swing to 1 at the front.
        let [upper, lower, hand] = [0.0, carriage.elbow_lag, carriage.wrist.peak]
            .map(|lag| -OUTWARD[side] * self.forwards * wave(phase, carriage.arm_peak + lag));
        let swung = swing[0].mix(swing[1], 0.5 + 0.5 * upper);
        // The elbow hangs open through the back of the swing, and folds at the front.
        let folded = 0.5 + 0.5 * lower;
        let bend = elbow[0].mix(elbow[1], folded.mix(ease_in(folded), 0.7));
        let spread = 10.0 + 0.07 * elbow[0] - upper;
        let arm = Arm::hanging(&self.figure.body, swung, spread, bend);
        Arm {
            hand: arm.hand * turn(dvec3(0.0, -1.0, -0.6) * carriage.wrist.size * hand),
            reach: 0.07 * (swing[1] - swing[0]) * upper,
            // The shoulders are left behind as the body rises and falls.
            shrug: -50.0 * carriage.bounce.each_step(phase + 0.06),
            curl: RELAXED.mix([1.0; 5], fists + 0.05 * hand),
            ..arm
        }
    }

    /// A foot on the floor, `step` of a cycle after its strike.
    pub fn planted(&self, side: usize, step: f64) -> Foot {
        let Gait { ahead, width, pitch, flat, facing, .. } = self.gait;
        let home = Foot::flat(OUTWARD[side] * width / 2.0, 0.0, OUTWARD[side] * 5.0).turned(facing);
        let wide = 0.7 * self.figure.body.leg() * libm::tan(self.gait.bank().to_radians());
        let (at, yaw) = self.gait.path(ahead * self.duty - step);
        rolled(home.moved(DVec3::X * wide).turned(yaw).moved(at), step / self.duty, pitch, flat)
    }

    fn hip(&self, side: usize, step: f64) -> DVec3 {
        hip(self.figure, &self.trunk(own_phase(side, step)), side)
    }

    fn planted_leg(&self, side: usize, step: f64) -> Leg {
        Leg::new(self.figure, &self.planted(side, step), self.hip(side, step))
    }

    fn swing(&self, side: usize) -> Swing {
        let instant = INSTANT / f64::from(self.gait.frames);
        let steps = [self.duty - instant, self.duty, 0.0, instant];
        Swing {
            legs: steps.map(|step| self.planted_leg(side, step)),
            frames: f64::from(self.gait.frames - self.gait.contact),
            tuck: self.gait.tuck,
            feet: [self.duty, 0.0].map(|step| self.planted(side, step)),
        }
    }

    fn swinging(&self, side: usize, step: f64) -> Foot {
        let t = (step - self.duty) / (1.0 - self.duty);
        self.swings[side].foot(self.figure, t, self.hip(side, step))
    }
}

/// The right leg is half a cycle from the left.
pub fn own_phase(side: usize, phase: f64) -> f64 {
    phase + 0.5 * side as f64
}
