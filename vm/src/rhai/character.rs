//! A character in Rhai: its inputs and outputs are properties, and its controls are methods.

use std::sync::{Arc, Mutex, MutexGuard};

use posec_runtime::link::short_name;
use rhai::{Array, Dynamic, Engine, EvalAltResult, INT, Map, Position};

use super::event::Event;
use super::functions::Callees;
use super::host::Host;
use super::values::{from_rhai, number, to_rhai};
use super::vectors::Lanes;
use super::{Outcome, lock, refusal};
use crate::{Error, Field, Graph, Instance, Piece, Transform, TypeKind, Value};

/// An [`Instance`] that a host shares with its scripts. A clone is the same character, and is equal to it. A script
/// holds one of its parts or props as a `Character` too.
#[derive(Clone, Debug)]
pub struct Character {
    shared: Arc<Shared>,
    pub(super) piece: Piece,
}

#[derive(Debug)]
struct Shared {
    instance: Mutex<Instance>,
    callees: Mutex<Callees>,
    host: Mutex<Host>,
}

impl PartialEq for Character {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shared, &other.shared) && self.piece == other.piece
    }
}

impl Character {
    /// Shares an instance. For a script to attach a prop by name, [keep its program](Graph::sibling).
    pub fn new(instance: Instance) -> Self {
        let shared = Shared {
            instance: Mutex::new(instance),
            callees: Mutex::default(),
            host: Mutex::default(),
        };
        Self { shared: Arc::new(shared), piece: Piece::BASE }
    }

    /// Lends the whole instance. It is locked meanwhile, so `act` must not run a script that uses it.
    pub fn with<T>(&self, act: impl FnOnce(&mut Instance) -> T) -> T {
        act(&mut self.lock())
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, Instance> {
        lock(&self.shared.instance)
    }

    pub(super) fn part(&self, piece: Piece) -> Self {
        Self { shared: self.shared.clone(), piece }
    }

    pub(super) fn whole(&self) -> Self {
        self.part(Piece::BASE)
    }

    /// Whether it stands for some piece. A base stands for all.
    pub(super) fn covers(&self, piece: Piece) -> bool {
        [Piece::BASE, piece].contains(&self.piece)
    }

    /// The base's.
    pub(super) fn graph(&self) -> Graph {
        self.with(|whole| whole.graph())
    }

    /// Lends the instance of its own piece.
    pub(super) fn open<T>(
        &self,
        act: impl FnOnce(&Graph, &mut Instance) -> Outcome<T>,
    ) -> Outcome<T> {
        self.with(|whole| {
            let instance = whole.piece_mut(self.piece).ok_or("this piece has been detached")?;
            act(&instance.graph(), instance)
        })
    }

    fn act<T>(&self, act: impl FnOnce(&mut Instance) -> T) -> Outcome<T> {
        self.open(|_, instance| Ok(act(instance)))
    }

    /// Refuses to set what the base sets.
    fn expect_own(&self, is_shared: impl FnOnce(&Instance) -> bool, name: &str) -> Outcome<()> {
        let shared = || refusal(format!("this piece takes {name} from its base; set it there"));
        if self.piece != Piece::BASE && self.with(|it| is_shared(it)) {
            Err(shared())
        } else {
            Ok(())
        }
    }

    fn expect_own_input(&self, name: &str) -> Outcome<()> {
        self.expect_own(|whole| whole.is_shared(self.piece, name), &format!("`{name}`"))
    }

    pub(super) fn callees(&self) -> MutexGuard<'_, Callees> {
        lock(&self.shared.callees)
    }

