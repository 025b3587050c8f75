//! A checked program to machine code. Internal to posec.
