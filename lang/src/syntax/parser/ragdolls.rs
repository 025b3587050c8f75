//! Ragdolls, and the bodies in their blocks.

use super::members::Words;
use super::{Commas, Context, Kind, Parsed, Parser};

const LINES: &Words = &[
    ("body", Kind::Body, |p| p.ragdoll_body()),
    ("mass", Kind::Mass, |p| p.setting()),
    ("without", Kind::Without, |p| p.listed(LINE_WORDS, |p| p.setting())),
    ("overlap", Kind::Overlap, |p| p.listed(LINE_WORDS, |p| p.setting())),
    ("collide", Kind::Collide, |p| p.listed(LINE_WORDS, |p| p.setting())),
];
const LINE_WORDS: &[&str] = &["body", "mass", "without", "overlap", "collide"];

const BODY: &Words = &[
    ("mass", Kind::Mass, |p| p.setting()),
    ("radius", Kind::Radius, |p| p.setting()),
    ("from", Kind::From, |p| p.setting()),
    ("to", Kind::To, |p| p.setting()),
    ("twist", Kind::Twist, |p| p.setting()),
    ("bend", Kind::Bend, |p| p.setting()),
    ("swing", Kind::Swing, |p| p.setting()),
];

impl Parser<'_> {
    pub(super) fn ragdoll(&mut self) -> Parsed {
        self.declared()?;
        if !self.eat_word("from") {
            let help = "it is written like `ragdoll doll from body`";
            return self.expected_with("`from` and a skeleton", Some(help));
        }
        self.reference("the name of a skeleton or an asset")
    }

    pub(super) fn ragdoll_lines(&mut self) -> Parsed {
        self.braces(Kind::Entries, Commas::Between, |p| p.worded("a part of a ragdoll", LINES))
    }

    fn ragdoll_body(&mut self) -> Parsed {
        self.within(Context { before_block: true, ..self.context }, Self::setting)?;
        if self.next() != Kind::OpenBrace {
            return Ok(());
        }
        self.braces(Kind::Entries, Commas::Between, |p| p.worded("a setting of a body", BODY))
    }
}
