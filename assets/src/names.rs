//! Matching names, suggesting them, and making them unique.

use std::collections::{HashMap, HashSet};

/// Whether `name` fits `pattern`, in which `*` stands for any run of characters.
pub fn matches_wildcard(pattern: &str, name: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = name.strip_prefix(head).and_then(|name| name.strip_suffix(tail));
    between.is_some_and(|between| {
        middle.split('*').try_fold(between, |left, piece| Some(left.split_once(piece)?.1)).is_some()
    })
}

/// The candidate that `wanted` most likely misspells or cuts short, if any is close.
pub fn nearest<'a>(wanted: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wanted = wanted.to_lowercase();
    let length = wanted.chars().count();
    let allowed = length.div_ceil(3).min(8);
    let score = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let extra = candidate.chars().count().abs_diff(length);
        let edits = (extra <= allowed).then(|| strsim::osa_distance(&wanted, &candidate));
        let typo = edits.filter(|&edits| edits <= allowed && edits < length);
        typo.or_else(|| (length >= 3 && candidate.contains(&wanted)).then_some(allowed + extra))
    };
    let scored = candidates.into_iter().filter_map(|name| Some((score(name)?, name)));
    scored.min_by_key(|&(score, _)| score).map(|(_, name)| name)
}

/// Gives every item a name of its own, and a warning if any had to change.
///
/// An item is its name, empty for none, and the name to use in that case. The first to hold a name
/// keeps it; the others take `_2`, `_3` and so on, skipping any name that an item came with.
pub(crate) fn make_unique(
    kind: &str,
    items: &[(&str, String)],
    warnings: &mut Vec<String>,
) -> Vec<String> {
    let given: HashSet<&str> = items.iter().map(|(name, _)| *name).collect();
    let mut taken = HashSet::new();
    let mut suffixes: HashMap<&str, usize> = HashMap::new();
    let (mut unnamed, mut repeated) = (Vec::new(), Vec::new());
    let mut names = Vec::with_capacity(items.len());
    for (own, fallback) in items {
        let blank = own.trim().is_empty();
        let stem = if blank { fallback.as_str() } else { own };
        let mut name = stem.to_owned();
        while taken.contains(&name) || (name != *own && given.contains(name.as_str())) {
            let suffix = suffixes.entry(stem).or_insert(1);
            *suffix += 1;
            name = format!("{stem}_{suffix}");
        }
        if name != *own {
            if blank { &mut unnamed } else { &mut repeated }.push(name.clone());
        }
        taken.insert(name.clone());
        names.push(name);
    }
    if !unnamed.is_empty() {
        warnings.push(format!("{kind}s without a name are called {}", list_some(&unnamed)));
    }
    if !repeated.is_empty() {
        warnings.push(format!("{kind}s that repeat a name are called {}", list_some(&repeated)));
    }
    names
}

/// The first few of `names` in quotes, and a count of the rest.
pub(crate) fn list_some(names: &[String]) -> String {
    const SHOWN: usize = 4;
    let quoted: Vec<String> = names.iter().take(SHOWN).map(|name| format!("\"{name}\"")).collect();
    match names.len().saturating_sub(SHOWN) {
        0 => quoted.join(", "),
        rest => format!("{} and {rest} more", quoted.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wildcards_match_any_run() {
        for (pattern, name) in [("*", ""), ("*.glb", "a.glb"), ("a*b*c", "abbc"), ("é**", "é")] {
            assert!(matches_wildcard(pattern, name), "{pattern} {name}");
        }
        for (pattern, name) in [("a*a", "a"), ("*.glb", "a.glb2"), ("a*b*b", "ab"), ("a", "b")] {
            assert!(!matches_wildcard(pattern, name), "{pattern} {name}");
        }
    }

    #[test]
    fn only_close_names_are_suggested() {
        let clips = ["Survey", "Walk", "Run", "Jog_Fwd_Loop"];
        assert_eq!(nearest("Wlak", clips), Some("Walk"));
        assert_eq!(nearest("RUN", clips), Some("Run"));
        assert_eq!(nearest("jog", clips), Some("Jog_Fwd_Loop"));
        assert_eq!(nearest("Swim", clips), None);
    }

    #[test]
    fn a_made_name_never_displaces_a_given_one() {
        let items = ["a", "a", "a_2", "", "n", "a"].map(|name| (name, "n".to_owned()));
        let mut warnings = Vec::new();
        let names = make_unique("joint", &items, &mut warnings);
        assert_eq!(names, ["a", "a_3", "a_2", "n_2", "n", "a_4"]);
        assert_eq!(warnings.len(), 2);
    }
}
