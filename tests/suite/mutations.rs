//! Valid scripts with a few tokens changed. Each is refused or runs, and none panics: the
//! specialiser trusts the checker, so a hole in the checker shows here.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use posec::MemoryLoader;
use posec_lang::FileId;
use posec_lang::syntax::{self, Kind};

use crate::diagnostics::{scripts, stage};

/// What may stand for a name, beside the script's own.
const VALUES: &str = r#"0|1|-1|3|0.5|1e30|90deg|true|false|dt|entered|root|origin|pi|full_body|"Walk"|"head"
|"Hit"|vec3(1)|vec2(0)|quat()|transform()|rest_pose()|[1, 2]|[0.5; 3]|[0: "Idle", 1: "Walk"]|["head"]
|["head"..]|("thigh_l".."foot_l")|(0..2)|{}|return|break|{ return }|{ break }|{ return 1 }|{ return "Idle" }
|model["head"]|[i for i in 0..2]|[[1], [2]]|(if dt > 0 { 1 } else { 2 })|("head" + transform())|(dt > 0)"#;

/// Words that may stand for one another.
const FAMILIES: &[&str] = &[
    "bool|int|float|angle|vec2|vec3|quat|transform|Clip|Mask|Pose|Bone|Chain|Socket|Curve|trigger|\
     trigger<int>|trigger<Pose>|[float]|[float; 2]|[Bone]|[Pose]|[Clip]|[float: Clip]|[Bone: float]|[[int]]",
    "let|var|keep|output",
    "fn|node|rig|extern fn",
    "bone|chain|mask|socket",
    "local|model|world|bind_local|bind_model",
    "+|-|*|/|==|!=|<|>=|&&|..",
    "=|+=|-=|*=|/=",
    "x|y|w|xz|len|key|value|position|rotation|scale|duration|loops",
    "abs|min|clamp|lerp|damp|length|normalize|play|blend|blend1d|mix|layer|add|aim|parent|curve|require",
];

/// A script's declarations, each as its tokens.
fn declarations(script: &str) -> Vec<Vec<(Kind, String)>> {
    let root = syntax::parse_lossless(FileId(0), script).0.root();
    let tokens = root.children().map(|node| {
        let tokens = node.descendants_with_tokens().filter_map(|part| part.into_token());
        tokens.map(|token| (token.kind(), token.text().to_owned())).collect()
    });
    tokens.collect()
}

fn mutate(rng: &mut Rng, tokens: &mut [(Kind, String)]) {
    let is_value = |kind: Kind| matches!(kind, Kind::Ident | Kind::Number | Kind::String);
    let solid: Vec<usize> = (0..tokens.len()).filter(|&at| !tokens[at].0.is_trivia()).collect();
    let values: Vec<usize> = solid.iter().copied().filter(|&at| is_value(tokens[at].0)).collect();
    let any = |rng: &mut Rng, among: &[usize]| rng.choice(among).map_or(solid[0], |at| *at);
    let word = |rng: &mut Rng, words: &str| {
        rng.choice(words.split('|').collect::<Vec<_>>()).unwrap().trim().to_owned()
    };
    let family = |text: &str| FAMILIES.iter().find(|words| words.split('|').any(|it| it == text));
    let (token, value, other) = (any(rng, &solid), any(rng, &values), any(rng, &values));
    match rng.u8(..12) {
        0 => tokens[token].1.clear(),
        1 => tokens[token].1 = format!("{0} {0}", tokens[token].1),
        2 => tokens.swap(value, other),
        3..5 => tokens[value].1 = tokens[other].1.clone(),
        5..9 => tokens[value].1 = word(rng, VALUES),
        _ => {
            let kin = solid.iter().filter_map(|&at| Some((at, family(&tokens[at].1)?)));
            if let Some((at, words)) = rng.choice(kin.collect::<Vec<_>>()) {
                tokens[at].1 = word(rng, words);
            }
        }
    }
}

/// Whether it loads.
fn load_and_run(files: &MemoryLoader, script: &str) -> bool {
    let loaded = stage::load(stage::engine().interpret(true), files, script);
    let messages = stage::messages(&loaded);
    assert!(!messages.contains("`_`, but") && !messages.contains("a `_`"), "{messages}");
    for graph in loaded.iter().flat_map(|program| program.graphs()) {
        let (mut instance, mut pose) = (graph.spawn(), graph.model_pose());
        for dt in [0.1, 0.0, 3.0] {
            instance.update(dt);
            instance.evaluate(&mut pose);
        }
    }
    loaded.is_ok()
}

/// `POSEC_MUTANTS=0..100000` tries other seeds.
#[test]
fn mutated_scripts_are_refused_or_run() {
    let seeds = std::env::var("POSEC_MUTANTS").unwrap_or("0..300".into());
    let (first, end) = seeds.split_once("..").unwrap();
    let seeds = first.parse::<u64>().unwrap()..end.parse().unwrap();
    let scripts: Vec<_> = scripts("valid").iter().map(|script| declarations(&script.1)).collect();
    let (files, mut loaded, mut panics) = (stage::files(), 0, BTreeSet::new());
    for seed in seeds.clone() {
        let mut rng = Rng::with_seed(seed);
        let mut script = rng.choice(&scripts).unwrap().clone();
        let lengths = script.iter().enumerate().flat_map(|(at, tokens)| vec![at; tokens.len()]);
        let changed = rng.choice(lengths.collect::<Vec<_>>()).unwrap();
        for _ in 0..[1, 1, 1, 2][rng.usize(..4)] {
            mutate(&mut rng, &mut script[changed]);
        }
        let text = |tokens: &Vec<(Kind, String)>| tokens.iter().map(|token| &*token.1).collect();
        let script: Vec<String> = script.iter().map(text).collect();
        match catch_unwind(AssertUnwindSafe(|| load_and_run(&files, &script.join("\n")))) {
            Ok(loads) => loaded += u64::from(loads),
            Err(_) => {
                eprintln!("seed {seed} gave:\n{}\n", script[changed]);
                panics.insert(seed);
            }
        }
    }
    assert!(panics.is_empty(), "these seeds panic: {panics:?}");
    println!("{loaded} loaded");
    assert!(loaded * 20 > seeds.end - seeds.start, "only {loaded} got past the checker");
}
