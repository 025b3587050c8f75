//! Measures how a body walks or runs, in the same way for the mannequin and for motion capture.
//! `docs/mannequin.md` gives the method.

use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3, Vec3Swizzles};

use super::Posed;

/// The joints that are measured. The limbs are those of the left side, unless named otherwise.
#[derive(Clone, Copy)]
pub enum Part {
    Pelvis,
    Chest,
    Head,
    Shoulder,
    Elbow,
    Wrist,
    Hip,
    Knee,
    Ankle,
    Toe,
    RightHip,
    RightAnkle,
}
use Part::*;

/// The length of leg that every body is scaled to, in centimetres.
const LEG: f32 = 86.0;

/// A body at one of 30 frames a second.
#[derive(Clone)]
pub struct Frame {
    positions: Vec<Vec3>,
    rotations: Vec<Quat>,
}

impl Frame {
    /// `joints` names each [`Part`], in order. The body is moved by `travelled`, in its own units.
    pub fn new(pose: &Posed, joints: &str, travelled: Vec3) -> Self {
        let joints = joints.split(' ').map(|name| pose.joint(name).to_scale_rotation_translation());
        let (positions, rotations) = joints.map(|(_, turn, at)| (at + travelled, turn)).unzip();
        let mut frame = Self { positions, rotations };
        let scale = LEG / (frame.bone(Hip, Knee).length() + frame.bone(Knee, Ankle).length());
        frame.positions.iter_mut().for_each(|at| *at *= scale);
        frame
    }

    fn at(&self, part: Part) -> Vec3 {
        self.positions[part as usize]
    }

    fn rotation(&self, part: Part) -> Quat {
        self.rotations[part as usize]
    }

    fn bone(&self, from: Part, to: Part) -> Vec3 {
        self.at(to) - self.at(from)
    }

    fn bend(&self, [upper, middle, lower]: [Part; 3]) -> f32 {
        self.bone(upper, middle).angle_between(self.bone(middle, lower)).to_degrees()
    }

    fn hips(&self) -> Vec3 {
        self.at(Hip).midpoint(self.at(RightHip))
    }

    fn facing(&self) -> Vec3 {
        self.bone(RightHip, Hip).cross(Vec3::Y)
    }

    fn turned(&self, by: Quat) -> Self {
        Self {
            positions: self.positions.iter().map(|&at| by * at).collect(),
            rotations: self.rotations.iter().map(|&rotation| by * rotation).collect(),
        }
    }
}

/// The mean of each measure over a take's straight and steady strides.
pub fn measure(take: &[Frame]) -> Vec<(&'static str, f32)> {
    let strides: Vec<_> = strides(take).iter().map(|stride| measure_stride(stride)).collect();
    assert!(!strides.is_empty());
    let mean =
        |row: usize| strides.iter().map(|all| all[row].1).sum::<f32>() / strides.len() as f32;
    strides[0].iter().enumerate().map(|(row, (name, _))| (*name, mean(row))).collect()
}

/// From one ankle's passing the other to its doing so again, both included, turned to face +Z.
fn strides(take: &[Frame]) -> Vec<Vec<Frame>> {
    let ahead = |at: usize| take[at].bone(RightAnkle, Ankle).dot(take[at].facing()) > 0.0;
    let passes: Vec<_> = (1..take.len()).filter(|&at| ahead(at) != ahead(at - 1)).collect();
    let steady = |stride: &[Frame]| {
        let last = stride.len() - 1;
        let travel = |from: usize, to: usize| (stride[to].hips() - stride[from].hips()).with_y(0.0);
        let way = travel(0, last);
        let plain = (15..45).contains(&last)
            && way.length() > 2.0 * last as f32
            && stride[0].facing().angle_between(stride[last].facing()).to_degrees() < 8.0
            && (travel(0, 2).length() / travel(last - 2, last).length() - 1.0).abs() < 0.2;
        let way = way * way.dot(stride[0].facing()).signum();
        let square = Quat::from_rotation_y(-way.x.atan2(way.z));
        plain.then(|| stride.iter().map(|frame| frame.turned(square)).collect())
    };
    passes.windows(3).filter_map(|at| steady(&take[at[0]..=at[2]])).collect()
}

