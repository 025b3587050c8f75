//! What a host calls each declaration: its bare name where that is unique, and otherwise `knight.hero`.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Checker;
use crate::FileId;
use crate::ast::{self, FunctionKind, Item, Name};

/// A host looks each of these up apart from the others.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sort {
    Body,
    Clip,
    Database,
    Function,
    Graph,
    Layers,
    Montage,
    Ragdoll,
    Slot,
    Tune,
    Type,
    Window,
}

/// Curves and externs are left out: those of one name are one thing to a host.
fn declared(item: &Item) -> Vec<(Sort, &Name)> {
    let (sort, name) = match item {
        Item::Asset { name, .. } | Item::Skeleton(ast::Skeleton { name, .. }) => (Sort::Body, name),
        Item::Clip(clip) => (Sort::Clip, &clip.name),
        Item::Database(database) => (Sort::Database, &database.name),
        Item::Function(it) if it.kind == FunctionKind::Graph => (Sort::Graph, &it.name),
        Item::Function(it) if it.kind == FunctionKind::Fn => (Sort::Function, &it.name),
        Item::Chooser(chooser) => (Sort::Function, &chooser.name),
        Item::GraphOn { name, .. } | Item::Assembly(ast::Assembly { name, .. }) => {
            (Sort::Graph, name)
        }
        Item::Crowd(crowd) => (Sort::Graph, &crowd.picker.name),
        Item::Layers(it) if matches!(it.parent, ast::Parent::None) => (Sort::Type, &it.name),
        Item::Layers(layers) => (Sort::Layers, &layers.name),
        Item::Ragdoll(ragdoll) => (Sort::Ragdoll, &ragdoll.name),
        Item::Montage(montage) => (Sort::Montage, &montage.name),
        Item::Enum { name, .. } | Item::Struct { name, .. } | Item::Event { name, .. } => {
            (Sort::Type, name)
        }
        Item::Slots { names, .. } => return names.iter().map(|it| (Sort::Slot, it)).collect(),
        Item::Tune(tune, _) => (Sort::Tune, &tune.name),
        Item::Windows(all) => return all.iter().map(|it| (Sort::Window, &it.0)).collect(),
        _ => return Vec::new(),
    };
    vec![(sort, name)]
}

impl<'a> Checker<'a> {
    /// A bare name goes to the first script's own declaration, or else to the only public one, or else to the only one.
    pub(super) fn name_for_hosts(&mut self, items: impl Iterator<Item = &'a Item>) {
        self.name_modules();
        let all = items.flat_map(declared).filter(|it| !self.sources.in_library(it.1.span));
        let all: Vec<_> = all.collect();
        let first = self.module_names.keys().next().copied();
        let rank = |name: &Name| (Some(name.span.file) != first, self.is_private(name.span));
        // The best claim to each name, and its file unless several have as good a one.
        let mut claims = FxHashMap::<_, (_, Option<FileId>)>::default();
        for &(sort, name) in &all {
            let own = (rank(name), Some(name.span.file));
            let claim = claims.entry((sort, &name.text)).or_insert(own);
            if own.0 < claim.0 {
                *claim = own;
            } else if own.0 == claim.0 && own.1 != claim.1 {
                claim.1 = None;
            }
        }
        for &(sort, name) in &all {
            let long = format!("{}.{}", self.module_names[&name.span.file], name.text);
            if claims[&(sort, &name.text)].1 != Some(name.span.file) {
                self.host_names.insert(name.span, long);
            } else if self.module_names.len() > 1
                && !self.sources.file(name.span.file).is_standard()
            {
                self.program.long_names.push(long);
            }
        }
    }

    /// A script goes by a name that it is given after `as`, or else by its file's, with as many of its folders as tell it apart.
    fn name_modules(&mut self) {
        let (uses, mut taken) = (&self.sources.uses, FxHashSet::default());
        for link in uses.iter() {
            if let Some(name) = &link.module
                && uses.module(link.user, name).len() == 1
                && !self.module_names.contains_key(&link.used)
                && taken.insert(name.clone())
            {
                self.module_names.insert(link.used, name.clone());
            }
        }
        let scripts = (0..).map(FileId).zip(self.sources.files()).filter(|it| !it.1.library);
        for (file, source) in scripts {
            self.module_names.entry(file).or_insert_with(|| {
                let path = Path::new(source.name.trim_start_matches("std:")).with_extension("");
                let word = |part: &std::ffi::OsStr| {
                    part.to_string_lossy().replace(|it: char| !it.is_alphanumeric(), "_")
                };
                let words: Vec<_> = path.iter().map(word).collect();
                let names = (0..words.len()).rev().map(|first| words[first..].join("_"));
                let mut names = names.chain((2..).map(|count| format!("file{count}")));
                names.find(|name| taken.insert(name.clone())).unwrap_or_default()
            });
        }
    }

    pub(super) fn host_name(&self, name: &Name) -> String {
        self.host_names.get(&name.span).unwrap_or(&name.text).clone()
    }
}
