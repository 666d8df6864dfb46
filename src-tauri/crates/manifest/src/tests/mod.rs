//! Tests of reading and editing whole texts.

mod editing;
mod pieces;
mod properties;
mod reading;
