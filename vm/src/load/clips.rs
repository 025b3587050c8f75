//! Makes a declared clip playable: its joints packed, and its notes ready for the logic.

use posec_assets::{Asset, Edit, Options, Root, mirrored_name, pack, prepare};
use posec_kernels::{JointId, Layout};
use posec_lang::hir;

use crate::evaluate::Playable;
use crate::logic::{Cue, Notes, Phases};

/// With `measures`, the travel of every clip is found, whether or not it is taken out. Without a
/// layout, its joints are left out.
pub fn playable(
    asset: &Asset,
    layout: Option<&Layout>,
    clip: &hir::Clip,
    measures: bool,
) -> Result<Playable, Box<dyn std::error::Error>> {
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
    let options = Options { cut: clip.cut, additive, in_model };
    let joints =
        layout.map(|layout| pack(&asset.skeleton, layout, &prepared.clip, &options)).transpose()?;

    let written = clip.markers.iter().map(|(time, name, mirrored)| {
        (*time, if *mirrored { mirrored_name(name) } else { name.clone() })
    });
    let mut markers: Vec<_> = written.collect();
    for (foot, plants) in feet.iter().zip(&prepared.plants) {
        let name = &asset.skeleton.joints[foot.index()].name;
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
        travel: prepared.travel,
    };
    Ok(Playable {
        joints,
        duration: clip.duration,
        additive: clip.additive.is_some(),
        curves,
        notes,
    })
}
