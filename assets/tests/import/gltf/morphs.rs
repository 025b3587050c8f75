//! Morph targets, and the channels of their weights.

use glam::Vec3;
use serde_json::json;

use super::document::{Document, bytes};
use crate::support::{curve, gap, skinned};

/// The character's triangle with two targets. The first, which is sparse, pushes its top along Z.
fn face() -> Document {
    let mut doc = Document::character();
    let indices = json!({"bufferView": doc.view(&[2]), "componentType": 5121});
    let values = json!({"bufferView": doc.view(&bytes(&[0.0, 0.0, 1.0]))});
    let sparse = json!({"count": 1, "indices": indices, "values": values});
    let nod = json!({"type": "VEC3", "componentType": 5126, "count": 3, "sparse": sparse});
    let targets = json!([
        {"POSITION": doc.push("accessors", nod)},
        {"POSITION": doc.floats("VEC3", &[[4.0, 0.0, 0.0]; 3].concat())},
    ]);
    doc.with("/meshes/0/primitives/0/targets", targets)
        .with("/meshes/0/extras", json!({"targetNames": ["Nod", "Shift"]}))
        .with("/meshes/0/weights", json!([0, 0.25]))
}

#[test]
fn weights_become_a_curve_for_each_morph() {
    let mut doc = face();
    doc.channel(2, "weights", "LINEAR", &[0.0, 2.0], &[0.5, 1.0, 1.0, 0.0]);
    let asset = doc.import();
    let clip = &asset.clips[0];
    assert_eq!(
        [curve(clip, "Nod", 1.0), curve(clip, "Shift", 1.0), clip.duration],
        [0.75, 0.5, 2.0]
    );
    let expected = [Vec3::new(4.0, 0.0, 0.0), Vec3::new(5.0, 0.0, 0.0), Vec3::new(4.0, 1.0, 0.5)];
    assert!(gap(&skinned(&asset, clip, 0.0), &expected) < 1e-6);
}

#[test]
fn cubic_weights_have_their_tangents_in_blocks() {
    let mut doc = face();
    let keys = [9., 9., 0., 1., 4., 0., 0., 8., 0., 1., 9., 9.];
    doc.channel(2, "weights", "CUBICSPLINE", &[0.0, 1.0], &keys);
    // Halfway, a Hermite curve is the mean plus an eighth of (out - in).
    assert_eq!(["Nod", "Shift"].map(|name| curve(&doc.import().clips[0], name, 0.5)), [0.5, 0.0]);
}

#[test]
fn a_pointer_may_drive_one_weight() {
    let mut doc = face();
    doc.channel(2, "weights", "STEP", &[0.0], &[0.75]);
    let pointer = json!({"KHR_animation_pointer": {"pointer": "/nodes/2/weights/1"}});
    let target = json!({"path": "pointer", "extensions": pointer});
    let asset = doc.with("/animations/0/channels/1/target", target).import();
    assert_eq!((asset.clips[0].curves.len(), curve(&asset.clips[0], "Shift", 0.0)), (1, 0.75));
}

#[test]
fn a_morph_rests_as_its_node_or_its_mesh_says_and_turns_flat_faces() {
    let morphs = face().import().meshes.remove(0).morphs;
    assert_eq!([morphs[0].rest, morphs[1].rest], [0.0, 0.25]);
    let tilted = Vec3::Z + Vec3::from(morphs[0].moves[0].2);
    assert!(tilted.abs_diff_eq(Vec3::new(0.0, -1.0, 1.0).normalize(), 1e-6));

    let doc = face().with("/nodes/2/weights", json!([1, 0]));
    let smooth = doc.with("/meshes/0/primitives/0/attributes/NORMAL", json!(2)).import();
    let nod = &smooth.meshes[0].morphs[0];
    assert_eq!((nod.rest, &nod.moves[..]), (1.0, &[(2, [0.0, 0.0, 1.0], [0.0; 3])][..]));
}

#[test]
fn missing_names_are_made_up_and_namesakes_share_a_curve_only_if_their_keys_agree() {
    for order in [[2, 3], [3, 2]] {
        let mut doc = face().with("/meshes/0/extras", json!("a note"));
        let twin = doc.push("nodes", json!({"mesh": 0}));
        let mut doc = doc.with("/scenes", json!([{"nodes": [0, 2, twin]}]));
        for node in order {
            let weights = if node == 2 { [1.0, 0.5] } else { [0.0, 0.5] };
            doc.channel(node, "weights", "STEP", &[0.0], &weights);
        }
        let asset = doc.import();
        let played = |mesh: &posec_assets::Mesh| {
            Vec::from_iter(mesh.morphs.iter().map(|morph| curve(&asset.clips[0], &morph.name, 0.0)))
        };
        assert_eq!(Vec::from_iter(asset.meshes.iter().map(played)), [[1.0, 0.5], [0.0, 0.5]]);
        assert_eq!(asset.clips[0].curves.len(), 3);
        let warnings = [
            r#"a.glb: morphs without a name are called "morph_0", "morph_1""#,
            r#"a.glb: morphs that repeat a name are called "morph_0_2""#,
        ];
        assert_eq!(asset.warnings, warnings);
    }
}

#[test]
fn lengths_that_do_not_fit_are_refused() {
    let mut short = face();
    short.channel(2, "weights", "LINEAR", &[0.0, 1.0], &[0.0; 3]);
    insta::assert_snapshot!([short.error(), face().with("/accessors/8/count", json!(2)).error()].join("\n"), @r#"
    accessor 10 has 3 values where its key times need 4
    mesh 0 has a morph target of another length than its positions
    "#);
}
