//! Makes a declared clip playable: its joints packed, and its notes ready for the logic.

use std::sync::PoisonError;

use posec_assets::{Asset, Edit, Options, Root, Travel, Virtual, mirrored_name, pack, prepare};
use posec_kernels::{JointId, Layout, PackedClip};
use posec_lang::{AssetId, hir};

use super::cache::Imported;
use crate::evaluate::Playable;
use crate::logic::{Cue, Notes, Phases};

type Made<T> = Result<T, Box<dyn std::error::Error>>;

/// All that is worked out from a clip's joints.
#[derive(Clone)]
pub struct Packed {
    joints: Option<PackedClip>,
    travel: Option<Travel>,
    /// When each of its feet comes down.
    plants: Vec<Vec<f32>>,
}

/// What a graph needs of its clips.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    /// Without one, their joints are left out.
    pub layout: Option<&'a Layout>,
    pub virtuals: &'a [Virtual],
    /// Whether the travel of every clip is found, taken out or not.
    pub measures: bool,
}

/// Those of all the skeletons on one asset.
pub fn virtuals(program: &hir::Program, asset: AssetId) -> Vec<Virtual> {
    let id = |joint: u32| JointId(joint as u16);
    let own = program.virtuals.iter().filter(|it| it.asset == asset);
    own.map(|it| Virtual { name: it.name.clone(), bone: id(it.bone), space: it.space.map(id) })
        .collect()
}

/// All that [`packed`] depends on, within one asset.
fn recipe(clip: &hir::Clip, Target { layout, virtuals, measures }: Target) -> String {
    let hir::Clip { take, cut, loops, mirrored, additive, root, distance, feet, .. } = clip;
    let target = (layout.map(Layout::scaled), virtuals, measures);
    format!("{:?}", (target, take, cut, loops, mirrored, additive, root, distance, feet))
}

fn packed(asset: &Asset, clip: &hir::Clip, target: Target) -> Made<Packed> {
    let Target { layout, virtuals, measures } = target;
    let root = match clip.root {
        hir::Root::Kept if measures && clip.additive.is_none() => Root::Measure,
        hir::Root::Kept => Root::Keep,
        hir::Root::InPlace | hir::Root::Sent => Root::Remove,
    };
    let feet: Vec<JointId> = clip.feet.iter().map(|&foot| JointId(foot as u16)).collect();
    let edit = Edit {
        cut: clip.cut,
        mirror: clip.mirrored,
        loops: clip.loops,
        root,
        distance: clip.distance,
        feet: &feet,
    };
    let prepared = prepare(asset, &asset.clips[clip.take as usize], &edit)?;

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
    let additive =
        clip.additive.map(|from| (&*other.as_ref().unwrap_or(&prepared).clip, from.time));
    let in_model = clip.additive.is_some_and(|from| from.in_model);
    let options = Options { cut: clip.cut, additive, in_model, virtuals };
    let joints =
        layout.map(|layout| pack(&asset.skeleton, layout, &prepared.clip, &options)).transpose()?;
    Ok(Packed { joints, travel: prepared.travel, plants: prepared.plants })
}

pub fn playable(imported: &Imported, clip: &hir::Clip, target: Target) -> Made<Playable> {
    let (asset, key) = (&imported.asset, recipe(clip, target));
    let mut cache = imported.packed.lock().unwrap_or_else(PoisonError::into_inner);
    let known =
        cache.remove(&key).map_or_else(|| packed(asset, clip, target), |known| Ok(known.0))?;
    cache.insert(key, (known.clone(), true));
    let Packed { joints, travel, plants } = known;

    let written = clip.markers.iter().map(|(time, name, mirrored)| {
        (*time, if *mirrored { mirrored_name(name) } else { name.clone() })
    });
    let mut markers: Vec<_> = written.collect();
    for (foot, plants) in clip.feet.iter().zip(&plants) {
        let name = &asset.skeleton.joints[*foot as usize].name;
        // A cut keeps the markers within it, which may be none.
        if plants.is_empty() && clip.cut.is_none() {
            return Err(
                format!("\"{name}\" never comes down in this clip, so it gives no marker").into()
            );
        }
        markers.extend(plants.iter().map(|&time| (time, name.clone())));
    }
    let mut curves: Vec<_> =
        clip.curves.iter().map(|(curve, keys)| (curve.0 as usize, keys.clone())).collect();
    curves.sort_by_key(|curve| curve.0);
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
        travel,
    };
    Ok(Playable {
        joints,
        duration: clip.duration,
        additive: clip.additive.is_some(),
        curves,
        notes,
    })
}
