//! Makes an expression what its place wants. The want reaches through branches, blocks and array
//! literals, so each string finds its meaning and each clip gets a player of its own.

use super::body::Body;
use super::{codes, error};
use crate::hir::{Expr, ExprKind, Loop, MaskEntry, Row};
use crate::{Diagnostic, Type, deeper};

/// How far a value is from a type, if it can become it. Overloads go to the nearest.
fn conversion(from: &Type, want: &Type) -> Option<u32> {
    use Type::*;
    match (from, want) {
        (Error | Never, _) | (_, Error) => Some(0),
        _ if from == want => Some(0),
        (Float, Angle) | (Angle, Float) => Some(1),
        (Int, Float | Angle) | (Trigger(_), Bool) | (Bone, Socket) => Some(2),
        (Bool, Trigger(payload)) if **payload == Nothing => Some(2),
        (Clip, Pose) | (Bone, Chain) => Some(4),
        (Chain, Mask) => Some(4),
        (Bone, Label(crate::Label::Bone)) | (Bone | Socket, Label(crate::Label::Socket)) => Some(2),
        (Array(_, Some(n)), Array(_, Some(m))) if n != m => None,
        (Array(a, _), Array(b, _)) => conversion(a, b),
        (Entry(k, a), Entry(l, b)) => Some(conversion(k, l)? + conversion(a, b)?),
        _ => None,
    }
}

fn bones() -> Type {
    Type::array(Type::Bone, None)
}

/// The expressions that give an expression its value, if it only chooses among them.
fn branches(expr: &Expr) -> Option<Vec<&Expr>> {
    match &expr.kind {
        ExprKind::If(_, yes, Some(no)) => Some(vec![yes, no]),
        ExprKind::Match(_, rows) => Some(rows.iter().map(|row| &row.value).collect()),
        ExprKind::Block(statements) if expr.ty != Type::Never => {
            statements.last().map(|last| vec![last])
        }
        _ => None,
    }
}

impl Body<'_, '_> {
    pub(super) fn cost(&self, expr: &Expr, want: &Type) -> Option<u32> {
        let worst = |parts: &mut dyn Iterator<Item = &Expr>, want| {
            parts
                .map(|part| deeper(|| self.cost(part, want)))
                .try_fold(0, |worst, cost| Some(cost?.max(worst)))
        };
        if let Some(branches) = branches(expr) {
            return worst(&mut branches.into_iter(), want);
        }
        match (&expr.kind, &expr.ty, want) {
            (_, _, Type::Error) => Some(0),
            (ExprKind::Choice(meanings), ..) => {
                meanings.iter().filter_map(|meaning| self.cost(meaning, want)).min()
            }
            (ExprKind::Text(_), _, Type::Text | Type::Curve) => Some(0),
            (ExprKind::Text(_), _, Type::Label(_)) => Some(2),
            (ExprKind::Text(_), _, Type::Clip | Type::Bone) => {
                Some((expr.ty.firm() != *want).into())
            }
            (ExprKind::Text(_), _, Type::Pose | Type::Socket | Type::Chain) => Some(4),
            (ExprKind::Text(_), ..) => None,
            (ExprKind::Range(Some(start), end), _, Type::Chain | Type::Mask)
                if end.is_some() || *want == Type::Mask =>
            {
                self.cost(start, &Type::Bone)
            }
            (ExprKind::Range(..), ..) => None,
            (ExprKind::Parts(_), Type::Array(..) | Type::Loose(_), Type::Mask) => Some(4),
            (_, Type::Array(_, Some(n)), Type::Array(_, Some(m))) if n != m => None,
            (ExprKind::Parts(parts), Type::Array(..), Type::Array(element, _)) => {
                worst(&mut parts.iter(), element)
            }
            (ExprKind::Parts(parts), Type::Entry(..), Type::Entry(key, value)) => {
                Some(self.cost(&parts[0], key)? + self.cost(&parts[1], value)?)
            }
            (_, Type::Array(..), Type::Chain) => Some(self.cost(expr, &bones())? + 2),
            (ExprKind::Repeat(value, _), _, Type::Array(element, _)) => self.cost(value, element),
            (ExprKind::Loop(each), _, Type::Array(element, _)) if each.collects => {
                self.cost(&each.body, element)
            }
            _ => conversion(&expr.ty, want),
        }
    }

