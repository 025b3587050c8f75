use std::collections::BTreeSet;

use posec_lang::FileId;
use posec_lang::syntax::{Kind, parse_lossless};
use serde_json::{Value, json};

use crate::client::{Client, bytes, edited};

const SHARED: &str = r#"asset dummy = "std:mannequin"
skeleton body from dummy { mask upper = ["spine_01"..: 100%] }
curve Grip
enum Mood { Calm, Angry }
struct Aim { yaw: float, pitch: float }

/// The usual gait.
clip walk = "Walk"
/// Twice as much.
fn doubled(value: float, more = 0.0) -> float { value * 2 + more }
"#;

const HERO: &str = r#"use "shared.pose"

graph hero(速さ = 1.0, mood: Mood = Calm, aim: Aim, hit: trigger<float>, target = vec3(1)) on body {
    let pace = damp(doubled(速さ), half_life: 0.1s) // 🏃 走る
    machine legs over 0.2s {
        state idle = "Idle"
        state moving = play(walk, rate: pace + aim.yaw)
        idle -> moving when 速さ > 0.1 && mood == Calm
        moving -> idle when 速さ <= 0.1
    }
}
"#;

fn start() -> Client {
    Client::new(&[("shared.pose", SHARED), ("hero.pose", HERO)])
}

/// The hero's text, with the first `old` replaced.
fn with(old: &str, new: &str) -> String {
    assert!(HERO.contains(old), "{old}");
    HERO.replacen(old, new, 1)
}

/// Asks at the `¦` in a piece of the hero's text.
fn at(client: &mut Client, method: &str, piece: &str, params: Value) -> Value {
    client.ask(method, "hero.pose", &with(&piece.replace('¦', ""), piece), params)
}

#[test]
fn a_mistake_is_placed_in_utf16_and_its_quick_fix_mends_it() {
    for ending in ["\n", "\r\n"] {
        let mut client = start();
        assert_eq!(client.write("hero.pose", HERO), [] as [Value; 0]);
        let marked = with(
            r#"state idle = "Idle""#,
            r#"state idle = if 速さ > 𝑥 { "Wl¦ak" } else { "Idle" }"#,
        );
        let marked = marked.replace("aim: Aim", "aim: Aim, 𝑥 = 0.0").replace('\n', ending);
        let text = marked.replace('¦', "");
        let [found] = &client.write("hero.pose", &text)[..] else { panic!("one mistake") };
        assert_eq!(
            (&found["code"], &text[bytes(&text, &found["range"])]),
            (&json!("E0301"), "\"Wlak\"")
        );

        let fixes = client.ask("codeAction", "hero.pose", &marked, json!({}));
        let mended = edited(&text, &fixes[0]["edit"]["changes"][client.uri("hero.pose")]);
        assert_eq!(mended, text.replace("Wlak", "Walk"));
        assert_eq!(client.write("hero.pose", &mended), [] as [Value; 0]);
        assert!(client.quit());
    }
}

#[test]
fn an_unsaved_edit_counts_in_the_files_that_use_it() {
    let mut client = start();
    client.write("shared.pose", &SHARED.replace("doubled", "twice"));
    let found = client.write("hero.pose", HERO);
    assert_eq!(&HERO[bytes(HERO, &found[0]["range"])], "doubled");
}

