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
            Ast::Name(name) => match self.family(name, callee.span) {
                _ if self.broken.contains(name.as_str()) && !self.sources.in_library(span) => {
                    error(span)
                }
                Some(family) => self.call_family(&family, args, callee.span, span),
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
                self.unknown_method(&value, name)
            }
            Ast::Error => error(span),
            _ => self.report(Diagnostic::new(
                codes::UNKNOWN_FUNCTION,
                callee.span,
                "only a function's name can be called",
            )),
        }
    }

    /// The functions of some name. Nothing can call a graph, so one does not hide the library's.
    fn family(&self, name: &str, from: Span) -> Option<Vec<usize>> {
        let family = self.find(name, from, |names| &names.functions)?;
        let is_graph = self.declarations[family[0]].kind == Kind::Graph && !name.starts_with('_');
        Some(self.names[1].functions.get(name).filter(|_| is_graph).unwrap_or(family).clone())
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
        if matches!(kind, Kind::Rig | Kind::Builtin(Primitive::Layer | Primitive::Add))
            && let Some(Some(weight)) = args.last()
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
                if matches!(kind, Kind::Builtin(primitive) if primitive.makes_pose()) {
                    self.does_logic(at, "make a pose");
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
