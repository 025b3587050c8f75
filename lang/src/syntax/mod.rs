//! Text to a syntax tree. The lexer cuts tokens, `brackets` pairs them, the parser builds a
//! lossless tree, and lowering turns that into an [`ast::File`]. Each stage goes on after a
//! mistake, and reports it once.

mod brackets;
pub mod codes;
mod kind;
mod lexer;
mod lower;
mod parser;
mod tree;

pub use kind::Kind;
pub use parser::{declaration_words, is_declaration_word};
pub use tree::{Pose, SyntaxNode, SyntaxToken, Tree};

use crate::{Diagnostic, FileId, Span, ast};

const MOST_LINES: usize = 500_000;
const MOST_BYTES: usize = 256 << 20;
const MOST_ERRORS: usize = 100;
/// Of nesting, and of chained operators.
const MOST_LEVELS: u16 = 256;

/// Reads a file. The diagnostics are in the order of the text.
pub fn parse(file: FileId, text: &str) -> (ast::File, Vec<Diagnostic>) {
    let mut report = Report { file, diagnostics: Vec::new() };
    let tree = build(text, &mut report);
    let ast = report.stage(|report| lower::file(&tree, text, report));
    (ast, report.finish())
}

/// Reads a file into a tree that holds every byte of it, unless it is past the limit of size.
/// Mistakes in numbers and pipes are left for [`parse`] to find.
pub fn parse_lossless(file: FileId, text: &str) -> (Tree, Vec<Diagnostic>) {
    let mut report = Report { file, diagnostics: Vec::new() };
    (build(text, &mut report), report.finish())
}

/// Every token of a text, with space and comments, as the lexer alone sees it.
pub fn tokens(text: &str) -> Vec<(Kind, std::ops::Range<usize>)> {
    let mut report = Report { file: FileId(0), diagnostics: Vec::new() };
    let (tokens, trivia) = lexer::lex(text, &mut report);
    let mut ends: Vec<_> = tokens.iter().map(|token| (token.end as usize, token.kind)).collect();
    ends.extend(trivia.iter().map(|trivia| (trivia.end as usize, trivia.kind)));
    ends.sort_unstable();
    let mut start = 0;
    ends.into_iter().map(|(end, kind)| (kind, std::mem::replace(&mut start, end)..end)).collect()
}

fn build(mut text: &str, report: &mut Report) -> Tree {
    if let Some(refusal) = too_long(text, report) {
        report.add(refusal);
        text = "";
    }
    let (tokens, trivia) = report.stage(|report| lexer::lex(text, report));
    let tokens = report.stage(|report| brackets::pair(tokens, text, report));
    report.stage(|report| parser::parse(text, tokens, &trivia, report))
}

fn too_long(text: &str, report: &Report) -> Option<Diagnostic> {
    let (at, limit) = if text.len() > MOST_BYTES {
        (0, format!("{} MiB", MOST_BYTES >> 20))
    } else {
        let lines = text.strip_suffix('\n').unwrap_or(text);
        let (last_break, _) = lines.match_indices('\n').nth(MOST_LINES - 1)?;
        (last_break as u32 + 1, format!("{},000 lines", MOST_LINES / 1000))
    };
    let message = format!("this script is longer than the limit of {limit}");
    let help = "split it into files, and bring them together with `use`";
    Some(Diagnostic::new(codes::TOO_LONG, report.span(at, at), message).help(help))
}

/// The mistakes found in one file.
struct Report {
    file: FileId,
    diagnostics: Vec<Diagnostic>,
}

impl Report {
    fn span(&self, start: u32, end: u32) -> Span {
        Span { file: self.file, start, end }
    }

    fn add(&mut self, diagnostic: Diagnostic) {
        if self.diagnostics.len() <= MOST_ERRORS {
            self.diagnostics.push(diagnostic);
        }
    }

    /// Gives a stage its own allowance, so that the errors kept are the first in the file.
    fn stage<T>(&mut self, run: impl FnOnce(&mut Report) -> T) -> T {
        let mut own = Report { file: self.file, diagnostics: Vec::new() };
        let result = run(&mut own);
        self.diagnostics.append(&mut own.diagnostics);
        result
    }

    fn finish(mut self) -> Vec<Diagnostic> {
        self.diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
        // A token that was respelt and then did not fit is still one mistake.
        self.diagnostics.dedup_by_key(|diagnostic| diagnostic.span);
        self.diagnostics.truncate(MOST_ERRORS + 1);
        if let Some(last) = self.diagnostics.get_mut(MOST_ERRORS) {
            let message = format!("this file has more than {MOST_ERRORS} errors");
            *last = Diagnostic::new(codes::TOO_MANY_ERRORS, last.span, message)
                .label("those from here on are not shown");
        }
        self.diagnostics
    }
}

/// A piece of the script in backticks, cut if it is long.
fn quoted(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((cut, _)) => format!("`{}...`", &text[..cut]),
        None => format!("`{text}`"),
    }
}

/// The error for something that this language writes another way.
fn respell(span: Span, written: &str, right: &str) -> Diagnostic {
    let message = format!("write `{right}` here, not {}", quoted(written));
    Diagnostic::new(codes::WRONG_SPELLING, span, message).suggest(Some(right.into()))
}
