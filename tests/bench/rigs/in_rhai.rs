//! The two-bone unit in Rhai, on native vectors and with no limits set.

use std::hint::black_box;
use std::time::Instant;

use glam::{Quat, Vec3A};
use rhai::{Array, CallFnOptions, Dynamic, Engine, Scope};

use super::by_hand::{Joint, Limb};
use crate::Result;

const CALLS: u32 = 50;
const ROUNDS: usize = 200;

/// The seconds for one call. It fails unless that agrees with the Rust.
pub fn two_bone(limb: &Limb<3>, pose: &[Joint], target: Vec3A, pole: Vec3A) -> Result<f64> {
    let mut engine = Engine::new();
    posec::rhai::register(&mut engine);
    engine.set_max_expr_depths(0, 0);
    let script = engine.compile(include_str!("two_bone.rhai"))?;
    let value = |kind: &str, lanes: &[f32]| {
        let lanes: Vec<_> = lanes.iter().map(|lane| format!("{lane:.9}")).collect();
        engine.eval::<Dynamic>(&format!("{kind}({})", lanes.join(", ")))
    };
    let (mut positions, mut rotations) = (Array::new(), Array::new());
    for joint in limb.above.iter().chain(&limb.chain).map(|&joint| pose[joint]) {
        positions.push(value("vec3", joint.position.as_ref())?);
        rotations.push(value("quat", joint.rotation.as_ref())?);
    }
    let arguments =
        (positions, rotations, value("vec3", target.as_ref())?, value("vec3", pole.as_ref())?);
    let call = || {
        let options = CallFnOptions::new().eval_ast(false);
        engine.call_fn_with_options::<Array>(
            options,
            &mut Scope::new(),
            &script,
            "two_bone",
            arguments.clone(),
        )
    };

    let mut expected = pose.to_vec();
    limb.two_bone(&mut expected, target, pole);
    for (found, joint) in call()?.into_iter().zip(limb.chain) {
        let mut scope = Scope::new();
        scope.push("q", found);
        let mut lane =
            |name| engine.eval_with_scope::<f64>(&mut scope, name).map(|lane| lane as f32);
        let found = Quat::from_xyzw(lane("q.x")?, lane("q.y")?, lane("q.z")?, lane("q.w")?);
        if !found.abs_diff_eq(expected[joint].rotation, 1e-4) {
            return Err("the Rhai unit and the Rust one differ".into());
        }
    }
    let round = |_| {
        let start = Instant::now();
        (0..CALLS).for_each(|_| _ = black_box(call()));
        start.elapsed().as_secs_f64() / f64::from(CALLS)
    };
    Ok((0..ROUNDS).map(round).fold(f64::MAX, f64::min))
}
