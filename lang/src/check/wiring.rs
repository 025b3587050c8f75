//! Which states a machine's transitions join, and which of either can never be reached.

use rustc_hash::FxHashMap;

use super::{Checker, codes};
use crate::Diagnostic;
use crate::ast::{self, ExprKind, Name};
use crate::hir::Diagram;

/// So that `any` and aliases keep checking quick.
const MOST_STATES: usize = 1024;

pub(super) struct Wiring {
    pub id: u32,
    states: u32,
    /// One for each transition, unless it is wrong.
    pub wires: Vec<Option<Wire>>,
}

pub(super) struct Wire {
    pub from: Vec<u32>,
    pub indirect: Vec<u32>,
    pub to: u32,
}

impl Wiring {
    /// The states in which a transition can be tried. For a conduit's exit, that may be any.
    pub fn states_before(&self, wire: &Wire) -> Vec<u32> {
        if wire.from.iter().all(|&from| from < self.states) {
            return wire.from.clone();
        }
        let entries =
            self.wires.iter().flatten().filter(|other| other.to >= self.states).chain([wire]);
        entries.flat_map(|entry| &entry.from).copied().filter(|&from| from < self.states).collect()
    }
}

impl Checker<'_> {
    pub(super) fn wire(&mut self, machine: &ast::Machine) -> Option<Wiring> {
        let nodes: Vec<&Name> =
            machine.states.iter().map(|state| &state.0).chain(&machine.conduits).collect();
        let states = machine.states.len() as u32;
        if states == 0 || nodes.len() > MOST_STATES {
            if !machine.damaged || states > 0 {
                let message = match states {
                    0 => "a machine needs a state, such as `state idle = \"Idle\"`".into(),
                    _ => format!("a machine can have at most {MOST_STATES} states and conduits"),
                };
                self.bad_declaration(machine.name.span, message);
            }
            return None;
        }
        let known = self.diagnostics.len();
        self.forbid_repeats(
            nodes.iter().copied().chain(machine.aliases.iter().map(|alias| &alias.0)),
        );
        let mut meanings: FxHashMap<&str, Vec<u32>> =
            FxHashMap::from_iter([("any", (0..states).collect())]);
        meanings.extend((0..).zip(&nodes).map(|(index, name)| (name.text.as_str(), vec![index])));
        for (name, members) in &machine.aliases {
            let members = members
                .iter()
                .filter_map(|member| self.meaning(machine, &meanings, member))
                .flatten();
            let members = sorted(members.copied().collect());
            meanings.insert(&name.text, members);
        }
        let is_node = |name: &Name, members: &[u32]| matches!(members, [only] if nodes[*only as usize].text == name.text);
        let mut wire = |transition: &ast::Transition| {
            let to = self.meaning(machine, &meanings, &transition.to)?;
            if !is_node(&transition.to, to) {
                self.bad_declaration(
                    transition.to.span,
                    "a transition leads to one state or conduit, and not to an alias or `any`",
                );
                return None;
            }
            let (mut direct, mut indirect) = (Vec::new(), Vec::new());
            for name in &transition.from {
                let members = self.meaning(machine, &meanings, name)?;
                if is_node(name, members) { &mut direct } else { &mut indirect }.extend(members);
            }
            indirect.retain(|state| *state != to[0] && !direct.contains(state));
            Some(Wire {
                from: sorted([&direct[..], &indirect].concat()),
                indirect: sorted(indirect),
                to: to[0],
            })
        };
        let wires: Vec<_> = machine.transitions.iter().map(&mut wire).collect();
        let wiring = Wiring { id: self.diagram(machine, &wires), states, wires };
        if self.circles(&nodes, &wiring) {
            return None;
        }
        if !machine.damaged && known == self.diagnostics.len() {
            self.warn_of_dead_parts(machine, &nodes, &wiring);
        }
        Some(wiring)
    }

    fn meaning<'m>(
        &mut self,
        machine: &ast::Machine,
        meanings: &'m FxHashMap<&str, Vec<u32>>,
        name: &Name,
    ) -> Option<&'m Vec<u32>> {
        let found = meanings.get(name.text.as_str());
        if found.is_none() && !machine.damaged {
            let message = format!("`{}` has no state `{}`", machine.name.text, name.text);
            let fix = self.nearest(&name.text, meanings.keys().copied());
            self.report(Diagnostic::new(codes::UNKNOWN_NAME, name.span, message).suggest(fix));
        }
        found
    }

    /// A machine that is checked again keeps its place among the diagrams.
    fn diagram(&mut self, machine: &ast::Machine, wires: &[Option<Wire>]) -> u32 {
        let text = |expr: &ast::Expr| {
            self.sources.text(expr.span).split_whitespace().collect::<Vec<_>>().join(" ")
        };
        let arrows = machine.transitions.iter().zip(wires).filter_map(|(written, wire)| {
            let wire = wire.as_ref()?;
            Some((wire.from.clone(), wire.to, written.when.as_ref().map(text).unwrap_or_default()))
        });
        let span = machine.name.span;
        let file = &self.sources.file(span.file).name;
        let nodes = machine.states.iter().map(|state| &state.0).chain(&machine.conduits);
        let wired = machine.transitions.iter().zip(wires).filter(|it| it.1.is_some());
        let sources = |written: &ast::Transition| {
            let names: Vec<_> = written.from.iter().map(|it| &*it.text).collect();
            (self.sources.position(written.to.span).0, names.join(" | "))
        };
        let diagram = Diagram {
            place: (file.clone(), self.sources.position(span).0),
            name: machine.name.text.clone(),
            states: machine.states.iter().map(|state| state.0.text.clone()).collect(),
            conduits: machine.conduits.iter().map(|conduit| conduit.text.clone()).collect(),
            arrows: arrows.collect(),
            sources: wired.clone().map(|it| sources(it.0)).collect(),
            spans: (
                span,
                nodes.map(|name| name.span).collect(),
                wired.map(|it| it.0.to.span).collect(),
            ),
        };
        *self.diagram_ids.entry(machine.name.span).or_insert_with(|| {
            self.program.diagrams.push(diagram);
            self.program.diagrams.len() as u32 - 1
        })
    }

    /// Reports conduits that lead round to themselves, which no update could finish crossing.
    fn circles(&mut self, nodes: &[&Name], wiring: &Wiring) -> bool {
        let mut exits = vec![Vec::new(); nodes.len()];
        for wire in wiring.wires.iter().flatten().filter(|wire| wire.to >= wiring.states) {
            wire.from.iter().for_each(|&from| exits[from as usize].push(wire.to));
        }
        let circling = (wiring.states as usize..nodes.len())
            .find(|&conduit| reached(&exits, &exits[conduit])[conduit]);
        if let Some(conduit) = circling {
            let message = format!("the conduit `{}` leads back to itself", nodes[conduit].text);
            self.report(
                Diagnostic::new(codes::RECURSION, nodes[conduit].span, message)
                    .help("put a state on the way round"),
            );
        }
        circling.is_some()
    }

    fn warn_of_dead_parts(&mut self, machine: &ast::Machine, nodes: &[&Name], wiring: &Wiring) {
        // Whether a transition above always leaves each node.
        let mut closed = vec![false; nodes.len()];
        let mut exits = vec![Vec::new(); nodes.len()];
        let has_exit = |node: u32| {
            node < wiring.states
                || wiring.wires.iter().flatten().any(|wire| wire.from.contains(&node))
        };
        // A conduit that was entered by `any` or an alias passes over an exit to the current state.
        let mut passed_over = vec![false; nodes.len()];
        for entry in wiring.wires.iter().flatten().filter(|wire| wire.to >= wiring.states) {
            entry.indirect.iter().for_each(|&state| passed_over[state as usize] = true);
        }
        for (written, wire) in machine.transitions.iter().zip(wiring.wires.iter().flatten()) {
            let always = |truth: bool| {
                written.when.as_ref().map_or(
                    truth,
                    |when| matches!(when.kind, ExprKind::Bool(found) if found == truth),
                )
            };
            let why = if always(false) {
                "its condition is `false`"
            } else if wire.from.is_empty() {
                "it leaves no state but its own target"
            } else if wire.from.iter().all(|&from| closed[from as usize]) {
                "a transition above it, with no condition, always leaves first"
            } else if !has_exit(wire.to) {
                "this conduit has no way out"
            } else {
                for from in wire.from.iter().map(|&from| from as usize) {
                    exits[from].extend((!closed[from]).then_some(wire.to));
                    let skips = from >= wiring.states as usize && passed_over[wire.to as usize];
                    closed[from] |= always(true) && wire.to < wiring.states && !skips;
                }
                continue;
            };
            let span = written.from[0].span.to(written.to.span);
            self.report(
                Diagnostic::new(codes::DEAD_TRANSITION, span, "this transition can never fire")
                    .label(why),
            );
        }
        // A transition into a conduit with no way out has been reported already.
        let mut reached = reached(&exits, &[0]);
        for wire in wiring.wires.iter().flatten().filter(|wire| !has_exit(wire.to)) {
            reached[wire.to as usize] = true;
        }
        for (name, _) in nodes.iter().zip(reached).filter(|(_, reached)| !reached) {
            let diagnostic = Diagnostic::new(
                codes::DEAD_STATE,
                name.span,
                format!("`{}` can never be reached", name.text),
            );
            self.report(diagnostic.help(format!(
                "the machine starts in `{}`, and no transitions lead from there to here",
                nodes[0].text
            )));
        }
    }
}

fn sorted(mut nodes: Vec<u32>) -> Vec<u32> {
    nodes.sort_unstable();
    nodes.dedup();
    nodes
}

fn reached(exits: &[Vec<u32>], first: &[u32]) -> Vec<bool> {
    let (mut seen, mut pending) = (vec![false; exits.len()], first.to_vec());
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut seen[node as usize], true) {
            pending.extend(&exits[node as usize]);
        }
    }
    seen
}
