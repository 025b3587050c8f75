//! `posec check`: finds the mistakes in scripts, and shows what they compile to.

use std::collections::{BTreeSet, HashSet};
use std::io::Write;
use std::path::{Path, PathBuf};

use posec::internal::{self, Stage};
use posec::{Diagnostic, Program};
use posec_assets::normalize;
use serde::Serialize;

use super::write_json;
use crate::error::{Error, message};
use crate::script;
use crate::text::scripts_in;

#[derive(clap::Args)]
pub struct Args {
    /// The `.pose` files to check, each with the files that it uses, or folders of them
    #[arg(required = true, value_name = "PATH")]
    files: Vec<PathBuf>,
    /// Print each graph's code at some stage of compiling
    #[arg(long, value_enum, value_name = "STAGE", conflicts_with = "json")]
    emit: Option<Emit>,
    /// Print a line of JSON for each diagnostic
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Emit {
    /// posec's own IR, after specialising
    Ir,
    /// Cranelift's IR
    Clif,
    /// Machine code for this CPU
    Asm,
}

#[derive(Serialize)]
struct Line<'a> {
    severity: &'a str,
    code: &'a str,
    message: String,
    file: &'a str,
    line: u32,
    column: u32,
    /// Text that mends it.
    #[serde(skip_serializing_if = "Option::is_none")]
    suggestion: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<&'a str>,
}

impl<'a> Line<'a> {
    fn new(diagnostic: &'a Diagnostic) -> Self {
        let (help, suggestion) = internal::advice(diagnostic);
        // A tool that shows only the message should still show the way out.
        let offer = suggestion.map_or(String::new(), |fix| format!("; {}", posec_lang::offer(fix)));
        Self {
            severity: if diagnostic.is_error() { "error" } else { "warning" },
            code: diagnostic.code(),
            message: format!("{}{offer}", diagnostic.message()),
            file: diagnostic.file(),
            line: diagnostic.line(),
            column: diagnostic.column(),
            suggestion,
            help,
        }
    }
}

/// The fewest of a folder's scripts that between them use the rest.
fn roots(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let with_uses = |path: PathBuf| {
        let named = internal::named_files(&path).into_iter().map(|it| normalize(&it));
        (named.filter(|it| script::is_script(it)).collect::<BTreeSet<_>>(), path)
    };
    let mut all: Vec<_> = scripts_in(folder, usize::MAX).into_iter().map(with_uses).collect();
    if all.is_empty() {
        return Err(Error::Files(format!("{} has no `.pose` files", folder.display())));
    }
    // A script reaches at least as many as any that it uses.
    all.sort_by_key(|it| std::cmp::Reverse(it.0.len()));
    let (mut reached, mut roots) = (BTreeSet::new(), Vec::new());
    for (used, path) in all {
        if !reached.contains(&normalize(&path)) {
            reached.extend(used);
            roots.push(path);
        }
    }
    roots.sort();
    Ok(roots)
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<(), Error> {
    let scripts = |it: &PathBuf| if it.is_dir() { roots(it) } else { Ok(vec![it.clone()]) };
    let paths = args.files.iter().map(scripts).collect::<Result<Vec<_>, _>>()?.concat();
    let (mut survey, mut shown) = (internal::Survey::new(&script::engine()), HashSet::new());
    let mut sound = true;
    for path in &paths {
        let loaded = survey.load(path);
        let misfits = loaded
            .iter()
            .flat_map(|it| [internal::misfit_skins(it), internal::fallbacks(it)].concat());
        let diagnostics =
            &script::diagnostics(&loaded).iter().cloned().chain(misfits).collect::<Vec<_>>();
        sound &= !diagnostics.iter().any(Diagnostic::is_error);
        let mut new = diagnostics.iter().filter(|it| shown.insert(it.to_string()));
        if args.json {
            let written = new.try_for_each(|diagnostic| write_json(out, &Line::new(diagnostic)));
            // A reader that has gone must not turn errors into a success.
            written.map_err(|error| if sound { error.into() } else { Error::Reported })?;
            continue;
        }
        new.for_each(script::show);
        match (&loaded, args.emit) {
            (Ok(program), Some(stage)) => emit(program, stage, out)?,
            _ => message(summary(path, diagnostics)),
        }
    }
    if sound { Ok(()) } else { Err(Error::Reported) }
}

fn summary(path: &Path, diagnostics: &[Diagnostic]) -> String {
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
    let count = |count, noun| match count {
        0 => format!("no {noun}s"),
        1 => format!("1 {noun}"),
        _ => format!("{count} {noun}s"),
    };
    match diagnostics.len() - errors {
        0 => format!("{}: {}", path.display(), count(errors, "error")),
        warnings => format!(
            "{}: {}, {}",
            path.display(),
            count(errors, "error"),
            count(warnings, "warning")
        ),
    }
}

fn emit(program: &Program, stage: Emit, out: &mut dyn Write) -> Result<(), Error> {
    for (_, module) in program.graphs().iter().filter_map(internal::inspect) {
        let text = match stage {
            Emit::Ir => Ok(module.module().to_string()),
            Emit::Clif => internal::emit(&module, Stage::Clif),
            Emit::Asm => internal::emit(&module, Stage::Asm),
        };
        writeln!(out, "{}", text.map_err(|error| Error::Files(error.to_string()))?)?;
    }
    Ok(())
}
