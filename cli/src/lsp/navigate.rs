//! Going to a definition, finding references, and renaming.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use posec_lang::syntax::{Kind, tokens};
use posec_lang::{FileId, Source};
use serde_json::Value;

use super::index::{Symbol, own_tokens, span};
use super::project::{Cursor, Workspace};
use super::rpc::{Answer, Refusal};

/// By file: its text, and each place with whether the name is declared there.
type Uses = BTreeMap<String, (Arc<Source>, BTreeSet<([u32; 2], bool)>)>;

impl Cursor {
    pub fn meant(&self) -> Vec<&Symbol> {
        let word = self.analysis.index().word_at(self.file, self.offset);
        word.map(|word| self.analysis.resolve(self.file, &word)).unwrap_or_default()
    }
}

pub fn definition(workspace: &mut Workspace, params: &Value) -> Answer {
    let cursor = workspace.cursor(params)?;
    let word = cursor.analysis.index().word_at(cursor.file, cursor.offset);
    let line = word.and_then(|word| word.parent()).filter(|it| it.kind() == Kind::Use);
    if let Some(path) = line.and_then(|it| own_tokens(&it).find(|it| it.kind() == Kind::String)) {
        let written = path.text().trim_matches('"');
        let used = match posec_stdlib::text(written) {
            Some(_) => vec![PathBuf::from(written)],
            None => posec_assets::resolve(&workspace.documents, &cursor.path, written)
                .map_or(Vec::new(), |used| used.paths),
        };
        let files = used.iter().filter_map(|path| cursor.analysis.file(path));
        return Ok(files
            .map(|file| workspace.location(cursor.analysis.source(file), 0..0))
            .collect());
    }
    Ok(cursor
        .meant()
        .iter()
        .map(|it| workspace.location(cursor.analysis.source(it.file), span(&it.token)))
        .collect())
}

/// In every program that has the declaration. Gives those programs too.
fn uses(workspace: &mut Workspace, cursor: &Cursor) -> (Uses, Vec<PathBuf>) {
    let (meant, mut found) = (cursor.meant(), Uses::new());
    let Some(first) = meant.first() else { return Default::default() };
    let home = &cursor.analysis.source(first.file).name;
    let is_standard = cursor.analysis.source(first.file).is_standard();
    let mut roots = workspace.roots(if is_standard { &cursor.path } else { home.as_ref() });
    // A text with no file is not counted among the users of any script.
    roots.extend(Some(workspace.roots(&cursor.path).remove(0)).filter(|own| !roots.contains(own)));
    for analysis in roots.iter().map(|root| workspace.analysis(root)) {
        let is_first = |it: &&Symbol| {
            analysis.source(it.file).name == *home && span(&it.token) == span(&first.token)
        };
        let Some(wanted) = analysis.index().named(first.name()).find(is_first) else { continue };
        for ((file, tree), source) in
            (0..).map(FileId).zip(&analysis.index().trees).zip(analysis.checked.sources.files())
        {
            let is_word = |kind| matches!(kind, Kind::Ident | Kind::Declared);
            for word in tree
                .tokens()
                .filter(|it| !source.library && it.text() == first.name() && is_word(it.kind()))
            {
                let meant = analysis.resolve(file, &word);
                if meant.iter().any(|it| analysis.is_same(it, wanted)) {
                    let (Range { start, end }, declares) =
                        (span(&word), meant.iter().any(|it| it.token == word));
                    found
                        .entry(source.name.clone())
                        .or_insert_with(|| (source.clone(), BTreeSet::new()))
                        .1
                        .insert(([start, end], declares));
                }
            }
        }
    }
    (found, roots)
}

pub fn references(workspace: &mut Workspace, params: &Value) -> Answer {
    let (cursor, is_all) =
        (workspace.cursor(params)?, params["context"]["includeDeclaration"] != false);
    let found = uses(workspace, &cursor).0;
    let places = found.values().flat_map(|(source, places)| {
        places.iter().filter(|it| is_all || !it.1).map(move |it| (source, it.0))
    });
    Ok(places.map(|(source, [start, end])| workspace.location(source, start..end)).collect())
}

