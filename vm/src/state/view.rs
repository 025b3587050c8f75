//! What tools show of an instance's state.

use posec_compiler::cells::{Base, Cell, Held, Kind, Lacking};
use posec_compiler::layout::fade;

use super::capture::holds;
use super::{each, is_live, locate};
use crate::Instance;
use crate::logic::Recipe;
use crate::schema::SchemaId;

/// A `keep` that ran in the last frame.
pub struct Keep<'a> {
    /// The machines, states and calls that it is in, and its name: `legs.walk.damp#2.value`.
    pub path: String,
    pub schema: SchemaId,
    pub words: &'a [u32],
}

/// Visits every cell with the names of those that it is within.
pub(super) fn walk<'c>(
    cells: &'c [Cell],
    base: Base,
    path: &mut Vec<(&'c Cell, usize)>,
    visit: &mut impl FnMut(&[(&'c Cell, usize)], Base),
) {
    let mut counts = rustc_hash::FxHashMap::<&str, usize>::default();
    each(cells, base, &mut |cell, base| {
        let count = counts.entry(&cell.name).or_default();
        *count += 1;
        path.push((cell, *count));
        visit(path, base);
        posec_lang::deeper(|| walk(&cell.inner, base, path, visit));
        path.pop();
    });
}

pub fn keeps(instance: &Instance) -> Vec<Keep<'_>> {
    let (code, words, mut keeps) = (&*instance.code, &instance.words[..], Vec::new());
    walk(&code.cells, [0; 2], &mut Vec::new(), &mut |path, base| {
        if let Kind::Value(held @ Held { lacking: Lacking::Flag(_), .. }) =
            path[path.len() - 1].0.kind
            && let Some(at) =
                locate(code, base, held.slot).filter(|_| holds(code, words, base, held))
        {
            // The library's private nodes mean nothing to a script's author.
            let shown = path.iter().filter(|(cell, _)| {
                !(cell.name.starts_with('_') && matches!(cell.kind, Kind::Call))
            });
            let names = shown.map(|(cell, count)| match count {
                1 => cell.name.to_string(),
                _ => format!("{}#{count}", cell.name),
            });
            let (path, schema) =
                (names.collect::<Vec<_>>().join("."), code.types[held.ty as usize]);
            keeps.push(Keep {
                path,
                schema,
                words: &words[at..][..code.schemas[schema].words as usize],
            });
        }
    });
    keeps
}

/// Each machine that ran in the last update, by its path, with the weights of the states that have any.
pub fn state_weights(instance: &Instance) -> Vec<(String, Vec<(&str, f32)>)> {
    let (code, words, mut machines) = (&*instance.code, &instance.words[..], Vec::new());
    walk(&code.cells, [0; 2], &mut Vec::new(), &mut |path, base| {
        let Kind::Fade { at, stamp, diagram: Some(diagram), .. } = path[path.len() - 1].0.kind
        else {
            return;
        };
        let (recipe, at) = (Recipe(words), base[0] + at);
        if is_live(code, words, (base[0] + stamp) as usize) && recipe.word(at, fade::LACKING) == 0 {
            let own = recipe.float(at, fade::WEIGHT);
            let states = (0..).zip(&code.program.diagrams[diagram as usize].states);
            let weights = states.filter_map(|(index, name)| {
                let fading = recipe.float(at, fade::LISTS + index) * (1.0 - own);
                let is_current = recipe.word(at, fade::CURRENT) == index;
                (is_current || fading > 0.0)
                    .then_some((name.as_str(), if is_current { own } else { fading }))
            });
            let around =
                path.iter().filter(|it| matches!(it.0.kind, Kind::Fade { diagram: Some(_), .. }));
            let names: Vec<&str> = around.map(|it| &*it.0.name).collect();
            machines.push((names.join("."), weights.collect()));
        }
    });
    machines
}
