//! What is said of a declaration, a clip, a bone or one of the language's own words, on hover and beside a completion.

use posec_assets::Surveyor;
use posec_lang::hir::{Clip, Root};
use posec_lang::syntax::{Kind, SyntaxToken};
use serde_json::{Value, json};

use super::client::Markup;
use super::index::{Sort, Symbol, bytes, span};
use super::project::{Analysis, Cursor, Workspace};
use super::resolve::before;
use super::rpc::Answer;
use super::words::{self, Word};

const LONGEST_HEADING: usize = 400;

impl Symbol {
    /// Its declaration on one line, without its body.
    pub fn heading(&self) -> String {
        let node = self.node();
        if matches!(node.kind(), Kind::Entries | Kind::Error) {
            return self.name().into();
        }
        let has_body = |kind| {
            kind == Kind::Block
                || kind == Kind::Entries && !matches!(node.kind(), Kind::Struct | Kind::Enum)
        };
        let end = node
            .descendants()
            .find(|it| has_body(it.kind()))
            .map_or(u32::MAX, |body| bytes(&body).start);
        let tokens = node.descendants_with_tokens().filter_map(|part| part.into_token());
        let text: String = tokens
            .take_while(|it| span(it).start < end)
            .filter(|it| it.kind() != Kind::Comment)
            .map(|it| it.to_string())
            .collect();
        let text = text
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .replace("( ", "(")
            .replace(", )", ")");
        text.trim_start_matches("builtin ").chars().take(LONGEST_HEADING).collect()
    }

    /// The `///` lines above it.
    pub fn docs(&self) -> String {
        let first = if self.sort == Sort::Variant {
            Some(self.token.clone())
        } else {
            self.node().first_token()
        };
        let above =
            std::iter::successors(first.and_then(|it| it.prev_token()), SyntaxToken::prev_token);
        let above =
            above.take_while(|it| it.kind().is_trivia() && it.text().matches('\n').count() < 2);
        let mut lines: Vec<_> =
            above.filter_map(|it| Some(it.text().strip_prefix("///")?.trim().to_owned())).collect();
        lines.reverse();
        lines.join("\n")
    }
}

/// The word of the language that the cursor is at, unless a script has declared that name.
fn own_word(cursor: &Cursor) -> Option<(SyntaxToken, &'static Word)> {
    let tree = &cursor.analysis.index().trees[cursor.file.0 as usize];
    tree.root().token_at_offset(cursor.offset.into()).find_map(|token| {
        let node = token.parent()?;
        let is_cost = node.parent().is_some_and(|it| it.kind() == Kind::Costs)
            && node.first_token()? == token;
        let is_own = match token.kind() {
            Kind::Ident if is_cost => true,
            Kind::Ident => {
                let is_field = before(&token).is_some_and(|it| it.kind() == Kind::Dot);
                let is_space = node.parent().is_some_and(|it| it.kind() == Kind::Index);
                (!is_field || is_space) && cursor.meant().is_empty()
            }
            kind => kind != Kind::Declared,
        };
        let word = words::lookup(token.text(), &node).filter(|_| is_own)?;
        Some((token, word))
    })
}

pub fn hover(workspace: &mut Workspace, params: &Value) -> Answer {
    let (cursor, markup) = (workspace.cursor(params)?, workspace.client.hover);
    let found = match own_word(&cursor) {
        Some((token, word)) => Some((token, vec![markup.code(word.example), word.meaning.into()])),
        None => (cursor.analysis.index().word_at(cursor.file, cursor.offset))
            .map(|word| (word.clone(), describe(&cursor, word, markup))),
    };
    let Some((token, parts)) = found.filter(|it| !it.1.is_empty()) else { return Ok(Value::Null) };
    let range = workspace.range(cursor.source(), span(&token));
    Ok(json!({"contents": markup.content(&parts.join("\n\n")), "range": range}))
}

