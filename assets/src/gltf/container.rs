//! Finds the JSON in a `.gltf` or `.glb` file, and parses it.

use serde::Deserialize;

use super::GltfError;
use super::json::{About, Node, Root};
use crate::import::{Budget, Cause, text};

const MAGIC: &[u8] = b"glTF";

/// The document, and a GLB file's binary chunk.
pub(super) fn parse<'a>(
    bytes: &'a [u8],
    budget: &mut Budget,
) -> Result<(Root, Option<&'a [u8]>), Cause> {
    let (text, binary) = chunks(bytes)?;
    let text = text::unpadded(text)?;
    let text = text.as_bytes();
    budget.reserve(parsed_size(text))?;
    let root: Root = serde_json::from_slice(text).map_err(|error| explain(text, error))?;
    check_version(root.asset.version.as_str())?;
    Ok((root, binary))
}

pub(super) fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), GltfError> {
    if !bytes.starts_with(MAGIC) {
        return Ok((bytes, None));
    }
    let slice = |start: usize, length: usize| {
        let needed = start as u64 + length as u64;
        let part = bytes.get(start..).and_then(|rest| rest.get(..length));
        part.ok_or(GltfError::Truncated { actual: bytes.len() as u64, needed })
    };
    let word = |at| slice(at, 4).map(|b| u32::from_le_bytes([b[0], b[1], b[2], b[3]]) as usize);
    let chunk = |at| Ok::<_, GltfError>((slice(at + 4, 4)?, slice(at + 8, word(at)?)?));

    check_version(&word(4)?.to_string())?;
    let end = slice(0, word(8)?)?.len();
    let (b"JSON", text) = chunk(12)? else { return Err(GltfError::NoJsonChunk) };
    let next = 20 + text.len();
    let second = (next < end).then(|| chunk(next)).transpose()?;
    Ok((text, second.and_then(|(kind, binary)| (kind == b"BIN\0").then_some(binary))))
}

/// About how much memory `text` takes once parsed: the three bytes `{},` make a whole node.
fn parsed_size(text: &[u8]) -> u64 {
    let count = |mark: u8| text.iter().filter(|&&byte| byte == mark).count() as u64;
    (count(b'{') + count(b'[')) * size_of::<Node>() as u64
        + count(b',') * size_of::<String>() as u64
}

fn explain(text: &[u8], error: serde_json::Error) -> GltfError {
    #[derive(Deserialize)]
    struct Header {
        asset: About,
    }
    if error.is_eof() {
        return GltfError::TruncatedJson { line: error.line(), column: error.column() };
    }
    // Version 1 has objects where version 2 has lists.
    let header = serde_json::from_slice::<Header>(text).ok();
    let version = header.and_then(|header| check_version(&header.asset.version).err());
    version.unwrap_or(GltfError::Json(error))
}

fn check_version(version: &str) -> Result<(), GltfError> {
    match version.split('.').next() {
        Some("2") => Ok(()),
        _ => Err(GltfError::Version(version.to_owned())),
    }
}
