//! Contact sheets and flipbooks.

use std::fs::{self, File};
use std::path::Path;

use tempfile::tempdir;

use crate::{character_share, difference, draw, gif, png, render};

/// Above each clip of a contact sheet, in pixels.
const TITLE: usize = 18;
const COLORS: [[u8; 3]; 4] = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 0]];

/// Two rows of two cells. Each is 4 pixels square, in its own colour but for a clear top row.
fn write_sprites(folder: &Path) {
    let pixel = |index: usize| {
        let (x, y) = (index % 8, index / 8);
        let [red, green, blue] = COLORS[y / 4 * 2 + x / 4];
        [red, green, blue, if y % 4 == 0 { 0 } else { 255 }]
    };
    let mut encoder = png::Encoder::new(File::create(folder.join("sprites.png")).unwrap(), 8, 8);
    encoder.set_color(png::ColorType::Rgba);
    let bytes: Vec<u8> = (0..64).flat_map(pixel).collect();
    encoder.write_header().unwrap().write_image_data(&bytes).unwrap();
}

/// The cell that some pixels show, and how many of them have its colour.
fn shown(pixels: &[[u8; 3]]) -> (usize, usize) {
    let count =
        |color| pixels.iter().filter(|&&pixel| difference(&[pixel], &[color]) < 3.0).count();
    COLORS.map(count).into_iter().enumerate().max_by_key(|found| found.1).unwrap()
}

#[test]
fn a_contact_sheet_has_every_clip_from_the_side_and_the_front() {
    let folder = tempdir().unwrap();
    draw(folder.path(), "std:mannequin", "--cells 2 --size 60 -o all.png");
    draw(folder.path(), "std:mannequin", "--cells 2 --size 60 --view front -o front.png");
    let [all, front] = ["all.png", "front.png"].map(|name| png(&folder.path().join(name)));
    let (width, block) = (48, 100);
    let columns = [&all, &front].map(|sheet| sheet.width.div_ceil(block));
    assert_eq!(all.height, 20_usize.div_ceil(columns[0]) * (TITLE + 120));
    let mut titles = Vec::new();
    for clip in 0..20 {
        let (left, top) = (clip % columns[0] * block, clip / columns[0] * (TITLE + 120));
        let views = [0, 60].map(|down| all.part(left + 1, top + TITLE + down + 1, width - 1, 59));
        assert!(views.iter().all(|view| (0.02..0.4).contains(&character_share(view))), "{clip}");
        assert!(difference(&views[0], &views[1]) > 1.0, "{clip}");
        titles.push(all.part(left, top, 2 * width, TITLE));

        let (left, top) = (clip % columns[1] * block, clip / columns[1] * (TITLE + 60));
        assert!(front.part(left + 1, top + TITLE + 1, width - 1, 59) == views[1], "{clip}");
    }
    titles.sort();
    titles.dedup();
    assert_eq!(titles.len(), 20);
}

#[test]
fn a_flipbook_shows_each_cell_in_turn_at_a_whole_zoom() {
    let folder = tempdir().unwrap();
    write_sprites(folder.path());
    draw(folder.path(), "sprites.png", "--grid 2,2 --clip all --cells 4 --size 50 -o a.png");
    let strip = png(&folder.path().join("a.png"));
    let cells =
        [0, 1, 2, 3].map(|cell| shown(&strip.part(cell * strip.width / 4, 0, strip.width / 4, 50)));
    assert_eq!(cells, [0, 1, 2, 3].map(|cell| (cell, 40 * 30)));

    draw(folder.path(), "sprites.png", "--grid 2,2 --clip row_1 --fps 12 --size 50 -o a.gif");
    let pictures = gif(&folder.path().join("a.gif"));
    assert_eq!(pictures.iter().map(|it| shown(&it.0.pixels).0).collect::<Vec<_>>(), [2, 3]);

    let output = render(folder.path(), "sprites.png", "--grid 2,2 -o ./sprites.png");
    assert_eq!(output.status.code(), Some(2));
    assert!(fs::metadata(folder.path().join("sprites.png")).unwrap().len() < 400);
}

#[test]
fn a_graph_on_a_flipbook_shows_the_cell_of_its_state() {
    let folder = tempdir().unwrap();
    write_sprites(folder.path());
    let script = r#"
        asset sprites = "sprites.png" { grid 2 by 2 }
        graph hero(low = false) on sprites { if low { play("row_1") } else { play("row_0") } }
    "#;
    fs::write(folder.path().join("a.pose"), script).unwrap();
    for (low, expected) in [(false, [0, 1]), (true, [2, 3])] {
        let flags = format!("--set low={low} --frames 10 --cells 2 --size 50 -o a.png");
        draw(folder.path(), "a.pose", &flags);
        let strip = png(&folder.path().join("a.png"));
        assert_eq!([0, 1].map(|cell| shown(&strip.cell(cell, 2)).0), expected);
    }
    let output = render(folder.path(), "a.pose", "-o sprites.png");
    assert!(String::from_utf8_lossy(&output.stderr).contains("would overwrite sprites.png"));
}
