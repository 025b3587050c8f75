//! The live character, and the future that a rewind leaves.

use std::collections::VecDeque;

use posec::internal::{self, Port, RhaiConsole, Scene};
use posec::{Fault, Graph, Instance, Piece, Program};

use super::console::{Outcome, refuse};
use super::cue::{Control, Cue, Cues};
use crate::driver::{Driver, Step, faults};
use crate::pieces;

/// Of one `:step`.
const MOST_EVENTS: usize = 10_000;

pub struct Live {
    /// Its history has each frame as it was just before the next update.
    pub driver: Driver<Note>,
    /// The piece that commands and expressions are about, unless that is the base; and its graph.
    selected: Option<String>,
    pub graph: Graph,
    /// How many updates it has had.
    pub frame: u64,
    /// Those of the last `:step`.
    pub events: Vec<String>,
    /// The inputs and montages whose cues no longer fitted in that step.
    pub left_out: Vec<String>,
    /// If it has been reloaded since its last update, what it was until then.
    outgoing: Option<Instance>,
    /// The cues of the updates that were rewound, the next first.
    future: VecDeque<Cues>,
}

pub struct Note {
    outgoing: Option<Instance>,
    /// Those of the update that followed.
    cues: Cues,
}

impl Live {
    pub fn new(driver: Driver<Note>) -> Self {
        let graph = driver.character.graph();
        let (selected, frame, events, left_out, outgoing, future) = Default::default();
        Self { driver, selected, graph, frame, events, left_out, outgoing, future }
    }

    /// With all its pieces.
    pub fn character(&self) -> &Instance {
        &self.driver.character
    }

    pub fn piece(&self) -> Piece {
        pieces::or_base(self.character(), self.selected.as_deref())
    }

    /// The selected piece's.
    pub fn instance(&self) -> &Instance {
        self.selected_in(self.character())
    }