    pub(super) fn host(&self) -> MutexGuard<'_, Host> {
        lock(&self.shared.host)
    }

    fn seed(self, seed: INT) -> Outcome<()> {
        *self.callees() = Callees::default();
        self.act(|it| it.seed(seed as u64))
    }

    pub(super) fn events(&self) -> Vec<Event> {
        self.with(|whole| {
            let own = whole.events().filter(|event| self.covers(event.piece()));
            own.map(|event| Event::new(&event, whole)).collect()
        })
    }

    /// Those that are open; or else those that the last update opened or closed.
    pub(super) fn windows(&self, are_changes: bool) -> Vec<Event> {
        self.with(|whole| {
            let all: Vec<_> = if are_changes {
                whole.window_changes().collect()
            } else {
                whole.windows().collect()
            };
            all.iter()
                .filter(|it| self.covers(it.piece()))
                .map(|it| Event::of_window(it, whole))
                .collect()
        })
    }

    /// An input, an output, or else a piece.
    fn get(&mut self, name: &str) -> Outcome<Dynamic> {
        self.open(|graph, instance| {
            match find(graph, "input or output", graph.inputs().chain(graph.outputs()), name) {
                Ok(_) => Ok(value(instance, name)),
                Err(unknown) => {
                    let piece = instance.pieces().skip(1).find(|it| it.1 == name).ok_or(unknown)?;
                    Ok(Dynamic::from(self.part(piece.0)))
                }
            }
        })
    }

    fn output(self, name: &str) -> Outcome<Dynamic> {
        self.open(|graph, instance| {
            find(graph, "output", graph.outputs(), name)?;
            instance.output_value(name).map(|it| to_rhai(&it)).map_err(refusal)
        })
    }

    fn set(&mut self, name: &str, to: Dynamic) -> Outcome<()> {
        // After `hero.cape.wind = 3`, Rhai writes the piece back.
        if let Some(piece) = to.read_lock::<Self>()
            && self.get(name)?.try_cast::<Self>().as_ref() == Some(&*piece)
        {
            return Ok(());
        }
        let to = from_rhai(&to)?;
        if let Err(shared) = self.expect_own_input(name) {
            let is_written_back = from_rhai(&self.get(name)?)? == to;
            return if is_written_back { Ok(()) } else { Err(shared) };
        }
        self.open(|graph, instance| {
            let what = match find(graph, "input", graph.inputs(), name) {
                Ok(input) if input.ty.kind() != TypeKind::Trigger => {
                    return instance.set_value(name, &to).map_err(refusal);
                }
                Ok(_) => format!("a trigger; call `fire(\"{name}\")`"),
                Err(unknown) => {
                    find(graph, "output", graph.outputs(), name).map_err(|_| unknown)?;
                    "an output, which only the graph sets".into()
                }
            };
            let cause = format!("`{name}` is {what}");
            // Rhai writes a property back after calling a method on it, and forgives only this error.
            if from_rhai(&value(instance, name))? == to {
                return Err(EvalAltResult::ErrorIndexingType(cause, Position::NONE).into());
            }
            Err(refusal(cause))
        })
    }

    fn fire(self, name: &str, payload: Dynamic) -> Outcome<()> {
        let payload = from_rhai(&payload)?;
        self.expect_own_input(name)?;
        self.open(|graph, instance| {
            let triggers = graph.inputs().filter(|it| it.ty.kind() == TypeKind::Trigger);
            let trigger = find(graph, "trigger", triggers, name)?;
            let payload = match (trigger.ty.payload(), payload) {
                (None, Value::None) => Value::Bool(true),
                (None, _) => return Err(refusal(format!("`{name}` takes no payload"))),
                (_, Value::None) => return Err(refusal(format!("`{name}` takes a payload"))),
                (_, payload) => payload,
            };
            instance.set_value(name, &payload).map_err(refusal)
        })
    }

    fn tune(self, name: &str) -> Outcome<Dynamic> {
        self.open(|graph, _| Ok(to_rhai(&graph.tune(name).map_err(refusal)?.value())))
    }

    fn set_tune(self, name: &str, value: Dynamic) -> Outcome<()> {
        let value = from_rhai(&value)?;
        self.open(|graph, _| graph.tune(name).and_then(|tune| tune.set(value)).map_err(refusal))
    }

    fn states(self) -> Outcome<Map> {
        self.act(|it| it.states().map(|(machine, state)| (machine.into(), state.into())).collect())
    }

    fn state(self, path: &str) -> Outcome<Dynamic> {
        self.open(|graph, _| {
            let known = graph.machines();
            path.split('.').try_for_each(|name| expect(graph, "machine", known.clone(), name))
        })?;
        Ok(self.states()?.remove(path).unwrap_or_default())
    }

    fn set_lod(self, lod: INT) -> Outcome<()> {
        let lod = lod.try_into().map_err(|_| "a level of detail is from 0 to 255")?;
        self.expect_own(|_| true, "its level of detail")?;
        self.act(|it| it.set_lod(lod))
    }

    fn root(self) -> Outcome<Dynamic> {
        let root = self.act(|it| it.root())?;
        Ok(transform(Transform { position: self.host().uncarried(root.position), ..root }))
    }

    fn set_root(self, Lanes(position): Lanes<3>, Lanes(rotation): Lanes<4>) -> Outcome<()> {
        self.expect_own(|_| true, "its root")?;
        let position = self.host().in_world(position);
        self.act(|it| it.set_root(Transform { position, rotation, ..it.root() }))
    }

    fn place(self, Lanes(position): Lanes<3>, yaw: Dynamic) -> Outcome<()> {
        let yaw = number(&yaw).ok_or("`place` takes a position, and a yaw in radians")?;
        self.expect_own(|_| true, "its root")?;
        let position = self.host().in_world(position);
        self.act(|it| it.place(position, yaw))
    }

    fn name(self) -> String {
        if let Some(name) = self.host().name.clone().filter(|_| self.piece == Piece::BASE) {
            return name;
        }
        let own = |it: &mut Instance| Some(it.pieces().find(|it| it.0 == self.piece)?.1.into());
        self.with(own).unwrap_or_else(|| "a detached piece".into())
    }
}

