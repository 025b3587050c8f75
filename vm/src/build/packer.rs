//! Works out all that a declared clip needs from its asset's keys, or finds that it has been.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::Mat4;
use posec_assets::retarget::{Passage, positions};
use posec_assets::{
    Aim, Asset, Clip, Edit, Fitting, Options, Root, Sampled, Skeleton, Travel, Virtual, compress,
    digest, frames, prepare, uncompressed,
};
use posec_kernels::{JointId, Layout};
use posec_lang::{Packing, hir};
use posec_package::content::ClipData;
use posec_package::envelope::encode;
use posec_package::{JointTracks, PackedCurve};
use xxhash_rust::xxh3::xxh3_64;

use super::databases::features;
use super::fits::Fit;
use super::reaches::Reach;
use crate::Engine;

pub type Made<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[derive(Default)]
pub struct Packed {
    pub joints: Option<Arc<JointTracks>>,
    pub data: Arc<ClipData>,
    /// When each of its feet comes down.
    pub plants: Vec<Vec<f32>>,
    /// A float for each key of its curves.
    pub raw_curve_bytes: usize,
    /// For a database, where each traced joint is in each frame. Then the point of each reach.
    pub paths: Vec<[f32; 3]>,
}

/// What a graph needs of its clips.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    /// With scale.
    pub layout: &'a Arc<Layout>,
    pub virtuals: &'a [Virtual],
    /// Whether the travel of every clip is found, taken out or not.
    pub measures: bool,
    /// If the clip is of another skeleton.
    pub fit: Option<&'a Fit>,
    pub traced: &'a [JointId],
    pub reaches: &'a [Option<Reach>],
}

pub struct Packer<'a> {
    engine: &'a Engine,
    /// For what neither a clip nor its asset says.
    defaults: Packing,
    known: &'a Mutex<HashMap<u128, Arc<JointTracks>>>,
    /// What is left for the background.
    waiting: Mutex<Vec<Job>>,
}

/// By all that each was made from; with whether the load under way has used it.
pub type Recipes = Mutex<HashMap<String, (Arc<Packed>, bool)>>;

