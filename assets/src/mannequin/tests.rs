//! Checks the mannequin from the outside: its keys are played, and its skin moved, by plain code of
//! the tests' own.

mod crossings;
mod joins;
mod pairs;
mod routes;
mod strides;
mod turns;
mod weight;

use glam::{Mat4, Quat, Vec3};

use super::body::Body;
use super::clips::{RUN, WALK};
use super::figure::Figure;
use super::gait::Gait;
use super::stance::Stance;
use super::{bake, mannequin, skin};
use crate::{Asset, Clip, Keys};

const MM: f32 = 0.001;

fn clip<'a>(asset: &'a Asset, name: &str) -> &'a Clip {
    asset.clips.iter().find(|clip| clip.name == name).unwrap()
}

fn frames(clip: &Clip) -> usize {
    (clip.duration * 30.0).round() as usize
}

/// Every joint in model space at one instant.
struct Posed<'a> {
    asset: &'a Asset,
    model: Vec<Mat4>,
}

impl<'a> Posed<'a> {
    fn new(asset: &'a Asset, clip: Option<&Clip>, frame: f32) -> Self {
        fn around<const N: usize>(keys: &Keys<N>, frame: f32) -> [[f32; N]; 2] {
            [0, 1].map(|next| keys.values[(frame as usize + next).min(keys.values.len() - 1)])
        }
        let mut model: Vec<Mat4> = Vec::new();
        for (index, joint) in asset.skeleton.joints.iter().enumerate() {
            let track =
                clip.and_then(|clip| clip.tracks.iter().find(|track| track.joint.index() == index));
            let [from, to] = (track.and_then(|track| track.position.as_ref()))
                .map_or([joint.rest.position; 2], |keys| around(keys, frame));
            let position = Vec3::from(from).lerp(to.into(), frame.fract());
            let [from, to] = (track.and_then(|track| track.rotation.as_ref()))
                .map_or([joint.rest.rotation; 2], |keys| around(keys, frame));
            let rotation = Quat::from_array(from).slerp(Quat::from_array(to), frame.fract());
            let parent = joint.parent.map_or(Mat4::IDENTITY, |parent| model[parent.index()]);
            model.push(parent * Mat4::from_rotation_translation(rotation, position));
        }
        Self { asset, model }
    }

    fn joint(&self, name: &str) -> Mat4 {
        self.model[self.asset.skeleton.joints.iter().position(|joint| joint.name == name).unwrap()]
    }

    fn at(&self, name: &str) -> Vec3 {
        self.joint(name).w_axis.truncate()
    }

    /// In degrees from straight; negative if it bends the wrong way.
    fn knee(&self, side: char) -> f32 {
        let [hip, knee, ankle] =
            ["thigh", "calf", "foot"].map(|name| self.at(&format!("{name}_{side}")));
        let hinge = self.joint(&format!("thigh_{side}")).x_axis.truncate();
        let (upper, lower) = (knee - hip, ankle - knee);
        upper.cross(lower).dot(hinge).atan2(upper.dot(lower)).to_degrees()
    }

    /// The skinned vertices whose places at rest pass `chosen`.
    fn skin(&self, chosen: impl Fn(Vec3) -> bool) -> Vec<Vec3> {
        let mut points = Vec::new();
        for mesh in &self.asset.meshes {
            for (index, &rest) in
                mesh.positions.iter().enumerate().filter(|(_, p)| chosen((**p).into()))
            {
                let pulls = mesh.influences[index].into_iter().zip(mesh.weights[index]).map(
                    |(i, weight)| {
                        let binding = &mesh.bindings[usize::from(i)];
                        let local = Mat4::from_cols_array_2d(&binding.inverse_bind)
                            .transform_point3(rest.into());
                        self.model[binding.joint.unwrap().index()].transform_point3(local) * weight
                    },
                );
                points.push(pulls.sum());
            }
        }
        points
    }

    /// The skin of the foot whose X has this sign.
    fn foot(&self, out: f32) -> Vec<Vec3> {
        self.skin(|rest| rest.y < 0.04 && rest.x * out > 0.0)
    }
}

