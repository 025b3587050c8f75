//! Interfaces, layers and contracts.

use super::declarations::{BLOCK, Body};
use super::members::Words;
use super::{Commas, Kind, Parsed, Parser, Rule};
use crate::syntax::codes;

const NAMES: Rule = |p| p.names(Kind::Ident, "a name");

const DEMANDS: &Words = &[
    ("slot", Kind::Demand, NAMES),
    ("machine", Kind::Demand, NAMES),
    ("input", Kind::Demand, NAMES),
    ("output", Kind::Demand, NAMES),
    ("bone", Kind::Demand, NAMES),
    ("chain", Kind::Demand, NAMES),
    ("mask", Kind::Demand, NAMES),
    ("socket", Kind::Demand, NAMES),
    ("flipbook", Kind::Demand, |_| Ok(())),
];

impl Parser<'_> {
    pub(super) fn demands(&mut self) -> Parsed {
        self.braces(Kind::Entries, Commas::Between, |p| p.worded("a part of a contract", DEMANDS))
    }

    /// Takes `: Biped, Armed`, if it is there.
    pub(super) fn contracts(&mut self) -> Parsed {
        if !self.eat(Kind::Colon) {
            return Ok(());
        }
        self.node(Kind::Contracts, |p| p.references("the name of a contract"))
    }

    pub(super) fn layers(&mut self) -> Parsed {
        self.declared()?;
        if self.at_word("implements") {
            self.respell(Kind::Colon, ":");
        } else if !self.eat(Kind::Colon) && !self.eat_word("extends") {
            let help = "write `layers Gun: Weapon` for an interface, or `layers Rifle extends Gun`";
            return self.expected_with("`:` or `extends`", Some(help));
        }
        self.reference("a name")
    }

    pub(super) fn interface_members(&mut self) -> Parsed {
        self.braces(Kind::Entries, Commas::Between, |p| p.layer_member(&Body::Optional(BLOCK)))
    }

    pub(super) fn layer_members(&mut self) -> Parsed {
        self.braces(Kind::Entries, Commas::Between, |p| p.layer_member(&Body::Required(BLOCK)))
    }

    fn layer_member(&mut self, body: &Body) -> Parsed {
        let (mark, first) = (self.mark(), self.at);
        match (self.next(), self.word(0)) {
            (Kind::Let, _) => self.bump(),
            (Kind::Var | Kind::Keep, word) => {
                let error = self.here(codes::MISPLACED, format!("`{word}` cannot stand here"));
                let help = "a value that changes belongs inside a node";
                self.error(error.suggest(Some("let".into())).help(help));
                self.bump_as(Kind::Let);
            }
            (Kind::Ident, _) if self.ahead(1) == Kind::Equals => {
                return self.node(Kind::Param, |p| p.named_value(Kind::Declared));
            }
            (Kind::Ident, _) if self.ahead(1) == Kind::Colon => {
                return self.unworded("a new value", "let", Kind::Binding, Self::datum);
            }
            (_, word @ ("node" | "fn")) => {
                self.bump_as(Kind::Keyword);
                self.heading_and_body(first, |p| p.signature(), body)?;
                return self.finish(mark, if word == "fn" { Kind::Fn } else { Kind::Node });
            }
            (Kind::Ident, _) if self.ahead(1) == Kind::OpenParen => {
                let _ = self.expected_with("`node` or `fn`", None);
                return self.abandon_names();
            }
            (Kind::Ident | Kind::Keyword, _) => {
                self.unknown_word("a kind of member", &["let", "node", "fn"]);
                return self.abandon_declaration();
            }
            _ => return self.expected_with("`let`, `node` or `fn`", None),
        }
        self.datum()?;
        self.finish(mark, Kind::Binding)
    }

    /// A name, with a type, a value or both.
    fn datum(&mut self) -> Parsed {
        self.declared()?;
        self.rest_of_entry(|p| {
            if p.eat(Kind::Colon) {
                p.ty()?;
                if p.at_end_of_entry() {
                    return Ok(());
                }
            } else if p.at_end_of_entry() {
                return p.expected_with("`:` and a type, or `=` and a value", None);
            }
            p.equals()?;
            p.expression()
        })
    }
}
