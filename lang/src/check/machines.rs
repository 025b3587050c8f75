//! State machines: their states and transitions, and what a condition can see.

use rustc_hash::FxHashMap;

use super::body::Body;
use super::overload::Argument;
use super::wiring::Wiring;
use super::{codes, error, listed};
use crate::ast::{self, Binary, BindingKind, Name};
use crate::hir::{Blend, Expr, ExprKind, LocalId, Machine, Probe, ProbeKind, Steering, Transition};
use crate::{Diagnostic, Span, Type};

/// What the transitions of the machine being checked can see, and what they have asked for.
pub(super) struct Sight {
    pose: LocalId,
    lasts: LocalId,
    /// By state and name.
    keeps: FxHashMap<(String, String), LocalId>,
    kept: Vec<(LocalId, String, Type)>,
    /// Each with its text, so that a question is asked once.
    probes: Vec<Probe>,
    /// The states in which the transition in hand can be tried.
    asking: Vec<u32>,
    /// Whether it has read a state's `keep`.
    reads_keep: bool,
    states: Vec<String>,
}

impl<'a> Body<'_, 'a> {
    pub(super) fn machine(&mut self, written: &'a ast::Machine, span: Span) -> Expr {
        let at = written.name.span;
        let (mut easings, wiring) = match (self.easings(at, "have a machine"), self.wire(written)) {
            (Ok(easings), Some(wiring)) => (easings, wiring),
            _ => {
                self.bind(&written.name, Type::Error);
                return error(span);
            }
        };
        let id = wiring.id;
        let cut = Blend {
            time: Expr { kind: ExprKind::Float(0.0), ty: Type::Float, span: at },
            easing: None,
            inertial: false,
        };
        let blend = written.over.as_ref().map_or(cut, |over| self.blend(over, &mut easings));
        // The machine's name outlives it, for `is` and `.weight`.
        let local = self.bind(&written.name, Type::Machine(id));
        let [pose, lasts] = [Type::Pose, Type::Float].map(|ty| self.temporary(ty, at));
        let outer = self.sight.take();
        let (branches, elapsed, transitions, sight) = self.scope(|body| {
            let elapsed = body.bind_word("elapsed", Type::Float, at);
            let branches: Vec<Expr> =
                written.states.iter().map(|state| body.fading_pose(&state.1)).collect();
            let keeps = written
                .states
                .iter()
                .zip(&branches)
                .flat_map(|(state, pose)| body.keeps_of(&state.0, pose))
                .collect();
            let states = written.states.iter().map(|state| state.0.text.clone()).collect();
            let (kept, probes, asking, reads_keep) = Default::default();
            body.sight =
                Some(Sight { pose, lasts, keeps, kept, probes, asking, reads_keep, states });
            let transitions = body.transitions(written, &wiring, &mut easings);
            (branches, elapsed, transitions, body.sight.take())
        });
        self.sight = outer;
        let Some(Sight { kept, probes, .. }) = sight else { return error(span) };
        let machine = Machine { id, local, elapsed, lasts, pose, kept, probes, blend, transitions };
        let steering = Steering::Machine(Box::new(machine));
        let fade = easings.into_fade(branches, steering);
        Expr { kind: ExprKind::Fade(Box::new(fade)), ty: Type::Pose, span: at }
    }

    fn keeps_of(&self, state: &Name, pose: &Expr) -> Vec<((String, String), LocalId)> {
        let ExprKind::Block(statements) = &pose.kind else { return Vec::new() };
        let keeps = statements.iter().filter_map(|statement| match statement.kind {
            ExprKind::Bind(BindingKind::Keep, local, _) => Some(local),
            _ => None,
        });
        keeps
            .map(|local| {
                (
                    (
                        state.text.clone(),
                        self.sources.text(self.locals[local.0 as usize].span).into(),
                    ),
                    local,
                )
            })
            .collect()
    }

    fn transitions(
        &mut self,
        written: &'a ast::Machine,
        wiring: &Wiring,
        easings: &mut super::fades::Easings,
    ) -> Vec<Transition> {
        let wired = written
            .transitions
            .iter()
            .zip(&wiring.wires)
            .filter_map(|(written, wire)| Some((written, wire.as_ref()?)));
        let transitions = wired.zip(0..).map(|((written, wire), index)| {
            if let Some(sight) = &mut self.sight {
                sight.asking = wiring.states_before(wire);
            }
            // An easing runs in every update of its fade, whatever the state.
            let sight = self.sight.take();
            let blend = written.over.as_ref().map(|over| self.blend(over, easings));
            self.sight = sight;
            let [when, action] = [(&written.when, Type::Bool), (&written.action, Type::Nothing)]
                .map(|(expr, ty)| {
                    expr.as_ref().map(|expr| self.sealed(|body| body.expect(expr, &ty)))
                });
            let when = self.once_keeps_are_set(when, written.to.span);
            Transition {
                index,
                from: wire.from.clone(),
                indirect: wire.indirect.clone(),
                to: wire.to,
                when,
                blend,
                action,
            }
        });
        transitions.collect()
    }

    /// In a machine's first update no state has run, so a transition that reads a `keep` must wait.
    fn once_keeps_are_set(&mut self, when: Option<Expr>, span: Span) -> Option<Expr> {
        if !self.sight.as_mut().is_some_and(|sight| std::mem::take(&mut sight.reads_keep)) {
            return when;
        }
        let truth = |value: bool| Expr { kind: ExprKind::Int(value.into()), ty: Type::Bool, span };
        let has_run = self.probe(("has run", ProbeKind::HasRun), truth(false), |_, _| truth(true));
        let when = when.unwrap_or_else(|| truth(true));
        let kind = ExprKind::If(Box::new(has_run), Box::new(when), Some(Box::new(truth(false))));
        Some(Expr { kind, ty: Type::Bool, span })
    }

    /// `stop.clip`, in a transition.
    pub(super) fn state_keep(&mut self, state: &str, name: &Name, span: Span) -> Option<Expr> {
        let sight = self.sight.as_ref()?;
        let Some(&local) = sight.keeps.get(&(state.into(), name.text.clone())) else {
            return self.no_such_keep(state, name);
        };
        let keep = self.local(local, span);
        if keep.ty.find(&|ty| matches!(ty, Type::Array(_, None))).is_some() {
            let message = "a transition can see this `keep` only if its type gives its length";
            let diagnostic = Diagnostic::new(codes::CANNOT_STORE, span, message);
            return Some(self.report(diagnostic.help("give it a type such as `[float; 4]`")));
        }
        let Sight { kept, reads_keep, .. } = self.sight.as_mut()?;
        *reads_keep = true;
        if kept.iter().all(|known| known.0 != local) {
            kept.push((local, format!("{state}.{}", name.text), keep.ty.clone()));
        }
        Some(keep)
    }

    /// Reports a `keep` that a state lacks, unless the state's name also means something else.
    fn no_such_keep(&mut self, state: &str, name: &Name) -> Option<Expr> {
        let sight = self.sight.as_ref()?;
        if !sight.states.iter().any(|known| known == state) || self.is_value(state, name.span) {
            return None;
        }
        let keeps = sight.keeps.keys().filter(|key| key.0 == state).map(|key| key.1.as_str());
        let fix = self.nearest(&name.text, keeps);
        let message = format!("the state `{state}` has no `keep` named `{}`", name.text);
        let diagnostic = Diagnostic::new(codes::UNKNOWN_NAME, name.span, message);
        Some(self.report(match fix {
            None => diagnostic.help("a transition sees the `keep`s at the top of a state's block"),
            fix => diagnostic.suggest(fix),
        }))
    }

    /// `done` or `remaining`, in a transition.
    pub(super) fn sighted_name(&mut self, name: &str, span: Span) -> Option<Expr> {
        let Sight { pose, lasts, .. } =
            *self.sight.as_ref().filter(|_| matches!(name, "done" | "remaining"))?;
        let far = Expr { kind: ExprKind::Float(f32::MAX), ty: Type::Float, span };
        let kind = if name == "done" { ProbeKind::Done } else { ProbeKind::Remaining };
        let left = self.probe((name, kind), far, |body, own| {
            let args = [pose, own].map(|local| Argument::placed(body.local(local, span)));
            match name {
                "done" => body.call_library("_first_pass_left", args.into(), span, span),
                _ => body.call_library(
                    "_pose_get_remaining",
                    args.into_iter().take(1).collect(),
                    span,
                    span,
                ),
            }
        });
        Some(if name == "done" {
            self.binary(Binary::LessEqual, left, self.local(lasts, span), span)
        } else {
            left
        })
    }

    /// `fired(...)`, `active(...)` or `payload(...)`, in a transition.
    pub(super) fn sighted_call(
        &mut self,
        name: &str,
        args: &mut Vec<Argument<'a>>,
        span: Span,
    ) -> Option<Expr> {
        let is_payload = name == "payload" && self.family(name, span).is_none();
        let pose =
            self.sight.as_ref().filter(|_| is_payload || matches!(name, "fired" | "active"))?.pose;
        let text = self.sources.text(span);
        if is_payload {
            let asked = self.payload_in(self.local(pose, span), std::mem::take(args), span);
            let blank = Expr { kind: ExprKind::Zero, ty: asked.ty.clone(), span };
            return Some(self.probe((text, ProbeKind::Note), blank, |_, _| asked));
        }
        let no = Expr { kind: ExprKind::Int(0), ty: Type::Bool, span };
        if args.iter().any(|arg| matches!(arg.value.kind, ExprKind::Block(_) | ExprKind::Fade(_))) {
            return Some(self.report(Diagnostic::new(
                codes::NOT_CONSTANT,
                span,
                "name an event or a window here",
            )));
        }
        args.insert(0, Argument::placed(self.local(pose, span)));
        Some(self.probe((text, ProbeKind::Note), no, |body, _| {
            body.call_library(&format!("_pose_{name}"), std::mem::take(args), span, span)
        }))
    }

    fn probe(
        &mut self,
        (text, kind): (&str, ProbeKind),
        first: Expr,
        update: impl FnOnce(&mut Self, LocalId) -> Expr,
    ) -> Expr {
        let Some(mut sight) = self.sight.take() else { return first };
        let span = first.span;
        let index = sight.probes.iter().position(|probe| probe.name == text).unwrap_or_else(|| {
            let local = self.temporary(first.ty.clone(), span);
            let probe = Probe {
                name: text.into(),
                kind,
                local,
                first,
                update: update(self, local),
                states: vec![false; sight.states.len()],
            };
            sight.probes.push(probe);
            sight.probes.len() - 1
        });
        let probe = &mut sight.probes[index];
        sight.asking.iter().for_each(|&state| probe.states[state as usize] = true);
        let read = self.local(probe.local, span);
        self.sight = Some(sight);
        read
    }

    /// `locomotion is stop`, or with `weighs`, `locomotion.weight(stop)`.
    pub(super) fn standing(
        &mut self,
        machine: Expr,
        state: &str,
        at: Span,
        weighs: bool,
        span: Span,
    ) -> Expr {
        let id = match &machine.ty {
            Type::Machine(id) => *id,
            Type::Error => return error(span),
            other => {
                let message =
                    format!("`is` asks a machine for its state, and this is {}", self.a(other));
                return self.report(
                    Diagnostic::new(codes::MISMATCH, machine.span, message)
                        .help("compare values with `==`"),
                );
            }
        };
        let diagram = &self.program.diagrams[id as usize];
        let Some(index) = diagram.states.iter().position(|known| known == state) else {
            let names = || diagram.states.iter().map(String::as_str);
            let diagnostic = Diagnostic::new(
                codes::UNKNOWN_NAME,
                at,
                format!("`{}` has no state `{state}`", diagram.name),
            );
            let diagnostic = match self.nearest(state, names()) {
                None => diagnostic.help(format!(
                    "it has {}",
                    listed(names().map(|name| format!("`{name}`")), "and")
                )),
                fix => diagnostic.suggest(fix),
            };
            return self.report(diagnostic);
        };
        let kind = ExprKind::Standing { machine: Box::new(machine), state: index as u32, weighs };
        Expr { kind, ty: if weighs { Type::Float } else { Type::Bool }, span }
    }
}
