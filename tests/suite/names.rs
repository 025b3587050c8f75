//! Names that a script and the library both have.

use posec::{Engine, MemoryLoader};

use crate::files::{graph_of, load, said, x};

const BOTH: &str = "use \"mine.pose\"\nuse \"other.pose\"";

/// A declaration in a file that is not used, and an expression that would mean something else if it counted.
const CAPTURES: [(&str, &str, f32); 16] = [
    ("fn smooth(t: float) -> float { 0 }", "smooth(0.5)", 0.5),
    ("fn abs(t: int) -> int { 9 }", "abs(-2)", 2.0),
    ("fn mod(a: float, b: float) -> float { 9 }", "mod(7.0, 4.0)", 3.0),
    ("node damp(to: float, half_life: float) -> float { 9 }", "damp(2.0, half_life: 1s)", 2.0),
    ("let pi = 3", "floor(abs(pi) * 10)", 31.0),
    ("let dt = 3.0", "dt", 0.25),
    ("let lod = 3", "lod", 0.0),
    ("curve dt = 3", "dt", 0.25),
    ("enum root { position }", "root.position.x", 0.0),
    ("asset root = \"Fox.glb\"", "root.position.x", 0.0),
    (
        "struct GroundHit { found: int }",
        "GroundHit(true, vec3(2), vec3(0), vec3(0)).position.x",
        2.0,
    ),
    ("struct vec2 { x: bool }", "if true { let v: vec2 = vec2(1, 2)\nv.y } else { 0 }", 2.0),
    ("enum Direction { Up }", "if Direction.Left == Left { 1 } else { 0 }", 1.0),
    ("let Backward = 5", "if Direction.Backward == Backward { 1 } else { 0 }", 1.0),
    (
        "enum Way { Backward }",
        "if true { let way = Backward\nif way == Direction.Backward { 1 } else { 0 } } else { 0 }",
        1.0,
    ),
    (
        "extern fn trace_ground(a: float) -> float { 9 }",
        "trace_ground(vec3(2), 1m).position.x",
        2.0,
    ),
];

#[test]
fn a_file_that_is_not_used_takes_no_name_from_the_library() {
    for (other, expression, expected) in CAPTURES {
        let mine = graph_of(expression);
        let files = [("both.pose", BOTH), ("mine.pose", &mine), ("other.pose", other)];
        assert_eq!(x(load(&files)), expected, "{other}");
        // Nor does the file that uses it.
        let user = format!("use \"mine.pose\"\n{other}");
        assert_eq!(x(load(&[("user.pose", &user), ("mine.pose", &mine)])), expected, "{other}");
    }
}

#[test]
fn nor_does_it_take_an_easing_a_rig_an_event_a_mask_or_a_contract() {
    let other = "let smooth = [0: true]\nrig two_bone_ik() {}\nevent Ended(x: float)\ncontract Quadruped {}\n\
                 skeleton bones from \"Fox.glb\" { bone root = \"head\" }\nlet full_body = 1\nlet model = 2";
    let mine = "asset fox = \"Fox.glb\"\n\
                rig nod() { model[\"head\"].position = root.position }\n\
                fn was_cut(end: Ended) -> bool { end.interrupted }\n\
                graph g(on = true) on fox {\n\
                    let walk = if on over 1s smooth { \"Walk\" } else { rest_pose() }\n\
                    walk |> layer(\"Walk\", full_body) |> nod()\n\
                }";
    let said = |mine: &str| {
        said(&load(&[("both.pose", BOTH), ("mine.pose", mine), ("other.pose", other)]))
    };
    assert_eq!(said(mine), [""; 0]);
    let broken = said("asset fox = \"Fox.glb\"\nskeleton s: Quadruped from fox {}");
    assert!(broken[0].contains("which the contract `Quadruped` demands"), "{broken:?}");
}

#[test]
fn a_name_is_taken_by_way_of_any_chain_of_uses() {
    let mine = format!("use \"lib/*.pose\"\n{}", graph_of("smooth(0.5) + pi"));
    let files = [
        ("mine.pose", &*mine),
        ("lib/between.pose", "use \"../other.pose\"\nlet pi = 3"),
        ("other.pose", "use \"lib/between.pose\"\nfn smooth(t: float) -> float { 10 * pi }"),
    ];
    assert_eq!(x(load(&files)), 33.0);
}

#[test]
fn only_the_overloads_that_a_file_uses_count() {
    let mine = format!("fn smooth(t: float) -> float {{ 1 }}\n{}", graph_of("smooth(2)"));
    let other = "fn smooth(t: int) -> float { 9 }";
    assert_eq!(x(load(&[("both.pose", BOTH), ("mine.pose", &mine), ("other.pose", other)])), 1.0);
}

#[test]
fn a_baked_file_keeps_the_meanings_that_it_was_baked_with() {
    let open = |bytes: &[u8]| {
        Engine::new().loader(MemoryLoader::new().with("a.baked", bytes)).load("a.baked")
    };
    let sources = concat!(env!("CARGO_MANIFEST_DIR"), "/formats/rivals.pose");
    assert_eq!(x(open(include_bytes!("../formats/rivals.1.baked"))), 107.0);
    assert_eq!(x(open(include_bytes!("../formats/rivals.2.baked"))), 100.5);
    assert_eq!(x(open(&Engine::new().bake(sources).unwrap())), 100.5);
}
