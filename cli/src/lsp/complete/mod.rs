//! What could be typed at the cursor: an asset's own names inside quotes, a value's members after a dot, and else all that is in scope.

mod strings;

use std::collections::HashSet;
use std::ops::Range;

use posec_lang::syntax::codes::UNKNOWN_WORD;
use posec_lang::syntax::{Kind, declaration_words, parse_lossless};
use posec_lang::{AssetInfo, Type};
use serde_json::{Value, json};

use self::strings::{asset, paths, quoted};
use crate::lsp::Answer;
use crate::lsp::calls::params;
use crate::lsp::documents::range;
use crate::lsp::index::{Sort, Symbol, facts, name_of};
use crate::lsp::project::{Cursor, Workspace};

const IN_CODE: &str = "let var keep output if else match for in break return true false machine state alias conduit when over inertial \
    emit dt entered root lod origin model local world bind_model bind_local elapsed remaining done \
    bool int float angle vec2 vec3 quat transform trigger Pose Clip Mask Montage Bone Chain Socket Curve";

/// The protocol's kinds of completion.
const FUNCTION: u8 = 3;
const FIELD: u8 = 5;
const VARIABLE: u8 = 6;
const VALUE: u8 = 12;
const KEYWORD: u8 = 14;
const FILE: u8 = 17;

/// Earlier ones sort first, and hide later ones of their name.
struct Offers {
    items: Vec<Value>,
    seen: HashSet<String>,
    range: Value,
}

impl Offers {
    fn add(&mut self, label: &str, kind: u8, detail: &str, docs: &str) {
        if self.seen.insert(label.into()) {
            self.items.push(json!({
                "label": label,
                "kind": kind,
                "detail": detail,
                "documentation": {"kind": "markdown", "value": docs},
                "sortText": format!("{:06}", self.items.len()),
                "textEdit": {"range": self.range, "newText": label},
            }));
        }
    }

    fn symbols<'a>(&mut self, symbols: impl Iterator<Item = &'a Symbol>) {
        for symbol in symbols.filter(|it| !(it.is_library && it.name().starts_with('_'))) {
            let kind = match symbol.sort {
                Sort::Function | Sort::Member => FUNCTION,
                Sort::Local | Sort::Param => VARIABLE,
                Sort::Field => FIELD,
                _ => VALUE,
            };
            self.add(symbol.name(), kind, &symbol.heading(), &symbol.docs());
        }
    }

    /// `quote` goes on both sides of each.
    fn clips(&mut self, asset: &AssetInfo, quote: &str) {
        for clip in &asset.clips {
            let label = format!("{quote}{}{quote}", clip.name.replace('"', "\"\""));
            self.add(&label, VALUE, &format!("clip of {}, {:.2} s", asset.name, clip.duration), "");
        }
    }
}

pub fn complete(workspace: &mut Workspace, request: &Value) -> Answer {
    let cursor = workspace.cursor(request)?;
    let (source, end) = (cursor.source(), cursor.offset);
    let start = source.line_of(end).1;
    let line = &source.text[start as usize..end as usize];
    let offers = |rest: &str| Offers {
        items: Vec::new(),
        seen: HashSet::new(),
        range: range(source, start + rest.len() as u32..end),
    };
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
    let last_word = |text: &str| text[text.trim_end_matches(is_letter).len()..].to_owned();

    let offers = if line.split('"').step_by(2).any(|code| code.contains("//")) {
        offers(line)
    } else if line.matches('"').count() % 2 == 1 {
        let (head, typed) = line.rsplit_once('"').unwrap_or_default();
        if matches!(head.split_whitespace().next(), Some("use" | "asset" | "skeleton"))
            && !head.contains('{')
        {
            let folder = &typed[..typed.rfind('/').map_or(0, |slash| slash + 1)];
            paths(
                workspace,
                &cursor,
                (folder, typed.starts_with("std:")),
                offers(&line[..head.len() + 1 + folder.len()]),
            )
        } else {
            let owner = head.strip_suffix('.').map(last_word);
            quoted(
                workspace,
                &cursor,
                owner,
                start + head.len() as u32,
                offers(&line[..=head.len()]),
            )
        }
    } else {
        let head = line.trim_end_matches(is_letter);
        match head.strip_suffix('.').filter(|base| !base.ends_with('.')) {
            Some(base) => members(
                workspace,
                &cursor,
                &last_word(base),
                start + base.len() as u32..end,
                offers(head),
            ),
            None => in_scope(&cursor, head, offers(head)),
        }
    };
    Ok(offers.items.into())
}

