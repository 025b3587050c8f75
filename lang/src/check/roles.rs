//! Interactions: the roles of a montage, their contacts, and the times by which they are brought together.

use std::collections::BTreeSet;

use posec_package::tables::{Cast, Contact, Grip, MOST_CONTACTS, MOST_ROLES, Meeting, Part};

use super::body::Body;
use super::clip_edits::SLACK;
use super::{Checker, codes, quoted};
use crate::ast::{self, Binary, ExprKind as Ast, MemberKind};
use crate::hir::{self, ClipId, Mark, Root};
use crate::{Diagnostic, Span};

/// In seconds. Unless a script says otherwise, alignment takes at least this long.
const SHORTEST_ALIGNMENT: f32 = 0.3;

impl Checker<'_> {
    /// Reports each bone or socket of a contact that no graph which could play its role has.
    pub(super) fn check_marks(&mut self) {
        let (program, mut seen) = (&self.program, BTreeSet::new());
        for (clip, Mark { point, .. }) in
            program.clips.iter().flat_map(|it| it.marks.iter().map(move |mark| (it, mark)))
        {
            let skeletons = program.graphs.iter().map(|graph| &program.skeletons[graph.skeleton]);
            let mut players = skeletons.filter(|it| program.plays_on(clip, it.asset)).peekable();
            let Some(first) = players.peek().copied().filter(|_| seen.insert(point.span)) else {
                continue;
            };
            let joints = |skeleton: &hir::Skeleton| &self.catalog.asset(skeleton.asset).joints;
            if !players.any(|it| {
                has_member(it, &point.text) || joints(it).iter().any(|it| it.name == point.text)
            }) {
                let message = format!(
                    "`{}` has no bone or socket `{}`, and nor has any other that could play this role",
                    first.name, point.text
                );
                let help =
                    "give each skeleton a `bone` or a `socket` of one name, and use that here";
                self.diagnostics
                    .push(Diagnostic::new(codes::UNKNOWN_BONE, point.span, message).help(help));
            }
        }
    }
}

/// Whether it has a `bone` or a `socket` of some name.
fn has_member(skeleton: &hir::Skeleton, name: &str) -> bool {
    [MemberKind::Bone, MemberKind::Socket]
        .into_iter()
        .any(|kind| skeleton.members.contains_key(&(kind, name.into())))
}

