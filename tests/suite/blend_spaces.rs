//! 2D blends. Each sample has a curve of its own, so the pose's curves are the weights.

use std::f32::consts::TAU;
use std::fmt::Write;

use fastrand::Rng;
use glam::{DVec2, Vec2, Vec3, vec2};
use posec::{Engine, Transform};
use posec_tests::{Play, load_with};

use crate::stick::{ASSET, assert_at, file, play, yaw};

fn script(keys: &[Vec2], polar: bool) -> String {
    let (mut script, mut list) = (String::new(), String::new());
    for (i, key) in keys.iter().enumerate() {
        writeln!(script, "curve W{i}\nclip c{i} = \"X\" {{ curve W{i} = 1 }}").unwrap();
        write!(list, "vec2({:?}, {:?}): c{i}, ", key.x, key.y).unwrap();
    }
    format!("{script}graph g(at: vec2) on stick {{ blend2d(at, [{list}], polar: {polar}) }}")
}

struct Space {
    play: Play,
    keys: Vec<Vec2>,
}

impl Space {
    fn new(keys: &[Vec2], polar: bool) -> Self {
        Self { play: play(&script(keys, polar)), keys: keys.to_vec() }
    }

    fn weights(&mut self, at: Vec2) -> Vec<f32> {
        self.play.set("at", at.to_array()).step(0.0);
        assert_eq!(self.play.faults(), [""; 0], "at {at} in {:?}", self.keys);
        let weights: Vec<_> =
            (0..self.keys.len()).map(|i| self.play.curve(&format!("W{i}"))).collect();
        let sound =
            weights.iter().all(|&it| it >= 0.0) && (weights.iter().sum::<f32>() - 1.0).abs() < 1e-5;
        assert!(sound, "{weights:?} at {at} in {:?}", self.keys);
        weights
    }

    #[track_caller]
    fn expect(&mut self, at: Vec2, expected: &[f32]) {
        let found = self.weights(at);
        assert!(difference(&found, expected) < 1e-3, "at {at}, {found:?} is not {expected:?}");
    }

    fn each_sample_is_alone_on_its_key(&mut self) {
        for (i, key) in self.keys.clone().into_iter().enumerate() {
            let weights = self.weights(key);
            let alone = weights.iter().enumerate().all(|(j, &weight)| (weight > 0.0) == (i == j));
            assert!(alone, "{weights:?} on key {i} of {:?}", self.keys);
        }
    }

    /// Halves the way between random points towards the greater change. Only a jump outlasts that.
    fn has_no_jumps(&mut self, rng: &mut Rng) {
        let reach = self.keys.iter().fold(Vec2::splat(0.1), |most, key| most.max(key.abs())) * 1.5;
        for _ in 0..40 {
            let mut ends = [(); 2].map(|()| point(rng) * reach).map(|at| (at, self.weights(at)));
            for _ in 0..16 {
                let at = ends[0].0.midpoint(ends[1].0);
                let weights = self.weights(at);
                let calmer = difference(&ends[0].1, &weights) > difference(&ends[1].1, &weights);
                ends[usize::from(calmer)] = (at, weights);
            }
            assert!(difference(&ends[0].1, &ends[1].1) < 0.03, "{ends:?} in {:?}", self.keys);
        }
    }
}

fn difference(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
}

fn point(rng: &mut Rng) -> Vec2 {
    vec2(rng.f32(), rng.f32()) * 2.0 - 1.0
}

fn ring(count: u8, speed: f32) -> Vec<Vec2> {
    (0..count).map(|i| Vec2::from_angle(TAU * f32::from(i) / f32::from(count)) * speed).collect()
}

fn grid(side: u8) -> Vec<Vec2> {
    let along = |i: u8| f32::from(i) / f32::from(side - 1) * 2.0 - 1.0;
    (0..side * side).map(|i| vec2(along(i % side) * 90.0, along(i / side) * 0.7)).collect()
}

fn strafes() -> Vec<Vec2> {
    [vec![Vec2::ZERO], ring(8, 1.4), ring(8, 3.5), ring(8, 6.0)].concat()
}

/// Ties, lines and lines that are nearly straight, in a shuffled order; and some scattered keys.
fn awkward_spaces(rng: &mut Rng) -> Vec<Vec<Vec2>> {
    let line = [-0.9, -0.2, 0.1, 0.33, 1.0].map(|t| vec2(0.3, 0.7) * t + vec2(0.1, 0.0));
    let mut spaces = vec![
        vec![vec2(1.0, 2.0)],
        vec![Vec2::ZERO],
        ring(2, 1.0),
        ring(3, 1.0),
        ring(4, 1.0),
        ring(12, 2.0),
        ring(4, 1.0)[..3].to_vec(),
        line.to_vec(),
        [&line[..], &[vec2(-1.0, 0.5)]].concat(),
        grid(4),
        grid(5),
        strafes(),
        (0..14).map(|_| point(rng)).collect(),
    ];
    spaces.iter_mut().for_each(|keys| rng.shuffle(keys));
    spaces
}

