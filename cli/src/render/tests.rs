//! Draws shapes whose pictures can be worked out on paper.

use glam::{Mat4, Vec2, Vec3, vec3};
use posec_assets::mannequin::mannequin;
use posec_assets::{Binding, Joint, Mesh, Morph, Skeleton};
use posec_kernels::{JointId, Transform};

use super::image::Image;
use super::*;

const RED: usize = 0;
const GREEN: usize = 1;
const BLUE: usize = 2;
const SIZE: u32 = 120;

/// Flat shapes of pure colours on a single joint. Each is a fan of corners.
fn shapes(shapes: &[(usize, &[Vec3])]) -> Asset {
    let mesh = |&(channel, corners): &(usize, &[Vec3])| Mesh {
        name: String::new(),
        morphs: Vec::new(),
        bindings: vec![Binding {
            joint: Some(JointId(0)),
            inverse_bind: Mat4::IDENTITY.to_cols_array_2d(),
        }],
        positions: corners.iter().map(|corner| corner.to_array()).collect(),
        normals: vec![[0.0; 3]; corners.len()],
        influences: vec![[0; 8]; corners.len()],
        weights: vec![[1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]; corners.len()],
        triangles: (2..corners.len() as u32).map(|i| [0, i - 1, i]).collect(),
        color: Vec3::AXES[channel].into(),
    };
    let root = Joint { name: "root".into(), parent: None, rest: Transform::IDENTITY };
    Asset {
        skeleton: Skeleton { joints: vec![root] },
        clips: vec![],
        meshes: shapes.iter().map(mesh).collect(),
        ..mannequin()
    }
}

fn square(centre: Vec3, across: Vec3, up: Vec3) -> [Vec3; 4] {
    [centre - across - up, centre + across - up, centre + across + up, centre - across + up]
}

/// A picture of the resting asset in each of the places, a tenth of a second apart.
fn draw(asset: &Asset, view: View, places: &[Mat4]) -> Vec<Image> {
    let rest = asset.skeleton.model_matrices(&asset.skeleton.rest_pose());
    let frames: Vec<Frame> = (0..)
        .zip(places)
        .map(|(index, place)| Frame {
            time: 0.1 * f64::from(index),
            joints: rest
                .iter()
                .map(|joint| (*place * Mat4::from_cols_array_2d(joint)).to_cols_array_2d())
                .collect(),
            ..Frame::default()
        })
        .collect();
    let film = Film::new(
        asset,
        &frames,
        view,
        Shot::default(),
        SIZE as usize,
        Format::Animation.aspects(),
    );
    (0..places.len()).map(|index| film.draw(index)).collect()
}

fn still(asset: &Asset, view: View) -> Image {
    draw(asset, view, &[Mat4::IDENTITY]).remove(0)
}

/// The pixels in which one channel outdoes the others.
fn colored(image: &Image, channel: usize) -> Vec<Vec2> {
    let wins = |pixel: &[u8; 3]| {
        (0..3).all(|i| i == channel || pixel[channel] > pixel[i].saturating_add(40))
    };
    let found = image.cells.iter().enumerate().filter(|(_, pixel)| wins(pixel));
    found.map(|(i, _)| Vec2::new((i % image.width) as f32, (i / image.width) as f32)).collect()
}

fn mean(points: &[Vec2]) -> Vec2 {
    points.iter().sum::<Vec2>() / points.len() as f32
}

#[test]
fn a_square_fills_the_height_between_the_margins_and_half_of_it_covers_half() {
    let [a, b, c, d] = square(Vec3::Y, Vec3::X, Vec3::Y);
    let image = still(&shapes(&[(RED, &[a, b, c]), (GREEN, &[a, c, d])]), View::Front);
    let half = (0.84 * SIZE as f32).powi(2) / 2.0;
    for channel in [RED, GREEN] {
        let area = colored(&image, channel).len() as f32;
        assert!((area / half - 1.0).abs() < 0.04, "{area} for {half}");
    }
    // Along the diagonal the two colours mix.
    let mixed = image.cells.iter().filter(|[r, g, b]| *r > 80 && *g > 80 && *b < 60).count();
    assert!(mixed > 60, "{mixed}");
}

