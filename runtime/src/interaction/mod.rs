//! Interactions: montages with roles, which several characters play on one clock. All their state is the characters' own.

mod alignment;
mod contacts;

use std::any::Any;
use std::sync::Arc;

use posec_kernels::{Transform, with_standard_floats};
use posec_package::content::is_finite;
use posec_package::tables::{Cast, MOST_ROLES, Part};

use crate::def::{ClipMetadata, ProgramDef};
use crate::instance::attachments::socket::Socket;
use crate::logic::montage::{Clock, Command};
use crate::{Error, Graph, Instance, Montage};

/// A role that has stopped with less than so many seconds of its clip left came to its end.
const END_SLACK: f64 = 1e-3;

/// A montage with roles, from [`Graph::interaction`]. It holds no state, so one serves any number of casts, and a game that restores
/// its characters only goes on calling it.
///
/// A *cast* has a [`Partner`] for each of its [roles](Self::roles), in their order.
#[derive(Clone, Debug)]
pub struct Interaction {
    montage: Montage,
    name: Arc<str>,
    roles: Arc<[String]>,
}

/// Who or what plays one role of an [`Interaction`].
#[derive(Debug)]
pub enum Partner<'a> {
    /// For a role with a clip.
    Character(&'a mut Instance),
    /// For a role with none, such as a door: where that is in the world.
    Place(Transform),
}

/// A cast, with the tables of its interaction.
struct Scene<'s, 'a> {
    montage: Montage,
    cast: &'s Cast,
    declared: &'s posec_package::tables::Montage,
    partners: &'s mut [Partner<'a>],
}

impl Graph {
    /// The montage of some name, which must have roles.
    ///
    /// # Errors
    /// If the program has no such montage, or it has none.
    pub fn interaction(&self, name: &str) -> Result<Interaction, Error> {
        let montage = self.montage(name)?;
        let Some((declared, cast)) = tables(&self.0.program, montage) else {
            return Err(Error::lookup(format!("the montage `{name}` has no roles")));
        };
        let roles = cast.parts.iter().map(|part| part.name.clone()).collect();
        Ok(Interaction { montage, name: declared.name.as_str().into(), roles })
    }
}

fn tables(
    program: &ProgramDef,
    montage: Montage,
) -> Option<(&posec_package::tables::Montage, &Cast)> {
    let handle = program.word(&program.montage_keys, montage.0)?;
    let declared = program.montages.get(handle.checked_sub(1)? as usize)?;
    Some((declared, declared.cast.as_ref()?))
}

impl Partner<'_> {
    fn character(&self) -> Option<&Instance> {
        if let Self::Character(character) = self { Some(character) } else { None }
    }

    fn root(&self) -> Transform {
        match self {
            Self::Character(character) => character.root(),
            Self::Place(place) => *place,
        }
    }
}

impl Interaction {
    /// Their names.
    pub fn roles(&self) -> impl ExactSizeIterator<Item = &str> {
        self.roles.iter().map(String::as_str)
    }

    /// The montage that each character plays, with its role for a section. Stop it on any of them to end it for all. A pause or a
    /// rate goes to the first role, and the others follow.
    pub fn montage(&self) -> Montage {
        self.montage
    }

    /// Starts each character on its role. From then on, call [`align`](Self::align) before their updates, and
    /// [`hold_contacts`](Self::hold_contacts) after.
    ///
    /// # Errors
    /// If the cast does not fit the roles. Then nothing is started.
    pub fn start(&self, cast: &mut [Partner]) -> Result<(), Error> {
        let unfit = || {
            format!(
                "`{}` needs a character of its own program for each role with a clip",
                self.name
            )
        };
        let started = self.with_scene(cast, |scene| {
            (0..scene.partners.len()).try_for_each(|role| scene.check(role))?;
            for (part, partner) in scene.cast.parts.iter().zip(scene.partners) {
                if let (Partner::Character(character), Some(section)) = (partner, part.section) {
                    character.start(self.montage);
                    let name = scene.declared.sections[section as usize].name;
                    character.command(self.montage, None, |_| Command::Jump(name));
                }
            }
            Ok(())
        });
        match started {
            _ if cast.len() != self.roles.len() => Err(format!(
                "`{}` has {} roles, but its cast has {}",
                self.name,
                self.roles.len(),
                cast.len()
            )),
            started => started.unwrap_or_else(|| Err(unfit())),
        }
        .map_err(Error::lookup)
    }

