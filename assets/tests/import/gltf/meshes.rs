//! Skinned and rigid meshes.

use posec_kernels::JointId;
use serde_json::json;

use super::document::Document;

#[test]
fn a_skin_has_weights_that_sum_to_one_and_flat_normals_if_none_are_given() {
    let color = json!([{"pbrMetallicRoughness": {"baseColorFactor": [0.5, 0.25, 0, 1]}}]);
    let doc = Document::character().with("/materials", color);
    let mesh = &doc.with("/meshes/0/primitives/0/material", json!(0)).import().meshes[0];
    assert_eq!(mesh.weights, [[1.0, 0.0, 0.0, 0.0], [0.25, 0.75, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0]]);
    assert_eq!(mesh.influences, [[0, 0, 0, 0], [0, 1, 0, 0], [1, 0, 0, 0]]);
    assert_eq!(mesh.normals, [[0.0, 0.0, 1.0]; 3]);
    assert_eq!(mesh.bindings[1].joint, Some(JointId(1)));
    assert_eq!(mesh.bindings[1].inverse_bind[3], [0.0, -1.0, 0.0, 1.0]);
    assert_eq!(mesh.color, [0.5, 0.25, 0.0]);
}

#[test]
fn the_four_heaviest_influences_are_kept() {
    let mut doc = Document::character();
    let joints = doc.accessor("VEC4", 5121, 3, &[1; 12]);
    let weights = doc.floats("VEC4", &[[2.0, 0.5, 2.0, 3.0]; 3].concat());
    let doc = doc.with("/meshes/0/primitives/0/attributes/JOINTS_1", json!(joints));
    let asset = doc.with("/meshes/0/primitives/0/attributes/WEIGHTS_1", json!(weights)).import();
    assert_eq!(asset.meshes[0].influences[1], [1; 4]);
    assert_eq!(asset.meshes[0].weights[1], [0.3, 0.3, 0.2, 0.2]);
}

#[test]
fn a_rigid_mesh_follows_the_nearest_joint_above_it_if_the_scene_shows_it() {
    let mut doc = Document::character().with("/nodes/1/children", json!([3]));
    doc.push("nodes", json!({"scale": [2, 2, 2], "children": [4]}));
    doc.push("nodes", json!({"name": "hat", "mesh": 0, "translation": [0, 3, 0]}));
    doc.push("nodes", json!({"name": "floor", "mesh": 0}));
    let asset = doc.with("/scenes", json!([{"nodes": [0, 5]}])).import();
    let [hat, floor] = &asset.meshes[..] else { panic!("{} meshes", asset.meshes.len()) };
    assert_eq!((hat.name.as_str(), hat.bindings[0].joint), ("hat", Some(JointId(1))));
    assert_eq!(hat.bindings[0].inverse_bind[3], [0.0, 6.0, 0.0, 1.0]);
    assert_eq!(hat.influences, [[0; 4]; 3]);
    assert_eq!(floor.bindings[0].joint, None);
}

#[test]
fn strips_and_fans_keep_their_winding_and_lines_are_skipped() {
    let import = |mode: u32| {
        let mut doc = Document::new(json!([{"name": "n", "mesh": 0}]));
        let points = doc.floats("VEC3", &[[0.0, 0.0, 3.0]; 5].concat());
        let attributes = json!({"POSITION": points, "NORMAL": points});
        doc.push("meshes", json!({"primitives": [{"attributes": attributes, "mode": mode}]}));
        doc.import()
    };
    assert_eq!(import(4).meshes[0].triangles, [[0, 1, 2]]);
    assert_eq!(import(4).meshes[0].normals, [[0.0, 0.0, 1.0]; 5]);
    assert_eq!(import(5).meshes[0].triangles, [[0, 1, 2], [1, 3, 2], [2, 3, 4]]);
    assert_eq!(import(6).meshes[0].triangles, [[1, 2, 0], [2, 3, 0], [3, 4, 0]]);
    assert_eq!((import(1).meshes.len(), import(1).warnings.len()), (0, 1));
}
