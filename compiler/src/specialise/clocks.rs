//! The clocks that transitions watch. A condition is tried at the start of an update, and again at each moment of it at
//! which a clock in the condition passes its mark, so that no transition waits for the next update.

use posec_lang::hir::{self, Expr, ExprKind, Kind, LocalId, Machine, ProbeKind};
use posec_lang::{Primitive, Span, Type};

use super::flow::Phase;
use super::recipe::NONE;
use super::signals::scratch_word;
use super::value::{Shape, Value, Word};
use super::{Specialiser, Step};
use crate::ir::{Address, Binary, Compare, Val};
use crate::layout::scratch;

/// Times this near, in seconds, are the same.
const ROUNDING: f32 = 1e-6;
/// Longer times are the same within this share of their length.
const PRECISION: f32 = 2e-7;

/// Seconds, as a float and what rounding has left out of it. Together they do not drift.
#[derive(Clone, Copy)]
pub struct Clock(Address);

/// When a machine's conditions are being tried.
#[derive(Clone, Copy)]
pub struct Moment {
    /// In seconds before the end of the update.
    pub at: Val,
    /// Whether a state has run in this update already.
    pub is_mid_step: Val,
    /// The two parts of `elapsed` at the end of the update.
    pub elapsed: [Val; 2],
    pub clocks: Clocks,
    /// How many calls are being run. Another function's locals are not the machine's.
    pub depth: usize,
}

/// The locals by which a machine's conditions read its clocks.
#[derive(Clone, Copy)]
pub struct Clocks {
    elapsed: LocalId,
    pub done: Option<LocalId>,
    remaining: Option<LocalId>,
}

impl Clocks {
    pub fn of(machine: &Machine) -> Self {
        let find = |kind| machine.probes.iter().find(|it| it.kind == kind).map(|it| it.local);
        Self {
            elapsed: machine.elapsed,
            done: find(ProbeKind::Done),
            remaining: find(ProbeKind::Remaining),
        }
    }

    /// If an expression is a clock, whether it counts up.
    fn counts_up(self, expr: &Expr) -> Option<bool> {
        let ExprKind::Local(local) = expr.kind else { return None };
        let counts_down = [self.done, self.remaining].contains(&Some(local));
        (counts_down || local == self.elapsed).then_some(!counts_down)
    }
}

/// For a comparison of order: whether it asks if its left side is the greater, and whether equal sides fail it.
fn ordering(operator: hir::Binary) -> Option<(bool, bool)> {
    use hir::Binary::{Greater, GreaterEqual, Less, LessEqual};
    matches!(operator, Less | LessEqual | Greater | GreaterEqual)
        .then_some((matches!(operator, Greater | GreaterEqual), matches!(operator, Less | Greater)))
}

/// An expression, and all that are within it.
pub fn all_within(expr: &Expr) -> impl Iterator<Item = &Expr> {
    let mut pending = vec![expr];
    std::iter::from_fn(move || pending.pop().inspect(|expr| expr.parts(&mut pending)))
}

