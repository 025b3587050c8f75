//! Binds names to the graph's skeleton: bones, chains, masks, and the clips that fit it.

use std::collections::BTreeSet;

use posec_lang::check::{codes as checks, quoted};
use posec_lang::hir::{Clip, ClipId, CurveId, Expr, ExprKind, MaskEntry, MemberKind};
use posec_lang::{Diagnostic, Span, Type};

use super::value::{Bone, Value};
use super::{Specialiser, Step, codes, intern};
use crate::ir::algebra::IDENTITY;
use crate::ir::{self, Address, Space, Val};
use crate::layout::clip_handle;

pub struct ClipFacts {
    pub duration: Val,
    pub loops: Val,
    pub additive: Val,
}

impl super::Compiled {
    /// The word that stands for a name or a text.
    pub fn label(&mut self, name: String) -> u32 {
        let known = self.labels.iter().position(|known| *known == name);
        1 + known.unwrap_or_else(|| {
            self.labels.push(name);
            self.labels.len() - 1
        }) as u32
    }
}

impl<'a> Specialiser<'a> {
    pub(super) fn bone(&self, name: &str, span: Span) -> Step {
        if let Some(&joint) = self.joint_ids.get(name) {
            return Ok(Value::Bone(Some(joint)));
        }
        let message = format!("`{}` has no bone named {}", self.skeleton.name, quoted(name));
        let near =
            posec_package::nearest(name, self.asset.joints.iter().map(|joint| joint.name.as_str()));
        Err(self.diagnostic(codes::NOT_IN_SKELETON, span, message).suggest(near.map(quoted)).into())
    }

    pub(super) fn member(&mut self, kind: MemberKind, name: &str, span: Span) -> Step {
        if let Some(&function) = self.skeleton.members.get(&(kind, name.to_owned())) {
            return self.constant(function, span);
        }
        let kind = format!("{kind:?}").to_lowercase();
        let message = format!("`{}` has no {kind} `{name}`", self.skeleton.name);
        let help = format!(
            "a graph sees the members of the skeleton that it is `on`; put it on one that declares `{kind} {name}`"
        );
        Err(self.diagnostic(codes::NOT_IN_SKELETON, span, message).help(help).into())
    }

    /// The label of a bone, a socket or a text. A clip's payloads are worked out for every graph that could play it, so a name
    /// that this skeleton lacks is no mistake.
    pub(super) fn label(&mut self, named: &Expr) -> Step {
        let has_bone =
            |name: &String| self.skeleton.members.contains_key(&(MemberKind::Bone, name.clone()));
        let name = match &named.kind {
            ExprKind::Text(name) | ExprKind::Bone(name) => Some(name.clone()),
            ExprKind::Member(kind, name) if *kind == MemberKind::Socket || !has_bone(name) => {
                Some(name.clone())
            }
            _ => match self.expr(named)? {
                Value::Bone(bone) => self.joint_name(bone),
                socket => self.socket_name(&socket, named.span)?,
            },
        };
        Ok(Val::Int(name.map_or(0, |name| self.out.label(name) as i32)).into())
    }

    fn joint_name(&self, bone: Bone) -> Option<String> {
        bone.map(|joint| self.asset.joints[joint as usize].name.clone())
    }

    fn socket_name(&mut self, socket: &Value, span: Span) -> Step<Option<String>> {
        for (name, _) in self.out.named_sockets.clone() {
            if self.member(MemberKind::Socket, &name, span)? == *socket {
                return Ok(Some(name));
            }
        }
        if socket.parts()[1] == IDENTITY.into() {
            return Ok(self.joint_name(socket.parts()[0].bone()));
        }
        let message = "this socket has no name to send; declare it in the skeleton";
        self.error(codes::NOT_IN_SKELETON, span, message)
    }

    pub(super) fn curve(&mut self, curve: &Expr) -> Step<CurveId> {
        let Value::Curve(id) = self.expr(curve)? else { unreachable!("{curve:?} is not a curve") };
        Ok(id)
    }

    fn bone_name(&self, bone: Bone) -> String {
        bone.map_or("`origin`".into(), |joint| quoted(&self.asset.joints[joint as usize].name))
    }

    /// The bones from one down to another, both included.
    pub(super) fn chain(&mut self, ends: [Option<&Expr>; 2], span: Span) -> Step {
        let [Some(top), Some(tip)] = ends else {
            unreachable!("the checker gives a chain both its ends")
        };
        let (top, tip) = (self.expr(top)?.bone(), self.expr(tip)?.bone());
        if !self.holds(top, tip) {
            let fix = self
                .holds(tip, top)
                .then(|| format!("{}..{}", self.bone_name(tip), self.bone_name(top)));
            return Err(self.not_below(top, tip, span).suggest(fix).into());
        }
        let mut bones: Vec<_> = self.lineage(tip).take_while(|&joint| Some(joint) >= top).collect();
        bones.reverse();
        self.bones(bones, span)
    }

