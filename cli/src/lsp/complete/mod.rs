//! What could be typed at the cursor: an asset's own names inside quotes, a value's members after a dot, and else all that is in scope.

mod offers;
mod strings;

use std::ops::Range;

use posec_lang::Type;
use posec_lang::hir::bare_name;
use posec_lang::syntax::codes::UNKNOWN_WORD;
use posec_lang::syntax::{Kind, SyntaxNode, declaration_words, parse_lossless};
use serde_json::Value;

use self::offers::{CallSite, FIELD, FUNCTION, KEYWORD, Offers};
use self::strings::{asset, paths, quoted};
use crate::lsp::index::{Sort, Symbol, facts};
use crate::lsp::project::{Cursor, Workspace};
use crate::lsp::resolve::before;
use crate::lsp::rpc::Answer;
use crate::lsp::words;

const IN_CODE: &str = "let var keep output if else match for in break return true false machine state alias conduit when over inertial \
    emit dt entered root lod origin model local world bind_model bind_local elapsed remaining done \
    bool int float angle vec2 vec3 quat transform trigger Pose Clip Mask Montage Bone Chain Socket Curve";

pub fn complete(workspace: &mut Workspace, request: &Value) -> Answer {
    let cursor = workspace.cursor(request)?;
    let (source, end) = (cursor.source(), cursor.offset);
    let start = source.line_of(end).1;
    let line = &source.text[start as usize..end as usize];
    let client = workspace.client;
    let offers = |workspace: &Workspace, rest: &str| {
        Offers::new(workspace.range(source, start + rest.len() as u32..end), client.completion_docs)
    };
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
    let last_word = |text: &str| text[text.trim_end_matches(is_letter).len()..].to_owned();

    let offers = if line.split('"').step_by(2).any(|code| code.contains("//")) {
        offers(workspace, line)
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
                head.split_whitespace().next() == Some("use"),
                offers(workspace, &line[..head.len() + 1 + folder.len()]),
            )
        } else {
            let owner = head.strip_suffix('.').map(last_word);
            let offers = offers(workspace, &line[..=head.len()]);
            quoted(workspace, &cursor, owner, start + head.len() as u32, offers)
        }
    } else {
        let head = line.trim_end_matches(is_letter);
        let mut offers = offers(workspace, head);
        match head.strip_suffix('.').filter(|base| !base.ends_with('.')) {
            Some(base) => members(
                workspace,
                &cursor,
                &last_word(base),
                start + base.len() as u32..end,
                offers,
            ),
            None => {
                let rest = source.text[end as usize..].trim_start_matches(is_letter);
                // After a fade's time, a function is named and not called.
                let is_easing = head.split_whitespace().rev().nth(1) == Some("over");
                let is_piped = head.trim_end().ends_with("|>");
                let site = CallSite { is_piped, is_in_rig: cursor.is_in_rig() };
                offers.call_site =
                    Some(site).filter(|_| client.snippets && !is_easing && !rest.starts_with('('));
                in_scope(&cursor, head, offers)
            }
        }
    };
    Ok(offers.finish())
}

