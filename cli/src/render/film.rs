//! Frames that make pictures of one size, each drawn when it is asked for.

use std::ops::RangeInclusive;

use posec_assets::{Asset, Kind};

use super::flipbook::Flipbook;
use super::framing::Framing;
use super::image::Image;
use super::subject::Subject;
use super::{Frame, Shot, View};

pub struct Film<'a> {
    pub frames: &'a [Frame],
    medium: Medium<'a>,
}

enum Medium<'a> {
    Solid(Subject<'a>, Box<Framing>),
    Flat(Flipbook<'a>),
}

impl<'a> Film<'a> {
    /// Pictures are `height` pixels high, and as wide as the character needs within `aspects`.
    pub fn new(
        asset: &'a Asset,
        frames: &'a [Frame],
        view: View,
        shot: Shot,
        height: usize,
        aspects: RangeInclusive<f32>,
    ) -> Self {
        if let Kind::Flipbook(sheet) = &asset.kind {
            return Self { frames, medium: Medium::Flat(Flipbook::new(sheet, height, aspects)) };
        }
        let subject = Subject::new(asset, view);
        let framing = subject.framing(frames, shot, height, aspects);
        Self { frames, medium: Medium::Solid(subject, Box::new(framing)) }
    }

    /// The width and height of every picture.
    pub fn size(&self) -> (usize, usize) {
        match &self.medium {
            Medium::Solid(_, framing) => framing.size(),
            Medium::Flat(flipbook) => flipbook.size,
        }
    }

    pub fn draw(&self, index: usize) -> Image {
        let frame = &self.frames[index];
        match &self.medium {
            Medium::Solid(subject, framing) => subject.draw(frame, &framing.camera(index)),
            Medium::Flat(flipbook) => flipbook.draw(frame.look.cell),
        }
    }
}
