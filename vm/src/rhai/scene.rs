//! Characters that are updated together, and the scenery that they share.

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard};

use super::interactions::Running;
use super::scenery::{Scenery, SharedScenery};
use super::{Character, Outcome, lock, refusal};
use crate::{Error, Instance, Interaction, Program};

pub const MOST_CHARACTERS: usize = 64;

/// A clone is the same scene, and is equal to it. A character keeps its index, and the first is the *hero*.
#[derive(Clone, Debug)]
pub struct Scene {
    contents: Arc<Mutex<Contents>>,
    pub scenery: SharedScenery,
}

#[derive(Clone, Debug, Default)]
struct Contents {
    cast: Vec<(String, Character)>,
    interactions: Vec<Running>,
    /// Without it, only graphs can be added, and no assemblies.
    program: Option<Program>,
    seed: u64,
}

/// A scene as it once was, but for its hero.
#[derive(Clone)]
pub struct SceneMoment {
    pub others: Vec<(String, Character, Instance)>,
    pub scenery: Scenery,
    interactions: Vec<Running>,
}

impl PartialEq for Scene {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.contents, &other.contents)
    }
}

impl Scene {
    pub fn new(characters: &[(&str, &Character)]) -> Self {
        let cast = characters.iter().map(|&(name, it)| (name.into(), it.clone())).collect();
        let contents = Arc::new(Mutex::new(Contents { cast, ..Contents::default() }));
        Self { contents, scenery: SharedScenery::default() }
    }

