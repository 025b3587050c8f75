//! The standard library, as `.pose` text. Internal to posec.
