//! How small the real characters and captures become. `--show-output` prints the figures.

use posec_tests::data;

use super::*;

/// Each file in some folders of the data, declared at its true size.
fn clips(folders: &[&str], options: &str) -> Vec<BakedClip> {
    let files = folders.iter().flat_map(|folder| std::fs::read_dir(data(folder)).unwrap());
    let mut script = String::new();
    for (index, path) in files.map(|entry| entry.unwrap().path()).enumerate() {
        let unit = match path.to_str().unwrap() {
            name if name.ends_with("/Fox.glb") || name.ends_with("/13_11.bvh") => 0.01,
            name if name.contains("/mocap/cmu/") => 0.0254 / 0.45,
            name if name.ends_with(".bvh") => 0.01,
            name if name.ends_with(".glb") || name.ends_with(".gltf") => 1.0,
            _ => continue,
        };
        script +=
            &format!("asset a{index} = \"{}\" {{ unit {unit}, {options} }}\n", path.display());
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(SCRIPT), script).unwrap();
    let clips =
        internal::bake(&Engine::new(), &folder.path().join(SCRIPT), Vec::new()).unwrap().1.clips;
    assert!(clips.iter().all(|clip| clip.error <= clip.bound));
    clips
}

fn sum(clips: &[BakedClip], part: fn(&BakedClip) -> usize) -> f64 {
    clips.iter().map(part).sum::<usize>() as f64
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn at_a_millimetre_the_profiles_save_what_they_promise() {
    let folders =
        ["characters", "characters/quaternius_ual", "mocap/cmu", "mocap/100style", "mocap/accad"];
    for (profile, least) in [("fast", 0.75), ("small", 0.94)] {
        let clips = clips(&folders, &format!("compress {profile}"));
        let (raw, bytes) = (sum(&clips, |it| it.raw_bytes), sum(&clips, |it| it.bytes));
        println!(
            "{profile}: {} clips, {bytes} bytes of {raw}, so {:.1}% saved",
            clips.len(),
            100.0 - 100.0 * bytes / raw
        );
        assert!(clips.len() > 200 && 1.0 - bytes / raw >= least);
    }
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn cmu_takes_need_under_89_bytes_a_frame() {
    let clips = clips(&["mocap/cmu"], "compress small within 0.1mm, sample_rate 24");
    let each = sum(&clips, |it| it.bytes) / sum(&clips, |it| it.frames);
    println!("CMU: {} takes, {each:.1} bytes a frame", clips.len());
    assert!(clips.len() > 20 && each <= 89.0);
}
