//! From a path to a program: read, check, then compile each graph.

#[allow(missing_docs)] // Public only through `internal`.
pub mod baked;
mod cache;
mod calls;
mod clips;
#[allow(missing_docs)] // Public only through `internal`.
pub mod codes;
mod databases;
pub mod files;
mod fits;
mod imported;
mod link;
mod packer;
mod parallel;
mod payloads;
pub mod text;

use std::collections::HashSet;
use std::sync::Arc;

use posec_compiler::specialise::check_skeleton;
use posec_lang::{AssetId, Packing, Span, hir, suggest};

pub use self::cache::Cache;
pub use self::calls::{function_names, functions};
use self::files::Files;
use self::link::Linker;
pub use self::link::new_id;
use self::packer::Packer;
pub use self::payloads::Payload;
use crate::code::Shared;
use crate::{Diagnostic, Error, Program, Reloader};

/// Why a script is loaded.
pub enum Purpose<'a> {
    Play,
    /// A tool's trial of one graph, which is not a new version of the script.
    Only(&'a str),
    Bake(&'a mut baked::Bake),
}

pub fn load(reloader: &mut Reloader, purpose: Purpose) -> Result<Program, Error> {
    posec_kernels::with_standard_floats(|| run_stages(reloader, purpose))
}

fn run_stages(reloader: &mut Reloader, purpose: Purpose) -> Result<Program, Error> {
    let only = if let Purpose::Only(graph) = purpose { Some(graph) } else { None };
    let last_seen = reloader.cache.swap_seen(Default::default());
    let mut files = Files::read(reloader);
    let program = files.check();
    let Files { sources, mut catalog, assets, diagnostics: mut found, start, baked_for, .. } =
        files;
    if only.is_some() {
        reloader.cache.swap_seen(last_seen);
    }
    let sources = Arc::new(sources);
    let is_sound =
        |found: &[posec_lang::Diagnostic]| !found.iter().any(posec_lang::Diagnostic::is_error);
    for ((id, info), imported) in (0..).map(AssetId).zip(&mut catalog.assets).zip(&assets) {
        let skeleton = imported.asset.skeleton.with_virtuals(&clips::virtuals(&program, id));
        info.joints.extend(skeleton.joints[info.real_joints..].iter().map(imported::joint_info));
    }
    let program = Arc::new(Shared::new(reloader, sources.clone(), catalog, program));
    if is_sound(&found) {
        let with_members = program.skeletons.iter().filter(|skeleton| !skeleton.members.is_empty());
        found.extend(with_members.flat_map(|skeleton| check_skeleton(program.input(), skeleton)));
    }
    let (mut graphs, mut fits) = (Vec::new(), Vec::new());
    if is_sound(&found) {
        fits.extend(program.retargets.iter().filter_map(|declared| {
            let made = fits::fit(&program, &assets, declared, &mut found);
            made.map_err(|error| found.push(*error)).ok()
        }));
    }
    if is_sound(&found) {
        let engine = &reloader.engine;
        let platform = platform(&program, engine.platform.as_deref(), baked_for, start, &mut found);
        let packer = Packer::new(engine, platform, &reloader.cache.joints);
        let mut linker = Linker::new(engine, &program, &assets, &fits, packer);
        let wanted =
            program.graphs.iter().filter(|graph| only.is_none_or(|only| graph.name.text == only));
        graphs.extend(wanted.filter_map(|graph| {
            linker.graph(graph, &reloader.cache.code).map_err(|error| found.push(*error)).ok()
        }));
        if let Purpose::Bake(bake) = purpose {
            if program.graphs.is_empty() {
                found.extend(linker.all_clips().err().map(|error| *error));
            }
            *bake = baked::write(&program, &assets, &linker.clips, engine.platform.clone());
        }
        linker.clips.packer.finish();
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
        platforms: program.platforms.iter().map(|platform| platform.name.text.clone()).collect(),
        outline: Arc::new((program.tables.values().cloned().collect(), program.diagrams.clone())),
    })
}

/// What the script says for the platform that the host has named. `baked_for` is that of a baked file.
fn platform(
    program: &hir::Program,
    name: Option<&str>,
    baked_for: Option<Option<String>>,
    start: Option<Span>,
    found: &mut Vec<posec_lang::Diagnostic>,
) -> Packing {
    let (Some(name), Some(start)) = (name, start) else { return Packing::default() };
    let declared = program.platforms.iter().find(|known| known.name.text == name);
    let warn = |message| posec_lang::Diagnostic::new(codes::UNKNOWN_PLATFORM, start, message);
    if declared.is_none() {
        let warning =
            warn(format!("the script has no `platform {name}`, so it is loaded as for any other"));
        let near = suggest::nearest(name, program.platforms.iter().map(|known| &*known.name.text));
        found.push(
            near.into_iter()
                .fold(warning, |warning, near| warning.help(format!("it has `{near}`"))),
        );
    } else if baked_for.is_some_and(|baked_for| baked_for.as_deref() != Some(name)) {
        let warning =
            warn(format!("this was not baked for `{name}`, and its clips stay as they were baked"));
        found.push(warning.help(format!("bake it with `--platform {name}`")));
    }
    declared.map(|known| known.packing).unwrap_or_default()
}
