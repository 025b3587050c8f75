//! The examples' feet, measured as `posec run --motion` does.

use posec::internal::MotionJudge;
use posec::rhai::{Character, Scenario};
use posec::{Engine, Graph, internal};
use posec_assets::Terrain;
use posec_assets::judge::{Measure, Summary};

use super::*;

fn graph(script: &Path) -> Graph {
    let program =
        internal::inspectable(Engine::new()).load(script).unwrap_or_else(|error| panic!("{error}"));
    assert!(program.warnings().is_empty(), "{:?}", program.warnings());
    program.graphs()[0].clone()
}

fn judged(graph: &Graph, scenario: &str, seconds: usize) -> Summary {
    let (hero, mut pose) = (Character::new(graph.spawn()), graph.model_pose());
    let mut scenario = Scenario::new("a.rhai", scenario, &[("hero", &hero)]).unwrap();
    let mut judge = hero.with(|instance| MotionJudge::new(instance)).unwrap();
    for _ in 0..seconds * 60 {
        scenario.update(STEP).unwrap();
        hero.with(|instance| {
            instance.evaluate(&mut pose);
            assert_eq!(instance.faults().next().map(|fault| fault.to_string()), None);
            judge.observe(instance, &pose, &Terrain::Flat.at(0.0));
        });
    }
    judge.summary().clone()
}

fn assert_planted(graph: &Graph, scenarios: impl Iterator<Item = (String, usize)>) {
    let worst = scenarios.map(|(scenario, seconds)| {
        let slide = judged(graph, &scenario, seconds).tallies[Measure::Slide as usize];
        let worst = slide.worst.unwrap().value;
        assert!(worst < 0.02, "{worst} m in {}", scenario.lines().last().unwrap());
        worst
    });
    println!("the worst slide is {:.1} mm", worst.fold(0.0, f64::max) * 1e3);
}

#[test]
fn locomotion_keeps_its_feet_at_any_speed_and_heading() {
    let controller = before("locomotion/locomotion.rhai", "// When");
    let sticks = [0.4, 1.4, 2.5, 3.5, 4.2].into_iter().flat_map(|speed: f32| {
        [0.0, 45.0, 90.0, 150.0, 180.0, 290.0].map(|yaw: f32| {
            let (x, z) = yaw.to_radians().sin_cos();
            format!("after(0.2, || stick = vec3({:.3}, 0, {:.3}));", speed * x, speed * z)
        })
    });
    let then = "after(2.5, || stick = -stick); after(6.0, || stick = vec3(0, 0, 0));";
    let runs = sticks.map(|push| (format!("{controller}{push} {then}"), 8));
    let whole = (text("locomotion/locomotion.rhai"), 38);
    assert_planted(&graph(&example("locomotion/locomotion.pose")), runs.chain([whole]));
}

#[test]
fn the_blend_tree_keeps_its_feet_at_any_speed() {
    let runs = (1..=12).flat_map(|halves| {
        ["", "hero.stamina = 0;", "hero.fists_up = true;"]
            .map(|more| (format!("hero.speed = {halves} * 0.5; {more}"), 4))
    });
    assert_planted(&graph(&example("rpg/rpg.pose")), runs);
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn the_locomotion_plays_on_real_characters() {
    let (_folder, scripts) = super::on_real_characters();
    for script in scripts {
        let (graph, name) = (graph(&script), script.file_stem().unwrap().display());
        let summary = judged(&graph, &text("locomotion/locomotion.rhai"), 38);
        let share = summary.share_within(summary.over);
        assert!(share > 0.97, "{name}: {share}");
    }
}
