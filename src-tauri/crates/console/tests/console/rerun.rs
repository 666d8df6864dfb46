//! Some conditions belong to a whole process, so a test that needs one runs itself again in a process of its own.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

const INSIDE: &str = "QUARTERDECK_TEST_HOME";

/// The home folder of the second run, if this is that run.
pub fn home() -> Option<PathBuf> {
    std::env::var_os(INSIDE).map(PathBuf::from)
}

/// `shell` ends in a script, in which `"$@"` is the test.
pub fn under(shell: &[&str], home: &Path) -> Output {
    Command::new(shell[0])
        .args(&shell[1..])
        .arg("sh")
        .arg(std::env::current_exe().unwrap())
        .args(["--exact", std::thread::current().name().unwrap()])
        .env_clear()
        .envs([("HOME", home), ("XDG_RUNTIME_DIR", home), (INSIDE, home)])
        .env("PATH", std::env::var_os("PATH").unwrap())
        .output()
        .unwrap_or_else(|cause| panic!("this test needs {}: {cause}", shell[0]))
}

pub fn assert_passed(output: &Output) {
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(printed.contains("ok. 1 passed"), "{printed}{}", String::from_utf8_lossy(&output.stderr));
}

/// True in a run that has a gnome-keyring of its own. False once such a run has passed.
pub fn with_keychain() -> bool {
    let script = r#"
        printf test | gnome-keyring-daemon --foreground --unlock --components=secrets >/dev/null 2>&1 &
        until dbus-send --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus.ListNames | grep -q secrets
        do kill -0 $! || exit 1; sleep 0.1; done
        "$@"; status=$?; kill $!; exit $status"#;
    if home().is_none() {
        assert_passed(&under(&["dbus-run-session", "--", "sh", "-c", script], tempfile::tempdir().unwrap().path()));
    }
    home().is_some()
}
