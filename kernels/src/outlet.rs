//! Fills a host's buffer from its start to its end, and never reads it.

use glam::Mat4;

use crate::lanes::{Quad, fence, stream_quad};
use crate::{Matrix, Row};

/// Where a batch's matrices go.
pub struct Outlet<'a> {
    rest: &'a mut [Quad],
    streams: bool,
}

impl<'a> Outlet<'a> {
    /// One that `streams` writes past the caches, where the CPU can. That saves fetching what it overwrites.
    pub fn new(buffer: &'a mut [Quad], streams: bool) -> Self {
        Self { rest: buffer, streams }
    }

    fn take(&mut self, quads: usize) -> &'a mut [Quad] {
        self.rest.split_off_mut(..quads).expect("the buffer has room")
    }

    /// The room for some matrices, if they are to be streamed and each would fill a cache line.
    pub(crate) fn lines(&mut self, count: usize) -> Option<&mut [Row]> {
        let fits = self.streams && self.rest.as_ptr().cast::<Row>().is_aligned();
        fits.then(|| bytemuck::cast_slice_mut(self.take(4 * count)))
    }

    /// Writes each matrix as four columns.
    #[inline]
    pub fn columns(&mut self, matrices: &[Matrix]) {
        let (from, to) = (matrices.as_flattened(), self.take(4 * matrices.len()));
        match self.streams {
            true => to.iter_mut().zip(from).for_each(|(to, &from)| stream_quad(to, from)),
            false => to.copy_from_slice(from),
        }
    }

    /// Writes the first three rows of each.
    #[inline]
    pub fn rows(&mut self, matrices: &[Matrix]) {
        for (to, matrix) in self.take(3 * matrices.len()).chunks_exact_mut(3).zip(matrices) {
            let rows = Mat4::from_cols_array_2d(matrix).transpose().to_cols_array_2d();
            for (to, row) in to.iter_mut().zip(rows) {
                if self.streams { stream_quad(to, row) } else { *to = row }
            }
        }
    }
}

impl Drop for Outlet<'_> {
    fn drop(&mut self) {
        if self.streams {
            fence();
        }
    }
}
