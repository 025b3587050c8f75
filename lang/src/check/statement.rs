//! Blocks, bindings, assignments and loops.

use super::body::Body;
use super::signature::Holder;
use super::{codes, error};
use crate::ast::{self, Binary, BindingKind, Name, Statement};
use crate::hir::{Context, Expr, ExprKind, LocalId, Loop, Space};
use crate::{Diagnostic, Span, Type};

impl<'a> Body<'_, 'a> {
    pub(super) fn block(&mut self, statements: &'a [Statement], span: Span) -> Expr {
        let mut checked = Vec::with_capacity(statements.len());
        let mut leaves = false;
        for (index, statement) in statements.iter().enumerate() {
            let statement = self.statement(statement);
            leaves |= statement.ty == Type::Never;
            let is_value = index + 1 == statements.len() && !leaves;
            checked.push(if is_value { statement } else { self.coerce(statement, &Type::Nothing) });
        }
        let ty = if leaves {
            Type::Never
        } else {
            checked.last().map_or(Type::Nothing, |last| last.ty.clone())
        };
        Expr { kind: ExprKind::Block(checked), ty, span }
    }

    fn statement(&mut self, statement: &'a Statement) -> Expr {
        match statement {
            Statement::Bind(kind, binding) => self.binding(*kind, binding),
            Statement::Assign { target, operator, value } => {
                self.assignment(target, *operator, value)
            }
            Statement::For { name, over, body } => {
                self.each(name, over, false, name.span.to(over.span), |this| {
                    this.expect(body, &Type::Nothing)
                })
            }
            Statement::Expr(expr) => self.expr(expr),
        }
    }

    fn binding(&mut self, kind: BindingKind, binding: &'a ast::Binding) -> Expr {
        let ast::Binding { name, ty: written, value } = binding;
        // A `keep` must get its first value, so nothing may jump out of that.
        let value = if kind == BindingKind::Keep {
            self.sealed(|body| body.expr(value))
        } else {
            self.expr(value)
        };
        let mut ty = match (written, &value.ty) {
            (Some(written), _) => self.written_type(written),
            (None, _) if self.widened.contains_key(&name.span) => self.widened[&name.span].clone(),
            (None, Type::Trigger(_)) if kind != BindingKind::Let => Type::Bool,
            (None, ty) => ty.firm(),
        };
        let value = Box::new(self.coerce(value, &ty));
        let span = name.span.to(value.span);
        let holder = match kind {
            BindingKind::Let if ty == Type::Nothing => Some(Holder::Let),
            BindingKind::Let => None,
            BindingKind::Var => Some(Holder::Var),
            BindingKind::Keep => Some(Holder::Keep),
            BindingKind::Output => Some(Holder::Output),
        };
        let failed = written.is_none() && value.ty.is_error();
        if failed || holder.is_some_and(|holder| !self.can_hold(holder, &ty, value.span)) {
            ty = Type::Error;
        }
        let allowed = match kind {
            BindingKind::Keep => self.needs_node(name.span, "`keep` a value"),
            BindingKind::Output => self.needs_node(name.span, "`output` a value"),
            BindingKind::Let | BindingKind::Var => Ok(()),
        };
        let local = self.bind(name, ty.clone());
        self.locals[local.0 as usize].kind = Some(kind);
        self.locals[local.0 as usize].inferred = written.is_none();
        let bind = |kind, value| Expr {
            kind: ExprKind::Bind(kind, local, value),
            ty: Type::Nothing,
            span,
        };
        if kind != BindingKind::Output || allowed.is_err() {
            return bind(kind, value);
        }
        self.does_logic(name.span, "output a value");
        self.facts.outputs.push((name.clone(), ty.clone()));
        let kind = ExprKind::Output(name.text.clone(), value);
        bind(BindingKind::Let, Box::new(Expr { kind, ty, span }))
    }

    /// Checks code that no `return` or `break` may leave.
    pub(super) fn sealed(&mut self, check: impl FnOnce(&mut Self) -> Expr) -> Expr {
        self.loops.push((false, Vec::new()));
        let checked = self.scope(check);
        self.loops.pop();
        checked
    }

    fn assignment(
        &mut self,
        target: &'a ast::Expr,
        operator: Option<Binary>,
        value: &'a ast::Expr,
    ) -> Expr {
        let span = target.span.to(value.span);
        let known = self.diagnostics.len();
        let target = self.value(target);
        if let [unknown] = &mut self.diagnostics[known..]
            && unknown.code == codes::UNKNOWN_NAME
            && unknown.span == target.span
            && unknown.fix.is_none()
            && unknown.notes.is_empty()
        {
            unknown.help = Some("declare it first, with `let`, `var` or `keep`".into());
        }
        let mut value = self.expr(value);
        let nothing = |kind| Expr { kind, ty: Type::Nothing, span };
        let root = match self.assignable(&target) {
            Ok(root) => root,
            Err(refusal) => {
                self.diagnostics.extend(refusal.map(|refusal| *refusal));
                return nothing(ExprKind::Block(Vec::new()));
            }
        };
        self.warn_of_quat_as_angles(&target, operator, &value, span);
        let old = operator.map(|_| self.temporary(target.ty.clone(), target.span));
        if let (Some(operator), Some(old)) = (operator, old) {
            let old = Expr { kind: ExprKind::Local(old), ty: target.ty.clone(), span: target.span };
            value = self.binary(operator, old, value, span);
        }
        if let Some(root) = root {
            self.loops.iter_mut().for_each(|enclosing| enclosing.1.push(root));
            let local = &self.locals[root.0 as usize];
            let wider = match (&local.ty, &value.ty) {
                (Type::Int, Type::Float | Type::Angle) => Some(Type::Float),
                (Type::Clip, Type::Pose) if local.kind == Some(BindingKind::Var) => {
                    Some(Type::Pose)
                }
                _ => None,
            };
            if let Some(wider) = wider.filter(|_| local.inferred && local.ty == target.ty) {
                self.widened.insert(local.span, wider);
            }
        }
        let value = Box::new(self.coerce(value, &target.ty));
        nothing(ExprKind::Assign { target: Box::new(target), old, value })
    }

    fn warn_of_quat_as_angles(
        &mut self,
        target: &Expr,
        operator: Option<Binary>,
        value: &Expr,
        span: Span,
    ) {
        let (message, fix) = match (&target.kind, operator) {
            (ExprKind::Swizzle(whole, _), _)
                if whole.ty == Type::Quat && value.ty == Type::Angle =>
            {
                (
                    "a rotation's components are not angles",
                    "make one with `euler(yaw: 45deg)` or `axis_angle`",
                )
            }
            (ExprKind::Field(..), Some(Binary::Add | Binary::Subtract))
                if target.ty == Type::Quat =>
            {
                (
                    "this adds components, and does not turn one rotation by another",
                    "rotations combine with `*`: `rotation = turn * rotation`",
                )
            }
            _ => return,
        };
        self.report(Diagnostic::new(codes::QUAT_AS_ANGLES, span, message).help(fix));
    }

    /// The local that a target is part of, if it is not a joint or a curve.
    fn assignable(&self, target: &Expr) -> Result<Option<LocalId>, Option<Box<Diagnostic>>> {
        let refuse = |message: &str| Diagnostic::new(codes::CANNOT_ASSIGN, target.span, message);
        let refusal = match &target.kind {
            _ if target.ty.is_error() => return Err(None),
            ExprKind::Local(id) => {
                let local = &self.locals[id.0 as usize];
                let name = self.sources.text(local.span);
                let fixed = refuse(&format!("`{name}` cannot change"));
                match local.kind {
                    Some(BindingKind::Var | BindingKind::Keep) => return Ok(Some(*id)),
                    Some(BindingKind::Let) => {
                        fixed.note(local.span, "declare it with `var` in place of `let`")
                    }
                    Some(BindingKind::Output) => {
                        fixed.help(format!("to publish it again, write `output {name} = ...`"))
                    }
                    None if id.0 as usize >= self.form.params().len() => fixed.help(
                        "a loop sets its own variable; to change an array, write `array[i] = ...`",
                    ),
                    None => fixed.help(format!("make a copy that can: `var {name} = {name}`")),
                }
            }
            ExprKind::Swizzle(_, lanes)
                if (1..lanes.len()).any(|at| lanes[..at].contains(&lanes[at])) =>
            {
                refuse("this sets one component twice")
            }
            ExprKind::Field(base, _) | ExprKind::Swizzle(base, _) | ExprKind::Index(base, _) => {
                return self.assignable(base);
            }
            ExprKind::Joint { space: Space::BindLocal | Space::BindModel, .. } => {
                refuse("the bind pose cannot change")
            }
            ExprKind::Joint { pose: Some(_), .. } | ExprKind::CurveValue { pose: Some(_), .. } => {
                refuse("a rig changes only its own pose")
            }
            ExprKind::Joint { bone, .. } if bone.ty == Type::Socket => {
                refuse("a socket cannot be moved").help("move the bone that it hangs from")
            }
            ExprKind::Joint { .. } | ExprKind::CurveValue { .. } => return Ok(None),
            ExprKind::Constant(id) => {
                refuse(&format!("`{}` cannot change", self.program.function(*id).name))
                    .help("a value that changes is a `keep`, inside a node or a graph")
            }
            ExprKind::Context(Context::Root) => refuse("only the host can set `root`")
                .help("to shift the pose, move its top bone in a rig"),
            ExprKind::Context(Context::Lod) => refuse("only the host can set `lod`"),
            ExprKind::Curve(_) => refuse("a curve's name cannot be assigned to").help(format!(
                "a rig sets its value: `curve({}) = ...`",
                self.sources.text(target.span)
            )),
            _ => refuse("this cannot be assigned to")
                .help("only a `var`, a `keep`, a joint or a curve can be"),
        };
        Err(Some(Box::new(refusal)))
    }

    /// A loop, which collects its body's values into an array or does not.
    pub(super) fn each(
        &mut self,
        name: &'a Name,
        over: &'a ast::Expr,
        collects: bool,
        span: Span,
        body: impl FnOnce(&mut Self) -> Expr,
    ) -> Expr {
        let (over, element, length) = self.sequence(over);
        self.loops.push((!collects, Vec::new()));
        let (local, body) = self.scope(|this| (this.bind(name, element), body(this)));
        let mut assigned = self.loops.pop().map(|own| own.1).unwrap_or_default();
        assigned.retain(|&id| id < local);
        assigned.sort_unstable();
        assigned.dedup();
        let ty =
            if collects { self.array_type(body.ty.clone(), length, span) } else { Type::Nothing };
        Expr {
            kind: ExprKind::Loop(Box::new(Loop { local, over, body, collects, assigned })),
            ty,
            span,
        }
    }

    /// What a loop runs over, the type of each element, and their number if it is known yet.
    fn sequence(&mut self, over: &'a ast::Expr) -> (Expr, Type, Option<u32>) {
        let over = self.expr(over);
        let span = over.span;
        let counts = |end: &Option<Box<Expr>>| {
            end.as_ref().is_some_and(|end| end.ty.is_number() || end.ty.is_error())
        };
        let over = match over.kind {
            ExprKind::Range(start, end) if counts(&start) || counts(&end) => {
                let (Some(start), Some(end)) = (start, end) else {
                    let diagnostic = Diagnostic::new(
                        codes::NOT_A_LIST,
                        span,
                        "a loop's range needs both its ends",
                    );
                    return (self.report(diagnostic), Type::Error, None);
                };
                let [start, end] = [start, end].map(|end| Box::new(self.coerce(*end, &Type::Int)));
                let length = self
                    .number(&start)
                    .zip(self.number(&end))
                    .map(|(start, end)| (end - start) as u32);
                let kind = ExprKind::Range(Some(start), Some(end));
                return (Expr { kind, ty: Type::Int, span }, Type::Int, length);
            }
            _ => self.settle(over),
        };
        match over.ty.clone() {
            Type::Array(element, length) => (over, (*element).clone(), length),
            Type::Chain => (over, Type::Bone, None),
            Type::Error => (error(span), Type::Error, None),
            other => {
                let message = format!(
                    "a loop runs over a range, an array or a chain, not {}",
                    self.a(&other)
                );
                let fix = (other == Type::Int).then(|| format!("0..{}", self.sources.text(span)));
                (
                    self.report(Diagnostic::new(codes::NOT_A_LIST, span, message).suggest(fix)),
                    Type::Error,
                    None,
                )
            }
        }
    }
}
