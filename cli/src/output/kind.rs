//! The kinds of file that posec writes, and how it knows one that it made.

use posec::internal;
use posec_package::envelope::Envelope;

/// What pictures and glTF files say made them.
pub const SOFTWARE: &str = concat!("posec ", env!("CARGO_PKG_VERSION"));

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Picture,
    Gltf,
    Baked,
    /// The code of a baked file.
    Rust,
    Recording,
    /// A test's snapshot.
    Trace,
    /// The REPL's.
    History,
    /// A copy of one of the library's files, in posec's own cache.
    Library,
    /// Once it is written it is the user's.
    Script,
}

impl Kind {
    /// `None` if no file of this kind counts as posec's.
    pub(super) fn noun(self) -> Option<&'static str> {
        Some(match self {
            Self::Picture => "a picture",
            Self::Gltf => "a glTF file",
            Self::Baked => "a baked file",
            Self::Rust => "Rust",
            Self::Recording => "a recording",
            Self::Trace => "a trace",
            Self::History => "a history",
            Self::Library => "a copy of the library",
            Self::Script => return None,
        })
    }

    /// How much of a file [`is_own`](Self::is_own) needs.
    pub(super) fn telling_bytes(self) -> u64 {
        if self == Self::Trace { internal::LONGEST_SCRIPT } else { 1024 }
    }

    /// An empty file counts, as it has nothing to lose.
    pub fn is_own(self, head: &[u8]) -> bool {
        let has = |mark: &[u8]| head.windows(mark.len()).any(|part| part == mark);
        match self {
            Self::Script => false,
            _ if head.is_empty() => true,
            // A PNG's text chunk, or a GIF's comment.
            Self::Picture => has(b"Software\0posec ") || head.starts_with(b"GIF") && has(b"posec "),
            Self::Gltf => has(br#""generator":"posec "#),
            Self::Baked => internal::is_baked(head),
            Self::Rust => head.starts_with(b"// Written by posec"),
            Self::Recording => Envelope::RECORDING.marks(head) || Envelope::SCENE.marks(head),
            Self::Trace => {
                internal::script_text(head).is_ok_and(|text| text.lines().any(is_traced))
            }
            Self::History => head.starts_with(b"#V2"),
            Self::Library => head.starts_with(b"//"),
        }
    }
}

/// Each line of a trace starts with a time to the millisecond, and two spaces.
fn is_traced(line: &str) -> bool {
    let time = line.trim_start().split_once("  ").and_then(|(time, _)| time.split_once('.'));
    time.is_some_and(|(whole, part)| whole.parse::<u32>().is_ok() && part.len() == 3)
}
