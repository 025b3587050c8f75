//! The fuzzer's targets accept what it starts from, and survive all that it has found.

use std::fs;

use posec_tests::fuzz::TARGETS;

#[test]
fn seeds_are_accepted_and_findings_stay_mended() {
    for target in &TARGETS {
        let run = |path: &std::path::PathBuf| {
            println!("{}", path.display());
            posec_lang::deeper(|| (target.run)(&fs::read(path).unwrap()))
        };
        let mut sound = target
            .seeds()
            .into_iter()
            .filter(|path| !path.to_string_lossy().contains("mistakes"))
            .peekable();
        assert!(sound.peek().is_some() && sound.all(|path| run(&path)), "{}", target.name);
        target.findings().iter().for_each(|path| _ = run(path));
    }
}
