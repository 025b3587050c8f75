//! Counts what an asset reads and what it decodes against the size limit.

use std::io::ErrorKind;
use std::path::Path;

use super::Cause;
use crate::files::Loader;

/// All in bytes.
#[derive(Clone)]
pub(crate) struct Budget {
    limit: u64,
    read: u64,
    decoded: u64,
}

impl Budget {
    pub fn new(limit: u64) -> Self {
        Self { limit, read: 0, decoded: 0 }
    }

    /// Reads one of the asset's files.
    pub fn read(&mut self, loader: &dyn Loader, path: &Path) -> Result<Vec<u8>, Cause> {
        let bytes =
            loader.read(path, self.limit - self.read).map_err(|error| match error.kind() {
                ErrorKind::FileTooLarge => Cause::TooLarge { limit: self.limit },
                _ => Cause::Read(error),
            })?;
        // A host's loader may ignore the limit.
        self.expect_to_read(bytes.len() as u64)?;
        self.read += bytes.len() as u64;
        if bytes.starts_with(b"version https://git-lfs.") {
            return Err(Cause::LfsPointer);
        }
        Ok(bytes)
    }

    /// Fails now if reading `size` more would.
    pub fn expect_to_read(&self, size: u64) -> Result<(), Cause> {
        if size > self.limit - self.read {
            return Err(Cause::TooLarge { limit: self.limit });
        }
        Ok(())
    }

    /// Accounts for memory that is about to be filled.
    pub fn reserve(&mut self, size: u64) -> Result<(), Cause> {
        self.decoded = self.decoded.saturating_add(size);
        if self.decoded > self.limit {
            return Err(Cause::DecodesTooLarge { size: self.decoded, limit: self.limit });
        }
        Ok(())
    }

    /// As [`Self::reserve`], for `count` things of `size` bytes.
    pub fn reserve_each(&mut self, count: usize, size: usize) -> Result<(), Cause> {
        self.reserve((count as u64).saturating_mul(size as u64))
    }

    /// Gives back what was reserved for memory that is now freed.
    pub fn release(&mut self, size: u64) {
        self.decoded -= size;
    }

    /// How much more may be reserved.
    pub fn room(&self) -> u64 {
        self.limit.saturating_sub(self.decoded)
    }

    /// The error of a decoder that was given [`Self::room`] and ran out.
    pub fn exhausted(&self) -> Cause {
        Cause::NeedsTooMuch { limit: self.limit }
    }

    /// Spends what another budget did between two moments, if this has all the room that it had.
    pub fn repeat(&mut self, before: &Self, after: &Self) -> bool {
        let fits =
            self.room() >= before.room() && self.limit - self.read >= before.limit - before.read;
        if fits {
            self.read += after.read - before.read;
            self.decoded += after.decoded - before.decoded;
        }
        fits
    }
}
