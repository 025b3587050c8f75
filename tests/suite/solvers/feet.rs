//! Foot placement, and the feet of a character that a controller moves.

use posec::internal::{self, MotionJudge};
use posec::{Graph, Instance, MemoryLoader};
use posec_assets::Terrain;
use posec_assets::judge::Measure;
use posec_tests::{SCRIPT, data};

use super::*;
use crate::stick::{assert_near, at};

const STEP: f32 = 1.0 / 60.0;

fn on(terrain: Terrain) -> Engine {
    Engine::new()
        .define("trace_ground", move |(from, depth): ([f32; 3], f32)| terrain.trace(from, depth))
}

/// A character that is carried along Z, with its feet measured.
struct Walker {
    hero: Instance,
    terrain: Terrain,
    z: f32,
    judge: MotionJudge,
    joints: Vec<posec::Matrix>,
    /// How far each toe has moved in its present stance while it touched the ground, and the most that any has.
    skids: [f32; 2],
    worst_skid: f32,
}

impl Walker {
    fn new(graph: &Graph, terrain: Terrain) -> Self {
        let hero = graph.spawn();
        let judge = MotionJudge::new(&hero).unwrap();
        Self { hero, terrain, z: 0.0, judge, joints: Vec::new(), skids: [0.0; 2], worst_skid: 0.0 }
    }

    /// In metres.
    fn worst(&self, measure: Measure) -> f64 {
        self.judge.summary().tallies[measure as usize].worst.unwrap().value
    }

    fn step(&mut self, speed: f32) {
        self.z += speed * STEP;
        let root = at(0.0, self.terrain.floor([0.0, 0.0, self.z]), self.z);
        let graph = self.hero.graph();
        let mut pose = graph.model_pose();
        self.hero.set_root(root);
        self.hero.set(graph.input("velocity").unwrap(), [0.0, 0.0, speed]);
        self.hero.update(STEP);
        self.hero.evaluate(&mut pose);
        let place =
            |joint| Mat4::from_translation(root.position.into()) * Mat4::from_cols_array_2d(joint);
        let joints = pose.matrices().iter().map(|joint| place(joint).to_cols_array_2d()).collect();
        let before = std::mem::replace(&mut self.joints, joints);
        let verdict = self.judge.observe(&self.hero, &pose, &self.terrain.at(0.0));
        for (skid, foot) in self.skids.iter_mut().zip(&verdict.feet).filter(|_| !before.is_empty())
        {
            let moved = self.joints[foot.toe.index()][3][2] - before[foot.toe.index()][3][2];
            *skid = if foot.is_planted && foot.gap < 0.02 { *skid + moved } else { 0.0 };
            self.worst_skid = self.worst_skid.max(skid.abs());
        }
        assert_eq!(self.hero.faults().len(), 0);
    }
}

fn graphs(engine: Engine, script: &str) -> Vec<Graph> {
    let program =
        internal::inspectable(engine).loader(MemoryLoader::new().with(SCRIPT, script)).load(SCRIPT);
    program.unwrap_or_else(|error| panic!("{error}")).graphs().to_vec()
}

const PLACED: &str = "
    graph plain(velocity: vec3) on body { walk }
    graph placed(velocity: vec3) on body { walk |> place_feet(hips, [LeftLeg, RightLeg]) }";

#[test]
fn legs_that_are_solved_with_the_hips_keep_to_slopes_and_stairs() {
    let placed = PLACED.replace("RightLeg]", "RightLeg], share: 20%");
    let script = format!("{MANNEQUIN}clip walk = \"Walk\"\n{placed}");
    for terrain in [Terrain::Slope, Terrain::Stairs] {
        let mut walker = Walker::new(&graphs(on(terrain), &script)[1], terrain);
        (0..480).for_each(|_| walker.step(1.4));
        let [slide, sink, hover] =
            [Measure::Slide, Measure::Sink, Measure::Hover].map(|it| walker.worst(it));
        assert!(slide < 0.01 && sink < 0.01 && hover < 0.02, "{terrain:?}: {slide} {sink} {hover}");
    }
}

#[test]
fn a_standing_character_tilts_its_soles_and_lowers_its_hips() {
    let script = format!(
        "graph g on body {{ rest_pose() |> place_feet(hips, [LeftLeg, RightLeg]) }}{MANNEQUIN}"
    );
    let mut play = Play::with(on(Terrain::Slope), &script, &[]);
    let hips = position(play.evaluate(), "pelvis");
    // Side on to the slope, with its right foot uphill.
    let root = crate::stick::turned(
        at(0.0, Terrain::Slope.height([0.0, 0.0, 3.0]), 3.0),
        crate::stick::yaw(90.0),
    );
    play.each(|_, instance| instance.set_root(root)).step(STEP);
    let (sin, cos) = 25f32.to_radians().sin_cos();
    for foot in ["foot_l", "foot_r"] {
        assert_near(play.joint(foot).y_axis.truncate(), [sin, cos, 0.0], 0.02);
    }
    let across = position(&play, "thigh_l").x;
    assert_near(position(&play, "pelvis"), hips - Vec3::Y * across * sin / cos, 0.012);
    let before = play.joint("foot_l");
    assert_eq!(play.evaluate().joint("foot_l"), before);
}

