//! What a script does to a clip: cuts, mirrors, options and keys, and the times that those give.

use super::body::Body;
use super::{codes, quoted};
use crate::ast::{self, ClipOption, ExprKind as Ast, Quantity};
use crate::hir::{self, ExprKind, Reference};
use crate::{AssetId, Diagnostic, Span, Type};

/// How far past a clip's end a time may be, in seconds. Exporters round durations.
pub(super) const SLACK: f32 = 1e-3;
const RATES: std::ops::RangeInclusive<f32> = 0.01..=100.0;

impl<'a> Body<'_, 'a> {
    /// A clip, perhaps cut or mirrored.
    pub(super) fn edited_clip(&mut self, source: &'a ast::Expr) -> Option<hir::Clip> {
        match &source.kind {
            Ast::Index(whole, cut) => {
                let mut clip = crate::deeper(|| self.edited_clip(whole))?;
                self.cut(&mut clip, cut).map(|()| clip)
            }
            Ast::Call(function, args)
                if matches!(&function.kind, Ast::Name(name) if name == "mirror")
                    && args.len() == 1 =>
            {
                let mut clip = crate::deeper(|| self.edited_clip(&args[0].value))?;
                self.mirror(&mut clip, source.span);
                Some(clip)
            }
            _ => self.fixed_clip(source, None),
        }
    }

    pub(super) fn with_options(
        &mut self,
        mut clip: hir::Clip,
        declared: &'a ast::Clip,
    ) -> hir::Clip {
        clip.span = declared.name.span;
        clip.packing = declared.packing.or(clip.packing);
        self.forbid_repeats(declared.options.iter().filter_map(|option| match &option.1 {
            ClipOption::Curve { name, .. } => Some(name),
            _ => None,
        }));
        // A wrong option has been reported, and the clip can do without it.
        for (span, option) in &declared.options {
            self.apply(&mut clip, *span, option);
        }
        clip.events.sort_by(|a, b| a.time.total_cmp(&b.time));
        clip.start_at_first_key(self.catalog);
        // The times in its braces are those of what it is made from.
        for (_, option) in &declared.options {
            match option {
                ClipOption::Reverse => clip.retime(-1.0),
                ClipOption::Rate(written) => match self.float(written) {
                    Some(rate) if RATES.contains(&(rate * clip.pace.abs())) => clip.retime(rate),
                    Some(_) => {
                        let message = "a clip's rate is from 0.01 to 100; to play it backwards, add `reverse`";
                        self.bad_clip::<()>(written.span, message.into());
                    }
                    None => {}
                },
                _ => {}
            }
        }
        clip
    }

    fn apply(&mut self, clip: &mut hir::Clip, span: Span, option: &'a ClipOption) -> Option<()> {
        match option {
            ClipOption::Once => clip.loops = false,
            ClipOption::Additive { .. } if clip.additive.is_some() => {
                return self.bad_clip(span, "this clip is additive already".into());
            }
            ClipOption::Additive { from, at, in_model } => {
                clip.additive = Some(Reference {
                    in_model: *in_model,
                    ..self.reference(clip, from.as_ref(), at.as_ref())?
                })
            }
            ClipOption::Curve { name, keys } => {
                let ExprKind::Curve(id) = self.curve_named(&name.text, name.span).kind else {
                    return None;
                };
                let keys = self.keys(clip, keys)?;
                clip.curves.retain(|curve| curve.0 != id);
                clip.curves.push((id, keys));
            }
            _ => return self.annotate(clip, span, option),
        }
        Some(())
    }

    /// An asset's clip, or a declared one. A bare string is looked up `within` an asset.
    pub(super) fn fixed_clip(
        &mut self,
        expr: &'a ast::Expr,
        within: Option<AssetId>,
    ) -> Option<hir::Clip> {
        let found = match &expr.kind {
            Ast::Text(name) => self.clip_named(name, within, expr.span),
            _ => self.expect(expr, &Type::Clip),
        };
        match found.kind {
            ExprKind::Clip(id) => Some(self.program.clip(id).clone().whole(self.catalog)),
            _ if found.ty.is_error() => None,
            _ => self.bad_clip(expr.span, "name an asset's clip here, or a declared one".into()),
        }
    }

    /// A range of time within a clip.
    pub(super) fn times(
        &mut self,
        clip: &hir::Clip,
        range: &'a ast::Expr,
        what: &str,
    ) -> Option<(f32, f32)> {
        let Ast::Range(start, end) = &range.kind else {
            return self
                .bad_clip(range.span, format!("{what} is a range of time, such as `4f..31f`"));
        };
        let start = start.as_ref().map_or(Some(0.0), |start| self.time(clip, start))?;
        let end = end.as_ref().map_or(Some(clip.duration), |end| self.time(clip, end))?;
        if end < start {
            return self.bad_clip(range.span, format!("{what} cannot end before it starts"));
        }
        Some((start, end))
    }

    pub(super) fn cut(&mut self, clip: &mut hir::Clip, cut: &'a ast::Expr) -> Option<()> {
        let (start, end) = self.times(clip, cut, "a cut")?;
        clip.narrow(start, end);
        Some(())
    }

    fn reference(
        &mut self,
        clip: &hir::Clip,
        from: Option<&'a ast::Expr>,
        at: Option<&'a ast::Expr>,
    ) -> Option<Reference> {
        let names_clip = |this: &mut Self, from: &'a ast::Expr| match &from.kind {
            Ast::Text(_) | Ast::Quoted(..) => true,
            Ast::Name(name) => this.name(name, from.span).ty.firm() == Type::Clip,
            _ => false,
        };
        let (source, time) = match from {
            Some(from) if at.is_some() || names_clip(self, from) => {
                let other = self.fixed_clip(from, Some(clip.asset))?;
                if other.asset != clip.asset {
                    let message = "an additive clip is measured from a clip of its own asset";
                    return self.bad_clip(from.span, message.into());
                }
                if other.additive.is_some() {
                    let message = "an additive clip cannot be measured from another additive one";
                    return self.bad_clip(from.span, message.into());
                }
                (other, at)
            }
            time => (clip.clone(), time.or(at)),
        };
        let time = time.map_or(Some(0.0), |time| self.time(&source, time))?;
        let time = source.take_time(time);
        let own = (source.take, source.mirrored) == (clip.take, clip.mirrored);
        Some(Reference { take: source.take, time, mirrored: source.mirrored, own, in_model: false })
    }

    fn keys(&mut self, clip: &hir::Clip, keys: &'a ast::Expr) -> Option<Vec<(f32, f32)>> {
        let Ast::Array(elements) = &keys.kind else { return Some(vec![(0.0, self.float(keys)?)]) };
        let mut found: Vec<(f32, f32)> = Vec::new();
        for element in elements {
            let Some(key) = &element.key else {
                return self.bad_clip(
                    element.value.span,
                    "a curve's key is a time and a value: `10f: 1`".into(),
                );
            };
            let time = self.time(clip, key)?;
            if found.last().is_some_and(|last| last.0 > time) {
                return self.bad_clip(key.span, "a curve's keys go in order of time".into());
            }
            found.push((time, self.float(&element.value)?));
        }
        self.length(found.len() as f64, keys.span).map(|_| found)
    }

    pub(super) fn float(&mut self, expr: &'a ast::Expr) -> Option<f32> {
        let expr = self.expect(expr, &Type::Float);
        self.known_number(&expr).map(|number| number as f32)
    }

    /// `vec3(0, 2cm, 0)`, with fixed numbers. The error is where it has another form, and `None` has been reported.
    pub(super) fn fixed_vector(
        &mut self,
        written: &'a ast::Expr,
    ) -> Result<Option<[f32; 3]>, Span> {
        match &written.kind {
            Ast::Call(_, arguments) if arguments.len() != 3 => Err(written.span),
            _ => self.three_numbers(written, ("vec3", ["x", "y", "z"], Type::Float)),
        }
    }

    /// The same for a call of some function, with the names of its parameters and their type. Any that is left out is zero.
    pub(super) fn three_numbers(
        &mut self,
        written: &'a ast::Expr,
        (function, names, ty): (&str, [&str; 3], Type),
    ) -> Result<Option<[f32; 3]>, Span> {
        let Ast::Call(called, arguments) = &written.kind else { return Err(written.span) };
        if !matches!(&called.kind, Ast::Name(name) if name == function) {
            return Err(written.span);
        }
        let mut numbers = [None; 3];
        for (place, ast::Argument { name, value }) in arguments.iter().enumerate() {
            let named = |name: &ast::Name| names.iter().position(|known| *known == name.text);
            let number =
                name.as_ref().map_or(Some(place), named).and_then(|at| numbers.get_mut(at));
            let Some(number @ None) = number else { return Err(value.span) };
            let value = self.expect(value, &ty);
            let Some(known) = self.known_number(&value) else { return Ok(None) };
            *number = Some(known as f32);
        }
        Ok(Some(numbers.map(Option::unwrap_or_default)))
    }

    /// An angle that is fixed, in radians.
    pub(super) fn angle(&mut self, expr: &'a ast::Expr) -> Option<f32> {
        let expr = self.expect(expr, &Type::Angle);
        self.known_number(&expr).map(|number| number as f32)
    }

    /// A time within a clip.
    pub(super) fn time(&mut self, clip: &hir::Clip, expr: &'a ast::Expr) -> Option<f32> {
        if let Ast::Float(_, Some(Quantity::Ratio | Quantity::Length | Quantity::Angle)) = expr.kind
        {
            return self.bad_clip(
                expr.span,
                "a time in a clip is in seconds or frames, such as `0.4s` or `12f`".into(),
            );
        }
        let time = self.float(expr)?;
        if (0.0..=clip.duration + SLACK).contains(&time) {
            return Some(time.min(clip.duration));
        }
        let [time, duration] = [time, clip.duration].map(|time| (time * 1e3).round() / 1e3);
        let in_set = clip.name.strip_prefix(&format!("{}.", self.name.text));
        let which = in_set.map_or("the clip".into(), quoted);
        let message = format!("{time}s is outside {which}, which lasts {duration}s");
        let fix = matches!(expr.kind, Ast::Int(1..))
            .then(|| format!("{}f", self.sources.text(expr.span)));
        self.report(Diagnostic::new(codes::BAD_CLIP, expr.span, message).suggest(fix));
        None
    }

    pub(super) fn bad_clip<T>(&mut self, span: Span, message: String) -> Option<T> {
        self.report(Diagnostic::new(codes::BAD_CLIP, span, message));
        None
    }
}
