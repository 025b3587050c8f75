//! A Rhai script that drives characters through their updates.

use std::fmt;

use rhai::{AST, CallFnOptions, Dynamic, Engine, FLOAT, FuncArgs, Scope};

use super::budget::Budget;
use super::functions::Functions;
use super::sandbox;
use super::timers::{Action, Timers};
use super::values::float;
use super::{Character, Outcome};
use crate::{Error, Instance};

const HOOKS: [(&str, &[&str]); 2] =
    [("update", &["hero", "time", "dt"]), ("on_event", &["hero", "event"])];

/// A sandboxed script, with the characters that it drives. Its `print` goes to standard error.
pub struct Scenario {
    file: String,
    source: String,
    engine: Engine,
    ast: AST,
    scope: Scope<'static>,
    characters: Vec<Character>,
    functions: Functions,
    timers: Timers,
    budget: Budget,
}

impl Scenario {
    /// Compiles a script and runs its top level, with each character as a variable. `file` is the
    /// script's name in messages.
    ///
    /// # Errors
    /// If it does not compile, or fails.
    pub fn new(file: &str, source: &str, characters: &[(&str, &Character)]) -> Result<Self, Error> {
        let mut scenario = Self::empty(file, characters);
        scenario.run(source).map(|_| scenario)
    }

    pub(super) fn empty(file: &str, characters: &[(&str, &Character)]) -> Self {
        let ((mut engine, budget), timers) = (sandbox::engine(), Timers::default());
        timers.register(&mut engine);
        let (mut scope, functions) = (Scope::new(), Functions::default());
        for &(name, character) in characters {
            scope.push(name, character.clone());
            functions.add(character);
        }
        let characters = characters.iter().map(|named| named.1.clone()).collect();
        let (file, source, ast) = (file.into(), String::new(), AST::empty());
        Self { file, source, engine, ast, scope, characters, functions, timers, budget }
    }

    /// Adds some source's functions to those so far, and runs its top level.
    pub(super) fn run(&mut self, source: &str) -> Result<Dynamic, Error> {
        let (file, ast) = (&self.file, sandbox::compile(&self.engine, &self.file, source)?);
        for (hook, params) in HOOKS {
            let named = || ast.iter_functions().filter(|function| function.name == hook);
            if named().count() > 0 && named().all(|it| it.params.len() != params.len()) {
                let params = params.join(", ");
                return Err(Error::lookup(format!("{file}: `{hook}` must take `({params})`")));
            }
        }
        self.source = source.into();
        self.ast.clear_statements().combine(ast);
        self.budget.renew();
        self.functions.register(&mut self.engine);
        let value = self.engine.eval_ast_with_scope(&mut self.scope, &self.ast);
        value.map_err(|error| sandbox::explain(file, *error))
    }

    /// A value as the script's `print` would show it.
    pub(super) fn show(&self, value: Dynamic) -> Result<String, Error> {
        let text = self.engine.eval_with_scope(Scope::new().push("it", value), "`${it}`");
        text.map_err(|error| sandbox::explain(&self.file, *error))
    }

    /// Runs the timers that are due, calls the script's `update` for each character, updates them
    /// all by `dt` seconds, and hands the script their events.
    ///
    /// # Errors
    /// If the script fails or passes a limit. The rest of this update is then left undone.
    pub fn update(&mut self, dt: f32) -> Result<(), Error> {
        self.update_by(dt, |instance| instance.update(dt))
    }

    /// As [`update`](Self::update), but `update` is called to update each instance, so that it can give
    /// externs their context, or record.
    ///
    /// # Errors
    /// As for [`update`](Self::update).
    pub fn update_by(&mut self, dt: f32, update: impl FnMut(&mut Instance)) -> Result<(), Error> {
        self.budget.renew();
        self.functions.register(&mut self.engine);
        self.step(dt, update).map_err(|error| sandbox::explain(&self.file, *error))
    }

    fn step(&mut self, dt: f32, mut update: impl FnMut(&mut Instance)) -> Outcome<()> {
        let characters = self.characters.clone();
        let (time, due) = {
            let mut queue = self.timers.queue();
            (queue.now, queue.due())
        };
        for action in due {
            self.act(&action, ())?;
        }
        for character in &characters {
            self.hook(HOOKS[0], (character.clone(), time as FLOAT, float(dt)))?;
        }
        characters.iter().for_each(|character| character.with(&mut update));
        if (0.0..=3600.0).contains(&dt) {
            self.timers.queue().now += f64::from(dt);
        }
        let events: Vec<_> = characters.iter().map(Character::events).collect();
        for (character, events) in characters.iter().zip(events) {
            for event in events {
                let waits = self.timers.queue().heard(character, &event.name);
                self.hook(HOOKS[1], (character.clone(), event.clone()))?;
                for action in waits {
                    self.act(&action, (event.clone(),))?;
                }
            }
        }
        Ok(())
    }

    fn hook(&mut self, (name, params): (&str, &[&str]), args: impl FuncArgs) -> Outcome<()> {
        if !self.ast.iter_functions().any(|it| it.name == name && it.params.len() == params.len()) {
            return Ok(());
        }
        let options = CallFnOptions::new().eval_ast(false);
        self.engine
            .call_fn_with_options::<Dynamic>(options, &mut self.scope, &self.ast, name, args)
            .map(drop)
            .map_err(|error| sandbox::or_at(error, sandbox::heading(&self.source, name)))
    }

    fn act(&self, (closure, place): &Action, args: impl FuncArgs) -> Outcome<()> {
        let ran = closure.call::<Dynamic>(&self.engine, &self.ast, args);
        ran.map(drop).map_err(|error| sandbox::or_at(error, *place))
    }
}

impl fmt::Debug for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Scenario").field("file", &self.file).finish_non_exhaustive()
    }
}
