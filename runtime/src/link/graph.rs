//! Links one graph: lays out what only the runtime keeps, and ties it to its clips and to the host.

use std::sync::Arc;

use posec_ir::layout::{FULL_BODY, cosmetic};
use posec_ir::{Bounds, FunctionId, Space, Verified};
use posec_kernels::{JointId, Kernels, Layout, LayoutError, Mask};
use posec_package::pose_shape::PoseShape;
use posec_package::tables::{self, Field, GraphLines, GraphTable, Kind, Rig, SkeletonTable};
use posec_package::{Database, Malformed, Skeleton, digest};
use rustc_hash::{FxHashMap, FxHashSet};

use super::edges::edges;
use super::{ExternMisfit, LinkError, Options};
use crate::def::keys::{Keys, intern};
use crate::def::{
    CROWD_RECIPE_WORDS, ClipDef, CodeDef, Extern, Form, GraphDef, LogicDef, Needs, PoseResources,
    ProgramDef, RagdollDef, SkeletonDef, TriggerQueue, new_id,
};
use crate::logic::travel::RootInertia;
use crate::ragdoll;

/// What graphs share is made once, when the first needs it.
pub struct Linker<'a> {
    options: &'a Options,
    program: &'a Arc<ProgramDef>,
    joints: Vec<Arc<Skeleton>>,
    skeleton_tables: Vec<SkeletonTable>,
    /// Each with its handle.
    clips: Vec<(u32, Arc<ClipDef>)>,
    databases: Vec<Arc<Database>>,
    curve_names: Arc<[String]>,
    skeletons: FxHashMap<usize, Arc<SkeletonDef>>,
    /// By skeleton, and whether they hold scale.
    layouts: FxHashMap<(usize, bool), Arc<Layout>>,
}

impl<'a> Linker<'a> {
    pub fn new(
        options: &'a Options,
        program: &'a Arc<ProgramDef>,
        (joints, skeleton_tables): (Vec<Arc<Skeleton>>, Vec<SkeletonTable>),
        clips: Vec<(u32, Arc<ClipDef>)>,
        databases: Vec<Arc<Database>>,
    ) -> Self {
        let (skeletons, layouts) = Default::default();
        let curve_names = program.curves[..].into();
        Self {
            options,
            program,
            joints,
            skeleton_tables,
            clips,
            databases,
            curve_names,
            skeletons,
            layouts,
        }
    }

    pub fn graph(
        &mut self,
        index: usize,
        mut table: GraphTable,
        lines: GraphLines,
    ) -> Result<GraphDef, LinkError> {
        let (server, sizes) =
            (self.options.server, table.module.sizes().map(|words| words as usize));
        let mut logic_words = sizes[Space::Logic as usize];
        let mut logic = self.logic(&table, &mut logic_words);
        logic_words += if table.crowd.is_some() { CROWD_RECIPE_WORDS } else { 0 };
        let resources = self.resources(&table)?;
        let skeleton = self.skeleton(table.skeleton);
        let montages = self.program.montages.iter().filter(|_| !server);
        logic.edges = montages.map(|it| edges(it, &resources, &skeleton.units)).collect();
        let poses = if server { 0 } else { sizes[Space::Poses as usize].max(1) };
        let mut other_needs = needs(&table, &resources, logic_words, poses);
        let mut cosmetic_words = sizes[Space::Cosmetic as usize];
        let ragdoll = table.ragdoll.take().map(|own| {
            let def = RagdollDef::new(own, &table, &self.joints[table.skeleton], cosmetic_words);
            let spare_row = other_needs.rows;
            cosmetic_words += ragdoll::staging_words(logic_words, &resources);
            other_needs.rows += if server { 0 } else { resources.stride + 2 * def.links.len() };
            Box::new(RagdollDef { spare_row, ..def })
        });
        let mask_keys = mask_keys(&table);

        let tables::Code { mut tables, start, update, rigs, externs, trace_points, faults, .. } =
            table.code;
        let bounds = Bounds { externs: externs.len() as u32, trace_points };
        let lacking = externs.iter().filter(|it| !self.options.externs.contains_key(&it.name));
        let unsupplied = lacking.filter_map(|it| it.supplied_at).collect();
        let module = Verified::new(table.module, bounds)?;
        check_phases(&module, [start, update], &rigs)?;
        let externs = externs.into_iter().map(|it| self.bind(it, &mut tables)).collect();
        let graph = GraphDef {
            id: new_id(),
            index,
            name: table.name,
            program: self.program.clone(),
            skeleton,
            server,
            code: CodeDef {
                module,
                tables,
                unsupplied,
                start,
                update,
                rigs,
                faults,
                source: self.options.code.clone(),
                other_needs,
                ready: Default::default(),
                wide_rigs: Default::default(),
            },
            externs,
            logic_words,
            cosmetic_words: if server { cosmetic::HEADER as usize } else { cosmetic_words },
            state: table.state,
            logic,
            resources,
            schemas: table.schemas,
            inputs: table.inputs,
            outputs: table.outputs,
            pose_inputs: table.pose_inputs,
            event_schemas: table.event_schemas,
            window_schemas: table.window_schemas,
            labels: table.labels.iter().map(|label| intern(label)).collect(),
            label_keys: Keys::after_none(table.labels.iter().map(|label| digest::of(label))),
            mask_names: table.mask_names,
            mask_keys,
            bones: table.bones,
            sockets: table.sockets,
            crowd: table.crowd,
            ragdoll,
            interacting: table.interacting,
            lines,
            replica_map: Default::default(),
        };
        check_externs(&graph).map(|()| graph)
    }

