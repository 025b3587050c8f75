//! Interfaces and the layers that implement them. An interface is an enum of its complete layers.
//! Each of their functions takes that value last, as `self`, so a child that gives only data runs
//! its parent's code.

use rustc_hash::FxHashMap;

use super::body::Body;
use super::declare::Form;
use super::names::Global;
use super::{Checker, codes, listed};
use crate::ast::{self, FunctionKind, Name, Parent};
use crate::hir::{self, Kind};
use crate::limits::DEPTH;
use crate::{Diagnostic, EnumId, Span, Type};

/// An interface, or some layers.
pub(super) struct Layers<'a> {
    pub written: &'a ast::Layers,
    /// Itself, its parent, and so on up to its interface. Empty if that line is broken.
    pub line: Vec<usize>,
    pub interface: EnumId,
    /// Its place in the interface's enum, if nothing is left for a child to give.
    pub variant: Option<u32>,
    /// Its own declarations, and whether each has a value or a body.
    pub members: FxHashMap<&'a str, (usize, bool)>,
}

impl<'a> Checker<'a> {
    pub(super) fn declare_layers(&mut self, all: Vec<&'a ast::Layers>) {
        for (index, layers) in all.iter().enumerate() {
            self.add_name(&layers.name, index, |it| &mut it.layers);
        }
        let parents: Vec<_> = all.iter().map(|layers| self.parent_of(layers, &all)).collect();
        for (index, &written) in all.iter().enumerate() {
            let mut line: Vec<usize> = std::iter::successors(Some(index), |&at| parents[at])
                .take(DEPTH as usize + 1)
                .collect();
            if line.len() > DEPTH as usize {
                let message = format!(
                    "`{}` extends itself, or a line of more than {DEPTH} layers",
                    written.name.text
                );
                self.report(Diagnostic::new(codes::RECURSION, written.name.span, message));
            }
            if !matches!(all[line[line.len() - 1]].parent, Parent::None) {
                self.broken.insert(&written.name.text);
                line.clear();
            }
            let interface = EnumId(self.program.enums.len() as u32);
            if matches!(written.parent, Parent::None) {
                self.add_type(&written.name, Type::Enum(interface));
                self.program.enums.push(hir::Enum {
                    name: self.host_name(&written.name),
                    span: written.name.span,
                    variants: Vec::new(),
                    incomplete: Vec::new(),
                });
            }
            self.layers.push(Layers {
                written,
                line,
                interface,
                variant: None,
                members: FxHashMap::default(),
            });
        }
        let mut order: Vec<usize> =
            (0..all.len()).filter(|&index| !self.layers[index].line.is_empty()).collect();
        order.sort_by_key(|&index| self.layers[index].line.len());
        order.iter().for_each(|&index| self.declare_members(index));
        order.sort_unstable();
        for index in order.into_iter().filter(|&index| parents[index].is_some()) {
            self.name_layers(index, parents.contains(&Some(index)));
        }
    }

    fn parent_of(&mut self, layers: &ast::Layers, all: &[&ast::Layers]) -> Option<usize> {
        let (name, what) = match &layers.parent {
            Parent::None => return None,
            Parent::Implements(name) => (name, "interface"),
            Parent::Extends(name) => (name, "`layers`"),
        };
        let fits =
            |&index: &usize| matches!(all[index].parent, Parent::None) == (what == "interface");
        let found = self.resolve(&name.text, name.span, |it| &it.layers).filter(fits);
        if found.is_none() && !self.is_broken(&name.text) {
            let mut known = self.visible((&name.text, name.span), |it| &it.layers);
            known.retain(|it| {
                self.tiers(it, name.span, |it| &it.layers).nearest().iter().any(|it| fits(&it.1))
            });
            let fix = self.nearest(&name.text, known.iter().map(String::as_str));
            let diagnostic = Diagnostic::new(
                codes::UNKNOWN_NAME,
                name.span,
                format!("there is no {what} named `{}`", name.text),
            );
            self.report(
                diagnostic
                    .suggest(fix)
                    .help("an interface comes after `:`, and a parent after `extends`"),
            );
        }
        found
    }

