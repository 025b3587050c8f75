//! What the tests across crates share: scripts held in memory, and graphs played on both back ends.

mod batch;
pub mod controller;
mod editor;
mod eight;
pub mod fuzz;
mod game_project;
mod gltf;
pub mod mutate;
mod mutate_ir;
mod play;
mod random_inputs;
pub mod stage;
pub mod walk;

use std::path::PathBuf;

use posec::{Engine, Error, MemoryLoader, Program};

pub use self::batch::assert_batch_matches;
pub use self::editor::Editor;
pub use self::eight::Eight;
pub use self::game_project::GameProject;
pub use self::gltf::{Node, gltf, gltf_of};
pub use self::mutate_ir::mutate_ir;
pub use self::play::Play;
pub use self::random_inputs::randomise_inputs;

/// The name of the script that [`load`] is given.
pub const SCRIPT: &str = "test.pose";

/// The mannequin's chains of a `Biped`, as the braces of a `skeleton`.
pub const CHAINS: &str = r#"{
    chain Root = "pelvis"
    chain Spine = "spine_01".."spine_03"
    chain LeftArm = "upperarm_l".."hand_l"
    chain RightArm = "upperarm_r".."hand_r"
    chain LeftLeg = "thigh_l".."foot_l"
    chain RightLeg = "thigh_r".."foot_r"
}"#;

/// Loads a script that has some other files beside it.
pub fn load_with(engine: Engine, script: &str, files: &[(&str, &str)]) -> Result<Program, Error> {
    let loader =
        files.iter().fold(MemoryLoader::new(), |loader, (name, text)| loader.with(name, *text));
    engine.loader(loader.with(SCRIPT, script)).load(SCRIPT)
}

pub fn load(script: &str) -> Result<Program, Error> {
    load_with(Engine::new(), script, &[])
}

/// A file in the folder that `POSEC_TEST_DATA` names.
pub fn data(file: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("POSEC_TEST_DATA").expect("POSEC_TEST_DATA is set")).join(file)
}

/// Loads a script whose paths start with `DATA/`, which stands for that folder.
pub fn with_data(engine: Engine, script: &str) -> Program {
    let folder = tempfile::tempdir().unwrap();
    let script = script.replace("DATA/", &data("").display().to_string());
    std::fs::write(folder.path().join(SCRIPT), script).unwrap();
    engine.load(folder.path().join(SCRIPT)).unwrap_or_else(|error| panic!("{error}"))
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/embedding.md")]
struct EmbeddingExamples;

#[cfg(doctest)]
#[doc = include_str!("../../docs/shipping.md")]
struct ShippingExamples;

#[cfg(doctest)]
#[doc = include_str!("../../docs/rhai.md")]
struct RhaiExamples;

#[cfg(doctest)]
#[doc = include_str!("../../docs/rigs.md")]
struct RigExamples;

#[cfg(doctest)]
#[doc = include_str!("../../docs/feet.md")]
struct FeetExamples;

#[cfg(doctest)]
#[doc = include_str!("../../docs/formats.md")]
struct FormatExamples;

#[cfg(doctest)]
#[doc = include_str!("../../docs/bodies.md")]
struct BodyExamples;

#[cfg(doctest)]
#[doc = include_str!("../../docs/faces.md")]
struct FaceExamples;

#[cfg(doctest)]
#[doc = include_str!("../../docs/crowds.md")]
struct CrowdExamples;

#[cfg(doctest)]
#[doc = include_str!("../../docs/physics.md")]
struct PhysicsExamples;

#[cfg(doctest)]
#[doc = include_str!("../../docs/interactions.md")]
struct InteractionExamples;
