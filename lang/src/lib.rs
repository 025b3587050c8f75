//! Text to a checked program. Internal to posec.
