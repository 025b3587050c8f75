//! The checks that span functions: no recursion, bounded depth, nothing flowing from a rig back to
//! the logic, and each graph's outputs.

use rustc_hash::{FxHashMap, FxHashSet};

use super::body::Facts;
use super::{Checker, codes};
use crate::hir::{FunctionId, Kind};
use crate::limits::DEPTH;
use crate::{Diagnostic, Span, Type};

/// The most expressions that a function may have, with those it inlines, and be inlined itself.
const SMALL: u64 = 340;

/// What a function does, with all that it calls.
#[derive(Clone, Copy, Default)]
struct Reach {
    depth: u32,
    size: u64,
    /// Something that only update may do: where this function leads to it, and what it is.
    logic: Option<(Span, &'static str)>,
    outputs: bool,
}

#[derive(Clone, Copy)]
enum Visit {
    Unseen,
    Open,
    Done(Reach),
}

impl Checker<'_> {
    fn facts(&self, id: FunctionId) -> Option<&Facts> {
        self.instances[id.0 as usize].facts.as_ref()
    }

    fn calls(&self, id: FunctionId) -> &[(FunctionId, Span)] {
        self.facts(id).map_or(&[], |facts| &facts.calls)
    }

    pub(super) fn check_call_graph(&mut self) {
        let mut visits = vec![Visit::Unseen; self.instances.len()];
        for start in 0..visits.len() {
            let mut path = vec![(FunctionId(start as u32), 0)];
            while let Some((id, next)) = path.pop() {
                if matches!(visits[id.0 as usize], Visit::Done(_)) {
                    continue;
                }
                visits[id.0 as usize] = Visit::Open;
                let Some(&(callee, span)) = self.calls(id).get(next) else {
                    visits[id.0 as usize] = Visit::Done(self.reach(id, &visits));
                    continue;
                };
                path.push((id, next + 1));
                match visits[callee.0 as usize] {
                    Visit::Unseen => path.push((callee, 0)),
                    Visit::Open => self.recursion(callee, span),
                    Visit::Done(_) => {}
                }
            }
        }
        for graph in 0..self.program.graphs.len() {
            self.program.graphs[graph].outputs =
                self.outputs(self.program.graphs[graph].function, &visits);
        }
    }

    pub(super) fn recursion(&mut self, function: FunctionId, call: Span) {
        let function = self.program.function(function);
        let diagnostic = match function.kind {
            Kind::Constant => Diagnostic::new(
                codes::RECURSION,
                call,
                format!("`{}` is defined by way of itself", function.name),
            ),
            _ => Diagnostic::new(
                codes::RECURSION,
                call,
                format!("`{}` leads back to itself", function.name),
            )
            .help("every frame must end, so there is no recursion; use a `for` loop"),
        };
        self.report(diagnostic);
    }

    fn reach(&mut self, id: FunctionId, visits: &[Visit]) -> Reach {
        let Some(facts) = self.facts(id) else { return Reach::default() };
        let mut reach = Reach {
            depth: 0,
            size: facts.size,
            logic: facts.logic,
            outputs: !facts.outputs.is_empty(),
        };
        for &(callee, span) in &facts.calls {
            let Visit::Done(inner) = visits[callee.0 as usize] else { continue };
            let function = self.program.function(callee);
            reach.depth = reach.depth.max(inner.depth);
            reach.outputs |= inner.outputs;
            if function.small && !matches!(function.kind, Kind::Constant | Kind::Builtin(_)) {
                reach.size += inner.size;
            }
            if function.kind != Kind::Rig {
                reach.logic = reach.logic.or(inner.logic.map(|(_, what)| (span, what)));
            }
        }
        let function = &mut self.program.functions[id.0 as usize];
        function.small = reach.size <= SMALL;
        let (name, span, kind) = (function.name.clone(), function.span, function.kind);
        reach.depth += u32::from(!self.sources.in_library(span) && kind != Kind::Graph);
        if reach.depth == DEPTH + 1 {
            let message = format!("calls from `{name}` go more than {DEPTH} deep");
            self.report(Diagnostic::new(codes::TOO_DEEP, span, message));
        }
        if let (Kind::Rig, Some((span, what))) = (kind, reach.logic) {
            let diagnostic =
                Diagnostic::new(codes::NOT_IN_RIG, span, format!("the rig `{name}` cannot {what}"));
            let help = "a rig runs after the logic, and never changes it; do this in the graph, and pass the rig what it needs";
            self.report(diagnostic.help(help));
        }
        reach
    }

    fn outputs(&mut self, graph: FunctionId, visits: &[Visit]) -> Vec<(String, Type)> {
        let mut written = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pending = vec![graph];
        while let Some(id) = pending.pop() {
            if matches!(visits[id.0 as usize], Visit::Done(Reach { outputs: true, .. }))
                && seen.insert(id)
            {
                written.extend(self.facts(id).into_iter().flat_map(|facts| facts.outputs.clone()));
                pending.extend(self.calls(id).iter().rev().map(|call| call.0));
            }
        }
        let mut outputs = Vec::new();
        let mut first = FxHashMap::default();
        for (name, ty) in written.iter().filter(|output| !output.1.is_error()) {
            let (span, known) = *first.entry(&name.text).or_insert_with(|| {
                outputs.push((name.text.clone(), ty.clone()));
                (name.span, ty)
            });
            let is_real = |ty: &Type| matches!(ty, Type::Float | Type::Angle);
            if known != ty && !(is_real(known) && is_real(ty)) {
                let message = format!("the output `{}` is {} here", name.text, self.a(ty));
                let note = format!("but {} here", self.a(known));
                let help = format!(
                    "give both one type: `output {}: {} = ...`",
                    name.text,
                    self.program.type_name(&known.join(ty))
                );
                self.report(
                    Diagnostic::new(codes::MISMATCH, name.span, message)
                        .note(span, note)
                        .help(help),
                );
            }
        }
        outputs
    }
}