    /// The declarations of a name in some layers and those above, nearest first.
    pub(super) fn inherited(
        &self,
        layers: usize,
        name: &str,
    ) -> impl DoubleEndedIterator<Item = (usize, bool)> {
        self.layers[layers]
            .line
            .iter()
            .filter_map(move |&at| self.layers[at].members.get(name).copied())
    }

    fn declare_members(&mut self, index: usize) {
        let Layers { written, ref line, .. } = self.layers[index];
        self.layers[index].interface = self.layers[line[line.len() - 1]].interface;
        let names = written
            .data
            .iter()
            .map(|datum| &datum.1.name)
            .chain(written.functions.iter().map(|function| &function.name));
        self.forbid_repeats(names);
        for (declares, param) in &written.data {
            let first = self.inherited(index, &param.name.text).next_back().map(|first| first.0);
            if first.is_none() && !declares && matches!(written.parent, Parent::None) {
                let name = &param.name;
                let message = "an interface declares its values with `let`";
                let diagnostic = Diagnostic::new(codes::BAD_LAYERS, name.span, message);
                self.report(diagnostic.suggest(Some(format!("let {}", name.text))));
                self.broken.insert(&name.text);
            } else if first.is_none() && !declares {
                self.unknown_member(index, &param.name);
            } else if self.may_override(first, &param.name, Kind::Constant) {
                self.add_member(
                    index,
                    &param.name,
                    Kind::Constant,
                    Form::Datum(param, first),
                    param.default.is_some(),
                );
            }
        }
        for function in &written.functions {
            let kind = if function.kind == FunctionKind::Fn { Kind::Fn } else { Kind::Node };
            let first = self.inherited(index, &function.name.text).next_back().map(|first| first.0);
            if let Some(generic) = function.generics.first() {
                self.bad_declaration(generic.span, "a function of some layers cannot be generic");
            } else if self.may_override(first, &function.name, kind) {
                self.add_member(
                    index,
                    &function.name,
                    kind,
                    Form::Function(function),
                    function.body.is_some(),
                );
            }
        }
    }

    fn add_member(
        &mut self,
        layers: usize,
        name: &'a Name,
        kind: Kind,
        form: Form<'a>,
        given: bool,
    ) {
        let declaration = self.add_declaration(name, kind, form);
        self.declarations[declaration].owner = Some(layers);
        self.layers[layers].members.insert(&name.text, (declaration, given));
    }

    fn may_override(&mut self, first: Option<usize>, name: &'a Name, kind: Kind) -> bool {
        let Some(first) =
            first.map(|first| &self.declarations[first]).filter(|first| first.kind != kind)
        else {
            return true;
        };
        let [was, is] = [first.kind, kind].map(|kind| match kind {
            Kind::Fn => "a `fn`",
            Kind::Node => "a `node`",
            _ => "a value",
        });
        let message = format!("`{}` is first declared as {was}, so it cannot be {is}", name.text);
        self.report(
            Diagnostic::new(codes::BAD_LAYERS, name.span, message)
                .note(first.name.span, "first declared here"),
        );
        self.broken.insert(&name.text);
        false
    }

    pub(super) fn unknown_member(&mut self, layers: usize, name: &Name) {
        if self.is_broken(&name.text) {
            return;
        }
        let known =
            self.layers[layers].line.iter().flat_map(|&at| self.layers[at].members.keys().copied());
        let message = format!(
            "`{}` has nothing named `{}`",
            self.layers[layers].written.name.text, name.text
        );
        self.report(
            Diagnostic::new(codes::UNKNOWN_FIELD, name.span, message)
                .suggest(self.nearest(&name.text, known)),
        );
    }

