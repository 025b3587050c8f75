//! The graph's side of interactions. A graph that can play a role ends with the library's `_interact`, and these tell that
//! node what the runtime has asked of it, and which limbs it has to do it with.

use posec_lang::hir::MemberKind;
use posec_lang::{Span, Type};
use posec_package::tables::{Cast, Grip, Interacting};

use super::avatars::parts;
use super::recipe::{NONE, pose};
use super::value::{Bone, Place, Shape, Value};
use super::{Specialiser, Step};
use crate::ir::algebra::NO_SCALE;
use crate::ir::{self, Address, Compare, Space, Val};
use crate::layout::{alignment, contact, player, record};

/// The standard names of limbs, with whether each is a leg.
const LIMBS: [(&str, bool); 8] = [
    ("LeftArm", false),
    ("RightArm", false),
    ("LeftLeg", true),
    ("RightLeg", true),
    ("FrontLeftLeg", true),
    ("FrontRightLeg", true),
    ("BackLeftLeg", true),
    ("BackRightLeg", true),
];

/// A point that a contact holds, and the limb that carries it there.
pub struct Hand {
    /// A `Socket`, and a point in its space.
    socket: Value,
    offset: [f32; 3],
    limb: Vec<u32>,
}

fn chain(joints: &[u32]) -> Value {
    joints.iter().map(|&joint| Value::Bone(Some(joint))).collect()
}

impl<'a> Specialiser<'a> {
    /// Those that play in the graph's slots, each with its montage's handle.
    fn interactions(&self) -> Vec<(i32, &'a Cast)> {
        let montages =
            (1..).zip(&self.program.montages).filter(|it| self.slots.contains(&it.1.slot));
        montages.filter_map(|(handle, montage)| Some((handle, montage.cast.as_ref()?))).collect()
    }

    /// The record of a graph's last pose, once it has been aligned and its contacts are held.
    pub(super) fn interacting(&mut self, record: Val, span: Span) -> Step<Val> {
        let (program, interactions) = (self.program, self.interactions());
        let Some(interact) = program.interact.filter(|_| !interactions.is_empty()) else {
            return Ok(record);
        };
        let mut named = Vec::new();
        for (handle, cast) in interactions {
            for Grip { role, point, offset } in cast.contacts.iter().map(|it| &it.grips[0]) {
                let sections = &program.montages[handle as usize - 1].sections;
                let clip = cast.parts[*role as usize].section.map(|it| sections[it as usize].clip);
                let plays =
                    clip.is_some_and(|it| program.plays_on(program.clip(it), self.skeleton.asset));
                let key = (point.clone().unwrap_or_default(), *offset);
                if plays
                    && !named.contains(&key)
                    && let Some(hand) = self.hand(&key, span)?
                {
                    self.hands.push(hand);
                    named.push(key);
                }
            }
        }
        let words = named.len() as u64 * u64::from(contact::WORDS);
        self.out.interacting = Some(Interacting {
            alignment: self.reserve(Space::Logic, alignment::WORDS.into(), span)?.offset,
            goals: self.reserve(Space::Cosmetic, words, span)?.offset,
            hands: named,
        });
        let blame = self.blame(interact, span);
        let kind = posec_package::tables::cells::Kind::Call;
        let posed = self.named(("interact", None), kind, |this| {
            this.inline(interact, vec![pose(record, Val::Int(0))], blame)
        });
        Ok(posed?.parts()[0].word())
    }

    /// `None` if the skeleton has no such bone or socket.
    fn hand(&mut self, (name, offset): &(String, [f32; 3]), span: Span) -> Step<Option<Hand>> {
        let socket = self.out.named_sockets.iter().find(|it| it.0 == *name).map(|it| it.1);
        let bone = self.out.named_bones.iter().find(|it| it.0 == *name).map(|it| it.1);
        let bone = bone.or_else(|| self.joint_ids.get(name.as_str()).copied());
        let at_bone = [[0.0; 4], [0.0, 0.0, 0.0, 1.0], [0.0; 4]];
        let Some((Some(joint), [position, rotation, _])) =
            socket.or(bone.map(|it| (Some(it), at_bone)))
        else {
            return Ok(None);
        };
        let place = [Val::vector(position), Val::vector(rotation), NO_SCALE];
        let socket = parts([Value::Bone(Some(joint)), place.into()]);
        let limbs = self.limbs(span)?.into_iter().map(|limb| limb.0);
        let mut carrying = limbs.filter(|limb| self.holds(limb.last().copied(), Some(joint)));
        Ok(Some(Hand { socket, offset: *offset, limb: carrying.next().unwrap_or(vec![joint]) }))
    }

