//! What every stored file is wrapped in: a tag, a version, the body, and a checksum of all those.

use serde::Deserialize;

use crate::digest;

/// One kind of stored file.
#[derive(Clone, Copy)]
pub struct Envelope {
    tag: &'static [u8; 8],
    /// What messages call it.
    pub name: &'static str,
    /// The one that is written. Every earlier one must still be read.
    pub version: u32,
    checksum: fn(&[u8]) -> u64,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EnvelopeError {
    #[error("this is not a posec {0}")]
    Foreign(&'static str),
    #[error("this {0} is cut short or damaged")]
    Damaged(&'static str),
    #[error(
        "this {name} is of format {found}, and this version of posec reads only up to {newest}"
    )]
    Newer { name: &'static str, found: u32, newest: u32 },
}

fn fnv(bytes: &[u8]) -> u64 {
    digest::of_bytes(bytes.iter().copied())
}

impl Envelope {
    pub const BAKED: Self = Self {
        tag: b"POSEBAKE",
        name: "baked file",
        version: 2,
        checksum: xxhash_rust::xxh3::xxh3_64,
    };
    pub const STATE: Self =
        Self { tag: b"POSESTAT", name: "saved state", version: 2, checksum: fnv };
    pub const RECORDING: Self =
        Self { tag: b"POSERECO", name: "recording", version: 2, checksum: fnv };
    /// The command line's recording of several characters, or of one among boxes.
    pub const SCENE: Self =
        Self { tag: b"POSESCEN", name: "recording of a scene", version: 1, checksum: fnv };

    /// Whether some bytes start as this kind of file does.
    pub fn marks(self, bytes: &[u8]) -> bool {
        bytes.starts_with(self.tag)
    }

    /// A whole file. `add_body` appends to the bytes that it is given.
    pub fn seal(self, add_body: impl FnOnce(Vec<u8>) -> Vec<u8>) -> Vec<u8> {
        let mut bytes = add_body([&self.tag[..], &self.version.to_le_bytes()].concat());
        bytes.extend((self.checksum)(&bytes).to_le_bytes());
        bytes
    }

    /// A file's version and body.
    pub fn open(self, bytes: &[u8]) -> Result<(u32, &[u8]), EnvelopeError> {
        let rest = bytes.strip_prefix(self.tag).ok_or(EnvelopeError::Foreign(self.name))?;
        let (version, rest) = rest.split_first_chunk().ok_or(self.damaged())?;
        let (body, sum) = rest.split_last_chunk().ok_or(self.damaged())?;
        if (self.checksum)(&bytes[..bytes.len() - sum.len()]) != u64::from_le_bytes(*sum) {
            return Err(self.damaged());
        }
        match u32::from_le_bytes(*version) {
            0 => Err(self.damaged()),
            found if found <= self.version => Ok((found, body)),
            found => Err(EnvelopeError::Newer { name: self.name, found, newest: self.version }),
        }
    }

    /// The value that some bytes of a body hold in postcard, with none left over.
    pub fn decode<'a, T: Deserialize<'a>>(self, bytes: &'a [u8]) -> Result<T, EnvelopeError> {
        match postcard::take_from_bytes(bytes) {
            Ok((value, [])) => Ok(value),
            _ => Err(self.damaged()),
        }
    }

    pub fn damaged(self) -> EnvelopeError {
        EnvelopeError::Damaged(self.name)
    }
}

/// Appends a value to some bytes, in postcard.
pub fn encode(value: &impl serde::Serialize, bytes: Vec<u8>) -> Vec<u8> {
    postcard::to_extend(value, bytes).expect("lists and numbers can be written")
}
