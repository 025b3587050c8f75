//! Strength, blows, animated bodies, and goals outside the limits.

use glam::{Quat, Vec3};
use posec_package::ragdoll::{BodyTarget, Drive};
use posec_rapier::World;

use crate::subject::{FRAME, Frame, Subject};
use crate::trial::{Ground, Trial, excesses, most};

/// With the hips and the legs animated, and the rest at some strength.
fn upper_body(subject: &Subject, mut targets: Vec<BodyTarget>, strength: f32) -> Vec<BodyTarget> {
    for (body, target) in targets.iter_mut().enumerate() {
        let is_lower =
            ["pelvis", "thigh", "calf", "foot"].iter().any(|it| subject.bone(body).starts_with(it));
        target.drive = if is_lower { Drive::Animated } else { Drive::Simulated };
        target.strength = strength;
    }
    targets
}

fn still(subject: &Subject, pose: &[Frame], strength: f32) -> Vec<BodyTarget> {
    let targets = subject.targets(pose, pose, FRAME).into_iter();
    targets.map(|target| BodyTarget { strength, ..target }).collect()
}

/// How far the head is from its goal in each frame, after a blow on the shoulder. Strength comes back in the second half second.
fn reel(subject: &Subject, newton_seconds: f32) -> Vec<f32> {
    let pose = subject.pose(subject.asset.clip("Idle"), 0.0);
    let mut trial = Trial::new(subject, Ground::Level.world(), &still(subject, &pose, 1.0));
    let frame = |frame: i32| {
        let strength = 0.3 + 0.7 * (frame as f32 / 30.0 - 1.0).clamp(0.0, 1.0);
        let mut targets = upper_body(subject, still(subject, &pose, 0.0), strength);
        targets[subject.body("upperarm_l")].impulse[2] =
            if frame == 0 { -newton_seconds } else { 0.0 };
        trial.step(&targets, FRAME);
        assert!(most(trial.gaps(&targets)) < 0.005 && most(excesses(subject, &trial.pose())) < 5.0);
        assert_eq!(trial.misses(&targets)[subject.body("foot_l")], 0.0);
        trial.misses(&targets)[subject.body("head")]
    };
    (0..65).map(frame).collect()
}

#[test]
fn a_blow_makes_a_loose_body_reel_and_it_comes_back() {
    let subject = Subject::built_in("");
    let [none, light, heavy] = [0.0, 20.0, 60.0].map(|blow| reel(&subject, blow));
    assert!(light[64] < 0.001 && heavy[64] < 0.001);
    let [none, light, heavy] = [none, light, heavy].map(most);

    assert!(
        none < 0.02 && light > 0.04 && heavy > 2.0 * light && heavy < 0.4,
        "{none} {light} {heavy}"
    );
}

#[test]
fn a_blow_gives_a_free_body_all_its_momentum() {
    let subject = Subject::built_in("");
    for blow in [1.0, 120.0] {
        let (mut targets, mut world) =
            (still(&subject, &subject.pose(None, 0.0), 0.0), World::new());
        world.rapier_mut().gravity *= 0.0;
        let mut trial = Trial::new(&subject, world, &targets);
        targets[subject.body("hand_l")].impulse = [0.0, 0.0, blow];
        trial.step(&targets, FRAME);
        let momenta = subject.ragdoll.bodies.iter().zip(&trial.states).map(|(body, state)| {
            let [from, to] = body.capsule.ends.map(Vec3::from);
            let middle = Quat::from_array(state.rotation) * from.midpoint(to);
            body.mass * (Vec3::from(state.velocity) + Vec3::from(state.spin).cross(middle))
        });
        let momentum: Vec3 = momenta.sum();
        assert!(momentum.distance(Vec3::Z * blow) < 0.01 * blow, "{momentum}");
    }
}

