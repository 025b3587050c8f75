//! `std:locomotion` fits each clip's travel to the controller's, so that must have been taken out of the clip's joints.

use posec_lang::hir::{Clip, Expr, ExprKind, Program, Root};
use posec_lang::{Diagnostic, Type};

use crate::build::{Script, codes};

/// The members of `Gaits` whose clips travel or turn.
fn travels(member: &str) -> bool {
    matches!(member, "turns" | "forward" | "backward" | "left" | "right")
        || member.starts_with("walking")
        || member.starts_with("running")
}

pub fn travelling_gaits(Script { program, sources, .. }: &Script) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for &(own, first) in &program.overrides {
        let member = sources.text(first);
        if sources.file(first.file).name != "std:locomotion" || !travels(member) {
            continue;
        }
        let value = program.functions.iter().find(|function| function.span == own);
        let value = value.and_then(|function| function.body.as_ref());
        if let Some(clip) = value.and_then(|value| clip_that_keeps_its_travel(program, value)) {
            let message = format!("`{member}` is given `{}`, which is not `in_place`", clip.name);
            let help = "declare a clip with that option, as in `clip walk = hero.\"Walk\" { in_place }`, and give that; `std:locomotion` fits the steps to the controller by the travel that it takes out";
            found.push(Diagnostic::new(codes::TRAVELLING_GAIT, own, message).help(help));
        }
    }
    found
}

fn clip_that_keeps_its_travel<'a>(program: &'a Program, value: &Expr) -> Option<&'a Clip> {
    let within = |part| clip_that_keeps_its_travel(program, part);
    match &value.kind {
        ExprKind::Clip(id) => Some(program.clip(*id)).filter(|clip| clip.root == Root::Kept),
        ExprKind::Constant(id) => within(program.function(*id).body.as_ref()?),
        ExprKind::Convert(inner) => within(inner),
        ExprKind::Parts(parts) => parts.iter().find_map(within),
        // A `Way` is made by a call.
        ExprKind::Call(_, arguments) if matches!(value.ty, Type::Struct(_)) => {
            arguments.iter().flatten().find_map(within)
        }
        _ => None,
    }
}
