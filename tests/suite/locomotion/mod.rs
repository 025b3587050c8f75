//! Footsteps, placed feet, turning, and `std:locomotion`.

mod contacts;
mod measures;
mod mistakes;
mod quality;
mod states;
mod turning;

use glam::{Quat, Vec3};
use posec::Transform;
use posec_tests::{CHAINS, Play};

const STEP: f32 = 1.0 / 60.0;

/// A script that can use the asset `dummy`, and its skeleton `body`.
fn on_mannequin(script: &str) -> String {
    format!(
        "fps 30\n{script}\nasset dummy = \"std:mannequin/stunts\"\nskeleton body from dummy {CHAINS}\n"
    )
}

fn mannequin(script: &str) -> Play {
    Play::new(&on_mannequin(script))
}

/// A script that uses `std:locomotion`, with a `body` that borrows all its clips.
fn with_library(script: &str) -> String {
    format!(
        "use \"std:locomotion\"\nasset woman = \"std:mannequin/woman\"\nretarget stand_in -> body\n{script}\n\
         skeleton body: Biped from woman {CHAINS}\n"
    )
}

/// In degrees to the left of +Z.
fn heading(way: Vec3) -> f32 {
    way.x.atan2(way.z).to_degrees()
}

fn root_heading(root: Transform) -> f32 {
    heading(Quat::from_array(root.rotation) * Vec3::Z)
}

fn towards(degrees: f32) -> Vec3 {
    Quat::from_rotation_y(degrees.to_radians()) * Vec3::Z
}

#[track_caller]
fn assert_close(found: f32, wanted: f32, tolerance: f32) {
    assert!((found - wanted).abs() <= tolerance, "{found} is not {wanted}");
}
