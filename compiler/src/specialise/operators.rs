//! The language's operators, on each type that has them.

use posec_lang::hir::{self, Expr, ExprKind};
use posec_lang::{Span, Type, deeper};

use super::value::{Fix, Value, Word};
use super::{Specialiser, Step};
use crate::ir::{self, Binary, Builder, Compare, Unary, Val};

impl Specialiser<'_> {
    pub(super) fn unary(&mut self, operator: hir::Unary, operand: &Expr) -> Step {
        let operand = self.word(operand)?;
        Ok(match operator {
            hir::Unary::Negate => self.unit.b.unary(Unary::Negate, operand).into(),
            hir::Unary::Not => self.unit.b.not(operand).into(),
        })
    }

    pub(super) fn binary(
        &mut self,
        operator: hir::Binary,
        left: &Expr,
        right: &Expr,
        span: Span,
    ) -> Step {
        use hir::Binary::*;
        let a = self.expr(left)?;
        if matches!(operator, And | Or) && !is_plain(right, 3) {
            let decided = if operator == And { self.unit.b.not(a.word()) } else { a.word() };
            let answer = |_: &mut Self| Ok(Val::Int((operator == Or).into()).into());
            // `entered` tells of the code around the operator, and not of whether this side was skipped.
            let outer = self.frame().entered;
            if outer.is_none() && deeper(|| reads_entered(right)) {
                self.frame_mut().entered = Some(self.fresh(span)?);
            }
            let value = self
                .branch((&Type::Bool, span), decided, [false; 2], answer, |this| this.expr(right));
            self.frame_mut().entered = outer;
            return value;
        }
        let b = self.expr(right)?;
        if let Some(holds) = self.compare_clock(operator, [(left, &a), (right, &b)]) {
            return Ok(holds.into());
        }
        let builder = &mut self.unit.b;
        let word = match (operator, &left.ty, &right.ty) {
            (Equal | NotEqual, ty, _) => {
                let shape = self.shape(ty, &a, Fix::Least, span)?;
                let same = self.all(&shape, [&a, &b], span, &equal)?;
                if operator == Equal { same } else { self.unit.b.not(same) }
            }
            (Add, Type::Socket, _) => {
                let offset = builder.chain(a.parts()[1].words(), b.words());
                return Ok([a.parts()[0].clone(), offset.into()].into_iter().collect());
            }
            (Multiply, Type::Transform, Type::Transform) => {
                return Ok(builder.chain(a.words(), b.words()).into());
            }
            (Multiply, Type::Transform, _) => builder.transform_point(a.words(), b.word()),
            (Multiply, Type::Quat, Type::Quat) => builder.compose(a.word(), b.word()),
            (Multiply, Type::Quat, Type::Vec3) => builder.rotate(a.word(), b.word()),
            (Add, ..) => lanewise(builder, Binary::Add, &a, &b),
            (Subtract, ..) => lanewise(builder, Binary::Subtract, &a, &b),
            (Multiply, ..) => lanewise(builder, Binary::Multiply, &a, &b),
            (Divide, ..) => lanewise(builder, Binary::Divide, &a, &b),
            (And, ..) => lanewise(builder, Binary::And, &a, &b),
            (Or, ..) => lanewise(builder, Binary::Or, &a, &b),
            (Less, ..) => builder.compare(Compare::Less, a.word(), b.word()),
            (LessEqual, ..) => builder.compare(Compare::LessEqual, a.word(), b.word()),
            (Greater, ..) => builder.compare(Compare::Less, b.word(), a.word()),
            (GreaterEqual, ..) => builder.compare(Compare::LessEqual, b.word(), a.word()),
        };
        Ok(word.into())
    }
}

/// With a float and a vector, the float goes to every lane.
fn lanewise(builder: &mut Builder, op: Binary, a: &Value, b: &Value) -> Val {
    let words = [a.word(), b.word()];
    let mixed = words[0].ty() != words[1].ty();
    let [a, b] = words
        .map(|word| if mixed && word.ty() == ir::Type::Float { builder.splat(word) } else { word });
    builder.binary(op, a, b)
}

fn equal(builder: &mut Builder, word: Word, [a, b]: [Val; 2]) -> Val {
    if word.lanes() == 1 {
        return builder.compare(Compare::Equal, a, b);
    }
    (0..word.lanes()).fold(Val::Int(1), |so_far, lane| {
        let (a, b) = (builder.lane(a, lane), builder.lane(b, lane));
        let same = builder.compare(Compare::Equal, a, b);
        builder.binary(Binary::And, so_far, same)
    })
}

/// Whether an expression is cheaper to work out than to jump over, and has no effect.
fn is_plain(expr: &Expr, depth: u32) -> bool {
    let inner = |expr: &Expr| depth > 0 && is_plain(expr, depth - 1);
    match &expr.kind {
        ExprKind::Int(_) | ExprKind::Float(_) => true,
        ExprKind::Context(hir::Context::Entered) => true,
        ExprKind::Local(_) => !matches!(expr.ty, Type::Array(..)),
        ExprKind::Field(base, _)
        | ExprKind::Swizzle(base, _)
        | ExprKind::Unary(_, base)
        | ExprKind::Convert(base) => inner(base),
        ExprKind::Binary(_, left, right) => inner(left) && inner(right),
        _ => false,
    }
}

/// Whether an expression reads `entered` outside any block of its own.
fn reads_entered(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Context(context) => *context == hir::Context::Entered,
        ExprKind::Unary(_, inner) | ExprKind::Convert(inner) | ExprKind::If(inner, ..) => {
            reads_entered(inner)
        }
        ExprKind::Binary(_, left, right) | ExprKind::Index(left, right) => {
            reads_entered(left) || reads_entered(right)
        }
        ExprKind::Call(_, args) => args.iter().flatten().any(reads_entered),
        ExprKind::Parts(parts) | ExprKind::Match(parts, _) => parts.iter().any(reads_entered),
        _ => false,
    }
}
