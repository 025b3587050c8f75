//! Builds a database for a skeleton, from the paths that its clips' bones were traced along.

use posec_assets::retarget::recognise;
use posec_compiler::layout::clip_handle;
use posec_compiler::specialise::joints_of;
use posec_kernels::JointId;
use posec_lang::Diagnostic;
use posec_lang::check::codes::BAD_DATABASE;
use posec_lang::check::quoted;
use posec_lang::hir::{self, MemberKind};

use super::imported::Imported;
use super::packer::Packed;
use crate::code::Shared;
use crate::matching::Database;
use crate::matching::features::Take;

/// The joints that a database matches on a skeleton, and then the hips.
pub fn traced(
    program: &Shared,
    declared: &hir::Database,
    skeleton: &hir::Skeleton,
    imported: &Imported,
) -> Result<Vec<JointId>, Box<Diagnostic>> {
    let (own, members) = (&imported.asset.skeleton, joints_of(program.input(), skeleton));
    let joint = |(name, is_member): &(posec_lang::ast::Name, bool)| {
        let member =
            members.iter().find(|member| (member.0, member.1) == (MemberKind::Bone, &*name.text));
        let member = member.and_then(|member| own.ids().nth(*member.3.first()? as usize));
        let shown = if *is_member { format!("`{}`", name.text) } else { quoted(&name.text) };
        let lack =
            format!("`{}` searches this database, and has no real bone {shown}", skeleton.name);
        let help = "name it by a `bone` that each skeleton declares; or without `bones`, the feet are found";
        let found = if *is_member { member } else { own.find(&name.text) };
        found.ok_or_else(|| Box::new(Diagnostic::new(BAD_DATABASE, name.span, lack).help(help)))
    };
    let mut joints: Vec<_> = declared.bones.iter().map(joint).collect::<Result<_, _>>()?;
    if joints.is_empty() {
        let chains = recognise(own).chains;
        joints.extend(
            chains.iter().filter(|chain| chain.is_leg()).filter_map(|leg| leg.joints.last()),
        );
    }
    if joints.is_empty() {
        let lack =
            format!("`{}` searches this database, and its feet cannot be found", skeleton.name);
        let help = "name them in the database: `bones \"foot_l\", \"foot_r\"`";
        return Err(Box::new(Diagnostic::new(BAD_DATABASE, declared.name.span, lack).help(help)));
    }
    joints.push(JointId(imported.hips as u16));
    Ok(joints)
}

pub fn build<'a>(
    program: &'a hir::Program,
    declared: &'a hir::Database,
    traced: &[JointId],
    packed: impl Fn(hir::ClipId) -> &'a Packed,
) -> Database {
    let takes = declared.clips.iter().map(|&id| {
        let (clip, Packed { paths, travel, .. }) = (program.clip(id), packed(id));
        let (paths, duration) = (paths.chunks(traced.len()).collect(), clip.duration.into());
        (
            clip_handle(id),
            clip,
            Take { paths, travel: travel.as_ref(), duration, loops: clip.loops },
        )
    });
    Database::new(
        declared,
        traced[..traced.len() - 1].iter().map(|joint| joint.0.into()).collect(),
        takes,
    )
}
