//! The one way that a command plays a character, whether that is a graph, an assembly or a crowd's member. It adds a
//! scenario or a replay, the rest of the scene, test ground, physics, recording and history.

mod carrier;
mod clock;
mod crowd;
mod past;
mod physics;
mod recording;
mod replay;
mod simulation;
#[cfg(test)]
mod tests;

use std::io;
use std::path::Path;
use std::sync::Once;

use posec::internal::{self, History, Scene, Scenery};
use posec::rhai::{Character, Scenario};
use posec::{DiskLoader, Fault, Instance, Program};
use posec_assets::Terrain;

pub use self::carrier::{CONTACT, support};
use self::crowd::SmallCrowd;
use self::past::Note;
pub use self::physics::{RAGDOLL_STATE, ScenePhysics, hips};
pub use self::recording::SceneRecording;
use self::replay::Replay;
use self::simulation::Simulation;
use crate::error::{Error, message};
use crate::ground::TracedScenery;

/// In bytes.
const LONGEST_SCRIPT: u64 = 1 << 20;

/// `T` is what a tool notes beside each frame of its history.
pub struct Driver<T = ()> {
    /// The one whose code the characters run.
    pub program: Program,
    /// The hero, which is the first character of the scene.
    pub character: Instance,
    /// What Rhai and the scene know it as. That holds it only while it is [lent](Self::lend).
    pub hero: Character,
    pub simulation: Simulation,
    /// The frames that [`remember`](Self::remember) was called for.
    pub history: History<Note<T>>,
    control: Control,
}

/// What sets the characters' inputs.
enum Control {
    None,
    Scenario(Box<Scenario>),
    Replay(Replay),
}

/// Updates a scene by the step that its driver was asked for.
pub type Step<'a> = &'a mut dyn FnMut();

impl<T> Driver<T> {
    pub fn new(program: &Program, character: Instance) -> Self {
        let scene = Scene::new(&[("hero", &Character::new(character.clone()))]);
        Self::in_scene(program, character, &scene)
    }

    /// The character takes the place of a scene's hero, and is left alone in it.
    pub fn in_scene(program: &Program, character: Instance, scene: &Scene) -> Self {
        warn_of_fallback(&character);
        scene.clear();
        scene.scenery.open().ground = None;
        scene.set_program(program);
        Self {
            program: program.clone(),
            hero: scene.characters().swap_remove(0),
            simulation: Simulation::new(scene, &character),
            character,
            history: History::default(),
            control: Control::None,
        }
    }

    pub fn scene(&self) -> &Scene {
        &self.simulation.scene
    }

    /// Its ground and its boxes, as they are now.
    pub fn scenery(&self) -> Scenery {
        self.scene().scenery.open().clone()
    }

    /// Each character but the hero, with its name, once it has been updated and so has a pose.
    pub fn others(&self) -> Vec<(String, Character)> {
        self.scene().cast().into_iter().take(self.simulation.movers.len()).skip(1).collect()
    }

    /// Has `traced`, which is what its engine's traces hit, show its scene. Any test ground carries the characters from now on.
    pub fn stand_on(&mut self, terrain: Option<Terrain>, traced: &TracedScenery) {
        self.simulation.traced = traced.clone();
        self.scene().scenery.open().ground = terrain.map(|terrain| terrain.at(0.0));
        self.show_ground();
    }

    /// Has traces hit this scene, if another driver of the same engine has run since this one did.
    pub fn show_ground(&self) {
        self.simulation.show(self.character.time());
    }

    /// Has the scene hold the hero for a while.
    pub fn lend<U>(&mut self, act: impl FnOnce(&mut Self) -> U) -> U {
        internal::exchange(&self.hero, &mut self.character);
        let outcome = act(self);
        internal::exchange(&self.hero, &mut self.character);
        outcome
    }

    /// Has a scenario drive the scene from now on. One that fails to start changes nothing.
    pub fn drive(&mut self, script: &Path) -> Result<(), Error> {
        let (source, before) = (read_rhai(script)?, self.scene().save());
        self.hero.with(|lent| lent.clone_from(&self.character));
        self.show_ground();
        let scenario = internal::scenario_in(self.scene(), &script.display().to_string(), &source)
            .inspect_err(|_| self.scene().restore(before))?;
        internal::exchange(&self.hero, &mut self.character);
        self.control = Control::Scenario(Box::new(scenario));
        Ok(())
    }

