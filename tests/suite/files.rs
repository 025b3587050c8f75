//! Scripts and the files that they name, as editors, exporters and file systems really leave them.

use std::fs;

use posec::{DiskLoader, Engine, Error, MemoryLoader, Program};

use crate::diagnostics::stage::{asset, column, messages};

fn fox(clips: &[&str]) -> String {
    asset(&column(&["hip", "head"]), clips, 1.0)
}

/// Loads the first of some files, which have `Fox.glb` beside them.
pub fn load(files: &[(&str, &str)]) -> Result<Program, Error> {
    let loader = MemoryLoader::new().with("Fox.glb", fox(&["Walk"]));
    let loader = files.iter().fold(loader, |loader, (name, text)| loader.with(name, *text));
    Engine::new().loader(loader).load(files[0].0)
}

fn load_bytes(script: &[u8]) -> Result<Program, Error> {
    let loader = MemoryLoader::new().with("Fox.glb", fox(&["Walk"])).with("hero.pose", script);
    Engine::new().loader(loader).load("hero.pose")
}

/// Each diagnostic in a line.
pub fn said(loaded: &Result<Program, Error>) -> Vec<String> {
    let found = loaded.as_ref().map_or_else(Error::diagnostics, Program::warnings);
    let line = |it: &posec::Diagnostic| {
        let place = format!("{}:{}:{}", it.file(), it.line(), it.column());
        format!("{place} {} {}", it.code(), it.message()).replace('\\', "/")
    };
    found.iter().map(line).collect()
}

/// The output `x` of the first graph, after a step of a quarter of a second.
pub fn x(loaded: Result<Program, Error>) -> f32 {
    assert_eq!(messages(&loaded), "");
    let graph = loaded.unwrap().graphs()[0].clone();
    let mut instance = graph.spawn();
    instance.update(0.25);
    instance.get(graph.output("x").unwrap()).unwrap()
}

/// A graph on the fox whose output `x` is an expression.
pub fn graph_of(x: &str) -> String {
    format!("asset fox = \"Fox.glb\"\ngraph g on fox {{\n\toutput x: float = {x}\n\t\"Walk\"\n}}\n")
}

fn encodings(text: &str) -> Vec<Vec<u8>> {
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let lines = ["\n", "\r\n", "\r"].map(|end| text.replace('\n', end));
    let each = |text: String| {
        let marked = format!("\u{feff}{text}");
        [
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
            marked.into(),
            text.into(),
        ]
    };
    lines.into_iter().flat_map(each).collect()
}

#[test]
fn every_encoding_and_line_ending_gives_the_same_program() {
    let script =
        format!("// Größe 🦊\nlet größe = 3 +\n    4\n{}", graph_of("größe\n        |> max(2)"));
    for bytes in encodings(&script) {
        assert_eq!(x(load_bytes(&bytes)), 7.0);
    }
}

#[test]
fn every_encoding_and_line_ending_gives_the_same_messages() {
    let script = format!("let größe = nothing\n{}", graph_of("grösse"));
    let clean = load_bytes(script.as_bytes());
    assert_eq!(
        said(&clean),
        [
            "hero.pose:1:13 E0201 there is nothing named `nothing` here",
            "hero.pose:4:20 E0201 there is nothing named `grösse` here"
        ]
    );
    for bytes in encodings(&script) {
        assert_eq!(messages(&load_bytes(&bytes)), messages(&clean));
    }
}

#[test]
fn a_backslash_is_a_separator_and_paths_start_at_their_script() {
    let loaded = load(&[
        (
            "game/hero.pose",
            "use \"..\\shared\\tools.pose\"\ngraph g on fox { output x = two\n\"New\" }",
        ),
        ("shared/tools.pose", "asset fox = \"takes\\new.glb\"\nlet two = 2.0"),
        ("shared/takes/new.glb", &fox(&["New"])),
    ]);
    assert_eq!(x(loaded), 2.0);
}

#[test]
fn wrong_letter_case_loads_with_a_warning_if_only_one_file_fits() {
    let script = "use \"Lib/tools.pose\"\nasset fox = \"fox.glb\"\ngraph g on fox { walk }";
    let files = [("hero.pose", script), ("lib/Tools.pose", "clip walk = \"Walk\"")];
    let loaded = load(&files);
    assert_eq!(loaded.as_ref().unwrap().graphs().len(), 1);
    let fixes = loaded.as_ref().unwrap().warnings().iter().map(|it| posec::internal::advice(it).1);
    assert_eq!(fixes.collect::<Vec<_>>(), [Some("\"lib/Tools.pose\""), Some("\"Fox.glb\"")]);

    assert_eq!(
        said(&load(&[files[0], files[1], ("FOX.glb", "")]))[1..],
        [
            "hero.pose:2:13 E0802 fox.glb could mean any of FOX.glb, Fox.glb: write its letter case exactly"
        ]
    );
}

