//! Diagnostics, their quick fixes, and formatting.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use posec::{Diagnostic, internal};
use posec_lang::syntax::Kind;
use posec_lang::{Sources, Span};
use serde_json::{Value, json};

use super::client::FIX;
use super::documents::{has_file, library_folder};
use super::index::bytes;
use super::project::{Analysis, Cursor, Depth, Workspace};
use super::rpc::{self, Answer, Refusal};

/// A notification for each file that is open, or has diagnostics, or had some.
pub fn publish(workspace: &mut Workspace, depth: Depth) -> Vec<Value> {
    let open = workspace.documents.all().clone();
    let own = open.iter().filter(|open| !open.0.starts_with(library_folder()));
    let roots: BTreeSet<_> = own.clone().map(|open| workspace.roots(open.0).remove(0)).collect();
    let uris = std::mem::take(&mut workspace.published)
        .into_iter()
        .chain(own.map(|open| open.1.uri.clone()));
    let mut lists: BTreeMap<String, Vec<Value>> = uris.map(|uri| (uri, Vec::new())).collect();
    for root in roots {
        if depth == Depth::Compile {
            workspace.compile(&root);
        }
        for found in diagnostics(&workspace.analysis(&root)) {
            let Some((inner, sources)) = internal::unwrap(found) else { continue };
            let source = sources.file(inner.span.file);
            // A text with no file is no part of the project, and must not put mistakes in the files that it uses.
            if has_file(&root) || Path::new(&source.name) == root {
                let list = lists.entry(workspace.uri(source)).or_default();
                let shown = diagnostic(workspace, inner, sources);
                list.extend(Some(shown).filter(|it| !list.contains(it)));
            }
        }
    }
    workspace.published =
        lists.iter().filter(|list| !list.1.is_empty()).map(|list| list.0.clone()).collect();
    let notification = |(uri, list): (String, Vec<Value>)| {
        let params = match open.values().find(|open| open.uri == uri && !open.version.is_null()) {
            Some(open) => json!({"uri": uri, "version": open.version, "diagnostics": list}),
            None => json!({"uri": uri, "diagnostics": list}),
        };
        rpc::notification("textDocument/publishDiagnostics", params)
    };
    lists.into_iter().map(notification).collect()
}

fn diagnostics(analysis: &Analysis) -> &[Diagnostic] {
    analysis.compiled.get().unwrap_or(&analysis.diagnostics)
}

fn diagnostic(workspace: &Workspace, inner: &posec_lang::Diagnostic, sources: &Sources) -> Value {
    let location = |span: &Span| workspace.location(sources.file(span.file), span.start..span.end);
    let mut lines: Vec<String> =
        [&inner.message].into_iter().chain(&inner.label).chain(&inner.help).cloned().collect();
    let mut shown = json!({
        "range": workspace.range(sources.file(inner.span.file), inner.span.start..inner.span.end),
        "severity": if inner.is_error() { 1 } else { 2 },
        "code": inner.code.0,
        "source": "posec",
    });
    if workspace.client.related_information {
        let related =
            |(span, note): &(_, String)| json!({"location": location(span), "message": note});
        shown["relatedInformation"] = inner.notes.iter().map(related).collect();
    } else {
        lines.extend(inner.notes.iter().map(|(span, note)| {
            let file = Path::new(&sources.file(span.file).name);
            let name = file.file_name().filter(|_| has_file(file)).unwrap_or("line".as_ref());
            format!("{}:{}: {note}", name.display(), sources.position(*span).0)
        }));
    }
    shown["message"] = lines.join("\n").into();
    shown
}

pub fn quick_fixes(workspace: &mut Workspace, params: &Value) -> Answer {
    let (cursor, client) = (workspace.document(params)?, workspace.client);
    let source = cursor.source();
    let [from, to] = client.encoding.offsets(&source.text, &params["range"])?;
    let only = params["context"]["only"].as_array();
    let is_wanted = only.is_none_or(|kinds| kinds.iter().any(|it| it == "quickfix" || it == ""));
    let fix = |found: &Diagnostic| {
        let (inner, sources) = internal::unwrap(found).filter(|_| is_wanted)?;
        let span = inner.span;
        if sources.file(span.file).name != source.name || to < span.start || span.end < from {
            return None;
        }
        let (title, edit) = match (&inner.import, inner.fix.as_deref()) {
            (Some(line), _) => {
                let (at, text) = import(&cursor, line);
                (format!("Add {line}"), workspace.text_edit(source, at..at, &text))
            }
            (None, fix) => {
                let (fix, label) = (fix?, inner.label.clone());
                let title = if fix.trim().is_empty() { label? } else { format!("Change to {fix}") };
                (title, workspace.text_edit(source, span.start..span.end, fix))
            }
        };
        let edits = json!([edit]);
        let edit = workspace.edit([(source, edits)]);
        if !client.action_literals {
            let command = json!({"title": title, "command": FIX, "arguments": [edit]});
            return client.applies_edits.then_some(command);
        }
        let mended = [diagnostic(workspace, inner, sources)];
        let mut action =
            json!({"title": title, "kind": "quickfix", "diagnostics": mended, "edit": edit});
        if client.preferred_actions {
            action["isPreferred"] = true.into();
        }
        Some(action)
    };
    Ok(diagnostics(&cursor.analysis).iter().filter_map(fix).collect())
}

/// Where a new `use` line goes, and with what space: before the file's first, or else at its very start.
fn import(cursor: &Cursor, line: &str) -> (u32, String) {
    let root = cursor.analysis.index().trees[cursor.file.0 as usize].root();
    let end = if cursor.source().text.contains("\r\n") { "\r\n" } else { "\n" };
    match root.children().find(|it| it.kind() == Kind::Use) {
        Some(first) => (bytes(&first).start, format!("{line}{end}")),
        None => (0, format!("{line}{end}{end}")),
    }
}

/// Has the editor make the edit that a quick fix's command holds.
pub fn apply_fix(workspace: &mut Workspace, params: &Value) -> Answer {
    let edit = &params["arguments"][0];
    if params["command"] != FIX || !edit.is_object() || !workspace.client.applies_edits {
        return Err(Refusal::lacking("a command that this server has offered"));
    }
    workspace.fixes += 1;
    let id = format!("fix {}", workspace.fixes);
    workspace.outbox.push(rpc::request(&id, "workspace/applyEdit", json!({"edit": edit})));
    Ok(Value::Null)
}

/// A text with mistakes in its syntax is left alone; they are shown already.
pub fn formatting(workspace: &mut Workspace, params: &Value) -> Answer {
    let cursor = workspace.document(params)?;
    let source = cursor.source();
    let styled =
        posec_lang::format(cursor.file, &source.text).ok().filter(|styled| *styled != source.text);
    let whole = 0..source.text.len() as u32;
    Ok(styled.into_iter().map(|text| workspace.text_edit(source, whole.clone(), &text)).collect())
}
