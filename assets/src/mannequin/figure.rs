//! The joints of a body in its rest pose: a T-pose, palms down, in which no joint is rotated.

use glam::{DVec3, dvec3};
use posec_kernels::{JointId, Transform};

use super::body::Body;
use crate::{Joint, Skeleton};

/// Indices into anything that comes in pairs.
pub const LEFT: usize = 0;
pub const RIGHT: usize = 1;

/// The sign of X on each side.
pub const OUTWARD: [f64; 2] = [1.0, -1.0];

/// Knees and elbows rest off the straight line by this share of a bone, to show a solver which way
/// they bend.
const REST_BEND: f64 = 0.03;

/// Each left finger's name, its knuckle from the wrist and its tip from the knuckle, in hand
/// lengths.
const FINGERS: [(&str, DVec3, DVec3); 5] = [
    ("thumb", dvec3(0.13, -0.04, 0.11), dvec3(0.42, -0.12, 0.35)),
    ("index", dvec3(0.51, 0.0, 0.165), dvec3(0.45, 0.0, 0.02)),
    ("middle", dvec3(0.52, 0.0, 0.055), dvec3(0.48, 0.0, 0.0)),
    ("ring", dvec3(0.51, 0.0, -0.055), dvec3(0.45, 0.0, -0.02)),
    ("pinky", dvec3(0.48, 0.0, -0.16), dvec3(0.37, 0.0, -0.04)),
];

/// A body's joints, by their part in it.
pub struct Figure {
    pub body: Body,
    pub joints: Vec<RestJoint>,
    pub root: JointId,
    pub pelvis: JointId,
    pub spine: [JointId; 3],
    pub neck: JointId,
    pub head: JointId,
    pub arms: [ArmJoints; 2],
    pub legs: [LegJoints; 2],
}

pub struct RestJoint {
    name: String,
    parent: Option<JointId>,
    /// In model space.
    position: DVec3,
}

pub struct ArmJoints {
    pub clavicle: JointId,
    /// Shoulder, elbow and wrist.
    pub limb: [JointId; 3],
    /// From the thumb to the little finger, each from knuckle to tip.
    pub fingers: [[JointId; 4]; 5],
}

pub struct LegJoints {
    /// Hip, knee and ankle.
    pub limb: [JointId; 3],
    pub ball: JointId,
}

/// The points that a foot rolls over, from the floor beneath its ankle.
pub struct Sole {
    pub heel: DVec3,
    pub ankle: DVec3,
    pub ball: DVec3,
    pub tip: DVec3,
}

impl Sole {
    pub fn of(body: &Body) -> Self {
        Self {
            heel: dvec3(0.0, 0.0, -0.2) * body.foot,
            ankle: DVec3::Y * body.ankle,
            ball: dvec3(0.0, 0.08, 0.54) * body.foot,
            tip: dvec3(0.0, 0.0, 0.8) * body.foot,
        }
    }
}

impl Figure {
    pub fn new(body: Body) -> Self {
        let mut tree = Tree { body, joints: Vec::new() };
        let root = tree.add("root".into(), None, DVec3::ZERO);
        let trunk = |share: f64, z: f64| dvec3(0.0, share, z) * body.torso + between_hips(&body);
        let crown = trunk(1.0, 0.0) + DVec3::Y * (body.neck + body.head);
        let [pelvis, spine @ .., neck, head, _] = tree.chain(
            root,
            "",
            [
                ("pelvis", trunk(0.06, 0.0)),
                ("spine_01", trunk(0.22, 0.0)),
                ("spine_02", trunk(0.42, 0.0)),
                ("spine_03", trunk(0.64, 0.0)),
                ("neck_01", trunk(1.0, -0.025)),
                ("head", crown - DVec3::Y * body.head),
                ("head_end", crown),
            ],
        );
        let arms = [LEFT, RIGHT].map(|side| tree.arm(spine[2], side, trunk(0.86, -0.015)));
        let legs = [LEFT, RIGHT].map(|side| tree.leg(pelvis, side));
        Self { body, joints: tree.joints, root, pelvis, spine, neck, head, arms, legs }
    }

    /// Adds a joint after all the others, so that they are no longer depth first.
    pub fn add(&mut self, name: String, parent: JointId, position: DVec3) -> JointId {
        self.joints.push(RestJoint { name, parent: Some(parent), position });
        JointId(self.joints.len() as u16 - 1)
    }

