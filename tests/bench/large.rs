//! Large files, and the `posec` command run on them within a gigabyte.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use posec::Transform;

use crate::Result;

/// Limbs of ten joints on a root, which all sway.
pub fn bvh(joints: usize, frames: usize) -> String {
    let mut text = String::from(
        "HIERARCHY\nROOT hips {\nOFFSET 0 1 0\nCHANNELS 3 Zrotation Xrotation Yrotation\n",
    );
    for joint in 1..joints {
        _ = writeln!(
            text,
            "JOINT j{joint} {{\nOFFSET 0.02 0.05 0\nCHANNELS 3 Zrotation Xrotation Yrotation"
        );
        if joint % 10 == 0 || joint + 1 == joints {
            text += &"}\n".repeat((joint - 1) % 10 + 1);
        }
    }
    _ = write!(text, "}}\nMOTION\nFrames: {frames}\nFrame Time: 0.0333333\n");
    for frame in 0..frames {
        (0..3 * joints).for_each(|channel| {
            _ = write!(
                text,
                "{:.2} ",
                20.0 * (frame as f64 * (0.05 + 0.01 * (channel % 11) as f64) + channel as f64)
                    .sin()
            )
        });
        text.push('\n');
    }
    text
}

/// Each clip moves a stick of three joints by its own amount.
pub fn clips(count: usize) -> String {
    let at = |y| Transform { position: [0.0, y, 0.0], ..Transform::IDENTITY };
    let keys: Vec<_> = (0..count)
        .map(|clip| (format!("c{clip}"), [(0.0, at(1.0)), (1.0, at(1.0 + clip as f32 / 1e3))]))
        .collect();
    let tracks: Vec<_> = keys.iter().map(|clip| [(1, &clip.1[..])]).collect();
    let clips: Vec<_> =
        keys.iter().zip(&tracks).map(|(clip, tracks)| (&*clip.0, &tracks[..])).collect();
    posec_tests::gltf(
        &[("a", None, at(0.0)), ("b", Some(0), at(1.0)), ("c", Some(1), at(1.0))],
        &clips,
    )
}

pub struct Outcome {
    pub status: Option<i32>,
    pub output: String,
    pub seconds: f64,
}

/// It needs `cargo build --release` first, and a Unix shell.
pub fn posec(folder: &Path, arguments: &str) -> Result<Outcome> {
    let program = std::env::current_exe()?
        .with_file_name("../posec")
        .canonicalize()
        .map_err(|_| "run `cargo build --release` first")?;
    let (start, mut shell) = (Instant::now(), Command::new("sh"));
    let done = shell
        .current_dir(folder)
        .args(["-c", "ulimit -v 1048576 && exec \"$@\"", "sh"])
        .arg(program)
        .args(arguments.split(' '))
        .output()?;
    let output = String::from_utf8_lossy(&[done.stderr, done.stdout].concat()).into();
    Ok(Outcome { status: done.status.code(), output, seconds: start.elapsed().as_secs_f64() })
}
