//! Reaches the data and the functions of whichever layers are linked.

use std::collections::BTreeMap;

use super::body::Body;
use super::declare::{Declaration, Form};
use super::overload::Argument;
use super::{codes, error};
use crate::ast::{Function, Name};
use crate::hir::{BindingKind, Expr, ExprKind, Kind, LocalId, Row, Test};
use crate::{Diagnostic, Span, Type};

impl<'a> Body<'_, 'a> {
    /// The layers whose members a value has: its interface, or for `self`, those that the code is in.
    pub(super) fn layers_of(&self, value: &Expr) -> Option<usize> {
        let Type::Enum(id) = value.ty else { return None };
        let is_self = matches!(value.kind, ExprKind::Local(local) if local.0 as usize + 1 == self.form.params().len());
        self.owner.filter(|_| is_self).or_else(|| {
            self.layers.iter().position(|layers| layers.line.len() == 1 && layers.interface == id)
        })
    }

    /// `self`, if the code is in some layers that have a member of this name.
    pub(super) fn own_member(
        &mut self,
        name: &str,
        is_data: bool,
        span: Span,
    ) -> Option<(usize, Expr)> {
        let layers = self.owner?;
        let (member, _) = self.inherited(layers, name).next()?;
        if self.kind == Kind::Constant || self.result.is_none() {
            return (is_data && !self.is_value(name, span)).then(|| {
                let message = format!("`{name}` depends on which layers are linked");
                let diagnostic = Diagnostic::new(codes::BAD_LAYERS, span, message);
                (layers, self.report(diagnostic.help("use it in the body of a `fn` or a `node`")))
            });
        }
        let own = LocalId(self.form.params().len() as u32 - 1);
        ((self.declarations[member].kind == Kind::Constant) == is_data)
            .then(|| (layers, self.local(own, span)))
    }

    /// A table from each complete child of some layers to what it has for a name.
    fn table(
        &mut self,
        layers: usize,
        name: &str,
        subject: Expr,
        ty: &Type,
        value: impl Fn(&mut Self, usize) -> ExprKind,
    ) -> Expr {
        let span = subject.span;
        let mut givers = BTreeMap::<usize, Vec<Test>>::new();
        for (index, child) in
            self.layers.iter().enumerate().filter(|(_, child)| child.line.contains(&layers))
        {
            if let Some((variant, given)) =
                child.variant.zip(self.inherited(index, name).find(|member| member.1))
            {
                givers.entry(given.0).or_default().push(Test::Equal(variant.into()));
            }
        }
        self.facts.size += 4 * givers.len() as u64;
        let mut row = |(giver, tests)| {
            self.signature(giver, span);
            Row {
                cells: vec![tests],
                value: Expr { kind: value(self, giver), ty: ty.clone(), span },
            }
        };
        let rows: Vec<Row> = givers.into_iter().map(&mut row).collect();
        Expr {
            kind: if rows.is_empty() {
                ExprKind::Zero
            } else {
                ExprKind::Match(vec![subject], rows)
            },
            ty: ty.clone(),
            span,
        }
    }

    fn member(&mut self, layers: usize, name: &Name, is_data: bool) -> Option<usize> {
        let Some((first, _)) = self.inherited(layers, &name.text).next_back() else {
            self.unknown_member(layers, name);
            return None;
        };
        if (self.declarations[first].kind == Kind::Constant) == is_data {
            return Some(first);
        }
        let message = format!(
            "`{}` is {}",
            name.text,
            if is_data { "a function, so call it" } else { "a value, not a function" }
        );
        self.report(Diagnostic::new(codes::NOT_A_VALUE, name.span, message));
        None
    }

    /// `weapon.equip`
    pub(super) fn datum(&mut self, layers: usize, linked: Expr, name: &Name, span: Span) -> Expr {
        let Some(signature) =
            self.member(layers, name, true).and_then(|first| self.signature(first, span))
        else {
            return error(span);
        };
        let ty = &signature.result;
        let table = self.table(layers, &name.text, linked, ty, |body, giver| {
            ExprKind::Constant(body.callee(giver, Vec::new(), span))
        });
        // It is named first, so that a clip gets one player and not one for each row.
        self.with_temporary(table, |_, value| Expr { span, ..value })
    }

    pub(super) fn with_temporary(
        &mut self,
        value: Expr,
        rest: impl FnOnce(&mut Self, Expr) -> Expr,
    ) -> Expr {
        let (local, span) = (self.temporary(value.ty.clone(), value.span), value.span);
        let bind = Expr {
            kind: ExprKind::Bind(BindingKind::Let, local, Box::new(value)),
            ty: Type::Nothing,
            span,
        };
        let named = self.local(local, span);
        let last = rest(self, named);
        Expr { ty: last.ty.clone(), span: last.span, kind: ExprKind::Block(vec![bind, last]) }
    }

    /// `weapon.hold(base)`
    pub(super) fn linked_call(
        &mut self,
        layers: usize,
        linked: Expr,
        name: &Name,
        mut args: Vec<Argument<'a>>,
        span: Span,
    ) -> Expr {
        let Some(first) = self.member(layers, name, false) else { return error(span) };
        let Declaration { name: declared, kind, form: Form::Function(function), .. } =
            self.declarations[first]
        else {
            return error(span);
        };
        if let Some(stray) = self.stray_argument(function, &args) {
            return self.report(stray.note(declared.span, "declared here"));
        }
        let dispatcher = self.dispatchers.get(&(layers, first)).copied().unwrap_or_else(|| {
            let dispatcher = self.add_declaration(declared, kind, Form::Dispatch(function));
            self.declarations[dispatcher].owner = Some(layers);
            self.dispatchers.insert((layers, first), dispatcher);
            dispatcher
        });
        args.push(Argument { name: function.params.last().map(|own| &own.name), value: linked });
        self.call_family(&[dispatcher], args, name.span, span)
    }

    /// An argument that fits no parameter, and would be taken for the hidden `self`.
    fn stray_argument(&self, function: &Function, args: &[Argument]) -> Option<Diagnostic> {
        let (name, written) = (&function.name.text, function.params.split_last()?.1);
        let names = || written.iter().map(|param| param.name.text.as_str());
        let refuse = |span, message| Diagnostic::new(codes::BAD_ARGUMENTS, span, message);
        args.iter().enumerate().find_map(|(index, arg)| match arg.name {
            None => (index >= written.len()).then(|| {
                refuse(arg.value.span, format!("`{name}` has no place for this argument"))
            }),
            Some(given) => names().all(|known| known != given.text).then(|| {
                refuse(given.span, format!("`{name}` has no parameter `{}`", given.text))
                    .suggest(self.nearest(&given.text, names()))
            }),
        })
    }

    /// The body of the function that passes its arguments on to the linked layers' own. When other
    /// layers are linked, their state starts afresh, and the jump is hidden.
    pub(super) fn dispatch(&mut self, args: &[Expr], result: &Type, span: Span) -> Expr {
        let (Some(layers), Some(linked)) = (self.owner, args.last()) else { return error(span) };
        let name = self.name;
        let call = self.table(layers, &name.text, linked.clone(), result, |body, giver| {
            ExprKind::Call(
                body.callee(giver, Vec::new(), span),
                args.iter().cloned().map(Some).collect(),
            )
        });
        if self.kind != Kind::Node {
            return call;
        }
        let changed =
            self.call_library("_changed", vec![Argument::placed(linked.clone())], span, span);
        self.with_temporary(changed, |body, changed| {
            let kind = ExprKind::Restart(Box::new(changed.clone()), Box::new(call));
            let value = Expr { kind, ty: result.clone(), span };
            match result {
                Type::Pose => body.call_library(
                    "_jump",
                    [value, changed].map(Argument::placed).into(),
                    span,
                    span,
                ),
                _ => value,
            }
        })
    }
}
