//! Pairs brackets before parsing, so that the parser can step over any pair, and one that is left
//! open spoils as little as possible. Where a declaration's brackets do not add up, indentation
//! tells which is the odd one.

use super::lexer::Token;
use super::{Kind, Report, codes, parser};
use crate::Diagnostic;

const OPENERS: [Kind; 3] = [Kind::OpenParen, Kind::OpenBracket, Kind::OpenBrace];
const CLOSERS: [Kind; 3] = [Kind::CloseParen, Kind::CloseBracket, Kind::CloseBrace];

/// Gives every opening bracket a partner, if need be a `Missing` one, and marks the closing
/// brackets left over as `Stray`. A word that surely starts a declaration becomes a `Keyword`,
/// so that an unfinished line before it cannot take it for a name.
pub(super) fn pair(mut tokens: Vec<Token>, text: &str, report: &mut Report) -> Vec<Token> {
    let paired = Vec::with_capacity(tokens.len() + 1);
    let mut pairing =
        Pairing { text, report, paired, open: Vec::new(), depths: [0; 3], excess: [0; 3] };
    let (mut start, mut members_end) = (0, 0);
    for at in 0..tokens.len().saturating_sub(1) {
        if parser::holds_declarations(&tokens[at..], text) {
            members_end = end_of_members(&tokens, at, text).unwrap_or(at);
        }
        if parser::starts_declaration(&tokens[at..], text) {
            let member = at < members_end && parser::may_be_member(tokens[at], text);
            tokens[at].kind = Kind::Keyword;
            if !member && tokens[at].indent <= tokens[start].indent {
                pairing.declaration(&tokens[start..at]);
                start = at;
            }
        }
    }
    pairing.declaration(&tokens[start..]);
    pairing.paired.push(Token { first: true, ..Token::empty(Kind::FileEnd, text.len() as u32) });
    pairing.paired
}

/// The `}` of a declaration that holds others, if it comes before any that it cannot hold.
fn end_of_members(tokens: &[Token], start: usize, text: &str) -> Option<usize> {
    let mut depth = 0;
    for (at, &token) in tokens.iter().enumerate().skip(start + 1) {
        match token.kind {
            Kind::OpenBrace => depth += 1,
            Kind::CloseBrace if depth <= 1 => return Some(at),
            Kind::CloseBrace => depth -= 1,
            _ if parser::holds_declarations(&tokens[at..], text) => break,
            _ if depth > 0 && parser::may_be_member(token, text) => {}
            _ if parser::starts_declaration(&tokens[at..], text) => break,
            _ => {}
        }
    }
    None
}

#[derive(Clone, Copy)]
struct Open {
    at: usize,
    /// An index into `OPENERS`.
    shape: usize,
    line: usize,
    /// Of the line on which its statement starts.
    indent: u16,
    /// Whether the lines inside it are not indented, so that they tell nothing.
    flat: bool,
}

struct Pairing<'a> {
    text: &'a str,
    report: &'a mut Report,
    paired: Vec<Token>,
    open: Vec<Open>,
    /// For each shape, how many are open.
    depths: [usize; 3],
    /// For each shape, the opening brackets less the closing ones that are yet to be explained.
    /// While it is zero, indentation is ignored.
    excess: [isize; 3],
}

fn shape(among: [Kind; 3], token: Token) -> Option<usize> {
    among.iter().position(|&kind| kind == token.kind)
}

impl Pairing<'_> {
    fn declaration(&mut self, tokens: &[Token]) {
        self.excess = [0; 3];
        for &token in tokens {
            if let Some(shape) = shape(OPENERS, token) {
                self.excess[shape] += 1;
            } else if let Some(shape) = shape(CLOSERS, token) {
                self.excess[shape] -= 1;
            }
        }
        let (mut line, mut indent) = (0, 0);
        for (at, &token) in tokens.iter().enumerate() {
            if token.first {
                line += 1;
                self.close_outdented(token);
                let continued = at > 0 && matches!(tokens[at - 1].kind, Kind::And | Kind::Or);
                indent = if continued { indent } else { token.indent };
            }
            if let Some(shape) = shape(CLOSERS, token) {
                indent = self.close(token, shape, line).map_or(indent, |open| open.indent);
                continue;
            }
            if let Some(shape) = shape(OPENERS, token) {
                let flat = tokens.get(at + 1).is_some_and(|it| it.first && it.indent <= indent);
                self.open.push(Open { at: self.paired.len(), shape, line, indent, flat });
                self.depths[shape] += 1;
            }
            self.paired.push(token);
        }
        while !self.open.is_empty() {
            self.close_missing();
        }
    }

    /// Closes the brackets that a line starting with `token` has plainly left.
    fn close_outdented(&mut self, token: Token) {
        while let Some(&open) = self.open.last()
            && self.excess[open.shape] > 0
        {
            let may_be_level = open.flat || token.kind.closes() || token.kind == Kind::OpenBrace;
            let statement = OPENERS[open.shape] != Kind::OpenBrace
                && matches!(token.kind, Kind::Let | Kind::Var | Kind::Keep);
            if !statement
                && (token.indent > open.indent || token.indent == open.indent && may_be_level)
            {
                break;
            }
            self.close_missing();
        }
    }

    /// Finds a partner for a closing bracket, or none.
    fn close(&mut self, token: Token, shape: usize, line: usize) -> Option<Open> {
        while let Some(&open) = self.open.last() {
            let spare = self.excess[shape] < 0;
            if open.shape == shape {
                let too_deep = token.kind == Kind::CloseBrace && token.indent > open.indent;
                if spare && too_deep && open.line < line {
                    break;
                }
                return self.pop(token);
            }
            if spare && self.excess[open.shape] > 0 {
                self.excess[shape] += 1;
                self.excess[open.shape] -= 1;
                self.report_mismatch(open, token);
                return self.pop(Token { kind: CLOSERS[open.shape], ..token });
            }
            if spare || self.depths[shape] == 0 {
                break;
            }
            self.close_missing();
        }
        self.excess[shape] += 1;
        self.paired.push(Token { kind: Kind::Stray, ..token });
        None
    }

    fn close_missing(&mut self) {
        let end = self.paired.last().map_or(0, |token| token.end);
        if let Some(open) = self.pop(Token::empty(Kind::Missing, end)) {
            self.excess[open.shape] -= 1;
        }
    }

    fn pop(&mut self, closer: Token) -> Option<Open> {
        let open = self.open.pop()?;
        self.depths[open.shape] -= 1;
        self.paired[open.at].partner = self.paired.len() as u32;
        self.paired.push(Token { partner: open.at as u32, ..closer });
        Some(open)
    }

    fn report_mismatch(&mut self, open: Open, closer: Token) {
        let opener = self.paired[open.at];
        if !opener.garbled {
            let (opened, closed) = (opener.text(self.text), closer.text(self.text));
            let span = self.report.span(closer.start, closer.end);
            let message = format!("`{closed}` cannot close `{opened}`");
            let error = Diagnostic::new(codes::UNMATCHED, span, message)
                .suggest(Some(CLOSERS[open.shape].spelling().into()))
                .note(self.report.span(opener.start, opener.end), "it opens here");
            self.report.add(error);
        }
    }
}

/// The bracket that closes `opener`.
pub(super) fn closer(opener: Token) -> Kind {
    shape(OPENERS, opener).map_or(Kind::Missing, |shape| CLOSERS[shape])
}
