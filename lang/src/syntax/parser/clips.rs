//! Clips and their options, the events and windows that they carry, and montages.

use super::assets::{COMPRESS, FULL_RATE, HALF_RATE, SAMPLE_RATE};
use super::members::Words;
use super::{Commas, Context, Kind, Parsed, Parser};

const OPTIONS: &Words = &[
    ("once", Kind::Once, |_| Ok(())),
    ("rate", Kind::Rate, |p| p.setting()),
    ("reverse", Kind::Reverse, |_| Ok(())),
    ("additive", Kind::Additive, |p| p.additive()),
    ("curve", Kind::Curve, |p| p.reference("a name").and_then(|()| p.value())),
    ("root_motion", Kind::RootMotion, |_| Ok(())),
    ("in_place", Kind::InPlace, |_| Ok(())),
    ("distance", Kind::Distance, |p| p.setting()),
    ("marker", Kind::Markers, |p| p.markers()),
    ("markers", Kind::MarkersFrom, |p| p.markers_from()),
    ("at", Kind::At, |p| p.timed_event()),
    ("during", Kind::During, |p| p.timed_window()),
    ("planted", Kind::Planted, |p| p.planted()),
    COMPRESS,
    SAMPLE_RATE,
    HALF_RATE,
    FULL_RATE,
];

const EVENT_OPTIONS: &Words = &[("min_weight", Kind::MinWeight, |p| p.setting())];

const MONTAGE_LINES: &Words = &[
    ("section", Kind::Section, |p| p.section()),
    ("track", Kind::Track, |p| p.track()),
    ("fade", Kind::Fade, |p| p.fades()),
    ("role", Kind::Role, |p| p.role()),
    ("contact", Kind::Contact, |p| p.contact()),
    ("align", Kind::Align, |p| p.align()),
    ("loop", Kind::Loop, |_| Ok(())),
    ("rate", Kind::Rate, |p| p.setting()),
];

