//! From a path to a program: read, check, then compile each graph.

mod clips;
#[allow(missing_docs)] // Public only through `internal`.
pub mod codes;
mod files;
mod link;

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use posec_compiler::specialise::{Input, check_skeleton};
use posec_lang::check::check;
use posec_lang::hir;

use self::files::Files;
use self::link::{Linker, new_id};
use crate::code::Shared;
use crate::{Diagnostic, Engine, Error, Program};

pub fn load(engine: &Engine, path: &Path) -> Result<Program, Error> {
    let Files {
        sources, trees, scripts, catalog, assets, diagnostics: mut found, incomplete, ..
    } = Files::read(engine, path);
    let sources = Arc::new(sources);
    let is_sound =
        |found: &[posec_lang::Diagnostic]| !found.iter().any(posec_lang::Diagnostic::is_error);
    let mut program = hir::Program::default();
    if !incomplete {
        let trees: Vec<_> =
            trees.iter().enumerate().map(|(index, tree)| (index < scripts, tree)).collect();
        let (checked, diagnostics) = check(&trees, &sources, &catalog);
        program = checked;
        found.extend(diagnostics);
    }
    let input = Input { program: &program, sources: &sources, catalog: &catalog };
    if is_sound(&found) {
        let with_members = program.skeletons.iter().filter(|skeleton| !skeleton.members.is_empty());
        found.extend(with_members.flat_map(|skeleton| check_skeleton(input, skeleton)));
    }
    let mut graphs = Vec::new();
    if is_sound(&found) {
        let shared = Shared::new(new_id(), sources.clone(), &program);
        let mut linker = Linker::new(engine, input, &assets, shared);
        graphs.extend(
            program
                .graphs
                .iter()
                .filter_map(|graph| linker.graph(graph).map_err(|error| found.push(*error)).ok()),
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
    Ok(Program {
        path: path.display().to_string().into(),
        graphs: graphs.into(),
        warnings: diagnostics.into(),
        outline: Arc::new((program.tables.into_values().collect(), program.diagrams)),
    })
}
