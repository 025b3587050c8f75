//! Test ground, foot slide and debug drawing, through the binary.

mod support;

use std::f64::consts::TAU;

#[test]
fn ground_carries_a_character_whose_foot_slide_is_reported() {
    let folder = tempfile::tempdir().unwrap();
    let script = r#"asset dummy = "std:mannequin"
        clip walk = "Walk" { root_motion }
        graph placed on dummy { walk |> place_feet("pelvis", ["thigh_l".."foot_l", "thigh_r".."foot_r"]) }
        graph skating on dummy { "Walk" }
        graph drawn on dummy { draw_line(vec3(0), vec3(0, 2, 0), vec3(1, 0, 1))
            "Idle" }"#;
    std::fs::write(folder.path().join("a.pose"), script).unwrap();
    let last = |flags: &str| {
        let (status, output, errors) =
            support::posec(folder.path(), &format!("run a.pose --frames 180 {flags}"));
        assert_eq!(status, 0, "{errors}");
        output.lines().last().unwrap().to_owned()
    };
    let frame: serde_json::Value =
        serde_json::from_str(&last("--ground slope --foot-slide --json")).unwrap();
    let at = |axis: usize| frame["root"]["position"][axis].as_f64().unwrap();
    assert!(
        (at(2) - 4.2).abs() < 0.01 && (at(1) - 3.2 * 25f64.to_radians().tan()).abs() < 0.01,
        "{frame}"
    );
    let foot = &frame["feet"]["foot_r"];
    assert!(
        foot["height"].as_f64().unwrap().abs() < 0.01 && foot["slide"].as_f64().unwrap() < 0.01,
        "{frame}"
    );

    let slide = |flags| last(flags).split(' ').nth(2).unwrap().parse::<f32>().unwrap();
    assert!(slide("--foot-slide=foot_l") < 1.0 && slide("--graph skating --foot-slide") > 80.0);

    support::posec(folder.path(), "render a.pose --graph drawn --cells 1 --size 100 -o a.png");
    let file = std::io::BufReader::new(std::fs::File::open(folder.path().join("a.png")).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    assert!(pixels.chunks(3).filter(|pixel| *pixel == [255, 0, 255]).count() > 70);
}

#[test]
fn a_run_on_any_ground_replays_as_it_ran() {
    let folder = tempfile::tempdir().unwrap();
    let script = r#"asset dummy = "std:mannequin"
        clip walk = "Walk" { root_motion }
        graph placed on dummy {
            output below = trace_ground(root.position + vec3(0, 1, 0.5), 2m).position.y
            walk |> place_feet("pelvis", ["thigh_l".."foot_l", "thigh_r".."foot_r"])
        }"#;
    let placing = |z| {
        format!("fn update(hero, time, dt) {{ hero.set_root(vec3(0, 0, {z}), quat(0, 0, 0, 1)); }}")
    };
    for (name, text) in [
        ("a.pose", script.into()),
        ("on.rhai", placing("1.4 * time")),
        ("still.rhai", placing("2")),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let run = |flags: &str| {
        let (status, output, errors) =
            support::posec(folder.path(), &format!("run a.pose --json {flags}"));
        assert_eq!(status, 0, "{errors}");
        output
    };
    for (index, driver) in ["", " --script on.rhai", " --script still.rhai"].into_iter().enumerate()
    {
        let (live, replay) =
            (format!("--ground stairs --frames 120{driver}"), format!("--replay {index}.take"));
        let recorded = run(&format!("{live} --bones foot_l --record {index}.take"));
        assert!(run(&format!("{replay} --bones foot_l --ground stairs")) == recorded, "{driver}");
        for moving in ["platform", "turntable"] {
            let flags = format!("--ground {moving} --bones foot_l");
            let recorded = run(&format!("{flags} --frames 60{driver} --record {moving}.take"));
            assert!(
                run(&format!("{flags} --replay {moving}.take")) == recorded,
                "{moving}{driver}"
            );
        }
        let logic = run(&format!("{live} --no-pose"));
        for ground in ["", " --ground slope"] {
            assert!(run(&format!("{replay} --no-pose{ground}")) == logic, "{driver}{ground}");
        }
    }
}

#[test]
fn a_moving_floor_carries_the_root_and_is_traced_where_it_is_in_that_frame() {
    let folder = tempfile::tempdir().unwrap();
    let script = r#"asset dummy = "std:mannequin"
        graph idle on dummy {
            let hit = trace_ground(root.position + vec3(0, 1, 0), 2m)
            output below = hit.position.y
            output velocity = hit.velocity
            "Idle"
        }"#;
    // Each walks along Z at 1 m/s: one from its own count, and one from where the root is.
    let counting = "fn update(hero, time, dt) { hero.place(vec3(0, 0, time + dt), 0); }";
    let reading = "fn update(hero, time, dt) {
        let at = hero.root().position;
        hero.set_root(vec3(at.x, 0, at.z + dt), hero.root().rotation);
    }";
    for (name, text) in [("a.pose", script), ("count.rhai", counting), ("read.rhai", reading)] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let check = |flags: &str, field: &str, wanted: &[f64]| {
        let (status, output, errors) =
            support::posec(folder.path(), &format!("run a.pose --json --frames 90 {flags}"));
        assert_eq!(status, 0, "{errors}");
        let last: serde_json::Value = serde_json::from_str(output.lines().last().unwrap()).unwrap();
        let found = last.pointer(field).unwrap();
        for (index, wanted) in wanted.iter().enumerate() {
            let lane = found.get(index).unwrap_or(found).as_f64().unwrap();
            assert!((lane - wanted).abs() < 1e-4, "{flags} {field}: {found}, and not {wanted}");
        }
    };
    let moved = |reach: f64, period: f64| reach / 2.0 * (1.0 - (TAU * 1.5 / period).cos());
    let [x, y, z] = [moved(1.2, 5.0), moved(0.5, 4.0), moved(2.0, 7.0)];
    check("--ground platform", "/root/position", &[x, y, z]);
    check("--ground platform", "/outputs/below", &[y]);
    for scenario in ["count", "read"] {
        let flags = format!("--ground platform --script {scenario}.rhai");
        check(&flags, "/root/position", &[x, y, z + 1.5]);
    }
    let ((sin, cos), spin) = (30f64.to_radians().sin_cos(), 20f64.to_radians());
    check("--ground turntable", "/root/position", &[1.0 - cos, 0.0, sin]);
    check("--ground turntable", "/root/rotation", &[0.0, 15f64.to_radians().sin()]);
    check("--ground turntable", "/outputs/velocity", &[spin * sin, 0.0, spin * cos]);
}
