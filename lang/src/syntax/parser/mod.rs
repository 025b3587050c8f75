//! Tokens to a lossless tree, by recursive descent. This file moves through the tokens.
//!
//! A rule that meets a mistake either mends it and goes on, or stops. A stop unwinds to the nearest
//! entry (a statement, row, member or declaration), which becomes an `Error` node. So every other
//! node is whole.

mod assets;
mod bodies;
mod clips;
mod crowds;
mod declarations;
mod expressions;
mod layers;
mod machines;
mod members;
mod mistakes;
mod operands;
mod ragdolls;
mod recovery;
mod roles;
mod statements;

use rustc_hash::FxHashMap;

pub use declarations::{declaration_words, is_declaration_word};
pub(super) use declarations::{holds_declarations, may_be_member, starts_declaration};

use super::lexer::{Token, Trivia};
use super::tree::{Builder, Mark};
use super::{Kind, MOST_LEVELS, Report, Tree, brackets};
use crate::Span;

/// Why a rule stopped. It has been reported.
enum Stop {
    Mistake,
    /// Unwinds the whole declaration, as everything round it is too deep as well.
    TooDeep,
}

type Parsed = Result<(), Stop>;
type Rule = fn(&mut Parser) -> Parsed;

/// What commas are to the entries of a pair of braces.
#[derive(Clone, Copy, Default, PartialEq)]
enum Commas {
    #[default]
    Never,
    /// They may end an entry.
    Between,
    /// And what follows one is a name being declared.
    BetweenNames,
}

/// What the tokens round a rule mean to it.
#[derive(Clone, Copy, Default)]
struct Context {
    /// The first token of the current entry.
    entry: usize,
    commas: Commas,
    in_braces: bool,
    /// Inside `()` or `[]`, where a line's end means nothing.
    bracketed: bool,
    /// A `{` starts the block that follows, and is no value.
    before_block: bool,
    /// A `[` may start the curve after the time of an `over`.
    before_easing: bool,
    /// `=` is a slip for `==`.
    condition: bool,
    /// `|` parts the options of a pattern.
    pattern: bool,
    /// A row of this chooser has been reported as belonging in another kind.
    wrong_chooser: bool,
}

/// Whether a word may follow a value or a name, as in `clip weight 3`.
fn is_connective(word: &str) -> bool {
    matches!(word, "and" | "or" | "is" | "when" | "over" | "do" | "weight" | "score" | "at")
}

struct Parser<'a> {
    text: &'a str,
    /// The last is `FileEnd`.
    tokens: Vec<Token>,
    at: usize,
    /// The trivia that is not yet in the tree.
    trivia: &'a [Trivia],
    /// How many bytes are in the tree.
    taken: u32,
    tree: Builder,
    context: Context,
    depth: u16,
    /// The first token of the line last taken from.
    line: usize,
    /// That of the line of the last error.
    spoilt_line: Option<usize>,
    /// The answers of `declares`.
    declared: FxHashMap<&'static str, bool>,
    report: &'a mut Report,
}

pub(super) fn parse(
    text: &str,
    tokens: Vec<Token>,
    trivia: &[Trivia],
    report: &mut Report,
) -> Tree {
    let mut parser = Parser {
        text,
        tokens,
        at: 0,
        trivia,
        taken: 0,
        tree: Builder::new(),
        context: Context::default(),
        depth: 0,
        line: 0,
        spoilt_line: None,
        declared: FxHashMap::default(),
        report,
    };
    parser.file();
    parser.take_trivia();
    parser.tree.finish()
}

impl<'a> Parser<'a> {
    fn token(&self, ahead: usize) -> Token {
        self.tokens[(self.at + ahead).min(self.tokens.len() - 1)]
    }

    fn previous(&self) -> Token {
        self.tokens[self.at.saturating_sub(1)]
    }

    /// The next token's kind, on whatever line.
    fn next(&self) -> Kind {
        self.tokens[self.at].kind
    }

