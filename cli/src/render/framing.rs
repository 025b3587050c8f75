//! Finds a camera that keeps the character in view, at one scale, through all of its frames, as far as the user has not
//! placed it.

use std::ops::RangeInclusive;

use glam::{Vec2, Vec3, vec2, vec3};

use super::camera::Camera;
use super::shot::axes_from;
use super::{Frame, Shot, View};

/// What the camera makes of the ground.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Footing {
    /// It stays in the picture.
    Level,
    /// The subject is followed up and down it.
    Climbing,
    /// It is not shown.
    Aloft,
}

/// From the eye to the subject, in the subject's radii: a long lens, which distorts little.
const DISTANCE: f32 = 6.0;
/// The camera follows a character that goes further than this many times its own size, along X, Y
/// or Z.
const ROAM: Vec3 = vec3(0.75, 2.5, 0.75);
/// A following camera averages the character's path over this many seconds before and after.
const STEADYING: f64 = 0.4;
/// The shares of a picture's height left clear at each side, at the top, and at the bottom for a
/// label.
const MARGINS: [f32; 3] = [0.04, 0.05, 0.11];
/// How much a camera at a given distance sees from the bottom of its picture to the top, in degrees.
const FIELD_OF_VIEW: f32 = 35.0;

/// A camera for each frame. All have one lens.
pub struct Framing {
    lens: Camera,
    targets: Vec<Vec3>,
    /// Empty unless the camera's position was given.
    eyes: Vec<Vec3>,
}

impl Framing {
    /// `points` gives the vertices of each of `frames`. Pictures are `height` pixels
    /// high, and as wide as the subject needs within `aspects`.
    pub fn new(
        frames: &[Frame],
        points: impl Fn(usize) -> Vec<Vec3>,
        (view, shot): (View, Shot),
        height: usize,
        aspects: RangeInclusive<f32>,
        footing: Footing,
    ) -> Self {
        let times: Vec<f64> = frames.iter().map(|frame| frame.time).collect();
        let boxes = bounds_of_frames(times.len(), &points);
        let size = boxes.iter().map(|bounds| bounds.size().max_element()).fold(0.0, f32::max);
        let size = if size > 1e-12 { size } else { 1.0 };
        let (mut path, rises) = follow(&times, &boxes, size, footing != Footing::Level);
        if shot.fixed {
            path.fill(Vec3::ZERO);
        }

        let floor = match footing {
            Footing::Level => floor(&boxes, size),
            Footing::Climbing => 0.0,
            Footing::Aloft => f32::NEG_INFINITY,
        };
        let corners =
            boxes.iter().zip(&path).flat_map(|(bounds, &at)| [bounds.min - at, bounds.max - at]);
        let mut held = Bounds::of(corners).unwrap_or(Bounds::UNIT);
        if !rises {
            held.min.y = held.min.y.min(floor);
        }
        // A face is drawn held still, so its camera has no root to follow.
        let follows = !shot.fixed && footing != Footing::Aloft;
        let placed = |point: Vec3| {
            frames.iter().map(|frame| if follows { frame.root + point } else { point }).collect()
        };
        let centres = || path.iter().map(|&at| at + held.centre()).collect();
        let targets: Vec<Vec3> = shot.target.map_or_else(centres, placed);
        let eyes = shot.camera.map_or_else(Vec::new, placed);
        let mut lens = Camera {
            width: height,
            height,
            axes: shot.axes(view),
            distance: DISTANCE,
            target: Vec3::ZERO,
            radius: held.size().length().max(size) / 2.0,
            floor,
            spacing: round_step(size / 4.0),
            grid: (Vec2::ZERO, 0.0),
            focal_length: 1.0,
            centre: Vec2::ZERO,
        };

        if shot.camera.or(shot.target).is_some() || shot.distance.is_some() {
            lens.width = (aspects.end() * height as f32).round() as usize;
            lens.focal_length = height as f32 / 2.0 / (FIELD_OF_VIEW.to_radians() / 2.0).tan();
            lens.centre = vec2(lens.width as f32, height as f32) / 2.0;
            let fitting = lens.focal_length / (height as f32 / 2.0);
            lens.distance = shot.distance.map_or(fitting, |distance| distance / lens.radius);
            return Self { lens, targets, eyes };
        }

        // Measure the subject through a unit lens, with the ground beneath it, then zoom until it
        // fits.
        let seen = targets.iter().enumerate().flat_map(|(index, &target)| {
            let camera = Camera { target, ..lens };
            let beneath = boxes[index].centre().with_y(held.min.y + path[index].y);
            points(index)
                .into_iter()
                .chain([beneath])
                .map(move |point| camera.project(camera.scene(point)))
        });
        let seen = Bounds::of(seen).unwrap_or(Bounds::UNIT);
        let extent = seen.size().truncate().max(Vec2::splat(0.1 / DISTANCE));
        let [side, top, bottom] = MARGINS.map(|share| share * height as f32);
        let tall = height as f32 - top - bottom;
        let widths = [aspects.start(), aspects.end()].map(|aspect| aspect * height as f32);
        let width = (tall * extent.x / extent.y + 2.0 * side).clamp(widths[0], widths[1]).round();
        lens.width = width as usize;
        lens.focal_length = (vec2(width - 2.0 * side, tall) / extent).min_element();
        lens.centre =
            vec2(width / 2.0, top + tall / 2.0) - seen.centre().truncate() * lens.focal_length;
        Self { lens, targets, eyes }
    }

