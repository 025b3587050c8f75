//! The bytes of a script to its text, in whatever encoding an editor saved it.

const BINARY: &str = "it is a binary file, not a script";

/// Reads UTF-8 or UTF-16. A byte order mark is dropped and a lone carriage return becomes a line
/// feed; CRLF stays. The error is the cause, to be written after the file's name.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let text = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            return Err("it is in UTF-32; save it as UTF-8".into());
        }
        [0xef, 0xbb, 0xbf, rest @ ..] => utf8(rest)?,
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes)?,
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes)?,
        _ if !bytes.contains(&0) => utf8(bytes)?,
        _ => unmarked_utf16(bytes).ok_or(BINARY)?,
    };
    if text.contains('\0') {
        return Err(BINARY.into());
    }
    if text.starts_with("version https://git-lfs.github.com/spec/") {
        return Err("it is a Git LFS pointer, not the file itself; run `git lfs pull`".into());
    }
    Ok(without_lone_returns(text))
}

fn utf8(bytes: &[u8]) -> Result<String, String> {
    match bytes.utf8_chunks().next() {
        Some(chunk) if !chunk.invalid().is_empty() => Err(invalid("UTF-8", chunk.valid())),
        chunk => Ok(chunk.map_or("", |chunk| chunk.valid()).to_owned()),
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, String> {
    let (pairs, rest) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(character.map_err(|_| invalid("UTF-16", &text))?);
    }
    if rest.is_empty() { Ok(text) } else { Err(invalid("UTF-16", &text)) }
}

/// A script is largely ASCII, so the side that its zero bytes are on tells the byte order.
fn unmarked_utf16(bytes: &[u8]) -> Option<String> {
    let zeros = |side| bytes.iter().skip(side).step_by(2).filter(|&&byte| byte == 0).count();
    let (even, odd) = (zeros(0), zeros(1));
    if even.max(odd) < bytes.len() / 8 {
        return None;
    }
    let unit = if odd > even { u16::from_le_bytes } else { u16::from_be_bytes };
    let plain = |text: &String| text.chars().all(|c| !c.is_control() || c.is_whitespace());
    utf16(bytes, unit).ok().filter(plain)
}

fn invalid(encoding: &str, before: &str) -> String {
    let line = without_lone_returns(before.to_owned()).matches('\n').count() + 1;
    format!("invalid {encoding} at line {line}; save the file as UTF-8")
}

fn without_lone_returns(text: String) -> String {
    let mut pieces = text.split('\r');
    let first = pieces.next().unwrap_or_default();
    if first.len() == text.len() {
        return text;
    }
    pieces.fold(first.to_owned(), |mut text, piece| {
        text.push(if piece.starts_with('\n') { '\r' } else { '\n' });
        text + piece
    })
}
