//! Events and windows, and the options that write them and other notes on a clip.

use super::body::Body;
use super::declare::Form;
use super::names::Global;
use super::overload::Argument;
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

    /// The kind of `Landed`, `Footstep(Left)` or `Hitbox(30)`, and the struct of its payload.
    fn kind_written(&mut self, handle: Handle, written: &ast::Expr) -> Option<(u32, StructId)> {
        let name = if let Ast::Call(name, _) = &written.kind { name } else { written };
        match &name.kind {
            Ast::Name(text) => {
                let index = self.handle_named(handle, text, name.span)?;
                Some((index, self.payload_struct(index, handle == Handle::Window)))
            }
            Ast::Error => None,
            _ => {
                let message = match handle {
                    Handle::Window => "a window is its name, then any payload: `Hitbox(30)`",
                    _ => "an event is its name, then any payload: `Footstep(Left)`",
                };
                self.report(Diagnostic::new(codes::MISMATCH, written.span, message));
                None
            }
        }
    }

    /// That of the event of some index, or of the window.
    pub(super) fn payload_struct(&self, index: u32, is_window: bool) -> StructId {
        match is_window {
            true => self.program.windows[index as usize].payload,
            false => self.program.events[index as usize].payload,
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
    Ragdoll,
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
            Handle::Ragdoll => Type::Ragdoll,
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

    pub(super) fn payload(&mut self, id: StructId, event: &'a ast::Expr) -> Expr {
        let (name, args) = match &event.kind {
            Ast::Call(name, args) => (name.span, self.arguments(args)),
            _ => (event.span, Vec::new()),
        };
        let constructor = self.structs[id.0 as usize].0;
        self.call_family(&[constructor], args, name, event.span)
    }

    pub(super) fn emit(&mut self, event: &'a ast::Expr, span: Span) -> Expr {
        let kind = self.kind_written(Handle::Event, event);
        let Some((id, payload)) = kind.filter(|_| self.needs_node(span, "`emit`").is_ok()) else {
            return error(span);
        };
        self.does_logic(span, "emit an event");
        Expr {
            kind: ExprKind::Emit(EventId(id), Box::new(self.payload(payload, event))),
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
                let time = self.time(clip, at)?;
                let (kind, payload) = self.kind_written(Handle::Event, event)?;
                let payload = (self.payload_constant(payload, event)?, false);
                clip.events.push(hir::ClipEvent { time, kind: EventId(kind), payload });
            }
            ClipOption::Window { during, window, by } => {
                let (kind, payload) = self.kind_written(Handle::Window, window)?;
                let (start, end) = self.times(clip, during, "a window")?;
                if start == end {
                    return self.bad_clip(
                        during.span,
                        "this window lasts no time; for an instant, use an event".into(),
                    );
                }
                let payload = (self.payload_constant(payload, window)?, false);
                let by = by.as_ref().and_then(|by| self.warped_by(by));
                clip.windows.push(hir::ClipWindow { start, end, kind, payload, by });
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
            ClipOption::Once | ClipOption::Rate(_) | ClipOption::Reverse => {}
            ClipOption::Additive { .. } | ClipOption::Curve { .. } => {}
        }
        Some(())
    }

    /// The name of a bone or a socket, which each graph looks up in its own skeleton.
    fn warped_by(&mut self, by: &'a ast::Expr) -> Option<Name> {
        let mut found = self.expect(by, &Type::Socket);
        if let ExprKind::Convert(bone) = found.kind {
            found = *bone;
        }
        match found.kind {
            ExprKind::Bone(text) | ExprKind::Member(_, text) => Some(Name { text, span: by.span }),
            _ if found.ty.is_error() => None,
            _ => self.bad_clip(by.span, "name a bone or a socket here".into()),
        }
    }

    /// `pose.payload(Footstep)`
    pub(super) fn payload_in(&mut self, pose: Expr, args: Vec<Argument>, span: Span) -> Expr {
        let named = <[_; 1]>::try_from(args).ok().map(|[only]| self.settle(only.value));
        let (index, is_window) = match named {
            Some(Expr {
                kind: ExprKind::Int(index),
                ty: ty @ (Type::Event | Type::Window),
                ..
            }) => (index as u32, ty == Type::Window),
            Some(named) if named.ty.is_error() => return error(span),
            _ => {
                let message = "`payload` takes the name of an event or a window";
                return self.report(Diagnostic::new(codes::MISMATCH, span, message));
            }
        };
        self.does_logic(span, "control a montage, or ask a pose what happened");
        let payload = self.payload_struct(index, is_window);
        let constructor = self.structs[payload.0 as usize].0;
        if self.signature(constructor, span).is_none() {
            return error(span);
        }
        let kind = ExprKind::Payload { pose: Box::new(pose), index, is_window };
        Expr { kind, ty: Type::Struct(payload), span }
    }

    fn payload_constant(&mut self, id: StructId, event: &'a ast::Expr) -> Option<FunctionId> {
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
