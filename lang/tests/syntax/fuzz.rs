//! Seeded random input: nothing panics, no byte is lost, and every error can be shown.

use fastrand::Rng;
use posec_lang::FileId;
use posec_lang::syntax::{self, Kind};

use crate::{VALID, parse};

const WORDS: &str = "let var keep if else match for in break return true false output fps use asset \
    skeleton from bone mask clip once additive at curve enum struct fn node rig graph on chooser extern \
    clips event window slot montage section fade out rate marker markers during model interface layers \
    extends contract random best weight score no_repeat machine state alias conduit when over do is emit \
    builtin def const mut elif while loop continue and or not a b _ s é 速 ( ) [ ] { } ( ) { } , : ; . .. \
    ..= -> => | |> = += + - * / ! && || == < >= > % ** ? ++ & :: # // /// /* */ \" \"x\" ' “ ” 1 30 .5 5. \
    1e 6f 0.5f 2cm 9% 1e99 99999999999 @ \\ − \u{a0} \u{feff} \u{202e} \u{301} \u{1b} \0 🦊";
const GAPS: &[&str] = &["", " ", " ", " ", " ", "\n", "\n    ", "\r\n", "\t", "\r"];

fn check(text: &str) {
    let root = syntax::parse_lossless(FileId(0), text).0.root();
    assert_eq!(root.text(), text);
    let parsed = parse(text);
    for diagnostic in &parsed.diagnostics {
        for span in diagnostic.notes.iter().map(|(span, _)| *span).chain([diagnostic.span]) {
            assert!(text.get(span.start as usize..span.end as usize).is_some(), "{text:?}");
        }
    }
    let obeyed = |c: char| c.is_control() && c != '\n' || c == '\u{202e}';
    assert!(!parsed.messages().contains(obeyed), "{text:?}");
    if parsed.diagnostics.is_empty() {
        let mut kinds = root.descendants_with_tokens().map(|it| it.kind());
        let silent = kinds.any(|kind| matches!(kind, Kind::Error | Kind::Stray | Kind::Invalid));
        assert!(!silent && !parsed.tree().contains("ERROR"), "{text:?} fails with no error");
        assert!(parsed.file.broken.is_empty(), "{text:?}");
    }
}

fn soup(rng: &mut Rng, words: &[&str], length: usize) -> String {
    (0..length)
        .flat_map(|_| [words[rng.usize(..words.len())], GAPS[rng.usize(..GAPS.len())]])
        .collect()
}

#[test]
fn token_soup() {
    let (mut rng, words) = (Rng::with_seed(1), Vec::from_iter(WORDS.split(' ')));
    let starts = [
        "",
        "let a = ",
        "fn f() {\n",
        "fn f(",
        "chooser c() -> T {",
        "clip a = b {",
        "enum E {",
        "let a = machine m {",
        "let a = machine m { a -> b ",
        "let a = if a over ",
        "montage m in S {",
        "layers A: B {",
        "contract C {",
        "random chooser c() -> T { else => a ",
    ];
    for round in 0..12_000 {
        let length = rng.usize(..16);
        check(&(starts[round % starts.len()].to_owned() + &soup(&mut rng, &words, length)));
    }
}

#[test]
fn mutated_scripts() {
    let (mut rng, words) = (Rng::with_seed(2), Vec::from_iter(WORDS.split(' ')));
    for round in 0..1500 {
        let mut text = VALID[round % VALID.len()].1.to_owned();
        for _ in 0..rng.usize(1..4) {
            let start = text.floor_char_boundary(rng.usize(..=text.len()));
            let end = text.floor_char_boundary(start + [0, 1, 3, 20, 2000][rng.usize(..5)]);
            let length = rng.usize(..3);
            text.replace_range(start..end, &soup(&mut rng, &words, length));
        }
        check(&text);
    }
}

#[test]
fn random_bytes() {
    let mut rng = Rng::with_seed(3);
    let bytes = b"\0\0\xff\xfe\xef\xbb\xbf\xd8\xdc\r\nab\"{ ";
    for _ in 0..4000 {
        let file: Vec<_> = (0..rng.usize(..10)).map(|_| bytes[rng.usize(..bytes.len())]).collect();
        check(&String::from_utf8_lossy(&file));
    }
}

/// For each token, where it is and the script without it.
fn without_each_token(text: &str) -> Vec<(String, String)> {
    let root = syntax::parse_lossless(FileId(0), text).0.root();
    let tokens = root.descendants_with_tokens().filter_map(|it| it.into_token());
    let without = tokens.filter(|token| !token.kind().is_trivia()).map(|token| {
        let (start, end) =
            (token.text_range().start().into(), usize::from(token.text_range().end()));
        let place =
            format!("`{}` on line {}", token.text(), text[..start].matches('\n').count() + 1);
        (place, format!("{} {}", &text[..start], &text[end..]))
    });
    without.collect()
}

#[test]
fn a_lost_token_seldom_gives_more_than_one_error() {
    let scripts: Vec<_> = VALID.iter().flat_map(|(_, text)| without_each_token(text)).collect();
    let cascades: Vec<_> = scripts
        .iter()
        .map(|(place, text)| (place, parse(text).diagnostics.len()))
        .filter(|&(_, errors)| errors > 1)
        .collect();
    assert!(cascades.len() * 50 <= scripts.len(), "of {}: {cascades:?}", scripts.len());
}
