//! `posec render`, run as a user runs it, with its pictures decoded again.

mod faces;
mod sheets;
mod shots;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::Path;
use std::process::{Command, Output};

use tempfile::tempdir;

fn render(folder: &Path, file: &str, args: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_posec"));
    command
        .current_dir(folder)
        .args(["render", file])
        .args(args.split_whitespace())
        .output()
        .unwrap()
}

fn draw(folder: &Path, file: &str, args: &str) {
    let output = render(folder, file, args);
    assert!(output.status.success(), "{args}: {}", String::from_utf8_lossy(&output.stderr));
}

#[derive(Clone, PartialEq)]
struct Picture {
    width: usize,
    height: usize,
    pixels: Vec<[u8; 3]>,
}

impl Picture {
    fn part(&self, left: usize, top: usize, width: usize, height: usize) -> Vec<[u8; 3]> {
        let rows = self.pixels.chunks(self.width).skip(top).take(height);
        rows.flat_map(|row| &row[left..left + width]).copied().collect()
    }

    fn cell(&self, column: usize, columns: usize) -> Vec<[u8; 3]> {
        let width = self.width / columns;
        // Without the divider at its left and the label at its foot.
        let rows = self.pixels.chunks(self.width).take(self.height * 85 / 100);
        rows.flat_map(|row| &row[column * width + 1..(column + 1) * width]).copied().collect()
    }
}

/// The ground and the sky are bluish, and lit surfaces are not.
fn character_share(pixels: &[[u8; 3]]) -> f64 {
    pixels.iter().filter(|[r, _, b]| b.saturating_sub(*r) < 12).count() as f64 / pixels.len() as f64
}

/// The mean difference of a channel, out of 255.
fn difference(a: &[[u8; 3]], b: &[[u8; 3]]) -> f64 {
    assert_eq!(a.len(), b.len());
    let pairs = a.as_flattened().iter().zip(b.as_flattened());
    pairs.map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / (3 * a.len()) as f64
}

fn png(path: &Path) -> Picture {
    let mut reader =
        png::Decoder::new(BufReader::new(File::open(path).unwrap())).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let info = reader.next_frame(&mut bytes).unwrap();
    assert_eq!(info.color_type, png::ColorType::Rgb);
    Picture {
        width: info.width as usize,
        height: info.height as usize,
        pixels: bytes.as_chunks().0.to_vec(),
    }
}

/// Each picture as a viewer shows it, with its delay in hundredths of a second.
fn gif(path: &Path) -> Vec<(Picture, u16)> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut decoder = options.read_info(File::open(path).unwrap()).unwrap();
    assert_eq!(decoder.repeat(), gif::Repeat::Infinite);
    let (width, height) = (decoder.width().into(), decoder.height().into());
    let mut screen = Picture { width, height, pixels: vec![[0; 3]; width * height] };
    let mut pictures = Vec::new();
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        assert!(frame.palette.is_none() && frame.dispose == gif::DisposalMethod::Keep);
        for (pixel, &[r, g, b, alpha]) in screen.pixels.iter_mut().zip(frame.buffer.as_chunks().0) {
            if alpha > 0 {
                *pixel = [r, g, b];
            }
        }
        pictures.push((screen.clone(), frame.delay));
    }
    pictures
}

#[test]
fn a_strip_shows_evenly_spaced_moments_of_a_looping_clip() {
    let folder = tempdir().unwrap();
    // Two whole cycles of 64 frames, so the cells repeat after two.
    draw(
        folder.path(),
        "std:mannequin",
        "--clip Walk --frames 128 --cells 4 --size 90 --view side -o a.png",
    );
    let strip = png(&folder.path().join("a.png"));
    let cells: Vec<_> = (0..4).map(|column| strip.cell(column, 4)).collect();
    assert_eq!((strip.height, strip.width % 4), (90, 0));
    assert!(cells.iter().all(|cell| (0.04..0.4).contains(&character_share(cell))));
    assert!(difference(&cells[0], &cells[2]) < 0.05 && difference(&cells[1], &cells[3]) < 0.05);
    assert!(difference(&cells[0], &cells[1]) > 0.5);
}

#[test]
fn a_long_strip_wraps_into_rows() {
    let folder = tempdir().unwrap();
    draw(folder.path(), "std:mannequin", "--clip 0 --cells 42 --size 32 -o a.PNG");
    let strip = png(&folder.path().join("a.PNG"));
    assert_eq!((strip.width, strip.height), (14 * 16, 3 * 32));
}

#[test]
fn a_gif_lasts_as_long_as_what_was_played() {
    let folder = tempdir().unwrap();
    for (args, pictures, hundredths) in [
        ("--clip Walk", 32, 107),
        ("--clip Run --fps 30", 22, 73),
        ("--clip Run --frames 7", 3, 12),
        ("--clip Flinch --fps 1000", 30, 60),
        ("--clip Idle --fps 1 --frames 3", 3, 300),
        ("", 1, 2),
    ] {
        draw(folder.path(), "std:mannequin", &format!("{args} --size 16 -o a.gif"));
        let delays: Vec<u16> =
            gif(&folder.path().join("a.gif")).iter().map(|(_, delay)| *delay).collect();
        assert_eq!((delays.len(), delays.iter().sum()), (pictures, hundredths), "{args}");
        assert!(delays.iter().all(|&delay| delay >= 2), "{args}");
    }
}

