//! What each kind of broken file is told.

use serde_json::{Value, json};

use super::document::{Document, import_bytes};

#[test]
fn a_file_that_is_not_gltf_2() {
    let error = |bytes: &[u8]| import_bytes(bytes).unwrap_err();
    insta::assert_snapshot!([
        error(b""),
        error(b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"),
        error(b"<html>Not found</html>"),
        error(br#"{"name": "package"}"#),
        error(br#"{"asset": {"version": "1.0"}, "nodes": {"a": {}}}"#),
        error(b"glTF\x01\0\0\0\x0c\0\0\0"),
        error(b"glTF\x02\0\0\0\x14\0\0\0\xff\xff\xff\xffJSON"),
        error(b"glTF\x02\0\0\0\x14\0\0\0\0\0\0\0BIN\0"),
        error(br#"{"asset": {"version": "2.0"}}"#),
    ].join("\n"), @r#"
    the file is empty
    the file is a Git LFS pointer, not the data: run `git lfs pull`
    the file is not glTF, FBX, BVH, a Live Link Face take, Rhubarb cues, PNG or an Aseprite sheet
    the file is not valid glTF: missing field `asset` at line 1 column 19
    it is glTF 1.0, and only glTF 2 is supported: export it again
    it is glTF 1, and only glTF 2 is supported: export it again
    the file is truncated: it has 20 bytes and needs 4294967315
    the file is damaged: its first chunk is not JSON
    it has no nodes, so there is nothing to animate
    "#);
}

#[test]
fn a_file_cut_anywhere_is_called_truncated() {
    let doc = Document::character();
    for bytes in [doc.glb(), doc.embedded().into_bytes()] {
        for length in 4..bytes.len() {
            let error = import_bytes(&bytes[..length]).unwrap_err();
            assert!(error.contains("truncated"), "at {length}: {error}");
        }
    }
}

#[test]
fn a_wrong_value() {
    let errors = [
        ("/accessors/0/count", json!(4_000_000_000_u64)),
        ("/accessors/0/count", json!(0)),
        ("/accessors/0/count", json!(-1)),
        ("/accessors/0/bufferView", json!(null)),
        ("/accessors/1/count", json!(1)),
        ("/accessors/1/byteOffset", json!(1e30)),
        ("/accessors/1/type", json!("VEC4")),
        ("/accessors/1/componentType", json!(1)),
        ("/accessors/2/count", json!(2)),
        ("/accessors/6/count", json!(1)),
        ("/bufferViews/0/byteLength", json!(u64::MAX)),
        ("/bufferViews/1/byteStride", json!(4)),
        ("/buffers", json!([{"byteLength": 1_000_000}])),
        ("/buffers", json!([{"byteLength": 1e12, "uri": "a.bin"}])),
        ("/buffers", json!([{"byteLength": 1, "uri": "data:;base64,!!!!"}])),
        ("/animations/0/channels/0/sampler", json!(1)),
        ("/animations/0/channels/0/target/node", json!(3)),
        ("/meshes/0/primitives/0/indices", json!(1)),
        ("/skins/0/joints", json!([0])),
        ("/nodes/1/children", json!([0])),
        ("/nodes/1/children", json!([1])),
        ("/nodes/2/children", json!([2])),
        ("/nodes/2/children", json!([1])),
        ("/nodes/1/rotation", json!([0, 0, 0, 0])),
        ("/nodes/1/scale", json!([1e39, 1, 1])),
        ("/extensionsRequired", json!(["KHR_texture_transform", "EXT_mesh_gpu_instancing"])),
    ];
    let error = |(pointer, value): (&str, Value)| {
        format!(
            "{pointer} = {value}\n    {}",
            Document::character().with(pointer, value.clone()).error()
        )
    };
    insta::assert_snapshot!(errors.map(error).join("\n"));
}

#[test]
fn bad_keys_name_their_clip_and_joint() {
    let error = |times: &[f32], last: [f32; 4]| {
        let mut doc = Document::character();
        doc.channel(1, "rotation", "LINEAR", times, &[[0.0, 0.0, 0.0, 1.0], last].concat());
        doc.error()
    };
    insta::assert_snapshot!([
        error(&[0.0, 1.0], [f32::NAN; 4]),
        error(&[0.0, 1.0], [0.0; 4]),
        error(&[0.0, f32::INFINITY], [0.5; 4]),
        error(&[1.0, 0.5], [0.5; 4]),
    ].join("\n"), @r#"
    clip "Slide", joint "head": accessor 8 has a NaN or an infinity in element 1
    clip "Slide", joint "head": accessor 8 has a rotation of zero length at key 1
    clip "Slide", joint "head": accessor 7 has a NaN or an infinity in element 1
    clip "Slide", joint "head": accessor 7 has key times out of order: 1 s, then 0.5 s
    "#);
}

/// Each file is a few megabytes, and would take more memory than a machine has.
#[test]
fn shared_data_counts_each_time_it_is_decoded() {
    let mut keys = Document::character();
    keys.channel(1, "scale", "LINEAR", &vec![0.0; 200_000], &vec![1.0; 600_000]);
    let channel = keys.json["animations"][0]["channels"][1].clone();
    let keys = keys.with("/animations/0/channels", json!(vec![channel; 40_000]));

    let mut vertices = Document::new(json!(vec![json!({"mesh": 0}); 8000]));
    let primitive = json!({"attributes": {"POSITION": vertices.floats("VEC3", &[0.0; 9000])}});
    vertices.push("meshes", json!({"primitives": vec![primitive; 8000]}));

    for doc in [keys, vertices] {
        let error = doc.error();
        assert!(error.starts_with("the asset would decode to"), "{error}");
        assert!(error.ends_with("GiB, past the limit of 4 GiB"), "{error}");
    }
}
