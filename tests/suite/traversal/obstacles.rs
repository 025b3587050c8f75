//! What `find_obstacle` makes of some boxes.

use glam::{Quat, Vec3, vec3};
use posec::Graph;
use posec_assets::Block;
use posec_tests::load_with;

use super::course::{BOXES, engine};

fn scanner() -> Graph {
    let script = r#"use "std:obstacles"
        asset dummy = "std:mannequin/small"
        graph scan(way = vec3(0, 0, 1)) on dummy {
            output found = find_obstacle(way, 3m)
            rest_pose()
        }"#;
    load_with(engine(), script, &[]).unwrap().graph("scan").unwrap()
}

/// The edge and the normal; and the height, the depth and the floor beyond.
fn scan(graph: &Graph, boxes: &[Block]) -> ([Vec3; 2], [f32; 3]) {
    BOXES.set(boxes.into());
    let mut scanner = graph.spawn();
    scanner.update(1.0 / 60.0);
    let (edge, normal, height, depth, beyond): ([f32; 3], [f32; 3], f32, f32, f32) =
        scanner.get(graph.output("found").unwrap()).unwrap();
    ([edge.into(), normal.into()], [height, depth, beyond])
}

fn block(centre: [f32; 3], size: [f32; 3]) -> Block {
    Block::new(centre.into(), size.into(), 0.0).unwrap()
}

#[test]
fn an_edge_is_found_to_a_millimetre_at_any_slant() {
    let (graph, mut rng) = (scanner(), fastrand::Rng::with_seed(3));
    for _ in 0..200 {
        let [ahead, yaw, height, depth] = [(0.3, 2.5), (-1.1, 2.2), (0.35, 2.2), (0.12, 0.8)]
            .map(|(least, range): (f32, f32)| least + range * rng.f32());
        let ledge = Block::ledge(Vec3::Z * ahead, yaw, height, depth).unwrap();
        let ([edge, normal], sizes) = scan(&graph, &[ledge]);
        assert!(edge.distance(vec3(0.0, height, ahead)) < 0.001, "{ledge:?}: {edge}");
        assert!(
            normal.distance(Quat::from_rotation_y(yaw) * Vec3::NEG_Z) < 0.005,
            "{ledge:?}: {normal}"
        );
        assert!(
            Vec3::from(sizes).distance(vec3(height, depth, 0.0)) < 0.001,
            "{ledge:?}: {sizes:?}"
        );
    }
}

#[test]
fn ceilings_corners_posts_and_stairs_are_told_from_a_plain_ledge() {
    let graph = scanner();
    let wall = block([0.0, 0.5, 1.2], [4.0, 1.0, 0.4]);
    let ceiling = block([0.0, 2.6, 0.0], [9.0, 0.4, 9.0]);
    assert_eq!(scan(&graph, &[wall, ceiling]), scan(&graph, &[wall]));

    let terrace = block([0.0, 0.15, 3.0], [4.0, 0.3, 3.2]);
    assert!((scan(&graph, &[wall, terrace]).1[2] - 0.3).abs() < 1e-4);

    // It makes room for the hand that would be off the end.
    let ([edge, _], _) = scan(&graph, &[block([1.9, 0.5, 1.2], [4.0, 1.0, 0.4])]);
    assert!(edge.distance(vec3(0.35, 1.0, 1.0)) < 0.002, "{edge}");

    let stairs: Vec<_> = (0..8)
        .map(|i| block([0.0, 0.09 + 0.18 * i as f32, 3.0 + 0.28 * i as f32], [4.0, 0.18, 5.0]))
        .collect();
    let post = block([0.0, 0.5, 1.0], [0.3, 1.0, 0.3]);
    let far = block([0.0, 0.5, 3.6], [4.0, 1.0, 0.4]);
    for boxes in [&stairs[..], &[post], &[far], &[]] {
        assert_eq!(scan(&graph, boxes).1[0], 0.0, "{boxes:?}");
    }
}
