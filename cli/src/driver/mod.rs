//! The one way that a command plays a character, whether that is a graph, an assembly or a crowd's member. It adds a
//! scenario or a replay, test ground, recording and history.

mod clock;
mod crowd;

use std::any::Any;
use std::io;
use std::path::Path;
use std::rc::Rc;
use std::sync::Once;

use posec::internal::{self, Coverage, History};
use posec::rhai::{Character, Scenario};
use posec::{DiskLoader, Fault, Instance, Loader, Program, Recording};
use posec_assets::Terrain;

use self::clock::{Clock, rate};
use self::crowd::SmallCrowd;
use crate::error::{Error, message};
use crate::ground::{Carrier, TracedSurface};

/// In bytes.
const LONGEST_SCRIPT: u64 = 1 << 20;
const LONGEST_RECORDING: u64 = 1 << 30;

/// `T` is what a tool notes beside each frame of its history.
pub struct Driver<T = ()> {
    /// The one whose code the character runs.
    pub program: Program,
    pub character: Instance,
    /// What Rhai knows the character as. It holds it only while a script runs.
    pub hero: Character,
    /// It is given each update.
    pub recording: Option<Recording>,
    carrier: Option<Carrier>,
    /// It is told what machines do, if their graph is observed.
    pub coverage: Option<Rc<Coverage>>,
    /// The frames that [`remember`](Self::remember) was called for.
    pub history: History<Note<T>>,
    control: Control,
    crowd: Option<SmallCrowd>,
    clock: Clock,
}

pub struct Note<T> {
    pub tool: T,
    crowd: Option<SmallCrowd>,
}

/// What sets the character's inputs.
enum Control {
    None,
    Scenario(Box<Scenario>),
    /// With its file's name, and the next frame.
    Replay(Recording, String, usize),
}

/// Updates a character by the step that its driver was asked for.
pub type Step<'a> = &'a mut dyn FnMut(&mut Instance);

impl<T> Driver<T> {
    pub fn new(program: &Program, character: Instance) -> Self {
        warn_of_fallback(&character);
        Self {
            program: program.clone(),
            hero: Character::new(character.clone()),
            crowd: SmallCrowd::new(&character, 1),
            character,
            recording: None,
            carrier: None,
            coverage: None,
            history: History::default(),
            control: Control::None,
            clock: Clock::default(),
        }
    }

    /// Has test ground carry the character from now on. `traced` is what its engine's traces hit.
    pub fn stand_on(&mut self, terrain: Terrain, traced: &TracedSurface) {
        self.carrier.insert(Carrier::new(terrain, traced)).show(&self.character);
    }

    /// Has traces hit this character's ground, if another driver of the same engine has run since this one did.
    pub fn show_ground(&self) {
        self.carrier.iter().for_each(|carrier| carrier.show(&self.character));
    }

    /// Has a scenario drive the character from now on. One that fails to start changes nothing.
    pub fn drive(&mut self, script: &Path) -> Result<(), Error> {
        let source = read_rhai(script)?;
        self.hero.with(|lent| lent.clone_from(&self.character));
        let scenario =
            Scenario::new(&script.display().to_string(), &source, &[("hero", &self.hero)])?;
        internal::exchange(&self.hero, &mut self.character);
        self.control = Control::Scenario(Box::new(scenario));
        Ok(())
    }

    /// Takes each update's inputs and step from a recording, which starts again after its last.
    pub fn replay(&mut self, file: &Path) -> Result<(), Error> {
        let name = file.display().to_string();
        let bytes = DiskLoader::new().read(file, LONGEST_RECORDING).map_err(unreadable(file))?;
        let recording = Recording::from_bytes(&bytes).map_err(unplayable(&name))?;
        for lost in internal::unmatched(&recording, &self.character) {
            message(format_args!(
                "warning: {name} has `{lost}`, which no longer fits the graph, and is left out"
            ));
        }
        self.control = Control::Replay(recording, name, 0);
        Ok(())
    }

    /// How many updates a replay has, and how many a second it starts at.
    pub fn replay_length(&self) -> Result<Option<(usize, f64)>, Error> {
        let Control::Replay(recording, name, _) = &self.control else { return Ok(None) };
        let step = recording.cue(0, &mut self.character.clone());
        Ok(Some((recording.len(), rate(step.map_err(unplayable(name))?))))
    }

    /// Stops any scenario or replay.
    pub fn release(&mut self) {
        self.control = Control::None;
    }

    pub fn is_driven(&self) -> bool {
        !matches!(self.control, Control::None)
    }

    /// The seconds played so far.
    pub fn time(&self) -> f64 {
        self.clock.time
    }

    /// If the character is a crowd's member, gives that crowd so many members in all.
    pub fn fill_crowd(&mut self, count: usize) {
        self.crowd = SmallCrowd::new(&self.character, count);
    }

    /// The character, and then any other members of its crowd.
    pub fn cast(&mut self) -> impl Iterator<Item = &mut Instance> {
        [&mut self.character].into_iter().chain(self.crowd.iter_mut().flat_map(SmallCrowd::others))
    }

    /// A scenario or a replay that fails drives the character no more.
    pub fn update(&mut self, dt: f32) -> Result<(), Error> {
        self.update_by(dt, |character, step| step(character))
    }