#[test]
fn weights_are_whole_on_a_sample_and_continuous_everywhere() {
    let rng = &mut Rng::with_seed(1);
    for keys in awkward_spaces(rng) {
        for polar in [false, true] {
            let mut space = Space::new(&keys, polar);
            space.each_sample_is_alone_on_its_key();
            space.has_no_jumps(rng);
            for far in [Vec2::ZERO, vec2(1e9, -3e8), Vec2::MAX, Vec2::splat(1e-30)] {
                space.weights(far);
            }
        }
    }
}

/// Of all the triangles that hold a point, Delaunay's has the least weighted sum of squares.
fn least_squares(points: &[DVec2], at: DVec2) -> Option<f64> {
    let triples =
        (0..points.len()).flat_map(|c| (0..c).flat_map(move |b| (0..b).map(move |a| [a, b, c])));
    let sums = triples.filter_map(|triple| {
        let [a, b, c] = triple.map(|i| points[i] - at);
        let areas = [b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)];
        let [u, v, w] = areas.map(|area| area / areas.iter().sum::<f64>());
        let sum = u * a.length_squared() + v * b.length_squared() + w * c.length_squared();
        (u >= 0.0 && v >= 0.0 && w >= 0.0 && sum.is_finite()).then_some(sum)
    });
    sums.min_by(f64::total_cmp)
}

#[test]
fn triangles_are_delaunay_and_a_point_outside_goes_to_the_nearest_edge() {
    let rng = &mut Rng::with_seed(2);
    let mut spaces = awkward_spaces(rng);
    spaces.extend([6, 9, 25, 64].map(|count| (0..count).map(|_| point(rng)).collect()));
    for keys in spaces.into_iter().filter(|keys| keys.len() > 2) {
        let mut space = Space::new(&keys, false);
        let [low, high] =
            [Vec2::min, Vec2::max].map(|pick| keys.iter().copied().reduce(pick).unwrap());
        let points: Vec<_> =
            keys.iter().map(|key| ((key - low) / (high - low)).as_dvec2()).collect();
        for _ in 0..2000 / keys.len().max(20) {
            let at = point(rng) * 0.7 + 0.5;
            let (weights, at) = (space.weights(low + at * (high - low)), at.as_dvec2());
            assert!(weights.iter().filter(|&&weight| weight > 0.0).count() <= 3);
            let shares =
                || points.iter().zip(&weights).map(|(point, &it)| (point - at, f64::from(it)));
            let miss = shares().map(|(offset, share)| offset * share).sum::<DVec2>();
            if let Some(least) = least_squares(&points, at) {
                let sum: f64 =
                    shares().map(|(offset, share)| offset.length_squared() * share).sum();
                assert!(
                    miss.length() < 2e-3 && sum < least + 1e-3,
                    "{weights:?} at {at} in {keys:?}"
                );
            } else {
                let nearest = shares().all(|(offset, _)| (offset - miss).dot(miss) > -1e-3);
                assert!(nearest, "{weights:?} at {at} in {keys:?}");
            }
        }
    }
}

#[test]
fn keys_in_a_line_blend_as_in_one_dimension() {
    // Rounding leaves these a little off the axis.
    let keys = [3.0, 0.0, 1.0].map(|speed| Vec2::from_angle(TAU / 4.0) * speed);
    let mut space = Space::new(&keys, false);
    space.expect(vec2(5.0, 0.25), &[0.0, 0.75, 0.25]);
    space.expect(vec2(-1.0, 2.5), &[0.75, 0.0, 0.25]);
    space.expect(vec2(0.0, -2.0), &[0.0, 1.0, 0.0]);
}

#[test]
fn a_square_is_cut_the_same_way_however_it_is_listed() {
    let (mut keys, mut shares) = (ring(4, 1.0), [0.0, 0.5, 0.0, 0.5]);
    for _ in 0..4 {
        Space::new(&keys, false).expect(Vec2::ZERO, &shares);
        keys.rotate_left(1);
        shares.rotate_left(1);
    }
}

