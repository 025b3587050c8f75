//! Which bodies meet, and how far into each other they may be.

use rapier3d::data::{Arena, Coarena, Index};
use rapier3d::prelude::*;

use crate::doll::DollState;
use crate::part::Part;

/// In metres, the deepest that the solver is told a body is. It then brings the body out of the ground at about half a metre a second.
const DEEPEST: f32 = 0.03;
/// The cosine of the steepest slope that counts as ground.
const GROUND: f32 = 0.7;

pub struct Contacts<'a> {
    pub dolls: &'a Arena<DollState>,
    pub owners: &'a Coarena<Option<(Index, usize)>>,
    pub up: Vector,
}

/// One side of a contact that is a ragdoll's body.
#[derive(Clone, Copy)]
struct Side<'a> {
    doll: Index,
    index: usize,
    part: &'a Part,
}

impl Contacts<'_> {
    #[inline(always)]
    fn sides(&self, one: ColliderHandle, other: ColliderHandle) -> [Option<Side<'_>>; 2] {
        [self.side(one), self.side(other)]
    }

    #[inline(always)]
    fn side(&self, collider: ColliderHandle) -> Option<Side<'_>> {
        let (doll, index) = (*self.owners.get(collider.0)?)?;
        Some(Side { doll, index, part: &self.dolls.get(doll)?.parts[index] })
    }

    /// How deep a body may be at a point of an obstacle. A capsule is only roughly its skin, so where a clip has it in the ground, the clip is right.
    fn allowance(&self, part: &Part, point: Vector, normal: Vector) -> f32 {
        if part.strength == 0.0 || normal.dot(self.up) < GROUND {
            return 0.0;
        }
        let heights = part
            .goals
            .iter()
            .flat_map(|goal| part.ends.map(|end| (goal * end - point).dot(normal)));
        (part.radius - heights.fold(f32::MAX, f32::min)).max(0.0) * part.strength
    }
}

impl PhysicsHooks for Contacts<'_> {
    fn filter_contact_pair(&self, pair: &PairFilterContext) -> Option<SolverFlags> {
        let passes = match self.sides(pair.collider1, pair.collider2) {
            [Some(one), Some(other)] if one.doll == other.doll => {
                one.part.overlaps >> other.index & 1 == 1
                    || one.part.strength == 1.0 && other.part.strength == 1.0
            }
            _ => false,
        };
        let can_move =
            |body: Option<RigidBodyHandle>| body.is_some_and(|it| pair.bodies[it].is_dynamic());
        (!passes && (can_move(pair.rigid_body1) || can_move(pair.rigid_body2)))
            .then_some(SolverFlags::default())
    }

    fn modify_solver_contacts(&self, pair: &mut ContactModificationContext) {
        let sides = self.sides(pair.collider1, pair.collider2);
        let strength = sides.iter().flatten().map(|side| side.part.strength).reduce(f32::min);
        let (Some(manifold), Some(strength)) = (pair.rigid_mut(), strength) else { return };
        let normal = *manifold.normal;
        // A foot that its clip slides along the floor would jam there.
        *manifold.friction *= 1.0 - strength;
        for contact in manifold.solver_contacts.iter_mut() {
            contact.dist += match sides {
                [Some(one), Some(other)] if one.doll == other.doll => {
                    (one.part.radius + other.part.radius) * strength * strength * strength
                }
                [Some(one), None] => self.allowance(one.part, contact.anchor2, -normal),
                [None, Some(other)] => self.allowance(other.part, contact.anchor1, normal),
                _ => 0.0,
            };
            contact.dist = contact.dist.max(-DEEPEST);
        }
    }
}
