//! Keys played in `f64` by the formulas of the glTF specification, with no code from the importers or the packer.

use glam::{DMat4, DQuat, DVec3, DVec4};
use posec_assets::{Clip, Interpolation, Keys, Skeleton};
use posec_kernels::Matrix;

pub fn value<const N: usize>(keys: &Keys<N>, time: f64) -> DVec4 {
    let at = |index: usize| {
        DVec4::from_array(std::array::from_fn(|i| {
            keys.values[index].get(i).map_or(0.0, |&it| it.into())
        }))
    };
    let is_cubic = keys.interpolation == Interpolation::Cubic;
    let key_value = |key: usize| at(if is_cubic { 3 * key + 1 } else { key });
    let passed = keys.times.partition_point(|&key| f64::from(key) <= time);
    if passed == 0 || passed == keys.times.len() || keys.interpolation == Interpolation::Step {
        return key_value(passed.max(1) - 1);
    }
    let [start, end] = [passed - 1, passed].map(|key| f64::from(keys.times[key]));
    let (a, b, t) = (key_value(passed - 1), key_value(passed), (time - start) / (end - start));
    if is_cubic {
        let (t2, t3) = (t * t, t * t * t);
        (2.0 * t3 - 3.0 * t2 + 1.0) * a
            + (end - start) * (t3 - 2.0 * t2 + t) * at(3 * passed - 1)
            + (3.0 * t2 - 2.0 * t3) * b
            + (end - start) * (t3 - t2) * at(3 * passed)
    } else if N == 4 {
        let [a, b] = [a, b].map(|it| DQuat::from_vec4(it).normalize());
        let turn = a.conjugate() * b * a.dot(b).signum();
        let angle = 2.0 * turn.xyz().length().atan2(turn.w);
        (a * DQuat::from_scaled_axis(turn.xyz().normalize_or_zero() * angle * t)).into()
    } else {
        a.lerp(b, t)
    }
}

/// Each joint's matrix in model space.
pub fn models(skeleton: &Skeleton, clip: &Clip, time: f64) -> Vec<DMat4> {
    let vector = |parts: [f32; 3]| DVec3::from_array(parts.map(f64::from));
    let rest = skeleton.joints.iter().map(|joint| joint.rest);
    let mut locals: Vec<_> = rest
        .map(|it| {
            (vector(it.scale), DVec4::from_array(it.rotation.map(f64::from)), vector(it.position))
        })
        .collect();
    for track in &clip.tracks {
        let local = &mut locals[track.joint.index()];
        local.0 = track.scale.as_ref().map_or(local.0, |keys| value(keys, time).truncate());
        local.1 = track.rotation.as_ref().map_or(local.1, |keys| value(keys, time));
        local.2 = track.position.as_ref().map_or(local.2, |keys| value(keys, time).truncate());
    }
    let mut models = Vec::<DMat4>::new();
    for (joint, (scale, rotation, position)) in skeleton.joints.iter().zip(locals) {
        let rotation = DQuat::from_vec4(rotation.normalize());
        let local = DMat4::from_scale_rotation_translation(scale, rotation, position);
        models.push(joint.parent.map_or(local, |parent| models[parent.index()] * local));
    }
    models
}

pub fn widen(matrix: &Matrix) -> DMat4 {
    glam::Mat4::from_cols_array_2d(matrix).as_dmat4()
}

/// For each joint, its three points that lie 3 cm along its axes at rest.
pub fn vertices(skeleton: &Skeleton) -> Vec<[DVec3; 3]> {
    let none = Clip { name: String::new(), duration: 0.0, tracks: Vec::new(), curves: Vec::new() };
    let shell =
        |model: DMat4| DVec3::AXES.map(|axis| axis * 0.03 / model.transform_vector3(axis).length());
    models(skeleton, &none, 0.0).into_iter().map(shell).collect()
}

/// The furthest that any of those is played from where it belongs.
pub fn error(vertices: &[[DVec3; 3]], truth: &[DMat4], played: &[Matrix]) -> f64 {
    assert!(truth.len() == vertices.len() && played.len() == vertices.len());
    let gaps =
        vertices.iter().zip(truth.iter().zip(played)).flat_map(|(vertices, (truth, played))| {
            vertices
                .map(|it| truth.transform_point3(it).distance(widen(played).transform_point3(it)))
        });
    gaps.max_by(f64::total_cmp).unwrap()
}

/// The worst that `error` gives at some random times within a duration, and then ever nearer to the worst of those.
pub fn worst(
    rng: &mut fastrand::Rng,
    duration: f32,
    count: usize,
    mut error: impl FnMut(f32) -> f64,
) -> (f64, f32) {
    let mut worst = (error(0.0), 0.0);
    for round in 0..count + 60 {
        let time = match round.checked_sub(count) {
            None => (round as f32 + rng.f32()) / count as f32 * duration,
            Some(0) => duration,
            Some(near) => {
                worst.1
                    + (rng.f32() - 0.5) * duration / count as f32 * 0.93f32.powi(near as i32) * 4.0
            }
        };
        let time = time.clamp(0.0, duration);
        let found = error(time);
        assert!(found.is_finite(), "at {time} s");
        if found > worst.0 {
            worst = (found, time);
        }
    }
    worst
}
