//! Draws one frame: finds the nearest triangle at several samples in each pixel, then lights what
//! is seen.

use glam::{Vec2, Vec3, vec3};

use super::camera::Camera;
use super::geometry::{Geometry, Triangle};
use super::ground::Ground;
use super::image::{Image, pixel};
use super::raster::Grid;

/// The way to each light, along the camera's axes, and its colour.
const KEY: (Vec3, Vec3) = (vec3(-0.42, 0.62, 0.66), vec3(0.92, 0.88, 0.80));
const FILL: (Vec3, Vec3) = (vec3(0.85, 0.05, 0.52), vec3(0.13, 0.16, 0.22));
/// The light from all around, on a surface that faces down and on one that faces up.
const AMBIENT: [Vec3; 2] = [vec3(0.07, 0.075, 0.09), vec3(0.20, 0.22, 0.26)];
const GLOSS: f32 = 0.09;
/// A paler surface is dimmed to this, or its shading would be lost in white.
const PALEST: f32 = 0.76;

/// How much of the floor is seen over what has sunk through it.
const FLOOR_OPACITY: f32 = 0.7;

/// How much of a box is seen over a character that it hides.
const BOX_OPACITY: f32 = 0.7;

/// The nearest triangle at a sample.
#[derive(Clone, Copy)]
struct Sample {
    /// Zero where there is none.
    nearness: f32,
    triangle: u32,
}

pub fn paint(geometry: &Geometry, camera: &Camera) -> Image {
    let points: Vec<Vec3> = geometry.positions.iter().map(|&point| camera.scene(point)).collect();
    let pixels: Vec<Vec3> = points.iter().map(|&point| camera.project(point)).collect();

    // Samples along each side of a pixel. A large picture needs fewer, and cannot afford as many.
    let fine = if camera.height <= 720 { 3 } else { 2 };
    let mut samples =
        Grid::new(camera.width * fine, camera.height * fine, Sample { nearness: 0.0, triangle: 0 });
    let zoom = vec3(fine as f32, fine as f32, 1.0);
    // The samples as they were before any box was drawn.
    let mut hidden = Vec::new();
    for (triangle, Triangle { corners, .. }) in (0..).zip(&geometry.triangles) {
        if triangle as usize + geometry.translucent == geometry.triangles.len() {
            hidden.clone_from(&samples.cells);
        }
        samples.fill(corners.map(|corner| pixels[corner] * zoom), |sample, nearness| {
            if nearness > sample.nearness {
                *sample = Sample { nearness, triangle };
            }
        });
    }

    // The shadow is cast from above the key light, to keep it near the feet.
    let sun = camera.axes * KEY.0 + Vec3::Y * 2.0;
    let ground = Ground::new(camera, &points, &geometry.triangles, sun);
    let raised = geometry.shelf.map(|floor| Camera { floor, ..*camera });
    let figures = &geometry.triangles[..geometry.figures];
    let shelf = raised.as_ref().map(|camera| Ground::new(camera, &points, figures, sun));
    let lights = Lights::new(camera);
    // The light from a triangle through a sample, and how much of it shows.
    let shade = |x: usize, y: usize, sample: &Sample| {
        let ray = camera.ray((Vec2::new(x as f32, y as f32) + 0.5) / fine as f32);
        let point = camera.eye() + ray / sample.nearness;
        let triangle = &geometry.triangles[sample.triangle as usize];
        let normal = normal_at(point, ray, triangle.corners, &points, &geometry.normals);
        let sunk = point.y < ground.height - 0.005 && ray.y < 0.0;
        let is_on = |shelf: &&Ground| {
            sample.triangle as usize >= figures.len() && (point.y - shelf.height).abs() < 1e-3
        };
        let lit = shelf.as_ref().filter(is_on).map_or(1.0, |shelf| shelf.lit(x / fine, y / fine));
        (lights.shade(triangle.color, normal) * lit, if sunk { 1.0 - FLOOR_OPACITY } else { 1.0 })
    };
    let resolve = |x: usize, y: usize| {
        let behind = ground.light(x, y);
        let (mut total, mut change, mut last) = (Vec3::ZERO, Vec3::ZERO, None);
        for y in y * fine..(y + 1) * fine {
            let row = &samples.cells[y * samples.width + x * fine..][..fine];
            for (x, sample) in (x * fine..).zip(row).filter(|(_, sample)| sample.nearness > 0.0) {
                // A run of samples on one triangle is lit once.
                let under = hidden.get(y * samples.width + x).filter(|under| {
                    under.nearness > 0.0
                        && under.triangle != sample.triangle
                        && (under.triangle as usize) < geometry.figures
                });
                let seen = (sample.triangle, under.map(|under| under.triangle));
                if last.replace(seen) != Some(seen) {
                    let (light, opacity) = shade(x, y, sample);
                    let light =
                        under.map_or(light, |it| shade(x, y, it).0.lerp(light, BOX_OPACITY));
                    change = (light - behind) * opacity;
                }
                total += change;
            }
        }
        pixel(behind + total / (fine * fine) as f32)
    };
    let mut image = Image::new(camera.width, camera.height, [0; 3]);
    for (y, row) in image.cells.chunks_mut(camera.width).enumerate() {
        row.iter_mut().enumerate().for_each(|(x, out)| *out = resolve(x, y));
    }
    image
}

/// The smooth normal at a point of a triangle, on the side that `ray` meets.
fn normal_at(
    point: Vec3,
    ray: Vec3,
    [a, b, c]: [usize; 3],
    points: &[Vec3],
    normals: &[Vec3],
) -> Vec3 {
    let face = (points[b] - points[a]).cross(points[c] - points[a]).normalize_or_zero();
    let share = |from: usize, to: usize| {
        (points[from] - point).cross(points[to] - point).dot(face).max(0.0)
    };
    let smooth = (normals[a] * share(b, c) + normals[b] * share(c, a) + normals[c] * share(a, b))
        .normalize_or(face);
    if smooth.dot(face) * face.dot(ray) > 0.0 { -smooth } else { smooth }
}

/// Directions in the scene.
struct Lights {
    key: Vec3,
    fill: Vec3,
    /// The normal that mirrors the key light into the camera.
    glint: Vec3,
}

impl Lights {
    fn new(camera: &Camera) -> Self {
        let [key, fill, glint] =
            [KEY.0, FILL.0, KEY.0 + Vec3::Z].map(|way| camera.axes * way.normalize());
        Self { key, fill, glint }
    }

    fn shade(&self, color: Vec3, normal: Vec3) -> Vec3 {
        let color = color * (PALEST / color.max_element().max(PALEST));
        let ambient = AMBIENT[0].lerp(AMBIENT[1], 0.5 + 0.5 * normal.y);
        let diffuse =
            KEY.1 * normal.dot(self.key).max(0.0) + FILL.1 * normal.dot(self.fill).max(0.0);
        // Clamped here, so that one bright sample does not outweigh the rest of its pixel.
        (color * (ambient + diffuse) + GLOSS * normal.dot(self.glint).max(0.5).powi(32))
            .min(Vec3::ONE)
    }
}