type Job = (Arc<JointTracks>, Sampled, Arc<Layout>, Aim);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Packer<'a> {
    pub fn new(
        engine: &'a Engine,
        platform: Packing,
        known: &'a Mutex<HashMap<u128, Arc<JointTracks>>>,
    ) -> Self {
        Self {
            engine,
            defaults: engine.build.packing.or(platform),
            known,
            waiting: Mutex::default(),
        }
    }

    pub fn aim(&self, clip: &hir::Clip) -> Aim {
        let (Packing { small, within, .. }, usual) =
            (clip.packing.or(self.defaults), Aim::default());
        Aim { small: small.unwrap_or(usual.small), bound: within.unwrap_or(usual.bound) }
    }

    /// All that a packed clip is made from, but for its asset.
    fn recipe(&self, clip: &hir::Clip, target: Target) -> String {
        let hir::Clip {
            take, cut, loops, mirrored, additive, root, distance, feet, packing, ..
        } = clip;
        let fit = target.fit.map(|fit| fit.digest);
        let how = (target.virtuals, target.measures, fit, target.traced, packing.or(self.defaults));
        format!(
            "{:?}",
            (
                how,
                clip.pace,
                target.reaches,
                take,
                cut,
                loops,
                mirrored,
                additive,
                root,
                distance,
                feet
            )
        )
    }

    pub fn has(&self, made: &Recipes, clip: &hir::Clip, target: Target) -> bool {
        lock(made).contains_key(&self.recipe(clip, target))
    }

    /// Takes it from `made`, or puts it there.
    pub fn packed(
        &self,
        asset: &Asset,
        made: &Recipes,
        clip: &hir::Clip,
        target: Target,
    ) -> Made<Arc<Packed>> {
        let recipe = self.recipe(clip, target);
        if let Some((known, used)) = lock(made).get_mut(&recipe) {
            *used = true;
            return Ok(known.clone());
        }
        let packed = Arc::new(self.pack(asset, clip, target)?);
        lock(made).insert(recipe, (packed.clone(), true));
        Ok(packed)
    }

    fn pack(&self, asset: &Asset, clip: &hir::Clip, target: Target) -> Made<Packed> {
        let Target { layout, virtuals, measures, fit, traced, reaches } = target;
        let authored = &asset.clips[clip.take as usize];
        let take = authored.retimed(clip.pace);
        let retimed = |time: f32| authored.retimed_time(time, clip.pace);
        let cut = clip.cut.map(|(a, b)| (retimed(a).min(retimed(b)), retimed(a).max(retimed(b))));
        let (curves, raw_curve_bytes) = curves(asset, clip, &take, cut);
        if clip.bodiless {
            let data = with_source(ClipData { curves, ..ClipData::default() }, 0);
            return Ok(Packed { data, raw_curve_bytes, ..Packed::default() });
        }
        let root = match clip.root {
            hir::Root::Kept if measures && clip.additive.is_none() => Root::Measure,
            hir::Root::Kept => Root::Keep,
            hir::Root::InPlace | hir::Root::Sent => Root::Remove,
        };
        let feet: Vec<JointId> = clip.feet.iter().map(|&foot| JointId(foot as u16)).collect();
        let edit = Edit {
            cut,
            mirror: clip.mirrored,
            loops: clip.loops,
            root,
            distance: clip.distance,
            feet: &feet,
        };
        let prepared = prepare(asset, &take, &edit)?;

        let other = clip.additive.filter(|from| !from.own).map(|from| {
            let edit = Edit {
                cut: None,
                mirror: from.mirrored,
                loops: false,
                // Both lose their travel or neither does, or the difference would hold it.
                root: if root == Root::Remove { root } else { Root::Keep },
                distance: None,
                feet: &[],
            };
            prepare(asset, &asset.clips[from.take as usize], &edit)
        });
        let other = other.transpose()?;
        let additive = clip.additive.map(|from| match &other {
            Some(other) => (&*other.clip, from.time),
            None => (&*prepared.clip, retimed(from.time)),
        });
        let in_model = clip.additive.is_some_and(|from| from.in_model);
        let Packing { sample_rate, half_rate, .. } = clip.packing.or(self.defaults);
        let half_rate = half_rate == Some(true);
        let options = Options {
            cut,
            additive,
            in_model,
            virtuals,
            sample_rate,
            half_rate,
            aim: self.aim(clip),
            removal: prepared.removal.as_ref(),
            fitting: None,
        };
        let span = cut.unwrap_or((0.0, prepared.clip.duration));
        let travel =
            prepared.travel.as_ref().filter(|_| root == Root::Remove || prepared.carrier.is_none());
        let passage = Passage { clip: &prepared.clip, span, travel, loops: clip.loops };
        let build = fit.map(|fit| fit.fitter.build(passage));
        let fit = fit.zip(build.as_ref());
        let at_run_time = fit.filter(|(fit, _)| !fit.at_load[usize::from(additive.is_some())]);
        let (options, layout) = match fit {
            None => (options, layout),
            Some((Fit { fitter, .. }, _)) if at_run_time.is_some() => {
                let (virtuals, layout) = fitter.source();
                (Options { virtuals, ..options }, layout)
            }
            Some((Fit { fitter, digest, .. }, build)) => {
                let fitting = Some(Fitting { fitter, build, digest: *digest });
                (Options { virtuals: &[], fitting, ..options }, layout)
            }
        };
        let joints = (!self.engine.server)
            .then(|| self.joints(&asset.skeleton, &prepared.clip, &options, layout))
            .transpose()?;
        let skeleton = fit.map_or(&asset.skeleton, |(fit, _)| &fit.skeleton);
        let pose_at = |time: f32| match fit {
            Some((fit, build)) => fit.fitter.sample(&prepared.clip, build, span.0, span.0 + time),
            None => prepared.clip.sample(skeleton, span.0 + time),
        };
        let point = |Reach { time, joint, offset }: Reach| {
            let place = Mat4::from_cols_array_2d(&skeleton.model_matrices(&pose_at(time))[joint]);
            place.transform_point3(offset.into()).into()
        };
        let paths = features::times(clip.duration)
            .take_while(|_| !traced.is_empty())
            .flat_map(|time| positions(skeleton, &pose_at(time), traced))
            .chain(reaches.iter().map(|reach| reach.map(point).unwrap_or_default()))
            .collect();
        let unpacked =
            Options { sample_rate: None, half_rate: false, aim: Aim::default(), ..options };
        let keys = digest(&asset.skeleton, &prepared.clip, &unpacked, &[]);
        let pace = fit.map(|(fit, build)| fit.fitter.pace(build, prepared.carrier));
        let travel = prepared.travel.map(|travel| pace.into_iter().fold(travel, Travel::scaled));
        let (plants, build) = (prepared.plants, at_run_time.map(|(_, build)| build.clone()));
        let data = with_source(ClipData { source: 0, travel, curves, build }, keys);
        Ok(Packed { joints, data, plants, raw_curve_bytes, paths })
    }

    fn joints(
        &self,
        skeleton: &Skeleton,
        clip: &Clip,
        options: &Options,
        layout: &Arc<Layout>,
    ) -> Made<Arc<JointTracks>> {
        let (codecs, aim) = (&self.engine.codecs, options.aim);
        let digest = digest(skeleton, clip, options, codecs);
        if let Some(known) = lock(self.known).get(&digest) {
            return Ok(known.clone());
        }
        let frames = frames(skeleton, clip, options)?;
        let joints = if self.engine.build.packs_in_background {
            let joints =
                Arc::new(JointTracks::waiting(digest, layout.joints(), uncompressed(&frames)));
            lock(&self.waiting).push((joints.clone(), frames, layout.clone(), aim));
            joints
        } else {
            Arc::new(JointTracks::ready(
                digest,
                layout.joints(),
                compress(&frames, layout, aim, codecs),
            ))
        };
        Ok(lock(self.known).entry(digest).or_insert(joints).clone())
    }

    /// Starts a thread on what was left for the background. It skips the clips that nothing holds any longer.
    pub fn finish(self) {
        let waiting = self.waiting.into_inner().unwrap_or_else(PoisonError::into_inner);
        if waiting.is_empty() {
            return;
        }
        let (queue, codecs) = (Arc::new(Mutex::new(waiting)), self.engine.codecs.clone());
        let work = move || {
            for (joints, frames, layout, aim) in std::mem::take(&mut *lock(&queue)) {
                if Arc::strong_count(&joints) > 1 {
                    joints.finish(compress(&frames, &layout, aim, &codecs));
                }
            }
        };
        if std::thread::Builder::new().name("posec packer".into()).spawn(work.clone()).is_err() {
            work();
        }
    }
}

