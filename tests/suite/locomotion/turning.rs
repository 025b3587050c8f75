//! The nodes and rigs of `turning.pose`.

use glam::vec3;

use super::*;
use crate::stick::{assert_near, at, position, yaw};

fn run(play: &mut Play, seconds: f32) -> &mut Play {
    (0..(seconds / STEP).round() as u32).for_each(|_| _ = play.step(STEP));
    assert_eq!(play.faults(), [""; 0]);
    play
}

#[test]
fn a_steered_clip_ends_on_the_heading_as_far_as_its_scale_allows() {
    let script = "clip turn = \"TurnLeft90\" { once, root_motion }
        graph g(heading: vec3) on body { steer(turn, heading) }";
    for (wanted, reached) in
        [(90.0, 90.0), (50.0, 50.0), (150.0, 150.0), (10.0, 27.0), (200.0, 180.0)]
    {
        let mut play = mannequin(script);
        let root = run(play.set("heading", towards(wanted).to_array()), 1.2).root();
        assert_close(root_heading(root).rem_euclid(360.0), reached, 0.5);
    }
    assert_close(root_heading(run(&mut mannequin(script), 1.2).root()), 90.0, 0.5);
}

#[test]
fn a_steered_clip_follows_a_heading_that_changes_as_it_plays() {
    let mut play = mannequin(
        "clip turn = \"TurnRight90\" { once, root_motion }
        graph g(heading: vec3) on body { steer(turn, heading, rate: 2) }",
    );
    run(play.set("heading", towards(-70.0).to_array()), 0.15);
    let root = run(play.set("heading", towards(-100.0).to_array()), 0.4).root();
    assert_close(root_heading(root), -100.0, 0.5);
}

#[test]
fn a_steered_pose_turns_the_short_way_and_keeps_its_speed() {
    let mut play = mannequin(
        "clip walk = \"Walk\" { root_motion }
        graph g(heading: vec3) on body { play(walk) |> steer(heading, 0.4s) }",
    );
    assert_close(root_heading(run(&mut play, 0.5).root()), 0.0, 1e-3);
    assert_close(
        root_heading(run(play.set("heading", towards(150.0).to_array()), 1.5).root()),
        150.0,
        0.5,
    );
    play.set("heading", towards(-150.0).to_array());
    for _ in 0..90 {
        assert!(root_heading(play.step(STEP).root()).abs() > 145.0);
        assert_close(Vec3::from(play.root_motion().position).length() / STEP, 1.4, 0.05);
    }
    assert_close(root_heading(play.root()), -150.0, 0.5);
}

#[test]
fn an_eased_turn_gathers_speed_and_arrives_at_any_frame_rate() {
    for rate in [30.0, 144.0] {
        let mut play = mannequin(
            "graph g on body {
                keep turned: angle = 0deg
                turned += ease_turn(90deg - turned, 0.5s)
                output degrees = turned / 1deg
                rest_pose()
            }",
        );
        let path: Vec<f32> =
            (0..2 * rate as usize).map(|_| play.update(1.0 / rate).get("degrees")).collect();
        let fastest = path.windows(2).map(|pair| pair[1] - pair[0]).fold(0.0, f32::max);
        assert!(path[0] > 0.0 && path[0] < 0.3 * fastest, "{path:?}");
        assert!(path.iter().all(|&it| it < 92.0) && path[rate as usize / 2] > 70.0, "{path:?}");
        assert_close(path[path.len() - 1], 90.0, 0.1);
    }
}

