//! Finds the chains of a biped or a quadruped whose joints' names say nothing, from the shape of its rest pose.

use glam::DVec3;
use posec_kernels::JointId;

use crate::anatomy::Tree;
use crate::retarget::{Chain, Place, links, span};

/// As shares of the skeleton's size: the shortest limb, and how near the floor a leg ends.
const LEAST_LIMB: f64 = 0.18;
const ON_THE_FLOOR: f64 = 0.12;
/// As a share of their length, how much the limbs of a pair may differ.
const UNEVEN: f64 = 0.1;

type Line = Vec<JointId>;

/// Gives none unless the skeleton stands on one pair of limbs or on two.
pub(super) fn chains(tree: &Tree, places: &[Place]) -> Vec<Chain> {
    let chains = Shape::new(tree, places).chains().unwrap_or_default().into_iter();
    let chains = chains.filter(|chain| !chain.1.is_empty());
    chains.map(|(name, joints)| Chain { name: name.into(), joints }).collect()
}

struct Shape<'a> {
    tree: &'a Tree,
    places: &'a [Place],
    /// For each joint, the length of the longest line of bones from its parent through it, and the child that this goes on to.
    longest: Vec<(f64, Option<JointId>)>,
    floor: f64,
    size: f64,
}

impl<'a> Shape<'a> {
    fn new(tree: &'a Tree, places: &'a [Place]) -> Self {
        let mut longest = vec![(0.0, None); places.len()];
        for &joint in tree.order.iter().rev() {
            let below = tree.children(joint).iter().map(|&it| (longest[it.index()].0, Some(it)));
            let (length, next) =
                below.max_by(|a, b| f64::total_cmp(&a.0, &b.0)).unwrap_or_default();
            let bone = tree.parent(joint).map_or(0.0, |it| span(places, &[it, joint]).length());
            longest[joint.index()] = (length + bone, next);
        }
        let tips = tree.order.iter().filter(|&&it| tree.children(it).is_empty());
        let tips = tips.map(|tip| places[tip.index()].position);
        let (low, high) =
            tips.fold((DVec3::MAX, DVec3::MIN), |all, it| (all.0.min(it), all.1.max(it)));
        Self { tree, places, longest, floor: low.y, size: (high - low).max_element() }
    }

    fn at(&self, joint: JointId) -> DVec3 {
        self.places[joint.index()].position
    }

    fn length(&self, top: JointId) -> f64 {
        self.longest[top.index()].0
    }

    fn line(&self, top: JointId) -> Line {
        std::iter::successors(Some(top), |joint| self.longest[joint.index()].1).collect()
    }

    /// The lines that hang from one joint as twins, with the longest first.
    fn pairs(&self) -> Vec<[Line; 2]> {
        let mut pairs = Vec::new();
        for &joint in &self.tree.order {
            let mut tops = self.tree.children(joint).to_vec();
            tops.retain(|&top| self.length(top) > LEAST_LIMB * self.size);
            tops.sort_by(|&a, &b| self.length(b).total_cmp(&self.length(a)));
            for tops in tops.windows(2) {
                let [one, other] = [tops[0], tops[1]].map(|top| self.line(top));
                let gap = self.across([&one, &other]);
                let is_even = self.length(tops[1]) > (1.0 - UNEVEN) * self.length(tops[0]);
                if is_even && one.len().min(other.len()) >= 2 && gap.y.abs() < 0.3 * gap.length() {
                    pairs.push([one, other]);
                }
            }
        }
        pairs.sort_by(|a, b| self.length(b[0][0]).total_cmp(&self.length(a[0][0])));
        pairs
    }

    /// The two bones of a line that are longest together, without the girdle above them or the digits below.
    fn limb(&self, line: &[JointId]) -> Line {
        let heft = |joints: &&[JointId]| links(self.places, joints).product::<f64>();
        line.windows(3).max_by(|a, b| heft(a).total_cmp(&heft(b))).unwrap_or(line).to_vec()
    }

    /// A line from its first bone that points down, to the floor.
    fn leg(&self, line: &[JointId]) -> Line {
        let is_down = |bone: &[JointId]| span(self.places, bone).normalize_or_zero().y < -0.6;
        let top = line.windows(2).position(is_down).unwrap_or(0).min(line.len().saturating_sub(3));
        let tip = line.iter().position(|&it| self.is_low(it)).unwrap_or(line.len() - 1);
        line[top..=tip.max(top + 2).min(line.len() - 1)].to_vec()
    }

