//! A body's proportions, from which its skeleton, its skin and its clips all follow.

/// Lengths in metres.
#[derive(Clone, Copy, Debug)]
pub struct Body {
    /// From the floor to the ankle.
    pub ankle: f64,
    pub calf: f64,
    pub thigh: f64,
    /// From the hip joints up to the base of the neck.
    pub torso: f64,
    pub neck: f64,
    /// From the top of the neck to the crown.
    pub head: f64,
    /// Between the hip joints.
    pub hips: f64,
    /// Between the shoulder joints.
    pub shoulders: f64,
    pub upperarm: f64,
    pub lowerarm: f64,
    /// From the wrist to the tip of the middle finger.
    pub hand: f64,
    /// From the heel to the tip of the toes.
    pub foot: f64,
    /// Multiplies the thickness of the trunk and limbs.
    pub girth: f64,
}

impl Body {
    pub const STANDARD: Self = Self {
        ankle: 0.08,
        calf: 0.43,
        thigh: 0.43,
        torso: 0.57,
        neck: 0.10,
        head: 0.19,
        hips: 0.18,
        shoulders: 0.38,
        upperarm: 0.29,
        lowerarm: 0.26,
        hand: 0.19,
        foot: 0.26,
        girth: 1.0,
    };

    pub const SMALL: Self = Self {
        ankle: 0.06,
        calf: 0.27,
        thigh: 0.27,
        torso: 0.40,
        neck: 0.07,
        head: 0.19,
        hips: 0.14,
        shoulders: 0.27,
        upperarm: 0.19,
        lowerarm: 0.17,
        hand: 0.14,
        foot: 0.19,
        girth: 0.75,
    };

    pub const LARGE: Self = Self {
        ankle: 0.095,
        calf: 0.50,
        thigh: 0.52,
        torso: 0.72,
        neck: 0.10,
        head: 0.20,
        hips: 0.24,
        shoulders: 0.56,
        upperarm: 0.34,
        lowerarm: 0.30,
        hand: 0.23,
        foot: 0.31,
        girth: 1.4,
    };

    pub const WOMAN: Self = Self {
        ankle: 0.072,
        calf: 0.40,
        thigh: 0.41,
        torso: 0.52,
        neck: 0.095,
        head: 0.183,
        hips: 0.19,
        shoulders: 0.32,
        upperarm: 0.265,
        lowerarm: 0.235,
        hand: 0.17,
        foot: 0.23,
        girth: 0.86,
    };

    pub const YOUTH: Self = Self {
        ankle: 0.07,
        calf: 0.36,
        thigh: 0.36,
        torso: 0.47,
        neck: 0.08,
        head: 0.18,
        hips: 0.15,
        shoulders: 0.30,
        upperarm: 0.24,
        lowerarm: 0.215,
        hand: 0.16,
        foot: 0.22,
        girth: 0.78,
    };

    /// From the hip to the ankle.
    pub fn leg(&self) -> f64 {
        self.thigh + self.calf
    }
}
