//! Trails, a later start, and a camera that is placed by hand.

use super::*;

const SCRIPT: &str = r#"asset dummy = "std:mannequin"
    clip walk = "Walk" { root_motion }
    graph walking on dummy {
        // A mark that stays in the world.
        draw_line(vec3(1, 0.98, 2) - root.position, vec3(1, 1.02, 2) - root.position, vec3(1, 0, 1))
        walk
    }"#;
const MARK: [u8; 3] = [255, 0, 255];

fn picture(args: &str) -> Picture {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("a.pose"), SCRIPT).unwrap();
    draw(folder.path(), "a.pose", &format!("--size 200 --cells 1 -o a.png {args}"));
    png(&folder.path().join("a.png"))
}

/// The least and the greatest X and Y of some pixels, from the middle of the picture.
fn extent(picture: &Picture, is_wanted: impl Fn([u8; 3]) -> bool) -> [[f64; 2]; 2] {
    let found = || (0..picture.pixels.len()).filter(|&at| is_wanted(picture.pixels[at]));
    let xs = found().map(|at| (at % picture.width) as f64 + 0.5 - picture.width as f64 / 2.0);
    let ys = found().map(|at| (at / picture.width) as f64 + 0.5 - picture.height as f64 / 2.0);
    [Vec::from_iter(xs), Vec::from_iter(ys)].map(|all| {
        [f64::min, f64::max].map(|pick| all.iter().copied().reduce(pick).expect("none is drawn"))
    })
}

/// The light dashes of the first trail.
fn is_red([red, green, _]: [u8; 3]) -> bool {
    red == 255 && (70..90).contains(&green)
}

/// In pixels, for a picture 200 high that takes in 35°.
fn seen(metres: f64, distance: f64) -> f64 {
    metres / distance * 100.0 / 17.5f64.to_radians().tan()
}

#[test]
fn a_camera_is_where_it_is_put() {
    // Each is 5 m from the mark along X, and looks at a point 1 m short of it along Z. In 1 s the root has gone 1.4 m.
    for args in [
        "--fixed --camera -4,1,1 --target 1,1,1",
        "--fixed --yaw -90 --pitch 0 --distance 5 --target 1,1,1",
        "--from 0.983 --camera -4,1,-0.4 --target 1,1,-0.4",
    ] {
        let [x, y] = extent(&picture(args), |pixel| pixel == MARK);
        assert!(
            (x[0] - seen(1.0, 5.0)).abs() < 1.5 && (y[0] + y[1]).abs() < 1.5,
            "{args}: {x:?} {y:?}"
        );
    }
}

#[test]
fn a_trail_is_as_long_as_the_way_that_its_joint_has_come() {
    let shot = "--from 2 --trails root --trail-time 0.5 --camera -5,0,0 --target 0,0,0";
    let [x, _] = extent(&picture(shot), is_red);
    assert!((x[0] + seen(0.7, 5.0)).abs() < 3.0 && x[1].abs() < 3.0, "{x:?}");
}

#[test]
fn a_later_start_shows_the_same_moment() {
    let shot = "--ground rough --camera -3,1,1 --target 0,1,0 --trails pelvis";
    let later = picture(&format!("{shot} --fps 30 --from 1"));
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("a.pose"), SCRIPT).unwrap();
    draw(
        folder.path(),
        "a.pose",
        &format!("--size 200 --cells 2 --fps 30 --frames 60 -o a.png {shot}"),
    );
    let [second, later] = [png(&folder.path().join("a.png")).cell(1, 2), later.cell(0, 1)];
    assert!(difference(&second, &later) < 2.0);
    let trail =
        |pixels: &[[u8; 3]]| Vec::from_iter((0..pixels.len()).filter(|&at| is_red(pixels[at])));
    assert!(trail(&later).len() > 20 && trail(&later) == trail(&second));
}

#[test]
fn wrong_shots_are_refused_and_odd_ones_are_drawn() {
    let folder = tempdir().unwrap();
    for (args, advice) in [
        ("--clip Walk --trails pelviss", "`pelvis`"),
        ("--clip Walk --camera 1,2", "three numbers"),
        ("--clip Walk --distance 0", "over 0"),
        ("--clip Walk --from 99999", "at most"),
        ("--clip Walk --pitch nan", "from -90 to 90"),
        ("--trails pelvis", "with --clip"),
    ] {
        let output = render(folder.path(), "std:mannequin", &format!("-o a.png {args}"));
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && errors.contains(advice), "{args}: {errors}");
    }
    for args in
        ["--camera 0,1,0 --target 0,1,0", "--pitch -90", "--distance 1e-30", "--distance 1e6"]
    {
        let odd = picture(&format!("--ground stairs --trails pelvis --from 0.2 {args}"));
        assert_eq!(odd.height, 200, "{args}");
    }
}
