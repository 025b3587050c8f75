//! Changes a script by a token or an expression, so that it often still parses.

use std::ops::Range;

use fastrand::Rng;
use posec_lang::FileId;
use posec_lang::syntax::{self, Kind};

/// What may stand for a name, beside the script's own.
const VALUES: &str = r#"0|1|-1|3|0.5|1e30|90deg|true|false|dt|entered|root|origin|pi|full_body|"Walk"|"head"
|"Hit"|vec3(1)|vec2(0)|quat()|transform()|rest_pose()|[1, 2]|[0.5; 3]|[0: "Idle", 1: "Walk"]|["head"]
|["head"..]|("thigh_l".."foot_l")|(0..2)|{}|return|break|{ return }|{ break }|{ return 1 }|{ return "Idle" }
|model["head"]|[i for i in 0..2]|[[1], [2]]|(if dt > 0 { 1 } else { 2 })|("head" + transform())|(dt > 0)"#;

/// Ways to put an expression, `#`, through other constructs. `$` is any of the values.
const WRAPPERS: &str = "(if dt > 0 { # } else { $ })|(if true { # } else { # })|[#, $][0]|[#; 2][int(dt)]
|[# for _i in 0..40][int(dt)]|[1: #][0].value|[#: 1][0].key|{ let it = #\nit }|{ var it = #\nit = $\nit }
|{ keep it = #\nit }|{ let it = $\n# }|{ $\n# }|(match dt { ..1 => #, _ => $ })|(match $ { _ => # })
|{ for it in $ {}\n# }|{ if (#) == ($) {}\n# }|{ output it = $\n# }|same(#)|held(#)|lerp(#, $, 0.5)";

/// What the wrappers call. `held` is too long to be copied into its caller.
pub fn helpers() -> String {
    let padding = "sum += sin(dt)\n".repeat(80);
    format!(
        "fn same<T>(x: T) -> T {{ x }}\nnode held<T>(x: T) -> T {{ var sum = 0.0\n{padding}x }}\n"
    )
}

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

/// The text of each of a script's declarations.
pub fn declarations(script: &str) -> Vec<String> {
    let root = syntax::parse_lossless(FileId(0), script).0.root();
    root.children().map(|node| node.to_string()).collect()
}

/// Changes one token, or one whole expression.
pub fn mutate(rng: &mut Rng, text: &mut String) -> Option<()> {
    use Kind::{Call, Extern, False, File, Ident, Jump, NamedType, Number, Param, Paren, True};
    let root = syntax::parse_lossless(FileId(0), text).0.root();
    let places = |wanted: &dyn Fn(Kind, Kind) -> bool| -> Vec<Range<usize>> {
        let parts = root.descendants_with_tokens();
        let parts =
            parts.filter(|part| part.parent().is_some_and(|up| wanted(part.kind(), up.kind())));
        parts.map(|part| part.text_range().into()).collect()
    };
    let tokens = places(&|kind, _| kind < File && !kind.is_trivia());
    let values = places(&|kind, parent| {
        (matches!(kind, Ident | Number | Kind::String | True | False)
            || (Paren..=Jump).contains(&kind))
            && !(kind == Ident
                && (matches!(parent, NamedType | Param | Call)
                    || (Kind::Fn..=Extern).contains(&parent)))
    });
    let word = |rng: &mut Rng, words: &str| {
        rng.choice(words.split('|').collect::<Vec<_>>()).unwrap().trim().to_owned()
    };
    let (token, value, other) = (rng.choice(&tokens)?, rng.choice(&values)?, rng.choice(&values)?);
    let (place, new) = match rng.u8(..16) {
        0 => (token.clone(), "".into()),
        1 => (token.clone(), format!("{0} {0}", &text[token.clone()])),
        2 if value.end <= other.start => {
            let parts = [other.clone(), value.end..other.start, value.clone()];
            (value.start..other.end, parts.map(|part| &text[part]).concat())
        }
        2..6 => (value.clone(), text[other.clone()].into()),
        6..9 => (value.clone(), word(rng, VALUES)),
        9..13 => {
            let wrapper = word(rng, WRAPPERS).replace('$', &word(rng, VALUES));
            (value.clone(), wrapper.replace('#', &text[value.clone()]))
        }
        _ => {
            let kin = tokens.iter().filter_map(|token| {
                let has = |words: &&&str| words.split('|').any(|word| *word == text[token.clone()]);
                Some((token.clone(), FAMILIES.iter().find(has)?))
            });
            let (place, words) = rng.choice(kin.collect::<Vec<_>>())?;
            (place, word(rng, words))
        }
    };
    text.replace_range(place, &new);
    Some(())
}
