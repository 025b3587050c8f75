//! The limits on a program, past which it is refused.

/// Levels of calls, of nested types, and of declarations that depend on others.
pub const DEPTH: u32 = 256;

/// Operations in a graph's code, after specialising.
pub const CODE: u64 = 2_000_000;

/// Operations in the worst case of one update, or of one evaluate.
pub const WORK: u64 = 100_000_000;

/// Bytes in an instance, and in any one value.
pub const STATE_BYTES: u64 = 16 << 20;

/// The lowest level of detail.
pub const MOST_LOD: u32 = 15;

/// The most offsets or on-demand plays that a crowd's state may have, and the most blends that a crowd may.
pub const SHARED: u32 = 1024;
