//! One mistake gives one error, and leaves a tree that will cause no more.

use posec_lang::syntax::codes;

use crate::{parse, valid};

/// A wrong statement, and the right one that it is read as.
const MENDED_STATEMENTS: &[(&str, &str)] = &[
    ("play(“Walk”)", "play(\"Walk\")"),
    ("play(\"Walk”)", "play(\"Walk\")"),
    ("play('Walk')", "play(\"Walk\")"),
    ("play(‘Walk’)", "play(\"Walk\")"),
    ("let a = 1;", "let a = 1"),
    ("let a = 1; a", "let a = 1\na"),
    ("a and b || c", "a && b || c"),
    ("a or b && c", "a || b && c"),
    ("not a == b && c", "!(a == b) && c"),
    ("if not(a) { b }", "if !a { b }"),
    ("a & b", "a && b"),
    ("a | b", "a || b"),
    ("1 + i % 2", "1 + mod(i, 2)"),
    ("10%3", "mod(10, 3)"),
    ("2 * a ** 2", "2 * pow(a, 2)"),
    ("-a^2", "-pow(a, 2)"),
    ("a # it's a note", "a"),
    ("a /* a\n    note */", "a"),
    ("if a { 1 } elif b { 2 } else { 3 }", "if a { 1 } else if b { 2 } else { 3 }"),
    ("if a { 1 }\n    elif (b) { 2 }", "if a { 1 } else if b { 2 }"),
    ("if a = 1 && b { c }", "if a == 1 && b { c }"),
    ("if (a = 1) { c }", "if a == 1 { c }"),
    ("f(a = 1)", "f(a: 1)"),
    ("Side::Left", "Side.Left"),
    ("let x = a > 1 ? b : c", "let x = if a > 1 { b } else { c }"),
    ("let\u{a0}a = 1", "let a = 1"),
    ("let a\u{200b} = 1", "let a = 1"),
    ("let\u{200b} a = 1", "let a = 1"),
    ("a − 1", "a - 1"),
    ("a === 1", "a == 1"),
    ("let a := 1", "let a = 1"),
    ("let mut a = 1", "var a = 1"),
    ("const a = 1", "let a = 1"),
    ("float a = 1", "var a = 1"),
    ("vra a = 1", "var a = 1"),
    ("a: float = 1", "var a: float = 1"),
    ("f(.5s)", "f(0.5s)"),
    ("f(5.)", "f(5.0)"),
    ("f(a]", "f(a)"),
    ("for i in 0..=3 {}", "for i in 0..3 {}"),
    ("a\n        && b", "a && b"),
    ("a\n        .b()", "a.b()"),
    ("match a { 1, 2 => b }", "match a { 1 | 2 => b }"),
    ("match a { 1 || 2 => b }", "match a { 1 | 2 => b }"),
    ("match a { 1 -> b }", "match a { 1 => b }"),
];

const MENDED_FILES: &[(&str, &str)] = &[
    ("def f(a: int) -> int { a }", "fn f(a: int) -> int { a }"),
    ("import \"a.pose\"", "use \"a.pose\""),
    ("fn f(): int { 1 }", "fn f() -> int { 1 }"),
    ("var a = 1", "let a = 1"),
    ("SPEED = 1", "let SPEED = 1"),
    ("asset a = \"a.glb\";", "asset a = \"a.glb\""),
    ("skeleton s = fox", "skeleton s from fox"),
    ("enum E { A B }", "enum E { A, B }"),
    ("let a: [int, 2] = b", "let a: [int; 2] = b"),
    ("fn f() {\n    a\n\nfn g() { b }", "fn f() { a }\nfn g() { b }"),
    ("fn f() {\n    a\n\nlet b = 1", "fn f() { a }\nlet b = 1"),
    ("fn f() {\n    if a {\n        b\n    c\n}", "fn f() { if a { b }\nc }"),
    ("fn f() {\n    if a {\n        b\n}", "fn f() { if a { b } }"),
    (
        "fn f() {\n    if a {\n        b\n    else {\n        c\n    }\n}",
        "fn f() { if a { b } else { c } }",
    ),
    ("fn f() {\nif a {\nb\n}\nfn g() {\nc\n}", "fn f() { if a { b } }\nfn g() { c }"),
    ("fn f() {\n    a\n    }\n    b\n}", "fn f() { a\nb }"),
    ("fn f() {}\n}\nlet a = 1", "fn f() {}\nlet a = 1"),
    ("clip a = b {\n    once\ncurve C = 1", "clip a = b { once }\ncurve C = 1"),
    ("montage m on S {}", "montage m in S {}"),
    ("montage m in S { a = \"A\" }", "montage m in S { section a = \"A\" }"),
    ("montage m in S { section a = b => a }", "montage m in S { section a = b -> a }"),
    ("montage m in S { rate 1, rate 2 }", "montage m in S { rate 1 }"),
    ("montage m in S { fade in 1s, in 2s }", "montage m in S { fade in 1s }"),
    ("clip a = b { at 1s => E }", "clip a = b { at 1s: E }"),
    (
        "random chooser c() -> T { else => a score 1 }",
        "random chooser c() -> T { else => a weight 1 }",
    ),
    ("best chooser c() -> T { else => a weight 1 }", "best chooser c() -> T { else => a score 1 }"),
    ("chooser c() -> T {\n    no_repeat\n    else => a\n}", "chooser c() -> T { else => a }"),
    ("layers A implements B {}", "layers A: B {}"),
    ("interface A { carry: Clip }", "interface A { let carry: Clip }"),
    ("layers A: B { var a = 1 }", "layers A: B { let a = 1 }"),
    (
        "layers A: B {\n    node f() { a }\n\nnode g() { b }",
        "layers A: B { node f() { a } }\nnode g() { b }",
    ),
    (
        "layers A: B {\n    node f() {\n        a\n    node g() { b }\n}",
        "layers A: B { node f() { a }\nnode g() { b } }",
    ),
    ("contract C {\n    slot A\n\nslot A", "contract C { slot A }\nslot A"),
];

