//! What to say of a name that means nothing where it stands.

use super::access::space;
use super::body::Body;
use super::lookup::CONTEXT;
use super::{codes, error, foreign_syntax, listed, quoted};
use crate::hir::{Expr, Kind};
use crate::{Diagnostic, EnumId, Span, Type};

impl Body<'_, '_> {
    pub(super) fn unknown_name(&mut self, name: &str, span: Span) -> Expr {
        if self.is_broken(name) {
            return error(span);
        }
        if let Some((what, help)) = self.misused(name, span) {
            let message = format!("`{name}` is {what}, not a value");
            return self.report(Diagnostic::new(codes::NOT_A_VALUE, span, message).help(help));
        }
        let message = format!("there is nothing named `{name}` here");
        let diagnostic = Diagnostic::new(codes::UNKNOWN_NAME, span, message);
        if let Some((declared, note)) = self.out_of_reach(name) {
            return self.report(diagnostic.note(declared, note));
        }
        if self.takes.contains_key(name) || self.bones.contains(name) {
            return self.report(diagnostic.suggest(Some(quoted(name))));
        }
        let words: Vec<&str> =
            CONTEXT.iter().map(|known| known.0).chain(["true", "false"]).collect();
        let locals = self.in_scope.keys().copied();
        let declared = self.visible((name, span), |names| &names.values);
        let known = locals
            .chain(declared.iter().map(String::as_str))
            .chain(words)
            .chain(self.curve_names());
        let diagnostic =
            match (self.nearest(name, known), foreign_syntax::advice(foreign_syntax::VALUES, name))
            {
                (None, Some(advice)) => advice.given(diagnostic),
                (None, None) if self.family(name, span).is_some() => diagnostic
                    .help(format!("to use the library's function, call it: `{name}(...)`")),
                (fix, _) => diagnostic.suggest(fix),
            };
        self.report(diagnostic)
    }

    /// What a name that is no value is, and how to get a value from it.
    fn misused(&self, name: &str, span: Span) -> Option<(&'static str, String)> {
        if space(name).is_some() {
            Some(("a space of joints", format!("name a bone in it: `{name}[\"head\"]`")))
        } else if !self.sources.uses.module(span.file, name).is_empty() {
            Some(("a module", format!("name something in it, after `{name}.`")))
        } else if let [(_, Some(skeleton)), ..] =
            self.tiers(name, span, |it| &it.skeletons).nearest()[..]
        {
            let clips = &self.catalog.asset(self.program.skeletons[skeleton].asset).clips;
            let clip = quoted(clips.first().map_or("Walk", |clip| &clip.name));
            Some(("an asset", format!("name a clip in it: `{name}.{clip}`")))
        } else if let Some(Type::Enum(id)) = self.declared_type(name, span) {
            Some(("an enum", self.name_a_variant(id)))
        } else {
            let callable = self.family(name, span)?.iter().any(|&index| {
                let found = &self.declarations[index];
                found.kind != Kind::Graph && !self.sources.in_library(found.name.span)
            });
            callable.then(|| ("a function", format!("call it: `{name}(...)`")))
        }
    }

    pub(super) fn name_a_variant(&self, id: EnumId) -> String {
        let variants = self.program.enumeration(id).variants.iter();
        format!("name a variant: {}", listed(variants.map(|variant| format!("`{variant}`")), "or"))
    }

    /// A declaration of some name that this place cannot see, and why.
    fn out_of_reach(&self, name: &str) -> Option<(Span, String)> {
        if !self.still_suggests() {
            return None;
        }
        let mut locals = self.locals.iter().rev().filter(|local| local.kind.is_some());
        if let Some(local) = locals.find(|local| self.sources.text(local.span) == name) {
            let note = "this one ends with its block; declare it before the block, with `var`";
            return Some((local.span, note.into()));
        }
        if let Some(&declared) = self.unfinished_clips.get(name) {
            return Some((declared, "this clip is made from itself, by way of that one".into()));
        }
        let graphs = self.declarations.iter().filter(|other| other.kind == Kind::Graph);
        let mut inputs = graphs.flat_map(|graph| graph.form.params());
        let input = inputs.find(|input| input.name.text == name && self.kind != Kind::Graph)?;
        Some((input.name.span, "only its graph sees this input; pass it on as an argument".into()))
    }

    pub(super) fn unknown_function(&mut self, name: &str, span: Span) -> Expr {
        let refuse = |message| Diagnostic::new(codes::UNKNOWN_FUNCTION, span, message);
        let diagnostic = if self.is_value(name, span) {
            refuse(format!("`{name}` is a value, not a function"))
        } else if let Some(Type::Enum(id)) = self.declared_type(name, span) {
            refuse(format!("`{name}` is an enum, not a function")).help(self.name_a_variant(id))
        } else {
            let diagnostic = refuse(format!("there is no function named `{name}`"));
            match foreign_syntax::advice(foreign_syntax::FUNCTIONS, name) {
                Some(advice) => advice.given(diagnostic),
                None if self.takes.contains_key(name) => {
                    diagnostic.help(format!("to play the clip, write `play({})`", quoted(name)))
                }
                None => diagnostic.suggest(self.nearest_visible(name, span, |it| &it.functions)),
            }
        };
        self.report(diagnostic)
    }
}
