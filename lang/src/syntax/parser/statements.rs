//! Blocks and their statements.

use super::{Commas, Kind, Mark, Parsed, Parser, Stop};
use crate::syntax::{codes, respell};

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Parsed {
        self.braces(Kind::Block, Commas::Never, |p| p.statement())
    }

    fn statement(&mut self) -> Parsed {
        let mark = self.mark();
        let leads = self.next() == Kind::Ident && self.word_leads();
        match (self.next(), self.word(0)) {
            (Kind::Let, _) if self.word(1) == "mut" && self.ahead(2) == Kind::Ident => {
                self.error(respell(self.span().to(self.span_of(self.token(1))), "let mut", "var"));
                self.bump_as(Kind::Var);
                self.bump_as(Kind::Keyword);
            }
            (Kind::Let | Kind::Var | Kind::Keep, _) => self.bump(),
            (Kind::For, _) => return self.nested(Self::for_loop),
            (Kind::Ident, "output") if leads => self.bump_as(Kind::Output),
            (Kind::Ident, "emit") if leads => return self.emit(),
            (Kind::Ident, "const") if leads => self.respell(Kind::Let, "let"),
            (Kind::Ident, "while" | "loop") if leads || self.ahead(1) == Kind::OpenBrace => {
                return self.nested(Self::endless_loop);
            }
            (Kind::Ident, "continue") if self.alone() && !self.declares("continue") => {
                self.no_such(self.span(), "`continue`", "put the rest of the loop inside an `if`");
                return Err(Stop::Mistake);
            }
            (Kind::Ident | Kind::Keyword, word) if self.at_inner_declaration() => {
                let message = format!("`{word}` cannot stand inside a block");
                self.error(self.here(codes::MISPLACED, message).help("move it to the top level"));
                return self.abandon_declaration();
            }
            (Kind::Ident, word)
                if word != "not"
                    && [self.ahead(1), self.ahead(2)] == [Kind::Ident, Kind::Equals] =>
            {
                self.unknown_word("a way to declare a variable", &["let", "var", "keep", "output"]);
                self.bump_as(Kind::Var);
            }
            (Kind::Ident, word) if [self.ahead(1), self.ahead(2)] == [Kind::Colon, Kind::Ident] => {
                let error =
                    self.here(codes::EXPECTED, "a variable is declared with `let` or `var`");
                self.error(error.suggest(Some(format!("let {word}"))));
            }
            _ => return self.assignment(),
        }
        self.binding(mark)
    }

    pub(super) fn at_emit(&self) -> bool {
        self.word(0) == "emit" && self.word_leads()
    }

    pub(super) fn emit(&mut self) -> Parsed {
        self.node(Kind::Emit, |p| {
            p.bump_as(Kind::Keyword);
            p.expression()
        })
    }

    /// Whether the next token is a whole statement.
    pub(super) fn alone(&self) -> bool {
        matches!(self.ahead(1), Kind::LineEnd | Kind::Semicolon) || self.ahead(1).closes()
    }

    /// What follows `let`. The name is kept whatever goes wrong after it.
    pub(super) fn binding(&mut self, mark: Mark) -> Parsed {
        let several = self.peek() == Kind::OpenParen || self.ahead(1) == Kind::Comma;
        if several && self.peek() != Kind::LineEnd {
            self.no_such(self.span(), "way to declare several names at once", "give each a line");
            self.eat(Kind::OpenParen);
            return self.abandon_names();
        }
        self.declared()?;
        let rest = self.mark();
        match if self.eat(Kind::Colon) { self.ty() } else { Ok(()) } {
            Ok(()) => self.value()?,
            stopped => self.or_skip(rest, stopped)?,
        }
        self.finish(mark, Kind::Binding)
    }

    /// An expression, or an assignment to one.
    fn assignment(&mut self) -> Parsed {
        use Kind::*;
        let mark = self.mark();
        self.expression()?;
        if !matches!(self.peek(), Equals | PlusEquals | MinusEquals | StarEquals | SlashEquals) {
            return Ok(());
        }
        self.bump();
        self.expression()?;
        self.finish(mark, Assign)
    }

    fn for_loop(&mut self) -> Parsed {
        self.node(Kind::ForLoop, |p| {
            p.bump();
            p.heading(false, Self::loop_heading)?;
            p.block()
        })
    }

    /// `name in values`
    pub(super) fn loop_heading(&mut self) -> Parsed {
        let help = Some("a loop is written like `for i in 0..8`");
        if self.peek() == Kind::OpenParen {
            return self.expected_with("a name", help);
        }
        self.name(Kind::Ident, "a name")?;
        if !self.eat(Kind::In) {
            return self.expected_with("`in`", help);
        }
        self.expression()
    }

    fn endless_loop(&mut self) -> Parsed {
        let help =
            "every loop has a bound: write `for i in 0..100`, and leave it early with `break`";
        self.no_such(self.span(), &format!("`{}`", self.word(0)), help);
        self.node(Kind::Error, |p| {
            p.bump_as(Kind::Keyword);
            if p.next() != Kind::OpenBrace {
                p.heading(true, Self::expression)?;
            }
            p.block()
        })
    }
}
