//! Clips and curves: their declarations, and the strings that name clips.

use super::body::Body;
use super::declare::Global;
use super::{Checker, codes, error, listed, quoted};
use crate::ast::{self, ClipOption, ExprKind as Ast, Item, Name};
use crate::hir::{self, ClipId, CurveId, Expr, ExprKind, Reference};
use crate::{AssetId, Diagnostic, Span, Type};

/// How far past a clip's end a time may be, in seconds. Exporters round durations.
const SLACK: f32 = 1e-3;

impl<'a> Checker<'a> {
    pub(super) fn declare_curves_and_clips(
        &mut self,
        items: impl Iterator<Item = &'a Item> + Clone,
    ) {
        self.later_clips.extend(items.clone().filter_map(|item| match item {
            Item::Clip(ast::Clip { name, .. }) => Some((name.text.as_str(), name.span)),
            _ => None,
        }));
        for item in items.clone() {
            if let Item::Curve { name, default } = item {
                let default =
                    default.as_ref().and_then(|value| Body::outside(self, name).float(value));
                self.add_value(name, Global::Curve(CurveId(self.program.curves.len() as u32)));
                self.program
                    .curves
                    .push(hir::Curve { name: name.text.clone(), default: default.unwrap_or(0.0) });
            }
        }
        for item in items {
            let Item::Clip(declared) = item else { continue };
            self.later_clips.remove(declared.name.text.as_str());
            match Body::outside(self, &declared.name).declared_clip(declared) {
                Some(clip) => {
                    self.add_value(
                        &declared.name,
                        Global::Clip(ClipId(self.program.clips.len() as u32)),
                    );
                    self.program.clips.push(clip);
                }
                None => _ = self.broken.insert(&declared.name.text),
            }
        }
    }

    /// The clip of some name, in one asset or in any.
    pub(super) fn clip_named(&mut self, name: &str, within: Option<AssetId>, span: Span) -> Expr {
        let takes = self.takes.get(name).into_iter().flatten();
        let owner = |id: ClipId| self.program.clip(id).asset;
        let takes: Vec<_> =
            takes.copied().filter(|&id| within.is_none_or(|asset| owner(id) == asset)).collect();
        let diagnostic = match takes[..] {
            [only] => return Expr { kind: ExprKind::Clip(only), ty: Type::Clip, span },
            [] if within.is_none() && self.missing_assets => return error(span),
            [] => self.unknown_clip(name, within, span),
            _ => {
                let owners = || takes.iter().map(|&id| &self.catalog.asset(owner(id)).name);
                let names = listed(owners().map(|owner| format!("`{owner}`")), "and");
                let ways =
                    listed(owners().map(|owner| format!("`{owner}.{}`", quoted(name))), "or");
                let message = format!("{names} each have a clip named {}", quoted(name));
                Diagnostic::new(codes::AMBIGUOUS_CLIP, span, message)
                    .help(format!("say which: {ways}"))
            }
        };
        self.report(diagnostic)
    }

    fn unknown_clip(&self, name: &str, within: Option<AssetId>, span: Span) -> Diagnostic {
        let (message, assets) = match within.map(|asset| self.catalog.asset(asset)) {
            Some(asset) => (
                format!("`{}` has no clip named {}", asset.name, quoted(name)),
                std::slice::from_ref(asset),
            ),
            None => (self.none_has("clip", name), &self.catalog.assets[..]),
        };
        let names = || assets.iter().flat_map(|asset| &asset.clips).map(|clip| clip.name.as_str());
        let diagnostic = Diagnostic::new(codes::UNKNOWN_CLIP, span, message);
        if within.is_none() && self.names[0].values.contains_key(name) {
            return diagnostic.suggest(Some(name.into()));
        }
        match self.nearest(name, names()) {
            Some(near) => diagnostic.suggest(Some(quoted(&near))),
            None if self.bones.contains(name) => diagnostic.label("this is a bone"),
            None if names().next().is_none() => diagnostic.help("it has no clips at all"),
            None => {
                diagnostic.help(format!("the clips are {}", listed(names().map(quoted), "and")))
            }
        }
    }
}