    /// What only the runtime reads follows the `words` that the compiler has laid out, and is added to them.
    fn logic(&self, table: &GraphTable, words: &mut usize) -> LogicDef {
        let (features, hips) = (table.features, self.skeleton_tables[table.skeleton].hips);
        let clips = table.clips.iter().map(|&index| &self.clips[index as usize]);
        let eventful = clips.clone().any(|(_, clip)| !clip.metadata.events.is_empty());
        let travels = features.moves || clips.clone().any(|(_, clip)| clip.metadata.sends);
        let has_windows = clips.clone().any(|(_, clip)| !clip.metadata.windows.is_empty());
        let settles = eventful || has_windows || travels || features.syncs;
        let root_inertia = (travels && features.jumps).then_some(*words as u32);
        *words += root_inertia.map_or(0, |_| RootInertia::WORDS);
        let trigger = |input: &Field| {
            let Kind::Trigger(parts) = &table.schemas[input.schema].kind else { return None };
            let payload_words = table.schemas[parts[1].schema].words as usize;
            let queue = TriggerQueue { fired: input.offset as usize, payload_words, count: *words };
            *words = queue.words().end;
            Some(queue)
        };
        let database = |index: &Option<u32>| index.map(|it| self.databases[it as usize].clone());
        LogicDef {
            clips: clips.map(|clip| clip.0).collect(),
            databases: table.databases.iter().map(database).collect(),
            triggers: table.inputs.iter().filter_map(trigger).collect(),
            payloads: table.payloads.iter().copied().collect(),
            emits: (table.code.emits, table.code.emitted_words),
            root_inertia,
            hips_in_masks: table.masks.iter().map(|mask| mask[hips]).collect(),
            eventful,
            has_windows,
            edges: Vec::new(),
            travels,
            settles,
            weighs: settles
                || features.asks
                || table.ragdoll.is_some()
                || !self.program.montages.is_empty(),
        }
    }

    fn resources(&mut self, table: &GraphTable) -> Result<PoseResources, LayoutError> {
        let (joints, key) = (&self.joints[table.skeleton], (table.skeleton, table.features.scaled));
        let layout = match self.layouts.get(&key) {
            Some(known) => known.clone(),
            None => self.layouts.entry(key).or_insert(Arc::new(joints.layout(key.1)?)).clone(),
        };
        let held = table.clips.iter().chain(&table.previews).map(|&it| &self.clips[it as usize]);
        let mut clips = vec![None; held.clone().map(|it| it.0 as usize + 1).max().unwrap_or(0)];
        held.clone().for_each(|(handle, clip)| clips[*handle as usize] = Some(clip.clone()));
        let mask = |(handle, weights): (u32, &Vec<f32>)| {
            (handle != FULL_BODY).then(|| Mask::new(&layout, weights))
        };
        Ok(PoseResources {
            kernels: match self.options.repeats_physics && table.ragdoll.is_some() {
                true => Kernels::portable(),
                false => self.options.kernels,
            },
            stride: PoseShape::of(layout.joints(), key.1, self.curve_names.len()).rows,
            clips,
            decodes: held.into_iter().any(|(_, clip)| clip.fast.is_none() && clip.joints.is_some()),
            masks: (0..).zip(&table.masks).map(mask).collect(),
            dropped: dropped(table, &layout, &joints.parents),
            distinct_lods: distinct_lods(table),
            profiled: table.features.profiled,
            curves: self.skeleton_tables[table.skeleton].curve_defaults.clone(),
            curve_names: self.curve_names.clone(),
            stepped: self.program.stepped_curve,
            layout,
        })
    }

    fn skeleton(&mut self, index: usize) -> Arc<SkeletonDef> {
        let (Skeleton { names, parents, rest }, table) =
            (&*self.joints[index], &self.skeleton_tables[index]);
        let link = || {
            let joints = names.iter().zip(parents).fold(0, |so_far, (name, parent)| {
                let parent = parent.map_or(u64::MAX, |parent| parent.0.into());
                digest::join(so_far, digest::join(digest::of(name), parent))
            });
            Arc::new(SkeletonDef {
                index,
                name: table.name.clone(),
                joints,
                shape: digest::join(self.program.lineage.into(), joints),
                names: names.clone(),
                parents: parents.clone(),
                units: posec_package::rest_units(
                    parents
                        .iter()
                        .zip(rest)
                        .map(|(parent, it)| (parent.map(|it| it.index()), it.scale)),
                ),
                clips: table.clips.clone(),
                skin: table.skin.clone(),
                held_weights: Default::default(),
            })
        };
        self.skeletons.entry(index).or_insert_with(link).clone()
    }