    /// The members that nothing in a line of layers has given.
    fn missing(&self, layers: usize) -> Vec<(&'a str, Kind)> {
        let members = self.layers[layers].line.iter().flat_map(|&at| &self.layers[at].members);
        let missing =
            members.filter(|(name, _)| !self.inherited(layers, name).any(|member| member.1));
        let missing = missing.filter(|(name, _)| !self.is_broken(name));
        let mut missing: Vec<_> =
            missing.map(|(&name, member)| (name, self.declarations[member.0].kind)).collect();
        missing.sort_by_key(|member| member.0);
        missing.dedup();
        missing
    }

    fn name_layers(&mut self, index: usize, has_children: bool) {
        let Layers { written, interface, .. } = self.layers[index];
        let missing = self.missing(index);
        if missing.is_empty() {
            let name = self.host_name(&written.name);
            let variants = &mut self.program.enums[interface.0 as usize].variants;
            let variant = variants.len() as u32;
            variants.push(name);
            self.layers[index].variant = Some(variant);
            self.add_value(&written.name, Global::Variant(interface, variant));
        } else if !has_children && missing.iter().any(|member| member.1 != Kind::Constant) {
            self.broken.insert(&written.name.text);
            self.incomplete(index, written.name.span);
        } else {
            let lacks = listed(missing.iter().map(|member| format!("`{}`", member.0)), "and");
            let name = self.host_name(&written.name);
            self.program.enums[interface.0 as usize].incomplete.push((name, lacks));
            self.add_value(&written.name, Global::Incomplete(index));
        }
    }

    pub(super) fn incomplete(&mut self, layers: usize, span: Span) -> hir::Expr {
        let missing =
            listed(self.missing(layers).iter().map(|member| format!("`{}`", member.0)), "and");
        let message = format!(
            "`{}` cannot be linked, because it lacks {missing}",
            self.layers[layers].written.name.text
        );
        self.report(
            Diagnostic::new(codes::BAD_LAYERS, span, message)
                .help("give that in these layers, or link a child of theirs that does"),
        )
    }

    /// A call does not know which layers are linked, so any other default would be ignored.
    fn forbid_other_defaults(&mut self, declaration: usize, first: usize) {
        let [own, first] = [declaration, first].map(|at| self.declarations[at].form.params());
        for (own, first) in own.iter().zip(first) {
            let text = |param: &ast::Param| Some(self.sources.text(param.default.as_ref()?.span));
            if let Some(default) = own.default.as_ref().filter(|_| text(own) != text(first)) {
                let message = "a default is taken from the first declaration, so leave this out";
                let diagnostic = Diagnostic::new(codes::BAD_LAYERS, default.span, message);
                self.report(diagnostic.note(first.name.span, "first declared here"));
            }
        }
    }

    /// A member must take and give what its first declaration does.
    pub(super) fn check_override(&mut self, declaration: usize, layers: usize) {
        let name = self.declarations[declaration].name;
        let Some((first, _)) = self.inherited(layers, &name.text).next_back() else { return };
        if first != declaration {
            self.program.overrides.push((name.span, self.declarations[first].name.span));
        }
        let [mut own, wanted] = [declaration, first].map(|at| {
            self.signature(at, name.span).map(|it| (it.params.clone(), it.result.clone()))
        });
        self.forbid_other_defaults(declaration, first);
        let mut what = "the parameters and the result";
        if let Form::Datum(ast::Param { ty: Some(ty), .. }, Some(_)) =
            self.declarations[declaration].form
        {
            let ty = Body::outside(self, name).written_type(ty);
            (own, what) = (Some((Vec::new(), ty)), "the type");
        }
        if own != wanted
            && own
                .iter()
                .chain(&wanted)
                .all(|it| !it.1.is_error() && !it.0.iter().any(Type::is_error))
        {
            let message =
                format!("`{}` must have {what} that it is first declared with", name.text);
            let first = self.declarations[first].name.span;
            self.report(
                Diagnostic::new(codes::BAD_LAYERS, name.span, message)
                    .note(first, "first declared here"),
            );
        }
    }
}