    /// Gives an expression its own type, where its place wants none.
    pub(super) fn settle(&mut self, expr: Expr) -> Expr {
        let ty = expr.ty.firm();
        self.coerce(expr, &ty)
    }

    pub(super) fn coerce(&mut self, expr: Expr, want: &Type) -> Expr {
        if want.is_error() {
            return error(expr.span);
        }
        let known = self.diagnostics.len();
        let expr = deeper(|| self.coerce_here(expr, want));
        // A name in it was found to be ambiguous, so it has no type.
        let unsettled = self.diagnostics.len() > known
            && want.find(&|ty| matches!(ty, Type::Loose(_))).is_some();
        if unsettled { error(expr.span) } else { expr }
    }

    fn coerce_here(&mut self, expr: Expr, want: &Type) -> Expr {
        let Expr { kind, ty, span } = expr;
        let mut inner = |expr: Box<Expr>, want| Box::new(self.coerce(*expr, want));
        let kind = match (kind, &ty, want) {
            (ExprKind::If(condition, yes, no), ..) if no.is_some() || *want == Type::Nothing => {
                ExprKind::If(condition, inner(yes, want), no.map(|no| inner(no, want)))
            }
            (ExprKind::Match(subjects, rows), ..) => {
                let rows =
                    rows.into_iter().map(|row| Row { value: self.coerce(row.value, want), ..row });
                ExprKind::Match(subjects, rows.collect())
            }
            (ExprKind::Block(mut statements), ..)
                if ty != Type::Never && !statements.is_empty() =>
            {
                let last = statements.pop().map(|last| self.coerce(last, want));
                statements.extend(last);
                ExprKind::Block(statements)
            }
            (kind, ..) => return self.coerce_value(Expr { kind, ty, span }, want),
        };
        let mut expr = Expr { kind, ty: if ty == Type::Never { ty } else { want.clone() }, span };
        let branches = branches(&expr).unwrap_or_default();
        if *want != Type::Nothing && branches.iter().any(|branch| branch.ty.is_error()) {
            expr.ty = Type::Error;
        } else if let (2.., Some(part)) = (branches.len(), want.compile_time_part()) {
            let message = format!("{} cannot be chosen while the graph runs", self.a(part));
            let help = "it must be known when compiling; put the code that uses it in each branch";
            return self.report(Diagnostic::new(codes::CANNOT_CHOOSE, span, message).help(help));
        }
        expr
    }

