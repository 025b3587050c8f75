//! A state machine: a fade that its transitions steer.
//!
//! An update tries the transitions and then runs the states. If the current state has a timed way out, it goes round again
//! for each moment at which that may open: a state that is entered then runs for the rest of the step.

use posec_lang::hir::{Expr, ExprKind, Fade, LocalId, Machine};
use posec_lang::{Service, Type};
use posec_package::tables::cells::Lacking;

use super::clocks::{Clock, Clocks, Moment, all_within};
use super::fades::{Branches, Change, Fader, Pass};
use super::observe::TraceKind;
use super::recipe::{NONE, pose};
use super::signals::scratch_word;
use super::state::Region;
use super::transitions::{Attempt, STAYS, WAITS};
use super::value::{Place, Shape, Value};
use super::variables::Slot;
use super::{Specialiser, Step};
use crate::ir::{Address, Binary, Compare, Space, Val};
use crate::layout::fade::{CURRENT, POSES, TAILS};
use crate::layout::{list, machine, scratch};

/// A moment this near to the end of an update, in seconds, is left to the next update. So rounding never moves a
/// transition that falls between two frames into the first of them.
const LAST_MOMENT: f32 = 5e-5;
/// How many times a machine tries its transitions in one update.
const MOST_TURNS: i32 = 64;

/// A machine whose code is being written.
struct Running<'m> {
    fade: &'m Fade,
    machine: &'m Machine,
    fader: Fader,
    elapsed: Clock,
    probes: Vec<Place>,
    timed: Vec<bool>,
    /// The states that a timed transition leaves, in order.
    timed_states: Vec<u32>,
    /// The last link of the list of machines, before any that are within this one.
    last_link: Val,
}

/// What one turn of a machine hands to the next.
#[derive(Clone, Copy)]
struct Turn {
    count: Val,
    moment: Val,
    /// The moment from which the current state has run, and whether it was entered at this one.
    since: Val,
    is_entry: Val,
    /// A transition from the start of the update, which has waited for its target to send its last events.
    deferred: Change,
}

impl Turn {
    fn words(self) -> Vec<Val> {
        [&[self.count, self.moment, self.since, self.is_entry][..], &self.deferred.words()].concat()
    }

    fn from_words(words: &[Val]) -> Self {
        let deferred = Change::from(std::array::from_fn(|at| words[4 + at]));
        Self { count: words[0], moment: words[1], since: words[2], is_entry: words[3], deferred }
    }
}

/// The locals from outside a machine that it assigns to.
fn assigned(fade: &Fade, machine: &Machine) -> Vec<LocalId> {
    let blends = machine.transitions.iter().filter_map(|it| it.blend.as_ref());
    let times = blends.chain([&machine.blend]).map(|blend| &blend.time);
    let written = machine.transitions.iter().flat_map(|it| it.when.iter().chain(&it.action));
    let all = fade.branches.iter().chain(&fade.easings).chain(times).chain(written);
    let target = |expr: &Expr| {
        let ExprKind::Assign { target, .. } = &expr.kind else { return None };
        let mut whole = &**target;
        while let ExprKind::Field(base, _) | ExprKind::Index(base, _) | ExprKind::Swizzle(base, _) =
            &whole.kind
        {
            whole = base;
        }
        if let ExprKind::Local(local) = whole.kind { Some(local) } else { None }
    };
    let is_outer = |local: &LocalId| *local < fade.progress;
    let mut locals: Vec<_> = all.flat_map(all_within).filter_map(target).filter(is_outer).collect();
    locals.sort_unstable();
    locals.dedup();
    locals
}

