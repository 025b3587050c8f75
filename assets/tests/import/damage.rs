//! Damages each sample. It must be refused by name, or give an asset that is safe to use.

use fastrand::Rng;
use posec_assets::Settings;

use crate::support::{exercise, load, load_with};
use crate::{bvh, fbx, live_link, rhubarb, sprites};

const SAMPLES: [(&str, &str); 7] = [
    ("wave.bvh", bvh::WAVE),
    ("arm.fbx", fbx::ARM),
    ("take.csv", live_link::TAKE),
    ("hello.tsv", rhubarb::TSV),
    ("hello.json", rhubarb::JSON),
    ("hello.xml", rhubarb::XML),
    ("pilot.json", sprites::PILOT),
];

const ODD: &str = "0 -1 1 2 3 10 11 0.5 1e-45 1e-7 3e38 -3e38 1e400 nan 65536 4294967295 \
                   18446744073709551615 é \" { } , :";

/// Changes a byte or a number, or drops or repeats a stretch.
pub fn mutate(bytes: &mut Vec<u8>, rng: &mut Rng) {
    let at = rng.usize(..bytes.len());
    let end = (at + rng.usize(1..40)).min(bytes.len());
    match rng.u8(..6) {
        0 => bytes[at] = rng.u8(..),
        1 => drop(bytes.drain(at.max(1)..end)),
        2 => drop(bytes.splice(at..at, bytes[at..end].to_vec())),
        _ => {
            let start = at + bytes[at..].iter().take_while(|byte| !byte.is_ascii_digit()).count();
            let digits = bytes[start..].iter().take_while(|it| matches!(it, b'0'..=b'9' | b'.'));
            let odd = rng.choice(Vec::from_iter(ODD.split(' '))).unwrap();
            bytes.splice(start..start + digits.count(), odd.bytes());
        }
    }
}

/// How many of the mutants were accepted.
fn survivors(name: &str, original: &[u8], settings: Settings, rounds: usize) -> usize {
    let mut rng = Rng::with_seed(11);
    let survives = |_: &usize| {
        let mut bytes = original.to_vec();
        (0..rng.u8(1..3)).for_each(|_| mutate(&mut bytes, &mut rng));
        load_with(name, bytes, settings).map(|asset| exercise(&asset)).is_ok()
    };
    (0..rounds).filter(survives).count()
}

#[test]
fn no_damage_causes_a_panic() {
    const ROUNDS: usize = 1000;
    for (name, text) in SAMPLES {
        let accepted = survivors(name, text.as_bytes(), Settings::default(), ROUNDS);
        assert!((ROUNDS / 25..ROUNDS * 9 / 10).contains(&accepted), "{name}: {accepted}");
    }
    // A picture has checksums.
    assert!(survivors("a.png", &sprites::picture(8, 4), sprites::grid(2, 2), ROUNDS) < ROUNDS / 2);
}

/// A table that is cut at a row's end is a shorter table, so those formats cannot tell.
#[test]
fn a_cut_file_never_passes_for_a_whole_one() {
    for (name, text) in SAMPLES.into_iter().filter(|(name, _)| !name.ends_with("sv")) {
        for length in 0..text.trim_end().len() {
            let warned = load(name, &text[..length]).map(|asset| !asset.warnings.is_empty());
            assert_ne!(warned, Ok(false), "{name} at {length}");
        }
    }
}

#[test]
fn a_git_lfs_pointer_is_named_in_any_format() {
    for name in SAMPLES.map(|(name, _)| name).into_iter().chain(["a.png"]) {
        let error = load(name, "version https://git-lfs.github.com/spec/v1\nsize 1\n").unwrap_err();
        assert!(error.contains("Git LFS pointer"), "{error}");
    }
}

#[test]
fn a_file_that_has_only_the_name_of_a_format_is_not_quoted() {
    for extension in ["bvh", "tsv", "csv", "fbx", "gltf", "json", "xml", "png"] {
        let error =
            crate::support::load(&format!("notes.{extension}"), "private = private\n").unwrap_err();
        assert!(!error.contains("private"), "{error}");
    }
}
