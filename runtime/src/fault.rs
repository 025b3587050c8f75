//! The faults that an instance has made, in a table of fixed size.

use std::fmt;

use posec_package::tables::Location;

use crate::def::GraphDef;
use crate::piece::Piece;

/// How many different faults an instance tells apart. The last record counts all the others.
const RECORDS: usize = 16;

/// A count of the records in use, then each one's kind, site and count.
pub const WORDS: usize = 1 + 3 * RECORDS;

/// A fault of the host's. A script's have kinds from zero up.
#[derive(Clone, Copy)]
pub enum Misuse {
    Step = -1,
    ForeignHandle = -2,
    Root = -3,
    /// Its site is the input's index.
    Input = -4,
    /// The site of these two is the extern's index.
    Panic = -5,
    UnsoundAnswer = -6,
    ForeignPose = -7,
    Others = -8,
    ForeignMontage = -9,
    /// Its site is the montage's handle.
    Section = -10,
    Rate = -11,
    Events = -12,
    Motion = -13,
    /// Its site is the extern's index.
    NoContext = -14,
    Server = -15,
    ForeignCrowd = -16,
    /// Its site is the input's index.
    Firings = -17,
    Pose = -18,
    Misfit = -20,
    /// The interpreter runs it, in place of the code that the host asked for.
    Fallback = -21,
    /// Its code did what no script's can, so its package was tampered with.
    Malformed = -22,
    Time = -23,
    NoPhysics = -24,
}

pub struct Faults<W>(pub W);

impl Faults<&mut [u32]> {
    #[cold]
    pub fn count(&mut self, kind: i32, site: u32, times: u32) {
        let (used, records) = self.0.split_at_mut(1);
        let (records, _) = records.as_chunks_mut::<3>();
        let known = records[..used[0] as usize]
            .iter()
            .position(|record| record[..2] == [kind as u32, site]);
        let index = known.unwrap_or((used[0] as usize).min(RECORDS - 1));
        if index == used[0] as usize {
            records[index] = if index + 1 < RECORDS {
                [kind as u32, site, 0]
            } else {
                [Misuse::Others as i32 as u32, 0, 0]
            };
            used[0] += 1;
        }
        records[index][2] = records[index][2].saturating_add(times);
    }

    pub fn misuse(&mut self, misuse: Misuse, site: u32) {
        self.count(misuse as i32, site, 1);
    }

    pub fn clear(&mut self) {
        self.0[0] = 0;
    }
}

impl<'a> Faults<&'a [u32]> {
    pub fn iter(
        self,
        graph: &'a GraphDef,
        piece: Piece,
    ) -> impl ExactSizeIterator<Item = Fault<'a>> {
        let records = self.0[1..].as_chunks::<3>().0[..self.0[0] as usize].iter();
        records.map(move |&[kind, site, count]| Fault {
            graph,
            piece,
            kind: kind as i32,
            site: site as usize,
            count,
        })
    }
}

/// A fault that an instance carried on from, such as a NaN that was kept out of a joint. It prints
/// with its place in the script.
#[derive(Clone, Copy)]
pub struct Fault<'a> {
    graph: &'a GraphDef,
    piece: Piece,
    kind: i32,
    site: usize,
    count: u32,
}

impl<'a> Fault<'a> {
    fn is(&self, misuse: Misuse) -> bool {
        self.kind == misuse as i32
    }

    fn location(&self) -> Location {
        let lines = &self.graph.lines;
        match self.kind {
            0.. => lines.sites[self.site],
            _ if [Misuse::Panic, Misuse::UnsoundAnswer, Misuse::NoContext]
                .into_iter()
                .any(|misuse| self.is(misuse)) =>
            {
                lines.externs[self.site]
            }
            _ => lines.name,
        }
    }

