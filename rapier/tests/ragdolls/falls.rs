//! Every body falls and comes to rest in one piece, and follows its clips at full strength.

use glam::Vec3;

use crate::subject::{self, FRAME, Frame, Subject};
use crate::trial::{Fall, Ground, Trial, fall, follow, most, start};

/// POSEC_FALLS says from how many poses each body falls, on each ground.
fn all_fall(subjects: impl Iterator<Item = Subject>) {
    let count = std::env::var("POSEC_FALLS").map_or(1, |count| count.parse().unwrap());
    let mut bad = Vec::new();
    for subject in subjects {
        lies_down_from_standing(&subject);
        let mut worst = Fall::default();
        for (ground, seed) in (0..count).flat_map(|it| [(Ground::Level, it), (Ground::Stairs, it)])
        {
            let fall = fall(&subject, ground, &start(&subject, ground, seed), |_| {});
            bad.extend(
                (!fall.is_good()).then(|| format!("{} {ground:?} {seed}: {fall:?}", subject.name)),
            );
            worst = worst.worse(fall);
        }
        println!("{}: {worst:?}", subject.name);
    }
    assert!(bad.is_empty(), "{bad:#?}");
}

/// With no push, in its idle clip or its rest pose.
fn lies_down_from_standing(subject: &Subject) {
    let idle = subject.asset.clips.iter().find(|clip| clip.name.starts_with("Idle"));
    let mut pose = subject.pose(idle, 0.0);
    let depth = Ground::Level.depth(subject, &pose);
    pose.iter_mut().for_each(|frame| frame.0.y += depth);
    let height = |pose: &[Frame]| -> f32 {
        let moments = subject.ragdoll.bodies.iter().zip(pose).map(|(body, (at, turn))| {
            body.mass
                * body.capsule.ends.iter().map(|&end| (at + turn * Vec3::from(end)).y).sum::<f32>()
        });
        moments.sum()
    };
    let mut share = 1.0;
    let fall = fall(subject, Ground::Level, &subject.targets(&pose, &pose, FRAME), |trial| {
        share = height(&trial.pose()) / height(&pose);
    });
    assert!(fall.is_good() && share < 0.5, "{}: {share} of its height, {fall:?}", subject.name);
}

fn all_follow(subject: &Subject, seconds: f32) {
    let misses = subject.asset.clips.iter().map(|clip| {
        let miss = follow(subject, clip, seconds);
        assert!(miss < 0.03, "{} is {miss} m off {}", subject.name, clip.name);
        miss
    });
    println!("{}: {} m", subject.name, most(misses.collect()));
}

#[test]
fn the_built_in_bodies_fall_and_come_to_rest() {
    all_fall(subject::built_in());
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn real_bodies_fall_and_come_to_rest() {
    all_fall(subject::real());
}

#[test]
fn the_mannequin_follows_its_clips_at_full_strength() {
    all_follow(&Subject::built_in(""), 0.7);
}

/// With POSEC_FALLS set, each clip is played whole.
#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn real_bodies_follow_their_clips_at_full_strength() {
    let seconds = if std::env::var("POSEC_FALLS").is_ok() { f32::MAX } else { 0.25 };
    subject::real().for_each(|subject| all_follow(&subject, seconds));
}

#[test]
fn a_limp_body_falls_as_fast_as_a_stone_and_ends_up_lying_down() {
    let subject = Subject::built_in("");
    let standing = subject.pose(subject.asset.clip("Idle"), 0.0);
    let raised: Vec<_> = standing.iter().map(|it| (it.0 + 20.0 * Vec3::Y, it.1)).collect();
    let targets = subject.targets(&raised, &raised, FRAME);
    let mut trial = Trial::new(&subject, Ground::Level.world(), &targets);
    (0..90).for_each(|_| trial.step(&targets, FRAME));
    let dropped = raised[0].0.y - trial.states[0].position[1];
    assert!((dropped - 9.81 * 1.5 * 1.5 / 2.0).abs() < 0.05, "{dropped}");

    let (targets, mut heights) = (subject.targets(&standing, &standing, FRAME), Vec::new());
    fall(&subject, Ground::Level, &targets, |it| {
        heights.push(it.states[subject.body("head")].position[1])
    });
    let down = heights.iter().position(|&height| height < 0.45).unwrap() as f32 * FRAME;
    assert!(down < 1.7, "its head is down after {down} s");
}

#[test]
fn a_start_inside_the_ground_comes_out_gently() {
    let subject = Subject::built_in("");
    let sunk: Vec<_> =
        subject.pose(None, 0.0).iter().map(|it| (it.0 - 0.4 * Vec3::Y, it.1)).collect();
    let (mut rising, mut last) = (0.0_f32, Vec::new());
    let fall = fall(&subject, Ground::Level, &subject.targets(&sunk, &sunk, FRAME), |trial| {
        (rising, last) = (rising.max(trial.states[0].velocity[1]), trial.pose());
    });
    assert!(rising < 1.5 && fall.rest <= 4.0 && fall.gap < 0.005, "{rising} {fall:?}");
    assert!(Ground::Level.depth(&subject, &last) < 0.01);
}
