//! Levels of detail, and weight profiles.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use posec::{Engine, Graph, Loader, MemoryLoader, Recording, Transform, internal};
use posec_tests::{Play, load, load_with};

const BODY: &str = r#"skeleton body from "std:mannequin" {
        mask fingers = [BELOW]
        lod 1 drops fingers
        lod 3 drops ["lowerarm_l"]
    }
    clip nod = "Run" { additive from 0s }
"#;

fn body() -> String {
    let fingers = ["thumb", "index", "middle", "ring", "pinky"]
        .map(|it| format!("\"{it}_01_l\".., \"{it}_01_r\".."));
    BODY.replace("BELOW", &fingers.join(", "))
}

fn locals(graph: &Graph, lod: u8) -> Vec<Transform> {
    let (mut instance, mut pose) = (graph.spawn(), graph.local_pose());
    instance.set_lod(lod);
    instance.update(0.3);
    instance.evaluate(&mut pose);
    assert_eq!(instance.faults().len(), 0);
    pose.transforms().to_vec()
}

#[test]
fn dropped_joints_and_all_below_them_rest_and_the_others_are_as_they_were() {
    let poses = [
        r#"play("Run")"#,
        r#"blend("Run", "Aim", 0.4) |> layer("Walk", mask: "spine_02"..) |> add(nod) |> inertialize() |> aim("head", vec3(1))"#,
        r#"layer(blend("Run", "Aim", 0.4) |> aim("head", vec3(1)), blend("Aim", "Walk", 0.3), weight: 0.5) |> add(blend(nod, nod, 0.5))"#,
    ];
    let near = |a: &Transform, b: &Transform| {
        let parts = |it: &Transform| [&it.position[..], &it.rotation].concat();
        parts(a).iter().zip(parts(b)).all(|(a, b)| (a - b).abs() < 1e-5)
    };
    for pose in poses {
        let graph = load(&format!("{}graph hero on body {{ {pose} }}", body())).unwrap().graphs()
            [0]
        .clone();
        let (whole, rest) = (locals(&graph, 0), graph.local_pose());
        let (hands, arm) = (
            ["hand_l", "hand_r"].map(|it| graph.joint(it).unwrap()),
            graph.joint("lowerarm_l").unwrap(),
        );
        let parents: Vec<_> = graph.joints().map(|joint| joint.1).collect();
        for lod in [1, 2, 3, 200] {
            let mut stilled = 0;
            for (joint, found) in locals(&graph, lod).iter().enumerate() {
                let lineage = || std::iter::successors(Some(joint), |&it| parents[it]);
                let is_dropped = lineage().skip(1).any(|it| hands.contains(&it))
                    || lod >= 3 && lineage().any(|it| it == arm);
                assert!(
                    near(found, if is_dropped { &rest.transforms()[joint] } else { &whole[joint] }),
                    "{joint} at {lod}: {pose}"
                );
                stilled += usize::from(!near(found, &whole[joint]));
            }
            assert!(stilled > 10);
        }
    }
}

#[test]
fn a_graph_and_its_rigs_read_the_level() {
    let mut play = Play::new(
        r#"asset dummy = "std:mannequin"
        rig lift() { local["root"].position.y = lod + 1 }
        graph hero on dummy { rest_pose() |> lift(weight: if lod < 2 { 1 } else { 0 }) }"#,
    );
    for (lod, height) in [(0, 1.0), (1, 2.0), (2, 0.0)] {
        assert_eq!(play.each(|_, it| it.set_lod(lod)).step(0.1).joint("root").w_axis.y, height);
    }
}

#[test]
fn the_level_is_saved_and_recorded_but_is_not_in_the_checksum() {
    let graph = load("asset dummy = \"std:mannequin\"\ngraph hero on dummy { \"Run\" }")
        .unwrap()
        .graphs()[0]
        .clone();
    let ([mut hero, mut plain, mut twin], mut recording) =
        ([(); 3].map(|()| graph.spawn()), Recording::new());
    for lod in [0, 3] {
        hero.set_lod(lod);
        recording.update(&mut hero, 0.1);
        plain.update(recording.cue(recording.len() - 1, &mut twin).unwrap());
    }
    assert_eq!((twin.lod(), hero.checksum()), (3, plain.checksum()));
    plain.restore_bytes(&hero.to_bytes()).unwrap();
    assert_eq!(plain.lod(), 3);
}