impl Parser<'_> {
    pub(super) fn clip(&mut self) -> Parsed {
        self.declared()?;
        self.equals()?;
        self.expression()
    }

    pub(super) fn clip_options(&mut self) -> Parsed {
        self.braces(Kind::Entries, Commas::Between, |p| p.worded("a clip option", OPTIONS))
    }

    /// The value after a word such as `rate`, which starts on that word's line.
    pub(super) fn setting(&mut self) -> Parsed {
        if matches!(self.peek(), Kind::Equals | Kind::Colon) {
            let word = self.previous().text(self.text);
            return self.expected_with("a value", Some(&format!("it follows `{word}` directly")));
        }
        if self.at_end_of_entry() { self.expected_with("a value", None) } else { self.expression() }
    }

    fn additive(&mut self) -> Parsed {
        for word in ["from", "at"] {
            if !self.eat_word(word) {
                break;
            }
            self.setting()?;
        }
        if self.eat(Kind::In) && !self.eat_word("model") {
            return self.expected_with("`model`", Some("without `in model`, it is in local space"));
        }
        Ok(())
    }

    /// Takes a comma that goes on with this option, and does not start another.
    fn option_goes_on(&mut self) -> bool {
        let word = self.word(1);
        let option = word == "fps" || OPTIONS.iter().any(|&(option, ..)| option == word);
        let marker = word != "marker"
            && self.word(2) == "at"
            && !self.token(2).first
            && self.starts_value(self.ahead(3));
        (marker || !option && !self.token(1).kind.closes()) && self.eat(Kind::Comma)
    }

    fn markers(&mut self) -> Parsed {
        loop {
            self.node(Kind::Marker, |p| {
                p.continued_name(Kind::Ident, "the name of a marker")?;
                if p.eat_word("at") {
                    return p.setting();
                }
                p.expected_with("`at` and a time", Some("a marker is like `marker left at 0f`"))
            })?;
            if !self.option_goes_on() {
                return Ok(());
            }
        }
    }

    fn markers_from(&mut self) -> Parsed {
        if !self.eat_word("from") {
            let help = "write `markers from \"foot_l\", \"foot_r\"`, or `marker left at 0f`";
            return self.expected_with("`from` and bones", Some(help));
        }
        self.setting()?;
        while self.option_goes_on() {
            self.expression()?;
        }
        Ok(())
    }

    fn timed_event(&mut self) -> Parsed {
        self.time_and_colon("an event is placed like `at 12f: Footstep`")?;
        self.setting()
    }

    fn timed_window(&mut self) -> Parsed {
        self.time_and_colon("a window is placed like `during 0f..9f: Invincible`")?;
        self.setting()?;
        if self.eat_word("by") { self.setting() } else { Ok(()) }
    }

    fn planted(&mut self) -> Parsed {
        self.time_and_colon("a foot's contacts are written like `planted \"foot_l\": [0f..20f]`")?;
        self.setting()
    }

    fn time_and_colon(&mut self, help: &str) -> Parsed {
        self.setting()?;
        if self.eat_or_respell(Kind::Colon, &[Kind::Equals, Kind::Arrow, Kind::FatArrow]) {
            return Ok(());
        }
        self.expected_with("`:`", Some(help))
    }

    pub(super) fn event(&mut self) -> Parsed {
        self.declared()?;
        if self.peek() == Kind::Comma {
            self.no_such(self.span(), "way to declare several events at once", "give each a line");
            self.bump();
            return self.abandon_names();
        }
        if self.peek() == Kind::OpenParen { self.params() } else { Ok(()) }
    }

    pub(super) fn event_options(&mut self) -> Parsed {
        self.braces(Kind::Entries, Commas::Between, |p| p.worded("an event option", EVENT_OPTIONS))
    }

    pub(super) fn windows(&mut self) -> Parsed {
        loop {
            self.names(Kind::Declared, "a name")?;
            if self.peek() != Kind::OpenParen {
                return Ok(());
            }
            self.params()?;
            if !self.eat(Kind::Comma) {
                return Ok(());
            }
        }
    }

    pub(super) fn slots(&mut self) -> Parsed {
        self.names(Kind::Declared, "a name")?;
        if self.eat(Kind::In) { self.name(Kind::Ident, "the name of a group") } else { Ok(()) }
    }

    pub(super) fn montage(&mut self) -> Parsed {
        self.declared()?;
        if self.at_word("on") {
            self.respell(Kind::In, "in");
        } else if !self.eat(Kind::In) {
            return self.expected_with("`in` and a slot", None);
        }
        self.reference("the name of a slot")
    }

    pub(super) fn montage_lines(&mut self) -> Parsed {
        self.braces(Kind::Entries, Commas::Between, |p| {
            let assigned = p.next() == Kind::Ident && p.ahead(1) == Kind::Equals;
            if assigned && MONTAGE_LINES.iter().all(|it| it.0 != p.word(0)) {
                return p.unworded("a section", "section", Kind::Section, |p| p.section());
            }
            p.worded("a part of a montage", MONTAGE_LINES)
        })
    }

    fn fades(&mut self) -> Parsed {
        loop {
            let kind = match self.word(0) {
                "in" => Kind::FadeIn,
                "out" => Kind::FadeOut,
                _ => {
                    let help = "fades are written like `fade in 0.1s, out 0.2s`";
                    return self.expected_with("`in` or `out`", Some(help));
                }
            };
            self.node(kind, |p| {
                p.bump_as(Kind::Keyword);
                p.fade_time(Self::setting)
            })?;
            if !matches!(self.word(1), "in" | "out") || !self.eat(Kind::Comma) {
                return Ok(());
            }
        }
    }

    /// `= "Slash" { ... }`
    pub(super) fn montage_clip(&mut self) -> Parsed {
        self.equals()?;
        self.within(Context { before_block: true, ..self.context }, Self::expression)?;
        if self.next() == Kind::OpenBrace || self.at_unopened_block() {
            self.clip_options()?;
        }
        Ok(())
    }

    fn track(&mut self) -> Parsed {
        self.reference("the name of a slot")?;
        self.rest_of_entry(Self::montage_clip)
    }

    fn section(&mut self) -> Parsed {
        self.declared()?;
        self.rest_of_entry(|p| {
            p.montage_clip()?;
            if !p.eat_arrow() {
                return Ok(());
            }
            p.name(Kind::Ident, "the name of a section, or `stop`")
        })
    }
}
