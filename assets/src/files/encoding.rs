//! Bytes to text, for every file that posec reads: UTF-8, or UTF-16 with its byte order mark. Nothing is guessed.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// Why some bytes are not text.
#[derive(Debug, thiserror::Error)]
#[error("{problem} at line {line}; save the file as UTF-8")]
pub struct NotText {
    problem: &'static str,
    /// From 1.
    pub line: usize,
}

/// The text of a file, without its byte order mark.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, NotText> {
    let (text, is_malformed) = decode_lossy(bytes);
    // UTF-16 without its mark is often valid UTF-8, with a zero beside each letter. Zeros at the very end are padding.
    let (problem, at) = match text.trim_end_matches('\0').find('\0') {
        Some(zero) => ("a zero byte, as in a binary file or in unmarked UTF-16,", Some(zero)),
        None if !is_malformed => return Ok(text),
        None if is_utf16(bytes) => ("invalid UTF-16", text.find(char::REPLACEMENT_CHARACTER)),
        None => ("invalid UTF-8", text.find(char::REPLACEMENT_CHARACTER)),
    };
    let before = &text[..at.unwrap_or(0)];
    let ends = before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
    Err(NotText { problem, line: ends + 1 })
}

/// The text with U+FFFD for each malformed sequence, and whether there is one. It only serves to tell a file's format.
pub(crate) fn decode_lossy(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let (text, _, is_malformed) = UTF_8.decode(bytes);
    (text, is_malformed)
}

/// Whether the bytes start with a byte order mark of UTF-16.
pub fn is_utf16(bytes: &[u8]) -> bool {
    Encoding::for_bom(bytes).is_some_and(|(encoding, _)| encoding != UTF_8)
}

/// A text in the encoding of the file that it replaces, with that file's byte order mark.
pub fn encode_like(file: &[u8], text: &str) -> Vec<u8> {
    let (encoding, mark) = Encoding::for_bom(file).unwrap_or((UTF_8, 0));
    let mut bytes = file[..mark].to_vec();
    if encoding == UTF_16LE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
    } else if encoding == UTF_16BE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
    } else {
        bytes.extend(text.bytes());
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_encoding_is_read_and_written_back() {
        let files: [&[u8]; 4] = [
            b"\xc3\xa9\r\n\xf0\x9f\xa6\x8a",
            b"\xef\xbb\xbf\xc3\xa9\r\n\xf0\x9f\xa6\x8a",
            b"\xff\xfe\xe9\0\r\0\n\0\x3e\xd8\x8a\xdd",
            b"\xfe\xff\0\xe9\0\r\0\n\xd8\x3e\xdd\x8a",
        ];
        for file in files {
            assert_eq!(decode(file).unwrap(), "é\r\n🦊");
            assert_eq!(encode_like(file, "é\r\n🦊"), file);
        }
    }

    #[test]
    fn anything_else_is_refused_at_its_line() {
        let cases: [(&[u8], &str, usize); 7] = [
            (b"a\nb\r\nc\r// caf\xe9\n", "invalid UTF-8", 4),
            (b"\xff\xfea\0\n\0\0\xd8a\0", "invalid UTF-16", 2),
            (b"\xff\xfea\0b", "invalid UTF-16", 1),
            (b"a\0b\0", "a zero byte", 1),
            (b"\0a\0b", "a zero byte", 1),
            (b"\xff\xfe\0\0a\0\0\0", "a zero byte", 1),
            (b"glTF\x02\0\0\0\x10\x20\0\0", "a zero byte", 1),
        ];
        for (bytes, problem, line) in cases {
            let error = decode(bytes).expect_err(problem);
            assert!(error.problem.starts_with(problem) && error.line == line, "{error}");
        }
    }
}