#[test]
fn the_nearer_surface_wins_at_each_pixel_in_either_order() {
    // Two squares that cross like an X seen from above: red is nearer at +X, and green at -X.
    let red = square(Vec3::Y, vec3(1.0, 0.0, 0.3), Vec3::Y);
    let green = square(Vec3::Y, vec3(1.0, 0.0, -0.3), Vec3::Y);
    for order in [[(RED, &red[..]), (GREEN, &green[..])], [(GREEN, &green[..]), (RED, &red[..])]] {
        let image = still(&shapes(&order), View::Front);
        let middle = image.width as f32 / 2.0;
        let [red, green] = [RED, GREEN].map(|channel| colored(&image, channel));
        assert!(red.len() > 3000 && red.iter().all(|at| at.x > middle - 1.0));
        assert!(green.len() > 3000 && green.iter().all(|at| at.x < middle));
    }
}

#[test]
fn each_view_looks_from_where_it_says() {
    // Red is on the character's left, green above it and blue ahead of it.
    let marker = |at| square(Vec3::Y + at, vec3(0.2, 0.0, 0.25), Vec3::Y * 0.2);
    let asset =
        shapes(&[(RED, &marker(Vec3::X)), (GREEN, &marker(Vec3::Y)), (BLUE, &marker(Vec3::Z))]);
    // How far right of green each of red and blue is, as a share of a metre.
    let (sin, cos) = 38_f32.to_radians().sin_cos();
    for (view, expected) in
        [(View::Front, [1.0, 0.0]), (View::Side, [0.0, 1.0]), (View::Angle, [cos, sin])]
    {
        let image = still(&asset, view);
        let [red, green, blue] = [RED, GREEN, BLUE].map(|channel| mean(&colored(&image, channel)));
        assert!(green.y < red.y && green.y < blue.y, "{view:?}");
        let seen = Vec2::new(red.x - green.x, blue.x - green.x).normalize();
        assert!(seen.distance(expected.into()) < 0.15, "{view:?}: {seen}");
    }
}

#[test]
fn the_picture_is_the_same_at_any_scale() {
    let asset = mannequin();
    let usual = still(&asset, View::Angle);
    for scale in [1e-4, 100.0, 1e6] {
        let scaled = draw(&asset, View::Angle, &[Mat4::from_scale(Vec3::splat(scale))]).remove(0);
        let pairs = usual.cells.as_flattened().iter().zip(scaled.cells.as_flattened());
        assert_eq!(scaled.width, usual.width);
        assert!(pairs.filter(|(a, b)| a.abs_diff(**b) > 2).count() < 60, "{scale}");
    }
}

#[test]
fn the_camera_holds_still_for_a_step_and_follows_a_journey() {
    let asset = shapes(&[(RED, &square(Vec3::Y, Vec3::Z * 0.3, Vec3::Y))]);
    let walk = |step: Vec3| -> Vec<Vec<Vec2>> {
        let places: Vec<_> = (0..6).map(|i| Mat4::from_translation(step * i as f32)).collect();
        draw(&asset, View::Side, &places).iter().map(|image| colored(image, RED)).collect()
    };
    // One metre in all, at about 50 pixels to the metre.
    let near = walk(Vec3::Z * 0.2);
    assert!((mean(&near[5]).x - mean(&near[0]).x - 50.0).abs() < 2.0);
    for step in [Vec3::Z * 40.0, Vec3::Y * 40.0] {
        let far = walk(step);
        assert!(
            far.iter().all(|seen| seen.len() > 2800 && mean(seen).distance(mean(&far[0])) < 1.0),
            "{step}"
        );
    }
}