impl Specialiser<'_> {
    /// A clock named `elapsed`, under the stamp that was last checked.
    pub(super) fn new_clock(&mut self, span: Span) -> Step<Clock> {
        let address = self.state(Shape::Array(Shape::Word(Word::Float).into(), 2), span)?.address;
        self.hold_word("elapsed", &Type::Float, address);
        self.hold_word("elapsed, the rest", &Type::Float, address.plus(1));
        Ok(Clock(address))
    }

    pub(super) fn read_clock(&mut self, Clock(address): Clock) -> [Val; 2] {
        [address, address.plus(1)].map(|address| self.float_at(address))
    }

    pub(super) fn set_clock(&mut self, Clock(address): Clock, [seconds, rest]: [Val; 2]) {
        self.unit.b.store(address, seconds);
        self.unit.b.store(address.plus(1), rest);
    }

    /// Moves a clock on by a step, from zero if it is `fresh`, and gives its seconds.
    pub(super) fn advance_clock(&mut self, clock: Clock, fresh: Val, step: Val) -> Val {
        let parts = self.read_clock(clock);
        let b = &mut self.unit.b;
        let [seconds, rest] = parts.map(|part| b.select(fresh, NONE, part));
        let sum = b.add(seconds, step);
        let taken = b.subtract(sum, seconds);
        let lost = b.subtract(step, taken);
        let rest = b.add(rest, lost);
        let seconds = b.add(sum, rest);
        let taken = b.subtract(seconds, sum);
        let rest = b.subtract(rest, taken);
        self.set_clock(clock, [seconds, rest]);
        seconds
    }

    /// Whether a condition can come true in the course of an update.
    pub(super) fn is_timed(&self, machine: &Machine, when: &Expr) -> bool {
        let clocks = Clocks::of(machine);
        all_within(when).any(|expr| match &expr.kind {
            ExprKind::Binary(operator, left, right) if ordering(*operator).is_some() => {
                clocks.counts_up(left).or(clocks.counts_up(right)).is_some()
            }
            ExprKind::Local(local) => {
                machine.probes.iter().any(|it| it.local == *local && it.kind == ProbeKind::Note)
            }
            ExprKind::Call(id, _) => {
                self.program.function(*id).kind == Kind::Builtin(Primitive::Playing)
            }
            _ => false,
        })
    }

    /// If the code is directly in a transition's condition, the moment that it is tried at.
    pub(super) fn moment_here(&self) -> Option<Moment> {
        self.moment.filter(|moment| moment.depth == self.frames.len())
    }

    /// What an expression reads at the code's moment. A trigger fires at the start of an update, so neither a state that is
    /// entered later in it nor a condition that is tried later sees it.
    pub(super) fn at_moment(&mut self, expr: &Expr, value: Value) -> Value {
        let is_trigger =
            matches!(&expr.kind, ExprKind::Field(whole, 0) if matches!(whole.ty, Type::Trigger(_)));
        let has_moments = self.unit.phase == Phase::Update && !self.program.diagrams.is_empty();
        if !is_trigger || !has_moments || value.is_constant() {
            return value;
        }
        let (dt, step) = (self.dt(), self.float_at(scratch_word(scratch::STEP)));
        let is_later = self.unit.b.compare(Compare::Less, dt, step);
        self.unit.b.select(is_later, Val::Int(0), value.word()).into()
    }

    /// In a condition, compares a clock with its mark. `None` for any other operation.
    pub(super) fn compare_clock(
        &mut self,
        operator: hir::Binary,
        [left, right]: [(&Expr, &Value); 2],
    ) -> Option<Val> {
        let (moment, (is_greater, is_strict)) = self.moment_here().zip(ordering(operator))?;
        let (counts_up, clock, mark, is_greater) = match moment.clocks.counts_up(left.0) {
            Some(counts_up) => (counts_up, left.1.word(), right.1.word(), is_greater),
            None => (moment.clocks.counts_up(right.0)?, right.1.word(), left.1.word(), !is_greater),
        };
        let b = &mut self.unit.b;
        let (since, length) = if counts_up {
            let by_the_end = b.subtract(moment.elapsed[0], mark);
            let by_now = b.subtract(by_the_end, moment.at);
            (b.add(by_now, moment.elapsed[1]), NONE)
        } else {
            (b.subtract(mark, clock), clock)
        };
        if is_greater == counts_up {
            return Some(self.has_passed(moment, since, length, is_strict));
        }
        let has_passed = self.has_passed(moment, since, length, !is_strict);
        let b = &mut self.unit.b;
        let (is_before, is_number) = (b.not(has_passed), b.compare(Compare::Equal, mark, mark));
        Some(b.binary(Binary::And, is_before, is_number))
    }

    /// Whether an instant has passed, from the seconds since it; if not, the machine is to try again then. Those seconds were
    /// worked out from a time of some `length`. If `is_strict`, an instant at the very start of the update has not passed yet.
    pub(super) fn has_passed(
        &mut self,
        moment: Moment,
        since: Val,
        length: Val,
        is_strict: bool,
    ) -> Val {
        let [next, step] = [scratch::NEXT_MOMENT, scratch::STEP].map(scratch_word);
        let [known, step] = [next, step].map(|address| self.float_at(address));
        let b = &mut self.unit.b;
        let longest = b.add(step, length);
        let margin = b.multiply(longest, Val::float(PRECISION));
        let margin = b.add(margin, Val::float(ROUNDING));
        let early = b.subtract(NONE, margin);
        let least = if is_strict { b.select(moment.is_mid_step, early, margin) } else { early };
        let (has_passed, is_ahead) =
            (b.compare(Compare::LessEqual, least, since), b.compare(Compare::Less, since, least));
        let due = b.add(moment.at, since);
        let due = b.select(is_ahead, due, NONE);
        let first = b.binary(Binary::Max, known, due);
        b.store(next, first);
        has_passed
    }
}
