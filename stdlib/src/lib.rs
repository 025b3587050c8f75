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
    "contacts.pose",
    "ground.pose",
    "soles.pose",
    "stepping.pose",
    "holding.pose",
    "climbing.pose",
    "creatures.pose",
    "hips.pose",
    "legs.pose",
    "feet.pose",
    "springs.pose",
    "spring_limits.pose",
    "motion.pose",
    "distance.pose",
    "warping.pose",
    "turning.pose",
    "bodies.pose",
    "ragdolls.pose",
    "interactions.pose",
    "matching.pose",
    "steering.pose",
    "drawing.pose",
    "avatars.pose",
    "spring_bones.pose"
];

/// The scripts that a program has only if it says `use`, by the names that it gives.
pub const SCRIPTS: &[(&str, &str)] = &[
    ("std:locomotion", include_str!("../library/scripts/locomotion.pose")),
    ("std:obstacles", include_str!("../library/scripts/obstacles.pose")),
    ("std:crossing", include_str!("../library/scripts/crossing.pose")),
    ("std:traversal", include_str!("../library/scripts/traversal.pose")),
];

/// The text of one of those, or of one of the library's files.
pub fn text(name: &str) -> Option<&'static str> {
    SCRIPTS.iter().chain(FILES).find(|file| file.0 == name).map(|file| file.1)
}
