//! Character animation as text, compiled to native code.
