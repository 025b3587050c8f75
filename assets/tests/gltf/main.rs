//! Imports small glTF files that the tests write, sound and broken.
#![cfg(feature = "gltf")]

mod bad_files;
mod clips;
mod containers;
mod document;
mod merging;
mod meshes;
mod mutation;
mod skeletons;
