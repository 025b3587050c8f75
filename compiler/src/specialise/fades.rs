//! A fade: branches of which one is current, while those before it run on, muted, until their
//! weight is gone. `if … over` steers one by a number, and a machine by its transitions.

use posec_lang::hir::{Blend, Expr, Fade, Steering};
use posec_lang::{Span, Type};

use super::recipe::{NONE, WHOLE, pose};
use super::state::Region;
use super::value::{Place, Shape, Value, Word};
use super::variables::Slot;
use super::{Specialiser, Step};
use crate::cells::Kind;
use crate::ir::{self, Address, Binary, Compare, Space, Val};
use crate::layout::fade::*;
use crate::layout::{record, scratch};

/// A fade that has less than this left is over, so that rounding never adds a frame to it.
const SLACK: f32 = 1e-5;

/// Where a fade's state lies.
#[derive(Clone, Copy)]
pub struct Fader {
    pub state: Address,
    pub count: u32,
    pub span: Span,
    /// `None` if it starts afresh in every update.
    pub stamp: Option<u32>,
}

impl Fader {
    fn shares(self) -> Place {
        Place {
            address: self.state.plus(BRANCHES),
            shape: Shape::Array(Shape::Word(Word::Float).into(), self.count),
        }
    }

    fn poses(self) -> Place {
        Place {
            address: self.state.plus(BRANCHES + self.count),
            shape: Shape::Array(Shape::Word(Word::Int).into(), self.count),
        }
    }
}