    /// The same, but without the characters and the boxes that were added before.
    pub fn drive_afresh(&mut self, script: &Path) -> Result<(), Error> {
        let before = self.scene().save();
        self.scene().clear();
        self.drive(script).inspect_err(|_| self.scene().restore(before))?;
        self.simulation.movers.truncate(1);
        Ok(())
    }

    /// Takes each update's inputs and step from a recording. A scene is played on its recorded ground, unless it has another.
    pub fn replay(&mut self, file: &Path) -> Result<(), Error> {
        let replay = Replay::open(file, &self.program, &self.character)?;
        if self.scenery().ground.is_none() {
            self.stand_on(replay.terrain(), &self.simulation.traced.clone());
        }
        self.control = Control::Replay(replay);
        Ok(())
    }

    /// How many updates a replay has, and how many a second it starts at.
    pub fn replay_length(&self) -> Result<Option<(usize, f64)>, Error> {
        let Control::Replay(replay) = &self.control else { return Ok(None) };
        replay.length(&self.character).map(Some)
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
        self.simulation.clock.time
    }

    /// If the hero is a crowd's member, gives that crowd so many members in all.
    pub fn fill_crowd(&mut self, count: usize) {
        self.simulation.movers[0].crowd = SmallCrowd::new(&self.character, count);
    }

    /// The hero, and then any other members of its crowd.
    pub fn cast(&mut self) -> impl Iterator<Item = &mut Instance> {
        let crowd = self.simulation.movers[0].crowd.iter_mut();
        [&mut self.character].into_iter().chain(crowd.flat_map(SmallCrowd::others))
    }

    /// A scenario or a replay that fails drives the scene no more.
    pub fn update(&mut self, dt: f32) -> Result<(), Error> {
        self.update_by(dt, |_, step| step())
    }

    /// The same, but once the inputs are set, `around` is called to take the step. The scene then holds the hero.
    pub fn update_by(
        &mut self,
        dt: f32,
        mut around: impl FnMut(&Scene, Step),
    ) -> Result<(), Error> {
        let updated = self.lend(|Self { program, simulation, control, .. }| {
            let (scene, mut advanced) = (simulation.scene.clone(), Ok(()));
            let mut advance =
                |dt, replay| around(&scene, &mut || advanced = simulation.advance(dt, replay));
            let updated = match control {
                Control::None => {
                    advance(dt, None);
                    advanced.map_err(Error::from)
                }
                Control::Scenario(scenario) => {
                    let updated = internal::update_scene(scenario, dt, || advance(dt, None));
                    updated.and(advanced).map_err(Error::from)
                }
                Control::Replay(replay) => {
                    advance(replay.cue(&scene, program)?, Some(replay));
                    advanced.map_err(|cause| replay.failure(cause))
                }
            };
            simulation.recording.iter_mut().for_each(|recording| recording.note_late(&scene));
            updated
        });
        warn_of_fallback(&self.character);
        updated.inspect_err(|_| self.release())
    }

    /// Moves it to an edited program, with its assembly as that now says. If this fails, nothing changes.
    pub fn reload(&mut self, program: &Program) -> Result<(), posec::Error> {
        let mut character = self.character.clone();
        character.reload(program).map(|()| self.replace(program, character))
    }

    /// Goes on with another hero, which is of `program`. Any other character that cannot follow keeps the code that it has.
    pub fn replace(&mut self, program: &Program, character: Instance) {
        warn_of_fallback(&character);
        (self.program, self.character) = (program.clone(), character);
        self.scene().set_program(program);
        self.show_ground();
        for (name, other) in self.scene().cast().into_iter().skip(1) {
            let is_stale = other.with(|it| !program.graphs().contains(&it.graph()));
            if is_stale && let Err(cause) = other.with(|it| it.reload(program)) {
                message(format_args!("warning: `{name}` plays on as it was: {cause}"));
            }
        }
        self.lend(|driver| driver.simulation.fit_crowds());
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
