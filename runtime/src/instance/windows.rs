//! An instance's windows: those that are open, and those that its last update opened and closed.

use crate::logic::{EventLog, Open};
use crate::{Instance, Piece, Window};

impl Instance {
    /// The windows that were active in the last update: its own, and then those of each part and prop.
    pub fn windows(&self) -> impl Iterator<Item = Window<'_>> {
        self.logs().flat_map(|(piece, log)| {
            log.windows.open.iter().map(move |own| Window { own, piece, is_open: true })
        })
    }

    /// The windows that the last update closed, and then those that it opened, piece by piece. Each that opens closes exactly
    /// once: also if its clip is interrupted, its piece is taken off, or a reload or a saved state leaves it behind.
    pub fn window_changes(&self) -> impl Iterator<Item = Window<'_>> {
        self.logs().flat_map(|(piece, log)| {
            log.windows.changes.iter().map(move |(own, is_open)| Window {
                own,
                piece,
                is_open: *is_open,
            })
        })
    }

    fn logs(&self) -> impl Iterator<Item = (Piece, &EventLog)> {
        let pieces = self.attached().iter().map(|it| (it.piece, &it.instance));
        let all = [(Piece::BASE, self)].into_iter().chain(pieces);
        all.filter_map(|(piece, instance)| Some((piece, instance.events.as_deref()?)))
    }

    /// Takes on some open windows, for its next update to go on with or to close.
    pub(crate) fn inherit_windows(&mut self, windows: impl Iterator<Item = Open>) {
        windows.for_each(|open| self.events.get_or_insert_default().windows.open.push(open));
    }

    /// Does something that may take pieces off, and inherits their open windows.
    pub(crate) fn changing_pieces<T>(&mut self, change: impl FnOnce(&mut Self) -> T) -> T {
        let of_pieces = self.windows().filter(|it| it.piece != Piece::BASE);
        let mut open: Vec<_> =
            of_pieces.map(|it| Open { lost: Some(it.piece), ..it.own.clone() }).collect();
        let done = change(self);
        open.retain(|open| self.attached().iter().all(|it| Some(it.piece) != open.lost));
        self.inherit_windows(open.into_iter());
        done
    }
}
