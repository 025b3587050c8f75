//! A script that comes with posec, such as `std:locomotion`, is checked as a user's is. But the user cannot edit it, so a
//! mistake that is found there is shown in the user's own script.

use posec_lang::check::quoted;
use posec_lang::{Diagnostic, Sources, Span};

const BIPED_CHAINS: [&str; 6] = ["Root", "Spine", "LeftArm", "RightArm", "LeftLeg", "RightLeg"];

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

    if BIPED_CHAINS.contains(&sources.text(found.span)) {
        let message = format!("`{}` needs a skeleton that meets `Biped`", script.name);
        let help = "play it on a `skeleton body: Biped from ...` with the six chains that `posec inspect` prints for your character";
        return Diagnostic::new(found.code, span, message).help(help);
    }
    let mut moved = Diagnostic { span, label: None, fix: None, import: None, ..found };
    moved.notes.retain(|note| note.0 != span && !is_inside(note.0, sources));
    moved.notes.insert(0, (found.span, format!("found here, in `{}`", script.name)));
    moved
}

/// The path in a `use` of the script that a place is in.
fn use_of(place: Span, sources: &Sources) -> Option<Span> {
    let file = sources.uses.iter().find(|it| it.used == place.file)?.user;
    let (text, path) = (&sources.file(file).text, quoted(&sources.file(place.file).name));
    let is_used = |&start: &usize| {
        let line = text[..start].rsplit('\n').next().unwrap_or_default();
        line.trim_end().ends_with("use") && !line.contains("//")
    };
    let start = text.match_indices(&path).map(|found| found.0).find(is_used)?;
    Some(Span { file, start: start as u32, end: (start + path.len()) as u32 })
}
