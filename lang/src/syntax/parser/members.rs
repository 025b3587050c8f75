//! The parts of declarations: members, variants, parameters, types and rows.

use super::{Commas, Context, Kind, Parsed, Parser, Rule};
use crate::Diagnostic;
use crate::ast::Pick;
use crate::syntax::{codes, quoted};

/// Entries that start with a word: the word, the node, and the rule for the rest.
pub(super) type Words = [(&'static str, Kind, Rule)];

const NAMED_VALUE: Rule = |p| p.named_value(Kind::Declared);

const MEMBERS: &Words = &[
    ("bone", Kind::Bone, NAMED_VALUE),
    ("chain", Kind::Chain, NAMED_VALUE),
    ("mask", Kind::Mask, NAMED_VALUE),
    ("socket", Kind::Socket, NAMED_VALUE),
    ("virtual", Kind::Virtual, |p| p.virtual_bone()),
    ("lod", Kind::Lod, |p| p.dropped_bones()),
];

impl Parser<'_> {
    pub(super) fn members(&mut self) -> Parsed {
        self.braces(Kind::Entries, Commas::Between, |p| p.worded("a member of a skeleton", MEMBERS))
    }

    fn virtual_bone(&mut self) -> Parsed {
        self.declared()?;
        self.equals()?;
        self.expression()?;
        if !self.eat(Kind::In) {
            let help = "it records one bone in another's space: `\"hand_l\" in \"hand_r\"`";
            return self.expected_with("`in` and a bone", Some(help));
        }
        self.expression()
    }

    fn dropped_bones(&mut self) -> Parsed {
        if self.eat(Kind::Number) && self.eat_word("drops") {
            return self.setting();
        }
        let help = "it is written like `lod 1 drops [\"index_01_l\".., \"index_01_r\"..]`";
        self.expected_with("a level, `drops` and a mask", Some(help))
    }

    pub(super) fn worded(&mut self, what: &str, words: &Words) -> Parsed {
        let Some(&(_, kind, rest)) = words.iter().find(|(word, ..)| *word == self.word(0)) else {
            if !matches!(self.next(), Kind::Ident | Kind::Keyword) {
                return self.expected_with(what, None);
            }
            self.unknown_word(what, &words.iter().map(|&(word, ..)| word).collect::<Vec<_>>());
            return match self.ahead(1) {
                Kind::Equals => self.abandon_names(),
                _ => self.abandon_declaration(),
            };
        };
        self.node(kind, |p| {
            p.bump_as(Kind::Keyword);
            rest(p)
        })
    }

    /// Reports an entry whose word was left out, and reads it as if the word were there.
    pub(super) fn unworded(
        &mut self,
        what: &str,
        word: &str,
        kind: Kind,
        rest: fn(&mut Self) -> Parsed,
    ) -> Parsed {
        let error = self.here(codes::EXPECTED, format!("{what} is declared with `{word}`"));
        self.error(error.suggest(Some(format!("{word} {}", self.word(0)))));
        self.node(kind, rest)
    }

    pub(super) fn named_value(&mut self, name: Kind) -> Parsed {
        self.name(name, "a name")?;
        self.value()
    }

    /// `= value`, to the end of the entry. The name before it outlives a mistake in it.
    pub(super) fn value(&mut self) -> Parsed {
        self.rest_of_entry(|p| p.equals().and_then(|()| p.expression()))
    }

    pub(super) fn variants(&mut self) -> Parsed {
        self.braces(Kind::Entries, Commas::BetweenNames, |p| {
            p.name(Kind::Declared, "the name of a variant")?;
            while p.peek() == Kind::Ident {
                let error = p.here(codes::EXPECTED, "expected `,` between variants");
                p.error(error.help("put a comma or a new line before this one"));
                p.bump_as(Kind::Declared);
            }
            if p.at_end_of_entry() {
                return Ok(());
            }
            p.expected_with("`,` or `}`", Some("a variant is only a name"))
        })
    }

    pub(super) fn fields(&mut self) -> Parsed {
        self.braces(Kind::Entries, Commas::Between, |p| p.param())
    }

    pub(super) fn param(&mut self) -> Parsed {
        let (mark, name) = (self.mark(), self.token(0));
        self.name(Kind::Ident, "a name")?;
        let typed = self.eat(Kind::Colon);
        if typed {
            self.ty()?;
        }
        if self.eat(Kind::Equals) {
            self.expression()?;
        } else if !typed {
            if !self.at_end_of_entry() && self.peek() != Kind::Comma {
                let help = "the name comes first, then its type: `speed: float`";
                return self.expected_with("`:` and a type", Some(help));
            }
            let message = format!("{} needs a type or a default", quoted(name.text(self.text)));
            let error = Diagnostic::new(codes::UNTYPED, self.span_of(name), message);
            self.error(
                error.help("follow it with a type like `: float`, or a default like `= 0.0`"),
            );
        }
        self.finish(mark, Kind::Param)
    }

    pub(super) fn ty(&mut self) -> Parsed {
        self.nested(|p| {
            let (mark, mut kind) = (p.mark(), Kind::ArrayType);
            match p.next() {
                Kind::OpenBracket => p.bracketed(|p| {
                    p.ty()?;
                    if p.eat(Kind::Colon) {
                        kind = Kind::KeyedType;
                        p.ty()?;
                    } else if p.eat_or_respell(Kind::Semicolon, &[Kind::Comma]) {
                        p.expression()?;
                    }
                    Ok(())
                })?,
                Kind::Ident if p.peek() == Kind::Ident || p.ahead(1) != Kind::Colon => {
                    kind = Kind::NamedType;
                    p.qualified(Self::any_word)?;
                    p.type_argument()?;
                }
                _ => p.expected_with("a type", None)?,
            }
            p.finish(mark, kind)
        })
    }

    fn type_argument(&mut self) -> Parsed {
        if self.peek() == Kind::OpenBracket {
            return self
                .expected_with("the type to end", Some("an array's type is like `[float; 3]`"));
        }
        if !self.eat(Kind::Less) {
            return Ok(());
        }
        self.ty()?;
        if self.peek() != Kind::GreaterEqual {
            return self.expect(Kind::Greater, "`>`");
        }
        // In `trigger<Hit>= x`, it is two tokens.
        self.take_trivia();
        self.take(Kind::Greater, self.taken + 1);
        self.tokens[self.at].start = self.taken;
        self.tokens[self.at].kind = Kind::Equals;
        Ok(())
    }

    pub(super) fn rows(&mut self) -> Parsed {
        self.braces(Kind::Entries, Commas::Between, |p| p.chooser_line(Pick::First))
    }

    pub(super) fn random_rows(&mut self) -> Parsed {
        const PICK: Pick = Pick::Random { no_repeat: false };
        self.braces(Kind::Entries, Commas::Between, |p| p.chooser_line(PICK))
    }

    pub(super) fn best_rows(&mut self) -> Parsed {
        self.braces(Kind::Entries, Commas::Between, |p| p.chooser_line(Pick::Best))
    }

    pub(super) fn arms(&mut self) -> Parsed {
        self.braces(Kind::Entries, Commas::Between, |p| {
            p.node(Kind::Row, |p| {
                p.cells(false)?;
                if p.at_emit() { p.emit() } else { p.expression() }
            })
        })
    }

    fn chooser_line(&mut self, pick: Pick) -> Parsed {
        if self.at_word("no_repeat") && self.alone() {
            if !matches!(pick, Pick::Random { .. }) {
                self.wrong_chooser("random");
            }
            return self.node(Kind::NoRepeat, |p| {
                p.bump_as(Kind::Keyword);
                Ok(())
            });
        }
        self.node(Kind::Row, |p| {
            p.cells(true)?;
            p.expression()?;
            if p.at_word("weight") || p.at_word("score") {
                p.node(Kind::Rank, |p| p.rank(pick))?;
            }
            Ok(())
        })
    }

    fn rank(&mut self, pick: Pick) -> Parsed {
        match (pick, self.word(0)) {
            (Pick::Random { .. }, "score") => self.respell(Kind::Keyword, "weight"),
            (Pick::Best, "weight") => self.respell(Kind::Keyword, "score"),
            (_, word) => {
                if pick == Pick::First {
                    self.wrong_chooser(if word == "weight" { "random" } else { "best" });
                }
                self.bump_as(Kind::Keyword);
            }
        }
        self.setting()
    }

    /// Reports a word that needs another kind of chooser. One change mends every row, so only the
    /// first is reported.
    fn wrong_chooser(&mut self, kind: &str) {
        if !std::mem::replace(&mut self.context.wrong_chooser, true) {
            let message = format!("`{}` belongs in a `{kind} chooser`", self.word(0));
            let help = format!("remove it, or start the declaration with `{kind} chooser`");
            self.error(self.here(codes::MISPLACED, message).help(help));
        }
    }

    /// A row as far as its `=>`.
    fn cells(&mut self, columns: bool) -> Parsed {
        if !self.eat(Kind::Else) {
            self.pattern(columns)?;
            while self.eat(Kind::Comma) && self.peek() != Kind::FatArrow {
                self.pattern(columns)?;
            }
        }
        if !self.eat_or_respell(Kind::FatArrow, &[Kind::Arrow, Kind::Colon, Kind::Equals]) {
            return self.expected_with("`=>`", None);
        }
        Ok(())
    }

    fn pattern(&mut self, columns: bool) -> Parsed {
        let mark = self.mark();
        loop {
            if matches!(
                self.next(),
                Kind::Less | Kind::LessEqual | Kind::Greater | Kind::GreaterEqual
            ) {
                let help = "use a range: `..5` is below 5, and `5..` is 5 or more";
                return self.expected_with("a value or a range", Some(help));
            }
            self.within(Context { pattern: true, ..self.context }, Self::expression)?;
            let comma = !columns && self.peek() == Kind::Comma;
            if comma || self.at_word("or") {
                self.respell(Kind::Bar, "|");
            } else if !self.eat_or_respell(Kind::Bar, &[Kind::Or]) {
                return self.finish(mark, Kind::Pattern);
            }
        }
    }
}
