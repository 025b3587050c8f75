//! Lowers interfaces, layers and contracts.

use super::{Kind, Lowering, Part};
use crate::ast::*;

impl Lowering<'_> {
    pub(super) fn layers(&mut self, part: Part, name: Name, body: Part) -> Layers {
        let parent = match part.values().find(Part::is_reference).map(|parent| self.name(parent)) {
            None => Parent::None,
            Some(parent) if part.find(Kind::Colon).is_some() => Parent::Implements(parent),
            Some(parent) => Parent::Extends(parent),
        };
        let (mut data, mut functions) = (Vec::new(), Vec::new());
        self.with_fps_of(body, |this| {
            this.documented(body, |this, member, previous_end| {
                match member.kind {
                    Kind::Error => return None,
                    Kind::Fn | Kind::Node => functions.push(this.method(member, previous_end)?),
                    kind => data.push((kind == Kind::Binding, this.param(member)?)),
                }
                Some(())
            })
        });
        Layers { name, parent, data, functions }
    }

    fn method(&mut self, part: Part, previous_end: u32) -> Option<Function> {
        let mut function = self.function(part, previous_end)?;
        let span = function.name.span;
        let name = |text: &str| Name { text: text.into(), span };
        let ty = Type { kind: TypeKind::Named(name("Self"), None), span };
        function.params.push(Param { name: name("self"), ty: Some(ty), default: None });
        Some(function)
    }

    pub(super) fn demands(&mut self, line: Part) -> Option<Vec<(Demand, Name)>> {
        let demand = match self.text(line.parts().next()?) {
            "slot" => Demand::Slot,
            "machine" => Demand::Machine,
            "input" => Demand::Input,
            "output" => Demand::Output,
            "bone" => Demand::Member(MemberKind::Bone),
            "chain" => Demand::Member(MemberKind::Chain),
            "mask" => Demand::Member(MemberKind::Mask),
            "socket" => Demand::Member(MemberKind::Socket),
            "flipbook" => return Some(vec![(Demand::Flipbook, self.name(line.parts().next()?))]),
            _ => return None,
        };
        Some(line.values().map(|name| (demand, self.name(name))).collect())
    }
}
