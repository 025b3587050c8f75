//! One frame's view of the stage.

use glam::{Mat3, Vec2, Vec3, vec2, vec3};
use posec_assets::Surface;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum View {
    /// From the character's right, so that it faces to the right
    Side,
    /// From +Z
    Front,
    /// From ahead, to its right and a little above
    Angle,
    /// Close on the head, and moving with it
    Face,
}

impl View {
    /// How far round the camera stands, and how far it looks down, in degrees.
    pub(super) fn angles(self) -> [f32; 2] {
        match self {
            Self::Side => [-90.0, 6.0],
            Self::Front => [0.0, 6.0],
            Self::Angle => [-38.0, 16.0],
            Self::Face => [0.0, 0.0],
        }
    }
}

/// One frame's view. In its *scene* space the subject lies within the unit sphere, whatever its
/// real size.
#[derive(Clone, Copy)]
pub struct Camera {
    pub width: usize,
    pub height: usize,
    /// From the camera's axes (right, up, back) to the scene's.
    pub axes: Mat3,
    /// The scene's origin, on the stage.
    pub target: Vec3,
    /// The scene's unit, on the stage.
    pub radius: f32,
    /// From the eye to the target, in the scene.
    pub distance: f32,
    /// The ground's height, on the stage.
    pub floor: f32,
    /// Between the lines of the ground's grid, on the stage.
    pub spacing: f32,
    /// Where that grid's origin is along X and Z, and how far it has turned about +Y, in radians.
    pub grid: (Vec2, f32),
    /// In pixels.
    pub focal_length: f32,
    /// The pixel that the target falls on.
    pub centre: Vec2,
}

impl Camera {
    /// Puts the floor and its grid under some test ground.
    pub fn stand_on(&mut self, surface: &Surface) {
        let origin = surface.origin.as_vec3();
        self.floor += origin.y + surface.terrain.base();
        self.grid = (vec2(origin.x, origin.z), surface.yaw as f32);
    }

    pub fn scene(&self, stage: Vec3) -> Vec3 {
        (stage - self.target) / self.radius
    }

    /// In the scene.
    pub fn eye(&self) -> Vec3 {
        self.axes.z_axis * self.distance
    }

    /// A point of the scene as a pixel, from the top left, and its nearness: the reciprocal of its
    /// depth. It is NaN for a point behind the eye.
    pub fn project(&self, scene: Vec3) -> Vec3 {
        let seen = self.axes.transpose() * scene;
        let nearness =
            if seen.z < 0.99 * self.distance { 1.0 / (self.distance - seen.z) } else { f32::NAN };
        (self.centre + vec2(seen.x, -seen.y) * self.focal_length * nearness).extend(nearness)
    }

    /// The step from the eye through a pixel that goes one unit deeper.
    pub fn ray(&self, pixel: Vec2) -> Vec3 {
        let slope = (pixel - self.centre) / self.focal_length;
        self.axes * vec3(slope.x, -slope.y, -1.0)
    }
}
