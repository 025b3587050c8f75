//! Ragdolls. Their bodies are worked out when a graph is built, and here only their blocks are checked.

use std::f32::consts::PI;
use std::ops::RangeInclusive;

use posec_package::ragdoll::{BodyEdit, Edits};

use super::annotations::Handle;
use super::body::Body;
use super::names::Global;
use super::{Checker, codes};
use crate::ast::{self, ExprKind as Ast, Name};
use crate::{AssetId, Diagnostic, Span, hir};

/// In kilograms, and in metres.
const MASSES: RangeInclusive<f32> = 1e-3..=1e6;
const RADII: RangeInclusive<f32> = 1e-3..=100.0;

impl Checker<'_> {
    pub(super) fn name_ragdoll(&mut self, name: &Name) {
        self.add_value(name, Global::Handle(Handle::Ragdoll, self.program.ragdolls.len() as u32));
        let name = Name { text: self.host_name(name), span: name.span };
        self.program.ragdolls.push(hir::Ragdoll { name, skeleton: 0, edits: Edits::default() });
    }
}

impl<'a> Body<'_, 'a> {
    pub(super) fn ragdoll(&mut self, index: usize, written: &'a ast::Ragdoll) -> Option<()> {
        let skeleton = self.skeleton_named(&written.from.text, written.from.span)?;
        let asset = self.program.skeletons[skeleton].asset;
        let mut edits =
            Edits { mass: written.mass.as_ref().and_then(|it| self.mass(it)), ..Edits::default() };
        for body in &written.bodies {
            let Some(edit) = self.body_edit(asset, body) else { continue };
            if edits.bodies.iter().any(|known| known.joint == edit.joint) {
                self.bad_ragdoll::<()>(body.bone.span, "this bone has a `body` already");
            }
            edits.bodies.push(edit);
        }
        for bone in &written.without {
            let Some(joint) = self.ragdoll_joint(asset, bone) else { continue };
            if edits.bodies.iter().any(|body| body.joint == joint) {
                self.bad_ragdoll::<()>(
                    bone.span,
                    "this bone is given a `body` too; delete one of the two",
                );
            }
            edits.without.push(joint);
        }
        for (span, bones, collides) in &written.pairs {
            let joints = bones.iter().map(|bone| self.ragdoll_joint(asset, bone));
            match joints.collect::<Option<Vec<_>>>().as_deref() {
                Some(&[a, b]) if a != b => edits.pairs.push(([a, b], *collides)),
                Some(_) => _ = self.bad_ragdoll::<()>(*span, "name two different bones here"),
                None => {}
            }
        }
        let ragdoll = &mut self.program.ragdolls[index];
        (ragdoll.skeleton, ragdoll.edits) = (skeleton, edits);
        Some(())
    }

    fn body_edit(&mut self, asset: AssetId, body: &'a ast::RagdollBody) -> Option<BodyEdit> {
        let radius = |this: &mut Self, written: &'a ast::Expr| match this.float(written)? {
            radius if RADII.contains(&radius) => Some(radius),
            _ => this.bad_ragdoll(written.span, "a radius goes from 1mm to 100m"),
        };
        let end = |this: &mut Self, written| match this.fixed_vector(written) {
            Ok(Some(end)) if end.iter().any(|it| it.abs() > *RADII.end()) => {
                this.bad_ragdoll(written.span, "a capsule's end is within 100m of its bone")
            }
            Ok(end) => end,
            Err(span) => this.bad_ragdoll(span, "a capsule's end is like `vec3(0, 20cm, 0)`"),
        };
        Some(BodyEdit {
            joint: self.ragdoll_joint(asset, &body.bone)?,
            mass: body.mass.as_ref().and_then(|it| self.mass(it)),
            radius: body.radius.as_ref().and_then(|it| radius(self, it)),
            ends: body.ends.each_ref().map(|it| end(self, it.as_ref()?)),
            ranges: body.ranges.each_ref().map(|it| self.turning_range(it.as_ref()?)),
        })
    }

    fn mass(&mut self, written: &'a ast::Expr) -> Option<f32> {
        match self.float(written)? {
            mass if MASSES.contains(&mass) => Some(mass),
            _ => self.bad_ragdoll(written.span, "a mass is in kilograms, from 0.001 to a million"),
        }
    }

    fn turning_range(&mut self, written: &'a ast::Expr) -> Option<[f32; 2]> {
        let Ast::Range(Some(least), Some(most)) = &written.kind else {
            return self.bad_ragdoll(written.span, "a limit is a range, such as `-5deg..140deg`");
        };
        let (least, most) = (self.angle(least)?, self.angle(most)?);
        if least > most || least < -PI || most > PI {
            let message = "a limit goes from its least angle to its most, within -180deg..180deg";
            return self.bad_ragdoll(written.span, message);
        }
        Some([least, most])
    }

    fn ragdoll_joint(&mut self, asset: AssetId, bone: &ast::Expr) -> Option<u32> {
        match &bone.kind {
            Ast::Text(name) => self.joint_of(asset, name, bone.span),
            Ast::Error => None,
            _ => self.bad_ragdoll(bone.span, "name a bone as the asset does, in quotes"),
        }
    }

    fn bad_ragdoll<T>(&mut self, span: Span, message: &str) -> Option<T> {
        self.report(Diagnostic::new(codes::BAD_RAGDOLL, span, message));
        None
    }
}
