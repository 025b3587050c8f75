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
                ClipOption::Window { during, window: self.name(values.next()?) }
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

    pub(super) fn montage(&mut self, name: Name, slot: Part, body: Part) -> Montage {
        let (mut fade_in, mut fade_out, mut rate, mut sections) = (None, None, None, Vec::new());
        self.scoped_entries(body, |this, line| match line.kind {
            Kind::Rate => this.set(&mut rate, "rate", line),
            Kind::Fade => line.values().try_for_each(|fade| match fade.kind {
                Kind::FadeIn => this.set(&mut fade_in, "fade in", fade),
                _ => this.set(&mut fade_out, "fade out", fade),
            }),
            _ => {
                let next = line.find(Kind::Arrow).and(line.values().last());
                sections.push((this.clip(line)?, next.map(|next| this.name(next))));
                Some(())
            }
        });
        Montage { name, slot: self.name(slot), fade_in, fade_out, rate, sections }
    }

    /// Gives a setting the value of its line, unless it has one.
    pub(super) fn set(&mut self, setting: &mut Option<Expr>, word: &str, line: Part) -> Option<()> {
        let value = self.expr(line.values().next()?);
        match setting {
            None => *setting = Some(value),
            Some(first) => self.report.add(
                Diagnostic::new(codes::REPEATED, line.span, format!("`{word}` is given twice"))
                    .note(first.span, "its first value is here"),
            ),
        }
        Some(())
    }
}
