//! Every ordinary way of saving a script gives the same text.

use posec_lang::decode;

const TEXT: &str = "// Größe 一 🦊\nlet a = 1\r\n";

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn encodings_agree() {
    for text in [TEXT.to_owned(), format!("\u{feff}{TEXT}")] {
        for bytes in [utf16(&text, u16::to_le_bytes), utf16(&text, u16::to_be_bytes), text.into()] {
            assert_eq!(decode(&bytes).as_deref(), Ok(TEXT));
        }
    }
    assert_eq!(decode(b"").as_deref(), Ok(""));
}

#[test]
fn a_lone_carriage_return_ends_a_line() {
    assert_eq!(decode(b"a\rb\r\nc\r\r\nd\r").as_deref(), Ok("a\nb\r\nc\n\r\nd\n"));
}

#[test]
fn what_is_no_script_is_refused_with_its_cause() {
    let cases: [(&[u8], &str); 8] = [
        (b"a\nb\r\nc\r// caf\xe9\n", "invalid UTF-8 at line 4; save the file as UTF-8"),
        (b"\xff\xfea\0\n\0\0\xd8a\0", "invalid UTF-16 at line 2"),
        (b"\xff\xfea\0b", "invalid UTF-16 at line 1"),
        (b"\xff\xfe\0\0a\0\0\0", "UTF-32"),
        (b"glTF\x02\0\0\0\x10\x20\0\0", "binary"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
        (b"let a = 1 // cut short\0", "binary"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n", "Git LFS"),
    ];
    for (bytes, cause) in cases {
        let error = decode(bytes).expect_err(cause);
        assert!(error.contains(cause), "{error}");
    }
}