/// Gives a clip the digest of its source, from all else that it has and a digest of its joints' keys.
pub fn with_source(data: ClipData, keys: u128) -> Arc<ClipData> {
    Arc::new(ClipData { source: xxh3_64(&encode(&(keys, &data), Vec::new())), ..data })
}

/// A clip's own curves, and their size as keys.
fn curves(
    asset: &Asset,
    clip: &hir::Clip,
    take: &Clip,
    cut: Option<(f32, f32)>,
) -> (Vec<(String, PackedCurve)>, usize) {
    let (from, to) = cut.unwrap_or((0.0, take.duration));
    let (mut packed, mut keys) = (Vec::new(), 0);
    for curve in &take.curves {
        let less = clip.additive.filter(|_| !clip.bodiless).and_then(|reference| {
            let mut others = asset.clips[reference.take as usize].curves.iter();
            let other =
                others.find(|other| other.name.to_lowercase() == curve.name.to_lowercase())?;
            Some(other.keys.sample(reference.time)[0])
        });
        packed.push((
            curve.name.clone(),
            posec_assets::pack_curve(&curve.keys, (from, to), less.unwrap_or(0.0)),
        ));
        keys += curve.keys.times.iter().filter(|time| (from..=to).contains(time)).count().max(1);
    }
    (packed, keys * size_of::<f32>())
}
