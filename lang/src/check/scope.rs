//! Which declarations a name can mean in a file: its own, then those of the files that it uses, then the library's.
//!
//! The library is one module, which sees no script's names.

use rustc_hash::FxHashMap;

use super::Checker;
use super::access::space;
use super::annotations::Handle;
use super::lookup::CONTEXT;
use super::names::{Global, Names, Namespace};
use crate::ast::{Demand, Name};
use crate::{Reach, Span, Type};

/// The declarations of a name in one namespace, by how a place knows them.
pub(super) struct Tiers<T> {
    pub own: Vec<(Span, T)>,
    pub used: Vec<(Span, T)>,
    pub library: Vec<(Span, T)>,
    /// Those of other scripts, and private ones.
    pub unseen: Vec<(Span, T)>,
}

impl<T> Tiers<T> {
    /// Those that hide the rest.
    pub fn nearest(self) -> Vec<(Span, T)> {
        [self.own, self.used, self.library]
            .into_iter()
            .find(|it| !it.is_empty())
            .unwrap_or_default()
    }
}

/// The values of a name.
pub(super) struct Values {
    pub meant: Vec<(Span, Global)>,
    /// Those that count only where their type is wanted, and none that is meant will do.
    pub spare: Vec<(Span, Global)>,
}

/// Whether the language itself has a value of some name, such as `dt` or `model`.
fn is_built_in_value(name: &str) -> bool {
    CONTEXT.iter().any(|known| known.0 == name) || space(name).is_some()
}

/// A name's module, if it is written with one, and the rest.
pub(super) fn split(name: &str) -> (Option<&str>, &str) {
    name.split_once('.').map_or((None, name), |(module, bare)| (Some(module), bare))
}