/// `typed` is the dot and what follows it.
fn members(
    workspace: &mut Workspace,
    cursor: &Cursor,
    base: &str,
    typed: Range<u32>,
    mut offers: Offers,
) -> Offers {
    let symbols = &cursor.analysis.index().symbols;
    let within = |owner: String, sorts: &'static [Sort]| {
        symbols.iter().filter(move |it| sorts.contains(&it.sort) && it.is_in(&owner))
    };
    offers.symbols(within(base.into(), &[Sort::Variant, Sort::Local]));
    asset(cursor, base).into_iter().for_each(|asset| offers.clips(asset, "\""));
    if !offers.items.is_empty() {
        return offers;
    }
    // Without the dot, the checker can tell the type of what is before it.
    let mut text = cursor.source().text.clone();
    text.replace_range(typed.start as usize..typed.end as usize, "");
    let root = workspace.roots(&cursor.path).remove(0);
    let whole = workspace.supposing(vec![(cursor.path.clone(), text)], |it| it.analysis(&root));
    let (program, facts) = (&whole.checked.program, facts(&whole.checked.program));
    let found = whole
        .file(&cursor.path)
        .and_then(|file| facts.get(&(file, typed.start)))
        .map(|fact| &fact.ty);
    let is_near = |it: &&Symbol| {
        it.file == cursor.file
            && it.scope.as_ref().is_some_and(|scope| scope.contains(&typed.start))
    };
    let declared = || {
        let local = cursor.analysis.index().named(base).filter(is_near).last()?;
        Some(local.node().children().find(|it| it.kind().is_type())?.to_string())
    };
    // A trigger that stands alone is taken as a `bool`, and a parameter's default gives its type.
    let default = || {
        let end =
            cursor.analysis.index().named(base).filter(is_near).last()?.node().text_range().end();
        Some(program.type_name(&facts.get(&(whole.file(&cursor.path)?, end.into()))?.ty))
    };
    let known = found.map(|ty| program.type_name(ty)).filter(|name| name != "bool");
    let Some(name) = known.or_else(declared).or_else(default) else {
        offers.symbols(symbols.iter().filter(|it| matches!(it.sort, Sort::Field | Sort::Member)));
        return offers;
    };
    let own: &[&str] = match (&*name, found) {
        ("vec2", _) => &["x", "y"],
        ("vec3", _) => &["x", "y", "z", "xz"],
        ("quat", _) => &["x", "y", "z", "w"],
        ("transform", _) => &["position", "rotation", "scale"],
        ("Clip", _) => &["duration", "loops"],
        ("Chain", _) | (_, Some(Type::Array(..))) => &["len"],
        _ if name.starts_with("trigger") => &["value"],
        (_, Some(Type::Machine(_))) => &["weight"],
        _ => &[],
    };
    own.iter().for_each(|name| offers.add(name, FIELD, "", ""));
    // The library writes `pose.remaining` as `_pose_get_remaining`, and `pose.curve(c)` as `_pose_curve`.
    let prefix = format!("_{}_", name.to_lowercase());
    for (symbol, rest) in symbols
        .iter()
        .filter(|it| it.is_library)
        .filter_map(|it| Some((it, it.name().strip_prefix(&prefix)?)))
    {
        let (label, kind) =
            rest.strip_prefix("get_").map_or((rest, FUNCTION), |name| (name, FIELD));
        offers.add(label, kind, &symbol.heading().replace(symbol.name(), label), "");
    }
    offers.symbols(within(name, &[Sort::Field, Sort::Member]));
    offers
}

/// The words that can start an entry here, in a clip's braces or the like, as the parser lists them for one that cannot.
fn options(cursor: &Cursor, head: &str) -> Vec<String> {
    let source = cursor.source();
    let start = source.line_of(cursor.offset).1 + head.len() as u32;
    let text = format!(
        "{}zzzzzzzzzzzz{}",
        &source.text[..start as usize],
        &source.text[cursor.offset as usize..]
    );
    let mistakes = parse_lossless(cursor.file, &text).1;
    let listed = mistakes
        .iter()
        .find(|it| it.code == UNKNOWN_WORD && it.span.start == start)
        .and_then(|it| it.help.as_ref());
    listed.iter().flat_map(|help| help.split('`').skip(1).step_by(2)).map(String::from).collect()
}

fn in_scope(cursor: &Cursor, head: &str, mut offers: Offers) -> Offers {
    let last = cursor.last_token();
    let is_in_braces = last.iter().flat_map(|it| it.parent_ancestors()).any(|node| {
        matches!(node.kind(), Kind::Block | Kind::Entries)
            && cursor.offset < node.text_range().end().into()
    });
    if head.is_empty() && !is_in_braces {
        declaration_words().for_each(|word| offers.add(word, KEYWORD, "", ""));
        return offers;
    }
    if matches!(head.trim_end().chars().last(), None | Some('{' | ',')) {
        options(cursor, head).iter().for_each(|word| offers.add(word, KEYWORD, "", ""));
        if !offers.items.is_empty() {
            return offers;
        }
    }
    let all = cursor.analysis.index().symbols.iter();
    if head.trim_end().ends_with("emit") {
        offers.symbols(all.filter(|it| it.node().kind() == Kind::Event));
        return offers;
    } else if head.trim_end().ends_with("->") && !head.contains('(') {
        offers.symbols(all.filter(|it| {
            it.sort == Sort::State
                && it.file == cursor.file
                && it.scope.as_ref().is_some_and(|scope| scope.contains(&cursor.offset))
        }));
        if !offers.items.is_empty() {
            return offers;
        }
    }
    if head.trim_end().ends_with(['(', ',']) {
        for param in cursor.call().iter().flat_map(|call| &call.forms).flat_map(|form| params(form))
        {
            name_of(&param)
                .into_iter()
                .for_each(|name| offers.add(&format!("{name}: "), FIELD, &param.to_string(), ""));
        }
    }
    let symbols = cursor.analysis.index().symbols.iter();
    let is_near = |it: &&Symbol| {
        it.file == cursor.file
            && it
                .scope
                .as_ref()
                .is_some_and(|scope| (scope.start..=scope.end).contains(&cursor.offset))
    };
    offers.symbols(symbols.clone().rev().filter(is_near));
    let globals =
        symbols.filter(|it| it.scope.is_none() && !cursor.analysis.yields(it, cursor.file));
    [false, true]
        .into_iter()
        .for_each(|library| offers.symbols(globals.clone().filter(|it| it.is_library == library)));
    IN_CODE.split_whitespace().for_each(|word| offers.add(word, KEYWORD, "", ""));
    offers
}
