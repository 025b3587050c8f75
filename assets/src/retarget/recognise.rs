//! Finds a skeleton's limbs. Only the hands, the feet, the head and the fingers are known by name, which every
//! convention spells much alike. The rest follows from the way between them.

use posec_kernels::JointId;

use super::place::{Place, in_model};
use crate::asset::Skeleton;
use crate::names::{SIDES, has_word};
use crate::prepare::is_control;

/// Joints that each hang somewhere below the one before.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chain {
    pub name: String,
    pub joints: Vec<JointId>,
}

#[derive(Clone, Debug, Default)]
pub struct Recognised {
    /// The library's contract that the chains fulfil, if any.
    pub contract: Option<&'static str>,
    pub chains: Vec<Chain>,
}

impl Chain {
    pub fn is_leg(&self) -> bool {
        has_word(&self.name, &["leg"]) && self.joints.len() >= 3
    }
}

const FEET: &[&str] = &["foot", "ankle", "paw", "hoof"];
const HANDS: &[&str] = &["hand", "wrist"];
/// What lies between the trunk and a limb.
const GIRDLES: &[&str] = &[
    "clavicle",
    "collar",
    "shoulder",
    "scapula",
    "hip",
    "pelvis",
    "buttock",
    "lhipjoint",
    "rhipjoint",
    "lclavicle",
    "rclavicle",
];
const FINGERS: [(&str, &[&str]); 5] = [
    ("Thumb", &["thumb"]),
    ("Index", &["index"]),
    ("Middle", &["middle", "mid"]),
    ("Ring", &["ring"]),
    ("Pinky", &["pinky", "little"]),
];

/// As a share of the height of a limb's top, how near the floor an animal's paw rests.
const PAW_HEIGHT: f64 = 0.2;

struct Finder<'a> {
    skeleton: &'a Skeleton,
    places: Vec<Place>,
    children: Vec<Vec<JointId>>,
}