#[test]
fn a_wildcard_joins_files_in_the_order_of_their_bytes() {
    let takes =
        ["b", "a10", "Z", "a2", "é"].map(|name| (format!("takes/{name}.glb"), fox(&[name])));
    let script = "asset takes = \"takes/*.glb\"\ngraph g on takes { \"nothing like them\" }";
    let mut files = vec![("hero.pose", script), ("takes/notes.txt", ""), ("takes/._b.glb", "")];
    files.extend(takes.iter().map(|(name, text)| (name.as_str(), text.as_str())));
    let error = load(&files).unwrap_err();
    let [only] = error.diagnostics() else { panic!("{error}") };
    let help = posec::internal::advice(only).0;
    assert_eq!(help, Some(r#"the clips are "Z", "a10", "a2", "b" and "é""#));
}

/// A take of two frames whose header counts `frames`, with a neck of some length.
fn take(neck: f32, frames: u32) -> String {
    format!(
        "HIERARCHY\nROOT hip {{ OFFSET 0 0 0 CHANNELS 1 Zrotation\nJOINT head {{ OFFSET 0 {neck} 0 }} }}\n\
         MOTION\nFrames: {frames}\nFrame Time: 1\n0\n90\n"
    )
}

#[test]
fn takes_of_two_actors_play_from_one_asset_and_a_wrong_count_only_warns() {
    let (short, tall) = (take(1.0, 2), take(2.0, 9));
    for path in ["takes\\new.bvh", "takes/*.bvh"] {
        let script = format!("asset takes = \"{path}\"\ngraph g on takes {{ \"new\" }}");
        let loaded =
            load(&[("hero.pose", &script), ("takes/a.bvh", &short), ("takes/new.bvh", &tall)]);
        let said = said(&loaded);
        let warning = "takes/new.bvh: its header says 9 frames, but it has 2";
        assert!(matches!(&said[..], [only] if only.ends_with(warning)), "{said:?}");

        let graph = loaded.unwrap().graph("g").unwrap();
        let (mut instance, mut pose) = (graph.spawn(), graph.model_pose());
        instance.update(0.5);
        instance.evaluate(&mut pose);
        let [x, y, ..] = pose.matrices()[graph.joint("head").unwrap()][3];
        assert!((x + 2.0_f32.sqrt()).abs() < 5e-3 && (x + y).abs() < 5e-3, "{x}, {y}");
    }
}

#[test]
fn a_habit_from_elsewhere_is_one_error_that_offers_the_spelling() {
    let script = graph_of("if true && true { 1 } else { 0 }");
    for (right, wrong, fix) in
        [("\"Walk\"", "“Walk”", "\"Walk\""), ("\"Walk\"", "\"Walk\";", ""), ("&&", "and", "&&")]
    {
        let error = load_bytes(script.replace(right, wrong).as_bytes()).unwrap_err();
        let [only] = error.diagnostics() else { panic!("{error}") };
        assert_eq!(posec::internal::advice(only).1, Some(fix));
    }
}

#[test]
fn a_wildcard_uses_every_script_but_its_own() {
    let main = format!("use \"*.pose\"\n{}", graph_of("a + b"));
    assert_eq!(
        x(load(&[("hero.pose", &main), ("a.pose", "let a = 1"), ("b.pose", "let b = 2")])),
        3.0
    );
}

#[test]
fn odd_bone_and_clip_names_work_everywhere() {
    let bones = ["mixamorig:Hips", "Bip01 L Thigh", "DEF-shin.L", "左足首", "the \"toe\" \\ tip"];
    let script = r#"
        asset odd = "odd file (1).glb"
        skeleton body from odd {
            chain leg = "Bip01 L Thigh".."左足首"
            mask lower = ["DEF-shin.L"..]
            socket tip = "the ""toe"" \ tip"
        }
        clip wave = odd."Armature|Take 001|Layer0" { additive from "ходьба.001" }
        rig lift() { local["the ""toe"" \ tip"].position.y = leg.len + model[tip].scale.x }
        graph g on body { "ходьба.001" |> add(wave, mask: lower) |> lift() }
    "#;
    let odd = asset(&column(&bones), &["Armature|Take 001|Layer0", "ходьба.001"], 1.0);
    let loaded = load(&[("hero.pose", script), ("odd file (1).glb", &odd)]);
    assert_eq!(messages(&loaded), "");
    let graph = loaded.unwrap().graph("g").unwrap();
    assert_eq!(graph.joints().map(|joint| joint.0).collect::<Vec<_>>(), bones);
    graph.clip("Armature|Take 001|Layer0").unwrap();
    let (mut instance, mut pose) = (graph.spawn(), graph.model_pose());
    instance.update(0.5);
    instance.evaluate(&mut pose);
    // The hips are halfway from 1 to 2, three bones of 1 follow, and the rig makes the last 4.
    let height = pose.matrices()[graph.joint(bones[4]).unwrap()][3][1];
    assert!((height - 8.5).abs() < 1e-3, "{height}");
}

#[test]
fn a_confined_loader_refuses_scripts_and_assets_outside_its_folder() {
    let folder = tempfile::tempdir().unwrap();
    let mods = folder.path().join("mods");
    fs::create_dir(&mods).unwrap();
    for place in [folder.path(), &mods] {
        fs::write(place.join("Fox.glb"), fox(&["Walk"])).unwrap();
        fs::write(place.join("tools.pose"), "let two = 2").unwrap();
    }
    let load = |loader: DiskLoader, script: &str| {
        fs::write(mods.join("hero.pose"), script).unwrap();
        Engine::new().loader(loader).load(mods.join("hero.pose"))
    };
    let confined = || DiskLoader::confined(&mods).unwrap();
    let inside = format!("use \"../mods/tools.pose\"\n{}", graph_of("two"));
    assert_eq!(x(load(confined(), &inside)), 2.0);
    let absolute = format!("\"{}", folder.path().join("Fox.glb").display());
    for (from, to) in
        [("../mods/", "../"), ("\"Fox", "\"..\\Fox"), ("\"Fox", "\"../*"), ("\"Fox.glb", &absolute)]
    {
        let outside = inside.replace(from, to);
        assert_eq!(x(load(DiskLoader::new(), &outside)), 2.0);
        let said = said(&load(confined(), &outside));
        assert!(
            matches!(&said[..], [only] if only.contains("outside the allowed folder")),
            "{said:?}"
        );
    }
}

#[test]
fn a_script_that_cannot_be_read_is_one_error_that_names_it() {
    let missing = Engine::new().loader(MemoryLoader::new()).load("hero.pose");
    assert_eq!(
        messages(&missing),
        "error[E0801]: cannot read hero.pose: there is no such file\n--> hero.pose"
    );
    for (bytes, cause) in [
        (
            &b"l\0e\0t\0"[..],
            "a zero byte, as in a binary file or in unmarked UTF-16, at line 1; save the file as UTF-8",
        ),
        (
            b"version https://git-lfs.github.com/spec/v1\n",
            "it is a Git LFS pointer, not the file itself; run `git lfs pull`",
        ),
        (b"// cut\0", "it ends in zero bytes, as a file does whose saving was cut short"),
        (b"\n// caf\xe9\n", "invalid UTF-8 at line 2; save the file as UTF-8"),
    ] {
        assert_eq!(
            said(&load_bytes(bytes)),
            [format!("hero.pose:1:1 E0801 cannot read hero.pose: {cause}")]
        );
    }
    let folder = tempfile::tempdir().unwrap();
    assert!(Engine::new().load(folder.path()).unwrap_err().to_string().contains("it is a folder"));
}

#[test]
fn an_empty_script_is_a_program_with_no_graphs() {
    assert!(load_bytes(b"").unwrap().graphs().is_empty());
}

#[test]
fn each_file_of_a_chain_a_cycle_or_a_diamond_is_read_once() {
    let main = format!(
        "use \"a.pose\"\nuse \"lib/b.pose\"\nuse \"./hero.pose\"\nlet one = 1\n{}",
        graph_of("a + b + c")
    );
    let files = [
        ("lib/../hero.pose", main.as_str()),
        ("a.pose", "use \"lib/c.pose\"\nlet a = c * 10"),
        ("lib/b.pose", "use \"c.pose\"\nuse \"../lib/../a.pose\"\nlet b = c * 100"),
        ("lib/c.pose", "use \"../hero.pose\"\nlet c = one + 1"),
    ];
    assert_eq!(x(load(&files)), 222.0);
}

#[test]
fn a_mistake_is_shown_in_the_file_that_has_it() {
    let files = [
        ("hero.pose", "use \"lib/tools.pose\"\nlet two = 2"),
        ("lib/tools.pose", "let two = 2\nfn half() -> int { 0.5 }"),
    ];
    assert_eq!(
        said(&load(&files)),
        ["lib/tools.pose:2:20 E0401 expected an `int`, but found a `float`"]
    );
}

#[test]
fn a_use_that_fails_is_one_error_however_many_names_it_would_bring() {
    for line in [
        "use tools",
        "use tools.pose",
        "use",
        "use \"tools.pose",
        "use 'tools.pose'",
        "use \"tools.pose\" as",
        "use \"tool.pose\"",
        "use \"tools\"",
        "import tools",
        "import \"tools.pose\"",
        "from tools import double",
        "usr \"tools.pose\"",
    ] {
        let main =
            format!("{line}\ngraph g(side: Side) on fox {{ output x = double(two)\n\"Walk\" }}");
        let tools = "asset fox = \"Fox.glb\"\nenum Side { Left }\nlet two = 2\nfn double(x: int) -> int { x * 2 }";
        let said = said(&load(&[("hero.pose", &main), ("tools.pose", tools)]));
        assert!(
            matches!(&said[..], [only] if only.starts_with("hero.pose:1:")),
            "{line}: {said:#?}"
        );
    }
}

#[test]
fn a_scripts_name_wins_over_the_librarys_which_goes_on_using_its_own() {
    let own = "let pi = 3\nfn clamp(x: float) -> float { 100 }\nfn play(x: float) -> float { x }\n\
               fn _clock() -> float { 1000 }\n";
    let main = format!(
        "use \"own.pose\"\n{}",
        graph_of("pi + clamp(1) + saturate(7) + play(20) + _clock()")
    );
    assert_eq!(x(load(&[("hero.pose", &main), ("own.pose", own)])), 1124.0);
}

#[test]
fn two_names_for_one_file_are_one_asset() {
    let script = "asset a = \"Fox.glb\"\nasset b = \"./Fox.glb\"\nskeleton c from \"Fox.glb\"\n\
                  graph g on c { output x = dt\nblend(a.\"Walk\", b.\"Walk\", 0.5) |> layer(\"Walk\") }";
    assert_eq!(x(load(&[("hero.pose", script)])), 0.25);
}

#[test]
fn use_reads_only_pose_files() {
    let notes = ("lib/notes.txt", "private words");
    for written in ["lib/notes.txt", "lib/NOTES.txt", "lib/*"] {
        let loaded = load(&[("hero.pose", &format!("use \"{written}\"")), notes]);
        assert_eq!(
            said(&loaded).last().unwrap(),
            "hero.pose:1:5 E0801 `use` reads only `.pose` files"
        );
        assert!(!messages(&loaded).contains("private"));
    }
    let main = format!("use \"lib/*\"\n{}", graph_of("two"));
    assert_eq!(x(load(&[("hero.pose", &main), ("lib/two.POSE", "let two = 2"), notes])), 2.0);
}

#[cfg(unix)]
#[test]
fn a_link_is_read_as_a_script_only_if_it_leads_to_one() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::write(path("notes.txt"), "private words").unwrap();
    fs::write(path("real.pose"), "let two = 2").unwrap();
    for (target, link) in [("notes.txt", "bad"), ("real.pose", "good")] {
        std::os::unix::fs::symlink(target, path(&format!("{link}.pose"))).unwrap();
        fs::write(path(&format!("uses_{link}.pose")), format!("use \"{link}.pose\"")).unwrap();
    }
    assert!(Engine::new().load(path("uses_good.pose")).is_ok());
    for script in ["bad.pose", "uses_bad.pose"] {
        let error = Engine::new().load(path(script)).unwrap_err().to_string();
        assert!(
            error.contains("not a `.pose` file") && !error.contains("private words"),
            "{error}"
        );
    }
}

/// Its script has `use "two.inc"`, and that file was in UTF-16 without a byte order mark.
#[test]
fn a_baked_file_opens_whatever_its_scripts_were_called_or_saved_as() {
    let loader = MemoryLoader::new().with("a.baked", include_bytes!("../formats/included.1.baked"));
    assert_eq!(x(Engine::new().loader(loader).load("a.baked")), 2.0);
}
