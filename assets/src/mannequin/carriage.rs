//! How a gait carries the body above the legs: the size and the timing of each part's swing.
//!
//! The numbers follow motion capture; `docs/mannequin.md` compares the two.

use super::ease::wave;

/// A swing to either side of the mean, in degrees or metres.
#[derive(Clone, Copy, Debug)]
pub struct Wave {
    pub size: f64,
    /// The share of the cycle, from the left foot's strike, at which it is greatest.
    pub peak: f64,
}

impl Wave {
    pub const fn new(size: f64, peak: f64) -> Self {
        Self { size, peak }
    }

    /// For a movement that is mirrored from one step to the next.
    pub fn each_stride(self, phase: f64) -> f64 {
        self.size * wave(phase, self.peak)
    }

    /// For a movement that is the same in both steps.
    pub fn each_step(self, phase: f64) -> f64 {
        self.size * wave(2.0 * phase, 2.0 * self.peak)
    }
}

/// The turns of one part of the trunk. The pitch repeats with each step.
#[derive(Clone, Copy, Debug)]
pub struct Rocking {
    pub pitch: Wave,
    /// As it is going forwards. Going backwards it is reversed.
    pub yaw: Wave,
    pub roll: Wave,
}

#[derive(Clone, Copy, Debug)]
pub struct Carriage {
    /// The pelvis's movement to the left, up, and along the way of travel.
    pub sway: Wave,
    pub bounce: Wave,
    pub surge: Wave,
    pub hips: Rocking,
    pub chest: Rocking,
    pub head: Rocking,
    /// The share of the cycle at which the right upper arm is furthest ahead, going forwards.
    pub arm_peak: f64,
    /// The share of the cycle by which the elbow trails the upper arm.
    pub elbow_lag: f64,
    /// The hand's swing from the forearm. Its peak is counted from the upper arm's.
    pub wrist: Wave,
}

const fn rocking(pitch: Wave, yaw: Wave, roll: Wave) -> Rocking {
    Rocking { pitch, yaw, roll }
}

impl Carriage {
    /// The body vaults over a nearly straight leg, so it is highest and slowest in mid-stance.
    pub const WALK: Self = Self {
        sway: Wave::new(0.022, 0.33),
        bounce: Wave::new(0.021, 0.25),
        surge: Wave::new(0.012, 0.16),
        hips: rocking(Wave::new(1.5, 0.0), Wave::new(7.0, 0.55), Wave::new(4.5, 0.22)),
        chest: rocking(Wave::new(1.3, 0.11), Wave::new(3.6, 0.97), Wave::new(2.2, 0.72)),
        head: rocking(Wave::new(1.5, 0.32), Wave::new(1.7, 0.02), Wave::new(1.3, 0.74)),
        arm_peak: 0.0,
        elbow_lag: 0.06,
        wrist: Wave::new(5.0, 0.13),
    };

    /// The body lands on a bending leg, so it is lowest in mid-stance, where the spine gives.
    pub const RUN: Self = Self {
        sway: Wave::new(0.012, 0.18),
        bounce: Wave::new(0.044, 0.395),
        surge: Wave::new(0.022, 0.46),
        hips: rocking(Wave::new(2.2, 0.34), Wave::new(6.0, 0.31), Wave::new(5.5, 0.18)),
        chest: rocking(Wave::new(2.3, 0.11), Wave::new(8.5, 0.91), Wave::new(2.6, 0.63)),
        head: rocking(Wave::new(2.0, 0.3), Wave::new(2.0, 0.92), Wave::new(1.2, 0.68)),
        arm_peak: 0.84,
        elbow_lag: 0.05,
        wrist: Wave::new(4.0, 0.15),
    };

    pub const WALK_BACK: Self = Self {
        sway: Wave::new(0.019, 0.32),
        bounce: Wave::new(0.011, 0.355),
        surge: Wave::new(0.015, 0.22),
        hips: rocking(Wave::new(1.6, 0.06), Wave::new(7.0, 0.58), Wave::new(3.7, 0.35)),
        chest: rocking(Wave::new(2.2, 0.24), Wave::new(3.3, 0.14), Wave::new(3.0, 0.84)),
        head: rocking(Wave::new(1.5, 0.37), Wave::new(2.0, 0.2), Wave::new(2.0, 0.89)),
        arm_peak: 0.06,
        elbow_lag: 0.04,
        wrist: Wave::new(4.0, 0.11),
    };

    pub const RUN_BACK: Self = Self {
        sway: Wave::new(0.016, 0.28),
        bounce: Wave::new(0.0445, 0.465),
        surge: Wave::new(0.02, 0.49),
        hips: rocking(Wave::new(3.0, 0.0), Wave::new(8.0, 0.33), Wave::new(4.6, 0.26)),
        chest: rocking(Wave::new(2.6, 0.11), Wave::new(4.0, 0.05), Wave::new(3.0, 0.72)),
        head: rocking(Wave::new(2.0, 0.3), Wave::new(2.0, 0.05), Wave::new(2.0, 0.73)),
        arm_peak: 0.94,
        elbow_lag: 0.05,
        wrist: Wave::new(4.0, 0.12),
    };

    /// With the hips rising and falling by so many metres, at the same moments.
    pub const fn bouncing(mut self, size: f64) -> Self {
        self.bounce.size = size;
        self
    }

    pub const fn swaying(mut self, size: f64) -> Self {
        self.sway.size = size;
        self
    }

    /// With these yaws of the hips, and of the chest against them.
    pub const fn twisting(mut self, hips: f64, chest: f64) -> Self {
        (self.hips.yaw.size, self.chest.yaw.size) = (hips, chest);
        self
    }
}