impl Finder<'_> {
    fn name(&self, joint: JointId) -> &str {
        &self.skeleton.joints[joint.index()].name
    }

    fn has(&self, joint: JointId, words: &[&str]) -> bool {
        has_word(self.name(joint), words)
    }

    fn height(&self, joint: JointId) -> f64 {
        self.places[joint.index()].position.y
    }

    /// A control, a twist bone, or the second half of a Rigify bone.
    fn is_helper(&self, joint: JointId) -> bool {
        let parent = self.skeleton.joints[joint.index()].parent.map(|parent| self.name(parent));
        is_control(self.name(joint))
            || self.has(joint, &["twist", "org", "tweak"])
            || self.has(joint, &SIDES)
                && parent.is_some()
                && self.name(joint).strip_suffix(".001") == parent
    }

    /// The topmost joints on one side that have one of some words. The side may run into the word, as in `lfoot`.
    fn ends(&self, side: [&str; 2], words: &[&str]) -> Vec<JointId> {
        let run_in: Vec<String> = words.iter().map(|word| [side[0], word].concat()).collect();
        let run_in: Vec<&str> = run_in.iter().map(String::as_str).collect();
        let is_end = |&joint: &JointId| {
            (self.has(joint, &side) && self.has(joint, words) || self.has(joint, &run_in))
                && !self.is_helper(joint)
        };
        let is_topmost =
            |&joint: &JointId| !self.skeleton.lineage(joint).skip(1).any(|it| is_end(&it));
        self.skeleton.ids().filter(is_end).filter(is_topmost).collect()
    }

    /// For a skeleton that only numbers a limb's joints, as in `leg_L_3`: the third of each such line.
    fn numbered_ends(&self, side: [&str; 2], word: &str) -> Vec<JointId> {
        let is_part = |joint| {
            self.has(joint, &[word]) && !self.has(joint, &["end", "nub"]) && !self.is_helper(joint)
        };
        self.ends(side, &[word])
            .into_iter()
            .filter_map(|top| self.longest(top, is_part).get(2).copied())
            .collect()
    }

    fn fork(&self, [one, other]: [JointId; 2]) -> Option<JointId> {
        let above = self.skeleton.above([other]);
        self.skeleton.lineage(one).find(|joint| above[joint.index()])
    }

    /// From just below `top` down to `tip`.
    fn way(&self, top: JointId, tip: JointId) -> Vec<JointId> {
        let mut way: Vec<_> =
            self.skeleton.lineage(tip).take_while(|&joint| joint != top).collect();
        way.reverse();
        way
    }

    /// The longest line of joints from `top` down that all pass a test.
    fn longest(&self, top: JointId, passes: impl Fn(JointId) -> bool) -> Vec<JointId> {
        let (mut level, mut tip) = (vec![top], top);
        while let Some(&first) = level.first() {
            tip = first;
            let below = level.iter().flat_map(|joint| &self.children[joint.index()]);
            level = below.copied().filter(|&joint| passes(joint)).collect();
        }
        [top].into_iter().chain(self.way(top, tip)).collect()
    }

    /// For each of a pair of limbs, its girdle if it has one, and its three joints or more.
    fn limbs(&self, ends: [JointId; 2]) -> Option<[(Option<JointId>, Vec<JointId>); 2]> {
        let fork = self.fork(ends)?;
        let limbs = ends.map(|end| {
            let mut way = self.way(fork, end);
            way.retain(|&joint| !self.is_helper(joint));
            let girdles = way
                .iter()
                .take(way.len().saturating_sub(3))
                .take_while(|&&it| self.has(it, GIRDLES));
            let limb = way.split_off(girdles.count());
            (way.first().copied(), limb)
        });
        limbs.iter().all(|limb| limb.1.len() >= 3).then_some(limbs)
    }

    /// An animal's leg goes on past what is called its foot, to where it meets the ground.
    fn to_the_ground(&self, leg: &mut Vec<JointId>, floor: f64) {
        let highest = floor + PAW_HEIGHT * (self.height(leg[0]) - floor);
        let more = self.longest(leg[leg.len() - 1], |joint| !self.is_helper(joint));
        let taken =
            more.iter().position(|&joint| self.height(joint) < highest).unwrap_or(more.len() - 1);
        leg.extend(&more[1..=taken]);
    }

    /// The first three joints of a finger. 3ds Max numbers its fingers from the thumb.
    fn finger(&self, hand: JointId, number: usize, words: &[&str]) -> Option<Vec<JointId>> {
        let numbered = format!("Finger{number}");
        let is_part = |joint: JointId| {
            (self.has(joint, words) || self.name(joint).contains(&numbered))
                && !self.has(joint, &["metacarpal", "palm", "end", "leaf", "nub"])
                && !self.is_helper(joint)
        };
        let below = self.skeleton.below(&[hand]);
        let first = self.skeleton.ids().find(|&joint| below[joint.index()] && is_part(joint))?;
        let finger: Vec<_> = self.longest(first, is_part).into_iter().take(3).collect();
        (finger.len() > 1).then_some(finger)
    }
}

/// It finds nothing in a skeleton without a pair of legs that end in feet, or whose joints are numbered.
pub fn recognise(skeleton: &Skeleton) -> Recognised {
    let mut children = vec![Vec::new(); skeleton.joints.len()];
    for (id, joint) in skeleton.ids().zip(&skeleton.joints) {
        joint.parent.iter().for_each(|parent| children[parent.index()].push(id));
    }
    find(&Finder { skeleton, places: in_model(skeleton, &skeleton.rest_pose()), children })
        .unwrap_or_default()
}