fn lowest(points: &[Vec3]) -> f32 {
    points.iter().map(|point| point.y).fold(f32::INFINITY, f32::min)
}

/// The pose at each quarter of a frame, so that what lies between keys is checked too.
fn quarters<'a>(asset: &'a Asset, clip: &Clip) -> Vec<Posed<'a>> {
    (0..=4 * frames(clip)).map(|i| Posed::new(asset, Some(clip), i as f32 / 4.0)).collect()
}

/// Over ground that moves at `-velocity`, no vertex slips while it touches, and one always touches
/// while the foot is `down` (frames from its strike), and none does well clear of that time.
fn assert_plants(asset: &Asset, clip: &Clip, velocity: Vec3, down: usize) {
    let poses = quarters(asset, clip);
    let cycle = poses.len() - 1;
    for (out, strike) in [(1.0, 0), (-1.0, cycle / 2)] {
        let mut landed = vec![None; poses[0].foot(out).len()];
        for step in 0..cycle {
            let foot = poses[(strike + step) % cycle].foot(out);
            let (height, place) =
                (lowest(&foot), format!("{} {out} at {}", clip.name, step as f32 / 4.0));
            let depth = if step % 4 == 0 { 0.5 * MM } else { 4.0 * MM };
            assert!(height > -depth, "{place}: {height} under the floor");
            if step > 4 * down {
                let clear = step < 4 * down + 4 || step > cycle - 4 || height > 4.0 * MM;
                assert!(clear, "{place}: scuffs at {height}");
                continue;
            }
            assert!(height < 4.0 * MM, "{place}: floats at {height}");
            for (point, landed) in foot.iter().zip(&mut landed) {
                let on_ground = (*point + velocity * step as f32 / 120.0).with_y(0.0);
                if point.y > height + 0.5 * MM {
                    *landed = None;
                } else {
                    let slip = landed.get_or_insert(on_ground).distance(on_ground);
                    assert!(slip < 4.0 * MM, "{place}: slips by {slip}");
                }
            }
        }
    }
}

#[test]
fn the_skeleton_is_as_documented() {
    let asset = mannequin();
    let joints = &asset.skeleton.joints;
    let names: std::collections::BTreeSet<_> = joints.iter().map(|joint| &joint.name).collect();
    assert_eq!((joints.len(), names.len()), (66, 66));

    let rest = Posed::new(&asset, None, 0.0);
    let mut ancestors = Vec::new();
    for (index, joint) in joints.iter().enumerate() {
        assert_eq!((joint.rest.rotation, joint.rest.scale), ([0.0, 0.0, 0.0, 1.0], [1.0; 3]));
        // Depth first: the parent is on the path from the root to the joint before.
        let depth =
            joint.parent.map(|parent| ancestors.iter().position(|&a| a == parent.index()).unwrap());
        ancestors.truncate(depth.map_or(0, |depth| depth + 1));
        ancestors.push(index);
        if let Some(stem) = joint.name.strip_suffix("_l") {
            let (left, right) = (rest.at(&joint.name), rest.at(&format!("{stem}_r")));
            assert!(left.x > 0.0 && left == right.with_x(-right.x), "{stem}");
        }
    }
    assert!(rest.at("ball_l").z > rest.at("foot_l").z);
    let skin = rest.skin(|_| true);
    assert!(lowest(&skin).abs() < 1e-6);
    assert!((skin.iter().map(|point| point.y).fold(0.0, f32::max) - 1.8).abs() < MM);
}

#[test]
fn the_skin_is_closed_and_faces_outward() {
    let (mut volume, mut area) = (0.0, Vec3::ZERO);
    for mesh in mannequin().meshes {
        assert!(
            mesh.weights.iter().all(|weights| (weights.iter().sum::<f32>() - 1.0).abs() < 1e-6)
        );
        assert!(mesh.normals.iter().all(|&normal| Vec3::from(normal).is_normalized()));
        for triangle in &mesh.triangles {
            let [a, b, c] = triangle.map(|i| Vec3::from(mesh.positions[i as usize]));
            let normal: Vec3 = triangle.iter().map(|&i| Vec3::from(mesh.normals[i as usize])).sum();
            assert!((b - a).cross(c - a).dot(normal) > 0.0, "{} at {a}", mesh.name);
            area += (b - a).cross(c - a) / 2.0;
            volume += a.dot(b.cross(c)) / 6.0;
        }
    }
    assert!(area.length() < 1e-5, "{area}");
    // An adult displaces about 70 litres.
    assert!((0.06..0.09).contains(&volume), "{volume}");
}