    /// A token's kind, or `LineEnd` if a line that ends the entry comes before it.
    fn ahead(&self, ahead: usize) -> Kind {
        let token = self.token(ahead);
        let ended = token.first && !self.context.bracketed && self.at + ahead != self.context.entry;
        if ended { Kind::LineEnd } else { token.kind }
    }

    fn peek(&self) -> Kind {
        self.ahead(0)
    }

    fn word(&self, ahead: usize) -> &'a str {
        self.token(ahead).text(self.text)
    }

    fn at_word(&self, word: &str) -> bool {
        self.peek() == Kind::Ident && self.word(0) == word
    }

    fn span_of(&self, token: Token) -> Span {
        self.report.span(token.start, token.end)
    }

    fn span(&self) -> Span {
        self.span_of(self.token(0))
    }

    /// From the token at an index to the last one taken.
    fn span_since(&self, first: usize) -> Span {
        self.report.span(self.tokens[first].start, self.previous().end)
    }

    fn take(&mut self, kind: Kind, end: u32) {
        self.tree.token(kind, &self.text[self.taken as usize..end as usize]);
        self.taken = end;
    }

    fn take_trivia(&mut self) {
        while self.taken < self.tokens[self.at].start
            && let Some(trivia) = self.trivia.split_off_first()
        {
            self.take(trivia.kind, trivia.end);
        }
    }

    fn bump_as(&mut self, kind: Kind) {
        if self.next() != Kind::FileEnd {
            self.take_trivia();
            self.take(kind, self.tokens[self.at].end);
            if self.tokens[self.at].first {
                self.line = self.at;
            }
            self.at += 1;
        }
    }

    fn bump(&mut self) {
        self.bump_as(self.next());
    }

    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.peek() == kind;
        if found {
            self.bump();
        }
        found
    }

    fn eat_word(&mut self, word: &str) -> bool {
        let found = self.at_word(word);
        if found {
            self.bump_as(Kind::Keyword);
        }
        found
    }

    fn expect(&mut self, kind: Kind, what: &str) -> Parsed {
        if self.eat(kind) { Ok(()) } else { self.expected(what) }
    }

    /// Takes an identifier, as an `Ident` or as `Declared`.
    fn name(&mut self, kind: Kind, what: &str) -> Parsed {
        match self.peek() {
            Kind::Ident => self.bump_as(kind),
            _ => self.expected_name(what)?,
        }
        Ok(())
    }

    fn any_word(&mut self) -> Parsed {
        self.bump();
        Ok(())
    }

    /// Takes a name by the rule `first`; or a module by that, and then a dot and a name.
    fn qualified(&mut self, first: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        let mark = self.mark();
        first(self)?;
        if (self.peek(), self.ahead(1)) != (Kind::Dot, Kind::Ident) {
            return Ok(());
        }
        self.bump();
        self.bump();
        self.finish(mark, Kind::Path)
    }

    /// Takes the name of something that is declared elsewhere.
    fn reference(&mut self, what: &str) -> Parsed {
        self.qualified(|p| p.name(Kind::Ident, what))
    }

    /// `a, knight.b, c`
    fn references(&mut self, what: &str) -> Parsed {
        self.reference(what)?;
        while self.names_go_on() {
            self.bump();
            self.qualified(|p| p.continued_name(Kind::Ident, what))?;
        }
        Ok(())
    }

    /// A name that may be on the next line, if a comma or an operator ends this one.
    fn continued_name(&mut self, kind: Kind, what: &str) -> Parsed {
        use Kind::*;
        let continued = matches!(self.previous().kind, Comma | Bar | Arrow | Equals);
        let entry = self.context.in_braces && self.word_leads() && !is_connective(self.word(1));
        if self.next() == Ident && continued && !entry {
            self.bump_as(kind);
            return Ok(());
        }
        self.name(kind, what)
    }

    /// `a, b, c`
    fn names(&mut self, kind: Kind, what: &str) -> Parsed {
        self.name(kind, what)?;
        while self.names_go_on() {
            self.bump();
            self.continued_name(kind, what)?;
        }
        Ok(())
    }

    /// Whether a comma is next that leads to another name, and not to another entry.
    fn names_go_on(&self) -> bool {
        use Kind::*;
        let entry =
            self.token(1).kind.closes() || matches!(self.ahead(2), Ident | Number | Arrow | Bar);
        self.peek() == Comma && (self.context.commas == Commas::Never || !entry)
    }

    fn mark(&self) -> Mark {
        self.tree.mark()
    }

    fn finish(&mut self, mark: Mark, kind: Kind) -> Parsed {
        if self.tree.node(mark, kind) > MOST_LEVELS {
            self.too_deep(self.previous())
        } else {
            Ok(())
        }
    }

    fn node(&mut self, kind: Kind, rule: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        let mark = self.mark();
        rule(self)?;
        self.finish(mark, kind)
    }

    /// Every cycle in the grammar passes through here.
    fn nested(&mut self, rule: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        if self.depth > MOST_LEVELS {
            return self.too_deep(self.previous());
        }
        self.depth += 1;
        let parsed = crate::deeper(|| rule(self));
        self.depth -= 1;
        parsed
    }

    fn within(&mut self, context: Context, rule: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        let outer = std::mem::replace(&mut self.context, context);
        let parsed = rule(self);
        self.context = outer;
        parsed
    }

    /// Takes the `(` or `[` that is next, what is inside it, and its partner.
    fn bracketed(&mut self, inside: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        let closer = brackets::closer(self.token(0));
        let context = Context { entry: self.context.entry, bracketed: true, ..Context::default() };
        self.bump();
        self.within(context, |p| {
            inside(p)?;
            if p.eat(closer) { Ok(()) } else { p.expected(&format!("`{}`", closer.spelling())) }
        })
    }

    /// Takes items with commas between them, and perhaps after them, up to a closing bracket.
    fn list(&mut self, closer: Kind, mut item: impl FnMut(&mut Self) -> Parsed) -> Parsed {
        while !self.next().closes() {
            item(self)?;
            self.comma(closer)?;
        }
        Ok(())
    }

    fn comma(&mut self, closer: Kind) -> Parsed {
        if self.next().closes() || self.eat_or_respell(Kind::Comma, &[Kind::Semicolon]) {
            return Ok(());
        }
        self.expected(&format!("`,` or `{}`", closer.spelling()))
    }

    /// Takes braces, which may open on the next line, and the entries between them.
    fn braces(&mut self, kind: Kind, commas: Commas, entry: Rule) -> Parsed {
        if self.next() != Kind::OpenBrace {
            return self.expected("`{`");
        }
        let mark = self.mark();
        self.bump();
        self.within(Context { commas, in_braces: true, ..Context::default() }, |p| {
            while !p.next().closes() {
                p.entry(entry)?;
            }
            if p.next() == Kind::Missing {
                p.unclosed();
            }
            Ok(())
        })?;
        self.bump();
        self.finish(mark, kind)
    }

    fn file(&mut self) {
        while self.next() != Kind::FileEnd {
            let mark = self.mark();
            if self.entry(|p| p.declaration()).is_err() {
                self.skip_entry(mark);
            }
        }
    }

    /// Takes an entry, or something that stands between entries. `fps` may be any entry.
    fn entry(&mut self, rule: Rule) -> Parsed {
        self.context.entry = self.at;
        match self.next() {
            Kind::Semicolon => self.semicolon(),
            Kind::Stray => self.stray(),
            _ => {
                if self.at_fps() { self.fps() } else { self.rest_of_entry(rule) }?;
                if self.context.commas == Commas::Never || self.next() != Kind::Comma {
                    return Ok(());
                }
            }
        }
        self.bump();
        Ok(())
    }
}