/// Lines of a machine.
const MENDED_LINES: &[(&str, &str)] = &[
    ("a => b", "a -> b"),
    ("a > b when c", "a -> b when c"),
    ("a to b", "a -> b"),
    ("a -> b if c", "a -> b when c"),
    ("a -> b\n            if c over 1s", "a -> b when c over 1s"),
    ("a -> b when c = 1", "a -> b when c == 1"),
    ("a -> b when c { emit E }", "a -> b when c do { emit E }"),
    ("a, b -> c", "a | b -> c"),
    ("a || b -> c", "a | b -> c"),
    ("a or b -> c", "a | b -> c"),
    ("a -> b when c\n        * -> a", "a -> b when c\nany -> a"),
    ("idle = \"Idle\"", "state idle = \"Idle\""),
    ("idle { a }", "state idle { a }"),
    ("both = a | b", "alias both = a | b"),
    ("alias both = a, b", "alias both = a | b"),
    ("state idle: a", "state idle = a"),
];

const BROKEN_LINES: &[&str] = &[
    "state idle",
    "state = a",
    "state idle = f(,)",
    "stat idle = a",
    "state idle {\n            a b\n        }",
    "state idle\n            a\n        }",
    "alias both = a |",
    "conduit",
    "let speed = 1",
    "a b when c",
    "a ->",
    "a -> b -> c",
    "a -> b | c",
    "a -> b c",
    "a -> b when c +\n        over 1s",
    "a -> when c\n        over 1s\n        do { d }",
    "a -> b when c when d",
    "a -> b over",
    "a -> b over 1s over 2s",
    "a -> b do emit E",
    "\"Idle\" -> b",
];

const BROKEN_STATEMENTS: &[&str] = &[
    "let a = 1 +",
    "let a: float = * 2",
    "let a: = 2",
    "let a",
    "let a = 1 2",
    "let in = 1",
    "let (a, b) = c",
    "let a = f(1, 2",
    "let a = f(g(1, 2)",
    "let a = f(1))",
    "let a = [f(1]",
    "let a = f(1\n        2)",
    "let a = (1, 2)",
    "let a = b if c else d",
    "let a = b[1:2]",
    "let a = b @@ c",
    "play(\"Walk)",
    "play(\"Walk, \"Run\")",
    "if a { play(\"Walk) }",
    "say(\"a \\\"b\\\"\")",
    "a < b < c < d",
    "1..2..3",
    "f(a: 1, 2, 3)",
    "f(in: 1)",
    "x |> f(a) + 1",
    "x |> f(a).b",
    "x |> f(,)\n    |> g()",
    "i++",
    "while a < 3 { a += 1 }",
    "loop { a }",
    "for i in 0..3 { continue }",
    "for (i = 0; i < 3; i++) { a }",
    "if a == { b } else { c }",
    "if a:\n        b\n    else:\n        c",
    "if a\n        b\n    } else {\n        c\n    }",
    "if a { b else { c }",
    "else { a }",
    "match a {\n        1 => ,\n        2 => b\n    }",
    "match a {\n        1 => b\n        < 5 => c\n    }",
    "fn inner() { a }",
    "0.2 s",
    "30 %",
    "0.5f",
    "f(6f, 7f)",
    "2sec",
    "90°",
    "45dge",
    "45dg",
    "2km",
    "0xff",
    "2147483648",
    "1e39",
    "machine { state a = b }",
    "machine over 0.2s { state a = b }",
    "machine m over { state a = b }",
    "machine m 0.2s { state a = b }",
    "machine m\n        state a = b\n    }",
    "if a over { b } else { c }",
    "if a over 1s smooth fast { b }",
    "m is not idle",
    "m is \"idle\"",
    "m is a == b",
    "emit Landed, Fell",
    "state idle = a",
];

