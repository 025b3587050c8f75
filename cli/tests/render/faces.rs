//! Curves on the mannequin's face.

use std::fs;

use tempfile::tempdir;

use crate::{difference, draw, png, render};

/// The dark pixels in some rows of a picture 200 high, in the left half of a cell and in its right.
fn dark(strip: &crate::Picture, cell: usize, cells: usize, rows: [usize; 2]) -> [usize; 2] {
    let (width, [top, bottom]) = (strip.width / cells, rows);
    [0, 1].map(|half| {
        let pixels = strip.part(cell * width + half * width / 2, top, width / 2, bottom - top);
        pixels.iter().filter(|pixel| pixel.iter().all(|&part| part < 100)).count()
    })
}

const EYES: [usize; 2] = [80, 104];
const MOUTH: [usize; 2] = [120, 152];

#[test]
fn a_face_take_plays_on_the_mannequin() {
    let folder = tempdir().unwrap();
    let take = "Timecode,BlendShapeCount,EyeBlinkLeft,JawOpen\n\
        00:00:00:00.000,2,0,0\n00:00:01:00.000,2,1,0\n00:00:02:00.000,2,0,1\n00:00:03:00.000,2,0,0\n";
    fs::write(folder.path().join("take.csv"), take).unwrap();
    draw(folder.path(), "take.csv", "--clip 0 --cells 3 --size 200 -o a.png");
    let strip = png(&folder.path().join("a.png"));
    let [calm, winks] = [0, 1].map(|cell| dark(&strip, cell, 3, EYES));
    // Its left eye is on the right of the picture.
    assert!(calm[1] > 100 && winks[0] == calm[0] && 3 * winks[1] < calm[1], "{calm:?} {winks:?}");
    let [shut, open] = [0, 2].map(|cell| dark(&strip, cell, 3, MOUTH)[0]);
    assert!(shut > 10 && open > 3 * shut, "{shut} {open}");
}

#[test]
fn the_view_of_a_face_stays_on_it_as_a_graph_runs_and_talks() {
    let folder = tempdir().unwrap();
    let script = r#"
        asset dummy = "std:mannequin"
        curve jawOpen = 0
        clip run = "Run" { root_motion }
        rig talk(amount: float) { curve(jawOpen) = amount }
        graph runner(open = 0.0) on dummy { play(run) |> talk(open) }
    "#;
    fs::write(folder.path().join("a.pose"), script).unwrap();
    let [shut, open] = [0, 1].map(|open| {
        let flags = format!("--set open={open} --view face --cells 2 --size 200 -o a.png");
        draw(folder.path(), "a.pose", &flags);
        png(&folder.path().join("a.png"))
    });
    let width = shut.width / 2;
    let [first, second] = [0, 1].map(|cell| shut.part(cell * width + 1, 0, width - 1, MOUTH[0]));
    assert!(difference(&first, &second) < 0.05);
    assert!(dark(&open, 1, 2, MOUTH)[0] > 3 * dark(&shut, 1, 2, MOUTH)[0]);
}

#[test]
fn a_character_without_a_face_is_refused_that_view() {
    let folder = tempdir().unwrap();
    let bones = r#"{"asset": {"version": "2.0"}, "nodes": [{"name": "head"}]}"#;
    fs::write(folder.path().join("a.gltf"), bones).unwrap();
    let output = render(folder.path(), "a.gltf", "--view face -o a.png");
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("a.gltf has no morphs"));
}
