//! The library's maths, against `f64`.

use glam::{DMat4, DQuat, DVec3, EulerRot, Quat, Vec3};
use posec::Transform;
use posec_tests::Play;

const INPUTS: &str =
    "x: float, y: float, t: float, u: vec3, v: vec3, p: quat, q: quat, m: transform, n: transform";

struct Case {
    x: f64,
    y: f64,
    t: f64,
    u: DVec3,
    v: DVec3,
    p: DQuat,
    q: DQuat,
    m: DMat4,
    n: DMat4,
}

fn graph(inputs: &str, outputs: impl Iterator<Item = String>) -> Play {
    let outputs: String = outputs
        .enumerate()
        .map(|(index, output)| format!("output o{index} = {output}\n"))
        .collect();
    Play::new(&format!(
        "asset a = \"std:mannequin\"\ngraph g({inputs}) on a {{\n{outputs}rest_pose()\n}}"
    ))
}

fn set_case(play: &mut Play, rng: &mut fastrand::Rng) -> Case {
    let mut float = || rng.f32() * 6.0 - 3.0;
    let [x, y, t, size] = [float(), float(), float() / 6.0 + 0.5, float() / 4.0 + 1.25];
    let [u, v] = [(); 2].map(|()| Vec3::new(float(), float(), float()));
    let [p, q] = [(); 2].map(|()| Quat::from_xyzw(float(), float(), float(), float()).normalize());
    let mirrored = Vec3::new(size.copysign(x), size.copysign(y), size);
    let [m, n] = [(mirrored, p, u), (Vec3::new(0.5, 2.0, -1.0), q, v)];
    for (name, (scale, rotation, position)) in [("m", m), ("n", n)] {
        play.set(
            name,
            Transform { position: position.into(), rotation: rotation.into(), scale: scale.into() },
        );
    }
    play.set("x", x).set("y", y).set("t", t).set("u", u.to_array()).set("v", v.to_array());
    play.set("p", p.to_array()).set("q", q.to_array()).update(0.0);
    let [m, n] = [m, n]
        .map(|(s, r, t)| DMat4::from_scale_rotation_translation(s.into(), r.as_dquat(), t.into()));
    Case {
        x: x.into(),
        y: y.into(),
        t: t.into(),
        u: u.into(),
        v: v.into(),
        p: p.as_dquat(),
        q: q.as_dquat(),
        m,
        n,
    }
}

/// An expression, and what it should come to. A rotation is judged by what it does to a vector.
type Expected<'a> = (&'a str, &'a dyn Fn(&Case) -> DVec3);

fn compare(expected: &[Expected], wrap: &str) {
    let mut play = graph(INPUTS, expected.iter().map(|case| format!("{wrap}({})", case.0)));
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let case = set_case(&mut play, &mut rng);
        for (index, (text, expected)) in expected.iter().enumerate() {
            let (found, expected) = (
                Vec3::from(play.get::<[f32; 3]>(&format!("o{index}"))).as_dvec3(),
                expected(&case),
            );
            assert!(
                found.distance(expected) < 2e-4 * (1.0 + expected.length()),
                "{text} is {found}, not {expected}"
            );
        }
        assert_eq!(play.faults(), [""; 0]);
    }
}

macro_rules! cases {
    ($c:ident, $wrap:literal, $convert:expr, $($text:literal => $expected:expr,)*) => {
        compare(&[$(($text, &|$c: &Case| $convert($expected))),*], $wrap)
    };
}

#[test]
fn numbers() {
    cases! { c, "vec3", DVec3::splat,
        "abs(x) + min(x, y) * max(x, t)" => c.x.abs() + c.x.min(c.y) * c.x.max(c.t),
        "clamp(x, -1, 2) + saturate(y) * sign(x)" => c.x.clamp(-1.0, 2.0) + c.y.clamp(0.0, 1.0) * c.x.signum(),
        "floor(x) + 10 * ceil(y) + 100 * round(x) + 1000 * int(y)" => c.x.floor() + 10.0 * c.y.ceil() + 100.0 * c.x.round() + 1000.0 * c.y.trunc(),
        "mod(x, y)" => c.x - (c.x / c.y).floor() * c.y,
        "div(x, 0.5)" => (c.x * 2.0).floor(),
        "sqrt(t) + pow(t, abs(x)) + exp(x) + exp2(y)" => c.t.sqrt() + c.t.powf(c.x.abs()) + c.x.exp() + c.y.exp2(),
        "log(t) + 3 * log2(t)" => c.t.ln() + 3.0 * c.t.log2(),
        "sin(x) + 2 * cos(y) + tan(t)" => c.x.sin() + 2.0 * c.y.cos() + c.t.tan(),
        "asin(x) + 2 * acos(y)" => c.x.clamp(-1.0, 1.0).asin() + 2.0 * c.y.clamp(-1.0, 1.0).acos(),
        "degrees(atan2(y, x)) + atan(x)" => c.y.atan2(c.x).to_degrees() + c.x.atan(),
        "wrap_angle(x * 4)" => (c.x * 4.0).sin().atan2((c.x * 4.0).cos()),
        "lerp(x, y, t) + inverse_lerp(1, 5, x)" => c.x * (1.0 - c.t) + c.y * c.t + (c.x - 1.0) / 4.0,
        "smoothstep(0, 1, t)" => 3.0 * c.t.powi(2) - 2.0 * c.t.powi(3),
        "move_towards(x, y, t)" => c.x + (c.y - c.x).clamp(-c.t, c.t),
        "dot(u, v) + length(u) + distance(u, v) + length_squared(v.xz)" => c.u.dot(c.v) + c.u.length() + c.u.distance(c.v) + c.v.x.powi(2) + c.v.z.powi(2),
        "angle_between(u, v)" => c.u.angle_between(c.v),
        "angle_between(p, q)" => 2.0 * c.p.dot(c.q).abs().min(1.0).acos(),
        "signed_angle(u, v)" => { let turn = c.v.x.atan2(c.v.z) - c.u.x.atan2(c.u.z); turn.sin().atan2(turn.cos()) },
        "dot(perpendicular(u), u) + length(perpendicular(u))" => 1.0 + 0.0 * c.x,
        "dot(swing(p, u).xyz, u)" => 0.0 * c.x,
    }
}

