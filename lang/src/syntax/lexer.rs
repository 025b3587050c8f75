//! Text to tokens. What comes from another language or a word processor is reported, and then
//! read as what was meant.

use logos::Logos;
use unicode_ident::{is_xid_continue, is_xid_start};

use super::{Kind, Report, codes, quoted, respell};
use crate::{Diagnostic, Span};

type Lexer<'a> = logos::Lexer<'a, Kind>;

#[derive(Default)]
pub struct State {
    /// No `*/` is left in the file, which saves looking again.
    no_comment_end: bool,
}

/// A token that the grammar sees.
#[derive(Clone, Copy)]
pub(super) struct Token {
    pub kind: Kind,
    /// Whether it is the first on its line.
    pub first: bool,
    /// Whether its line has a string with no end, and so may not be what it seems.
    pub garbled: bool,
    /// Of its line, in columns. It guides recovery, and never changes what a valid script means.
    pub indent: u16,
    pub start: u32,
    pub end: u32,
    /// For a bracket, the index of the other of its pair.
    pub partner: u32,
}

impl Token {
    /// A token with no text.
    pub fn empty(kind: Kind, at: u32) -> Token {
        Token { kind, first: false, garbled: false, indent: 0, start: at, end: at, partner: 0 }
    }

    pub fn text(self, file: &str) -> &str {
        &file[self.start as usize..self.end as usize]
    }
}

/// Whitespace or a comment. It starts where the token or trivia before it ends.
#[derive(Clone, Copy)]
pub(super) struct Trivia {
    pub kind: Kind,
    pub end: u32,
}

const RESPELLINGS: &[(&[&str], Kind)] = &[
    (&["&"], Kind::And),
    (&["::"], Kind::Dot),
    (&[":=", "＝"], Kind::Equals),
    (&["==="], Kind::Equal),
    (&["!==", "<>", "≠"], Kind::NotEqual),
    (&["=<", "≤"], Kind::LessEqual),
    (&["≥"], Kind::GreaterEqual),
    (&["...", "…"], Kind::DotDot),
    (&["−", "–", "—"], Kind::Minus),
    (&["×"], Kind::Star),
    (&["÷"], Kind::Slash),
    (&["→"], Kind::Arrow),
    (&["⇒"], Kind::FatArrow),
    (&["，"], Kind::Comma),
    (&["："], Kind::Colon),
];
const DOUBLE_QUOTES: &[char] = &['"', '“', '”', '„', '«', '»'];
const SINGLE_QUOTES: &[char] = &['\'', '‘', '’', '`'];
const ESCAPE: &str = "\\\"";
const LINE_ENDS: [char; 2] = ['\n', '\r'];

pub(super) fn lex(text: &str, report: &mut Report) -> (Vec<Token>, Vec<Trivia>) {
    let mut tokens: Vec<Token> = Vec::with_capacity(text.len() / 4);
    let mut trivia = Vec::with_capacity(text.len() / 6);
    let mut lexer = Kind::lexer(text);
    // Where the line starts, until it has a token.
    let mut line_start = Some(0);
    let mut indent = 0;
    while let Some(kind) = lexer.next() {
        let mut kind = kind.unwrap_or_else(|()| unknown(&mut lexer));
        let written = lexer.slice();
        let span = report.span(lexer.span().start as u32, lexer.span().end as u32);
        if let Some(mistake) = mistake(&mut kind, written, span) {
            report.add(mistake);
        }
        if kind.is_trivia() {
            if let Some(at) = written.bytes().rposition(|byte| matches!(byte, b'\n' | b'\r')) {
                line_start = Some(span.start as usize + at + 1);
            }
            trivia.push(Trivia { kind, end: span.end });
            continue;
        }
        let first = line_start.is_some();
        if let Some(start) = line_start.take() {
            let width = |c| if c == '\t' { 4 } else { u16::from(c != '\u{feff}') };
            indent =
                text[start..span.start as usize].chars().map(width).fold(0, u16::saturating_add);
        }
        tokens.push(Token { first, indent, end: span.end, ..Token::empty(kind, span.start) });
        if kind == Kind::Invalid && written.starts_with(is_quote) {
            let line = tokens.iter().rposition(|token| token.first).unwrap_or(0);
            tokens[line..].iter_mut().for_each(|token| token.garbled = true);
        }
    }
    (tokens, trivia)
}

