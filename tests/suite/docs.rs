//! The docs' scripts compile, and the library's page says what its comments do.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use posec::{Engine, MemoryLoader};
use posec_tests::{Play, SCRIPT};

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let all = fs::read_dir(root().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    all.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

/// The examples on one page make one script. The tutorial has a test of its own.
#[test]
fn the_scripts_on_each_page_compile_and_play_cleanly() {
    let mut graphs = 0;
    let pages = files("docs", "md").into_iter().chain(files("", "md"));
    for page in pages.filter(|page| !page.ends_with("tutorial.md")) {
        let text = fs::read_to_string(&page).unwrap();
        let script: String =
            text.split("```pose").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
        let files = MemoryLoader::new()
            .with("face.csv", include_str!("../../assets/tests/import/samples/take.csv"))
            .with("talk.tsv", include_str!("../formats/courier/talk.tsv"))
            .with("hero.vrm", crate::avatars::avatar().labelled().text())
            .with("wave.vrma", crate::avatars::clip().labelled().text())
            .with("coin.png", crate::faces::picture());
        let program = Engine::new().loader(files.with(SCRIPT, script)).load(SCRIPT);
        let program = program.unwrap_or_else(|error| panic!("{}\n{error}", page.display()));
        assert!(program.warnings().is_empty(), "{:?}", program.warnings());
        for graph in program.graphs() {
            let mut instance = graph.spawn();
            instance.update(0.1);
            posec::Physics::new().step(&mut [&mut instance], 0.1, &());
            instance.evaluate(&mut graph.model_pose());
            assert_eq!(instance.faults().len(), 0, "{graph:?}");
            graphs += 1;
        }
    }
    assert!(graphs >= 5);
}

#[test]
fn the_examples_play_cleanly() {
    let examples = files("examples", "pose");
    assert!(!examples.is_empty());
    for example in examples {
        let mut play = Play::of(|interpret| {
            let program = Engine::new().interpret(interpret).load(&example).unwrap();
            assert!(program.warnings().is_empty(), "{:?}", program.warnings());
            program
        });
        (0..60).for_each(|_| _ = play.step(1.0 / 30.0));
        assert_eq!(play.faults(), [""; 0]);
    }
}

/// A public name of the library.
pub struct Entry {
    name: String,
    /// The file that first declares it.
    file: &'static str,
    /// Each comment, with the declarations that follow it.
    pub forms: Vec<(String, Vec<String>)>,
}

/// Those that start the declarations that are listed.
const WORDS: [&str; 11] =
    ["fn", "node", "rig", "let", "enum", "event", "struct", "interface", "layers", "asset", "slot"];

/// A line of an interface, if it is a comment or a member, without any value or body.
fn member(line: &str) -> Option<String> {
    let is_listed = ["    /// ", "    let ", "    node "].iter().any(|it| line.starts_with(it));
    let heading = line.split(" = ").next()?.split(" {").next()?;
    is_listed.then(|| format!("{heading}\n"))
}

pub fn entries() -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    for &(file, text) in posec_stdlib::FILES.iter().chain(posec_stdlib::SCRIPTS) {
        let (mut lines, mut docs) = (text.lines(), Vec::new());
        while let Some(line) = lines.next() {
            docs.extend(line.strip_prefix("/// ").or((line == "///").then_some("")));
            if line.is_empty() && !file.ends_with(".pose") {
                docs.clear();
            }
            if line.starts_with("private ") {
                docs.clear();
            }
            let mut heading = line.trim_start_matches("builtin ").to_owned();
            let declared = line.trim_start_matches("builtin ").trim_start_matches("extern ");
            let Some((word, rest)) = declared.split_once(' ').filter(|it| WORDS.contains(&it.0))
            else {
                continue;
            };
            let name = rest.split(['(', '<', ' ', ':']).next().unwrap().to_owned();
            while word == "struct" && !heading.ends_with('}') {
                write!(heading, "\n{}", lines.next().unwrap()).unwrap();
            }
            if word == "interface" {
                let members = lines.by_ref().take_while(|&line| line != "}");
                heading =
                    format!("{heading}\n{}}}", members.filter_map(member).collect::<String>());
            }
            while heading.matches('(').count() > heading.matches(')').count()
                && !heading.contains(" { ")
                || heading.ends_with(',')
            {
                write!(heading, "\n{}", lines.next().unwrap()).unwrap();
            }
            let body = heading
                .find(" { ")
                .filter(|_| !heading.contains('\n') && !matches!(word, "enum" | "struct"))
                .or(heading
                    .rfind(" {")
                    .filter(|_| heading.ends_with('{') || heading.ends_with("{}")));
            heading.truncate(body.or(heading.find(" = _")).unwrap_or(heading.len()));
            let docs = std::mem::take(&mut docs).join("\n");
            // Of a script's own names, only those that it documents are promised.
            if docs.is_empty() && !file.ends_with(".pose") {
                continue;
            }
            let known = entries.iter().position(|entry| entry.name == name).unwrap_or_else(|| {
                assert!(!docs.is_empty(), "`{name}` has no `///` comment");
                entries.push(Entry { name, file, forms: Vec::new() });
                entries.len() - 1
            });
            match entries[known].forms.last_mut() {
                Some(last) if docs.is_empty() => last.1.push(heading),
                _ => entries[known].forms.push((docs, vec![heading])),
            }
        }
    }
    entries
}

#[test]
fn the_library_page_is_up_to_date() {
    let mut page = "# The library\n\nEvery script can use these, with no `use` except for the last section. They are written in the language, in \
        [`stdlib/library`](../stdlib/library),\nand this page is made from their comments.\n"
        .to_owned();
    let entries = entries();
    for &(file, text) in posec_stdlib::FILES.iter().chain(posec_stdlib::SCRIPTS) {
        let opening: Vec<_> = text.lines().map_while(|line| line.strip_prefix("// ")).collect();
        let opening = opening.join("\n");
        let (title, introduction) = match opening.strip_prefix(&format!("`{file}`: ")) {
            Some(rest) => (file, format!("With `use \"{file}\"`, a script has {rest}")),
            None => opening.split_once(". ").map(|it| (it.0, it.1.into())).unwrap(),
        };
        write!(page, "\n## {title}\n\n{introduction}\n").unwrap();
        for entry in entries.iter().filter(|entry| entry.file == file) {
            write!(page, "\n### {}\n", entry.name).unwrap();
            for (docs, headings) in &entry.forms {
                write!(page, "\n{docs}\n\n```text\n{}\n```\n", headings.join("\n")).unwrap();
            }
        }
    }
    let path = root().join("docs/library.md");
    if std::env::var("INSTA_UPDATE").is_ok_and(|update| update == "always") {
        fs::write(&path, &page).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap().replace('\r', "") == page,
        "run `INSTA_UPDATE=always cargo test`"
    );
}
