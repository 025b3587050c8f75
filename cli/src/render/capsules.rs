//! A ragdoll's bodies as triangles.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Mat4, Vec3};
use posec_kernels::Matrix;
use posec_package::ragdoll::{Body, Capsule, Ragdoll};

use super::geometry::{Geometry, Triangle};

/// In linear RGB. A body's depth below the hips picks its colour, so it differs from those that it is joined to.
const COLORS: [[f32; 3]; 3] = [[1.0, 0.5, 0.02], [0.02, 0.55, 0.9], [0.2, 0.75, 0.1]];
/// How many corners each ring has, and how many rings each end.
const AROUND: usize = 16;
const RINGS: usize = 5;

/// One body, on the stage.
#[derive(Clone, Copy)]
pub struct PosedCapsule {
    ends: [Vec3; 2],
    radius: f32,
    color: Vec3,
}

/// Each body's capsule in a pose. `joints` are in model space, which `root` puts on the stage.
pub fn posed_capsules(ragdoll: &Ragdoll, joints: &[Matrix], root: Mat4) -> Vec<PosedCapsule> {
    let posed = |body: &Body| {
        let joint = Mat4::from_cols_array_2d(joints.get(body.joint as usize)?);
        let (_, rotation, position) = joint.to_scale_rotation_translation();
        let Capsule { ends, radius } = body.capsule;
        let parent = |it: &&Body| ragdoll.bodies.get(it.parent? as usize);
        let depth = std::iter::successors(Some(body), parent).count() - 1;
        Some(PosedCapsule {
            ends: ends.map(|end| root.transform_point3(position + rotation * Vec3::from(end))),
            radius: radius * root.y_axis.length(),
            color: COLORS[depth % COLORS.len()].into(),
        })
    };
    ragdoll.bodies.iter().filter_map(posed).collect()
}

pub fn geometry(capsules: &[PosedCapsule]) -> Geometry {
    let mut geometry = Geometry::default();
    for &PosedCapsule { ends, radius, color } in capsules {
        let axis = (ends[1] - ends[0]).normalize_or(Vec3::Y);
        let ((u, v), first) = (axis.any_orthonormal_pair(), geometry.positions.len());
        for ring in 0..2 * RINGS {
            // From one pole to its equator, and then from the other end's equator to its pole.
            let end = ring / RINGS;
            let latitude = ((ring - end) as f32 / (RINGS - 1) as f32 - 1.0) * FRAC_PI_2;
            for corner in 0..AROUND {
                let (sin, cos) = (corner as f32 / AROUND as f32 * TAU).sin_cos();
                let normal = (u * cos + v * sin) * latitude.cos() + axis * latitude.sin();
                geometry.add_vertex(ends[end] + normal * radius, normal);
            }
        }
        for at in 0..(2 * RINGS - 1) * AROUND {
            let [a, b] = [at, at - at % AROUND + (at + 1) % AROUND].map(|it| first + it);
            let halves = [[a, b, a + AROUND], [b, b + AROUND, a + AROUND]];
            geometry.triangles.extend(halves.map(|corners| Triangle { corners, color }));
        }
    }
    Geometry { figures: geometry.triangles.len(), ..geometry }
}
