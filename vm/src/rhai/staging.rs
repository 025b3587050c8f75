//! The calls with which a script adds to a scene.

use std::sync::{Arc, Mutex, MutexGuard};

use posec_assets::{Block, BlockError};
use rhai::{Dynamic, Engine};

use super::interactions::interact;
use super::scene::Scene;
use super::scenery::Scenery;
use super::values::number;
use super::vectors::Lanes;
use super::{Character, Outcome, lock, refusal};

/// The scenes that a script can reach. A scenario has one, and a test has one for each character that it loads.
#[derive(Clone)]
pub struct Scenes(Arc<Mutex<State>>);

struct State {
    scenes: Vec<Scene>,
    /// If more scenes may come, the script's boxes, which are in every one.
    scenery: Option<Scenery>,
}

/// A position and a yaw.
type Stand = (Lanes<3>, Dynamic);

impl Default for Scenes {
    fn default() -> Self {
        Self(Arc::new(Mutex::new(State { scenes: Vec::new(), scenery: Some(Scenery::default()) })))
    }
}

impl Scenes {
    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.0)
    }

    pub fn of(scene: &Scene) -> Self {
        Self(Arc::new(Mutex::new(State { scenes: vec![scene.clone()], scenery: None })))
    }

    /// Adds a scene, and gives it the boxes so far.
    pub fn add(&self, scene: &Scene) -> Outcome<()> {
        let mut state = self.state();
        state.scenes.push(scene.clone());
        let mut blocks = state.scenery.iter().flat_map(|scenery| &*scenery.blocks);
        blocks.try_for_each(|&block| scene.scenery.open().add(block))
    }

    pub fn remove(&self, scene: &Scene) {
        self.state().scenes.retain(|it| it != scene);
    }

    pub fn clear(&self) {
        *self.state() = State { scenes: Vec::new(), scenery: Some(Scenery::default()) };
    }

    /// The one that has some character; or without one, the last.
    pub(super) fn find(&self, character: Option<&Character>) -> Outcome<Scene> {
        let scenes = &self.state().scenes;
        let found = match character {
            Some(character) => (scenes.iter().find(|scene| scene.index(character).is_some()))
                .ok_or("this character is not in the scene"),
            None => scenes.last().ok_or("there is no scene to add to; `load` a character first"),
        };
        Ok(found?.clone())
    }

    fn add_block(&self, block: Result<Block, BlockError>) -> Outcome<()> {
        let (block, mut state) = (block.map_err(refusal)?, self.state());
        state.scenes.iter().try_for_each(|scene| scene.scenery.open().add(block))?;
        state.scenery.as_mut().map_or(Ok(()), |scenery| scenery.add(block))
    }

    fn add_character(
        &self,
        beside: Option<&Character>,
        graph: &str,
        stand: Option<Stand>,
        name: Option<&str>,
    ) -> Outcome<Character> {
        let (Lanes(position), yaw) = stand.unwrap_or((Lanes([0.0; 3]), Dynamic::from_int(0)));
        let yaw = number(&yaw).filter(|yaw| position.iter().chain([yaw]).all(|it| it.is_finite()));
        let yaw =
            yaw.ok_or("a character's position, and its yaw in radians, must be finite numbers")?;
        let character = self.find(beside)?.spawn(graph, name)?;
        let position = character.host().in_world(position);
        character.with(|it| it.place(position, yaw));
        Ok(character)
    }

    pub fn register(&self, engine: &mut Engine) {
        macro_rules! define {
            ($name:literal, |$scenes:ident, $($param:ident: $ty:ty),*| $body:expr) => {{
                let $scenes = self.clone();
                engine.register_fn($name, move |$($param: $ty),*| -> Outcome<_> { $body });
            }};
        }
        // Each is a plain call, and a method that says whose scene.
        macro_rules! add_character {
            ([$($param:ident: $ty:ty),*] => $stand:expr, $name:expr) => {
                define!("add_character", |it, graph: &str $(, $param: $ty)*| {
                    it.add_character(None, graph, $stand, $name)
                });
                define!("add_character", |it, beside: Character, graph: &str $(, $param: $ty)*| {
                    it.add_character(Some(&beside), graph, $stand, $name)
                });
            };
        }
        add_character!([] => None, None);
        add_character!([name: &str] => None, Some(name));
        add_character!([at: Lanes<3>, yaw: Dynamic] => Some((at, yaw)), None);
        add_character!([at: Lanes<3>, yaw: Dynamic, name: &str] => Some((at, yaw)), Some(name));
        define!("interact", |it, name: &str, cast: Dynamic| interact(&it, name, cast));
        define!("add_box", |it, centre: Lanes<3>, size: Lanes<3>| {
            it.add_block(Block::new(centre.0.into(), size.0.into(), 0.0))
        });
        define!("add_box", |it, centre: Lanes<3>, size: Lanes<3>, yaw: Dynamic| {
            it.add_block(Block::new(centre.0.into(), size.0.into(), measure(&yaw)))
        });
        define!("add_ledge", |it,
                              foot: Lanes<3>,
                              yaw: Dynamic,
                              height: Dynamic,
                              depth: Dynamic| {
            let [yaw, height, depth] = [&yaw, &height, &depth].map(measure);
            it.add_block(Block::ledge(foot.0.into(), yaw, height, depth))
        });
    }
}

/// Anything but a number is NaN, which a box refuses.
fn measure(value: &Dynamic) -> f32 {
    number(value).unwrap_or(f32::NAN)
}
