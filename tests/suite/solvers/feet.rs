//! Foot placement, and the feet of a character that a controller moves.

use posec::{Graph, Instance, MemoryLoader};
use posec_assets::mannequin::mannequin as mannequin_asset;
use posec_assets::{Asset, DEFAULT_SIZE_LIMIT, DiskLoader, Slide, Terrain, import};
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
    slide: Slide,
    joints: Vec<posec::Matrix>,
}

impl Walker {
    fn new(graph: &Graph, asset: &Asset, terrain: Terrain) -> Self {
        Self {
            hero: graph.spawn(),
            terrain,
            z: 0.0,
            slide: Slide::new(asset, &[]),
            joints: Vec::new(),
        }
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
        self.joints = pose.matrices().iter().map(|joint| place(joint).to_cols_array_2d()).collect();
        self.slide.observe(&self.joints, self.terrain);
        assert_eq!(self.hero.faults().len(), 0);
    }
}

fn graphs(engine: Engine, script: &str) -> Vec<Graph> {
    let program = engine.loader(MemoryLoader::new().with(SCRIPT, script)).load(SCRIPT);
    program.unwrap_or_else(|error| panic!("{error}")).graphs().to_vec()
}

/// The worst gap between the ground and a foot that its clip has planted, up and down both kinds of ground.
/// The first graph is the plain clip, and the second has its feet placed.
fn worst_gap(asset: &Asset, speed: f32, load: impl Fn(Engine) -> Vec<Graph>) -> f32 {
    let mut worst = 0f32;
    for terrain in [Terrain::Slope, Terrain::Stairs] {
        let graphs = load(on(terrain));
        let mut level = Walker::new(&graphs[0], asset, Terrain::Flat);
        let mut placed = Walker::new(&graphs[1], asset, terrain);
        let (mut planted, mut sunk, mut jerk, mut heights) = (0, 0f32, 0f32, Vec::new());
        let mut stays = [(0, 0f32); 2];
        while placed.z < 21.0 {
            [&mut level, &mut placed].into_iter().for_each(|walker| walker.step(speed));
            for ((animated, foot), stay) in
                level.slide.feet.iter().zip(&placed.slide.feet).zip(&mut stays)
            {
                sunk = sunk.max(-foot.height);
                // As with slide, the frames in which it lands and lifts do not count.
                *stay = if animated.is_planted() { (stay.0 + 1, stay.1) } else { (0, 0.0) };
                if stay.0 > 2 {
                    (planted, worst) = (planted + 1, worst.max(stay.1));
                }
                stay.1 = foot.height.abs();
            }
            heights.push(placed.joints[placed.slide.feet[0].joint.index()][3][1]);
        }
        heights.windows(2).for_each(|pair| jerk = jerk.max((pair[1] - pair[0]).abs()));
        let slide = placed.slide.worst();
        println!(
            "{terrain:?}: gap {worst:.4}, sunk {sunk:.4}, slide {slide:.4}, greatest rise in a frame {jerk:.4}"
        );
        assert!(planted > 150 && sunk < 0.01, "{terrain:?}: {planted} {sunk}");
    }
    worst
}

const PLACED: &str = "
    graph plain(velocity: vec3) on body { walk }
    graph placed(velocity: vec3) on body { walk |> place_feet(hips, [LeftLeg, RightLeg]) }";