#[test]
fn completion_knows_the_assets_and_half_typed_code() {
    let mut client = start();
    for (old, new, wanted, unwanted) in [
        (r#""Idle""#, r#""Wa¦""#, "Walk", "pelvis"),
        (r#""Idle""#, r#"play("¦"#, "Run", "damp"),
        (r#""Idle""#, r#"dummy."¦""#, "Run", "pelvis"),
        (
            r#""Idle""#,
            r#"play(walk) |> two_bone_ik("¦".."foot_l", vec3(0, 0, 0))"#,
            "foot_l",
            "Walk",
        ),
        (r#""Idle""#, r#"play(walk) |> two_bone_ik("thigh_l".."¦"#, "foot_l", "damp"),
        (r#""Idle""#, r#"play(walk) |> two_bone_ik("¦")"#, "foot_l", "Walk"),
        (r#""Idle""#, r#"play(walk) |> layer("¦")"#, "Walk", "foot_l"),
        ("aim.yaw)", "doubled(速¦", "速さ", "yaw"),
        ("aim.yaw)", "play(walk).curve(G¦", "Grip", "\"Walk\""),
        ("aim.yaw)", "aim.¦", "pitch", "walk"),
        ("mood == Calm", "mood == Mood.¦", "Angry", "walk"),
        ("aim.yaw)", "hit.¦)", "value", "walk"),
        ("aim.yaw)", "target.¦", "xz", "yaw"),
        ("graph hero", "clip run = \"Run\" { once, ro¦ }\ngraph hero", "root_motion", "damp"),
        ("\"shared.pose\"", "\"std:¦\"", "std:locomotion", "hero.pose"),
        ("graph hero", "asset other = \"std:¦\"\ngraph hero", "std:mannequin", "std:locomotion"),
        ("aim.yaw)", "速¦", "速さ", "value"),
        ("half_life: 0.1s)", "ha¦", "half_life", "more"),
        ("moving -> idle when 速さ <= 0.1", "moving -> ¦", "idle", "damp"),
        ("play(walk, rate: pace + aim.yaw)", "walk |> inert¦", "inertialize", "value"),
    ] {
        let list = client.ask("completion", "hero.pose", &with(old, new), json!({}));
        let items = list
            .get("items")
            .unwrap_or(&list)
            .as_array()
            .unwrap_or_else(|| panic!("{new}: {list}"));
        let has = |name: &str| {
            items
                .iter()
                .any(|item| item["label"].as_str().unwrap().trim_end_matches([':', ' ']) == name)
        };
        assert!(
            has(wanted) && !has(unwanted),
            "{new}: {:?}",
            items.iter().map(|it| &it["label"]).take(40).collect::<Vec<_>>()
        );
    }
}

#[test]
fn hover_gives_docs_types_and_measurements() {
    let mut client = start();
    for (piece, wanted) in [
        ("play(wa¦lk", &["The usual gait.", "lasts 1.07 s", "1.40 m/s"][..]),
        ("\"Id¦le\"", &["lasts 4.00 s"]),
        ("dou¦bled", &["fn doubled(value: float, more = 0.0) -> float", "Twice as much."]),
        ("when 速¦さ", &["速さ: float"]),
        ("da¦mp", &["half_life"]),
    ] {
        let text = at(&mut client, "hover", piece, json!({}))["contents"]["value"].to_string();
        assert!(wanted.iter().all(|it| text.contains(it)), "{piece}: {text}");
    }
}

#[test]
fn signature_help_follows_a_call_that_is_not_closed() {
    let mut client = start();
    for (call, wanted) in [
        ("doubled(¦", "value"),
        ("doubled(速さ, ¦", "more"),
        ("速さ |> doubled(¦", "more"),
        ("doubled(more: ¦", "more"),
    ] {
        let help = client.ask(
            "signatureHelp",
            "hero.pose",
            &with("damp(doubled(速さ), half_life: 0.1s) // 🏃 走る", call),
            json!({}),
        );
        let signature = &help["signatures"][0];
        let active =
            signature.get("activeParameter").unwrap_or(&help["activeParameter"]).as_u64().unwrap();
        let label = &signature["parameters"][active as usize]["label"];
        let label = label.as_str().unwrap_or_else(|| {
            &signature["label"].as_str().unwrap()[label[0].as_u64().unwrap() as usize..]
        });
        assert!(label.starts_with(wanted), "{call}: {help}");
    }
}

#[test]
fn definitions_are_found_in_other_files_and_in_the_library() {
    let mut client = start();
    for (piece, file, name) in [
        ("dou¦bled", "shared.pose", "doubled"),
        ("aim.y¦aw", "shared.pose", "yaw"),
        ("== Ca¦lm", "shared.pose", "Calm"),
        ("&& mo¦od", "hero.pose", "mood"),
        ("-> mov¦ing", "hero.pose", "moving"),
        ("da¦mp", ".pose", "damp"),
    ] {
        let place = &at(&mut client, "definition", piece, json!({}))[0];
        let uri = place["uri"].as_str().unwrap_or_else(|| panic!("{piece}"));
        let path = percent_encoding::percent_decode_str(uri.strip_prefix("file://").unwrap())
            .decode_utf8()
            .unwrap();
        let text = std::fs::read_to_string(&*path).unwrap();
        assert!(
            uri.ends_with(file) && &text[bytes(&text, &place["range"])] == name,
            "{piece}: {place}"
        );
    }
}

#[test]
fn a_script_of_the_library_can_be_read_but_not_changed() {
    let folder = crate::project(&[]);
    crate::support::posec(folder.path(), "new .");
    let text = std::fs::read_to_string(folder.path().join("hero.pose")).unwrap();
    let mut client = Client::new(&[("hero.pose", &text)]);
    assert_eq!(client.write("hero.pose", &text), [] as [Value; 0]);
    let mut ask = |method: &str, piece: &str, params: Value| {
        let marked = text.replacen(&piece.replace('¦', ""), piece, 1);
        client.ask(method, "hero.pose", &marked, params)
    };
    for (piece, name) in [("ro¦am(", "roam"), (": Ga¦its", "Gaits"), ("\"std:loco¦motion", "")] {
        let place = &ask("definition", piece, json!({}))[0];
        let uri = place["uri"].as_str().unwrap_or_else(|| panic!("{piece}"));
        let path = percent_encoding::percent_decode_str(&uri["file://".len()..]).decode_utf8();
        let library = std::fs::read_to_string(&*path.unwrap()).unwrap();
        assert!(
            uri.ends_with("/locomotion.pose") && &library[bytes(&library, &place["range"])] == name
        );
    }
    assert!(ask("hover", "ro¦am(", json!({})).to_string().contains("controller"));
    for piece in ["ro¦am(", "chain Spi¦ne", "walk¦ing ="] {
        let answer = ask("rename", piece, json!({"newName": "other"}));
        assert!(answer["changes"].is_null(), "{piece}: {answer}");
    }

    let own = format!("{text}struct Way {{ to: vec3 }}\n");
    assert_eq!(client.write("hero.pose", &own).len(), 0);
}

#[test]
fn renaming_reaches_every_use_and_is_refused_where_it_would_change_the_meaning() {
    let mut client = start();
    let uses = |client: &mut Client, declaration: bool| {
        at(
            client,
            "references",
            "when 速¦さ",
            json!({"context": {"includeDeclaration": declaration}}),
        )
        .as_array()
        .unwrap()
        .len()
    };
    assert_eq!([uses(&mut client, true), uses(&mut client, false)], [4, 3]);
    for (piece, old, new) in [
        ("when 速¦さ", "速さ", "скорость"),
        ("dou¦bled", "doubled", "twice"),
        ("-> mov¦ing", "moving", "going"),
    ] {
        let changes = at(&mut client, "rename", piece, json!({"newName": new}))["changes"].clone();
        for (name, text) in [("hero.pose", HERO), ("shared.pose", SHARED)] {
            let edits = changes.as_object().unwrap().iter().find(|it| it.0.ends_with(name));
            assert_eq!(edits.map_or(text.into(), |it| edited(text, it.1)), text.replace(old, new));
        }
    }
    for (piece, new) in
        [("pa¦ce", "速さ"), ("pa¦ce", "two words"), ("-> mov¦ing", "idle"), ("da¦mp", "smooth")]
    {
        assert!(
            at(&mut client, "rename", piece, json!({"newName": new}))["message"].is_string(),
            "{piece} as {new}"
        );
    }
}

#[test]
fn an_outline_nests_and_formatting_restores_the_style() {
    let mut client = start();
    let graph = &at(&mut client, "documentSymbol", "¦use", json!({}))[0];
    let machine = &graph["children"][0];
    assert_eq!(
        [&graph["name"], &machine["name"], &machine["children"][1]["name"]],
        ["hero", "legs", "moving"]
    );

    let untidy = HERO.replace("    ", "\t").replace(" = ", "=");
    assert_eq!(
        edited(&untidy, &client.ask("formatting", "hero.pose", &format!("¦{untidy}"), json!({}))),
        HERO
    );
    assert_eq!(client.ask("formatting", "hero.pose", "graph ¦(", json!({})), json!([]));
}

#[test]
fn every_request_is_answered_at_every_stage_of_typing() {
    let mut client = start();
    let whole = format!("{SHARED}{}", with("use \"shared.pose\"", ""));
    for (end, _) in whole.char_indices().step_by(7) {
        for method in [
            "completion",
            "signatureHelp",
            "hover",
            "definition",
            "references",
            "documentSymbol",
            "formatting",
            "codeAction",
        ] {
            let answer = client.ask(method, "new.pose", &format!("{}¦", &whole[..end]), json!({}));
            assert!(answer.get("code").is_none(), "{method} after {:?}: {answer}", &whole[..end]);
        }
    }
    assert_eq!(client.request("textDocument/nothing", json!({}))["error"]["code"], -32601);
    assert!(client.request("textDocument/hover", json!({}))["error"].is_object());
    assert!(client.quit());
}

#[test]
fn a_name_of_the_librarys_leads_to_a_script_only_if_that_is_used() {
    let (both, other) = (
        "use \"mine.pose\"\nuse \"other.pose\"",
        "/// Not the library's.\nfn smooth(t: float) -> float { 0 }",
    );
    let mut client = Client::new(&[("both.pose", both), ("mine.pose", ""), ("other.pose", other)]);
    for (heading, is_used) in [("", false), ("use \"other.pose\"\n", true)] {
        let text = format!("{heading}let a = smo¦oth(0.5)");
        for method in ["hover", "completion"] {
            let answer = client.ask(method, "mine.pose", &text, json!({})).to_string();
            assert!(answer.contains("smooth"), "{answer}");
            assert_eq!(answer.contains("Not the library's"), is_used, "{method}: {answer}");
        }
    }
}

#[test]
fn a_call_completes_the_arguments_that_it_lacks_and_no_other_name() {
    let mut client = start();
    let own = "rig tilt(bone: Bone, by: angle) {}\nslot Arms\nmontage wave in Arms { section all = walk }\ngraph hero";
    for (call, wanted) in [
        ("doubled(¦)", &["value", "more"][..]),
        ("doubled(¦", &["value", "more"]),
        ("doubled(1, ¦)", &["more"]),
        ("doubled(\n        1,\n        ¦\n    )", &["more"]),
        ("速さ |> doubled(¦)", &["more"]),
        ("doubled(¦, more: 1)", &["value"]),
        ("doubled(more: 1, v¦)", &["value"]),
        ("Aim(pitch: 1, ¦)", &["yaw"]),
        ("walk |> tilt(\"head\", ¦)", &["by", "weight"]),
        ("wave.start(¦)", &["rate", "time", "section"]),
    ] {
        let text = with("damp(doubled(速さ), half_life: 0.1s) // 🏃 走る", call)
            .replace("graph hero", own);
        let list = client.ask("completion", "hero.pose", &text, json!({}));
        let items = list.get("items").unwrap_or(&list).as_array().unwrap().iter();
        let names: Vec<_> =
            items.map(|it| it["label"].as_str().unwrap().trim_end_matches(": ")).collect();
        assert_eq!(names, wanted, "{call}");
    }
}

#[test]
fn option_words_have_a_hover_that_fits_their_place() {
    let mut client = start();
    for (line, wanted) in [
        (r#"clip a = "Walk" { on¦ce }"#, "plays once"),
        (r#"clip a = "Walk" { additive from "Idle" a¦t 0s }"#, "time of that pose"),
        (r#"clip a = "Walk" { a¦t 0s: Step }"#, "Sends an event"),
        (r#"asset a = "std:mannequin" { fac¦ing -x }"#, "axis that the character faces"),
        (r#"database a from walk { cost fac¦ing: 2 }"#, "facings count"),
        (r#"database a from walk { cost velo¦city: 2 }"#, "velocities"),
        ("retarget dummy -> body { translation skel¦eton }", "target's at rest"),
        (r#"retarget dummy -> body { off¦set "head" = euler(yaw: 5deg) }"#, "bones further"),
        (
            "node a(b: bool) -> Pose { if b over 0.2s iner¦tial { walk } else { walk } }",
            "whole at once",
        ),
        ("montage a in Arms { section b = walk -> st¦op }", "ends after"),
        ("node a() -> Pose { machine m { state b = walk\n an¦y -> b } }", "Every state"),
        ("node a() -> Pose { machine m { state b = walk\n b -> b when do¦ne } }", "no more of"),
        ("fn a(once: int) -> int { on¦ce }", "once: int"),
    ] {
        let hover =
            client.ask("hover", "a.pose", &format!("use \"shared.pose\"\n{line}"), json!({}));
        assert!(hover["contents"]["value"].to_string().contains(wanted), "{line}: {hover}");
    }
}

/// The examples in the docs have every option, so a new one that lacks a hover is found here.
#[test]
fn every_keyword_in_the_docs_has_a_hover() {
    let (mut client, mut seen, mut bare) = (start(), BTreeSet::new(), Vec::new());
    let pages = std::fs::read_dir(crate::root().join("docs")).unwrap().flatten();
    for page in pages.flat_map(|it| std::fs::read_to_string(it.path())) {
        for script in page.split("```pose").skip(1).map(|rest| rest.split("```").next().unwrap()) {
            let tree = parse_lossless(FileId(0), script).0;
            for word in tree.tokens().filter(|it| it.kind() == Kind::Keyword) {
                let (before, after) = script.split_at(usize::from(word.text_range().start()));
                let place = word.parent().unwrap().kind();
                if seen.insert((word.to_string(), place))
                    && client
                        .ask("hover", "a.pose", &format!("{before}¦{after}"), json!({}))
                        .is_null()
                {
                    bare.push((word.to_string(), place));
                }
            }
        }
    }
    assert!(seen.len() > 80 && bare.is_empty(), "{}: {bare:?}", seen.len());
}
