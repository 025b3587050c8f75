//! Edits that cannot be made, and clips with next to nothing in them.

use posec_assets::mannequin::mannequin;
use posec_assets::{Clip, Edit, Root, Stride, prepare};
use posec_kernels::Transform;

use crate::rig::{ahead, carried, edit, find, under};

#[test]
fn an_error_names_the_clip_and_the_cause() {
    let asset = mannequin();
    let walk = carried(&asset, "Walk", 1, "root", ahead);
    let mut lopsided = asset.clone();
    lopsided.skeleton.joints[find(&asset, "hand_r").index()].parent =
        Some(find(&asset, "upperarm_r"));
    let huge = under(Transform { scale: [3e38; 3], ..Transform::IDENTITY });
    let far = carried(&under(Transform::IDENTITY), "Walk", 2, "root", ahead);
    let remove = edit(Root::Remove, false);
    insta::assert_snapshot!([
        prepare(&asset, &walk, &Edit { cut: Some((0.5, 2.0)), ..remove }),
        prepare(&asset, &walk, &Edit { distance: Some(-1.0), ..remove }),
        prepare(&asset, &walk, &Edit { distance: Some(f32::NAN), ..remove }),
        prepare(&asset, &Clip { duration: 80_000.0, ..walk.clone() }, &remove),
        prepare(&lopsided, &walk, &Edit { mirror: true, ..remove }),
        prepare(&huge, &far, &remove),
    ].map(|result| result.unwrap_err().to_string()).join("\n"), @r#"
    the cut from 0.5 s to 2 s is not within clip "Walk", which lasts 1.0666667 s
    clip "Walk" cannot travel -1 m: a distance is finite and not negative
    clip "Walk" cannot travel NaN m: a distance is finite and not negative
    clip "Walk" needs more than 508400 frames, the limit for 66 joints: cut it
    clip "Walk" cannot be mirrored: joints "hand_l" and "hand_r" are a pair, but their parents are not
    clip "Walk" cannot be measured: joint "root" is scaled to zero or too far
    "#);
}

#[test]
fn an_instant_goes_nowhere() {
    let asset = mannequin();
    let feet = [find(&asset, "foot_l")];
    let empty =
        Clip { name: "empty".into(), duration: 0.0, tracks: Vec::new(), curves: Vec::new() };
    let [by_root, by_hips] =
        ["root", "pelvis"].map(|joint| carried(&asset, "Walk", 1, joint, ahead));
    for (clip, at) in [(&empty, 0.0), (&by_root, 0.5), (&by_hips, 0.5), (&asset.clips[1], 0.5)] {
        let cut = Some((at, at));
        let edit = Edit {
            cut,
            mirror: true,
            distance: Some(1.0),
            feet: &feet,
            ..edit(Root::Remove, true)
        };
        let prepared = prepare(&asset, clip, &edit).unwrap();
        let travel = prepared.travel.unwrap();
        assert_eq!(travel.between(0.0, 5.0, true), Stride::default());
        assert_eq!([travel.distance(), travel.time_at_distance(1.0)], [0.0; 2]);
        assert_eq!(prepared.plants, [[0.0; 0]]);
    }
}
