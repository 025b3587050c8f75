//! A checked program's declarations and skeletons, as a package holds them.

use std::sync::Arc;

use posec_compiler::layout::clip_handle;
use posec_kernels::{JointId, Transform};
use posec_lang::hir::{self, ClipId};
use posec_lang::{AssetId, AssetInfo, JointInfo, ast};
use posec_package::tables::{
    Assembly, ClipKind, ClipName, CrowdCaps, Enum, Event, EventId, Machine, Montage, Piece,
    Platform, ProgramTable, PropSockets, Section, SkeletonTable, SkinTable, WeightProfile,
};
use posec_package::{Skeleton, digest};

use super::Script;

/// It has no assemblies, which only a package of every graph can have.
pub fn program_table(Script { program, catalog, .. }: &Script) -> ProgramTable {
    let clip = |clip: &hir::Clip| ClipName {
        name: clip.name.clone(),
        key: digest::of_member(program.asset_name(catalog, clip.asset), &clip.name),
        duration: clip.duration,
        kind: match clip.additive {
            None => ClipKind::Full,
            Some(from) if from.in_model => ClipKind::AdditiveInModel,
            Some(_) => ClipKind::Additive,
        },
    };
    let enumeration = |it: &hir::Enum| Enum {
        name: it.name.clone(),
        variants: it.variants.clone(),
        incomplete: it.incomplete.clone(),
    };
    let event = |it: &hir::Event| Event { name: it.name.clone(), min_weight: it.min_weight };
    let machine = |it: &hir::Diagram| Machine { name: it.name.clone(), states: it.states.clone() };
    ProgramTable {
        clips: program.clips.iter().map(clip).collect(),
        enums: program.enums.iter().map(enumeration).collect(),
        curves: program.curves.iter().map(|curve| curve.name.clone()).collect(),
        stepped_curve: program.curves.iter().position(|curve| curve.stepped),
        events: program.events.iter().map(event).collect(),
        ended: program.ended.map(|id| EventId(id.0)),
        windows: program.windows.iter().map(|window| window.name.clone()).collect(),
        tunes: program.tunes.clone(),
        slot_groups: program.slots.iter().map(|slot| slot.group).collect(),
        montages: program.montages.iter().map(montage).collect(),
        sections: program.sections.clone(),
        databases: program.databases.iter().map(|it| it.name.text.clone()).collect(),
        machines: program.diagrams.iter().map(machine).collect(),
        memories: program.memories.clone(),
        long_names: program.long_names.clone(),
        assemblies: Vec::new(),
        platforms: program.platforms.iter().map(platform).collect(),
    }
}

fn montage(declared: &hir::Montage) -> Montage {
    let hir::Montage { ref name, role, slot, fades, rate, ref sections, ref tracks, .. } =
        *declared;
    let section =
        |it: &hir::Section| Section { name: it.name, clip: clip_handle(it.clip), next: it.next };
    let sections = sections.iter().map(section).collect();
    let (name, tracks, cast) = (name.clone(), tracks.clone(), declared.cast.clone());
    Montage { name, role, slot, fades, rate, sections, tracks, cast }
}

fn platform(declared: &ast::Platform) -> Platform {
    let ast::Platform { offsets, on_demand, blends, .. } = *declared;
    Platform {
        name: declared.name.text.clone(),
        weights: declared.weights.iter().map(|name| name.text.clone()).collect(),
        crowds: CrowdCaps { offsets, on_demand, blends },
    }
}

pub fn assembly(declared: &hir::Assembly) -> Assembly {
    let piece = |piece: &hir::Piece| Piece {
        graph: piece.graph,
        prop: piece.sockets.clone().map(|(at, by)| PropSockets { at, by }),
    };
    let pieces = declared.pieces.iter().map(piece).collect();
    Assembly { name: declared.name.clone(), base: declared.base, pieces }
}

/// With its virtual bones.
pub fn skeleton(asset: &AssetInfo) -> Arc<Skeleton> {
    let rest = |it: &JointInfo| Transform {
        position: it.position,
        rotation: it.rotation,
        scale: it.scale,
    };
    let joints = asset.joints.iter();
    Arc::new(Skeleton {
        names: joints.clone().map(|joint| joint.name.clone()).collect(),
        parents: joints.clone().map(|it| it.parent.map(|parent| JointId(parent as u16))).collect(),
        rest: joints.map(rest).collect(),
    })
}

pub fn skeleton_table(
    script: &Script,
    asset: AssetId,
    hips: usize,
    curve_defaults: Vec<f32>,
) -> SkeletonTable {
    let program = &script.program;
    let clips = (0..).map(ClipId).zip(&program.clips).filter(|it| program.plays_on(it.1, asset));
    let profile = |it: &ast::Profile| WeightProfile {
        name: it.name.text.clone(),
        when_copying: it.when_copying,
    };
    let skin = program.skins.iter().find(|skin| skin.asset == asset).map(|skin| SkinTable {
        levels: skin.levels.iter().map(|path| path.text.clone()).collect(),
        profiles: skin.profiles.iter().map(profile).collect(),
    });
    SkeletonTable {
        name: script.catalog.asset(asset).name.clone(),
        clips: clips.map(|(id, _)| clip_handle(id)).collect(),
        curve_defaults,
        hips,
        skin,
    }
}