    /// The skeleton's own chain of a standard name, or else the one that was recognised.
    fn standard_chain(&mut self, name: &str, span: Span) -> Step<Vec<u32>> {
        Ok(match self.skeleton.members.get(&(MemberKind::Chain, name.into())) {
            Some(&member) => {
                self.constant(member, span)?.parts().iter().filter_map(Value::bone).collect()
            }
            None => self
                .asset
                .chains
                .iter()
                .find(|it| it.0 == name)
                .map(|it| it.1.clone())
                .unwrap_or_default(),
        })
    }

    pub(super) fn hips(&mut self, span: Span) -> Step<Bone> {
        Ok(Some(self.standard_chain("Root", span)?.last().copied().unwrap_or(0)))
    }

    /// Those that hang from the hips, each with whether it is a leg.
    fn limbs(&mut self, span: Span) -> Step<Vec<(Vec<u32>, bool)>> {
        let (hips, mut limbs) = (self.hips(span)?, Vec::new());
        for (name, is_leg) in LIMBS {
            let joints = self.standard_chain(name, span)?;
            let above = [hips].into_iter().chain(joints.iter().copied().map(Some));
            if joints.len() > 2
                && above.zip(&joints).all(|(above, &joint)| self.holds(above, Some(joint)))
            {
                limbs.push((joints, is_leg));
            }
        }
        Ok(limbs)
    }

    pub(super) fn alignment(&mut self, ty: &Type, span: Span) -> Step {
        let offset = self.out.interacting.as_ref().map_or(0, |it| it.alignment);
        self.add_input("alignment".into(), ty, offset, span)?;
        let address = Address::at(Space::Logic, offset);
        Ok(self.view(&Place { address, shape: Shape::of_type(self.program, ty) }))
    }

    /// The greatest weight of any interaction, and the record of its sample.
    pub(super) fn heaviest_role(&mut self) -> (Val, Val) {
        let none = (NONE, Val::Int(record::REST as i32));
        let all = (1..).zip(&self.program.montages).filter(|it| it.1.cast.is_some());
        all.fold(none, |(most, sample), (handle, _)| {
            let weight = self.published(Val::Int(handle), player::WEIGHT, ir::Type::Float);
            let own = self.out.players + handle as u32 * player::WORDS + player::SAMPLE;
            let is_heavier = self.unit.b.compare(Compare::Less, most, weight);
            let b = &mut self.unit.b;
            (b.select(is_heavier, weight, most), b.select(is_heavier, Val::Int(own as i32), sample))
        })
    }

    /// Entries of each one's limb, and of its socket and offset.
    pub(super) fn contact_hands(&self) -> Value {
        let entry = |hand: &Hand| {
            let point = parts([hand.socket.clone(), super::avatars::vec3(hand.offset)]);
            parts([chain(&hand.limb), parts([point])])
        };
        self.hands.iter().map(entry).collect()
    }

    pub(super) fn contact_limbs(&self) -> Value {
        let is_first =
            |at: &usize| self.hands[..*at].iter().all(|it| it.limb != self.hands[*at].limb);
        (0..self.hands.len()).filter(is_first).map(|at| chain(&self.hands[at].limb)).collect()
    }

    /// The legs that no contact moves.
    pub(super) fn standing_legs(&mut self, span: Span) -> Step {
        let is_free = |this: &Self, leg: &[u32]| {
            this.hands.iter().all(|it| !this.holds(Some(leg[0]), Some(it.limb[0])))
        };
        let legs =
            self.limbs(span)?.into_iter().filter(|(leg, is_leg)| *is_leg && is_free(self, leg));
        Ok(legs.map(|leg| chain(&leg.0)).collect())
    }

    /// A position and a weight.
    pub(super) fn contact_goal(&mut self, hand: Val, span: Span) -> Step {
        let Val::Int(hand) = hand else { return self.unknown(span, "the hand") };
        let goals = self.out.interacting.as_ref().map_or(0, |it| it.goals);
        let start = Address::at(Space::Cosmetic, goals + hand as u32 * contact::WORDS);
        let goal = self.unit.b.load(ir::Type::Vector, start.plus(contact::GOAL));
        Ok(parts([goal.into(), self.float_at(start.plus(contact::WEIGHT)).into()]))
    }
}
