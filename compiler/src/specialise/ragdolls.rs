//! The graph's side of a ragdoll. Its nodes leave orders for the runtime, which tells it how the bodies lie through an input.

use posec_lang::check::codes::BAD_RAGDOLL;
use posec_lang::{Span, Type};

use super::recipe::NONE;
use super::value::{Place, Shape, Value};
use super::{Specialiser, Step};
use crate::ir::{Address, Binary, Compare, Space, Val};
use crate::layout::{physical, ragdoll_state, record};

/// The one ragdoll that a graph names.
#[derive(Clone, Copy, Debug)]
pub struct UsedRagdoll {
    /// Among the program's.
    pub index: usize,
    /// Where the graph first names it.
    pub span: Span,
    /// These two lie in the logic block. It has the input only if it reads that.
    pub orders: u32,
    pub input: Option<u32>,
}

impl Specialiser<'_> {
    pub(super) fn place_ragdoll(&mut self, span: Span) -> Step<()> {
        if !self.program.ragdolls.is_empty() {
            let words = physical::WORDS + ragdoll_state::WORDS;
            self.ragdoll_words = self.reserve(Space::Logic, words.into(), span)?.offset;
        }
        Ok(())
    }

    fn order(&self, field: u32) -> Address {
        Address::at(Space::Logic, self.ragdoll_words + field)
    }

    fn use_ragdoll(&mut self, handle: Val, span: Span) -> Step<UsedRagdoll> {
        let Val::Int(index) = handle else { return self.unknown(span, "the ragdoll") };
        let (index, orders) = (index as usize, self.ragdoll_words);
        if self.out.ragdoll.is_none() {
            // A host may name any bone in an `Impulse`.
            let joints = self.asset.joints[..self.asset.real_joints].iter();
            joints.for_each(|joint| _ = self.out.label(joint.name.clone()));
        }
        let span = self.diagnostic(BAD_RAGDOLL, span, "").span;
        let used =
            *self.out.ragdoll.get_or_insert(UsedRagdoll { index, span, orders, input: None });
        if used.index != index {
            let first = &self.program.ragdolls[used.index].name.text;
            let second = self.diagnostic(BAD_RAGDOLL, span, "a graph can have only one ragdoll");
            return Err(second.note(used.span, format!("it has `{first}` from here")).into());
        }
        Ok(used)
    }

    /// From a pose, a ragdoll, a strength, a mask, a weight, whether all of it is going limp, and the two times of its strength.
    /// The last node to run gives the orders, unless it is fading out.
    pub(super) fn physical(&mut self, args: &[Value], span: Span) -> Step {
        self.use_ragdoll(args[1].word(), span)?;
        let [base, additive] = args[0].words();
        let is_full = self.unit.b.not(additive);
        self.demand(
            is_full,
            span,
            "a ragdoll cannot follow an additive pose; `add` it to a full one first",
        )?;
        let strength = self.weight(args[2].word(), Val::Int(1), span)?;
        let weight = self.weight(args[4].word(), is_full, span)?;
        let (now, last, muted) =
            (self.tick(), self.int_at(self.order(physical::TICK)), self.muted());
        let b = &mut self.unit.b;
        let (is_first, is_current) = (b.compare(Compare::NotEqual, last, now), b.not(muted));
        let commands = b.binary(Binary::Or, is_first, is_current);
        self.when(span, commands, false, |this| {
            let orders = [
                (physical::TICK, now),
                (physical::POSE, base),
                (physical::STRENGTH, strength),
                (physical::MASK, args[3].word()),
                (physical::WEIGHT, weight),
                (physical::IS_LIMP, args[5].word()),
                (physical::RELAX, args[6].word()),
                (physical::RECOVER, args[7].word()),
            ];
            orders.into_iter().for_each(|(field, word)| this.unit.b.store(this.order(field), word));
            Ok(())
        })?;
        let limp = self.unit.b.select(args[5].word(), weight, NONE);
        let is_smooth = self.is_smooth(&Type::Pose, &args[0]);
        self.made_from(is_smooth, |this| this.note(&args[0], record::PHYSICAL, &[limp], span))
    }

    /// Whether a node has made the whole body limp, so far in this update.
    pub(super) fn is_limp(&mut self) -> Val {
        if self.out.ragdoll.is_none() {
            return Val::Int(0);
        }
        let [last, is_limp] =
            [physical::TICK, physical::IS_LIMP].map(|it| self.int_at(self.order(it)));
        let now = self.tick();
        let is_on = self.unit.b.compare(Compare::Equal, last, now);
        self.unit.b.binary(Binary::And, is_on, is_limp)
    }

    pub(super) fn strike(&mut self, [tick, bone, impulse]: [Val; 3], span: Span) -> Step {
        self.unless_muted(span, |this| {
            let orders =
                [(physical::STRUCK, tick), (physical::BONE, bone), (physical::IMPULSE, impulse)];
            orders.into_iter().for_each(|(field, word)| this.unit.b.store(this.order(field), word));
            Ok(())
        })?;
        Ok(Value::nothing())
    }

    pub(super) fn ragdoll_state(&mut self, handle: Val, ty: &Type, span: Span) -> Step {
        let (used, address) = (self.use_ragdoll(handle, span)?, self.order(physical::WORDS));
        if used.input.is_none() {
            let name = posec_lang::hir::bare_name(&self.program.ragdolls[used.index].name.text);
            self.add_input(format!("{name}_state"), ty, address.offset, span)?;
            self.out.ragdoll = Some(UsedRagdoll { input: Some(address.offset), ..used });
        }
        Ok(self.view(&Place { address, shape: Shape::of_type(self.program, ty) }))
    }
}