    /// Coerces what is not a branch or a block.
    fn coerce_value(&mut self, expr: Expr, want: &Type) -> Expr {
        if matches!(expr.ty, Type::Never) {
            return expr;
        }
        if expr.ty.is_error() {
            return error(expr.span);
        }
        if *want == Type::Nothing && expr.ty != Type::Nothing {
            return self.discard(expr);
        }
        if matches!(want, Type::Loose(_))
            || self.cost(&expr, want).is_none() && !self.is_literal_of(&expr, want)
        {
            return self.mismatch(&expr, want);
        }
        let Expr { kind, ty, span } = expr;
        let kind = match (kind, &ty, want) {
            (ExprKind::Choice(meanings), ..) => {
                let costs = meanings
                    .into_iter()
                    .filter_map(|meaning| Some((self.cost(&meaning, want)?, meaning)));
                let best = costs.min_by_key(|meaning| meaning.0);
                return best.map_or(error(span), |(_, best)| self.coerce(best, want));
            }
            (kind @ ExprKind::Text(_), _, Type::Text) => kind,
            (kind @ ExprKind::Text(_), _, Type::Label(crate::Label::Text)) => {
                ExprKind::Convert(Box::new(Expr { kind, ty: Type::Text, span }))
            }
            (ExprKind::Text(name), ..) => {
                let named = match want {
                    Type::Clip | Type::Pose => self.take_named(&name, span),
                    Type::Curve => self.curve_named(&name, span),
                    _ => self.bone_named(&name, span),
                };
                return self.coerce(named, want);
            }
            (ExprKind::Range(start, end), _, Type::Chain) => {
                let [start, end] =
                    [start, end].map(|end| end.map(|end| Box::new(self.coerce(*end, &Type::Bone))));
                ExprKind::Range(start, end)
            }
            (kind, Type::Array(..), Type::Chain) => {
                let list = self.coerce(Expr { kind, ty, span }, &bones());
                if list.ty.is_error() {
                    return list;
                }
                ExprKind::Convert(Box::new(list))
            }
            (ExprKind::Parts(parts), _, Type::Array(element, _))
                if parts.is_empty() && **element == Type::Never =>
            {
                let message = "nothing here says what this empty array is of";
                let help = "`[]` can be given where a type such as `[float]` is declared";
                return self.report(Diagnostic::new(codes::CANNOT_INFER, span, message).help(help));
            }
            (ExprKind::Parts(parts), _, Type::Mask) => {
                ExprKind::Mask(parts.into_iter().map(|part| self.mask_entry(part)).collect())
            }
            (kind, Type::Loose(_) | Type::Chain, Type::Mask) => {
                ExprKind::Mask(vec![self.mask_entry(Expr { kind, ty, span })])
            }
            (ExprKind::Parts(parts), Type::Entry(..), Type::Entry(key, value)) => ExprKind::Parts(
                parts
                    .into_iter()
                    .zip([key, value])
                    .map(|(part, ty)| self.coerce(part, ty))
                    .collect(),
            ),
            (kind, Type::Array(_, length), Type::Array(element, wanted)) => {
                let array =
                    self.coerce_elements(Expr { kind, ty: ty.clone(), span }, element, *length);
                if length.is_some() || wanted.is_none() {
                    return array;
                }
                ExprKind::Convert(Box::new(array))
            }
            (kind, ..) => return self.convert(Expr { kind, ty, span }, want),
        };
        Expr { kind, ty: want.clone(), span }
    }

    /// Whether it is a literal of the wanted shape, whose mistake lies in some part of it.
    fn is_literal_of(&self, expr: &Expr, want: &Type) -> bool {
        match (&expr.kind, &expr.ty, want) {
            (ExprKind::Parts(_), Type::Array(_, length), Type::Array(_, wanted)) => {
                wanted.is_none() || length == wanted
            }
            (ExprKind::Parts(_), Type::Entry(..), Type::Entry(..)) => true,
            _ => false,
        }
    }

    fn coerce_elements(&mut self, array: Expr, element: &Type, length: Option<u32>) -> Expr {
        let Expr { kind, ty, span } = array;
        let kind = match (kind, &ty) {
            (ExprKind::Parts(parts), _) => {
                ExprKind::Parts(parts.into_iter().map(|part| self.coerce(part, element)).collect())
            }
            (ExprKind::Repeat(value, count), _) => {
                ExprKind::Repeat(Box::new(self.coerce(*value, element)), count)
            }
            (ExprKind::Loop(each), _) => {
                ExprKind::Loop(Box::new(Loop { body: self.coerce(each.body, element), ..*each }))
            }
            (kind, Type::Array(found, _)) if **found != *element => {
                let local = self.temporary((**found).clone(), span);
                let body = self.coerce(
                    Expr { kind: ExprKind::Local(local), ty: (**found).clone(), span },
                    element,
                );
                let over = Expr { kind, ty, span };
                ExprKind::Loop(Box::new(Loop {
                    local,
                    over,
                    body,
                    collects: true,
                    assigned: Vec::new(),
                }))
            }
            (kind, _) => kind,
        };
        let failed =
            matches!(&kind, ExprKind::Parts(parts) if parts.iter().any(|part| part.ty.is_error()));
        // Only a list whose length is left to the specialiser can be empty.
        let length = length.filter(|&length| length > 0);
        Expr {
            kind,
            ty: if failed { Type::Error } else { Type::array(element.clone(), length) },
            span,
        }
    }