#[test]
fn walking_and_running_feet_plant() {
    let asset = mannequin();
    assert_plants(&asset, clip(&asset, "Walk"), Vec3::Z * 1.4, 20);
    assert_plants(&asset, clip(&asset, "Run"), Vec3::Z * 3.5, 7);
    assert_plants(&asset, clip(&asset, "WalkBack"), Vec3::Z * -1.0, 20);
    assert_plants(&asset, clip(&asset, "RunBack"), Vec3::Z * -2.5, 8);
}

#[test]
fn a_gait_plants_in_any_direction_and_on_any_body() {
    let small =
        Body { ankle: 0.06, calf: 0.31, thigh: 0.33, hips: 0.15, foot: 0.2, ..Body::STANDARD };
    let slow = Gait { speed: 0.9, ..WALK };
    let cases = [
        (small, slow, Vec3::Z),
        (
            Body::STANDARD,
            Gait { direction: 180.0, ahead: 0.5, pitch: [25.0, -8.0], ..slow },
            Vec3::NEG_Z,
        ),
        (
            Body::STANDARD,
            Gait {
                speed: 0.5,
                direction: 90.0,
                ahead: 0.5,
                width: 0.36,
                pitch: [12.0, 20.0],
                ..WALK
            },
            Vec3::X,
        ),
        (Body::STANDARD, Gait { direction: -45.0, ..RUN }, Vec3::new(-1.0, 0.0, 1.0).normalize()),
    ];
    for (index, (body, gait, way)) in cases.into_iter().enumerate() {
        let figure = Figure::new(body);
        let asset =
            Asset { skeleton: figure.skeleton(), meshes: skin::meshes(&figure), ..mannequin() };
        let clip = gait.clip(&figure, &format!("case {index}"));
        assert_plants(&asset, &clip, way * gait.speed as f32, gait.contact as usize);
    }
}

#[test]
fn knees_neither_lock_nor_snap() {
    let asset = mannequin();
    // The most that a knee's speed may change from one frame to the next, in degrees a frame.
    for (name, jolt) in [
        ("Idle", 1.0),
        ("Walk", 9.0),
        ("Run", 16.0),
        ("Aim", 1.0),
        ("Flinch", 9.0),
        ("Fall", 2.0),
        ("WalkBack", 9.0),
        ("RunBack", 16.0),
    ] {
        let clip = clip(&asset, name);
        for side in ['l', 'r'] {
            let knees: Vec<_> = (0..frames(clip) + 2)
                .map(|frame| {
                    Posed::new(&asset, Some(clip), (frame % frames(clip)) as f32).knee(side)
                })
                .collect();
            assert!(knees.iter().all(|knee| (5.0..120.0).contains(knee)), "{name}: {knees:?}");
            assert!(
                knees.windows(3).all(|k| (k[0] - 2.0 * k[1] + k[2]).abs() < jolt),
                "{name}: {knees:?}"
            );
        }
    }
}

#[test]
fn a_step_lands_on_the_heel_with_the_other_arm_forward() {
    let asset = mannequin();
    for name in ["Walk", "Run"] {
        let strike = Posed::new(&asset, Some(clip(&asset, name)), 0.0);
        assert!(strike.at("foot_l").z > 0.15 && strike.at("foot_r").z < -0.15, "{name}");
        assert!(strike.at("ball_end_l").y > 0.03, "{name}");
        assert!(strike.at("hand_r").z > strike.at("hand_l").z + 0.15, "{name}");
        assert!(strike.at("thigh_l").z > strike.at("thigh_r").z, "{name}");
        assert!(strike.at("upperarm_l").z < strike.at("upperarm_r").z, "{name}");
    }
}

