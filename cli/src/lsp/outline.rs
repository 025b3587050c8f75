//! A file's declarations, for the editor's outline.

use posec_lang::syntax::{Kind, SyntaxNode};
use serde_json::{Value, json};

use super::index::{Sort, Symbol, bytes, is_private, own_tokens, span};
use super::project::Workspace;
use super::rpc::Answer;

pub fn outline(workspace: &mut Workspace, params: &Value) -> Answer {
    let cursor = workspace.document(params)?;
    let is_shown = |it: &&Symbol| {
        !matches!(it.sort, Sort::Local | Sort::Param | Sort::Generic)
            || it.node().kind() == Kind::Machine
    };
    let symbols =
        cursor.analysis.index().symbols.iter().filter(|it| it.file == cursor.file).filter(is_shown);
    let whole = |symbol: &Symbol| {
        let is_shared = |node: &SyntaxNode| {
            matches!(
                node.kind(),
                Kind::Entries | Kind::Windows | Kind::Slots | Kind::Conduit | Kind::Error
            )
        };
        Some(symbol.node())
            .filter(|node| !is_shared(node))
            .map_or(span(&symbol.token), |node| bytes(&node))
    };
    // From the last to the first, so that each finds those within it already made.
    let mut made: Vec<(u32, Value)> = Vec::new();
    for symbol in symbols.rev() {
        let children: Value =
            std::iter::from_fn(|| made.pop_if(|later| later.0 < whole(symbol).end))
                .map(|it| it.1)
                .collect();
        let kind = kind(symbol.sort, workspace.client.later_symbol_kinds);
        let [all, name] = [whole(symbol), span(&symbol.token)]
            .map(|bytes| workspace.range(cursor.source(), bytes));
        let word = own_tokens(&symbol.node())
            .nth(is_private(&symbol.node()).into())
            .filter(|it| it.kind() == Kind::Keyword)
            .map_or(String::new(), |it| it.text().into());
        let entry = json!({"name": symbol.name(), "detail": word, "kind": kind, "range": all, "selectionRange": name, "children": children});
        made.push((span(&symbol.token).start, entry));
    }
    let nested: Value = made.into_iter().rev().map(|it| it.1).collect();
    if workspace.client.nested_symbols {
        return Ok(nested);
    }
    let mut list = Vec::new();
    flatten(&nested, None, &workspace.uri(cursor.source()), &mut list);
    Ok(list.into())
}

/// The protocol's number for a sort of symbol.
fn kind(sort: Sort, has_later_kinds: bool) -> u8 {
    let [module, class, method, field, enumeration, function, constant] = [2, 5, 6, 8, 10, 12, 14];
    let [object, variant, structure] =
        if has_later_kinds { [19, 22, 23] } else { [module, constant, class] };
    match sort {
        Sort::Function => function,
        Sort::Module => module,
        Sort::Member => method,
        Sort::Type => enumeration,
        Sort::Record => structure,
        Sort::Field | Sort::Part => field,
        Sort::Variant | Sort::State | Sort::Section => variant,
        Sort::Body | Sort::Local => object,
        _ => constant,
    }
}

fn flatten(entries: &Value, container: Option<&Value>, uri: &str, list: &mut Vec<Value>) {
    for entry in entries.as_array().into_iter().flatten() {
        let location = json!({"uri": uri, "range": entry["range"]});
        let mut flat = json!({"name": entry["name"], "kind": entry["kind"], "location": location});
        container.into_iter().for_each(|name| flat["containerName"] = name.clone());
        list.push(flat);
        flatten(&entry["children"], Some(&entry["name"]), uri, list);
    }
}
