//! From a path to a program: read, check, then compile each graph.

mod cache;
mod calls;
mod clips;
#[allow(missing_docs)] // Public only through `internal`.
pub mod codes;
pub mod files;
mod link;

use std::collections::HashSet;
use std::sync::Arc;

use posec_compiler::specialise::check_skeleton;
use posec_lang::AssetId;

pub use self::cache::Cache;
pub use self::calls::{function_names, functions};
use self::files::Files;
use self::link::Linker;
use crate::code::Shared;
use crate::{Diagnostic, Error, Program, Reloader};

/// With `only`, this is a tool's trial of one graph, and is not a new version of the script.
pub fn load(reloader: &mut Reloader, only: Option<&str>) -> Result<Program, Error> {
    let last_seen = reloader.cache.swap_seen(Default::default());
    let mut files = Files::read(reloader);
    let program = files.check();
    let Files { sources, mut catalog, assets, diagnostics: mut found, .. } = files;
    if only.is_some() {
        reloader.cache.swap_seen(last_seen);
    }
    let sources = Arc::new(sources);
    let is_sound =
        |found: &[posec_lang::Diagnostic]| !found.iter().any(posec_lang::Diagnostic::is_error);
    for ((id, info), imported) in (0..).map(AssetId).zip(&mut catalog.assets).zip(&assets) {
        let skeleton = imported.asset.skeleton.with_virtuals(&clips::virtuals(&program, id));
        info.joints.extend(skeleton.joints[info.real_joints..].iter().map(cache::joint_info));
    }
    let program = Arc::new(Shared::new(reloader, sources.clone(), catalog, program));
    if is_sound(&found) {
        let with_members = program.skeletons.iter().filter(|skeleton| !skeleton.members.is_empty());
        found.extend(with_members.flat_map(|skeleton| check_skeleton(program.input(), skeleton)));
    }
    let mut graphs = Vec::new();
    if is_sound(&found) {
        let mut linker = Linker::new(&reloader.engine, &program, &assets);
        let wanted = program
            .graphs
            .iter()
            .filter(|graph| only.is_none_or(|only| program.function(graph.function).name == only));
        graphs.extend(
            wanted.filter_map(|graph| linker.graph(graph).map_err(|error| found.push(*error)).ok()),
        );
    }

    let (sound, mut seen) = (is_sound(&found), HashSet::new());
    found.retain(|found| seen.insert((found.code, found.span, found.message.clone())));
    found.sort_by_key(|found| (found.span.file, found.span.start));
    let diagnostics: Vec<_> =
        found.into_iter().map(|inner| Diagnostic { inner, sources: sources.clone() }).collect();
    if !sound {
        return Err(Error::script(diagnostics));
    }
    if only.is_none() {
        reloader.cache.keep_only(&assets);
        let montages = program.montages.iter().map(|montage| &montage.name).chain(&program.gone);
        reloader.cache.montages = montages.cloned().collect();
    }
    Ok(Program {
        path: reloader.path.display().to_string().into(),
        graphs: graphs.into(),
        warnings: diagnostics.into(),
        outline: Arc::new((program.tables.values().cloned().collect(), program.diagrams.clone())),
    })
}
