//! The checker: from the files' syntax and the assets' names to a [`Program`].
//!
//! Expressions are typed from the leaves up. A string, or a name with several meanings, stays
//! *loose* until `coerce` learns from its place what it should be.

mod access;
mod annotations;
mod assemblies;
mod body;
mod call;
mod call_graph;
mod choosers;
mod clip_edits;
mod clips;
pub mod codes;
mod coerce;
mod contracts;
mod coverage;
mod crowds;
mod curves;
mod databases;
mod declare;
mod dispatch;
mod expr;
mod fades;
mod foreign_syntax;
mod host_names;
mod instance;
mod layers;
mod lookup;
mod machines;
mod mirrors;
mod mismatch;
mod modules;
mod montages;
mod names;
mod operators;
mod overload;
mod ragdolls;
mod retargets;
mod roles;
mod rows;
mod scope;
mod signature;
mod skeletons;
mod skins;
mod statement;
mod swaps;
mod tables;
mod tunes;
mod unknown;
mod virtuals;
mod wiring;

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use self::declare::Declaration;
use self::instance::Instance;
use self::names::Names;
pub use self::swaps::endless_swaps;
use crate::hir::{Clip, ClipId, CurveId, Expr, ExprKind, FunctionId, Program};
use crate::{AssetId, Catalog, Diagnostic, FileId, Sources, Span, Type, ast};

/// Checks the scripts, and as much of the library as they use. The program is whole only if no
/// diagnostic is an error. A default is checked twice, so a diagnostic may be repeated.
pub fn check(
    files: &[(bool, &ast::File)],
    sources: &Sources,
    catalog: &Catalog,
) -> (Program, Vec<Diagnostic>) {
    let mut checker = Checker::new(sources, catalog);
    checker.declare(files);
    checker.require_expressions();
    if checker.program.montages.iter().any(|montage| montage.cast.is_some()) {
        checker.program.interact = checker.require_from_library("_interact");
    }
    checker.check_instances();
    checker.check_call_graph();
    checker.declare_assemblies(files.iter().flat_map(|file| &file.1.items));
    checker.check_montage_sources();
    checker.check_marks();
    files.iter().for_each(|file| checker.check_modules(&file.1.items));
    (checker.program, checker.diagnostics)
}

/// Past this many diagnostics, no more time goes into finding suggestions.
const MOST_SUGGESTIONS: usize = 100;

struct Checker<'a> {
    sources: &'a Sources,
    catalog: &'a Catalog,
    program: Program,
    diagnostics: Vec<Diagnostic>,
    /// The scripts' names, then the library's.
    names: [Names; 2],
    /// Each `private` declaration, whole.
    private: BTreeSet<Span>,
    /// What each script is called before a dot, by a host.
    module_names: BTreeMap<FileId, String>,
    /// By where each is declared, the names that a host must write with a module.
    host_names: FxHashMap<Span, String>,
    /// Names whose declarations were reported as wrong.
    broken: FxHashSet<&'a str>,
    /// Whether an asset failed to load or was never named, so that no clip or bone can be called
    /// unknown. Then either there is an error, or there is no graph.
    missing_assets: bool,
    /// The `clip` declarations that are waiting on the one in hand.
    unfinished_clips: FxHashMap<&'a str, Span>,
    declarations: Vec<Declaration<'a>>,
    /// One for each of the program's functions.
    instances: Vec<Instance>,
    instance_ids: FxHashMap<(usize, Vec<Type>), FunctionId>,
    /// For each struct, its declaration, and how many words and levels it has.
    structs: Vec<(usize, Extent)>,
    /// The takes that bear each name, in all assets.
    takes: FxHashMap<&'a str, Vec<ClipId>>,
    bones: FxHashSet<&'a str>,
    /// These two go by names in lower case.
    curve_ids: FxHashMap<String, CurveId>,
    morphs: FxHashMap<String, &'a (String, f32)>,
    /// The constants whose numbers have been asked for, by declaration.
    numbers: FxHashMap<usize, Option<f64>>,
    /// The constants that give the payloads of clips' events, by where each is written.
    payloads: FxHashMap<Span, FunctionId>,
    /// The joint of each virtual bone, by where it is declared.
    virtuals: FxHashMap<Span, String>,
    /// For each `clips` declaration, the length of its name and the clips that it made.
    clip_sets: Vec<(usize, Vec<ClipId>)>,
    diagram_ids: FxHashMap<Span, u32>,
    layers: Vec<layers::Layers<'a>>,
    /// For some layers and the first declaration of a function, the declaration that dispatches it.
    dispatchers: FxHashMap<(usize, usize), usize>,
    /// How many declarations are waiting on the one being resolved.
    waiting: u32,
}

