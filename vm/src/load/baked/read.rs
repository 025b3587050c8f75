//! Reads a baked file, and trusts nothing in it.

use std::collections::HashMap;
use std::sync::Arc;

use posec_assets::retarget::Build;
use posec_assets::{Asset, Compressed, Encoded, Joint, Kind, Skeleton, Travel};
use posec_kernels::{JointId, Layout, Transform};
use posec_lang::{AssetKind, ClipInfo};
use xxhash_rust::xxh3::xxh3_64;

use super::{Directory, StoredAsset, StoredClip, StoredJoint, StoredTransform, TAG, Uses, VERSION};
use crate::Engine;
use crate::evaluate::Joints;
use crate::load::imported::{Imported, Store};
use crate::load::packer::Packed;
use crate::load::parallel;

pub struct Contents {
    pub platform: Option<String>,
    pub scripts: Vec<(String, String)>,
    pub uses: Uses,
    /// The asset that is named at each place: a script, and a byte of it.
    pub sites: HashMap<(u32, u32), usize>,
    pub assets: Vec<Arc<Imported>>,
    /// A server has none.
    pub joints: Vec<Arc<Joints>>,
}

pub fn is_baked(bytes: &[u8]) -> bool {
    bytes.starts_with(TAG)
}

/// An error is what follows "cannot read this file:".
pub fn read(bytes: &[u8], engine: &Engine) -> Result<Contents, String> {
    const DAMAGED: &str = "it is a baked file that is cut short or damaged";
    let (whole, sum) = bytes.split_last_chunk().ok_or(DAMAGED)?;
    let (version, body) =
        whole.strip_prefix(TAG).and_then(<[u8]>::split_first_chunk).ok_or(DAMAGED)?;
    if xxh3_64(whole) != u64::from_le_bytes(*sum) {
        return Err(DAMAGED.into());
    }
    let version = u32::from_le_bytes(*version);
    if !(1..=VERSION).contains(&version) {
        return Err(format!(
            "it is baked in format {version}, and this version of posec reads only up to {VERSION}"
        ));
    }
    let (directory, rest): (Directory, _) = postcard::take_from_bytes(body).map_err(|_| DAMAGED)?;
    let (uses, rest) = match version {
        1 => (all_use_all(directory.scripts.len() as u32), rest),
        _ => postcard::take_from_bytes(rest).map_err(|_| DAMAGED)?,
    };
    let is_known =
        |name| Encoded::is_built_in(name) || engine.codecs.iter().any(|it| it.name() == name);
    match directory.joints.iter().map(|joints| &*joints.codec).find(|&name| !is_known(name)) {
        Some(name) if !engine.server => Err(format!(
            "its clips need the codec \"{name}\", which the host has not given to `Engine::codec`"
        )),
        _ => contents(directory, uses, rest, engine).ok_or_else(|| DAMAGED.into()),
    }
}

/// When version 1 was baked, every script's names hid the library's in every other. A ring of uses keeps that meaning.
fn all_use_all(scripts: u32) -> Uses {
    (0..scripts).map(|script| (script, (script + 1) % scripts)).collect()
}

fn contents(
    directory: Directory,
    uses: Uses,
    mut rest: &[u8],
    engine: &Engine,
) -> Option<Contents> {
    let Directory { platform, scripts, sites, assets, joints } = directory;
    if uses.iter().any(|&(user, used)| user.max(used) as usize >= scripts.len()) {
        return None;
    }
    let layouts: Vec<Layout> = assets
        .iter()
        .map(|asset| skeleton(&asset.joints)?.layout(true).ok())
        .collect::<Option<_>>()?;
    let mut stored = Vec::new();
    for entry in joints.iter().filter(|_| !engine.server) {
        stored.push((entry, rest.split_off(..usize::try_from(entry.bytes).ok()?)?));
    }
    let joints = parallel::map(&stored, drop, |&(entry, bytes)| {
        let layout = layouts.get(entry.asset as usize)?;
        let joints = Encoded::read(&entry.codec, bytes, layout, &engine.codecs)?;
        let packed = Compressed { joints, error: entry.error, raw_bytes: entry.raw_bytes as usize };
        Some((layout.joints(), Arc::new(Joints::ready(u128::from_le_bytes(entry.digest), packed))))
    });
    let joints: Vec<_> = joints.into_iter().collect::<Option<_>>()?;

    let shared = (!engine.server).then_some((&joints[..], &layouts[..]));
    let assets: Vec<_> =
        assets.into_iter().map(|it| imported(it, shared).map(Arc::new)).collect::<Option<_>>()?;
    let site = |(script, start, asset)| {
        ((asset as usize) < assets.len()).then_some(((script, start), asset as usize))
    };
    let sites = sites.into_iter().map(site).collect::<Option<_>>()?;
    Some(Contents {
        platform,
        scripts,
        uses,
        sites,
        assets,
        joints: joints.into_iter().map(|it| it.1).collect(),
    })
}

