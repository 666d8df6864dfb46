//! Runs one renderer, within a limit of time and of output.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use qd_model::helm::Record;
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::time::timeout;

use crate::program::{background_command, search_path, tail};
use crate::{Error, Result};

/// Long enough for a kustomization to download its remote bases.
const TIME_LIMIT: Duration = Duration::from_secs(120);
const SIZE_LIMIT: usize = 128 << 20;

/// A program that was found, with the subcommand that renders.
pub(crate) struct Program {
    /// The program's name, a space and the subcommand.
    command: &'static str,
    path: PathBuf,
    time_limit: Duration,
    size_limit: usize,
}

/// What a run is given besides its arguments.
#[derive(Default)]
pub(crate) struct Inputs<'a> {
    pub stdin: &'a str,
    /// A variable with no value is taken out of the environment.
    pub variables: &'a [(&'static str, Option<String>)],
    pub folder: Option<&'a Path>,
    /// Values to take out of what the program says.
    pub secrets: &'a [Value],
}

/// What a successful run printed.
pub(crate) struct Output {
    pub program: &'static str,
    pub text: String,
    pub warnings: String,
}

impl Program {
    /// The first of these commands whose program is installed. `advice` says how to install one.
    pub async fn find(commands: &[&'static str], advice: &str) -> Result<Self> {
        // A relative entry would let a checkout bring its own program.
        let path = search_path();
        let folders = std::env::split_paths(&path).filter(|folder| folder.is_absolute());
        let path = std::env::join_paths(folders).unwrap_or_default();
        let found = commands.iter().find_map(|command| {
            let path = which::which_in(command.split(' ').next()?, Some(&path), ".").ok()?;
            Some(Self { command, path, time_limit: TIME_LIMIT, size_limit: SIZE_LIMIT })
        });
        found.ok_or_else(|| Error::not_found(format!("{advice}\nPATH is {}", path.display())))
    }

    /// The same program with another limit of time.
    pub fn within(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// Fails with the program's own message if it does. No shell is involved.
    pub async fn run(&self, arguments: &[OsString]) -> Result<Output> {
        self.run_with(arguments, &Inputs::default()).await
    }

    /// As [`Self::run`], with more than arguments.
    pub async fn run_with(&self, arguments: &[OsString], inputs: &Inputs<'_>) -> Result<Output> {
        let program = self.command;
        let failed = |cause: String| Error::failed(format!("`{program}` {cause}"));
        let mut command = background_command(self.path.as_os_str());
        command.args(program.split(' ').skip(1)).args(arguments);
        for (name, value) in inputs.variables {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        if let Some(folder) = inputs.folder {
            command.current_dir(folder);
        }
        let mut child = (command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn())
            .map_err(|error| failed(format!("could not be started: {error}.")).with_source(error))?;
        let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let feed = async {
            // A program that exits without reading its input reports its own error.
            if let Some(mut stdin) = stdin {
                stdin.write_all(inputs.stdin.as_bytes()).await.ok();
            }
            io::Result::Ok(())
        };
        let ended = async { tokio::try_join!(feed, self.read(stdout), self.read(stderr), child.wait()) };
        let ((), stdout, stderr, status) = match timeout(self.time_limit, ended).await {
            Ok(Ok(ended)) => ended,
            Ok(Err(error)) if error.kind() == io::ErrorKind::FileTooLarge => {
                return Err(failed(format!("printed more than {} MiB, and was stopped.", self.size_limit >> 20)));
            }
            Ok(Err(error)) => return Err(failed(format!("could not be read: {error}.")).with_source(error)),
            Err(_) => {
                let seconds = self.time_limit.as_secs();
                return Err(failed(format!("did not finish in {seconds} seconds, and was stopped.")));
            }
        };
        let said = tail(Record::redacted(&String::from_utf8_lossy(&stderr), inputs.secrets).as_bytes());
        if !status.success() {
            return Err(failed(format!("failed ({status}):\n{said}")));
        }
        let text = qd_manifest::decode(&stdout).map_err(|cause| failed(format!("printed no text: {cause}")))?;
        Ok(Output { program, text, warnings: said })
    }

    async fn read(&self, pipe: Option<impl AsyncRead + Unpin>) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        if let Some(pipe) = pipe {
            pipe.take(self.size_limit as u64 + 1).read_to_end(&mut bytes).await?;
        }
        if bytes.len() > self.size_limit { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(bytes) }
    }
}

/// The canonical path, which a program cannot take for an option or an address.
pub(crate) fn argument(path: &Path) -> Result<PathBuf> {
    let real = path
        .canonicalize()
        .map_err(|cause| Error::invalid(format!("Cannot open {}: {cause}.", path.display())).with_source(cause))?;
    // Go programs misread the prefix that Windows gives a canonical path.
    let plain = real.to_str().and_then(|text| text.strip_prefix(r"\\?\")).filter(|rest| !rest.starts_with("UNC"));
    Ok(plain.map_or_else(|| real.clone(), PathBuf::from))
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;

    async fn shell(script: &str, time_limit: Duration) -> Result<(String, String), String> {
        let program = Program { command: "sh -c", path: "/bin/sh".into(), time_limit, size_limit: 1 << 20 };
        let output = program.run(&[script.into()]).await.map_err(|error| error.message)?;
        Ok((output.text, output.warnings))
    }

    #[tokio::test]
    async fn each_way_to_fail_has_its_own_message() {
        assert_eq!(shell("echo a; echo old >&2", TIME_LIMIT).await, Ok(("a\n".into(), "old".into())));
        let failure = shell("echo half; echo no such base >&2; exit 3", TIME_LIMIT).await;
        assert_eq!(failure.unwrap_err(), "`sh -c` failed (exit status: 3):\nno such base");
        let flood = shell("exec yes", TIME_LIMIT).await;
        assert_eq!(flood.unwrap_err(), "`sh -c` printed more than 1 MiB, and was stopped.");
        let hang = shell("exec sleep 600", Duration::ZERO).await;
        assert_eq!(hang.unwrap_err(), "`sh -c` did not finish in 0 seconds, and was stopped.");
    }
}
