//! What posec's own command line and tests need, beyond the public API. It may change in any release.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use posec_assets::Asset;
pub use posec_ir::{BackendError, Verified};
#[cfg(feature = "jit")]
pub use posec_jit::{Stage, listing as emit};
use posec_lang::hir::{self, Diagram, Table};
use posec_lang::{Catalog, Sources};
pub use posec_package::Database;
use posec_runtime::error::report_of;
pub use posec_runtime::inspect::*;
pub use posec_runtime::link::SearchReport;

pub use crate::build::baked::{Bake, BakedClip, bake, is_baked, rust};
pub use crate::build::calls::{function_names, functions};
pub use crate::build::codes;
pub use crate::build::files::named_files;
pub use crate::build::graph::pose_layout;
pub use crate::build::text::{read_script, script_text};
use crate::build::{self, Origin, Script, ScriptReport, Seen, Wanted};
pub use crate::debug::{
    Attempt, Coverage, History, Moment, MotionJudge, Share, Tally, Tried, profile, trace_news, why,
    why_piece,
};
pub use crate::literal::parse_value;
pub use crate::reloader::LONGEST_SCRIPT;
#[cfg(feature = "rhai")]
pub use crate::rhai::{
    advice::{Role, Setting as RhaiSetting},
    budget::Budget,
    character::{exchange, expect_event, find_event, whole},
    console::{Console as RhaiConsole, scenario_in, update_scene},
    functions::Functions as RhaiFunctions,
    host::{before_evaluate, set_carried},
    interactions::Running,
    sandbox::{compile as compile_rhai, engine as rhai_sandbox, located, or_at},
    scene::{MOST_CHARACTERS, Scene, SceneMoment, spawn},
    scenery::{MOST_BOXES, Scenery, SharedScenery},
    staging::Scenes,
    text::{call_at, heading, is_used},
    values::{distance, number},
};
pub use crate::skin::{meshes, misfit_skins};
use crate::{Diagnostic, Engine, Error, Graph, Program, Reloader};

/// Makes programs keep their assets.
pub fn inspectable(mut engine: Engine) -> Engine {
    engine.build.inspectable = true;
    engine
}

/// Evaluates with these, though the CPU may have wider ones.
pub fn kernels(engine: Engine, kernels: posec_kernels::Kernels) -> Engine {
    Engine { kernels, ..engine }
}

/// Packs so wherever a clip and its asset are silent.
pub fn packing(mut engine: Engine, packing: posec_lang::Packing) -> Engine {
    engine.build.packing = packing;
    engine
}

/// Tells how many of a graph's clips are packed, and of how many, from any thread.
pub fn progress(mut engine: Engine, tell: impl Fn(usize, usize) + Send + Sync + 'static) -> Engine {
    engine.build.progress = Some(Arc::new(tell));
    engine
}

/// Makes machines report on their transitions, for [`why`].
pub fn observed(mut engine: Engine) -> Engine {
    engine.build.observes = true;
    engine
}

/// Makes graphs hold every clip that fits them, for [`preview`].
pub fn previewing(mut engine: Engine) -> Engine {
    engine.build.previews = true;
    engine
}

/// Makes graphs say where their time goes, for [`profile`].
pub fn profiled(mut engine: Engine) -> Engine {
    engine.build.profiles = true;
    engine
}

/// Loads a script, but builds only one of its graphs, and drops nothing from the reloader's cache.
pub fn load_only(reloader: &mut Reloader, graph: &str) -> Result<Program, Error> {
    let load = || {
        let mut checked = build::Checked::trial(reloader).0;
        let built = checked.build(reloader, Wanted::Only(graph))?;
        checked.link(reloader, built)
    };
    posec_kernels::with_standard_floats(|| posec_lang::deeper(load))
}

/// Loads scripts one after another, to find their mistakes. An asset is read once, and so is a sound graph built.
pub struct Survey {
    reloader: Reloader,
    /// The scripts whose graphs have been built.
    sound: BTreeSet<PathBuf>,
}

impl Survey {
    pub fn new(engine: &Engine) -> Self {
        Self { reloader: engine.reloader(""), sound: BTreeSet::new() }
    }

