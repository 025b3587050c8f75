//! Retargets, databases and assemblies.

use super::members::Words;
use super::{Commas, Kind, Parsed, Parser, Rule};

const RETARGET: &Words = &[
    ("translation", Kind::Translation, |p| p.listed(RETARGET_WORDS, |p| p.translation())),
    ("rest", Kind::Rest, |p| {
        p.setting().and_then(|()| if p.eat_word("at") { p.setting() } else { Ok(()) })
    }),
    ("at", Kind::AtTime, |p| p.retarget_time()),
    ("no_ik", Kind::NoIk, |_| Ok(())),
    ("offset", Kind::BoneOffsets, |p| p.listed(RETARGET_WORDS, |p| p.bone_offset())),
];
const RETARGET_WORDS: &[&str] = &["translation", "rest", "at", "no_ik", "offset"];

const DATABASE: &Words = &[
    ("bones", Kind::Bones, |p| p.listed(DATABASE_WORDS, |p| p.setting())),
    ("history", Kind::History, |p| p.setting()),
    ("trajectory", Kind::Trajectory, |p| p.setting()),
    ("cost", Kind::Costs, |p| p.listed(DATABASE_WORDS, |p| p.cost())),
    ("mirror", Kind::Mirror, |_| Ok(())),
];
const DATABASE_WORDS: &[&str] = &["bones", "history", "trajectory", "cost", "mirror"];

const PIECES: &Words = &[
    ("part", Kind::Parts, |p| p.references("the name of a graph")),
    ("prop", Kind::Prop, |p| p.prop()),
];

impl Parser<'_> {
    /// Takes items with commas between them, until one of the `words` that start an entry.
    pub(super) fn listed(&mut self, words: &[&str], item: Rule) -> Parsed {
        loop {
            item(self)?;
            let starts_entry = words.contains(&self.word(1)) && self.token(2).kind != Kind::Colon;
            if starts_entry
                || self.word(1) == "fps"
                || self.token(1).kind.closes()
                || !self.eat(Kind::Comma)
            {
                return Ok(());
            }
            // The list may go on on the next line.
            self.context.entry = self.at;
        }
    }

    pub(super) fn retarget(&mut self) -> Parsed {
        self.reference("a skeleton or an asset")?;
        if self.at_word("to") {
            self.respell(Kind::Arrow, "->");
        } else if !self.eat_arrow() {
            return self.expected_with("`->` and the skeleton to play on", None);
        }
        self.reference("a skeleton or an asset")
    }

    pub(super) fn retarget_options(&mut self) -> Parsed {
        self.braces(Kind::Entries, Commas::Between, |p| p.worded("a retarget option", RETARGET))
    }

    fn translation(&mut self) -> Parsed {
        self.node(Kind::Pair, |p| {
            if p.ahead(1) == Kind::Colon && (p.eat(Kind::String) || p.eat(Kind::Ident)) {
                p.bump();
            }
            if p.eat(Kind::Ident) {
                return Ok(());
            }
            let help = "it is written like `translation orient_and_scale, \"root\": animation`";
            p.expected_with("a mode", Some(help))
        })
    }

    fn bone_offset(&mut self) -> Parsed {
        self.node(Kind::Pair, |p| {
            let help = Some("it is written like `offset \"head\": euler(pitch: 5deg)`");
            if !p.eat(Kind::String) && !p.eat(Kind::Ident) {
                return p.expected_with("a bone", help);
            }
            if p.eat_or_respell(Kind::Colon, &[Kind::Equals]) {
                p.setting()
            } else {
                p.expected_with("`:`", help)
            }
        })
    }

    fn retarget_time(&mut self) -> Parsed {
        if self.eat_word("load") || self.eat_word("run_time") {
            Ok(())
        } else {
            self.expected_with("`load` or `run_time`", None)
        }
    }

    pub(super) fn database(&mut self) -> Parsed {
        self.declared()?;
        if !self.eat_word("from") {
            return self.expected_with("`from` and clips", None);
        }
        self.listed(&[], |p| p.setting())
    }

    pub(super) fn database_options(&mut self) -> Parsed {
        self.braces(Kind::Entries, Commas::Between, |p| p.worded("a database option", DATABASE))
    }

    fn cost(&mut self) -> Parsed {
        self.node(Kind::Pair, |p| {
            p.name(Kind::Ident, "the name of a cost")?;
            if p.eat_or_respell(Kind::Colon, &[Kind::Equals]) {
                return p.setting();
            }
            p.expected_with("`:`", Some("costs are written like `cost stance: 1.25, facing: 1`"))
        })
    }

    pub(super) fn graph_on(&mut self) -> Parsed {
        self.named_graph()?;
        if !self.eat_word("on") {
            return self.expected_with(
                "`on` and a skeleton",
                Some("it is written like `graph big_hero = hero on large`"),
            );
        }
        self.reference("the name of a skeleton or an asset")
    }

    /// `name = graph`
    pub(super) fn named_graph(&mut self) -> Parsed {
        self.declared()?;
        self.equals()?;
        self.reference("the name of a graph")
    }

    pub(super) fn pieces(&mut self) -> Parsed {
        self.braces(Kind::Entries, Commas::Between, |p| p.worded("a piece of an assembly", PIECES))
    }

    fn prop(&mut self) -> Parsed {
        self.reference("the name of a graph")?;
        if !self.eat_word("at") {
            return self.expected_with(
                "`at` and a socket",
                Some("it is written like `prop sword at grip`"),
            );
        }
        self.name(Kind::Ident, "the name of a socket")?;
        if self.eat_word("by") { self.name(Kind::Ident, "the name of a socket") } else { Ok(()) }
    }
}