    /// What went wrong.
    pub fn message(&self) -> String {
        let unsound = "NaN, infinity, or a handle that is not this graph's";
        let called = || &self.graph.externs[self.site].name;
        match self.kind {
            0.. => self.graph.code.faults[self.kind as usize].clone(),
            _ if self.is(Misuse::Step) => {
                "the step was negative, NaN or over an hour, and was taken as zero".into()
            }
            _ if self.is(Misuse::ForeignHandle) => "an input of another graph was set".into(),
            _ if self.is(Misuse::Root) => {
                "the root was given NaN, infinity, or a rotation or scale of zero".into()
            }
            _ if self.is(Misuse::Pose) => "a `Pose` input was given NaN, infinity, or a rotation of zero".into(),
            _ if self.is(Misuse::Input) => {
                format!("the input `{}` was given {unsound}", self.graph.inputs[self.site].name)
            }
            _ if self.is(Misuse::Firings) => {
                let name = &self.graph.inputs[self.site].name;
                format!("a firing of `{name}` was lost, as too many were waiting for an update")
            }
            _ if self.is(Misuse::Panic) => format!("the host's `{}` panicked", called()),
            _ if self.is(Misuse::UnsoundAnswer) => {
                format!("the host's `{}` gave {unsound}", called())
            }
            _ if self.is(Misuse::ForeignPose) => {
                "it was evaluated into a pose made for another skeleton".into()
            }
            _ if self.is(Misuse::ForeignMontage) => {
                "a montage of another program or asset was given a command".into()
            }
            _ if self.is(Misuse::Section) => format!(
                "`{}` was sent to a section that it lacks",
                self.graph.program.montages[self.site - 1].name
            ),
            _ if self.is(Misuse::Rate) => "a montage's rate was negative, NaN or infinite".into(),
            _ if self.is(Misuse::Time) => "a montage was given a time that is negative, NaN or infinite".into(),
            _ if self.is(Misuse::Events) => {
                "an event was lost, past the limit of 65,536 in one update".into()
            }
            _ if self.is(Misuse::Motion) => {
                "the root motion was too large to hold, and was taken as none".into()
            }
            _ if self.is(Misuse::NoContext) => {
                format!("the host's `{}` was not given the context that it needs", called())
            }
            _ if self.is(Misuse::Server) => {
                "it was evaluated, but its program was loaded for a server".into()
            }
            _ if self.is(Misuse::ForeignCrowd) => {
                "it was updated by the crowd of another graph, or of another load".into()
            }
            _ if self.is(Misuse::Misfit) => {
                "it no longer fits its assembly: a socket, its `Pose` input or every joint that it shared is gone".into()
            }
            _ if self.is(Misuse::NoPhysics) => {
                "its ragdoll is on, but no physics has been stepped for it, so it only follows its pose".into()
            }
            _ if self.is(Misuse::Fallback) => self.graph.fallback().unwrap_or_default(),
            _ if self.is(Misuse::Malformed) => {
                "its code broke the runtime's rules, so its baked file has been altered".into()
            }
            _ => "there were faults at more places than are listed".into(),
        }
    }

    /// Whether it only says that the [interpreter has stood in](crate::Graph::prepare). The instance's results are the same.
    pub fn is_fallback(&self) -> bool {
        self.is(Misuse::Fallback)
    }

    /// The piece that it happened in.
    pub fn piece(&self) -> Piece {
        self.piece
    }

    /// The script that it happened in. A fault in the library is laid at the script's call.
    pub fn file(&self) -> &'a str {
        &self.graph.program.files[self.location().file as usize]
    }

    /// Counted from 1.
    pub fn line(&self) -> u32 {
        self.location().line
    }

    /// In characters, counted from 1.
    pub fn column(&self) -> u32 {
        self.location().column
    }

    /// How many times it has happened since faults were last cleared.
    pub fn count(&self) -> u32 {
        self.count
    }
}

impl fmt::Display for Fault<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}:{}: {}", self.file(), self.line(), self.column(), self.message())?;
        if self.count > 1 { write!(f, " ({} times)", self.count) } else { Ok(()) }
    }
}

impl fmt::Debug for Fault<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
