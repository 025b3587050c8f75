//! A compiled graph, as a package holds it.

use posec_compiler::layout::{PoseLayout, clip_handle};
use posec_compiler::specialise::{self, Compiled, Subject, TraceKind};
use posec_kernels::{Channel, JointId, Layout, Transform};
use posec_lang::ast::PICKED;
use posec_lang::{Span, Type, hir};
use posec_package::pose_shape::PoseShape;
use posec_package::tables::cells::Cells;
use posec_package::tables::{
    Code, Crowd, CrowdState, Extern, Features, Field, GraphLines, GraphTable, Kind, Location,
    SchemaId, Schemas, Socket, State,
};
use rustc_hash::FxHashMap;

use super::Script;
use super::payloads::payloads;
use super::schemas::SchemaBuilder;

/// What a debugger needs of a graph, and a package lacks.
pub struct DebugInfo {
    pub function: hir::FunctionId,
    /// Where each of its externs is declared, and each of its sites is.
    pub externs: Vec<Span>,
    pub sites: Vec<Span>,
    /// If it is profiled, the function whose time is spent at each site.
    pub spenders: FxHashMap<u32, hir::FunctionId>,
    pub trace_points: Vec<TracePoint>,
}

/// A place in a graph's code that leaves a value in the scratch space for a debugger.
pub struct TracePoint {
    pub kind: TraceKind,
    pub schema: SchemaId,
    pub words: std::ops::Range<usize>,
}

pub struct BuiltGraph {
    pub table: GraphTable,
    pub lines: GraphLines,
    pub debug: DebugInfo,
}

/// How the poses of a layout lie, with some curves after their joints.
pub fn pose_layout(layout: &Layout, curves: usize) -> PoseLayout {
    let scales = if layout.scaled() { 3 } else { 0 };
    let channels = [(Channel::Position, 3), (Channel::Rotation, 4), (Channel::Scale, scales)];
    let joint = |joint| {
        channels.map(|(channel, lanes)| {
            let offset = |lane| layout.offset(JointId(joint as u16), channel, lane) as u32;
            (0..lanes).map(offset).collect()
        })
    };
    let shape = PoseShape::of(layout.joints(), layout.scaled(), curves);
    PoseLayout {
        joints: (0..layout.joints()).map(joint).collect(),
        curves: shape.first_curve(),
        words: shape.words() as u32,
        inertia: shape.inertia_words(),
    }
}

