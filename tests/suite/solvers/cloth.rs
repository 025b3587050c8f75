//! Chains that are linked into cloth.

use std::f32::consts::TAU;

use glam::vec3;
use posec::{Graph, ModelPose};

use super::*;

/// `gait` is 0 for a walk and 1 for a run. Past that it kicks, to 95° in 0.3 s, and for 3, out to the side.
const BODY: &str = r#"
    clip walk = "Walk" { root_motion }
    clip run = "Run" { root_motion }
    rig kick(time: float, side: angle) {
        let lift = pow(max(sin(5 * time), 0), 2)
        let swing = euler(yaw: side) * euler(pitch: -95deg * lift) * euler(yaw: -side)
        model["thigh_l"].rotation = swing * model["thigh_l"].rotation
        local["calf_l"].rotation = euler(pitch: 70deg * sin(lift * pi)) * local["calf_l"].rotation
    }
    graph g(gait: int) on body {
        keep time = 0s
        time += dt
        match gait {
            0 => play(walk)
            1 => play(run)
            _ => play("Idle") |> kick(time, 45deg * (gait - 2))
        }
    }
"#;
const LEGS: [[&str; 3]; 2] = [["thigh_l", "calf_l", "foot_l"], ["thigh_r", "calf_r", "foot_r"]];
const GAITS: [&str; 4] = ["walk", "run", "kick", "side kick"];

/// A ring of chains, each from the waist down.
struct Skirt {
    asset: String,
    chains: Vec<Vec<String>>,
}

impl Skirt {
    fn of_panels() -> Self {
        let panel = |side| (1..=3).map(|joint| format!("skirt_{side}_{joint}")).collect();
        let chains = ["front", "left", "back", "right"].map(panel).into();
        Self { asset: "std:mannequin/skirt".into(), chains }
    }

    /// Eight chains of five joints, down to the shins, as the text of a file.
    fn long() -> (Self, String) {
        let mut rest = mannequin("graph g on body { rest_pose() }");
        rest.step(0.0);
        let name = |chain, joint| format!("gown_{chain}_{joint}");
        let chains: Vec<Vec<_>> = (0..8).map(|c| (0..5).map(|j| name(c, j)).collect()).collect();
        let mut nodes =
            vec![("root", None, Vec3::ZERO), ("pelvis", Some(0), position(&rest, "pelvis"))];
        for leg in LEGS {
            for (index, bone) in leg.into_iter().enumerate() {
                let parent = if index == 0 { 1 } else { nodes.len() - 1 };
                nodes.push((bone, Some(parent), position(&rest, bone)));
            }
        }
        for (turn, chain) in (0u8..).zip(&chains) {
            let (sin, cos) = (TAU * f32::from(turn) / 8.0).sin_cos();
            for (row, bone) in (0u8..).zip(chain) {
                let (parent, row) = (if row == 0 { 1 } else { nodes.len() - 1 }, f32::from(row));
                let radii = vec3(0.2, 0.0, 0.14) + 0.035 * row;
                let place = vec3(sin * radii.x, 1.0 - 0.18 * row, cos * radii.z);
                nodes.push((bone, Some(parent), place));
            }
        }
        let local = nodes.iter().map(|&(name, parent, place)| {
            let Vec3 { x, y, z } = place - parent.map_or(Vec3::ZERO, |it| nodes[it].2);
            (name, parent, at(x, y, z))
        });
        let file = gltf(&local.collect::<Vec<_>>(), &[]);
        (Self { asset: "gown.gltf".into(), chains }, file)
    }

    fn written(&self) -> Vec<String> {
        self.chains.iter().map(|it| format!("{:?}..{:?}", it[0], it[it.len() - 1])).collect()
    }

