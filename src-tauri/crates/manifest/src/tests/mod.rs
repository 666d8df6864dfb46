//! Tests of reading and editing whole texts.

mod editing;
mod properties;
mod reading;
