//! The triangles of a posed character: its skinned meshes, or its bones if it has none.

use std::ops::Range;

use glam::{Affine3A, Mat4, Vec3, Vec3A};
use posec_assets::{Asset, Face, Joint, Mesh, Terrain};
use posec_kernels::Matrix;

/// A vertex further out than this is left undrawn, like a NaN, so that no later product overflows.
const FARTHEST: f32 = 1e12;

const BONE_COLOR: Vec3 = Vec3::new(0.8, 0.76, 0.66);
const JOINT_COLOR: Vec3 = Vec3::new(0.95, 0.26, 0.03);

const TERRAIN_COLORS: [Vec3; 2] = [Vec3::new(0.3, 0.42, 0.3), Vec3::new(0.13, 0.19, 0.14)];
/// How far the test ground is drawn to each side of the character, and before and behind it, in metres.
const TERRAIN_REACH: [f32; 2] = [0.45, 5.0];
/// The same for ground that varies along X too. More of it would hide the feet from a low camera.
const TILED_REACH: [f32; 2] = [1.0, 1.5];
/// How far from the hero it is drawn for another character's sake, in metres.
const WIDEST_TERRAIN: f32 = 20.0;
/// The side of the squares on such ground, in metres.
const SQUARE: f32 = 0.25;

#[derive(Default)]
pub struct Geometry {
    /// Finite, or NaN in every part for a vertex that cannot be drawn.
    pub positions: Vec<Vec3>,
    /// Of unit length, or zero where the triangle's own should be used.
    pub normals: Vec<Vec3>,
    pub triangles: Vec<Triangle>,
    /// How many of the first triangles are the characters', and how many of the last let those show through.
    pub figures: usize,
    pub translucent: usize,
    /// The height of a box's top that takes the characters' shadow, as the floor does.
    pub shelf: Option<f32>,
}

pub struct Triangle {
    pub corners: [usize; 3],
    /// Linear RGB.
    pub color: Vec3,
}

impl Geometry {
    /// `morphs` has a weight for each morph of each mesh, in order. Any that it lacks are at rest.
    pub fn new(asset: &Asset, joints: &[Matrix], morphs: &[f32]) -> Self {
        Self::with_bare(asset, joints, morphs, &[])
    }

    /// The same, and each range of joints that is `bare` is drawn as bones.
    pub fn with_bare(
        asset: &Asset,
        joints: &[Matrix],
        morphs: &[f32],
        bare: &[Range<usize>],
    ) -> Self {
        let joints: Vec<Affine3A> = joints.iter().map(affine).collect();
        let mut geometry = Self::default();
        let mut given = morphs.iter().copied();
        for mesh in &asset.meshes {
            let weights: Vec<f32> =
                mesh.morphs.iter().map(|morph| given.next().unwrap_or(morph.rest)).collect();
            if !mesh.triangles.is_empty() {
                geometry.add_skin(mesh, &joints, &weights);
            }
        }
        for own in bare {
            geometry.add_bones(
                &asset.skeleton.joints[own.clone()],
                &joints[own.clone()],
                own.start,
            );
        }
        if geometry.triangles.is_empty() {
            geometry.add_bones(&asset.skeleton.joints, &joints, 0);
        }
        Self { figures: geometry.triangles.len(), ..geometry }
    }

    /// Moves all of it. `by` should not stretch it unevenly.
    pub fn transform(&mut self, by: Affine3A) {
        for (position, normal) in self.positions.iter_mut().zip(&mut self.normals) {
            *position = drawable(by.transform_point3(*position));
            *normal = by.transform_vector3(*normal).normalize_or_zero();
        }
    }

    /// Adds a strip of the test ground, as a solid block on the floor, beneath the hero's root and some other points.
    pub fn add_terrain(&mut self, terrain: Terrain, at: Vec3, others: &[Vec3]) {
        let reach = if terrain.tile().is_some() { TILED_REACH } else { TERRAIN_REACH };
        let roots = others.iter().map(|&root| root.clamp(at - WIDEST_TERRAIN, at + WIDEST_TERRAIN));
        let (low, high) = roots.fold((at, at), |(low, high), it| (low.min(it), high.max(it)));
        let [from, to] = [(low, -1.0), (high, 1.0)]
            .map(|(end, way)| [end.x + way * reach[0], end.z + way * reach[1]]);
        let base = terrain.base();
        for Face { corners, is_wall } in terrain.faces(from, to, Some(base)) {
            if corners.iter().all(|corner| corner.y == base) {
                continue;
            }
            let color = TERRAIN_COLORS[usize::from(is_wall)];
            // Squares show the shape of ground whose slopes are too gentle for the light to.
            let squares = (corners[0].midpoint(corners[3]) / SQUARE).floor();
            let is_dark = terrain.tile().is_some() && (squares.x + squares.z) % 2.0 != 0.0;
            self.add_quad(corners, if is_dark { color * 0.8 } else { color });
        }
    }

    /// Its corners are in the order of a strip of two triangles.
    pub fn add_quad(&mut self, corners: [Vec3; 4], color: Vec3) {
        let first = self.positions.len();
        corners.into_iter().for_each(|corner| self.add_vertex(corner, Vec3::ZERO));
        let half = |at| Triangle { corners: [at, at + 1, at + 2], color };
        self.triangles.extend([first, first + 1].map(half));
    }

