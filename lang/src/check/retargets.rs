//! Retargets: which skeleton's clips may play on which, and how.

use super::body::Body;
use super::{codes, listed, quoted};
use crate::ast::{self, ExprKind as Ast, MemberKind, Name};
use crate::hir::{self, BoneOffset, FunctionId, Translation};
use crate::{AssetId, AssetKind, Diagnostic, Span, Type};

const MODES: [(&str, Translation); 4] = [
    ("skeleton", Translation::Skeleton),
    ("animation", Translation::Animation),
    ("animation_scaled", Translation::AnimationScaled),
    ("orient_and_scale", Translation::OrientAndScale),
];

impl<'a> Body<'_, 'a> {
    /// A wrong option is reported, and the retarget does without it.
    pub(super) fn retarget(&mut self, written: &'a ast::Retarget) -> Option<()> {
        let [from, to] =
            [&written.from, &written.to].map(|name| self.skeleton_named(&name.text, name.span));
        let (skeletons, span) = ([from?, to?], written.from.span.to(written.to.span));
        let assets = skeletons.map(|index| self.program.skeletons[index].asset);
        if assets.iter().any(|&asset| self.catalog.asset(asset).kind != AssetKind::Body) {
            return self.bad_retarget(span, "only an asset with joints can be retargeted");
        } else if let Some(first) = self.program.retarget(assets[0], assets[1]) {
            let repeat =
                Diagnostic::new(codes::DUPLICATE, span, "these two assets have a retarget already");
            let repeat = repeat.note(self.program.retargets[first].span, "declared here");
            self.report(repeat);
            return None;
        }

        let [first, second] = skeletons
            .map(|index| self.program.skeletons[self.program.skeletons[index].family].asset);
        let for_chains = written.no_ik.or(written.rests.first().map(|rest| rest.0.span));
        if let Some(span) = for_chains.filter(|_| !written.translation.is_empty()) {
            self.bad_retarget::<()>(
                span,
                "this is for a retarget by chains, and `translation` makes it one by names",
            );
        }
        let mut retarget = hir::Retarget {
            span,
            skeletons,
            by_names: !written.translation.is_empty() || first == second && for_chains.is_none(),
            by_chains: for_chains.is_some(),
            translation: Translation::OrientAndScale,
            modes: Vec::new(),
            offsets: Vec::new(),
            rests: [None; 2],
            at_load: written.at_load,
            ik: written.no_ik.is_none(),
        };
        for (index, (bone, mode)) in written.translation.iter().enumerate() {
            match (bone, self.mode(mode)) {
                (Some(bone), Some(mode)) => {
                    retarget.modes.extend(self.moved(skeletons[1], bone).map(|it| (it, mode)))
                }
                (None, Some(mode)) if index == 0 => retarget.translation = mode,
                (None, Some(_)) => {
                    _ = self
                        .bad_retarget::<()>(mode.span, "only the first mode can be without a bone")
                }
                (_, None) => {}
            }
        }
        for (bone, offset) in &written.offsets {
            retarget.offsets.extend(self.moved(skeletons[1], bone).zip(self.bone_offset(offset)));
        }
        for (clip, time) in &written.rests {
            let Some((side, moment)) = self.rest(assets, clip, time.as_ref()) else { continue };
            if retarget.rests[side].replace(moment).is_some() {
                self.bad_retarget::<()>(clip.span, "this skeleton has been given a `rest` already");
            }
        }
        self.program.retargets.push(retarget);
        Some(())
    }

    fn mode(&mut self, name: &Name) -> Option<Translation> {
        let found = MODES.iter().find(|mode| mode.0 == name.text);
        if found.is_none() {
            let error = Diagnostic::new(
                codes::BAD_RETARGET,
                name.span,
                format!("`{}` is not a mode of translation", name.text),
            );
            let error = match self.nearest(&name.text, MODES.map(|mode| mode.0)) {
                None => error.help(format!(
                    "those are {}",
                    listed(MODES.map(|mode| format!("`{}`", mode.0)), "and")
                )),
                fix => error.suggest(fix),
            };
            self.report(error);
        }
        found.map(|mode| mode.1)
    }

    /// `euler(pitch: 5deg)` or `vec3(0, 2cm, 0)`, with fixed numbers.
    fn bone_offset(&mut self, written: &'a ast::Expr) -> Option<BoneOffset> {
        let wrong = "an offset is a turn, as `euler(pitch: 5deg)`, or a move, as `vec3(0, 2cm, 0)`";
        let turn = ("euler", ["yaw", "pitch", "roll"], Type::Angle);
        match self.three_numbers(written, turn).map(|it| it.map(BoneOffset::Turn)) {
            Ok(turn) => turn,
            Err(_) => match self.fixed_vector(written) {
                Ok(offset) => offset.map(BoneOffset::Move),
                Err(span) => self.bad_retarget(span, wrong),
            },
        }
    }

    /// What a mode or an offset is given to.
    fn moved(&mut self, target: usize, bone: &ast::Expr) -> Option<Result<String, FunctionId>> {
        let hir::Skeleton { name: owner, asset, members, .. } = &self.program.skeletons[target];
        match &bone.kind {
            Ast::Text(name) => {
                let asset = *asset;
                self.joint_of(asset, name, bone.span).map(|_| Ok(name.clone()))
            }
            Ast::Name(name) => {
                let found = [MemberKind::Bone, MemberKind::Chain]
                    .iter()
                    .find_map(|&kind| members.get(&(kind, name.clone())));
                let (found, message) =
                    (found.copied(), format!("`{owner}` has no bone or chain `{name}`"));
                if found.is_none() {
                    let help = format!("an asset's own bone goes in quotes: {}", quoted(name));
                    self.report(
                        Diagnostic::new(codes::UNKNOWN_BONE, bone.span, message).help(help),
                    );
                }
                found.map(Err)
            }
            _ => None,
        }
    }

    /// Which side a `rest` is for, and its take and time.
    fn rest(
        &mut self,
        assets: [AssetId; 2],
        source: &'a ast::Expr,
        time: Option<&'a ast::Expr>,
    ) -> Option<(usize, (u32, f32))> {
        let has_it = |asset: &AssetId| {
            self.catalog
                .asset(*asset)
                .clips
                .iter()
                .any(|clip| matches!(&source.kind, Ast::Text(name) if *name == clip.name))
        };
        let within = assets.into_iter().find(has_it);
        let clip = self.fixed_clip(source, within)?;
        let Some(side) =
            assets.iter().position(|&asset| asset == clip.asset).filter(|_| !clip.mirrored)
        else {
            return self.bad_retarget(
                source.span,
                "a rest pose is a frame of a clip of one of these two skeletons, unmirrored",
            );
        };
        let time = time.map_or(Some(0.0), |time| self.time(&clip, time))?;
        Some((side, (clip.take, clip.take_time(time))))
    }

    fn bad_retarget<T>(&mut self, span: Span, message: &str) -> Option<T> {
        self.report(Diagnostic::new(codes::BAD_RETARGET, span, message));
        None
    }
}
