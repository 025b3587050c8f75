//! Bakes a program, and reports on its clips.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::{Arc, Mutex};

use posec_assets::Travel;
use posec_kernels::Transform;
use posec_lang::{AssetInfo, AssetKind, JointInfo};
use xxhash_rust::xxh3::xxh3_64;

use super::{Directory, StoredAsset, StoredClip, StoredJoint, StoredJoints, TAG, Uses, VERSION};
use crate::code::Shared;
use crate::load::clips::Clips;
use crate::load::imported::Imported;
use crate::load::{Purpose, load};
use crate::{Engine, Error, Program};

#[derive(Default)]
pub struct Bake {
    pub bytes: Vec<u8>,
    pub clips: Vec<BakedClip>,
}

pub struct BakedClip {
    pub asset: String,
    pub name: String,
    /// A clip of curves alone has none.
    pub codec: Option<String>,
    pub frames: usize,
    pub raw_bytes: usize,
    pub bytes: usize,
    /// These two are in metres.
    pub error: f32,
    pub bound: f32,
    pub raw_curve_bytes: usize,
    pub curve_bytes: usize,
    /// Whether its joints were taken from the earlier bake.
    pub reused: bool,
    digest: Option<u128>,
}

/// Loads a script to bake it. A clip that has not changed since the `earlier` bake is taken from that.
pub fn bake(engine: &Engine, path: &Path, earlier: Vec<u8>) -> Result<(Program, Bake), Error> {
    let engine = Engine { server: false, packs_in_background: false, ..engine.clone() };
    let known = super::read(&earlier, &engine).map(|contents| contents.joints).unwrap_or_default();
    drop(earlier);
    let digests: HashSet<_> = known.iter().map(|joints| joints.digest).collect();
    let (mut reloader, mut bake) = (engine.reloader(path), Bake::default());
    reloader.cache.joints =
        Mutex::new(known.into_iter().map(|joints| (joints.digest, joints)).collect());
    let program = posec_lang::deeper(|| load(&mut reloader, Purpose::Bake(&mut bake)))?;
    bake.clips
        .iter_mut()
        .for_each(|clip| clip.reused = clip.digest.is_some_and(|it| digests.contains(&it)));
    // Freeing thousands of clips' keys takes as long as reading them, and nothing need wait for it.
    let _ = std::thread::Builder::new().spawn(move || drop(reloader));
    Ok((program, bake))
}

