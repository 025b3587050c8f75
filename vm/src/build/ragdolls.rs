//! Works out each `ragdoll` of a program, and makes room for one in the graphs that use it.

use std::sync::{Arc, PoisonError};

use posec_assets::Asset;
use posec_compiler::specialise::{Compiled, UsedRagdoll, joints_of};
use posec_ir::Space;
use posec_kernels::JointId;
use posec_lang::check::codes::BAD_RAGDOLL;
use posec_lang::hir::{self, MemberKind};
use posec_lang::{Diagnostic, Type};
use posec_package::envelope::encode;
use posec_package::ragdoll::{Edits, Ragdoll};
use posec_package::tables::RagdollTable;
use posec_package::tables::cells::{Cell, Held, Kind, Lacking, Slot};
use xxhash_rust::xxh3::xxh3_128;

use super::Script;
use super::imported::{Imported, Store};

type Made<T> = Result<T, Box<Diagnostic>>;

/// Those that a skeleton declares.
pub fn chains(
    script: &Script,
    skeleton: &hir::Skeleton,
    asset: &Asset,
) -> Vec<(String, Vec<JointId>)> {
    let is_real = |joint: &u32| (*joint as usize) < asset.skeleton.joints.len();
    let members = joints_of(script.input(), skeleton).into_iter();
    let chains = members.filter(|it| it.0 == MemberKind::Chain && it.3.iter().all(is_real));
    let ids = |joints: Vec<u32>| joints.into_iter().map(|it| JointId(it as u16)).collect();
    chains.map(|it| (it.1.into(), ids(it.3))).collect()
}

/// For the skeleton of some index.
pub fn ragdoll(
    script: &Script,
    assets: &[Arc<Imported>],
    declared: &hir::Ragdoll,
    skeleton: usize,
) -> Made<Ragdoll> {
    let skeleton = &script.program.skeletons[skeleton];
    let imported = &assets[skeleton.asset.0 as usize];
    let chains = chains(script, skeleton, &imported.asset);
    let key = xxh3_128(&encode(&(&chains, &declared.edits), Vec::new()));

    let mut known = imported.ragdolls.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, ragdoll)) = known.iter().find(|it| it.0 == key) {
        return Ok(ragdoll.clone());
    }
    let made = match imported.store {
        Store::Made(_) => posec_assets::ragdoll(&imported.asset, &chains, &declared.edits)
            .map_err(|it| it.to_string()),
        Store::Baked { .. } => Err("the baked file lacks it: bake it again".into()),
    };
    let ragdoll = made.map_err(|cause| {
        let message =
            format!("`{}` cannot be made for `{}`: {cause}", declared.name.text, skeleton.name);
        Diagnostic::new(BAD_RAGDOLL, declared.name.span, message)
    })?;
    known.push((key, ragdoll.clone()));
    Ok(ragdoll)
}

/// Adds its state to a graph's, whose poses take some words. A graph on another asset gets a ragdoll of its own size.
pub fn table(
    script: &Script,
    assets: &[Arc<Imported>],
    skeleton: usize,
    compiled: &mut Compiled,
    pose_words: u32,
) -> Made<Option<RagdollTable>> {
    let Some(UsedRagdoll { index, span, orders, input }) = compiled.ragdoll else {
        return Ok(None);
    };
    let (declared, skeletons) = (&script.program.ragdolls[index], &script.program.skeletons);
    let is_own = skeletons[declared.skeleton].asset == skeletons[skeleton].asset;
    if !is_own && declared.edits != Edits::default() {
        let [maker, user] = [declared.skeleton, skeleton].map(|it| &skeletons[it].name);
        let message = format!(
            "the block of `{}` is for `{maker}`, and this graph is on `{user}`",
            declared.name.text
        );
        let help = "declare a ragdoll for each skeleton, or leave the block out";
        return Err(Diagnostic::new(BAD_RAGDOLL, span, message).help(help).into());
    }
    let ragdoll =
        ragdoll(script, assets, declared, if is_own { declared.skeleton } else { skeleton })?;

    let (size, words) =
        (&mut compiled.module.sizes[Space::Cosmetic as usize], ragdoll.state_words() as u32);
    let state = std::mem::replace(size, *size + words + 1 + pose_words);
    let (slot, ty) = (Slot { cosmetic: true, at: state }, compiled.types.len() as u32);
    compiled.types.push(Type::array(Type::Float, Some(words)));
    let bodies = Held { slot, ty, stamp: None, lacking: Lacking::Word(0), carried: None };
    let cells =
        [("ragdoll bodies", Kind::Value(bodies)), ("ragdoll pose", Kind::Pose(state + words))];
    compiled.cells.extend(cells.map(|(name, kind)| Cell {
        name: name.into(),
        hint: 0,
        kind,
        inner: Arc::default(),
    }));
    Ok(Some(RagdollTable { ragdoll, orders, input, state }))
}
