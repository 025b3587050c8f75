//! Seeded skeletons, poses and clips.

use fastrand::Rng;
use glam::{Quat, Vec3};
use posec_kernels::{JointId, Kernels, Layout, PackedClip, Row, Times, Transform};

/// The span of every random clip, in seconds.
pub const START: f32 = 0.25;
pub const END: f32 = 2.25;

/// One skeleton at one width.
pub struct Scene {
    pub name: String,
    pub kernels: Kernels,
    pub parents: Vec<Option<JointId>>,
    pub layout: Layout,
    pub rng: Rng,
}

/// Skeletons of every shape, scaled and not, at every width.
pub fn scenes() -> Vec<Scene> {
    type Shape = fn(&mut Rng, u16) -> Option<u16>;
    let chain: Shape = |_, joint| Some(joint - 1);
    let fan: Shape = |_, _| Some(0);
    let tree: Shape = |rng, joint| Some(rng.u16(joint.saturating_sub(12)..joint));
    let forest: Shape = |rng, joint| (rng.u8(..5) > 0).then(|| rng.u16(..joint));
    let shapes = [
        (1, chain),
        (16, chain),
        (150, chain),
        (33, fan),
        (21, forest),
        (67, tree),
        (1000, forest),
    ];
    let mut scenes = Vec::new();
    for (seed, (joints, shape)) in (0..).zip(shapes) {
        for kernels in Kernels::available() {
            for scaled in [false, true] {
                let mut rng = Rng::with_seed(seed);
                let parent = |joint| if joint == 0 { None } else { shape(&mut rng, joint) };
                let parents: Vec<_> = (0..joints).map(parent).map(|it| it.map(JointId)).collect();
                let rest: Vec<_> = parents.iter().map(|_| transform(&mut rng)).collect();
                let layout = Layout::new(&parents, &rest, scaled).unwrap();
                let name = format!("{joints} joints, scaled: {scaled}, {}", kernels.name());
                scenes.push(Scene { name, kernels, parents, layout, rng });
            }
        }
    }
    scenes
}

fn vector(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
}

/// Its scale is never uniform, and is now and then a mirror.
pub fn transform(rng: &mut Rng) -> Transform {
    let mirror = Vec3::new(if rng.u8(..8) == 0 { -1.0 } else { 1.0 }, 1.0, 1.0);
    Transform {
        position: vector(rng).into(),
        rotation: Quat::from_scaled_axis(vector(rng) * 4.0).to_array(),
        scale: ((1.0 + vector(rng) * 0.2) * mirror).into(),
    }
}

impl Scene {
    pub fn pose(&mut self) -> Vec<Row> {
        let mut pose = self.stale();
        for joint in 0..self.layout.joints() {
            self.layout.set(&mut pose, JointId(joint as u16), transform(&mut self.rng));
        }
        pose
    }

    /// A buffer whose old contents would show in any result that read them.
    pub fn stale(&self) -> Vec<Row> {
        vec![Row([f32::NAN; 16]); self.layout.rows()]
    }

    /// Rotations wander, with keys of either sign. Few, some or all of the positions and scales move.
    pub fn clip(&mut self) -> (PackedClip, Vec<Transform>) {
        let (joints, rng) = (self.layout.joints(), &mut self.rng);
        let mut frames: Vec<_> = (0..joints).map(|_| transform(rng)).collect();
        if rng.u8(..3) == 0 {
            frames.iter_mut().for_each(|key| key.scale = [1.0; 3]);
        }
        let mut share = || [0.0, 0.03, 1.0][rng.usize(..3)];
        let shares = [share(), share()];
        let moves: Vec<_> = (0..joints).map(|_| shares.map(|share| rng.f32() < share)).collect();
        for at in 0..joints * rng.usize(..5) {
            let (mut key, fresh) = (frames[at], transform(rng));
            let turned = Quat::from_array(key.rotation) * Quat::from_scaled_axis(vector(rng) * 0.3);
            key.rotation = if rng.bool() { turned } else { -turned }.to_array();
            let [position, scale] = moves[at % joints];
            key.position = if position { fresh.position } else { key.position };
            key.scale = if scale { fresh.scale } else { key.scale };
            frames.push(key);
        }
        let times = Times::Uniform { start: START, end: END };
        (PackedClip::new(&self.layout, times, &frames).unwrap(), frames)
    }
}
