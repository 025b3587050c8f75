//! Values over time: keys with easing, waves and splines.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};

/// Something with values between any two.
pub trait Mix: Copy {
    fn mix(self, other: Self, t: f64) -> Self;
}

impl Mix for f64 {
    fn mix(self, other: Self, t: f64) -> Self {
        self + (other - self) * t
    }
}

impl Mix for DVec3 {
    fn mix(self, other: Self, t: f64) -> Self {
        self + (other - self) * t
    }
}

impl Mix for DQuat {
    fn mix(self, other: Self, t: f64) -> Self {
        self.slerp(other, t)
    }
}

impl<T: Mix, const N: usize> Mix for [T; N] {
    fn mix(self, other: Self, t: f64) -> Self {
        std::array::from_fn(|i| self[i].mix(other[i], t))
    }
}

/// Implements [`Mix`] for a struct, field by field.
macro_rules! mix_fields {
    ($type:ty: $($field:ident),+) => {
        impl $crate::mannequin::ease::Mix for $type {
            fn mix(self, other: Self, t: f64) -> Self {
                Self { $($field: self.$field.mix(other.$field, t)),+ }
            }
        }
    };
}
pub(super) use mix_fields;

/// Progress from 0 to 1, given the share of the time that has passed.
pub type Ease = fn(f64) -> f64;

pub fn linear(t: f64) -> f64 {
    t
}

/// Starts and ends at rest.
pub fn smooth(t: f64) -> f64 {
    t * t * (3.0 - 2.0 * t)
}

/// Starts at rest and gathers speed.
pub fn ease_in(t: f64) -> f64 {
    t * t
}

/// Starts at speed and comes to rest.
pub fn ease_out(t: f64) -> f64 {
    t * (2.0 - t)
}

/// The value at `time` of keys that begin with `first` at zero. Each is a time, a value and the way
/// to it.
pub fn keys<T: Mix>(time: f64, first: T, rest: &[(f64, T, Ease)]) -> T {
    let (mut since, mut from) = (0.0, first);
    for &(until, to, ease) in rest {
        if time < until {
            return from.mix(to, ease(((time - since) / (until - since)).max(0.0)));
        }
        (since, from) = (until, to);
    }
    from
}

/// Rises smoothly from 0 to 1 and falls again, at these three times.
pub fn hump(time: f64, [start, peak, end]: [f64; 3]) -> f64 {
    keys(time, 0.0, &[(start, 0.0, smooth), (peak, 1.0, smooth), (end, 0.0, smooth)])
}

/// The greater of two values, with the corner rounded off where they are within `width`.
pub fn smooth_max(a: f64, b: f64, width: f64) -> f64 {
    let overlap = width - (a - b).abs();
    a.max(b) + if overlap > 0.0 { overlap * overlap / (4.0 * width) } else { 0.0 }
}

/// Swings between 1 and −1 once in each unit of `phase`, and is 1 at `peak`.
pub fn wave(phase: f64, peak: f64) -> f64 {
    libm::cos((phase - peak) * TAU)
}

/// The cubic that runs from one value and slope to another as `t` goes from 0 to 1.
pub fn spline<T>(t: f64, (from, leaving): (T, T), (to, arriving): (T, T)) -> T
where
    T: std::ops::Add<Output = T> + std::ops::Mul<f64, Output = T>,
{
    let rest = 1.0 - t;
    from * smooth(rest) + to * smooth(t) + leaving * (t * rest * rest) + arriving * (-t * t * rest)
}