impl Checker<'_> {
    pub(super) fn is_private(&self, declared: Span) -> bool {
        let before = self.private.range(..=Span { end: u32::MAX, ..declared }).next_back();
        before.is_some_and(|whole| whole.contains(declared))
    }

    /// How a place knows a script's declaration.
    fn known_as(&self, from: Span, module: Option<&str>, declared: Span) -> Option<Reach> {
        let reach = self.sources.uses.reach(from.file, module, declared.file)?;
        (from.file == declared.file || !self.is_private(declared)).then_some(reach)
    }

    pub(super) fn tiers<T: Clone>(
        &self,
        name: &str,
        from: Span,
        namespace: impl Fn(&Names) -> &Namespace<T>,
    ) -> Tiers<T> {
        let ((module, bare), in_library) = (split(name), self.sources.in_library(from));
        let [scripts, library] = self.names.each_ref().map(|it| namespace(it).get(bare));
        let is_open = |it: &&(Span, T)| module.is_none() && (in_library || !self.is_private(it.0));
        let library = library.into_iter().flatten().filter(is_open).cloned().collect();
        let mut tiers = Tiers { own: Vec::new(), used: Vec::new(), library, unseen: Vec::new() };
        for found in scripts.filter(|_| !in_library).into_iter().flatten() {
            match self.known_as(from, module, found.0) {
                Some(Reach::Own) => tiers.own.push(found.clone()),
                Some(Reach::Used) => tiers.used.push(found.clone()),
                None => tiers.unseen.push(found.clone()),
            }
        }
        tiers
    }

    /// The one declaration that a name means. If it could mean several, that is reported, and it is taken for the first.
    pub(super) fn resolve<T: Clone>(
        &mut self,
        name: &str,
        from: Span,
        namespace: impl Fn(&Names) -> &Namespace<T>,
    ) -> Option<T> {
        let found = self.tiers(name, from, namespace).nearest();
        self.forbid_doubt(name, from, found.iter().map(|it| it.0));
        found.into_iter().next().map(|it| it.1)
    }

    /// Whether a name means anything in a namespace.
    pub(super) fn knows<T: Clone>(
        &self,
        name: &str,
        from: Span,
        namespace: impl Fn(&Names) -> &Namespace<T>,
    ) -> bool {
        !self.tiers(name, from, namespace).nearest().is_empty()
    }

    /// A skeleton's member is looked up in each graph's skeleton, and a section in its montage. So any file can name those.
    pub(super) fn values(&self, name: &str, from: Span) -> Values {
        let Tiers { own, used, library, mut unseen } = self.tiers(name, from, |it| &it.values);
        unseen.retain(|it| matches!(it.1, Global::Member(_) | Global::Handle(Handle::Section, _)));
        let mut spare = if split(name).0.is_none() { unseen } else { Vec::new() };
        let mut meant = match (own.is_empty(), used.is_empty()) {
            (false, _) => {
                let is_hidden = |it: &(Span, Global)| own.iter().any(|own| own.1.rivals(it.1));
                spare.splice(0..0, used.into_iter().filter(|it| !is_hidden(it)));
                own
            }
            (true, false) => used,
            (true, true) => library,
        };
        if meant.is_empty() && !is_built_in_value(name) {
            meant.append(&mut spare);
        }
        // Several files may name one member, section or curve.
        let mut seen = Vec::new();
        for list in [&mut meant, &mut spare] {
            list.retain(|it| {
                !seen.contains(&it.1) && {
                    seen.push(it.1);
                    true
                }
            });
        }
        Values { meant, spare }
    }

    /// The one that `pick` takes of a name's values, for a place that wants one kind.
    pub(super) fn value_of_kind<T>(
        &mut self,
        name: &str,
        from: Span,
        pick: impl Fn(Global) -> Option<T>,
    ) -> Option<T> {
        let Values { meant, spare } = self.values(name, from);
        let library = self.tiers(name, from, |it| &it.values).library;
        let of_kind = |mut all: Vec<(Span, Global)>| {
            all.retain(|it| pick(it.1).is_some());
            Some(all).filter(|all| !all.is_empty())
        };
        let found = [meant, spare, library].into_iter().find_map(of_kind)?;
        self.forbid_doubt(name, from, found.iter().map(|it| it.0));
        pick(found[0].1)
    }

    /// The same as [`resolve`](Self::resolve) would give, for a message or a guess.
    pub(super) fn declared_type(&self, name: &str, from: Span) -> Option<Type> {
        self.tiers(name, from, |it| &it.types).nearest().into_iter().next().map(|it| it.1)
    }

    pub(super) fn demands_of(&mut self, contract: &Name) -> Option<Vec<(Demand, Name)>> {
        self.resolve(&contract.text, contract.span, |it| &it.contracts)
    }

    /// The library's functions of some name, private or not.
    pub(super) fn library_functions(&self, name: &str) -> Option<Vec<usize>> {
        Some(self.names[1].functions.get(name)?.iter().map(|it| it.1).collect())
    }

    /// The names in a namespace that a place could write as it has written `like`, for suggestions.
    pub(super) fn visible<T>(
        &self,
        (like, from): (&str, Span),
        namespace: impl Fn(&Names) -> &Namespace<T>,
    ) -> Vec<String> {
        let (module, in_library) = (split(like).0, self.sources.in_library(from));
        let is_seen = |declared: Span| match self.sources.in_library(declared) {
            true => module.is_none() && (in_library || !self.is_private(declared)),
            false => self.known_as(from, module, declared).is_some(),
        };
        let all = self.names.iter().flat_map(|it| FxHashMap::iter(namespace(it)));
        let seen = all.filter(|it| self.still_suggests() && it.1.iter().any(|it| is_seen(it.0)));
        seen.map(|(name, _)| module.map_or(name.clone(), |it| format!("{it}.{name}"))).collect()
    }

    /// The one of those that is nearest to a name.
    pub(super) fn nearest_visible<T>(
        &self,
        name: &str,
        from: Span,
        namespace: impl Fn(&Names) -> &Namespace<T>,
    ) -> Option<String> {
        self.nearest(name, self.visible((name, from), namespace).iter().map(String::as_str))
    }
}