impl<'a> Body<'_, 'a> {
    /// Gives a montage its cast, if it has roles. Its sections must have their clips.
    pub(super) fn cast(
        &mut self,
        montage: &mut hir::Montage,
        written: &'a ast::Montage,
    ) -> Option<()> {
        let ast::Cast { roles, contacts, align_by, loops } = &written.cast;
        if roles.is_empty() {
            let lines =
                contacts.iter().map(|it| it[0].span).chain(align_by.iter().map(|it| it.span));
            let message = "only a montage with roles can have `contact`, `align` or `loop`";
            return lines.chain(*loops).next().and_then(|span| self.bad_cast(span, message));
        }
        self.forbid_repeats(roles.iter().filter(|it| it.section.is_none()).map(|it| &it.name));
        let actors = roles.iter().filter(|role| role.section.is_some()).count();
        if actors != written.sections.len() || !written.tracks.is_empty() {
            let message = "a montage with roles cannot have sections or tracks as well";
            return self.bad_cast(written.name.span, message);
        } else if !(2..=MOST_ROLES).contains(&roles.len()) || contacts.len() > MOST_CONTACTS {
            let message = format!(
                "an interaction has from 2 to {MOST_ROLES} roles, and up to {MOST_CONTACTS} contacts"
            );
            return self.bad_cast(written.name.span, &message);
        }
        let clips: Vec<ClipId> = montage.sections.iter().map(|section| section.clip).collect();
        let clip_of =
            |id: &ClipId| self.program.clips.get(id.0 as usize).filter(|it| it.montage.is_some());
        let lengths: Vec<_> = clips.iter().map(clip_of).collect::<Option<_>>()?;
        let longest =
            lengths.iter().copied().max_by(|a, b| a.duration.total_cmp(&b.duration))?.clone();
        if longest.additive.is_some() {
            return self.bad_cast(written.name.span, "a role's clip cannot be additive");
        } else if let Some(span) =
            loops.filter(|_| lengths.iter().any(|it| it.duration + SLACK < longest.duration))
        {
            return self
                .bad_cast(span, "to loop on one clock, the roles' clips must be of one length");
        }
        for (index, section) in (0..).zip(&mut montage.sections) {
            section.next = loops.map(|_| index);
            let clip = &mut self.program.clips[section.clip.0 as usize];
            clip.root = if clip.root == Root::Kept { Root::Sent } else { clip.root };
            clip.is_role = true;
        }

        let parts = roles.iter().map(|role| self.part(role, actors)).collect::<Vec<_>>();
        let parts: Vec<Part> = parts.into_iter().collect::<Option<_>>()?;
        let contacts = contacts.iter().map(|it| self.contact(it, roles, (&clips, &longest)));
        let contacts: Vec<_> = contacts.collect::<Vec<_>>().into_iter().collect::<Option<_>>()?;
        let shortest =
            clips.iter().map(|&it| self.program.clip(it).duration).fold(f32::MAX, f32::min);
        let first_contact = contacts.iter().map(|it| it.0.times[0]).reduce(f32::min);
        let aligned = match align_by {
            Some(time) => self.time(&longest, time)?,
            None => first_contact.unwrap_or(0.0).max(SHORTEST_ALIGNMENT),
        };
        let meetings = self.meetings(aligned.min(shortest), &contacts, (&parts, &clips));
        let contacts = contacts.into_iter().map(|it| it.0).collect();
        montage.cast = Some(Cast { parts, contacts, meetings });
        Some(())
    }

    fn part(&mut self, role: &'a ast::Role, actors: usize) -> Option<Part> {
        let at = role.at.as_ref().map_or(Some([0.0; 3]), |at| self.offset(at))?;
        let facing = role.facing.as_ref().map_or(Some(0.0), |it| self.angle(it))?;
        let share = match (&role.share, role.section) {
            (None, None) => 0.0,
            (None, Some(_)) => 1.0 / actors as f32,
            (Some(share), None) => {
                return self
                    .bad_cast(share.span, "a role with no clip never moves, so it has no share");
            }
            (Some(written), Some(_)) => match self.float(written)? {
                share @ 0.0..=1.0 => share,
                _ => return self.bad_cast(written.span, "a share goes from 0% to 100%"),
            },
        };
        let section = role.section.map(|index| index as u32);
        Some(Part { name: role.name.text.clone(), section, at, facing, share })
    }

    /// With where each of its two grips is written.
    fn contact(
        &mut self,
        [hand, held, during]: &'a [ast::Expr; 3],
        roles: &[ast::Role],
        (clips, longest): (&[ClipId], &hir::Clip),
    ) -> Option<(Contact, [Span; 2])> {
        let grips = [hand, held].map(|it| self.grip(it, roles, clips));
        let [Some(first), Some(second)] = grips else { return None };
        if first.point.is_none() || first.role == second.role {
            return self.bad_cast(hand.span, "a contact holds a bone of one role on another role");
        }
        let (start, end) = self.times(longest, during, "a contact")?;
        let sections =
            [&first, &second].into_iter().filter_map(|it| roles[it.role as usize].section);
        let shortest = sections.map(|it| self.program.clip(clips[it]).duration).fold(end, f32::min);
        if shortest < start {
            return self.bad_cast(during.span, "one of these roles has ended by this time");
        }
        Some((Contact { grips: [first, second], times: [start, shortest] }, [hand.span, held.span]))
    }

    /// `victim.belt`, `victim."pelvis" + vec3(0, 0, 10cm)` or `door`
    fn grip(
        &mut self,
        written: &'a ast::Expr,
        roles: &[ast::Role],
        clips: &[ClipId],
    ) -> Option<Grip> {
        let (named, offset) = match &written.kind {
            Ast::Binary(Binary::Add, named, offset) => (&**named, self.offset(offset)?),
            _ => (written, [0.0; 3]),
        };
        let (role, point) = match &named.kind {
            Ast::Name(role) => (role, None),
            Ast::Quoted(owner, name) | Ast::Field(owner, name)
                if let Ast::Name(role) = &owner.kind =>
            {
                (role, Some((name, matches!(named.kind, Ast::Quoted(..)))))
            }
            Ast::Error => return None,
            _ => {
                return self
                    .bad_cast(named.span, "name a role and its bone or socket: `victim.belt`");
            }
        };
        let names = || roles.iter().map(|it| it.name.text.as_str());
        let Some(index) = names().position(|name| name == role) else {
            let unknown = Diagnostic::new(
                codes::BAD_INTERACTION,
                named.span,
                format!("there is no role named `{role}`"),
            );
            let help =
                format!("it has {}", super::listed(names().map(|it| format!("`{it}`")), "and"));
            let fix = self.nearest(role, names());
            self.report(unknown.help(fix.map_or(help, |name| format!("did you mean `{name}`?"))));
            return None;
        };
        match (roles[index].section, point) {
            (None, None) => {}
            (None, Some(_)) => {
                let message = format!(
                    "`{role}` has no skeleton; for a point on it, write `{role} + vec3(0, 1m, 0)`"
                );
                return self.bad_cast(named.span, &message);
            }
            (Some(_), None) => {
                return self.bad_cast(named.span, &format!("say which bone or socket of `{role}`"));
            }
            (Some(section), Some((name, is_quoted))) => {
                self.check_point(clips[section], name, is_quoted)?
            }
        }
        Some(Grip { role: index as u32, point: point.map(|it| it.0.text.clone()), offset })
    }

    /// Each graph looks a name up in its own skeleton, and here some skeleton must have it.
    fn check_point(&mut self, clip: ClipId, name: &ast::Name, is_quoted: bool) -> Option<()> {
        let is_bone = self.bones.contains(name.text.as_str());
        if is_quoted && !is_bone {
            let asset = self.program.clip(clip).asset;
            self.joint_of(asset, &name.text, name.span)?;
        } else if !is_quoted && !self.program.skeletons.iter().any(|it| has_member(it, &name.text))
        {
            let message = format!("no skeleton has a bone or a socket named `{}`", name.text);
            let members = self
                .program
                .skeletons
                .iter()
                .flat_map(|it| it.members.keys())
                .map(|it| it.1.as_str());
            let fix = is_bone
                .then(|| quoted(&name.text))
                .or_else(|| self.nearest(&name.text, members.collect::<BTreeSet<_>>()));
            self.report(Diagnostic::new(codes::UNKNOWN_BONE, name.span, message).suggest(fix));
            return None;
        }
        Some(())
    }

    /// The roles meet at the time `aligned`, and again as each later contact starts and ends. Their clips are marked to be measured then.
    fn meetings(
        &mut self,
        aligned: f32,
        contacts: &[(Contact, [Span; 2])],
        (parts, clips): (&[Part], &[ClipId]),
    ) -> Vec<Meeting> {
        let later = contacts.iter().flat_map(|it| it.0.times).filter(|&time| time > aligned);
        let mut times: Vec<f32> = later.chain([aligned]).collect();
        times.sort_by(f32::total_cmp);
        times.dedup();
        let meeting = |time: f32| {
            let mut touching = Vec::new();
            for (index, (contact, spans)) in (0..).zip(contacts) {
                if !(contact.times[0]..=contact.times[1]).contains(&time) {
                    continue;
                }
                let marks = [0, 1].map(|end| {
                    let Grip { role, point, offset } = contact.grips[end].clone();
                    let Some((section, text)) = parts[role as usize].section.zip(point) else {
                        return 0;
                    };
                    let marks = &mut self.program.clips[clips[section as usize].0 as usize].marks;
                    marks.push(Mark { time, point: ast::Name { text, span: spans[end] }, offset });
                    marks.len() as u32 - 1
                });
                touching.push((index, marks));
            }
            Meeting { time, touching }
        };
        times.into_iter().map(meeting).collect()
    }

    fn offset(&mut self, written: &'a ast::Expr) -> Option<[f32; 3]> {
        let found = self.fixed_vector(written);
        found.unwrap_or_else(|span| {
            self.bad_cast(span, "a position here is like `vec3(0, 0, 1.2m)`")
        })
    }

    fn bad_cast<T>(&mut self, span: Span, message: &str) -> Option<T> {
        self.report(Diagnostic::new(codes::BAD_INTERACTION, span, message));
        None
    }
}
