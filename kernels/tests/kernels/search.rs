//! The pruned search gives what looking at every point does, at every width.

use posec_kernels::Kernels;
use posec_kernels::search::{Filter, Index, MAX_DIMENSIONS, Nearest};

#[test]
fn the_nearest_point_is_the_one_that_brute_force_finds() {
    let mut rng = fastrand::Rng::with_seed(7);
    for (count, size) in
        [(0, 3), (1, 1), (16, 5), (17, 35), (257, 2), (700, MAX_DIMENSIONS), (4200, 18)]
    {
        // A coarse random walk, which has many ties, and one coordinate that never varies.
        let mut at = vec![0.0f32; size];
        let mut walk = |_| {
            at[rng.usize(..size)] += rng.i32(-1..=1) as f32;
            at[size / 2] = if size > 1 { 3.0 } else { at[0] };
            at.clone()
        };
        let points: Vec<Vec<f32>> = (0..count).map(&mut walk).collect();
        let tags: Vec<u32> = (0..count).map(|point| point / 40 % 4).collect();
        let index = Index::new(&points.concat(), size, &tags);
        for _ in 0..40 {
            let near =
                points.get(rng.usize(..points.len().max(1))).cloned().unwrap_or(vec![0.0; size]);
            let noise = [0.0, 0.5, 30.0][rng.usize(..3)];
            let wanted: Vec<f32> = near.iter().map(|at| at + noise * (rng.f32() - 0.5)).collect();
            let (query, filter) =
                (index.query(&wanted), Filter { with: rng.u32(..2), without: 2 * rng.u32(..2) });
            let bound = if rng.bool() { f32::MAX } else { rng.f32() * noise * 10.0 };

            let mut best = Nearest { point: None, cost: bound };
            for point in (0..count).filter(|&point| filter.allows(tags[point as usize])) {
                let cost = index.cost(&query, point);
                let plain: f32 = points[point as usize]
                    .iter()
                    .zip(&wanted)
                    .map(|(a, b)| (a - b) * (a - b))
                    .sum();
                assert!((cost - plain).abs() <= 1e-4 * plain + 1e-3);
                best = if cost < best.cost { Nearest { point: Some(point), cost } } else { best };
            }
            for kernels in Kernels::available() {
                assert_eq!(
                    [
                        kernels.nearest(&index, &query, filter, bound),
                        kernels.scan(&index, &query, filter, bound)
                    ],
                    [best; 2]
                );
            }
        }
    }
}