#[test]
fn a_strength_means_the_same_at_any_size() {
    let subject = Subject::built_in("");
    let sag = |scale: f32| {
        let pose: Vec<_> = subject.pose(None, 0.0).iter().map(|it| (it.0 * scale, it.1)).collect();
        let (targets, mut world) =
            (upper_body(&subject, still(&subject, &pose, 0.0), 0.15), World::new());
        let doll = world.add_doll(&subject.ragdoll, scale, &targets);
        let states = targets.iter().map(|it| it.start).collect();
        let mut trial = Trial { subject: &subject, world, doll, states };
        (0..60).for_each(|_| trial.step(&targets, FRAME * scale.sqrt()));
        trial.misses(&targets)[subject.body("hand_l")] / scale
    };
    let [small, usual, giant] = [0.25, 1.0, 3.0].map(sag);
    assert!(
        usual > 0.05 && (small / usual - 1.0).abs() < 0.15 && (giant / usual - 1.0).abs() < 0.15,
        "{small} {usual} {giant}"
    );
}

#[test]
fn bodies_go_between_animated_and_simulated_with_no_pop() {
    let subject = Subject::built_in("");
    let walk = subject.asset.clip("Walk").unwrap();
    let mut trial =
        Trial::new(&subject, Ground::Level.world(), &subject.playing(walk, FRAME, FRAME));
    for frame in 2..50 {
        let mut targets = subject.playing(walk, frame as f32 * FRAME, FRAME);
        for (body, target) in targets.iter_mut().enumerate() {
            target.drive =
                if (frame / 5 + body / 4) % 2 == 0 { Drive::Animated } else { Drive::Simulated };
            target.strength = 1.0;
        }
        trial.step(&targets, FRAME);
        assert!(most(trial.misses(&targets)) < 0.005, "{frame}: {:?}", trial.misses(&targets));
    }
    // Let go, it keeps the speed that it had.
    let targets = subject.playing(walk, 50.0 * FRAME, FRAME);
    trial.step(&targets, FRAME);
    assert!(most(trial.misses(&targets)) < 0.015 && trial.speed() > 1.0);
}

#[test]
fn a_goal_outside_the_limits_is_reached_and_the_limit_closes_gently() {
    let subject = Subject::built_in("");
    let (mut pose, calf, foot) =
        (subject.pose(None, 0.0), subject.body("calf_l"), subject.body("foot_l"));
    let (knee, backwards) = (pose[calf].0, Quat::from_rotation_x(-0.8));
    for body in [calf, foot] {
        pose[body] = (knee + backwards * (pose[body].0 - knee), backwards * pose[body].1);
    }
    assert!(excesses(&subject, &pose)[calf] > 30.0);
    let mut world = World::new();
    world.rapier_mut().gravity *= 0.0;
    let mut trial = Trial::new(&subject, world, &still(&subject, &subject.pose(None, 0.0), 0.0));
    let (powered, limp) = (still(&subject, &pose, 0.7), still(&subject, &pose, 0.0));
    (0..40).for_each(|_| trial.step(&powered, FRAME));
    assert!(most(trial.misses(&powered)) < 0.01);
    for _ in 0..40 {
        let before = trial.pose()[foot].0;
        trial.step(&limp, FRAME);
        assert!(trial.pose()[foot].0.distance(before) < 0.02);
    }
    assert!(excesses(&subject, &trial.pose())[calf] < 1.0);
}

#[test]
fn a_wall_stops_an_arm_at_full_strength() {
    let (subject, mut world) = (Subject::built_in(""), Ground::Level.world());
    world.add_box([1.05, 1.0, 0.7], [0.0, 0.0, 0.0, 1.0], [1.0, 2.0, 1.0]);
    let at = |frame: usize| -> Vec<Frame> {
        let way = Vec3::Z * 0.01 * frame.min(35) as f32;
        subject.pose(None, 0.0).iter().map(|it| (it.0 + way, it.1)).collect()
    };
    let mut trial = Trial::new(&subject, world, &still(&subject, &at(0), 1.0));
    for frame in 0..45 {
        let mut targets = subject.targets(&at(frame), &at(frame + 1), FRAME);
        targets.iter_mut().for_each(|target| target.strength = 1.0);
        trial.step(&targets, FRAME);
        assert!(most(trial.gaps(&targets)) < 0.01, "{:?}", trial.gaps(&targets));
    }
    let [left, right] =
        ["hand_l", "hand_r"].map(|bone| trial.states[subject.body(bone)].position[2]);
    assert!(left < 0.2 && right > 0.28, "{left} {right}");
}
