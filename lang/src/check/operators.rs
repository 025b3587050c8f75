//! What each operator takes and gives, and the arithmetic that the checker does itself.

use super::body::Body;
use super::declare::Form;
use super::{codes, error};
use crate::ast::{self, Binary, Unary};
use crate::hir::{Expr, ExprKind};
use crate::{Diagnostic, Span, Type, deeper};

impl<'a> Body<'_, 'a> {
    pub(super) fn unary(&mut self, operator: Unary, operand: &'a ast::Expr, span: Span) -> Expr {
        let operand = match operator {
            Unary::Not => match self.expr(operand) {
                number if number.ty.is_number() => {
                    let message = format!("`!` needs a `bool`, not {}", self.a(&number.ty));
                    let fix = self.rewritable(&number).map(|text| format!("{text} == 0"));
                    let diagnostic = Diagnostic::new(codes::BAD_OPERANDS, span, message);
                    return self.report(diagnostic.suggest(fix));
                }
                operand => self.coerce(operand, &Type::Bool),
            },
            Unary::Negate => self.value(operand),
        };
        let ty = operand.ty.clone();
        if operator == Unary::Negate && !ty.is_number() && ty.lanes().is_none() && !ty.is_error() {
            let message = format!("{} cannot be negated", self.a(&ty));
            let fix = (ty == Type::Bool).then(|| format!("!{}", self.sources.text(operand.span)));
            return self.report(Diagnostic::new(codes::BAD_OPERANDS, span, message).suggest(fix));
        }
        Expr { kind: ExprKind::Unary(operator, Box::new(operand)), ty, span }
    }

    /// In `on && !previous(on)`, `previous` runs only while `on` holds, and so never sees it otherwise.
    pub(super) fn warn_of_guarded_previous(
        &mut self,
        operator: Binary,
        left: &ast::Expr,
        right: &ast::Expr,
    ) {
        if !matches!(operator, Binary::And | Binary::Or) {
            return;
        }
        let [guard, asked] =
            [left, right].map(|side| self.sources.text(side.span).trim_start_matches('!'));
        if asked.strip_prefix("previous(").and_then(|rest| rest.strip_suffix(')')) == Some(guard) {
            let message =
                format!("this runs for only one value of `{guard}`, so it never gives the other");
            let help = format!("write it first, or use `rose({guard})`");
            self.report(
                Diagnostic::new(codes::PREVIOUS_NEVER_DIFFERS, right.span, message).help(help),
            );
        }
    }

    pub(super) fn binary(&mut self, operator: Binary, left: Expr, right: Expr, span: Span) -> Expr {
        if left.ty.is_error() || right.ty.is_error() {
            return error(span);
        }
        let Some([left_type, right_type, ty]) = self.operand_types(operator, &left, &right) else {
            return self.bad_operands(operator, [&left, &right], span);
        };
        let (left, right) = (self.coerce(left, &left_type), self.coerce(right, &right_type));
        Expr { kind: ExprKind::Binary(operator, Box::new(left), Box::new(right)), ty, span }
    }

    /// The types that the operands become, and that of the result.
    fn operand_types(&self, operator: Binary, left: &Expr, right: &Expr) -> Option<[Type; 3]> {
        use Binary::{Add, And, Divide, Equal, Multiply, NotEqual, Or, Subtract};
        use Type::{Angle, Bone, Bool, Float, Int, Quat, Socket, Transform, Vec2, Vec3};
        let both = match left.ty.join(&right.ty).firm() {
            Type::Trigger(_) => Bool,
            both => both,
        };
        let alike = self.cost(left, &both).is_some() && self.cost(right, &both).is_some();
        let same = |result| Some([both.clone(), both.clone(), result]);
        let (a, b) = (left.ty.firm(), right.ty.firm());
        match (operator, &a, &b) {
            (And | Or, ..) => Some([Bool, Bool, Bool]),
            (Equal | NotEqual, ..) if alike && self.can_compare(&both) => same(Bool),
            (Add, _, Transform) if matches!(left.ty, Type::Loose(_) | Bone | Socket) => {
                Some([Socket, b, Socket])
            }
            (Add | Subtract, ..) if alike && (both.is_number() || both.lanes().is_some()) => {
                same(both.clone())
            }
            (Multiply, Int, Int) => same(Int),
            (Multiply | Divide, ..) if a.is_number() && b.is_number() => {
                let angle = (a == Angle && b != Angle)
                    || (operator == Multiply && a != Angle && b == Angle);
                Some([Float, Float, if angle { Angle } else { Float }])
            }
            (Multiply | Divide, Vec2, Vec2) | (Multiply | Divide, Vec3, Vec3) => same(a),
            (Multiply, Quat, Quat) | (Multiply, Transform, Transform) => same(a),
            (Multiply, Quat | Transform, Vec3) => Some([a, Vec3, Vec3]),
            (Multiply | Divide, Vec2 | Vec3 | Quat, Int | Float | Angle) => {
                Some([a.clone(), Float, a])
            }
            (Multiply, Int | Float | Angle, Vec2 | Vec3 | Quat) => Some([Float, b.clone(), b]),
            (Divide, Int | Float | Angle, Vec2 | Vec3) => Some([Float, b.clone(), b]),
            (Add | Subtract | Multiply | Divide | Equal | NotEqual, ..) => None,
            _ => same(Bool).filter(|_| alike && both.is_number()),
        }
    }

    fn can_compare(&self, ty: &Type) -> bool {
        match ty {
            Type::Pose | Type::Nothing | Type::Never | Type::Socket | Type::Text => false,
            Type::Array(inner, _) | Type::Entry(_, inner) => self.can_compare(inner),
            _ => true,
        }
    }

    /// The value of numbers, constants and arithmetic on them, exactly as the program would get it.
    pub(super) fn number(&mut self, expr: &Expr) -> Option<f64> {
        deeper(|| {
            let value = match &expr.kind {
                ExprKind::Int(value) => return Some((*value).into()),
                ExprKind::Float(value) => (*value).into(),
                ExprKind::Convert(inner) => self.number(inner)?,
                ExprKind::Unary(Unary::Negate, inner) => -self.number(inner)?,
                ExprKind::Binary(operator, left, right) => {
                    let (left, right) = (self.number(left)?, self.number(right)?);
                    match operator {
                        Binary::Add => left + right,
                        Binary::Subtract => left - right,
                        Binary::Multiply => left * right,
                        Binary::Divide => left / right,
                        _ => return None,
                    }
                }
                ExprKind::Constant(id) => {
                    self.constant_number(self.instances[id.0 as usize].declaration)?
                }
                _ => return None,
            };
            match expr.ty {
                Type::Float | Type::Angle => {
                    Some(f64::from(value as f32)).filter(|value| value.is_finite())
                }
                _ => Some(value).filter(|value| value.abs() <= i32::MAX.into()),
            }
        })
    }

    fn constant_number(&mut self, declaration: usize) -> Option<f64> {
        let Form::Constant(binding) = self.declarations[declaration].form else { return None };
        if let Some(known) = self.numbers.get(&declaration) {
            return *known;
        }
        self.numbers.insert(declaration, None);
        let ty = self.signature(declaration, binding.name.span)?.result.clone();
        let mut body = Body::outside(self, &binding.name);
        let value = body.expect(&binding.value, &ty);
        let number = body.number(&value);
        self.numbers.insert(declaration, number);
        number
    }

    /// As [`Self::number`], and it is an error if the number is not known.
    pub(super) fn known_number(&mut self, expr: &Expr) -> Option<f64> {
        let number = self.number(expr);
        if number.is_none() && !expr.ty.is_error() {
            let diagnostic =
                Diagnostic::new(codes::NOT_CONSTANT, expr.span, "this must be a fixed value");
            self.report(
                diagnostic.help("write a literal, a top-level `let`, or arithmetic on those"),
            );
        }
        number
    }
}
