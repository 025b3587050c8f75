//! The bones and sockets that windows are `by` and that roles touch with, as a graph's skeleton has them.

use glam::{Quat, Vec3};
use posec_assets::mirrored_name;
use posec_compiler::specialise::Compiled;
use posec_lang::check::codes::UNKNOWN_BONE;
use posec_lang::hir::{self, ClipId};
use posec_lang::{AssetInfo, Diagnostic};
use posec_package::rest_units;
use rustc_hash::FxHashMap;

/// A point in a joint's own space, at some time of a clip.
#[derive(Clone, Copy, Debug)]
pub struct Reach {
    pub time: f32,
    pub joint: usize,
    pub offset: [f32; 3],
}

/// For each clip, its marks, and then what each of its windows is `by`.
pub type Reaches = FxHashMap<ClipId, Vec<Option<Reach>>>;

/// For each of a graph's clips that has any, one for each mark and for each window that is `by` something, in order. What the skeleton lacks is at
/// its origin, which is a mistake only in a graph that warps.
pub fn reaches(
    program: &hir::Program,
    asset: &AssetInfo,
    compiled: &Compiled,
    clips: &[ClipId],
) -> Result<Reaches, Box<Diagnostic>> {
    // A socket's offset is in metres, whatever its joint's own unit.
    let units =
        rest_units(asset.joints.iter().map(|it| (it.parent.map(|it| it as usize), it.scale)));
    let find = |name: &str| {
        let socket = compiled.named_sockets.iter().find(|it| it.0 == name);
        let socket = socket.and_then(|(_, (joint, [[x, y, z, _], rotation, _]))| {
            Some(((*joint)? as usize, Vec3::new(*x, *y, *z), Quat::from_array(*rotation)))
        });
        let bone = compiled.named_bones.iter().find(|it| it.0 == name).map(|it| it.1 as usize);
        let bone = bone.or_else(|| asset.joints.iter().position(|it| it.name == name));
        socket
            .or(bone.map(|joint| (joint, Vec3::ZERO, Quat::IDENTITY)))
            .filter(|it| it.0 < asset.real_joints)
    };
    let reach = |time, (joint, position, rotation): (usize, Vec3, Quat), offset: [f32; 3]| {
        let offset = (position + rotation * Vec3::from(offset)) / units[joint];
        Reach { time, joint, offset: offset.into() }
    };
    let mut all = Reaches::default();
    for &id in clips {
        for mark in &program.clip(id).marks {
            all.entry(id)
                .or_default()
                .push(find(&mark.point.text).map(|it| reach(mark.time, it, mark.offset)));
        }
        for window in &program.clip(id).windows {
            let Some(by) = &window.by else { continue };
            let twin = window.payload.1.then(|| find(&mirrored_name(&by.text))).flatten();
            let found = twin.or_else(|| find(&by.text));
            if found.is_none() && compiled.reaches && compiled.clips.contains(&id) {
                let message = format!(
                    "a graph that warps this clip has no real bone or socket `{}`",
                    by.text
                );
                return Err(Box::new(Diagnostic::new(UNKNOWN_BONE, by.span, message)));
            }
            all.entry(id).or_default().push(found.map(|it| reach(window.end, it, [0.0; 3])));
        }
    }
    Ok(all)
}