/// Swaps a character's instance with one that a tool keeps.
pub fn exchange(character: &Character, instance: &mut Instance) {
    character.with(|own| std::mem::swap(own, instance));
}

/// The character that a piece is of.
pub fn whole(piece: &Character) -> Character {
    piece.whole()
}

/// The last update's, as a script sees them.
fn events(character: &Character) -> Array {
    character.events().into_iter().map(Dynamic::from).collect()
}

/// The first of some name in the last update, as a script sees it.
pub fn find_event(character: &Character, name: &str) -> Option<Dynamic> {
    let name = short_name(&character.graph(), name);
    character.events().into_iter().find(|event| event.name == name).map(Dynamic::from)
}

/// Fails unless the graph's program has such an event.
pub fn expect_event(graph: &Graph, name: &str) -> Outcome<()> {
    expect(graph, "event", graph.events().map(|event| event.name), short_name(graph, name))
}

fn expect<'a>(
    graph: &Graph,
    what: &str,
    known: impl Iterator<Item = &'a str> + Clone,
    name: &str,
) -> Outcome<()> {
    let found = known.clone().any(|known| known == name).then_some(());
    found.ok_or_else(|| refusal(Error::unknown(graph.name(), what, name, known)))
}

fn find<'a>(
    graph: &Graph,
    what: &str,
    fields: impl Iterator<Item = Field<'a>> + Clone,
    name: &str,
) -> Outcome<Field<'a>> {
    fields.clone().find(|field| field.name == name).ok_or_else(|| {
        refusal(Error::unknown(graph.name(), what, name, fields.map(|field| field.name)))
    })
}

/// An input, or else an output. A trigger reads as whether it has been fired.
fn value(instance: &Instance, name: &str) -> Dynamic {
    let is_trigger =
        instance.graph().input_type(name).is_ok_and(|it| it.kind() == TypeKind::Trigger);
    match instance.input_value(name).or_else(|_| instance.output_value(name)) {
        Ok(value) if is_trigger => to_rhai(&value.fields()[0].1),
        Ok(value) => to_rhai(&value),
        Err(_) => Dynamic::UNIT,
    }
}

pub(super) fn transform(transform: Transform) -> Dynamic {
    to_rhai(&transform.into())
}

pub fn register(engine: &mut Engine) {
    engine
        .register_type_with_name::<Character>("Character")
        .register_indexer_get(Character::get)
        .register_indexer_set(Character::set)
        .register_fn("to_string", Character::name)
        .register_fn("to_debug", Character::name)
        .register_fn("==", |a: Character, b: Character| a == b)
        .register_fn("!=", |a: Character, b: Character| a != b)
        .register_fn("output", Character::output)
        .register_fn("fire", Character::fire)
        .register_fn("fire", |it: Character, name: &str| it.fire(name, Dynamic::UNIT))
        .register_fn("tune", Character::tune)
        .register_fn("tune", Character::set_tune)
        .register_fn("windows", |it: Character| {
            it.windows(false).into_iter().map(Dynamic::from).collect::<Array>()
        })
        .register_fn("window_changes", |it: Character| {
            it.windows(true).into_iter().map(Dynamic::from).collect::<Array>()
        })
        .register_fn("state", Character::state)
        .register_fn("states", Character::states)
        .register_fn("events", |it: Character| events(&it))
        .register_fn("root", Character::root)
        .register_fn("root_motion", |it: Character| it.act(|it| transform(it.root_motion())))
        .register_fn("set_root", Character::set_root)
        .register_fn("set_lod", Character::set_lod)
        .register_fn("place", Character::place)
        .register_fn("seed", Character::seed);
}
