//! The lines of a montage that make it an interaction.

use super::members::Words;
use super::{Kind, Parsed, Parser};

const PLACEMENT: &Words = &[
    ("at", Kind::At, |p| p.setting()),
    ("facing", Kind::Facing, |p| p.setting()),
    ("share", Kind::Share, |p| p.setting()),
];

impl Parser<'_> {
    /// `victim = "TakenDown" at vec3(0, 0, 1) facing 180deg share 30%`
    pub(super) fn role(&mut self) -> Parsed {
        self.declared()?;
        self.rest_of_entry(|p| {
            if p.peek() == Kind::Equals {
                p.montage_clip()?;
            }
            while !p.at_end_of_entry() {
                p.worded("a setting of a role", PLACEMENT)?;
            }
            Ok(())
        })
    }

    /// `attacker."hand_r" on victim.belt during 10f..30f`
    pub(super) fn contact(&mut self) -> Parsed {
        let help =
            "it is written like `contact attacker.\"hand_r\" on victim.belt during 10f..30f`";
        self.setting()?;
        for word in ["on", "during"] {
            if !self.eat_word(word) {
                return self.expected_with(&format!("`{word}`"), Some(help));
            }
            self.setting()?;
        }
        Ok(())
    }

    pub(super) fn align(&mut self) -> Parsed {
        if self.eat_word("by") {
            return self.setting();
        }
        self.expected_with("`by` and a time", Some("it is written like `align by 12f`"))
    }
}
