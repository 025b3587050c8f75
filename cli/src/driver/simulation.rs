//! One update of a whole scene, once its inputs are set: the ground moves, interactions are aligned, each character is updated and
//! carried, physics is stepped, and contacts are held.

use std::any::Any;
use std::rc::Rc;

use posec::Instance;
use posec::internal::{self, Coverage, Scene};
use posec::rhai::Character;

use super::carrier::{Carrier, ride_floor};
use super::clock::Clock;
use super::crowd::SmallCrowd;
use super::physics::ScenePhysics;
use super::recording::SceneRecording;
use super::replay::Replay;
use crate::ground::TracedScenery;

pub struct Simulation {
    pub scene: Scene,
    pub traced: TracedScenery,
    /// It is given each update.
    pub recording: Option<SceneRecording>,
    /// It is told what machines do, if their graph is observed.
    pub coverage: Option<Rc<Coverage>>,
    /// Whether nothing will be evaluated, so that there are no physics and no contacts.
    pub is_server: bool,
    /// It is made when a character first has a ragdoll.
    pub physics: Option<Box<ScenePhysics>>,
    /// One for the hero, and one for each other character that has been updated.
    pub(super) movers: Vec<Mover>,
    pub(super) clock: Clock,
}

/// What updates a character, and what carries it.
#[derive(Clone)]
pub(super) struct Mover {
    pub carrier: Carrier,
    pub crowd: Option<SmallCrowd>,
}

impl Simulation {
    pub(super) fn new(scene: &Scene, hero: &Instance) -> Self {
        let (traced, recording, coverage, is_server, physics, clock) = Default::default();
        let movers = vec![Mover { carrier: Carrier::default(), crowd: SmallCrowd::new(hero, 1) }];
        Self {
            scene: scene.clone(),
            traced,
            recording,
            coverage,
            is_server,
            physics,
            movers,
            clock,
        }
    }

    /// Has traces hit this scene, with its ground as it is at the hero's time.
    pub(super) fn show(&self, time: f64) {
        let ground = &mut self.scene.scenery.open().ground;
        *ground = ground.map(|ground| ground.terrain.at(time));
        self.traced.set(&self.scene.scenery);
    }

    /// After a reload, gives each member of a crowd one that can direct it. The scene must hold the hero.
    pub(super) fn fit_crowds(&mut self) {
        for (character, Mover { crowd, .. }) in self.scene.characters().iter().zip(&mut self.movers)
        {
            character.with(|instance| {
                if !crowd.as_ref().is_some_and(|crowd| crowd.is_for(instance)) {
                    *crowd = SmallCrowd::new(instance, crowd.as_ref().map_or(1, SmallCrowd::count));
                }
            });
        }
    }

    /// The scene must hold the hero. A `replay` has just been cued.
    pub(super) fn advance(&mut self, dt: f32, replay: Option<&Replay>) -> Result<(), posec::Error> {
        let cast = self.scene.characters();
        self.clock.advance(dt);
        // A replay that starts again has cleared the scene.
        self.movers.truncate(if replay.is_some_and(|it| it.is_first(0)) { 1 } else { cast.len() });
        for character in cast.iter().skip(self.movers.len()) {
            let crowd = character.with(|it| SmallCrowd::new(it, 1));
            self.movers.push(Mover { carrier: self.movers[0].carrier.beside(), crowd });
        }
        self.move_ground(&cast, dt, replay);
        // A recording has all that aligning did.
        if replay.is_none() {
            self.scene.align();
        }
        self.recording.iter_mut().for_each(|recording| recording.note_scene(&self.scene));
        let scenery = self.scene.scenery.open().clone();
        let context: &dyn Any = self.coverage.as_deref().map_or(&(), |coverage| coverage);
        for (index, (character, mover)) in cast.iter().zip(&mut self.movers).enumerate() {
            let Mover { carrier, crowd } = mover;
            let mut update = |instance: &mut Instance| match crowd {
                Some(crowd) => crowd.update(instance, dt, context),
                None => instance.update_with(dt, context),
            };
            character.with(|instance| {
                match &mut self.recording {
                    Some(recording) => recording.track(index).update_by(instance, dt, update),
                    None => update(instance),
                }
                // A recording may say where the update left the root.
                match replay.map_or(Ok(false), |replay| replay.cue_late(index, instance))? {
                    true => carrier.adopt(instance),
                    false => carrier.carry(instance, &scenery, dt),
                }
                Ok::<_, posec::Error>(())
            })?;
        }
        if self.is_server {
            return Ok(());
        }
        self.scene.with_all(|all| {
            if all.iter().any(|it| it.ragdoll().is_some()) {
                self.physics.get_or_insert_default().step(
                    all,
                    &scenery,
                    (dt, replay.is_some()),
                    context,
                );
            }
        });
        self.scene.hold_contacts(context);
        Ok(())
    }

    /// Moves it on to the end of an update that is about to run, with all that stands on it. It goes by the hero's time, so it is
    /// rewound with the hero.
    fn move_ground(&mut self, cast: &[Character], dt: f32, replay: Option<&Replay>) {
        let time = cast[0].with(|hero| hero.time());
        self.show(time + f64::from(dt));
        let Some(after) = self.scene.scenery.open().ground else { return };
        let ground = [after.terrain.at(time), after];
        if replay.is_none() && ground[0] != after {
            let mut interactions = self.scene.interactions();
            for running in &mut interactions {
                running.move_places(|position, rotation| ride_floor(ground, position, rotation));
            }
            self.scene.set_interactions(interactions);
        }
        for (index, (character, Mover { carrier, .. })) in
            cast.iter().zip(&mut self.movers).enumerate()
        {
            character.with(|instance| match replay {
                Some(replay) => carrier.prepare_replay(instance, ground, replay.is_first(index)),
                None => carrier.prepare(instance, ground),
            });
            internal::set_carried(character, carrier.carried.into());
        }
    }
}