pub fn prepare_rename(workspace: &mut Workspace, params: &Value) -> Answer {
    let cursor = workspace.cursor(params)?;
    match (cursor.meant().first(), cursor.analysis.index().word_at(cursor.file, cursor.offset)) {
        (Some(meant), _) if cursor.analysis.source(meant.file).is_standard() => {
            Err(Refusal::failed(format!("`{}` is the library's", meant.name())))
        }
        (Some(_), Some(word)) => Ok(workspace.range(cursor.source(), span(&word))),
        _ => Err(Refusal::failed("only a name that a script declares can be renamed")),
    }
}

/// It is refused if the scripts would then have more errors, or if any name would mean something else.
pub fn rename(workspace: &mut Workspace, params: &Value) -> Answer {
    let name = params["newName"].as_str().ok_or_else(|| Refusal::lacking("a `newName`"))?;
    prepare_rename(workspace, params)?;
    let cursor = workspace.cursor(params)?;
    if !matches!(tokens(name).first(), Some((Kind::Ident, range)) if range.len() == name.len()) {
        return Err(Refusal::failed(format!("`{name}` cannot be a name")));
    }
    let (found, roots) = uses(workspace, &cursor);
    if let Some((source, _)) = found.values().find(|it| it.0.is_standard()) {
        return Err(Refusal::failed(format!("`{}` needs that name", source.name)));
    }
    let renamed = |(source, places): &(Arc<Source>, BTreeSet<([u32; 2], bool)>)| {
        let mut text = source.text.clone();
        places
            .iter()
            .rev()
            .for_each(|&([start, end], _)| text.replace_range(start as usize..end as usize, name));
        (PathBuf::from(&source.name), text)
    };
    let old = cursor.meant()[0].name().to_owned();
    let survey = |workspace: &mut Workspace| {
        roots.iter().map(|root| survey(workspace, root, [&old, name])).collect::<Vec<_>>()
    };
    let (before, after) =
        (survey(workspace), workspace.supposing(found.values().map(renamed).collect(), survey));
    for ((errors, links), (later_errors, later_links)) in before.iter().zip(&after) {
        if later_errors.len() > errors.len() {
            let new = later_errors
                .iter()
                .find(|error| !errors.contains(error))
                .unwrap_or(&later_errors[0]);
            return Err(Refusal::failed(format!("with that name, {new}")));
        } else if links != later_links {
            return Err(Refusal::failed(format!(
                "`{name}` means something else in some of those places"
            )));
        }
    }
    Ok(workspace.edit(found.values().map(|(source, places)| {
        let edits =
            places.iter().map(|&([start, end], _)| workspace.text_edit(source, start..end, name));
        (&**source, edits.collect())
    })))
}

/// A program's errors, and for each use of some names, the index of the declaration that it means.
fn survey(
    workspace: &mut Workspace,
    root: &std::path::Path,
    names: [&str; 2],
) -> (Vec<String>, Vec<Option<usize>>) {
    let analysis = workspace.analysis(root);
    let (index, mut links) = (analysis.index(), Vec::new());
    for (file, tree) in
        (0..).map(FileId).zip(&index.trees).filter(|it| !analysis.source(it.0).library)
    {
        for word in
            tree.tokens().filter(|it| it.kind() == Kind::Ident && names.contains(&it.text()))
        {
            links.push(
                analysis
                    .resolve(file, &word)
                    .first()
                    .and_then(|&meant| index.symbols.element_offset(meant)),
            );
        }
    }
    (
        analysis
            .diagnostics
            .iter()
            .filter(|it| it.is_error())
            .map(|it| it.message().into())
            .collect(),
        links,
    )
}
