//! A figure of eight, and a player's thumb that steers a character along it with starts and stops.

use glam::{Vec2, Vec3Swizzles};
use posec::{Input, Instance};

/// In metres, and metres a second.
const RADIUS: f32 = 3.0;
const SPEED: f32 = 1.3;
/// How far along the path the stick points.
const LEAD: f32 = 0.9;
/// In seconds: it stands for the first of these in every second of them.
const RESTS: (f32, f32) = (2.5, 11.0);

pub struct Eight {
    stick: Input<[f32; 3]>,
    pub time: f32,
    /// How far along the path the character has come, and how far from it it is.
    pub along: f32,
    pub miss: f32,
}

impl Eight {
    pub const LAP: f32 = 2.0 * std::f32::consts::TAU * RADIUS;

    /// For a graph with an input `stick`.
    pub fn new(hero: &Instance) -> Self {
        Self { stick: hero.graph().input("stick").unwrap(), time: 0.0, along: 0.0, miss: 0.0 }
    }

    /// Two circles that touch at the origin, where it heads along +Z.
    fn point(along: f32) -> Vec2 {
        let (side, angle) =
            (if along % Self::LAP < Self::LAP / 2.0 { 1.0 } else { -1.0 }, along / RADIUS);
        Vec2::new(side * (1.0 - angle.cos()), angle.sin()) * RADIUS
    }

    /// For how long the stick has been let go, if it is.
    pub fn resting(&self) -> Option<f32> {
        Some(self.time % RESTS.1).filter(|&time| time < RESTS.0)
    }

    /// Sets the stick and updates. Only root motion moves the character.
    pub fn update(&mut self, hero: &mut Instance, dt: f32) {
        let at = glam::Vec3::from(hero.root().position).xz();
        let near = (-10..50).map(|step| (self.along + 0.002 * step as f32).max(0.0));
        self.along = near
            .min_by(|a, b| Self::point(*a).distance(at).total_cmp(&Self::point(*b).distance(at)))
            .unwrap();
        self.miss = Self::point(self.along).distance(at);
        let way = (Self::point(self.along + LEAD) - at).normalize()
            * if self.resting().is_some() { 0.0 } else { SPEED };
        hero.set(self.stick, [way.x, 0.0, way.y]);
        hero.update(dt);
        self.time += dt;
    }
}
