//! A state machine: a fade that its transitions steer.

use posec_lang::hir::{Blend, Context, Fade, Machine, Transition};
use posec_lang::{Type, deeper};

use super::fades::Fader;
use super::observe::Sight;
use super::recipe::NONE;
use super::value::{Place, Shape, Value, Word};
use super::variables::Slot;
use super::{Halt, Specialiser, Step};
use crate::cells::Lacking;
use crate::ir::{Address, Binary, Compare, Space, Val};
use crate::layout::fade::CURRENT;
use crate::layout::{machine, scratch};

/// `done` holds this much early, in seconds, so that rounding never makes it a frame late.
const SLACK: f32 = 1e-4;

/// A machine whose transitions are being tried.
struct Steer<'m> {
    machine: &'m Machine,
    fader: Fader,
    current: Val,
    /// The join that a transition leaves for, with its target and whether it is inertial.
    taken: usize,
}

impl Specialiser<'_> {
    pub(super) fn machine(
        &mut self,
        fade: &Fade,
        machine: &Machine,
        fader: Fader,
        fresh: Val,
    ) -> Step {
        let span = fader.span;
        self.machines.insert(machine.id);
        *self.slot(machine.local) = Slot::Value(self.offset(fader.state).into());
        let elapsed = self.state(Shape::Word(Word::Float), span)?;
        *self.slot(machine.elapsed) = Slot::Mutable(elapsed.clone());
        self.hold_word("elapsed", &Type::Float, elapsed.address);
        for (local, name, ty) in &machine.kept {
            // Another state's transition can read it at any time, so no stamp covers it.
            let (place, flag) = self.flagged(ty, span)?;
            self.hold((name, ty), &place, None, Lacking::Flag(flag.offset));
            *self.slot(*local) = Slot::Mutable(place);
            self.frame_mut().placed.push(*local);
        }
        let mut probes = Vec::new();
        for probe in &machine.probes {
            let place = self.state(Shape::of_type(self.program, &probe.first.ty), span)?;
            if fader.stamp.is_some() {
                let first = Lacking::Word(self.word(&probe.first)?.bits());
                self.hold((&probe.name, &probe.first.ty), &place, fader.stamp, first);
            }
            *self.slot(probe.local) = Slot::Mutable(place.clone());
            probes.push(place);
        }
        let enter = |this: &mut Self| {
            this.unit.b.store(elapsed.address, NONE);
            machine
                .probes
                .iter()
                .zip(&probes)
                .try_for_each(|(probe, place)| this.set(place, &probe.first))
        };
        self.when(span, fresh, true, |this| {
            this.start_fade(fader, Val::Int(0)).and_then(|()| enter(this))
        })?;

        let [to, inertial] = self.try_transitions(machine, fader)?.words();
        let moves = self.unit.b.compare(Compare::LessEqual, Val::Int(0), to);
        self.when(span, moves, true, |this| {
            this.switch(fader, to, inertial).and_then(|()| enter(this))
        })?;
        let (before, dt) = (self.view(&elapsed).word(), self.context(Context::Dt, span)?.word());
        let now = self.unit.b.add(before, dt);
        self.unit.b.store(elapsed.address, now);

        let depth = self.list_machine(machine, fader)?;
        let own_clock = |this: &mut Self| this.time_state(machine, dt, fader);
        let pose = self.run_branches(fade, fader, own_clock, |this, state, pose| {
            *this.slot(machine.pose) = Slot::Value(pose.clone());
            let mut asked =
                machine.probes.iter().zip(&probes).filter(|(probe, _)| probe.states[state]);
            asked.try_for_each(|(probe, place)| this.set(place, &probe.update))
        })?;
        self.unit.b.store(Address::at(Space::Scratch, scratch::DEPTH), depth);
        Ok(pose)
    }

    /// Gives a state an `elapsed` of its own, which runs on while it fades out.
    fn time_state(&mut self, machine: &Machine, dt: Val, fader: Fader) -> Step<()> {
        let fresh = self.fresh(fader.span)?;
        let clock = self.state(Shape::Word(Word::Float), fader.span)?.address;
        self.hold_word("elapsed", &Type::Float, clock);
        let before = self.float_at(clock);
        let before = self.unit.b.select(fresh, NONE, before);
        let now = self.unit.b.add(before, dt);
        self.unit.b.store(clock, now);
        *self.slot(machine.elapsed) = Slot::Value(now.into());
        Ok(())
    }

    fn set(&mut self, place: &Place, value: &posec_lang::hir::Expr) -> Step<()> {
        let found = self.expr(value)?;
        self.store(place, &found, value.span)
    }

    /// Tells the host of this machine's state, and gives how many machines it is within.
    fn list_machine(&mut self, listed: &Machine, fader: Fader) -> Step<Val> {
        let depth_at = Address::at(Space::Scratch, scratch::DEPTH);
        let (depth, current) = (self.int_at(depth_at), self.int_at(fader.state.plus(CURRENT)));
        self.append(scratch::MACHINES_END, machine::WORDS.into(), fader.span, |this, entry| {
            for (field, value) in [
                (machine::DIAGRAM, Val::Int(listed.id as i32)),
                (machine::STATE, current),
                (machine::DEPTH, depth),
            ] {
                this.unit.b.store(entry.plus(field), value);
            }
            Ok(())
        })?;
        let deeper = self.unit.b.add(depth, Val::Int(1));
        self.unit.b.store(depth_at, deeper);
        Ok(depth)
    }

    /// The state to go to, or -1; and whether to do so inertially.
    fn try_transitions(&mut self, machine: &Machine, fader: Fader) -> Step {
        let current = self.int_at(fader.state.plus(CURRENT));
        self.report(Sight::Machine(machine.id), &Type::Int, &current.into(), fader.span)?;
        self.joined(&Type::array(Type::Int, Some(2)), fader.span, |this, taken| {
            let steer = Steer { machine, fader, current, taken };
            for transition in &machine.transitions {
                let applies = this.is_among(current, &transition.from, fader)?;
                this.when(fader.span, applies, false, |this| {
                    this.try_transition(&steer, transition, &[])
                })?;
            }
            Ok([Val::Int(-1), Val::Int(0)].into_iter().map(Value::Word).collect())
        })
    }

    /// Whether the current state is one of some, which are in order and may include conduits.
    fn is_among(&mut self, current: Val, nodes: &[u32], fader: Fader) -> Step<Val> {
        let states = &nodes[..nodes.partition_point(|&node| node < fader.count)];
        if states.len() <= 3 {
            let b = &mut self.unit.b;
            return Ok(states.iter().fold(Val::Int(0), |so_far, &state| {
                let is_this = b.compare(Compare::Equal, current, Val::Int(state as i32));
                b.binary(Binary::Or, so_far, is_this)
            }));
        }
        let flags = (0..fader.count)
            .map(|state| Value::Word(Val::Int(states.binary_search(&state).is_ok().into())));
        let table = self.addressable(
            &Type::array(Type::Bool, Some(fader.count)),
            &flags.collect(),
            fader.span,
        )?;
        let flag = self.element(&table, current);
        Ok(self.view(&flag).word())
    }

    /// Tries a transition, having come through some others and their conduits.
    fn try_transition(
        &mut self,
        steer: &Steer,
        transition: &Transition,
        before: &[&Transition],
    ) -> Step<()> {
        let Steer { machine, fader, current, .. } = *steer;
        let way = [before, &[transition]].concat();
        self.spend(way.len() as u64, fader.span)?;
        let blend = way.iter().rev().find_map(|step| step.blend.as_ref()).unwrap_or(&machine.blend);
        let lasts = self.word(&blend.time)?;
        *self.slot(machine.lasts) = Slot::Value(self.unit.b.add(lasts, Val::float(SLACK)).into());
        let mut holds =
            transition.when.as_ref().map_or(Ok(Val::Int(1)), |when| self.condition(when))?;
        if way[0].indirect.contains(&transition.to) {
            let elsewhere =
                self.unit.b.compare(Compare::NotEqual, current, Val::Int(transition.to as i32));
            holds = self.unit.b.binary(Binary::And, holds, elsewhere);
        }
        let verdict =
            Sight::Verdict { transition: transition.index, conduits: before.len() as u32 };
        self.report(verdict, &Type::Bool, &holds.into(), fader.span)?;
        self.when(fader.span, holds, true, |this| {
            if transition.to < fader.count {
                return this.take(steer, &way, blend, lasts);
            }
            let mut exits =
                machine.transitions.iter().filter(|exit| exit.from.contains(&transition.to));
            exits.try_for_each(|exit| deeper(|| this.try_transition(steer, exit, &way)))
        })
    }

    fn take(&mut self, steer: &Steer, way: &[&Transition], blend: &Blend, lasts: Val) -> Step<()> {
        for action in way.iter().filter_map(|step| step.action.as_ref()) {
            self.expr(action)?;
        }
        self.plan_switch(steer.fader, blend, lasts)?;
        let to = way[way.len() - 1].to as i32;
        self.leave(
            steer.taken,
            [to, blend.inertial.into()]
                .into_iter()
                .map(|word| Value::Word(Val::Int(word)))
                .collect(),
        )?;
        Err(Halt::Left)
    }
}