#[test]
fn a_polar_blend_keeps_its_speed_in_every_direction() {
    let keys = strafes();
    let mut space = Space::new(&keys, true);
    for heading in ring(37, 1.0) {
        for speed in [0.3f32, 1.4, 2.0, 3.5, 5.0, 6.0, 9.0] {
            let weights = space.weights(heading * speed);
            let shares = || keys.iter().zip(&weights);
            let blended: f32 = shares().map(|(key, share)| key.length() * share).sum();
            // Gradient bands are only near to linear between two rings.
            let (tolerance, degrees) =
                if speed == 2.0 || speed == 5.0 { (0.3, 7.0) } else { (1e-3, 2.0) };
            assert!((blended - speed.min(6.0)).abs() < tolerance, "{blended} at {speed}");
            let travel: Vec2 = shares().map(|(key, share)| key * share).sum();
            assert!(
                travel.angle_to(heading).abs().to_degrees() < degrees,
                "{travel} for {heading}"
            );
        }
    }
    let mut space = Space::new(&ring(4, 2.0), true);
    space.expect(Vec2::splat(2f32.sqrt()), &[0.5, 0.5, 0.0, 0.0]);
    space.expect(Vec2::X, &[0.625, 0.125, 0.125, 0.125]);
}

#[test]
fn bad_keys_do_not_compile() {
    let many: Vec<_> = (0..65).map(|i| vec2(i as f32, 0.0)).collect();
    let graph = |keys| format!("graph g(at: vec2) on stick {{ blend2d(at, [{keys}]) }}");
    let twice = [Vec2::X, Vec2::Y, Vec2::X];
    for (script, message) in [
        (script(&twice, false), "are the same"),
        (script(&twice, true), "are the same"),
        (script(&[Vec2::X, Vec2::X], false), "are the same"),
        (script(&[strafes(), vec![vec2(6.0, 1e-6)]].concat(), false), "are the same"),
        (script(&many, false), "at most 64"),
        (graph("vec2(0): \"X\", vec2(1 / 0.0): \"Y\""), "infinite"),
        (graph("vec2(0): \"X\", at: \"Y\""), "each key of a 2D blend must be known when compiling"),
    ] {
        let files = [("stick.gltf", &*file(Transform::IDENTITY))];
        let error = load_with(Engine::new(), &format!("{script}\n{ASSET}"), &files)
            .unwrap_err()
            .to_string();
        assert!(error.contains(message) && error.contains("test.pose"), "{error}");
    }
}

#[test]
fn a_point_that_is_not_finite_is_a_fault() {
    for polar in [false, true] {
        let mut play = play(&format!(
            "graph g(x: float) on stick {{ blend2d(vec2(x / x, 1), [vec2(0): \"X\", vec2(1): \"Y\", vec2(0, 1): \"X\"], {polar}) }}"
        ));
        assert!(play.step(0.1).joint("hand").is_finite());
        assert!(play.faults()[0].contains("the point of a 2D blend"));
    }
}

#[test]
fn clips_play_in_step_and_poses_are_only_blended() {
    let graph = |x, y| {
        format!("graph g on stick {{ blend2d(vec2(1), [vec2(0, 2): {x}, vec2(2, 0): {y}]) }}")
    };
    // Halfway between loops of one second and of two, a loop takes one and a half.
    assert_at(play(&graph("\"X\"", "\"Y\"")).step(0.75), "base", [0.25, 0.25, 0.0]);
    assert_at(play(&graph("play(\"X\")", "play(\"Y\")")).step(0.75), "base", [0.375, 0.1875, 0.0]);
}

#[test]
fn an_aim_offset_adds_a_blend_to_its_base() {
    let mut play = play(
        "clip ahead = \"Bent\" { additive from \"Bent\" }
        clip aside = \"Bent\" { additive from \"X\" }
        graph g(at: vec2, w = 1.0) on stick {
            sample(\"Wag\", 1s) |> aim_offset(at, [vec2(0): ahead, vec2(90deg, 0): aside], weight: w)
        }",
    );
    for (turn, weight, degrees) in [(0.0f32, 1.0f32, 40.0), (45.0, 1.0, 85.0), (120.0, 0.5, 85.0)] {
        play.set("at", [turn.to_radians(), 0.3]).set("w", weight).step(0.1);
        assert_at(&play, "hand", Vec3::Z + yaw(degrees) * Vec3::Z);
    }
}

#[test]
fn one_graph_has_room_for_many_spaces_with_computed_keys() {
    let rng = &mut Rng::with_seed(3);
    let space = |i: usize| {
        let (count, turn, polar) = (if i < 8 { 25 } else { 5 }, rng.f32() + 1.0, i > 20);
        format!(
            "1: blend2d(at, [vec2(sin(i * {turn}), cos(i * {turn})) * i: x for i in 0..{count}], {polar})"
        )
    };
    let spaces: Vec<_> = (0..40).map(space).collect();
    let mut play = play(&format!(
        "clip x = \"X\"\ngraph g(at: vec2) on stick {{ mix([{}]) }}",
        spaces.join(",\n")
    ));
    assert_at(play.set("at", [0.5f32, 1.0]).step(0.25), "base", [0.25, 0.0, 0.0]);
    assert_eq!(play.faults(), [""; 0]);
}
