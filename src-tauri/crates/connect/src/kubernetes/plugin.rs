//! Exec credential plugins: programs that print a credential, found on the login shell's PATH.

use std::env;
use std::ffi::{OsStr, OsString};
use std::process::{Output, Stdio};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use qd_manifest::Json;
use qd_model::{Time, from_value};
use serde_json::{Value, json};
use tokio::process::Command;
use tokio::sync::OnceCell;
use tokio::time::timeout;

use super::credential::Credential;
use super::kubeconfig::{Context, pem_of};
use crate::{Error, ErrorCode, Result};

/// Long enough to sign in with a browser.
const LOGIN_TIMEOUT: Duration = Duration::from_secs(300);
const SHELL_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub(super) struct Plugin {
    exec: Value,
    /// What the plugin is told in `KUBERNETES_EXEC_INFO`.
    request: Value,
}

impl Plugin {
    /// As in client-go, a token in the kubeconfig takes the place of the plugin.
    pub fn of(context: &Context) -> Result<Option<Self>> {
        let (exec, cluster) = (context.user.at("exec"), &context.cluster);
        if exec.is_null() || context.user.has("token") || context.user.has("tokenFile") {
            return Ok(None);
        }
        let mut spec = json!({ "interactive": false });
        if exec.flag("provideClusterInfo") {
            let told = ["server", "tls-server-name", "insecure-skip-tls-verify", "proxy-url", "disable-compression"];
            let told = cluster.entries("").filter(|(key, _)| told.contains(key));
            spec["cluster"] = told.map(|(key, value)| (key, value.clone())).collect();
            if let Some(authority) = pem_of(cluster, "certificate-authority")? {
                spec["cluster"]["certificate-authority-data"] = BASE64_STANDARD.encode(authority).into();
            }
            let mut extensions = cluster.list("extensions").iter();
            if let Some(own) = extensions.find(|named| named.text("name") == "client.authentication.k8s.io/exec") {
                spec["cluster"]["config"] = own.at("extension").clone();
            }
        }
        let request = json!({ "apiVersion": exec.text("apiVersion"), "kind": "ExecCredential", "spec": spec });
        Ok(Some(Self { exec: exec.clone(), request }))
    }

    pub fn identity(&self) -> String {
        format!("{}{}", self.exec, self.request)
    }

    pub async fn run(self) -> Result<Credential> {
        let name = self.exec.text("command");
        let failed = |cause: String| Error::new(ErrorCode::SignIn, format!("The sign-in program {name} {cause}"));
        let path = search_path().await;
        let program = which::which_in(name, Some(path), ".").map_err(|error| {
            let hint = self.exec.stated("installHint").unwrap_or("Install it, then sign in again.");
            failed(format!("was not found. PATH is {}\n{}", path.display(), hint.trim())).with_source(error)
        })?;

        let mut command = background_command(program.as_os_str());
        command.args(self.exec.list("args").iter().map(|argument| argument.shown("")));
        command.env("PATH", path).env("KUBERNETES_EXEC_INFO", self.request.to_string());
        command.envs(self.exec.list("env").iter().map(|variable| (variable.shown("name"), variable.shown("value"))));
        let output = timeout(LOGIN_TIMEOUT, command.output())
            .await
            .map_err(|_| failed("did not finish in five minutes. Sign in again.".to_owned()))?
            .map_err(|error| failed(format!("could not be started: {error}.")).with_source(error))?;

        // Its standard output is never shown: that is where the credential is.
        let credential = output.status.success().then(|| credential_in(&output.stdout)).flatten();
        credential.ok_or_else(|| {
            failed(format!("gave no credential ({}). Sign in again.\n{}", output.status, stderr_tail(&output)))
        })
    }
}

fn credential_in(stdout: &[u8]) -> Option<Credential> {
    let answer: Value = serde_json::from_slice(stdout).ok().or_else(|| serde_saphyr::from_slice(stdout).ok())?;
    let status = answer.at("status");
    let mut fields = serde_json::Map::new();
    if let Some(token) = status.stated("token") {
        fields.insert("token".to_owned(), token.into());
    }
    for (given, field) in [("clientCertificateData", "client-certificate-data"), ("clientKeyData", "client-key-data")] {
        fields.extend(status.stated(given).map(|pem| (field.to_owned(), BASE64_STANDARD.encode(pem).into())));
    }
    (!fields.is_empty()).then(|| Credential::new(fields.into(), from_value::<Time>(status.at("expirationTimestamp")).0))
}

fn stderr_tail(output: &Output) -> String {
    let message = String::from_utf8_lossy(&output.stderr);
    message[message.floor_char_boundary(message.len().saturating_sub(2000))..].trim().to_owned()
}

fn background_command(program: &OsStr) -> Command {
    let mut command = Command::new(program);
    command.stdin(Stdio::null()).kill_on_drop(true);
    #[cfg(windows)]
    command.creation_flags(0x0800_0000); // CREATE_NO_WINDOW
    command
}

/// Our own PATH, then the login shell's: an app that the desktop starts lacks what the user's profile adds.
async fn search_path() -> &'static OsStr {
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
