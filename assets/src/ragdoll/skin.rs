//! Shares the skin, and the joints that have no body, among the bodies.

use glam::DVec3;
use posec_kernels::JointId;

use super::layout::{Layout, Segment};
use crate::asset::{Asset, Mesh};
use crate::space::{vector, widen};

/// About how many points are spread evenly over the whole skin.
const POINTS: f64 = 16_000.0;
/// A body with fewer points of skin than this takes its rigid meshes too. Otherwise those are its helmet, or what it holds.
const BARE: usize = 24;

/// As a share of the character's size, how near a bone lies to its twin's reflection.
const SYMMETRIC: f64 = 0.01;

pub(super) struct Skin {
    /// For each body, points of its surface at rest, in model space.
    pub points: Vec<Vec<DVec3>>,
    pub riders: Vec<[u32; 2]>,
}

/// A mesh at rest.
struct Posed<'a> {
    mesh: &'a Mesh,
    /// For each vertex, where it is and the joint that it follows most.
    vertices: Vec<(DVec3, Option<JointId>)>,
}

impl Skin {
    pub fn new(asset: &Asset, layout: &Layout) -> Self {
        let matrices = asset.skeleton.model_matrices(&asset.skeleton.rest_pose());
        let meshes: Vec<Posed> = asset.meshes.iter().map(|it| Posed::new(it, &matrices)).collect();
        let mut has_skin = vec![false; matrices.len()];
        let followed = meshes.iter().flat_map(|mesh| &mesh.vertices).filter_map(|it| it.1);
        followed.for_each(|joint| has_skin[joint.index()] = true);
        let owners = owners(layout, &has_skin);

        let mut is_accessory = vec![false; owners.len()];
        for &joint in layout.anatomy.tree.order.iter().filter(|&&it| layout.body_of(it).is_none()) {
            let parent = layout.anatomy.tree.parent(joint);
            is_accessory[joint.index()] =
                layout.is_accessory(joint) || parent.is_some_and(|it| is_accessory[it.index()]);
        }
        let owner = |joint: JointId| owners[joint.index()].filter(|_| !is_accessory[joint.index()]);
        let area: f64 = meshes.iter().flat_map(Posed::triangles).map(|it| it.1).sum();
        let [mut points, mut rigid] = [(); 2].map(|()| vec![Vec::new(); layout.segments.len()]);
        for mesh in &meshes {
            let is_rigid = mesh.vertices.windows(2).all(|pair| pair[0].1 == pair[1].1);
            let points = if is_rigid { &mut rigid } else { &mut points };
            mesh.scatter(area / POINTS, |point, joint| {
                if let Some(body) = joint.and_then(owner) {
                    points[body].push(point);
                }
            });
        }
        for (points, rigid) in points.iter_mut().zip(rigid).filter(|it| it.0.len() < BARE) {
            points.extend(rigid);
        }
        Self { points: with_twins(layout, &points), riders: riders(layout, &owners) }
    }
}

/// Gives each body its twin's points too, reflected, so that uneven weights do not make one thigh larger than the other.
fn with_twins(layout: &Layout, points: &[Vec<DVec3>]) -> Vec<Vec<DVec3>> {
    let middle = layout.at(layout.segments[0].joint);
    let reflected = |point: DVec3| point - layout.left * (2.0 * (point - middle).dot(layout.left));
    let bone = |it: &Segment| {
        let at = layout.at(it.joint);
        [at, it.after.map_or_else(|| at + layout.reach(it.joint), |after| layout.at(after))]
    };
    let bones: Vec<_> = layout.segments.iter().map(bone).collect();
    let pooled = |body: usize| {
        let is_twin = |&other: &usize| {
            let gaps = [0, 1].map(|end| reflected(bones[other][end]).distance(bones[body][end]));
            let is_alike = layout.segments[other].role == layout.segments[body].role;
            other != body && is_alike && gaps.iter().all(|&gap| gap < SYMMETRIC * layout.size)
        };
        let twins = (0..bones.len()).find(is_twin).into_iter().flat_map(|twin| &points[twin]);
        points[body].iter().copied().chain(twins.map(|&point| reflected(point))).collect()
    };
    (0..bones.len()).map(pooled).collect()
}

