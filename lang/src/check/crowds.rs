//! Crowds: the states whose poses their members share.

use super::body::Body;
use super::codes;
use crate::ast::{self, Name};
use crate::hir::{self, ClipId, Expr, ExprKind};
use crate::limits::SHARED;
use crate::{Diagnostic, Span, Type};

/// In seconds.
const LONGEST_BLEND: f32 = 60.0;

impl<'a> Body<'_, 'a> {
    pub(super) fn crowd(&mut self, written: &'a ast::Crowd) {
        let name = &written.picker.name;
        let (blends, over) = written.blends.as_ref().map_or((0, 0.0), |(count, over)| {
            let time = self.float(over);
            if time.is_some_and(|time| time <= 0.0 || time > LONGEST_BLEND) {
                self.bad_crowd(
                    over.span,
                    format!("a blend lasts more than no time, and up to {LONGEST_BLEND}s"),
                );
            }
            (self.shared_count(count, 0), time.unwrap_or(0.0))
        });
        let states: Vec<_> =
            written.states.iter().map(|state| self.shared_state(state, written)).collect();
        for (state, written) in states.iter().zip(&written.states) {
            if let Some((next, name)) = state.then.zip(written.then.as_ref())
                && (state.additive || states[next].additive)
            {
                self.bad_crowd(
                    name.span,
                    "an additive state plays on top of the others, so `then` cannot join it to one",
                );
            }
        }
        match written.states.first() {
            None => self.bad_crowd(
                name.span,
                "a crowd needs a state, such as `state Idle = \"Idle\" offsets 4`",
            ),
            Some(first) if first.on_demand => self.bad_crowd(
                first.name.span,
                "members start in a crowd's first state, so it cannot be `on_demand`",
            ),
            Some(_) => {}
        }
        self.program.crowds.push(hir::Crowd { name: name.clone(), states, blends, over });
    }

    fn shared_state(
        &mut self,
        state: &'a ast::SharedState,
        crowd: &ast::Crowd,
    ) -> hir::SharedState {
        let clips = self.shared_clips(&state.clips);
        let additives =
            clips.iter().filter(|clip| self.program.clip(clip.0).additive.is_some()).count();
        if additives > 0 && additives < clips.len() {
            self.bad_crowd(state.clips.span, "a state's clips must all be additive, or none");
        } else if additives > 0 && !state.on_demand {
            self.bad_crowd(
                state.clips.span,
                "an additive state plays once, on top of another: give it `on_demand 4`, and no `offsets`",
            );
        } else if !state.on_demand
            && let Some(&(_, span)) = clips.iter().find(|clip| !self.program.clip(clip.0).loops)
        {
            self.bad_crowd(
                span,
                "this clip plays `once`, but its state loops: give it `on_demand 4`, and no `offsets`",
            );
        }
        hir::SharedState {
            clips,
            count: state.count.as_ref().map_or(1, |count| self.shared_count(count, 1)),
            on_demand: state.on_demand,
            additive: additives > 0,
            then: state.then.as_ref().and_then(|name| self.state_of(crowd, name)),
        }
    }

    fn shared_clips(&mut self, written: &'a ast::Expr) -> Vec<(ClipId, Span)> {
        if matches!(written.kind, ast::ExprKind::Call(..)) {
            self.bad_crowd(written.span, "a crowd's state is only clips, which all its members share; to blend or edit a pose, use a graph");
            return Vec::new();
        }
        let found = self.expr(written);
        let want = match found.ty {
            Type::Array(..) => Type::array(Type::Clip, None),
            _ => Type::Clip,
        };
        let (mut pending, mut clips) = (vec![self.coerce(found, &want)], Vec::new());
        while let Some(Expr { kind, ty, span }) = pending.pop() {
            match kind {
                ExprKind::Clip(id) => clips.push((id, span)),
                ExprKind::Parts(parts) if parts.is_empty() => {
                    self.bad_crowd(span, "a state needs at least one clip")
                }
                ExprKind::Parts(parts) => pending.extend(parts.into_iter().rev()),
                ExprKind::Convert(inner) => pending.push(*inner),
                _ if ty.is_error() => {}
                _ => self.bad_crowd(span, "name a clip, a `clips`, or a list of clips in brackets"),
            }
        }
        clips
    }

    fn shared_count(&mut self, count: &'a ast::Expr, least: u32) -> u32 {
        let found = self.expect(count, &Type::Int);
        let known = self.known_number(&found).unwrap_or(least.into());
        if known < least.into() || known > SHARED.into() {
            self.bad_crowd(count.span, format!("this must be from {least} to {SHARED}"));
        }
        known as u32
    }

    fn state_of(&mut self, crowd: &ast::Crowd, name: &Name) -> Option<usize> {
        let names = || crowd.states.iter().map(|state| state.name.text.as_str());
        let found = names().position(|known| known == name.text);
        if found.is_none() {
            let message = format!("`{}` has no state `{}`", crowd.picker.name.text, name.text);
            let fix = self.nearest(&name.text, names());
            self.report(Diagnostic::new(codes::BAD_CROWD, name.span, message).suggest(fix));
        }
        found
    }

    fn bad_crowd(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::new(codes::BAD_CROWD, span, message));
    }
}
