//! Records that say something of a pose: that it has jumped, where that is hidden, and what curves
//! and root motion it has.

use posec_lang::hir::{Expr, ExprKind};
use posec_lang::{Span, Type};

use super::recipe::{NONE, WHOLE};
use super::value::{Place, Shape, Value, Word};
use super::{Specialiser, Step};
use crate::ir::{Address, Binary, Compare, Space, Val};
use crate::layout::{logic, record};

/// The first of the rigs that a body's last expression ends with. A node that takes a pose and a ragdoll may come among them.
pub fn first_last_rig(mut expr: &Expr) -> Option<Span> {
    let mut found = None;
    loop {
        expr = match &expr.kind {
            ExprKind::Block(statements) if let Some(last) = statements.last() => last,
            ExprKind::Rig(call) if let Some(base) = &call.pose => {
                found = Some(expr.span);
                base
            }
            ExprKind::Call(_, args)
                if let [Some(base), Some(Expr { ty: Type::Ragdoll, .. }), ..] = &args[..]
                    && base.ty == Type::Pose =>
            {
                base
            }
            _ => return found,
        };
    }
}

impl Specialiser<'_> {
    /// Wraps a pose in a note of some kind, with its values.
    pub(super) fn note(&mut self, base: &Value, kind: u32, values: &[Val], span: Span) -> Step {
        let words = u64::from(record::NOTE_VALUES) + values.len() as u64;
        let address = self.record(record::NOTE, Val::Int(kind as i32), words, 0, span)?;
        for (at, &value) in (record::NOTE_VALUES..).zip(values) {
            let value = self.finite(value, span, "a value for a pose")?;
            self.unit.b.store(address.plus(at), value);
        }
        Ok(self.edited(address, base, WHOLE))
    }

    /// If a pose has just jumped, asks the next `inertialize` to hide that over some seconds, or
    /// with none, tells it of a cut. The root's speed is blended from the jump's moment.
    pub(super) fn jump(
        &mut self,
        base: &Value,
        [jumped, seconds, moment, profile]: [Val; 4],
        span: Span,
    ) -> Step {
        let ask = |this: &mut Self| {
            let hides = this.unit.b.compare(Compare::Less, NONE, seconds);
            this.jumps += u64::from(hides != Val::Int(0));
            let seconds = this.unit.b.select(hides, seconds, Val::float(record::CUT));
            this.unit.b.store(Address::at(Space::Logic, logic::JUMPED), Val::Int(1));
            this.note(base, record::JUMP, &[seconds, moment, profile], span)
        };
        self.branch((&Type::Pose, span), jumped, [true, false], ask, |_| Ok(base.clone()))
    }

    pub(super) fn inertialize(&mut self, base: &Value, span: Span) -> Step {
        let address =
            self.record(record::INERTIA, Val::Int(0), record::INERTIA_WORDS.into(), 4, span)?;
        let state = self.base()[1];
        self.tie_state(address, self.pose.inertia.into(), span)?;
        self.mark(
            "inertia",
            posec_package::tables::cells::Kind::Inertia { record: address.offset, state },
        );
        let pose = self.edited(address, base, WHOLE);
        self.unit.smooth.insert(pose.parts()[0].word());
        Ok(pose)
    }

    /// A pose as it is when this code starts to run.
    pub(super) fn held(&mut self, base: &Value, span: Span) -> Step {
        let words = u64::from(record::BIRTH) + 1;
        let address = self.record(record::NOTE, Val::Int(record::HELD as i32), words, 1, span)?;
        let state = self.base()[1];
        self.tie_state(address, 1 + u64::from(self.pose.words), span)?;
        self.hold_word("birth", &Type::Int, address.plus(record::BIRTH));
        self.mark("held", posec_package::tables::cells::Kind::Pose(state));
        Ok(self.edited(address, base, WHOLE))
    }

    /// A pose with an inertializer on it, unless it is known to have no jump to hide.
    pub(super) fn smoothed(&mut self, pose: Value, span: Span) -> Step {
        if self.jumps == 0 || self.is_smooth(&Type::Pose, &pose) {
            Ok(pose)
        } else {
            self.inertialize(&pose, span)
        }
    }

    /// Whether every pose within a value is known to have no jump that is not hidden.
    pub(super) fn is_smooth(&self, ty: &Type, value: &Value) -> bool {
        match (ty, value) {
            _ if ty.find(&|ty| *ty == Type::Pose).is_none() => true,
            (Type::Pose, _) => self.unit.smooth.contains(&value.parts()[0].word()),
            (Type::Array(element, _), Value::Parts(parts)) => {
                parts.iter().all(|it| self.is_smooth(element, it))
            }
            (Type::Entry(key, inner), Value::Parts(parts)) => {
                self.is_smooth(key, &parts[0]) && self.is_smooth(inner, &parts[1])
            }
            _ => false,
        }
    }

    /// Makes a pose from some that are `smooth`, or not. It is too, unless making it could jump.
    pub(super) fn made_from(&mut self, smooth: bool, make: impl FnOnce(&mut Self) -> Step) -> Step {
        let jumps = self.jumps;
        let pose = make(self)?;
        if smooth && self.jumps == jumps {
            self.unit.smooth.insert(pose.parts()[0].word());
        }
        Ok(pose)
    }

    /// Gives a record some words of the cosmetic block, and the tick at which they must start afresh.
    pub(super) fn tie_state(&mut self, address: Address, words: u64, span: Span) -> Step<()> {
        let state = self.reserve(Space::Cosmetic, words, span)?;
        let (state, fresh) = (self.offset(state), self.fresh(span)?);
        self.unit.b.store(address.plus(record::STATE), state);
        let (now, birth) = (self.tick(), self.int_at(address.plus(record::BIRTH)));
        let birth = self.unit.b.select(fresh, now, birth);
        self.unit.b.store(address.plus(record::BIRTH), birth);
        Ok(())
    }

    /// Whether a handle differs from what it was in the last update. A constant needs no memory.
    pub(super) fn changed(&mut self, handle: Val, ty: &Type, span: Span) -> Step<Val> {
        if handle.is_constant() {
            return Ok(Val::Int(0));
        }
        let (fresh, place): (_, Place) =
            (self.fresh(span)?, self.state(Shape::Word(Word::Int), span)?);
        self.hold_word("last", ty, place.address);
        let last = self.view(&place).word();
        let b = &mut self.unit.b;
        b.store(place.address, handle);
        let (differs, ran) = (b.compare(Compare::NotEqual, last, handle), b.not(fresh));
        Ok(b.binary(Binary::And, differs, ran))
    }
}
