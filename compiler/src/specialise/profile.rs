//! For the profiler: code that says which place in the script it is running. Time in the library is laid at the script's
//! call. It changes no result, and is compiled only on request.

use posec_lang::Span;
use posec_lang::hir::{Expr, ExprKind, Kind};

use super::{Specialiser, Step};
use crate::ir::{Address, Space};
use crate::layout::record;

impl Specialiser<'_> {
    /// Lays the code that follows at an expression. If that is a change, it gives the site to go back to.
    pub(super) fn enter_site(&mut self, expr: &Expr) -> Option<Option<u32>> {
        if !self.profiles || self.folding || self.sources.in_library(expr.span) {
            return None;
        }
        let called = match &expr.kind {
            ExprKind::Call(function, _) => Some(*function),
            ExprKind::Rig(call) => Some(call.rig),
            _ => None,
        };
        // Arithmetic from the library counts as the caller's own.
        let is_named = |&id: &_| {
            let function = self.program.function(id);
            function.kind != Kind::Fn && !matches!(function.kind, Kind::Builtin(_))
                || function.result == posec_lang::Type::Pose
        };
        let (site, outer) = (self.site(expr.span).bits(), self.unit.b.site());
        match called.filter(is_named) {
            Some(function) => _ = self.out.spenders.insert(site, function),
            None => _ = self.out.spenders.entry(site).or_insert(self.frames.last()?.function),
        }
        self.unit.b.enter(Some(site));
        Some(outer)
    }

    /// Room for a record, which if it is profiled follows its site.
    pub(super) fn reserve_record(&mut self, words: u64, span: Span) -> Step<Address> {
        if !self.profiles {
            return self.reserve(Space::Logic, words, span);
        }
        let address =
            self.reserve(Space::Logic, words.saturating_add(record::SITE_BEFORE.into()), span)?;
        let site = self.site(span);
        self.unit.b.store(address, site);
        Ok(address.plus(record::SITE_BEFORE))
    }
}
