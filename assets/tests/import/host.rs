//! A host's own importer.

use std::path::Path;
use std::sync::Arc;

use posec_assets::{Asset, AssetBuilder, Importer, Kind, MemoryLoader, Settings, import_with};
use posec_kernels::Transform;

use crate::support::*;

type Build = fn(&mut AssetBuilder) -> Result<(), String>;

/// Claims the files that start with `OWN`.
struct Own(Build);

impl Importer for Own {
    fn import(&self, _: &Path, bytes: &[u8]) -> Option<Result<AssetBuilder, String>> {
        let mut asset = AssetBuilder::new();
        bytes.starts_with(b"OWN").then(|| self.0(&mut asset).map(|()| asset))
    }
}

fn import(text: &str, build: Build) -> Result<Asset, String> {
    let loader = MemoryLoader::new().with("a.bvh", text);
    let settings = Settings { unit: Some(0.5), ..Settings::default() };
    let asset = import_with(&loader, &["a.bvh"], LIMIT, &settings, &[Arc::new(Own(build))]);
    asset.map_err(|error| error.to_string())
}

fn at(y: f32) -> Transform {
    Transform { position: [0.0, y, 0.0], ..Transform::IDENTITY }
}

#[test]
fn it_comes_first_and_its_joints_may_be_in_any_order() {
    let build: Build = |asset| {
        asset.joint("head", Some(1), at(1.0));
        asset.joint("hips", None, at(2.0));
        let clip = asset.clip("Rise", 2.0, vec![at(1.0), at(2.0), at(1.0), at(6.0)]);
        asset.curve(clip, "effort", vec![0.0, 1.0, 4.0]);
        Ok(())
    };
    let asset = import("OWN", build).unwrap();
    assert_eq!((names(&asset), asset.clips[0].duration), (vec!["hips", "head"], 1.0));
    assert_at(&asset, 0, 0.25, "head", [0.0, 2.5, 0.0]);
    assert_eq!(curve(&asset.clips[0], "effort", 0.75), 2.5);
    assert_eq!(names(&import(crate::bvh::WAVE, build).unwrap()), ["hips", "arm", "hand"]);
}

#[test]
fn an_asset_without_joints_has_only_curves() {
    let asset = import("OWN", |asset| {
        let clip = asset.clip("Blink", 30.0, Vec::new());
        asset.curve(clip, "lids", vec![0.0, 1.0]);
        Ok(())
    });
    assert!(matches!(asset.unwrap().kind, Kind::Curves));
}

#[test]
fn what_it_gives_is_checked_and_its_panic_is_an_error() {
    fn with_clip(asset: &mut AssetBuilder, fps: f32, pose: Transform) -> Result<(), String> {
        asset.joint("hips", None, at(0.0));
        asset.clip("Take", fps, vec![pose]);
        Ok(())
    }
    let builds: [Build; 10] = [
        |_| Err("its header is too old".to_owned()),
        |_| panic!("a slip"),
        |_| Ok(()),
        |asset| {
            asset.joint("tail", Some(1), at(0.0));
            with_clip(asset, 30.0, at(0.0))
        },
        |asset| {
            asset.joint("tail", Some(0), at(0.0));
            Ok(())
        },
        |asset| {
            asset.joint("tail", Some(7), at(0.0));
            Ok(())
        },
        |asset| {
            asset.curve(3, "effort", vec![1.0]);
            with_clip(asset, 30.0, at(0.0))
        },
        |asset| with_clip(asset, 0.0, at(0.0)),
        |asset| with_clip(asset, 30.0, at(f32::NAN)),
        |asset| with_clip(asset, 30.0, Transform { rotation: [0.0; 4], ..at(0.0) }),
    ];
    insta::assert_snapshot!(builds.map(|build| import("OWN", build).unwrap_err()).join("\n"), @r#"
    a.bvh: its header is too old
    a.bvh: the host's importer panicked: a slip
    a.bvh: it has no nodes, so there is nothing to animate
    a.bvh: clip "Take" has 1 transforms, not whole frames of 2 joints
    a.bvh: joint "tail" is its own ancestor: its parents form a cycle
    a.bvh: joint "tail" has a parent that is missing
    a.bvh: curve "effort" is in clip 3, which is missing
    a.bvh: clip "Take" has 0 frames a second, and needs more than zero
    a.bvh: clip "Take", joint "hips" has a NaN or an infinity
    a.bvh: clip "Take" has a rotation whose length is zero or not finite: joint "hips", frame 0
    "#);
}
