//! The states that `std:locomotion` goes through, and where they leave the character.

use posec::{Engine, Graph, MemoryLoader};
use posec_assets::Terrain;
use posec_tests::walk::{Ground, Player, Walk};
use posec_tests::{Editor, SCRIPT, load_with};

use super::*;

const ROAMER: &str =
    "graph hero(stick: vec3, facing: vec3, jump: trigger) on body { roam(stick, facing, jump) }";

struct Hero(Walk);

impl Hero {
    fn on(terrain: Terrain) -> Self {
        let ground = Ground::default();
        let program = load_with(ground.engine(), &with_library(ROAMER), &[]);
        let program = program.unwrap_or_else(|error| panic!("{error}"));
        assert!(program.warnings().is_empty(), "{:?}", program.warnings());
        let mut hero = Self(Walk::new(&program.graphs()[0], &ground, terrain, 0.0));
        assert_eq!(hero.states(0.2), ["standing"]);
        hero
    }

    fn set(&mut self, input: &str, value: Vec3) -> &mut Self {
        let hero = &mut self.0.hero;
        hero.set(hero.graph().input(input).unwrap(), value.to_array());
        self
    }

    fn jump(&mut self) -> &mut Self {
        let hero = &mut self.0.hero;
        hero.fire(hero.graph().trigger("jump").unwrap(), ());
        self
    }

    /// Plays on, and gives each state that it is in.
    fn states(&mut self, seconds: f32) -> Vec<String> {
        let frame = |_| {
            self.0.step(STEP);
            assert_eq!(self.0.hero.faults().len(), 0);
            self.0.hero.states().find(|it| it.0 == "legs").unwrap().1.to_owned()
        };
        let mut states: Vec<_> = (0..(seconds / STEP).round() as u32).map(frame).collect();
        states.dedup();
        states
    }

    fn position(&self) -> Vec3 {
        self.0.hero.root().position.into()
    }

    /// How far the line between the feet or the shoulders is from facing some way, in degrees.
    fn off(&self, pair: &str, wanted: f32) -> f32 {
        let graph = self.0.hero.graph();
        let [left, right] =
            ["l", "r"].map(|it| self.0.joint(graph.joint(&format!("{pair}_{it}")).unwrap()));
        (left - right).cross(Vec3::Y).angle_between(towards(wanted)).to_degrees()
    }
}

#[test]
fn it_starts_keeps_to_the_stick_and_stops() {
    for facing in [Vec3::ZERO, Vec3::Z] {
        for speed in [1.4, 3.5] {
            let mut hero = Hero::on(Terrain::Flat);
            hero.set("facing", facing).set("stick", Vec3::Z * speed);
            assert_eq!(hero.states(2.0).last_chunk().unwrap(), &["starting", "moving"]);
            let before = hero.position();
            assert_eq!(hero.states(1.0), ["moving"]);
            assert!(hero.position().abs_diff_eq(before + Vec3::Z * speed, 1e-3));

            let before = hero.position();
            let states = hero.set("stick", Vec3::ZERO).states(3.0);
            assert_eq!(states.last_chunk().unwrap(), &["stopping", "standing"]);
            assert_close(hero.position().z - before.z, speed * speed / (2.0 * 3.5), 0.01);
        }
    }
}

#[test]
fn it_pivots_and_then_faces_its_travel_unless_it_strafes() {
    for (facing, faces) in [(Vec3::ZERO, 180.0), (Vec3::Z, 0.0)] {
        let mut hero = Hero::on(Terrain::Flat);
        hero.set("facing", facing).set("stick", Vec3::Z * 3.0).states(2.0);
        let states = hero.set("stick", Vec3::Z * -2.5).states(3.0);
        assert_eq!(states.last_chunk().unwrap(), &["pivoting", "moving"]);
        assert!(hero.off("upperarm", faces) < 25.0, "{}", hero.off("upperarm", faces));
    }
}

#[test]
fn it_rounds_a_corner_without_a_pivot() {
    for (facing, faces) in [(Vec3::ZERO, 90.0), (Vec3::Z, 0.0)] {
        let mut hero = Hero::on(Terrain::Flat);
        hero.set("facing", facing).set("stick", Vec3::Z * 1.4).states(2.0);
        assert_eq!(hero.set("stick", Vec3::X * 1.4).states(2.0), ["moving"]);
        assert_close(root_heading(hero.0.hero.root()), faces, 1.0);
        assert!(hero.off("upperarm", faces) < 35.0, "{}", hero.off("upperarm", faces));
    }
}

