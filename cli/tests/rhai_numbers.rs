//! Rhai's maths is the same bits everywhere, and its limits can be reached.

use posec::rhai::Scenario;
use rhai::{Engine, OptimizationLevel};

type Function = fn(f64, f64) -> f64;

const FUNCTIONS: [(&str, Function); 23] = [
    ("sin(X)", |x, _| libm::sin(x)),
    ("cos(X)", |x, _| libm::cos(x)),
    ("tan(X)", |x, _| libm::tan(x)),
    ("sinh(X)", |x, _| libm::sinh(x)),
    ("cosh(X)", |x, _| libm::cosh(x)),
    ("tanh(X)", |x, _| libm::tanh(x)),
    ("asin(X)", |x, _| libm::asin(x)),
    ("acos(X)", |x, _| libm::acos(x)),
    ("atan(X)", |x, _| libm::atan(x)),
    ("asinh(X)", |x, _| libm::asinh(x)),
    ("acosh(Y)", |_, y| libm::acosh(y)),
    ("atanh(X)", |x, _| libm::atanh(x)),
    ("(X).exp()", |x, _| libm::exp(x)),
    ("ln(Y)", |_, y| libm::log(y)),
    ("log(Y)", |_, y| libm::log10(y)),
    ("log(X, Y)", |x, y| libm::log(x) / libm::log(y)),
    ("atan(X, Y)", libm::atan2),
    ("hypot(X, Y)", libm::hypot),
    ("X ** Y", libm::pow),
    ("X ** 7", |x, _| libm::pow(x, 7.0)),
    ("3 ** Y", |_, y| libm::pow(3.0, y)),
    ("{ let a = X; a **= Y; a }", libm::pow),
    ("{ let a = X; a **= 7; a }", |x, _| libm::pow(x, 7.0)),
];

/// Enough arguments that a system's functions differ from `libm` at some.
fn cases(source: &str, function: Function) -> impl Iterator<Item = (String, f64)> {
    (1..200).map(move |step| {
        let (x, y) = (f64::from(step) / 201.0, 1.0 + f64::from(step) / 37.0);
        (source.replace('X', &format!("{x:?}")).replace('Y', &format!("{y:?}")), function(x, y))
    })
}

#[test]
fn a_hosts_engine_uses_libm_however_it_folds_constants() {
    for level in [OptimizationLevel::None, OptimizationLevel::Simple, OptimizationLevel::Full] {
        let mut engine = Engine::new();
        posec::rhai::register(engine.set_optimization_level(level));
        for (source, wanted) in FUNCTIONS.into_iter().flat_map(|it| cases(it.0, it.1)) {
            assert_eq!(engine.eval::<f64>(&source).unwrap(), wanted, "{source}");
        }
        assert_eq!(engine.eval::<i64>("let a = 2 ** 3 ** 2; a **= 2; a").unwrap(), 1 << 18);
    }
}

#[test]
fn and_so_does_a_scenario() {
    for (source, function) in FUNCTIONS {
        // Rhai's `==` forgives the last bits.
        let check = |(source, wanted)| {
            format!(
                "let got = {source}; if `${{got}}` != `${{{wanted:?}}}` {{ throw `{source}` }}\n"
            )
        };
        Scenario::new("a.rhai", &cases(source, function).map(check).collect::<String>(), &[])
            .unwrap();
    }
}

#[test]
fn a_variable_can_be_filled_to_its_limit_and_read_through_and_no_further() {
    let run = |count: usize| {
        let source = format!(
            "let list = []; for i in 0..{count} {{ list.push(i); }}
             let sum = 0; for pass in 0..3 {{ for i in 0..{count} {{ sum += list[i]; }} }}
             if sum != 3 * {count} * ({count} - 1) / 2 {{ throw sum }}"
        );
        Scenario::new("a.rhai", &source, &[]).map(drop).map_err(|error| error.to_string())
    };
    assert_eq!(run(10_000), Ok(()));
    for source in [
        "let list = []; list.pad(9990, 0); for i in 0..12 { list.push(i); }",
        "let list = []; list.pad(9000, 0); loop { list[0] = [list[0]]; }",
        "let rows = [[], []]; rows[0].pad(9900, 0); loop { rows[1].push(0); }",
    ] {
        let error = Scenario::new("a.rhai", source, &[]).unwrap_err().to_string();
        assert!(error.starts_with("a.rhai:1:") && error.contains("10,000 elements"), "{error}");
    }
}
