//! State machines, and the `over` that they share with `if` and `match`.

use super::members::Words;
use super::{Commas, Context, Kind, Parsed, Parser, Stop, is_connective};
use crate::syntax::codes;

const LINES: &Words = &[
    ("state", Kind::State, |p| p.state()),
    ("alias", Kind::Alias, |p| p.alias()),
    ("conduit", Kind::Conduit, |p| p.names(Kind::Declared, "a name")),
];

const CLAUSES: [&str; 3] = ["when", "over", "do"];
const ARROW_SLIPS: &[Kind] = &[Kind::FatArrow, Kind::Greater];
const STATE: &str = "the name of a state";

/// Whether a token shows that the word before it is a state that a transition leaves.
fn follows_source(kind: Kind) -> bool {
    matches!(kind, Kind::Arrow | Kind::Bar | Kind::Or | Kind::Comma) || ARROW_SLIPS.contains(&kind)
}

impl Parser<'_> {
    /// Whether a machine is next, and not a value called `machine`.
    pub(super) fn at_machine(&self) -> bool {
        if self.word(0) != "machine" {
            return false;
        }
        let (name, after) = (self.word(1), self.token(2));
        match self.ahead(1) {
            Kind::Ident if !is_connective(name) => true,
            Kind::Ident if after.kind == Kind::OpenBrace => {
                name != "do" || !self.context.before_block
            }
            Kind::Ident if self.word(2) == "over" && self.starts_value(self.ahead(3)) => true,
            // Its name was left out.
            Kind::OpenBrace => !self.context.before_block,
            Kind::Ident => name == "over" && !self.context.before_block,
            _ => false,
        }
    }

    pub(super) fn machine(&mut self) -> Parsed {
        self.bump_as(Kind::Keyword);
        if self.word(0) == "over" && self.ahead(1) == Kind::Number {
            return self.expected_with("a name for the machine", None);
        }
        self.name(Kind::Declared, "a name for the machine")?;
        self.heading(false, Self::optional_over)?;
        self.braces(Kind::Entries, Commas::Between, |p| p.machine_line())
    }

    fn machine_line(&mut self) -> Parsed {
        const WHAT: &str = "a part of a machine";
        let (word, after) = (self.word(0), self.token(1).kind);
        match (self.next(), self.ahead(1), self.ahead(2)) {
            (Kind::Let | Kind::Var | Kind::Keep, ..) => {
                let message = format!("`{word}` cannot stand among a machine's states");
                let help = "move it above the machine, or inside the braces of a state";
                self.error(self.here(codes::MISPLACED, message).help(help));
                self.abandon_declaration()
            }
            (Kind::Ident | Kind::Star, ..) if follows_source(after) => self.transition(),
            _ if LINES.iter().any(|line| line.0 == word) => self.worded(WHAT, LINES),
            (Kind::Ident, Kind::Equals, Kind::Ident) if self.ahead(3) == Kind::Bar => {
                self.unworded("an alias", "alias", Kind::Alias, Self::alias)
            }
            (Kind::Ident, Kind::Equals | Kind::OpenBrace, _) => {
                self.unworded("a state", "state", Kind::State, Self::state)
            }
            (Kind::Ident | Kind::Keyword, Kind::Ident, Kind::Equals | Kind::OpenBrace) => {
                self.worded(WHAT, LINES)
            }
            (Kind::Ident, ..) => self.transition(),
            _ => self.expected_with("a state or a transition", None),
        }
    }

    fn state(&mut self) -> Parsed {
        self.declared()?;
        match self.next() {
            Kind::OpenBrace => self.block(),
            Kind::Equals | Kind::Equal | Kind::Colon => self.value(),
            _ => self.rest_of_entry(|p| p.expected_with("`=` and a pose, or `{`", None)),
        }
    }

    fn alias(&mut self) -> Parsed {
        self.declared()?;
        self.equals()?;
        self.sources(false)
    }

    /// `idle | stop`. Before an arrow, a comma cannot be the end of the entry.
    fn sources(&mut self, before_arrow: bool) -> Parsed {
        loop {
            if self.peek() == Kind::Star {
                self.respell(Kind::Ident, "any");
            } else {
                self.continued_name(Kind::Ident, STATE)?;
            }
            let comma = self.peek() == Kind::Comma && (before_arrow || self.names_go_on());
            if comma || self.peek() == Kind::Or || self.at_word("or") {
                self.respell(Kind::Bar, "|");
            } else if self.next() == Kind::Bar {
                self.bump();
            } else {
                return Ok(());
            }
        }
    }

    /// Takes `->`, which may start a line.
    pub(super) fn eat_arrow(&mut self) -> bool {
        let found = self.next() == Kind::Arrow;
        if found {
            self.bump();
        }
        found || self.eat_or_respell(Kind::Arrow, ARROW_SLIPS)
    }

    fn transition(&mut self) -> Parsed {
        let mark = self.mark();
        self.node(Kind::Sources, |p| p.sources(true))?;
        if self.at_word("to") && self.ahead(1) == Kind::Ident {
            self.respell(Kind::Arrow, "->");
        } else if !self.eat_arrow() {
            let help = "a transition is written like `idle -> walk when moving`";
            return self.expected_with("`->`", Some(help));
        }
        self.continued_name(Kind::Ident, STATE)?;
        let mut seen = Vec::new();
        while let Some(word) = self.clause_word() {
            if seen.contains(&word) {
                let message = format!("this transition already has its `{word}`");
                let help = if word == "when" { "join the two with `&&`" } else { "keep only one" };
                self.error(self.here(codes::REPEATED, message).help(help));
                return Err(Stop::Mistake);
            }
            seen.push(word);
            let context = Context { before_block: true, condition: word == "when", ..self.context };
            self.within(context, |p| p.clause(word))?;
        }
        if matches!(self.peek(), Kind::Arrow | Kind::Bar) {
            let help = "a transition has one target; give each its own line";
            return self.expected_with("`when`, `over` or `do`", Some(help));
        }
        if !self.at_end_of_entry() {
            return self.expected_with("`when`, `over`, `do` or the end of the line", None);
        }
        self.finish(mark, Kind::Transition)
    }

    /// The word of the clause that is next, as it was meant.
    fn clause_word(&self) -> Option<&'static str> {
        match self.next() {
            Kind::If => Some("when"),
            Kind::OpenBrace => Some("do"),
            _ if self.starts_clause(self.at) => CLAUSES.into_iter().find(|&it| it == self.word(0)),
            _ => None,
        }
    }

    /// Whether a token is a `when`, `over` or `do` that goes on with what is before it.
    pub(super) fn starts_clause(&self, at: usize) -> bool {
        let token = self.tokens[at];
        token.kind == Kind::Ident
            && CLAUSES.contains(&token.text(self.text))
            && !(token.first && follows_source(self.tokens[at + 1].kind))
    }

    fn clause(&mut self, word: &str) -> Parsed {
        let mark = self.mark();
        match self.next() {
            _ if word == "over" => return self.optional_over(),
            Kind::If => self.respell(Kind::Keyword, "when"),
            Kind::OpenBrace => {
                let error = self.here(codes::EXPECTED, "a transition's block follows `do`");
                self.first_on_line(error.suggest(Some("do {".into())));
            }
            _ => self.bump_as(Kind::Keyword),
        }
        if word == "do" {
            return self.block();
        }
        self.expression()?;
        self.finish(mark, Kind::When)
    }

    /// Takes `over`, a time and perhaps an easing, if they are there.
    pub(super) fn optional_over(&mut self) -> Parsed {
        if self.word(0) != "over" || !self.starts_clause(self.at) {
            return Ok(());
        }
        self.node(Kind::Over, |p| {
            p.bump_as(Kind::Keyword);
            if !p.at_value() {
                return p.expected_with("a time", Some("a fade is written like `over 0.2s`"));
            }
            p.fade_time(Self::expression)
        })
    }

    /// Takes a time by some rule, then perhaps an easing, then perhaps `faster` and a mask.
    pub(super) fn fade_time(&mut self, time: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        let context = Context { condition: false, ..self.context };
        self.within(Context { before_easing: true, ..context }, time)?;
        match self.peek() {
            Kind::OpenBracket => self.nested(Self::array)?,
            Kind::Ident if !self.starts_clause(self.at) && !self.at_faster() => {
                self.qualified(Self::any_word)?
            }
            _ => {}
        }
        if !self.at_faster() {
            return Ok(());
        }
        self.node(Kind::Faster, |p| {
            p.bump_as(Kind::Keyword);
            p.within(context, Self::expression)?;
            if p.eat_word("by") { p.within(context, Self::setting) } else { Ok(()) }
        })
    }

    /// With no mask after it, `faster` is the name of an easing.
    fn at_faster(&self) -> bool {
        self.peek() == Kind::Ident
            && self.word(0) == "faster"
            && matches!(
                self.ahead(1),
                Kind::Ident | Kind::String | Kind::OpenBracket | Kind::OpenParen
            )
            && !self.starts_clause(self.at + 1)
    }

    /// Whether the `[` that is next starts a curve: an index has no space before it, and no keys.
    pub(super) fn at_easing(&self) -> bool {
        let ends = |at: usize| self.tokens[at].kind == Kind::Colon;
        self.context.before_easing
            && (self.previous().end < self.token(0).start
                || ends(self.find_from(self.at + 1, ends)))
    }
}