/// What the cursor's file can name, bare or after `module.`, with the nearest first.
fn reachable<'a>(cursor: &'a Cursor, module: Option<&str>) -> Vec<&'a Symbol> {
    let distance = |it: &Symbol| cursor.analysis.distance(it, cursor.file, module);
    let all = cursor.analysis.index().symbols.iter();
    let mut found: Vec<_> = all.filter(|it| it.scope.is_none() && distance(it).is_some()).collect();
    found.sort_by_cached_key(|it| distance(it));
    found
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
        let mut found: Vec<_> = symbols
            .iter()
            .filter(|it| sorts.contains(&it.sort) && it.is_in(bare_name(&owner)))
            .collect();
        let distance =
            |it: &&Symbol| cursor.analysis.distance(it, cursor.file, None).unwrap_or(u8::MAX);
        let nearest = found.iter().map(distance).min();
        found.retain(|it| Some(distance(it)) == nearest);
        found.into_iter()
    };
    let is_member = |it: &&Symbol| it.sort == Sort::Member;
    offers.symbols(reachable(cursor, Some(base)).into_iter().filter(|it| !is_member(it)));
    offers.symbols(within(base.into(), &[Sort::Variant, Sort::Local]));
    asset(cursor, base).into_iter().for_each(|asset| offers.clips(asset, "\""));
    if !offers.is_empty() {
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

/// At the start of an argument, adds the parameters that the call lacks. Gives whether those are all that is to be offered.
fn arguments(cursor: &Cursor, head: &str, offers: &mut Offers) -> bool {
    let start = cursor.source().line_of(cursor.offset).1 + head.len() as u32;
    let has_letters = start < cursor.offset;
    let opener =
        cursor.last_token().and_then(|it| if has_letters { before(&it) } else { Some(it) });
    let is_start = opener.is_some_and(|it| matches!(it.kind(), Kind::OpenParen | Kind::Comma));
    let Some(call) = cursor.call().filter(|call| is_start && !call.is_nested) else { return false };
    for parameter in call.missing() {
        let Some(name) = parameter.name else { continue };
        offers.add(&format!("{name}: "), FIELD, &parameter.text, "");
    }
    // A value can go by its position too, unless a name has come before it.
    if call.follows_named && !call.forms.is_empty() {
        return true;
    }
    offers.is_incomplete = !has_letters && !offers.is_empty();
    offers.is_incomplete
}

fn in_scope(cursor: &Cursor, head: &str, mut offers: Offers) -> Offers {
    let last = cursor.last_token();
    let is_in_braces = last.iter().flat_map(|it| it.parent_ancestors()).any(|node| {
        matches!(node.kind(), Kind::Block | Kind::Entries)
            && cursor.offset < node.text_range().end().into()
    });
    let add_word = |offers: &mut Offers, word: &str, place: Option<&SyntaxNode>| {
        let known = place.and_then(|place| words::lookup(word, place));
        let (example, meaning) = known.map(|it| (it.example, it.meaning)).unwrap_or_default();
        offers.add(word, KEYWORD, example, meaning)
    };
    if head.is_empty() && !is_in_braces {
        let file = cursor.analysis.index().trees[cursor.file.0 as usize].root();
        declaration_words().for_each(|word| add_word(&mut offers, word, Some(&file)));
        return offers;
    }
    if matches!(head.trim_end().chars().last(), None | Some('{' | ',')) {
        let place = last.as_ref().and_then(|it| it.parent());
        options(cursor, head).iter().for_each(|word| add_word(&mut offers, word, place.as_ref()));
        if !offers.is_empty() {
            return offers;
        }
    }
    let all = cursor.analysis.index().symbols.iter();
    if head.trim_end().ends_with("emit") {
        let events = reachable(cursor, None).into_iter();
        offers.symbols(events.filter(|it| it.node().kind() == Kind::Event));
        return offers;
    } else if head.trim_end().ends_with("->") && !head.contains('(') {
        offers.symbols(all.filter(|it| {
            it.sort == Sort::State
                && it.file == cursor.file
                && it.scope.as_ref().is_some_and(|scope| scope.contains(&cursor.offset))
        }));
        if !offers.is_empty() {
            return offers;
        }
    }
    if arguments(cursor, head, &mut offers) {
        return offers;
    }
    let symbols = cursor.analysis.index().symbols.iter();
    let is_near = |it: &&Symbol| {
        it.file == cursor.file
            && it
                .scope
                .as_ref()
                .is_some_and(|scope| (scope.start..=scope.end).contains(&cursor.offset))
    };
    offers.symbols(symbols.rev().filter(is_near));
    offers.symbols(reachable(cursor, None).into_iter());
    IN_CODE.split_whitespace().for_each(|word| offers.add(word, KEYWORD, "", ""));
    offers
}
