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
    pub fn all(self) -> Interval {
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

    pub fn value(self, rank: i64) -> f64 {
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
    /// Inputs that reach `else`, each region as wide as it can be; and whether there are more.
    pub otherwise: Vec<Vec<Interval>>,
    pub has_more: bool,
}

/// `None` if the search would take too long. `otherwise` is the index of the `else` row.
pub(super) fn search(
    columns: &[Column],
    rows: &[Vec<Vec<Interval>>],
    otherwise: Option<usize>,
) -> Option<Coverage> {
    let open_from = |row: &Vec<Vec<Interval>>| {
        let narrow = row.iter().zip(columns).rposition(|(cell, column)| *cell != [column.all()]);
        narrow.map_or(0, |last| last + 1)
    };
    let mut search = Search {
        columns,
        rows,
        open_from: rows.iter().map(open_from).collect(),
        otherwise,
        path: Vec::new(),
        steps: (STEPS_PER_ROW * (rows.len() + 1)).min(MOST_STEPS),
        found: Coverage {
            wins: vec![false; rows.len()],
            gap: None,
            otherwise: Vec::new(),
            has_more: false,
        },
    };
    search.visit(&(0..rows.len()).collect::<Vec<_>>())?;
    search.found.otherwise.sort_unstable();
    Some(search.found)
}

struct Search<'a> {
    columns: &'a [Column],
    rows: &'a [Vec<Vec<Interval>>],
    /// For each row, the column from which it matches anything.
    open_from: Vec<usize>,
    otherwise: Option<usize>,
    /// The piece of each column so far.
    path: Vec<Interval>,
    steps: usize,
    found: Coverage,
}

impl Search<'_> {
    /// Notes that the path leads to the `else` row, unless a region already shows that.
    fn note_otherwise(&mut self, row: usize) {
        const MOST_REGIONS: usize = 64;
        let rest = self.columns[self.path.len()..].iter().map(|column| column.all());
        let mut region: Vec<Interval> = self.path.iter().copied().chain(rest).collect();
        let holds = |outer: &[Interval], inner: &[Interval]| {
            outer.iter().zip(inner).all(|(a, b)| a.0 <= b.0 && b.1 <= a.1)
        };
        if self.found.otherwise.iter().any(|known| holds(known, &region)) {
            return;
        }
        // It grows along each column in turn, until it meets a row that lies in its way.
        for column in 0..region.len() {
            let meets = |at: usize, cell: &Vec<Interval>| {
                at == column || cell.iter().any(|run| run.0 < region[at].1 && region[at].0 < run.1)
            };
            let in_the_way = self.rows[..row]
                .iter()
                .filter(|cells| cells.iter().enumerate().all(|(at, cell)| meets(at, cell)));
            let own = region[column];
            region[column] = in_the_way.flat_map(|cells| &cells[column]).fold(
                self.columns[column].all(),
                |(start, end), run| {
                    if run.1 <= own.0 { (start.max(run.1), end) } else { (start, end.min(run.0)) }
                },
            );
        }
        self.found.otherwise.retain(|known| !holds(&region, known));
        self.found.has_more = self.found.otherwise.len() == MOST_REGIONS;
        self.found.otherwise.extend((!self.found.has_more).then_some(region));
    }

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
                if self.otherwise == Some(first) && !self.found.has_more {
                    self.note_otherwise(first);
                }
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
