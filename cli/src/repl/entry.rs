//! Where an entry ends, and what kind it is.

use std::ops::Range;

use posec_lang::syntax::{self, Kind};

pub enum Entry<'a> {
    /// Only space and comments.
    Blank,
    /// A command's name, and the rest.
    Command(&'a str, &'a str),
    Declarations,
    /// To some part of the value of this name.
    Assignment(&'a str),
    Expression,
}

/// The tokens that are neither space nor comments.
pub fn tokens(text: &str) -> impl Iterator<Item = (Kind, Range<usize>)> {
    syntax::tokens(text).into_iter().filter(|token| !token.0.is_trivia())
}

/// The names that a text holds.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    tokens(text).filter(|token| token.0 == Kind::Ident).map(|token| &text[token.1])
}

pub fn classify(text: &str) -> Entry<'_> {
    use Kind::*;
    if let Some(command) = text.trim().strip_prefix(':') {
        let (name, rest) = command.split_once(char::is_whitespace).unwrap_or((command, ""));
        return Entry::Command(name, rest.trim());
    }
    let tokens: Vec<_> = tokens(text).collect();
    let Some((first, at)) = tokens.first() else { return Entry::Blank };
    let word = &text[at.clone()];
    let is_named = tokens.get(1).is_some_and(|next| matches!(next.0, Ident | String | Number));
    if matches!(first, Let | Var | Keep) || is_named && syntax::is_declaration_word(word) {
        return Entry::Declarations;
    }
    let mut depth = 0;
    let assigns = tokens.iter().any(|&(kind, _)| {
        depth += nesting(kind);
        depth == 0 && matches!(kind, Equals | PlusEquals | MinusEquals | StarEquals | SlashEquals)
    });
    if assigns && *first == Ident { Entry::Assignment(word) } else { Entry::Expression }
}

fn nesting(kind: Kind) -> isize {
    match kind {
        Kind::OpenParen | Kind::OpenBracket | Kind::OpenBrace => 1,
        Kind::CloseParen | Kind::CloseBracket | Kind::CloseBrace => -1,
        _ => 0,
    }
}

/// Joins lines into entries. One goes on while a bracket is open, and after an operator or `///`.
#[derive(Default)]
pub struct Gatherer {
    text: String,
    depth: isize,
    dangles: bool,
}

impl Gatherer {
    /// Takes a line, and gives the entries that it ends. A command ends one that was left open.
    pub fn push(&mut self, line: &str) -> Vec<String> {
        let is_command = |name: &str| super::commands::find(name).is_ok();
        let cuts_in = matches!(classify(line), Entry::Command(name, _) if is_command(name));
        let open = if cuts_in { self.rest() } else { None };
        open.into_iter().chain(self.add(line)).collect()
    }

    fn add(&mut self, line: &str) -> Option<String> {
        let line = line.trim_end();
        self.text += line;
        self.text.push('\n');
        let start = self.text.trim_start();
        let is_command = start.starts_with(':');
        // Only these commands take code.
        if is_command && !super::commands::takes_code(start) {
            return self.rest();
        }
        if self.depth == 0 && line.trim_start().starts_with("///") {
            self.dangles = true;
        }
        for (kind, _) in tokens(line) {
            self.depth += nesting(kind);
            self.dangles = wants_more(kind);
            // No later line can mend these.
            if self.depth < 0 || kind == Kind::Invalid && !is_command {
                return self.rest();
            }
        }
        if self.depth > 0 || self.dangles { None } else { self.rest() }
    }

    /// Takes what there is, whole or not.
    pub fn rest(&mut self) -> Option<String> {
        let text = std::mem::take(self).text;
        Some(text.trim_end().to_owned()).filter(|text| !text.is_empty())
    }

    pub fn is_waiting(&self) -> bool {
        !self.text.is_empty()
    }
}

/// `..` is left out, because a range need not have an end.
fn wants_more(kind: Kind) -> bool {
    use Kind::*;
    (Arrow..=GreaterEqual).contains(&kind) || matches!(kind, Comma | Else)
}

/// The entries of a text that came all at once. Declarations that follow one another are one
/// entry, so that they can depend on each other.
pub fn split(text: &str) -> Vec<String> {
    let mut gatherer = Gatherer::default();
    let mut entries: Vec<String> = text.lines().flat_map(|line| gatherer.push(line)).collect();
    entries.extend(gatherer.rest());
    entries.retain(|entry| !matches!(classify(entry), Entry::Blank));
    let mut joined: Vec<(bool, String)> = Vec::new();
    for entry in entries {
        let declares = matches!(classify(&entry), Entry::Declarations);
        match joined.last_mut() {
            Some((true, earlier)) if declares => *earlier += &format!("\n{entry}"),
            _ => joined.push((declares, entry)),
        }
    }
    joined.into_iter().map(|entry| entry.1).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_goes_on_only_where_a_later_line_could_finish_it() {
        let waits = |line| Gatherer::default().push(line).is_empty();
        let open = ["f(1,", "1 +", "a |>", "fn f() { // }", "let x =", "/// Docs", ":rhai if a {"];
        let whole = ["\"(\"", "50%", "\"spine\"..", "f(1))", "f(\"a", "1 // +", ":load a(.pose"];
        assert_eq!(open.map(waits), [true; 7]);
        assert_eq!(whole.map(waits), [false; 7]);
    }

    #[test]
    fn pasted_declarations_are_one_entry() {
        let pasted = "let a = b\r\n\n// why\nlet b = [\n\n1]\na\n:step\nlet c = (";
        assert_eq!(split(pasted), ["let a = b\nlet b = [\n\n1]", "a", ":step", "let c = ("]);
    }
}
