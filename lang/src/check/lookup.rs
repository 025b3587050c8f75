//! What a name means. A local wins over any declaration.

use std::sync::Arc;

use super::body::Body;
use super::names::Global;
use super::scope::{Values, split};
use super::signature::member_type;
use super::{Checker, codes, error, quoted};
use crate::ast::Name;
use crate::hir::{Context, Expr, ExprKind};
use crate::{Diagnostic, Span, Type};

pub(super) const CONTEXT: [(&str, Context, Type); 5] = [
    ("dt", Context::Dt, Type::Float),
    ("entered", Context::Entered, Type::Bool),
    ("root", Context::Root, Type::Transform),
    ("lod", Context::Lod, Type::Int),
    ("origin", Context::Origin, Type::Bone),
];

impl Checker<'_> {
    /// An asset or a skeleton.
    pub(super) fn skeleton_named(&mut self, name: &str, span: Span) -> Option<usize> {
        if let Some(index) = self.resolve(name, span, |it| &it.skeletons) {
            if index.is_none() && !self.is_broken(name) {
                let message = format!("`{name}` is defined by way of itself");
                self.report(Diagnostic::new(codes::RECURSION, span, message));
            }
            return index;
        }
        if !self.is_broken(name) {
            let message = format!("there is no asset or skeleton named `{name}`");
            let diagnostic = Diagnostic::new(codes::UNKNOWN_ASSET, span, message);
            let diagnostic = match self.nearest_visible(name, span, |it| &it.skeletons) {
                None if let Some(own) = self.asset_in_module(name, span) => {
                    diagnostic.suggest(Some(own))
                }
                None => diagnostic.help(format!("declare it: `asset {name} = \"{name}.glb\"`")),
                fix => diagnostic.suggest(fix),
            };
            self.report(diagnostic);
        }
        None
    }

    /// `knight.body`, if `knight` is a module.
    fn asset_in_module(&self, module: &str, from: Span) -> Option<String> {
        self.visible((&format!("{module}."), from), |it| &it.skeletons).into_iter().min()
    }

    /// The bone that a string names. Each graph looks it up again, in its own skeleton.
    pub(super) fn bone_named(&mut self, name: &str, span: Span) -> Expr {
        if self.bones.contains(name) {
            return Expr { kind: ExprKind::Bone(name.into()), ty: Type::Bone, span };
        }
        if self.missing_assets {
            return error(span);
        }
        let message = self.none_has("bone", name);
        let fix = self.nearest(name, self.bones.iter().copied()).map(|near| quoted(&near));
        let declared = self.knows(name, span, |it| &it.values).then(|| name.to_owned());
        let diagnostic = Diagnostic::new(codes::UNKNOWN_BONE, span, message);
        self.report(match declared.or(fix) {
            None if self.takes.contains_key(name) => diagnostic.label("this is a clip"),
            None => diagnostic.help("`posec inspect` lists an asset's bones"),
            fix => diagnostic.suggest(fix),
        })
    }

    pub(super) fn none_has(&self, what: &str, name: &str) -> String {
        match self.catalog.assets.as_slice() {
            [only] => format!("`{}` has no {what} named {}", only.name, quoted(name)),
            _ => format!("no asset has a {what} named {}", quoted(name)),
        }
    }

    pub(super) fn curve_named(&mut self, name: &str, span: Span) -> Expr {
        let curve = |global| if let Global::Curve(id) = global { Some(id) } else { None };
        if let Some(id) = self.value_of_kind(name, span, curve) {
            return Expr { kind: ExprKind::Curve(id), ty: Type::Curve, span };
        }
        if let Some(curve) = self.asset_curve(name, span) {
            return curve;
        } else if self.is_broken(name) {
            return error(span);
        }
        let diagnostic = Diagnostic::new(
            codes::UNKNOWN_CURVE,
            span,
            format!("there is no curve named `{name}`"),
        );
        let quote = self.sources.text(span).starts_with('"');
        let diagnostic = match self.nearest(name, self.curve_names()) {
            Some(near) => diagnostic.suggest(Some(if quote { quoted(&near) } else { near })),
            None => diagnostic.help(format!("declare it: `curve {name}`")),
        };
        self.report(diagnostic)
    }
}

impl Body<'_, '_> {
    /// Whether a name is a local or a declared value, and so hides a word like `model`.
    pub(super) fn is_value(&self, name: &str, from: Span) -> bool {
        self.in_scope.contains_key(name) || !self.values(name, from).meant.is_empty()
    }

    pub(super) fn name(&mut self, name: &str, span: Span) -> Expr {
        if let Some(&id) = self.in_scope.get(name) {
            return self.local(id, span);
        }
        if let Some((base, member)) = self.local_before_dot(name, span) {
            return self.member_of(base, &member, span);
        }
        if let Some((layers, own)) = self.own_member(name, true, span) {
            return self.datum(layers, own, &Name { text: name.into(), span }, span);
        }
        self.sighted_name(name, span).unwrap_or_else(|| self.declared_name(name, span))
    }

