//! Scripts on real characters.

use std::path::Path;

use glam::Vec3;
use posec::Engine;
use posec_assets::{DEFAULT_SIZE_LIMIT, DiskLoader, Loader, import};
use posec_tests::{Play, SCRIPT, data};

use crate::stick::{assert_near, position};

/// A script, as if it lay in a folder of the real files.
pub fn play(script: &str, folder: &str) -> Play {
    struct Beside(String);
    impl Loader for Beside {
        fn read(&self, path: &Path, limit: u64) -> std::io::Result<Vec<u8>> {
            if path.ends_with(SCRIPT) {
                Ok(self.0.clone().into())
            } else {
                DiskLoader::new().read(path, limit)
            }
        }
    }
    Play::of(|interpret| {
        Engine::new()
            .interpret(interpret)
            .loader(Beside(script.into()))
            .load(data(folder).join(SCRIPT))
            .unwrap()
    })
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn the_fox_plays_its_clips_as_their_keys_have_them() {
    let fox = import(&DiskLoader::new(), &data("characters/Fox.glb"), DEFAULT_SIZE_LIMIT).unwrap();
    for (speed, clip) in [(0.0f32, "Survey"), (1.2, "Walk"), (3.5, "Run")] {
        let mut play = play(include_str!("../characters/fox.pose"), "characters");
        let clip = fox.clip(clip).unwrap();
        for frame in 1..=240 {
            play.set("speed", speed).step(1.0 / 61.0);
            let keyed = fox
                .skeleton
                .model_matrices(&clip.sample(&fox.skeleton, (frame as f32 / 61.0) % clip.duration));
            for (found, keyed) in play.pose().matrices().iter().zip(keyed) {
                // The fox is 150 units long.
                assert_near(Vec3::from_slice(&found[3]), Vec3::from_slice(&keyed[3]), 0.3);
            }
        }
    }
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn a_chooser_a_blend_a_layer_and_a_rig_on_the_quaternius_character() {
    let script = include_str!("../characters/ranger.pose");
    let [mut plain, mut ducked, mut aiming] =
        [(); 3].map(|()| play(script, "characters/quaternius_ual"));
    for _ in 0..60 {
        plain.step(1.0 / 60.0);
        ducked.set("duck", 0.25f32).step(1.0 / 60.0);
        aiming.set("armed", true).set("threat", 3.0f32).step(1.0 / 60.0);
        assert_near(
            position(&ducked, "DEF-head"),
            position(&plain, "DEF-head") - Vec3::Y * 0.25,
            1e-4,
        );
        for foot in ["DEF-toe.L", "DEF-toe.R"] {
            assert_near(position(&ducked, foot), position(&plain, foot), 1e-4);
            assert_near(position(&aiming, foot), position(&plain, foot), 1e-5);
        }
        let reach = position(&aiming, "DEF-hand.R") - position(&aiming, "DEF-spine.003");
        assert!(reach.z > 0.25 && reach.y > -0.1, "the gun hand is at {reach}");
    }
}
