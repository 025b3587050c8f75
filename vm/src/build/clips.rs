//! Puts a program's clips in its package: their joints packed, and what the script writes on them in tables.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use posec_assets::{Virtual, mirrored_name, parallel};
use posec_compiler::layout::clip_handle;
use posec_kernels::{JointId, Layout};
use posec_lang::hir::{self, ClipId};
use posec_lang::{AssetId, Diagnostic};
use posec_package::tables::{
    ClipEvent, ClipTable, ClipWindow, CurveSource, EventId, Footsteps, Leg, Phases,
};
use posec_package::{PackedCurve, Retarget, content};

use super::codes;
use super::databases::features;
use super::files::Files;
use super::fits::Fit;
use super::footsteps::{Walked, Walker};
use super::imported::{BakedAs, Imported, Store};
use super::packer::{Made, Packed, Packer, Target};
use super::payloads::payload_id;
use super::reaches::Reaches;
use crate::Engine;

/// Those of all the skeletons on one asset.
pub fn virtuals(program: &hir::Program, asset: AssetId) -> Vec<Virtual> {
    let id = |joint: u32| JointId(joint as u16);
    let own = program.virtuals.iter().filter(|it| it.asset == asset);
    own.map(|it| Virtual { name: it.name.clone(), bone: id(it.bone), space: it.space.map(id) })
        .collect()
}

/// Gives each skeleton its spare clips: all that the user's scripts declare and that can play on it. A baked file of the first
/// version lacks those that no graph names.
pub fn add_spares(program: &mut hir::Program, Files { sources, catalog, assets, .. }: &Files) {
    if program.slots.is_empty() {
        return;
    }
    for index in 0..program.skeletons.len() {
        let hir::Skeleton { name, asset, .. } = &program.skeletons[index];
        let is_at_hand = |clip: &hir::Clip| match &assets[clip.asset.0 as usize].store {
            Store::Made(_) => true,
            Store::Baked { clips, .. } => {
                let skeleton = is_made_for_skeleton(clip, *asset).then_some(name);
                clips.keys().any(|key| key.0 == clip.name && key.2.as_ref() == skeleton)
            }
        };
        let is_spare = |clip: &hir::Clip| {
            clip.span != catalog.asset(clip.asset).span
                && (clip.montage, clip.database) == (None, None)
                && !sources.file(clip.span.file).is_standard()
                && program.plays_on(clip, *asset)
                && is_at_hand(clip)
        };
        let spares = (0..).map(ClipId).zip(&program.clips).filter(|it| is_spare(it.1));
        program.skeletons[index].spare_clips = spares.map(|it| it.0).collect();
    }
}

/// Whether graphs on other skeletons of an asset cannot share it.
fn is_made_for_skeleton(clip: &hir::Clip, asset: AssetId) -> bool {
    !clip.bodiless && clip.asset != asset
        || clip.database.is_some()
        || !clip.marks.is_empty()
        || clip.windows.iter().any(|window| window.by.is_some())
}

/// The graph that a clip is made for.
#[derive(Clone, Copy)]
pub struct User {
    pub asset: AssetId,
    pub skeleton: usize,
    /// Whether it asks how far clips travel.
    pub measures: bool,
}

/// A clip, the skeleton that it was made for if no other can share it, and whether its travel was asked for.
type MadeFor = (ClipId, Option<usize>, bool);

/// One of a package's clips, as it was made.
pub struct BuiltClip {
    pub id: ClipId,
    pub baked_as: BakedAs,
    pub packed: Arc<Packed>,
    /// The asset whose skeleton its joints fit.
    pub owner: AssetId,
    /// The error that it was allowed, in metres.
    pub bound: f32,
}

impl BuiltClip {
    pub fn content(&self, program: &hir::Program) -> content::Clip {
        content::Clip {
            skeleton: (!program.clip(self.id).bodiless).then_some(self.owner.0),
            tracks: self.packed.joints.clone(),
            data: self.packed.data.clone(),
        }
    }
}

/// Each is made once, when the first graph needs it.
pub struct Clips<'a> {
    engine: &'a Engine,
    program: &'a hir::Program,
    assets: &'a [Arc<Imported>],
    /// One for each of the program's retargets.
    fits: &'a [Fit],
    pub packer: Packer<'a>,
    /// For each clip, how many of its asset's had its name before it.
    ordinals: Vec<u32>,
    /// By name, in lower case.
    curves: HashMap<String, usize>,
    /// Each one's index in the next three.
    made: BTreeMap<MadeFor, u32>,
    pub built: Vec<BuiltClip>,
    pub tables: Vec<ClipTable>,
    pub footsteps: Vec<Footsteps>,
    /// Those that the tables name.
    pub retargets: Vec<Arc<Retarget>>,
}

