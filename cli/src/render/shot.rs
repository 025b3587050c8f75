//! Where the user has asked the camera to be.

use glam::{Mat3, Quat, Vec3};

use super::View;

/// In metres. Much further off, the numbers that draw a picture lose their precision.
const FARTHEST: f32 = 1e6;

/// Whatever it leaves out is found from the view and the character.
#[derive(clap::Args, Clone, Copy, Default, PartialEq)]
pub struct Shot {
    /// How far round the camera stands, in degrees: 0 is ahead, and 90 is to the character's left [default: the view's]
    #[arg(long, value_name = "DEGREES", allow_hyphen_values = true, value_parser = |text: &str| within(text, 360.0))]
    pub yaw: Option<f32>,
    /// How far the camera looks down, from -90 to 90 degrees [default: the view's]
    #[arg(long, value_name = "DEGREES", allow_hyphen_values = true, value_parser = |text: &str| within(text, 90.0))]
    pub pitch: Option<f32>,
    /// How far the camera is from its target, in metres [default: it zooms to fit]
    #[arg(long, value_name = "METRES", value_parser = distance)]
    pub distance: Option<f32>,
    /// Where the camera is: from the character's root, or with --fixed, in the world
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    #[arg(conflicts_with_all = ["yaw", "pitch", "distance"])]
    pub camera: Option<Vec3>,
    /// What the camera looks at, likewise [default: the middle of the character]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    pub target: Option<Vec3>,
    /// Keep the camera still, where it would follow the character
    #[arg(long)]
    pub fixed: bool,
}

impl Shot {
    /// From the camera's axes (right, up, back) to the stage's, unless its position is given.
    pub(super) fn axes(&self, view: View) -> Mat3 {
        let [yaw, pitch] = view.angles();
        axes(self.yaw.unwrap_or(yaw).to_radians(), self.pitch.unwrap_or(pitch).to_radians())
    }
}

/// The same for an upright camera that stands some way from its target.
pub(super) fn axes_from(way: Vec3) -> Mat3 {
    axes(way.x.atan2(way.z), way.y.atan2(way.x.hypot(way.z)))
}

fn axes(yaw: f32, pitch: f32) -> Mat3 {
    Mat3::from_quat(Quat::from_rotation_y(yaw) * Quat::from_rotation_x(-pitch))
}

fn within(text: &str, most: f32) -> Result<f32, String> {
    let number = text.trim().parse().ok().filter(|number: &f32| number.abs() <= most);
    number.ok_or_else(|| format!("it must be a number from -{most} to {most}"))
}

fn distance(text: &str) -> Result<f32, String> {
    let distance = within(text, FARTHEST).ok().filter(|&distance| distance > 0.0);
    distance.ok_or_else(|| format!("it must be a number over 0, and up to {FARTHEST}"))
}

fn point(text: &str) -> Result<Vec3, String> {
    let lanes: Result<Vec<f32>, _> = text.split(',').map(|lane| within(lane, FARTHEST)).collect();
    let lanes = lanes.ok().and_then(|lanes| <[f32; 3]>::try_from(lanes).ok());
    lanes.map(Vec3::from).ok_or_else(|| "write three numbers of metres, as in 3,1.5,-2".into())
}
