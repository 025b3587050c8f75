//! A baked file's second section: its scripts, and all that the checker and the builder would have asked of its assets.
//! Every version that was ever released must still be read, so these types change only with the file's version.

use std::collections::HashMap;
use std::sync::Arc;

use posec_assets::retarget::Chain;
use posec_assets::{Asset, Avatar, Joint, RestSource, Skeleton};
use posec_kernels::{JointId, Transform};
use posec_lang::{AssetKind, ClipInfo};
use posec_package::avatar::AvatarRig;
use posec_package::content::is_finite;
use posec_package::envelope::{Envelope, EnvelopeError};
use posec_package::ragdoll::Ragdoll;
use posec_package::{Content, JointTracks};
use serde::{Deserialize, Serialize};

use crate::build::imported::{BakedAs, Imported, Store};
use crate::build::packer::Packed;

/// The kinds of asset, by their stored numbers.
pub const KINDS: [AssetKind; 3] = [AssetKind::Body, AssetKind::Curves, AssetKind::Flipbook];

#[derive(Serialize, Deserialize)]
pub struct Source {
    pub platform: Option<String>,
    /// Each one's name and text.
    pub scripts: Vec<(String, String)>,
    /// Each script that uses another, that other, and any name after `as`.
    pub uses: Vec<(u32, u32, Option<String>)>,
    /// Each path that names an asset: its script, the byte that it starts at, and the asset.
    pub sites: Vec<(u32, u32, u32)>,
    /// One for each of the content's skeletons.
    pub assets: Vec<SourceAsset>,
}

#[derive(Serialize, Deserialize)]
pub struct SourceAsset {
    pub kind: u8,
    /// How many of its skeleton's joints are not virtual bones.
    pub real_joints: u32,
    pub hips: u32,
    /// Each one's name and duration, and whether it scales.
    pub takes: Vec<(String, f32, bool)>,
    pub curves: Vec<String>,
    pub morphs: Vec<(String, f32)>,
    pub clips: Vec<SourceClip>,
    /// The poses that retargets take for a rest, each with its take and time.
    pub stills: Vec<((u32, f32), Vec<Transform>)>,
    pub avatar: SourceAvatar,
    /// For each take, the time of its first key. Any that is left out is zero.
    pub first_keys: Vec<f32>,
    /// Whether its rest pose is an estimate.
    pub is_estimated: bool,
    /// Each with the digest of its chains and its block.
    pub ragdolls: Vec<(u128, Ragdoll)>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct SourceAvatar {
    chains: Vec<(String, Vec<JointId>)>,
    rig: AvatarRig,
}

/// The fields of a [`Packed`] that the content lacks.
#[derive(Serialize, Deserialize)]
pub struct SourceClip {
    pub baked_as: BakedAs,
    /// An index into the content's clips.
    pub content: u32,
    pub plants: Vec<Vec<f32>>,
    pub raw_curve_bytes: u64,
    pub paths: Vec<[f32; 3]>,
}

/// A baked file, as the stages of building take it.
pub struct Contents {
    pub platform: Option<String>,
    pub scripts: Vec<(String, String)>,
    pub uses: Vec<(u32, u32, Option<String>)>,
    /// The asset that is named at each place: a script, and a byte of it.
    pub sites: HashMap<(u32, u32), usize>,
    pub assets: Vec<Arc<Imported>>,
    /// A server has none.
    pub joints: Vec<Arc<JointTracks>>,
}

/// From a file's content and the bytes of its source section.
pub fn contents(content: &Content, source: &[u8]) -> Result<Contents, EnvelopeError> {
    Envelope::BAKED.decode::<Source>(source)?.with_content(content).ok_or(Envelope::BAKED.damaged())
}

impl Source {
    /// `None` if anything in it is out of range.
    pub fn with_content(self, content: &Content) -> Option<Contents> {
        let Self { platform, scripts, uses, sites, assets } = self;
        if uses.iter().any(|&(user, used, _)| user.max(used) as usize >= scripts.len()) {
            return None;
        }
        let assets = assets.into_iter().zip(&content.skeletons);
        let assets = assets.map(|(asset, joints)| asset.imported(joints, content).map(Arc::new));
        let assets: Vec<_> = assets.collect::<Option<_>>()?;
        let site = |(script, start, asset)| {
            ((asset as usize) < assets.len()).then_some(((script, start), asset as usize))
        };
        let sites = sites.into_iter().map(site).collect::<Option<_>>()?;
        let joints = content.clips.iter().filter_map(|clip| clip.tracks.clone()).collect();
        Some(Contents { platform, scripts, uses, sites, assets, joints })
    }
}

impl SourceAvatar {
    pub fn new(Avatar { chains, rig, .. }: &Avatar) -> Self {
        let chains = chains.iter().map(|chain| (chain.name.clone(), chain.joints.clone()));
        Self { chains: chains.collect(), rig: rig.clone() }
    }

