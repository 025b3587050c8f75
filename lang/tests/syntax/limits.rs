//! Input at and past the limits, on a small stack.

use posec_lang::syntax::codes;

use crate::{parse, valid};

/// What is repeated before a core, the core, and what is repeated after it.
const SHAPES: &[(&str, &str, &str)] = &[
    ("(", "a", ")"),
    ("[", "a", "]"),
    ("[k: ", "a", "]"),
    ("{", "a", "}"),
    ("{ let a = ", "a", "}"),
    ("f(", "a", ")"),
    ("f(k: ", "a", ")"),
    ("!", "a", ""),
    ("return ", "a", ""),
    ("if a {", "a", "}"),
    ("if ", "a", " {}"),
    ("if a {} else ", "{}", ""),
    ("match a { _ => ", "a", "}"),
    ("machine m { state a = ", "a", "}"),
    ("machine m { state a {", "a", "}}"),
    ("machine m { a -> a when ", "a", "}"),
    ("machine m { a -> a do { emit ", "a", "}}"),
    ("if a over ", "a", " {}"),
    ("for i in a {", "", "}"),
    ("", "a", " + a"),
    ("", "a", "\n|> f"),
    ("", "a", ".b"),
    ("", "a", "[0]"),
    ("", "a", "()"),
];

fn script((before, core, after): (&str, &str, &str), levels: usize) -> String {
    format!(
        "fn f() {{\n    {}{core}{}\n}}\nfn g() {{}}",
        before.repeat(levels),
        after.repeat(levels)
    )
}

fn on_small_stack(test: fn()) {
    let thread = std::thread::Builder::new().stack_size(256 << 10).spawn(test);
    thread.expect("a thread starts").join().expect("the test passes");
}

#[test]
fn depth_is_limited_to_256() {
    on_small_stack(|| {
        for &shape in SHAPES {
            valid(&script(shape, 256));
            for levels in [258, 10_000] {
                let parsed = parse(&script(shape, levels));
                assert_eq!(parsed.codes(), [codes::TOO_DEEP], "{shape:?}");
                assert!(parsed.tree().starts_with("Fn g() {}\nbroken f\n"), "{shape:?}");
            }
        }
    });
}

#[test]
fn types_are_limited_too() {
    on_small_stack(|| {
        let nested =
            |levels| format!("fn f(a: {}T{}) {{}}", "[".repeat(levels), "]".repeat(levels));
        valid(&nested(256));
        assert_eq!(parse(&nested(10_000)).codes(), [codes::TOO_DEEP]);
    });
}

#[test]
fn nesting_and_chaining_do_not_multiply() {
    on_small_stack(|| {
        let chain = " + a".repeat(200);
        for (open, close) in [("(", ")"), ("{", "}")] {
            let text = script((open, "a", &format!("{chain}{close}")), 200);
            assert_eq!(parse(&text).codes(), [codes::TOO_DEEP]);
        }
        valid(&script(("{ let a = ", &format!("a{}", " + a".repeat(256)), "}"), 256));
    });
}

#[test]
fn long_runs_of_anything_end() {
    let runs = [
        "(",
        ")",
        "{",
        "[}",
        "{\n",
        "(]",
        "é",
        "1",
        "\"",
        "\"\"",
        "“",
        "/*",
        "#",
        ";",
        "a;",
        ";\n",
        "if ?;",
        "clip a = b;",
        "\u{a0}",
        "@",
        " ",
        "not ",
        "a?a:",
        "a<",
        "a**",
        "..",
        "if ?{},",
        "while a {",
        "fps 1\n",
        "///\n",
        "if a {} elif ",
        "layers a: b {\n",
        "machine m over t [",
        "a is ",
        "when a\n",
    ];
    for run in runs {
        for start in ["", "fn f() { "] {
            let text = format!("{start}{}\nfn g() {{}}", run.repeat(20_000));
            let thread =
                std::thread::Builder::new().stack_size(256 << 10).spawn(move || parse(&text));
            let parsed = thread.expect("a thread starts").join().expect("it parses");
            assert!(parsed.diagnostics.len() <= 101, "{run:?}");
            assert!(parsed.tree().contains("Fn g() {}"), "{run:?}");
        }
    }
}

#[test]
fn a_script_may_have_500_000_lines() {
    let text = "\n".repeat(499_999) + "let a = 1\n";
    assert_eq!(valid(&text).file.items.len(), 1);
    assert_eq!(parse(&(text + "let b = 1")).codes(), [codes::TOO_LONG]);
}

#[test]
fn the_first_100_errors_are_kept() {
    // Each line's mistake is found by another stage.
    let lines = ["let a = 2km\n", "let = 1\n", "let a = 'b'\n"].concat();
    let kinds = [codes::UNKNOWN_UNIT, codes::EXPECTED, codes::WRONG_QUOTES];
    let expected = kinds.into_iter().cycle().take(100).chain([codes::TOO_MANY_ERRORS]);
    assert_eq!(parse(&lines.repeat(200)).codes(), expected.collect::<Vec<_>>());
    assert_eq!(parse(&"let = 1\n".repeat(100)).codes(), [codes::EXPECTED; 100]);
}
