//! A program's choosers and `fn`s, as calls in Rhai.

use std::any::TypeId;
use std::sync::{Arc, Mutex, MutexGuard};

use posec_runtime::link::short_name;
use rhai::{Array, Dynamic, Engine};
use rustc_hash::{FxHashMap, FxHashSet};

use super::values::{from_rhai, to_rhai};
use super::{Character, Outcome, lock, refusal, usage};
use crate::{Error, Graph, Instance, TypeKind, Value, internal};

const INVOKE: &str = "invoke";

/// A name, and how many arguments it is given.
type Signature = (String, usize);

/// The functions of some characters' programs, in one engine. A call looks at the program that a
/// character has then, so it follows a reload.
#[derive(Clone, Default)]
pub struct Functions(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    cast: Vec<Character>,
    registered: FxHashSet<Signature>,
    libraries: Vec<Library>,
}

struct Library {
    graph: Graph,
    /// Each one's overloads, once it has been called.
    functions: FxHashMap<Signature, Option<Vec<Graph>>>,
    is_registered: bool,
}

impl Functions {
    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.0)
    }

    /// A plain call goes to the first character that has the function.
    pub fn add(&self, character: &Character) {
        self.state().cast.push(character.clone());
    }

    /// Forgets the characters.
    pub fn clear(&self) {
        self.state().cast.clear();
    }

    /// Whether a character has functions that the engine has not been given.
    pub fn lacks(&self, character: &Character) -> bool {
        !self.state().library(character).is_registered
    }

    /// Each way to call each of them.
    pub(super) fn usages(&self) -> Vec<String> {
        usages(&self.state().cast)
    }

    /// Whether a script declares a function of some name, even one that Rhai cannot call.
    pub(super) fn is_declared(&self, name: &str) -> bool {
        self.state().cast.iter().any(|character| {
            let graph = character.graph();
            internal::checked(&graph).is_ok_and(|(program, sources)| {
                program.functions.iter().any(|it| it.name == name && !sources.in_library(it.span))
            })
        })
    }

    /// Gives the engine the functions that it lacks.
    pub fn register(&self, engine: &mut Engine) {
        let mut state = self.state();
        if state.registered.insert((INVOKE.into(), 3)) {
            let functions = self.clone();
            // A name with its module cannot be written as a call.
            engine.register_fn(INVOKE, move |who: Character, name: &str, mut args: Array| {
                let name = short_name(&who.graph(), name);
                args.insert(0, Dynamic::from(who));
                functions.state().call(name, &args.iter_mut().collect::<Vec<_>>())
            });
        }
        for character in state.cast.clone() {
            let library = state.library(&character);
            if std::mem::replace(&mut library.is_registered, true) {
                continue;
            }
            let plain: Vec<_> = library.functions.keys().cloned().collect();
            let methods: Vec<_> = plain.iter().map(|(name, n)| (name.clone(), n + 1)).collect();
            for (name, count) in plain.into_iter().chain(methods) {
                if !name.contains('.') && state.registered.insert((name.clone(), count)) {
                    let (functions, types) = (self.clone(), vec![TypeId::of::<Dynamic>(); count]);
                    engine.register_raw_fn(name.clone(), types, move |_, args| {
                        functions.state().call(&name, args)
                    });
                }
            }
        }
    }
}

fn usages(cast: &[Character]) -> Vec<String> {
    let mut usages = Vec::new();
    for graph in cast.iter().map(|character| character.graph()) {
        let Ok((program, sources)) = internal::checked(&graph) else { continue };
        let callable = internal::function_names(&graph);
        for function in program.functions.iter().filter(|it| !sources.in_library(it.span)) {
            let params: Vec<_> = function.params.iter().map(|param| &*param.name).collect();
            let counts =
                callable.iter().filter(|it| it.0 == function.name).flat_map(|it| it.1.clone());
            for count in counts.filter(|&count| count <= params.len()) {
                let usage = format!("{}({})", function.name, params[..count].join(", "));
                let is_enough = function.params[count..].iter().all(|it| it.default.is_some());
                if is_enough && !usages.contains(&usage) {
                    usages.push(usage);
                }
            }
        }
    }
    usages
}

