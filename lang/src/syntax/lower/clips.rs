//! Lowers clips, events and montages.

use super::{Kind, Lowering, Part};
use crate::ast::*;
use crate::syntax::codes;
use crate::{Diagnostic, Span};

impl Lowering<'_> {
    /// A `clip`, a `clips` or a section.
    pub(super) fn clip(&mut self, part: Part) -> Option<Clip> {
        let mut values = part.values();
        let (name, source) = (self.name(values.next()?), values.next()?);
        let body = part.find(Kind::Entries);
        // The block's `fps` covers the cut as well.
        self.with_fps_of(body.unwrap_or(part), |this| {
            let source = this.expr(source);
            let lines = body.map(|body| this.entries(body, Self::clip_options));
            let options = lines.into_iter().flatten().flatten().collect();
            let packing = body.map(|body| this.packing(body)).unwrap_or_default();
            Some(Clip { name, many: part.kind == Kind::Clips, source, options, packing })
        })
    }

    /// The options of one line, of which only `marker` gives several.
    fn clip_options(&mut self, part: Part) -> Option<Vec<(Span, ClipOption)>> {
        let mut option = |part: Part| Some((part.span, self.clip_option(part)?));
        match part.kind {
            Kind::Markers => part.values().map(option).collect(),
            _ => Some(vec![option(part)?]),
        }
    }

    fn clip_option(&mut self, part: Part) -> Option<ClipOption> {
        let mut values = part.values();
        Some(match part.kind {
            Kind::Once => ClipOption::Once,
            Kind::Rate => ClipOption::Rate(self.expr(values.next()?)),
            Kind::Reverse => ClipOption::Reverse,
            Kind::RootMotion => ClipOption::RootMotion,
            Kind::InPlace => ClipOption::InPlace,
            Kind::Additive => {
                let mut values = values.map(|value| self.expr(value));
                let in_model = part.find(Kind::In).is_some();
                ClipOption::Additive { from: values.next(), at: values.next(), in_model }
            }
            Kind::Curve => {
                let Binding { name, value, .. } = self.binding(part)?;
                ClipOption::Curve { name, keys: value }
            }
            Kind::Distance => ClipOption::Distance(self.expr(values.next()?)),
            Kind::Marker => {
                let name = self.name(values.next()?);
                ClipOption::Marker { name, at: self.expr(values.next()?) }
            }
            Kind::MarkersFrom => ClipOption::MarkersFrom(values.map(|it| self.expr(it)).collect()),
            Kind::At => {
                let at = self.expr(values.next()?);
                ClipOption::Event { at, event: self.expr(values.next()?) }
            }
            Kind::During => {
                let during = self.expr(values.next()?);
                let window = self.expr(values.next()?);
                ClipOption::Window { during, window, by: values.next().map(|it| self.expr(it)) }
            }
            Kind::Planted => {
                let foot = self.expr(values.next()?);
                ClipOption::Planted { foot, during: self.expr(values.next()?) }
            }
            _ => return None,
        })
    }

    pub(super) fn event(&mut self, part: Part, name: Name) -> Item {
        let fields = part.find(Kind::Params).map(|params| self.entries(params, Self::param));
        let mut min_weight = None;
        if let Some(body) = part.find(Kind::Entries) {
            self.scoped_entries(body, |this, line| this.set(&mut min_weight, "min_weight", line));
        }
        Item::Event { name, fields: fields.unwrap_or_default(), min_weight }
    }

    pub(super) fn windows(&mut self, list: Part) -> Item {
        let mut windows: Vec<(Name, Vec<Param>)> = Vec::new();
        for part in list.values() {
            match windows.last_mut().filter(|_| part.kind == Kind::Params) {
                Some(last) => last.1 = self.entries(part, Self::param),
                None => windows.push((self.name(part), Vec::new())),
            }
        }
        Item::Windows(windows)
    }

    pub(super) fn montage(&mut self, name: Name, slot: Part, body: Part) -> Montage {
        let (slot, (fades, rate, sections, tracks, cast)) = (self.name(slot), Default::default());
        let mut montage = Montage { name, slot, fades, rate, sections, tracks, cast };
        self.scoped_entries(body, |this, line| match line.kind {
            Kind::Rate => this.set(&mut montage.rate, "rate", line),
            Kind::Fade => line.values().try_for_each(|part| {
                let (end, fade) = (usize::from(part.kind == Kind::FadeOut), this.fade_time(part)?);
                match &mut montage.fades[end] {
                    Some(first) => this.repeated(["fade in", "fade out"][end], part, &first.time),
                    unset => *unset = Some(fade),
                }
                Some(())
            }),
            Kind::Role => this.role(line, &mut montage),
            Kind::Contact => {
                let mut values = line.values().map(|it| this.expr(it));
                montage.cast.contacts.push([values.next()?, values.next()?, values.next()?]);
                Some(())
            }
            Kind::Align => this.set(&mut montage.cast.align_by, "align by", line),
            Kind::Loop => {
                montage.cast.loops = Some(line.span);
                Some(())
            }
            Kind::Track => this.clip(line).map(|track| montage.tracks.push(track)),
            _ => {
                let next = line.find(Kind::Arrow).and(line.values().last());
                montage.sections.push((this.clip(line)?, next.map(|next| this.name(next))));
                Some(())
            }
        });
        montage
    }

    /// A role's clip becomes a section of its montage.
    fn role(&mut self, line: Part, montage: &mut Montage) -> Option<()> {
        let name = self.name(line.values().next()?);
        let mut role = Role { name, section: None, at: None, facing: None, share: None };
        if line.find(Kind::Equals).is_some() {
            role.section = Some(montage.sections.len());
            montage.sections.push((self.clip(line)?, None));
        }
        for part in line.values() {
            match part.kind {
                Kind::At => self.set(&mut role.at, "at", part),
                Kind::Facing => self.set(&mut role.facing, "facing", part),
                Kind::Share => self.set(&mut role.share, "share", part),
                _ => None,
            };
        }
        montage.cast.roles.push(role);
        Some(())
    }

    fn repeated(&mut self, word: &str, line: Part, first: &Expr) {
        let found = Diagnostic::new(codes::REPEATED, line.span, format!("`{word}` is given twice"));
        self.report.add(found.note(first.span, "its first value is here"));
    }

    /// Gives a setting the value of its line, unless it has one.
    pub(super) fn set(&mut self, setting: &mut Option<Expr>, word: &str, line: Part) -> Option<()> {
        let value = self.expr(line.values().next()?);
        match setting {
            None => *setting = Some(value),
            Some(first) => self.repeated(word, line, first),
        }
        Some(())
    }
}