    /// The same, but once the character's inputs are set, `around` is called to take the step.
    pub fn update_by(
        &mut self,
        dt: f32,
        mut around: impl FnMut(&mut Instance, Step),
    ) -> Result<(), Error> {
        let Self { character, hero, recording, carrier, coverage, control, crowd, clock, .. } =
            self;
        let context: &dyn Any = coverage.as_deref().map_or(&(), |coverage| coverage);
        let mut advance = |character: &mut Instance, dt| {
            clock.advance(dt);
            let mut update = |character: &mut Instance| match crowd {
                Some(crowd) => crowd.update(character, dt, context),
                None => character.update_with(dt, context),
            };
            match recording {
                Some(recording) => recording.update_by(character, dt, update),
                None => update(character),
            }
        };
        let mut on_ground = |character: &mut Instance| match carrier {
            Some(carrier) => {
                carrier.update(character, dt, |it| advance(it, dt));
                internal::set_carried(hero, carrier.carried.into());
            }
            None => advance(character, dt),
        };
        let updated = match control {
            Control::None => {
                around(character, &mut on_ground);
                Ok(())
            }
            Control::Scenario(scenario) => {
                internal::exchange(hero, character);
                let updated = scenario.update_by(dt, |it| around(it, &mut on_ground));
                internal::exchange(hero, character);
                updated.map_err(Error::from)
            }
            Control::Replay(recording, name, next) => {
                let frame = std::mem::replace(next, (*next + 1) % recording.len().max(1));
                let cued = recording.cue(frame, character).and_then(|dt| {
                    let mut root = character.root();
                    let follows = carrier.as_ref().is_some_and(|it| it.follows(root));
                    if let Some(carrier) = carrier {
                        root = carrier
                            .move_ground(character, dt, follows && frame > 0)
                            .unwrap_or(root);
                    }
                    around(character, &mut |it| advance(it, dt));
                    // A recorded root stands on its ground already. The carrier moves it only if the recording does
                    // not say where the update left it.
                    let is_placed = recording.cue_late(frame, character)?;
                    if let Some(carrier) = carrier {
                        let follows = !is_placed && (frame == 0 || follows);
                        carrier.carry(character, follows.then_some(root));
                    }
                    Ok(())
                });
                cued.map_err(unplayable(name))
            }
        };
        recording.iter_mut().for_each(|recording| recording.note_late(character));
        warn_of_fallback(character);
        updated.inspect_err(|_| *control = Control::None)
    }

    /// A copy that has been updated by no time, to show the present inputs and code at once.
    pub fn trial(&self) -> Result<Driver, Error> {
        let mut trial = Driver::new(&self.program, self.character.clone());
        trial.crowd.clone_from(&self.crowd);
        // Saved state leaves behind the blend from before a reload.
        trial.character.restore_bytes(&self.character.to_bytes())?;
        trial.update(0.0).map(|()| trial)
    }

    /// Moves it to an edited program, with its assembly as that now says. If this fails, nothing changes.
    pub fn reload(&mut self, program: &Program) -> Result<(), posec::Error> {
        let mut character = self.character.clone();
        character.reload(program).map(|()| self.replace(program, character))
    }

    /// Goes on with another character, which is of `program`.
    pub fn replace(&mut self, program: &Program, character: Instance) {
        warn_of_fallback(&character);
        (self.program, self.character) = (program.clone(), character);
        self.show_ground();
        if !self.crowd.as_ref().is_some_and(|crowd| crowd.is_for(&self.character)) {
            self.fill_crowd(self.crowd.as_ref().map_or(1, SmallCrowd::count));
        }
    }

    /// Adds the present to its history as some frame, in place of any from that frame on. `bytes` are those of the note.
    pub fn remember(&mut self, frame: u64, tool: T, bytes: usize) {
        let bytes = bytes + self.crowd.as_ref().map_or(0, SmallCrowd::memory_bytes);
        self.history.record(
            frame,
            &self.character,
            Note { tool, crowd: self.crowd.clone() },
            bytes,
        );
    }

    /// Goes to a frame of its history, if it has that one. The code stays the present program's.
    pub fn seek(&mut self, frame: u64) -> Result<(), posec::Error> {
        let Some(moment) = self.history.get(frame) else { return Ok(()) };
        let character = moment.resume(&self.program)?;
        self.crowd.clone_from(&moment.note.crowd);
        self.carrier.iter_mut().for_each(|carrier| carrier.adopt(&character));
        self.replace(&self.program.clone(), character);
        Ok(())
    }
}

/// A character's faults. That the interpreter has stood in is not one, as it changes no result.
pub fn faults(character: &Instance) -> impl Iterator<Item = Fault<'_>> {
    character.faults().filter(|fault| !fault.is_fallback())
}

/// The cause is the system's, and so is the same for every graph.
fn warn_of_fallback(character: &Instance) {
    static WARNED: Once = Once::new();
    if let Some(fault) = character.faults().find(Fault::is_fallback) {
        WARNED.call_once(|| message(format_args!("warning: {}", fault.message())));
    }
}

pub fn read_rhai(path: &Path) -> Result<String, Error> {
    internal::read_script(&DiskLoader::new(), path, LONGEST_SCRIPT).map_err(unreadable(path))
}

fn unreadable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::Files(format!("cannot read {}: {cause}", path.display()))
}

fn unplayable(name: &str) -> impl Fn(posec::Error) -> Error {
    move |cause| Error::Files(format!("cannot replay {name}: {cause}"))
}
