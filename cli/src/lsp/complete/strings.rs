//! What could be typed inside quotes: a path, or one of an asset's own names.

use posec::Loader;
use posec_lang::check::codes::{UNKNOWN_BONE, UNKNOWN_CLIP, UNKNOWN_CURVE};
use posec_lang::{AssetInfo, Code};

use super::offers::{FILE, Offers, VALUE};
use crate::lsp::calls::Parameter;
use crate::lsp::project::{Cursor, Workspace};

pub(super) fn paths(
    workspace: &Workspace,
    cursor: &Cursor,
    (folder, is_standard): (&str, bool),
    is_script: bool,
    mut offers: Offers,
) -> Offers {
    let mut names =
        workspace.documents.list(&cursor.path.with_file_name(folder)).unwrap_or_default();
    names.retain(|name| !is_standard && !name.as_encoded_bytes().starts_with(b"."));
    names.iter().for_each(|name| offers.add(&name.to_string_lossy(), FILE, "", ""));
    match folder {
        "" if is_script => posec_stdlib::SCRIPTS
            .iter()
            .for_each(|script| offers.add(script.0, VALUE, "a script of the library", "")),
        "" => offers.add("std:mannequin", VALUE, "the built-in character", ""),
        "std:mannequin/" => posec_assets::mannequin::VARIANTS
            .iter()
            .for_each(|name| offers.add(name, VALUE, "", "")),
        _ => {}
    }
    offers
}

pub(super) fn asset<'a>(cursor: &'a Cursor, name: &str) -> Option<&'a AssetInfo> {
    let checked = &cursor.analysis.checked;
    checked
        .program
        .skeletons
        .iter()
        .find(|it| it.name == name)
        .map(|it| checked.catalog.asset(it.asset))
}

/// What the checker looks for in the string that opens at some place, as told by how it refuses a name that nothing has.
fn sought(workspace: &mut Workspace, cursor: &Cursor, opening: u32) -> Option<Code> {
    let (before, rest) = cursor.source().text.split_at(opening as usize);
    let (line, later) = rest.split_at(rest.find(['\r', '\n']).unwrap_or(rest.len()));
    let after = line[1..].split_once('"').map_or("", |it| it.1);
    // The brackets that a half-typed line has left open.
    let (head, mut closers) = (before.rsplit('\n').next()?, String::new());
    for letter in head.chars().chain(after.chars()) {
        match letter {
            '(' => closers.insert(0, ')'),
            '[' => closers.insert(0, ']'),
            ')' | ']' if !closers.is_empty() => _ = closers.remove(0),
            _ => {}
        }
    }
    let closers = if line[1..].contains('"') { "" } else { &closers };
    let (text, root) =
        (format!("{before}\"?\"{after}{closers}{later}"), workspace.roots(&cursor.path).remove(0));
    let tried = workspace.supposing(vec![(cursor.path.clone(), text)], |it| it.analysis(&root));
    let found = tried.diagnostics.iter().filter_map(|it| Some(posec::internal::unwrap(it)?.0));
    let mut here = found.filter(|it| {
        Some(it.span.file) == tried.file(&cursor.path)
            && (it.span.start..it.span.end).contains(&opening)
    });
    here.find_map(|it| {
        [UNKNOWN_CLIP, UNKNOWN_BONE, UNKNOWN_CURVE].into_iter().find(|&code| code == it.code)
    })
}

/// What the parameter at the cursor is declared to take. The checker does not look at a string in a call that lacks arguments.
fn declared(cursor: &Cursor) -> Vec<Code> {
    let code = |word: &str| match word {
        "Clip" | "Pose" => Some(UNKNOWN_CLIP),
        "Bone" | "Chain" | "Mask" | "Socket" | "origin" | "_full_body" => Some(UNKNOWN_BONE),
        "Curve" => Some(UNKNOWN_CURVE),
        _ => None,
    };
    let Some(call) = cursor.call() else { return Vec::new() };
    let of_parameter = |it: Parameter| {
        let words = it.text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        words.skip(1).filter_map(code).collect::<Vec<_>>()
    };
    call.active().flat_map(of_parameter).collect()
}

/// Where it cannot be told what kind of name is wanted, it offers all.
pub(super) fn quoted(
    workspace: &mut Workspace,
    cursor: &Cursor,
    owner: Option<String>,
    opening: u32,
    mut offers: Offers,
) -> Offers {
    if let Some(asset) = owner.and_then(|owner| asset(cursor, &owner)) {
        offers.clips(asset, "");
        return offers;
    }
    let assets = &cursor.analysis.checked.catalog.assets;
    let sought = sought(workspace, cursor, opening).map_or_else(|| declared(cursor), |it| vec![it]);
    let wants = |code| sought.is_empty() || sought.contains(&code);
    assets.iter().filter(|_| wants(UNKNOWN_CLIP)).for_each(|asset| offers.clips(asset, ""));
    for asset in assets {
        let bones =
            asset.joints.iter().filter(|_| wants(UNKNOWN_BONE)).map(|joint| (&joint.name, "bone"));
        let curves = asset.curves.iter().chain(asset.morphs.iter().map(|morph| &morph.0));
        for (name, what) in
            bones.chain(curves.filter(|_| wants(UNKNOWN_CURVE)).map(|name| (name, "curve")))
        {
            offers.add(&name.replace('"', "\"\""), VALUE, &format!("{what} of {}", asset.name), "");
        }
    }
    offers
}