fn find(finder: &Finder) -> Option<Recognised> {
    let Finder { skeleton, .. } = *finder;
    let sides = [["l", "left"], ["r", "right"]];
    let [mut feet, mut hands] =
        [FEET, HANDS].map(|words| sides.map(|side| finder.ends(side, words)));
    let is_numbered = feet.iter().all(Vec::is_empty);
    if is_numbered {
        [feet, hands] =
            ["leg", "arm"].map(|word| sides.map(|side| finder.numbered_ends(side, word)));
    }
    for (feet, hands) in feet.iter_mut().zip(&mut hands) {
        // An animal's front feet are its hands.
        let front = feet.iter().position(|&foot| finder.has(foot, &["front", "fore"]));
        hands.extend(front.map(|front| feet.remove(front)));
    }
    let pair = |ends: &[Vec<JointId>; 2]| Some([*ends[0].first()?, *ends[1].first()?]);
    let (feet, hands) = (pair(&feet)?, pair(&hands));
    let (mut legs, mut arms) = (finder.limbs(feet)?, hands.and_then(|hands| finder.limbs(hands)));
    let fork = finder.fork(feet)?;
    let hips = skeleton
        .lineage(fork)
        .find(|&it| finder.has(it, &["hip", "hips", "pelvis"]))
        .unwrap_or(fork);

    let (at, below) =
        (|joint: JointId| finder.places[joint.index()].position, skeleton.below(&[hips]));
    let floor = skeleton
        .ids()
        .filter(|it| below[it.index()])
        .map(|it| finder.height(it))
        .fold(f64::MAX, f64::min);
    let is_quadruped = arms.as_ref().zip(hands).is_some_and(|(arms, hands)| {
        let trunk = at(arms[0].1[0]) - at(legs[0].1[0]);
        trunk.y < 0.5 * trunk.length()
            && finder.height(hands[0]) - floor < 0.5 * (finder.height(hips) - floor)
    });

    let mut chains = vec![("Root".to_owned(), vec![hips])];
    let is_part = |joint: &JointId, words| {
        below[joint.index()] && finder.has(*joint, words) && !finder.is_helper(*joint)
    };
    let chest = hands.filter(|_| arms.is_some()).and_then(|hands| finder.fork(hands));
    // Rigify's spine runs on to the head.
    let numbered = || {
        finder
            .longest(chest?, |joint| is_part(&joint, &["spine"]))
            .pop()
            .filter(|&it| Some(it) != chest)
    };
    let head = skeleton.ids().find(|joint| is_part(joint, &["head"])).or_else(numbered);
    let head =
        head.or_else(|| skeleton.ids().rfind(|joint| is_numbered && is_part(joint, &["neck"])));
    let mut spine = chest
        .filter(|it| below[it.index()])
        .or(head)
        .map_or(Vec::new(), |top| finder.way(hips, top));
    spine.truncate(
        spine.iter().position(|&it| finder.has(it, &["neck", "head"])).unwrap_or(spine.len()),
    );
    let neck = head.map(|head| finder.way(hips, head)).unwrap_or_default();
    let neck = neck.into_iter().filter(|joint| !spine.contains(joint)).collect();
    chains.extend([("Spine".into(), spine), ("Head".into(), neck)]);

    for (index, side) in ["Left", "Right"].into_iter().enumerate() {
        let Some((girdle, arm)) = arms.as_mut().map(|arms| &mut arms[index]) else { break };
        let hand = arm[arm.len() - 1];
        if is_quadruped {
            finder.to_the_ground(arm, floor);
        }
        let name = if is_quadruped { format!("Front{side}Leg") } else { format!("{side}Arm") };
        chains.extend([(name, arm.clone()), (format!("{side}Clavicle"), Vec::from_iter(*girdle))]);
        for (number, (name, words)) in FINGERS.into_iter().enumerate() {
            chains.extend(
                finder.finger(hand, number, words).map(|finger| (format!("{side}{name}"), finger)),
            );
        }
    }
    for (side, (_, leg)) in ["Left", "Right"].into_iter().zip(&mut legs) {
        if is_quadruped {
            finder.to_the_ground(leg, floor);
            chains.push((format!("Back{side}Leg"), leg.clone()));
            continue;
        }
        let is_toe = |&joint: &JointId| {
            finder.has(joint, &["toe", "toes", "ball", "ltoes", "rtoes"])
                || is_numbered && finder.has(joint, &["leg"])
        };
        let toe = finder.children[leg[leg.len() - 1].index()].iter().copied().find(is_toe);
        chains.extend([
            (format!("{side}Leg"), leg.clone()),
            (format!("{side}Toe"), Vec::from_iter(toe)),
        ]);
    }
    let tail = skeleton.ids().find(|joint| is_part(joint, &["tail"]));
    chains.extend(
        tail.map(|top| ("Tail".into(), finder.longest(top, |joint| is_part(&joint, &["tail"])))),
    );

    chains.retain(|chain| !chain.1.is_empty());
    let is_whole = arms.is_some() && chains.iter().any(|chain| chain.0 == "Spine");
    Some(Recognised {
        contract: is_whole.then_some(if is_quadruped { "Quadruped" } else { "Biped" }),
        chains: chains.into_iter().map(|(name, joints)| Chain { name, joints }).collect(),
    })
}
