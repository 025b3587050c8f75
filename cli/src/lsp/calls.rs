//! The call that the cursor is in, found from tokens alone, as it is seldom finished.

use posec_lang::syntax::{Kind, SyntaxNode, SyntaxToken};
use serde_json::{Value, json};

use super::Answer;
use super::index::{Sort, Symbol, name_of, span};
use super::project::{Cursor, Workspace};
use super::resolve::before;

/// No call is looked for further back.
const MOST_TOKENS: usize = 2000;

pub struct Call<'a> {
    /// The forms of what is called.
    pub forms: Vec<&'a Symbol>,
    /// The argument that the cursor is in, and its name if it has one.
    position: usize,
    name: Option<String>,
    is_piped: bool,
}

impl Cursor {
    /// The last token that starts before it, other than space or a comment.
    pub fn last_token(&self) -> Option<SyntaxToken> {
        let touching = self.analysis.index().trees[self.file.0 as usize]
            .root()
            .token_at_offset(self.offset.into());
        let last = touching.left_biased().filter(|it| span(it).start < self.offset)?;
        if last.kind().is_trivia() { before(&last) } else { Some(last) }
    }

    pub fn call(&self) -> Option<Call<'_>> {
        let (mut depth, mut position, mut name) = (0, 0, None);
        for token in std::iter::successors(self.last_token(), before).take(MOST_TOKENS) {
            match (token.kind(), depth) {
                (kind, _) if kind.closes() => depth += 1,
                (kind, 1..) if kind.opens() => depth -= 1,
                (Kind::OpenBrace, _) => return None,
                (Kind::Comma, 0) => position += 1,
                (Kind::Colon, 0) if position == 0 => {
                    name = before(&token).map(|it| it.text().to_owned())
                }
                (Kind::OpenParen, 0)
                    if let Some(callee) = before(&token).filter(|it| it.kind() == Kind::Ident) =>
                {
                    let is_piped = before(&callee).is_some_and(|it| it.kind() == Kind::PipeInto);
                    let mut forms = self.analysis.resolve(self.file, &callee);
                    forms.retain(|it| {
                        matches!(it.sort, Sort::Function | Sort::Member | Sort::Record)
                    });
                    return Some(Call { forms, position, name, is_piped });
                }
                (Kind::OpenParen | Kind::OpenBracket, _) => (position, name) = (0, None),
                _ => {}
            }
        }
        None
    }
}

/// Of a function, or of a struct.
pub fn params(symbol: &Symbol) -> Vec<SyntaxNode> {
    let node = symbol.node();
    let list = node.children().find(|it| {
        it.kind() == Kind::Params || it.kind() == Kind::Entries && node.kind() == Kind::Struct
    });
    list.into_iter()
        .flat_map(|list| list.children())
        .filter(|it| it.kind() == Kind::Param)
        .collect()
}

pub fn signature_help(workspace: &mut Workspace, request: &Value) -> Answer {
    let cursor = workspace.cursor(request)?;
    let Some(call) = cursor.call().filter(|call| !call.forms.is_empty()) else {
        return Ok(Value::Null);
    };
    let signature = |form: &&Symbol| {
        let named = |param: &SyntaxNode| {
            (
                name_of(param).map(|it| it.to_string()),
                param.to_string().split_whitespace().collect::<Vec<_>>().join(" "),
            )
        };
        let mut all: Vec<_> = params(form).iter().map(named).collect();
        // In a graph, a rig takes a pose first and a weight last.
        if form.node().kind() == Kind::Rig {
            let is_in_rig = cursor
                .last_token()
                .is_some_and(|it| it.parent_ancestors().any(|it| it.kind() == Kind::Rig));
            all.splice(..0, (!is_in_rig).then(|| (None, "pose: Pose".into())));
            all.push((Some("weight".into()), "weight = 1.0".into()));
        }
        let (mut label, mut places) = (format!("{}(", form.name()), Vec::new());
        for (index, (_, text)) in all.iter().enumerate() {
            label += if index > 0 { ", " } else { "" };
            let start = label.encode_utf16().count();
            label += text;
            places.push(json!({"label": [start, label.encode_utf16().count()]}));
        }
        let active = match &call.name {
            Some(_) => all.iter().position(|param| param.0 == call.name).unwrap_or(all.len()),
            None => call.position + usize::from(call.is_piped),
        };
        let result =
            form.heading().rsplit_once(") ->").map_or(String::new(), |it| format!(" ->{}", it.1));
        let docs = json!({"kind": "markdown", "value": form.docs()});
        (
            active < all.len(),
            json!({"label": format!("{label}){result}"), "documentation": docs, "parameters": places, "activeParameter": active}),
        )
    };
    let (fits, signatures): (Vec<bool>, Vec<Value>) = call.forms.iter().map(signature).unzip();
    let active = fits.iter().position(|&fits| fits).unwrap_or(0);
    Ok(
        json!({"activeSignature": active, "activeParameter": signatures[active]["activeParameter"], "signatures": signatures}),
    )
}