const BROKEN_FILES: &[&str] = &[
    "grpah trot(speed: float) on fox {\n    a b c\n}",
    "machine moves {\n    state idle = \"Idle\"\n}",
    "half(a: float) -> float { a / 2 }",
    "play(\"Walk\")",
    "use weapons",
    "asset fox = Fox.glb",
    "asset fox = \"Fox.glb\" { unit -1cm }",
    "let a =\nfn f() {}",
    "fn f(a) { a }",
    "fn f(float a) { a }",
    "fn f(a: float[3]) { a }",
    "fn f(a: float {\n    a\n}",
    "fn f(a: float) float { a }",
    "fn f { a }",
    "fn f()\n    a\n}",
    "fn f():\n    return 1",
    "fn match() {}",
    "extern trace() -> float",
    "builtin fn f() { 1 }",
    "graph g on \"Fox.glb\" { a }",
    "skeleton s {\n    bone hips = \"pelvis\"\n}",
    "skeleton s from a {\n    bnoe hips = \"pelvis\"\n    bone head = \"head\"\n}",
    "skeleton s from a {\n    chain leg = \"a\" \"b\"\n    bone head = \"head\"\n}",
    "clip a = b\n    once\n    additive\n}",
    "clip a = b { onec }",
    "clip a = b {\n    makrer left at 0s, right at 1s\n    once\n}",
    "clip a = b { additive from }",
    "clip a = b.\"Walk {\n    once\n}",
    "enum E { A = 1, B }",
    "struct S { a: , b: int }",
    "chooser c(a: int) { else => 1 }",
    "chooser c(a: int) -> int {\n    1 2\n    else => 1\n}",
    "fps 0\nlet a = 6f",
    "fps -30",
    "chooser c(a: int) -> int\n    1 => 2\n    else => 1\n}",
    "fps = 30\nlet a = 6f",
    "fps 30\nfps 60\nlet a = 6f",
    "clip a = b { fps 30 }\nlet c = 6f",
    "chooser c(a: int) -> T {\n    1 => a weight 3\n    1 => b weight 2\n}",
    "random pick() -> T { else => a }",
    "random chooser c() -> T { else => a weight }",
    "event A, B",
    "event A { min_weight = 30% }",
    "slot A in",
    "window A B",
    "clip a = b { marker left 0s }",
    "clip a = b { markers \"l\", \"r\" }",
    "clip a = b { at 1s Step }",
    "clip a = b { during 0s..1s }",
    "clip a = b { additive in world }",
    "montage m {\n    section start = a\n    section end = b\n}",
    "montag m in S {\n    section start = a\n    section end = b\n}",
    "montage m in S\n    section start = a\n}",
    "montage m in S {\n    section start = a b\n    section end = b\n}",
    "montage m in S { section a = b -> }",
    "montage m in S { fade 0.2s }",
    "layers A {\n    node f() { a }\n}",
    "layers A: B {\n    node f() -> Pose\n    let a = 1\n}",
    "layers A: B {\n    hold(a: Pose) { a }\n    let b = 1\n}",
    "layers A: B {\n    rig f() { a }\n}",
    "interface A { let carry }",
    "contract C { slots A, B }",
    "graph g(): on s { a }",
];

/// Whatever the mistake, what follows it must be read as usual.
const AFTER: &str = "\nlet after = 1\n";

fn in_function(statement: &str) -> String {
    format!("fn f() {{\n    {statement}\n    let next = 1\n}}")
}

fn in_machine(line: &str) -> String {
    in_function(&format!("machine m {{\n        {line}\n        state last = z\n    }}"))
}

