//! Builds a package from a checked script, one graph at a time.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use posec_compiler::specialise::{Subject, specialise};
use posec_kernels::{JointId, Layout};
use posec_lang::hir::{self, ClipId};
use posec_lang::{AssetId, Diagnostic};
use posec_package::tables::{Leg, Lines, Tables};
use posec_package::{Content, Database, Package, Skeleton};

use super::clips::{BuiltClip, Clips, User};
use super::fits::Fit;
use super::graph::{BuiltGraph, DebugInfo, pose_layout};
use super::imported::Imported;
use super::packer::Packer;
use super::reaches::reaches;
use super::{Script, codes, databases, pitfalls, program, ragdolls};
use crate::Engine;

type Made<T> = Result<T, Box<Diagnostic>>;

/// A package, and what the tools know of it besides.
pub struct Built {
    pub package: Package,
    /// One for each of its graphs, and one for each of its clips.
    pub graphs: Vec<DebugInfo>,
    pub clips: Vec<BuiltClip>,
}

/// What graphs share is made once, when the first needs it.
pub struct Builder<'a> {
    engine: &'a Engine,
    script: &'a Script,
    assets: &'a [Arc<Imported>],
    skeletons: Vec<Arc<Skeleton>>,
    /// Without scale, and with it.
    layouts: HashMap<AssetId, [Arc<Layout>; 2]>,
    clips: Clips<'a>,
    databases: Vec<Arc<Database>>,
    /// Each one's place among those, by its index in the program and its skeleton's.
    database_indices: HashMap<(u32, usize), u32>,
    graphs: Vec<BuiltGraph>,
}

impl<'a> Builder<'a> {
    pub fn new(
        engine: &'a Engine,
        script: &'a Script,
        assets: &'a [Arc<Imported>],
        fits: &'a [Fit],
        packer: Packer<'a>,
    ) -> Self {
        Self {
            engine,
            script,
            assets,
            skeletons: script.catalog.assets.iter().map(program::skeleton).collect(),
            layouts: HashMap::new(),
            clips: Clips::new(engine, &script.program, assets, fits, packer),
            databases: Vec::new(),
            database_indices: HashMap::new(),
            graphs: Vec::new(),
        }
    }

    /// Gives the pitfalls that compiling it has shown.
    pub fn add_graph(&mut self, graph: &hir::Graph) -> Made<Vec<Diagnostic>> {
        let (script, program) = (self.script, &self.script.program);
        let (subject, skeleton) = (Subject::Graph(graph), &program.skeletons[graph.skeleton]);
        let layouts = self.layouts(skeleton.asset)?;
        let lay_out = |scaled| pose_layout(&layouts[usize::from(scaled)], program.curves.len());
        let mut compiled = specialise(script.input(), subject, &lay_out)?;
        let pose_words = compiled.ragdoll.map_or(0, |_| lay_out(compiled.scaled).words);
        let ragdoll =
            ragdolls::table(script, self.assets, graph.skeleton, &mut compiled, pose_words)?;
        let pitfalls = pitfalls::missing_tags(program, &compiled);

        let user =
            User { asset: skeleton.asset, skeleton: graph.skeleton, measures: compiled.measures };
        let played = Vec::from_iter(compiled.clips.iter().copied());
        let mut previews = self.previews(skeleton.asset);
        previews.retain(|clip| !compiled.clips.contains(clip));
        let mut traced = BTreeMap::new();
        for &index in &compiled.databases {
            let (declared, own) =
                (&program.databases[index as usize], &self.assets[user.asset.0 as usize]);
            traced.insert(index, databases::traced(script, declared, skeleton, own)?);
        }
        let all = [&played[..], &previews].concat();
        let reaches = reaches(program, script.catalog.asset(user.asset), &compiled, &all)?;
        self.clips.make(&all, user, &layouts[1], (&traced, &reaches))?;
        let leg = |&(top, foot): &(u32, u32)| Leg {
            top: JointId(top as u16),
            foot: JointId(foot as u16),
        };
        let legs: Vec<_> = compiled.legs.iter().map(leg).collect();
        self.clips.find_footsteps(&played, user, &layouts[1], &legs)?;

        let mut built = BuiltGraph::new(script, subject, compiled);
        [built.table.clips, built.table.previews] = [played, previews]
            .map(|ids| ids.into_iter().map(|id| self.clips.index(id, user)).collect());
        built.table.ragdoll = ragdoll;
        built.table.databases = vec![None; program.databases.len()];
        for (index, traced) in traced {
            let packed = |id| &*self.clips.built[self.clips.index(id, user) as usize].packed;
            let place = self.database_indices.entry((index, graph.skeleton)).or_insert_with(|| {
                let declared = &program.databases[index as usize];
                self.databases.push(Arc::new(databases::build(script, declared, &traced, packed)));
                self.databases.len() as u32 - 1
            });
            built.table.databases[index as usize] = Some(*place);
        }
        self.graphs.push(built);
        Ok(pitfalls)
    }