    /// A local hides a module, as it does any name. This gives the local, and what follows the dot.
    pub(super) fn local_before_dot(&self, name: &str, span: Span) -> Option<(Expr, Name)> {
        let (module, text) = split(name);
        let id = *self.in_scope.get(module?)?;
        let member =
            Name { text: text.into(), span: Span { start: span.end - text.len() as u32, ..span } };
        Some((self.local(id, Span { end: span.start + module?.len() as u32, ..span }), member))
    }

    /// What a name means when no local hides it.
    pub(super) fn declared_name(&mut self, name: &str, span: Span) -> Expr {
        let Values { meant: globals, spare } = self.values(name, span);
        let has_rival = |it: &&(Span, Global)| {
            globals.iter().any(|other| other.0.file != it.0.file && other.1.rivals(it.1))
        };
        if self.forbid_doubt(name, span, globals.iter().filter(has_rival).map(|it| it.0)) {
            return error(span);
        }
        let mut meanings: Vec<Expr> =
            globals.iter().map(|found| self.global(found.1, name, span)).collect();
        let context = CONTEXT.iter().find(|known| known.0 == name);
        let spare = spare.iter().filter(|found| !matches!(found.1, Global::Incomplete(_)));
        let mut spare: Vec<Expr> = spare.map(|found| self.global(found.1, name, span)).collect();
        let is_at_hand = |known: &(_, Context, _)| known.1 == Context::Origin || self.lives();
        if meanings.is_empty() && !context.is_some_and(is_at_hand) {
            meanings.append(&mut spare);
        }
        if let Some((_, context, ty)) = context {
            if meanings.is_empty()
                && *context != Context::Origin
                && let Err(error) = self.needs_node(span, &format!("read `{name}`"))
            {
                return error;
            }
            if meanings.is_empty() || self.lives() {
                meanings.push(Expr { kind: ExprKind::Context(*context), ty: ty.clone(), span });
            }
        }
        spare.retain(|spare| meanings.iter().all(|meant| self.cost(meant, &spare.ty).is_none()));
        let hidden = [self.hidden_variants(&globals, name, span), spare].concat();
        if meanings.len() > 1 {
            // With nothing to go by, a name means the one thing that is not a variant or a member.
            let plain = |meaning: &&Expr| {
                !matches!(
                    (&meaning.kind, &meaning.ty),
                    (ExprKind::Int(_), Type::Enum(_) | Type::Section) | (ExprKind::Member(..), _)
                )
            };
            let guess = meanings.iter().find(plain).map(|meaning| Arc::new(meaning.ty.clone()));
            meanings.extend(hidden);
            return Expr { kind: ExprKind::Choice(meanings), ty: Type::Loose(guess), span };
        }
        let Some(only) = meanings.pop() else {
            return self.asset_curve(name, span).unwrap_or_else(|| self.unknown_name(name, span));
        };
        if hidden.is_empty() {
            return only;
        }
        let ty = Type::Loose(Some(Arc::new(only.ty.clone())));
        Expr { kind: ExprKind::Choice([vec![only], hidden].concat()), ty, span }
    }

    /// The library's variants of a name that a script has given to variants of its own. They count
    /// only where the library's enum is wanted.
    fn hidden_variants(&mut self, own: &[(Span, Global)], name: &str, span: Span) -> Vec<Expr> {
        let is_variant = |found: &(Span, Global)| matches!(found.1, Global::Variant(..));
        let hides = |found| is_variant(found) && !self.sources.in_library(found.0);
        if own.is_empty() || split(name).0.is_some() || !own.iter().all(hides) {
            return Vec::new();
        }
        let hidden = self.names[1].values.get(name).cloned().unwrap_or_default();
        hidden
            .into_iter()
            .filter(is_variant)
            .map(|found| self.global(found.1, name, span))
            .collect()
    }

    fn global(&mut self, global: Global, name: &str, span: Span) -> Expr {
        let (kind, ty) = match global {
            Global::Constant(declaration) => match self.signature(declaration, span) {
                Some(signature) if !signature.result.is_error() => (
                    ExprKind::Constant(self.callee(declaration, Vec::new(), span)),
                    signature.result.clone(),
                ),
                _ => return error(span),
            },
            Global::Tune(index) => (ExprKind::Context(Context::Tune(index)), self.tune_type(index)),
            Global::Clip(id) => (ExprKind::Clip(id), Type::Clip),
            Global::Handle(kind, id) => (ExprKind::Int(id as i32), kind.ty()),
            Global::Clips(set) => {
                let clips = self.clip_sets[set].1.iter().map(|&id| Expr {
                    kind: ExprKind::Clip(id),
                    ty: Type::Clip,
                    span,
                });
                (
                    ExprKind::Parts(clips.collect()),
                    Type::array(Type::Clip, Some(self.clip_sets[set].1.len() as u32)),
                )
            }
            Global::Incomplete(layers) => return self.incomplete(layers, span),
            Global::Curve(id) => (ExprKind::Curve(id), Type::Curve),
            Global::Variant(id, index) => (ExprKind::Int(index as i32), Type::Enum(id)),
            Global::Member(kind) => {
                (ExprKind::Member(kind, split(name).1.into()), member_type(kind))
            }
        };
        Expr { kind, ty, span }
    }
}
