//! The scheduler's arithmetic.

use std::num::Wrapping;

/// The scheduler's integers, which wrap around where they overflow.
pub(super) type Int = Wrapping<i64>;

pub(super) const ZERO: Int = Wrapping(0);