fn skeleton(stored: &[StoredJoint]) -> Option<Skeleton> {
    let joint = |(index, stored): (usize, &StoredJoint)| {
        let (name, rest) = (stored.name.clone(), transform(stored.rest)?);
        let is_sound = stored.parent.is_none_or(|parent| usize::from(parent) < index);
        is_sound.then_some(Joint { name, parent: stored.parent.map(JointId), rest })
    };
    Some(Skeleton { joints: stored.iter().enumerate().map(joint).collect::<Option<_>>()? })
}

fn transform((position, rotation, scale): StoredTransform) -> Option<Transform> {
    let is_sound = position.iter().chain(&rotation).chain(&scale).all(|it| it.is_finite());
    is_sound.then_some(Transform { position, rotation, scale })
}

/// All the joints, each with the size of its skeleton; and each asset's layout.
type Common<'a> = (&'a [(usize, Arc<Joints>)], &'a [Layout]);

fn imported(stored: StoredAsset, common: Option<Common>) -> Option<Imported> {
    let clip = |clip: StoredClip| {
        let joints = match common.zip(clip.joints) {
            Some(((all, layouts), (index, asset))) => {
                let size = layouts.get(asset as usize)?.joints();
                Some(all.get(index as usize).filter(|it| it.0 == size)?.1.clone())
            }
            None => None,
        };
        let travel = clip.travel.map_or(Some(None), |keys| Travel::from_keys(&keys).map(Some))?;
        let StoredClip { plants, curves, raw_curve_bytes, build, paths, .. } = clip;
        let is_sound = plants.iter().flatten().chain(paths.as_flattened()).all(|it| it.is_finite())
            && build.as_ref().is_none_or(Build::is_sound);
        let packed = Packed {
            joints,
            travel,
            plants,
            curves,
            raw_curve_bytes: raw_curve_bytes as usize,
            build,
            paths,
        };
        is_sound.then_some((clip.baked_as, (Arc::new(packed), clip.joints.map(|it| it.1))))
    };
    let still = |(moment, pose): (_, Vec<_>)| {
        let pose: Vec<_> = pose.into_iter().map(transform).collect::<Option<_>>()?;
        (pose.len() == stored.real_joints as usize).then_some((moment, pose))
    };
    let take = |(name, duration, scaled)| {
        (0.0..=f32::MAX).contains(&duration).then_some(ClipInfo { name, duration, scaled })
    };
    let skeleton = skeleton(stored.joints.get(..stored.real_joints as usize)?)?;
    let asset = Asset {
        skeleton,
        clips: Vec::new(),
        meshes: Vec::new(),
        kind: Kind::Body,
        warnings: Vec::new(),
    };
    Some(Imported {
        asset: Arc::new(asset),
        kind: *[AssetKind::Body, AssetKind::Curves, AssetKind::Flipbook]
            .get(usize::from(stored.kind))?,
        hips: (stored.hips < stored.real_joints).then_some(stored.hips as usize)?,
        clips: stored.takes.into_iter().map(take).collect::<Option<_>>()?,
        curves: stored.curves,
        morphs: stored.morphs,
        store: Store::Baked {
            clips: stored.clips.into_iter().map(clip).collect::<Option<_>>()?,
            stills: stored.stills.into_iter().map(still).collect::<Option<_>>()?,
        },
    })
}
