//! Choosers: a table, and a way to pick among the rows that match.

use super::body::Body;
use super::fades::int;
use super::overload::Argument;
use super::{codes, error};
use crate::ast::{self, Pick};
use crate::hir::{Expr, ExprKind, Row, Test};
use crate::{Diagnostic, Span, Type};

impl<'a> Body<'_, 'a> {
    pub(super) fn chooser(
        &mut self,
        chooser: &'a ast::Chooser,
        mut subjects: Vec<Expr>,
        result: &Type,
        span: Span,
    ) -> Expr {
        // With no parameters, there is still a column for each row's `_`.
        if subjects.is_empty() && chooser.pick != Pick::First {
            subjects.push(Expr { ty: Type::Bool, ..int(1, span) });
        }
        let table = self.rows(subjects, &chooser.rows, chooser.damaged, span, Self::expr);
        let table = self.coerce(table, result);
        let (subjects, rows) = match table.kind {
            ExprKind::Match(subjects, rows) if chooser.pick != Pick::First => (subjects, rows),
            _ => return table,
        };
        // Each row is first asked whether it matches, and its rank; `else` is for when none does.
        let (mut ranks, mut picks, mut otherwise) = (Vec::new(), Vec::new(), None);
        for (Row { cells, value }, written) in rows.into_iter().zip(&chooser.rows) {
            if written.cells.is_empty() {
                if let Some(rank) = &written.rank {
                    let message = "`else` is for when no row matches, so it competes with none";
                    let diagnostic = Diagnostic::new(codes::BAD_ROW, rank.span, message);
                    self.report(diagnostic.help("for a row that always matches, write `_`"));
                }
                otherwise.get_or_insert(Row { cells: vec![Vec::new()], value });
                continue;
            }
            let rank = self.rank(chooser.pick, written);
            let entry = |matches, rank| {
                let parts = vec![Expr { ty: Type::Bool, ..int(matches, span) }, rank];
                Expr {
                    kind: ExprKind::Parts(parts),
                    ty: Type::entry(Type::Bool, Type::Float),
                    span,
                }
            };
            let no = entry(0, Expr { kind: ExprKind::Zero, ty: Type::Float, span });
            let ty = no.ty.clone();
            let rows = vec![
                Row { cells, value: entry(1, rank) },
                Row { cells: vec![Vec::new(); subjects.len()], value: no },
            ];
            picks.push(Row { cells: vec![vec![Test::Equal(ranks.len() as f64)]], value });
            ranks.push(Expr { kind: ExprKind::Match(subjects.clone(), rows), ty, span });
        }
        if ranks.is_empty() {
            return otherwise.map_or(error(span), |row| row.value);
        }
        let ty = Type::array(ranks[0].ty.clone(), Some(ranks.len() as u32));
        let mut args = vec![Expr { kind: ExprKind::Parts(ranks), ty, span }];
        if chooser.pick == (Pick::Random { no_repeat: true }) {
            args.push(int(self.program.memories.len(), span));
            let name = self.sources.text(span).into();
            self.program.memories.push(name);
        }
        let picker = if chooser.pick == Pick::Best { "_best" } else { "_draw" };
        let index =
            self.call_library(picker, args.into_iter().map(Argument::placed).collect(), span, span);
        picks.extend(otherwise);
        Expr { kind: ExprKind::Match(vec![index], picks), ty: result.clone(), span }
    }

    fn rank(&mut self, pick: Pick, row: &'a ast::Row) -> Expr {
        match &row.rank {
            Some(rank) => self.scope(|body| body.expect(rank, &Type::Float)),
            None if pick == Pick::Best => {
                let diagnostic = Diagnostic::new(
                    codes::BAD_ROW,
                    row.value.span,
                    "each row of a `best chooser` needs a score",
                );
                self.report(diagnostic.help("write it after the value: `=> clip score -distance`"))
            }
            None => Expr { kind: ExprKind::Float(1.0), ty: Type::Float, span: row.span },
        }
    }
}