impl<'a> Clips<'a> {
    pub fn new(
        engine: &'a Engine,
        program: &'a hir::Program,
        assets: &'a [Arc<Imported>],
        fits: &'a [Fit],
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
            fits,
            packer,
            ordinals: ordinals.collect(),
            curves,
            made: BTreeMap::new(),
            built: Vec::new(),
            tables: Vec::new(),
            footsteps: Vec::new(),
            retargets: Vec::new(),
        }
    }

    fn key(&self, id: ClipId, user: User) -> MadeFor {
        let is_own = is_made_for_skeleton(self.program.clip(id), user.asset);
        (id, is_own.then_some(user.skeleton), user.measures)
    }

    fn fit(&self, id: ClipId, user: User) -> Option<&'a Fit> {
        let clip = self.program.clip(id);
        let is_foreign = !clip.bodiless && clip.asset != user.asset;
        self.program
            .retarget(clip.asset, user.asset)
            .filter(|_| is_foreign)
            .map(|index| &self.fits[index])
    }

    /// The index of one that has been made.
    pub fn index(&self, id: ClipId, user: User) -> u32 {
        self.made[&self.key(id, user)]
    }

    fn baked_as(&self, (id, skeleton, measures): MadeFor) -> BakedAs {
        let skeleton = skeleton.map(|index| self.program.skeletons[index].name.clone());
        (self.program.clip(id).name.clone(), self.ordinals[id.0 as usize], skeleton, measures)
    }

    /// Makes those of some clips that are not made yet. `layout` is the user's, with scale, and `traced` has the joints of
    /// each database among them.
    pub fn make(
        &mut self,
        ids: &[ClipId],
        user: User,
        layout: &Arc<Layout>,
        (traced, reaches): (&BTreeMap<u32, Vec<JointId>>, &Reaches),
    ) -> Result<(), Box<Diagnostic>> {
        let own = virtuals(self.program, user.asset);
        let target = |id: ClipId| {
            let traced = self.program.clip(id).database.and_then(|index| traced.get(&index));
            let (fit, traced) = (self.fit(id, user), traced.map_or(&[][..], Vec::as_slice));
            let reaches = reaches.get(&id).map_or(&[][..], Vec::as_slice);
            Target { layout, virtuals: &own, measures: user.measures, fit, traced, reaches }
        };
        let make = |&id: &ClipId| self.packed(id, user, target(id));
        // Only those that need packing are worth a thread, or a place on the progress bar.
        let missing =
            ids.iter().copied().filter(|&id| !self.made.contains_key(&self.key(id, user)));
        let (new, known): (Vec<_>, Vec<_>) = missing.partition(|&id| {
            let clip = self.program.clip(id);
            matches!(&self.assets[clip.asset.0 as usize].store, Store::Made(made) if !self.packer.has(made, clip, target(id)))
        });
        let ended = Mutex::new(0);
        let mut made = parallel::map(&new, parallel::threads_for(new.len()), |id| {
            let packed = make(id);
            // The lock keeps the counts in order.
            let mut ended = ended.lock().unwrap_or_else(PoisonError::into_inner);
            *ended += 1;
            self.engine.build.progress.iter().for_each(|tell| tell(*ended, new.len()));
            packed
        });
        made.extend(known.iter().map(make));
        // Their order in the package must not depend on which an earlier load had packed.
        for (&id, packed) in new.iter().chain(&known).zip(made).collect::<BTreeMap<_, _>>() {
            packed.and_then(|packed| self.add(id, user, packed)).map_err(|cause| {
                Diagnostic::new(
                    codes::UNPACKABLE_CLIP,
                    self.program.clip(id).span,
                    cause.to_string(),
                )
            })?;
        }
        Ok(())
    }

    /// Adds some legs to the footsteps of clips that have been made.
    pub fn find_footsteps(
        &mut self,
        ids: &[ClipId],
        user: User,
        layout: &Layout,
        legs: &[Leg],
    ) -> Result<(), Box<Diagnostic>> {
        let asset = |id: AssetId| &*self.assets[id.0 as usize].asset;
        let lacks =
            |index: usize, leg: Leg| self.footsteps[index].legs.iter().all(|it| it.leg != leg);
        let mut indices: Vec<_> = ids.iter().map(|&id| self.index(id, user) as usize).collect();
        indices.retain(|&index| legs.iter().any(|&leg| lacks(index, leg)));
        if indices.is_empty() {
            return Ok(());
        }
        let walker = Walker::new(asset(user.asset), layout, legs);
        let found = parallel::map(&indices, parallel::threads_for(indices.len()), |&index| {
            let (BuiltClip { id, packed, .. }, table) = (&self.built[index], &self.tables[index]);
            let retarget = table.retarget.map(|it| &self.retargets[it as usize]);
            let declared = self.program.clip(*id);
            walker.footsteps(Walked { declared, source: asset(declared.asset), packed, retarget })
        });
        for (index, found) in indices.into_iter().zip(found) {
            let known = std::mem::replace(&mut self.footsteps[index], found?).legs;
            self.footsteps[index]
                .legs
                .extend(known.into_iter().filter(|it| !legs.contains(&it.leg)));
        }
        Ok(())
    }

    fn add(&mut self, id: ClipId, user: User, packed: Arc<Packed>) -> Made<()> {
        let (clip, key) = (self.program.clip(id), self.key(id, user));
        let fit = self.fit(id, user).filter(|_| packed.data.build.is_some());
        let retarget = fit.map(|fit| self.retarget_index(fit.fitter.retarget()));
        self.tables.push(ClipTable { retarget, ..self.table(id, &packed)? });
        self.footsteps.push(Footsteps::default());
        self.made.insert(key, self.built.len() as u32);
        let owner = if fit.is_some() || clip.bodiless { clip.asset } else { user.asset };
        let (baked_as, bound) = (self.baked_as(key), self.packer.aim(clip).bound);
        self.built.push(BuiltClip { id, baked_as, packed, owner, bound });
        Ok(())
    }

    fn retarget_index(&mut self, retarget: &Arc<Retarget>) -> u32 {
        let known = self.retargets.iter().position(|known| Arc::ptr_eq(known, retarget));
        known.unwrap_or_else(|| {
            self.retargets.push(retarget.clone());
            self.retargets.len() - 1
        }) as u32
    }

    fn packed(&self, id: ClipId, user: User, target: Target) -> Made<Arc<Packed>> {
        let clip = self.program.clip(id);
        let Imported { asset, store, .. } = &*self.assets[clip.asset.0 as usize];
        let baked = match store {
            Store::Made(made) => return self.packer.packed(asset, made, clip, target),
            Store::Baked { clips, .. } => clips,
        };
        let fits = |(packed, shape): &&(Arc<Packed>, Option<u32>)| {
            let owner = if packed.data.build.is_some() {
                target.fit.map(|_| clip.asset)
            } else {
                Some(user.asset)
            };
            let has_joints = *shape == owner.map(|owner| owner.0).filter(|_| !clip.bodiless)
                && shape.is_none() == clip.bodiless;
            packed.paths.len()
                == features::times(clip.duration).len() * target.traced.len() + target.reaches.len()
                && (has_joints || self.engine.server)
        };
        // Another version of the compiler may not ask for travel just where this one does.
        let keys = [user.measures, !user.measures]
            .map(|measures| self.baked_as(self.key(id, User { measures, ..user })));
        let found = keys.iter().find_map(|key| baked.get(key)).filter(fits);
        found.map(|it| it.0.clone()).ok_or_else(|| {
            format!("the baked file lacks the clip \"{}\": bake it again", clip.name).into()
        })
    }

    /// Each curve's value in clips that lack it, for a graph on one asset: the script's, or else the weight at rest of that
    /// asset's morph, or else of another's. Where several of those disagree, the least counts.
    pub fn curve_defaults(&self, own: AssetId) -> Vec<f32> {
        let mut rests = vec![None::<(bool, f32)>; self.program.curves.len()];
        for (id, asset) in (0..).map(AssetId).zip(self.assets) {
            for (name, rest) in &asset.morphs {
                let Some(&index) = self.curves.get(&name.to_lowercase()) else { continue };
                let offered = (id != own, *rest);
                rests[index] = rests[index].filter(|known| *known <= offered).or(Some(offered));
            }
        }
        let default = |curve: &hir::Curve| {
            let rest = rests[self.curves[&curve.name.to_lowercase()]];
            curve.default.or(rest.map(|it| it.1)).unwrap_or(0.0)
        };
        self.program.curves.iter().map(default).collect()
    }

    /// The script's keys take the place of the asset's.
    fn curves(&self, clip: &hir::Clip, packed: &Packed) -> Vec<(usize, CurveSource)> {
        let index = |name: &str| self.curves.get(&name.to_lowercase()).copied();
        let own = packed.data.curves.iter().enumerate().filter_map(|(at, (name, _))| {
            let twin = clip.mirrored.then(|| index(&mirrored_name(name))).flatten();
            Some((twin.or_else(|| index(name))?, CurveSource::Asset(at)))
        });
        let written = clip.curves.iter().map(|(id, keys)| {
            (id.0 as usize, CurveSource::Script(PackedCurve::Keys(keys[..].into())))
        });
        own.chain(written).collect::<BTreeMap<_, _>>().into_iter().collect()
    }

    fn table(&self, id: ClipId, packed: &Packed) -> Made<ClipTable> {
        let clip = self.program.clip(id);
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
        let event = |it: &hir::ClipEvent| ClipEvent {
            time: it.time.into(),
            event: EventId(it.kind.0),
            payload: payload_id(it.payload),
        };
        let count = clip.windows.iter().filter(|it| it.by.is_some()).count();
        let mut reaches =
            packed.paths[packed.paths.len().saturating_sub(clip.marks.len() + count)..].iter();
        let marks = reaches.by_ref().take(clip.marks.len()).copied().collect();
        let window = |it: &hir::ClipWindow| ClipWindow {
            start: it.start,
            end: it.end,
            window: it.kind,
            payload: payload_id(it.payload),
            reach: it.by.as_ref().and_then(|_| reaches.next()).copied().unwrap_or_default(),
        };
        Ok(ClipTable {
            handle: clip_handle(id),
            retarget: None,
            curves: self.curves(clip, packed),
            events: clip.events.iter().map(event).collect(),
            windows: clip.windows.iter().map(window).collect(),
            marks,
            sends: clip.root == hir::Root::Sent,
            phases: Phases::new(clip.duration.into(), markers),
        })
    }
}
