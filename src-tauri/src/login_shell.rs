//! The environment of the user's login shell. An app that the desktop starts lacks what their profile sets.

use std::env;
use std::ffi::{OsStr, OsString};
use std::io::{Read, Seek};
use std::os::unix::ffi::OsStrExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const TIMEOUT: Duration = Duration::from_secs(5);
/// Printed before the variables, since a profile may print anything first.
const MARK: &str = "QUARTERDECK_ENVIRONMENT";
/// The shell's own state, and the variable that would move the user's stored data out of sight.
const NOT_TAKEN: [&str; 6] = ["_", "OLDPWD", "PWD", "SHLVL", "TERM", "XDG_DATA_HOME"];

type Variables = Vec<(OsString, OsString)>;

/// The variables to set, unless the app was started from a terminal. Its own keep their values, and `PATH` gains the
/// shell's folders.
pub fn missing_variables() -> Variables {
    let shell = env::var_os("SHELL").filter(|_| std::fs::File::open("/dev/tty").is_err());
    let login = shell.and_then(|shell| variables_of(&shell, TIMEOUT)).unwrap_or_default();
    missing(login, |name| env::var_os(name).filter(|value| !value.is_empty()))
}

fn missing(login: Variables, own: impl Fn(&OsStr) -> Option<OsString>) -> Variables {
    let taken = login.into_iter().filter(|(name, _)| !NOT_TAKEN.iter().any(|left| name == left));
    let merged = taken.filter_map(|(name, value)| match own(&name) {
        None => Some((name, value)),
        Some(path) if name == "PATH" => {
            let known: Vec<_> = env::split_paths(&path).collect();
            let added = env::split_paths(&value).filter(|folder| !known.contains(folder));
            Some((name, env::join_paths(known.iter().cloned().chain(added)).ok()?))
        }
        Some(_) => None,
    });
    merged.collect()
}

fn variables_of(shell: &OsStr, limit: Duration) -> Option<Variables> {
    // With a pipe, an agent that the profile starts would keep the output open.
    let mut output = tempfile::tempfile().ok()?;
    let mut command = Command::new(shell);
    command.args(["-i", "-l", "-c", &format!("echo {MARK}; /usr/bin/env -0")]);
    let mut child = command.stdin(Stdio::null()).stderr(Stdio::null()).stdout(output.try_clone().ok()?).spawn().ok()?;
    let deadline = Instant::now() + limit;
    while child.try_wait().ok()?.is_none() {
        if Instant::now() > deadline {
            eprintln!("quarterdeck: {} did not start in time, so its environment is not used", shell.display());
            child.kill().and_then(|()| child.wait()).ok();
            return None;
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    let mut printed = Vec::new();
    output.rewind().and_then(|()| output.read_to_end(&mut printed)).ok()?;
    let mark = format!("{MARK}\n");
    let start = printed.windows(mark.len()).position(|window| window == mark.as_bytes())? + mark.len();
    let variable = |entry: &[u8]| {
        let (name, value) = entry.split_at(entry.iter().position(|byte| *byte == b'=').filter(|at| *at > 0)?);
        Some((OsStr::from_bytes(name).to_owned(), OsStr::from_bytes(&value[1..]).to_owned()))
    };
    // What follows the last terminator comes from a logout script.
    let entries = printed[start..].split_inclusive(|byte| *byte == 0).filter_map(|entry| entry.strip_suffix(&[0]));
    Some(entries.filter_map(variable).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn under(profile: &str, limit: Duration) -> Option<Variables> {
        let home = tempfile::tempdir().unwrap();
        let (source, shell) = (home.path().join("source"), home.path().join("shell"));
        std::fs::write(&source, format!("#!/bin/sh\n{profile}\neval \"$4\"\necho BYE=now\n")).unwrap();
        // A program cannot start while another test's child still holds it open for writing.
        assert!(Command::new("install").args([&source, &shell]).status().unwrap().success());
        variables_of(shell.as_os_str(), limit)
    }

    #[test]
    fn a_profile_adds_variables_and_folders_and_replaces_none() {
        let profile =
            "printf Welcome; export AWS_PROFILE='two\nlines=' DISPLAY=:9 PATH=/opt/cloud:/usr/bin XDG_DATA_HOME=/x";
        let own = |name: &OsStr| ["PATH", "DISPLAY"].iter().any(|own| name == *own).then(|| "/usr/bin".into());
        let added = missing(under(profile, Duration::from_secs(60)).unwrap(), own);
        let value = |name: &str| added.iter().find(|(own, _)| own == name).and_then(|(_, value)| value.to_str());
        let values = ["AWS_PROFILE", "PATH", "DISPLAY", "XDG_DATA_HOME", "BYE"].map(value);
        assert_eq!(values, [Some("two\nlines="), Some("/usr/bin:/opt/cloud"), None, None, None]);
    }

    #[test]
    fn a_shell_that_hangs_is_given_up() {
        assert_eq!(under("exec sleep 600", Duration::from_millis(100)), None);
    }
}
