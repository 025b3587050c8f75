//! Calls, and who may call what.

use super::annotations::Handle;
use super::body::Body;
use super::names::Global;
use super::overload::Argument;
use super::scope::{Tiers, Values};
use super::{codes, error};
use crate::ast::{self, ExprKind as Ast, Name};
use crate::hir::{Expr, ExprKind, FunctionId, Kind, RigCall};
use crate::{Diagnostic, Primitive, Span, Type};

impl<'a> Body<'_, 'a> {
    pub(super) fn call(
        &mut self,
        callee: &'a ast::Expr,
        args: &'a [ast::Argument],
        span: Span,
    ) -> Expr {
        if let Ast::Field(receiver, name) = &callee.kind {
            let value = self.receiver(receiver, &name.text);
            return self.method(value, name, args, span);
        }
        if let Ast::Name(name) = &callee.kind
            && let Some((value, name)) = self.local_before_dot(name, callee.span)
        {
            return self.method(value, &name, args, span);
        }
        let mut args = self.arguments(args);
        match &callee.kind {
            Ast::Name(name) => {
                if let Some((layers, own)) = self.own_member(name, false, callee.span) {
                    return self.linked_call(
                        layers,
                        own,
                        &Name { text: name.clone(), span: callee.span },
                        args,
                        span,
                    );
                }
                if let Some(probe) = self.sighted_call(name, &mut args, span) {
                    return probe;
                }
                match self.family_for(name, &args, callee.span) {
                    _ if self.is_broken(name.as_str()) && !self.sources.in_library(span) => {
                        error(span)
                    }
                    Some(family) => self.call_family(&family, args, callee.span, span),
                    None => self.unknown_function(name, callee.span),
                }
            }
            Ast::Error => error(span),
            _ => self.report(Diagnostic::new(
                codes::UNKNOWN_FUNCTION,
                callee.span,
                "only a function's name can be called",
            )),
        }
    }

    pub(super) fn arguments(&mut self, args: &'a [ast::Argument]) -> Vec<Argument<'a>> {
        args.iter()
            .map(|arg| Argument { name: arg.name.as_ref(), value: self.expr(&arg.value) })
            .collect()
    }

    /// What comes before a dot. A trigger is often named after the montage that it starts.
    pub(super) fn receiver(&mut self, receiver: &'a ast::Expr, member: &str) -> Expr {
        let value = self.value(receiver);
        match (&receiver.kind, &value.ty) {
            (Ast::Name(name), Type::Bool | Type::Trigger(_))
                if member != "value" && self.is_montage(name, receiver.span) =>
            {
                let montage = self.declared_name(name, receiver.span);
                self.coerce(montage, &Type::Montage)
            }
            _ => value,
        }
    }

    /// The library's function for a method of a type; or with the name `get_x`, for its `.x`.
    pub(super) fn library_member(&self, of: &Type, name: &str) -> Option<String> {
        use Type::{Clip, Montage, Pose, Ragdoll, Slot, Sync};
        let owner = matches!(of, Pose | Clip | Montage | Sync | Slot | Ragdoll)
            .then(|| self.program.type_name(of).to_lowercase())?;
        Some(format!("_{owner}_{name}")).filter(|name| self.names[1].functions.contains_key(name))
    }

    fn method(&mut self, value: Expr, name: &Name, args: &'a [ast::Argument], span: Span) -> Expr {
        if let (Type::Machine(_), "weight", [only]) = (&value.ty, name.text.as_str(), args)
            && let Ast::Name(state) = &only.value.kind
        {
            return self.standing(value, state, only.value.span, true, span);
        }
        if value.ty.is_error() {
            return error(span);
        }
        let mut args = self.arguments(args);
        if let Some(layers) = self.layers_of(&value) {
            return self.linked_call(layers, value, name, args, span);
        }
        if value.ty == Type::Pose && name.text == "payload" {
            return self.payload_in(value, args, span);
        }
        if value.ty == Type::Pose && name.text == "curve" && self.kind == Kind::Rig {
            let mut read = self.call_library("curve", args, name.span, span);
            if let ExprKind::CurveValue { pose, .. } = &mut read.kind {
                *pose = Some(Box::new(value));
            }
            return read;
        }
        let Some(function) =
            self.library_member(&value.ty, &name.text).filter(|_| !name.text.starts_with("get_"))
        else {
            return self.unknown_method(&value, name);
        };
        args.insert(0, Argument::placed(value));
        self.call_library(&function, args, name.span, span)
    }

    fn is_montage(&self, name: &str, from: Span) -> bool {
        let Values { meant, spare } = self.values(name, from);
        meant.iter().chain(&spare).any(|it| matches!(it.1, Global::Handle(Handle::Montage, _)))
    }

    /// The nearest functions of some name, and then those of the used files that they come before. Nothing can call a graph,
    /// so one hides no function.
    fn families(&self, name: &str, from: Span) -> Option<[Vec<usize>; 2]> {
        let Tiers { own, used, library, .. } = self.tiers(name, from, |it| &it.functions);
        let is_graph = |it: &usize| self.declarations[*it].kind == Kind::Graph;
        let (graphs, [own, used, library]): (Vec<_>, _) = (
            own.iter().chain(&used).map(|it| it.1).filter(is_graph).collect(),
            [&own, &used, &library]
                .map(|all| Vec::from_iter(all.iter().map(|it| it.1).filter(|it| !is_graph(it)))),
        );
        if !own.is_empty() {
            return Some([own, used]);
        }
        Some([[used, library, graphs].into_iter().find(|it| !it.is_empty())?, Vec::new()])
    }

    pub(super) fn family(&self, name: &str, from: Span) -> Option<Vec<usize>> {
        self.families(name, from).map(|[nearest, _]| nearest)
    }

    /// The functions for a call to choose among. Those of used files count only if the file's own cannot take its arguments.
    fn family_for(&mut self, name: &str, args: &[Argument], from: Span) -> Option<Vec<usize>> {
        let [nearest, further] = self.families(name, from)?;
        let is_met = further.is_empty() || nearest.iter().any(|&it| self.takes_all(it, args, from));
        Some(if is_met { nearest } else { [nearest, further].concat() })
    }

    /// What a clip means where a pose is wanted.
    pub(super) fn play(&mut self, clip: Expr) -> Expr {
        let span = clip.span;
        if let Err(error) = self.needs_node(span, "play a clip") {
            return error;
        }
        self.call_library("play", vec![Argument { name: None, value: clip }], span, span)
    }

    pub(super) fn call_library(
        &mut self,
        name: &str,
        args: Vec<Argument>,
        at: Span,
        span: Span,
    ) -> Expr {
        match self.library_functions(name) {
            Some(family) => self.call_family(&family, args, at, span),
            None => self.unknown_function(name, at),
        }
    }

    /// Calls the best of the declarations that share a name, which is written `at` a place.
    pub(super) fn call_family(
        &mut self,
        family: &[usize],
        args: Vec<Argument>,
        at: Span,
        span: Span,
    ) -> Expr {
        let Some(chosen) = self.choose(family, args, at) else { return error(span) };
        let declaration = &self.declarations[chosen.declaration];
        let (name, kind) = (declaration.name, declaration.kind);
        let allowed = match kind {
            Kind::Node => self
                .needs_node(at, &format!("call the node `{}`", super::overload::shown(&name.text))),
            Kind::Rig => self.needs_node(at, &format!("use the rig `{}`", name.text)),
            Kind::Builtin(Primitive::Curve) => self.needs_rig(at, "`curve`"),
            Kind::Graph => {
                let (what, help) = match self.program.enums.iter().any(|it| it.span == name.span) {
                    true => (
                        "crowd",
                        "a game adds members to a crowd; in a graph, `play` one of its clips",
                    ),
                    false => ("graph", "move what two graphs share into a `node`"),
                };
                let message = format!("`{}` is a {what}, which only a host can run", name.text);
                Err(self.report(Diagnostic::new(codes::NEEDS_NODE, at, message).help(help)))
            }
            _ => Ok(()),
        };
        if allowed.is_err() {
            return error(span);
        }
        let function = self.callee(chosen.declaration, chosen.generics, at);
        let mut args = chosen.args;
        if matches!(kind, Kind::Rig | Kind::Builtin(Primitive::Layer | Primitive::Add))
            && let Some(Some(weight)) = if kind == Kind::Rig { args.last() } else { args.get(3) }
        {
            self.warn_of_weight_over_one(weight);
        }
        let (kind, ty) = match kind {
            Kind::Rig => {
                let weight = args.pop().flatten();
                let pose = if self.kind == Kind::Rig { None } else { args.remove(0) };
                let ty = if pose.is_some() { Type::Pose } else { Type::Nothing };
                if pose.is_some() {
                    self.does_logic(at, "make a pose");
                }
                (ExprKind::Rig(Box::new(RigCall { rig: function, pose, weight, args })), ty)
            }
            Kind::Builtin(Primitive::Curve) => {
                let curve = Box::new(args.remove(0).unwrap_or(error(span)));
                (ExprKind::CurveValue { pose: None, curve }, Type::Float)
            }
            _ => {
                if let Kind::Builtin(primitive) = kind
                    && let Some(what) = primitive.logic()
                {
                    self.does_logic(at, what);
                }
                (ExprKind::Call(function, args), chosen.result)
            }
        };
        // In a pipeline, a message should point at one stage and not at all that came before it.
        Expr { kind, ty, span: Span { start: at.start.clamp(span.start, span.end), ..span } }
    }

    fn warn_of_weight_over_one(&mut self, weight: &Expr) {
        let Some(number) = self.number(weight).filter(|&number| number > 1.0) else { return };
        let message = "a weight stops at 1, which is 100%";
        let percent = (self.sources.text(weight.span) == number.to_string() && number <= 100.0)
            .then(|| format!("{number}%"));
        self.report(Diagnostic::new(codes::WEIGHT_OVER_ONE, weight.span, message).suggest(percent));
    }

    /// Whether calling a function may do more than give a value.
    pub(super) fn acts(&self, function: FunctionId) -> bool {
        let function = self.program.function(function);
        matches!(function.kind, Kind::Node | Kind::Extern)
            && !self.sources.in_library(function.span)
    }
}
