//! A character with a body, as one view sees it: all of it on the ground, or only its face.

use std::ops::RangeInclusive;

use glam::{FloatExt, Vec3};
use posec_assets::{Asset, Terrain};

use super::camera::Camera;
use super::face::Face;
use super::framing::{Bounds, Footing, Framing};
use super::geometry::Geometry;
use super::image::Image;
use super::{Frame, Shot, View, boxes, capsules, lines, paint};

/// How much of a ragdoll's bodies is seen, against its character.
const CAPSULE_OPACITY: f32 = 0.6;

pub struct Subject<'a> {
    asset: &'a Asset,
    view: View,
    /// For the view of the face, if there is one. Without it that view shows the whole body.
    face: Option<Face>,
}

impl<'a> Subject<'a> {
    pub fn new(asset: &'a Asset, view: View) -> Self {
        Self { asset, view, face: (view == View::Face).then(|| Face::of(asset)).flatten() }
    }

    /// The characters alone.
    pub fn geometry(&self, frame: &Frame) -> Geometry {
        let Frame { joints, look, bare, .. } = frame;
        self.steadied(Geometry::with_bare(self.asset, joints, &look.morphs, bare), frame)
    }

    fn steadied(&self, mut geometry: Geometry, frame: &Frame) -> Geometry {
        if let Some(face) = &self.face {
            geometry.transform(face.steadying(&frame.joints));
        }
        geometry
    }

    pub fn framing(
        &self,
        frames: &[Frame],
        shot: Shot,
        height: usize,
        aspects: RangeInclusive<f32>,
    ) -> Framing {
        if let Some(face) = &self.face {
            return Framing::new(
                frames,
                |_| face.outline(),
                (self.view, shot),
                height,
                aspects,
                Footing::Aloft,
            );
        }
        let points = |index: usize| {
            let mut points = self.geometry(&frames[index]).positions;
            // A line that goes far off is not worth losing sight of the character for.
            let bounds = Bounds::of(points.iter().copied());
            let is_near = |end: &Vec3| {
                bounds.is_some_and(|it| end.distance(it.centre()) < it.size().max_element())
            };
            points.extend(frames[index].lines.iter().flat_map(|line| line.ends).filter(is_near));
            points.extend(frames[index].trail_lines().iter().flat_map(|line| line.ends));
            points
        };
        let climbs =
            frames.iter().any(|frame| frame.ground.is_some_and(|it| it.terrain != Terrain::Flat));
        let footing = if climbs { Footing::Climbing } else { Footing::Level };
        Framing::new(frames, points, (self.view, shot), height, aspects, footing)
    }

    pub fn draw(&self, frame: &Frame, camera: &Camera) -> Image {
        let (mut camera, mut drawn) = (*camera, frame.trail_lines());
        drawn.extend(&frame.lines);
        if let Some(face) = &self.face {
            let steadying = face.steadying(&frame.joints);
            let ends = drawn.iter_mut().flat_map(|line| &mut line.ends);
            ends.for_each(|end| *end = steadying.transform_point3(*end));
        }
        let ground = frame.ground.filter(|_| self.face.is_none());
        ground.iter().for_each(|surface| camera.stand_on(surface));
        let paint = |mut geometry: Geometry| {
            if let Some(surface) = ground {
                geometry.add_terrain(surface.terrain, frame.root, &frame.others);
                boxes::add(&mut geometry, &frame.blocks, &surface, frame.root);
            }
            paint::paint(&geometry, &camera)
        };
        let mut image = paint(self.geometry(frame));
        if !frame.capsules.is_empty() {
            let bodies = paint(self.steadied(capsules::geometry(&frame.capsules), frame));
            let parts = image.cells.as_flattened_mut().iter_mut().zip(bodies.cells.as_flattened());
            for (part, &over) in parts {
                *part = f32::from(*part).lerp(over.into(), CAPSULE_OPACITY).round() as u8;
            }
        }
        lines::draw(&mut image, &camera, &drawn);
        image
    }
}
