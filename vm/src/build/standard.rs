//! A script that comes with posec, such as `std:locomotion`, is checked as a user's is. But the user cannot edit it, so a
//! mistake that is found there is shown in the user's own script.

use posec_lang::check::{codes, quoted};
use posec_lang::{Diagnostic, Sources, Span};

const BIPED_CHAINS: [&str; 6] = ["Root", "Spine", "LeftArm", "RightArm", "LeftLeg", "RightLeg"];

/// Moves each of a script's diagnostics. If the user has declared one of its names, its other errors only follow from that.
pub fn all_in_users_scripts(mut found: Vec<Diagnostic>, sources: &Sources) -> Vec<Diagnostic> {
    let clashes = |it: &Diagnostic| {
        let mut places = it.notes.iter().map(|note| note.0).chain([it.span]);
        it.code == codes::DUPLICATE && places.any(|place| is_inside(place, sources))
    };
    if found.iter().any(clashes) {
        found.retain(|it| it.code == codes::DUPLICATE || !is_inside(it.span, sources));
    }
    found.into_iter().map(|it| in_users_script(it, sources, None)).collect()
}

fn is_inside(place: Span, sources: &Sources) -> bool {
    sources.file(place.file).is_standard() && !sources.in_library(place)
}

/// Moves a diagnostic to the first of its notes that is in a user's script, or else to `cause`, or else to the `use`.
pub fn in_users_script(found: Diagnostic, sources: &Sources, cause: Option<Span>) -> Diagnostic {
    if !is_inside(found.span, sources) {
        return found;
    }
    let script = sources.file(found.span.file);
    let is_users = |span: Span| !sources.file(span.file).is_standard();
    let place = found.notes.iter().map(|note| note.0).chain(cause).find(|&it| is_users(it));
    let Some(span) = place.or_else(|| use_of(found.span, sources)) else { return found };

    if BIPED_CHAINS.contains(&sources.text(found.span)) && found.code != codes::DUPLICATE {
        let message = format!("`{}` needs a skeleton that meets `Biped`", script.name);
        let help = "play it on a `skeleton body: Biped from ...` with the six chains that `posec inspect` prints for your character";
        return Diagnostic::new(found.code, span, message).help(help);
    }
    let mut moved = Diagnostic { span, label: None, fix: None, ..found };
    moved.notes.retain(|note| note.0 != span && !is_inside(note.0, sources));
    let note = match found.code {
        codes::DUPLICATE => format!("`{}` declares it too", script.name),
        _ => format!("found here, in `{}`", script.name),
    };
    moved.notes.insert(0, (found.span, note));
    moved
}

/// The path in a `use` of the script that a place is in.
fn use_of(place: Span, sources: &Sources) -> Option<Span> {
    let (file, _) = sources.uses.iter().find(|&(_, used)| used == place.file)?;
    let (text, path) = (&sources.file(file).text, quoted(&sources.file(place.file).name));
    let is_used = |&start: &usize| {
        let line = text[..start].rsplit('\n').next().unwrap_or_default();
        line.trim_end().ends_with("use") && !line.contains("//")
    };
    let start = text.match_indices(&path).map(|found| found.0).find(is_used)?;
    Some(Span { file, start: start as u32, end: (start + path.len()) as u32 })
}
