//! Calls, and who may call what.

use super::body::Body;
use super::overload::Argument;
use super::{codes, error};
use crate::ast::{self, ExprKind as Ast};
use crate::hir::{Expr, ExprKind, FunctionId, Kind, RigCall};
use crate::{Diagnostic, Primitive, Span, Type};

impl<'a> Body<'_, 'a> {
    pub(super) fn call(
        &mut self,
        callee: &'a ast::Expr,
        args: &'a [ast::Argument],
        span: Span,
    ) -> Expr {
        let args = args
            .iter()
            .map(|arg| Argument { name: arg.name.as_ref(), value: self.expr(&arg.value) });
        let args: Vec<Argument> = args.collect();
        match &callee.kind {
            Ast::Name(name) => match self.find(name, callee.span, |names| &names.functions) {
                Some(family) => self.call_family(&family.clone(), args, callee.span, span),
                None => self.unknown_function(name, callee.span),
            },
            Ast::Field(receiver, name) => {
                let value = self.value(receiver);
                if value.ty == Type::Pose && name.text == "curve" {
                    let mut read = self.call_library("curve", args, name.span, span);
                    if let ExprKind::CurveValue { pose, .. } = &mut read.kind {
                        *pose = Some(Box::new(value));
                    }
                    return read;
                }
                if value.ty.is_error() {
                    return error(span);
                }
                let message = format!("{} has no method `{}`", self.a(&value.ty), name.text);
                let help = format!("to pass it to a function, write `|> {}(...)`", name.text);
                self.report(Diagnostic::new(codes::UNKNOWN_FIELD, name.span, message).help(help))
            }
            Ast::Error => error(span),
            _ => self.report(Diagnostic::new(
                codes::UNKNOWN_FUNCTION,
                callee.span,
                "only a function's name can be called",
            )),
        }
    }

    /// What a clip means where a pose is wanted.
    pub(super) fn play(&mut self, clip: Expr) -> Expr {
        let span = clip.span;
        if let Err(error) = self.needs_node(span, "play a clip") {
            return error;
        }
        self.call_library("play", vec![Argument { name: None, value: clip }], span, span)
    }

    fn call_library(&mut self, name: &str, args: Vec<Argument>, at: Span, span: Span) -> Expr {
        match self.names[1].functions.get(name).cloned() {
            Some(family) => self.call_family(&family, args, at, span),
            None => self.unknown_function(name, at),
        }
    }

    /// Calls the best of the declarations that share a name, which is written `at` a place.
    fn call_family(&mut self, family: &[usize], args: Vec<Argument>, at: Span, span: Span) -> Expr {
        let Some(chosen) = self.choose(family, args, at) else { return error(span) };
        let declaration = &self.declarations[chosen.declaration];
        let (name, kind) = (declaration.name, declaration.kind);
        let allowed = match kind {
            Kind::Node => self.needs_node(at, &format!("call the node `{}`", name.text)),
            Kind::Rig => self.needs_node(at, &format!("use the rig `{}`", name.text)),
            Kind::Builtin(Primitive::Curve) => self.needs_rig(at, "`curve`"),
            Kind::Graph => {
                let message = format!("`{}` is a graph, which only a host can run", name.text);
                let diagnostic = Diagnostic::new(codes::NEEDS_NODE, at, message);
                Err(self.report(diagnostic.help("move what two graphs share into a `node`")))
            }
            _ => Ok(()),
        };
        if allowed.is_err() {
            return error(span);
        }
        let function = self.callee(chosen.declaration, chosen.generics, at);
        let mut args = chosen.args;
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
                if matches!(kind, Kind::Builtin(primitive) if primitive.makes_pose()) {
                    self.does_logic(at, "make a pose");
                }
                (ExprKind::Call(function, args), chosen.result)
            }
        };
        // In a pipeline, a message should point at one stage and not at all that came before it.
        Expr { kind, ty, span: Span { start: at.start.clamp(span.start, span.end), ..span } }
    }

    /// Whether calling a function may do more than give a value.
    pub(super) fn acts(&self, function: FunctionId) -> bool {
        matches!(self.program.function(function).kind, Kind::Node | Kind::Extern)
    }

    fn unknown_function(&mut self, name: &str, span: Span) -> Expr {
        if self.broken.contains(name) {
            return error(span);
        }
        let diagnostic = if self.is_value(name, span) {
            Diagnostic::new(
                codes::UNKNOWN_FUNCTION,
                span,
                format!("`{name}` is a value, not a function"),
            )
        } else {
            let fix = self.nearest(name, self.visible(span, |names| &names.functions));
            Diagnostic::new(
                codes::UNKNOWN_FUNCTION,
                span,
                format!("there is no function named `{name}`"),
            )
            .suggest(fix)
        };
        self.report(diagnostic)
    }
}