    /// Converts a settled value that is known to fit.
    fn convert(&mut self, expr: Expr, want: &Type) -> Expr {
        let span = expr.span;
        if *want == Type::Angle && expr.ty != Type::Angle {
            self.warn_of_bare_angle(&expr);
        }
        let kind = match (&expr.ty, want) {
            (Type::Clip, Type::Pose) => return self.play(expr),
            (Type::Int, Type::Float | Type::Angle)
            | (Type::Bone, Type::Socket | Type::Chain)
            | (Type::Bone | Type::Socket, Type::Label(_))
            | (Type::Bool, Type::Trigger(_)) => ExprKind::Convert(Box::new(expr)),
            (Type::Trigger(_), Type::Bool) => ExprKind::Field(Box::new(expr), 0),
            (Type::Entry(key, value), Type::Entry(..)) if expr.ty != *want => {
                let local = self.temporary(expr.ty.clone(), span);
                let whole =
                    || Box::new(Expr { kind: ExprKind::Local(local), ty: expr.ty.clone(), span });
                let parts = (0..).zip([key, value]);
                let parts = parts.map(|(at, ty)| Expr {
                    kind: ExprKind::Field(whole(), at),
                    ty: (**ty).clone(),
                    span,
                });
                let entry =
                    Expr { kind: ExprKind::Parts(parts.collect()), ty: expr.ty.clone(), span };
                let bind = ExprKind::Bind(crate::hir::BindingKind::Let, local, Box::new(expr));
                ExprKind::Block(vec![
                    Expr { kind: bind, ty: Type::Nothing, span },
                    self.coerce(entry, want),
                ])
            }
            _ => expr.kind,
        };
        Expr { kind, ty: want.clone(), span }
    }

    fn warn_of_bare_angle(&mut self, expr: &Expr) {
        let text = self.sources.text(expr.span);
        let is_literal = matches!(expr.kind, ExprKind::Int(_) | ExprKind::Float(_));
        if is_literal
            && text.ends_with(|last: char| last.is_ascii_digit())
            && self.number(expr) != Some(0.0)
        {
            let message = format!("`{text}` has no unit, so this angle is {text} radians");
            let diagnostic = Diagnostic::new(codes::BARE_ANGLE, expr.span, message)
                .suggest(Some(format!("{text}deg")));
            self.report(diagnostic.help(format!("write `{text}rad` if radians are meant")));
        }
    }

    fn mask_entry(&mut self, entry: Expr) -> MaskEntry {
        let (bones, weight) = match entry {
            Expr { kind: ExprKind::Parts(mut pair), ty: Type::Entry(..), .. } => {
                let weight = pair.pop().map(|weight| self.coerce(weight, &Type::Float));
                (pair.swap_remove(0), weight)
            }
            bones => (bones, None),
        };
        let (bones, ty, below) = match bones.kind {
            ExprKind::Range(Some(top), None) => (*top, Type::Bone, true),
            _ if bones.ty.firm() == Type::Chain => (bones, Type::Chain, false),
            _ => (bones, Type::Bone, false),
        };
        MaskEntry { bones: self.coerce(bones, &ty), below, weight }
    }

    fn discard(&mut self, expr: Expr) -> Expr {
        let span = expr.span;
        let expr = self.settle(expr);
        let may_act =
            matches!(expr.kind, ExprKind::Call(id, _) if self.acts(id)) && expr.ty != Type::Pose;
        if !may_act && !expr.ty.is_error() {
            let help = match expr.ty {
                Type::Pose | Type::Clip => {
                    "a pose shows only if it flows on to the graph's last expression"
                }
                _ => "name it with `let`, or remove it",
            };
            let message = format!("this gives {}, which is not used", self.a(&expr.ty));
            self.report(Diagnostic::new(codes::UNUSED_VALUE, span, message).help(help));
        }
        let nothing = Expr { kind: ExprKind::Block(Vec::new()), ty: Type::Nothing, span };
        Expr { kind: ExprKind::Block(vec![expr, nothing]), ty: Type::Nothing, span }
    }
}
