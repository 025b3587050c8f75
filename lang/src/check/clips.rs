//! Clips: their declarations, and the strings that name clips.

use rustc_hash::{FxHashMap, FxHashSet};

use super::body::Body;
use super::names::Global;
use super::{Checker, codes, error, listed, quoted};
use crate::ast::{self, ClipOption, ExprKind as Ast, Item, Name, Quantity};
use crate::hir::{self, ClipId, Expr, ExprKind, Reference};
use crate::{AssetId, Diagnostic, Span, Type};

/// How far past a clip's end a time may be, in seconds. Exporters round durations.
const SLACK: f32 = 1e-3;

impl<'a> Checker<'a> {
    pub(super) fn declare_clips(&mut self, items: impl Iterator<Item = &'a Item> + Clone) {
        let clips =
            items.filter_map(|item| if let Item::Clip(clip) = item { Some(clip) } else { None });
        let mut waiting: FxHashMap<&str, &ast::Clip> = FxHashMap::default();
        clips.clone().for_each(|clip| _ = waiting.entry(&clip.name.text).or_insert(clip));
        let mut done = FxHashSet::default();
        for clip in clips {
            self.declare_clip(clip, &waiting, &mut done);
        }
    }

    /// Declares first the clips that this one is made from, wherever they are written.
    fn declare_clip(
        &mut self,
        declared: &'a ast::Clip,
        all: &FxHashMap<&str, &'a ast::Clip>,
        begun: &mut FxHashSet<Span>,
    ) {
        if !begun.insert(declared.name.span) {
            return;
        }
        self.unfinished_clips.insert(&declared.name.text, declared.name.span);
        let references = declared.options.iter().filter_map(|option| match &option.1 {
            ClipOption::Additive { from, .. } => from.as_ref(),
            _ => None,
        });
        for &other in
            references.chain([&declared.source]).filter_map(|source| all.get(origin(source)?))
        {
            crate::deeper(|| self.declare_clip(other, all, begun));
        }
        let mut body = Body::outside(self, &declared.name);
        let clips = if declared.many {
            body.declared_clips(declared)
        } else {
            body.declared_clip(declared).map(|clip| vec![clip])
        };
        self.unfinished_clips.remove(declared.name.text.as_str());
        let Some(clips) = clips else {
            self.broken.insert(&declared.name.text);
            return;
        };
        let first = self.program.clips.len() as u32;
        self.program.clips.extend(clips);
        if declared.many {
            self.add_value(&declared.name, Global::Clips(self.clip_sets.len()));
            self.clip_sets.push((first..self.program.clips.len() as u32).map(ClipId).collect());
        } else {
            self.add_value(&declared.name, Global::Clip(ClipId(first)));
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
        if let Ast::Name(set) = &owner.kind
            && let Some(clip) = self.clip_in_set(set, name, span)
        {
            return clip;
        }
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

    /// `loco."Loco_Walk"`
    fn clip_in_set(&mut self, set: &str, name: &Name, span: Span) -> Option<Expr> {
        let mut meanings = self.names[0].values.get(set)?.iter();
        let clips = meanings.find_map(|meaning| {
            if let Global::Clips(index) = meaning.1 { Some(&self.clip_sets[index]) } else { None }
        })?;
        let names = || clips.iter().map(|&id| &self.program.clip(id).name[set.len() + 1..]);
        if let Some(index) = names().position(|known| known == name.text) {
            return Some(Expr { kind: ExprKind::Clip(clips[index]), ty: Type::Clip, span });
        }
        let diagnostic = Diagnostic::new(
            codes::UNKNOWN_CLIP,
            name.span,
            format!("`{set}` has no clip named {}", quoted(&name.text)),
        );
        let fix = self.nearest(&name.text, names()).map(|near| quoted(&near));
        Some(self.report(diagnostic.suggest(fix)))
    }

    /// The clips of an asset whose names fit a wildcard, or all of them, each perhaps cut.
    pub(super) fn wildcard(&mut self, source: &'a ast::Expr) -> Option<Vec<hir::Clip>> {
        let mut whole = source;
        while let Ast::Index(inner, _) = &whole.kind {
            whole = inner;
        }
        let span = whole.span;
        let (asset, pattern) = match &whole.kind {
            Ast::Text(pattern) => (None, pattern.as_str()),
            Ast::Quoted(owner, pattern) if let Ast::Name(name) = &owner.kind => {
                let skeleton = self.skeleton_named(name, owner.span)?;
                (Some(self.program.skeletons[skeleton].asset), pattern.text.as_str())
            }
            Ast::Name(name) if let Some(&(_, skeleton)) = self.names[0].skeletons.get(name) => {
                (Some(self.program.skeletons[skeleton].asset), "*")
            }
            Ast::Error => return None,
            _ => {
                return self.bad_clip(
                    span,
                    "`clips` takes a name with a `*` in it, such as `knight.\"Walk*\"`".into(),
                );
            }
        };
        let takes = self.catalog.assets.iter().map(|asset| asset.clips.len()).sum();
        let fits = |clip: &&hir::Clip| {
            asset.is_none_or(|asset| clip.asset == asset) && fits_wildcard(pattern, &clip.name)
        };
        let clips: Vec<_> = self.program.clips[..takes].iter().filter(fits).cloned().collect();
        if clips.is_empty() {
            if !self.missing_assets {
                self.report(Diagnostic::new(
                    codes::UNKNOWN_CLIP,
                    span,
                    format!("no clip's name fits {}", quoted(pattern)),
                ));
            }
            return None;
        }
        self.cut_all(clips, source)
    }

    /// Makes in each clip the cuts that `source` ends with.
    pub(super) fn cut_all(
        &mut self,
        clips: Vec<hir::Clip>,
        source: &'a ast::Expr,
    ) -> Option<Vec<hir::Clip>> {
        let Ast::Index(whole, cut) = &source.kind else { return Some(clips) };
        let mut clips = crate::deeper(|| self.cut_all(clips, whole))?;
        clips.iter_mut().try_for_each(|clip| self.cut(clip, cut)).map(|()| clips)
    }

    fn declared_clips(&mut self, declared: &'a ast::Clip) -> Option<Vec<hir::Clip>> {
        let clips = self.wildcard(&declared.source)?;
        let named = |clip: hir::Clip| hir::Clip {
            name: format!("{}.{}", declared.name.text, clip.name),
            ..clip
        };
        // A wrong option is reported for the first clip that it fails, and not for every one.
        let reported = self.diagnostics.len();
        let finished = |clip| match self.diagnostics.len() == reported {
            true => self.with_options(clip, declared),
            false => clip,
        };
        Some(clips.into_iter().map(named).map(finished).collect())
    }

    pub(super) fn declared_clip(&mut self, declared: &'a ast::Clip) -> Option<hir::Clip> {
        let clip = self.edited_clip(&declared.source)?;
        Some(self.with_options(hir::Clip { name: declared.name.text.clone(), ..clip }, declared))
    }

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
                clip.mirror();
                Some(clip)
            }
            _ => self.fixed_clip(source, None),
        }
    }

    fn with_options(&mut self, mut clip: hir::Clip, declared: &'a ast::Clip) -> hir::Clip {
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
        clip.events.sort_by(|a, b| a.0.total_cmp(&b.0));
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
            ExprKind::Clip(id) => Some(self.program.clip(id).clone()),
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

    fn cut(&mut self, clip: &mut hir::Clip, cut: &'a ast::Expr) -> Option<()> {
        let (start, end) = self.times(clip, cut, "a cut")?;
        // The notes of a clip that is itself a cut have been rounded.
        let rounding = 4.0 * f32::EPSILON * clip.cut.map_or(0.0, |cut| cut.1);
        let keeps = |time: &mut f32| {
            let at_an_end = [start, end].into_iter().find(|edge| (*time - edge).abs() <= rounding);
            *time = at_an_end.unwrap_or(*time) - start;
            (0.0..=end - start).contains(time)
        };
        clip.events.retain_mut(|event| keeps(&mut event.0));
        clip.markers.retain_mut(|marker| keeps(&mut marker.0));
        clip.windows.retain_mut(|window| {
            (window.0, window.1) = (window.0.max(start) - start, window.1.min(end) - start);
            window.0 + rounding < window.1
        });
        clip.distance =
            clip.distance.map(|whole| whole * (end - start) / clip.duration.max(f32::MIN_POSITIVE));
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
        let time = source.cut.map_or(0.0, |cut| cut.0) + time;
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

/// Each `*` stands for any run of characters.
fn fits_wildcard(pattern: &str, name: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = name.strip_prefix(head).and_then(|name| name.strip_suffix(tail));
    between
        .and_then(|name| {
            middle.split('*').try_fold(name, |name, part| Some(name.split_once(part)?.1))
        })
        .is_some()
}

/// The name that a clip is cut, mirrored or picked from.
fn origin(mut source: &ast::Expr) -> Option<&str> {
    loop {
        source = match &source.kind {
            Ast::Name(name) => return Some(name),
            Ast::Index(whole, _) | Ast::Quoted(whole, _) => whole,
            Ast::Call(_, args) => &args.first()?.value,
            _ => return None,
        };
    }
}
