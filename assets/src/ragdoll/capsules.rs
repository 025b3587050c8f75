//! Fits a capsule to a body's skin, or gives it a usual one for its part.

use glam::{DQuat, DVec3};
use posec_package::ragdoll::{BodyEdit, Capsule};

use super::axes::Axes;
use super::layout::{Layout, Role, Segment};

/// The fewest points of skin that a capsule is fitted to.
const ENOUGH: usize = 12;
/// The share of the points that is left out at each side of a box, so that a spike or a strap does not count.
const OUTLIERS: f64 = 0.04;
/// The least radius, and the most, as multiples of the usual one.
const RADII: [f64; 2] = [0.6, 7.0];

/// A box about a joint, along some axes.
#[derive(Clone, Copy)]
struct Bounds {
    low: DVec3,
    high: DVec3,
}

/// As a share of the character's size.
fn usual_radius(role: Role) -> f64 {
    match role {
        Role::Hips | Role::Spine => 0.08,
        Role::Head => 0.068,
        Role::Thigh => 0.052,
        Role::Neck => 0.045,
        Role::Calf | Role::UpperLeg => 0.038,
        Role::UpperArm => 0.033,
        Role::Forearm | Role::Foot | Role::LowerLeg | Role::Other => 0.028,
        Role::Hand | Role::Paw | Role::Tail => 0.024,
    }
}

pub(super) fn fit(
    layout: &Layout,
    index: usize,
    axes: &Axes,
    skin: &[DVec3],
    edit: &BodyEdit,
) -> Capsule {
    let segment = &layout.segments[index];
    let (place, role) = (layout.places[segment.joint.index()], segment.role);
    let has_skin = skin.len() >= ENOUGH;
    let frame = match role {
        Role::Head if has_skin => axes.own * slant(skin, axes.own),
        _ => axes.own,
    };
    let inside = |point: DVec3| frame.conjugate() * (point - place.position);
    let usual = usual_radius(role) * layout.size;
    let Bounds { mut low, mut high } = match has_skin {
        true => Bounds::around(skin.iter().map(|&point| inside(point)).collect()),
        false => Bounds::usual(layout, segment, frame, usual),
    };

    let half = (high - low) / 2.0;
    let is_bulk = matches!(role, Role::Hips | Role::Spine | Role::Head);
    let long = if is_bulk { half.max_position() } else { 0 };
    let across = [half[(long + 1) % 3], half[(long + 2) % 3]];
    // A flat part lies on its broad side, so its thickness counts for more than its width.
    let radius = (2.0 * across[0].min(across[1]) + across[0].max(across[1])) / 3.0;
    // A short slice of the trunk is as deep as the trunk, and overlaps its neighbours.
    let is_trunk = matches!(role, Role::Hips | Role::Spine);
    let radius = if is_trunk { radius.max(0.9 * half.y.min(half.z)) } else { radius };
    let radius = radius.clamp(RADII[0] * usual, RADII[1] * usual);

    let next = segment.after.filter(|&after| !is_bulk && layout.body_of(after).is_some());
    if let Some(next) = next {
        (low.x, high.x) = (-radius / 2.0, inside(layout.at(next)).x + radius / 2.0);
    }
    let mut middle = low.midpoint(high);
    if next.is_some() {
        // Stray weights must not take a limb's capsule off its bone.
        middle = middle.with_x(0.0).clamp_length_max(radius / 2.0).with_x(middle.x);
    }
    if role == Role::Foot {
        // Its Z points down, and it stands on its sole.
        middle.z = high.z - radius;
    }
    let reach = DVec3::AXES[long] * ((high - low)[long] / 2.0 - radius).max(0.0);

    // A millimetre, for a person.
    let step = libm::pow(10.0, libm::floor(libm::log10(layout.size * 2.5e-3)));
    let rounded = |length: f64| (libm::round(length / step) * step + 0.0) as f32;
    let end = |end: DVec3| (place.rotation.conjugate() * frame * end).to_array().map(rounded);
    Capsule {
        ends: [
            edit.ends[0].unwrap_or(end(middle - reach)),
            edit.ends[1].unwrap_or(end(middle + reach)),
        ],
        radius: edit.radius.unwrap_or(rounded(radius)),
    }
}

/// The turn about a frame's Y that lays its X along the longest way through some points, such as a snout.
fn slant(points: &[DVec3], frame: DQuat) -> DQuat {
    let mean = points.iter().sum::<DVec3>() / points.len() as f64;
    let offsets = points.iter().map(|&point| frame.conjugate() * (point - mean));
    let (product, excess) = offsets
        .fold((0.0, 0.0), |sum, it| (sum.0 + it.x * it.z, sum.1 + it.x * it.x - it.z * it.z));
    DQuat::from_rotation_y(-libm::atan2(2.0 * product, excess) / 2.0)
}

impl Bounds {
    fn around(mut points: Vec<DVec3>) -> Self {
        let skipped = (points.len() as f64 * OUTLIERS) as usize;
        let [low, high] = [skipped, points.len() - 1 - skipped].map(|rank| {
            DVec3::from([0, 1, 2].map(|axis| {
                points.select_nth_unstable_by(rank, |a, b| a[axis].total_cmp(&b[axis])).1[axis]
            }))
        });
        Self { low, high }
    }

    /// For a body with no skin.
    fn usual(layout: &Layout, segment: &Segment, frame: DQuat, radius: f64) -> Self {
        let (size, origin) = (layout.size, layout.at(segment.joint));
        let reach = frame.conjugate() * layout.reach(segment.joint);
        let bone = segment.after.map(|after| layout.at(after).distance(origin));
        let width = if layout.is_biped { 1.45 * radius } else { radius };
        let along = |from: f64, to: f64, width: f64| Self {
            low: DVec3::new(from, -width, -radius),
            high: DVec3::new(to, width, radius),
        };
        match segment.role {
            Role::Hips => along(-1.2 * radius, bone.unwrap_or(radius), width),
            Role::Spine => {
                let neck = layout.anatomy.chain("Head").map(|it| layout.at(it.joints[0]));
                let to_neck = neck.map_or(2.0 * radius, |neck| neck.distance(origin));
                along(0.0, bone.map_or(to_neck, |bone| bone.min(to_neck)).max(1.5 * radius), width)
            }
            Role::Head => along(-0.02 * size, 0.14 * size, radius),
            Role::Hand => along(0.0, 0.115 * size, radius),
            Role::Foot => {
                let sole = (reach.z + 0.01 * size).max(0.04 * size);
                let Self { low, high } = along(-0.04 * size, reach.x.max(0.13 * size), radius);
                Self { low: low.with_z(sole - 2.0 * radius), high: high.with_z(sole) }
            }
            _ => along(0.0, bone.unwrap_or(reach.length().max(0.08 * size)), radius),
        }
    }
}