/// What is wrong with a token, if anything. A misspelt one is given the kind that was meant.
fn mistake(kind: &mut Kind, written: &str, span: Span) -> Option<Diagnostic> {
    Some(match kind {
        Kind::Whitespace if !written.starts_with([' ', '\t', '\n', '\r']) => {
            let odd = written.chars().find(|&c| c != '\u{feff}' || span.start > 0)?;
            let (what, fix) = match odd {
                '\u{a0}' | '\u{202f}' => ("a non-breaking space", " "),
                _ if odd.is_whitespace() => ("an unusual space", " "),
                _ if written.contains(char::is_whitespace) => ("an invisible character", " "),
                _ => ("an invisible character", ""),
            };
            let message = format!("this is {what} (U+{:04X})", odd as u32);
            let label = if fix.is_empty() { "remove it" } else { "use an ordinary space" };
            let error = Diagnostic::new(codes::ODD_SPACE, span, message).label(label);
            Diagnostic { fix: Some(fix.into()), ..error }
        }
        Kind::Comment if written.starts_with('#') => {
            let span = Span { end: span.start + 1, ..span };
            Diagnostic::new(codes::WRONG_COMMENT, span, "a comment starts with `//`, not `#`")
                .suggest(Some("//".into()))
        }
        Kind::Comment if written.starts_with("/*") => {
            let span = Span { end: span.start + 2, ..span };
            Diagnostic::new(codes::WRONG_COMMENT, span, "there are no `/* */` comments")
                .help("start each line of a comment with `//`")
        }
        Kind::String if !(written.starts_with('"') && written.ends_with('"')) => {
            let fix = format!("\"{}\"", contents(written).replace('"', "\"\""));
            Diagnostic::new(codes::WRONG_QUOTES, span, "a string takes straight double quotes")
                .suggest(Some(fix))
        }
        Kind::Invalid if written.starts_with(is_quote) && written.contains(ESCAPE) => {
            Diagnostic::new(codes::WRONG_QUOTES, span, "a backslash does not escape a quote")
                .help("a quote inside a string is written `\"\"`")
        }
        Kind::Invalid if written.starts_with(is_quote) => {
            Diagnostic::new(codes::UNTERMINATED_STRING, span, "this string has no closing quote")
                .help("end it with `\"` on the same line")
        }
        Kind::Invalid => {
            let character = written.chars().next()?;
            let shown = quoted(&written[..character.len_utf8()]);
            let message = format!("{shown} (U+{:04X}) has no meaning here", character as u32);
            let help = match character {
                '\\' => "a line goes on by itself after an operator or a comma, or inside brackets",
                _ => "it can stand only in a string or a comment",
            };
            Diagnostic::new(codes::UNKNOWN_CHARACTER, span, message).help(help)
        }
        Kind::Misspelt => {
            *kind = respelling(written)?;
            respell(span, written, kind.spelling())
        }
        _ => return None,
    })
}

fn respelling(written: &str) -> Option<Kind> {
    RESPELLINGS.iter().find(|(wrong, _)| wrong.contains(&written)).map(|&(_, kind)| kind)
}

/// What a string token says.
pub(super) fn contents(string: &str) -> String {
    let mut inside = string.chars();
    inside.next();
    inside.next_back();
    inside.as_str().replace("\"\"", "\"")
}

fn is_quote(character: char) -> bool {
    DOUBLE_QUOTES.contains(&character) || SINGLE_QUOTES.contains(&character)
}

fn is_odd_space(character: char) -> bool {
    let invisible = matches!(
        character,
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}'
    );
    invisible || character.is_whitespace() && !character.is_ascii()
}

fn take_while(lexer: &mut Lexer, wanted: impl Fn(char) -> bool) {
    let rest = lexer.remainder();
    lexer.bump(rest.find(|character| !wanted(character)).unwrap_or(rest.len()));
}

pub(super) fn rest_of_line(lexer: &mut Lexer) {
    take_while(lexer, |character| !LINE_ENDS.contains(&character));
}