/// The source, its errors and what is left of its tree.
fn show(source: &str) -> String {
    let parsed = parse(&(source.to_owned() + AFTER));
    let (messages, tree) = (parsed.messages(), parsed.tree());
    assert_eq!(parsed.diagnostics.len(), 1, "{source}\n{messages}");
    assert!(tree.contains("constant after = 1\n"), "{source}\n{tree}");
    assert_eq!(tree.contains("Let next = 1"), source.contains("let next = 1"), "{source}\n{tree}");
    assert_eq!(tree.contains("state last = z"), source.contains("state last"), "{source}\n{tree}");
    format!("{source}\n---\n{messages}---\n{}\n", tree.replace("constant after = 1\n", ""))
}

fn show_mended(wrong: &str, right: &str) -> String {
    let parsed = parse(wrong);
    assert_eq!(parsed.diagnostics.len(), 1, "{wrong}\n{}", parsed.messages());
    assert_eq!(parsed.tree(), valid(right).tree(), "{wrong}");
    format!("{wrong}\n---\n{}\n", parsed.messages())
}

fn past_limits() -> String {
    let many = parse(&"let = 1\n".repeat(500));
    let last = many.diagnostics.last().expect("there are errors");
    let long = parse(&"let a = 1\n".repeat(500_001));
    let deep = parse(&format!("let a = {}1{}", "(".repeat(300), ")".repeat(300)));
    long.messages() + &deep.messages() + &posec_lang::render(last, &many.sources, false)
}

#[test]
fn every_code_has_a_snapshot() {
    let mended =
        |&(wrong, right): &(&str, &str)| show_mended(&in_function(wrong), &in_function(right));
    let snapshots: [(&str, String); 7] = [
        ("mended_statements", MENDED_STATEMENTS.iter().map(mended).collect()),
        (
            "mended_files",
            MENDED_FILES.iter().map(|(wrong, right)| show_mended(wrong, right)).collect(),
        ),
        ("broken_statements", BROKEN_STATEMENTS.iter().map(|it| show(&in_function(it))).collect()),
        ("broken_files", BROKEN_FILES.iter().map(|it| show(it)).collect()),
        (
            "mended_machines",
            MENDED_LINES
                .iter()
                .map(|(wrong, right)| show_mended(&in_machine(wrong), &in_machine(right)))
                .collect(),
        ),
        ("broken_machines", BROKEN_LINES.iter().map(|it| show(&in_machine(it))).collect()),
        ("past_limits", past_limits()),
    ];
    for (name, snapshot) in &snapshots {
        insta::assert_snapshot!(*name, snapshot);
    }
    // No text is known to trip the formatter's check of its own work.
    for code in codes::ALL.iter().filter(|&&code| code != codes::UNFORMATTABLE) {
        let title = format!("[{}]: ", code.0);
        assert!(
            snapshots.iter().any(|(_, text)| text.contains(&title)),
            "{code:?} has no snapshot"
        );
    }
}

#[test]
fn one_run_reports_every_mistake() {
    let statements =
        MENDED_STATEMENTS.iter().map(|&(wrong, _)| wrong).chain(BROKEN_STATEMENTS.iter().copied());
    let statements: Vec<_> = statements.filter(|it| !it.starts_with("else")).collect();
    for some in statements.chunks(40) {
        let functions: Vec<_> = some.iter().map(|it| in_function(it)).collect();
        let apart: Vec<_> = functions.iter().flat_map(|it| parse(it).codes()).collect();
        assert_eq!(parse(&functions.join("\n")).codes(), apart);
    }
}

#[test]
fn a_mistake_in_a_heading_does_not_hide_those_in_its_block() {
    let parsed = parse("fn f(a b) {\n    if a + {\n        let = 1\n    }\n    let c = )\n}");
    let lines = parsed
        .diagnostics
        .iter()
        .map(|it| parsed.sources.file(it.span.file).position(it.span.start).0);
    assert_eq!(lines.collect::<Vec<_>>(), [1, 2, 3, 5]);
}

#[test]
fn a_fix_mends_its_mistake() {
    let statements = MENDED_STATEMENTS.iter().map(|(wrong, _)| in_function(wrong));
    let statements = statements.chain(MENDED_LINES.iter().map(|(wrong, _)| in_machine(wrong)));
    let mut fixed = 0;
    for mut text in statements.chain(MENDED_FILES.iter().map(|(wrong, _)| wrong.to_string())) {
        let error = parse(&text).diagnostics.remove(0);
        if let Some(fix) = &error.fix {
            text.replace_range(error.span.start as usize..error.span.end as usize, fix);
            valid(&text);
            fixed += 1;
        }
    }
    assert!(fixed > 30, "only {fixed} have a fix");
}
