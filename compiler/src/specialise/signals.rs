//! What the logic tells the runtime and asks of it: events, and the library's services.

use posec_lang::hir::{EventId, Expr, Function};
use posec_lang::{Service, Span, Type};

use super::flow::{Cost, Phase};
use super::value::{Place, Shape, Value};
use super::{Specialiser, Step};
use crate::ir::limits::EVENT_WORDS;
use crate::ir::{Address, HostCall, Inst, Space, Val};
use crate::layout::{logic, scratch};

/// The operations that the runtime spends on a `forecast_foot`, at worst.
const FOOTSTEP_WORK: u64 = 20_000;

pub fn scratch_word(offset: u32) -> Address {
    Address::at(Space::Scratch, offset)
}

impl Specialiser<'_> {
    /// What every update starts with, if the program has a use for it.
    pub(super) fn prologue(&mut self) {
        let b = &mut self.unit.b;
        if self.program.fades {
            b.store(scratch_word(scratch::MUTED), Val::Int(0));
            b.store(scratch_word(scratch::DEPTH), Val::Int(0));
        }
        if !self.program.diagrams.is_empty() {
            b.store(Address::at(Space::Logic, logic::MACHINES), Val::Int(0));
            b.store(scratch_word(scratch::MACHINES_END), Val::Int(logic::MACHINES as i32));
        }
    }

    /// The step of the code that is running.
    pub(super) fn dt(&mut self) -> Val {
        self.float_at(scratch_word(scratch::DT))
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

    pub(super) fn emit(&mut self, event: EventId, payload: &Expr, span: Span) -> Step<()> {
        let (value, shape) = (self.expr(payload)?, Shape::of_type(self.program, &payload.ty));
        self.unless_muted(span, |this| {
            let (words, place) = (shape.words(), this.temporary(shape, span)?);
            this.store_finite(&place, &value, true, span, "an event")?;
            this.unit.charge(Cost { emits: 1, emitted_words: words, ..Cost::default() });
            let args = [event.0, place.address.offset, words as u32];
            this.ask_vm(Service::Emit, &args.map(|word| Val::Int(word as i32)));
            Ok(())
        })
    }

    /// `asked` is the whole question.
    pub(super) fn payload(
        &mut self,
        pose: &Expr,
        (index, is_window): (u32, bool),
        asked: &Expr,
    ) -> Step {
        let (pose, shape) = (self.expr(pose)?, Shape::of_type(self.program, &asked.ty));
        let (blank, place) = (self.blank(&shape, asked.span)?, self.temporary(shape, asked.span)?);
        self.store(&place, &blank, asked.span)?;
        let [index, is_window, at] =
            [index, is_window.into(), place.address.offset].map(|it| Val::Int(it as i32));
        self.ask_vm(Service::Payload, &[pose.parts()[0].word(), index, is_window, at]);
        self.unit.b.work += 20 * self.unit.flow.cost.records;
        Ok(self.view(&place))
    }

    /// Notes the room that an instance needs for what one update can emit.
    pub(super) fn count_emits(&mut self, span: Span) -> Step<()> {
        let Cost { emits, emitted_words, .. } = self.unit.flow.cost;
        (self.out.emits, self.out.emitted_words) = (emits as usize, emitted_words as usize);
        self.check_room(emits.saturating_mul(EVENT_WORDS).saturating_add(emitted_words), span)
    }

    /// Calls a service with some words, and gives where its result is.
    pub(super) fn ask_vm(&mut self, service: Service, words: &[Val]) -> Address {
        self.out.asks = true;
        let address = scratch_word(scratch::SERVICE);
        (0..).zip(words).for_each(|(at, &word)| self.unit.b.store(address.plus(at), word));
        self.unit.b.push(Inst::Host(HostCall::Service(service)));
        address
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
        use Service::{Distance, DistanceAt, TimeAtDistance, TravelLeft, TurnAt};
        // A stride's group asks for distances, and says so by its last argument.
        let strides = service == Service::Advance && args[2].word() != Val::Int(0);
        self.out.measures |= strides
            || matches!(service, Distance | DistanceAt | TimeAtDistance | TravelLeft | TurnAt);
        self.out.reaches |= service == Service::Reach;
        if service == Service::Explain && !self.observes {
            return Ok(Value::nothing());
        }
        if service == Service::Footstep {
            return self.footstep(function, args, span);
        }
        if let (Service::Search, [_, Value::Parts(tags)]) = (service, args) {
            let call = self.frame().blame.map_or(span, |blame| blame.span);
            for tag in tags.iter() {
                if let Value::Parts(entry) = tag
                    && let Value::Word(Val::Int(window)) = entry[0]
                {
                    self.out.tags.entry(window as u32).or_insert(call);
                }
            }
        }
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
        let address = self.ask_vm(service, &words);
        // A question walks the recipe so far, at worst.
        self.unit.b.work += 20 * self.unit.flow.cost.records;
        Ok(self.view(&Place { address, shape: Shape::of_type(self.program, &function.result) }))
    }

    /// Its arguments are the top of a leg, its foot, and a time.
    fn footstep(&mut self, function: &Function, args: &[Value], span: Span) -> Step {
        let is_in_rig = self.unit.phase == Phase::Evaluate;
        self.demand(Val::Int(is_in_rig.into()), span, "only a rig can call `forecast_foot`")?;
        let leg = args[0].bone().zip(args[1].bone());
        let is_real = leg.is_some_and(|(_, foot)| (foot as usize) < self.asset.real_joints);
        let is_leg = is_real && self.holds(args[0].bone(), args[1].bone());
        self.demand(
            Val::Int(is_leg.into()),
            span,
            "a leg is a chain of real bones, each below the last",
        )?;
        self.out.legs.extend(leg);
        let (top, foot) = leg.unwrap_or_default();
        let within = self.finite(args[2].word(), span, "an argument")?;
        let words = [Val::Int(top as i32), Val::Int(foot as i32), within];
        // It needs none of the lists that update's questions do.
        let asks = self.out.asks;
        let address = self.ask_vm(Service::Footstep, &words);
        self.out.asks = asks;
        self.unit.b.work += FOOTSTEP_WORK;
        Ok(self.view(&Place { address, shape: Shape::of_type(self.program, &function.result) }))
    }

    /// The words of each payload on the clips in use. One may name a clip, which is then in use too.
    pub(super) fn work_out_payloads(&mut self) -> Step<()> {
        let mut done = 0;
        while done != self.out.clips.len() {
            done = self.out.clips.len();
            let clips = self.out.clips.iter().map(|&clip| self.program.clip(clip));
            let written: Vec<_> = clips.flat_map(|clip| clip.payloads()).collect();
            for (payload, _) in written {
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
