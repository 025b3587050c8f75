//! One expression of each kind.

use posec_lang::hir::{Context, Expr, ExprKind, Property, Row, Test, TuneKind};
use posec_lang::{Span, Type, deeper};

use super::value::{Fix, Place, Shape, Value};
use super::{Specialiser, Step};
use crate::ir::algebra::IDENTITY;
use crate::ir::{self, Address, Binary, Compare, Space, Unary, Val};
use crate::layout::logic;

impl Specialiser<'_> {
    pub(super) fn word(&mut self, expr: &Expr) -> Step<Val> {
        Ok(self.expr(expr)?.word())
    }

    /// An int that must be known when compiling.
    pub(super) fn known_int(&mut self, expr: &Expr, what: &str) -> Step<i32> {
        match self.word(expr)? {
            Val::Int(known) => Ok(known),
            _ => self.unknown(expr.span, what),
        }
    }

    pub(super) fn expr(&mut self, expr: &Expr) -> Step {
        self.spend(1, expr.span)?;
        let outer = self.enter_site(expr);
        let value = deeper(|| self.expr_here(expr));
        outer.into_iter().for_each(|outer| self.unit.b.enter(outer));
        let value = value?;
        self.watch(expr, &value).map(|()| value)
    }

    fn expr_here(&mut self, expr: &Expr) -> Step {
        let Expr { kind, ty, span } = expr;
        let span = *span;
        let done = |result: Step<()>| result.map(|()| Value::nothing());
        match kind {
            ExprKind::Error | ExprKind::Choice(_) => {
                unreachable!("only a sound program is compiled")
            }
            ExprKind::Int(handle) if *ty == Type::Database => self.database(*handle, span),
            ExprKind::Int(handle) if *ty == Type::Montage => self.montage(*handle, span),
            ExprKind::Int(value) => Ok(Val::Int(*value).into()),
            ExprKind::Float(value) => Ok(Val::float(*value).into()),
            ExprKind::Zero => self.blank(&Shape::of_type(self.program, ty), span),
            ExprKind::Text(text) => Ok(Value::Text(text.as_str().into())),
            ExprKind::Clip(id) => self.clip(*id, span),
            ExprKind::Takes(all, nearest) => self.clip_of_own_skeleton([all, nearest], span),
            ExprKind::Curve(id) => Ok(Value::Curve(*id)),
            ExprKind::Bone(name) => self.bone(name, span),
            ExprKind::Member(kind, name) => self.member(*kind, name, span),
            ExprKind::Context(context) => self.context(*context, span),
            ExprKind::Local(_) | ExprKind::Field(..) | ExprKind::Index(..) => {
                let slot = self.locate(expr)?;
                let value = self.fetch(slot, span)?;
                Ok(self.at_moment(expr, value))
            }
            ExprKind::Constant(id) => self.constant(*id, span),
            ExprKind::Parts(parts) => {
                let whole = parts.iter().map(|part| self.expr(part)).collect::<Step>()?;
                self.spend(whole.size(), span).map(|()| whole)
            }
            ExprKind::Repeat(value, count) => self.repeated(value, count, span),
            ExprKind::Swizzle(vector, lanes) => {
                let vector = self.word(vector)?;
                Ok(self.swizzle(vector, lanes).into())
            }
            ExprKind::Property(list, Property::Len) => {
                let list = self.locate(list)?;
                Ok(Val::Int(self.len_of(&list) as i32).into())
            }
            ExprKind::Property(clip, property) => {
                let clip = self.word(clip)?;
                let facts = self.clip_facts(clip);
                Ok(if *property == Property::Duration { facts.duration } else { facts.loops }
                    .into())
            }
            ExprKind::Convert(inner) if matches!(ty, Type::Label(_)) => self.label(inner),
            ExprKind::Convert(inner) => self.convert(inner, ty, span),
            ExprKind::Unary(operator, operand) => self.unary(*operator, operand),
            ExprKind::Binary(operator, left, right) => self.binary(*operator, left, right, span),
            ExprKind::Range(start, end) => self.chain([start, end].map(Option::as_deref), span),
            ExprKind::Mask(entries) => self.mask(entries, span),
            ExprKind::Call(function, args) => self.call(*function, args, span),
            ExprKind::Rig(call) => self.rig(call, span),
            ExprKind::Joint { pose, space, bone } => self.joint(pose.as_deref(), *space, bone),
            ExprKind::CurveValue { pose, curve } => {
                let (pose, curve) = (self.other_pose(pose.as_deref())?, self.curve(curve)?);
                Ok(self.read_curve(pose, curve).into())
            }
            ExprKind::If(condition, yes, no) => {
                let condition = self.word(condition)?;
                let no =
                    |this: &mut Self| no.as_ref().map_or(Ok(Value::nothing()), |no| this.expr(no));
                self.branch((ty, span), condition, [false; 2], |this| this.expr(yes), no)
            }
            ExprKind::Match(subjects, rows) => self.first_match(subjects, rows, ty, span),
            ExprKind::Block(statements) => {
                let vars = self.unit.flow.vars.len();
                let outer = self.frame_mut().entered.take();
                let last = statements
                    .iter()
                    .try_fold(Value::nothing(), |_, statement| self.expr(statement));
                self.frame_mut().entered = outer;
                let last = last?;
                self.unit.flow.vars.truncate(vars);
                Ok(last)
            }
            ExprKind::Bind(kind, local, value) => done(self.bind(*kind, *local, value, span)),
            ExprKind::Output(name, value) => {
                let (value, place) = (self.expr(value)?, self.outputs[name.as_str()].clone());
                let what = format!("the output `{name}`");
                self.unless_muted(span, |this| {
                    this.store_finite(&place, &value, false, span, &what)
                })?;
                Ok(value)
            }
            ExprKind::Assign { target, old, value } => done(self.assign(target, *old, value, span)),
            ExprKind::Loop(each) => self.each(each, ty, span),
            ExprKind::Return(value) => {
                let value = self.expr(value)?;
                self.leave(self.frame().exit, value)
            }
            ExprKind::Fade(fade) => self.fade(fade, span),
            ExprKind::Standing { machine, state, weighs } => {
                self.standing(machine, *state, *weighs)
            }
            ExprKind::Emit(event, payload) => done(self.emit(*event, payload, span)),
            ExprKind::Payload { pose, index, is_window } => {
                self.payload(pose, (*index, *is_window), expr)
            }
            ExprKind::Restart(restarts, code) => {
                let restarts = self.word(restarts)?;
                self.restarted(restarts, code)
            }
            ExprKind::Break => self.leave(self.frame().loop_exit, Value::nothing()),
        }
    }

    pub(super) fn context(&mut self, context: Context, span: Span) -> Step {
        Ok(match context {
            Context::Dt => self.dt().into(),
            Context::Entered => self.frame().entered.map_or_else(|| self.fresh(span), Ok)?.into(),
            Context::Root => self.root(),
            Context::Lod => {
                self.unit.b.load(ir::Type::Int, Address::at(Space::Logic, logic::LOD)).into()
            }
            Context::Origin => Value::Bone(None),
            Context::Tune(index) => {
                let at = logic::HEADER + self.program.memories.len() as u32 + index;
                let ty = match self.program.tunes[index as usize].kind {
                    TuneKind::Bool | TuneKind::Int => ir::Type::Int,
                    TuneKind::Float | TuneKind::Angle => ir::Type::Float,
                };
                self.unit.b.load(ty, Address::at(Space::Logic, at)).into()
            }
        })
    }

    pub(super) fn root(&mut self) -> Value {
        let shape = Shape::of_type(self.program, &Type::Transform);
        self.view(&Place { address: Address::at(Space::Logic, logic::ROOT), shape })
    }

    fn repeated(&mut self, element: &Expr, count: &Expr, span: Span) -> Step {
        let value = self.expr(element)?;
        let length = self.known_int(count, "the length of an array")?;
        let length = self.array_length(length.into(), count.span)?;
        let shape = self.shape(&element.ty, &value, Fix::Least, span)?;
        self.filled(shape, &value, length, span)
    }

    pub(super) fn array_length(&self, length: i64, span: Span) -> Step<u32> {
        match u32::try_from(length) {
            Ok(length @ 1..) => Ok(length),
            _ => self.error(
                super::codes::WRONG_LENGTH,
                span,
                format!("an array needs at least one element, not {length}"),
            ),
        }
    }

    fn convert(&mut self, inner: &Expr, to: &Type, span: Span) -> Step {
        let value = self.expr(inner)?;
        match to {
            Type::Socket => Ok([value, IDENTITY.into()].into_iter().collect()),
            Type::Trigger(_) => Ok([value, Value::nothing()].into_iter().collect()),
            Type::Array(_, Some(length)) if *length != value.len() => {
                self.wrong_length(span, *length, value.len())
            }
            Type::Array(..) => Ok(value),
            Type::Chain if inner.ty == Type::Bone => {
                self.listed_chain([value].into_iter().collect(), span)
            }
            Type::Chain => self.listed_chain(value, span),
            _ => Ok(self.unit.b.unary(Unary::ToFloat, value.word()).into()),
        }
    }

    fn first_match(&mut self, subjects: &[Expr], rows: &[Row], ty: &Type, span: Span) -> Step {
        let subjects =
            subjects.iter().map(|subject| self.expr(subject)).collect::<Step<Vec<_>>>()?;
        self.joined(ty, span, |this, join| {
            for (index, row) in rows.iter().enumerate() {
                let cells = row.cells.iter().zip(&subjects).filter(|(tests, _)| !tests.is_empty());
                let matches = cells.fold(Val::Int(1), |so_far, (tests, subject)| {
                    let passes = this.passes(tests, subject.word());
                    this.unit.b.binary(Binary::And, so_far, passes)
                });
                if matches == Val::Int(1) || index + 1 == rows.len() {
                    return this.expr(&row.value);
                }
                this.fork(join, matches, [false; 2], |this| this.expr(&row.value))?;
            }
            Err(super::Halt::Left)
        })
    }

    fn passes(&mut self, tests: &[Test], subject: Val) -> Val {
        let b = &mut self.unit.b;
        let bound = |at: f64| {
            if subject.ty() == ir::Type::Int { Val::Int(at as i32) } else { Val::float(at as f32) }
        };
        tests.iter().fold(Val::Int(0), |so_far, test| {
            let passes = match *test {
                Test::Equal(value) => b.compare(Compare::Equal, subject, bound(value)),
                Test::Range(start, end) => {
                    let from = start.map_or(Val::Int(1), |start| {
                        b.compare(Compare::LessEqual, bound(start), subject)
                    });
                    let to = end
                        .map_or(Val::Int(1), |end| b.compare(Compare::Less, subject, bound(end)));
                    b.binary(Binary::And, from, to)
                }
            };
            b.binary(Binary::Or, so_far, passes)
        })
    }
}
