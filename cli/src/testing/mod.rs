//! One file of tests, and the characters that they load and step.

mod actor;
mod assertions;
mod calls;
mod scene;
mod snapshot;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use posec::rhai::Character;
use posec::{DiskLoader, Loader, Program, internal};
use posec_assets::Terrain;
use rhai::{AST, CallFnOptions, Dynamic, Engine, EvalAltResult, Position, Scope};

use self::actor::Actor;
use self::scene::TestScene;
use crate::driver::{Driver, read_rhai};
use crate::error::Error;
use crate::ground::TracedScenery;
use crate::script::{first_character, is_rhai, is_script, plain_engine};

pub const SUFFIX: &str = ".test.rhai";
const STEP: f32 = 1.0 / 60.0;
const MOST_UPDATES: u32 = 100_000;
const MOST_CHARACTERS: usize = 1_000;

type Outcome<T> = Result<T, Box<EvalAltResult>>;

fn refusal(cause: impl ToString) -> Box<EvalAltResult> {
    cause.to_string().into()
}

pub struct Suite {
    engine: Engine,
    budget: internal::Budget,
    source: Rc<str>,
    ast: AST,
    stage: Rc<RefCell<Stage>>,
}

#[derive(Default)]
struct Stage {
    file: PathBuf,
    accept: bool,
    coverage: Option<Rc<internal::Coverage>>,
    /// By their files, and whether they were loaded for test ground.
    programs: HashMap<(PathBuf, bool), Program>,
    traced: TracedScenery,
    functions: internal::RhaiFunctions,
    snapshots: HashSet<String>,
    /// These three are the running test's. Its script adds to the first.
    staged: internal::Scenes,
    scenes: Vec<TestScene>,
    updates: u32,
}

impl Suite {
    /// With `accept`, a snapshot that differs is written.
    pub fn open(
        file: &Path,
        accept: bool,
        coverage: Option<Rc<internal::Coverage>>,
    ) -> Result<Self, Error> {
        if is_script(file) {
            return Err(Error::Files(format!(
                "this is a `.pose` script; `posec test` takes `{SUFFIX}` files, or folders of them"
            )));
        }
        let source: Rc<str> = read_rhai(file)?.into();
        let stage = Rc::new(RefCell::new(Stage {
            file: file.into(),
            accept,
            coverage,
            ..Stage::default()
        }));
        let (mut engine, budget) = internal::rhai_sandbox();
        stage.borrow().staged.register(&mut engine);
        calls::register(&mut engine, &stage);
        assertions::register(&mut engine, &source);
        let ast = internal::compile_rhai(&mut engine, &file.display().to_string(), &source)?;
        let suite = Self { engine, budget, source, ast, stage };
        if suite.tests().is_empty() {
            return Err(Error::Files("it has no `fn test_NAME()`".into()));
        }
        Ok(suite)
    }

    /// With those that are meant for tests and are not declared as one must be, so that they fail.
    pub fn tests(&self) -> Vec<String> {
        let tests = self.ast.iter_functions().filter(|it| {
            let is_meant = it.name.to_lowercase().starts_with("test");
            it.name.starts_with("test_") && it.params.is_empty()
                || is_meant && !internal::is_used(&self.source, it.name)
        });
        let mut names: Vec<_> = tests.map(|function| function.name.to_owned()).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    fn check_heading(&self, test: &str) -> Result<(), Error> {
        let message = if !test.starts_with("test_") {
            format!("a test's name starts with `test_`; write `fn {}()`", test_name(test))
        } else if !self.ast.iter_functions().any(|it| it.name == test && it.params.is_empty()) {
            format!("a test takes no parameters; write `fn {test}()`")
        } else {
            return Ok(());
        };
        let file = self.stage.borrow().file.display().to_string();
        Err(internal::located(&file, internal::heading(&self.source, test), &message).into())
    }

    /// Runs the file's top level afresh, and then one test.
    pub fn run(&mut self, test: &str) -> Result<(), Error> {
        self.check_heading(test)?;
        let snapshots = self.stage.borrow().snapshots.clone();
        self.budget.renew();
        // Rewinding would forget the variables of the top level before the test ran.
        let options = CallFnOptions::new().rewind_scope(false);
        let mut scope = Scope::new();
        let ran =
            self.engine.call_fn_with_options::<Dynamic>(options, &mut scope, &self.ast, test, ());
        let mut stage = self.stage.borrow_mut();
        let ran = ran.map(drop).map_err(|error| {
            let (file, functions) = (&stage.file.display().to_string(), &stage.functions);
            let (role, ast, scope) = (internal::Role::Test, &self.ast, &scope);
            let error = internal::or_at(error, internal::heading(&self.source, test));
            internal::RhaiSetting { file, role, ast, scope, functions }.explain(*error)
        });
        let again = stage.scenes.iter().any(|scene| stage.functions.lacks(&scene.driver.hero));
        stage.functions.register(&mut self.engine);
        stage.functions.clear();
        stage.staged.clear();
        (stage.scenes, stage.updates) = (Vec::new(), 0);
        // The file's tests share its programs.
        for tune in stage.programs.values().flat_map(Program::tunes) {
            tune.set(tune.default())?;
        }
        if again {
            stage.snapshots = snapshots;
            drop(stage);
            return self.run(test);
        }
        Ok(ran?)
    }
}

/// A name that starts with "test" in any style, as a test's must be written.
fn test_name(name: &str) -> String {
    let mut words = String::new();
    let mut was_small = false;
    for letter in name.chars().skip("test".len()) {
        words.extend((was_small && letter.is_uppercase()).then_some('_'));
        words.extend(letter.to_lowercase());
        was_small = letter.is_lowercase();
    }
    match words.trim_start_matches('_') {
        "" => "test_NAME".into(),
        words => format!("test_{words}"),
    }
}

impl Stage {
    fn load(
        &mut self,
        ground: Option<Terrain>,
        file: &str,
        graph: Option<&str>,
    ) -> Outcome<Character> {
        if self.scenes.len() == MOST_CHARACTERS {
            return Err(refusal("the test passed the limit of 1,000 characters"));
        }
        if file.to_ascii_lowercase().ends_with(".rhai") {
            let advice =
                format!("`load` takes a `.pose` script; a scenario goes to `drive({file:?})`");
            return Err(refusal(advice));
        }
        let mut path = self.file.with_file_name(file);
        if self.coverage.is_some() {
            path = one_spelling(&path).unwrap_or(path);
        }
        let key = (path.clone(), ground.is_some());
        if !self.programs.contains_key(&key) {
            // Any other file would be taken for a script, and its lines shown as mistakes.
            let is_other = |bytes: Vec<u8>| !internal::is_baked(&bytes);
            if !is_script(&path) && DiskLoader::new().read(&path, u64::MAX).is_ok_and(is_other) {
                return Err(refusal(format!(
                    "`load` takes a `.pose` script or a baked file, and {file} is neither"
                )));
            }
            let engine = self.traced.answer(plain_engine());
            let engine = if ground.is_some() { internal::inspectable(engine) } else { engine };
            let engine = if self.coverage.is_some() { internal::observed(engine) } else { engine };
            let program = engine.load(&path).map_err(refusal)?;
            self.coverage.iter().for_each(|coverage| coverage.add(&program));
            self.programs.insert(key.clone(), program);
        }
        let program = &self.programs[&key];
        let character = match graph {
            Some(name) => crate::script::spawn(program, name).map_err(refusal)?,
            None => first_character(program).ok_or(format!("{file} has no `graph` to play"))?,
        };
        let mut scene = TestScene::new(Driver::new(program, character), ground, &self.traced);
        scene.driver.simulation.coverage.clone_from(&self.coverage);
        let hero = scene.driver.hero.clone();
        self.staged.add(scene.driver.scene())?;
        self.scenes.push(scene);
        self.functions.add(&hero);
        // An engine cannot learn functions while it runs, so the test starts again once it has.
        if self.functions.lacks(&hero) {
            return Err(EvalAltResult::ErrorTerminated(Dynamic::UNIT, Position::NONE).into());
        }
        Ok(hero)
    }

