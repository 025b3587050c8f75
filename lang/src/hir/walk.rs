//! The expressions within an expression, for tools.

use super::{Blend, Expr, ExprKind, Steering};

impl Expr {
    /// Adds those that are directly within it to a list.
    pub fn parts<'a>(&'a self, parts: &mut Vec<&'a Self>) {
        use ExprKind::*;
        match &self.kind {
            Error | Int(_) | Float(_) | Zero | Text(_) | Clip(_) | Curve(_) | Bone(_)
            | Member(..) => {}
            Takes(..) | Context(_) | Local(_) | Constant(_) | Break => {}
            Parts(all) | Block(all) | Choice(all) => parts.extend(all),
            Field(one, _) | Swizzle(one, _) | Property(one, _) | Convert(one) | Unary(_, one) => {
                parts.push(one)
            }
            Bind(_, _, one)
            | Output(_, one)
            | Return(one)
            | Emit(_, one)
            | Payload { pose: one, .. }
            | Standing { machine: one, .. } => parts.push(one),
            Repeat(a, b)
            | Index(a, b)
            | Binary(_, a, b)
            | Restart(a, b)
            | Assign { target: a, value: b, .. } => parts.extend([&**a, b]),
            Range(a, b) => parts.extend([a, b].into_iter().flat_map(Option::as_deref)),
            Mask(entries) => {
                parts.extend(entries.iter().flat_map(|it| it.weight.iter().chain([&it.bones])))
            }
            Call(_, args) => parts.extend(args.iter().flatten()),
            Rig(call) => parts.extend(call.args.iter().chain([&call.pose, &call.weight]).flatten()),
            Joint { pose, bone: one, .. } | CurveValue { pose, curve: one } => {
                parts.extend(pose.as_deref().into_iter().chain([&**one]))
            }
            If(a, b, c) => parts.extend([&**a, b].into_iter().chain(c.as_deref())),
            Match(subjects, rows) => {
                parts.extend(subjects.iter().chain(rows.iter().map(|row| &row.value)))
            }
            Loop(each) => parts.extend([&each.over, &each.body]),
            Fade(fade) => {
                parts.extend(fade.branches.iter().chain(&fade.easings));
                parts.extend(fade.profiles.iter().map(|it| &it.mask));
                match &fade.steering {
                    Steering::Select(index, blend) => parts.extend([index, &blend.time]),
                    Steering::Machine(machine) => {
                        parts.push(&machine.blend.time);
                        for it in &machine.transitions {
                            parts.extend(
                                it.when
                                    .iter()
                                    .chain(&it.action)
                                    .chain(it.blend.iter().map(|Blend { time, .. }| time)),
                            );
                        }
                    }
                }
            }
        }
    }
}
