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
        for window in &mut clip.windows {
            window.kind = self.twin_window(window.kind, span);
            window.payload.1 ^= true;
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
        found.filter(|found| self.have_same_fields([found.0, id.0], false)).unwrap_or_else(|| {
            self.lacks_twin(&name, format!("declare `event {twin}`, with the same fields"), span);
            id
        })
    }

    fn twin_window(&mut self, index: u32, span: Span) -> u32 {
        let name = self.program.windows[index as usize].name.clone();
        let twin = self.twin_name(&name);
        let found = self.program.windows.iter().position(|known| known.name == twin);
        let found =
            found.map(|it| it as u32).filter(|&it| self.have_same_fields([it, index], true));
        found.unwrap_or_else(|| {
            self.lacks_twin(&name, format!("declare `window {twin}`"), span);
            index
        })
    }

    /// Whether the payloads of two events, or of two windows, are of the same types.
    fn have_same_fields(&mut self, indices: [u32; 2], are_windows: bool) -> bool {
        let [a, b] = indices.map(|index| {
            let payload = self.payload_struct(index, are_windows);
            let constructor = self.structs[payload.0 as usize].0;
            self.require(constructor);
            let fields = self.program.structure(payload).fields.iter();
            fields.map(|field| field.1.clone()).collect::<Vec<Type>>()
        });
        a == b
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
