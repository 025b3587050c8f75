//! The lines of a `crowd`.

use super::members::Words;
use super::{Commas, Kind, Parsed, Parser};

const LINES: &Words = &[
    ("state", Kind::State, |p| p.shared_state()),
    ("blends", Kind::Blends, |p| p.blends()),
    ("pick", Kind::Pick, |p| p.setting()),
];

const STATE_OPTIONS: &Words = &[
    ("offsets", Kind::Offsets, |p| p.setting()),
    ("on_demand", Kind::OnDemand, |p| p.on_demand()),
];

impl Parser<'_> {
    pub(super) fn crowd_lines(&mut self) -> Parsed {
        self.braces(Kind::Entries, Commas::Between, |p| p.worded("a line of a crowd", LINES))
    }

    fn shared_state(&mut self) -> Parsed {
        self.declared()?;
        self.equals()?;
        self.expression()?;
        if self.peek() == Kind::Ident && !self.at_word("then") {
            self.worded("an option of a state", STATE_OPTIONS)?;
        }
        if self.at_word("then") {
            return self.expected_with(
                "`on_demand` and a count",
                Some("only a state that plays once can go on to another"),
            );
        }
        if STATE_OPTIONS.iter().any(|option| self.at_word(option.0)) {
            let help = "a state loops at `offsets`, or plays once `on_demand`, but not both";
            return self.expected_with("the end of the line", Some(help));
        }
        Ok(())
    }

    fn on_demand(&mut self) -> Parsed {
        if self.at_word("then") || self.at_end_of_entry() {
            return self.expected_with(
                "a count",
                Some("it says how many can play at once, as in `on_demand 8`"),
            );
        }
        self.setting()?;
        if self.eat_word("then") { self.name(Kind::Ident, "the name of a state") } else { Ok(()) }
    }

    fn blends(&mut self) -> Parsed {
        self.setting()?;
        if self.eat_word("over") {
            return self.setting();
        }
        self.expected_with("`over` and a time", Some("it is written like `blends 16 over 0.2s`"))
    }
}
