//! The component that plays a graph, and how it follows its script's loads.

use std::sync::Arc;

use bevy_asset::{Assets, Handle};
use bevy_ecs::prelude::*;
use bevy_log::error;
use bevy_transform::components::Transform;
use posec::{Batch, Data, Instance};

use crate::scene::Binding;
use crate::script::Loaded;
use crate::{Inputs, Script};

/// Plays a script's graph on the entities below this one, which it finds by their names.
#[derive(Component)]
#[require(Inputs, Transform, Binding)]
pub struct Animator {
    script: Handle<Script>,
    graph: Option<String>,
    pub(crate) moves: bool,
    /// The last load that it has tried to play.
    seen: Option<Arc<Loaded>>,
    pub(crate) playing: Option<Playing>,
}

pub struct Playing {
    pub instance: Instance,
    pub batch: Arc<Batch>,
}

impl Animator {
    /// It plays the script's first graph, once that has loaded.
    pub fn new(script: Handle<Script>) -> Self {
        Self { script, graph: None, moves: true, seen: None, playing: None }
    }

    /// Plays the graph of this name instead.
    #[must_use]
    pub fn graph(self, name: impl Into<String>) -> Self {
        Self { graph: Some(name.into()), ..self }
    }

    /// Whether root motion moves this entity's `Transform`, as it does by default. A game with a character controller
    /// can turn that off, and read [`Instance::root_motion`].
    #[must_use]
    pub fn root_motion(self, moves: bool) -> Self {
        Self { moves, ..self }
    }

    /// The character, once its script has loaded.
    pub fn instance(&self) -> Option<&Instance> {
        Some(&self.playing.as_ref()?.instance)
    }

    /// The same, for all that [`Inputs`] does not offer.
    pub fn instance_mut(&mut self) -> Option<&mut Instance> {
        Some(&mut self.playing.as_mut()?.instance)
    }

    /// An output of the last update, if there is one of that name and type.
    pub fn output<T: Data>(&self, name: &str) -> Option<T> {
        let instance = self.instance()?;
        instance.get(instance.graph().output(name).ok()?)
    }

    fn play(&mut self, Loaded { program, batches }: &Loaded) -> Result<(), String> {
        let graphs = program.graphs();
        // An edit that puts another graph first does not change which is playing.
        let own =
            self.instance().map(Instance::graph).filter(|own| program.graph(own.name()).is_ok());
        let graph = match self.graph.as_deref().or(own.as_ref().map(|own| own.name())) {
            Some(name) => program.graph(name).map_err(|error| error.to_string())?,
            None => graphs.first().ok_or("it has no graph")?.clone(),
        };
        let reloaded = self.playing.take().and_then(|Playing { mut instance, .. }| {
            instance.reload(program).is_ok().then_some(instance)
        });
        let batch = graphs.iter().zip(batches).find(|it| it.0.name() == graph.name());
        self.playing = batch.map(|it| Playing {
            instance: reloaded.unwrap_or_else(|| graph.spawn()),
            batch: it.1.clone(),
        });
        Ok(())
    }
}

pub fn load(
    scripts: Res<Assets<Script>>,
    mut animators: Query<(Entity, &mut Animator, &mut Binding)>,
) {
    for (entity, mut animator, mut binding) in &mut animators {
        let Some(loaded) = scripts.get(&animator.script).and_then(|script| script.loaded.as_ref())
        else {
            continue;
        };
        if animator.seen.as_ref().is_some_and(|seen| Arc::ptr_eq(seen, loaded)) {
            continue;
        }
        (animator.seen, binding.is_current) = (Some(loaded.clone()), false);
        if let Err(error) = animator.play(loaded) {
            let path = animator.script.path().map(ToString::to_string).unwrap_or_default();
            error!("{entity} cannot play {path}: {error}");
        }
    }
}
