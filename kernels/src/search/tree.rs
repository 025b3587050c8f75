//! Sorts points into the tree, by halving each set along the coordinate in which it varies most.

use super::Index;
use crate::layout::{LANES, Row};

/// How many coordinates a box bounds. The later ones vary too little to prune by.
pub const BOUNDED: usize = 16;

pub struct Node {
    /// For each coordinate, each child's least and most. A lane without a child is infinitely far.
    pub boxes: [[Row; 2]; BOUNDED],
    pub children: [Child; LANES],
    pub has_leaves: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Child {
    /// Of a leaf or a node.
    pub index: u32,
    /// The tags that any of its points has, and those that all have.
    pub any: u32,
    pub all: u32,
}

impl Index {
    pub(super) fn grow(&mut self, points: &[f32], tags: &[u32]) {
        let mut order: Vec<u32> = (0..tags.len() as u32).collect();
        let mut each = LANES;
        while each * LANES < order.len() {
            each *= LANES;
        }
        self.add_node(points, tags, &mut order, each);
    }

    /// Adds a node whose children have `each` points at most.
    fn add_node(&mut self, points: &[f32], tags: &[u32], order: &mut [u32], each: usize) -> u32 {
        self.split(points, order, each);
        let boxes = [[Row([f32::INFINITY; LANES]), Row([f32::NEG_INFINITY; LANES])]; BOUNDED];
        let mut node =
            Node { boxes, children: [Child::default(); LANES], has_leaves: each == LANES };
        for (lane, part) in order.chunks_mut(each).enumerate() {
            let mut child = Child { index: 0, any: 0, all: u32::MAX };
            for &point in &*part {
                (child.any, child.all) =
                    (child.any | tags[point as usize], child.all & tags[point as usize]);
                for ([least, most], &at) in node.boxes.iter_mut().zip(self.point(points, point)) {
                    (least.0[lane], most.0[lane]) = (least.0[lane].min(at), most.0[lane].max(at));
                }
            }
            child.index = match node.has_leaves {
                true => self.add_leaf(points, tags, part),
                false => self.add_node(points, tags, part, each / LANES),
            };
            node.children[lane] = child;
        }
        self.nodes.push(node);
        self.nodes.len() as u32 - 1
    }

    fn add_leaf(&mut self, points: &[f32], tags: &[u32], members: &[u32]) -> u32 {
        let (first_row, first) = (self.leaves.len(), self.members.len());
        self.leaves.resize(first_row + self.dimensions, Row([f32::INFINITY; LANES]));
        self.members.resize(first + LANES, (u32::MAX, 0));
        for (lane, &point) in members.iter().enumerate() {
            let coordinates = self.point(points, point);
            self.leaves[first_row..]
                .iter_mut()
                .zip(coordinates)
                .for_each(|(row, &at)| row.0[lane] = at);
            self.members[first + lane] = (point, tags[point as usize]);
            self.places[point as usize] = (first + lane) as u32;
        }
        (first / LANES) as u32
    }

    fn point<'a>(&self, points: &'a [f32], point: u32) -> &'a [f32] {
        &points[point as usize * self.dimensions..][..self.dimensions]
    }

    /// Puts near points in each run of `each`.
    fn split(&self, points: &[f32], order: &mut [u32], each: usize) {
        if order.len() <= each {
            return;
        }
        let mut moments = [[0f64; 2]; BOUNDED];
        for &point in &*order {
            for ([sum, squares], &at) in moments.iter_mut().zip(self.point(points, point)) {
                (*sum, *squares) = (*sum + f64::from(at), *squares + f64::from(at) * f64::from(at));
            }
        }
        let variance = |axis: &usize| {
            moments[*axis][1] - moments[*axis][0] * moments[*axis][0] / order.len() as f64
        };
        let axes = 0..BOUNDED.min(self.dimensions);
        let axis = axes.max_by(|a, b| variance(a).total_cmp(&variance(b))).unwrap_or(0);
        let half = order.len().div_ceil(each) / 2 * each;
        let along = |point: &u32| self.point(points, *point)[axis];
        order.select_nth_unstable_by(half, |a, b| along(a).total_cmp(&along(b)));
        let (lower, upper) = order.split_at_mut(half);
        self.split(points, lower, each);
        self.split(points, upper, each);
    }
}