#[test]
fn vectors_rotations_and_transforms() {
    let limited = |q: DQuat, limit: f64| {
        let (axis, angle) = if q.w < 0.0 { -q } else { q }.to_axis_angle();
        DQuat::from_axis_angle(axis, angle.min(limit))
    };
    cases! { c, "", std::convert::identity,
        "cross(u, v) + u.zxy * v - u / 2" => c.u.cross(c.v) + DVec3::new(c.u.z, c.u.x, c.u.y) * c.v - c.u / 2.0,
        "normalize(u) + project(u, v) - 2 * reject(u, v)" => c.u.normalize() + c.u.project_onto(c.v) - 2.0 * c.u.reject_from(c.v),
        "clamp_length(u, 3) + move_towards(u, v, 3)" => c.u.clamp_length_max(3.0) + c.u.move_towards(c.v, 3.0),
        "lerp(u, v, t) + clamp(u, vec3(-1), abs(v))" => c.u.lerp(c.v, c.t) + c.u.clamp(DVec3::NEG_ONE, c.v.abs()),
        "p * inverse(q) * u" => c.p * c.q.inverse() * c.u,
        "axis_angle(v, x) * u" => DQuat::from_axis_angle(c.v.normalize(), c.x) * c.u,
        "axis_angle(axis_of(p), angle_of(p)) * u" => c.p * c.u,
        "euler(x, y, t) * u" => DQuat::from_euler(EulerRot::YXZ, c.x, c.y, c.t) * c.u,
        "rotation_between(u, v) * (u + vec3(1))" => DQuat::from_rotation_arc(c.u.normalize(), c.v.normalize()) * (c.u + 1.0),
        "rotation_between(u, v * t * t * t * 0.01 - u) * normalize(u)" => (c.v * c.t.powi(3) * 0.01 - c.u).normalize(),
        "rotation_between(u, -u) * u" => -c.u,
        "look_rotation(u, v) * vec3(0, 2, 1)" => c.u.normalize() + 2.0 * c.v.reject_from(c.u).normalize(),
        "clamp_angle(p, 100deg) * u" => limited(c.p, 100f64.to_radians()) * c.u,
        "swing(p, v) * twist(p, v) * u + twist(p, v) * v" => c.p * c.u + c.v,
        "slerp(p, q, t) * u" => c.p.slerp(c.q, c.t) * c.u,
        "lerp(p, q, t) * u" => c.p.lerp(c.q, c.t) * c.u,
        "n * u" => c.n.transform_point3(c.u),
        "(m * n) * u" => (c.m * c.n).transform_point3(c.u),
        "inverse(m) * v" => c.m.inverse().transform_point3(c.v),
        "lerp(m, n, t).position" => c.u.lerp(c.v, c.t),
    }
}

#[test]
fn ints_divide_downwards() {
    let mut play =
        graph("a: int, b: int", ["div(a, b)", "mod(a, b)"].map(String::from).into_iter());
    for (a, b) in (-7..=7).chain([i32::MAX]).flat_map(|a| [-3, -1, 1, 2, 4].map(|b| (a, b))) {
        play.set("a", a).set("b", b).update(0.0);
        let quotient = (f64::from(a) / f64::from(b)).floor();
        assert_eq!(
            (play.get("o0"), play.get("o1")),
            (quotient as i32, (f64::from(a) - quotient * f64::from(b)) as i32)
        );
    }
}

#[test]
fn nothing_degenerate_makes_a_nan() {
    let cases = [
        ("normalize(zero)", [0.0; 3]),
        ("project(one, zero) + perpendicular(zero) + axis_of(quat(zero, 1))", [0.0; 3]),
        ("rotation_between(zero, one) * one", [1.0; 3]),
        ("rotation_between(one, zero) * one", [1.0; 3]),
        ("axis_angle(zero, 90deg) * look_rotation(zero) * one", [1.0; 3]),
        ("slerp(quat(zero, 1), quat(zero, -1), 0.5) * one", [1.0; 3]),
        ("look_rotation(vec3(0, 1, 0) + zero) * vec3(0, 0, 1)", [0.0, 1.0, 0.0]),
        (
            "vec3(inverse_lerp(zero.x, 0, 5), smoothstep(zero.x, 0, 5), angle_between(zero, one))",
            [0.0, 1.0, 0.0],
        ),
    ];
    let mut play =
        graph("zero = vec3(0), one = vec3(1)", cases.iter().map(|case| case.0.to_owned()));
    play.update(0.0);
    for (index, (text, expected)) in cases.into_iter().enumerate() {
        assert!(
            Vec3::from(play.get::<[f32; 3]>(&format!("o{index}")))
                .abs_diff_eq(expected.into(), 1e-6),
            "{text}"
        );
    }
    assert_eq!(play.faults(), [""; 0]);
}
