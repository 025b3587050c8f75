//! A Rhai script that drives characters through their updates.

use std::any::Any;
use std::fmt;

use posec_kernels::with_standard_floats;
use rhai::{AST, CallFnOptions, Dynamic, Engine, EvalAltResult, FLOAT, FuncArgs, Scope};

use super::advice::{Role, Setting};
use super::budget::Budget;
use super::functions::Functions;
use super::hooks::{self, Hook, ON_EVENT, ON_WINDOW, UPDATE};
use super::scene::Scene;
use super::staging::Scenes;
use super::timers::{Action, Timers};
use super::values::float;
use super::{Character, Outcome, sandbox, text};
use crate::{Error, Instance, Transform};

/// A sandboxed script, with the characters that it drives. Its `print` goes to standard error.
pub struct Scenario {
    file: String,
    source: String,
    engine: Engine,
    ast: AST,
    scope: Scope<'static>,
    scene: Scene,
    functions: Functions,
    timers: Timers,
    budget: Budget,
    /// How many sources have defined a hook.
    hooked: u64,
}

impl Scenario {
    /// Compiles a script and runs its top level, with each character as a variable. `file` is the
    /// script's name in messages.
    ///
    /// # Errors
    /// If it does not compile, or fails.
    pub fn new(file: &str, source: &str, characters: &[(&str, &Character)]) -> Result<Self, Error> {
        let mut scenario = Self::empty(file, &Scene::new(characters));
        scenario.run(source).map(|_| scenario)
    }

    /// The scene's characters are its variables.
    pub(super) fn empty(file: &str, scene: &Scene) -> Self {
        let ((mut engine, budget), timers) = (sandbox::engine(), Timers::default());
        timers.register(&mut engine);
        let (mut scope, functions) = (Scope::new(), Functions::default());
        Scenes::of(scene).register(&mut engine);
        for (name, character) in scene.cast() {
            functions.add(&character);
            scope.push(name, character);
        }
        let scene = scene.clone();
        let (file, source, ast) = (file.into(), String::new(), AST::empty());
        Self { file, source, engine, ast, scope, scene, functions, timers, budget, hooked: 0 }
    }

    /// Adds some source's functions to those so far, and runs its top level.
    pub(super) fn run(&mut self, source: &str) -> Result<Dynamic, Error> {
        let ast = with_standard_floats(|| sandbox::compile(&mut self.engine, &self.file, source))?;
        hooks::check(&self.file, source, &ast)?;
        self.hooked += u64::from(hooks::any(&ast));
        self.timers.queue().learn(&ast);
        self.source = source.into();
        self.ast.clear_statements().combine(ast);
        self.budget.renew();
        self.functions.register(&mut self.engine);
        let value =
            with_standard_floats(|| self.engine.eval_ast_with_scope(&mut self.scope, &self.ast));
        value.map_err(|error| self.explain(*error))
    }

    /// A count that grows whenever it is given something to do later: a timer, a wait or a hook.
    pub(super) fn plans(&self) -> u64 {
        self.hooked + self.timers.queue().added
    }

    fn explain(&self, error: EvalAltResult) -> Error {
        let Self { file, ast, scope, functions, .. } = self;
        Setting { file, role: Role::Scenario, ast, scope, functions }.explain(error)
    }

    /// A value as the script's `print` would show it.
    pub(super) fn show(&self, value: Dynamic) -> Result<String, Error> {
        let text = self.engine.eval_with_scope(Scope::new().push("it", value), "`${it}`");
        text.map_err(|error| self.explain(*error))
    }

    /// Each character with its name: those that it was given, and then those that the script has added.
    pub fn characters(&self) -> Vec<(String, Character)> {
        self.scene.cast()
    }

    /// The boxes and ledges that the script has added, for a host to put in its own world. Each one's scale is its size.
    pub fn boxes(&self) -> Vec<Transform> {
        let transform = |it: &posec_assets::Block| Transform {
            position: it.centre.into(),
            rotation: it.rotation().into(),
            scale: it.size.into(),
        };
        self.scene.scenery.open().blocks.iter().map(transform).collect()
    }

    /// Runs the timers that are due, calls the script's `update` for each character, updates them
    /// all by `dt` seconds, and hands the script their windows and events. It keeps the script's interactions aligned, and holds
    /// their contacts. It steps no physics.
    ///
    /// # Errors
    /// If the script fails or passes a limit. The rest of this update is then left undone.
    pub fn update(&mut self, dt: f32) -> Result<(), Error> {
        let scene = self.scene.clone();
        self.update_scene(dt, || {
            scene.update_by(|instance| instance.update(dt));
            scene.hold_contacts(&());
        })
    }

    /// As [`update`](Self::update), but `update` is called to update each instance, so that it can give
    /// externs their context, or record. Afterwards, move the characters, step any physics, and call [`hold_contacts`](Self::hold_contacts).
    ///
    /// # Errors
    /// As for [`update`](Self::update).
    pub fn update_by(&mut self, dt: f32, update: impl FnMut(&mut Instance)) -> Result<(), Error> {
        let scene = self.scene.clone();
        self.update_scene(dt, || scene.update_by(update))
    }

    /// [Holds the contacts](crate::Interaction::hold_contacts) of each interaction that the script has started.
    pub fn hold_contacts(&self, context: &dyn Any) {
        self.scene.hold_contacts(context);
    }

    /// As [`update`](Self::update), but `update` is called to update the whole scene.
    pub(super) fn update_scene(&mut self, dt: f32, update: impl FnOnce()) -> Result<(), Error> {
        self.budget.renew();
        self.functions.register(&mut self.engine);
        with_standard_floats(|| self.step(dt, update)).map_err(|error| self.explain(*error))
    }

    fn step(&mut self, dt: f32, update: impl FnOnce()) -> Outcome<()> {
        let (time, due) = {
            let mut queue = self.timers.queue();
            (queue.now, queue.due())
        };
        for action in due {
            self.act(&action, ())?;
        }
        // A hook may add a character, which then has its turn too.
        let mut characters = Vec::new();
        while let Some(character) = self.scene.get(characters.len()) {
            self.hook(UPDATE, (character.clone(), time as FLOAT, float(dt)))?;
            characters.push(character);
        }
        update();
        if (0.0..=3600.0).contains(&dt) {
            self.timers.queue().now += f64::from(dt);
        }
        let news: Vec<_> = characters.iter().map(|it| (it.windows(true), it.events())).collect();
        for (character, (windows, events)) in characters.iter().zip(news) {
            for window in windows {
                self.hook(ON_WINDOW, (character.clone(), window))?;
            }
            for event in events {
                let waits = self.timers.queue().heard(character, &event);
                self.hook(ON_EVENT, (character.clone(), event.clone()))?;
                for action in waits {
                    self.act(&action, (event.clone(),))?;
                }
            }
        }
        Ok(())
    }

    fn hook(&mut self, (name, params): Hook, args: impl FuncArgs) -> Outcome<()> {
        if !self.ast.iter_functions().any(|it| it.name == name && it.params.len() == params.len()) {
            return Ok(());
        }
        let options = CallFnOptions::new().eval_ast(false);
        self.engine
            .call_fn_with_options::<Dynamic>(options, &mut self.scope, &self.ast, name, args)
            .map(drop)
            .map_err(|error| sandbox::or_at(error, text::heading(&self.source, name)))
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