/// For each joint, the body that it belongs on. One that moves the skin from outside the body belongs on the nearest.
fn owners(layout: &Layout, has_skin: &[bool]) -> Vec<Option<usize>> {
    let (tree, mut owners) = (&layout.anatomy.tree, vec![None; has_skin.len()]);
    let carries = layout.skeleton.above([layout.segments[0].joint]);
    for &joint in &tree.order {
        let gap = |body: &usize| layout.at(layout.segments[*body].joint).distance(layout.at(joint));
        let nearest = || (0..layout.segments.len()).min_by(|a, b| gap(a).total_cmp(&gap(b)));
        let is_stray = has_skin[joint.index()] && !carries[joint.index()];
        let above = tree.parent(joint).and_then(|parent| owners[parent.index()]);
        let inherited = || above.or_else(|| is_stray.then(nearest).flatten());
        owners[joint.index()] =
            layout.body_of(joint).or_else(|| inherited().filter(|_| !carries[joint.index()]));
    }
    owners
}

/// The joints that the skeleton alone would not keep on their bodies.
fn riders(layout: &Layout, owners: &[Option<usize>]) -> Vec<[u32; 2]> {
    let (mut carriers, mut riders) = (Vec::<Option<usize>>::new(), Vec::new());
    for (id, joint) in layout.skeleton.ids().zip(&layout.skeleton.joints) {
        let above = joint.parent.and_then(|parent| carriers[parent.index()]);
        let owner = owners[id.index()].or(above);
        if let Some(body) = owner.filter(|_| owner != above && layout.body_of(id).is_none()) {
            riders.push([id.0.into(), body as u32]);
        }
        carriers.push(owner);
    }
    riders
}

impl<'a> Posed<'a> {
    fn new(mesh: &'a Mesh, joints: &[posec_kernels::Matrix]) -> Self {
        let matrices: Vec<_> = (mesh.bindings.iter())
            .map(|it| match it.joint {
                Some(joint) => widen(&joints[joint.index()]) * widen(&it.inverse_bind),
                None => widen(&it.inverse_bind),
            })
            .collect();
        let vertex = |index: usize| {
            let moved = |(binding, weight): (u16, f32)| {
                let matrix = matrices[usize::from(binding)];
                (matrix * vector(mesh.positions[index]).extend(1.0)).truncate() * f64::from(weight)
            };
            let heaviest = mesh.influences_of(index).max_by(|a, b| a.1.total_cmp(&b.1));
            let joint = heaviest.and_then(|it| mesh.bindings[usize::from(it.0)].joint);
            (mesh.influences_of(index).map(moved).sum(), joint)
        };
        Self { mesh, vertices: (0..mesh.positions.len()).map(vertex).collect() }
    }

    /// Each triangle's vertices, with its area.
    fn triangles(&self) -> impl Iterator<Item = ([(DVec3, Option<JointId>); 3], f64)> {
        let all = self.mesh.triangles.iter().map(|triangle| {
            let corners @ [a, b, c] = triangle.map(|vertex| self.vertices[vertex as usize]);
            (corners, (b.0 - a.0).cross(c.0 - a.0).length() / 2.0)
        });
        all.filter(|triangle| triangle.1.is_normal())
    }

    /// Gives a point for each so much of its area, with the joint of the nearest corner, so that fine detail counts for no more than plain.
    fn scatter(&self, area_each: f64, mut take: impl FnMut(DVec3, Option<JointId>)) {
        // The steps of the R2 sequence, which fills a square evenly.
        const STEPS: [f64; 2] = [0.754_877_666_246_692_7, 0.569_840_290_998_053_2];
        let (mut owed, mut at) = (0.0, [0.5; 2]);
        for (corners, area) in self.triangles() {
            owed += (area / area_each).min(POINTS);
            while owed >= 1.0 {
                owed -= 1.0;
                at = [0, 1].map(|axis| (at[axis] + STEPS[axis]).fract());
                let [u, v] = if at[0] + at[1] > 1.0 { at.map(|it| 1.0 - it) } else { at };
                let shares = DVec3::new(1.0 - u - v, u, v);
                let point = (0..3).map(|corner| corners[corner].0 * shares[corner]).sum();
                take(point, corners[shares.max_position()].1);
            }
        }
    }
}
