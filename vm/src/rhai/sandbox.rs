//! A Rhai engine that reaches nothing outside itself, and stops a script that runs away.

use std::io::{self, Write};

use rhai::module_resolvers::DummyModuleResolver;
use rhai::{AST, Engine, EvalAltResult, FLOAT, INT, OptimizationLevel, Position};

use super::budget::{Budget, LONGEST_TEXT, TOO_DEEP, TOO_LONG};
use super::{Outcome, refusal};
use crate::Error;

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
    let budget = Budget::impose(&mut engine);
    (engine, budget)
}

/// `file` is the script's name in messages.
pub fn compile(engine: &Engine, file: &str, source: &str) -> Result<AST, Error> {
    if source.len() > LONGEST_TEXT {
        return Err(Error::lookup(format!("{file}: a Rhai script is at most 1 MiB")));
    }
    let source = source.strip_prefix('\u{feff}').unwrap_or(source);
    engine.compile(source).map_err(|error| located(file, error.1, &error.0.to_string()))
}

/// Where a function is declared.
pub fn heading(source: &str, function: &str) -> Position {
    let declares = |line: &str| {
        let mut words =
            line.split(|c: char| c.is_whitespace() || c == '(').filter(|w| !w.is_empty());
        !line.trim_start().starts_with("//")
            && words.any(|word| word == "fn")
            && words.next() == Some(function)
    };
    let line = source.lines().position(declares).and_then(|line| u16::try_from(line + 1).ok());
    line.map_or(Position::NONE, |line| Position::new(line, 1))
}

/// Rhai forgets where it stopped a loop that uses no variable, so what led to the loop must do.
pub fn or_at(mut error: Box<EvalAltResult>, place: Position) -> Box<EvalAltResult> {
    if error.position().is_none() {
        error.set_position(place);
    }
    error
}

/// The innermost cause, at the innermost place that is known.
pub fn explain(file: &str, mut error: EvalAltResult) -> Error {
    let mut place = Position::NONE;
    loop {
        place = error.take_position().or_else(place);
        let message = match error {
            EvalAltResult::ErrorInFunctionCall(_, _, inner, _) => {
                error = *inner;
                continue;
            }
            EvalAltResult::ErrorRuntime(value, _) => value.to_string(),
            EvalAltResult::ErrorTerminated(..) => TOO_LONG.into(),
            EvalAltResult::ErrorStackOverflow(_) => TOO_DEEP.into(),
            other => other.to_string(),
        };
        return located(file, place, &message);
    }
}

fn located(file: &str, place: Position, message: &str) -> Error {
    Error::lookup(match place.line() {
        Some(line) => format!("{file}:{line}:{}: {message}", place.position().unwrap_or(1)),
        None => format!("{file}: {message}"),
    })
}