    /// Finds the host's function, and tells the code's `tables` whether there is one.
    fn bind(&self, called: tables::Extern, tables: &mut [u32]) -> Extern {
        let tables::Extern { name, offset, args, result, supplied_at } = called;
        let function = self.options.externs.get(&name).cloned();
        if let Some(at) = supplied_at {
            tables[at as usize] = function.is_some().into();
        }
        Extern { name, function, offset, args, result }
    }
}

/// The logic has neither poses nor, on a server, a cosmetic block; and a recipe must hold still while it is evaluated.
fn check_phases(module: &Verified, logic: [FunctionId; 2], rigs: &[Rig]) -> Result<(), Malformed> {
    let summary = |function: FunctionId| &module.summaries()[function.0 as usize];
    let is_logic = |function| {
        [Space::Cosmetic, Space::Poses].iter().all(|&it| !summary(function).touches[it as usize])
    };
    let is_rig = |rig: &Rig| !summary(rig.function).stores_logic;
    let are_apart = logic.into_iter().all(is_logic) && rigs.iter().all(is_rig);
    are_apart.then_some(()).ok_or(Malformed("functions"))
}

/// All but the scratch space that a back end takes. `poses` are the words of that space.
fn needs(table: &GraphTable, resources: &PoseResources, logic_words: usize, poses: usize) -> Needs {
    let retargets = resources.clips.iter().flatten().flat_map(|clip| &clip.retarget);
    let largest = retargets.map(|it| it.0.joints()).fold(resources.layout.joints(), usize::max);
    // A crowd's recipe takes a pose for its blend, and one for an additive in model space.
    let least = if table.crowd.is_some() { 2 } else { 0 };
    Needs {
        // A repeated evaluate puts one rig's state aside, at the end of the scratch space.
        scratch: table.code.rigs.iter().map(|rig| rig.state as usize).max().unwrap_or(0),
        rows: poses.div_ceil(resources.offset(1) as usize).max(least) * resources.stride,
        recipe: logic_words,
        decoded: if resources.decodes { largest } else { 0 },
    }
}

/// By level of detail, the joints that it or an earlier level drops, and all below them.
fn dropped(table: &GraphTable, layout: &Layout, parents: &[Option<JointId>]) -> Vec<Option<Mask>> {
    let levels = table.drops.iter().map(|drop| drop.0 + 1).max().unwrap_or(0);
    let mut weights = vec![0.0; parents.len()];
    let level = |level| {
        let mut seen = FxHashSet::default();
        for &(_, mask) in table.drops.iter().filter(|it| it.0 == level && seen.insert(it.1)) {
            for (joint, parent) in parents.iter().enumerate() {
                let is_below = parent.is_some_and(|parent| weights[parent.index()] > 0.0);
                if is_below || table.masks[mask as usize][joint] > 0.0 {
                    weights[joint] = 1.0;
                }
            }
        }
        weights.contains(&1.0).then(|| Mask::new(layout, &weights))
    };
    (0..levels).map(level).collect()
}

/// By level of detail, the last up to it that drops any joints, or zero.
fn distinct_lods(table: &GraphTable) -> Vec<u8> {
    let levels = || table.drops.iter().map(|drop| drop.0 as u8);
    let first_alike = |level| levels().filter(|&earlier| earlier <= level).max().unwrap_or(0);
    (0..=levels().max().unwrap_or(0)).map(first_alike).collect()
}

/// A mask goes by its first name, or without one, by its weights.
fn mask_keys(table: &GraphTable) -> Keys {
    let names: FxHashMap<_, _> = table.mask_names.iter().rev().map(|it| (it.1, &it.0)).collect();
    let key = |(handle, weights): (u32, &Vec<f32>)| match names.get(&handle) {
        Some(name) => digest::of(name),
        None => digest::of_bytes(weights.iter().flat_map(|weight| weight.to_le_bytes())),
    };
    Keys::after_none((1..).zip(&table.masks[1..]).map(key))
}

fn check_externs(graph: &GraphDef) -> Result<(), LinkError> {
    for (index, Extern { name, function, args, result, .. }) in graph.externs.iter().enumerate() {
        let [args_form, result_form] = [*args, *result].map(|id| Form { graph, id });
        if let Some(rust) = function.as_ref().and_then(|it| it.misfit(args_form, result_form)) {
            let (args, result) = (&graph.schemas[*args].name, &graph.schemas[*result].name);
            let place = graph.lines.externs[index];
            return Err(LinkError::Extern(ExternMisfit {
                graph: graph.index,
                index,
                message: format!(
                    "`{name}` is `{args} -> {result}` here, but the host supplies `{rust}`"
                ),
                file: graph.program.files[place.file as usize].clone(),
                position: (place.line, place.column),
            }));
        }
    }
    Ok(())
}
