//! What a strength means: a damped spring, whose pace does not depend on the mass that it moves.

/// In radians a second, the natural frequency at half strength, on a body of a person's size.
const HALF_STRENGTH: f32 = 12.0;
const DAMPING_RATIO: f32 = 0.6;
/// In radians a second. At this frequency, a body is at its goal after any step.
const RIGID: f32 = 1e4;

#[derive(Clone, Copy, Debug)]
pub struct Spring {
    /// In radians a second.
    frequency: f32,
}

impl Spring {
    /// `pace` is how much quicker than a person the body is, by its size.
    pub fn new(strength: f32, pace: f32) -> Self {
        Self { frequency: (HALF_STRENGTH * pace * strength / (1.0 - strength)).min(RIGID) }
    }

    pub fn no_stiffer_than(self, frequency: f32) -> Self {
        Self { frequency: self.frequency.min(frequency) }
    }

    /// For a mass of one.
    pub fn stiffness(self) -> f32 {
        self.frequency * self.frequency
    }

    pub fn damping(self) -> f32 {
        2.0 * DAMPING_RATIO * self.frequency
    }

    /// In an implicit step of `dt`: the share of the way that a velocity goes to the one that the spring wants.
    pub fn grip(self, dt: f32) -> f32 {
        let pull = dt * (self.damping() + dt * self.stiffness());
        pull / (1.0 + pull)
    }

    /// The speed that it wants for each unit of error, over the goal's own.
    pub fn haste(self, dt: f32) -> f32 {
        self.frequency / (2.0 * DAMPING_RATIO + dt * self.frequency)
    }
}

/// The share of its own weight that a body carries.
pub fn lift(strength: f32) -> f32 {
    let slack = (1.0 - strength) * (1.0 - strength);
    1.0 - slack * slack * slack
}
