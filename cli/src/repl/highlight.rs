//! Colours a script's text for a terminal.

use posec_lang::FileId;
use posec_lang::syntax::{self, Kind};

use super::entry::{Entry, classify};

pub fn highlight(text: &str) -> String {
    let (head, before) = match classify(text) {
        Entry::Command(name, _) => {
            let (head, rest) = text.split_at(text.find(':').unwrap_or(0) + 1 + name.len());
            let rest = if super::commands::takes_code(text) { lexed(rest) } else { rest.into() };
            return [paint(Some("1"), head), rest].concat();
        }
        Entry::Declarations | Entry::Blank => (text, ""),
        Entry::Assignment(_) | Entry::Expression => (text, "fn f() {\n"),
    };
    // Only the parser knows where a word such as `clip` or `over` is a keyword.
    let (tree, _) = syntax::parse_lossless(FileId(0), &format!("{before}{head}"));
    let tokens = tree.root().descendants_with_tokens().filter_map(|part| part.into_token());
    let painted = tokens.map(|token| {
        let skipped = before.len().saturating_sub(token.text_range().start().into());
        paint(style(token.kind()), token.text().get(skipped..).unwrap_or_default())
    });
    painted.collect()
}

fn lexed(text: &str) -> String {
    syntax::tokens(text).into_iter().map(|(kind, at)| paint(style(kind), &text[at])).collect()
}

fn style(kind: Kind) -> Option<&'static str> {
    match kind {
        Kind::Comment => Some("2"),
        Kind::Declared => Some("1"),
        // A string is invalid until its last quote is typed.
        Kind::String | Kind::Invalid => Some("32"),
        Kind::Number | Kind::True | Kind::False => Some("36"),
        _ if kind == Kind::Keyword || (Kind::Let..=Kind::Return).contains(&kind) => Some("35"),
        _ => None,
    }
}

fn paint(style: Option<&str>, text: &str) -> String {
    match style {
        Some(style) if !text.is_empty() => format!("\x1b[{style}m{text}\x1b[0m"),
        _ => text.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_a_keyword_only_in_its_place() {
        assert_eq!(
            highlight("clip a = \"A\""),
            "\x1b[35mclip\x1b[0m \x1b[1ma\x1b[0m = \x1b[32m\"A\"\x1b[0m"
        );
        assert_eq!(highlight("clip + 2s"), "clip + \x1b[36m2s\x1b[0m");
    }

    /// The editor places its cursor by the plain text.
    #[test]
    fn colour_changes_no_text_at_any_point_in_the_typing() {
        let entries = [
            include_str!("../commands/new/hero.pose.in"),
            "  if é > 1 { “a” } else ) # $ \u{a0}\"b",
            " :type  f(\"é\", 1) // c",
            ":lo:ad é",
        ];
        for entry in entries {
            for typed in entry.char_indices().map(|(end, _)| &entry[..end]) {
                let painted = highlight(typed);
                let mut parts = painted.split('\x1b');
                let first = parts.next().unwrap().to_owned();
                let plain = parts.fold(first, |all, part| all + part.split_once('m').unwrap().1);
                assert_eq!(plain, typed);
            }
        }
    }
}
