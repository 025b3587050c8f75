//! What valid scripts mean.

use posec_lang::ast::{Expr, ExprKind, Item, Statement};

use crate::{VALID, valid};

#[test]
fn valid_scripts() {
    for (name, text) in VALID {
        insta::assert_snapshot!(name, valid(text).tree());
    }
}

#[test]
fn layout_does_not_change_meaning() {
    for (_, text) in VALID {
        let flat: String = text.lines().map(|line| line.trim_start().to_owned() + "\n").collect();
        let ragged =
            text.lines().enumerate().map(|(at, line)| "\t".repeat(at * 7 % 4) + line + "\n");
        let marked = format!("\u{feff}{}", text.trim_end());
        for other in [text.replace('\n', "\r\n"), flat, ragged.collect(), marked] {
            assert_eq!(valid(&other).tree(), valid(text).tree());
        }
    }
}

#[test]
fn a_file_may_be_empty() {
    for text in ["", "\n", "\u{feff}", "// Nothing.", "/// Nothing.\r\n"] {
        assert_eq!(valid(text).tree(), "");
    }
}

#[test]
fn units_become_seconds_metres_and_radians() {
    let pi = std::f64::consts::PI;
    let cases =
        [("150ms", 0.15), ("20cm", 0.2), ("-7mm", -0.007), ("90deg", pi / 2.0), ("30%", 0.3)];
    for (text, expected) in cases.into_iter().chain([("2997f", 100.0)]) {
        let parsed = valid(&format!("let a = {text}\nfps 29.97"));
        let [Item::Constant(constant)] = &parsed.file.items[..] else { panic!("{text}") };
        let ExprKind::Float(value, _) = constant.value.kind else { panic!("{text}") };
        assert!((value / expected - 1.0).abs() < 1e-15, "{text} is {value}");
    }
}

#[test]
fn spans_hold_their_own_text_and_no_trivia() {
    let parsed = valid("fn é() { // one\n  (a + 1) * -2  |> f.g( k: \"x\" ) // two\n}");
    let text = |expr: &Expr| parsed.sources.text(expr.span);
    let [Item::Function(function)] = &parsed.file.items[..] else { panic!() };
    let Some(ExprKind::Block(body)) = function.body.as_ref().map(|it| &it.kind) else { panic!() };
    let [Statement::Expr(call)] = &body[..] else { panic!() };
    let ExprKind::Call(callee, arguments) = &call.kind else { panic!() };
    let ExprKind::Binary(_, sum, factor) = &arguments[0].value.kind else { panic!() };
    assert_eq!(parsed.sources.text(function.name.span), "é");
    assert_eq!(text(call), "(a + 1) * -2  |> f.g( k: \"x\" )");
    let parts = [callee, &arguments[0].value, sum, factor, &arguments[1].value].map(text);
    assert_eq!(parts, ["f.g", "(a + 1) * -2", "a + 1", "-2", "\"x\""]);
}
