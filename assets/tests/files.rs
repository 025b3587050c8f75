//! The loaders, and the paths that scripts write.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use posec_assets::{DiskLoader, Loader, MemoryLoader, ResolveError, resolve};

fn project() -> MemoryLoader {
    let takes =
        ["b.bvh", "a10.bvh", "a2.bvh", "Z.BVH", "é.bvh", "._b.bvh", "old.bvh/x", "notes.txt"];
    let takes = takes.map(|name| format!("game/takes/{name}"));
    let others =
        ["game/Fox.glb", "game/twin.glb", "game/TWIN.glb", "Art/Cape.glb"].map(String::from);
    takes.iter().chain(&others).fold(MemoryLoader::new(), |loader, path| loader.with(path, ""))
}

fn find(written: &str) -> Result<(Vec<PathBuf>, Option<String>), ResolveError> {
    let found = resolve(&project(), Path::new("./game/hero.pose"), written)?;
    Ok((found.paths, found.respelled))
}

#[test]
fn a_path_is_relative_to_its_script_and_forgives_letter_case() {
    for (written, path, respelled) in [
        ("Fox.glb", "game/Fox.glb", None),
        ("twin.glb", "game/twin.glb", None),
        (r".\takes\b.bvh", "game/takes/b.bvh", None),
        ("std:mannequin", "std:mannequin", None),
        ("fox.glb", "game/Fox.glb", Some("Fox.glb")),
        (r"..\art\cape.GLB", "Art/Cape.glb", Some("../Art/Cape.glb")),
    ] {
        assert_eq!(find(written).unwrap(), (vec![path.into()], respelled.map(String::from)));
    }
}

#[test]
fn a_wildcard_gives_visible_files_sorted_by_bytes() {
    let names = ["Z.BVH", "a10.bvh", "a2.bvh", "b.bvh", "é.bvh"];
    assert_eq!(
        find("takes/*.bvh").unwrap().0,
        names.map(|name| Path::new("game/takes").join(name))
    );
}

#[test]
fn a_missing_file_suggests_a_near_one() {
    for (written, near) in
        [("Fxo.glb", Some("Fox.glb")), ("taks/b.bvh", Some("takes/b.bvh")), ("dragon.fbx", None)]
    {
        let Err(ResolveError::NotFound { suggestion, .. }) = find(written) else {
            panic!("{written}")
        };
        assert_eq!(suggestion.as_deref(), near);
    }
    let errors = ["Twin.glb", "takes/*.glb", "*/b.bvh", "https://example.invalid/a.glb", ""];
    insta::assert_snapshot!(errors.map(|written| find(written).unwrap_err().to_string()).join("\n"), @r#"
    game/Twin.glb could mean any of TWIN.glb, twin.glb: write its letter case exactly
    no file matches game/takes/*.glb
    "*/b.bvh" has a `*` in a folder's name: only the file's name may have one
    "https://example.invalid/a.glb" is a URL: download the file, and give its path
    "" does not name a file
    "#);
}

#[test]
fn a_loader_that_cannot_list_takes_paths_as_written() {
    struct Archive;
    impl Loader for Archive {
        fn read(&self, _: &Path, _: u64) -> io::Result<Vec<u8>> {
            Ok(Vec::new())
        }
    }
    let find = |written| resolve(&Archive, Path::new("game/hero.pose"), written);
    assert_eq!(find("../a.glb").unwrap().paths, [Path::new("a.glb")]);
    assert!(matches!(find("*.glb"), Err(ResolveError::Unlisted { .. })));
}

#[test]
fn the_disk_loader_refuses_a_large_file_and_a_folder() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a");
    std::fs::write(&path, "12345").unwrap();
    let loader = DiskLoader::new();
    assert_eq!(loader.read(&path, 5).unwrap(), b"12345");
    assert_eq!(loader.read(&path, 4).unwrap_err().kind(), ErrorKind::FileTooLarge);
    assert_eq!(loader.read(folder.path(), 5).unwrap_err().kind(), ErrorKind::IsADirectory);
    assert_eq!(loader.list(folder.path()).unwrap(), ["a"]);
}

#[cfg(unix)]
#[test]
fn the_disk_loader_does_not_wait_on_a_fifo() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("pipe.glb");
    assert!(std::process::Command::new("mkfifo").arg(&path).status().unwrap().success());
    assert_eq!(
        DiskLoader::new().read(&path, 5).unwrap_err().to_string(),
        "it is not a regular file"
    );
}

#[cfg(unix)]
#[test]
fn a_confined_loader_follows_no_path_or_link_out() {
    let top = tempfile::tempdir().unwrap();
    let inside = top.path().join("mods");
    std::fs::create_dir(&inside).unwrap();
    for file in ["mods/a", "mods-other"] {
        std::fs::write(top.path().join(file), "text").unwrap();
    }
    for (link, target) in [("alias", "a"), ("leak", "../mods-other"), ("up", "..")] {
        std::os::unix::fs::symlink(target, inside.join(link)).unwrap();
    }
    let loader = DiskLoader::confined(&inside).unwrap();
    let read = |name| loader.read(&inside.join(name), 9).map_err(|error| error.kind());
    assert_eq!(read("alias").unwrap(), b"text");
    assert_eq!(read("missing"), Err(ErrorKind::NotFound));
    for name in ["../mods-other", "../missing", "leak", "up/mods-other", "up/missing"] {
        assert_eq!(read(name), Err(ErrorKind::PermissionDenied), "{name}");
    }
    assert!(loader.list(&inside.join("up")).is_err());
    let found = resolve(&loader, &inside.join("hero.pose"), "A").unwrap();
    assert_eq!(found.paths, [inside.join("a")]);
}
