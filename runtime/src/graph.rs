//! A compiled graph, and what a host asks of it.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use posec_kernels::{Binding, JointId, Matrix};
use posec_package::tables::{self, Role, player_name};

use crate::data::{Clip, Data, Database, Mask, Montage, Section, Slot, Variant};
use crate::def::{Backend, GraphDef, SkeletonDef};
use crate::error::Error;
use crate::handle::{Among, EventKind, Input, Output, Trigger, WindowKind, position};
use crate::pose::{LocalPose, ModelPose, Palette};
use crate::smooth::SmoothPose;

/// An anim graph, compiled for its skeleton. It is cheap to clone, and can be shared among threads.
#[derive(Clone)]
pub struct Graph(pub(crate) Arc<GraphDef>);

impl Graph {
    /// Its name in the script.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Another graph of its program, such as a prop to attach.
    ///
    /// # Errors
    /// If there is none of that name, or if it has been freed because nothing held it or the [`Program`](crate::Program).
    pub fn sibling(&self, name: &str) -> Result<Graph, Error> {
        self.0.sibling(name).map(Graph)
    }

    /// Compiles its code now, so that its first `spawn` need not. A game can call this on a loading thread.
    ///
    /// # Errors
    /// If the interpreter must stand in: the system refuses executable memory, or the linked code is not this graph's.
    /// The graph then runs more slowly, with the same results, and each new instance has a fault that says so.
    pub fn prepare(&self) -> Result<(), Error> {
        self.0.fallback().map_or(Ok(()), |cause| Err(Error::lookup(cause)))
    }

    /// What runs its code. Asking [prepares](Self::prepare) it.
    pub fn backend(&self) -> Backend {
        self.0.code.ready().backend
    }

    /// An input, or a part of one: `"speed"`, `"motion.velocity"`, `"targets[2].y"`.
    ///
    /// # Errors
    /// If there is none, or its type is not `T`.
    pub fn input<T: Data>(&self, name: &str) -> Result<Input<T>, Error> {
        Ok(Input(self.0.tie::<T>(Among::Inputs, name)?, PhantomData))
    }

    /// An output, or a part of one.
    ///
    /// # Errors
    /// If there is none, or its type is not `T`.
    pub fn output<T: Data>(&self, name: &str) -> Result<Output<T>, Error> {
        Ok(Output(self.0.tie::<T>(Among::Outputs, name)?, PhantomData))
    }

    /// A trigger whose payload is `T`, which is `()` if it has none.
    ///
    /// # Errors
    /// If there is none, or it is not such a trigger.
    pub fn trigger<T: Data>(&self, name: &str) -> Result<Trigger<T>, Error> {
        Ok(Trigger(self.0.tie::<T>(Among::Triggers, name)?, PhantomData))
    }

    /// A kind of event whose fields are the tuple `T`. `Ended` has `(Montage, bool)`.
    ///
    /// # Errors
    /// If there is none, or its fields are not `T`.
    pub fn event<T: Data>(&self, name: &str) -> Result<EventKind<T>, Error> {
        Ok(EventKind(self.0.tie::<T>(Among::Events, name)?, PhantomData))
    }

    /// A kind of window whose fields are the tuple `T`.
    ///
    /// # Errors
    /// If there is none, or its fields are not `T`.
    pub fn window<T: Data>(&self, name: &str) -> Result<WindowKind<T>, Error> {
        Ok(WindowKind(self.0.tie::<T>(Among::Windows, name)?, PhantomData))
    }

    /// A slot, to play a clip in.
    ///
    /// # Errors
    /// If the program has none of that name.
    pub fn slot(&self, name: &str) -> Result<Slot, Error> {
        let (program, suffix) = (&self.0.program, player_name(""));
        let players = (1..).zip(&program.montages).filter(|it| it.1.role == Role::Player);
        let slots =
            players.filter_map(|(handle, it)| Some((handle, it.name.strip_suffix(&suffix)?)));
        let index =
            position(self.name(), "slot", slots.clone().map(|it| it.1), program.short(name))?;
        Ok(Slot(
            program.key(&program.montage_keys, slots.into_iter().nth(index).map_or(0, |it| it.0)),
        ))
    }

    /// A montage, to start or to give to an input.
    ///
    /// # Errors
    /// If the program has none of that name.
    pub fn montage(&self, name: &str) -> Result<Montage, Error> {
        let (program, name) = (&self.0.program, self.0.program.short(name));
        let is_named = |it: &tables::Montage| it.name == name && !matches!(it.role, Role::Track(_));
        let declared = program.montages.iter().filter(|it| it.role == Role::Declared);
        let unknown = || Error::unknown(self.name(), "montage", name, declared.map(|it| &*it.name));
        let index = program.montages.iter().position(is_named).ok_or_else(unknown)?;
        Ok(Montage(program.key(&program.montage_keys, index as u32 + 1)))
    }

    /// The section of some name, in whichever montages have one.
    ///
    /// # Errors
    /// If none has.
    pub fn section(&self, name: &str) -> Result<Section, Error> {
        let (program, sections) = (&self.0.program, &self.0.program.sections);
        let index = position(self.name(), "section", sections.iter().map(String::as_str), name)?;
        Ok(Section(program.key(&program.section_keys, index as u32 + 1)))
    }