impl Specialiser<'_> {
    pub(super) fn int_at(&mut self, address: Address) -> Val {
        self.unit.b.load(ir::Type::Int, address)
    }

    pub(super) fn float_at(&mut self, address: Address) -> Val {
        self.unit.b.load(ir::Type::Float, address)
    }

    pub(super) fn fade(&mut self, fade: &Fade, span: Span) -> Step {
        let count = fade.branches.len() as u32;
        let fresh = self.fresh(span)?;
        let fader = Fader {
            state: self.reserve(Space::Logic, (BRANCHES + 2 * count).into(), span)?,
            count,
            span,
            stamp: self.stamp(),
        };
        let (name, hint, diagram) = match &fade.steering {
            Steering::Machine(machine) => {
                (&*self.program.diagrams[machine.id as usize].name, None, Some(machine.id))
            }
            Steering::Select(selector, _) => ("over", Some(selector.span), None),
        };
        let at = fader.state.offset;
        let kind = fader.stamp.map_or(Kind::Call, |stamp| Kind::Fade { at, stamp, count, diagram });
        self.named((name, hint), kind, |this| this.steer(fade, fader, fresh))
    }

    fn steer(&mut self, fade: &Fade, fader: Fader, fresh: Val) -> Step {
        let (span, lacking) = (fader.span, self.int_at(fader.state.plus(LACKING)));
        let fresh = self.unit.b.binary(Binary::Or, fresh, lacking);
        self.unit.b.store(fader.state.plus(ENTERED), fresh);
        self.unit.b.store(fader.state.plus(JUMP), NONE);
        let (selector, blend) = match &fade.steering {
            Steering::Machine(machine) => return self.machine(fade, machine, fader, fresh),
            Steering::Select(selector, blend) => (selector, blend),
        };
        let wanted = self.word(selector)?;
        self.when(span, fresh, true, |this| this.start_fade(fader, wanted))?;
        let current = self.int_at(fader.state.plus(CURRENT));
        let changes = self.unit.b.compare(Compare::NotEqual, wanted, current);
        self.when(span, changes, true, |this| {
            let lasts = this.word(&blend.time)?;
            this.plan_switch(fader, blend, lasts)?;
            this.switch(fader, wanted, Val::Int(blend.inertial.into()))
        })?;
        self.run_branches(fade, fader, |_| Ok(()), |_, _, _| Ok(()))
    }

    pub(super) fn start_fade(&mut self, fader: Fader, first: Val) -> Step<()> {
        self.unit.b.store(fader.state.plus(CURRENT), first);
        self.unit.b.store(fader.state.plus(LACKING), Val::Int(0));
        self.end_fade(fader)
    }

    fn end_fade(&mut self, fader: Fader) -> Step<()> {
        self.unit.b.store(fader.state.plus(WEIGHT), WHOLE);
        self.unit.b.store(fader.state.plus(LASTS), NONE);
        self.change_shares(fader, |_, _| NONE)
    }

    fn change_shares(
        &mut self,
        fader: Fader,
        change: impl FnOnce(&mut Self, Val) -> Val,
    ) -> Step<()> {
        let each = |this: &mut Self, branch, _: &[Val]| {
            let address = this.element(&fader.shares(), branch).address;
            let share = this.float_at(address);
            let share = change(this, share);
            this.unit.b.store(address, share);
            Ok(Vec::new())
        };
        self.repeat(fader.count, Vec::new(), each).map(|_| ())
    }

    /// Notes how the next switch is to blend.
    pub(super) fn plan_switch(&mut self, fader: Fader, blend: &Blend, lasts: Val) -> Step<()> {
        let lasts = self.finite(lasts, blend.time.span, "a fade's time")?;
        self.unit.b.store(fader.state.plus(LASTS), lasts);
        self.unit.b.store(
            fader.state.plus(EASING),
            Val::Int(blend.easing.map_or(-1, |easing| easing as i32)),
        );
        Ok(())
    }

    /// Makes a branch current. The fade goes on from the weights that it has; but a branch has one
    /// copy of its state, so if this one still has weight, the others are dropped as if `inertial`.
    pub(super) fn switch(&mut self, fader: Fader, to: Val, inertial: Val) -> Step<()> {
        let Fader { state, span, .. } = fader;
        let (from, weight, lasts) = (
            self.int_at(state.plus(CURRENT)),
            self.float_at(state.plus(WEIGHT)),
            self.float_at(state.plus(LASTS)),
        );
        let share = self.element(&fader.shares(), to).address;
        let share = self.float_at(share);
        let b = &mut self.unit.b;
        let (again, weighs) =
            (b.compare(Compare::Equal, from, to), b.compare(Compare::Less, NONE, share));
        let (running, instant) =
            (b.binary(Binary::Or, again, weighs), b.compare(Compare::LessEqual, lasts, NONE));
        let jumps = b.binary(Binary::Or, inertial, running);
        let drops = b.binary(Binary::Or, jumps, instant);
        b.store(state.plus(CURRENT), to);
        b.store(state.plus(ENTERED), Val::Int(1));
        let drop = |this: &mut Self| {
            let seconds = this.unit.b.binary(Binary::Max, lasts, Val::float(record::CUT));
            this.unit.b.store(state.plus(JUMP), seconds);
            this.end_fade(fader).map(|()| Value::nothing())
        };
        let carry_on = |this: &mut Self| {
            let rest = this.unit.b.subtract(WHOLE, weight);
            this.change_shares(fader, |this, share| this.unit.b.multiply(share, rest))?;
            let old = this.element(&fader.shares(), from).address;
            this.unit.b.store(old, weight);
            this.unit.b.store(state.plus(GONE), NONE);
            Ok(Value::nothing())
        };
        self.branch((&Type::Nothing, span), drops, [false; 2], drop, carry_on).map(|_| ())
    }

    /// Moves the fade on by this update's step.
    fn advance_fade(&mut self, fade: &Fade, fader: Fader) -> Step<()> {
        let Fader { state, span, .. } = fader;
        let lasts = self.float_at(state.plus(LASTS));
        let fading = self.unit.b.compare(Compare::Less, NONE, lasts);
        self.when(span, fading, false, |this| {
            let (gone, dt) = (
                this.float_at(state.plus(GONE)),
                this.float_at(Address::at(Space::Scratch, scratch::DT)),
            );
            let b = &mut this.unit.b;
            let gone = b.add(gone, dt);
            b.store(state.plus(GONE), gone);
            let nearly = b.add(gone, Val::float(SLACK));
            let over = b.compare(Compare::LessEqual, lasts, nearly);
            let ease = |this: &mut Self| {
                let progress = this.unit.b.divide(gone, lasts);
                let weight = this.eased(fade, fader, progress)?;
                this.unit.b.store(state.plus(WEIGHT), weight);
                Ok(Value::nothing())
            };
            this.branch(
                (&Type::Nothing, span),
                over,
                [false; 2],
                |this| this.end_fade(fader).map(|()| Value::nothing()),
                ease,
            )
            .map(|_| ())
        })
    }

    fn eased(&mut self, fade: &Fade, fader: Fader, progress: Val) -> Step<Val> {
        *self.slot(fade.progress) = Slot::Value(progress.into());
        let chosen = self.int_at(fader.state.plus(EASING));
        let eased = self.joined(&Type::Float, fader.span, |this, join| {
            for (index, easing) in (0..).zip(&fade.easings) {
                let is_chosen = this.unit.b.compare(Compare::Equal, chosen, Val::Int(index));
                this.fork(join, is_chosen, [false; 2], |this| {
                    let eased = this.word(easing)?;
                    this.weight(eased, Val::Int(1), easing.span).map(Value::Word)
                })?;
            }
            Ok(progress.into())
        });
        Ok(eased?.word())
    }

    /// Runs each branch that counts, and blends them. `before` runs as a part of each, and `after` is
    /// given the current one and its pose.
    pub(super) fn run_branches(
        &mut self,
        fade: &Fade,
        fader: Fader,
        before: impl Fn(&mut Self) -> Step<()>,
        after: impl Fn(&mut Self, usize, &Value) -> Step<()>,
    ) -> Step {
        let Fader { state, span, .. } = fader;
        self.advance_fade(fade, fader)?;
        let muted_at = Address::at(Space::Scratch, scratch::MUTED);
        let [current, entered, muted] = [state.plus(CURRENT), state.plus(ENTERED), muted_at]
            .map(|address| self.int_at(address));
        let (found, mut kinds) = (self.temporary(fader.poses().shape, span)?, Vec::new());
        for (index, branch) in (0..).zip(&fade.branches) {
            let share = self.float_at(fader.shares().part(index).address);
            let b = &mut self.unit.b;
            let (is_current, weighs) = (
                b.compare(Compare::Equal, current, Val::Int(index as i32)),
                b.compare(Compare::Less, NONE, share),
            );
            let runs = b.binary(Binary::Or, is_current, weighs);
            let run = |this: &mut Self| {
                let b = &mut this.unit.b;
                let (starts, mutes) = (
                    b.binary(Binary::And, is_current, entered),
                    b.select(is_current, muted, Val::Int(1)),
                );
                b.store(muted_at, mutes);
                let value =
                    this.afresh(starts, |this| before(this).and_then(|()| this.expr(branch)))?;
                let [at, kind] = value.words();
                kinds.push((kind, branch.span));
                this.unit.b.store(fader.poses().part(index).address, at);
                this.unit.b.store(found.part(index).address, kind);
                this.when(span, is_current, false, |this| after(this, index as usize, &value))
            };
            let label = match &fade.steering {
                Steering::Machine(machine) => {
                    (&*self.program.diagrams[machine.id as usize].states[index as usize], None)
                }
                Steering::Select(..) => ("branch", Some(branch.span)),
            };
            let kind = |stamp| Kind::Branch { fade: state.offset, stamp, index };
            self.named(label, fader.stamp.map_or(Kind::Call, kind), |this| {
                this.when(span, runs, false, run)
            })?;
        }
        self.unit.b.store(muted_at, muted);
        let kind = self.common_kind(fader, &kinds, &found, current)?;
        let (blended, jump) =
            (self.blend_branches(fader, current)?, self.float_at(state.plus(JUMP)));
        let jumped = self.unit.b.compare(Compare::Less, NONE, jump);
        self.jump(&pose(blended, kind), jumped, jump, span)
    }

    /// Runs code whose state starts afresh if a condition holds.
    pub(super) fn restarted(&mut self, restarts: Val, code: &Expr) -> Step {
        self.afresh(restarts, |this| this.expr(code))
    }

    fn afresh(&mut self, restarts: Val, code: impl FnOnce(&mut Self) -> Step) -> Step {
        let previous = self.unit.previous;
        self.unit.previous = self.unit.b.select(restarts, Val::Int(-1), previous);
        self.unit.flow.fresh = None;
        let value = code(self);
        (self.unit.previous, self.unit.flow.fresh) = (previous, None);
        value
    }

    /// Whether the branches are additive: known, if it is for each of them. If those that ran turn out
    /// to differ, that is a fault, and the fade is cut short.
    fn common_kind(
        &mut self,
        fader: Fader,
        kinds: &[(Val, Span)],
        found: &Place,
        current: Val,
    ) -> Step<Val> {
        const CLASH: &str = "an additive pose cannot fade with a full one";
        let mut known = kinds.iter().filter(|kind| kind.0.is_constant());
        if let Some(&(first, _)) = known.next() {
            if let Some(&(_, span)) = known.find(|kind| kind.0 != first) {
                self.demand(Val::Int(0), span, CLASH)?;
            }
            if kinds.iter().all(|kind| kind.0.is_constant()) {
                return Ok(first);
            }
        }
        let own = self.element(found, current).address;
        let (own, weight) = (self.int_at(own), self.float_at(fader.state.plus(WEIGHT)));
        let fading = self.unit.b.compare(Compare::Less, weight, WHOLE);
        self.when(fader.span, fading, false, |this| {
            let fits = this.repeat(fader.count, vec![Val::Int(1)], |this, branch, so_far| {
                let [share, kind] =
                    [&fader.shares(), found].map(|array| this.element(array, branch).address);
                let (share, kind) = (this.float_at(share), this.int_at(kind));
                let b = &mut this.unit.b;
                let (idle, same) =
                    (b.compare(Compare::Equal, share, NONE), b.compare(Compare::Equal, kind, own));
                let fits = b.binary(Binary::Or, idle, same);
                Ok(vec![b.binary(Binary::And, so_far[0], fits)])
            })?[0];
            this.demand(fits, fader.span, CLASH)?;
            let clashes = this.unit.b.not(fits);
            this.when(fader.span, clashes, true, |this| this.end_fade(fader))
        })?;
        Ok(own)
    }

    /// The current branch's pose; or while others have weight, a mix that has it first.
    fn blend_branches(&mut self, fader: Fader, current: Val) -> Step<Val> {
        let Fader { state, count, span, .. } = fader;
        let own = self.element(&fader.poses(), current).address;
        let (own, weight) = (self.int_at(own), self.float_at(state.plus(WEIGHT)));
        let fading = self.unit.b.compare(Compare::Less, weight, WHOLE);
        let mix = |this: &mut Self| {
            let entries = u64::from(count) + 1;
            let address = this.record(
                record::MIX | record::FADES,
                Val::Int(entries as i32),
                1 + 2 * entries,
                entries,
                span,
            )?;
            this.unit.b.store(address.plus(1), weight);
            this.unit.b.store(address.plus(2), own);
            let rest = this.unit.b.subtract(WHOLE, weight);
            let pair = Shape::Parts([Word::Float, Word::Int].map(Shape::Word).into());
            let pairs = Place { address: address.plus(3), shape: Shape::Array(pair.into(), count) };
            this.repeat(count, Vec::new(), |this, branch, _| {
                let [share, pose, pair] = [&fader.shares(), &fader.poses(), &pairs]
                    .map(|array| this.element(array, branch).address);
                let (share, pose) = (this.float_at(share), this.int_at(pose));
                let weight = this.unit.b.multiply(share, rest);
                this.unit.b.store(pair, weight);
                this.unit.b.store(pair.plus(1), pose);
                Ok(Vec::new())
            })?;
            Ok(this.offset(address).into())
        };
        Ok(self.branch((&Type::Int, span), fading, [false; 2], mix, |_| Ok(own.into()))?.word())
    }

    /// Whether a machine is in a state, or that state's weight.
    pub(super) fn standing(&mut self, machine: &Expr, branch: u32, weighs: bool) -> Step {
        let state = Region::new(Space::Logic, self.word(machine)?).next;
        let current = self.int_at(state.plus(CURRENT));
        let is_current = self.unit.b.compare(Compare::Equal, current, Val::Int(branch as i32));
        if !weighs {
            return Ok(is_current.into());
        }
        let (weight, share) =
            (self.float_at(state.plus(WEIGHT)), self.float_at(state.plus(BRANCHES + branch)));
        let b = &mut self.unit.b;
        let rest = b.subtract(WHOLE, weight);
        let fading = b.multiply(share, rest);
        Ok(b.select(is_current, weight, fading).into())
    }
}
