//! One step of one leg: the foot's roll over the floor, and its swing through the air.
//!
//! A swinging leg is shaped by its knee's angle, because near full stretch a small move of the
//! ankle is a snap of the knee.

use glam::DVec3;

use super::ease::{Ease, Mix, ease_in, ease_out, hump, keys, smooth, smooth_max, spline};
use super::figure::{Figure, LEFT};
use super::stance::{Foot, turn};

/// How high a swinging foot is kept at the least, in metres.
const CLEARANCE: f64 = 0.024;
/// The share of a swing in which it reaches that height, and in which it comes down from it.
const CLIMB: f64 = 0.3;
/// Toes that point down leave room for toes this much longer, such as a retargeted character's.
const SPARE_TOE: f64 = 0.025;
/// The ankle's angle in mid-swing, which holds the toes up.
const TOES_UP: f64 = -7.0;

/// In degrees a frame: the fastest that a knee is bending as its foot comes down. Any more is the
/// work of the impact, and starts with it.
const GIVING: f64 = 1.5;
/// In frames: the time over which a leg's rates on the floor are measured.
pub const INSTANT: f64 = 0.03;

/// A planted foot, `share` of the way through its contact. It lands and leaves at `pitch`, and is
/// flat between the shares in `flat`.
pub fn rolled(foot: Foot, share: f64, pitch: [f64; 2], flat: [f64; 2]) -> Foot {
    // From the heel, it starts to come flat at its mean rate. Any faster, and the toes would have to
    // flick up first.
    let settle: Ease =
        if pitch[0] < 0.0 { |t| spline(t, (0.0, 1.0), (1.0, 0.0)) } else { ease_out };
    let roll = [(flat[0], 0.0, settle), (flat[1], 0.0, smooth as _), (1.0, pitch[1], ease_in as _)];
    Foot {
        pitch: keys(share, pitch[0], &roll),
        flex: keys(share, 1.0, &[(0.8, 1.0, smooth), (1.0, 0.65, ease_in)]),
        ..foot
    }
}

/// How much of the body's weight is off a foot that lifts and lands at these frames. The weight
/// goes before the foot lifts, and is back by the ends of a clip that is `length` frames long.
pub fn unloaded(frame: f64, [lift, land]: [f64; 2], length: f64) -> f64 {
    hump(frame, [lift - 6.0, lift.midpoint(land), land + 6.0].map(|at| at.clamp(0.0, length)))
}

/// A leg, in the terms that vary smoothly while it swings.
#[derive(Clone, Copy)]
pub struct Leg {
    /// From the hip to the ankle.
    span: DVec3,
    knee: f64,
    /// The foot's pitch from square with the shin.
    ankle: f64,
    flex: f64,
}

impl Leg {
    pub fn new(figure: &Figure, foot: &Foot, hip: DVec3) -> Self {
        let span = foot.ankle(&figure.body) - hip;
        let knee = knee(figure, span.length());
        Self {
            span,
            knee,
            ankle: foot.pitch - shin_pitch(span, knee, foot.facing),
            flex: foot.flex,
        }
    }

    /// How far the hip can rise before the knee is as straight as `knee`.
    pub fn room(&self, figure: &Figure, knee: f64) -> f64 {
        let longest = length(figure, knee);
        (longest * longest - self.span.with_y(0.0).length_squared()).max(0.0).sqrt() + self.span.y
    }
}

/// A foot in the air, leaving the floor and meeting it again at the speeds it has there.
#[derive(Clone, Copy)]
pub struct Swing {
    /// An instant before the foot lifts, as it lifts, as it lands, and an instant after.
    pub legs: [Leg; 4],
    /// How long the swing lasts.
    pub frames: f64,
    /// The most that the knee bends, and the share of the swing at which it does.
    pub tuck: (f64, f64),
    /// The foot as it lifts, and as it lands.
    pub feet: [Foot; 2],
}

impl Swing {
    /// The foot once the share `t` of the swing has passed.
    pub fn foot(&self, figure: &Figure, t: f64, hip: DVec3) -> Foot {
        let Self { legs: [before, off, on, after], frames, tuck: (tuck, peak), feet } = *self;
        let Foot { yaw, facing, .. } = feet[0].mix(feet[1], smooth(t));
        let last = Foot { yaw, facing, ..feet[0] };
        let instants = frames / INSTANT;
        let leaving = (off.span - before.span) * instants;
        let arriving = (after.span - on.span) * instants;
        let line = spline(t, (off.span, leaving), (on.span, arriving)).normalize();
        // An angle that leaves and lands at its rates on the floor, and turns round at `middle`.
        let through = |angle: fn(Leg) -> f64, middle: f64, when: f64, fastest: f64| {
            if t < when {
                let rate = (angle(off) - angle(before)) * instants * when;
                spline(t / when, (angle(off), rate), (middle, 0.0))
            } else {
                let rate =
                    ((angle(after) - angle(on)) / INSTANT).min(fastest) * frames * (1.0 - when);
                spline((t - when) / (1.0 - when), (middle, 0.0), (angle(on), rate))
            }
        };
        let knee = through(|leg| leg.knee, tuck, peak, GIVING);
        let mut foot = Foot {
            pitch: shin_pitch(line, knee, facing)
                + through(|leg| leg.ankle, TOES_UP, peak, f64::MAX),
            flex: through(|leg| leg.flex, 0.0, 0.35, f64::MAX),
            ..last
        };
        foot.at += hip + line * length(figure, knee) - foot.ankle(&figure.body);
        let spare = SPARE_TOE * smooth_max(libm::sin(foot.pitch.to_radians()), 0.0, 0.5);
        let least = (CLEARANCE + spare) * smooth((t.min(1.0 - t) / CLIMB).min(1.0));
        foot.at.y = smooth_max(foot.at.y, least, least);
        foot
    }
}

/// The lengths of the thigh and the calf.
fn bones(figure: &Figure) -> [f64; 2] {
    let [_, knee, ankle] = figure.legs[LEFT].limb;
    [knee, ankle].map(|joint| figure.offset(joint).length())
}

/// From the hip to the ankle, with the knee so bent.
fn length(figure: &Figure, knee: f64) -> f64 {
    let [a, b] = bones(figure);
    (a * a + b * b + 2.0 * a * b * libm::cos(knee.to_radians())).sqrt()
}

/// The inverse of [`length`].
fn knee(figure: &Figure, length: f64) -> f64 {
    let [a, b] = bones(figure);
    libm::acos(((length * length - a * a - b * b) / (2.0 * a * b)).min(1.0)).to_degrees()
}

/// The pitch of a foot held square to its shin.
fn shin_pitch(span: DVec3, knee: f64, facing: f64) -> f64 {
    let span = turn(DVec3::Y * -facing) * span;
    libm::atan2(-span.z, -span.y).to_degrees() + knee / 2.0
}
