//! Character animation as text, compiled to native code.
//!
//! An [`Engine`] loads a `.pose` script as a [`Program`]. Each [`Graph`] in it spawns [`Instance`]s,
//! one for each character. Every frame, a game sets an instance's inputs, updates it, and evaluates
//! it into a pose.
//!
//! ```
//! use posec::{Engine, MemoryLoader};
//!
//! let script = r#"
//!     asset dummy = "std:mannequin"
//!     graph hero(speed: float = 0) on dummy {
//!         blend1d(speed, [0: "Idle", 1.4: "Walk", 3.5: "Run"])
//!     }
//! "#;
//! let program = Engine::new().loader(MemoryLoader::new().with("hero.pose", script)).load("hero.pose")?;
//! let graph = program.graph("hero")?;
//! let speed = graph.input::<f32>("speed")?;
//! let head = graph.joint("head")?;
//!
//! let (mut hero, mut pose) = (graph.spawn(), graph.model_pose());
//! hero.set(speed, 3.2);
//! hero.update(1.0 / 60.0);
//! hero.evaluate(&mut pose);
//! assert!(pose.matrices()[head][3][1] > 1.3);
//! # Ok::<(), posec::Error>(())
//! ```
//!
//! Space is glTF's: metres, Y up, +Z forward, right-handed. Rotations are `[x, y, z, w]`, and a
//! matrix is four columns. Bad input is an [`Error`] or a recorded [`Fault`], never a panic.
#![warn(missing_docs)]

#[cfg(feature = "tools")]
#[allow(missing_docs)] // Much of it is public only through `internal`.
mod build;
#[cfg(feature = "tools")]
#[allow(missing_docs)] // As `build`.
mod debug;
mod engine;
#[cfg(feature = "tools")]
#[doc(hidden)]
pub mod internal;
#[cfg(feature = "tools")]
mod literal;
mod open;
#[cfg(feature = "rapier")]
mod physics;
mod reloader;
#[cfg(feature = "rhai")]
pub mod rhai;
#[cfg(feature = "tools")]
mod skin;

#[cfg(feature = "tools")]
pub use build::baked::Baked;
#[cfg(feature = "tools")]
pub use debug::Trace;
pub use engine::Engine;
#[cfg(feature = "rapier")]
pub use physics::Physics;
#[cfg(feature = "tools")]
pub use posec_assets::{AssetBuilder, Importer};
pub use posec_ir::LinkedCode;
/// What the Rust from `posec bake --rust` calls. It may change in any release, so bake again after an upgrade.
#[doc(hidden)]
pub use posec_ir::linked;
pub use posec_kernels::{Matrix, Transform};
pub use posec_package::ragdoll::{Body, BodyState, BodyTarget, Capsule, Drive, Limits, Ragdoll};
pub use posec_package::{Codec, DiskLoader, Frames, Loader, MemoryLoader};
#[cfg(feature = "rapier")]
pub use posec_rapier::{Obstacle, rapier3d};
pub use posec_runtime::{
    Assembly, Backend, Batch, Budget, Clip, Crowd, Data, Database, Diagnostic, Error, Event,
    EventKind, Fault, Field, Graph, Input, Instance, Interaction, Joint, KeptEvent, LocalPose,
    Mask, Member, ModelPose, Montage, Mount, Output, Palette, Partner, Piece, Playback, Pose,
    PoseInput, Program, Recording, Replica, Seat, Section, Skin, Slot, SmoothPose, Snapshot,
    Trigger, Tune, Turn, Type, TypeKind, Value, Variant, Weights, Window, WindowKind, Workspace,
};
pub use reloader::Reloader;