#[test]
fn a_lock_stops_a_slide_and_rides_a_platform() {
    let script = format!("{MANNEQUIN}clip walk = \"Walk\"\n{PLACED}");
    let [loose, locked] = [0, 1].map(|graph| {
        let mut walker = Walker::new(&graphs(Engine::new(), &script)[graph], Terrain::Flat);
        (0..200).for_each(|_| walker.step(1.6));
        walker.worst(Measure::Slide)
    });
    assert!(loose > 0.1 && locked < 0.02, "{loose} {locked}");

    let platform = |(from, _): ([f32; 3], f32)| {
        (true, [from[0], 0.0, from[2]], [0.0f32, 1.0, 0.0], [0.0f32, 0.0, 0.3])
    };
    let script = script.replace("\"Walk\"", "\"Idle\"");
    let graph = &graphs(Engine::new().define("trace_ground", platform), &script)[1];
    let mut rider = Walker::new(graph, Terrain::Flat);
    let ahead = |rider: &mut Walker| {
        rider.step(0.3);
        rider.joints[graph.joint("foot_l").unwrap()][3][2] - rider.z
    };
    let first = ahead(&mut rider);
    assert!((0..30).all(|_| (ahead(&mut rider) - first).abs() < 2e-3));
}

/// The controller brakes by `braking + friction * speed`, integrated exactly.
fn brake(speed: f32, friction: f32, braking: f32) -> (f32, f32) {
    const PARTS: u16 = 200;
    let part = STEP / f32::from(PARTS);
    (0..PARTS).fold((speed, 0.0), |(speed, mean), _| {
        let next = (speed - (braking + friction * speed) * part).max(0.0);
        (next, mean + speed.midpoint(next) / f32::from(PARTS))
    })
}

#[test]
fn feet_hardly_slide_in_a_matched_stop() {
    let script = format!(
        r#"{MANNEQUIN}
        clip stop = "RunStop" {{ once, in_place }}
        graph alone(velocity: vec3, now: vec3, friction: float, braking: float) on body {{
            match_distance(stop, predict_stop(now, friction, braking))
        }}
        graph by_time(velocity: vec3, now: vec3, friction: float, braking: float) on body {{ stop }}"#
    );
    let graphs = graphs(Engine::new(), &script);
    let [matched, by_time] = [0, 1].map(|graph| {
        let (graph, mut worst) = (&graphs[graph], 0f64);
        for (friction, braking) in [(0.0, 4.0), (1.0, 3.0), (2.0, 2.0), (4.0, 10.0), (8.0, 20.0)] {
            for mut speed in [0.7, 1.4, 2.5, 3.5, 4.5] {
                let mut walker = Walker::new(graph, Terrain::Flat);
                walker.hero.set::<f32>(graph.input("friction").unwrap(), friction);
                walker.hero.set::<f32>(graph.input("braking").unwrap(), braking);
                for _ in 0..130 {
                    let mean;
                    (speed, mean) = brake(speed, friction, braking);
                    walker.hero.set(graph.input("now").unwrap(), [0.0, 0.0, speed]);
                    walker.step(mean);
                }
                worst = worst.max(walker.worst(Measure::Slide));
            }
        }
        worst
    });
    println!("In a stop, a foot slides {matched:.4} m when matched, and {by_time:.4} m by time");
    assert!(matched < 0.02 && by_time > 0.1, "{matched} {by_time}");
}

#[test]
fn feet_are_held_or_lifted_clear_from_a_start_to_a_stop_at_any_moment() {
    let page = include_str!("../../../docs/rigs.md");
    let script: String =
        page.split("```pose").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    let graphs = graphs(Engine::new(), &script);
    let graph = graphs.iter().find(|graph| graph.name() == "running").unwrap();
    let mut worst = 0f32;
    for (top_speed, release) in
        [2.8, 3.5].into_iter().flat_map(|speed| (0..8).map(move |it| (speed, 100 + 6 * it)))
    {
        let (mut walker, mut speed) = (Walker::new(graph, Terrain::Flat), 0f32);
        for frame in 0..release + 120 {
            let pushes = (10..release).contains(&frame);
            speed =
                if pushes { (speed + 5.0 * STEP).min(top_speed) } else { brake(speed, 2.0, 3.0).0 };
            walker.hero.set(graph.input("acceleration").unwrap(), [0.0, 0.0, f32::from(pushes)]);
            walker.step(speed);
        }
        assert!(walker.worst(Measure::Sink) < 0.01, "{release}");
        worst = worst.max(walker.worst_skid);
    }
    println!("From a start, through a cycle, to a stop, a foot on the ground slides {worst:.4} m");
    assert!(worst < 0.04, "{worst}");
}

