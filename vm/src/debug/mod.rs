//! The debugger: why a machine moved on, what tests have covered, where time goes, what an instance did, how well it moves, and rewind.

mod coverage;
mod explain;
mod history;
mod motion;
mod profile;
mod trace;

pub use self::coverage::{Coverage, Tally};
pub use self::explain::{Attempt, Tried, search, trace_point, why, why_piece};
pub use self::history::{History, Moment};
pub use self::motion::MotionJudge;
pub use self::profile::{Share, profile};
pub use self::trace::{Trace, trace_news};