    /// A database, to give to an input.
    ///
    /// # Errors
    /// If the program has none of that name.
    pub fn database(&self, name: &str) -> Result<Database, Error> {
        let program = &self.0.program;
        let index = position(
            self.name(),
            "database",
            program.databases.iter().map(String::as_str),
            program.short(name),
        )?;
        Ok(Database(program.key(&program.database_keys, index as u32 + 1)))
    }

    /// A declared clip, or one of the asset's, to give to an input.
    ///
    /// # Errors
    /// If the graph's skeleton has none of that name.
    pub fn clip(&self, name: &str) -> Result<Clip, Error> {
        let (program, SkeletonDef { name: owner, clips, .. }) =
            (&self.0.program, &*self.0.skeleton);
        // A declared clip hides an asset's of the same name.
        let names = clips.iter().rev().map(|&clip| &*program.clips[clip as usize - 1].name);
        let from_end = position(owner, "clip", names, program.short(name))?;
        Ok(Clip(program.key(&program.clip_keys, clips[clips.len() - 1 - from_end])))
    }

    /// A mask of the graph's skeleton, to give to an input.
    ///
    /// # Errors
    /// If there is none of that name.
    pub fn mask(&self, name: &str) -> Result<Mask, Error> {
        let GraphDef { program, mask_names, mask_keys, .. } = &*self.0;
        let index = position(self.name(), "mask", mask_names.iter().map(|mask| &*mask.0), name)?;
        Ok(Mask(program.key(mask_keys, mask_names[index].1)))
    }

    /// A variant of an enum, or some layers of an interface, to give to an input or to compare with an output.
    ///
    /// # Errors
    /// If the program has no such enum, or that has no such variant.
    pub fn variant(&self, enumeration: &str, name: &str) -> Result<Variant, Error> {
        let enums = &self.0.program.enums;
        let owner = position(
            self.name(),
            "enum",
            enums.iter().map(|known| &*known.name),
            self.0.program.short(enumeration),
        )?;
        let mut incomplete = enums[owner].incomplete.iter();
        if let Some((_, lacks)) = incomplete.find(|it| it.0 == self.0.program.short(name)) {
            return Err(Error::lookup(format!(
                "`{name}` cannot be linked, because it lacks {lacks}; link layers that extend it"
            )));
        }
        let index = position(
            enumeration,
            "variant",
            enums[owner].variants.iter().map(String::as_str),
            self.0.program.short(name),
        )?;
        Ok(Variant(self.0.program.key(&self.0.program.variant_keys[owner], index as u32)))
    }

    /// Each joint's name and parent, in the order of a pose. A parent comes before its children.
    pub fn joints(&self) -> impl ExactSizeIterator<Item = (&str, Option<usize>)> {
        let SkeletonDef { names, parents, .. } = &*self.0.skeleton;
        names.iter().zip(parents).map(|(name, parent)| (name.as_str(), parent.map(JointId::index)))
    }

    /// A joint's index in a pose, by its name in the asset or, failing that, in the `skeleton`.
    ///
    /// # Errors
    /// If the skeleton has none of that name.
    pub fn joint(&self, name: &str) -> Result<usize, Error> {
        let GraphDef { skeleton, bones, .. } = &*self.0;
        let names = skeleton.names.iter().chain(bones.iter().map(|bone| &bone.0));
        let index = position(&skeleton.name, "bone", names.map(String::as_str), name)?;
        Ok(index.checked_sub(skeleton.names.len()).map_or(index, |alias| bones[alias].1 as usize))
    }

    /// A curve's index in a pose.
    ///
    /// # Errors
    /// If the program declares none of that name.
    pub fn curve(&self, name: &str) -> Result<usize, Error> {
        let names = self.0.program.curves.iter().map(String::as_str);
        let in_any_case =
            || names.clone().position(|known| known.to_lowercase() == name.to_lowercase());
        position(self.name(), "curve", names.clone(), name)
            .or_else(|error| in_any_case().ok_or(error))
    }

    /// A pose of local transforms to evaluate into. It starts at rest.
    pub fn local_pose(&self) -> LocalPose {
        LocalPose::new(&self.0)
    }

    /// A pose of model matrices to evaluate into. It starts at rest.
    pub fn model_pose(&self) -> ModelPose {
        ModelPose::new(&self.0)
    }

    /// A skinning palette to evaluate into, from a mesh's joints and their inverse bind matrices.
    ///
    /// # Errors
    /// If the skeleton lacks one of those joints.
    pub fn palette<'a>(
        &self,
        skin: impl IntoIterator<Item = (&'a str, Matrix)>,
    ) -> Result<Palette, Error> {
        Ok(Palette::new(&self.0, self.bindings(skin)?))
    }

    /// A pose to evaluate into, for a character that skips frames.
    pub fn smooth_pose(&self) -> SmoothPose {
        SmoothPose::new(&self.0)
    }

    pub(crate) fn bindings<'a>(
        &self,
        skin: impl IntoIterator<Item = (&'a str, Matrix)>,
    ) -> Result<Box<[Binding]>, Error> {
        let binding = |(name, inverse_bind)| {
            Ok(Binding { joint: Some(JointId(self.joint(name)? as u16)), inverse_bind })
        };
        skin.into_iter().map(binding).collect()
    }
}

/// Two are equal if they are one graph of one load.
impl PartialEq for Graph {
    fn eq(&self, other: &Self) -> bool {
        self.0.id == other.0.id
    }
}

impl Eq for Graph {}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Graph").field(&self.name()).finish()
    }
}
