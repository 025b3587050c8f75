//! What a retarget must know of one clip as a whole, so that any instant of it can then be worked out alone.

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::place::{Place, in_model};
use crate::asset::{Clip, Skeleton};
use crate::prepare::{Stride, Travel};

/// How many times a second a clip's feet are looked at.
const RATE: f32 = 60.0;

/// Takes of one asset may differ in their actor and their floor.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Build {
    /// The length of the target's legs, over that of the clip's.
    pub(super) ratio: f64,
    /// The height of a planted ankle, where the source's rest pose does not tell.
    pub(super) ankle: Option<f64>,
    /// For each leg, at even times over `duration`: what holds its foot where it came down, along the foot's own X and Z.
    pub(super) holds: Vec<Vec<[f32; 2]>>,
    pub(super) duration: f32,
}

/// A span of a clip of the source, as it goes over the ground.
#[derive(Clone, Copy)]
pub struct Passage<'a> {
    pub clip: &'a Clip,
    pub span: (f32, f32),
    /// Unless that is still in its joints.
    pub travel: Option<&'a Travel>,
    pub loops: bool,
}

impl Passage<'_> {
    /// Even times from its start, with both its ends.
    pub(super) fn times(&self) -> impl ExactSizeIterator<Item = f32> + use<> {
        let duration = self.span.1 - self.span.0;
        let steps = ((duration * RATE).round() as u32).max(1);
        (0..steps + 1).map(move |step| duration * (step as f32 / steps as f32))
    }

    /// Every joint's place in the world.
    pub(super) fn places(&self, skeleton: &Skeleton, time: f32) -> Vec<Place> {
        let mut places = in_model(skeleton, &self.clip.sample(skeleton, self.span.0 + time));
        let Stride { position, yaw } =
            self.travel.map(|it| it.between(0.0, time.into(), false)).unwrap_or_default();
        let turn = DQuat::from_rotation_y(yaw);
        for place in &mut places {
            (place.position, place.rotation) =
                (turn * place.position + DVec3::from(position), turn * place.rotation);
        }
        places
    }
}

impl Build {
    /// For one that was read from a file.
    pub fn is_sound(&self) -> bool {
        let floats =
            self.holds.iter().flatten().flatten().chain([&self.duration]).map(|&it| f64::from(it));
        floats.chain([self.ratio]).chain(self.ankle).all(|it| it.abs() < 1e12)
    }

    /// The times at which the holds change course.
    pub(crate) fn hold_times(&self) -> impl Iterator<Item = f32> {
        let steps = self.holds.first().map_or(0, |holds| holds.len().saturating_sub(1));
        (1..steps).map(move |step| self.duration * (step as f32 / steps as f32))
    }

    pub(super) fn hold(&self, leg: usize, time: f32) -> DVec3 {
        let Some(holds) = self.holds.get(leg).filter(|it| it.len() > 1 && self.duration > 0.0)
        else {
            return DVec3::ZERO;
        };
        let at = (time / self.duration).clamp(0.0, 1.0) * (holds.len() - 1) as f32;
        let before = (at as usize).min(holds.len() - 2);
        let [from, to] =
            [holds[before], holds[before + 1]].map(|[x, z]| DVec3::new(x.into(), 0.0, z.into()));
        from.lerp(to, (at - before as f32).into())
    }
}
