//! The ways that a document and its buffers can be stored.

use std::io;
use std::path::Path;
use std::sync::Mutex;

use posec_assets::{DEFAULT_SIZE_LIMIT, Loader, MemoryLoader, import};
use serde_json::json;

use super::document::{Document, import_bytes};
use crate::support::assert_at;

#[test]
fn every_encoding_gives_the_same_asset() {
    let doc = Document::character();
    let text = doc.embedded();
    let utf16 = |unit: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect()
    };
    let expected = format!("{:?}", doc.import());
    for bytes in [
        text.clone().into_bytes(),
        format!("\u{feff}\r\n\t{text}\r\n\0\0").into_bytes(),
        text.replace("\"count\":3", "\"count\":3.0").replace(":5126", ":5.126e3").into_bytes(),
        text.replace('=', "%3D").into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ] {
        assert_eq!(format!("{:?}", import_bytes(bytes).unwrap()), expected);
    }
}

#[test]
fn a_buffer_file_is_found_beside_or_below_the_asset() {
    let doc = Document::character();
    for (uri, file) in [
        ("my%20d%C3%A4ta.bin", "my däta.bin"),
        ("my däta.bin", "my däta.bin"),
        ("100%.bin", "100%.bin"),
        ("50%25.bin", "50%25.bin"),
        (r".\data\a.bin", "data/a.bin"),
        ("data/../a.bin", "a.bin"),
    ] {
        let loader = MemoryLoader::new().with("art/a.gltf", doc.text(Some(uri)));
        let loader = loader.with(Path::new("art").join(file), doc.buffer.clone());
        let asset = import(&loader, Path::new("art/a.gltf"), DEFAULT_SIZE_LIMIT).unwrap();
        assert_at(&asset, 0, 0.5, "head", [1.0, 1.0, 0.0]);
    }
}

/// Serves one text for any path, whatever the limit, and counts the reads.
struct Counting(String, Mutex<usize>);

impl Loader for Counting {
    fn read(&self, _: &Path, _: u64) -> io::Result<Vec<u8>> {
        *self.1.lock().unwrap() += 1;
        Ok(self.0.clone().into_bytes())
    }
}

#[test]
fn a_url_or_a_file_outside_the_folder_is_refused_unread() {
    let urls = ["https://example.invalid/a.bin", "file:///a.bin", "//example.invalid/a.bin"];
    let outside =
        ["../a.bin", "%2e%2e%2fa.bin", r"..\a.bin", "b/../../a.bin", "/a.bin", r"C:\a.bin"];
    let cases = urls.map(|uri| (uri, "URL")).into_iter().chain(outside.map(|uri| (uri, "outside")));
    for (uri, cause) in cases {
        let buffers = json!([{"byteLength": 1, "uri": "fine.bin"}, {"byteLength": 1, "uri": uri}]);
        let loader = Counting(Document::character().with("/buffers", buffers).text(None), 0.into());
        let error = import(&loader, Path::new("art/a.gltf"), DEFAULT_SIZE_LIMIT).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        assert_eq!(*loader.1.lock().unwrap(), 1, "{uri}");
    }
}

#[test]
fn a_bad_buffer_file_is_named() {
    let doc = Document::character();
    let error = |loader: MemoryLoader, limit| {
        let loader = loader.with("a.gltf", doc.text(Some("a.bin")));
        import(&loader, Path::new("a.gltf"), limit).unwrap_err().to_string()
    };
    let with = |bytes: &[u8]| MemoryLoader::new().with("a.bin", bytes);
    insta::assert_snapshot!([
        error(MemoryLoader::new(), 1 << 20),
        error(with(&doc.buffer[..10]), 1 << 20),
        error(with(b"version https://git-lfs.github.com/spec/v1\noid sha256:00\n"), 1 << 20),
        error(with(&vec![0; 1 << 20]), 1 << 20),
    ].join("\n"), @r#"
    a.gltf: a.bin: cannot read the file: there is no such file
    a.gltf: buffer 0 is truncated: it has 10 bytes and should have 259
    a.gltf: a.bin: the file is a Git LFS pointer, not the data: run `git lfs pull`
    a.gltf: a.bin: the asset is larger than the limit of 1 MiB
    "#);
}

#[test]
fn the_limit_holds_when_a_loader_ignores_it() {
    let loader = Counting(Document::character().embedded(), 0.into());
    let error = import(&loader, Path::new("a.gltf"), 100).unwrap_err();
    assert_eq!(error.to_string(), "a.gltf: the asset is larger than the limit of 100 bytes");
}