pub fn write(
    program: &Shared,
    assets: &[Arc<Imported>],
    clips: &Clips,
    platform: Option<String>,
) -> Bake {
    let (imported, mut assets): (_, Vec<_>) =
        (assets, assets.iter().zip(&program.catalog.assets).map(stored_asset).collect());
    for (skeleton, moment) in
        program.retargets.iter().flat_map(|it| it.skeletons.into_iter().zip(it.rests))
    {
        let asset = program.skeletons[skeleton].asset.0 as usize;
        let still = moment.zip(moment.and_then(|moment| imported[asset].still(moment)));
        let stored = |pose: Vec<Transform>| {
            pose.iter().map(|it| (it.position, it.rotation, it.scale)).collect()
        };
        assets[asset].stills.extend(still.map(|(moment, pose)| (moment, stored(pose))));
    }
    let (mut joints, mut blobs, mut places, mut report) =
        (Vec::new(), Vec::new(), HashMap::new(), Vec::new());
    let mut reported = HashSet::new();
    for (&(id, skeleton, measures), (packed, _)) in &clips.made {
        let clip = program.clip(id);
        let owner = skeleton
            .filter(|_| packed.build.is_none())
            .map_or(clip.asset, |it| program.skeletons[it].asset);
        let compressed =
            packed.joints.as_ref().and_then(|joints| Some((joints.digest, joints.packed()?)));
        let place = compressed.map(|(digest, compressed)| {
            *places.entry(digest).or_insert_with(|| {
                let bytes = compressed.joints.write();
                joints.push(StoredJoints {
                    asset: owner.0,
                    digest: digest.to_le_bytes(),
                    codec: compressed.joints.name().into(),
                    error: compressed.error,
                    raw_bytes: compressed.raw_bytes as u64,
                    bytes: bytes.len() as u64,
                });
                blobs.push(bytes);
                joints.len() as u32 - 1
            })
        });
        assets[clip.asset.0 as usize].clips.push(StoredClip {
            baked_as: clips.baked_as((id, skeleton, measures)),
            joints: place.map(|place| (place, owner.0)),
            travel: packed.travel.as_ref().map(Travel::to_keys),
            plants: packed.plants.clone(),
            curves: packed.curves.clone(),
            raw_curve_bytes: packed.raw_curve_bytes as u64,
            build: packed.build.clone(),
            paths: packed.paths.clone(),
        });
        if !reported.insert((id, owner)) {
            continue;
        }
        let (digest, compressed) = compressed.unzip();
        // A flipbook's one joint only stands in for a skeleton.
        let compressed =
            compressed.filter(|_| program.catalog.asset(owner).kind == posec_lang::AssetKind::Body);
        report.push(BakedClip {
            asset: program.catalog.asset(owner).name.clone(),
            name: clip.name.clone(),
            codec: compressed.map(|it| it.joints.name().into()),
            frames: compressed.map_or(0, |it| it.joints.timing().frames()),
            raw_bytes: compressed.map_or(0, |it| it.raw_bytes),
            bytes: compressed.map_or(0, |it| it.joints.bytes()),
            error: compressed.map_or(0.0, |it| it.error),
            bound: clips.packer.aim(clip).bound,
            raw_curve_bytes: packed.raw_curve_bytes,
            curve_bytes: packed.curves.iter().map(|curve| curve.1.bytes()).sum(),
            reused: false,
            digest,
        });
    }

    let (scripts, sites) = scripts(program);
    let directory = Directory { platform, scripts, sites, assets, joints };
    let head = [&TAG[..], &VERSION.to_le_bytes()].concat();
    let mut bytes = postcard::to_extend(&(directory, uses(program)), head)
        .expect("lists and numbers can be written");
    bytes.reserve_exact(blobs.iter().map(Vec::len).sum::<usize>() + size_of::<u64>());
    blobs.into_iter().for_each(|blob| bytes.extend_from_slice(&blob));
    bytes.extend(xxh3_64(&bytes).to_le_bytes());
    Bake { bytes, clips: report }
}

/// A script is named from the first one's folder, so that the file does not depend on where it was baked.
#[allow(clippy::type_complexity)]
fn scripts(program: &Shared) -> (Vec<(String, String)>, Vec<(u32, u32, u32)>) {
    let first = posec_stdlib::FILES.len();
    let own = &program.sources.files()[first..];
    let folder =
        own.first().and_then(|main| Path::new(&*main.name).parent()).unwrap_or(Path::new(""));
    let scripts = own.iter().map(|source| {
        let path = Path::new(&*source.name);
        let name = path
            .strip_prefix(folder)
            .ok()
            .filter(|name| name.is_relative())
            .or(path.file_name().map(Path::new));
        (name.unwrap_or(path).display().to_string(), source.text.to_string())
    });
    let sites = program.catalog.paths.iter();
    let mut sites: Vec<_> =
        sites.map(|(span, asset)| (span.file.0 - first as u32, span.start, asset.0)).collect();
    sites.sort_unstable();
    (scripts.collect(), sites)
}

fn uses(program: &Shared) -> Uses {
    let first = posec_stdlib::FILES.len() as u32;
    program.sources.uses.iter().map(|(user, used)| (user.0 - first, used.0 - first)).collect()
}

fn stored_asset((imported, info): (&Arc<Imported>, &AssetInfo)) -> StoredAsset {
    let joint = |joint: &JointInfo| StoredJoint {
        name: joint.name.clone(),
        parent: joint.parent.map(|parent| parent as u16),
        rest: (joint.position, joint.rotation, joint.scale),
    };
    StoredAsset {
        kind: match info.kind {
            AssetKind::Body => 0,
            AssetKind::Curves => 1,
            AssetKind::Flipbook => 2,
        },
        joints: info.joints.iter().map(joint).collect(),
        real_joints: info.real_joints as u32,
        hips: imported.hips as u32,
        takes: info
            .clips
            .iter()
            .map(|take| (take.name.clone(), take.duration, take.scaled))
            .collect(),
        curves: info.curves.clone(),
        morphs: info.morphs.clone(),
        clips: Vec::new(),
        stills: Vec::new(),
    }
}
