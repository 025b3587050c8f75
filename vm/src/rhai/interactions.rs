//! The interactions that a scene keeps going, and the call that starts one.

use glam::Quat;
use rhai::Dynamic;
use serde::{Deserialize, Serialize};

use super::scene::Scene;
use super::staging::Scenes;
use super::vectors::Lanes;
use super::{Character, Outcome, refusal};
use crate::{Error, Interaction, Partner, Transform};

const USAGE: &str = "a cast is an array in the order of the roles, or a map from each role's name";
const PLACE: &str = "a place is a `vec3`, or a map such as `#{ position: vec3(0, 0, 2), rotation: euler(0, 0, 0) }`";

/// An interaction that has been started. It goes by names and indices, so it lasts through a reload or in a recording.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Running {
    name: String,
    cast: Vec<Player>,
}

/// Who or what has one role.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Player {
    /// By its index in the scene.
    Character(usize),
    /// A position and a rotation in the world.
    Place([f32; 3], [f32; 4]),
}

impl Running {
    /// Changes the position and the rotation of each of its places.
    pub fn move_places(&mut self, mut change: impl FnMut(&mut [f32; 3], &mut [f32; 4])) {
        for player in &mut self.cast {
            if let Player::Place(position, rotation) = player {
                change(position, rotation);
            }
        }
    }

    fn characters(&self) -> impl Iterator<Item = usize> {
        self.cast
            .iter()
            .filter_map(|it| if let Player::Character(at) = it { Some(*at) } else { None })
    }

    /// Lends its cast. `None` if a reload has taken the interaction away, or if the scene lacks a character for each role.
    pub(super) fn with<T>(
        &self,
        scene: &Scene,
        act: impl FnOnce(&Interaction, &mut [Partner]) -> T,
    ) -> Option<T> {
        let first = scene.get(self.characters().next()?)?;
        let interaction = first.graph().interaction(&self.name).ok()?;
        let characters = scene.characters();
        let mut unused: Vec<_> = characters.iter().map(Some).collect();
        let mut locks = Vec::new();
        for index in self.characters() {
            locks.push(unused.get_mut(index)?.take()?.lock());
        }
        let mut instances = locks.iter_mut();
        let partner = |player: &Player| match *player {
            Player::Character(_) => Some(Partner::Character(instances.next()?)),
            Player::Place(position, rotation) => {
                Some(Partner::Place(Transform { position, rotation, ..Transform::IDENTITY }))
            }
        };
        let mut cast: Vec<_> = self.cast.iter().map(partner).collect::<Option<_>>()?;
        Some(act(&interaction, &mut cast))
    }
}

/// Starts an interaction in the scene of its characters.
pub(super) fn interact(scenes: &Scenes, name: &str, cast: Dynamic) -> Outcome<()> {
    let given: Vec<Dynamic> = match (cast.as_array_ref(), cast.as_map_ref()) {
        (Ok(array), _) => array.clone(),
        (_, Ok(map)) => map.values().cloned().collect(),
        _ => return Err(refusal(USAGE)),
    };
    let first = given.iter().find_map(character).ok_or("a cast needs at least one character")?;
    let (scene, interaction) = (scenes.find(Some(&first))?, first.graph().interaction(name));
    let interaction = interaction.map_err(refusal)?;
    let given = match cast.as_map_ref() {
        Ok(map) => by_role(name, &interaction, &map)?,
        Err(_) => given,
    };
    let mut running = Running { name: name.into(), cast: Vec::new() };
    for value in &given {
        let player = match character(value) {
            Some(character) => Player::Character(index(&scene, &character)?),
            None => place(value, &first)?,
        };
        if matches!(player, Player::Character(_)) && running.cast.contains(&player) {
            return Err(refusal("one character cannot have two roles"));
        }
        running.cast.push(player);
    }
    running.with(&scene, Interaction::start).ok_or(USAGE)?.map_err(refusal)?;

    // A character that starts afresh leaves its old partners, who could not tell that from their clocks.
    let is_cast = |index| running.characters().any(|it| it == index);
    let is_replaced = |old: &Running| old.name == running.name && old.characters().any(is_cast);
    let (replaced, mut kept): (Vec<_>, Vec<_>) =
        scene.interactions().into_iter().partition(is_replaced);
    let left = replaced.iter().flat_map(Running::characters).filter(|&index| !is_cast(index));
    for character in left.filter_map(|index| scene.get(index)) {
        character.with(|it| it.stop(interaction.montage()));
    }
    kept.push(running);
    scene.set_interactions(kept);
    Ok(())
}

fn character(value: &Dynamic) -> Option<Character> {
    value.read_lock::<Character>().map(|it| it.clone())
}

fn index(scene: &Scene, character: &Character) -> Outcome<usize> {
    if *character != character.whole() {
        return Err(refusal("a role takes a whole character, and not a part or a prop"));
    }
    let apart =
        "these characters are not in one scene; in a test, `hero.add_character(other)` joins them";
    Ok(scene.index(character).ok_or(apart)?)
}

fn by_role(name: &str, interaction: &Interaction, cast: &rhai::Map) -> Outcome<Vec<Dynamic>> {
    let roles: Vec<&str> = interaction.roles().collect();
    if let Some(unknown) = cast.keys().find(|key| !roles.contains(&key.as_str())) {
        return Err(refusal(Error::unknown(name, "role", unknown, roles.iter().copied())));
    }
    let missing = |role| refusal(format!("the cast of `{name}` has no `{role}`"));
    roles.iter().map(|&role| cast.get(role).cloned().ok_or_else(|| missing(role))).collect()
}

/// Its position counts as the root's of a character `beside` it does.
fn place(value: &Dynamic, beside: &Character) -> Outcome<Player> {
    fn lanes<const N: usize>(value: &Dynamic) -> Outcome<[f32; N]> {
        Ok(value.read_lock::<Lanes<N>>().ok_or(PLACE)?.0)
    }
    let Transform { mut position, mut rotation, .. } = Transform::IDENTITY;
    match value.as_map_ref() {
        Ok(fields) => {
            for (field, value) in fields.iter() {
                match field.as_str() {
                    "position" => position = lanes(value)?,
                    "rotation" => rotation = lanes(value)?,
                    "scale" => _ = lanes::<3>(value)?,
                    _ => return Err(refusal(PLACE)),
                }
            }
        }
        Err(_) => position = lanes(value)?,
    }
    // A rotation of zero becomes NaN, which the interaction refuses.
    Ok(Player::Place(
        beside.host().in_world(position),
        Quat::from_array(rotation).normalize().into(),
    ))
}
