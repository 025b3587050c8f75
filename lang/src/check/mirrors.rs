//! A mirrored clip's notes, which name the other side.

use super::body::Body;
use super::codes;
use crate::hir::{self, CurveId, EventId, ExprKind};
use crate::{Diagnostic, Span, Type};

impl Body<'_, '_> {
    /// Makes a clip the same from the other side. Each event, window and curve whose name has a side gives way to its twin.
    pub(super) fn mirror(&mut self, clip: &mut hir::Clip, span: Span) {
        clip.mirrored ^= true;
        clip.additive.iter_mut().for_each(|from| from.mirrored ^= true);
        clip.markers.iter_mut().for_each(|marker| marker.2 ^= true);
        clip.planted.iter_mut().for_each(|foot| foot.mirrored ^= true);
        for event in &mut clip.events {
            event.kind = self.twin_event(event.kind, span);
            event.payload.1 ^= true;
        }
        for (_, _, window) in &mut clip.windows {
            let name = self.program.windows[*window as usize].clone();
            let twin = self.twin_name(&name);
            match self.program.windows.iter().position(|known| *known == twin) {
                Some(index) if twin != name => *window = index as u32,
                Some(_) => {}
                None => self.lacks_twin(&name, format!("declare `window {twin}`"), span),
            }
        }
        for (curve, _) in &mut clip.curves {
            *curve = self.twin_curve(*curve, span).unwrap_or(*curve);
        }
    }

    /// The other side of a host's name for a declaration, in the same module.
    fn twin_name(&self, name: &str) -> String {
        let bare = hir::bare_name(name);
        format!("{}{}", &name[..name.len() - bare.len()], (self.catalog.mirrored_name)(bare))
    }

    fn twin_event(&mut self, id: EventId, span: Span) -> EventId {
        let name = self.program.events[id.0 as usize].name.clone();
        let twin = self.twin_name(&name);
        if twin == name {
            return id;
        }
        let found = self.program.events.iter().position(|known| known.name == twin);
        let found = found.map(|index| EventId(index as u32));
        found.filter(|&found| self.payload_types(found) == self.payload_types(id)).unwrap_or_else(
            || {
                self.lacks_twin(
                    &name,
                    format!("declare `event {twin}`, with the same fields"),
                    span,
                );
                id
            },
        )
    }

    fn payload_types(&mut self, id: EventId) -> Vec<Type> {
        let payload = self.program.events[id.0 as usize].payload;
        let constructor = self.structs[payload.0 as usize].0;
        self.require(constructor);
        self.program.structure(payload).fields.iter().map(|field| field.1.clone()).collect()
    }

    fn twin_curve(&mut self, id: CurveId, span: Span) -> Option<CurveId> {
        let name = &self.program.curves[id.0 as usize].name;
        let twin = Some((self.catalog.mirrored_name)(name)).filter(|twin| twin != name)?;
        if let Some(&known) = self.curve_ids.get(&twin.to_lowercase()) {
            return Some(known);
        }
        let ExprKind::Curve(morph) = self.asset_curve(&twin, span)?.kind else { return None };
        Some(morph)
    }

    fn lacks_twin(&mut self, name: &str, advice: String, span: Span) {
        let message =
            format!("`{name}` names a side, and has no twin for this mirrored clip to use");
        let help = format!("{advice}; or if it is not about a side, rename it");
        self.report(Diagnostic::new(codes::NO_TWIN, span, message).help(help));
    }
}
