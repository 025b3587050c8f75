//! The scripts behind a program, which the runtime holds for the tools and never looks into.

use std::any::Any;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use posec_assets::Asset;
use posec_lang::hir;
use posec_package::ragdoll::Ragdoll;
use posec_package::{Content, Package};
use posec_runtime::inspect;
use posec_runtime::link::{MeshWeights, SearchReport, Tools};

use super::files::Files;
use super::graph::DebugInfo;
use super::{Checked, Script, baked};
use crate::{Engine, Error, Graph, Program, Reloader, debug, open, skin};

pub struct Origin {
    pub engine: Engine,
    /// The file that was loaded.
    pub path: PathBuf,
    /// For a baked file: its content and its source section, which are checked only if a tool asks.
    baked: (Content, Vec<u8>),
    checked: OnceLock<Result<Inspected, Error>>,
    /// One for each graph. A baked file has none.
    pub graphs: Vec<DebugInfo>,
}

struct Inspected {
    script: Arc<Script>,
    /// Those of a script are kept only if its engine is inspectable.
    assets: Vec<Arc<Asset>>,
}

impl Origin {
    pub fn of_script(
        reloader: &Reloader,
        script: Arc<Script>,
        assets: Vec<Arc<Asset>>,
        graphs: Vec<DebugInfo>,
    ) -> Arc<Self> {
        let checked = Ok(Inspected { script, assets }).into();
        let (engine, path) = (reloader.engine.clone(), reloader.path.clone());
        Arc::new(Self { engine, path, baked: Default::default(), checked, graphs })
    }

    pub fn of_baked(reloader: &Reloader, package: &Package, source: &[u8]) -> Arc<Self> {
        let baked = (package.content.clone(), source.to_vec());
        let (engine, path) = (reloader.engine.clone(), reloader.path.clone());
        Arc::new(Self { engine, path, baked, checked: OnceLock::new(), graphs: Vec::new() })
    }

    /// `None` for a function that was compiled alone.
    pub fn of(graph: &Graph) -> Option<&Self> {
        (inspect::tools_of(graph)? as &dyn Any).downcast_ref()
    }

    pub fn of_program(program: &Program) -> Option<&Self> {
        (inspect::tools(program)? as &dyn Any).downcast_ref()
    }

    fn inspected(&self) -> Result<&Inspected, Error> {
        let check = || {
            let contents = baked::contents(&self.baked.0, &self.baked.1).map_err(|error| {
                Error::lookup(format!(
                    "cannot read {}: {}",
                    self.path.display(),
                    open::cause(error.into())
                ))
            })?;
            let checked = Checked::new(Files::of_baked(&self.path, contents), &self.engine.build);
            checked.expect_sound()?;
            Ok(Inspected { assets: checked.assets(), script: Arc::new(checked.script) })
        };
        let checked = self
            .checked
            .get_or_init(|| posec_kernels::with_standard_floats(|| posec_lang::deeper(check)));
        checked.as_ref().map_err(Error::clone)
    }

    /// It fails only for a baked file whose scripts are damaged.
    pub fn script(&self) -> Result<&Script, Error> {
        Ok(&self.inspected()?.script)
    }

    /// A graph's script, and its declaration there.
    pub fn declaration(graph: &Graph) -> Result<(&Script, &hir::Graph), Error> {
        let lost = || Error::lookup(format!("the script of `{}` is not at hand", graph.name()));
        let script = Self::of(graph).ok_or_else(lost)?.script()?;
        let declared = script.program.graphs.iter().find(|it| it.name.text == graph.name());
        Ok((script, declared.ok_or_else(lost)?))
    }

    /// Each ragdoll that the script declares, with its skeleton's name and its asset. There are none unless the assets were kept.
    pub fn ragdolls(&self) -> Vec<(&hir::Ragdoll, &str, &Asset, Ragdoll)> {
        let Ok(Inspected { script, assets }) = self.inspected() else { return Vec::new() };
        let made = script.program.ragdolls.iter().filter_map(|declared| {
            let skeleton = &script.program.skeletons[declared.skeleton];
            let asset = &**assets.get(skeleton.asset.0 as usize)?;
            let chains = super::ragdolls::chains(script, skeleton, asset);
            let ragdoll = posec_assets::ragdoll(asset, &chains, &declared.edits).ok()?;
            Some((declared, &*skeleton.name, asset, ragdoll))
        });
        made.collect()
    }

    /// The asset that a graph is on, if that was kept.
    pub fn asset(graph: &Graph) -> Option<&Asset> {
        let (script, declared) = Self::declaration(graph).ok()?;
        let asset = script.program.skeletons[declared.skeleton].asset;
        Some(Self::of(graph)?.inspected().ok()?.assets.get(asset.0 as usize)?)
    }
}

impl Tools for Origin {
    fn trace(&self, graph: usize, point: u32, scratch: &[u32], context: &dyn Any) {
        if let Some(info) = self.graphs.get(graph)
            && let Ok(script) = self.script()
        {
            debug::trace_point(script, &info.trace_points[point as usize], scratch, context);
        }
    }

    fn searched(
        &self,
        scratch: &[u32],
        context: &dyn Any,
        report: &dyn Fn() -> Option<SearchReport>,
    ) {
        if !self.graphs.is_empty()
            && let Ok(script) = self.script()
        {
            debug::search(script, scratch, context, report);
        }
    }

    fn weights(
        &self,
        skeleton: usize,
        level: usize,
        profile: Option<usize>,
    ) -> Result<Vec<MeshWeights>, Error> {
        Ok(skin::read_level(self, skeleton, level, profile)?.iter().map(skin::weights).collect())
    }
}
