//! Rhai in a scene that a tool keeps: whole scenarios, and lines that are run one at a time.

use super::Scenario;
use super::scene::Scene;
use crate::Error;

/// As [`Scenario::new`], with each of a scene's characters as a variable.
pub fn scenario_in(scene: &Scene, file: &str, source: &str) -> Result<Scenario, Error> {
    let mut scenario = Scenario::empty(file, scene);
    scenario.run(source).map(|_| scenario)
}

/// As [`Scenario::update`], but `update` is called to update the whole scene.
pub fn update_scene(scenario: &mut Scenario, dt: f32, update: impl FnOnce()) -> Result<(), Error> {
    scenario.update_scene(dt, update)
}

/// Variables, functions and timers last from line to line. The scene's characters may have been reloaded, rewound or replaced
/// since the last.
#[derive(Debug)]
pub struct Console {
    pub scene: Scene,
    /// It has the timers and hooks that the lines have defined.
    pub scenario: Scenario,
}

impl Console {
    pub fn new(scene: &Scene) -> Self {
        Self { scenario: Scenario::empty("rhai", scene), scene: scene.clone() }
    }

    /// Gives the line's value as text, unless that is `()`.
    pub fn run(&mut self, line: &str) -> Result<Option<String>, Error> {
        let value = self.scenario.run(line)?;
        (!value.is_unit()).then(|| self.scenario.show(value)).transpose()
    }

    /// A count that grows whenever a timer, a wait or a hook is added.
    pub fn plans(&self) -> u64 {
        self.scenario.plans()
    }
}