    /// Call it in each frame before the cast's updates, on a server too. If a role has been interrupted, it stops the others. If not,
    /// it keeps them on the first role's clock, and tells each how to move in its next update. False once it is over for all.
    pub fn align(&self, cast: &mut [Partner]) -> bool {
        self.with_scene(cast, |mut scene| {
            let (clocks, count) = (scene.clocks(), scene.partners.len());
            let Some(clock) = clocks.into_iter().flatten().next() else { return false };
            let is_cut_short = |role: usize| {
                let Some((section, clip)) = scene.section(role).zip(scene.clip(role)) else {
                    return false;
                };
                clocks[role].is_none()
                    && (section.next.is_some() || clock.time + END_SLACK < clip.duration)
            };
            let is_interrupted = (0..count).any(is_cut_short);
            for (partner, own) in scene.partners.iter_mut().zip(clocks) {
                match (partner, own) {
                    (Partner::Character(character), Some(_)) if is_interrupted => {
                        character.stop(self.montage)
                    }
                    (Partner::Character(character), Some(own)) if own != clock => {
                        character.command(self.montage, None, |_| Command::Follow(clock))
                    }
                    _ => {}
                }
            }
            if !is_interrupted {
                scene.align(clock, clocks.map(|it| it.is_some()));
            }
            !is_interrupted
        })
        .unwrap_or(false)
    }

    /// Call it in each frame once the cast has been updated and moved, and before it is evaluated. It finds where each contact's hand is
    /// to go, and never changes the logic. `context` is for externs, and can be `&()`. On a server it does nothing.
    pub fn hold_contacts(&self, cast: &mut [Partner], context: &dyn Any) {
        self.with_scene(cast, |mut scene| scene.hold_contacts(context));
    }

    /// `None` unless the cast has a partner for each role, and a character of the interaction's program.
    fn with_scene<T>(&self, partners: &mut [Partner], work: impl FnOnce(Scene) -> T) -> Option<T> {
        let program = partners.iter().find_map(Partner::character)?.graph.program.clone();
        let (declared, cast) =
            tables(&program, self.montage).filter(|it| it.1.parts.len() == partners.len())?;
        Some(with_standard_floats(|| {
            work(Scene { montage: self.montage, cast, declared, partners })
        }))
    }
}

impl<'s> Scene<'s, '_> {
    fn section(&self, role: usize) -> Option<&'s posec_package::tables::Section> {
        self.declared.sections.get(self.cast.parts[role].section? as usize)
    }

    /// A role's, as it is on its character's own skeleton.
    fn clip(&self, role: usize) -> Option<&ClipMetadata> {
        let character = self.partners[role].character()?;
        let own = character
            .track(self.montage.0)?
            .montage
            .sections
            .get(self.cast.parts[role].section? as usize)?;
        character.graph.clip_metadata(own.clip)
    }

    /// Those of the characters that are playing their roles.
    fn clocks(&self) -> [Option<Clock>; MOST_ROLES] {
        std::array::from_fn(|role| {
            let character = self.partners.get(role)?.character()?;
            character.track(self.montage.0)?.clock(&character.words, self.cast.parts[role].section?)
        })
    }

    /// Says why a partner cannot play its role.
    fn check(&self, role: usize) -> Result<(), String> {
        let Part { name, section, .. } = &self.cast.parts[role];
        let what = format_args!("the role `{name}` of `{}`", self.declared.name);
        let graph = match (&self.partners[role], section) {
            (Partner::Place(place), None) if is_finite(place) => return Ok(()),
            (Partner::Place(_), None) => return Err(format!("{what} was given NaN or infinity")),
            (Partner::Place(_), Some(_)) => {
                return Err(format!("{what} has a clip, so it needs a character"));
            }
            (Partner::Character(_), None) => {
                return Err(format!("{what} has no clip, so it needs a place"));
            }
            (Partner::Character(character), Some(_)) => &character.graph,
        };
        let grips = self
            .cast
            .contacts
            .iter()
            .flat_map(|it| &it.grips)
            .filter(|it| it.role as usize == role);
        let lacking =
            grips.filter_map(|it| it.point.as_deref()).find(|it| Socket::find(graph, it).is_none());
        let cause = if self.clip(role).is_none() {
            format!(
                "its clip is of another program, or needs a `retarget` to `{}`",
                graph.skeleton.name
            )
        } else if graph.interacting.is_none() {
            "the graph lacks the montage's slot".into()
        } else if let Some(point) = lacking {
            format!("its skeleton has no bone or socket `{point}`")
        } else {
            return Ok(());
        };
        Err(format!("`{}` cannot play {what}: {cause}", graph.name))
    }
}
