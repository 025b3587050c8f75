//! Loops. A short one, or one that needs to know its turn, is unrolled; any other stays a loop, and
//! steps through a copy of its body's state for each turn.

use std::rc::Rc;

use posec_lang::hir::{ExprKind, LocalId, Loop};
use posec_lang::limits::WORK;
use posec_lang::{Span, Type};

use super::state::Region;
use super::value::{Fix, LARGE, Place, Shape, Value};
use super::variables::Slot;
use super::{Halt, Specialiser, Step, codes};
use crate::ir::{self, Compare, Inst, Space, Val};

/// The most steps of the specialiser that a loop may take to unroll, unless it must be unrolled.
const UNROLL: u64 = 1500;

/// The same, if as a loop it would copy an array from registers to memory in every turn.
const UNROLL_TO_INDEX: u64 = 40_000;

/// A loop with its bounds worked out.
struct Turns<'e> {
    each: &'e Loop,
    span: Span,
    count: u32,
    /// The first of a range's ints, or a list.
    source: Result<i32, Value>,
}

impl Specialiser<'_> {
    pub(super) fn each(&mut self, each: &Loop, ty: &Type, span: Span) -> Step {
        let (count, source) = match &each.over.kind {
            ExprKind::Range(Some(start), Some(end)) if each.over.ty == Type::Int => {
                let start = self.known_int(start, "the start of a loop")?;
                (i64::from(self.known_int(end, "the end of a loop")?) - i64::from(start), Ok(start))
            }
            _ => {
                let list = self.expr(&each.over)?;
                (list.len().into(), Err(list))
            }
        };
        if count > WORK as i64 {
            return self.too_much_work(span, "update or evaluate");
        }
        let count = if matches!(ty, Type::Array(_, Some(_))) {
            self.array_length(count, each.over.span)?
        } else {
            count.max(0) as u32
        };
        let turns = Turns { each, span, count, source };
        let outer = self.frame().loop_exit;
        let result = self.joined(ty, span, |this, join| {
            this.frame_mut().loop_exit = join;
            this.run_turns(&turns, ty)
        });
        self.frame_mut().loop_exit = outer;
        result
    }

    fn run_turns(&mut self, turns: &Turns, ty: &Type) -> Step {
        let Turns { each, span, count, .. } = *turns;
        let is_fixed = each.over.ty.compile_time_part().or(ty.compile_time_part()).is_some();
        let is_short = count < 2 || (each.collects && u64::from(count) <= LARGE);
        if self.folding || is_fixed || is_short || self.unrolled.contains(&(span, count)) {
            return self.unroll(turns, u64::MAX).map(|value| value.unwrap_or(Value::nothing()));
        }
        let start = self.checkpoint();
        if !self.rolled.contains(&(span, count)) {
            if let Some(value) = self.unroll(turns, UNROLL)? {
                return Ok(value);
            }
            self.rolled.insert((span, count));
            self.roll_back(&start);
        }
        let mut may_unroll = u64::from(count) <= LARGE;
        loop {
            self.hedged += 1;
            let outer = self.unit.counters.len();
            let rolled = self.roll(turns);
            let indexes = self.unit.counters.drain(outer..).any(|counter| counter.1);
            self.hedged -= 1;
            if indexes && rolled.is_ok() && std::mem::take(&mut may_unroll) {
                self.roll_back(&start);
                if let Some(value) = self.unroll(turns, UNROLL_TO_INDEX)? {
                    return Ok(value);
                }
                self.roll_back(&start);
                continue;
            }
            if !matches!(rolled, Err(Halt::Unknown(_))) {
                return rolled;
            }
            self.roll_back(&start);
            // One turn shows whether that was only a `require` which unrolling would not settle.
            let unprovable = self.unprovable.len();
            match self.turn(turns, Val::Int(0)) {
                Ok(_) | Err(Halt::Left) => self.roll_back(&start),
                Err(halt) => return Err(halt),
            }
            if self.unprovable.len() == unprovable {
                break;
            }
        }
        let unrolled = self.unroll(turns, u64::MAX)?;
        self.unrolled.insert((span, count));
        Ok(unrolled.unwrap_or(Value::nothing()))
    }

    /// `None` if the turns so far show that all would take more steps than a budget.
    fn unroll(&mut self, turns: &Turns, budget: u64) -> Step<Option<Value>> {
        let start = self.steps;
        let mut values = Vec::new();
        for turn in 0..turns.count {
            if (self.steps - start).saturating_mul(turns.count.into()) / u64::from(turn.max(1))
                > budget
            {
                return Ok(None);
            }
            let value =
                self.turn(turns, Val::Int(turn as i32)).map_err(|halt| blame_loop(halt, turns))?;
            if turns.each.collects {
                self.spend(value.size(), turns.span)?;
                values.push(value);
            }
        }
        Ok(Some(values.into_iter().collect()))
    }

    fn turn(&mut self, turns: &Turns, turn: Val) -> Step {
        let Loop { local, over, body, .. } = turns.each;
        *self.slot(*local) = match &turns.source {
            Ok(start) => Slot::Value(self.unit.b.add(Val::Int(*start), turn).into()),
            Err(list) => self.within(Slot::Value(list.clone()), &over.ty, turn, over.span)?,
        };
        self.expr(body)
    }

    fn roll(&mut self, turns: &Turns) -> Step {
        let Turns { each, span, count, .. } = *turns;
        let source = match &turns.source {
            Err(list) => {
                Err(Value::Stored(self.addressable(&each.over.ty, list, each.over.span)?))
            }
            start => start.clone(),
        };
        let vars = self.vars_among(each.assigned.iter().copied());
        let outer = [self.unit.logic, self.unit.cosmetic];
        let mut first = vec![Val::Int(0), self.offset(outer[0].next), self.offset(outer[1].next)];
        first.extend(self.words_of(&vars));

        let unit = &mut self.unit;
        let [head, body, done] = [(); 3].map(|()| unit.b.label());
        let params: Vec<_> = first.iter().map(|word| unit.b.register(word.ty())).collect();
        let mut words = params.clone().into_iter().map(Val::Register);
        let [turn, logic, cosmetic] = [(); 3].map(|()| words.next().unwrap_or(Val::Int(0)));
        self.carry(&vars, words);
        let unit = &mut self.unit;
        unit.b.push(Inst::Jump(head, first));
        unit.b.block(head, params, false);
        let more = unit.b.compare(Compare::Less, turn, Val::Int(count as i32));
        unit.b.push(Inst::Branch(more, body, done));
        unit.b.block(body, Vec::new(), false);
        unit.flow.joints = Rc::default();
        let (mut at_head, mark, edges) = (unit.snapshot(), unit.b.mark(), unit.edges());
        unit.flow.fresh = None;
        unit.counters.push((turn, false));
        (unit.logic, unit.cosmetic) =
            (Region::new(Space::Logic, logic), Region::new(Space::Cosmetic, cosmetic));

        let (mut collected, marked) = (None, unit.cells.len());
        let ran = self.turn(&Turns { source, ..*turns }, turn).and_then(|value| {
            if each.collects {
                collected = Some(self.collect(turns, turn, &value)?);
            }
            let strides = [1, self.unit.logic.used(), self.unit.cosmetic.used()];
            let steps = [turn, logic, cosmetic].into_iter().zip(strides);
            let mut next: Vec<Val> = steps
                .map(|(word, stride)| self.unit.b.add(word, Val::Int(stride as i32)))
                .collect();
            next.extend(self.words_of(&vars));
            self.unit.b.push(Inst::Jump(head, next));
            Ok(())
        });
        let strides =
            [(Space::Logic, self.unit.logic.used()), (Space::Cosmetic, self.unit.cosmetic.used())];
        [self.unit.logic, self.unit.cosmetic] = outer;
        let last = match ran {
            Ok(()) => self.unit.snapshot().cost,
            Err(Halt::Left) => at_head.cost,
            Err(halt) => return Err(halt),
        };
        let cells = self.unit.cells.drain(marked..).collect();
        self.place(cells, self.base(), strides.map(|stride| stride.1 as u32), count);
        for (space, stride) in strides {
            self.reserve(space, stride * u64::from(count), span)?;
        }
        let all = last.zip(at_head.cost, |last, first| {
            last.saturating_sub(first).saturating_mul(count.into())
        });
        at_head.cost = at_head.cost.zip(all, u64::saturating_add);
        if self.unit.charge_edges_since(&edges, all) {
            at_head.fresh = None;
        }
        self.unit.b.forget(mark);
        self.unit.restore(at_head);
        self.unit.b.block(done, Vec::new(), false);
        self.check_work(span)?;
        Ok(collected.map_or(Value::nothing(), Value::Stored))
    }

    /// Stores one turn's value in the array of them all.
    fn collect(&mut self, turns: &Turns, turn: Val, value: &Value) -> Step<Place> {
        let shape = self.shape(&turns.each.body.ty, value, Fix::Least, turns.span)?;
        let array = self.temporary(Shape::Array(shape.into(), turns.count), turns.span)?;
        let element = self.element(&array, turn);
        self.store(&element, value, turns.span)?;
        Ok(array)
    }

    /// Runs code, which cannot leave early, once and then for as long as it asks to. Each turn is given the words that the
    /// last gave. Its state is the same in every turn, and its cost is counted once. `assigned` has the locals that it may change.
    pub(super) fn do_while(
        &mut self,
        assigned: impl Iterator<Item = LocalId>,
        mut first: Vec<Val>,
        code: impl FnOnce(&mut Self, &[Val]) -> Step<(Val, Vec<Val>)>,
    ) -> Step<()> {
        let (vars, own) = (self.vars_among(assigned), first.len());
        first.extend(self.words_of(&vars));
        let unit = &mut self.unit;
        let [head, again, done] = [(); 3].map(|()| unit.b.label());
        let params: Vec<_> = first.iter().map(|word| unit.b.register(word.ty())).collect();
        let words: Vec<Val> = params.iter().copied().map(Val::Register).collect();
        self.carry(&vars, words[own..].iter().copied());
        self.unit.b.push(Inst::Jump(head, first));
        self.unit.b.block(head, params, false);
        let (more, mut next) = code(self, &words[..own])?;
        next.extend(self.words_of(&vars));
        let b = &mut self.unit.b;
        b.push(Inst::Branch(more, again, done));
        b.block(again, Vec::new(), false);
        b.push(Inst::Jump(head, next));
        b.block(done, Vec::new(), false);
        Ok(())
    }

    /// Those of some locals that are `var`s in registers.
    fn vars_among(&mut self, locals: impl Iterator<Item = LocalId>) -> Vec<usize> {
        let vars = locals.filter_map(|local| match self.slot(local) {
            Slot::Var(index) => Some(*index),
            _ => None,
        });
        vars.collect()
    }

    /// Makes some `var`s hold the parameters of a loop's head.
    fn carry(&mut self, vars: &[usize], mut words: impl Iterator<Item = Val>) {
        let held = &mut self.unit.flow.vars;
        for &var in vars {
            let carried = held.get(var).map(&mut |word| words.next().unwrap_or(word));
            held.set(var, carried);
        }
    }

    fn words_of(&self, vars: &[usize]) -> Vec<ir::Val> {
        let mut words = Vec::new();
        for &var in vars {
            self.unit.flow.vars.get(var).map(&mut |word| {
                words.push(word);
                word
            });
        }
        words
    }

    /// Refuses a worst case that is past the limit.
    pub(super) fn check_work(&self, span: Span) -> Step<()> {
        let cost = self.unit.snapshot().cost;
        match self.unit.phase {
            super::flow::Phase::Update if cost.work > WORK => self.too_much_work(span, "update"),
            _ if cost.work.max(cost.evaluate) > WORK => self.too_much_work(span, "evaluate"),
            _ => Ok(()),
        }
    }

    fn too_much_work<T>(&self, span: Span, phase: &str) -> Step<T> {
        let message = format!(
            "one {phase} could take more than the limit of {} million operations",
            WORK / 1_000_000
        );
        self.error(codes::TOO_MUCH_WORK, span, message)
    }
}

/// It is the unrolling that grows code past the limit, and not the expression at which it got there.
fn blame_loop(mut halt: Halt, turns: &Turns) -> Halt {
    if let Halt::Error(found) = &mut halt
        && found.code == posec_lang::check::codes::TOO_MUCH_CODE
        && turns.each.body.span.contains(found.span)
    {
        found.span = turns.span;
    }
    halt
}
