//! Joins files that share a hierarchy into one asset.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use posec_kernels::{JointId, Transform};

use super::stack::Stack;
use super::{Budget, Cause, MAX_CLIPS};
use crate::asset::{Asset, Clip, Keys, Kind, Skeleton, Track};
use crate::names::make_unique;

pub(super) struct Merger {
    asset: Asset,
    /// Each file, and how many of the clips it gave.
    sources: Vec<(PathBuf, usize)>,
    /// Once there is a second flipbook.
    stack: Option<Stack>,
}

impl Merger {
    pub fn new(path: &Path, asset: Asset) -> Self {
        Self { sources: vec![(path.to_owned(), asset.clips.len())], asset, stack: None }
    }

    /// Takes another file's clips, and its meshes if there are none yet.
    pub fn add(&mut self, path: &Path, mut other: Asset, budget: &mut Budget) -> Result<(), Cause> {
        let clips = self.asset.clips.len() + other.clips.len();
        if clips > MAX_CLIPS {
            return Err(Cause::TooManyClips(clips));
        }
        match (&self.asset.kind, std::mem::take(&mut other.kind)) {
            (Kind::Body, Kind::Body) | (Kind::Curves, Kind::Curves) => {}
            (Kind::Flipbook(first), Kind::Flipbook(sheet)) => {
                let stack = self.stack.get_or_insert_with(|| Stack::new(first));
                stack.add(sheet, &mut other.clips, budget)?;
            }
            (ours, theirs) => {
                let (own, others) = (contents(&theirs), contents(ours));
                return Err(Cause::OtherKind { first: self.sources[0].0.clone(), own, others });
            }
        }
        let ids = self.match_joints(&other.skeleton)?;
        let rests = ids
            .iter()
            .zip(&other.skeleton.joints)
            .map(|(id, joint)| (*id, self.asset.skeleton.joints[id.index()].rest, joint.rest));
        let changed: Vec<_> = rests.filter(|(_, ours, theirs)| ours != theirs).collect();
        budget.reserve((changed.len() * other.clips.len()) as u64 * size_of::<Track>() as u64)?;

        for clip in &mut other.clips {
            for track in &mut clip.tracks {
                track.joint = ids[track.joint.index()];
            }
            keep_rest_pose(clip, &changed);
        }
        if self.asset.meshes.is_empty() {
            for binding in other.meshes.iter_mut().flat_map(|mesh| &mut mesh.bindings) {
                binding.joint = binding.joint.map(|joint| ids[joint.index()]);
            }
            self.asset.meshes = other.meshes;
        }
        self.sources.push((path.to_owned(), other.clips.len()));
        self.asset.clips.append(&mut other.clips);
        self.asset.warnings.append(&mut other.warnings);
        Ok(())
    }

    /// For each of `other`'s joints, ours of the same name.
    fn match_joints(&self, other: &Skeleton) -> Result<Vec<JointId>, Cause> {
        let differs = |joint: &str, difference| Cause::OtherHierarchy {
            first: self.sources[0].0.clone(),
            joint: joint.to_owned(),
            difference,
        };
        let ours = &self.asset.skeleton;
        let mut unmatched: HashMap<&str, JointId> =
            ours.ids().map(|id| (ours.joints[id.index()].name.as_str(), id)).collect();
        let mut ids: Vec<JointId> = Vec::new();
        for joint in &other.joints {
            let id = unmatched.remove(joint.name.as_str());
            let id = id.ok_or_else(|| differs(&joint.name, "is only in this file"))?;
            if ours.joints[id.index()].parent != joint.parent.map(|parent| ids[parent.index()]) {
                return Err(differs(&joint.name, "has another parent"));
            }
            ids.push(id);
        }
        match unmatched.into_iter().min_by_key(|&(_, id)| id) {
            Some((name, _)) => Err(differs(name, "is missing")),
            None => Ok(ids),
        }
    }

    /// Exporters often give every take one name, so clips whose names clash take their file's.
    pub fn finish(mut self) -> Asset {
        let clips = &mut self.asset.clips;
        let mut seen = HashSet::new();
        let clashes: HashSet<&str> = clips
            .iter()
            .map(|clip| clip.name.as_str())
            .filter(|name| !seen.insert(*name))
            .collect();
        let files = self.sources.iter().flat_map(|file| std::iter::repeat_n(file, file.1));
        let rename = |(clip, (path, count)): (&Clip, &(PathBuf, usize))| {
            let file = path.file_stem().unwrap_or_default().to_string_lossy();
            match (clashes.contains(clip.name.as_str()), count) {
                (false, _) => clip.name.clone(),
                (true, 1) => file.into_owned(),
                (true, _) => format!("{file}/{}", clip.name),
            }
        };
        let wanted: Vec<String> = clips.iter().zip(files).map(rename).collect();
        let items: Vec<_> = wanted.iter().map(|name| (name.as_str(), "clip".to_owned())).collect();
        let names = make_unique("clip", &items, &mut self.asset.warnings);
        for (clip, name) in clips.iter_mut().zip(names) {
            clip.name = name;
        }
        if let (Some(stack), Kind::Flipbook(first)) = (self.stack, &mut self.asset.kind) {
            stack.finish(first);
        }
        self.asset
    }
}

fn contents(kind: &Kind) -> &'static str {
    match kind {
        Kind::Body => "a skeleton",
        Kind::Curves => "only curves",
        Kind::Flipbook(_) => "a flipbook",
    }
}

/// Keys what `clip` leaves at rest, wherever its own file rests otherwise than the first, so that
/// it plays as it does alone. Each of `changed` is a joint, its rest there, and its rest here.
fn keep_rest_pose(clip: &mut Clip, changed: &[(JointId, Transform, Transform)]) {
    fn hold<const N: usize>(keys: &mut Option<Keys<N>>, first: [f32; N], own: [f32; N]) {
        if keys.is_none() && first != own {
            *keys = Some(Keys::constant(own));
        }
    }
    clip.tracks.sort_by_key(|track| track.joint);
    let sorted = clip.tracks.len();
    for &(joint, first, own) in changed {
        let found = clip.tracks[..sorted].binary_search_by_key(&joint, |track| track.joint);
        let index = found.unwrap_or_else(|_| {
            clip.tracks.push(Track::new(joint));
            clip.tracks.len() - 1
        });
        let track = &mut clip.tracks[index];
        hold(&mut track.position, first.position, own.position);
        hold(&mut track.rotation, first.rotation, own.rotation);
        hold(&mut track.scale, first.scale, own.scale);
    }
}
