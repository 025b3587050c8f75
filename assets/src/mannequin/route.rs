//! Starts, stops and pivots: a root that travels along a line, and footsteps beside it.

use glam::DVec3;

use super::bake::{FPS, bake_frames};
use super::ease::{Ease, Mix, keys};
use super::figure::Figure;
use super::gait::Gait;
use super::stance::turn;
use super::walker::Walker;
use crate::Clip;

/// Values at whole frames, and the way to each.
pub type Curve = &'static [(f64, f64, Ease)];

/// The way from one gait to another, without turning. Times are in frames.
#[derive(Clone, Copy)]
pub struct Route {
    /// `None` is standing. A gait is left, and joined, as a foot strikes.
    pub from: Option<Gait>,
    pub to: Option<Gait>,
    pub frames: u32,
    /// The root's line, as a yaw from straight ahead.
    pub direction: f64,
    /// Along the line, in metres a second. It begins at the speed of `from`.
    pub speed: Curve,
    /// The frames between which the upper body changes from `from` to `to`.
    pub change: [f64; 2],
    /// How far the trunk tips along the line, from zero and back. The chest, the head and the arms
    /// each follow a little later.
    pub lean: Curve,
    /// How far the hips sink, in metres, from zero and back. They sink more if a leg needs it.
    pub dip: Curve,
    /// The side that takes the first step. The feet then take turns.
    pub first: usize,
    /// Every swing that is under way at any time in the clip.
    pub steps: &'static [Step],
}

/// One swing of one foot.
#[derive(Clone, Copy)]
pub struct Step {
    /// When it lifts and lands.
    pub frames: [f64; 2],
    /// Its pitch at those frames.
    pub pitch: [f64; 2],
    /// How far along the line from the root it lands; or `None`, where [`Route::to`] has it.
    pub ahead: Option<f64>,
    /// As [`Gait::tuck`].
    pub tuck: (f64, f64),
}

impl Route {
    pub fn clip(self, figure: &Figure, name: &str) -> Clip {
        let walker = Walker::new(self, figure);
        bake_frames(figure, name, self.frames, |frame| walker.stance(frame))
    }

    pub fn line(&self) -> DVec3 {
        turn(DVec3::Y * self.direction) * DVec3::Z
    }

    pub fn side(&self, step: usize) -> usize {
        (self.first + step) % 2
    }

    /// Where the root is. Before and after the clip, it keeps its speed.
    pub fn root(&self, frame: f64) -> DVec3 {
        let along = |gait: Gait| libm::cos((gait.direction - self.direction).to_radians());
        let first = self.from.map_or(0.0, |gait| gait.speed * along(gait));
        let speed = |frame| keys(frame, first, self.speed);
        let (mut since, mut distance) = (0.0, 0.0);
        let passed = self.speed.iter().map(|key| key.0).take_while(|&until| until < frame);
        for until in passed.chain([frame]) {
            // Simpson's rule, which is exact for these eases.
            let mean = (speed(since) + 4.0 * speed(since.mix(until, 0.5)) + speed(until)) / 6.0;
            distance += mean * (until - since) / FPS;
            since = until;
        }
        self.line() * distance
    }

    /// As in a gait, it is whole as the left foot lands, and a half more as the right does.
    pub fn phase(&self, frame: f64) -> f64 {
        let landings = self.steps.iter().map(|step| step.frames[1]);
        let (mut since, mut phase) = (0.0, 0.5 * self.first as f64 - 0.5);
        let mut length = self.from.map_or(0.0, |gait| f64::from(gait.frames) / 2.0);
        if frame < 0.0 {
            return phase + 0.5 * frame / length.max(1.0);
        }
        for land in landings {
            length = land - since;
            if frame < land {
                break;
            }
            (since, phase) = (land, phase + 0.5);
        }
        phase + 0.5 * (frame - since) / length
    }
}
