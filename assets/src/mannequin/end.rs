//! What a route comes from or leads to, set down on the route's own ground and timeline, so that
//! the two can share footprints and meet exactly.

use glam::DVec3;

use super::clips::idle;
use super::figure::Figure;
use super::gait::{Cycle, Gait, own_phase};
use super::leg::rolled;
use super::stance::{Foot, Stance};

/// A foot's stay on the floor.
#[derive(Clone, Copy)]
pub struct Plant {
    /// Flat.
    pub foot: Foot,
    /// The frames at which it lands and lifts.
    pub frames: [f64; 2],
    /// Its pitch at those frames.
    pub pitch: [f64; 2],
}

impl Plant {
    pub fn at(&self, frame: f64) -> Foot {
        let [land, lift] = self.frames;
        let stay = (lift - land).max(1.0);
        // However long it stays, a foot rolls over its heel in 3 frames, and over its toes in 7. It
        // is flat on a key, or it would rock from heel to toe about neither.
        let [down, up] = self.pitch.map(|pitch| if pitch > 0.0 { 7.0 } else { 3.0 });
        let flat = [(0.4 * stay).floor().min(down) / stay, 1.0 - (up / stay).min(0.57)];
        rolled(self.foot, (frame - land) / stay, self.pitch, flat)
    }
}

/// A gait that carries on for ever, or else the idle's first frame.
pub struct End<'a> {
    cycle: Option<Cycle<'a>>,
    standing: Stance,
    /// When and where it meets the route, and its phase then.
    pub frame: f64,
    root: DVec3,
    phase: f64,
}

impl<'a> End<'a> {
    pub fn new(
        figure: &'a Figure,
        gait: Option<Gait>,
        frame: f64,
        root: DVec3,
        phase: f64,
    ) -> Self {
        let cycle = gait.map(|gait| Cycle::new(gait, figure));
        Self { cycle, standing: idle(&figure.body, 0.0), frame, root, phase }
    }

    pub fn upper_body(&self, phase: f64) -> Stance {
        self.cycle.as_ref().map_or(self.standing, |cycle| cycle.upper_body(phase))
    }

    pub fn foot(&self, side: usize, frame: f64) -> Foot {
        let foot = self.cycle.as_ref().map_or(self.standing.feet[side], |cycle| {
            cycle.foot(side, self.phase_at(cycle, frame))
        });
        self.carried(foot, frame)
    }

    /// The stay of a foot that is nearest to `frame`.
    pub fn plant(&self, side: usize, frame: f64) -> Plant {
        let Some(cycle) = &self.cycle else {
            return Plant {
                foot: self.foot(side, frame),
                frames: [self.frame; 2],
                pitch: [0.0; 2],
            };
        };
        let [length, contact] = [cycle.gait.frames, cycle.gait.contact].map(f64::from);
        let strike = self.frame - own_phase(side, self.phase) * length;
        let land = strike + length * ((frame - strike - contact / 2.0) / length).round();
        let foot = self.carried(cycle.planted(side, 0.0), land);
        Plant { foot, frames: [land, land + contact], pitch: cycle.gait.pitch }
    }

    fn phase_at(&self, cycle: &Cycle, frame: f64) -> f64 {
        self.phase + (frame - self.frame) / f64::from(cycle.gait.frames)
    }

    /// A foot that was placed from the root, on the route's ground.
    fn carried(&self, foot: Foot, frame: f64) -> Foot {
        let velocity = self.cycle.as_ref().map_or(DVec3::ZERO, Cycle::velocity);
        foot.moved(self.root + velocity * (frame - self.frame))
    }
}