    /// The index of a character's scene, and its own in that.
    fn find(&self, character: &Character) -> Outcome<(usize, usize)> {
        let mut scenes = self.scenes.iter().map(|it| it.driver.scene()).enumerate();
        let found = scenes.find_map(|(at, scene)| Some((at, scene.index(character)?)));
        found.ok_or_else(|| refusal("this character is another test's"))
    }

    fn actor(&mut self, character: &Character) -> Outcome<&mut Actor> {
        let (scene, index) = self.find(character)?;
        Ok(&mut self.scenes[scene].actors()[index])
    }

    /// Moves a loaded character to the hero's scene.
    fn join(
        &mut self,
        hero: &Character,
        other: &Character,
        name: Option<&str>,
    ) -> Outcome<Character> {
        let [to, from] = [self.find(hero)?.0, self.find(other)?.0];
        let both = self.scenes.get_disjoint_mut([to, from]);
        let [scene, left] = both.map_err(|_| "this character is in that scene already")?;
        left.expect_lone()?;
        let character = scene.join(left, name)?;
        self.staged.remove(self.scenes.remove(from).driver.scene());
        Ok(character)
    }

    fn drive(&mut self, hero: Character, script: &str) -> Outcome<()> {
        let script = self.file.with_file_name(script);
        if !is_rhai(&script) && !is_script(&script) {
            return Err(refusal(format!(
                "`drive` takes a `.rhai` file, and {} is not one",
                script.display()
            )));
        }
        let (scene, 0) = self.find(&hero)? else {
            return Err(refusal(
                "a scenario drives a whole scene; call `drive` on its first character",
            ));
        };
        self.scenes[scene].with_driver(|driver| driver.drive(&script)).map_err(refusal)
    }

    fn step(&mut self, hero: &Character, dt: f32) -> Outcome<()> {
        let (scene, _) = self.find(hero)?;
        self.updates += self.scenes[scene].actors().len() as u32;
        if self.updates > MOST_UPDATES {
            return Err(refusal("the test passed the limit of 100,000 updates"));
        }
        self.scenes[scene].step(dt)
    }

    fn run_until(&mut self, hero: &Character, event: &str, seconds: f32) -> Outcome<Dynamic> {
        internal::expect_event(&hero.with(|it| it.graph()), event)?;
        for _ in 0..steps(seconds) {
            self.step(hero, STEP)?;
            if let Some(found) = internal::find_event(hero, event) {
                return Ok(found);
            }
        }
        Err(refusal(format!("no `{event}` came in {seconds} s")))
    }
}

/// Coverage knows a machine by its file's name, so that must be the same from every test.
fn one_spelling(path: &Path) -> io::Result<PathBuf> {
    let (whole, here) = (path.canonicalize()?, Path::new(".").canonicalize()?);
    Ok(whole.strip_prefix(here).unwrap_or(&whole).into())
}

fn steps(seconds: f32) -> u32 {
    (seconds / STEP).round() as u32
}
