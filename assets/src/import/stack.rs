//! Joins the sheets of several flipbooks into one picture, each below the last.

use super::{Budget, Cause};
use crate::asset::{Cell, Clip, Sheet};

/// The most cells that a curve's `f32` can count exactly.
pub(crate) const MAX_CELLS: usize = 1 << 24;

/// The sheets that go below the first, and the size of them all together.
pub(super) struct Stack {
    below: Vec<Sheet>,
    width: usize,
    height: usize,
    cells: usize,
}

fn height(sheet: &Sheet) -> usize {
    sheet.pixels.len() / sheet.width as usize
}

impl Stack {
    pub fn new(first: &Sheet) -> Self {
        let (width, cells) = (first.width as usize, first.cells.len());
        Self { below: Vec::new(), width, height: height(first), cells }
    }

    /// Takes a sheet, and renumbers the cells in its clips.
    pub fn add(
        &mut self,
        sheet: Sheet,
        clips: &mut [Clip],
        budget: &mut Budget,
    ) -> Result<(), Cause> {
        for curve in clips.iter_mut().flat_map(|clip| &mut clip.curves) {
            curve.keys.values.iter_mut().for_each(|[cell]| *cell += self.cells as f32);
        }
        let before = self.width * self.height;
        self.width = self.width.max(sheet.width as usize);
        self.height += height(&sheet);
        self.cells += sheet.cells.len();
        budget.reserve_each(self.width.saturating_mul(self.height) - before, 4)?;
        if self.cells > MAX_CELLS {
            return Err(Cause::TooManyCells(self.cells as u64));
        }
        self.below.push(sheet);
        Ok(())
    }

    /// Makes the first sheet the whole.
    pub fn finish(self, first: &mut Sheet) {
        let mut pixels = vec![[0; 4]; self.width * self.height];
        let mut cells = Vec::with_capacity(self.cells);
        let mut rows = pixels.chunks_mut(self.width);
        let mut top = 0;
        for sheet in std::iter::once(&*first).chain(&self.below) {
            for (from, to) in sheet.pixels.chunks(sheet.width as usize).zip(&mut rows) {
                to[..from.len()].copy_from_slice(from);
            }
            let lower = |cell: &Cell| Cell { at: [cell.at[0], cell.at[1] + top], ..*cell };
            cells.extend(sheet.cells.iter().map(lower));
            top += height(sheet) as u32;
        }
        *first = Sheet { width: self.width as u32, pixels, cells };
    }
}