/// The paragraphs about a name or a string.
fn describe(cursor: &Cursor, word: SyntaxToken, markup: Markup) -> Vec<String> {
    let (analysis, meant) = (&*cursor.analysis, cursor.meant());
    let code = |text: &str| markup.code(text);
    let (fact, program) =
        (analysis.index().fact(cursor.file, span(&word).end), &analysis.checked.program);
    let mut parts = Vec::new();
    match (&meant[..], fact) {
        ([one], Some(fact))
            if matches!(one.sort, Sort::Local | Sort::Param | Sort::Field) && one.token != word =>
        {
            parts.extend([
                code(&format!("{}: {}", one.name(), program.type_name(&fact.ty))),
                one.docs(),
            ]);
        }
        ([], Some(fact)) if word.kind() != Kind::String => {
            parts.push(code(&format!("{word}: {}", program.type_name(&fact.ty))))
        }
        _ => meant.iter().for_each(|symbol| parts.extend([code(&symbol.heading()), symbol.docs()])),
    }
    let text = word
        .text()
        .strip_prefix('"')
        .and_then(|it| it.strip_suffix('"'))
        .map(|it| it.replace("\"\"", "\""));
    let is_clip = meant
        .first()
        .is_some_and(|it| matches!(it.node().kind(), Kind::Clip | Kind::Section | Kind::Role));
    let declared = |clip: &&Clip| {
        is_clip && (clip.span.file, clip.span.start) == (meant[0].file, span(&meant[0].token).start)
    };
    let found = fact.and_then(|fact| fact.clip).map(|id| program.clip(id));
    let clip = found.or_else(|| {
        program.clips.iter().find(|clip| declared(clip) || Some(&clip.name) == text.as_ref())
    });
    parts.extend(
        clip.map(|clip| measure(analysis, clip)).or_else(|| bone(analysis, text.as_ref()?, markup)),
    );
    let mut seen = std::collections::HashSet::new();
    parts.retain(|part| !part.is_empty() && seen.insert(part.clone()));
    parts
}

fn measure(analysis: &Analysis, clip: &Clip) -> String {
    let asset = &analysis.checked.assets[clip.asset.0 as usize];
    let traits = [
        Some(format!("lasts {:.2} s", clip.duration)),
        Some(if clip.loops { "loops" } else { "plays once" }.into()),
        clip.additive.map(|_| "is additive".into()),
        (clip.root == Root::Sent).then(|| "has root motion".into()),
    ];
    let mut text =
        format!("This clip {}.", traits.into_iter().flatten().collect::<Vec<_>>().join(", "));
    let take = asset
        .clips
        .get(clip.take as usize)
        .filter(|_| matches!(asset.kind, posec_assets::Kind::Body));
    if let Some(survey) = take.map(|take| Surveyor::new(asset).survey(take)) {
        let whose = if clip.cut.is_some() { "Its whole take" } else { "It" };
        let (distance, height) = (survey.hips.distance, survey.hips.hip_height);
        text += &format!("\n\n{whose} travels {distance:.2} m, with the hips {height:.2} m high.");
        if let Some(gait) = survey.gait.ok().filter(|gait| gait.speed > 0.05) {
            text += &format!(
                " It goes at {:.2} m/s{}.",
                gait.speed,
                if gait.in_place { ", as its feet tell" } else { "" }
            );
        }
    }
    text
}

fn bone(analysis: &Analysis, name: &str, markup: Markup) -> Option<String> {
    analysis.checked.catalog.assets.iter().find_map(|asset| {
        let joint = asset.joints.iter().find(|joint| joint.name == name)?;
        let lineage =
            std::iter::successors(Some(joint), |joint| Some(&asset.joints[joint.parent? as usize]));
        let mut path: Vec<_> =
            lineage.map(|joint| posec_lang::check::quoted(&joint.name)).collect();
        path.reverse();
        let length = glam::Vec3::from(joint.position).length();
        Some(format!(
            "{}\n\nA bone of `{}`, {length:.3} from its parent.",
            markup.code(&path.join(" > ")),
            asset.name
        ))
    })
}
