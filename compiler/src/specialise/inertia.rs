//! Records that say something of a pose: that it has jumped, where that is hidden, and what curves
//! and root motion it has.

use posec_lang::{Span, Type};

use super::recipe::{NONE, WHOLE};
use super::value::{Place, Shape, Value, Word};
use super::{Specialiser, Step};
use crate::ir::{Address, Binary, Compare, Space, Val};
use crate::layout::{logic, record};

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
    /// with none, tells it of a cut.
    pub(super) fn jump(&mut self, base: &Value, jumped: Val, seconds: Val, span: Span) -> Step {
        let ask = |this: &mut Self| {
            let hides = this.unit.b.compare(Compare::Less, NONE, seconds);
            this.jumps |= hides != Val::Int(0);
            let seconds = this.unit.b.select(hides, seconds, Val::float(record::CUT));
            this.unit.b.store(Address::at(Space::Logic, logic::JUMPED), Val::Int(1));
            this.note(base, record::JUMP, &[seconds], span)
        };
        self.branch((&Type::Pose, span), jumped, [true, false], ask, |_| Ok(base.clone()))
    }

    pub(super) fn inertialize(&mut self, base: &Value, span: Span) -> Step {
        let address =
            self.record(record::INERTIA, Val::Int(0), record::INERTIA_WORDS.into(), 4, span)?;
        self.tie_state(address, self.pose.inertia.into(), span)?;
        self.last_inertia = Some(self.offset(address));
        Ok(self.edited(address, base, WHOLE))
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