    fn selected_in<'a>(&self, character: &'a Instance) -> &'a Instance {
        character.piece(pieces::or_base(character, self.selected.as_deref())).unwrap_or(character)
    }

    pub fn select(&mut self, name: &str) -> Outcome {
        let piece = self.character().find_piece(name)?;
        self.selected = pieces::name(self.character(), piece).map(Into::into);
        self.follow_changes();
        Ok(())
    }

    /// Called after anything that may have changed its pieces or their code.
    fn follow_changes(&mut self) {
        self.selected.take_if(|name| self.driver.character.find_piece(name).is_err());
        self.graph = self.instance().graph();
    }

    /// The selected piece's inputs, and the outputs that no input hides.
    pub fn fields(&self) -> impl Iterator<Item = Port<'_>> {
        let inputs = internal::input_ports(&self.graph);
        let is_seen = |output: &Port| self.graph.inputs().all(|input| input.name != output.name);
        inputs.chain(internal::output_ports(&self.graph).filter(is_seen))
    }

    /// Where to read the last update's states, weights and events, which a reload does not carry.
    fn last_whole(&self) -> &Instance {
        self.outgoing.as_ref().unwrap_or(self.character())
    }

    /// The same, for the selected piece.
    pub fn last_run(&self) -> &Instance {
        self.selected_in(self.last_whole())
    }

    /// Moves it to a program that has a graph or an assembly of its name.
    pub fn reload(&mut self, program: &Program) -> Outcome {
        let before = self.character().clone();
        self.driver.reload(program)?;
        self.outgoing.get_or_insert(before);
        self.follow_changes();
        Ok(())
    }

    /// Does something to the whole character. If that fails, it must have changed nothing.
    pub fn change<T>(&mut self, act: impl FnOnce(&mut Instance) -> Outcome<T>) -> Outcome<T> {
        let before = self.character().clone();
        let done = act(&mut self.driver.character)?;
        self.branch(Cue::between(&before, self.character()));
        Ok(done)
    }

    /// Writes to an input of the selected piece.
    pub fn set(&mut self, input: &str, write: impl FnOnce(&mut Instance) -> Outcome) -> Outcome {
        let piece = self.piece();
        pieces::expect_own_input(self.character(), piece, input).or_else(refuse)?;
        self.change(|character| character.piece_mut(piece).map_or(Ok(()), write))
    }

    pub fn control(&mut self, montage: &str, control: Control) -> Outcome {
        let piece = self.selected.clone();
        control.apply(piece.as_deref(), montage, &mut self.driver.character).or_else(refuse)?;
        self.branch(Some(Cue::Montage { piece, montage: montage.into(), control }));
        Ok(())
    }

    /// Runs a line of Rhai. One that only looks leaves the future as it is.
    pub fn run(&mut self, rhai: &mut RhaiConsole, line: &str) -> Outcome<Option<String>> {
        let (before, plans) = (self.character().clone(), rhai.plans());
        let scene = self.driver.scene().save();
        let outcome = self.driver.lend(|_| rhai.run(line));
        let cue = Cue::between(&before, self.character());
        if cue.is_some() || rhai.plans() != plans || !scene.agrees_with(&self.driver.scene().save())
        {
            self.branch(cue);
        }
        Ok(outcome?)
    }

    /// Starts a new future, with something that has just been done.
    fn branch(&mut self, cue: Option<Cue>) {
        self.future.clear();
        // With no past, nothing can go back to before it.
        if let Some(last) = self.frame.checked_sub(1).and_then(|it| self.driver.history.get_mut(it))
        {
            last.note.tool.cues.after.extend(cue);
        }
        self.follow_changes();
    }

    /// One frame. Rhai was not rewound, so in a frame that was, its cues stand in for its timers and hooks.
    pub fn update(&mut self, dt: f32, rhai: Option<&mut RhaiConsole>) -> Outcome {
        let note = Note { outgoing: self.outgoing.clone(), cues: Cues::default() };
        self.driver.remember(self.frame, note, 0);
        match (self.future.pop_front(), rhai) {
            (None, Some(rhai)) => self.update_with_rhai(dt, rhai),
            (cues, _) => {
                let cues = cues.unwrap_or_default();
                cues.before.iter().for_each(|cue| self.give(cue));
                cues.scene.iter().for_each(|scene| self.driver.restore_scene(scene.clone()));
                self.driver.update_by(dt, advance).or_else(refuse)?;
                cues.after.iter().for_each(|cue| self.give(cue));
                self.end_frame(cues);
                Ok(())
            }
        }
    }

    fn update_with_rhai(&mut self, dt: f32, rhai: &mut RhaiConsole) -> Outcome {
        let (before, mut ran, mut outcome) = (self.character().clone(), None, Ok(()));
        let hero = self.driver.hero.clone();
        let driven = self.driver.update_by(dt, |scene, step| {
            outcome = internal::update_scene(&mut rhai.scenario, dt, || {
                let cue = hero.with(|hero| Cue::between(&before, hero));
                let rest = Some(scene.save()).filter(|it| !it.is_bare());
                advance(scene, step);
                ran = Some((cue, rest, hero.with(|hero| hero.clone())));
            });
        });
        match ran {
            Some((cue, scene, updated)) => {
                let after = Vec::from_iter(Cue::between(&updated, self.character()));
                self.end_frame(Cues { before: cue, scene, after });
            }
            None => {
                self.driver.history.forget_from(self.frame);
                self.branch(Cue::between(&before, self.character()));
            }
        }
        driven.or_else(refuse).and(Ok(outcome?))
    }

    fn give(&mut self, cue: &Cue) {
        for name in cue.give(&mut self.driver.character) {
            if !self.left_out.contains(&name) {
                self.left_out.push(name);
            }
        }
    }

    /// Counts the update that has just run, and keeps its cues.
    fn end_frame(&mut self, cues: Cues) {
        if let Some(moment) = self.driver.history.get_mut(self.frame) {
            moment.note.tool.cues = cues;
        }
        (self.frame, self.outgoing) = (self.frame + 1, None);
        self.note_events();
        self.follow_changes();
    }

    fn note_events(&mut self) {
        let (frame, mut events) = (self.frame, std::mem::take(&mut self.events));
        self.each_character(|whose, whole| {
            events.extend(whole.events().take(MOST_EVENTS - events.len()).map(|event| {
                let (prefix, value) = (pieces::prefix(whole, event.piece()), event.value());
                format!("frame {frame}: {whose}{prefix}{value} at weight {:.2}", event.weight())
            }));
        });
        self.events = events;
    }

    /// Shows each character as its last update left it, with what goes before anything that is said of it.
    fn each_character(&self, mut show: impl FnMut(&str, &Instance)) {
        show("", self.last_whole());
        for (name, other) in self.driver.others() {
            other.with(|it| show(&format!("{name}: "), it));
        }
    }

    /// Those of the characters after the hero.
    pub fn other_faults(&self, describe: impl Fn(&Fault) -> String) -> Vec<String> {
        let mut all = Vec::new();
        for (name, other) in self.driver.others() {
            other.with(|it| all.extend(faults(it).map(|it| format!("{name}: {}", describe(&it)))));
        }
        all
    }

    /// Undoes some updates, and all that was done since the first of them, which stepping will do again.
    /// The code stays the present program's.
    pub fn rewind(&mut self, frames: usize) -> Outcome {
        let history = &self.driver.history;
        let earlier = self.frame.checked_sub(frames as u64);
        let Some((frame, moment)) = earlier.and_then(|it| Some((it, history.get(it)?))) else {
            return match history.span().map_or(0, Iterator::count) {
                0 => refuse("there is no earlier frame"),
                1 => refuse("it can go back only 1 frame"),
                most => refuse(format!("it can go back only {most} frames")),
            };
        };
        let (then, outgoing) = (moment.character.clone(), moment.note.tool.outgoing.clone());
        self.driver.seek(frame)?;
        let is_reloaded = then.graph() != self.character().graph();
        self.outgoing = outgoing.or(is_reloaded.then_some(then));
        let undone = self.driver.history.forget_from(frame);
        undone.into_iter().rev().for_each(|note| self.future.push_front(note.tool.cues));
        (self.frame, self.events) = (frame, Vec::new());
        self.note_events();
        self.follow_changes();
        Ok(())
    }

    /// Whether stepping has anything to do again.
    pub fn has_cues_ahead(&self) -> bool {
        !self.future.iter().all(Cues::is_empty)
    }

    /// Each machine of each piece of each character, and its state.
    pub fn states(&self) -> Vec<String> {
        let mut all = Vec::new();
        self.each_character(|whose, whole| {
            let states = pieces::states(whole);
            all.extend(states.map(|(machine, state)| format!("{whose}{machine} is {state}")));
        });
        all
    }
}

fn advance(scene: &Scene, step: Step) {
    step();
    // Rigs have state too.
    for character in scene.characters() {
        character.with(|it| it.evaluate(&mut it.graph().model_pose()));
    }
}