#[test]
fn a_lock_does_not_drag_the_hips_down_on_a_long_stride() {
    let script = format!(
        r#"{MANNEQUIN}
        graph g(velocity: vec3) on body {{
            "Walk" |> warp_stride(hips, [LeftLeg, RightLeg], 1.5) |> place_feet(hips, [LeftLeg, RightLeg])
        }}"#
    );
    let mut walker = Walker::new(&graphs(Engine::new(), &script)[0], Terrain::Flat);
    for _ in 0..130 {
        walker.step(2.1);
        assert!(walker.joints[1][3][1] > 0.7, "{:?}", walker.joints[1][3]);
    }
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn short_legs_high_steps_and_four_legs_do_not_flip() {
    for (file, clip, hips, legs) in [
        (
            "kaykit_knight.glb",
            "Walking_A",
            "hips",
            &[("upperleg.l", "foot.l"), ("upperleg.r", "foot.r")][..],
        ),
        (
            "kaykit_knight.glb",
            "Running_A",
            "hips",
            &[("upperleg.l", "foot.l"), ("upperleg.r", "foot.r")],
        ),
        (
            "quaternius_ual/AnimationLibrary_Godot_Standard.gltf",
            "Jog_Fwd_Loop",
            "DEF-hips",
            &[("DEF-thigh.L", "DEF-foot.L"), ("DEF-thigh.R", "DEF-foot.R")],
        ),
        (
            "mesh2motion_fox.glb",
            "Walk",
            "Hips",
            &[
                ("Front_Leg_Upper_L", "Front_Leg_Foot_L"),
                ("Front_Leg_Upper_R", "Front_Leg_Foot_R"),
                ("Back_Leg_Upper_L", "Back_Leg_Foot_L"),
                ("Back_Leg_Upper_R", "Back_Leg_Foot_R"),
            ],
        ),
    ] {
        let (path, folder) = (data("characters").join(file), tempfile::tempdir().unwrap());
        let chains: Vec<_> = legs.iter().map(|(top, foot)| format!("{top:?}..{foot:?}")).collect();
        let script = format!(
            "asset a = \"{}\"
            clip gait = {clip:?} {{ in_place }}
            graph g(velocity: vec3) on a {{
                output speed = gait.distance / gait.duration
                gait |> place_feet({hips:?}, [{}])
            }}",
            path.display(),
            chains.join(", ")
        );
        std::fs::write(folder.path().join(SCRIPT), script).unwrap();
        for terrain in [Terrain::Slope, Terrain::Stairs] {
            let graph = internal::inspectable(on(terrain))
                .load(folder.path().join(SCRIPT))
                .unwrap()
                .graphs()[0]
                .clone();
            let mut walker = Walker::new(&graph, terrain);
            walker.step(0.0);
            let speed = walker.hero.get(graph.output("speed").unwrap()).unwrap();
            let thighs = |walker: &Walker| -> Vec<Quat> {
                let joints = legs.iter().map(|leg| &walker.joints[graph.joint(leg.0).unwrap()]);
                joints.map(|joint| rotation(Mat4::from_cols_array_2d(joint))).collect()
            };
            while walker.z < 21.0 {
                let before = thighs(&walker);
                walker.step(speed);
                let turn = before
                    .into_iter()
                    .zip(thighs(&walker))
                    .map(|(a, b)| turn_between(a, b))
                    .fold(0.0, f32::max);
                assert!(turn < 75.0, "{clip} on {terrain:?} at {}: {turn}", walker.z);
            }
        }
    }
}

#[test]
fn a_warped_stride_matches_another_speed() {
    let script = format!(
        r#"{MANNEQUIN}
        graph g(velocity: vec3) on body {{ "Walk" |> warp_stride(hips, [LeftLeg, RightLeg], velocity.z / 1.4) }}"#
    );
    for speed in [1.1, 1.7] {
        let mut walker = Walker::new(&graphs(Engine::new(), &script)[0], Terrain::Flat);
        (0..200).for_each(|_| walker.step(speed));
        assert!(walker.worst(Measure::Slide) < 0.02, "{speed}: {}", walker.worst(Measure::Slide));
    }
}

#[test]
fn a_warped_orientation_turns_the_legs_and_not_the_chest() {
    let mut play = mannequin(
        r#"graph g(travel: vec3) on body { sample("Walk", 0.1s) |> warp_orientation(hips, Spine, travel, half_life: 0s) }"#,
    );
    let (foot, chest) = (position(play.step(STEP), "foot_l"), rotation(play.joint("spine_03")));
    for (travel, turn) in [([1.0f32, 0.0, 1.0], 45.0), ([0.0; 3], 0.0), ([-1.0, 0.0, -1.0], -90.0)]
    {
        play.set("travel", travel).step(STEP);
        assert_near(position(&play, "foot_l"), crate::stick::yaw(turn) * foot, 1e-4);
        assert!(turn_between(rotation(play.joint("spine_03")), chest) < 0.02);
    }
}
