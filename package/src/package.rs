//! A package: all that a game needs of a program.

use xxhash_rust::xxh3::Xxh3;

use crate::Content;
use crate::envelope::encode;
use crate::tables::{Lines, SkeletonTable, Tables};

/// A baked file holds one, and a script is run by building one.
pub struct Package {
    pub content: Content,
    pub tables: Tables,
    pub lines: Lines,
    /// The platform that its clips were packed for.
    pub platform: Option<String>,
    /// A digest of its tables and of what its clips were made from. It leaves out lines, paths, and how clips were packed.
    pub fingerprint: u64,
}

impl Package {
    pub fn new(content: Content, tables: Tables, lines: Lines, platform: Option<String>) -> Self {
        let mut digest = Xxh3::new();
        // Footsteps are found in the packed joints, which a server lacks.
        let Tables { program, skeletons, clips, footsteps: _, retargets, databases, graphs } =
            &tables;
        // A skin is only the paths of mesh files.
        let skeletons = skeletons.iter().map(|it| SkeletonTable { skin: None, ..it.clone() });
        let skeletons = (Vec::from_iter(skeletons), &content.skeletons);
        digest.update(&encode(
            &(program, skeletons, clips, retargets, databases, graphs),
            Vec::new(),
        ));
        content.clips.iter().for_each(|clip| digest.update(&clip.data.source.to_le_bytes()));
        Self { content, tables, lines, platform, fingerprint: digest.digest() }
    }
}
