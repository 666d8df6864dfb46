//! Numbers for the window.

/// Views use `i32`, since JavaScript cannot hold every `i64`.
pub(super) fn clamped(number: i64) -> i32 {
    number.clamp(i32::MIN.into(), i32::MAX.into()) as i32
}
