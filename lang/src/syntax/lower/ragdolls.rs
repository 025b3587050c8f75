//! Lowers ragdolls.

use super::{Kind, Lowering, Part};
use crate::ast::{Name, Ragdoll, RagdollBody};

impl Lowering<'_> {
    pub(super) fn ragdoll(&mut self, name: Name, from: Name, block: Option<Part>) -> Ragdoll {
        let (mass, bodies, without, pairs) = Default::default();
        let mut ragdoll = Ragdoll { name, from, mass, bodies, without, pairs };
        let Some(block) = block else { return ragdoll };
        self.scoped_entries(block, |this, line| {
            let mut values = || line.values().map(|it| this.expr(it)).collect::<Vec<_>>();
            match line.kind {
                Kind::Without => ragdoll.without.extend(values()),
                Kind::Overlap | Kind::Collide => {
                    ragdoll.pairs.push((line.span, values(), line.kind == Kind::Collide))
                }
                Kind::Mass => this.set(&mut ragdoll.mass, "mass", line)?,
                _ => ragdoll.bodies.push(this.ragdoll_body(line)?),
            }
            Some(())
        });
        ragdoll
    }

    fn ragdoll_body(&mut self, line: Part) -> Option<RagdollBody> {
        let (mass, radius, ends, ranges) = Default::default();
        let bone = self.expr(line.values().next()?);
        let mut body = RagdollBody { bone, mass, radius, ends, ranges };
        let Some(block) = line.find(Kind::Entries) else { return Some(body) };
        self.scoped_entries(block, |this, line| {
            let (setting, word) = match line.kind {
                Kind::Mass => (&mut body.mass, "mass"),
                Kind::Radius => (&mut body.radius, "radius"),
                Kind::From => (&mut body.ends[0], "from"),
                Kind::To => (&mut body.ends[1], "to"),
                Kind::Twist => (&mut body.ranges[0], "twist"),
                Kind::Bend => (&mut body.ranges[1], "bend"),
                _ => (&mut body.ranges[2], "swing"),
            };
            this.set(setting, word, line)
        });
        Some(body)
    }
}
