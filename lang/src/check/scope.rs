//! Which declarations a name can mean in a file.
//!
//! Scripts see each other's names. But a name that the library or the language has too means a script's declaration only in
//! that script and in those that use it. The library sees no script's names.

use std::slice;

use rustc_hash::FxHashMap;

use super::Checker;
use super::access::space;
use super::lookup::CONTEXT;
use super::names::{Global, Names};
use crate::ast::{Demand, Name};
use crate::types::NAMED;
use crate::{Span, Type};

/// The declarations of a name in one namespace, as a place sees them.
pub(super) struct Candidates<T> {
    /// What the name means there.
    pub meant: Vec<T>,
    /// Those that give way to the library, because the place's file does not use theirs.
    pub unused: Vec<T>,
}

/// Whether the language itself has a value of some name, such as `dt` or `model`.
pub fn is_built_in_value(name: &str) -> bool {
    CONTEXT.iter().any(|known| known.0 == name) || space(name).is_some()
}

/// Whether the language itself has a type of some name.
pub fn is_built_in_type(name: &str) -> bool {
    name == "trigger" || NAMED.iter().any(|known| known.0 == name)
}

impl Checker<'_> {
    /// Whether a declaration is in the file of a place, or in one that it uses.
    pub(super) fn uses(&self, from: Span, declared: Span) -> bool {
        self.sources.uses.reaches(from.file, declared.file)
    }

    fn candidates<'s, T: 's>(
        &'s self,
        (name, from): (&str, Span),
        is_built_in: fn(&str) -> bool,
        entries: impl Fn(&'s Names) -> Option<&'s [T]>,
        place: impl Fn(&T) -> Span,
    ) -> Candidates<&'s T> {
        let in_library = self.sources.in_library(from);
        let [own, library] = self.names.each_ref().map(entries);
        let library = library.filter(|_| in_library || !name.starts_with('_'));
        let own = own.filter(|_| !in_library).into_iter().flatten();
        let (mut meant, unused): (Vec<_>, _) = own.partition(|own| {
            library.is_none() && !is_built_in(name) || self.uses(from, place(own))
        });
        if meant.is_empty() {
            meant.extend(library.into_iter().flatten());
        }
        Candidates { meant, unused }
    }

    /// Indices of declarations.
    pub(super) fn functions(&self, name: &str, from: Span) -> Candidates<&usize> {
        self.candidates(
            (name, from),
            |_| false,
            |names| names.functions.get(name).map(Vec::as_slice),
            |&index| self.declarations[index].name.span,
        )
    }

    pub(super) fn values(&self, name: &str, from: Span) -> Candidates<(Span, Global)> {
        let Candidates { meant, unused } = self.candidates(
            (name, from),
            is_built_in_value,
            |names| names.values.get(name).map(Vec::as_slice),
            |value| value.0,
        );
        // Skeletons in several files may have one member.
        let distinct = |values: Vec<&(Span, Global)>| {
            let mut members = Vec::new();
            let is_new = |value: &(Span, Global)| match value.1 {
                Global::Member(kind) if members.contains(&kind) => false,
                Global::Member(kind) => {
                    members.push(kind);
                    true
                }
                _ => true,
            };
            values.into_iter().copied().filter(is_new).collect()
        };
        Candidates { meant: distinct(meant), unused: distinct(unused) }
    }

    /// The first that `pick` takes of a name's values, for a place that wants one kind. The library's come before those of a
    /// file that is not used.
    pub(super) fn value_of_kind<T>(
        &self,
        name: &str,
        from: Span,
        pick: impl Fn(Global) -> Option<T>,
    ) -> Option<T> {
        let Candidates { meant, unused } = self.values(name, from);
        meant.into_iter().chain(unused).find_map(|value| pick(value.1))
    }

    /// Whether a type's or an asset's name gives way to a value of the library's, where either could come before a dot.
    pub(super) fn yields_to_value(&self, name: &str, from: Span, declared: Span) -> bool {
        let is_public = self.sources.in_library(from) || !name.starts_with('_');
        (is_built_in_value(name) || is_public && self.names[1].values.contains_key(name))
            && !self.uses(from, declared)
    }

    /// With where it is declared.
    pub(super) fn type_named(&self, name: &str, from: Span) -> Option<&(Span, Type)> {
        let found = self.candidates(
            (name, from),
            is_built_in_type,
            |names| names.types.get(name).map(slice::from_ref),
            |found| found.0,
        );
        found.meant.first().copied()
    }

    pub(super) fn declared_type(&self, name: &str, from: Span) -> Option<Type> {
        self.type_named(name, from).map(|found| found.1.clone())
    }

    pub(super) fn demands_of(&self, contract: &Name) -> Option<&[(Demand, Name)]> {
        let found = self.candidates(
            (&contract.text, contract.span),
            |_| false,
            |names| names.contracts.get(&contract.text).map(slice::from_ref),
            |found| found.0,
        );
        found.meant.first().map(|found| found.1.as_slice())
    }

    /// The names in a namespace, for suggestions. Those of the library that start with an underscore are private to it.
    pub(super) fn visible<'s, T: 's>(
        &'s self,
        from: Span,
        namespace: impl Fn(&'s Names) -> &'s FxHashMap<String, T>,
    ) -> impl Iterator<Item = &'s str> {
        let in_library = self.sources.in_library(from);
        let [own, library] =
            self.names.each_ref().map(|it| namespace(it).keys().map(String::as_str));
        let library = library.filter(move |name| in_library || !name.starts_with('_'));
        own.filter(move |_| !in_library).chain(library)
    }
}
