//! Finds which of a montage's sections start where others end, so that only the other joins are smoothed.

use bytemuck::Zeroable;
use glam::{Quat, Vec3};
use posec_kernels::{JointId, Row, Transform};
use posec_package::DecodeBuffers;
use posec_package::tables::{Montage, Section};

use crate::def::{BlendInput, PoseResources};

/// Poses are alike if no joint differs by more than these: the cosine of half of 2°, and metres.
const LEAST_COSINE: f32 = 0.999_85;
const FURTHEST: f32 = 0.005;

/// As [`LogicDef::edges`](crate::def::LogicDef::edges) has them. `units` are the metres in each joint's own space.
pub fn edges(montage: &Montage, resources: &PoseResources, units: &[f32]) -> Vec<[u32; 2]> {
    let (layout, mut buffers) = (&*resources.layout, DecodeBuffers::default());
    let (mut rows, mut known) =
        (vec![Row::zeroed(); resources.stride], Vec::<Vec<Transform>>::new());
    let mut number = |input: BlendInput| {
        resources.blend_decoded(&mut std::iter::once((input, 1.0)), &mut buffers, &mut rows);
        let pose: Vec<_> =
            (0..layout.joints() as u16).map(|it| layout.get(&rows, JointId(it))).collect();
        let is_alike = |other: &Vec<Transform>| {
            pose.iter().zip(other).zip(units).all(|((a, b), unit)| {
                Quat::from_array(a.rotation).dot(Quat::from_array(b.rotation)).abs() >= LEAST_COSINE
                    && Vec3::from(a.position).distance(b.position.into()) * unit <= FURTHEST
            })
        };
        known.iter().position(is_alike).unwrap_or_else(|| {
            known.push(pose);
            known.len() - 1
        }) as u32
    };
    let ends = |section: &Section| match resources.clip(section.clip) {
        Some(clip) => [0.0, clip.duration].map(|time| number(BlendInput::Sample(clip, time))),
        None => [0; 2],
    };
    let edges: Vec<_> = montage.sections.iter().map(ends).collect();
    if known.len() > 1 { edges } else { Vec::new() }
}