#[test]
fn a_gif_has_the_colours_of_the_strip() {
    let folder = tempdir().unwrap();
    draw(folder.path(), "std:mannequin", "--clip Aim --cells 1 --size 200 -o a.png");
    draw(folder.path(), "std:mannequin", "--clip Aim --frames 4 --size 200 -o a.gif");
    let colors: BTreeSet<_> =
        gif(&folder.path().join("a.gif"))[1].0.pixels.iter().copied().collect();
    let error =
        |exact| colors.iter().map(|&color| difference(&[color], &[exact])).fold(255.0, f64::min);
    let errors: Vec<f64> =
        png(&folder.path().join("a.png")).cell(0, 1).into_iter().map(error).collect();
    let (mean, worst) = (
        errors.iter().sum::<f64>() / errors.len() as f64,
        errors.iter().copied().fold(0.0, f64::max),
    );
    assert!(mean < 0.5 && worst < 20.0, "{mean} {worst}");
}

#[test]
fn a_gif_leaves_nothing_of_one_picture_in_the_next() {
    let folder = tempdir().unwrap();
    // The twelfth picture is a whole cycle after the first.
    draw(folder.path(), "std:mannequin", "--clip Run --size 60 --fps 15 --frames 12 -o a.gif");
    let pictures = gif(&folder.path().join("a.gif"));
    assert!(difference(&pictures[0].0.pixels, &pictures[11].0.pixels) < 0.05);
    assert!(difference(&pictures[0].0.pixels, &pictures[5].0.pixels) > 0.5);
}

#[test]
fn a_picture_replaces_the_old_one_and_has_ordinary_permissions() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.png");
    fs::write(&path, "old").unwrap();
    let ordinary = fs::metadata(&path).unwrap().permissions();
    draw(folder.path(), "std:mannequin", "--clip Run --size 16 -o a.png");
    assert_eq!(png(&path).height, 16);
    assert_eq!(fs::metadata(&path).unwrap().permissions(), ordinary);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_bad_call_says_why_and_writes_nothing() {
    let folder = tempdir().unwrap();
    fs::create_dir(folder.path().join("taken.png")).unwrap();
    for (args, status, cause) in [
        ("-o a.jpg", 2, "must end in .png"),
        ("-o a", 2, "must end in .png"),
        ("", 2, "--output"),
        ("-o a.png --clip Wlak", 2, "did you mean \"Walk\""),
        ("-o a.png --view top", 2, "side, front, angle"),
        ("-o a.png --size 15", 2, "16..=2048"),
        ("-o a.png --size 2049", 2, "16..=2048"),
        ("-o a.png --frames 0", 2, "1..=1000000"),
        ("-o a.png --frames 1000001", 2, "1..=1000000"),
        ("-o a.png --cells 257", 2, "1..=256"),
        ("-o a.png --fps 0", 2, "from 1 to 1000"),
        ("-o a.png --fps NaN", 2, "from 1 to 1000"),
        ("-o a.png --clip Idle --size 2048 --cells 17", 2, "the limit is 16 pictures"),
        ("-o a.png --size 1024", 2, "a sheet of all 20 clips has 200"),
        ("-o a.png --frames 10", 2, "give --frames with --clip"),
        ("-o a.gif --frames 7202", 2, "the limit is 3600"),
        ("-o a.gif --frames 514 --size 2048", 2, "the limit is 256 pictures"),
        ("-o missing/a.png --size 16", 1, "cannot write missing/a.png"),
        ("-o taken.png --size 16", 1, "cannot write taken.png"),
    ] {
        let output = render(folder.path(), "std:mannequin", args);
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(status), "{args}: {message}");
        assert!(message.contains(cause) && !message.contains(".posec"), "{args}: {message}");
    }
    assert_eq!(render(folder.path(), "missing.glb", "-o a.png").status.code(), Some(1));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn real_characters_fill_their_pictures() {
    let data = std::path::absolute(std::env::var("POSEC_TEST_DATA").unwrap()).unwrap();
    let folder = tempdir().unwrap();
    for name in ["Fox.glb", "CesiumMan.glb", "RobotExpressive.glb", "kaykit_knight.glb"] {
        let file = data.join("characters").join(name);
        draw(folder.path(), file.to_str().unwrap(), "--clip 0 --cells 3 --size 100 -o a.png");
        let strip = png(&folder.path().join("a.png"));
        let cells = [0, 1].map(|column| strip.cell(column, 3));
        assert!(cells.iter().all(|cell| (0.08..0.6).contains(&character_share(cell))), "{name}");
        assert!(difference(&cells[0], &cells[1]) > 0.1, "{name}");
    }
}
