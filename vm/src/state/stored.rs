//! The bytes that a saved state or a recording is stored as: a tag, a version, a postcard body, and a
//! digest of all those.

use posec_compiler::cells::digest;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Error;

/// Every version that was ever written must still be read.
const VERSION: u32 = 2;

#[derive(Clone, Copy)]
pub struct Format {
    tag: &'static [u8; 8],
    name: &'static str,
}

pub const STATE: Format = Format { tag: b"POSESTAT", name: "saved state" };
pub const RECORDING: Format = Format { tag: b"POSERECO", name: "recording" };

impl Format {
    pub fn write(self, body: &impl Serialize) -> Vec<u8> {
        let head = [&self.tag[..], &VERSION.to_le_bytes()].concat();
        let mut bytes = postcard::to_extend(body, head).expect("lists and numbers can be written");
        bytes.extend(digest(bytes.iter().copied()).to_le_bytes());
        bytes
    }

    /// `migrate` turns a body of the first version into one of today's.
    pub fn read<First: DeserializeOwned, T: DeserializeOwned>(
        self,
        bytes: &[u8],
        migrate: impl FnOnce(First) -> T,
    ) -> Result<T, Error> {
        let Self { tag, name } = self;
        let damaged = || Error::lookup(format!("this {name} is cut short or damaged"));
        let rest = bytes
            .strip_prefix(tag)
            .ok_or_else(|| Error::lookup(format!("this is not a posec {name}")))?;
        let (version, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
        let (body, sum) = rest.split_last_chunk().ok_or_else(damaged)?;
        if digest(bytes[..bytes.len() - sum.len()].iter().copied()) != u64::from_le_bytes(*sum) {
            return Err(damaged());
        }
        match u32::from_le_bytes(*version) {
            1 => decode(body).map(migrate).ok_or_else(damaged),
            VERSION => decode(body).ok_or_else(damaged),
            version => Err(Error::lookup(format!(
                "this {name} is of format {version}, and this version of posec reads only up to {VERSION}"
            ))),
        }
    }
}

fn decode<T: DeserializeOwned>(body: &[u8]) -> Option<T> {
    let (value, rest) = postcard::take_from_bytes(body).ok()?;
    rest.is_empty().then_some(value)
}
