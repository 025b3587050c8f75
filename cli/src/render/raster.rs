//! Finds the cells of a grid whose centres a triangle covers.

use glam::{DVec2, Vec3};

/// A grid of values, row by row from the top.
pub struct Grid<T> {
    pub width: usize,
    pub height: usize,
    pub cells: Vec<T>,
}

impl<T: Clone> Grid<T> {
    pub fn new(width: usize, height: usize, fill: T) -> Self {
        Self { width, height, cells: vec![fill; width * height] }
    }

    pub fn at(&self, x: usize, y: usize) -> &T {
        &self.cells[y * self.width + x]
    }

    /// Visits each covered cell, with the corners' Z interpolated to it. Either winding is drawn.
    /// Triangles that share an edge share no cell and leave no gap; one with a corner that is not
    /// finite covers nothing.
    pub fn fill(&mut self, mut corners: [Vec3; 3], mut visit: impl FnMut(&mut T, f32)) {
        if !corners.iter().all(|corner| corner.is_finite()) {
            return;
        }
        corners.sort_by(|a, b| a.y.total_cmp(&b.y));
        let [top, middle, bottom] = corners.map(|corner| corner.as_dvec3());
        let plane = (middle - top).cross(bottom - top);
        if plane.z == 0.0 {
            return;
        }
        let slope = -plane.truncate() / plane.z;
        // The first cell whose centre is at or past an edge. The cast saturates.
        let first = |edge: f64, count: usize| ((edge - 0.5).ceil() as usize).min(count);
        let crossing = |from: DVec2, to: DVec2, y: f64| {
            from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y)
        };

        for row in first(top.y, self.height)..first(bottom.y, self.height) {
            let y = row as f64 + 0.5;
            let (from, to) = if y < middle.y { (top, middle) } else { (middle, bottom) };
            let a = crossing(top.truncate(), bottom.truncate(), y);
            let b = crossing(from.truncate(), to.truncate(), y);
            for column in first(a.min(b), self.width)..first(a.max(b), self.width) {
                let z = top.z + slope.dot(DVec2::new(column as f64 + 0.5, y) - top.truncate());
                visit(&mut self.cells[row * self.width + column], z as f32);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::{Vec2, vec2, vec3};

    use super::*;

    #[test]
    fn a_triangle_covers_the_centres_inside_it() {
        // Points come from a fixed irrational walk, and some fall outside the grid.
        let point =
            |i: usize| (vec2(0.754_877_7, 0.569_840_3) * (i * i) as f32).fract() * 30.0 - 5.0;
        let plane = |at: Vec2| 3.0 + 0.5 * at.x - 0.25 * at.y;
        let mut covered = 0;
        for i in 0..60 {
            let [a, b, c] = [1, 2, 3].map(|corner| point(3 * i + corner));
            let mut grid = Grid::new(20, 16, None);
            grid.fill([a, b, c].map(|at| at.extend(plane(at))), |cell, z| *cell = Some(z));
            for (x, y) in (0..20).flat_map(|x| (0..16).map(move |y| (x, y))) {
                let at = vec2(x as f32, y as f32) + 0.5;
                let sides =
                    [(a, b), (b, c), (c, a)].map(|(from, to)| (to - from).perp_dot(at - from));
                if sides.iter().all(|side| side.abs() > 1e-3) {
                    let inside = sides.iter().all(|side| side.signum() == sides[0].signum());
                    assert_eq!(grid.at(x, y).is_some(), inside, "triangle {i} at {at}");
                }
                if let Some(z) = grid.at(x, y) {
                    assert!((z - plane(at)).abs() < 1e-3);
                    covered += 1;
                }
            }
        }
        assert!(covered > 1000);
    }

    #[test]
    fn a_fan_whose_edges_run_through_centres_covers_each_cell_once() {
        let rim =
            [(-3.5, -3.5), (4.5, -3.5), (12.5, -3.5), (12.5, 4.5), (12.5, 12.5), (-3.5, 12.5)];
        let mut grid = Grid::new(9, 9, 0);
        for (i, &from) in rim.iter().enumerate() {
            let corners =
                [(4.5, 4.5), from, rim[(i + 1) % rim.len()]].map(|(x, y)| vec3(x, y, 0.0));
            grid.fill(corners, |count, _| *count += 1);
        }
        assert_eq!(grid.cells, [1; 81]);
    }

    #[test]
    fn wild_corners_are_clipped_or_dropped() {
        let count = |far: f32| {
            let mut grid = Grid::new(8, 8, 0);
            grid.fill(
                [vec3(-far, -far, 0.0), vec3(far, -far, 0.0), vec3(0.0, far, 0.0)],
                |n, _| *n += 1,
            );
            grid.cells.iter().sum::<u32>()
        };
        assert_eq!([f32::MAX, 1e9, 0.0, f32::INFINITY, f32::NAN].map(count), [64, 64, 0, 0, 0]);
    }
}
