//! The one style. `random` plays its programs formatted too.

use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use posec_lang::FileId;
use posec_lang::syntax::{Kind, tokens};

fn format(text: &str) -> Option<String> {
    posec_lang::format(FileId(0), text).ok()
}

/// With other spaces wherever it has some.
fn untidy(text: &str, rng: &mut Rng) -> String {
    let piece = |(kind, range): (Kind, std::ops::Range<usize>)| match kind {
        Kind::Whitespace => {
            "\n".repeat(text[range].matches('\n').count()) + [" ", "\t", "     "][rng.usize(..3)]
        }
        _ => text[range].into(),
    };
    tokens(text).into_iter().map(piece).collect()
}

/// Its tokens and comments, line by line, as a line's end has a meaning.
fn words(text: &str) -> Vec<Vec<&str>> {
    let mut lines = vec![Vec::new()];
    for (kind, range) in tokens(text) {
        if &text[range.clone()] == ">=" {
            // The parser splits it after a type.
            lines.last_mut().unwrap().extend([">", "="]);
        } else if kind != Kind::Whitespace {
            lines.last_mut().unwrap().push(text[range].trim_end());
        } else if text[range].contains('\n') {
            lines.push(Vec::new());
        }
    }
    lines.retain(|line| !line.is_empty());
    lines
}

/// Formats a script, and checks that neither its own spacing nor a second pass matters.
pub fn styled(text: &str, seed: u64) -> String {
    let styled = format(text).unwrap_or_else(|| panic!("it is refused:\n{text}"));
    assert_eq!(words(&styled), words(text));
    assert_eq!(format(&styled).as_ref(), Some(&styled));
    assert_eq!(format(&untidy(text, &mut Rng::with_seed(seed))).as_ref(), Some(&styled));
    styled
}

fn scripts(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let within = |path: PathBuf| match path.file_name().unwrap().to_str().unwrap() {
        "target" | "node_modules" | ".git" => Vec::new(),
        _ if path.is_dir() => scripts(&path),
        name => name.ends_with(".pose").then(|| path.clone()).into_iter().collect(),
    };
    entries.flat_map(within).collect()
}

#[test]
fn every_script_in_the_repository_keeps_its_words_and_settles() {
    let texts = scripts(Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap())
        .into_iter()
        .map(|path| posec::internal::script_text(&fs::read(path).unwrap()).ok());
    let sound = texts
        .flatten()
        .filter(|text| posec_lang::syntax::parse_lossless(FileId(0), text).1.is_empty());
    let styled: Vec<_> = (0..).zip(sound).map(|(seed, text)| styled(&text, seed)).collect();
    assert!(styled.len() > 100);
}

#[test]
fn it_spaces_indents_and_aligns() {
    let text = "\n\n/// Picks.\nchooser gait(speed:float,hurt : bool)->Clip{\n\n..0.2,_=>\"立つ\" // Still.\n0.2..10 ,true=>limp\n\n\n\n// The rest.\nelse=>run\n}\n\
        graph g( x=-1.0 )on body{\nlet y=-x*(2+x)\nplay( gait(y,false),rate:2 )\n|>mirror()\n}";
    insta::assert_snapshot!(styled(text, 0));
}