    /// The program lacks the graphs that earlier ones have had.
    pub fn load(&mut self, path: &Path) -> Result<Program, Error> {
        if !posec_package::has_extension(path, &["pose"]) {
            return self.reloader.engine.load(path);
        }
        self.reloader.path = path.into();
        let load = || {
            let mut checked = build::Checked::trial(&mut self.reloader).0;
            let built = checked.build(&self.reloader, Wanted::Outside(&self.sound))?;
            let scripts = checked.script.sources.files().iter().filter(|it| !it.library);
            let scripts: Vec<_> =
                scripts.map(|it| posec_package::normalize(it.name.as_ref())).collect();
            checked.link(&self.reloader, built).inspect(|_| self.sound.extend(scripts))
        };
        posec_kernels::with_standard_floats(|| posec_lang::deeper(load))
    }
}

/// A graph's asset and its IR. `None` unless the engine was [`inspectable`].
pub fn inspect(graph: &Graph) -> Option<(&Asset, Verified)> {
    Some((Origin::asset(graph)?, module(graph)))
}

/// Compiles every graph, and gives a warning for each that the interpreter must run.
pub fn fallbacks(program: &Program) -> Vec<Diagnostic> {
    let warning = |graph| {
        let (cause, (script, declared)) =
            (Graph::prepare(graph).err()?, Origin::declaration(graph).ok()?);
        let found =
            posec_lang::Diagnostic::new(codes::INTERPRETED, declared.name.span, cause.to_string());
        script.diagnostics(vec![found]).pop()
    };
    program.graphs().iter().filter_map(warning).collect()
}

/// A program's choosers and machines.
pub fn outline(program: &Program) -> (Vec<&Table>, &[Diagram]) {
    let checked = Origin::of_program(program).and_then(|origin| origin.script().ok());
    checked.map_or((Vec::new(), &[]), |it| {
        (it.program.tables.values().collect(), &it.program.diagrams)
    })
}

/// Each ragdoll that an inspectable engine's script declares, with its skeleton's name and its asset.
pub fn ragdolls(program: &Program) -> Vec<(&hir::Ragdoll, &str, &Asset, crate::Ragdoll)> {
    Origin::of_program(program).map_or(Vec::new(), Origin::ragdolls)
}

/// A graph's checked program, and its scripts.
pub fn checked(graph: &Graph) -> Result<(&hir::Program, &Sources), Error> {
    Origin::declaration(graph).map(|(script, _)| (&script.program, &*script.sources))
}

/// A diagnostic as data, for a tool that moves its spans. One about a baked file has none.
pub fn unwrap(diagnostic: &Diagnostic) -> Option<(&posec_lang::Diagnostic, &Sources)> {
    report_of(diagnostic).map(|ScriptReport { inner, sources }| (inner, &**sources))
}

pub fn render(diagnostic: &Diagnostic, color: bool) -> String {
    let with_excerpt = |(inner, sources)| posec_lang::render(inner, sources, color);
    unwrap(diagnostic).map_or_else(|| diagnostic.to_string(), with_excerpt)
}

/// The advice that goes with a diagnostic, and the text that would mend it.
pub fn advice(diagnostic: &Diagnostic) -> (Option<&str>, Option<&str>) {
    unwrap(diagnostic).map_or((None, None), |(it, _)| (it.help.as_deref(), it.fix.as_deref()))
}

/// A script's names and types, with no code.
pub struct Checked {
    pub sources: Arc<Sources>,
    pub catalog: Catalog,
    pub program: hir::Program,
    /// One for each in the catalog.
    pub assets: Vec<Arc<Asset>>,
    /// The files that it depends on, with its mesh levels and weights.
    pub seen: Seen,
}

/// Checks a script and compiles nothing. As [`load_only`], it drops nothing from the cache.
pub fn check_only(reloader: &mut Reloader) -> Result<Checked, Error> {
    let (checked, found) = analyse(reloader);
    if found.iter().any(Diagnostic::is_error) { Err(Error::script(found)) } else { Ok(checked) }
}

/// As [`check_only`], with as much of the program as its mistakes leave.
pub fn analyse(reloader: &mut Reloader) -> (Checked, Vec<Diagnostic>) {
    let (checked, mut seen) = posec_lang::deeper(|| build::Checked::trial(reloader));
    let (assets, found) = (checked.assets(), checked.script.diagnostics(checked.found));
    let Script { sources, catalog, program, .. } = checked.script;
    for skin in &program.skins {
        let weights = skin.profiles.iter().flat_map(|profile| &profile.paths);
        for path in skin.levels.iter().skip(1).chain(weights) {
            let script = &sources.file(path.span.file).name;
            seen.add(&*reloader.engine.loader, script.as_ref(), &path.text);
        }
    }
    (Checked { sources, catalog, program, assets, seen }, found)
}
