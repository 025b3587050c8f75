//! Refuses scripts that would compile and run, but cannot do what their writer meant.
//!
//! The scripts inside a baked file are spared these checks, as a stored file must always open.

mod anatomy;
mod chains;
mod gaits;
mod limbs;
mod parts;

use posec_compiler::specialise::Compiled;
use posec_lang::Diagnostic;
use posec_lang::check::endless_swaps;
use posec_lang::hir::Program;

pub use self::chains::wrong_chains;
use super::{Script, codes};

/// Those that need no compiling. `hips` has each asset's.
pub fn of_checked(script: &Script, hips: &[usize]) -> Vec<Diagnostic> {
    let swaps = endless_swaps(&script.program, &script.sources);
    [swaps, parts::foreign_parts(script, hips), gaits::travelling_gaits(script)].concat()
}

/// A graph may pass the same tags with several databases, so a tag need only be in one of those.
pub fn missing_tags(program: &Program, compiled: &Compiled) -> Vec<Diagnostic> {
    let searched = || compiled.databases.iter().map(|&index| &program.databases[index as usize]);
    let missing = compiled.tags.iter().filter(|tag| searched().all(|it| !it.tags.contains(tag.0)));
    let refusal = |(&window, &span): (&u32, _)| {
        let name = &program.windows[window as usize].name;
        let carrier = program.clips.iter().find(|it| it.windows.iter().any(|it| it.kind == window));
        let help = match carrier {
            Some(clip) => format!(
                "`{}` has it, so list that clip in the database; a quoted name is a clip without its windows",
                clip.name
            ),
            None => format!("mark a clip of the database with it: `during 0s..: {name}`"),
        };
        let message = format!("the tag `{name}` is on no clip that this searches");
        let refusal = Diagnostic::new(codes::MISSING_TAG, span, message).help(help);
        searched().take(1).fold(refusal, |refusal, database| {
            refusal.note(database.name.span, "no clip here has that window")
        })
    };
    missing.map(refusal).collect()
}