#[derive(Clone, Copy, Default)]
struct Extent {
    words: u64,
    depth: u32,
}

impl<'a> Checker<'a> {
    fn new(sources: &'a Sources, catalog: &'a Catalog) -> Self {
        let mut program = Program::default();
        let mut takes = FxHashMap::<_, Vec<_>>::default();
        for (asset, info) in (0..).zip(&catalog.assets) {
            for (take, clip) in (0..).zip(&info.clips) {
                takes
                    .entry(clip.name.as_str())
                    .or_default()
                    .push(ClipId(program.clips.len() as u32));
                let mut clip = Clip::plain(catalog, AssetId(asset), take);
                clip.start_at_first_key(catalog);
                program.clips.push(clip);
            }
        }
        let joints = catalog.assets.iter().flat_map(|asset| &asset.joints);
        let morphs = catalog.assets.iter().flat_map(|asset| &asset.morphs);
        Self {
            sources,
            catalog,
            program,
            diagnostics: Vec::new(),
            names: Default::default(),
            private: BTreeSet::new(),
            module_names: BTreeMap::new(),
            host_names: FxHashMap::default(),
            broken: FxHashSet::default(),
            missing_assets: catalog.assets.is_empty(),
            unfinished_clips: FxHashMap::default(),
            declarations: Vec::new(),
            instances: Vec::new(),
            instance_ids: FxHashMap::default(),
            structs: Vec::new(),
            takes,
            bones: joints.map(|joint| joint.name.as_str()).collect(),
            curve_ids: FxHashMap::default(),
            morphs: morphs.map(|morph| (morph.0.to_lowercase(), morph)).collect(),
            numbers: FxHashMap::default(),
            payloads: FxHashMap::default(),
            virtuals: FxHashMap::default(),
            clip_sets: Vec::new(),
            diagram_ids: FxHashMap::default(),
            layers: Vec::new(),
            dispatchers: FxHashMap::default(),
            waiting: 0,
        }
    }

    /// Reports a mistake, and gives an expression to stand in for it.
    fn report(&mut self, diagnostic: Diagnostic) -> Expr {
        let span = diagnostic.span;
        self.diagnostics.push(self.with_way_to_reach(diagnostic));
        error(span)
    }

    /// A type for a message, with its article.
    fn a(&self, ty: &Type) -> String {
        let name = self.program.type_name(ty);
        match ty {
            Type::Nothing | Type::Never => name,
            Type::Entry(..) => format!("an entry `{name}`"),
            _ if name.starts_with(['a', 'e', 'i', 'o', 'A', 'E', 'I', 'O']) => {
                format!("an `{name}`")
            }
            _ => format!("a `{name}`"),
        }
    }

    /// Whether a declaration of some name was reported as wrong, so that its uses need not be.
    fn is_broken(&self, name: &str) -> bool {
        self.broken.contains(scope::split(name).1)
    }

    fn still_suggests(&self) -> bool {
        self.diagnostics.len() < MOST_SUGGESTIONS
    }

    fn nearest<'n>(&self, name: &str, known: impl IntoIterator<Item = &'n str>) -> Option<String> {
        self.still_suggests().then(|| posec_package::nearest(name, known))?.map(str::to_owned)
    }
}

fn error(span: Span) -> Expr {
    Expr { kind: ExprKind::Error, ty: Type::Error, span }
}

/// A name as a string literal.
pub fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// Words joined as a sentence lists them, cut short if there are many.
fn listed(words: impl IntoIterator<Item = String>, conjunction: &str) -> String {
    const MOST: usize = 12;
    let mut words = words.into_iter();
    let mut shown: Vec<String> = words.by_ref().take(MOST).collect();
    let last = if words.next().is_some() { Some("more".into()) } else { shown.pop() };
    match last {
        Some(last) if !shown.is_empty() => format!("{} {conjunction} {last}", shown.join(", ")),
        last => last.unwrap_or_default(),
    }
}
