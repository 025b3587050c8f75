//! Curves: those that a script declares, and those that its assets bring. An asset's go by their names in any letter case.

use super::body::Body;
use super::names::Global;
use super::{Checker, codes};
use crate::ast::{Item, Name};
use crate::hir::{Curve, CurveId, Expr, ExprKind};
use crate::{AssetKind, Diagnostic, Span, Type};

impl<'a> Checker<'a> {
    pub(super) fn declare_curves(&mut self, items: impl Iterator<Item = &'a Item>) {
        for item in items {
            if let Item::Curve { name, default } = item {
                let default =
                    default.as_ref().and_then(|value| Body::outside(self, name).float(value));
                let id = self.declare_curve(name, default);
                self.add_value(name, Global::Curve(id));
            }
        }
        for asset in &self.catalog.assets {
            for name in &asset.curves {
                let known = self.curve_ids.get(&name.to_lowercase()).copied();
                let id = known.unwrap_or_else(|| self.add_curve(name, None));
                self.program.curves[id.0 as usize].stepped |= asset.kind == AssetKind::Flipbook;
            }
        }
    }

    /// Clips and hosts know a curve by its name alone, so those of one name in several files are one.
    fn declare_curve(&mut self, name: &Name, default: Option<f32>) -> CurveId {
        let mut earlier = self.names[0].values.get(&name.text).into_iter().flatten();
        let Some((first, id)) = earlier.find_map(|it| match it.1 {
            Global::Curve(id) => Some((it.0, id)),
            _ => None,
        }) else {
            return self.add_curve(&name.text, default);
        };
        let known = &mut self.program.curves[id.0 as usize].default;
        *known = known.or(default);
        if default.is_some() && default != *known && first.file != name.span.file {
            let message = format!("the curve `{}` has another value in another file", name.text);
            let error = Diagnostic::new(codes::DUPLICATE, name.span, message);
            let help = "curves of one name are one curve; give both the same value, or rename one";
            self.report(error.note(first, "first declared here").help(help));
        }
        id
    }

    /// No script calls the node that applies expressions: the specialiser ends an avatar's graph with it.
    pub(super) fn require_expressions(&mut self) {
        if self.catalog.assets.iter().any(|asset| !asset.avatar.expressions.is_empty()) {
            self.program.express = self.require_from_library("_express");
        }
    }

    /// A curve of an asset's clips, or a morph. A morph becomes a curve only when it is named, so that poses do not carry
    /// shapes that nothing drives.
    pub(super) fn asset_curve(&mut self, name: &str, span: Span) -> Option<Expr> {
        if self.sources.in_library(span) {
            return None;
        }
        let folded = name.to_lowercase();
        let (known, morph) =
            (self.curve_ids.get(&folded).copied(), self.morphs.get(&folded).copied());
        let mut curves = self.catalog.assets.iter().flat_map(|asset| &asset.curves);
        let id = match morph {
            Some((name, _)) => known.unwrap_or_else(|| self.add_curve(name, None)),
            None => known.filter(|_| curves.any(|known| known.to_lowercase() == folded))?,
        };
        Some(Expr { kind: ExprKind::Curve(id), ty: Type::Curve, span })
    }

    /// For suggestions.
    pub(super) fn curve_names(&self) -> impl Iterator<Item = &str> {
        let morphs = self.catalog.assets.iter().flat_map(|asset| &asset.morphs);
        self.program.curves.iter().map(|curve| &*curve.name).chain(morphs.map(|morph| &*morph.0))
    }

    fn add_curve(&mut self, name: &str, default: Option<f32>) -> CurveId {
        let (id, folded) = (CurveId(self.program.curves.len() as u32), name.to_lowercase());
        self.program.curves.push(Curve { name: name.into(), default, stepped: false });
        self.curve_ids.entry(folded).or_insert(id);
        id
    }
}
