//! A baked file: a program's scripts, as text, and all that they need of their assets, packed.
//!
//! It is a tag, a version, a [`Directory`] and [`Uses`] in postcard, each clip's joints in turn, and the XXH3 of all those. Every
//! version that was ever written must still be read, so these types change only with [`VERSION`].

mod read;
mod write;

use posec_assets::PackedCurve;
use posec_assets::retarget::Build;
use serde::{Deserialize, Serialize};

pub use self::read::{Contents, is_baked, read};
pub use self::write::{Bake, BakedClip, bake, write};

const TAG: &[u8; 8] = b"POSEBAKE";
const VERSION: u32 = 2;

/// Each script that uses another, and that other. Version 1 does not have them.
type Uses = Vec<(u32, u32)>;

#[derive(Serialize, Deserialize)]
struct Directory {
    platform: Option<String>,
    /// Each one's name and text.
    scripts: Vec<(String, String)>,
    /// Each path that names an asset: its script, the byte that it starts at, and the asset.
    sites: Vec<(u32, u32, u32)>,
    assets: Vec<StoredAsset>,
    joints: Vec<StoredJoints>,
}

#[derive(Serialize, Deserialize)]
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
    stills: Vec<((u32, f32), Vec<StoredTransform>)>,
}

#[derive(Serialize, Deserialize)]
struct StoredJoint {
    name: String,
    parent: Option<u16>,
    rest: StoredTransform,
}

type StoredTransform = ([f32; 3], [f32; 4], [f32; 3]);

#[derive(Serialize, Deserialize)]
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

#[derive(Serialize, Deserialize)]
struct StoredJoints {
    /// One whose skeleton they fit.
    asset: u32,
    digest: [u8; 16],
    codec: String,
    error: f32,
    raw_bytes: u64,
    bytes: u64,
}
