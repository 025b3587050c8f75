//! A driver's history, and the copies of it that try something out.

use posec::Instance;
use posec::internal::SceneMoment;
use posec::rhai::Character;

use super::Driver;
use super::crowd::SmallCrowd;
use super::physics::hips;
use super::simulation::Mover;
use crate::error::Error;

/// All of one moment but its hero.
pub struct Note<T> {
    pub tool: T,
    pub scene: SceneMoment,
    movers: Vec<Mover>,
}

impl<T> Driver<T> {
    /// Adds the present to its history as some frame, in place of any from that frame on. `bytes` are those of the note.
    pub fn remember(&mut self, frame: u64, tool: T, bytes: usize) {
        let (scene, movers) = (self.scene().save(), self.simulation.movers.clone());
        let crowds = movers.iter().flat_map(|it| &it.crowd).map(SmallCrowd::memory_bytes);
        let bytes = bytes + scene.memory_bytes() + crowds.sum::<usize>();
        self.history.record(frame, &self.character, Note { tool, scene, movers }, bytes);
    }

    /// Goes to a frame of its history, if it has that one. The code stays the present program's.
    pub fn seek(&mut self, frame: u64) -> Result<(), posec::Error> {
        let Some(moment) = self.history.get(frame) else { return Ok(()) };
        let (character, scene) = (moment.resume(&self.program)?, moment.note.scene.clone());
        self.simulation.movers.clone_from(&moment.note.movers);
        self.character = character;
        self.restore_scene(scene);
        Ok(())
    }

    /// Puts back all but the hero, with the present program's code.
    pub fn restore_scene(&mut self, scene: SceneMoment) {
        self.scene().restore(scene);
        self.replace(&self.program.clone(), self.character.clone());
    }

    /// A copy of the present, which nothing drives.
    pub fn copy(&self) -> Driver {
        let mut copy = Driver::new(&self.program, self.character.clone());
        let mut scene = self.scene().save();
        for (_, handle, instance) in &mut scene.others {
            *handle = Character::new(instance.clone());
        }
        copy.scene().restore(scene);
        copy.simulation.movers.clone_from(&self.simulation.movers);
        copy
    }

    /// A copy that has been updated by no time, to show the present inputs and code at once.
    pub fn trial(&self) -> Result<Driver, Error> {
        let mut trial = self.copy();
        // Saved state leaves behind the blend from before a reload, but also a ragdoll's bodies.
        let settle = |it: &mut Instance| match hips(it) {
            Some(_) => Ok(()),
            None => it.restore_bytes(&it.to_bytes()),
        };
        trial.lend(|it| it.scene().characters().iter().try_for_each(|it| it.with(settle)))?;
        trial.update(0.0).map(|()| trial)
    }
}
