//! A graph's ragdoll, tied to its skeleton, its masks and its labels.

use glam::Quat;
use posec_kernels::JointId;
use posec_package::Skeleton;
use posec_package::ragdoll::Ragdoll;
use posec_package::tables::{GraphTable, RagdollTable};

pub struct RagdollDef {
    pub ragdoll: Ragdoll,
    /// These two lie in the logic block.
    pub orders: usize,
    pub input: Option<usize>,
    /// Where its lasting words start in the cosmetic block, and those that serve one frame.
    pub state: usize,
    pub staging: usize,
    /// The joints that bodies move, and all above them. Parents come first.
    pub links: Vec<Link>,
    /// For each body, the index of its link.
    pub body_links: Vec<usize>,
    /// By a mask's handle, its weight at each body.
    pub masks: Vec<Vec<f32>>,
    /// By a label's index, the body that moves the bone of that name.
    pub labelled: Vec<Option<usize>>,
    /// The hips' rotation at rest, in model space.
    pub upright: Quat,
    /// Where a spare pose starts among an evaluate's rows. Two rows for each link follow it.
    pub spare_row: usize,
}

#[derive(Clone, Copy)]
pub struct Link {
    pub joint: JointId,
    /// An index into the links.
    pub parent: Option<usize>,
    pub mover: Mover,
}

/// What physics does to a joint. Each has the index of a body.
#[derive(Clone, Copy, PartialEq)]
pub enum Mover {
    None,
    Turns(usize),
    /// It sets its position too, as the skeleton does not hang it from that body's parent.
    Places(usize),
    Carries(usize),
}

impl RagdollDef {
    pub fn new(own: RagdollTable, graph: &GraphTable, skeleton: &Skeleton, staging: usize) -> Self {
        let RagdollTable { ragdoll, orders, input, state } = own;
        let parent = |&joint: &usize| skeleton.parents[joint].map(JointId::index);
        let lineage = |joint: usize| std::iter::successors(Some(joint), parent);
        let mut movers = vec![Mover::None; skeleton.names.len()];
        ragdoll
            .riders
            .iter()
            .for_each(|&[joint, body]| movers[joint as usize] = Mover::Carries(body as usize));
        ragdoll
            .bodies
            .iter()
            .enumerate()
            .for_each(|(index, it)| movers[it.joint as usize] = Mover::Turns(index));
        let owner = |movers: &[Mover], joint: usize| {
            lineage(joint).find_map(|joint| match movers[joint] {
                Mover::None => None,
                Mover::Turns(body) | Mover::Places(body) | Mover::Carries(body) => Some(body),
            })
        };
        for (index, body) in ragdoll.bodies.iter().enumerate() {
            let above = parent(&(body.joint as usize)).and_then(|joint| owner(&movers, joint));
            if above.is_none() || above != body.parent.map(|it| it as usize) {
                movers[body.joint as usize] = Mover::Places(index);
            }
        }

        let mut is_linked: Vec<_> = movers.iter().map(|&mover| mover != Mover::None).collect();
        for joint in (0..movers.len()).rev() {
            if is_linked[joint] {
                parent(&joint).into_iter().for_each(|above| is_linked[above] = true);
            }
        }
        let joints: Vec<_> = (0..movers.len()).filter(|&joint| is_linked[joint]).collect();
        let link_of = |joint: usize| joints.partition_point(|&other| other < joint);
        let link = |&joint: &usize| Link {
            joint: JointId(joint as u16),
            parent: parent(&joint).map(link_of),
            mover: movers[joint],
        };
        let at_bodies = |mask: &Vec<f32>| {
            ragdoll.bodies.iter().map(|body| mask[body.joint as usize].clamp(0.0, 1.0)).collect()
        };
        let labelled = |label: &String| {
            let joint = skeleton.names.iter().position(|name| name == label)?;
            owner(&movers, joint).or(Some(0))
        };
        let turns = lineage(ragdoll.bodies[0].joint as usize)
            .map(|it| Quat::from_array(skeleton.rest[it].rotation));
        Self {
            orders: orders as usize,
            input: input.map(|at| at as usize),
            state: state as usize,
            staging,
            links: joints.iter().map(link).collect(),
            body_links: ragdoll.bodies.iter().map(|body| link_of(body.joint as usize)).collect(),
            masks: graph.masks.iter().map(at_bodies).collect(),
            labelled: graph.labels.iter().map(labelled).collect(),
            upright: turns.fold(Quat::IDENTITY, |below, turn| turn * below),
            spare_row: 0,
            ragdoll,
        }
    }
}