pub(super) fn block_comment(lexer: &mut Lexer) {
    let end = if lexer.extras.no_comment_end { None } else { lexer.remainder().find("*/") };
    lexer.extras.no_comment_end = end.is_none();
    match end {
        Some(end) => lexer.bump(end + 2),
        None => rest_of_line(lexer),
    }
}

pub(super) fn word(lexer: &mut Lexer) -> Kind {
    take_while(lexer, |character| is_xid_continue(character) && !is_odd_space(character));
    match lexer.slice() {
        "let" => Kind::Let,
        "var" => Kind::Var,
        "keep" => Kind::Keep,
        "if" => Kind::If,
        "else" => Kind::Else,
        "match" => Kind::Match,
        "for" => Kind::For,
        "in" => Kind::In,
        "break" => Kind::Break,
        "return" => Kind::Return,
        "true" => Kind::True,
        "false" => Kind::False,
        _ => Kind::Ident,
    }
}

pub(super) fn beyond_ascii(lexer: &mut Lexer) -> Kind {
    let written = lexer.slice();
    if written.starts_with(is_xid_start) {
        word(lexer)
    } else if written.starts_with(is_quote) {
        string(lexer)
    } else if written.starts_with(is_odd_space) {
        // Pasted indentation alternates them with ordinary spaces.
        take_while(lexer, |character| is_odd_space(character) || character == ' ');
        Kind::Whitespace
    } else if respelling(written).is_some() {
        Kind::Misspelt
    } else {
        unknown(lexer)
    }
}

/// A run of characters that mean nothing is one mistake.
fn unknown(lexer: &mut Lexer) -> Kind {
    take_while(lexer, |c| match c {
        '@' | '$' | '~' | '\\' => true,
        _ if c.is_ascii() => c.is_control() && !c.is_whitespace(),
        _ => !is_xid_start(c) && !is_quote(c) && !c.is_whitespace(),
    });
    Kind::Invalid
}

/// Takes `.5`, `5.` and any unit too: lowering judges them.
pub(super) fn number(lexer: &mut Lexer) {
    let digits = |lexer: &mut Lexer| take_while(lexer, |c| c.is_ascii_digit() || c == '_');
    digits(lexer);
    if let Some(rest) = lexer.remainder().strip_prefix('.')
        && !lexer.slice().starts_with('.')
        && !rest.starts_with(|c| c == '.' || is_xid_start(c))
    {
        lexer.bump(1);
        digits(lexer);
    }
    if let [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = lexer.remainder().as_bytes() {
        lexer.bump(2);
    }
    take_while(lexer, |c| is_xid_continue(c) || c == '°');
    // In `10%3` it is meant as an operator.
    if let Some(rest) = lexer.remainder().strip_prefix('%')
        && !rest.starts_with(|c| c == '(' || is_xid_continue(c))
    {
        lexer.bump(1);
    }
}

pub(super) fn string(lexer: &mut Lexer) -> Kind {
    let rest = lexer.remainder();
    let closers = match lexer.slice() {
        "\"" => &DOUBLE_QUOTES[..1],
        opener if opener.starts_with(DOUBLE_QUOTES) => DOUBLE_QUOTES,
        _ => SINGLE_QUOTES,
    };
    let mut characters = rest.char_indices().peekable();
    let mut curly_end = None;
    while let Some((at, c)) = characters.next_if(|(_, c)| !LINE_ENDS.contains(c)) {
        if closers.contains(&c) && characters.next_if(|&(_, next)| [c, next] == ['"'; 2]).is_none()
        {
            lexer.bump(at + c.len_utf8());
            // As in `"say \"hi\""`, where the rest of the line is inside out.
            if lexer.slice().ends_with(ESCAPE) && lexer.remainder().starts_with(is_xid_continue) {
                rest_of_line(lexer);
                return Kind::Invalid;
            }
            return Kind::String;
        }
        if c == '”' && lexer.slice() == "\"" {
            curly_end.get_or_insert(at + c.len_utf8());
        }
    }
    if let Some(end) = curly_end {
        lexer.bump(end);
        return Kind::String;
    }
    rest_of_line(lexer);
    Kind::Invalid
}
