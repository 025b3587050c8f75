//! The standard library, as `.pose` text. Internal to posec: its API may change in any release.
//!
//! A name that starts with an underscore is private to the library.

macro_rules! files {
    ($($name:literal),*) => {
        &[$((concat!("std:", $name), include_str!(concat!("../library/", $name)))),*]
    };
}

/// Each file's name, as messages show it, and its text.
pub const FILES: &[(&str, &str)] = files![
    "numbers.pose",
    "vectors.pose",
    "rotations.pose",
    "poses.pose",
    "sync.pose",
    "gameplay.pose",
    "blend_spaces.pose",
    "smoothing.pose",
    "weights.pose",
    "combos.pose",
    "rigs.pose",
    "limbs.pose",
    "chains.pose",
    "full_body.pose",
    "constraints.pose",
    "faces.pose",
    "feet.pose",
    "springs.pose",
    "spring_limits.pose",
    "motion.pose",
    "distance.pose",
    "warping.pose",
    "bodies.pose",
    "matching.pose",
    "steering.pose",
    "drawing.pose",
    "avatars.pose",
    "spring_bones.pose"
];
