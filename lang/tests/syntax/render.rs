//! Diagnostics as a terminal shows them.

use posec_lang::{Code, Diagnostic, Sources, Span, render};

/// Adds a file, and finds the first `part` in it.
fn place(sources: &mut Sources, name: &str, text: &str, part: &str) -> Span {
    let start = text.find(part).expect("the part is in the text") as u32;
    Span {
        file: sources.add(name.into(), text.into(), false),
        start,
        end: start + part.len() as u32,
    }
}

fn plain(text: &str, part: &str) -> String {
    let mut sources = Sources::default();
    let span = place(&mut sources, "a.pose", text, part);
    render(&Diagnostic::new(Code("E0000"), span, "wrong").label("here"), &sources, false)
}

#[test]
fn label_notes_and_help() {
    let mut sources = Sources::default();
    let span =
        place(&mut sources, "hero.pose", "// 一\r\n\tlet 速 = play(\"Wlak\")\r\n", "\"Wlak\"");
    let other =
        place(&mut sources, "clips.pose", &("\n".repeat(120) + "asset knight = k"), "knight");
    let warning = Diagnostic::new(Code("W0000"), span, "`knight` has no clip named \"Wlak\"")
        .suggest(Some("\"Walk\"".into()))
        .note(other, "it is declared here")
        .note(Span { start: 0, end: 2, ..span }, "and in the same file")
        .help("one line\nand another");
    insta::assert_snapshot!(render(&warning, &sources, false));
    assert!(render(&warning, &sources, true).contains("\u{1b}["));
}

#[test]
fn huge_input_gives_a_short_message() {
    let (wide, tall) = ("é".repeat(1 << 20), "b\n".repeat(400_000));
    let shown = [
        plain(&format!("{wide}X{wide}"), "X"),
        plain(&format!("a {wide} c"), &wide),
        plain(&format!("{tall}X"), "X"),
        plain(&format!("a {{\n{tall}}} c"), &format!("{{\n{tall}}}")),
        plain("a {\r\n  b\r\n} c", "{\r\n  b\r\n}"),
        plain("", ""),
    ];
    insta::assert_snapshot!(shown.join("\n\n"));
}

#[test]
fn long_words_and_many_notes_are_cut() {
    let (mut sources, long) = (Sources::default(), "x".repeat(1 << 20));
    let span = place(&mut sources, &long, "a", "a");
    let mut error = Diagnostic::new(Code("E0000"), span, &long).label(&long).help(&long);
    error.notes = vec![(span, "called here".into()); 256];
    let shown = render(&error, &sources, false);
    assert!(shown.len() < 16_000 && shown.contains("and 248 more"), "{}", shown.len());
}

#[test]
fn a_terminal_is_given_nothing_to_obey() {
    let obeyed =
        ['\u{1b}', '\u{7}', '\u{9b}', '\r', '\u{202e}', '\u{2066}', '\u{200f}', '\u{2028}'];
    let (mut sources, bad) = (Sources::default(), String::from_iter(obeyed));
    let span = place(
        &mut sources,
        &format!("{bad}\n"),
        &format!("{bad}<{bad}>{bad}"),
        &format!("<{bad}>"),
    );
    let error = Diagnostic::new(Code("E0000"), span, &bad).label(&bad).help(&bad).note(span, &bad);
    let shown = render(&error, &sources, false);
    assert!(!shown.contains(obeyed), "{shown:?}");
}
