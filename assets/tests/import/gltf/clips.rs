//! Channels, and the accessors that hold their keys.

use posec_assets::MAX_CLIPS;
use serde_json::json;

use super::document::{Document, bytes};
use crate::support::assert_at;

#[test]
fn each_interpolation_is_read() {
    for (mode, values, x) in [
        ("STEP", &[2., 0., 0., 6., 0., 0.][..], 2.0),
        ("LINEAR", &[2., 0., 0., 6., 0., 0.], 4.0),
        // Halfway, a Hermite curve is the mean plus an eighth of the span times (out - in).
        (
            "CUBICSPLINE",
            &[9., 9., 9., 2., 0., 0., 3., 0., 0., 1., 0., 0., 6., 0., 0., 9., 9., 9.],
            4.5,
        ),
    ] {
        let mut doc = Document::new(json!([{"name": "box"}]));
        doc.channel(0, "translation", mode, &[1.0, 3.0], values);
        let asset = doc.import();
        assert_eq!(asset.clips[0].duration, 3.0);
        for (time, x) in [(0.0, 2.0), (1.0, 2.0), (2.0, x), (3.0, 6.0), (4.0, 6.0)] {
            assert_at(&asset, 0, time, "box", [x, 0.0, 0.0]);
        }
    }
}

#[test]
fn one_key_holds_and_the_last_instant_has_the_last_step() {
    let mut doc = Document::new(json!([{"name": "one"}, {"name": "steps"}]));
    doc.channel(0, "translation", "CUBICSPLINE", &[0.5], &[9., 9., 9., 1., 2., 3., 9., 9., 9.]);
    doc.channel(1, "translation", "STEP", &[0.0, 1.0], &[0., 0., 0., 5., 0., 0.]);
    let asset = doc.import();
    for (time, x) in [(0.0, 0.0), (1.0_f32.next_down(), 0.0), (1.0, 5.0)] {
        assert_at(&asset, 0, time, "one", [1.0, 2.0, 3.0]);
        assert_at(&asset, 0, time, "steps", [x, 0.0, 0.0]);
    }
}

#[test]
fn rotations_may_be_normalised_integers() {
    let signed = [0, 0, i16::MIN, i16::MAX].map(i16::to_le_bytes).concat();
    let unsigned = [0, 0, u16::MAX, u16::MAX].map(u16::to_le_bytes).concat();
    for (component, key, x) in [
        (5120, &[0, 0, 0x80, 0x7f][..], 1.0),
        (5121, &[0, 0, 255, 255], -1.0),
        (5122, &signed, 1.0),
        (5123, &unsigned, -1.0),
    ] {
        let mut doc = Document::character();
        doc.channel(0, "rotation", "LINEAR", &[0.0], &[0.0, 0.0, 0.0, 1.0]);
        let keys = doc.accessor("VEC4", component, 1, key);
        doc.json["accessors"][keys]["normalized"] = json!(true);
        let asset = doc.with("/animations/0/samplers/1/output", json!(keys)).import();
        assert_at(&asset, 0, 0.0, "head", [x, 0.0, 0.0]);
    }
}

#[test]
fn keys_may_be_sparse_or_interleaved() {
    let mut doc = Document::character();
    let indices = json!({"bufferView": doc.view(&[1]), "componentType": 5121});
    let values = json!({"bufferView": doc.view(&bytes(&[0.0, 0.0, 8.0]))});
    let sparse = json!({"count": 1, "indices": indices, "values": values});
    let sparse = doc.clone().with("/accessors/1/sparse", sparse);
    assert_at(&sparse.import(), 0, 0.5, "hips", [0.0, 0.0, 4.0]);
    let over_zeros = sparse.with("/accessors/1/bufferView", json!(null));
    assert_at(&over_zeros.import(), 0, 0.5, "hips", [0.0, 0.0, 4.0]);

    let view = doc.view(&bytes(&[9.0, 1.0, 2.0, 3.0, 9.0, 3.0, 4.0, 5.0]));
    doc.json["bufferViews"][view]["byteStride"] = json!(16);
    let doc =
        doc.with("/accessors/1/bufferView", json!(view)).with("/accessors/1/byteOffset", json!(4));
    assert_at(&doc.import(), 0, 0.5, "hips", [2.0, 3.0, 4.0]);
}

#[test]
fn a_pointer_to_a_transform_is_followed_and_other_targets_only_add_time() {
    let pointer = json!({"KHR_animation_pointer": {"pointer": "/nodes/1/translation"}});
    let target = json!({"path": "pointer", "extensions": pointer});
    let mut doc = Document::character().with("/animations/0/channels/0/target", target);
    doc.channel(2, "weights", "LINEAR", &[0.0, 5.0], &[0.0; 6]);
    let asset = doc.import();
    assert_at(&asset, 0, 0.5, "head", [1.0, 0.0, 0.0]);
    assert_eq!((asset.clips[0].duration, asset.skeleton.joints.len()), (5.0, 2));
    assert!(asset.warnings[0].contains("neither a joint nor a morph"));
}

#[test]
fn clips_have_a_limit_and_a_shared_name_is_numbered() {
    let with_clips = |count| {
        Document::new(json!([{}])).with("/animations", json!(vec![json!({"name": "Take"}); count]))
    };
    assert_eq!(with_clips(MAX_CLIPS).import().clips[MAX_CLIPS - 1].name, "Take_100000");
    assert_eq!(
        with_clips(MAX_CLIPS + 1).error(),
        "the asset has 100001 clips, past the limit of 100000"
    );
}