    fn is_low(&self, joint: JointId) -> bool {
        self.at(joint).y < self.floor + ON_THE_FLOOR * self.size
    }

    /// The longest line from a joint that goes some way, and leads to none of the limbs.
    fn branch(&self, from: JointId, way: DVec3, limbs: &[JointId]) -> Line {
        let is_free = |&top: &JointId| {
            let goes = span(self.places, &[&[from], &self.line(top)[..]].concat()).dot(way) > 0.0;
            goes && !limbs.iter().any(|&limb| self.tree.lineage(limb).any(|it| it == top))
        };
        let tops = self.tree.children(from).iter().copied().filter(is_free);
        let top = tops.max_by(|&a, &b| self.length(a).total_cmp(&self.length(b)));
        top.map(|top| self.line(top)).unwrap_or_default()
    }

    /// From the tip of the second of two lines to the tip of the first.
    fn across(&self, [one, other]: [&Line; 2]) -> DVec3 {
        self.at(one[one.len() - 1]) - self.at(other[other.len() - 1])
    }

    /// The way that a pair of legs' knees and toes point, or else the side that is towards +Z.
    fn facing(&self, legs: &[Line; 2]) -> DVec3 {
        let evidence = legs.iter().map(|line| {
            let limb = self.limb(line);
            let [hip, knee, ankle] = [0, 1, limb.len() - 1].map(|index| self.at(limb[index]));
            knee - hip.midpoint(ankle) + self.at(line[line.len() - 1]) - ankle
        });
        let ahead = self.across([&legs[0], &legs[1]]).cross(DVec3::Y).normalize_or(DVec3::Z);
        ahead * ahead.dot(evidence.sum::<DVec3>() + DVec3::Z * (0.01 * self.size)).signum()
    }

    fn chains(&self) -> Option<Vec<(&'static str, Line)>> {
        let stands = |pair: &[Line; 2]| pair.iter().all(|line| self.is_low(line[line.len() - 1]));
        let (mut legs, arms): (Vec<_>, Vec<_>) = self.pairs().into_iter().partition(stands);
        // An animal's skeleton starts from its hips.
        legs.sort_by_key(|pair| self.tree.lineage(pair[0][0]).count());
        let (hind, front) = match &legs[..] {
            [legs] => (legs, arms.first()?),
            [hind, front] => (hind, front),
            _ => return None,
        };
        let (is_biped, tops) =
            (legs.len() == 1, [hind[0][0], hind[1][0], front[0][0], front[1][0]]);
        let (hips, chest) = (self.tree.fork([tops[0], tops[2]])?, self.tree.parent(tops[2])?);
        let forward = match is_biped {
            true => self.facing(hind),
            false => span(self.places, &[hips, chest]).with_y(0.0).try_normalize()?,
        };
        let mut spine: Line = self.tree.lineage(chest).take_while(|&it| it != hips).collect();
        spine.reverse();

        // A head is where its neck first branches, and a joint after it only shows where it ends.
        let mut neck = self.branch(chest, DVec3::Y + forward, &tops);
        // Some rigs hang the arms from the hips, beside the spine.
        let is_spine = |&&it: &&JointId| chest == hips && self.at(it).y < self.at(tops[2]).y;
        spine.extend(neck.drain(..neck.iter().take_while(is_spine).count()));
        let fork = neck.iter().position(|&it| self.tree.children(it).len() > 1);
        neck.truncate(fork.map_or(neck.len().saturating_sub(1).max(2), |at| at + 1));
        let tail = self.branch(self.tree.parent(tops[0])?, -forward, &tops);

        let mut chains =
            vec![("Root", vec![hips]), ("Spine", spine), ("Head", neck), ("Tail", tail)];
        let names = match is_biped {
            true => ["LeftLeg", "RightLeg", "LeftArm", "RightArm"],
            false => ["BackLeftLeg", "BackRightLeg", "FrontLeftLeg", "FrontRightLeg"],
        };
        let limbs = [hind, front].into_iter().flat_map(|[one, other]| {
            let is_left = self.across([one, other]).dot(DVec3::Y.cross(forward)) > 0.0;
            if is_left { [one, other] } else { [other, one] }
        });
        let limbs = limbs.map(|it| if is_biped { self.limb(it) } else { self.leg(it) });
        chains.extend(names.into_iter().zip(limbs));
        Some(chains)
    }
}
