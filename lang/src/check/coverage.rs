//! Finds which rows of a table can win, and an input that none takes. Each column is cut wherever a
//! row starts or stops matching, and each piece is searched with the rows that match it.

use crate::deeper;
use crate::hir::Test;

/// Steps of search for each row, past which a table is left unproved. The problem is NP-hard.
const STEPS_PER_ROW: usize = 20_000;
const MOST_STEPS: usize = 20_000_000;

/// A half-open run of a column's values, which are numbered in order.
pub(super) type Interval = (i64, i64);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Column {
    /// Whole numbers in a half-open range.
    Whole(i64, i64),
    /// Every finite `f32`.
    Real,
    /// What only `_` matches.
    Opaque,
}

impl Column {
    fn all(self) -> Interval {
        match self {
            Column::Whole(start, end) => (start, end),
            Column::Real => (self.rank(f32::MIN.into()), self.rank(f32::MAX.into()) + 1),
            Column::Opaque => (0, 1),
        }
    }

    fn rank(self, value: f64) -> i64 {
        match self {
            Column::Real => i64::from((value.abs() as f32).to_bits()) * value.signum() as i64,
            _ => value as i64,
        }
    }

    fn value(self, rank: i64) -> f64 {
        match self {
            Column::Real => {
                f64::from(f32::from_bits(rank.unsigned_abs() as u32)) * rank.signum() as f64
            }
            _ => rank as f64,
        }
    }

    pub fn intervals(self, tests: &[Test]) -> Vec<Interval> {
        let all = self.all();
        let interval = |test: &Test| match *test {
            Test::Equal(value) => (self.rank(value), self.rank(value) + 1),
            Test::Range(start, end) => (
                start.map_or(all.0, |start| self.rank(start)),
                end.map_or(all.1, |end| self.rank(end)),
            ),
        };
        if tests.is_empty() {
            vec![all]
        } else {
            tests.iter().map(interval).filter(|run| run.0 < run.1).collect()
        }
    }

    /// A value in an interval that is easy to read, as a number of some unit: the whole number
    /// nearest zero, if there is one.
    pub fn example(self, (start, end): Interval, unit: f64) -> f64 {
        let (first, last) = (self.value(start) / unit, self.value(end - 1) / unit);
        let nearest = if first > 0.0 { first.round() } else { last.min(0.0).round() };
        let mut wholes = [nearest, nearest + 1.0, nearest - 1.0].into_iter();
        let whole = wholes.find(|whole| (start..end).contains(&self.rank(whole * unit)));
        whole.map_or(first.midpoint(last), |whole| whole + 0.0)
    }
}

pub(super) struct Coverage {
    /// For each row, whether some input picks it.
    pub wins: Vec<bool>,
    /// Inputs that no row matches.
    pub gap: Option<Vec<Interval>>,
}

/// `None` if the search would take too long.
pub(super) fn search(columns: &[Column], rows: &[Vec<Vec<Interval>>]) -> Option<Coverage> {
    let open_from = |row: &Vec<Vec<Interval>>| {
        let narrow = row.iter().zip(columns).rposition(|(cell, column)| *cell != [column.all()]);
        narrow.map_or(0, |last| last + 1)
    };
    let mut search = Search {
        columns,
        rows,
        open_from: rows.iter().map(open_from).collect(),
        path: Vec::new(),
        steps: (STEPS_PER_ROW * (rows.len() + 1)).min(MOST_STEPS),
        found: Coverage { wins: vec![false; rows.len()], gap: None },
    };
    search.visit(&(0..rows.len()).collect::<Vec<_>>())?;
    Some(search.found)
}

struct Search<'a> {
    columns: &'a [Column],
    rows: &'a [Vec<Vec<Interval>>],
    /// For each row, the column from which it matches anything.
    open_from: Vec<usize>,
    /// The piece of each column so far.
    path: Vec<Interval>,
    steps: usize,
    found: Coverage,
}

impl Search<'_> {
    fn visit(&mut self, matching: &[usize]) -> Option<()> {
        let column = self.path.len();
        match matching.first() {
            None => {
                let rest = self.columns[column..].iter().map(|column| column.all());
                self.found
                    .gap
                    .get_or_insert_with(|| self.path.iter().copied().chain(rest).collect());
                return Some(());
            }
            Some(&first) if self.open_from[first] <= column => {
                self.found.wins[first] = true;
                return Some(());
            }
            Some(_) => {}
        }
        let (rows, all) = (self.rows, self.columns[column].all());
        let runs = || {
            matching.iter().flat_map(|&row| rows[row][column].iter().map(move |run| (row, *run)))
        };
        let mut cuts: Vec<i64> =
            runs().flat_map(|(_, run)| [run.0, run.1]).chain([all.0, all.1]).collect();
        cuts.sort_unstable();
        cuts.dedup();
        let mut pieces = vec![Vec::new(); cuts.len() - 1];
        for (row, (start, end)) in runs() {
            let [start, end] = [start, end].map(|at| cuts.partition_point(|&cut| cut < at));
            self.steps = self.steps.checked_sub(end - start + 1)?;
            pieces[start..end].iter_mut().for_each(|piece| piece.push(row));
        }
        // A gap between two rows is likelier to be the mistake than one before them all.
        for at in (1..pieces.len()).chain([0]) {
            self.path.push((cuts[at], cuts[at + 1]));
            deeper(|| self.visit(&pieces[at]))?;
            self.path.pop();
        }
        Some(())
    }
}
