//! Lines up the cells of a chooser's rows, and the comments that end neighbouring lines.

use rowan::TextSize;
use unicode_width::UnicodeWidthStr;

use crate::syntax::{Kind, SyntaxToken};

const INDENT: &str = "    ";

#[derive(Default)]
pub struct Line {
    pub depth: usize,
    pub code: String,
    pub comment: String,
    /// Whether its code ends with an opening bracket.
    pub opens: bool,
    pub row: Option<Row>,
}

/// A chooser's row that starts a line.
pub struct Row {
    /// Where its table starts in the text, and where it does.
    table: TextSize,
    start: TextSize,
    /// Where each cell after the first starts in the line's code, and then its arrow.
    cells: Vec<usize>,
    arrow: Option<usize>,
}

impl Row {
    /// Notes a token that is about to be added to a line.
    pub fn note(line: &mut Line, token: &SyntaxToken, is_first: bool, is_spaced: bool) {
        if !is_first && line.row.is_none() {
            return;
        }
        let (start, at) = (token.text_range().start(), line.code.len() + usize::from(is_spaced));
        let mut started =
            token.parent_ancestors().take_while(|node| node.text_range().start() == start);
        match &mut line.row {
            None => {
                let table =
                    started.find(|node| node.kind() == Kind::Row).and_then(|row| row.parent());
                let is_chooser =
                    |kind| matches!(kind, Kind::Chooser | Kind::RandomChooser | Kind::BestChooser);
                let table = table
                    .filter(|table| table.parent().is_some_and(|owner| is_chooser(owner.kind())));
                line.row = table.map(|table| Self {
                    table: table.text_range().start(),
                    start,
                    cells: Vec::new(),
                    arrow: None,
                });
            }
            Some(Self { arrow: Some(_), .. }) => {}
            Some(row)
                if token.kind() == Kind::FatArrow
                    && token.parent().is_some_and(|it| it.text_range().start() == row.start) =>
            {
                row.arrow = Some(at);
            }
            Some(row) => {
                row.cells.extend(started.any(|node| node.kind() == Kind::Pattern).then_some(at))
            }
        }
    }
}

pub fn join(mut lines: Vec<Line>, ending: &str) -> String {
    let mut rows: Vec<_> = lines
        .iter_mut()
        .filter(|line| line.row.as_ref().is_some_and(|row| row.arrow.is_some()))
        .collect();
    let table = |line: &Line| line.row.as_ref().map(|row| row.table);
    rows.chunk_by_mut(|a, b| table(a) == table(b)).for_each(align);

    let mut text = String::new();
    let is_noted = |line: &Line| !line.code.is_empty() && !line.comment.is_empty();
    for run in lines.chunk_by(|a, b| is_noted(a) && is_noted(b) && a.depth == b.depth) {
        let width = run.iter().map(|line| line.code.width()).max().unwrap_or(0);
        for line in run {
            if !line.code.is_empty() || !line.comment.is_empty() {
                let gap =
                    " ".repeat(if is_noted(line) { width - line.code.width() + 1 } else { 0 });
                text.extend([&*INDENT.repeat(line.depth), &line.code, &gap, &line.comment]);
            }
            text += ending;
        }
    }
    text
}

/// Pads each column of a table in turn, and last the arrows.
fn align(rows: &mut [&mut Line]) {
    let columns =
        rows.iter().flat_map(|line| &line.row).map(|row| row.cells.len()).max().unwrap_or(0);
    for column in 0..=columns {
        let place = |line: &Line| {
            let row = line.row.as_ref()?;
            if column < columns { row.cells.get(column).copied() } else { row.arrow }
        };
        let widest = rows
            .iter()
            .filter_map(|line| Some(line.code[..place(line)?].width()))
            .max()
            .unwrap_or(0);
        for line in &mut *rows {
            let (Some(at), Some(row)) = (place(line), &mut line.row) else { continue };
            let gap = widest - line.code[..at].width();
            line.code.insert_str(at, &" ".repeat(gap));
            row.cells
                .iter_mut()
                .chain(&mut row.arrow)
                .filter(|later| **later >= at)
                .for_each(|later| *later += gap);
        }
    }
}
