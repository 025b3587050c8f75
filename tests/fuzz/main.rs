//! libFuzzer's way into the target that `POSEC_FUZZ` names. `tests/fuzz/run` builds and runs it.
#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use posec_tests::fuzz::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = std::env::var("POSEC_FUZZ").unwrap_or_default();
    TARGETS.iter().find(|target| target.name == name).unwrap_or_else(|| {
        eprintln!("error: the targets are {}", TARGETS.map(|target| target.name).join(", "));
        std::process::exit(2)
    })
});

fuzz_target!(init: seed(), |bytes: &[u8]| {
    posec_lang::deeper(|| (TARGET.run)(bytes));
});

fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
    let mut rng = fastrand::Rng::with_seed(seed.into());
    let script = (TARGET.takes_scripts && rng.u8(..8) > 0)
        .then(|| String::from_utf8(bytes[..size].into()).ok())
        .flatten();
    match script
        .and_then(|mut text| posec_tests::mutate::mutate(&mut rng, &mut text).map(|()| text))
    {
        Some(text) if text.len() <= most => {
            bytes[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        _ => fuzzer_mutate(bytes, size, most),
    }
});

fn seed() {
    let Some(corpus) = std::env::var_os("POSEC_CORPUS") else { return };
    for (index, path) in TARGET.seeds().iter().chain(&TARGET.findings()).enumerate() {
        std::fs::copy(path, std::path::Path::new(&corpus).join(format!("seed-{index}")))
            .expect("the corpus can be written");
    }
}
