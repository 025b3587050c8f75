//! Finds the pairs of bodies that are so often inside each other that they must not collide.

use glam::DVec3;
use posec_kernels::JointId;
use posec_package::ragdoll::Body;

use super::RagdollError;
use super::layout::{Layout, Role};
use super::poses::Poses;
use crate::space::vector;

/// About how many poses are tried.
const TRIED: usize = 400;
/// The share of those in which two bodies must touch, if they do not at rest.
const OFTEN: f64 = 0.2;
/// The outer part of a limb keeps out of the other bodies, unless it is this share of its radius inside one, in this share of the poses.
const BURIED: (f64, f64) = (0.5, 0.6);

pub(super) fn find(
    layout: &Layout,
    bodies: &[Body],
    poses: &Poses,
    stated: &[([u32; 2], bool)],
) -> Result<Vec<[u32; 2]>, RagdollError> {
    let lines: Vec<Vec<[DVec3; 2]>> = (poses.iter().step_by(poses.iter().len().div_ceil(TRIED)))
        .map(|pose| {
            let placed = pose.iter().zip(bodies);
            placed
                .map(|(at, body)| {
                    body.capsule.ends.map(|end| at.position + at.rotation * vector(end))
                })
                .collect()
        })
        .collect();
    let is_outer = |body: usize| {
        use Role::{Calf, Foot, Forearm, Hand, LowerLeg, Paw};
        matches!(layout.segments[body].role, Forearm | Hand | Calf | Foot | LowerLeg | Paw)
    };
    let overlap = |[one, other]: [usize; 2]| {
        let radii = [one, other].map(|body| f64::from(bodies[body].capsule.radius));
        let depth = |pose: &[[DVec3; 2]]| radii[0] + radii[1] - distance(pose[one], pose[other]);
        let share = |least: f64| {
            lines.iter().filter(|pose| depth(pose) > least).count() as f64 / lines.len() as f64
        };
        let grandparent = bodies[other].parent.and_then(|it| bodies[it as usize].parent);
        match (is_outer(one) || is_outer(other)) && grandparent != Some(one as u32) {
            true => share(BURIED.0 * radii[0].min(radii[1])) > BURIED.1,
            false => depth(&lines[0]) > 0.0 || share(0.0) > OFTEN,
        }
    };
    let are_joined = |[one, other]: [usize; 2]| bodies[other].parent == Some(one as u32);
    let pairs = (0..bodies.len()).flat_map(|one| (one + 1..bodies.len()).map(move |it| [one, it]));
    let mut found: Vec<_> = pairs.filter(|&pair| !are_joined(pair) && overlap(pair)).collect();

    for &(joints, collide) in stated {
        let joints = joints.map(|joint| JointId(joint as u16));
        let [one, other] = joints
            .map(|it| layout.body_of(it).ok_or_else(|| RagdollError::NoBody(layout.name(it))));
        let mut pair = [one?, other?];
        pair.sort_unstable();
        let [one, other] = joints.map(|joint| layout.name(joint));
        if pair[0] == pair[1] {
            return Err(RagdollError::SelfPair(one));
        } else if collide && are_joined(pair) {
            return Err(RagdollError::Joined(one, other));
        }
        found.retain(|&it| it != pair);
        found.extend((!collide && !are_joined(pair)).then_some(pair));
    }
    found.sort_unstable();
    Ok(found.into_iter().map(|pair| pair.map(|body| body as u32)).collect())
}

/// Between the nearest points of two lines with ends.
fn distance([a, b]: [DVec3; 2], [c, d]: [DVec3; 2]) -> f64 {
    let (u, v, w) = (b - a, d - c, a - c);
    let share =
        |top: f64, bottom: f64| if bottom > 0.0 { (top / bottom).clamp(0.0, 1.0) } else { 0.0 };
    let s = share(u.dot(v) * v.dot(w) - v.dot(v) * u.dot(w), u.cross(v).length_squared());
    let t = share(v.dot(w + u * s), v.dot(v));
    let s = share(u.dot(v * t - w), u.dot(u));
    (w + u * s - v * t).length()
}