    fn open(&self) -> MutexGuard<'_, Contents> {
        lock(&self.contents)
    }

    /// Says where characters that are added by name come from.
    pub fn set_program(&self, program: &Program) {
        self.open().program = Some(program.clone());
    }

    /// Each character that is added by name is seeded with this, plus its index.
    pub fn set_seed(&self, seed: u64) {
        self.open().seed = seed;
    }

    pub fn cast(&self) -> Vec<(String, Character)> {
        self.open().cast.clone()
    }

    pub fn characters(&self) -> Vec<Character> {
        self.open().cast.iter().map(|it| it.1.clone()).collect()
    }

    pub fn get(&self, index: usize) -> Option<Character> {
        self.open().cast.get(index).map(|it| it.1.clone())
    }

    /// That of a character, or of the one that a piece is of.
    pub fn index(&self, character: &Character) -> Option<usize> {
        self.open().cast.iter().position(|it| it.1.whole() == character.whole())
    }

    /// Adds the graph or the assembly of some name.
    pub fn spawn(&self, graph: &str, name: Option<&str>) -> Outcome<Character> {
        let Contents { cast, program, seed, .. } = self.open().clone();
        let hero = &cast.first().ok_or("this scenario has no character whose program has it")?.1;
        let spawned = match program {
            Some(program) => spawn(&program, graph),
            None => hero.graph().sibling(graph).map(|graph| graph.spawn()),
        };
        let mut instance = spawned.map_err(refusal)?;
        instance.seed(seed.wrapping_add(cast.len() as u64));
        instance.set_lod(hero.with(|it| it.lod()));
        let character = Character::new(instance);
        self.join(&character, name).map(|()| character)
    }

    /// Adds a character that is in no other scene. Without a name, it has its graph's, with a number if that is taken.
    pub fn join(&self, character: &Character, name: Option<&str>) -> Outcome<()> {
        let own = character.with(|it| it.name().to_owned());
        let cast = &mut self.open().cast;
        if cast.len() >= MOST_CHARACTERS {
            return Err(refusal("the scene passed the limit of 64 characters"));
        }
        let is_free = |name: &str| cast.iter().all(|it| it.0 != name);
        let is_word =
            |name: &str| name.chars().all(|it| it.is_alphanumeric() || "_#.".contains(it));
        let name = match name {
            Some(name) if name.is_empty() || name.len() > 256 || !is_word(name) => {
                return Err(refusal("a character's name is up to 256 letters, digits and `_`"));
            }
            Some(name) if !is_free(name) => {
                return Err(refusal(format!("the scene already has a character named `{name}`")));
            }
            Some(name) => name.into(),
            None => {
                let numbered = (2..).map(|nth| format!("{own}#{nth}"));
                [own.clone()].into_iter().chain(numbered).find(|it| is_free(it)).unwrap_or_default()
            }
        };
        let beside = cast.first().map(|hero| hero.1.host().clone());
        *character.host() = beside.unwrap_or_default().named(&name);
        cast.push((name, character.clone()));
        Ok(())
    }

    /// Lends every character's instance at once, in order.
    pub fn with_all<T>(&self, act: impl FnOnce(&mut [&mut Instance]) -> T) -> T {
        let characters = self.characters();
        let mut locks: Vec<_> = characters.iter().map(Character::lock).collect();
        act(&mut Vec::from_iter(locks.iter_mut().map(|it| &mut **it)))
    }

    pub fn interactions(&self) -> Vec<Running> {
        self.open().interactions.clone()
    }

    pub fn set_interactions(&self, interactions: Vec<Running>) {
        self.open().interactions = interactions;
    }

    /// Before the characters' updates, [aligns](Interaction::align) each interaction, and forgets those that are over.
    pub fn align(&self) {
        let mut interactions = self.interactions();
        interactions.retain(|it| it.with(self, Interaction::align) == Some(true));
        self.set_interactions(interactions);
    }

    /// Aligns it, and has `update` update each character.
    pub(super) fn update_by(&self, mut update: impl FnMut(&mut Instance)) {
        self.align();
        self.characters().iter().for_each(|it| it.with(&mut update));
    }

    /// After their updates and any physics, [holds the contacts](Interaction::hold_contacts) of each interaction.
    pub fn hold_contacts(&self, context: &dyn Any) {
        for running in self.interactions() {
            running.with(self, |interaction, cast| interaction.hold_contacts(cast, context));
        }
    }

    /// Takes away the boxes, the interactions, and every character but the hero.
    pub fn clear(&self) {
        self.set_interactions(Vec::new());
        self.open().cast.truncate(1);
        self.scenery.open().blocks = Arc::default();
    }

    pub fn save(&self) -> SceneMoment {
        let copy = |(name, character): (String, Character)| {
            let instance = character.with(|it| it.clone());
            (name, character, instance)
        };
        let others = self.cast().into_iter().skip(1).map(copy).collect();
        SceneMoment {
            others,
            scenery: self.scenery.open().clone(),
            interactions: self.interactions(),
        }
    }

    pub fn restore(&self, SceneMoment { others, scenery, interactions }: SceneMoment) {
        self.clear();
        for (name, character, instance) in others {
            character.with(|it| *it = instance);
            self.open().cast.push((name, character));
        }
        *self.scenery.open() = scenery;
        self.set_interactions(interactions);
    }
}

impl SceneMoment {
    pub fn memory_bytes(&self) -> usize {
        self.others.iter().map(|it| it.2.memory_bytes()).sum()
    }

    /// Whether the hero is all that it has.
    pub fn is_bare(&self) -> bool {
        self.others.is_empty() && self.scenery.blocks.is_empty() && self.interactions.is_empty()
    }

    /// Whether another has the same boxes and interactions, and its characters the same logic.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let checksums = |it: &Self| Vec::from_iter(it.others.iter().map(|it| it.2.checksum()));
        self.scenery.blocks == other.scenery.blocks
            && self.interactions == other.interactions
            && checksums(self) == checksums(other)
    }
}

/// The character of some name. For a crowd, it is an instance that a driver makes a member.
pub fn spawn(program: &Program, name: &str) -> Result<Instance, Error> {
    program.graph(name).map(|graph| graph.spawn()).or_else(|_| program.spawn(name))
}
