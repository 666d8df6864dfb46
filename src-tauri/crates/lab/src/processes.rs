//! Child processes and their folder. Both are removed on drop, and also if this process is killed.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use crate::error::{During, Result};

pub(crate) struct Processes {
    /// Extra flags for each program, passed after its usual arguments.
    pub added_flags: HashMap<&'static str, Vec<String>>,
    running: HashMap<&'static str, Child>,
    watchdog: watchdog::Watchdog,
    folder: TempDir,
}

impl Processes {
    pub fn new() -> Result<Self> {
        let mut builder = tempfile::Builder::new();
        builder.prefix("quarterdeck-lab-");
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.tempdir().during("create its folder")?;
        let watchdog = watchdog::Watchdog::start(folder.path()).during("start its watchdog")?;
        Ok(Self { added_flags: HashMap::new(), running: HashMap::new(), watchdog, folder })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn spawn(&mut self, name: &'static str, program: &Path, arguments: &[String]) -> Result<()> {
        self.kill(name);
        let step = format!("start {}", program.display());
        let log = File::options().create(true).append(true).open(self.log_file(name)).during(&step)?;
        let mut command = Command::new(program);
        // The user's ETCD_* and proxy variables would change what the flags mean.
        command.args(arguments).env_clear().env("HOME", self.folder()).current_dir(self.folder());
        // A large lab needs this, since Go lets a heap grow to twice what is in use.
        command.envs(std::env::var_os("GOMEMLIMIT").map(|limit| ("GOMEMLIMIT", limit)));
        command.args(self.added_flags.get(name).into_iter().flatten());
        command.stdin(Stdio::null()).stdout(log.try_clone().during(&step)?).stderr(log);
        self.watchdog.add_to_group(&mut command);
        self.running.insert(name, command.spawn().during(&step)?);
        Ok(())
    }

    pub fn kill(&mut self, name: &str) {
        if let Some(child) = self.running.remove(name) {
            kill_and_wait(child);
        }
    }

    /// The name of a process that has exited, if there is one.
    pub fn exited(&mut self) -> Option<&'static str> {
        self.running.iter_mut().find_map(|(name, child)| child.try_wait().ok().flatten().map(|_| *name))
    }

    pub fn log(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.log_file(name)).unwrap_or_default()).into_owned()
    }

    pub fn log_tail(&self, name: &str) -> String {
        let log = self.log(name);
        let lines: Vec<_> = log.lines().collect();
        lines[lines.len().saturating_sub(10)..].join("\n")
    }

    fn log_file(&self, name: &str) -> PathBuf {
        self.folder().join(format!("{name}.log"))
    }
}

impl Drop for Processes {
    fn drop(&mut self) {
        self.running.drain().for_each(|(_, child)| kill_and_wait(child));
    }
}

fn kill_and_wait(mut child: Child) {
    let _ = child.kill();
    let _ = child.wait();
}

#[cfg(unix)]
mod watchdog {
    use std::io;
    use std::os::unix::process::CommandExt;
    use std::path::Path;
    use std::process::{Child, Command, Stdio};

    /// Cleans up when this process ends without running destructors, as with a static lab or SIGKILL. It is a shell
    /// that leads the children's process group and waits for its pipe from us to close. It then stops the group,
    /// removes the folder and exits.
    pub struct Watchdog(Child);

    /// On SIGQUIT a Go program exits at once, while the shell lives on to remove the folder.
    const SCRIPT: &str = r#"trap '' QUIT HUP; read -r _; kill -s QUIT 0; sleep 1; rm -rf -- "$1"; kill -s KILL 0"#;

    impl Watchdog {
        pub fn start(folder: &Path) -> io::Result<Self> {
            let mut shell = Command::new("/bin/sh");
            shell.args(["-c", SCRIPT, "lab-watchdog"]).arg(folder).process_group(0);
            shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Self)
        }

        pub fn add_to_group(&self, command: &mut Command) {
            command.process_group(self.0.id().cast_signed());
        }
    }

    impl Drop for Watchdog {
        fn drop(&mut self) {
            let _ = self.0.kill();
            let _ = self.0.wait();
        }
    }
}

/// The lab cannot start on other systems, because Kubernetes has no control plane for them.
#[cfg(not(unix))]
mod watchdog {
    pub struct Watchdog;

    impl Watchdog {
        pub fn start(_: &std::path::Path) -> std::io::Result<Self> {
            Err(std::io::Error::other("the lab runs on Linux and macOS only"))
        }

        pub fn add_to_group(&self, _: &mut std::process::Command) {}
    }
}
