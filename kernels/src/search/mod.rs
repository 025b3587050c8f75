//! Finds the nearest of many points, exactly.
//!
//! The points are turned onto their principal axes, so that the first few coordinates tell most, and sorted into a tree
//! of bounding boxes with sixteen children to a node. A distance is a sum of squares in a fixed order with nothing
//! fused, and a box's is the start of that sum with no larger terms. So every width gives the same bits, and no rounding
//! can prune the winner.

mod basis;
mod descend;
mod tree;

use crate::layout::{LANES, Row};
use basis::Basis;
pub(crate) use descend::{Descend, Scan};
use tree::Node;

/// The most coordinates that a point may have.
pub const MAX_DIMENSIONS: usize = 96;

/// Distances are compared after each run of this many coordinates.
const RUN: usize = 4;

/// Points, ready to search.
pub struct Index {
    basis: Basis,
    /// With the zeros that make it a multiple of [`RUN`].
    dimensions: usize,
    /// For each leaf, a row for each coordinate. A lane without a point is infinitely far.
    leaves: Vec<Row>,
    /// For each lane of each leaf, its point and that point's tags.
    members: Vec<(u32, u32)>,
    /// For each point, its place among those.
    places: Vec<u32>,
    /// The root is the last.
    nodes: Vec<Node>,
}

/// A point, turned as an index's own are.
#[derive(Clone, Copy, Debug)]
pub struct Query([f32; MAX_DIMENSIONS]);

/// The tags that a point must have, and those that it must lack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    pub with: u32,
    pub without: u32,
}

/// The best point so far. Of two that are as near, the earlier wins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Nearest {
    pub point: Option<u32>,
    /// The square of its distance; or without a point, what that must be under.
    pub cost: f32,
}

impl Filter {
    #[inline]
    pub fn allows(self, tags: u32) -> bool {
        tags & self.with == self.with && tags & self.without == 0
    }
}

impl Index {
    /// `points` has `dimensions` finite coordinates for each of `tags`.
    ///
    /// # Panics
    /// If `dimensions` is zero or past [`MAX_DIMENSIONS`].
    pub fn new(points: &[f32], dimensions: usize, tags: &[u32]) -> Self {
        assert!((1..=MAX_DIMENSIONS).contains(&dimensions));
        let (basis, padded) = (Basis::of(points, dimensions), dimensions.next_multiple_of(RUN));
        let mut turned = Vec::with_capacity(tags.len() * padded);
        points.chunks(dimensions).for_each(|point| turned.extend(&basis.turn(point).0[..padded]));
        let (leaves, members, nodes) = (Vec::new(), Vec::new(), Vec::new());
        let places = vec![0; tags.len()];
        let mut index = Self { basis, dimensions: padded, leaves, members, places, nodes };
        index.grow(&turned, tags);
        index
    }

    pub fn query(&self, point: &[f32]) -> Query {
        self.basis.turn(point)
    }

    /// The square of one point's distance, to the very bits that a search finds.
    pub fn cost(&self, query: &Query, point: u32) -> f32 {
        let place = self.places[point as usize] as usize;
        let gaps =
            self.leaf(place / LANES).iter().zip(query.0).map(|(row, at)| row.0[place % LANES] - at);
        gaps.fold(0.0, |sum, gap| sum + gap * gap)
    }

    #[inline(always)]
    fn leaf(&self, leaf: usize) -> &[Row] {
        &self.leaves[leaf * self.dimensions..][..self.dimensions]
    }
}
