//! What to say of a value that its place, or its operator, cannot take.

use super::body::Body;
use super::{codes, listed};
use crate::hir::{Binary, Expr, ExprKind};
use crate::{Diagnostic, Span, Type};

impl Body<'_, '_> {
    /// What an expression is, for a message.
    pub(super) fn describe(&self, expr: &Expr) -> String {
        match &expr.kind {
            ExprKind::Text(_) => "a string".into(),
            ExprKind::Range(..) if expr.ty != Type::Chain => "a range".into(),
            ExprKind::Choice(meanings) => {
                listed(meanings.iter().map(|meaning| self.a(&meaning.ty)), "or")
            }
            _ => self.a(&expr.ty),
        }
    }

    /// An expression's text, if it is short, and means the same with something written around it.
    pub(super) fn rewritable(&self, expr: &Expr) -> Option<&str> {
        let text = self.sources.text(expr.span);
        let before = self.sources.text(Span { start: 0, end: expr.span.start, ..expr.span });
        let is_whole = match expr.kind {
            ExprKind::Call(..) => !before.trim_end().ends_with("|>"),
            ExprKind::Local(_)
            | ExprKind::Constant(_)
            | ExprKind::Context(_)
            | ExprKind::Member(..)
            | ExprKind::Field(..)
            | ExprKind::Swizzle(..)
            | ExprKind::Property(..)
            | ExprKind::Index(..)
            | ExprKind::Joint { .. }
            | ExprKind::Text(_) => true,
            _ => false,
        };
        (is_whole && text.len() < 40 && !text.contains('\n')).then_some(text)
    }

    pub(super) fn mismatch(&mut self, expr: &Expr, want: &Type) -> Expr {
        let span = expr.span;
        if let (ExprKind::Choice(meanings), Type::Loose(_)) = (&expr.kind, want) {
            let text = self.sources.text(span);
            let message = format!("`{text}` could be {}", self.describe(expr));
            let owner = meanings.iter().find(|meaning| matches!(meaning.ty, Type::Enum(_)));
            let fix = owner.map(|owner| format!("{}.{text}", self.program.type_name(&owner.ty)));
            let help = "say which, or write the type of what holds it";
            return self
                .report(Diagnostic::new(codes::AMBIGUOUS, span, message).suggest(fix).help(help));
        }
        if let (ExprKind::Range(start, end), Type::Chain | Type::Mask) = (&expr.kind, want)
            && [start, end].into_iter().flatten().any(|end| end.ty.is_number())
        {
            let message = "a range of numbers belongs in a `for`, a `match` or a chooser";
            return self.report(Diagnostic::new(codes::MISMATCH, span, message));
        }
        let message = format!("expected {}, but found {}", self.a(want), self.describe(expr));
        let (fix, help) = self.remedy(expr, want);
        let diagnostic = Diagnostic::new(codes::MISMATCH, span, message).suggest(fix);
        self.report(Diagnostic { help: help.map(Into::into), ..diagnostic })
    }