#[test]
fn a_turn_in_place_waits_for_its_threshold_and_fits_the_nearest_clip() {
    let script = "clips turns = dummy.\"Turn*\" { once, in_place }
        graph g(wanted = 0.0) on body {
            keep turned: angle = 0deg
            keep starts = 0
            let turn = turn_in_place(turns, wanted * 1deg - turned)
            turned += turn.turned
            if turn.starts { starts += 1 }
            output degrees = turned / 1deg
            output own = turn.clip.turn / 1deg
            output count = starts
            output is_turning = turn.is_turning
            play_turn(turn, \"Idle\")
        }";
    let mut play = mannequin(script);
    run(play.set("wanted", 45.0f32), 1.0);
    assert_eq!((play.get("degrees"), play.get("count")), (0.0f32, 0));

    for (wanted, own) in [(60.0f32, 90.0), (-110.0, -90.0), (160.0, 180.0), (-175.0, -180.0)] {
        let mut play = mannequin(script);
        assert!(run(play.set("wanted", wanted), 0.5).get::<bool>("is_turning"));
        assert_close(play.get("own"), own, 0.1);
        assert_close(run(&mut play, 1.5).get("degrees"), wanted, 0.5);
        assert_eq!((play.get("is_turning"), play.get("count")), (false, 1));
    }
}

#[test]
fn a_body_lags_freely_and_then_is_dragged_within_its_limit() {
    let mut play = mannequin(
        "graph g(turn = 0.0, limit = 100.0) on body {
            keep lag: angle = 0deg
            lag = lag_behind(lag, turn * 1deg, limit * 1deg)
            output degrees = lag / 1deg
            rest_pose()
        }",
    );
    assert_close(run(play.set("turn", 2.0f32), 0.25).get("degrees"), -30.0, 0.01);
    assert!((-100.001..-90.0).contains(&run(&mut play, 3.0).get::<f32>("degrees")));
    let dragged: f32 = play.get("degrees");
    assert_close(play.set("turn", -20.0f32).step(STEP).get("degrees"), dragged + 20.0, 0.01);

    // With no limit, it takes the short way round.
    play.set("limit", 180.0f32).set("turn", 150.0f32).step(STEP);
    assert_close(play.get("degrees"), dragged + 20.0 - 150.0 + 360.0, 0.01);
}

#[test]
fn an_offset_root_turns_every_joint_about_the_root() {
    let [mut plain, mut turned] = ["", "|> offset_root(Root[0], 70deg)"]
        .map(|rig| mannequin(&format!("graph g on body {{ play(\"Walk\") {rig} }}")));
    for joint in ["pelvis", "foot_l", "hand_r", "head"] {
        let [plain, turned] = [&mut plain, &mut turned].map(|it| position(it.step(0.1), joint));
        assert_near(turned, yaw(70.0) * plain, 1e-4);
    }
}

/// Puts the root on a path for some time, and gives what is seen in each frame.
fn along<T>(
    script: &str,
    seconds: f32,
    path: impl Fn(f32) -> Vec3,
    see: impl Fn(&Play) -> T,
) -> Vec<T> {
    let mut play = mannequin(script);
    let frame = |frame: u32| {
        let Vec3 { x, y, z } = path(frame as f32 * STEP);
        see(play.each(|_, hero| hero.set_root(at(x, y, z))).step(STEP))
    };
    (0..(seconds / STEP) as u32).map(frame).collect()
}

#[test]
fn an_offset_root_trails_a_sudden_start_within_its_limit_and_catches_up() {
    let script =
        "graph g on body { rest_pose() |> offset_root(Root[0], half_life: 0.1s, limit: 15cm) }";
    let path = |time: f32| Vec3::Z * 5.0 * (time - 0.2).max(0.0);
    let hips = along(script, 2.0, path, |play| position(play, "pelvis").z);
    let furthest = hips.iter().map(|it| hips[0] - it).fold(0.0, f32::max);
    assert!((0.05..0.15).contains(&furthest), "{furthest}");
    assert_close(hips[hips.len() - 1], hips[0], 1e-3);
}

#[test]
fn a_body_leans_into_its_acceleration_and_leaves_the_feet_of_bent_legs() {
    let script =
        "graph g on body { scrub(\"Land\", 9f) |> lean(Root[0], Spine, [LeftLeg, RightLeg]) }";
    let see = |play: &Play| ["head", "pelvis", "foot_l", "foot_r"].map(|it| position(play, it));
    let last = |path: &dyn Fn(f32) -> Vec3| along(script, 1.5, path, see).pop().unwrap();
    let still = last(&|_| Vec3::ZERO);
    assert_near(last(&|time| Vec3::Z * 3.0 * time)[0], still[0], 5e-3);

    for push in [vec3(0.0, 0.0, 3.0), vec3(-3.0, 0.0, 0.0), vec3(0.0, 0.0, -20.0)] {
        let [head, hips, left, right] = last(&|time| push * time * time / 2.0);
        let moved = (head - still[0]).with_y(0.0);
        assert!(moved.normalize().dot(push.normalize()) > 0.95, "{push}: {moved}");
        let tilt = (head - hips).angle_between(still[0] - still[1]).to_degrees();
        assert!((2.0..15.0).contains(&tilt), "{push}: {tilt}");
        assert_near(left, still[2], 0.02);
        assert_near(right, still[3], 0.02);
    }
}