    /// A list of bones as a chain, which may skip some.
    pub(super) fn listed_chain(&mut self, list: Value, span: Span) -> Step {
        let bones: Vec<Bone> = list.parts().iter().map(Value::bone).collect();
        if bones.first().is_none_or(Option::is_none) {
            return self.error(codes::BAD_CHAIN, span, "a chain must start at a bone");
        }
        match bones.windows(2).find(|pair| pair[0] == pair[1] || !self.holds(pair[0], pair[1])) {
            Some(pair) => Err(self.not_below(pair[0], pair[1], span).into()),
            None => Ok(list),
        }
    }

    /// A bone and all below it, but for virtual ones. Parents come first.
    pub(super) fn bones_below(&mut self, top: Bone, span: Span) -> Step {
        let real = self.asset.real_joints as u32;
        self.bones(top.map_or(0..real, |top| top..self.subtree_ends[top as usize]).collect(), span)
    }

    /// Every bone on the way from one to any of some others. Parents come first.
    pub(super) fn bones_between(&mut self, top: Bone, tips: &[Value], span: Span) -> Step {
        let mut bones: BTreeSet<u32> = top.into_iter().collect();
        for tip in tips.iter().map(Value::bone) {
            if !self.holds(top, tip) {
                return Err(self.not_below(top, tip, span).into());
            }
            // Past a bone that is listed, all are.
            _ = self.lineage(tip).all(|joint| bones.insert(joint));
        }
        self.bones(bones.into_iter().collect(), span)
    }

    fn bones(&mut self, joints: Vec<u32>, span: Span) -> Step {
        self.spend(joints.len() as u64, span)?;
        Ok(joints.into_iter().map(|joint| Value::Bone(Some(joint))).collect())
    }

