//! Measures how far feet slide while they are on the ground.
//!
//! A foot's *sole* is the point on the floor beneath each of its joints at rest, carried by that
//! joint. A foot that rolls always has one such point still, so in each frame it slides by the least
//! that any of them moves, of those that touch the ground. The frames in which it lands and lifts do
//! not count, as it is in the air for part of each.

use glam::{DVec2, DVec3, Vec3Swizzles};
use posec_kernels::{JointId, Matrix};

use crate::asset::Asset;
use crate::judge::{FootState, Verdict};
use crate::prepare::Body;
use crate::space;
use crate::terrain::Terrain;

/// How near the ground a point must be to touch it, in legs.
const TOUCHING: f64 = 0.01;

/// Follows some feet from frame to frame.
pub struct Slide {
    pub feet: Vec<Foot>,
    touching: f64,
}

pub struct Foot {
    pub joint: JointId,
    /// The height of its sole's lowest point over the ground, in the last frame.
    pub height: f32,
    /// For each time that it has been planted, the furthest that it strayed. The last may go on.
    pub steps: Vec<f32>,
    /// Whether its clips swing it in the next frame. If so it is not planted, however low it is.
    pub is_swinging: bool,
    /// Each point, in its joint's space.
    sole: Vec<(JointId, DVec3)>,
    /// Where each was in the last frame, if it touched.
    last: Vec<Option<DVec2>>,
    /// Its slide up to the last frame, which counts once the next shows it still down.
    drift: DVec2,
}

impl Foot {
    pub fn is_planted(&self) -> bool {
        self.last.iter().any(Option::is_some)
    }

    /// How far it has strayed since it was planted, if it is.
    pub fn slide(&self) -> Option<f32> {
        self.steps.last().copied().filter(|_| self.is_planted())
    }
}

impl Slide {
    /// With no `feet`, it finds them as it does for a clip's travel.
    pub fn new(asset: &Asset, feet: &[JointId]) -> Self {
        let (skeleton, body) = (&asset.skeleton, Body::of(asset));
        let found = body.ankles(skeleton);
        let foot = |&joint: &JointId| {
            let below = skeleton.below(&[joint]);
            let beneath = |id: JointId| {
                let rest = body.rest[id.index()];
                (id, rest.inverse().transform_point3(rest.translation.with_y(0.0)))
            };
            let sole: Vec<_> = skeleton.ids().filter(|id| below[id.index()]).map(beneath).collect();
            let last = vec![None; sole.len()];
            Foot {
                joint,
                height: 0.0,
                steps: Vec::new(),
                is_swinging: false,
                sole,
                last,
                drift: DVec2::ZERO,
            }
        };
        let feet = if feet.is_empty() { &found } else { feet };
        Self { feet: feet.iter().map(foot).collect(), touching: TOUCHING * body.leg }
    }

    /// Tells each foot whether its clips swing it, before a frame is observed.
    pub fn note_swings(&mut self, verdict: &Verdict) {
        for foot in &mut self.feet {
            let is_own = |state: &&FootState| foot.sole.iter().any(|point| point.0 == state.toe);
            let mut own = verdict.feet.iter().filter(is_own).peekable();
            foot.is_swinging = own.peek().is_some() && own.all(|state| state.is_swinging);
        }
    }

    /// Takes the next frame: every joint's matrix in the ground's own space.
    pub fn observe(&mut self, joints: &[Matrix], ground: Terrain) {
        for foot in &mut self.feet {
            let was_planted = foot.is_planted();
            let (mut least, mut lowest) = (None::<DVec2>, f64::MAX);
            for (&(joint, point), last) in foot.sole.iter().zip(&mut foot.last) {
                let point = space::widen(&joints[joint.index()]).transform_point3(point);
                let height = point.y - f64::from(ground.height(point.as_vec3().into()));
                let now = (height < self.touching && !foot.is_swinging).then_some(point.xz());
                if let Some(step) = now.zip(*last).map(|(now, last)| now - last) {
                    least = Some(least.filter(|it| it.length() < step.length()).unwrap_or(step));
                }
                (*last, lowest) = (now, lowest.min(height));
            }
            foot.height = lowest as f32;
            if foot.is_planted() && !was_planted {
                foot.steps.push(0.0);
                foot.drift = DVec2::ZERO;
            }
            if foot.is_planted()
                && let Some(worst) = foot.steps.last_mut()
            {
                *worst = worst.max(foot.drift.length() as f32);
                foot.drift += least.unwrap_or_default();
            }
        }
    }

    /// The furthest that any foot has strayed in one step.
    pub fn worst(&self) -> f32 {
        self.feet.iter().flat_map(|foot| &foot.steps).copied().fold(0.0, f32::max)
    }
}
