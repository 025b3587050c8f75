//! One step of one leg: the foot's roll over the floor, and its swing through the air.
//!
//! A swinging leg is shaped by its knee's angle, because near full stretch a small move of the
//! ankle is a snap of the knee.

use glam::DVec3;

use super::ease::{Mix, ease_in, ease_out, keys, smooth, spline};
use super::figure::{Figure, LEFT};
use super::stance::{Foot, turn};

/// How high a swinging foot is kept at the least: midway, and near an end where it must not scuff.
const CLEARANCE: [f64; 2] = [0.015, 0.023];

/// A planted foot, `share` of the way through its contact. It lands and leaves at `pitch`, and is
/// flat between the shares in `flat`.
pub fn rolled(foot: Foot, share: f64, pitch: [f64; 2], flat: [f64; 2]) -> Foot {
    let roll =
        [(flat[0], 0.0, ease_out as _), (flat[1], 0.0, smooth as _), (1.0, pitch[1], ease_in as _)];
    Foot {
        pitch: keys(share, pitch[0], &roll),
        flex: keys(share, 1.0, &[(0.8, 1.0, smooth), (1.0, 0.65, ease_in)]),
        ..foot
    }
}

/// A leg, in the terms that vary smoothly while it swings.
#[derive(Clone, Copy)]
pub struct Leg {
    /// From the hip to the ankle.
    span: DVec3,
    knee: f64,
    /// The foot's pitch from square with the shin.
    ankle: f64,
    /// And from level.
    pitch: f64,
}

impl Leg {
    pub fn new(figure: &Figure, foot: &Foot, hip: DVec3) -> Self {
        let span = foot.ankle(&figure.body) - hip;
        let knee = knee(figure, span.length());
        Self {
            span,
            knee,
            ankle: foot.pitch - shin_pitch(span, knee, foot.facing),
            pitch: foot.pitch,
        }
    }

    /// How far the hip can rise before the knee is as straight as `knee`.
    pub fn room(&self, figure: &Figure, knee: f64) -> f64 {
        let longest = length(figure, knee);
        (longest * longest - self.span.with_y(0.0).length_squared()).max(0.0).sqrt() + self.span.y
    }
}

/// A foot in the air, leaving the floor and meeting it again at about the speeds it has there.
#[derive(Clone, Copy)]
pub struct Swing {
    /// An instant before the foot lifts, as it lifts, as it lands, and an instant after.
    pub legs: [Leg; 4],
    /// How many such instants the swing lasts.
    pub instants: f64,
    /// The most that the knee bends, and the share of the swing at which it does.
    pub tuck: (f64, f64),
    /// The foot as it lifts, and as it lands.
    pub feet: [Foot; 2],
}

impl Swing {
    /// The foot once the share `t` of the swing has passed.
    pub fn foot(&self, figure: &Figure, t: f64, hip: DVec3) -> Foot {
        let Self { legs: [before, off, on, after], instants, tuck: (tuck, peak), feet } = *self;
        let Foot { yaw, facing, .. } = feet[0].mix(feet[1], smooth(t));
        let last = Foot { yaw, facing, ..feet[0] };
        let leaving = (off.span - before.span) * instants;
        let arriving = (after.span - on.span) * instants * 0.6;
        let line = spline(t, (off.span, leaving), (on.span, arriving)).normalize();
        let knee = if t < peak {
            let rate = (off.knee - before.knee) * instants * peak * 0.75;
            let rate = rate.clamp(0.0, 3.0 * (tuck - off.knee).abs());
            spline(t / peak, (off.knee, rate), (tuck, 0.0))
        } else {
            // The knee is straightest just before the strike, and already giving as it lands.
            let rate = (after.knee - on.knee) * instants * (1.0 - peak) * 0.35;
            spline((t - peak) / (1.0 - peak), (tuck, 0.0), (on.knee, rate))
        };
        let ankle = keys(t, off.ankle, &[(0.2 + peak, -3.0, smooth), (1.0, on.ankle, smooth)]);

        let mut foot = Foot {
            pitch: shin_pitch(line, knee, last.facing) + ankle,
            flex: keys(t, last.flex, &[(0.35, 0.0, ease_out), (1.0, 1.0, ease_in)]),
            ..last
        };
        foot.at += hip + line * length(figure, knee) - foot.ankle(&figure.body);
        // Toes leave the floor steeply, and a flat foot meets it so. Any other skims, or its knee would snap.
        let steep = |t: f64| CLEARANCE[1] * 3.0 * (1.0 - t) * (t * (1.0 - t)).max(0.0).sqrt();
        let [lifts, lands] = [off.pitch, on.pitch];
        let least =
            (f64::from(lifts > 0.0) * steep(t)).max(f64::from(lands.abs() < 7.0) * steep(1.0 - t));
        foot.at.y = foot.at.y.max(least).max(CLEARANCE[0] * 4.0 * t * (1.0 - t));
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
