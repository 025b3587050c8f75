//! Clips: their declarations, and the strings that name clips.

use rustc_hash::{FxHashMap, FxHashSet};

use super::body::Body;
use super::declare::Form;
use super::names::Global;
use super::{Checker, codes, error, listed, quoted};
use crate::ast::{self, ClipOption, ExprKind as Ast, Item, Name};
use crate::hir::{self, ClipId, Expr, ExprKind};
use crate::{AssetId, Diagnostic, FileId, Span, Type};

impl<'a> Checker<'a> {
    pub(super) fn declare_clips(&mut self, items: impl Iterator<Item = &'a Item> + Clone) {
        let clips =
            items.filter_map(|item| if let Item::Clip(clip) = item { Some(clip) } else { None });
        let waiting = clips.clone().map(|clip| (clip.name.span, clip)).collect();
        let mut done = FxHashSet::default();
        for clip in clips {
            self.declare_clip(clip, &waiting, &mut done);
        }
    }

    /// Declares first the clips that this one is made from, wherever they are written.
    fn declare_clip(
        &mut self,
        declared: &'a ast::Clip,
        all: &FxHashMap<Span, &'a ast::Clip>,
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
        for name in references.chain([&declared.source]).filter_map(origin) {
            for (_, other) in self.tiers(name, declared.name.span, |it| &it.clips).nearest() {
                crate::deeper(|| self.declare_clip(all[&other], all, begun));
            }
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
            let ids = (first..self.program.clips.len() as u32).map(ClipId).collect();
            self.clip_sets.push((self.host_name(&declared.name).len(), ids));
        } else {
            self.add_value(&declared.name, Global::Clip(ClipId(first)));
        }
    }

    /// The assets that a file knows: those that it declares skeletons on, and then those of the files that it uses.
    fn assets_of(&self, file: FileId) -> [Vec<AssetId>; 2] {
        let (mut found, uses) = ([Vec::new(), Vec::new()], &self.sources.uses);
        for &(declared, index) in self.names[0].skeletons.values().flatten() {
            if let Some((reach, index)) = uses.reach(file, None, declared.file).zip(index) {
                found[reach as usize].push(self.program.skeletons[index].asset);
            }
        }
        found
    }

    /// Those of some clips that are of the assets nearest to a file, or all if it knows none of them.
    pub(super) fn nearest_takes(&self, takes: Vec<ClipId>, file: FileId) -> Vec<ClipId> {
        if takes.len() < 2 {
            return takes;
        }
        let within = |assets: Vec<AssetId>| {
            let own = takes.iter().filter(|&&id| assets.contains(&self.program.clip(id).asset));
            Some(own.copied().collect::<Vec<_>>()).filter(|own| !own.is_empty())
        };
        self.assets_of(file).into_iter().find_map(within).unwrap_or(takes)
    }

    /// The clip of some name, in one asset or in the nearest that has one.
    pub(super) fn clip_named(&mut self, name: &str, within: Option<AssetId>, span: Span) -> Expr {
        let takes = self.takes.get(name).into_iter().flatten();
        let owner = |id: ClipId| self.program.clip(id).asset;
        let takes: Vec<_> =
            takes.copied().filter(|&id| within.is_none_or(|asset| owner(id) == asset)).collect();
        let takes = self.nearest_takes(takes, span.file);
        let diagnostic = match takes[..] {
            [only] => return Expr { kind: ExprKind::Clip(only), ty: Type::Clip, span },
            [] if within.is_none() && self.missing_assets => return error(span),
            [] => self.unknown_clip(name, within, span),
            _ => {
                let owners =
                    || takes.iter().map(|&id| self.program.asset_name(self.catalog, owner(id)));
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
        if within.is_none() && self.knows(name, span, |it| &it.values) {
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
    /// A bare `"Idle"`. In code, a graph takes its own skeleton's if several assets have one.
    pub(super) fn take_named(&mut self, name: &str, span: Span) -> Expr {
        let all =
            self.takes.get(name).filter(|all| all.len() > 1 && !matches!(self.form, Form::Bare));
        let Some(all) = all.cloned() else { return self.clip_named(name, None, span) };
        let nearest = self.nearest_takes(all.clone(), span.file);
        Expr { kind: ExprKind::Takes(all, nearest), ty: Type::Clip, span }
    }

    /// `knight."Walk"`
    pub(super) fn clip_of(&mut self, owner: &ast::Expr, name: &Name, span: Span) -> Expr {
        if let Ast::Name(set) = &owner.kind
            && let Some(clip) = self.clip_in_set((set, owner.span), name, span)
        {
            return clip;
        }
        let asset = match &owner.kind {
            Ast::Name(asset)
                if self.knows(asset, owner.span, |it| &it.skeletons)
                    || self.is_broken(asset.as_str())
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
    fn clip_in_set(&mut self, (set, at): (&str, Span), name: &Name, span: Span) -> Option<Expr> {
        let index = |global| if let Global::Clips(index) = global { Some(index) } else { None };
        let index = self.value_of_kind(set, at, index)?;
        let (prefix, clips) = &self.clip_sets[index];
        let names = || clips.iter().map(|&id| &self.program.clip(id).name[prefix + 1..]);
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
            Ast::Name(name) if self.knows(name, span, |it| &it.skeletons) => {
                let skeleton = self.skeleton_named(name, span)?;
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
        let known = self.assets_of(span.file).concat();
        let fits = |clip: &&hir::Clip| {
            asset.map_or(known.is_empty() || known.contains(&clip.asset), |it| clip.asset == it)
                && posec_package::matches_wildcard(pattern, &clip.name)
        };
        let mut clips: Vec<_> = self.program.clips[..takes]
            .iter()
            .filter(fits)
            .map(|it| it.clone().whole(self.catalog))
            .collect();
        // The order in which assets are declared must not show.
        clips.sort_by_key(|clip| &self.catalog.asset(clip.asset).name);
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
        let set = self.host_name(&declared.name);
        let named = |clip: hir::Clip| hir::Clip { name: format!("{set}.{}", clip.name), ..clip };
        // A wrong option is reported for the first clip that it fails, and not for every one.
        let reported = self.diagnostics.len();
        let finished = |clip| match self.diagnostics.len() == reported {
            true => self.with_options(clip, declared),
            false => clip,
        };
        Some(clips.into_iter().map(named).map(finished).collect())
    }

    pub(super) fn declared_clip(&mut self, declared: &'a ast::Clip) -> Option<hir::Clip> {
        let (clip, name) = (self.edited_clip(&declared.source)?, self.host_name(&declared.name));
        Some(self.with_options(hir::Clip { name, ..clip }, declared))
    }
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