#[test]
fn planted_feet_keep_to_slopes_and_stairs() {
    for (clip, speed, options) in
        [("Walk", 1.4, ""), ("Run", 3.5, ""), ("Walk", 1.4, ", share: 20%")]
    {
        let placed = PLACED.replace("RightLeg]", &format!("RightLeg]{options}"));
        let script = format!("{MANNEQUIN}clip walk = \"{clip}\"\n{placed}");
        assert!(
            worst_gap(&mannequin_asset(), speed, |engine| graphs(engine, &script)) < 0.01,
            "{clip}"
        );
    }
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn a_real_character_keeps_to_slopes_and_stairs() {
    let path = data("characters/quaternius_ual/AnimationLibrary_Godot_Standard.gltf");
    let asset = import(&DiskLoader::new(), &path, DEFAULT_SIZE_LIMIT).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let script = format!(
        r#"skeleton body from "{}" {{
            bone hips = "DEF-hips"
            chain LeftLeg = "DEF-thigh.L".."DEF-foot.L"
            chain RightLeg = "DEF-thigh.R".."DEF-foot.R"
        }}
        clip walk = "Walk_Loop"{PLACED}"#,
        path.display()
    );
    std::fs::write(folder.path().join(SCRIPT), script).unwrap();
    let load = |engine: Engine| engine.load(folder.path().join(SCRIPT)).unwrap().graphs().to_vec();
    assert!(worst_gap(&asset, 0.97, load) < 0.01);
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
        assert_near(play.joint(foot).y_axis.truncate(), [sin, cos, 0.0], 1e-3);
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
        let mut walker =
            Walker::new(&graphs(Engine::new(), &script)[graph], &mannequin_asset(), Terrain::Flat);
        (0..200).for_each(|_| walker.step(1.6));
        walker.slide.worst()
    });
    assert!(loose > 0.1 && locked < 0.02, "{loose} {locked}");

    let platform = |(from, _): ([f32; 3], f32)| {
        (true, [from[0], 0.0, from[2]], [0.0f32, 1.0, 0.0], [0.0f32, 0.0, 0.3])
    };
    let script = script.replace("\"Walk\"", "\"Idle\"");
    let graph = &graphs(Engine::new().define("trace_ground", platform), &script)[1];
    let mut rider = Walker::new(graph, &mannequin_asset(), Terrain::Flat);
    let ahead = |rider: &mut Walker| {
        rider.step(0.3);
        rider.joints[rider.slide.feet[0].joint.index()][3][2] - rider.z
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
    let (graphs, asset) = (graphs(Engine::new(), &script), mannequin_asset());
    let [matched, by_time] = [0, 1].map(|graph| {
        let (graph, mut worst) = (&graphs[graph], 0f32);
        for (friction, braking) in [(0.0, 4.0), (1.0, 3.0), (2.0, 2.0), (4.0, 10.0), (8.0, 20.0)] {
            for mut speed in [0.7, 1.4, 2.5, 3.5, 4.5] {
                let mut walker = Walker::new(graph, &asset, Terrain::Flat);
                walker.hero.set::<f32>(graph.input("friction").unwrap(), friction);
                walker.hero.set::<f32>(graph.input("braking").unwrap(), braking);
                for _ in 0..130 {
                    let mean;
                    (speed, mean) = brake(speed, friction, braking);
                    walker.hero.set(graph.input("now").unwrap(), [0.0, 0.0, speed]);
                    walker.step(mean);
                }
                worst = worst.max(walker.slide.worst());
            }
        }
        worst
    });
    println!("In a stop, a foot slides {matched:.4} m when matched, and {by_time:.4} m by time");
    assert!(matched < 0.02 && by_time > 0.1, "{matched} {by_time}");
}

#[test]
fn locked_feet_hardly_slide_from_a_start_to_a_stop_at_any_moment() {
    let page = include_str!("../../../docs/rigs.md");
    let script: String =
        page.split("```pose").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    let graphs = graphs(Engine::new(), &script);
    let (graph, asset) =
        (graphs.iter().find(|graph| graph.name() == "running").unwrap(), mannequin_asset());
    let mut worst = 0f32;
    for (top_speed, release) in
        [2.8, 3.5].into_iter().flat_map(|speed| (0..8).map(move |it| (speed, 100 + 6 * it)))
    {
        let (mut walker, mut speed) = (Walker::new(graph, &asset, Terrain::Flat), 0f32);
        for frame in 0..release + 120 {
            let pushes = (10..release).contains(&frame);
            speed =
                if pushes { (speed + 5.0 * STEP).min(top_speed) } else { brake(speed, 2.0, 3.0).0 };
            walker.hero.set(graph.input("acceleration").unwrap(), [0.0, 0.0, f32::from(pushes)]);
            walker.step(speed);
            assert!(walker.slide.feet.iter().all(|foot| foot.height > -0.01), "{release} {frame}");
        }
        assert!(walker.slide.feet.iter().all(|foot| foot.is_planted()));
        worst = worst.max(walker.slide.worst());
    }
    println!("From a start, through a cycle, to a stop, a locked foot slides {worst:.4} m");
    assert!(worst < 0.02, "{worst}");
}

#[test]
fn a_lock_does_not_drag_the_hips_down_on_a_long_stride() {
    let script = format!(
        r#"{MANNEQUIN}
        graph g(velocity: vec3) on body {{
            "Walk" |> warp_stride(hips, [LeftLeg, RightLeg], 1.5) |> place_feet(hips, [LeftLeg, RightLeg])
        }}"#
    );
    let mut walker =
        Walker::new(&graphs(Engine::new(), &script)[0], &mannequin_asset(), Terrain::Flat);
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
        let asset = import(&DiskLoader::new(), &path, DEFAULT_SIZE_LIMIT).unwrap();
        for terrain in [Terrain::Slope, Terrain::Stairs] {
            let graph = on(terrain).load(folder.path().join(SCRIPT)).unwrap().graphs()[0].clone();
            let mut walker = Walker::new(&graph, &asset, terrain);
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
        let mut walker =
            Walker::new(&graphs(Engine::new(), &script)[0], &mannequin_asset(), Terrain::Flat);
        (0..200).for_each(|_| walker.step(speed));
        assert!(walker.slide.worst() < 0.02, "{speed}: {}", walker.slide.worst());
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
