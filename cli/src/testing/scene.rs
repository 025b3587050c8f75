//! A character that a test has loaded, and those that are stepped with it.

use posec::internal;
use posec::rhai::Character;
use posec_assets::Terrain;

use super::actor::Actor;
use super::{Outcome, refusal};
use crate::driver::Driver;
use crate::ground::TracedScenery;

/// The test's script holds the hero, and lends it to the driver for each step.
pub struct TestScene {
    pub driver: Driver,
    /// In the scene's order. Those that it has gained may be missing.
    actors: Vec<Actor>,
    /// Whether it was loaded on test ground.
    is_judged: bool,
}

impl TestScene {
    /// `traced` is what the traces of all the test's characters hit.
    pub fn new(mut driver: Driver, terrain: Option<Terrain>, traced: &TracedScenery) -> Self {
        driver.stand_on(terrain, traced);
        // Another scene may have been stepped since this one was.
        let (traced, scenery) = (traced.clone(), driver.scene().scenery.clone());
        internal::before_evaluate(&driver.hero, move || traced.set(&scenery));
        Self { driver, actors: Vec::new(), is_judged: terrain.is_some() }
    }

    pub fn actors(&mut self) -> &mut [Actor] {
        let added = self.driver.scene().characters().into_iter().skip(self.actors.len());
        self.actors.extend(added.map(|character| Actor::new(character, self.is_judged)));
        &mut self.actors
    }

    pub fn with_driver<T>(&mut self, act: impl FnOnce(&mut Driver) -> T) -> T {
        // The driver's exchange is the same both ways, so this lends the hero to the driver.
        self.driver.lend(act)
    }

    /// Refuses to give up its hero to another scene, if something would be left behind.
    pub fn expect_lone(&self) -> Outcome<()> {
        if self.driver.scene().characters().len() > 1 {
            Err(refusal("this character already shares a scene with another"))
        } else if self.driver.is_driven() {
            Err(refusal("a scenario drives this character, so it cannot join another's scene"))
        } else {
            Ok(())
        }
    }

    /// Takes over the hero of another, with its trace so far.
    pub fn join(&mut self, other: &mut Self, name: Option<&str>) -> Outcome<Character> {
        let (character, trace) = (other.driver.hero.clone(), other.actors()[0].trace.clone());
        self.driver.scene().join(&character, name)?;
        self.actors().last_mut().into_iter().for_each(|actor| actor.trace.clone_from(&trace));
        Ok(character)
    }

    pub fn step(&mut self, dt: f32) -> Outcome<()> {
        // A judge starts from its character's time before the update.
        self.actors();
        self.with_driver(|driver| driver.update(dt)).map_err(refusal)?;
        let ground = self.driver.scenery().ground.unwrap_or_default();
        let updated = 1 + self.driver.others().len();
        self.actors()[..updated].iter_mut().for_each(|actor| actor.observe(&ground));
        Ok(())
    }
}
