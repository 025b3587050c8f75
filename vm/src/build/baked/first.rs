//! Reads a baked file of version 1, which has no tables. Its body is a [`Directory`] in postcard, and then each clip's
//! joints in turn. These types never change.

use std::sync::Arc;

use posec_kernels::{JointId, Transform};
use posec_package::baked::{BakedError, Codecs, StoredTracks, read_tracks};
use posec_package::content::{Clip, ClipData};
use posec_package::envelope::Envelope;
use posec_package::{Build, Content, PackedCurve, Skeleton, Travel};
use serde::Deserialize;

use super::source::{Source, SourceAsset, SourceClip};
use crate::build::packer::with_source;

#[derive(Deserialize)]
struct Directory {
    platform: Option<String>,
    /// Each one's name and text.
    scripts: Vec<(String, String)>,
    /// Each path that names an asset: its script, the byte that it starts at, and the asset.
    sites: Vec<(u32, u32, u32)>,
    assets: Vec<StoredAsset>,
    joints: Vec<StoredTracks>,
}

#[derive(Deserialize)]
struct StoredAsset {
    /// 0 for a body, 1 for curves, and 2 for a flipbook.
    kind: u8,
    /// Its own, then its virtual bones.
    joints: Vec<StoredJoint>,
    real_joints: u32,
    hips: u32,
    /// Each one's name and duration, and whether it scales.
    takes: Vec<(String, f32, bool)>,
    curves: Vec<String>,
    morphs: Vec<(String, f32)>,
    clips: Vec<StoredClip>,
    /// The poses that retargets take for a rest, each with its take and time.
    stills: Vec<((u32, f32), Vec<Transform>)>,
}

#[derive(Deserialize)]
struct StoredJoint {
    name: String,
    parent: Option<u16>,
    rest: Transform,
}

#[derive(Deserialize)]
struct StoredClip {
    baked_as: (String, u32, Option<String>, bool),
    /// Its place among the directory's, and the asset whose skeleton it fits.
    joints: Option<(u32, u32)>,
    travel: Option<Vec<[f64; 5]>>,
    plants: Vec<Vec<f32>>,
    curves: Vec<(String, PackedCurve)>,
    raw_curve_bytes: u64,
    build: Option<Build>,
    paths: Vec<[f32; 3]>,
}

/// The first two sections that today's version would have.
pub fn migrate(body: &[u8], codecs: Codecs) -> Result<(Content, Source), BakedError> {
    let damaged = Envelope::BAKED.damaged();
    let (directory, bytes) = postcard::take_from_bytes(body).map_err(|_| damaged.clone())?;
    let Directory { platform, scripts, sites, assets, joints } = directory;
    let skeletons: Vec<_> = assets.iter().map(|asset| skeleton(&asset.joints)).collect();
    let (tracks, mut clips) = (read_tracks(&skeletons, &joints, bytes, codecs, None)?, Vec::new());
    let mut clip = |clip: StoredClip| {
        let StoredClip { baked_as, plants, curves, raw_curve_bytes, build, paths, .. } = clip;
        let (index, skeleton) = clip.joints.map(|(index, asset)| (index as usize, asset)).unzip();
        index.is_none_or(|it| it < joints.len()).then_some(())?;
        let travel = clip.travel.map_or(Some(None), |keys| Travel::from_keys(&keys).map(Some))?;
        // Its one digest of a clip's keys covers how they were packed too, which a fingerprint must not.
        let data = with_source(ClipData { source: 0, travel, curves, build }, 0);
        clips.push(Clip { skeleton, tracks: index.and_then(|it| tracks.get(it).cloned()), data });
        Some(SourceClip {
            baked_as,
            content: clips.len() as u32 - 1,
            plants,
            raw_curve_bytes,
            paths,
        })
    };
    let asset = |asset: StoredAsset| {
        let StoredAsset { kind, real_joints, hips, takes, curves, morphs, stills, .. } = asset;
        let clips = asset.clips.into_iter().map(&mut clip).collect::<Option<_>>()?;
        let (avatar, first_keys, is_estimated, ragdolls) = Default::default();
        Some(SourceAsset {
            kind,
            real_joints,
            hips,
            takes,
            curves,
            morphs,
            clips,
            stills,
            avatar,
            first_keys,
            is_estimated,
            ragdolls,
        })
    };
    let assets = assets.into_iter().map(asset).collect::<Option<_>>().ok_or(damaged)?;
    // In this version every script saw every other's names, which hid the library's. A ring of uses keeps that meaning.
    let count = scripts.len() as u32;
    let uses = (0..count).map(|script| (script, (script + 1) % count, None)).collect();
    Ok((Content { skeletons, clips }, Source { platform, scripts, uses, sites, assets }))
}

fn skeleton(joints: &[StoredJoint]) -> Arc<Skeleton> {
    Arc::new(Skeleton {
        names: joints.iter().map(|joint| joint.name.clone()).collect(),
        parents: joints.iter().map(|joint| joint.parent.map(JointId)).collect(),
        rest: joints.iter().map(|joint| joint.rest).collect(),
    })
}