impl<'a> Body<'_, 'a> {
    /// `knight."Walk"`
    pub(super) fn clip_of(&mut self, owner: &ast::Expr, name: &Name, span: Span) -> Expr {
        let asset = match &owner.kind {
            Ast::Name(asset)
                if self.names[0].skeletons.contains_key(asset)
                    || self.broken.contains(asset.as_str())
                    || !self.is_value(asset, span) =>
            {
                asset
            }
            Ast::Error => return error(span),
            _ => {
                let message = "only an asset's name can come before a quoted clip";
                return self.report(Diagnostic::new(codes::UNKNOWN_ASSET, owner.span, message));
            }
        };
        let Some(skeleton) = self.skeleton_named(asset, owner.span) else { return error(span) };
        let asset = self.program.skeletons[skeleton].asset;
        Expr { span, ..self.clip_named(&name.text, Some(asset), name.span) }
    }

    fn declared_clip(&mut self, declared: &'a ast::Clip) -> Option<hir::Clip> {
        let (source, cut) = match &declared.source.kind {
            Ast::Index(source, cut) => (&**source, Some(&**cut)),
            _ => (&declared.source, None),
        };
        let mut clip = self.fixed_clip(source, None)?;
        (clip.name, clip.span) = (declared.name.text.clone(), declared.name.span);
        if let Some(cut) = cut {
            self.cut(&mut clip, cut)?;
        }
        self.forbid_repeats(declared.options.iter().filter_map(|option| match &option.1 {
            ClipOption::Curve { name, .. } => Some(name),
            _ => None,
        }));
        // A wrong option has been reported, and the clip can do without it.
        for (span, option) in &declared.options {
            self.apply(&mut clip, *span, option);
        }
        Some(clip)
    }

    fn apply(&mut self, clip: &mut hir::Clip, span: Span, option: &'a ClipOption) -> Option<()> {
        match option {
            ClipOption::Once => clip.loops = false,
            ClipOption::Additive { .. } if clip.additive.is_some() => {
                return self.bad_clip(span, "this clip is additive already".into());
            }
            ClipOption::Additive { from, at } => {
                clip.additive = Some(self.reference(clip, from.as_ref(), at.as_ref())?)
            }
            ClipOption::Curve { name, keys } => {
                let ExprKind::Curve(id) = self.curve_named(&name.text, name.span).kind else {
                    return None;
                };
                let keys = self.keys(clip, keys)?;
                clip.curves.retain(|curve| curve.0 != id);
                clip.curves.push((id, keys));
            }
        }
        Some(())
    }

    /// An asset's clip, or one declared above. A bare string is looked up `within` an asset.
    fn fixed_clip(&mut self, expr: &'a ast::Expr, within: Option<AssetId>) -> Option<hir::Clip> {
        let found = match &expr.kind {
            Ast::Text(name) => self.clip_named(name, within, expr.span),
            _ => self.expect(expr, &Type::Clip),
        };
        match found.kind {
            ExprKind::Clip(id) => Some(self.program.clip(id).clone()),
            _ if found.ty.is_error() => None,
            _ => self
                .bad_clip(expr.span, "name an asset's clip here, or a clip declared above".into()),
        }
    }

    fn cut(&mut self, clip: &mut hir::Clip, cut: &'a ast::Expr) -> Option<()> {
        let Ast::Range(start, end) = &cut.kind else {
            return self.bad_clip(cut.span, "a cut is a range of time, such as `[4f..31f]`".into());
        };
        let start = start.as_ref().map_or(Some(0.0), |start| self.time(clip, start))?;
        let end = end.as_ref().map_or(Some(clip.duration), |end| self.time(clip, end))?;
        if end < start {
            return self.bad_clip(cut.span, "this cut ends before it starts".into());
        }
        let offset = clip.cut.map_or(0.0, |cut| cut.0);
        clip.cut = Some((offset + start, offset + end));
        clip.duration = end - start;
        clip.curves.iter_mut().flat_map(|curve| &mut curve.1).for_each(|key| key.0 -= start);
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
        Some(Reference { take: source.take, time: source.cut.map_or(0.0, |cut| cut.0) + time })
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

    fn float(&mut self, expr: &'a ast::Expr) -> Option<f32> {
        let expr = self.expect(expr, &Type::Float);
        self.known_number(&expr).map(|number| number as f32)
    }

    /// A time within a clip.
    fn time(&mut self, clip: &hir::Clip, expr: &'a ast::Expr) -> Option<f32> {
        let time = self.float(expr)?;
        if (0.0..=clip.duration + SLACK).contains(&time) {
            return Some(time.min(clip.duration));
        }
        let [time, duration] = [time, clip.duration].map(|time| (time * 1e3).round() / 1e3);
        let message = format!("{time}s is outside the clip, which lasts {duration}s");
        let fix = matches!(expr.kind, Ast::Int(1..))
            .then(|| format!("{}f", self.sources.text(expr.span)));
        self.report(Diagnostic::new(codes::BAD_CLIP, expr.span, message).suggest(fix));
        None
    }

    fn bad_clip<T>(&mut self, span: Span, message: String) -> Option<T> {
        self.report(Diagnostic::new(codes::BAD_CLIP, span, message));
        None
    }
}