#[test]
fn its_feet_stay_through_a_small_turn_and_step_round_in_a_large_one() {
    let mut hero = Hero::on(Terrain::Flat);
    let square = hero.off("foot", 0.0);
    assert_eq!(hero.set("facing", towards(30.0)).states(2.0), ["standing"]);
    assert_close(root_heading(hero.0.hero.root()), 30.0, 0.5);
    assert_close(hero.off("foot", 0.0), square, 2.0);

    assert_eq!(hero.set("facing", towards(100.0)).states(3.0), ["standing"]);
    assert!(hero.off("foot", 100.0) < square + 15.0 && hero.position().length() < 1e-3);
}

#[test]
fn it_jumps_and_lands_standing_or_on_the_run() {
    let flight = ["jump_start", "jump_start_loop", "jump_apex", "fall_loop", "fall_land"];
    let flies = |states: &[String]| {
        let order = states.iter().filter_map(|state| flight.iter().position(|it| it == state));
        order.clone().is_sorted() && order.clone().next() == Some(0) && order.count() >= 4
    };
    let mut hero = Hero::on(Terrain::Flat);
    let mut states = hero.jump().states(0.45);
    assert_close(hero.position().y, 4.5 * 4.5 / (2.0 * 9.81), 0.01);
    states.extend(hero.states(2.0));
    states.dedup();
    assert!(
        flies(&states) && states.ends_with(&["landed".into(), "standing".into()]),
        "{states:?}"
    );
    assert_close(hero.position().y, 0.0, 1e-4);

    hero.set("stick", Vec3::Z * 3.0).states(2.0);
    let states = hero.jump().states(1.5);
    assert!(
        flies(&states) && states.ends_with(&["fall_land".into(), "moving".into()]),
        "{states:?}"
    );
}

#[test]
fn it_climbs_stairs_without_leaving_the_ground() {
    let mut hero = Hero::on(Terrain::Stairs);
    let states = hero.set("stick", Vec3::Z * 1.2).states(2.5);
    assert!(
        states.iter().all(|it| ["standing", "starting", "moving"].contains(&&**it)),
        "{states:?}"
    );
    assert!(hero.position().y > 0.5);
}

#[test]
fn the_back_ends_agree_and_a_saved_state_lacks_nothing() {
    let mut play = Play::new(&with_library(ROAMER));
    for (stick, frames) in [(Vec3::Z * 3.0, 50), (Vec3::NEG_Z, 40), (Vec3::ZERO, 30)] {
        play.set("stick", stick.to_array());
        (0..frames).for_each(|_| _ = play.step(1.0 / 30.0));
    }
    assert_eq!(play.faults(), [""; 0]);
}

#[test]
fn a_baked_file_plays_as_its_script_does() {
    let own = "clip walk = stand_in.\"Stride\" { in_place, planted \"foot_l\": 0s..0.57s }
        layers Own: Gaits { walking = walk }";
    let script = with_library(&format!("{own}\n{}", ROAMER.replace("jump) }", "jump, Own) }")));
    let files = MemoryLoader::new().with(SCRIPT, script);
    let baked = Engine::new().loader(files.clone()).bake(SCRIPT).unwrap();
    let files = files.with("hero.baked", baked);

    let played = |engine: Engine, file: &str| {
        let graph: Graph = engine.loader(files.clone()).load(file).unwrap().graphs()[0].clone();
        let (mut hero, mut pose) = (graph.spawn(), graph.model_pose());
        let mut player = Player::new(1, 3.5);
        (player.strafes, player.jumps) = (true, true);
        let frame = |_| {
            player.play(&mut hero, STEP);
            hero.update(STEP);
            hero.evaluate(&mut pose);
            pose.matrices().to_vec()
        };
        (0..900).map(frame).collect::<Vec<_>>()
    };
    let wanted = played(Engine::new(), SCRIPT);
    assert!(played(Engine::new(), "hero.baked") == wanted);
    // The debugger builds a baked file again, from the scripts that it holds.
    assert!(played(posec::internal::observed(Engine::new()), "hero.baked") == wanted);
}

#[test]
fn it_runs_on_through_an_edit() {
    let mut editor = Editor::new(&with_library(ROAMER));
    editor.set("stick", [0.0f32, 0.0, 3.0]).run(120);
    let before = editor.hero.root().position[2];
    let own =
        "clip jog = stand_in.\"Jog\" { in_place }\nlayers Own: Gaits { running = jog }\ngraph hero";
    editor.edit(&[("graph hero", own), ("jump) }", "jump, Own) }")]).unwrap();
    editor.run(1);
    assert_eq!(editor.hero.states().next(), Some(("legs".into(), "moving")));
    assert_close(editor.hero.root().position[2] - before, 3.0 * STEP, 1e-3);
}
