//! Skeletons, and the graphs that are put on another.

use rustc_hash::{FxHashMap, FxHashSet};

use super::declare::Form;
use super::names::Global;
use super::{Checker, codes};
use crate::ast::{self, Item, Name};
use crate::hir::{self, Kind};
use crate::{Diagnostic, Span, deeper};

/// Each skeleton's declaration, by its name.
type Written<'a> = FxHashMap<&'a str, &'a ast::Skeleton>;

impl<'a> Checker<'a> {
    pub(super) fn declare_skeletons(&mut self, items: impl Iterator<Item = &'a Item>) {
        let all: Vec<_> = items
            .filter_map(|item| if let Item::Skeleton(it) = item { Some(it) } else { None })
            .collect();
        let written = all.iter().rev().map(|&it| (&*it.name.text, it)).collect();
        let mut begun = FxHashSet::default();
        all.into_iter().for_each(|skeleton| self.declare_skeleton(skeleton, &written, &mut begun));
    }

    /// Declares first the skeletons that it is made from, wherever they are written.
    fn declare_skeleton(
        &mut self,
        skeleton: &'a ast::Skeleton,
        written: &Written<'a>,
        begun: &mut FxHashSet<Span>,
    ) {
        if !begun.insert(skeleton.name.span) {
            return;
        }
        let from = &skeleton.from;
        let named = if let ast::ExprKind::Name(name) = &from.kind { Some(name) } else { None };
        let needed = named.into_iter().chain(skeleton.like.as_ref().map(|like| &like.text));
        for &other in needed.filter_map(|name| written.get(name.as_str())) {
            deeper(|| self.declare_skeleton(other, written, begun));
        }
        let earlier = |this: &mut Self, name: &str, span| {
            if written.contains_key(name)
                && !this.names[0].skeletons.contains_key(name)
                && !this.broken.contains(name)
            {
                this.report(Diagnostic::new(
                    codes::RECURSION,
                    span,
                    format!("`{name}` is defined by way of itself"),
                ));
                return None;
            }
            this.skeleton_named(name, span)
        };
        let asset = match named {
            Some(name) => {
                earlier(self, name, from.span).map(|index| self.program.skeletons[index].asset)
            }
            None => self.catalog.paths.get(&from.span).copied(),
        };
        let like = skeleton.like.as_ref().map(|like| earlier(self, &like.text, like.span));
        let asset = asset.filter(|_| like != Some(None));
        self.missing_assets |= asset.is_none();
        let index = self.add_skeleton(&skeleton.name, asset);
        if let Some((index, like)) = index.zip(like.flatten()) {
            self.inherit(index, like);
        }
        self.forbid_repeats(skeleton.members.iter().map(|member| &member.name));
        for member in &skeleton.members {
            self.add_value(&member.name, Global::Member(member.kind));
            let joint = asset.and_then(|asset| self.declare_virtual(skeleton, asset, member));
            self.virtuals.extend(joint.map(|joint| (member.name.span, joint)));
            let declaration =
                self.add_declaration(&member.name, Kind::Constant, Form::Member(member));
            if let (Some(index), Some(function)) = (index, self.require(declaration)) {
                let key = (member.kind, member.name.text.clone());
                self.program.skeletons[index].members.insert(key, function);
            }
        }
        self.hold_skeleton_to_contracts(skeleton, index);
    }

    /// Gives a skeleton the members of another, and its asset the other's virtual bones.
    fn inherit(&mut self, index: usize, like: usize) {
        let hir::Skeleton { asset: theirs, family, ref members, .. } = self.program.skeletons[like];
        let (members, own) = (members.clone(), &mut self.program.skeletons[index]);
        (own.members, own.family) = (members, family);
        let asset = own.asset;
        let [from, to] = [theirs, asset].map(|asset| &self.catalog.asset(asset).joints);
        let namesake = |joint: u32| {
            to.iter().position(|it| it.name == from[joint as usize].name).map(|it| it as u32)
        };
        let virtuals = &mut self.program.virtuals;
        let is_new =
            |name: &String| virtuals.iter().all(|it| (it.asset, &it.name) != (asset, name));
        // One whose bones this asset lacks is left out, and reported with the other members that name a missing bone.
        let copies =
            virtuals.iter().filter(|it| it.asset == theirs && is_new(&it.name)).filter_map(|it| {
                let space = it.space.map_or(Some(None), |space| namesake(space).map(Some))?;
                Some(hir::Virtual { name: it.name.clone(), asset, bone: namesake(it.bone)?, space })
            });
        virtuals.extend(copies.collect::<Vec<_>>());
    }

    /// `graph big_hero = hero on large`
    pub(super) fn declare_graphs_on(&mut self, items: impl Iterator<Item = &'a Item>) {
        for item in items {
            let Item::GraphOn { name, graph, on } = item else { continue };
            let (graph, skeleton) =
                (self.graph_named(graph), self.skeleton_named(&on.text, on.span));
            let function = self.names[0]
                .functions
                .get(&name.text)
                .map(|family| self.declarations[family[0]].name);
            let rival = function.or(self
                .program
                .graphs
                .iter()
                .map(|it| &it.name)
                .find(|it| it.text == name.text));
            if let Some(first) = rival.map(|rival| rival.span) {
                self.duplicate(name, first);
            } else if let Some((graph, skeleton)) = graph.zip(skeleton) {
                let hir::Graph { function, ref promises, .. } = self.program.graphs[graph];
                let (name, promises) = (name.clone(), promises.clone());
                self.program.graphs.push(hir::Graph {
                    name,
                    function,
                    skeleton,
                    outputs: Vec::new(),
                    promises,
                });
            } else {
                self.broken.insert(&name.text);
            }
        }
    }

    pub(super) fn graph_named(&mut self, name: &Name) -> Option<usize> {
        let names = || self.program.graphs.iter().map(|graph| graph.name.text.as_str());
        let found = names().position(|known| known == name.text);
        let family = self.names[0].functions.get(&name.text);
        let is_reported = self.broken.contains(&*name.text)
            || family.is_some_and(|family| self.declarations[family[0]].kind == Kind::Graph);
        if found.is_none() && !is_reported {
            let (message, fix) = (
                format!("there is no graph named `{}`", name.text),
                self.nearest(&name.text, names()),
            );
            self.report(Diagnostic::new(codes::UNKNOWN_NAME, name.span, message).suggest(fix));
        }
        found
    }
}
