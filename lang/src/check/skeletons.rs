//! Skeletons, and the graphs that are put on another.

use rustc_hash::{FxHashMap, FxHashSet};

use super::declare::Form;
use super::names::Global;
use super::{Checker, codes};
use crate::ast::{self, Item, Name};
use crate::hir::{self, Kind};
use crate::{Diagnostic, Span, deeper};

/// Each skeleton's declaration, by where its name is.
type Written<'a> = FxHashMap<Span, &'a ast::Skeleton>;

impl<'a> Checker<'a> {
    pub(super) fn declare_skeletons(&mut self, items: impl Iterator<Item = &'a Item>) {
        let all: Vec<_> = items
            .filter_map(|item| if let Item::Skeleton(it) = item { Some(it) } else { None })
            .collect();
        let written = all.iter().map(|&it| (it.name.span, it)).collect();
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
        for name in needed {
            let others = self.tiers(name, skeleton.name.span, |it| &it.skeletons).nearest();
            for &other in others.iter().filter_map(|it| written.get(&it.0)) {
                deeper(|| self.declare_skeleton(other, written, begun));
            }
        }
        let asset = match named {
            Some(name) => self
                .skeleton_named(name, from.span)
                .map(|index| self.program.skeletons[index].asset),
            None => self.catalog.paths.get(&from.span).copied(),
        };
        let like = skeleton.like.as_ref().map(|like| self.skeleton_named(&like.text, like.span));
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
            let own = self.tiers(&name.text, name.span, |it| &it.functions).own;
            if let Some(rival) = own.iter().find(|it| self.declarations[it.1].kind != Kind::Graph) {
                self.duplicate(name, rival.0);
            } else if let Some((graph, skeleton)) = graph.zip(skeleton) {
                let hir::Graph { function, ref promises, .. } = self.program.graphs[graph];
                let (name, promises) =
                    (Name { text: self.host_name(name), span: name.span }, promises.clone());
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
        let declared = self.resolve(&name.text, name.span, |it| &it.graphs);
        let found = self.program.graphs.iter().position(|it| Some(it.name.span) == declared);
        // A graph that is declared with a body and is not among those has been reported.
        let is_reported = self.is_broken(&name.text)
            || self.declarations.iter().any(|it| Some(it.name.span) == declared);
        if found.is_none() && !is_reported {
            let message = format!("there is no graph named `{}`", name.text);
            let fix = self.nearest_visible(&name.text, name.span, |it| &it.graphs);
            let fix = fix.filter(|fix| *fix != name.text);
            self.report(Diagnostic::new(codes::UNKNOWN_NAME, name.span, message).suggest(fix));
        }
        found
    }
}
