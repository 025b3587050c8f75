//! A fade: branches of which one is current, while those before it run on, muted, until their
//! weight is gone. `if … over` steers one by a number, and a machine by its transitions.
//!
//! The code here runs the branches and the easings. It calls on the runtime to switch between them and to share out the weight.

use posec_lang::hir::{Blend, Expr, Fade, Steering};
use posec_lang::{Service, Span, Type};
use posec_package::tables::cells::Kind;

use super::clocks::Clocks;
use super::recipe::{NONE, WHOLE, pose};
use super::signals::scratch_word;
use super::state::Region;
use super::value::{Place, Shape, Value, Word};
use super::{Specialiser, Step};
use crate::ir::{self, Address, Binary, Compare, Space, Val};
use crate::layout::fade::*;
use crate::layout::{fade_shape, record, scratch};

/// An archive has this many words more than its largest state needs, so that small states can run several times.
const SPARE_ARCHIVE: u32 = 40;

/// Where a fade's state lies.
#[derive(Clone, Copy)]
pub struct Fader {
    pub state: Address,
    pub count: u32,
    pub span: Span,
    /// `None` if it starts afresh in every update.
    pub stamp: Option<u32>,
    /// Where its [shape](fade_shape) lies in the tables.
    shape: u32,
    /// Whether it can switch in the course of an update.
    pub is_timed: bool,
    /// Whether a branch can run on without weight, to send its events.
    pub has_tails: bool,
}

impl Fader {
    /// One of the lists that have a word for each branch.
    pub fn list(self, which: u32) -> Place {
        let word = if which == POSES { Word::Int } else { Word::Float };
        Place {
            address: self.state.plus(list(which, self.count)),
            shape: Shape::Array(Shape::Word(word).into(), self.count),
        }
    }
}

/// A switch to another branch.
#[derive(Clone, Copy)]
pub struct Change {
    pub to: Val,
    pub lasts: Val,
    /// An index into the fade's easings, or -1 for a straight line.
    pub easing: Val,
    pub is_inertial: Val,
    /// Above zero if the old branch is left by `done`: the seconds that its clip has left.
    pub tail: Val,
}

impl Change {
    /// `to` is negative, and says why there is none.
    pub fn none(to: Val) -> Self {
        Self::from([to, NONE, Val::Int(-1), Val::Int(0), NONE])
    }

    pub fn words(self) -> [Val; 5] {
        [self.to, self.lasts, self.easing, self.is_inertial, self.tail]
    }
}

impl From<[Val; 5]> for Change {
    fn from([to, lasts, easing, is_inertial, tail]: [Val; 5]) -> Self {
        Self { to, lasts, easing, is_inertial, tail }
    }
}

impl From<Change> for Value {
    fn from(change: Change) -> Self {
        change.words().into_iter().map(Value::Word).collect()
    }
}

/// Which branches to run.
#[derive(Clone, Copy)]
pub struct Pass {
    /// The first pass of an update runs all that count, and a later one only the current one.
    pub is_first: Val,
    /// Whether even the current one is muted.
    pub is_muted: Val,
}

