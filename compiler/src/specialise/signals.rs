//! What the logic tells the vm and asks of it: events, lists, and the library's services.

use posec_lang::hir::{EventId, Expr, Function};
use posec_lang::{Service, Span, Type};

use super::state::Region;
use super::value::{Place, Shape, Value};
use super::{Specialiser, Step};
use crate::ir::{Address, Inst, Space, Val};
use crate::layout::{self, emitted, list, logic, scratch};

impl Specialiser<'_> {
    /// What every update starts with, if the program has a use for it.
    pub(super) fn prologue(&mut self) {
        if self.program.fades {
            self.unit.b.store(Address::at(Space::Scratch, scratch::MUTED), Val::Int(0));
            self.unit.b.store(Address::at(Space::Scratch, scratch::DEPTH), Val::Int(0));
        }
        let lists = [
            (self.program.emits, logic::EMITTED, scratch::EMITTED_END),
            (!self.program.diagrams.is_empty(), logic::MACHINES, scratch::MACHINES_END),
        ];
        for (_, head, end) in lists.into_iter().filter(|list| list.0) {
            self.unit.b.store(Address::at(Space::Logic, head), Val::Int(0));
            self.unit.b.store(Address::at(Space::Scratch, end), Val::Int(head as i32));
        }
    }

    /// Whether this code is in a branch that is fading out.
    pub(super) fn muted(&mut self) -> Val {
        if self.program.fades {
            self.int_at(Address::at(Space::Scratch, scratch::MUTED))
        } else {
            Val::Int(0)
        }
    }

    pub(super) fn unless_muted(
        &mut self,
        span: Span,
        code: impl FnOnce(&mut Self) -> Step<()>,
    ) -> Step<()> {
        let muted = self.muted();
        let heard = self.unit.b.not(muted);
        self.when(span, heard, false, code)
    }

    /// Unless muted, adds this call site's entry to the list whose last link is noted at `end`.
    pub(super) fn append(
        &mut self,
        end: u32,
        words: u64,
        span: Span,
        fill: impl FnOnce(&mut Self, Address) -> Step<()>,
    ) -> Step<()> {
        self.unless_muted(span, |this| {
            let (entry, end) =
                (this.reserve(Space::Logic, words, span)?, Address::at(Space::Scratch, end));
            let (last, own) = (this.int_at(end), this.offset(entry.plus(list::NEXT)));
            this.unit.b.store(entry.plus(list::NEXT), Val::Int(0));
            this.unit.b.store(Region::new(Space::Logic, last).next, own);
            this.unit.b.store(end, own);
            fill(this, entry)
        })
    }

    pub(super) fn emit(&mut self, event: EventId, payload: &Expr, span: Span) -> Step<()> {
        let (value, shape) = (self.expr(payload)?, Shape::of_type(self.program, &payload.ty));
        self.append(
            scratch::EMITTED_END,
            u64::from(emitted::PAYLOAD) + shape.words(),
            span,
            |this, entry| {
                this.unit.b.store(entry.plus(emitted::EVENT), Val::Int(event.0 as i32));
                this.store_finite(
                    &Place { address: entry.plus(emitted::PAYLOAD), shape },
                    &value,
                    true,
                    span,
                    "an event",
                )
            },
        )
    }

    /// Each argument is a word: of a pose, its record, and of a struct, where it lies in the scratch space. An array is
    /// that and its length.
    pub(super) fn service(
        &mut self,
        service: Service,
        function: &Function,
        args: &[Value],
        span: Span,
    ) -> Step {
        use Service::{Distance, DistanceAt, TimeAtDistance, TravelLeft};
        // A stride's group asks for distances, and says so by its last argument.
        let strides = service == Service::Advance && args[2].word() != Val::Int(0);
        self.out.measures |=
            strides || matches!(service, Distance | DistanceAt | TimeAtDistance | TravelLeft);
        if service == Service::Explain && !self.observes {
            return Ok(Value::nothing());
        }
        self.out.asks = true;
        let mut words = Vec::new();
        for (arg, param) in args.iter().zip(&function.params) {
            if let Type::Struct(_) | Type::Array(..) = &param.ty {
                let ty = if let Type::Array(element, _) = &param.ty {
                    &Type::Array(element.clone(), Some(arg.len()))
                } else {
                    &param.ty
                };
                let place = self.temporary(Shape::of_type(self.program, ty), span)?;
                self.store(&place, arg, span)?;
                words.push(self.offset(place.address));
                words.extend(matches!(ty, Type::Array(..)).then(|| Val::Int(arg.len() as i32)));
                continue;
            }
            words.push(match arg {
                Value::Curve(curve) => Val::Int(curve.0 as i32),
                Value::Parts(pose) => pose[0].word(),
                _ if arg.word().ty() == crate::ir::Type::Float => {
                    self.finite(arg.word(), span, "an argument")?
                }
                _ => arg.word(),
            });
        }
        let address = Address::at(Space::Scratch, scratch::SERVICE);
        (0..).zip(words).for_each(|(at, word)| self.unit.b.store(address.plus(at), word));
        self.unit.b.push(Inst::Extern(layout::FIRST_SERVICE + service as u32));
        // A question walks the recipe so far, at worst.
        self.unit.b.work += 20 * self.unit.flow.cost.records;
        Ok(self.view(&Place { address, shape: Shape::of_type(self.program, &function.result) }))
    }

    /// The words of each payload on the clips in use. One may name a clip, which is then in use too.
    pub(super) fn work_out_payloads(&mut self) -> Step<()> {
        let mut done = 0;
        while done != self.out.clips.len() {
            done = self.out.clips.len();
            let events: Vec<_> =
                self.out.clips.iter().flat_map(|&clip| &self.program.clip(clip).events).collect();
            for &(_, _, payload) in events {
                if !self.out.payloads.contains_key(&payload) {
                    let value = self.constant(payload, self.program.function(payload).span)?;
                    self.out.payloads.insert(payload, self.out.tables.len() as u32);
                    self.add_to_tables(&value);
                }
            }
        }
        Ok(())
    }
}
