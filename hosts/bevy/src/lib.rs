//! posec for Bevy. Put an [`Animator`] on the entity of a glTF scene, and set its [`Inputs`].
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_posec::{Animator, Inputs, PoseEvent, PosecPlugin};
//!
//! fn main() {
//!     App::new().add_plugins((DefaultPlugins, PosecPlugin::default())).add_systems(Startup, spawn).add_systems(Update, play).run();
//! }
//!
//! fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
//!     commands.spawn((WorldAssetRoot(assets.load("knight.glb#Scene0")), Animator::new(assets.load("knight.pose"))));
//! }
//!
//! fn play(mut heroes: Query<&mut Inputs>, mut events: MessageReader<PoseEvent>) {
//!     heroes.iter_mut().for_each(|mut inputs| inputs.set("speed", 1.4));
//!     events.read().for_each(|event| info!("{} from {}", event.name(), event.entity()));
//! }
//! ```
#![warn(missing_docs)]

mod animator;
mod files;
mod frame;
mod inputs;
mod message;
mod scene;
mod script;

use std::any::Any;

use bevy_app::{AnimationSystems, App, Plugin, PostUpdate};
use bevy_asset::{AssetApp, AssetServer};
use bevy_ecs::prelude::*;
use bevy_transform::TransformSystems;
pub use posec;

pub use self::animator::Animator;
pub use self::inputs::Inputs;
pub use self::message::PoseEvent;
pub use self::script::Script;

/// Add it after Bevy's `AssetPlugin`, which `DefaultPlugins` has.
#[derive(Debug, Default)]
pub struct PosecPlugin(posec::Engine);

impl PosecPlugin {
    /// Loads scripts with an engine's externs and settings. Files still come from Bevy's assets.
    pub fn new(engine: posec::Engine) -> Self {
        Self(engine)
    }
}

/// All of its systems. They run in `PostUpdate`, before transforms are propagated.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PosecSystems;

/// What the externs of [`posec::Engine::define_with`] are given, while there is this resource.
#[derive(Resource)]
pub struct ExternContext(pub Box<dyn Any + Send + Sync>);

impl Plugin for PosecPlugin {
    fn build(&self, app: &mut App) {
        let server = app.world().resource::<AssetServer>().clone();
        let systems = (
            animator::load,
            scene::bind,
            frame::animate,
            (scene::write_joints, scene::write_morphs),
        );
        app.init_asset::<Script>()
            .register_asset_loader(script::ScriptLoader::new(self.0.clone(), server))
            .add_message::<PoseEvent>()
            .init_resource::<frame::Poses>()
            .configure_sets(
                PostUpdate,
                PosecSystems.before(AnimationSystems).before(TransformSystems::Propagate),
            )
            .add_systems(PostUpdate, systems.chain().in_set(PosecSystems));
    }
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
struct Manual;
