//! Motion matching that keeps to a stick, or to a capsule.

use glam::{Vec3Swizzles, vec3};
use posec::internal::{self, MotionJudge};
use posec_assets::Terrain;
use posec_assets::judge::Measure;

use super::*;

const GAITS: &str = r#"
    asset dummy = "std:mannequin"
    clip run = "Run" { root_motion }
    database gaits from "Idle", "Walk", run
"#;

fn play(inputs: &str, body: &str) -> Play {
    Play::new(&format!("graph g({inputs}) on dummy {{ {body} }}{GAITS}"))
}

fn yaw_of(transform: Transform) -> f32 {
    let way = Quat::from_array(transform.rotation) * Vec3::Z;
    way.x.atan2(way.z)
}

fn velocity(motion: Transform) -> Vec3 {
    Vec3::from(motion.position) / STEP
}

#[test]
fn it_keeps_to_the_stick_s_speed_as_far_as_it_may_bend() {
    // `Walk` goes at 1.4 m/s and `Run` at 3.5.
    for (stick, bend, expected) in [
        (1.2f32, "Bending()", 1.2),
        (3.0, "Bending()", 3.0),
        (4.0, "Bending()", 4.0),
        (6.0, "Bending()", 3.5 * 1.25 * 1.1),
        (6.0, "Bending(rate: 10%, stride: 0%)", 3.5 * 1.1),
        (4.0, "no_bending", 3.5),
    ] {
        let body = format!("match_motion(gaits, predict_trajectory(stick), bend: {bend})");
        let mut play = play("stick: vec3", &body);
        play.update(STEP).set("stick", [0.0, 0.0, stick]);
        let speeds: Vec<_> =
            (0..240).map(|_| velocity(play.update(STEP).root_motion()).z).collect();
        let is_steady = speeds[150..].iter().all(|speed| (speed / expected - 1.0).abs() < 0.01);
        assert!(is_steady, "{stick} with {bend}: {speeds:?}");
    }
}

#[test]
fn it_steers_to_the_stick_by_no_more_than_its_limit_and_not_on_the_spot() {
    let body = "match_motion(gaits, predict_trajectory(stick, facing))";
    let mut play = play("stick: vec3, facing: vec3", body);
    let way = vec3(60f32.to_radians().sin(), 0.0, 0.5);
    play.set("facing", way.to_array());
    (0..60).for_each(|_| _ = play.update(STEP));
    assert!(yaw_of(play.root()).abs() < 1e-4);

    play.set("stick", (way * 1.4).to_array());
    let turns: Vec<_> = (0..240).map(|_| yaw_of(play.update(STEP).root_motion()) / STEP).collect();
    let fastest = 40f32.to_radians() * 1.4 * 1.25;
    assert!(turns.iter().all(|turn| turn.abs() < fastest), "{turns:?}");
    assert!(turns.windows(2).all(|it| (it[1] - it[0]).abs() < 0.2 * fastest), "{turns:?}");
    assert!((yaw_of(play.root()).to_degrees() - 60.0).abs() < 0.5);
}

#[test]
fn it_stays_near_a_capsule_without_a_jerk_and_closes_on_it() {
    let body = "let trajectory = predict_trajectory(capsule, velocity, stick)
        match_motion(gaits, trajectory) |> follow_capsule(capsule, within: 20cm, turn: 45deg)";
    let mut play = play("capsule: transform, velocity: vec3, stick: vec3", body);
    let (mut place, mut going, mut facing) = (Vec3::ZERO, Vec3::ZERO, Quat::IDENTITY);
    let (mut path, mut furthest, mut hardest) = (Vec::new(), 0f32, 0f32);
    for stick in [vec3(0.0, 0.0, 3.5), vec3(1.0, 0.0, -3.0), vec3(1.3, 0.0, 0.0)] {
        for _ in 0..300 {
            let share = 1.0 - (-STEP / 0.15).exp2();
            hardest = hardest.max(stick.distance(going) * share / STEP);
            going = going.lerp(stick, share);
            facing = facing.slerp(Quat::from_rotation_y(stick.x.atan2(stick.z)), share);
            place += going * STEP;
            let capsule = Transform {
                position: place.into(),
                rotation: facing.into(),
                ..Transform::IDENTITY
            };
            play.set("capsule", capsule)
                .set("velocity", going.to_array())
                .set("stick", stick.to_array());
            let root = play.update(STEP).root();
            assert!(Quat::from_array(root.rotation).angle_between(facing).to_degrees() < 45.1);
            furthest = furthest.max(place.distance(root.position.into()));
            path.push(Vec3::from(root.position));
        }
        assert!(place.distance(play.root().position.into()) < 0.02, "{stick}");
    }
    assert!(furthest > 0.15 && furthest < 0.2001, "{furthest}");
    let change =
        |it: &[Vec3]| (it[2].distance(it[1]) - it[1].distance(it[0])).abs() / (STEP * STEP);
    let worst = path.windows(3).map(change).fold(0.0, f32::max);
    assert!(worst < hardest, "{worst} m/s², where the capsule has {hardest}");
}

