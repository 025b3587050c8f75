//! Easings, and the other ways to shape a weight.

use posec_tests::load;

use crate::stick::{ASSET, play};

fn graph(inputs: &str, value: &str) -> String {
    format!("graph g({inputs}) on stick {{\n output y = {value}\n rest_pose() }}\n")
}

#[test]
fn each_shape_matches_its_closed_form_and_is_level_outside() {
    type Shape = fn(f64) -> f64;
    let shapes: [(&str, Shape); 10] = [
        ("smooth(x)", |t| 3.0 * t * t - 2.0 * t.powi(3)),
        ("ease_in(x)", |t| t * t),
        ("ease_out(x)", |t| t * (2.0 - t)),
        ("ease_in_out(x)", |t| if t < 0.5 { 2.0 * t * t } else { 4.0 * t - 2.0 * t * t - 1.0 }),
        ("ease(x, [0: 1, 0.25: 3, 1: 0])", |t| (1.0 + 8.0 * t).min(4.0 - 4.0 * t)),
        ("ease(x, [0.5: 7])", |_| 7.0),
        ("remap(x, 0.25, 0.75)", |t| (2.0 * t - 0.5).clamp(0.0, 1.0)),
        ("remap(x, 1, 0, 10, 30)", |t| 30.0 - 20.0 * t),
        ("remap(x, 0.5, 0.5)", |t| f64::from(t >= 0.5)),
        ("x |> smooth |> ease([0: 1, 1: 0])", |t| 1.0 - 3.0 * t * t + 2.0 * t.powi(3)),
    ];
    for (call, shape) in shapes {
        let mut play = play(&graph("x: float", call));
        for x in (-8..=24).map(|step| step as f32 / 16.0) {
            let found: f32 = play.set("x", x).update(0.0).get("y");
            let expected = shape(x.clamp(0.0, 1.0).into());
            assert!((f64::from(found) - expected).abs() < 1e-5, "{call} at {x} is {found}");
        }
    }
}

#[test]
fn a_curve_whose_keys_go_back_does_not_compile() {
    let error = load(
        &(graph("x: float", "ease(x, [1: 0, 0: 1])")
            + &*ASSET.replace("stick.gltf", "std:mannequin")),
    );
    assert!(error.unwrap_err().to_string().contains("greater than the one before"));
}

#[test]
fn a_weight_rises_and_falls_at_separate_speeds() {
    // After a quarter of a second up from 0, and after as long down from 1.
    for (call, risen, fallen) in [
        ("fade(x, rise: 0.5s, fall: 2s)", 0.5, 0.875),
        ("fade(x * 4, rise: 0s, fall: 0.125s) / 4", 1.0, 0.5),
        ("damp(x, rise: 0.125s, fall: 0.25s)", 0.75, 0.5),
        ("fade(x > 0, rise: 1s, fall: 0.5s) |> smooth", 0.15625, 0.5),
    ] {
        for steps in [1, 15] {
            let mut play = play(&graph("x: float", call));
            play.update(0.0);
            for (x, expected) in [(1.0f32, risen), (0.0, fallen)] {
                play.set("x", x);
                (0..steps).for_each(|_| _ = play.update(0.25 / steps as f32));
                let found: f32 = play.get("y");
                assert!((found - expected).abs() < 1e-5, "{call} is {found}, not {expected}");
                play.update(100.0);
            }
        }
    }
}