    fn linked(&self, end: &str) -> String {
        let legs = format!(r#"["thigh_l".."{end}_l": 9cm, "thigh_r".."{end}_r": 9cm]"#);
        format!("spring_cloth([{}], {legs}, closed: true)", self.written().join(", "))
    }

    /// For each gait, how deep a leg gets into the sheet between the chains, and the worst change of a joint's move in a frame.
    fn measure(&self, rig: &str, file: &str, rate: u16) -> [(f32, f32); 4] {
        let script = format!(
            "{BODY}{MANNEQUIN}\nasset cloth = {:?}\nrig swing() {{ {rig} }}
            graph skirt(body: Pose) on cloth {{ body |> swing() }}",
            self.asset
        );
        let program =
            posec_tests::load_with(Engine::new(), &script, &[("gown.gltf", file)]).unwrap();
        [0, 1, 2, 3].map(|gait| {
            let [body, skirt] = ["g", "skirt"].map(|name| program.graph(name).unwrap());
            let (mut hero, mut pose) = (body.spawn(), body.model_pose());
            let piece = hero.wear(&skirt).unwrap();
            hero.set(body.input("gait").unwrap(), gait);
            let place = |graph: &Graph, pose: &ModelPose, name: &str| {
                Vec3::from_slice(&pose.matrices()[graph.joint(name).unwrap()][3])
            };
            let frame = |_| {
                hero.update(1.0 / f32::from(rate));
                hero.evaluate(&mut pose);
                let on_skirt = |name: &String| place(&skirt, hero.piece_pose(piece).unwrap(), name);
                let sheet = self.chains.iter().map(|it| it.iter().map(on_skirt).collect());
                (
                    sheet.collect::<Vec<Vec<_>>>(),
                    LEGS.map(|it| it.map(|it| place(&body, &pose, it))),
                )
            };
            let frames: Vec<_> = (0..3 * rate).map(frame).collect();
            assert_eq!(hero.faults().len(), 0);
            let depth = frames.iter().map(|(sheet, legs)| depth(sheet, legs)).fold(0.0, f32::max);
            let jolts = frames[usize::from(rate / 2)..].windows(3).flat_map(|it| {
                let [a, b, c] = [0, 1, 2].map(|frame| it[frame].0.concat());
                (0..a.len()).map(move |joint| (a[joint] + c[joint] - 2.0 * b[joint]).length())
            });
            (depth, jolts.fold(0.0, f32::max))
        })
    }
}

/// How far the mannequin's legs, as tapering rods, reach into the sheet. The top of the thigh is part of the hips.
fn depth(sheet: &[Vec<Vec3>], legs: &[[Vec3; 3]; 2]) -> f32 {
    let mut deepest = 0f32;
    let rods = legs.iter().flat_map(|&[hip, knee, ankle]| {
        [(hip.lerp(knee, 0.35), knee, 0.08, 0.05), (knee, ankle, 0.055, 0.035)]
    });
    for (from, to, wide, narrow) in rods {
        for (chain, next) in sheet.iter().zip(sheet.iter().cycle().skip(1)) {
            for (a, b) in chain.windows(2).zip(next.windows(2)) {
                for sample in 0..121u8 {
                    let (down, across) =
                        (f32::from(sample / 11) / 10.0, f32::from(sample % 11) / 10.0);
                    let point = a[0].lerp(a[1], down).lerp(b[0].lerp(b[1], down), across);
                    let along = (point - from).dot(to - from) / from.distance_squared(to);
                    if (0.0..=1.1).contains(&along) {
                        let gap = point.distance(from.lerp(to, along.min(1.0)));
                        deepest = deepest.max(wide + (narrow - wide) * along - gap);
                    }
                }
            }
        }
    }
    deepest
}

fn show(what: &str, found: [(f32, f32); 4]) {
    for (gait, (depth, jolt)) in GAITS.iter().zip(found) {
        println!("{what}, {gait}: {:.1} cm deep, jolts {:.1} cm", depth * 100.0, jolt * 100.0);
    }
}

#[test]
fn a_leg_passes_between_loose_panels_and_not_between_linked_ones() {
    let skirt = Skirt::of_panels();
    let capsules = r#"capsules: ["thigh_l".."calf_l": 14cm, "thigh_r".."calf_r": 14cm]"#;
    let loose = skirt.written().into_iter().map(|it| format!("spring_chain({it}, {capsules})\n"));
    let found = skirt.measure(&loose.collect::<String>(), "", 60);
    show("loose panels", found);
    assert!(found.iter().all(|it| it.0 > 0.06));
    for rate in [30, 60, 144] {
        let found = skirt.measure(&skirt.linked("calf"), "", rate);
        show(&format!("linked panels at {rate} Hz"), found);
        assert!(found.iter().all(|it| it.0 < 0.03 && (rate < 60 || it.1 < 0.07)));
    }
}

#[test]
fn a_long_skirt_stays_outside_the_knees_and_the_shins() {
    let (skirt, file) = Skirt::long();
    let found = skirt.measure(&skirt.linked("foot"), &file, 60);
    show("long skirt", found);
    assert!(found.iter().all(|it| it.0 < 0.03));
}

#[test]
fn a_link_pulls_as_a_spring_does() {
    // Two rods of 1 m hang 20 cm apart. A ball holds the second 5 cm further off, and that draws the first after it.
    let script = r#"asset pair = "pair.gltf"
        skeleton body from pair { socket ball = "top" + transform(vec3(0.15, -1, 0)) }
        graph g on body {
            rest_pose() |> spring_cloth(["a0".."a1", "b0".."b1"], link_stiffness: 2, stiffness: 1, gravity: vec3(0), spheres: [ball: 10cm])
        }"#;
    let (origin, down) = (Transform::IDENTITY, at(0.0, -1.0, 0.0));
    let nodes = [
        ("top", None, origin),
        ("a0", Some(0), origin),
        ("a1", Some(1), down),
        ("b0", Some(0), at(0.2, 0.0, 0.0)),
        ("b1", Some(3), down),
    ];
    let mut play = Play::with(Engine::new(), script, &[("pair.gltf", &gltf(&nodes, &[]))]);
    (0..30).for_each(|_| _ = play.step(0.2));
    // The link moves two equal masses, so it pulls each with half of its frequency squared: 2, against the rod's own 1.
    let [first, second] = ["a1", "b1"].map(|name| position(&play, name).x);
    assert!(
        (second - 0.25).abs() < 1e-3 && (first - 0.05 * 2.0 / 3.0).abs() < 1e-3,
        "{first} {second}"
    );
}