impl BuiltGraph {
    /// Its table has no clips, databases or ragdoll yet.
    pub fn new(script: &Script, subject: Subject, mut compiled: Compiled) -> Self {
        let (program, (function, skeleton)) = (&script.program, subject.parts());
        let (name, span) = match subject {
            Subject::Graph(graph) => (&graph.name.text, graph.name.span),
            Subject::Call { .. } => {
                (&program.function(function).name, program.function(function).span)
            }
        };
        let mut types = SchemaBuilder::new(program);
        let [inputs, outputs] = [&compiled.inputs, &compiled.outputs].map(|ports| {
            let field = |it: &specialise::Port| Field {
                name: it.name.clone(),
                offset: it.offset,
                schema: types.of(&it.ty),
            };
            ports.iter().map(field).collect::<Vec<_>>()
        });
        let externs =
            compiled.externs.iter().map(|it| extern_table(program, it, &mut types)).collect();
        let event_schemas: Vec<_> =
            program.events.iter().map(|it| types.of(&Type::Struct(it.payload))).collect();
        let window_schemas: Vec<_> =
            program.windows.iter().map(|it| types.of(&Type::Struct(it.payload))).collect();
        let state_types = compiled.types.iter().map(|ty| types.of(ty)).collect();
        let trace_point = |point: &specialise::TracePoint| {
            let (schema, start) = (types.of(&point.ty), point.offset as usize);
            TracePoint {
                kind: point.kind,
                schema,
                words: start..start + types.schemas[schema].words as usize,
            }
        };
        let debug = DebugInfo {
            function,
            externs: compiled.externs.iter().map(|it| program.function(it.function).span).collect(),
            trace_points: compiled.trace_points.iter().map(trace_point).collect(),
            sites: std::mem::take(&mut compiled.sites),
            spenders: std::mem::take(&mut compiled.spenders),
        };
        let schemas = types.schemas;
        let payloads =
            payloads(script, skeleton, &mut compiled, &schemas, [&event_schemas, &window_schemas]);
        let Compiled { scaled, jumps, syncs, asks, moves, start, update, players, slots, .. } =
            compiled;
        let table = GraphTable {
            name: name.clone(),
            skeleton: program.skeletons[skeleton].asset.0 as usize,
            module: compiled.module.into(),
            code: Code {
                tables: compiled.tables,
                start,
                update,
                rigs: compiled.rigs,
                externs,
                trace_points: debug.trace_points.len() as u32,
                faults: compiled.faults,
                emits: compiled.emits,
                emitted_words: compiled.emitted_words,
            },
            state: State {
                cells: Cells(compiled.cells.into()),
                types: state_types,
                players,
                slots,
                easings: compiled.easings,
            },
            features: Features { scaled, jumps, syncs, asks, moves, profiled: script.profiles },
            crowd: program.crowd(function).and_then(|it| crowd(program, it, &outputs, &schemas)),
            schemas,
            inputs,
            outputs,
            pose_inputs: compiled.poses,
            event_schemas,
            window_schemas,
            labels: compiled.labels,
            payloads,
            clips: Vec::new(),
            previews: Vec::new(),
            databases: Vec::new(),
            masks: compiled.masks,
            mask_names: compiled.named_masks,
            ragdoll: None,
            interacting: compiled.interacting,
            drops: compiled.drops,
            bones: compiled.named_bones,
            sockets: compiled.named_sockets.into_iter().map(socket).collect(),
        };
        let locate = |span: &Span| {
            let (line, column) = script.sources.position(*span);
            Location { file: span.file.0, line, column }
        };
        let [externs, sites] =
            [&debug.externs, &debug.sites].map(|it| it.iter().map(locate).collect());
        Self { table, lines: GraphLines { name: locate(&span), externs, sites }, debug }
    }
}

fn extern_table(
    program: &hir::Program,
    called: &specialise::Extern,
    types: &mut SchemaBuilder,
) -> Extern {
    let declared = program.function(called.function);
    Extern {
        name: declared.name.clone(),
        offset: called.offset,
        args: types.arguments(declared.params.iter().map(|param| (&*param.name, &param.ty))),
        result: types.of(&declared.result),
        supplied_at: called.supplied_at,
    }
}

fn socket((name, (joint, parts)): (String, specialise::Socket)) -> Socket {
    let [[x, y, z, _], rotation, [a, b, c, _]] = parts;
    let offset = Transform { position: [x, y, z], rotation, scale: [a, b, c] };
    Socket { name, joint: joint.map(|joint| joint as usize), offset }
}

fn crowd(
    program: &hir::Program,
    declared: &hir::Crowd,
    outputs: &[Field],
    schemas: &Schemas,
) -> Option<Crowd> {
    let picked = outputs.iter().position(|output| output.name == PICKED)?;
    let Kind::Enum(names) = schemas[outputs[picked].schema].kind else { return None };
    let state = |(state, name): (&hir::SharedState, &String)| CrowdState {
        name: name.clone(),
        clips: state.clips.iter().map(|clip| clip_handle(clip.0)).collect(),
        count: state.count,
        on_demand: state.on_demand,
        additive: state.additive,
        then: state.then,
    };
    let states = declared.states.iter().zip(&program.enums[names as usize].variants).map(state);
    Some(Crowd { picked, states: states.collect(), blends: declared.blends, over: declared.over })
}