    /// `None` unless it fits a skeleton of some length.
    fn checked(self, length: usize) -> Option<Avatar> {
        let chain = |(name, joints): (String, Vec<JointId>)| {
            let fits = joints.is_sorted_by(|a, b| a < b) && joints.last()?.index() < length;
            fits.then_some(Chain { name, joints })
        };
        let chains = self.chains.into_iter().map(chain).collect::<Option<_>>()?;
        self.rig.is_sound(length).then_some(Avatar {
            chains,
            rig: self.rig,
            faces_backwards: false,
        })
    }
}

impl SourceAsset {
    fn imported(self, joints: &posec_package::Skeleton, content: &Content) -> Option<Imported> {
        let real_joints = self.real_joints as usize;
        let clip = |SourceClip { baked_as, content: index, plants, raw_curve_bytes, paths }| {
            let clip = content.clips.get(index as usize)?;
            let is_sound =
                plants.iter().flatten().chain(paths.as_flattened()).all(|it| it.is_finite());
            let (joints, data, raw_curve_bytes) =
                (clip.tracks.clone(), clip.data.clone(), raw_curve_bytes as usize);
            let packed = Packed { joints, data, plants, raw_curve_bytes, paths };
            is_sound.then_some((baked_as, (Arc::new(packed), clip.skeleton)))
        };
        let is_still = |(_, pose): &(_, Vec<Transform>)| {
            pose.len() == real_joints && pose.iter().all(is_finite)
        };
        let take = |((name, duration, scaled), first_key)| {
            let is_sound =
                (0.0..=f32::MAX).contains(&duration) && (0.0..=duration).contains(&first_key);
            is_sound.then_some(ClipInfo { name, duration, first_key, scaled })
        };
        let takes =
            self.takes.into_iter().zip(self.first_keys.into_iter().chain(std::iter::repeat(0.0)));
        let joint = |(index, name): (usize, &String)| Joint {
            name: name.clone(),
            parent: joints.parents[index],
            rest: joints.rest[index],
        };
        let joints = joints.names.get(..real_joints)?.iter().enumerate().map(joint).collect();
        let skeleton = Skeleton { joints };
        let rest_source = if self.is_estimated { RestSource::Clips } else { RestSource::Saved };
        let asset = Asset {
            avatar: self.avatar.checked(real_joints)?,
            rest_source,
            ..Asset::new(skeleton)
        };
        Some(Imported {
            asset: Arc::new(asset),
            kind: *KINDS.get(usize::from(self.kind))?,
            hips: (self.hips < self.real_joints).then_some(self.hips as usize)?,
            clips: takes.map(take).collect::<Option<_>>()?,
            curves: self.curves,
            morphs: self.morphs,
            ragdolls: Some(self.ragdolls)
                .filter(|all| all.iter().all(|it| it.1.is_sound(real_joints)))?
                .into(),
            store: Store::Baked {
                clips: self.clips.into_iter().map(clip).collect::<Option<_>>()?,
                stills: Some(self.stills).filter(|stills| stills.iter().all(is_still))?,
            },
        })
    }
}