const DRESSED: &str = r#"asset dummy = "std:mannequin"
    asset cloth = "std:mannequin/skirt" { weights on_legs = "std:mannequin/skirt_on_legs" when_copying }
    platform mobile { weights on_legs }
    graph hero on dummy { "Run" }
    graph skirt(body: Pose) on cloth { body }
    assembly dressed = hero { part skirt }"#;

#[test]
fn a_profile_is_switched_to_when_a_part_only_copies_or_replaces_the_default() {
    let program = load(DRESSED).unwrap();
    let (mut dressed, skin) =
        (program.assembly("dressed").unwrap(), program.graph("skirt").unwrap().skin());
    let skirt = dressed.pieces().last().unwrap().0;
    assert_eq!(dressed.profile(skirt), None);
    dressed.copy_only(skirt, true);
    assert_eq!(dressed.profile(skirt), Some("on_legs"));

    let [own, on_legs] = [None, Some("on_legs")].map(|profile| skin.weights(0, profile).unwrap());
    assert!(own.meshes().ne(on_legs.meshes()));
    assert!(
        on_legs
            .meshes()
            .flat_map(|mesh| mesh.2)
            .all(|weights| (weights.iter().sum::<f32>() - 1.0).abs() < 1e-6)
    );
    let mobile = load_with(Engine::new().platform("mobile"), DRESSED, &[])
        .unwrap()
        .graph("skirt")
        .unwrap()
        .skin();
    assert!(mobile.weights(5, None).unwrap().meshes().eq(on_legs.meshes()));
    assert_eq!(
        skin.weights(0, Some("on_leg")).unwrap_err().to_string(),
        "`cloth` has no weights named `on_leg`; did you mean `on_legs`?"
    );
}

#[test]
fn weights_are_read_on_demand_shared_while_held_and_then_freed() {
    struct Counting(MemoryLoader, Arc<AtomicUsize>);
    impl Loader for Counting {
        fn read(&self, path: &Path, limit: u64) -> std::io::Result<Vec<u8>> {
            self.1.fetch_add(usize::from(path.ends_with("other.gltf")), Ordering::Relaxed);
            self.0.read(path, limit)
        }
    }
    let triangle = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"name": "a", "mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5121, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 9}], "buffers": [{"byteLength": 9, "uri": "data:;base64,AAAAAQAAAAEA"}]}"#;
    let script = "asset a = \"own.gltf\" { weights other = \"other.gltf\" }\ngraph still on a { rest_pose() }";
    let (files, reads) = (
        MemoryLoader::new().with("a.pose", script).with("own.gltf", triangle),
        Arc::new(AtomicUsize::new(0)),
    );
    let program = Engine::new()
        .loader(Counting(files.with("other.gltf", triangle), reads.clone()))
        .load("a.pose")
        .unwrap();
    let (skin, reads) = (program.graphs()[0].skin(), || reads.load(Ordering::Relaxed));
    assert_eq!(reads(), 0);
    let held = [(); 2].map(|()| skin.weights(0, Some("other")).unwrap());
    assert_eq!(reads(), 1);
    drop(held);
    assert_eq!((skin.weights(0, Some("other")).unwrap().meshes().len(), reads()), (1, 2));
}

#[test]
fn files_that_do_not_fit_are_named_with_the_cause() {
    let script = r#"asset cloth = "std:mannequin/skirt" {
    lod "std:mannequin/cape", "gone.glb", "std:mannequin/base"
    weights a = "std:mannequin/legs"
}
asset legs = "std:mannequin" {
    lod "std:mannequin/large"
    weights b = "std:mannequin/small"
}
asset large = "std:mannequin/large" {
    lod "std:mannequin"
    weights c = "std:mannequin/large"
}
graph skirt on cloth { rest_pose() }"#;
    let found = internal::misfit_skins(&load(script).unwrap());
    insta::assert_snapshot!(found.iter().map(|it| format!("{it}\n\n")).collect::<String>());
}
