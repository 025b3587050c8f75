//! Operators and their precedence.

use super::{Kind, Mark, Parsed, Parser, Stop, is_connective};
use crate::Diagnostic;
use crate::syntax::{codes, quoted, respell};

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Any,
    Pipe,
    Ternary,
    Range,
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Prefix,
    Power,
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed {
        self.nested(|p| p.tighter_than(Level::Any))
    }

    /// An expression whose operators all bind more tightly than `floor`.
    fn tighter_than(&mut self, floor: Level) -> Parsed {
        let mark = self.mark();
        let mut last = Level::Any;
        if floor < Level::Range && self.next() == Kind::DotDot {
            self.bump();
            if !self.at_value() {
                return self.expected_with("the end of the range", None);
            }
            self.tighter_than(Level::Range)?;
            self.finish(mark, Kind::Range)?;
            last = Level::Range;
        } else {
            self.prefixed()?;
        }
        let mut chained = false;
        while let Some((operator, level)) = self.operator().filter(|&(_, level)| level > floor) {
            let repeated = level == last && matches!(level, Level::Comparison | Level::Range);
            if repeated && !chained {
                self.chained(level);
            }
            (last, chained) = (level, repeated);
            let kind = self.operation(operator, level)?;
            self.finish(mark, kind)?;
            if chained {
                self.finish(mark, Kind::Error)?;
            }
        }
        Ok(())
    }

    /// The operator that is next, as it was meant.
    fn operator(&self) -> Option<(Kind, Level)> {
        use Kind::*;
        let ended = self.peek() == LineEnd;
        let operator = match self.next() {
            Ident if ended && !self.word_leads() => return None,
            Ident if self.word(0) == "and" => And,
            Ident if self.word(0) == "or" => Or,
            Ident if self.word(0) == "is" => Is,
            Bar => Or,
            Equals if self.context.condition => Equal,
            kind => kind,
        };
        let level = match operator {
            PipeInto => Level::Pipe,
            Question => Level::Ternary,
            Or if !self.context.pattern => Level::Or,
            And => Level::And,
            Plus | Star | Slash if ended && matches!(self.ahead(1), FatArrow | Arrow | Comma) => {
                return None;
            }
            Plus | PlusPlus => Level::Sum,
            Star | Slash | Percent => Level::Product,
            // Any other operator that starts a line may start a new entry.
            _ if ended => return None,
            DotDot | DotDotEquals => Level::Range,
            Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual | Is => Level::Comparison,
            Minus => Level::Sum,
            Power => Level::Power,
            _ => return None,
        };
        Some((operator, level))
    }

    /// Takes an operator and its right side, and tells what node they make.
    fn operation(&mut self, operator: Kind, level: Level) -> Result<Kind, Stop> {
        match operator {
            Kind::Question => return self.ternary().map(|()| Kind::Ternary),
            Kind::Is => return self.state_test().map(|()| Kind::Is),
            Kind::PlusPlus => {
                self.no_such(self.span(), "`++`", "write `count += 1`");
                return Err(Stop::Mistake);
            }
            Kind::Percent | Kind::Power => self.function_as_operator()?,
            Kind::DotDotEquals => {
                let help =
                    "write `..`: a range of numbers stops before its end, and a chain includes it";
                self.no_such(self.span(), "`..=`", help);
            }
            _ if operator != self.next() => {
                self.error(respell(self.span(), self.word(0), operator.spelling()));
            }
            Kind::PipeInto => {}
            _ => self.check_line_start(),
        }
        self.bump_as(operator);
        if level != Level::Range || self.at_value() {
            self.tighter_than(level)?;
        }
        Ok(match level {
            Level::Pipe => Kind::Pipe,
            Level::Range => Kind::Range,
            _ => Kind::Binary,
        })
    }

    /// Reports the next token if it starts a line, though it goes on from the line above.
    pub(super) fn check_line_start(&mut self) {
        if self.peek() == Kind::LineEnd {
            let message = format!("a line cannot start with `{}`", self.word(0));
            let help = "move it to the end of the line above, or put both lines in parentheses";
            self.error(self.here(codes::LEADING_OPERATOR, message).help(help));
        }
    }

    fn state_test(&mut self) -> Parsed {
        self.bump_as(Kind::Keyword);
        let denied = self.word(0) == "not" && self.ahead(1) == Kind::Ident;
        if denied && !is_connective(self.word(1)) {
            self.no_such(self.span(), "`is not`", "write `!(machine is state)`");
            return Err(Stop::Mistake);
        }
        if self.peek().is_literal() {
            let help = "`is` tests the state of a machine; values are compared with `==`";
            return self.expected_with("the name of a state", Some(help));
        }
        self.name(Kind::Ident, "the name of a state")
    }

    fn function_as_operator(&mut self) -> Parsed {
        let help = match self.next() {
            Kind::Percent => "write `mod(a, b)` for a remainder",
            _ => "write `pow(a, b)` for a power",
        };
        self.no_such(self.span(), &format!("`{}` operator", self.word(0)), help);
        if self.starts_value(self.token(1).kind) { Ok(()) } else { Err(Stop::Mistake) }
    }

    fn ternary(&mut self) -> Parsed {
        self.no_such(self.span(), "`? :` operator", "write `if condition { a } else { b }`");
        if !self.starts_value(self.ahead(1)) {
            return Err(Stop::Mistake);
        }
        self.bump();
        self.nested(|p| p.tighter_than(Level::Pipe))?;
        if self.next() != Kind::Colon {
            return Err(Stop::Mistake);
        }
        self.bump();
        self.nested(|p| p.tighter_than(Level::Pipe))
    }

    fn chained(&mut self, level: Level) {
        self.first_on_line(match level {
            Level::Range => self.here(codes::CHAINED, "a range has only two ends"),
            _ => self
                .here(codes::CHAINED, "comparisons cannot be chained")
                .help("join two with `&&`, as in `a < b && b < c`"),
        });
    }

    fn prefixed(&mut self) -> Parsed {
        let mark = self.mark();
        let mut floor = Level::Prefix;
        if matches!(self.next(), Kind::Minus | Kind::Bang) {
            self.bump();
        } else if self.at_not() {
            self.respell(Kind::Bang, "!");
            // As in Python, `not a == b` denies the comparison.
            floor = Level::And;
        } else {
            return self.postfixed(mark);
        }
        self.nested(|p| p.tighter_than(floor))?;
        self.finish(mark, Kind::Unary)
    }

    fn at_not(&mut self) -> bool {
        self.next() == Kind::Ident
            && self.word(0) == "not"
            && (self.word_leads() || self.ahead(1) == Kind::OpenParen && !self.declares("not"))
    }

    fn postfixed(&mut self, mark: Mark) -> Parsed {
        self.operand()?;
        loop {
            let kind = match self.peek() {
                Kind::OpenParen => self.arguments()?,
                Kind::OpenBracket if self.at_easing() => return Ok(()),
                Kind::OpenBracket => self.bracketed(Self::expression).map(|()| Kind::Index)?,
                _ if self.next() == Kind::Dot && self.ahead(2) != Kind::FatArrow => self.field()?,
                Kind::Dot => self.field()?,
                _ => return Ok(()),
            };
            self.finish(mark, kind)?;
        }
    }

    fn field(&mut self) -> Result<Kind, Stop> {
        self.check_line_start();
        self.bump();
        match self.next() {
            Kind::Ident | Kind::String => self.bump(),
            _ => self.expected_name("a name after the dot")?,
        }
        Ok(Kind::Field)
    }

    fn arguments(&mut self) -> Result<Kind, Stop> {
        let (mut kind, mut named) = (Kind::Call, None);
        let argument = |p: &mut Self| {
            let (mark, first) = (p.mark(), p.at);
            let is_word = p.next() == Kind::Ident || p.next().is_reserved();
            if is_word && matches!(p.ahead(1), Kind::Colon | Kind::Equals) {
                named = Some(p.word(0));
                p.name(Kind::Ident, "a name")?;
                p.eat_or_respell(Kind::Colon, &[Kind::Equals]);
                p.expression()?;
                return p.finish(mark, Kind::Pair);
            }
            p.expression()?;
            let whole = p.next().closes() || p.next() == Kind::Comma;
            if let (Some(name), Kind::Call, true) = (named, kind, whole) {
                let message = format!("this argument needs a name, as it follows {}", quoted(name));
                let error = Diagnostic::new(codes::ARGUMENT_ORDER, p.span_since(first), message);
                p.error(error.help("arguments go by position first, then by name"));
                kind = Kind::Error;
            }
            Ok(())
        };
        self.bracketed(|p| p.list(Kind::CloseParen, argument))?;
        Ok(kind)
    }

    /// Whether a value that may be left out is there.
    pub(super) fn at_value(&self) -> bool {
        self.starts_value(self.peek())
    }

    pub(super) fn starts_value(&self, kind: Kind) -> bool {
        use Kind::*;
        match kind {
            Ident | OpenParen | OpenBracket | Minus | Bang | If | Match | Return | Break => true,
            OpenBrace => !self.context.before_block,
            _ => kind.is_literal(),
        }
    }
}
