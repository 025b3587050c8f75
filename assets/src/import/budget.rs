//! Counts what an asset reads and what it decodes against the size limit.

use std::io::ErrorKind;
use std::path::Path;

use super::Cause;
use crate::files::Loader;

/// All in bytes.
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
}
