//! The ragdolls that are worked out, and what a block does to them.

use glam::Vec3;
use posec_assets::{Asset, RagdollError, ragdoll};
use posec_package::ragdoll::{BodyEdit, Edits, Ragdoll};

use crate::subject::{self, Subject};
use crate::trial::{Ground, excesses, most};

fn plain(asset: &Asset) -> Ragdoll {
    ragdoll(asset, &[], &Edits::default()).unwrap()
}

fn joint(subject: &Subject, name: &str) -> u32 {
    subject.asset.skeleton.find(name).unwrap().0.into()
}

/// In degrees, at times that the generator did not sample.
fn worst_excess(subject: &Subject) -> f32 {
    let times = subject
        .asset
        .clips
        .iter()
        .flat_map(|clip| (0..8).map(move |it| (clip, clip.duration * it as f32 / 7.3)));
    most(
        times
            .map(|(clip, time)| most(excesses(subject, &subject.pose(Some(clip), time))))
            .collect(),
    )
}

#[test]
fn the_mannequin_has_a_persons_build() {
    let subject = Subject::built_in("");
    let bodies = &subject.ragdoll.bodies;
    let mass: f32 = bodies.iter().map(|body| body.mass).sum();
    assert!(bodies.len() == 16 && (50.0..90.0).contains(&mass), "{mass}");
    // Its legs are long and its waist is thin.
    for (bone, share) in [("thigh_l", 0.09..0.17), ("calf_r", 0.035..0.075), ("head", 0.04..0.09)] {
        assert!(share.contains(&(bodies[subject.body(bone)].mass / mass)), "{bone}");
    }
    assert!(Ground::Level.depth(&subject, &subject.pose(None, 0.0)).abs() < 0.01);
    assert!(worst_excess(&subject) < 1.0);
    for bone in ["calf_l", "calf_r", "lowerarm_l", "lowerarm_r"] {
        let [twist, bend, swing] = bodies[subject.body(bone)].limits.ranges;
        assert!(
            twist == [0.0; 2] && swing == [0.0; 2] && bend[0] == 0.0 && bend[1] > 2.0,
            "{bone}"
        );
    }
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn real_bodies_have_limits_that_admit_their_clips() {
    for subject in subject::real() {
        assert!(subject.ragdoll.is_sound(subject.asset.skeleton.joints.len()));
        assert!((13..=20).contains(&subject.ragdoll.bodies.len()), "{}", subject.name);
        if subject.name.contains("horse") {
            let [left, right] =
                ["l", "r"].map(|side| subject.body(&format!("back_leg_upper_{side}")));
            assert_eq!(subject.ragdoll.bodies[left].mass, subject.ragdoll.bodies[right].mass);
        }
        // The horse's "Sleep" turns a knee inside out.
        let excess = worst_excess(&subject);
        assert!(excess < 7.0 || subject.name.contains("horse"), "{}: {excess}", subject.name);
    }
}

#[test]
fn axes_do_not_depend_on_clips_and_one_odd_clip_breaks_no_knee() {
    let mut subject = Subject::built_in("");
    let calf = subject.body("calf_l");
    let tracks = &mut subject.asset.clips[0].tracks;
    let track = tracks
        .iter_mut()
        .find(|it| u32::from(it.joint.0) == subject.ragdoll.bodies[calf].joint)
        .unwrap();
    let limits = subject.ragdoll.bodies[calf].limits;
    let [in_parent, in_body] = [limits.in_parent, limits.in_body].map(glam::Quat::from_array);
    let backwards = in_parent * glam::Quat::from_rotation_y(-1.0) * in_body.conjugate();
    track.rotation = Some(posec_assets::Keys::constant(backwards.to_array()));
    assert!(plain(&subject.asset).bodies[calf].limits.ranges[1][0] > -0.05);

    // A knee that every clip bends so is a bird's.
    subject.asset.clips.truncate(1);
    let [least, most] = plain(&subject.asset).bodies[calf].limits.ranges[1];
    assert!(least < -2.0 && most < 0.5, "{least} {most}");

    subject.asset.clips.clear();
    for (bare, own) in plain(&subject.asset).bodies.iter().zip(&subject.ragdoll.bodies) {
        assert_eq!(
            (bare.limits.in_parent, bare.limits.in_body),
            (own.limits.in_parent, own.limits.in_body)
        );
    }
}

#[test]
fn a_skeleton_with_no_skin_or_no_names_gets_much_the_same_ragdoll() {
    for mut subject in subject::built_in() {
        for (index, joint) in subject.asset.skeleton.joints.iter_mut().enumerate() {
            joint.name = format!("node_{index}");
        }
        let nameless = plain(&subject.asset);
        let limbs = |ragdoll: &Ragdoll| -> Vec<_> {
            let hinges = ragdoll
                .bodies
                .iter()
                .filter(|it| it.limits.ranges[1][0] == 0.0 && it.parent.is_some());
            hinges.map(|it| (it.joint, it.limits.in_body)).collect()
        };
        assert_eq!(
            (limbs(&nameless).len(), limbs(&nameless)),
            (4, limbs(&subject.ragdoll)),
            "{}",
            subject.name
        );
    }
    let (clothed, bare) = (Subject::built_in(""), Subject::built_in("/base"));
    for (one, other) in clothed.ragdoll.bodies.iter().zip(&bare.ragdoll.bodies) {
        assert!(
            (0.6..1.5).contains(&(one.capsule.radius / other.capsule.radius)),
            "{one:?} {other:?}"
        );
    }
}

#[test]
fn a_rigid_prop_does_not_count_as_a_hand() {
    let mut subject = Subject::built_in("");
    let (hand, mut sword) = (subject.body("hand_l"), subject.asset.meshes[0].clone());
    let id = subject.asset.skeleton.find("hand_l");
    sword.bindings.iter_mut().for_each(|binding| binding.joint = id);
    subject.asset.meshes.push(sword);
    let [new, old] = [&plain(&subject.asset), &subject.ragdoll].map(|it| it.bodies[hand].capsule);
    assert!(
        (new.radius - old.radius).abs() < 0.005
            && Vec3::from(new.ends[1]).distance(old.ends[1].into()) < 0.02
    );
}

#[test]
fn a_block_adds_removes_and_corrects() {
    let subject = Subject::built_in("");
    let [hand, ball, calf, head] =
        ["hand_l", "ball_l", "calf_l", "head"].map(|it| joint(&subject, it));
    let knee = BodyEdit {
        joint: calf,
        mass: Some(9.0),
        ranges: [None, Some([0.1, 0.2]), None],
        ..Default::default()
    };
    let edits = Edits {
        mass: Some(100.0),
        bodies: vec![knee, BodyEdit { joint: ball, ..Default::default() }],
        without: vec![hand],
        pairs: vec![([head, calf], false)],
    };
    let made = ragdoll(&subject.asset, &[], &edits).unwrap();
    let body = |joint| made.bodies.iter().position(|body| body.joint == joint).map(|it| it as u32);
    assert!(made.is_sound(subject.asset.skeleton.joints.len()) && body(hand).is_none());
    assert!((made.bodies.iter().map(|body| body.mass).sum::<f32>() - 100.0).abs() < 1e-3);
    let [knee, toe] = [calf, ball].map(|it| made.bodies[body(it).unwrap() as usize]);
    assert_eq!(
        (knee.mass, knee.limits.ranges[1], toe.parent),
        (9.0, [0.1, 0.2], body(joint(&subject, "foot_l")))
    );
    assert!(made.overlaps.contains(&[head, calf].map(|it| body(it).unwrap())));

    let own = subject.ragdoll.bodies.iter().map(|it| BodyEdit {
        joint: it.joint,
        mass: Some(1.0),
        ..Default::default()
    });
    let edits = Edits { mass: Some(80.0), bodies: own.collect(), ..Default::default() };
    assert!(ragdoll(&subject.asset, &[], &edits).unwrap().bodies.iter().all(|it| it.mass == 5.0));
}

#[test]
fn a_block_that_cannot_be_met_is_refused() {
    let subject = Subject::built_in("");
    let [root, hips, thigh, ball] =
        ["root", "pelvis", "thigh_l", "ball_l"].map(|it| joint(&subject, it));
    let given = |joint, mass| vec![BodyEdit { joint, mass, ..Default::default() }];
    let cases = [
        (Edits { without: vec![hips], ..Default::default() }, "\"pelvis\" is its hips"),
        (Edits { without: vec![9999], ..Default::default() }, "no joint number 9999"),
        (
            Edits { pairs: vec![([hips, ball], false)], ..Default::default() },
            "\"ball_l\" has no body",
        ),
        (Edits { pairs: vec![([hips, thigh], true)], ..Default::default() }, "are joined"),
        (Edits { bodies: given(root, None), ..Default::default() }, "\"root\" cannot have a body"),
        (Edits { bodies: given(hips, Some(f32::NAN)), ..Default::default() }, "must be above zero"),
        (
            Edits { bodies: given(hips, Some(9.0)), mass: Some(5.0), ..Default::default() },
            "more than the 9 kg",
        ),
    ];
    for (edits, words) in cases {
        let error = ragdoll(&subject.asset, &[], &edits).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }

    let mut snake = subject.asset.skeleton.clone();
    snake.joints = vec![snake.joints[ball as usize].clone(); 70];
    let ids: Vec<_> = snake.ids().collect();
    for (index, joint) in snake.joints.iter_mut().enumerate() {
        (joint.name, joint.parent) =
            (format!("link_{index}"), index.checked_sub(1).map(|it| ids[it]));
    }
    let snake = Asset::new(snake);
    let links = |count| Edits {
        bodies: (0..count).flat_map(|it| given(it, None)).collect(),
        ..Default::default()
    };
    assert_eq!(ragdoll(&snake, &[], &links(0)), Err(RagdollError::NoBodies));
    assert_eq!(ragdoll(&snake, &[], &links(65)), Err(RagdollError::TooManyBodies(65)));
    assert!(ragdoll(&snake, &[], &links(64)).unwrap().is_sound(70));
}
