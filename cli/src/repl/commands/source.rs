//! The commands that show declarations, types and generated code.

use std::sync::LazyLock;

use posec::internal::{self, Stage};
use posec_lang::Type;

use super::first_word;
use crate::repl::console::{Console, Outcome, refuse};
use crate::repl::declarations::{Declaration, Script};
use crate::repl::highlight::highlight;
use crate::repl::probe::{Query, is_plain};
use crate::repl::session::Session;

pub const STAGES: [&str; 3] = ["ir", "clif", "asm"];

type Found<'a> = (&'a Script, &'a Declaration);

/// The library's public declarations.
pub fn library<'a>() -> impl Iterator<Item = Found<'a>> {
    static SCRIPTS: LazyLock<Vec<Script>> = LazyLock::new(|| {
        posec_stdlib::FILES.iter().map(|(name, text)| Script::new(name, (*text).into())).collect()
    });
    let all = SCRIPTS.iter().flat_map(|it| it.declarations.iter().map(move |found| (it, found)));
    all.filter(|found| !found.1.is_private)
}

/// The declarations of a name, or else those that it is a member of. A script's hide the library's.
fn lookup<'a>(session: &'a Session, name: &str) -> Outcome<Vec<Found<'a>>> {
    let (own, library): (Vec<_>, Vec<_>) =
        (session.definitions.current().collect(), library().collect());
    for all in [&own, &library] {
        let mut found: Vec<_> = all.iter().copied().filter(|it| it.1.name == name).collect();
        if found.is_empty() {
            found.extend(all.iter().filter(|it| it.1.members.iter().any(|member| member == name)));
        }
        if !found.is_empty() {
            return Ok(found);
        }
    }
    let known = own.iter().chain(&library).map(|found| found.1.name.as_str());
    refuse(format!(
        "nothing named `{name}` is declared{}",
        posec_package::did_you_mean(name, known)
    ))
}

/// Every name that a script or the library declares.
pub fn names(session: &Session) -> impl Iterator<Item = &str> {
    let all = session.definitions.current().chain(library());
    all.flat_map(|(_, it)| std::iter::once(&it.name).chain(&it.members)).map(String::as_str)
}

fn show(text: &str, console: &mut Console) -> Outcome {
    console.result(if console.color { highlight(text) } else { text.into() })
}

pub fn list(session: &mut Session, name: &str, console: &mut Console) -> Outcome {
    let texts: Vec<&str> = match name {
        "" => session.definitions.typed().map(|typed| typed.text.as_str()).collect(),
        _ => lookup(session, name)?.iter().map(|(script, found)| script.source(found)).collect(),
    };
    if texts.is_empty() {
        return console.note("nothing has been declared here");
    }
    texts.into_iter().try_for_each(|text| show(text, console))
}

/// A script calls a `builtin fn` as it does any other.
fn summary((script, declaration): &Found) -> String {
    script.summary(declaration).replace("builtin fn ", "fn ")
}

pub fn doc(session: &mut Session, name: &str, console: &mut Console) -> Outcome {
    lookup(session, name)?.iter().try_for_each(|found| show(&summary(found), console))
}

pub fn type_of(session: &mut Session, text: &str, console: &mut Console) -> Outcome {
    let failure = match session.type_of(&Query::expression(text, None)?) {
        Ok((ty, checked)) => return console.result(checked.program.type_name(&ty)),
        Err(failure) => failure,
    };
    // A function is not a value, but it has a signature.
    let mut functions = lookup(session, text).unwrap_or_default();
    functions.retain(|found| found.1.name == text && found.1.is_function());
    if functions.is_empty() {
        return Err(failure);
    }
    functions.iter().map(summary).try_for_each(|summary| {
        let lines = summary.lines().map(str::trim).filter(|line| !line.starts_with("//"));
        let line = lines.collect::<Vec<_>>().join(" ").replace("( ", "(").replace(", )", ")");
        show(
            line.split(" {").next().filter(|_| line.contains("chooser ")).unwrap_or(&line),
            console,
        )
    })
}

pub fn code(session: &mut Session, text: &str, console: &mut Console) -> Outcome {
    let (stage, text) = match first_word(text) {
        (stage, rest) if STAGES.contains(&stage) => (stage, rest),
        _ => ("ir", text),
    };
    let graph = if text.is_empty() {
        session.live()?.graph.clone()
    } else {
        let query = Query::expression(text, None)?;
        match session.type_of(&query)?.0 {
            Type::Pose => session.pose(&query, console)?.graph,
            ty if is_plain(&ty) => session.output(&query, console)?.graph,
            _ => return refuse("this value has no code of its own"),
        }
    };
    let (_, module) = internal::inspect(&graph).expect("the command line's engine keeps its IR");
    let code = match stage {
        "ir" => Ok(module.module().to_string()),
        "clif" => internal::emit(&module, Stage::Clif),
        _ => internal::emit(&module, Stage::Asm),
    };
    console.result(code.or_else(refuse)?.trim_end())
}
