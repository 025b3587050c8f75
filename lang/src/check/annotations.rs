//! Events and windows, and the options that write them and other notes on a clip.

use super::body::Body;
use super::declare::Form;
use super::names::Global;
use super::{Checker, codes, error};
use crate::ast::{self, ClipOption, ExprKind as Ast, Name};
use crate::hir::{self, EventId, Expr, ExprKind, FunctionId, Kind, Root};
use crate::{Diagnostic, Span, StructId, Type};

impl<'a> Checker<'a> {
    pub(super) fn declare_event(&mut self, name: &'a Name, payload: StructId) {
        let id = self.program.events.len() as u32;
        if self.sources.in_library(name.span) && name.text == "Ended" {
            self.program.ended = Some(EventId(id));
        }
        self.add_value(name, Global::Handle(Handle::Event, id));
        self.program.events.push(hir::Event {
            name: self.host_name(name),
            span: name.span,
            payload,
            min_weight: 0.0,
        });
    }

    /// The declared thing of some kind that a name means, whatever locals there are.
    pub(super) fn handle_named(&mut self, kind: Handle, name: &str, span: Span) -> Option<u32> {
        let of_kind = |global| match global {
            Global::Handle(found, id) if found == kind => Some(id),
            _ => None,
        };
        let found = self.value_of_kind(name, span, of_kind);
        if found.is_none() && !self.is_broken(name) {
            let word = format!("{kind:?}").to_lowercase();
            let mut known = self.visible((name, span), |it| &it.values);
            known.retain(|it| self.values(it, span).meant.iter().any(|it| of_kind(it.1).is_some()));
            let diagnostic = Diagnostic::new(
                codes::UNKNOWN_NAME,
                span,
                format!("there is no {word} named `{name}`"),
            );
            let diagnostic = match self.nearest(name, known.iter().map(String::as_str)) {
                None if self.knows(name, span, |it| &it.values) => {
                    diagnostic.label("this is declared as something else")
                }
                None => diagnostic.help(format!("declare it: `{word} {name}`")),
                fix => diagnostic.suggest(fix),
            };
            self.report(diagnostic);
        }
        found
    }

    /// The kind of `Landed` or `Footstep(Left)`.
    fn event_of(&mut self, event: &ast::Expr) -> Option<EventId> {
        let name = if let Ast::Call(name, _) = &event.kind { name } else { event };
        match &name.kind {
            Ast::Name(text) => self.handle_named(Handle::Event, text, name.span).map(EventId),
            Ast::Error => None,
            _ => {
                let message = "an event is its name, then any payload: `Footstep(Left)`";
                self.report(Diagnostic::new(codes::MISMATCH, event.span, message));
                None
            }
        }
    }
}

/// What a name can stand for that is only a number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Handle {
    Event,
    Window,
    Slot,
    Montage,
    Section,
    Database,
}

impl Handle {
    pub fn ty(self) -> Type {
        match self {
            Handle::Event => Type::Event,
            Handle::Window => Type::Window,
            Handle::Slot => Type::Slot,
            Handle::Montage => Type::Montage,
            Handle::Section => Type::Section,
            Handle::Database => Type::Database,
        }
    }
}

impl<'a> Body<'_, 'a> {
    pub(super) fn min_weight(&mut self, event: usize, weight: &'a ast::Expr) {
        match self.float(weight) {
            Some(share @ 0.0..=1.0) => self.program.events[event].min_weight = share,
            Some(_) => {
                self.bad_declaration(weight.span, "a weight goes from 0 to 1, or 0% to 100%")
            }
            None => {}
        }
    }

    pub(super) fn payload(&mut self, id: EventId, event: &'a ast::Expr) -> Expr {
        let (name, args) = match &event.kind {
            Ast::Call(name, args) => (name.span, self.arguments(args)),
            _ => (event.span, Vec::new()),
        };
        let constructor = self.structs[self.program.events[id.0 as usize].payload.0 as usize].0;
        self.call_family(&[constructor], args, name, event.span)
    }

    pub(super) fn emit(&mut self, event: &'a ast::Expr, span: Span) -> Expr {
        let Some(id) = self.event_of(event).filter(|_| self.needs_node(span, "`emit`").is_ok())
        else {
            return error(span);
        };
        self.does_logic(span, "emit an event");
        Expr {
            kind: ExprKind::Emit(id, Box::new(self.payload(id, event))),
            ty: Type::Nothing,
            span,
        }
    }

    /// The options that say nothing of a clip's joints.
    pub(super) fn annotate(
        &mut self,
        clip: &mut hir::Clip,
        span: Span,
        option: &'a ClipOption,
    ) -> Option<()> {
        match option {
            ClipOption::RootMotion => clip.root = Root::Sent,
            ClipOption::InPlace => clip.root = Root::InPlace,
            ClipOption::Distance(distance) => match self.float(distance)? {
                ..0.0 => return self.bad_clip(span, "a distance cannot be negative".into()),
                distance => clip.distance = Some(distance),
            },
            ClipOption::Marker { name, at } => {
                let time = self.time(clip, at)?;
                if clip.markers.iter().any(|marker| marker.0 == time) {
                    return self.bad_clip(at.span, "there is a marker at this time already".into());
                }
                clip.markers.push((time, name.text.clone(), false));
            }
            ClipOption::MarkersFrom(feet) => {
                clip.feet = feet.iter().map(|foot| self.foot(clip, foot)).collect::<Option<_>>()?;
            }
            ClipOption::Event { at, event } => {
                let (time, id) = (self.time(clip, at)?, self.event_of(event)?);
                let payload = (self.payload_constant(id, event)?, false);
                clip.events.push(hir::ClipEvent { time, kind: id, payload });
            }
            ClipOption::Window { during, window } => {
                let id = self.handle_named(Handle::Window, &window.text, window.span)?;
                let (start, end) = self.times(clip, during, "a window")?;
                if start == end {
                    return self.bad_clip(
                        during.span,
                        "this window lasts no time; for an instant, use an event".into(),
                    );
                }
                clip.windows.push((start, end, id));
            }
            ClipOption::Planted { foot, during } => {
                let foot = self.foot(clip, foot)?;
                let ranges = match &during.kind {
                    Ast::Array(list) if list.iter().all(|it| it.key.is_none()) => {
                        list.iter().map(|it| &it.value).collect()
                    }
                    _ => vec![during],
                };
                let times = ranges.into_iter().map(|range| self.times(clip, range, "a contact"));
                let times = times.collect::<Option<_>>()?;
                clip.planted.push(hir::Planted { foot, mirrored: false, times, span });
            }
            ClipOption::Once | ClipOption::Additive { .. } | ClipOption::Curve { .. } => {}
        }
        Some(())
    }

    fn payload_constant(&mut self, id: EventId, event: &'a ast::Expr) -> Option<FunctionId> {
        if let Some(&known) = self.payloads.get(&event.span) {
            return Some(known);
        }
        let name = self.name;
        let declaration = self.add_declaration(name, Kind::Constant, Form::Payload(id, event));
        let function = self.require(declaration)?;
        self.payloads.insert(event.span, function);
        Some(function)
    }

    fn foot(&mut self, clip: &hir::Clip, foot: &ast::Expr) -> Option<u32> {
        let Ast::Text(name) = &foot.kind else {
            return self.bad_clip(foot.span, "name a foot as the asset does, in quotes".into());
        };
        self.joint_of(clip.asset, name, foot.span)
    }
}