    pub fn camera(&self, frame: usize) -> Camera {
        let camera = Camera { target: self.targets[frame], ..self.lens };
        let Some(way) = self.eyes.get(frame).map(|&eye| camera.scene(eye)) else { return camera };
        Camera { axes: axes_from(way), distance: way.length(), ..camera }
    }

    /// The width and height of every picture.
    pub fn size(&self) -> (usize, usize) {
        (self.lens.width, self.lens.height)
    }
}

#[derive(Clone, Copy)]
pub struct Bounds {
    min: Vec3,
    max: Vec3,
}

impl Bounds {
    const UNIT: Self = Self { min: vec3(-0.5, 0.0, -0.5), max: vec3(0.5, 1.0, 0.5) };

    /// Around those of the points that are finite, if any are.
    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        (points.into_iter().filter(|point| point.is_finite()))
            .map(|point| Self { min: point, max: point })
            .reduce(|a, b| Self { min: a.min.min(b.min), max: a.max.max(b.max) })
    }

    /// Every corner, when it is made `times` as large about its centre.
    pub fn corners(&self, times: f32) -> impl Iterator<Item = Vec3> + use<> {
        let (centre, half) = (self.centre(), self.size() * times / 2.0);
        let sign = |corner: u8| {
            Vec3::from([1, 2, 4].map(|bit| [-1.0, 1.0][usize::from(corner & bit > 0)]))
        };
        (0..8).map(move |corner| centre + half * sign(corner))
    }

    pub fn size(&self) -> Vec3 {
        self.max - self.min
    }

    pub fn centre(&self) -> Vec3 {
        self.min.midpoint(self.max)
    }
}

/// A frame with nothing to draw takes a neighbour's bounds, so that it does not disturb the camera.
fn bounds_of_frames(frames: usize, points: impl Fn(usize) -> Vec<Vec3>) -> Vec<Bounds> {
    let found: Vec<_> = (0..frames).map(|index| Bounds::of(points(index))).collect();
    let mut last = found.iter().flatten().next().copied().unwrap_or(Bounds::UNIT);
    let filled = found.into_iter().map(|bounds| {
        last = bounds.unwrap_or(last);
        last
    });
    filled.collect()
}

/// How far the camera has moved in each frame, and whether it leaves the ground behind.
fn follow(times: &[f64], boxes: &[Bounds], size: f32, climbs: bool) -> (Vec<Vec3>, bool) {
    let centres: Vec<Vec3> = boxes.iter().map(Bounds::centre).collect();
    let travel = Bounds::of(centres.iter().copied()).map_or(Vec3::ZERO, |bounds| bounds.size());
    let [along_x, rises, along_z] = travel.cmpgt(ROAM * size).into();
    let (roams, rises) = (along_x || along_z, rises || climbs);
    let moves = Vec3::from_array([roams, rises, roams].map(f32::from));

    let path = (0..times.len()).map(|index| {
        // The window is even on both sides, even at the ends, so that it does not lag a steady
        // walk.
        let near = |reach: &usize| times[index + reach] - times[index - reach] <= 2.0 * STEADYING;
        let reach = (0..=index.min(times.len() - 1 - index)).take_while(near).last().unwrap_or(0);
        let window = &centres[index - reach..=index + reach];
        let drift: Vec3 = window.iter().map(|&centre| centre - centres[index]).sum();
        // After a teleport the average is nowhere near the character.
        (centres[index] + (drift / window.len() as f32).clamp_length_max(size / 4.0)) * moves
    });
    (path.collect(), rises)
}

/// Zero, unless the character is plainly not standing on that: always sunk into it, or always far
/// above.
fn floor(boxes: &[Bounds], size: f32) -> f32 {
    let soles = Bounds::of(boxes.iter().map(|bounds| bounds.min)).unwrap_or(Bounds::UNIT);
    let (lowest, highest) = (soles.min.y, soles.max.y);
    if highest < -0.25 * size || lowest > 2.0 * size { lowest } else { 0.0 }
}

/// The nearest of 1, 2 and 5 times a power of ten.
fn round_step(length: f32) -> f32 {
    let power = 10_f32.powf(length.log10().floor());
    let steps = [(1.4, 1.0), (3.2, 2.0), (7.0, 5.0)];
    power
        * steps.into_iter().find(|(limit, _)| length < limit * power).map_or(10.0, |(_, step)| step)
}
