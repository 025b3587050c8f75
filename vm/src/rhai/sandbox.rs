//! A Rhai engine that reaches nothing outside itself, and stops a script that runs away.

use std::io::{self, Write};

use rhai::module_resolvers::DummyModuleResolver;
use rhai::{AST, Engine, EvalAltResult, FLOAT, INT, OptimizationLevel, ParseErrorType, Position};

use super::budget::{Budget, LONGEST_TEXT};
use super::{Outcome, refusal, text};
use crate::Error;

const SPAWN_ADVICE: &str = r#"Rhai reserves the word `spawn`; write `add_character("graph")`"#;

/// It has the bindings, and prints to standard error.
pub fn engine() -> (Engine, Budget) {
    fn absent(name: &str) -> Outcome<()> {
        Err(refusal(format!("`{name}` is turned off; a script goes by its characters' time")))
    }
    fn print(text: &str) {
        let _ = writeln!(io::stderr(), "{text}");
    }
    let mut engine = Engine::new();
    engine
        .set_max_expr_depths(64, 64)
        .set_max_variables(1_000)
        .set_max_functions(1_000)
        .set_module_resolver(DummyModuleResolver)
        .set_fail_on_invalid_map_property(true)
        // The optimiser would drop a variable that only functions use.
        .set_optimization_level(OptimizationLevel::None)
        .disable_symbol("eval")
        .disable_symbol("curry")
        .register_fn("sleep", |_: INT| absent("sleep"))
        .register_fn("sleep", |_: FLOAT| absent("sleep"))
        .register_fn("timestamp", || absent("timestamp"))
        .on_print(print)
        .on_debug(|text, _, _| print(text));
    super::register(&mut engine);
    // `compile` turns them off again for a script that needs it.
    engine.set_fast_operators(true);
    let budget = Budget::impose(&mut engine);
    (engine, budget)
}

/// `file` is the script's name in messages.
pub fn compile(engine: &mut Engine, file: &str, source: &str) -> Result<AST, Error> {
    if source.len() > LONGEST_TEXT {
        return Err(Error::lookup(format!("{file}: a Rhai script is at most 1 MiB")));
    }
    if file.to_ascii_lowercase().ends_with(".pose") {
        return Err(Error::lookup(format!(
            "{file} is a `.pose` script, and a `.rhai` file is wanted here"
        )));
    }
    let source = source.strip_prefix('\u{feff}').unwrap_or(source);
    // Only `**` differs between systems, and without fast operators every other is slower and counts as more operations.
    if source.contains("**") {
        engine.set_fast_operators(false);
    }
    engine.compile(source).map_err(|error| {
        let message = match &*error.0 {
            ParseErrorType::Reserved(word) if word == "spawn" => SPAWN_ADVICE.into(),
            cause => text::unit_advice(source, error.1).unwrap_or_else(|| cause.to_string()),
        };
        located(file, error.1, &message)
    })
}

/// Rhai forgets where it stopped a loop that uses no variable, so what led to the loop must do.
pub fn or_at(mut error: Box<EvalAltResult>, place: Position) -> Box<EvalAltResult> {
    if error.position().is_none() {
        error.set_position(place);
    }
    error
}

/// An error that starts with its file and its place.
pub fn located(file: &str, place: Position, message: &str) -> Error {
    Error::lookup(match place.line() {
        Some(line) => format!("{file}:{line}:{}: {message}", place.position().unwrap_or(1)),
        None => format!("{file}: {message}"),
    })
}