#[test]
fn the_graph_is_told_which_clip_won_and_where_it_is() {
    let body = r#"let found = find_motion(gaits, predict_trajectory(stick))
        output runs = is_matched(found, run)
        output idles = is_matched(found, "Idle")
        output jumped = found.jumped
        output end = found.end
        output rate = found.rate
        play_motion(found)"#;
    let mut play = play("stick: vec3", body);
    assert!(!play.update(STEP).get::<bool>("runs") && play.get::<bool>("idles"));
    play.set("stick", [0f32, 0.0, 4.0]);
    assert!(play.update(STEP).get::<bool>("jumped"));
    (0..120).for_each(|_| _ = play.step(STEP));
    assert!(play.get::<bool>("runs") && !play.get::<bool>("jumped"));
    assert!((play.get::<f32>("rate") - 4.0 / 3.5).abs() < 0.01);
    let mut still = self::play("time: float", "sample(run, time)");
    still.set("time", play.get::<f32>("end")).step(0.0);
    assert!(still.joint("foot_l").abs_diff_eq(play.joint("foot_l"), 1e-4));
}

#[test]
fn an_inertial_fade_into_it_blends_the_root_s_speed() {
    let body = r#"if go over 0.25s inertial { match_motion(gaits, predict_trajectory(vec3(0, 0, 3.5))) } else { play("Idle") }"#;
    let mut play = play("go = false", body);
    play.update(0.1).set("go", true);
    for frame in 0..20u8 {
        let gone = ((f32::from(frame) + 0.5) / 15.0).min(1.0);
        let speed = velocity(play.update(STEP).root_motion()).z;
        assert!((speed - 3.5 * gone * gone * (3.0 - 2.0 * gone)).abs() < 0.05, "{frame}: {speed}");
    }
}

fn captures() -> Program {
    with_data(internal::inspectable(Engine::new()), include_str!("../../characters/steered.pose"))
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn on_real_captures_it_holds_a_steady_stick() {
    let graph = captures().graph("mannequin").unwrap();
    for (stick, within) in [(1f32, 0.1), (1.4, 0.1), (2.2, 0.25), (3.0, 0.15), (4.0, 0.1)] {
        let mut hero = graph.spawn();
        hero.set(graph.input("steady").unwrap(), stick);
        let path: Vec<_> = (0..1800)
            .map(|_| {
                hero.update(STEP);
                Vec3::from(hero.root().position).xz()
            })
            .collect();
        // A capture's root surges with each step, as the actor's hips did, so this is over half a second.
        let speeds = path[180..].windows(31).map(|it| (it[30].y - it[0].y) * 2.0);
        let (least, most) = speeds.fold((f32::MAX, 0f32), |all, it| (all.0.min(it), all.1.max(it)));
        let end = path[1799];
        println!(
            "{stick} m/s: {least:.2} to {most:.2}, and {:.2}° off course",
            end.x.atan2(end.y).to_degrees()
        );
        assert!(least > stick * (1.0 - within) && most < stick * (1.0 + within));
        assert!(end.x.abs() < 0.05 * end.y);
    }
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn under_ten_minutes_of_a_random_stick_it_adds_no_jolts_and_little_slide() {
    let program = captures();
    for name in ["mannequin", "quaternius", "male", "knight"] {
        let mut hero = Actor::new(&program, name);
        hero.instance.set(hero.graph.input("feet").unwrap(), false);
        let (mut judge, mut slides) = (MotionJudge::new(&hero.instance).unwrap(), Vec::new());
        for _ in 0..36_000 {
            hero.step(STEP);
            let verdict = judge.observe(&hero.instance, &hero.pose, &Terrain::Flat.at(0.0));
            slides.push(verdict.readings[Measure::Slide as usize].map_or(0.0, |it| it.value));
        }
        slides.sort_by(f64::total_cmp);
        let (summary, slide) = (judge.summary(), slides[35_640]);
        let jolts = summary.tallies[Measure::Jolt as usize];
        let worst = jolts.furthest_over.unwrap().multiple();
        println!(
            "{name}: {} frames jolt, by at worst {worst:.2} times the limit; 99% slide under {:.1} cm, and all under {:.1}",
            jolts.over,
            slide * 100.0,
            slides[35_999] * 100.0
        );
        assert!(summary.share_within(jolts.over) > 0.999 && worst < 2.0 && slide < 0.18);
    }
}