    /// Where a joint rests, in model space.
    pub fn at(&self, joint: JointId) -> DVec3 {
        self.joints[joint.index()].position
    }

    pub fn parent(&self, joint: JointId) -> Option<JointId> {
        self.joints[joint.index()].parent
    }

    /// Where a joint rests, from its parent.
    pub fn offset(&self, joint: JointId) -> DVec3 {
        self.at(joint) - self.parent(joint).map_or(DVec3::ZERO, |parent| self.at(parent))
    }

    pub fn ids(&self) -> impl Iterator<Item = JointId> + use<> {
        (0..self.joints.len() as u16).map(JointId)
    }

    pub fn skeleton(&self) -> Skeleton {
        let joints = self.ids().zip(&self.joints).map(|(id, joint)| Joint {
            name: joint.name.clone(),
            parent: joint.parent,
            rest: Transform { position: self.offset(id).as_vec3().into(), ..Transform::IDENTITY },
        });
        Skeleton { joints: joints.collect() }
    }
}

/// Midway between the hip joints.
fn between_hips(body: &Body) -> DVec3 {
    DVec3::Y * (body.ankle + body.leg())
}

/// A point on the left, taken to the given side.
pub fn on_side(side: usize, point: DVec3) -> DVec3 {
    point.with_x(point.x * OUTWARD[side])
}

/// Joints in the making, in depth-first order.
struct Tree {
    body: Body,
    joints: Vec<RestJoint>,
}

impl Tree {
    const SUFFIX: [&str; 2] = ["_l", "_r"];

    fn add(&mut self, name: String, parent: Option<JointId>, position: DVec3) -> JointId {
        self.joints.push(RestJoint { name, parent, position });
        JointId(self.joints.len() as u16 - 1)
    }

    fn chain<const N: usize>(
        &mut self,
        mut parent: JointId,
        suffix: &str,
        links: [(impl AsRef<str>, DVec3); N],
    ) -> [JointId; N] {
        links.map(|(name, position)| {
            parent = self.add(format!("{}{suffix}", name.as_ref()), Some(parent), position);
            parent
        })
    }

    /// A chain given for the left side.
    fn paired<const N: usize>(
        &mut self,
        parent: JointId,
        side: usize,
        links: [(impl AsRef<str>, DVec3); N],
    ) -> [JointId; N] {
        self.chain(parent, Self::SUFFIX[side], links.map(|(name, at)| (name, on_side(side, at))))
    }

    /// `centre` is midway between the shoulder joints.
    fn arm(&mut self, chest: JointId, side: usize, centre: DVec3) -> ArmJoints {
        let body = self.body;
        let shoulder = centre + DVec3::X * body.shoulders / 2.0;
        let wrist = shoulder + DVec3::X * (body.upperarm + body.lowerarm);
        let [clavicle, limb @ ..] = self.paired(
            chest,
            side,
            [
                ("clavicle", centre + dvec3(0.07, 0.08, 0.04) * body.shoulders),
                ("upperarm", shoulder),
                ("lowerarm", shoulder + dvec3(1.0, 0.0, -REST_BEND) * body.upperarm),
                ("hand", wrist),
            ],
        );
        let fingers = FINGERS.map(|(name, knuckle, length)| {
            let links =
                [("01", 0.0), ("02", 0.44), ("03", 0.74), ("end", 1.0)].map(|(n, share)| {
                    (format!("{name}_{n}"), wrist + (knuckle + length * share) * body.hand)
                });
            self.paired(limb[2], side, links)
        });
        ArmJoints { clavicle, limb, fingers }
    }

    fn leg(&mut self, pelvis: JointId, side: usize) -> LegJoints {
        let body = self.body;
        let sole = Sole::of(&body);
        let floor = DVec3::X * body.hips / 2.0;
        let [limb @ .., ball, _] = self.paired(
            pelvis,
            side,
            [
                ("thigh", floor + between_hips(&body)),
                ("calf", floor + sole.ankle + dvec3(0.0, 1.0, REST_BEND) * body.calf),
                ("foot", floor + sole.ankle),
                ("ball", floor + sole.ball),
                ("ball_end", floor + sole.tip),
            ],
        );
        LegJoints { limb, ball }
    }
}
