//! Binds names to the graph's skeleton: bones, chains, masks, and the clips that fit it.

use posec_lang::check::quoted;
use posec_lang::hir::{ClipId, CurveId, Expr, MaskEntry, MemberKind};
use posec_lang::{Span, Type, suggest};

use super::value::{Bone, Value};
use super::{Specialiser, Step, codes, intern};
use crate::ir::{self, Address, Space, Val};
use crate::layout::clip_handle;

pub struct ClipFacts {
    pub duration: Val,
    pub loops: Val,
    pub additive: Val,
}

impl Specialiser<'_> {
    pub(super) fn bone(&self, name: &str, span: Span) -> Step {
        if let Some(&joint) = self.joint_ids.get(name) {
            return Ok(Value::Bone(Some(joint)));
        }
        let message = format!("`{}` has no bone named {}", self.skeleton.name, quoted(name));
        let near =
            suggest::nearest(name, self.asset.joints.iter().map(|joint| joint.name.as_str()));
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
        let is_below = |top: Bone, tip: Bone| {
            top.zip(tip)
                .is_some_and(|(top, tip)| (top..self.subtree_ends[top as usize]).contains(&tip))
        };
        if !is_below(top, tip) {
            let message = format!("{} is not below {}", self.bone_name(tip), self.bone_name(top));
            let fix = is_below(tip, top)
                .then(|| format!("{}..{}", self.bone_name(tip), self.bone_name(top)));
            let diagnostic = self.diagnostic(codes::BAD_CHAIN, span, message).suggest(fix);
            return Err(diagnostic
                .help("a chain runs from a bone down to one of its descendants")
                .into());
        }
        let up = std::iter::successors(tip, |&joint| self.asset.joints[joint as usize].parent);
        let mut bones: Vec<Value> =
            up.map(Some).take_while(|&bone| bone >= top).map(Value::Bone).collect();
        bones.reverse();
        self.spend(bones.len() as u64, span)?;
        Ok(Value::Parts(bones.into()))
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
        if clip.asset != self.skeleton.asset {
            let (maker, player) = (&self.catalog.asset(clip.asset).name, &self.skeleton.name);
            let message = format!(
                "{} was made for `{maker}`, so it cannot play on `{player}`",
                quoted(&clip.name)
            );
            let help = "a graph plays the clips of the asset that it is `on`; a path with `*` joins files that share a skeleton";
            return Err(self.diagnostic(codes::FOREIGN_CLIP, span, message).help(help).into());
        }
        self.out.clips.insert(id);
        Ok(Val::Int(clip_handle(id) as i32).into())
    }

    pub(super) fn use_every_clip(&mut self) {
        let own =
            (0..).zip(&self.program.clips).filter(|(_, clip)| clip.asset == self.skeleton.asset);
        self.out.clips.extend(own.map(|(index, _)| ClipId(index)));
    }

    /// Whether poses hold no scale, though some clip in use sets one.
    pub(super) fn lacks_scale(&self) -> bool {
        let clips = self.out.clips.iter().map(|&id| self.program.clip(id));
        let mut takes = clips
            .flat_map(|clip| clip.additive.map(|from| from.take).into_iter().chain([clip.take]));
        !self.out.scaled && takes.any(|take| self.asset.clips[take as usize].scaled)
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
