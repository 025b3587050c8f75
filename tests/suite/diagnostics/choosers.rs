//! The search for gaps and dead rows, against trying every input of small random tables.

use fastrand::Rng;
use posec::{Error, Program};

#[derive(Clone, Copy, PartialEq)]
enum Column {
    Bool,
    Gait,
    Int,
    Float,
}

const GAITS: [&str; 3] = ["Walk", "Jog", "Sprint"];

/// One of the options between a cell's bars.
#[derive(Clone, Copy)]
enum Test {
    Equal(f64),
    Range(Option<f64>, Option<f64>),
}

/// A cell with no tests is `_`.
type Row = Vec<Vec<Test>>;

impl Column {
    fn name(self) -> &'static str {
        ["bool", "Gait", "int", "float"][self as usize]
    }

    /// The values that rows mention.
    fn bounds(self) -> &'static [f64] {
        match self {
            Column::Bool => &[0.0, 1.0],
            Column::Gait => &[0.0, 1.0, 2.0],
            Column::Int => &[-2.0, -1.0, 0.0, 1.0, 3.0],
            Column::Float => &[-1.0, 0.0, 0.5, 2.0],
        }
    }

    /// A value on each bound, between each two, and past each end.
    fn inputs(self) -> &'static [f64] {
        match self {
            Column::Bool | Column::Gait => self.bounds(),
            Column::Int => &[-3.0, -2.0, -1.0, 0.0, 1.0, 2.0, 3.0, 4.0],
            Column::Float => &[-2.0, -1.0, -0.5, 0.0, 0.25, 0.5, 1.0, 2.0, 3.0],
        }
    }

    fn write(self, value: f64) -> String {
        match self {
            Column::Bool => (value == 1.0).to_string(),
            Column::Gait => GAITS[value as usize].into(),
            Column::Int | Column::Float => value.to_string(),
        }
    }

    fn read(self, text: &str) -> f64 {
        let named = self.bounds().iter().copied().find(|&value| self.write(value) == text);
        named.unwrap_or_else(|| text.parse().unwrap())
    }

    fn random_test(self, rng: &mut Rng) -> Test {
        let [a, b] = [(); 2].map(|()| *rng.choice(self.bounds()).unwrap());
        match if matches!(self, Column::Int | Column::Float) { rng.u8(..10) } else { 0 } {
            0..2 => Test::Equal(a),
            2..4 => Test::Range(Some(a), None),
            4..6 => Test::Range(None, Some(a)),
            6..9 => Test::Range(Some(a.min(b)), Some(a.max(b))),
            _ => Test::Range(Some(a), Some(b)),
        }
    }

    fn write_cell(self, tests: &[Test]) -> String {
        let end = |end: Option<f64>| end.map_or(String::new(), |end| self.write(end));
        let options = tests.iter().map(|test| match *test {
            Test::Equal(value) => self.write(value),
            Test::Range(from, to) => format!("{}..{}", end(from), end(to)),
        });
        if tests.is_empty() { "_".into() } else { options.collect::<Vec<_>>().join(" | ") }
    }
}

fn winner(rows: &[Row], input: &[f64]) -> Option<usize> {
    let passes = |test: &Test, x: f64| match *test {
        Test::Equal(value) => x == value,
        Test::Range(from, to) => from.is_none_or(|from| from <= x) && to.is_none_or(|to| x < to),
    };
    let takes =
        |(cell, &x): (&Vec<Test>, &f64)| cell.is_empty() || cell.iter().any(|test| passes(test, x));
    rows.iter().position(|row| row.iter().zip(input).all(takes))
}

/// The chooser's heading is on line 2, and its first row on line 3.
fn script(columns: &[Column], rows: &[Row]) -> String {
    let params = columns.iter().enumerate().map(|(at, column)| format!("p{at}: {}", column.name()));
    let rows = rows.iter().enumerate().map(|(index, row)| {
        let cells = row.iter().zip(columns).map(|(cell, column)| column.write_cell(cell));
        format!("    {} => {index}\n", cells.collect::<Vec<_>>().join(", "))
    });
    let (params, rows) = (params.collect::<Vec<_>>().join(", "), rows.collect::<String>());
    format!("enum Gait {{ {} }}\nchooser pick({params}) -> int {{\n{rows}}}\n", GAITS.join(", "))
}

#[test]
fn gaps_and_dead_rows_agree_with_brute_force() {
    const TABLES: usize = 200;
    let mut rng = Rng::with_seed(1);
    let (mut with_gap, mut with_dead_row) = (0, 0);
    for _ in 0..TABLES {
        let kinds = [Column::Bool, Column::Gait, Column::Int, Column::Float];
        let columns: Vec<_> = (0..rng.usize(1..=3)).map(|_| kinds[rng.usize(..4)]).collect();
        let count = rng.usize(1..=8);
        let mut cell =
            |column: &Column| (0..rng.usize(..3)).map(|_| column.random_test(&mut rng)).collect();
        let rows: Vec<Row> = (0..count).map(|_| columns.iter().map(&mut cell).collect()).collect();

        let inputs = columns.iter().fold(vec![vec![]], |heads: Vec<Vec<f64>>, column| {
            let longer =
                |x: &f64| heads.iter().map(|head| [head, &[*x][..]].concat()).collect::<Vec<_>>();
            column.inputs().iter().flat_map(longer).collect()
        });
        let winners: Vec<_> = inputs.iter().map(|input| winner(&rows, input)).collect();
        let dead: Vec<_> = (0..count).filter(|&row| !winners.contains(&Some(row))).collect();

        let script = script(&columns, &rows);
        let loaded = posec_tests::load(&script);
        let found = loaded.as_ref().map_or_else(Error::diagnostics, Program::warnings);
        let (gaps, warnings): (Vec<_>, Vec<_>) = found.iter().partition(|found| found.is_error());
        let warned: Vec<_> = warnings.iter().map(|warning| warning.line() as usize - 3).collect();
        assert_eq!(warned, dead, "{script}");
        assert_eq!(gaps.len(), usize::from(winners.contains(&None)), "{script}\n{gaps:?}");
        for gap in &gaps {
            let values = gap.message().split('`').nth(1).unwrap().split(", ").zip(&columns);
            let shown: Vec<_> = values
                .map(|(text, column)| column.read(text.split_once(" = ").unwrap().1))
                .collect();
            assert_eq!(winner(&rows, &shown), None, "{script}\n{gap}");
        }
        with_gap += gaps.len();
        with_dead_row += usize::from(!dead.is_empty());
    }
    for count in [with_gap, with_dead_row] {
        assert!((TABLES / 5..TABLES * 4 / 5).contains(&count), "too few of one outcome: {count}");
    }
}
