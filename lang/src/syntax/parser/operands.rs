//! What operators work on: names, literals, arrays, blocks, `if` and `match`.

use super::{Kind, Mark, Parsed, Parser};
use crate::Diagnostic;
use crate::syntax::{codes, lower, respell};

impl Parser<'_> {
    pub(super) fn operand(&mut self) -> Parsed {
        match self.next() {
            Kind::Number if self.at_spaced_unit() => self.spaced_unit(),
            Kind::Ident if self.at_machine() => self.node(Kind::Machine, Self::machine),
            Kind::Ident | Kind::Number | Kind::String | Kind::True | Kind::False => {
                self.bump();
                Ok(())
            }
            Kind::OpenParen => self.node(Kind::Paren, Self::parenthesised),
            Kind::OpenBracket => self.array(),
            Kind::OpenBrace if !self.context.before_block => self.block(),
            Kind::If => self.if_else(),
            Kind::Match => self.node(Kind::MatchOn, |p| {
                p.bump();
                p.heading(false, Self::subject)?;
                p.arms()
            }),
            Kind::Return | Kind::Break => self.node(Kind::Jump, |p| {
                let returns = p.next() == Kind::Return;
                p.bump();
                if returns && p.at_value() { p.expression() } else { Ok(()) }
            }),
            _ => self.expected("a value"),
        }
    }

    /// What an `if` or a `match` tests, and how long its branches fade.
    fn subject(&mut self) -> Parsed {
        self.expression()?;
        self.optional_over()
    }

    fn at_spaced_unit(&self) -> bool {
        let unit = self.token(1);
        let ends = match unit.kind {
            Kind::Ident => self.ahead(2) != Kind::OpenParen,
            Kind::Percent => !self.starts_value(self.ahead(2)),
            _ => false,
        };
        ends && !unit.first
            && lower::is_unit(self.word(1))
            && self.word(0).ends_with(|c: char| c.is_ascii_digit())
    }

    fn spaced_unit(&mut self) -> Parsed {
        let span = self.span().to(self.span_of(self.token(1)));
        let error = Diagnostic::new(codes::MALFORMED_NUMBER, span, "a unit has no space before it");
        self.error(error.suggest(Some(format!("{}{}", self.word(0), self.word(1)))));
        self.node(Kind::Error, |p| {
            p.bump();
            p.bump();
            Ok(())
        })
    }

    fn parenthesised(&mut self) -> Parsed {
        let condition = self.context.condition;
        self.bracketed(|p| {
            p.context.condition = condition;
            p.expression()?;
            if p.next() != Kind::Comma {
                return Ok(());
            }
            p.expected_with(
                "`)`",
                Some("a vector is like `vec3(x, y, z)`, and an array like `[a, b]`"),
            )
        })
    }

    pub(super) fn array(&mut self) -> Parsed {
        let (mark, mut kind) = (self.mark(), Kind::Array);
        self.bracketed(|p| {
            if p.next().closes() {
                return Ok(());
            }
            let first = p.mark();
            p.expression()?;
            if p.eat(Kind::Semicolon) {
                kind = Kind::Repeat;
                return p.expression();
            }
            p.keyed_value(first)?;
            if p.eat(Kind::For) {
                kind = Kind::Comprehension;
                return p.loop_heading();
            }
            p.comma(Kind::CloseBracket)?;
            p.list(Kind::CloseBracket, |p| {
                let mark = p.mark();
                p.expression()?;
                p.keyed_value(mark)
            })
        })?;
        self.finish(mark, kind)
    }

    /// Takes `: value`, if the expression since `key` was a key.
    fn keyed_value(&mut self, key: Mark) -> Parsed {
        if !self.eat_or_respell(Kind::Colon, &[Kind::Equals, Kind::FatArrow]) {
            return Ok(());
        }
        self.expression()?;
        self.finish(key, Kind::Pair)
    }

    fn if_else(&mut self) -> Parsed {
        let mark = self.mark();
        self.bump_as(Kind::If);
        self.heading(true, Self::subject)?;
        self.block()?;
        // `else =>` starts the next row of a table.
        if self.next() == Kind::Else && !matches!(self.ahead(1), Kind::FatArrow | Kind::Arrow) {
            self.bump();
            match self.next() {
                Kind::If => self.nested(Self::if_else)?,
                Kind::OpenBrace => self.block()?,
                _ => self.expected("`{` or `if`")?,
            }
        } else if matches!(self.word(0), "elif" | "elseif" | "elsif")
            && (self.word_leads() || !self.token(0).first)
        {
            self.report.add(respell(self.span(), self.word(0), "else if"));
            self.nested(Self::if_else)?;
        }
        self.finish(mark, Kind::IfElse)
    }
}
