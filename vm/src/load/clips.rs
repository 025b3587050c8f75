//! Makes a program's clips playable: their joints packed, and their notes ready for the logic.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use posec_assets::{Encoded, PackedCurve, Virtual, mirrored_name};
use posec_kernels::{JointId, Layout};
use posec_lang::hir::{self, ClipId};
use posec_lang::{AssetId, Diagnostic};

use super::imported::{BakedAs, Imported, Store};
use super::packer::{Made, Packed, Packer, Target};
use super::{codes, parallel};
use crate::Engine;
use crate::evaluate::Playable;
use crate::logic::{Cue, Notes, Phases};

/// Those of all the skeletons on one asset.
pub fn virtuals(program: &hir::Program, asset: AssetId) -> Vec<Virtual> {
    let id = |joint: u32| JointId(joint as u16);
    let own = program.virtuals.iter().filter(|it| it.asset == asset);
    own.map(|it| Virtual { name: it.name.clone(), bone: id(it.bone), space: it.space.map(id) })
        .collect()
}

/// Each is made once, when the first graph needs it.
pub struct Clips<'a> {
    engine: &'a Engine,
    program: &'a hir::Program,
    assets: &'a [Arc<Imported>],
    pub packer: Packer<'a>,
    /// For each clip, how many of its asset's had its name before it.
    ordinals: Vec<u32>,
    /// By name, in lower case.
    curves: HashMap<String, usize>,
    /// With whether its travel was asked for.
    pub made: BTreeMap<(ClipId, bool), (Arc<Packed>, Arc<Playable>)>,
}

impl<'a> Clips<'a> {
    pub fn new(
        engine: &'a Engine,
        program: &'a hir::Program,
        assets: &'a [Arc<Imported>],
        packer: Packer<'a>,
    ) -> Self {
        let mut counts = HashMap::new();
        let ordinals = program.clips.iter().map(|clip| {
            *counts.entry((clip.asset, &clip.name)).and_modify(|count| *count += 1).or_insert(0)
        });
        let curves = program.curves.iter().enumerate().rev();
        let curves = curves.map(|(index, curve)| (curve.name.to_lowercase(), index)).collect();
        Self {
            engine,
            program,
            assets,
            packer,
            ordinals: ordinals.collect(),
            curves,
            made: BTreeMap::new(),
        }
    }

    pub fn baked_as(&self, id: ClipId, measures: bool) -> BakedAs {
        (self.program.clip(id).name.clone(), self.ordinals[id.0 as usize], measures)
    }

    /// Makes those of some clips that are not made yet. They play on `asset`, and `layout` is its own, with scale.
    pub fn make(
        &mut self,
        ids: &[ClipId],
        asset: AssetId,
        layout: &Arc<Layout>,
        measures: bool,
    ) -> Result<(), Box<Diagnostic>> {
        let target = Target { layout, virtuals: &virtuals(self.program, asset), measures };
        let missing: Vec<_> =
            ids.iter().copied().filter(|&id| !self.made.contains_key(&(id, measures))).collect();
        let done = |count| self.engine.progress.iter().for_each(|tell| tell(count, missing.len()));
        let made = parallel::map(&missing, done, |&id| {
            let packed = self.packed(id, target)?;
            let playable = Arc::new(self.playable(self.program.clip(id), &packed)?);
            Made::Ok((packed, playable))
        });
        for (&id, made) in missing.iter().zip(made) {
            let span = self.program.clip(id).span;
            let made = made.map_err(|cause| {
                Diagnostic::new(codes::UNPACKABLE_CLIP, span, cause.to_string())
            })?;
            self.made.insert((id, measures), made);
        }
        Ok(())
    }

    fn packed(&self, id: ClipId, target: Target) -> Made<Arc<Packed>> {
        let clip = self.program.clip(id);
        let Imported { asset, store, .. } = &*self.assets[clip.asset.0 as usize];
        match store {
            Store::Made(made) => self.packer.packed(asset, made, clip, target),
            // Another version of the compiler may not ask for travel just where this one does.
            Store::Baked(baked) => [target.measures, !target.measures]
                .into_iter()
                .find_map(|measures| baked.get(&self.baked_as(id, measures)).cloned())
                .filter(|packed| packed.joints.is_none() == clip.bodiless || self.engine.server)
                .ok_or_else(|| {
                    format!("the baked file lacks the clip \"{}\": bake it again", clip.name).into()
                }),
        }
    }

    /// The script's keys take the place of the asset's.
    fn curves(&self, clip: &hir::Clip, packed: &Packed) -> Vec<(usize, PackedCurve)> {
        let index = |name: &str| self.curves.get(&name.to_lowercase()).copied();
        let own = packed.curves.iter().filter_map(|(name, curve)| {
            let twin = clip.mirrored.then(|| index(&mirrored_name(name))).flatten();
            Some((twin.or_else(|| index(name))?, curve.clone()))
        });
        let written = clip
            .curves
            .iter()
            .map(|(id, keys)| (id.0 as usize, PackedCurve::Keys(keys[..].into())));
        own.chain(written).collect::<BTreeMap<_, _>>().into_iter().collect()
    }

    fn playable(&self, clip: &hir::Clip, packed: &Packed) -> Made<Playable> {
        let asset = &self.assets[clip.asset.0 as usize].asset;
        let written = clip.markers.iter().map(|(time, name, mirrored)| {
            (*time, if *mirrored { mirrored_name(name) } else { name.clone() })
        });
        let mut markers: Vec<_> = written.collect();
        for (foot, plants) in clip.feet.iter().zip(&packed.plants) {
            let name = &asset.skeleton.joints[*foot as usize].name;
            // A cut keeps the markers within it, which may be none.
            if plants.is_empty() && clip.cut.is_none() {
                return Err(format!(
                    "\"{name}\" never comes down in this clip, so it gives no marker"
                )
                .into());
            }
            markers.extend(plants.iter().map(|&time| (time, name.clone())));
        }
        let notes = Notes {
            duration: clip.duration.into(),
            events: clip
                .events
                .iter()
                .map(|&(time, event, payload)| Cue { time: time.into(), event, payload })
                .collect(),
            windows: clip.windows.clone(),
            sends: clip.root == hir::Root::Sent,
            phases: Phases::new(clip.duration.into(), markers),
            travel: packed.travel.clone(),
        };
        let joints = packed.joints.clone();
        let fast =
            match joints.as_ref().and_then(|joints| joints.packed()).map(|packed| &packed.joints) {
                Some(Encoded::Fast(clip)) => Some(clip.clone()),
                _ => None,
            };
        let (duration, additive) = (clip.duration, clip.additive.is_some());
        Ok(Playable { joints, fast, duration, additive, curves: self.curves(clip, packed), notes })
    }
}
