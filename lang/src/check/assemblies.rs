//! Assemblies: a base graph, and the parts and props that a host drives with it.

use super::{Checker, codes};
use crate::ast::{self, Item, MemberKind, Name};
use crate::{Diagnostic, Type, hir};

impl<'a> Checker<'a> {
    pub(super) fn declare_assemblies(&mut self, items: impl Iterator<Item = &'a Item>) {
        let all: Vec<_> = items
            .filter_map(|item| if let Item::Assembly(it) = item { Some(it) } else { None })
            .collect();
        for written in all {
            let assembly = self.assembly(written);
            self.program.assemblies.extend(assembly);
        }
    }

    fn assembly(&mut self, written: &ast::Assembly) -> Option<hir::Assembly> {
        let base = self.assembled(&written.base)?;
        let (mut pieces, mut earlier) = (Vec::new(), vec![base]);
        for (name, sockets) in &written.pieces {
            let graph = self.assembled(name)?;
            match sockets {
                Some((at, by)) => {
                    self.needs_socket(at, &earlier, &written.name.text);
                    by.iter().for_each(|by| self.needs_socket(by, &[graph], &name.text));
                }
                None => self.fits_as_part(name, [base, graph]),
            }
            earlier.push(graph);
            let sockets = sockets
                .as_ref()
                .map(|(at, by)| (at.text.clone(), by.as_ref().map(|by| by.text.clone())));
            pieces.push(hir::Piece { graph, span: name.span, sockets });
        }
        Some(hir::Assembly { name: self.host_name(&written.name), base, pieces })
    }

    fn assembled(&mut self, name: &Name) -> Option<usize> {
        let graph = self.graph_named(name)?;
        if self.program.crowd(self.program.graphs[graph].function).is_none() {
            return Some(graph);
        }
        let message = format!("`{}` is a crowd, and an assembly is made of graphs", name.text);
        let help = "to dress a crowd, draw each part's mesh with its members' poses";
        self.report(Diagnostic::new(codes::BAD_ASSEMBLY, name.span, message).help(help));
        None
    }

    fn skeleton_of_graph(&self, graph: usize) -> &hir::Skeleton {
        &self.program.skeletons[self.program.graphs[graph].skeleton]
    }

    fn needs_socket(&mut self, socket: &Name, graphs: &[usize], owner: &str) {
        let members = graphs.iter().flat_map(|&graph| self.skeleton_of_graph(graph).members.keys());
        let known =
            members.filter(|member| matches!(member.0, MemberKind::Socket | MemberKind::Bone));
        let known = known.map(|member| member.1.as_str());
        if known.clone().all(|name| name != socket.text) && !self.is_broken(&socket.text) {
            let error = Diagnostic::new(
                codes::BAD_ASSEMBLY,
                socket.span,
                format!("`{owner}` has no socket `{}`", socket.text),
            );
            let error = match self.nearest(&socket.text, known) {
                None => {
                    error.help(format!("declare it in a skeleton: `socket {} = ...`", socket.text))
                }
                fix => error.suggest(fix),
            };
            self.report(error);
        }
    }

    fn fits_as_part(&mut self, name: &Name, graphs: [usize; 2]) {
        let [base, own] =
            graphs.map(|graph| &self.catalog.asset(self.skeleton_of_graph(graph).asset).joints);
        let params = &self.program.function(self.program.graphs[graphs[1]].function).params;
        let (fault, help) =
            if params.iter().all(|param| param.ty != Type::Pose && !param.ty.is_error()) {
                (
                    "has no `Pose` input",
                    format!("a part is given the base's pose: `graph {}(body: Pose)`", name.text),
                )
            } else if !own.iter().any(|joint| base.iter().any(|theirs| theirs.name == joint.name)) {
                (
                    "shares no bone with the base",
                    format!("what is only carried is a prop: `prop {} at grip`", name.text),
                )
            } else {
                return;
            };
        self.report(
            Diagnostic::new(codes::BAD_ASSEMBLY, name.span, format!("`{}` {fault}", name.text))
                .help(help),
        );
    }
}