impl Specialiser<'_> {
    pub(super) fn machine(
        &mut self,
        fade: &Fade,
        machine: &Machine,
        (fader, timed): (Fader, Vec<bool>),
        fresh: Val,
    ) -> Step {
        let span = fader.span;
        self.machines.insert(machine.id);
        *self.slot(machine.local) = Slot::Value(self.offset(fader.state).into());
        let elapsed = self.new_clock(span)?;
        let probes = self.place_probes(machine, fader)?;
        let (entry, last_link) = self.list_machine(machine, fader)?;
        let ways_out = machine.transitions.iter().zip(&timed).filter(|it| *it.1);
        let mut timed_states: Vec<u32> = ways_out.flat_map(|it| it.0.from.clone()).collect();
        timed_states.sort_unstable();
        timed_states.dedup();
        let running =
            Running { fade, machine, fader, elapsed, probes, timed, timed_states, last_link };

        self.when(span, fresh, true, |this| {
            this.ask_of_fade(Service::StartFade, fader, &[Val::Int(0)]);
            this.reset_probes(&running)
        })?;
        let step = self.dt();
        self.advance_clock(elapsed, fresh, step);
        let (no, deferred) = (Val::Int(0), Change::none(STAYS));
        let first = Turn { count: no, moment: step, since: step, is_entry: no, deferred };
        let mut branches = self.branches(fader)?;
        if fader.is_timed {
            self.do_while(assigned(fade, machine).into_iter(), first.words(), |this, words| {
                let (more, next) =
                    this.turn_of(&running, Turn::from_words(words), &mut branches)?;
                Ok((more, next.words()))
            })?;
            self.unit.b.store(scratch_word(scratch::DT), step);
        } else {
            self.turn_of(&running, first, &mut branches)?;
        }
        let current = self.int_at(fader.state.plus(CURRENT));
        self.unit.b.store(entry.plus(machine::STATE), current);
        self.blend_branches(fade, fader, &branches)
    }

    /// Gives a place to what transitions read of states: their `keep`s, and then the answers of their poses.
    fn place_probes(&mut self, machine: &Machine, fader: Fader) -> Step<Vec<Place>> {
        for (local, name, ty) in &machine.kept {
            // Another state's transition can read it at any time, so no stamp covers it.
            let (place, flag) = self.flagged(ty, fader.span)?;
            self.hold((name, ty), &place, None, Lacking::Flag(flag.offset));
            *self.slot(*local) = Slot::Mutable(place);
            self.frame_mut().placed.push(*local);
        }
        let mut probes = Vec::new();
        for probe in &machine.probes {
            let place = self.state(Shape::of_type(self.program, &probe.first.ty), fader.span)?;
            if fader.stamp.is_some() {
                let first = Lacking::Word(match self.expr(&probe.first)? {
                    Value::Word(first) => first.bits(),
                    _ => 0,
                });
                self.hold((&probe.name, &probe.first.ty), &place, fader.stamp, first);
            }
            *self.slot(probe.local) = Slot::Mutable(place.clone());
            probes.push(place);
        }
        Ok(probes)
    }

    /// Takes a transition if one holds at the turn's moment, runs what must run, and moves on to the next moment. Gives
    /// whether there is another turn.
    fn turn_of(
        &mut self,
        running: &Running,
        turn: Turn,
        branches: &mut Branches,
    ) -> Step<(Val, Turn)> {
        let Running { fade, machine, fader, .. } = *running;
        let span = fader.span;
        let is_first = self.unit.b.not(turn.count);
        let was_deferred = self.unit.b.compare(Compare::NotEqual, turn.deferred.to, STAYS);
        let deferred = |_: &mut Self| Ok(turn.deferred.into());
        let found = |this: &mut Self| this.find_change(running, turn).map(Value::from);
        let change =
            self.branch((&Type::Int, span), was_deferred, [true, false], deferred, found)?;
        let change = Change::from(change.words());
        let moves = self.unit.b.compare(Compare::LessEqual, Val::Int(0), change.to);
        let is_early = self.unit.b.binary(Binary::And, moves, is_first);
        let defers = self.must_defer(running, change, is_early)?;
        let b = &mut self.unit.b;
        let goes_on = b.not(defers);
        let (switches, runs) =
            (b.binary(Binary::And, moves, goes_on), b.binary(Binary::Or, moves, is_first));
        self.when(span, switches, true, |this| this.enter_state(running, turn, change))?;

        self.when(span, runs, false, |this| {
            if fader.is_timed {
                this.unit.b.store(scratch_word(scratch::DT), turn.moment);
            }
            let depth_at = scratch_word(scratch::DEPTH);
            let depth = this.int_at(depth_at);
            let deeper = this.unit.b.add(depth, Val::Int(1));
            this.unit.b.store(depth_at, deeper);
            let pass = Pass { is_first, is_muted: defers };
            this.run_branches((fade, fader), pass, branches, |this| {
                this.time_state(machine, turn.moment, fader)
            })?;
            this.unit.b.store(depth_at, depth);
            Ok(())
        })?;

        let since = self.unit.b.select(runs, turn.moment, turn.since);
        let moment = self.next_moment(running, turn, change, runs)?;
        self.when(span, goes_on, false, |this| {
            this.advance_fade(fade, fader, moment)?;
            let b = &mut this.unit.b;
            let waits = b.compare(Compare::Equal, change.to, WAITS);
            let (is_open, tried) =
                (b.binary(Binary::Or, runs, waits), b.subtract(NONE, turn.moment));
            let last_turn = b.select(is_open, turn.moment, tried);
            this.ask_pose(running, [since, moment], last_turn)
        })?;
        let b = &mut self.unit.b;
        let is_mid_step = b.compare(Compare::Less, NONE, moment);
        let next = Turn {
            count: b.add(turn.count, Val::Int(1)),
            moment: b.select(defers, turn.moment, moment),
            since,
            is_entry: switches,
            deferred: Change { to: b.select(defers, change.to, STAYS), ..change },
        };
        Ok((b.binary(Binary::Or, is_mid_step, defers), next))
    }

    /// Tries the transitions. After the first turn no time passes for the nodes in their conditions, which carry on from it.
    fn find_change(&mut self, running: &Running, turn: Turn) -> Step<Change> {
        let Running { machine, fader, .. } = *running;
        let (elapsed, now) = (self.read_clock(running.elapsed), self.tick());
        let (previous, b) = (self.unit.previous, &mut self.unit.b);
        let is_mid_step = b.compare(Compare::NotEqual, turn.count, Val::Int(0));
        let seconds = b.subtract(elapsed[0], turn.moment);
        let seconds = b.add(seconds, elapsed[1]);
        if fader.is_timed {
            let dt = b.select(is_mid_step, NONE, turn.moment);
            b.store(scratch_word(scratch::DT), dt);
        }
        self.unit.previous = b.select(is_mid_step, now, previous);
        *self.slot(machine.elapsed) = Slot::Value(seconds.into());
        let (clocks, depth) = (Clocks::of(machine), self.frames.len());
        let moment = Moment { at: turn.moment, is_mid_step, elapsed, clocks, depth };
        let (timed, is_entry) = (&running.timed[..], turn.is_entry);
        let change = self.try_transitions(Attempt { machine, fader, timed, moment, is_entry });
        self.unit.previous = previous;
        let change = change?;
        if self.observes {
            let moves = self.unit.b.compare(Compare::LessEqual, Val::Int(0), change.to);
            self.when(fader.span, moves, true, |this| {
                this.report(TraceKind::Taken, &Type::Int, &change.to.into(), fader.span)
            })?;
        }
        Ok(change)
    }

    /// Whether a change at the start of an update is to a state that has events still to send. That must run once more first.
    fn must_defer(&mut self, running: &Running, change: Change, is_early: Val) -> Step<Val> {
        let fader = running.fader;
        if !fader.has_tails {
            return Ok(Val::Int(0));
        }
        let ask = |this: &mut Self| {
            let tail = this.element(&fader.list(TAILS), change.to).address;
            let (tail, current) = (this.float_at(tail), this.int_at(fader.state.plus(CURRENT)));
            let b = &mut this.unit.b;
            let restarts = b.compare(Compare::Equal, current, change.to);
            let tail = b.select(restarts, change.tail, tail);
            Ok(b.compare(Compare::Less, NONE, tail).into())
        };
        let no = |_: &mut Self| Ok(Val::Int(0).into());
        Ok(self.branch((&Type::Bool, fader.span), is_early, [true, false], ask, no)?.word())
    }

    fn enter_state(&mut self, running: &Running, turn: Turn, change: Change) -> Step<()> {
        let has_run = self.unit.b.compare(Compare::NotEqual, turn.count, Val::Int(0));
        self.switch((running.fade, running.fader), change, turn.moment, has_run);
        self.set_clock(running.elapsed, [turn.moment, NONE]);
        // The machines within the old state are no longer current.
        self.unit.b.store(Region::new(Space::Logic, running.last_link).next, Val::Int(0));
        self.unit.b.store(scratch_word(scratch::MACHINES_END), running.last_link);
        self.reset_probes(running)
    }

    fn reset_probes(&mut self, running: &Running) -> Step<()> {
        let mut probes = running.machine.probes.iter().zip(&running.probes);
        probes.try_for_each(|(probe, place)| self.set(place, &probe.first))
    }

    /// When to try the transitions next, or zero for not in this update. A state that `has_run` is tried from its start.
    fn next_moment(
        &mut self,
        running: &Running,
        turn: Turn,
        change: Change,
        has_run: Val,
    ) -> Step<Val> {
        if !running.fader.is_timed {
            return Ok(NONE);
        }
        let current = self.int_at(running.fader.state.plus(CURRENT));
        let is_timed = self.is_among(current, &running.timed_states, running.fader)?;
        let due = self.float_at(scratch_word(scratch::NEXT_MOMENT));
        let b = &mut self.unit.b;
        let moment = b.select(has_run, turn.moment, due);
        let conditions = [
            b.compare(Compare::NotEqual, change.to, WAITS),
            b.compare(Compare::Less, Val::float(LAST_MOMENT), moment),
            b.compare(Compare::Less, turn.count, Val::Int(MOST_TURNS)),
        ];
        let goes_on =
            conditions.into_iter().fold(is_timed, |all, it| b.binary(Binary::And, all, it));
        Ok(b.select(goes_on, moment, NONE))
    }

    /// Asks the current state's pose what its transitions want to know, about the time from one moment to another.
    /// `last_turn` is as [`scratch::LAST_TURN`] has it.
    fn ask_pose(
        &mut self,
        running: &Running,
        [since, moment]: [Val; 2],
        last_turn: Val,
    ) -> Step<()> {
        let Running { machine, fader, .. } = *running;
        let [moment_at, seen_at, turn_at] =
            [scratch::MOMENT, scratch::SEEN, scratch::LAST_TURN].map(scratch_word);
        if fader.is_timed {
            self.unit.b.store(scratch_word(scratch::NEXT_MOMENT), NONE);
            self.unit.b.store(scratch_word(scratch::DT), since);
        }
        if machine.probes.is_empty() {
            return Ok(());
        }
        self.unit.b.store(moment_at, moment);
        self.unit.b.store(turn_at, last_turn);
        let (current, seen) = (self.int_at(fader.state.plus(CURRENT)), self.float_at(seen_at));
        let record = self.element(&fader.list(POSES), current).address;
        *self.slot(machine.pose) = Slot::Value(pose(self.int_at(record), Val::Int(0)));
        for (probe, place) in machine.probes.iter().zip(&running.probes) {
            let states: Vec<u32> =
                (0..).zip(&probe.states).filter(|it| *it.1).map(|it| it.0).collect();
            let asks = self.is_among(current, &states, fader)?;
            self.when(fader.span, asks, false, |this| this.set(place, &probe.update))?;
        }
        self.unit.b.store(moment_at, NONE);
        self.unit.b.store(turn_at, NONE);
        self.unit.b.store(seen_at, seen);
        Ok(())
    }

    /// Gives a state an `elapsed` of its own, which runs on while it fades out.
    fn time_state(&mut self, machine: &Machine, step: Val, fader: Fader) -> Step<()> {
        let fresh = self.fresh(fader.span)?;
        let clock = self.new_clock(fader.span)?;
        *self.slot(machine.elapsed) = Slot::Value(self.advance_clock(clock, fresh, step).into());
        Ok(())
    }

    fn set(&mut self, place: &Place, value: &Expr) -> Step<()> {
        let found = self.expr(value)?;
        self.store(place, &found, value.span)
    }

    /// Unless it is muted, puts a machine on the list that tells the host of states. Gives its entry, and the list's last link.
    fn list_machine(&mut self, listed: &Machine, fader: Fader) -> Step<(Address, Val)> {
        let entry = self.reserve(Space::Logic, machine::WORDS.into(), fader.span)?;
        let end = scratch_word(scratch::MACHINES_END);
        // A machine in another's condition can run twice in an update.
        let (listed_in, now, muted) =
            (self.int_at(entry.plus(machine::TICK)), self.tick(), self.muted());
        let b = &mut self.unit.b;
        let is_listed = b.compare(Compare::Equal, listed_in, now);
        let is_left_out = b.binary(Binary::Or, is_listed, muted);
        let is_new = b.not(is_left_out);
        self.when(fader.span, is_new, false, |this| {
            let (last, own) = (this.int_at(end), this.offset(entry.plus(list::NEXT)));
            let depth = this.int_at(scratch_word(scratch::DEPTH));
            let b = &mut this.unit.b;
            b.store(entry.plus(list::NEXT), Val::Int(0));
            b.store(entry.plus(machine::DIAGRAM), Val::Int(listed.id as i32));
            b.store(entry.plus(machine::DEPTH), depth);
            b.store(entry.plus(machine::TICK), now);
            b.store(Region::new(Space::Logic, last).next, own);
            b.store(end, own);
            Ok(())
        })?;
        Ok((entry, self.int_at(end)))
    }
}