    pub fn add_vertex(&mut self, position: Vec3, normal: Vec3) {
        self.positions.push(drawable(position));
        self.normals.push(normal);
    }

    fn add_skin(&mut self, mesh: &Mesh, joints: &[Affine3A], morphs: &[f32]) {
        let palette: Vec<Affine3A> = (mesh.bindings.iter())
            .map(|binding| {
                let joint = binding.joint.map_or(Affine3A::IDENTITY, |joint| joints[joint.index()]);
                joint * affine(&binding.inverse_bind)
            })
            .collect();
        let first = self.positions.len();
        for (vertex, (position, normal)) in morphed(mesh, morphs).into_iter().enumerate() {
            let mut skin = Affine3A::ZERO;
            for (binding, weight) in mesh.influences_of(vertex) {
                skin.matrix3 += palette[usize::from(binding)].matrix3 * weight;
                skin.translation += palette[usize::from(binding)].translation * weight;
            }
            // The cofactors, which keep a normal square to a surface under uneven scale.
            let [x, y, z] = [skin.matrix3.x_axis, skin.matrix3.y_axis, skin.matrix3.z_axis];
            let [a, b, c] = normal.to_array();
            let normal: Vec3A = y.cross(z) * a + z.cross(x) * b + x.cross(y) * c;
            self.add_vertex(skin.transform_point3(position), normal.normalize_or_zero().into());
        }
        self.triangles.extend(mesh.triangles.iter().map(|corners| Triangle {
            corners: corners.map(|corner| first + corner as usize),
            color: mesh.color.into(),
        }));
    }

    /// `first` is the index of the first of these joints in their skeleton.
    fn add_bones(&mut self, skeleton: &[Joint], joints: &[Affine3A], first: usize) {
        let places: Vec<Vec3> =
            joints.iter().map(|joint| drawable(joint.translation.into())).collect();
        let parents = || {
            skeleton
                .iter()
                .enumerate()
                .filter_map(|(i, joint)| Some((joint.parent?.index().checked_sub(first)?, i)))
        };
        let mut children = vec![0; places.len()];
        parents().for_each(|(parent, _)| children[parent] += 1);
        // The bones' lengths set their thickness: unlike the pose's bounds, they hold still from
        // frame to frame.
        let mut lengths: Vec<f32> = parents()
            .map(|(a, b)| places[a].distance(places[b]))
            .filter(|&length| length > 0.0)
            .collect();
        lengths.sort_by(f32::total_cmp);
        let [usual, long] =
            [4, 7].map(|eighths| lengths.get(lengths.len() * eighths / 8).copied().unwrap_or(1.0));
        for (parent, child) in parents() {
            let (from, to) = (places[parent], places[child]);
            // Drawn in full, the link from the root up to the hips looks like another leg.
            let tether = from == places[0] && children[child] >= 3;
            let radius = if tether { 0.015 * long } else { 0.13 * from.distance(to).min(long) };
            self.add_octahedron(from, to, 0.2, radius, BONE_COLOR);
        }
        let radius = 0.12 * usual;
        for &place in &places {
            self.add_octahedron(
                place - Vec3::Y * radius,
                place + Vec3::Y * radius,
                0.5,
                radius,
                JOINT_COLOR,
            );
        }
    }

    /// `waist` is the share of the way from `from` to `to` at which it is widest.
    fn add_octahedron(&mut self, from: Vec3, to: Vec3, waist: f32, radius: f32, color: Vec3) {
        let Some(axis) = (to - from).try_normalize() else { return };
        let (u, v) = axis.any_orthonormal_pair();
        let first = self.positions.len();
        let ring = [u, v, -u, -v].map(|out| from.lerp(to, waist) + out * radius);
        for position in ring.into_iter().chain([from, to]) {
            self.add_vertex(position, Vec3::ZERO);
        }
        for (side, tip) in (0..4).flat_map(|side| [(side, 4), (side, 5)]) {
            let corners = [side, (side + 1) % 4, tip].map(|corner| first + corner);
            self.triangles.push(Triangle { corners, color });
        }
    }
}

/// Each vertex's position and normal, before it is skinned.
fn morphed(mesh: &Mesh, weights: &[f32]) -> Vec<(Vec3, Vec3)> {
    let vertices = mesh.positions.iter().zip(&mesh.normals);
    let mut vertices: Vec<_> = vertices.map(|(&p, &n)| (Vec3::from(p), Vec3::from(n))).collect();
    for (morph, &weight) in mesh.morphs.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
        for &(vertex, position, normal) in &morph.moves {
            let vertex = &mut vertices[vertex as usize];
            vertex.0 += Vec3::from(position) * weight;
            vertex.1 += Vec3::from(normal) * weight;
        }
    }
    vertices
}

fn drawable(position: Vec3) -> Vec3 {
    if position.abs().cmplt(Vec3::splat(FARTHEST)).all() { position } else { Vec3::NAN }
}

pub fn affine(matrix: &Matrix) -> Affine3A {
    Affine3A::from_mat4(Mat4::from_cols_array_2d(matrix))
}