    /// The clips that a timeline can show on an asset, if one was asked for.
    fn previews(&self, asset: AssetId) -> Vec<ClipId> {
        let Script { program, catalog, .. } = self.script;
        let is_shown = |clip: &hir::Clip| {
            self.engine.build.previews
                && clip.database.is_none()
                && (clip.asset == asset || clip.span != catalog.asset(clip.asset).span)
                && program.plays_on(clip, asset)
        };
        (0..).map(ClipId).zip(&program.clips).filter(|it| is_shown(it.1)).map(|it| it.0).collect()
    }

    /// Packs every clip, though no graph plays it.
    pub fn add_all_clips(&mut self) -> Made<()> {
        for asset in (0..self.assets.len() as u32).map(AssetId) {
            let all = (0..).map(ClipId).zip(&self.script.program.clips);
            let own = all.filter(|(_, clip)| clip.asset == asset && clip.database.is_none());
            let (own, layouts): (Vec<_>, _) =
                (own.map(|(id, _)| id).collect(), self.layouts(asset)?);
            let user = User { asset, skeleton: 0, measures: false };
            self.clips.make(&own, user, &layouts[1], (&BTreeMap::new(), &Default::default()))?;
        }
        Ok(())
    }

    fn layouts(&mut self, asset: AssetId) -> Made<[Arc<Layout>; 2]> {
        if let Some(known) = self.layouts.get(&asset) {
            return Ok(known.clone());
        }
        let layout = |scaled| {
            self.skeletons[asset.0 as usize].layout(scaled).map(Arc::new).map_err(|error| {
                let span = self.script.catalog.asset(asset).span;
                Box::new(Diagnostic::new(codes::UNREADABLE_ASSET, span, error.to_string()))
            })
        };
        let layouts = [layout(false)?, layout(true)?];
        Ok(self.layouts.entry(asset).or_insert(layouts).clone())
    }

    /// `platform` is the one that its clips were packed for.
    pub fn finish(self, platform: Option<String>) -> Built {
        let (script, program) = (self.script, &self.script.program);
        let skeleton = |(asset, imported): (AssetId, &Arc<Imported>)| {
            program::skeleton_table(script, asset, imported.hips, self.clips.curve_defaults(asset))
        };
        let mut tables = Tables {
            program: program::program_table(script),
            skeletons: (0..).map(AssetId).zip(self.assets).map(skeleton).collect(),
            clips: self.clips.tables,
            footsteps: self.clips.footsteps,
            retargets: self.clips.retargets,
            databases: self.databases,
            graphs: Vec::new(),
        };
        if self.graphs.len() == program.graphs.len() {
            tables.program.assemblies = program.assemblies.iter().map(program::assembly).collect();
        }
        let (mut lines, mut graphs) =
            (Lines { files: script.file_names(), graphs: Vec::new() }, Vec::new());
        for built in self.graphs {
            tables.graphs.push(built.table);
            lines.graphs.push(built.lines);
            graphs.push(built.debug);
        }
        self.clips.packer.finish();
        let clips = self.clips.built.iter().map(|clip| clip.content(program)).collect();
        let package =
            Package::new(Content { skeletons: self.skeletons, clips }, tables, lines, platform);
        Built { package, graphs, clips: self.clips.built }
    }
}
