//! What lies behind the character: a gridded floor that fades into the distance, and the shadow on
//! it.

use glam::{Vec2, Vec3, Vec3Swizzles, vec3};

use super::camera::Camera;
use super::geometry::Triangle;
use super::raster::Grid;

// In linear RGB. The tones are middling, so that both white and black characters stand out.
pub const SKY: Vec3 = vec3(0.40, 0.46, 0.55);
const FLOOR: Vec3 = vec3(0.29, 0.34, 0.42);
const LINE: Vec3 = vec3(0.50, 0.56, 0.65);

/// How far from the character the floor is half faded, in the scene's units.
const HAZE: f32 = 3.5;

pub struct Ground<'a> {
    camera: &'a Camera,
    /// In the scene.
    pub height: f32,
    /// The turn from the X and Z of the stage to those of the grid.
    unturn: Vec2,
    /// For each pixel, from 0 in the light to 1 in full shadow.
    shadow: Grid<f32>,
}

impl<'a> Ground<'a> {
    /// `points` are the triangles' vertices in the scene, and `sun` is the way to the light.
    pub fn new(camera: &'a Camera, points: &[Vec3], triangles: &[Triangle], sun: Vec3) -> Self {
        let height = camera.scene(Vec3::Y * camera.floor).y;
        // Each vertex's shadow, as a pixel and the height that it falls from.
        let cast = |&point: &Vec3| {
            let fall = (point.y - height).max(0.0);
            camera.project((point - sun * fall / sun.y).with_y(height)).with_z(fall)
        };
        let cast: Vec<Vec3> = points.iter().map(cast).collect();
        let mut shadow = Grid::new(camera.width, camera.height, 0.0_f32);
        for triangle in triangles {
            // Darkest where the character touches the floor, which shows whether it does.
            shadow.fill(triangle.corners.map(|corner| cast[corner]), |dark, fall| {
                *dark = dark.max(0.45 + 0.55 / (1.0 + 8.0 * fall.max(0.0)));
            });
        }
        let softness = camera.height.div_ceil(200);
        let shadow =
            blur_and_transpose(&blur_and_transpose(&shadow, softness), softness.div_ceil(3));
        Self { camera, height, unturn: Vec2::from_angle(camera.grid.1), shadow }
    }

    /// The share of the light that its shadow leaves at a pixel.
    pub fn lit(&self, x: usize, y: usize) -> f32 {
        1.0 - 0.72 * self.shadow.at(x, y)
    }

    /// The light that reaches a pixel.
    pub fn light(&self, x: usize, y: usize) -> Vec3 {
        let Camera { target, radius, spacing, grid: (origin, _), axes, focal_length, .. } =
            *self.camera;
        let (eye, ray) = (self.camera.eye(), self.camera.ray(Vec2::new(x as f32, y as f32) + 0.5));
        let depth = (self.height - eye.y) / ray.y;
        if !(0.0..1e3).contains(&depth) {
            return SKY;
        }
        let hit = (eye + ray * depth).xz();

        // A line is about a pixel wide, and fades out where the lines crowd together.
        let on_grid = |way: Vec2| self.unturn.rotate(way);
        let squares =
            (on_grid(target.xz() - origin) / spacing).fract() + on_grid(hit) * radius / spacing;
        let slide =
            |axis: Vec3| on_grid((axis - ray * (axis.y / ray.y)).xz()).abs() * depth / focal_length;
        let per_pixel = (slide(axes.x_axis) + slide(axes.y_axis)) * radius / spacing;
        let pixels_off = (0.5 - (squares.fract().abs() - 0.5).abs()) / per_pixel;
        let cover = (1.0 - pixels_off).max(Vec2::ZERO) * (1.0 - 4.0 * per_pixel).max(Vec2::ZERO);
        let floor = FLOOR.lerp(LINE, cover.max_element()) * self.lit(x, y);
        let far = hit.length_squared() / (HAZE * HAZE);
        SKY.lerp(floor, 1.0 / (1.0 + far * far))
    }
}

/// Blurs along rows, and swaps rows for columns so that a second call blurs the other way.
fn blur_and_transpose(grid: &Grid<f32>, radius: usize) -> Grid<f32> {
    let mut blurred = Grid::new(grid.height, grid.width, 0.0);
    let total = ((radius + 1) * (radius + 1)) as f32;
    for (index, &value) in grid.cells.iter().enumerate().filter(|(_, value)| **value > 0.0) {
        let (x, y) = (index % grid.width, index / grid.width);
        for to in x.saturating_sub(radius)..(x + radius + 1).min(grid.width) {
            blurred.cells[to * grid.height + y] +=
                value * (radius + 1 - to.abs_diff(x)) as f32 / total;
        }
    }
    blurred
}