    /// What to write in place of a value of the wrong type, and advice.
    fn remedy(&self, expr: &Expr, want: &Type) -> (Option<String>, Option<&'static str>) {
        use Type::*;
        let around = |before: &str, after: &str| {
            self.rewritable(expr).map(|text| format!("{before}{text}{after}"))
        };
        let help = |help| (None, Some(help));
        match (&expr.kind, &expr.ty.firm(), want) {
            (ExprKind::If(_, _, None), ..) => {
                help("an `if` gives a value only if it has an `else`")
            }
            (ExprKind::Text(name), _, Chain | Mask | Enum(_)) if self.is_value(name, expr.span) => {
                (Some(name.clone()), None)
            }
            (_, Bone, Mask) | (ExprKind::Text(_), _, Mask) => {
                (around("", ".."), Some("`bone..` is a bone and all below it"))
            }
            (ExprKind::Text(_) | ExprKind::Range(..), _, Chain) | (_, Bone | Array(..), Chain) => {
                help("a chain runs between two bones: `\"thigh\"..\"foot\"`")
            }
            (ExprKind::Range(..), _, Int) => {
                help("to take part of an array, build a new one: `[keys[i] for i in 1..3]`")
            }
            (ExprKind::Binary(Binary::Divide, ..), _, Int) => {
                help("`/` always gives a float; `div(a, b)` divides ints")
            }
            (_, Nothing, _) if self.sources.text(expr.span) == "return" => {
                help("write the value after `return`")
            }
            (_, Nothing, _) => help("a block gives the value of its last line, and this has none"),
            (_, Float | Angle, Int) => (around("int(", ")"), None),
            (_, Bool, Float) => (
                around("float(", ")"),
                Some("`float(flag)` is 0 or 1, and `fade(flag)` eases between them"),
            ),
            (_, Int | Float, Bool) => (around("", " != 0"), None),
            (_, Int | Float | Bool, Enum(_)) => {
                help("write one of its names, or choose among them with `if` or `match`")
            }
            (_, Enum(_), Bool) => help("compare with `==` each time, or use `match`"),
            (_, Int | Float, Vec3) => help("`vec3(1)` has the same number in each component"),
            (_, Transform, Vec3) => (around("", ".position"), None),
            (_, Transform, Quat) => (around("", ".rotation"), None),
            (_, Vec3, Transform) => (around("transform(position: ", ")"), None),
            (_, Vec3 | Angle | Float | Int, Quat) => {
                help("make a rotation with `euler(yaw: 90deg)` or `axis_angle(axis, 90deg)`")
            }
            (_, Bone | Socket, Vec3 | Transform) => {
                help("a rig reads where a bone is: `model[bone].position`")
            }
            (_, Socket, Bone) => {
                help("a socket can only be read, as `model[socket]` or `world[socket]`")
            }
            (_, Pose, Clip) => help("give the clip itself, without playing it"),
            _ => (None, None),
        }
    }

    pub(super) fn bad_operands(
        &mut self,
        operator: Binary,
        [left, right]: [&Expr; 2],
        span: Span,
    ) -> Expr {
        use Binary::{Add, Divide, Equal, Multiply, NotEqual, Subtract};
        use Type::*;
        let (a, b) = (self.describe(left), self.describe(right));
        let message = match operator {
            Add => format!("cannot add {a} and {b}"),
            Subtract => format!("cannot subtract {b} from {a}"),
            Multiply => format!("cannot multiply {a} by {b}"),
            Divide => format!("cannot divide {a} by {b}"),
            _ => format!("cannot compare {a} with {b}"),
        };
        let help = match (operator, left.ty.firm(), right.ty.firm()) {
            (Multiply, Vec3, Quat | Transform) => "the vector goes last: `rotation * vector`",
            (Divide, Quat, Quat) => "undo a rotation with `inverse`: `a * inverse(b)`",
            (Add, Transform, Transform) => "transforms are joined by `*`",
            (Add, Bone | Socket, _) => "a socket is a bone plus `transform(position: ...)`",
            (Add | Subtract, Vec2 | Vec3, Int | Float) => {
                "make the number a vector, as `vec3(1)` does"
            }
            (Add | Subtract | Multiply | Divide, Pose | Clip, _) => {
                "poses are joined by `blend`, `layer` and `add`"
            }
            (Add | Subtract | Multiply | Divide, Bool, _) | (_, Int | Float, Bool) => {
                "`float(flag)` is 0 or 1"
            }
            (Equal | NotEqual, Enum(_), _) => {
                "compare it with one of its variants, named without quotes"
            }
            (Add | Subtract | Multiply | Divide, ..) => "",
            (_, Vec2 | Vec3, Int | Float) => "compare its `length`, or one component",
            _ => "",
        };
        let help = (!help.is_empty()).then(|| help.into());
        self.report(Diagnostic { help, ..Diagnostic::new(codes::BAD_OPERANDS, span, message) })
    }
}
