//! Placed feet, held to the limits of motion.

use posec::{Graph, Program, internal};
use posec_assets::Terrain;
use posec_assets::judge::{Legs, Measure, Summary};
use posec_tests::walk::{FAR_ALONG, GROUNDS, Ground, Player, Walk, gait};
use posec_tests::{load_with, with_data};

use super::*;

const GAITS: &str = r#"
    clip walk = "Walk" { root_motion }
    clip run = "Run" { root_motion }
    graph placed(runs = false) on body { play(if runs { run } else { walk }) |> place_feet(Root[0], [LeftLeg, RightLeg]) }
    graph plain(runs = false) on body { play(if runs { run } else { walk }) }"#;
const ROAMER: &str = "graph hero(stick: vec3, facing: vec3) on body { roam(stick, facing) }";

fn load_on(ground: &Ground, script: &str) -> Program {
    load_with(ground.engine(), script, &[]).unwrap_or_else(|error| panic!("{error}"))
}

fn multiples(summary: &Summary) -> [(&'static str, f64); 5] {
    let multiple =
        |measure: Measure| summary.tallies[measure as usize].furthest_over.map(|it| it.multiple());
    Measure::ALL.map(|measure| (measure.name(), multiple(measure).unwrap_or(0.0)))
}

/// `most` is a multiple of the limits.
fn assert_gaits(graph: &Graph, ground: &Ground, terrains: &[Terrain], most: f64) {
    for &terrain in terrains {
        for (runs, rate) in
            [false, true].into_iter().flat_map(|runs| [30, 60, 144].map(|it| (runs, it)))
        {
            let summary = gait(graph, ground, terrain, runs, rate);
            let case = format!("{} on {terrain:?} at {rate} Hz, running: {runs}", graph.name());
            assert!(summary.multiple() <= most, "{case}: {:.2?}", multiples(&summary));
        }
    }
}

#[test]
fn the_mannequin_walks_and_runs_within_the_limits_on_every_ground() {
    let ground = Ground::default();
    let program = load_on(&ground, &on_mannequin(GAITS));
    assert_gaits(&program.graphs()[0], &ground, &GROUNDS, 1.0);
    assert!(gait(&program.graphs()[1], &ground, Terrain::Stairs, false, 60).multiple() > 5.0);
}

#[test]
fn a_clean_clip_on_a_level_floor_comes_out_as_it_went_in() {
    let ground = Ground::default();
    let program = load_on(&ground, &on_mannequin(GAITS));
    for runs in [false, true] {
        let mut walks = [0, 1].map(|graph| {
            let graph = &program.graphs()[graph];
            let mut walk = Walk::new(graph, &ground, Terrain::Flat, 0.0);
            walk.hero.set(graph.input("runs").unwrap(), runs);
            walk
        });
        for frame in 0..180 {
            walks.iter_mut().for_each(|walk| _ = walk.step(STEP));
            let gaps = (0..walks[0].pose.matrices().len())
                .map(|it| walks[0].joint(it).distance(walks[1].joint(it)));
            let gap = gaps.fold(0.0, f32::max);
            assert!(gap < 0.006, "{gap} m in frame {frame}, running: {runs}");
        }
    }
}

#[test]
fn a_walk_on_the_spot_is_not_dragged_by_its_locks() {
    let mut play = mannequin(
        r#"graph g(feet = true) on body { "Walk" |> place_feet(Root[0], [LeftLeg, RightLeg], weight: float(feet)) }"#,
    );
    let mut plain = mannequin(r#"graph g on body { "Walk" }"#);
    for _ in 0..120 {
        let [placed, plain] =
            [&mut play, &mut plain].map(|it| it.step(STEP).joint("foot_l").w_axis);
        assert!(placed.distance(plain) < 0.01, "{placed} is not {plain}");
    }
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn real_characters_walk_and_run_within_the_limits() {
    let ground = Ground::default();
    let program = with_data(ground.engine(), include_str!("../../characters/gaits.pose"));
    // A stair is two fifths of the knight's leg, so its foot cannot always reach down to one.
    for (name, most) in
        [("on_quaternius", 1.0), ("on_male", 1.0), ("on_zombie", 1.0), ("on_knight", 1.6)]
    {
        let graph = program.graph(name).unwrap();
        assert_gaits(&graph, &ground, &[Terrain::Flat], 1.0);
        assert_gaits(&graph, &ground, &[Terrain::Slope, Terrain::Stairs], most);
    }
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn creatures_cross_the_stairs_with_no_joint_in_the_ground() {
    let ground = Ground::default();
    for graph in
        with_data(ground.engine(), include_str!("../../characters/creatures.pose")).graphs()
    {
        let lowest = |terrain: Terrain, feet: bool| {
            let mut walk = Walk::new(graph, &ground, terrain, 0.0);
            walk.hero.set(graph.input("feet").unwrap(), feet);
            let mut lowest = vec![f32::MAX; graph.joints().len()];
            while walk.hero.root().position[2] < 11.0 {
                walk.step(STEP);
                for (joint, lowest) in lowest.iter_mut().enumerate() {
                    let at = walk.joint(joint);
                    *lowest = lowest.min(at.y - terrain.height(at.into()));
                }
            }
            lowest
        };
        let (level, placed) = (lowest(Terrain::Flat, false), lowest(Terrain::Stairs, true));
        let hips = Legs::of(internal::inspect(graph).unwrap().0).unwrap().joints[0].index();
        // The joints above the hips are the root's, and go up the ramp with it.
        for (joint, (name, _)) in graph.joints().enumerate().skip(hips) {
            let sunk = level[joint].min(0.0) - placed[joint];
            assert!(sunk < 0.01, "the {}'s {name} is {sunk} m in the ground", graph.name());
        }
    }
}

/// Gives the share of frames that keep to every limit, over half a minute on each ground.
fn roam(graph: &Graph, ground: &Ground, strafes: bool) -> f64 {
    let drive = |(seed, terrain): (u64, Terrain)| {
        let mut walk = Walk::new(graph, ground, terrain, FAR_ALONG);
        let mut player = Player::new(seed, 3.5).strafing(strafes);
        for _ in 0..1800 {
            player.play(&mut walk.hero, STEP);
            walk.step(STEP);
        }
        assert_eq!(walk.hero.faults().len(), 0);
        walk.summary().share_within(walk.summary().over)
    };
    (1..).zip(GROUNDS).map(drive).sum::<f64>() / GROUNDS.len() as f64
}

#[test]
fn under_a_random_stick_the_library_keeps_to_the_limits() {
    let ground = Ground::default();
    let program = load_on(&ground, &with_library(ROAMER));
    let shares = [false, true].map(|strafes| roam(&program.graphs()[0], &ground, strafes));
    assert!(shares[0] > 0.997 && shares[1] > 0.99, "{shares:?}");
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn under_a_random_stick_real_characters_keep_to_the_limits() {
    let ground = Ground::default();
    let program = with_data(ground.engine(), include_str!("../../characters/roamers.pose"));
    for name in ["quaternius", "male"] {
        let share = roam(&program.graph(name).unwrap(), &ground, false);
        assert!(share > 0.99, "{name}: {share}");
    }
}

#[test]
fn a_foot_that_a_stop_leaves_out_of_reach_steps_in() {
    let ground = Ground::default();
    let script = r#"
        clip walk = "Walk" { root_motion }
        graph g(speed = 1.4) on body {
            blend1d(speed, [0: "Idle", 1.4: walk], sync: stride(speed)) |> place_feet(Root[0], [LeftLeg, RightLeg])
        }"#;
    let program = load_on(&ground, &on_mannequin(script));
    let graph = &program.graphs()[0];
    for stop in (60..92u8).step_by(4) {
        let mut walk = Walk::new(graph, &ground, Terrain::Flat, 0.0);
        for frame in 0..stop + 120 {
            let speed = (1.4 - 0.1 * f32::from(frame.max(stop) - stop)).max(0.0);
            walk.hero.set(graph.input("speed").unwrap(), speed);
            walk.step(STEP);
        }
        let gaps: Vec<_> = walk.step(STEP).feet.iter().map(|foot| foot.gap).collect();
        assert!(gaps.iter().all(|gap| gap.abs() < 0.022), "from frame {stop}: {gaps:?}");
    }
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn a_stop_ends_in_the_stance_of_the_character_s_own_idle() {
    let ground = Ground::default();
    let program = with_data(ground.engine(), include_str!("../../characters/roamers.pose"));
    let graph = &program.graph("quaternius").unwrap();
    let stance = |frames: u16| {
        let mut walk = Walk::new(graph, &ground, Terrain::Flat, 0.0);
        for frame in 0..240 {
            let speed = if frame < frames { 1.4f32 } else { 0.0 };
            walk.hero.set(graph.input("stick").unwrap(), [0.0, 0.0, speed]);
            walk.step(STEP);
        }
        let root = Vec3::from(walk.hero.root().position);
        ["DEF-toe.L", "DEF-toe.R"].map(|ball| walk.joint(graph.joint(ball).unwrap()) - root)
    };
    let idle = stance(0);
    assert!((idle[0].z - idle[1].z).abs() > 0.2, "{idle:?}");
    for frames in (60..92).step_by(8) {
        let stopped = stance(frames);
        assert!(
            (0..2).all(|foot| stopped[foot].distance(idle[foot]) < 0.12),
            "{frames}: {stopped:?}"
        );
    }
}

#[test]
fn a_running_jump_jolts_nothing_once_it_has_taken_off() {
    let ground = Ground::default();
    let script = "graph hero(jump: trigger) on body { roam(vec3(0, 0, 4), jump: jump) }";
    let program = load_on(&ground, &with_library(script));
    let graph = &program.graphs()[0];
    let mut walk = Walk::new(graph, &ground, Terrain::Flat, 0.0);
    (0..90).for_each(|_| _ = walk.step(STEP));
    walk.hero.fire(graph.trigger("jump").unwrap(), ());
    let flight = (0..90).map(|_| walk.step(STEP)).filter(|it| it.footing.is_airborne);
    let jolts: Vec<_> =
        flight.map(|it| it.readings[Measure::Jolt as usize].unwrap().multiple()).collect();
    assert!(jolts.len() > 45 && jolts[8..].iter().all(|&jolt| jolt < 1.0), "{jolts:.1?}");
}

#[test]
fn a_whole_turn_on_the_spot_slides_no_foot() {
    let ground = Ground::default();
    let program = load_on(&ground, &with_library(ROAMER));
    let graph = &program.graphs()[0];
    for degrees_a_second in [45f32, -90.0, 180.0] {
        let mut walk = Walk::new(graph, &ground, Terrain::Flat, 0.0);
        for frame in 0..600u16 {
            let turned = (degrees_a_second * f32::from(frame) * STEP).clamp(-360.0, 360.0);
            walk.hero.set(graph.input("facing").unwrap(), towards(turned).to_array());
            walk.step(STEP);
        }
        let slide = walk.summary().tallies[Measure::Slide as usize];
        let worst = slide.worst.unwrap().value;
        assert!(worst < 0.01 && slide.measured > 500, "{degrees_a_second}: {worst}");
    }
}
