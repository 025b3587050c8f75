//! Expressions, typed from the leaves up. Each must then go through `coerce`, once.

use std::sync::Arc;

use super::body::Body;
use super::{codes, error};
use crate::ast::{self, ExprKind as Ast, Quantity};
use crate::hir::{Expr, ExprKind};
use crate::{Diagnostic, Span, Type, deeper};

impl<'a> Body<'_, 'a> {
    /// An expression whose place wants a type.
    pub(super) fn expect(&mut self, expr: &'a ast::Expr, want: &Type) -> Expr {
        let expr = self.expr(expr);
        self.coerce(expr, want)
    }

    /// An expression whose place takes any type.
    pub(super) fn value(&mut self, expr: &'a ast::Expr) -> Expr {
        let expr = self.expr(expr);
        self.settle(expr)
    }

    pub(super) fn expr(&mut self, expr: &'a ast::Expr) -> Expr {
        self.facts.size += 1;
        deeper(|| self.expr_here(expr))
    }

    fn expr_here(&mut self, expr: &'a ast::Expr) -> Expr {
        let span = expr.span;
        let (kind, ty) = match &expr.kind {
            Ast::Error => return error(span),
            Ast::Rest => (ExprKind::Zero, Type::Pose),
            Ast::Bool(value) => (ExprKind::Int((*value).into()), Type::Bool),
            Ast::Int(value) => (ExprKind::Int(*value), Type::Int),
            Ast::Float(value, Some(Quantity::Angle)) => {
                (ExprKind::Float(*value as f32), Type::Angle)
            }
            Ast::Float(value, _) => (ExprKind::Float(*value as f32), Type::Float),
            Ast::Text(text) => {
                let is_bone =
                    self.bones.contains(text.as_str()) && !self.takes.contains_key(text.as_str());
                (ExprKind::Text(text.clone()), loose(if is_bone { Type::Bone } else { Type::Clip }))
            }
            Ast::Name(name) => return self.name(name, span),
            Ast::Field(base, name) => return self.field(base, name, span),
            Ast::Quoted(asset, name) => return self.clip_of(asset, name, span),
            Ast::Index(base, index) => return self.index(base, index, span),
            Ast::Call(callee, args) => return self.call(callee, args, span),
            Ast::Unary(operator, operand) => return self.unary(*operator, operand, span),
            Ast::Binary(operator, left, right) => {
                self.warn_of_guarded_previous(*operator, left, right);
                let (left, right) = (self.expr(left), self.scope(|body| body.expr(right)));
                return self.binary(*operator, left, right, span);
            }
            Ast::Range(start, end) => {
                let [start, end] =
                    [start, end].map(|end| end.as_ref().map(|end| Box::new(self.expr(end))));
                let guess = if end.is_some() { Type::Chain } else { Type::Mask };
                (ExprKind::Range(start, end), loose(guess))
            }
            Ast::Array(elements) => return self.array(elements, span),
            Ast::Repeat(value, count) => {
                let (value, count) = (self.expr(value), self.expect(count, &Type::Int));
                let ty = match self.number(&count).map(|known| self.length(known, count.span)) {
                    Some(None) => return error(span),
                    length => self.array_type(value.ty.clone(), length.flatten(), span),
                };
                (ExprKind::Repeat(Box::new(value), Box::new(count)), ty)
            }
            Ast::Comprehension { element, name, over } => {
                return self.each(name, over, true, span, |body| body.element(element));
            }
            Ast::If(condition, yes, no) => {
                let condition = Box::new(self.expect(condition, &Type::Bool));
                let yes = Box::new(self.expr(yes));
                let no = no.as_ref().map(|no| Box::new(self.scope(|body| body.expr(no))));
                let ty = no.as_ref().map_or(Type::Nothing, |no| yes.ty.join(&no.ty));
                (ExprKind::If(condition, yes, no), ty)
            }
            Ast::Match { subject, arms, damaged } => {
                let subject = self.value(subject);
                let head = Span { end: subject.span.end, ..span };
                return Expr { span, ..self.rows(vec![subject], arms, *damaged, head, Self::expr) };
            }
            Ast::Block(statements) => return self.scope(|body| body.block(statements, span)),
            Ast::Return(value) => return self.return_with(value.as_deref(), span),
            Ast::Fading(choice, over) => return self.fading(choice, over, span),
            Ast::Machine(machine) => return self.machine(machine, span),
            Ast::Is(machine, state) => {
                let machine = self.value(machine);
                return self.standing(machine, &state.text, state.span, false, span);
            }
            Ast::Emit(event) => return self.emit(event, span),
            Ast::Break if self.loops.last().is_some_and(|innermost| innermost.0) => {
                (ExprKind::Break, Type::Never)
            }
            Ast::Break => {
                let message = match self.loops.is_empty() {
                    true => "`break` is outside any `for` loop",
                    false => {
                        "`break` cannot leave a fade, a `keep`'s first value or a list being built"
                    }
                };
                return self.report(Diagnostic::new(codes::STRAY_JUMP, span, message));
            }
        };
        Expr { kind, ty, span }
    }

    fn array(&mut self, elements: &'a [ast::Element], span: Span) -> Expr {
        let parts: Vec<Expr> = elements.iter().map(|element| self.element(element)).collect();
        let length = parts.len() as u32;
        let element = parts.iter().fold(Type::Never, |joined, part| joined.join(&part.ty));
        let is_open = |part: &Expr| matches!(part.kind, ExprKind::Range(_, None));
        let is_mask = |part: &Expr| match (&part.kind, &part.ty) {
            (ExprKind::Parts(entry), Type::Entry(..)) => is_open(&entry[0]),
            _ => is_open(part),
        };
        let ty = if parts.iter().any(is_mask) {
            loose(Type::Mask)
        } else {
            self.array_type(element, Some(length), span)
        };
        Expr { kind: ExprKind::Parts(parts), ty, span }
    }

    fn element(&mut self, element: &'a ast::Element) -> Expr {
        let Some(key) = &element.key else { return self.expr(&element.value) };
        let (key, value) = (self.expr(key), self.expr(&element.value));
        let ty = self.entry_type(key.ty.clone(), value.ty.clone(), key.span);
        let span = key.span.to(value.span);
        Expr { kind: ExprKind::Parts(vec![key, value]), ty, span }
    }

    fn return_with(&mut self, value: Option<&'a ast::Expr>, span: Span) -> Expr {
        let Some(result) = self.result.clone().filter(|_| self.loops.iter().all(|outer| outer.0))
        else {
            let message = "`return` cannot leave a default, a fade, a `keep`'s first value or a list being built";
            return self.report(Diagnostic::new(codes::STRAY_JUMP, span, message));
        };
        let value = match value {
            Some(value) => self.expr(value),
            None => Expr { kind: ExprKind::Block(Vec::new()), ty: Type::Nothing, span },
        };
        let value = self.result_value(value, &result);
        Expr { kind: ExprKind::Return(Box::new(value)), ty: Type::Never, span }
    }

    pub(super) fn function_body(&mut self, body: &'a ast::Expr, result: &Type) -> Expr {
        let body = self.expr(body);
        self.result_value(body, result)
    }

    fn result_value(&mut self, value: Expr, result: &Type) -> Expr {
        let gives = !matches!(value.ty, Type::Nothing | Type::Never) && !value.ty.is_error();
        if *result != Type::Nothing || !gives {
            return self.coerce(value, result);
        }
        let last = match &value.kind {
            ExprKind::Block(statements) => statements.last().unwrap_or(&value),
            _ => &value,
        };
        let name = &self.name.text;
        let message = format!("`{name}` declares no result, but gives {}", self.a(&value.ty));
        let help = match self.kind {
            crate::hir::Kind::Rig => "a rig changes its pose by assigning to joints".into(),
            _ => format!("write `-> {}` after its parameters", self.program.type_name(&value.ty)),
        };
        self.report(Diagnostic::new(codes::MISMATCH, last.span, message).help(help))
    }
}

fn loose(guess: Type) -> Type {
    Type::Loose(Some(Arc::new(guess)))
}