#[test]
fn a_shadow_lies_on_the_ground_beneath_a_hovering_shape() {
    let lid = square(Vec3::Y, Vec3::X * 0.5, Vec3::Z * 0.5);
    let image = still(&shapes(&[(RED, &lid)]), View::Angle);
    let shaded: Vec<_> = (image.cells.iter().enumerate())
        .filter(|(_, [r, _, b])| b > r && *b < 155)
        .map(|(i, _)| (i / image.width) as f32)
        .collect();
    assert!(shaded.len() > 300, "{}", shaded.len());
    assert!(shaded.iter().all(|&y| y > mean(&colored(&image, RED)).y + 30.0));
}

#[test]
fn wild_vertices_and_matrices_spoil_only_themselves() {
    let good = square(Vec3::Y, Vec3::X, Vec3::Y);
    let alone = still(&shapes(&[(RED, &good)]), View::Front);
    for wild in [f32::NAN, f32::INFINITY, f32::MAX, -1e30] {
        let asset = shapes(&[(RED, &good), (GREEN, &[good[0], good[1], Vec3::splat(wild)])]);
        assert!(still(&asset, View::Front).cells == alone.cells, "{wild}");

        let broken = Mat4::from_cols_array(&[wild; 16]);
        let images = draw(&asset, View::Front, &[broken, Mat4::IDENTITY]);
        assert!(colored(&images[0], RED).is_empty() && images[1].cells == alone.cells, "{wild}");
    }
    // Far but drawable, and collapsed to a point: the shape is too small to see, and the sky is as
    // ever.
    let far = shapes(&[(RED, &good), (GREEN, &[good[0], good[1], Vec3::splat(1e11)])]);
    for (asset, scale) in
        [(&far, 1.0), (&far, 0.0), (&Asset { meshes: vec![], ..mannequin() }, f32::NAN)]
    {
        let image = draw(asset, View::Side, &[Mat4::from_diagonal(Vec3::splat(scale).extend(1.0))])
            .remove(0);
        assert!(
            colored(&image, RED).is_empty() && image.cells.iter().all(|pixel| pixel[BLUE] > 100)
        );
    }
}

#[test]
fn an_asset_without_a_mesh_is_drawn_as_bones() {
    let mut asset = shapes(&[]);
    let rest = Transform { position: [2.0, 2.0, 0.0], ..Transform::IDENTITY };
    asset.skeleton.joints.push(Joint { name: "tip".into(), parent: Some(JointId(0)), rest });
    let image = still(&asset, View::Front);
    // The bone is warm, unlike the ground and sky, and runs up to the right.
    let warm = |x: usize, y: usize| image.at(x, y)[RED] > image.at(x, y)[BLUE];
    assert!((-30..=30).all(|step: isize| warm((60 + step) as usize, (56 - step) as usize)));
    assert!(!warm(30, 26) && !warm(90, 86));
}

#[test]
fn a_morph_moves_vertices_before_they_are_skinned() {
    let mut asset = shapes(&[(RED, &[Vec3::ZERO; 3]), (GREEN, &[Vec3::X, Vec3::Y, Vec3::Z])]);
    let morph = |name: &str, rest, by: Vec3| Morph {
        name: name.into(),
        rest,
        moves: vec![(1, by.into(), [0.0; 3])],
    };
    asset.meshes[0].morphs = vec![morph("Other", 0.0, Vec3::Y)];
    asset.meshes[1].morphs = vec![morph("Ärger", 1.0, Vec3::X), morph("idle", 0.5, Vec3::Z)];
    let look = crate::look::Wiring::new(&asset, ["unused", "äRGER"].into_iter()).look(&[9.0, 0.25]);
    let joints = [Mat4::from_scale(Vec3::splat(2.0)).to_cols_array_2d()];
    let positions = geometry::Geometry::new(&asset, &joints, &look.morphs).positions;
    assert_eq!([positions[1], positions[4]], [Vec3::ZERO, vec3(0.5, 2.0, 1.0)]);
}