fn measure_stride(stride: &[Frame]) -> Vec<(&'static str, f32)> {
    let each = |value: &dyn Fn(&Frame) -> f32| Curve::new(stride.iter().map(value));
    // Pitch, yaw and roll, from the stride's first frame.
    let turns = |part: Part, axis: usize| {
        move |frame: &Frame| {
            let turn = frame.rotation(part) * stride[0].rotation(part).inverse();
            (turn * turn.w.signum()).to_scaled_axis()[axis].to_degrees()
        }
    };
    let spine = |axis| each(&|frame| turns(Chest, axis)(frame) - turns(Pelvis, axis)(frame));
    let [pelvis_yaw, chest_yaw] = [Pelvis, Chest].map(|part| each(&turns(part, 1)));
    let arm = each(&|frame| -frame.bone(Elbow, Shoulder).yz().to_angle().to_degrees());
    let elbow = each(&|frame| frame.bend([Shoulder, Elbow, Wrist]));
    let hand = |frame: &Frame| frame.rotation(Elbow).inverse() * frame.rotation(Wrist);
    let wrist = (stride.iter().flat_map(|a| stride.iter().map(|b| hand(a).angle_between(hand(b)))))
        .fold(0.0, f32::max);
    // Keys that are 1/30 s apart, played at 60 Hz, have half of their second difference.
    let jolt = |value: &dyn Fn(&Frame) -> Vec3| {
        let change = |f: &[Frame]| (value(&f[0]) - 2.0 * value(&f[1]) + value(&f[2])).length();
        stride.windows(3).map(change).fold(0.0, f32::max) / 2.0
    };
    vec![
        ("Hips' sway, cm", each(&|frame| frame.hips().x).range()),
        ("Hips' bounce, cm", each(&|frame| frame.hips().y).range()),
        ("Hips' surge, cm", each(&|frame| frame.hips().z).range()),
        ("Pelvis's roll, °", each(&turns(Pelvis, 2)).range()),
        ("Pelvis's yaw, °", pelvis_yaw.range()),
        ("Chest's yaw, °", chest_yaw.range()),
        ("Chest's lag behind the pelvis, %", chest_yaw.lag(&pelvis_yaw).rem_euclid(100.0)),
        ("Spine's twist, °", spine(1).range()),
        ("Spine's bend to the side, °", spine(2).range()),
        ("Spine's bend forwards, °", spine(0).range()),
        ("Head's pitch, °", each(&turns(Head, 0)).range()),
        ("Head's yaw, °", each(&turns(Head, 1)).range()),
        ("Head's roll, °", each(&turns(Head, 2)).range()),
        ("Upper arm's swing, °", arm.range()),
        ("Elbow's bend, °", elbow.range()),
        ("Elbow's lag behind the upper arm, %", elbow.lag(&arm)),
        ("Wrist's bend, °", wrist.to_degrees()),
        ("Jolt of the hips, cm", jolt(&Frame::hips)),
        ("Jolt of the head, cm", jolt(&|frame| frame.at(Head))),
        ("Jolt of the wrist, cm", jolt(&|frame| frame.at(Wrist))),
        ("Jolt of the knee, cm", jolt(&|frame| frame.at(Knee))),
        ("Jolt of the ankle, cm", jolt(&|frame| frame.at(Ankle))),
        ("Jolt of the toes, cm", jolt(&|frame| frame.at(Toe))),
        ("Jolt of the knee's bend, °", jolt(&|frame| Vec3::X * frame.bend([Hip, Knee, Ankle]))),
    ]
}

/// One cycle of a value, less its drift from the first frame to the last.
pub struct Curve(Vec<f32>);

impl Curve {
    pub fn new(values: impl Iterator<Item = f32>) -> Self {
        let values: Vec<_> = values.collect();
        let last = values.len() - 1;
        let drift = (values[last] - values[0]) / last as f32;
        Self((0..last).map(|at| values[at] - drift * at as f32).collect())
    }

    pub fn range(&self) -> f32 {
        let values = || self.0.iter().copied();
        values().fold(f32::MIN, f32::max) - values().fold(f32::MAX, f32::min)
    }

    /// By how many percent of the cycle its best-fitting sine follows another's, from −50 to 50.
    pub fn lag(&self, leader: &Self) -> f32 {
        let peak = |curve: &Self| -> Vec2 {
            let turn = |at: usize| Vec2::from_angle(TAU * at as f32 / curve.0.len() as f32);
            curve.0.iter().enumerate().map(|(at, &value)| turn(at) * value).sum()
        };
        peak(leader).angle_to(peak(self)) / TAU * 100.0
    }
}