impl State {
    fn library(&mut self, character: &Character) -> &mut Library {
        let graph = character.graph();
        if let Some(known) = self.libraries.iter().position(|it| it.graph == graph) {
            return &mut self.libraries[known];
        }
        // What a reload has left behind is let go.
        let running: Vec<_> = self.cast.iter().map(Character::graph).collect();
        self.libraries.retain(|it| it.graph.name() != graph.name() || running.contains(&it.graph));
        let mut functions = FxHashMap::default();
        for (name, counts) in internal::function_names(&graph) {
            functions.extend(counts.map(|count| ((name.clone(), count), None)));
        }
        let is_registered = functions.keys().all(|(name, count)| {
            [*count, count + 1].iter().all(|&it| self.registered.contains(&(name.clone(), it)))
        });
        let last = self.libraries.len();
        self.libraries.push(Library { graph, functions, is_registered });
        &mut self.libraries[last]
    }

    fn call(&mut self, name: &str, args: &[&mut Dynamic]) -> Outcome<Dynamic> {
        let receiver = args.first().and_then(|it| it.read_lock::<Character>()).map(|it| it.clone());
        let args = args[usize::from(receiver.is_some())..].iter().map(|arg| from_rhai(arg));
        let args = args.collect::<Outcome<Vec<_>>>()?;
        let signature = (name.to_owned(), args.len());
        let cast = receiver.map_or_else(|| self.cast.clone(), |it| vec![it]);
        for character in &cast {
            let Some(known) = self.library(character).functions.get_mut(&signature) else {
                continue;
            };
            if known.is_none() {
                let compiled = internal::functions(&character.graph(), name, args.len());
                *known = Some(compiled.map_err(refusal)?);
            }
            let overloads = known.as_deref().unwrap_or_default();
            let called =
                choose(overloads, &args).and_then(|call| character.callees().run(character, &call));
            return called.map_err(|cause| refusal(format!("in `{name}`: {cause}")));
        }
        let (count, plural) = (args.len(), if args.len() == 1 { "" } else { "s" });
        Err(refusal(match usage::how(name, usages(&cast).iter().map(String::as_str)) {
            Some(how) => format!("`{name}` cannot take {count} argument{plural}; {how}"),
            None => format!("this character's program has no function `{name}`"),
        }))
    }
}

/// A new instance, with its inputs set, of the overload that takes
/// the arguments with the fewest ints made floats.
fn choose(overloads: &[Graph], args: &[Value]) -> Result<Instance, Error> {
    let conversions = |graph: &&Graph| {
        let kinds = graph.inputs().map(|input| input.ty.kind());
        kinds
            .zip(args)
            .filter(|pair| matches!(pair, (TypeKind::Float | TypeKind::Angle, Value::Int(_))))
            .count()
    };
    let give = |graph: &Graph| -> Result<Instance, Error> {
        let mut instance = graph.spawn();
        for (input, arg) in graph.inputs().zip(args) {
            instance.set_value(input.name, arg)?;
        }
        Ok(instance)
    };
    let mut overloads: Vec<_> = overloads.iter().collect();
    overloads.sort_by_key(conversions);
    let given = overloads.into_iter().map(give).reduce(|a, b| a.or_else(|it| b.map_err(|_| it)));
    given.unwrap_or_else(|| Err(Error::lookup("Rhai cannot call it".into())))
}

/// What a character's random choosers remember from call to call. They leave its graph's generator alone,
/// so that a replay without the script draws what the graph drew.
#[derive(Debug, Default)]
pub struct Callees {
    /// The graph that they were compiled for.
    owner: Option<Graph>,
    instances: Vec<Instance>,
}

impl Callees {
    fn run(&mut self, character: &Character, call: &Instance) -> Result<Dynamic, Error> {
        let owner = Some(character.graph());
        if self.owner != owner {
            *self = Self { owner, ..Self::default() };
        }
        let graph = call.graph();
        let known = self.instances.iter().position(|it| it.graph() == graph);
        let index = known.unwrap_or_else(|| {
            let (mut instance, earlier) = (call.clone(), self.instances.len());
            instance.seed(character.with(|it| it.checksum()).wrapping_add(earlier as u64));
            self.instances.push(instance);
            earlier
        });
        let instance = &mut self.instances[index];
        instance.copy_inputs(call);
        instance.clear_faults();
        instance.update(0.0);
        if let Some(fault) = instance.faults().next() {
            return Err(Error::lookup(fault.to_string()));
        }
        Ok(instance.output_values().next().map_or(Dynamic::UNIT, |(_, value)| to_rhai(&value)))
    }
}
