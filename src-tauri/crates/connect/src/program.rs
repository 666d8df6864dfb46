//! Finding and starting the user's own programs.

use std::ffi::{OsStr, OsString};
use std::process::Stdio;

use tokio::process::Command;

/// The end of what a program wrote to standard error.
pub(crate) fn tail(stderr: &[u8]) -> String {
    let message = String::from_utf8_lossy(stderr);
    message[message.floor_char_boundary(message.len().saturating_sub(2000))..].trim().to_owned()
}

/// A command with no input and no window, which ends when it is dropped.
pub(crate) fn background_command(program: &OsStr) -> Command {
    let mut command = Command::new(program);
    command.stdin(Stdio::null()).kill_on_drop(true);
    #[cfg(windows)]
    command.creation_flags(0x0800_0000); // CREATE_NO_WINDOW
    command
}

pub(crate) fn search_path() -> OsString {
    std::env::var_os("PATH").unwrap_or_default()
}