/// What has been learnt from writing the branches' code.
pub struct Branches {
    /// Whether each is additive: in memory, and as far as that is known when compiling.
    found: Place,
    kinds: Vec<(Val, Span)>,
    /// Where each one's words start, and where the last one's end.
    bounds: Vec<u32>,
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
        let (name, hint, machine) = match &fade.steering {
            Steering::Machine(machine) => {
                (&*self.program.diagrams[machine.id as usize].name, None, Some(&**machine))
            }
            Steering::Select(selector, _) => ("over", Some(selector.span), None),
        };
        let timed = machine.map_or(Vec::new(), |it| self.timed_transitions(it, count));
        let is_timed = timed.contains(&true);
        let words = list(STAGES, count) + STAGE_WORDS * if is_timed { MOST_STAGES } else { 1 };
        let (fresh, shape) = (self.fresh(span)?, self.out.tables.len() as u32);
        self.out.tables.resize((shape + fade_shape::BOUNDS + count + 1) as usize, 0);
        let fader = Fader {
            state: self.reserve(Space::Logic, words.into(), span)?,
            count,
            span,
            stamp: self.stamp(),
            shape,
            is_timed,
            has_tails: self.eventful && machine.is_some_and(|it| Clocks::of(it).done.is_some()),
        };
        let (at, diagram) = (fader.state.offset, machine.map(|machine| machine.id));
        let kind = fader.stamp.map_or(Kind::Call, |stamp| Kind::Fade { at, stamp, count, diagram });
        let outer = self.moment.take();
        let pose = self.named((name, hint), kind, |this| this.steer(fade, (fader, timed), fresh));
        self.moment = outer;
        pose
    }

    fn steer(&mut self, fade: &Fade, (fader, timed): (Fader, Vec<bool>), fresh: Val) -> Step {
        let (span, lacking) = (fader.span, self.int_at(fader.state.plus(LACKING)));
        let fresh = self.unit.b.binary(Binary::Or, fresh, lacking);
        self.unit.b.store(fader.state.plus(ENTERED), fresh);
        self.unit.b.store(fader.state.plus(JUMP), NONE);
        let (selector, blend) = match &fade.steering {
            Steering::Machine(machine) => {
                return self.machine(fade, machine, (fader, timed), fresh);
            }
            Steering::Select(selector, blend) => (selector, blend),
        };
        let wanted = self.word(selector)?;
        self.when(span, fresh, true, |this| {
            this.ask_of_fade(Service::StartFade, fader, &[wanted]);
            Ok(())
        })?;
        let current = self.int_at(fader.state.plus(CURRENT));
        let changes = self.unit.b.compare(Compare::NotEqual, wanted, current);
        self.when(span, changes, true, |this| {
            let lasts = this.word(&blend.time)?;
            let (change, step) = (this.change(wanted, blend, lasts)?, this.dt());
            this.switch((fade, fader), change, step, Val::Int(0));
            Ok(())
        })?;
        let (pass, mut branches) =
            (Pass { is_first: Val::Int(1), is_muted: Val::Int(0) }, self.branches(fader)?);
        self.run_branches((fade, fader), pass, &mut branches, |_| Ok(()))?;
        self.advance_fade(fade, fader, NONE)?;
        self.blend_branches(fade, fader, &branches)
    }

    /// Calls one of the runtime's services for fades, and gives where its result is.
    pub(super) fn ask_of_fade(&mut self, service: Service, fader: Fader, args: &[Val]) -> Address {
        let fade = [self.offset(fader.state), Val::Int(fader.shape as i32)];
        self.unit.b.work += u64::from(fader.count);
        self.ask_vm(service, &[&fade, args].concat())
    }

    pub(super) fn change(&mut self, to: Val, blend: &Blend, lasts: Val) -> Step<Change> {
        Ok(Change {
            to,
            lasts: self.finite(lasts, blend.time.span, "a fade's time")?,
            easing: Val::Int(blend.easing.map_or(-1, |easing| easing as i32)),
            is_inertial: Val::Int(blend.inertial.into()),
            tail: NONE,
        })
    }

    /// Makes a branch current from some moment. `has_run` is whether any branch has run in this update.
    pub(super) fn switch(
        &mut self,
        (fade, fader): (&Fade, Fader),
        change: Change,
        moment: Val,
        has_run: Val,
    ) {
        let change = Change { tail: if fader.has_tails { change.tail } else { NONE }, ..change };
        let was_profiled = (!fade.profiles.is_empty()).then(|| self.is_profiled(fade, fader));
        self.ask_of_fade(
            Service::Switch,
            fader,
            &[&change.words()[..], &[moment, has_run]].concat(),
        );
        // The joints that were ahead fall back to the weights that the new fade goes on from.
        if let Some(was_profiled) = was_profiled {
            let (known, b) = (self.float_at(fader.state.plus(JUMP)), &mut self.unit.b);
            let own = b.select(was_profiled, change.lasts, NONE);
            let jump = b.binary(Binary::Max, known, own);
            b.store(fader.state.plus(JUMP), jump);
        }
    }

    /// Moves the fade on to a moment.
    pub(super) fn advance_fade(&mut self, fade: &Fade, fader: Fader, moment: Val) -> Step<()> {
        let Fader { state, span, .. } = fader;
        let is_busy = self.int_at(state.plus(BUSY));
        self.when(span, is_busy, false, |this| {
            this.ask_of_fade(Service::AdvanceFade, fader, &[moment]);
            let [lasts, gone] = [LASTS, GONE].map(|field| this.float_at(state.plus(field)));
            let is_fading = this.unit.b.compare(Compare::Less, NONE, lasts);
            this.when(span, is_fading, false, |this| {
                let progress = this.unit.b.divide(gone, lasts);
                let weight = this.eased(fade, fader, progress)?;
                this.unit.b.store(state.plus(WEIGHT), weight);
                Ok(())
            })
        })
    }

    pub(super) fn branches(&mut self, fader: Fader) -> Step<Branches> {
        let found = self.temporary(fader.list(POSES).shape, fader.span)?;
        Ok(Branches { found, kinds: Vec::new(), bounds: Vec::new() })
    }

    /// Runs each branch that counts. `before` runs as a part of each.
    pub(super) fn run_branches(
        &mut self,
        (fade, fader): (&Fade, Fader),
        pass: Pass,
        branches: &mut Branches,
        before: impl Fn(&mut Self) -> Step<()>,
    ) -> Step<()> {
        let Fader { state, span, .. } = fader;
        let muted_at = scratch_word(scratch::MUTED);
        let [current, entered, muted] = [state.plus(CURRENT), state.plus(ENTERED), muted_at]
            .map(|address| self.int_at(address));
        let mutes_current = self.unit.b.binary(Binary::Or, muted, pass.is_muted);
        for (index, branch) in (0..).zip(&fade.branches) {
            branches.bounds.push(self.base()[0]);
            let mut counts = self.float_at(fader.list(SHARES).part(index).address);
            if fader.has_tails {
                let tail = self.float_at(fader.list(TAILS).part(index).address);
                counts = self.unit.b.binary(Binary::Max, counts, tail);
            }
            let b = &mut self.unit.b;
            let is_current = b.compare(Compare::Equal, current, Val::Int(index as i32));
            let counts = b.compare(Compare::Less, NONE, counts);
            let runs_on = b.binary(Binary::And, counts, pass.is_first);
            let runs = b.binary(Binary::Or, is_current, runs_on);
            let run = |this: &mut Self| {
                let b = &mut this.unit.b;
                let (starts, mutes) = (
                    b.binary(Binary::And, is_current, entered),
                    b.select(is_current, mutes_current, Val::Int(1)),
                );
                b.store(muted_at, mutes);
                let value =
                    this.afresh(starts, |this| before(this).and_then(|()| this.expr(branch)))?;
                let [at, kind] = value.words();
                branches.kinds.push((kind, branch.span));
                this.unit.b.store(fader.list(POSES).part(index).address, at);
                this.unit.b.store(branches.found.part(index).address, kind);
                Ok(())
            };
            let label = match &fade.steering {
                Steering::Machine(machine) => {
                    (&*self.program.diagrams[machine.id as usize].states[index as usize], None)
                }
                Steering::Select(..) => ("branch", Some(branch.span)),
            };
            let kind =
                |stamp| Kind::Branch { fade: state.offset, stamp, index, count: fader.count };
            self.named(label, fader.stamp.map_or(Kind::Call, kind), |this| {
                this.when(span, runs, false, run)
            })?;
        }
        branches.bounds.push(self.base()[0]);
        self.unit.b.store(muted_at, muted);
        Ok(())
    }

    /// The current branch's pose; or if others have counted in this update, a mix that has it first.
    pub(super) fn blend_branches(
        &mut self,
        fade: &Fade,
        fader: Fader,
        branches: &Branches,
    ) -> Step {
        let Fader { state, count, span, .. } = fader;
        self.describe(fade, fader, &branches.bounds)?;
        let current = self.int_at(state.plus(CURRENT));
        let kind = self.common_kind(fader, &branches.kinds, &branches.found, current)?;
        let (staged, now) = (self.int_at(state.plus(TICK)), self.tick());
        let has_stages = self.unit.b.compare(Compare::Equal, staged, now);
        let mix = |this: &mut Self| {
            let (kind, entries) = (record::MIX | record::FADES, u64::from(count) + 1);
            let number = Val::Int(entries as i32);
            let address = this.record(kind, number, 2 + 2 * entries, entries, span)?;
            let mix = this.offset(address);
            this.ask_of_fade(Service::MixFade, fader, &[mix]);
            Ok(mix.into())
        };
        let own = |this: &mut Self| -> Step {
            let own = this.element(&fader.list(POSES), current).address;
            Ok(this.int_at(own).into())
        };
        let blended = self.branch((&Type::Int, span), has_stages, [false; 2], mix, own)?.word();
        let jump = self.float_at(state.plus(JUMP));
        let jumped = self.unit.b.compare(Compare::Less, NONE, jump);
        let (mut blended, profile) = (pose(blended, kind), self.profile_in_use(fade, fader)?);
        if !fade.profiles.is_empty() {
            let (target, weight) =
                (pose(own(self)?.word(), kind), self.float_at(state.plus(WEIGHT)));
            blended = self.hasten(record::LAYER, [&blended, &target], (profile, weight), span)?;
        }
        let profile = self.packed_profile(profile);
        self.jump(&blended, [jumped, jump, Val::float(-1.0), profile], span)
    }

    /// Makes room for the archive, and writes the fade's shape.
    fn describe(&mut self, fade: &Fade, fader: Fader, bounds: &[u32]) -> Step<()> {
        let largest = bounds.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap_or(0);
        let room = largest.min(fade_shape::MOST_ARCHIVED) + SPARE_ARCHIVE;
        let room = if fader.is_timed { room } else { 0 };
        let archive = self.reserve(Space::Logic, room.into(), fader.span)?.offset;
        let values: Vec<u32> =
            fade.easings.iter().flat_map(|easing| self.easing_values(fade, easing)).collect();
        let (tables, start) = (&mut self.out.tables, fader.state.offset);
        let (easings, first_value) = (fade.easings.len() as u32, tables.len() as u32);
        tables.extend(values);
        let head = [fader.count, easings, first_value, archive - start, room];
        let shape = head.into_iter().chain(bounds.iter().map(|bound| bound - start));
        tables[fader.shape as usize..].iter_mut().zip(shape).for_each(|(word, it)| *word = it);
        Ok(())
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
                    [&fader.list(SHARES), found].map(|array| this.element(array, branch).address);
                let (share, kind) = (this.float_at(share), this.int_at(kind));
                let b = &mut this.unit.b;
                let (idle, same) =
                    (b.compare(Compare::Equal, share, NONE), b.compare(Compare::Equal, kind, own));
                let fits = b.binary(Binary::Or, idle, same);
                Ok(vec![b.binary(Binary::And, so_far[0], fits)])
            })?[0];
            this.demand(fits, fader.span, CLASH)?;
            let clashes = this.unit.b.not(fits);
            this.when(fader.span, clashes, true, |this| {
                this.ask_of_fade(Service::StartFade, fader, &[current]);
                Ok(())
            })
        })?;
        Ok(own)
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
            (self.float_at(state.plus(WEIGHT)), self.float_at(state.plus(LISTS + branch)));
        let b = &mut self.unit.b;
        let rest = b.subtract(WHOLE, weight);
        let fading = b.multiply(share, rest);
        Ok(b.select(is_current, weight, fading).into())
    }
}
