//! The namespaces, and adding to them without a clash.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::annotations::Handle;
use super::declare::{Declaration, Form};
use super::signature::Resolution;
use super::{Checker, codes};
use crate::ast::{self, MemberKind, Name};
use crate::hir::{self, ClipId, CurveId, Kind};
use crate::{AssetId, Diagnostic, EnumId, Span, Type};

/// The names of the scripts, or of the library. Each map is a namespace of its own.
#[derive(Default)]
pub(super) struct Names {
    pub types: FxHashMap<String, (Span, Type)>,
    /// Indices of declarations. A name has several if their parameters differ.
    pub functions: FxHashMap<String, Vec<usize>>,
    /// Variants and members of skeletons may share a name with anything.
    pub values: FxHashMap<String, Vec<(Span, Global)>>,
    /// Assets and skeletons, as indices into the program's skeletons.
    pub skeletons: FxHashMap<String, (Span, usize)>,
    pub contracts: FxHashMap<String, (Span, Vec<(ast::Demand, Name)>)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Global {
    Constant(usize),
    Clip(ClipId),
    Curve(CurveId),
    Variant(EnumId, u32),
    Member(MemberKind),
    Handle(Handle, u32),
    /// An index into the sets of clips.
    Clips(usize),
    /// Layers that leave something for a child to give.
    Incomplete(usize),
}

impl<'a> Checker<'a> {
    pub(super) fn names_at(&mut self, span: Span) -> &mut Names {
        &mut self.names[usize::from(self.sources.in_library(span))]
    }

    pub(super) fn add_declaration(&mut self, name: &'a Name, kind: Kind, form: Form<'a>) -> usize {
        self.declarations.push(Declaration {
            name,
            kind,
            form,
            signature: Resolution::Unseen,
            owner: None,
        });
        self.declarations.len() - 1
    }

    pub(super) fn add_function(&mut self, name: &'a Name, kind: Kind, form: Form<'a>) {
        let index = self.add_declaration(name, kind, form);
        self.names_at(name.span).functions.entry(name.text.clone()).or_default().push(index);
    }

    pub(super) fn add_type(&mut self, name: &Name, ty: Type) {
        match self.names_at(name.span).types.entry(name.text.clone()) {
            Entry::Vacant(free) => _ = free.insert((name.span, ty)),
            Entry::Occupied(taken) => {
                let first = taken.get().0;
                self.duplicate(name, first);
            }
        }
    }

    pub(super) fn add_value(&mut self, name: &Name, global: Global) {
        let alone = |global| match global {
            Global::Constant(_) | Global::Clip(_) | Global::Clips(_) | Global::Curve(_) => {
                Some(None)
            }
            Global::Handle(kind, _) => Some(Some(kind)),
            _ => None,
        };
        let meanings = self.names_at(name.span).values.entry(name.text.clone()).or_default();
        let rival = alone(global)
            .and_then(|kind| meanings.iter().find(|meaning| alone(meaning.1) == Some(kind)));
        if let Some(&(first, _)) = rival {
            self.duplicate(name, first);
        } else if !matches!(global, Global::Member(_))
            || meanings.iter().all(|known| known.1 != global || known.0.file != name.span.file)
        {
            meanings.push((name.span, global));
        }
    }

    pub(super) fn add_skeleton(&mut self, name: &'a Name, asset: Option<AssetId>) -> Option<usize> {
        if let Some(&(first, _)) = self.names[0].skeletons.get(&name.text) {
            self.duplicate(name, first);
            return None;
        }
        let Some(asset) = asset else {
            self.broken.insert(&name.text);
            return None;
        };
        let index = self.program.skeletons.len();
        self.names[0].skeletons.insert(name.text.clone(), (name.span, index));
        let members = FxHashMap::default();
        self.program.skeletons.push(hir::Skeleton {
            name: name.text.clone(),
            asset,
            family: index,
            members,
        });
        Some(index)
    }

    pub(super) fn forbid_repeats<'n>(&mut self, names: impl Iterator<Item = &'n Name>) {
        let mut first = FxHashMap::default();
        let mut reported = FxHashSet::default();
        for name in names {
            let span = *first.entry(&name.text).or_insert(name.span);
            if span != name.span && reported.insert(&name.text) {
                self.duplicate(name, span);
            }
        }
    }

    pub(super) fn duplicate(&mut self, name: &Name, first: Span) {
        let message = format!("`{}` is declared twice", name.text);
        let label = match name.text.starts_with(ast::LOD) {
            true => "list all that a level drops in one line",
            // The lowering gives what it makes up the span of the crowd's name.
            false if name.text == "state" && self.sources.text(name.span) != "state" => {
                "a crowd with no `pick` has this input already"
            }
            false => "give this one another name",
        };
        let diagnostic = Diagnostic::new(codes::DUPLICATE, name.span, message);
        self.report(diagnostic.label(label).note(first, "first declared here"));
    }

    pub(super) fn bad_declaration(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::new(codes::BAD_DECLARATION, span, message));
    }
}
