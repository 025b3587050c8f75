//! What to say of a name that two files declare, or that only a file which is not used does.

use super::scope::split;
use super::{Checker, codes, listed};
use crate::ast::{Item, Name};
use crate::{Code, Diagnostic, FileId, Span};

const UNKNOWN: [Code; 5] = [
    codes::UNKNOWN_NAME,
    codes::UNKNOWN_TYPE,
    codes::UNKNOWN_FUNCTION,
    codes::UNKNOWN_ASSET,
    codes::UNKNOWN_CURVE,
];

impl<'a> Checker<'a> {
    /// A name after `as` is its file's alone. Before a dot, it must not pass for a value or a type of that file.
    pub(super) fn check_modules(&mut self, items: &'a [Item]) {
        let modules = items.iter().filter_map(|item| match item {
            Item::Use { module, .. } => module.as_ref(),
            _ => None,
        });
        self.forbid_repeats(modules.clone());
        for module @ Name { text, span } in modules {
            let values = self.tiers(text, *span, |it| &it.values).own;
            let types = self.tiers(text, *span, |it| &it.types).own;
            let values = values.iter().filter(|it| it.1.rivals(it.1)).map(|it| it.0);
            if let Some(rival) = values.chain(types.iter().map(|it| it.0)).next() {
                self.duplicate(module, rival);
            }
        }
    }

    /// Reports a name whose declarations are in more than one file, and tells whether it did.
    pub(super) fn forbid_doubt(
        &mut self,
        name: &str,
        at: Span,
        declared: impl Iterator<Item = Span>,
    ) -> bool {
        let mut declared: Vec<Span> = declared.collect();
        declared.dedup_by_key(|it| it.file);
        if declared.len() < 2 || declared.iter().any(|&it| self.sources.in_library(it)) {
            return false;
        }
        let bare = split(name).1;
        let path = |it: &Span| self.sources.use_path(at.file, it.file);
        let message =
            format!("`{name}` could be the one in {}", listed(declared.iter().map(path), "or in"));
        let way = |it: &Span| match self.module_with(at.file, it.file) {
            Some(module) => format!("`{module}.{bare}`"),
            None => {
                let module = &self.module_names[&it.file];
                format!("`{module}.{bare}` after `use {} as {module}`", path(it))
            }
        };
        let help = format!("say which: {}", listed(declared.iter().map(way), "or"));
        let error = Diagnostic::new(codes::AMBIGUOUS, at, message).help(help);
        self.report(declared.iter().fold(error, |all, &it| all.note(it, "it could be this one")));
        true
    }

    /// If a name that is unknown is declared in another file, tells how to reach that, in place of any other advice.
    pub(super) fn with_way_to_reach(&self, found: Diagnostic) -> Diagnostic {
        if !UNKNOWN.contains(&found.code) || self.sources.file(found.span.file).is_standard() {
            return found;
        }
        let (at, name) = (found.span, self.sources.text(found.span));
        let (module, bare) = split(name);
        let mut unseen: Vec<Span> = Vec::new();
        let mut look = |places: Vec<Span>| unseen.extend(places);
        macro_rules! unseen {
            ($($namespace:ident),*) => {{
                $(look(self.tiers(name, at, |it| &it.$namespace).unseen.iter().map(|it| it.0).collect());)*
            }};
        }
        match found.code {
            codes::UNKNOWN_TYPE => unseen!(types),
            codes::UNKNOWN_FUNCTION => unseen!(functions),
            codes::UNKNOWN_ASSET => unseen!(skeletons),
            _ => unseen!(values, types, graphs, contracts, layers),
        }
        unseen
            .sort_by_key(|it| (self.is_private(*it), self.module_with(at.file, it.file).is_none()));
        unseen.dedup_by_key(|it| it.file);
        let plain = Diagnostic::new(found.code, at, found.message.clone());
        if let Some(module) = module.filter(|it| self.sources.uses.module(at.file, it).is_empty()) {
            let line = format!("`use \"{module}.pose\" as {module}`");
            return plain.help(format!("no file is used as `{module}`; add a line such as {line}"));
        }
        let Some(&first) = unseen.first().filter(|_| found.notes.is_empty()) else { return found };
        if self.is_private(first) {
            return plain.note(first, "this one is `private`, so only its own file can name it");
        }
        let public = unseen.iter().filter(|it| !self.is_private(**it)).take(4);
        let noted = public.fold(plain, |all, &it| all.note(it, "it is declared here"));
        if let Some(module) = self.module_with(at.file, first.file) {
            return noted.suggest(Some(format!("{module}.{bare}")));
        }
        if module.is_some() {
            return found;
        }
        let line = format!("use {}", self.sources.use_path(at.file, first.file));
        let help = format!("this file does not use that one; add `{line}`");
        Diagnostic { import: Some(line), ..noted.help(help) }
    }

    /// A name after `as` by which one file knows another's names.
    fn module_with(&self, from: FileId, to: FileId) -> Option<&str> {
        let uses = &self.sources.uses;
        let own = uses.iter().filter(|it| it.user == from && it.used == to);
        let through = uses.iter().filter(|it| it.user == from && it.used != to);
        let mut modules = own.chain(through).filter_map(|it| it.module.as_deref());
        modules.find(|module| uses.reach(from, Some(module), to).is_some())
    }
}