#[test]
fn hands_stay_out_of_the_body() {
    let asset = mannequin();
    for clip in &asset.clips {
        for frame in 0..frames(clip).min(54) {
            let pose = Posed::new(&asset, Some(clip), frame as f32);
            let body = pose.skin(|rest| rest.x.abs() < 0.18 && (0.6..1.4).contains(&rest.y));
            // The body's vertices are about 4 cm apart, so a hand that passed through it would come
            // nearer.
            for point in pose.skin(|rest| rest.x.abs() > 0.7).into_iter().step_by(7) {
                let clear = body.iter().all(|other| other.distance(point) > 0.02);
                assert!(clear, "{} at {frame}", clip.name);
            }
        }
    }
}

#[test]
fn standing_feet_stay_where_they_are() {
    let asset = mannequin();
    for name in ["Idle", "Aim", "Flinch", "Reload"] {
        let poses = quarters(&asset, clip(&asset, name));
        for out in [1.0, -1.0] {
            let start = poses[0].foot(out);
            assert!(lowest(&start).abs() < 0.1 * MM, "{name}");
            for pose in poses.iter().step_by(3) {
                assert!(
                    pose.foot(out).iter().zip(&start).all(|(a, b)| a.distance(*b) < 2.0 * MM),
                    "{name}"
                );
            }
        }
    }
}

#[test]
fn the_aim_points_ahead_with_the_hands_together() {
    let asset = mannequin();
    let poses = quarters(&asset, clip(&asset, "Aim"));
    let grip = |pose: &Posed| pose.joint("hand_r").inverse() * pose.joint("hand_l");
    for pose in &poses {
        let finger = pose.at("index_end_r") - pose.at("index_01_r");
        assert!(finger.angle_between(Vec3::Z).to_degrees() < 4.0, "{finger}");
        assert!(pose.at("hand_l").distance(pose.at("hand_r")) < 0.12);
        assert!(grip(pose).abs_diff_eq(grip(&poses[0]), 1e-4));
    }
}

#[test]
fn the_root_travels_and_leaves_planted_feet_behind() {
    let (asset, figure) = (mannequin(), Figure::new(Body::STANDARD));
    let still = Stance::standing(&figure.body);
    let clip = bake::bake(&figure, "Shift", 4, |t| Stance {
        root: glam::dvec3(0.05, 0.0, 0.1) * t,
        heading: 30.0 * t,
        pelvis: glam::DVec3::Y * -0.06,
        ..still
    });
    let [start, end] = [0.0, 4.0].map(|frame| Posed::new(&asset, Some(&clip), frame));
    let moved = Mat4::from_rotation_translation(
        Quat::from_rotation_y(30_f32.to_radians()),
        Vec3::new(0.05, 0.0, 0.1),
    );
    assert!(end.joint("hand_l").abs_diff_eq(moved * start.joint("hand_l"), 1e-5));
    assert!(end.joint("ball_r").abs_diff_eq(start.joint("ball_r"), 1e-5));
}

#[test]
fn a_face_shape_moves_only_the_head_and_has_a_mirror_image() {
    let asset = mannequin();
    let head = asset.skeleton.find("head").unwrap().0;
    // The mean place of the vertices that it moves, weighted by how far they go.
    let shape = |name: &str| {
        let (mut place, mut total) = (Vec3::ZERO, 0.0);
        for mesh in &asset.meshes {
            let morphs = mesh.morphs.iter().filter(|morph| morph.name == name);
            for &(vertex, by, _) in morphs.flat_map(|morph| &morph.moves) {
                assert_eq!(mesh.influences[vertex as usize][..2], [head; 2], "{name}");
                place += Vec3::from(mesh.positions[vertex as usize]) * Vec3::from(by).length();
                total += Vec3::from(by).length();
            }
        }
        place / total
    };
    for name in ["jawOpen", "mouthPucker", "mouthFunnel", "browInnerUp"] {
        assert!(shape(name).x.abs() < 1e-4, "{name}");
    }
    for name in ["mouthSmile", "eyeBlink"] {
        let [left, right] = ["Left", "Right"].map(|side| shape(&format!("{name}{side}")));
        assert!(left.x > 0.01 && left.distance(right.with_x(-right.x)) < 1e-4, "{name}");
    }
}
