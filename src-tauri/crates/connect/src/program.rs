//! Finding and starting the user's own programs.

use std::env;
use std::ffi::{OsStr, OsString};
use std::process::Stdio;
use std::time::Duration;

use tokio::process::Command;
use tokio::sync::OnceCell;
use tokio::time::timeout;

const SHELL_TIMEOUT: Duration = Duration::from_secs(5);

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

/// Our own PATH, then the login shell's: an app that the desktop starts lacks what the user's profile adds.
pub(crate) async fn search_path() -> &'static OsStr {
    static PATH: OnceCell<OsString> = OnceCell::const_new();
    PATH.get_or_init(|| async {
        let own = env::var_os("PATH").unwrap_or_default();
        let from_terminal = cfg!(windows) || std::fs::File::open("/dev/tty").is_ok();
        match env::var_os("SHELL").filter(|_| !from_terminal) {
            Some(shell) => with_login_path(own, &shell, SHELL_TIMEOUT).await,
            None => own,
        }
    })
    .await
}

async fn with_login_path(own: OsString, shell: &OsStr, limit: Duration) -> OsString {
    const MARK: &str = "quarterdeck-path";
    let asked =
        background_command(shell).args(["-i", "-l", "-c", &format!("echo; echo {MARK}; printenv PATH")]).output();
    let Ok(Ok(output)) = timeout(limit, asked).await else { return own };
    let printed = String::from_utf8_lossy(&output.stdout);
    let login = printed.lines().skip_while(|line| *line != MARK).nth(1);
    let mut folders: Vec<_> = env::split_paths(&own).collect();
    for folder in login.into_iter().flat_map(env::split_paths) {
        if !folders.contains(&folder) {
            folders.push(folder);
        }
    }
    env::join_paths(folders).unwrap_or(own)
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    async fn path_under(profile: &str, limit: Duration) -> OsString {
        let home = tempfile::tempdir().unwrap();
        let shell = home.path().join("shell");
        std::fs::write(&shell, format!("#!/bin/sh\n{profile}\neval \"$4\"\n")).unwrap();
        std::fs::set_permissions(&shell, std::fs::Permissions::from_mode(0o755)).unwrap();
        with_login_path("/usr/bin".into(), shell.as_os_str(), limit).await
    }

    #[tokio::test]
    async fn the_login_shell_adds_to_the_path_unless_it_hangs() {
        let chatty = "printf 'Welcome'; PATH=/opt/cloud/bin:/usr/bin";
        assert_eq!(path_under(chatty, Duration::from_secs(60)).await, "/usr/bin:/opt/cloud/bin");
        assert_eq!(path_under("exec sleep 600", Duration::from_millis(100)).await, "/usr/bin");
    }
}