    /// A bone, then its parent, and so on up.
    pub(super) fn lineage(&self, bone: Bone) -> impl Iterator<Item = u32> + use<'a> {
        let joints = &self.asset.joints;
        std::iter::successors(bone, |&joint| joints[joint as usize].parent)
    }

    /// Whether `tip` is `top`, or is below it.
    pub(super) fn holds(&self, top: Bone, tip: Bone) -> bool {
        let Some(top) = top else { return false };
        let below = top..self.subtree_ends[top as usize];
        // A virtual bone lies outside its parent's range.
        self.lineage(tip).take(2).any(|joint| below.contains(&joint))
    }

    /// The virtual bones that hang from a joint or from any below it.
    pub(super) fn virtuals_below(&self, top: u32) -> Vec<u32> {
        let all = self.asset.real_joints as u32..self.asset.joints.len() as u32;
        all.filter(|&joint| self.holds(Some(top), Some(joint))).collect()
    }

    fn not_below(&self, top: Bone, tip: Bone, span: Span) -> Diagnostic {
        let message = format!("{} is not below {}", self.bone_name(tip), self.bone_name(top));
        self.diagnostic(codes::BAD_CHAIN, span, message)
            .help("a chain runs from a bone down to one of its descendants")
    }

    /// Later entries override earlier ones.
    pub(super) fn mask(&mut self, entries: &[MaskEntry], span: Span) -> Step {
        let mut weights = vec![0f32; self.asset.joints.len()];
        for entry in entries {
            let bones = self.expr(&entry.bones)?;
            let weight = match &entry.weight {
                Some(weight) => self.mask_weight(weight)?,
                None => 1.0,
            };
            let bones = if entry.bones.ty == Type::Chain {
                bones.parts()
            } else {
                std::slice::from_ref(&bones)
            };
            for bone in bones {
                let joints = match (bone.bone(), entry.below) {
                    (Some(joint), true) => {
                        self.virtuals_below(joint)
                            .iter()
                            .for_each(|&it| weights[it as usize] = weight);
                        joint as usize..self.subtree_ends[joint as usize] as usize
                    }
                    (Some(joint), false) => joint as usize..joint as usize + 1,
                    (None, below) => 0..if below { weights.len() } else { 0 },
                };
                weights[joints].fill(weight);
            }
        }
        self.spend((weights.len() * entries.len()) as u64 / 8, span)?;
        let key = weights.iter().map(|weight| weight.to_bits()).collect();
        Ok(Val::Int(intern(&mut self.mask_ids, &mut self.out.masks, key, || weights)).into())
    }

    fn mask_weight(&mut self, weight: &Expr) -> Step<f32> {
        match self.word(weight)? {
            Val::Float(bits) if (0.0..=1.0).contains(&f32::from_bits(bits)) => {
                Ok(f32::from_bits(bits))
            }
            Val::Float(_) => self.error(
                codes::REQUIREMENT,
                weight.span,
                "a mask's weights go from 0 to 1, or 0% to 100%",
            ),
            _ => self.unknown(weight.span, "a mask's weight"),
        }
    }

    pub(super) fn clip(&mut self, id: ClipId, span: Span) -> Step {
        let clip = self.program.clip(id);
        if !self.program.plays_on(clip, self.skeleton.asset) {
            let (maker, player) = (&self.catalog.asset(clip.asset).name, &self.skeleton.name);
            let message = format!(
                "{} was made for `{maker}`, so it cannot play on `{player}`",
                quoted(&clip.name)
            );
            let help = format!(
                "declare `retarget {maker} -> {player}`; or if the files share a skeleton, join them by a path with `*`"
            );
            return Err(self.diagnostic(codes::FOREIGN_CLIP, span, message).help(help).into());
        }
        self.out.clips.insert(id);
        Ok(Val::Int(clip_handle(id) as i32).into())
    }

    /// Of the clips of one name in several assets, the skeleton's own, or else the one of the nearest that can play on it.
    pub(super) fn clip_of_own_skeleton(
        &mut self,
        [all, nearest]: [&[ClipId]; 2],
        span: Span,
    ) -> Step {
        let (program, own) = (self.program, self.skeleton.asset);
        let fits = |id: &&ClipId| program.plays_on(program.clip(**id), own);
        let mut found: Vec<_> = all.iter().filter(|&&id| program.clip(id).asset == own).collect();
        for others in [nearest, all] {
            if found.is_empty() {
                found.extend(others.iter().filter(fits));
            }
        }
        if found.len() < 2 {
            return self.clip(found.first().map_or(nearest[0], |&&id| id), span);
        }
        let name = quoted(&program.clip(all[0]).name);
        let way = |id: &&ClipId| {
            format!("`{}.{name}`", program.asset_name(self.catalog, program.clip(**id).asset))
        };
        let message = format!(
            "`{}` has no clip named {name}, and could play several others",
            self.skeleton.name
        );
        let help = format!("say which: {}", found.iter().map(way).collect::<Vec<_>>().join(" or "));
        Err(self.diagnostic(checks::AMBIGUOUS_CLIP, span, message).help(help).into())
    }

    pub(super) fn use_every_clip(&mut self) {
        let is_own = |clip: &Clip| {
            clip.database.is_none() && self.program.plays_on(clip, self.skeleton.asset)
        };
        let own = (0..).zip(&self.program.clips).filter(|(_, clip)| is_own(clip));
        self.out.clips.extend(own.map(|(index, _)| ClipId(index)));
    }

    pub(super) fn database(&mut self, handle: i32, span: Span) -> Step {
        if let Some(index) =
            (handle as u32).checked_sub(1).filter(|&index| self.out.databases.insert(index))
        {
            self.program.databases[index as usize]
                .clips
                .iter()
                .try_for_each(|&clip| self.clip(clip, span).map(drop))?;
        }
        Ok(Val::Int(handle).into())
    }

    pub(super) fn use_every_database(&mut self) {
        for (index, database) in (0..).zip(&self.program.databases) {
            if database
                .clips
                .iter()
                .all(|&id| self.program.plays_on(self.program.clip(id), self.skeleton.asset))
            {
                self.out.databases.insert(index);
                self.out.clips.extend(&database.clips);
            }
        }
    }

    /// Whether poses hold no scale, though some clip in use sets one, or another instance's pose might.
    pub(super) fn lacks_scale(&self) -> bool {
        let scales = |clip: &Clip| {
            let mut takes = clip.additive.map(|from| from.take).into_iter().chain([clip.take]);
            !clip.bodiless
                && takes.any(|take| self.catalog.asset(clip.asset).clips[take as usize].scaled)
        };
        !self.out.scaled
            && (!self.out.poses.is_empty()
                || self.out.clips.iter().any(|&id| scales(self.program.clip(id))))
    }

    pub(super) fn clip_facts(&mut self, handle: Val) -> ClipFacts {
        const WORDS: i32 = 3;
        let program = self.program;
        let words =
            |handle: u32| match handle.checked_sub(1).map(|index| program.clip(ClipId(index))) {
                Some(clip) => [clip.duration.to_bits(), clip.loops.into(), clip.kind()],
                None => [0; WORDS as usize],
            };
        if handle.is_constant() {
            let [duration, loops, additive] = words(handle.bits());
            return ClipFacts {
                duration: Val::Float(duration),
                loops: Val::Int(loops as i32),
                additive: Val::Int(additive as i32),
            };
        }
        let last = program.clips.len() as u32;
        let offset = *self.clip_table.get_or_insert_with(|| {
            let start = self.out.tables.len() as u32;
            self.out.tables.extend((0..=last).flat_map(words));
            start
        });
        let b = &mut self.unit.b;
        let handle = b.clamp(handle, Val::Int(0), Val::Int(last as i32));
        let row = Address {
            space: Space::Tables,
            index: b.multiply(handle, Val::Int(WORDS)).register(),
            offset,
        };
        let duration = b.load(ir::Type::Float, row);
        ClipFacts {
            duration,
            loops: b.load(ir::Type::Int, row.plus(1)),
            additive: b.load(ir::Type::Int, row.plus(2)),
        }
    }
}
