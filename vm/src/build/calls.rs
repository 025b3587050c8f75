//! A script's functions and choosers, compiled on demand for a caller outside any graph.

use std::ops::RangeInclusive;

use posec_compiler::layout::clip_handle;
use posec_compiler::specialise::{Subject, specialise};
use posec_lang::hir::{Function, FunctionId, Kind};
use posec_lang::{AssetId, Diagnostic, Type};
use posec_package::content::Clip;
use posec_package::tables::{ClipTable, Lines, Phases, Tables};
use posec_package::{Content, Package};
use posec_runtime::link::Lineage;

use super::graph::{BuiltGraph, pose_layout};
use super::{Origin, Script, codes, program};
use crate::{Error, Graph};

/// The script's own functions of plain values and handles, with how many arguments each can take.
fn callable(
    Script { program, sources, .. }: &Script,
) -> impl Iterator<Item = (FunctionId, &Function, RangeInclusive<usize>)> + Clone {
    (0..).map(FunctionId).zip(&program.functions).filter_map(|(id, function)| {
        let is_inner = |ty: &Type| matches!(ty, Type::Pose | Type::Sync | Type::Trigger(_));
        let crosses = |ty: &Type| ty.compile_time_part().or(ty.find(&is_inner)).is_none();
        let is_given =
            |ty: &Type| crosses(ty) && ty.find(&|ty| matches!(ty, Type::Array(_, None))).is_none();
        let least = function
            .params
            .iter()
            .rposition(|param| param.default.is_none())
            .map_or(0, |last| last + 1);
        let most = function.params.iter().take_while(|param| is_given(&param.ty)).count();
        let is_own = function.kind == Kind::Fn
            && function.body.is_some()
            && function.host_name.is_some()
            && !sources.in_library(function.span);
        (is_own && crosses(&function.result) && least <= most).then_some((
            id,
            function,
            least..=most,
        ))
    })
}

fn host_name(function: &Function) -> &str {
    function.host_name.as_deref().unwrap_or_default()
}

/// What [`functions`] can find, with how many arguments each takes.
pub fn function_names(graph: &Graph) -> Vec<(String, RangeInclusive<usize>)> {
    let script = Origin::declaration(graph).ok();
    script
        .into_iter()
        .flat_map(|it| callable(it.0))
        .map(|(_, function, counts)| (host_name(function).to_owned(), counts))
        .collect()
}

/// Each function or chooser of some name that takes so many arguments, as a graph on this one's skeleton.
/// Its inputs are those arguments, and after an update its one output is the result.
pub fn functions(graph: &Graph, name: &str, arguments: usize) -> Result<Vec<Graph>, Error> {
    let (script, declared) = Origin::declaration(graph)?;
    let name = posec_runtime::link::short_name(graph, name);
    let named = callable(script).filter(|(_, function, _)| host_name(function) == name);
    if named.clone().next().is_none() {
        let known = callable(script).map(|(_, function, _)| host_name(function));
        return Err(Error::unknown(graph.name(), "function", name, known));
    }
    let mut graphs = Vec::new();
    for (function, ..) in named.filter(|(.., counts)| counts.contains(&arguments)) {
        let subject = Subject::Call { function, arguments, skeleton: declared.skeleton };
        let package = posec_kernels::with_standard_floats(|| package(script, subject))?;
        let Some(Origin { engine, path, .. }) = Origin::of(graph) else { break };
        // Linked code has only graphs.
        let engine = crate::Engine { server: true, linked: None, ..engine.clone() };
        let mut reloader = engine.reloader(path);
        reloader.lineage = Lineage::of_graph(graph);
        let program = reloader.link(package, Vec::new(), None);
        graphs.extend(program.map_err(|error| Error::lookup(error.to_string()))?.graphs().to_vec());
    }
    match graphs.is_empty() {
        true => Err(Error::lookup(format!("`{name}` does not take {arguments} arguments"))),
        false => Ok(graphs),
    }
}

/// A package whose one graph is a call. Its clips are empty: a function can name a clip, and never plays one.
fn package(script: &Script, subject: Subject) -> Result<Package, Error> {
    let ((function, skeleton), program) = (subject.parts(), &script.program);
    let skeletons: Vec<_> = script.catalog.assets.iter().map(program::skeleton).collect();
    let own = &skeletons[program.skeletons[skeleton].asset.0 as usize];
    let layout = |scaled| own.layout(scaled).map_err(|error| Error::lookup(error.to_string()));
    let layouts = [layout(false)?, layout(true)?];
    let lay_out = |scaled| pose_layout(&layouts[usize::from(scaled)], program.curves.len());
    let compiled = specialise(script.input(), subject, &lay_out).map_err(|it| script.error(*it))?;
    if compiled.measures {
        let Function { name, span, .. } = program.function(function);
        let message = format!("`{name}` asks how far a clip travels, so only a graph can call it");
        return Err(script.error(Diagnostic::new(codes::NO_MACHINE_CODE, *span, message)));
    }
    let empty = |&id| ClipTable {
        handle: clip_handle(id),
        retarget: None,
        curves: Vec::new(),
        events: Vec::new(),
        windows: Vec::new(),
        marks: Vec::new(),
        sends: false,
        phases: Phases::new(0.0, Vec::new()),
    };
    let clips: Vec<_> = compiled.clips.iter().map(empty).collect();
    let BuiltGraph { mut table, lines, .. } = BuiltGraph::new(script, subject, compiled);
    table.clips = (0..clips.len() as u32).collect();
    let skeleton_table =
        |asset| program::skeleton_table(script, AssetId(asset), 0, vec![0.0; program.curves.len()]);
    let content =
        vec![Clip { skeleton: None, tracks: None, data: Default::default() }; clips.len()];
    let tables = Tables {
        program: program::program_table(script),
        skeletons: (0..skeletons.len() as u32).map(skeleton_table).collect(),
        footsteps: vec![Default::default(); clips.len()],
        clips,
        graphs: vec![table],
        ..Tables::default()
    };
    let lines = Lines { files: script.file_names(), graphs: vec![lines] };
    Ok(Package::new(Content { skeletons, clips: content }, tables, lines, None))
}
