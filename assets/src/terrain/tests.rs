use super::*;

fn along(z: f32) -> [f32; 3] {
    [0.0, 0.0, z]
}

#[test]
fn the_slope_is_25_degrees_and_the_stairs_have_a_ramp_over_them() {
    let rise = Terrain::Slope.height(along(3.0)) - Terrain::Slope.height(along(2.0));
    assert!((rise.atan().to_degrees() - 25.0).abs() < 1e-3);
    assert!((Terrain::Slope.normal(along(7.0))[2].asin().to_degrees() - 25.0).abs() < 1e-3);
    let stairs = Terrain::Stairs;
    for z in (0..2500).map(|centimetres| centimetres as f32 / 100.0) {
        assert!((stairs.floor(along(z)) - stairs.height(along(z))).abs() <= 0.0751, "{z}");
        assert!((stairs.floor(along(z + 0.01)) - stairs.floor(along(z))).abs() < 0.005, "{z}");
    }
    assert_eq!([0.9, 1.1, 5.0, 10.0].map(|z| stairs.height(along(z))), [0.0, 0.15, 1.5, 0.0]);
    let level = [-1.0, 0.5, 3.0, 5.25].map(|z| Terrain::Slope.is_level(along(z), 0.6));
    assert_eq!(level, [true, false, false, true]);
}

#[test]
fn rough_ground_has_low_ledges_gentle_slopes_and_a_smooth_floor() {
    const NUDGE: f32 = 0.01;
    let (rough, mut ledges, mut steepest) = (Terrain::Rough, 0, [0f32; 2]);
    for (line, step) in (-40..40).flat_map(|line| (-1000..1000).map(move |step| (line, step))) {
        let (across, along) = (line as f32 * 0.31, step as f32 * NUDGE);
        for (axis, point) in [(0, [along, 0.0, across]), (2, [across, 0.0, along])] {
            let mut next = point;
            next[axis] += NUDGE;
            let (rise, normal) = (rough.height(next) - rough.height(point), rough.normal(point));
            if rise.abs() > 0.02 {
                assert!(rise.abs() < 0.125, "{point:?}");
                ledges += 1;
            } else {
                assert!((rise / NUDGE + normal[axis] / normal[1]).abs() < 0.01, "{point:?}");
                steepest[axis / 2] = steepest[axis / 2].max(rise.abs() / NUDGE);
            }
            assert!((rough.floor(next) - rough.floor(point)).abs() < 0.4 * NUDGE, "{point:?}");
            assert!((rough.floor(point) - rough.height(point)).abs() < 0.125, "{point:?}");
        }
    }
    assert!(ledges > 100 && steepest.iter().all(|it| (0.15..0.37).contains(it)), "{steepest:?}");
}

#[test]
fn a_trace_gives_the_velocity_of_the_point_that_it_hits() {
    for (terrain, time) in [Terrain::Platform, Terrain::Turntable].into_iter().zip([1.3, 11.0]) {
        let (found, hit, normal, velocity) = terrain.at(time).trace([3.0, 2.0, -2.0], 5.0);
        let own = terrain.at(time).local(hit);
        let place = |time| terrain.at(time).to_world().transform_point3(own);
        let moved = (place(time + 1e-4) - place(time - 1e-4)) / 2e-4;
        assert!(found && own.y.abs() < 1e-6 && normal == [0.0, 1.0, 0.0]);
        assert!(moved.length() > 0.5 && moved.as_vec3().distance(velocity.into()) < 1e-5);
    }
}

#[test]
fn faces_cover_the_ground_and_wall_its_steps() {
    let area = |faces: &[Face], is_wall| -> f32 {
        let area = |Face { corners: [a, b, c, _], .. }: &Face| (b - a).cross(c - a).length();
        faces.iter().filter(|face| face.is_wall == is_wall).map(area).sum()
    };
    let stairs = Terrain::Stairs.faces([-1.0, 0.0], [1.0, 5.0], None);
    assert!((area(&stairs, false) - 10.0).abs() < 1e-3 && (area(&stairs, true) - 3.0).abs() < 1e-3);
    // The first ledge is 3.5 m by 2.25 m, and 10 cm high.
    let rough = Terrain::Rough.faces([-2.0, 2.0], [3.0, 6.0], None);
    assert!((area(&rough, true) - 1.15).abs() < 0.02, "{}", area(&rough, true));
}

#[test]
fn the_solids_near_a_point_have_their_tops_on_the_ground() {
    for terrain in [Terrain::Flat, Terrain::Slope, Terrain::Stairs, Terrain::Rough] {
        let point = glam::Vec3::new(-35.6, 0.0, 43.9);
        let (mut area, mut under) = (0.0, 0);
        for solid in terrain.patches(point, 2.0).flat_map(|patch| terrain.solids(patch)) {
            match solid {
                super::Solid::Box(slab) => {
                    under += usize::from(slab.span(point).is_some_and(|it| it[1] == terrain.base()))
                }
                super::Solid::Hull(corners) => {
                    let top = Vec::from_iter(
                        corners[..corners.len() / 2].iter().map(|&it| glam::Vec3::from(it)),
                    );
                    let middle = top.iter().sum::<glam::Vec3>() / top.len() as f32;
                    assert!(
                        (middle.y - terrain.height(middle.into())).abs() < 0.01,
                        "{terrain:?} at {middle}"
                    );
                    area += top
                        .windows(3)
                        .map(|it| (it[1] - it[0]).cross(it[2] - it[0]).y.abs() / 2.0)
                        .sum::<f32>();
                }
            }
        }
        assert_eq!(under, 1);
        // All of rough ground is above the slab, and only the flights and their landings of the others.
        let wanted = match terrain {
            Terrain::Flat => 0.0,
            Terrain::Rough => 5.0 * 5.0,
            _ => 2.0 * 8.0 * (3.5 + 8.5 + 1.0),
        };
        assert!((area - wanted).abs() < 0.01, "{terrain:?} covers {area}");
    }
}
