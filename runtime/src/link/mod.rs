//! Makes a program of a package. Every script, baked file and reload comes through here, and is verified.

mod edges;
mod graph;

use std::sync::Arc;

use posec_ir::BackendError;
use posec_kernels::{Kernels, LayoutError};
use posec_package::tables::{
    ClipKind, ClipTable, CurveSource, Enum, Footsteps, ProgramTable, Tables,
};
use posec_package::{Encoded, Malformed, Package, Retarget, content, digest};
use rustc_hash::{FxHashMap, FxHashSet};

use self::graph::Linker;
use crate::def::keys::Keys;
use crate::def::{ClipDef, ClipMetadata, ProgramDef, Tuning, new_id};
pub use crate::def::{CodeSource, HostFunction, MeshWeights, SearchReport, Tools};
pub use crate::host::Closure;
use crate::{Diagnostic, Graph, Program};

/// What a host has chosen for all that it loads.
#[derive(Clone)]
pub struct Options {
    pub kernels: Kernels,
    /// Whether a graph with a ragdoll takes the portable kernels in place of those.
    pub repeats_physics: bool,
    /// Without one, graphs are interpreted.
    pub code: Option<CodeSource>,
    pub server: bool,
    pub externs: FxHashMap<String, Arc<dyn HostFunction>>,
    pub platform: Option<String>,
}

/// What ties a program to its reloads, so that a host's handles work with all of them.
#[derive(Clone)]
pub struct Lineage {
    id: u32,
    /// Every montage that any load has had, so that one which is gone can still be named.
    montages: Vec<String>,
    tuning: Arc<Tuning>,
}

/// What goes with one package.
pub struct Load<'a> {
    /// What messages call it.
    pub path: String,
    pub lineage: &'a Lineage,
    pub warnings: Vec<Diagnostic>,
    pub tools: Option<Arc<dyn Tools>>,
}

#[derive(Debug, thiserror::Error)]
pub enum LinkError {
    #[error(transparent)]
    Tables(#[from] Malformed),
    #[error(transparent)]
    Code(#[from] BackendError),
    #[error(transparent)]
    Skeleton(#[from] LayoutError),
    #[error("{}", .0.message)]
    Extern(ExternMisfit),
}

/// A function of the host's whose types are not those that the script declares.
#[derive(Debug)]
pub struct ExternMisfit {
    /// The index of a graph, and that of one of its externs.
    pub graph: usize,
    pub index: usize,
    pub message: String,
    /// Where that is declared.
    pub file: String,
    pub position: (u32, u32),
}

impl Default for Lineage {
    /// One that no program has yet.
    fn default() -> Self {
        Self { id: new_id(), montages: Vec::new(), tuning: Arc::default() }
    }
}

impl Lineage {
    /// That of a program, for its next reload.
    pub fn of(program: &Program) -> Self {
        Self::of_def(&program.def)
    }

    /// That of a graph's program.
    pub fn of_graph(graph: &Graph) -> Self {
        Self::of_def(&graph.0.program)
    }

    fn of_def(ProgramDef { lineage, table, gone, tuning, .. }: &ProgramDef) -> Self {
        let montages = table.montages.iter().map(|montage| &montage.name).chain(gone);
        Self { id: *lineage, montages: montages.cloned().collect(), tuning: tuning.clone() }
    }
}

pub fn link(package: Package, options: &Options, load: Load) -> Result<Program, LinkError> {
    package.verify()?;
    let Package { content, tables, lines, fingerprint, .. } = package;
    let Tables { program, skeletons, clips, footsteps, retargets, databases, graphs } = tables;
    let clips = clips.into_iter().zip(footsteps).zip(&content.clips);
    let clips = clips.map(|((table, footsteps), packed)| {
        (table.handle, Arc::new(link_clip(table, footsteps, packed, &program, &retargets)))
    });
    let clips = clips.collect();
    let def = Arc::new(link_program(program, options, &load, lines.files, fingerprint));
    let mut linker = Linker::new(options, &def, (content.skeletons, skeletons), clips, databases);
    let graphs = graphs.into_iter().zip(lines.graphs).enumerate();
    let graphs = graphs.map(|(index, (table, lines))| linker.graph(index, table, lines));
    let graphs: Arc<[Graph]> =
        graphs.map(|graph| Ok(Graph(Arc::new(graph?)))).collect::<Result<_, LinkError>>()?;
    let named = graphs.iter().map(|graph| (graph.name().into(), Arc::downgrade(&graph.0)));
    def.graphs.get_or_init(|| named.collect());
    Ok(Program { def, graphs, warnings: load.warnings.into() })
}

/// The name that a graph's program has for a declaration, which a host may have given with its module.
pub fn short_name<'a>(graph: &Graph, name: &'a str) -> &'a str {
    graph.0.program.short(name)
}

fn link_program(
    table: ProgramTable,
    options: &Options,
    load: &Load,
    files: Vec<String>,
    fingerprint: u64,
) -> ProgramDef {
    let (lineage, platform) = (load.lineage, options.platform.as_ref());
    let own: FxHashSet<_> = table.montages.iter().map(|montage| &montage.name).collect();
    let gone: Vec<_> = lineage.montages.iter().filter(|it| !own.contains(it)).cloned().collect();
    let montages = table.montages.iter().map(|montage| &montage.name).chain(&gone);
    let named = |names: &[String]| Keys::after_none(names.iter().map(|name| digest::of(name)));
    let variants =
        |it: &Enum| Keys::new(it.variants.iter().map(|name| digest::of_member(&it.name, name)));
    ProgramDef {
        path: load.path.clone(),
        lineage: lineage.id,
        fingerprint,
        files,
        platform: table.platforms.iter().find(|it| Some(&it.name) == platform).cloned(),
        tuning: lineage.tuning.next(&table.tunes),
        clip_keys: Keys::after_none(table.clips.iter().map(|clip| clip.key)),
        montage_keys: Keys::after_none(montages.map(|name| digest::of(name))),
        section_keys: named(&table.sections),
        database_keys: named(&table.databases),
        variant_keys: table.enums.iter().map(variants).collect(),
        gone,
        table,
        tools: load.tools.clone(),
        graphs: Default::default(),
    }
}

fn link_clip(
    table: ClipTable,
    footsteps: Footsteps,
    packed: &content::Clip,
    program: &ProgramTable,
    retargets: &[Arc<Retarget>],
) -> ClipDef {
    let ClipTable { handle, retarget, curves, events, windows, marks, sends, phases } = table;
    let declared = &program.clips[handle as usize - 1];
    let retarget = retarget.map(|it| retargets[it as usize].clone()).zip(packed.data.build.clone());
    let fast = match packed.tracks.as_ref().and_then(|it| it.packed()).map(|it| &it.joints) {
        Some(Encoded::Fast(clip)) if retarget.is_none() => Some(clip.clone()),
        _ => None,
    };
    let curve = |(index, source)| match source {
        CurveSource::Asset(at) => (index, packed.data.curves[at].1.clone()),
        CurveSource::Script(curve) => (index, curve),
    };
    let travel = packed.data.travel.clone();
    let turns = sends && travel.as_ref().is_some_and(|travel| travel.turns());
    let duration = declared.duration.into();
    ClipDef {
        joints: packed.tracks.clone(),
        fast,
        retarget,
        duration: declared.duration,
        additive: declared.kind != ClipKind::Full,
        curves: curves.into_iter().map(curve).collect(),
        footsteps,
        metadata: ClipMetadata { duration, events, windows, marks, travel, sends, turns, phases },
    }
}
