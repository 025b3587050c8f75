//! Databases for motion matching. Each has its own copies of its clips.

use super::annotations::Handle;
use super::body::Body;
use super::names::Global;
use super::{Checker, codes, listed};
use crate::ast::{self, ExprKind as Ast, Name};
use crate::hir::{self, COSTS, ClipId, ExprKind, Root};
use crate::{Diagnostic, Span, Type};

const MOST_BONES: usize = 8;
const MOST_TAGS: usize = 32;
/// In frames, and in seconds.
const LONGEST_HISTORY: f32 = 60.0;
const LONGEST_TRAJECTORY: f32 = 5.0;
const DEAREST: f32 = 1e6;

impl Checker<'_> {
    pub(super) fn name_database(&mut self, name: &Name) {
        self.program.databases.push(hir::Database {
            name: Name { text: self.host_name(name), span: name.span },
            clips: Vec::new(),
            bones: Vec::new(),
            history: 8,
            trajectory: 0.6,
            costs: [1.0; COSTS.len()],
            tags: Vec::new(),
        });
        self.add_value(name, Global::Handle(Handle::Database, self.program.databases.len() as u32));
    }
}

impl<'a> Body<'_, 'a> {
    pub(super) fn database(&mut self, index: usize, written: &'a ast::Database) {
        let sources: Vec<_> =
            written.sources.iter().filter_map(|source| self.stock(source)).flatten().collect();
        for mut clip in sources {
            clip.name = format!("{}.{}", self.host_name(&written.name), clip.name);
            clip.database = Some(index as u32);
            if clip.root == Root::Kept {
                clip.root = Root::Sent;
            }
            let mut twin = hir::Clip { name: format!("mirror({})", clip.name), ..clip.clone() };
            if written.mirror {
                self.mirror(&mut twin, written.name.span);
            }
            for clip in [clip].into_iter().chain(written.mirror.then_some(twin)) {
                let hir::Program { clips, databases, .. } = &mut self.program;
                databases[index].tags.extend(clip.windows.iter().map(|window| window.kind));
                databases[index].clips.push(ClipId(clips.len() as u32));
                clips.push(clip);
            }
        }
        let tags = &mut self.program.databases[index].tags;
        tags.sort_unstable();
        tags.dedup();
        if tags.len() > MOST_TAGS {
            self.bad_database(
                written.name.span,
                format!("its clips have more than the limit of {MOST_TAGS} windows to tag by"),
            );
        }

        if let Some(extra) = written.bones.get(MOST_BONES) {
            self.bad_database(extra.span, format!("a database can match up to {MOST_BONES} bones"));
        }
        self.program.databases[index].bones =
            written.bones.iter().filter_map(|bone| self.matched(bone)).collect();
        let is_count =
            |frames: f32| (0.0..=LONGEST_HISTORY).contains(&frames) && frames.fract() == 0.0;
        let history = format!(
            "a history is a whole number of frames, from 0 to {LONGEST_HISTORY}, such as `8`"
        );
        if let Some(frames) =
            written.history.as_ref().and_then(|it| self.setting(it, is_count, history))
        {
            self.program.databases[index].history = frames as u32;
        }
        let is_time = |time| (0.01..=LONGEST_TRAJECTORY).contains(&time);
        let trajectory = format!("a trajectory lasts from 10ms to {LONGEST_TRAJECTORY}s");
        if let Some(time) =
            written.trajectory.as_ref().and_then(|it| self.setting(it, is_time, trajectory))
        {
            self.program.databases[index].trajectory = time;
        }
        self.forbid_repeats(written.costs.iter().map(|cost| &cost.0));
        for (name, cost) in &written.costs {
            let Some(which) = COSTS.iter().position(|known| *known == name.text) else {
                let error = Diagnostic::new(
                    codes::BAD_DATABASE,
                    name.span,
                    format!("`{}` is not a cost", name.text),
                );
                let help =
                    format!("those are {}", listed(COSTS.map(|cost| format!("`{cost}`")), "and"));
                let error = error.suggest(self.nearest(&name.text, COSTS)).help(help);
                self.report(error);
                continue;
            };
            let range = "a cost must be above zero, and at most a million".into();
            if let Some(cost) = self.setting(cost, |cost| cost > 0.0 && cost <= DEAREST, range) {
                self.program.databases[index].costs[which] = cost;
            }
        }
    }

    /// The clips that one thing after `from` stands for: a clip, a `clips`, a wildcard or a whole asset.
    fn stock(&mut self, source: &'a ast::Expr) -> Option<Vec<hir::Clip>> {
        let mut whole = source;
        while let Ast::Index(inner, _) = &whole.kind {
            whole = inner;
        }
        let clips = match &whole.kind {
            Ast::Text(name) | Ast::Quoted(_, Name { text: name, .. }) if name.contains('*') => {
                self.wildcard(source)?
            }
            Ast::Name(name)
                if !self.is_value(name, source.span)
                    && self.knows(name, source.span, |it| &it.skeletons) =>
            {
                self.wildcard(source)?
            }
            Ast::Name(name) if let ExprKind::Parts(set) = self.name(name, source.span).kind => {
                let clip = |it: &hir::Expr| {
                    if let ExprKind::Clip(id) = it.kind {
                        Some(self.program.clip(id).clone())
                    } else {
                        None
                    }
                };
                set.iter()
                    .map(clip)
                    .collect::<Option<_>>()
                    .and_then(|clips| self.cut_all(clips, source))?
            }
            _ => vec![self.edited_clip(source)?],
        };
        if let Some(clip) = clips.iter().find(|clip| clip.additive.is_some()) {
            self.bad_database(
                source.span,
                format!("`{}` is additive, and a database needs whole poses", clip.name),
            );
            return None;
        }
        Some(clips)
    }

    /// A bone's name, and whether it is a member of a skeleton.
    fn matched(&mut self, bone: &'a ast::Expr) -> Option<(Name, bool)> {
        let (found, span) = (self.expect(bone, &Type::Bone), bone.span);
        match found.kind {
            ExprKind::Bone(text) => return Some((Name { text, span }, false)),
            ExprKind::Member(_, text) => return Some((Name { text, span }, true)),
            _ if found.ty.is_error() => {}
            _ => self
                .bad_database(span, "name a bone in quotes, or by a `bone` of a skeleton".into()),
        }
        None
    }

    fn setting(
        &mut self,
        value: &'a ast::Expr,
        is_fit: impl Fn(f32) -> bool,
        rule: String,
    ) -> Option<f32> {
        let number = self.float(value)?;
        if !is_fit(number) {
            self.bad_database(value.span, rule);
            return None;
        }
        Some(number)
    }

    fn bad_database(&mut self, span: Span, message: String) {
        self.report(Diagnostic::new(codes::BAD_DATABASE, span, message));
    }
}
