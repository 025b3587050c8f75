//! The five measures of one looping gait, worked out the plain way: from two whole runs, one of which is the clip alone.

use glam::{DQuat, DVec3, Vec3Swizzles};
use serde_json::Value;

pub const LEGS: [[&str; 3]; 2] = [["calf_l", "foot_l", "ball_l"], ["calf_r", "foot_r", "ball_r"]];

fn lanes<const N: usize>(value: &Value) -> [f64; N] {
    std::array::from_fn(|lane| value[lane].as_f64().unwrap())
}

fn in_model(frame: &Value, bone: &str) -> DVec3 {
    lanes(&frame["bones"][bone]["position"]).into()
}

fn path(frames: &[Value], bone: &str) -> Vec<DVec3> {
    let place = |frame: &Value| {
        let turn = DQuat::from_array(lanes(&frame["root"]["rotation"]));
        turn * in_model(frame, bone) + DVec3::from(lanes(&frame["root"]["position"]))
    };
    frames.iter().map(place).collect()
}

fn most(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(0.0, f64::max)
}

fn over_ground(ground: &str, point: DVec3) -> f64 {
    let at = (point.z - 1.0).max(0.0) % 10.0;
    let along = at.min(3.5).min(8.5 - at).max(0.0);
    match ground {
        "slope" => point.y - along * 25f64.to_radians().tan(),
        "stairs" => point.y - (along / 0.35).ceil().min(10.0) * 0.15,
        _ => point.y,
    }
}

/// The runs of frames in which a toe is low and nearly still.
fn stances(toe: &[DVec3]) -> Vec<Vec<usize>> {
    let low = toe.iter().map(|point| point.y).fold(f64::MAX, f64::min);
    let pace = toe[0].xz().distance(toe[toe.len() - 1].xz()) / toe.len() as f64;
    let is_down =
        |at: usize| toe[at].y < low + 0.03 && toe[at].xz().distance(toe[at - 1].xz()) < pace / 4.0;
    let down: Vec<usize> = (0..toe.len()).filter(|&at| is_down(at.max(1))).collect();
    down.chunk_by(|a, b| a + 1 == *b).filter(|run| run.len() > 2).map(Vec::from).collect()
}

/// Jolt, slide, crouch, sink and hover, in metres.
pub fn measures(alone: &[Value], judged: &[Value], ground: &str) -> [f64; 5] {
    let paths = |bone| (path(alone, bone), path(judged, bone));
    let jolt =
        |path: &[DVec3]| most(path.windows(3).map(|it| (it[0] - 2.0 * it[1] + it[2]).length()));
    let bones = LEGS.into_iter().flatten().chain(["pelvis"]);
    let jolts = bones.map(paths).map(|(before, after)| jolt(&after) - jolt(&before));
    let drops =
        alone.iter().zip(judged).map(|(a, b)| in_model(a, "pelvis").y - in_model(b, "pelvis").y);
    let (mut slides, mut depths, mut gaps) = (Vec::new(), Vec::new(), Vec::new());
    for [_, ankle, toe] in LEGS {
        let sole = [ankle, toe].map(paths);
        for (before, after) in &sole {
            let own = most(before.iter().map(|point| -point.y));
            depths.extend(after.iter().map(|&point| -over_ground(ground, point) - own));
        }
        let (before, after) = &sole[1];
        for stance in stances(before) {
            let slid = |path: &[DVec3], at: usize| path[stance[0]].xz().distance(path[at].xz());
            slides.extend(stance[2..].iter().map(|&at| slid(after, at) - slid(before, at)));
            // The middle of a stance that the run cuts short is not known.
            if !stance.contains(&(before.len() - 1)) {
                let middle = stance[stance.len() / 2];
                let gap = |(before, after): &(Vec<DVec3>, Vec<DVec3>)| {
                    over_ground(ground, after[middle]) - before[middle].y
                };
                gaps.push(gap(&sole[0]).min(gap(&sole[1])));
            }
        }
    }
    [most(jolts), most(slides), most(drops), most(depths), most(gaps)]
}
