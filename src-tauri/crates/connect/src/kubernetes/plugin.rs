//! Exec credential plugins: programs that print a credential.

use std::process::Stdio;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use qd_model::{Stated, Time, from_value};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::credential::{Credential, Grant};
use super::entries::{ClusterEntry, Exec};
use super::kubeconfig::Context;
use super::sign_in::Listed;
use crate::program::{background_command, search_path};
use crate::{Error, ErrorCode, Result};

/// Long enough to sign in with a browser.
const LOGIN_TIMEOUT: Duration = Duration::from_secs(300);

/// How long to wait for the rest of a failed plugin's message. A child that it left may never close the stream.
const LAST_WORDS: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub(super) struct Plugin {
    exec: Exec,
    /// What the plugin is told in `KUBERNETES_EXEC_INFO`.
    request: Value,
}

impl Plugin {
    /// As in client-go, a credential in the kubeconfig takes the place of the plugin.
    pub fn of(context: &Context) -> Result<Option<Self>> {
        let Context { user, cluster, .. } = context;
        let Some(exec) = user.exec.as_ref().filter(|_| !user.has_own_credential()) else {
            return Ok(None);
        };
        let mut spec = json!({ "interactive": false });
        if exec.provide_cluster_info {
            spec["cluster"] = cluster_info(cluster)?;
        }
        let request = json!({ "apiVersion": exec.api_version, "kind": "ExecCredential", "spec": spec });
        Ok(Some(Self { exec: exec.clone(), request }))
    }

    pub fn identity(&self) -> String {
        let Exec { command, args, env, .. } = &self.exec;
        let env: Vec<_> = env.iter().map(|variable| (&variable.name, &variable.value)).collect();
        format!("{command:?}{args:?}{env:?}{}", self.request)
    }

    pub async fn run(self) -> Result<Credential> {
        let name = &self.exec.command;
        let failed = |cause: String| Error::new(ErrorCode::SignIn, format!("The sign-in program {name} {cause}"));
        let path = search_path();
        let program = which::which_in(name, Some(&path), ".").map_err(|error| {
            let hint = self.exec.install_hint.stated().unwrap_or("Install it, then sign in again.");
            failed(format!("was not found. PATH is {}\n{}", path.display(), hint.trim())).with_source(error)
        })?;

        let mut command = background_command(program.as_os_str());
        command.args(self.exec.args.iter().map(|argument| &**argument));
        command.env("KUBERNETES_EXEC_INFO", self.request.to_string());
        command.envs(self.exec.env.iter().map(|variable| (&*variable.name, &*variable.value)));
        let not_started = |error: std::io::Error| failed(format!("could not be started: {error}.")).with_source(error);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(not_started)?;
        let listed = Listed::new(name);
        let showing = child.stderr.take().map(|stderr| tokio::spawn(listed.show(stderr)));
        let output = tokio::select! {
            () = listed.cancelled() => return Err(failed("was cancelled.".to_owned())),
            output = timeout(LOGIN_TIMEOUT, child.wait_with_output()) => output,
        };
        let output = output.map_err(|_| failed("did not finish in five minutes. Sign in again.".to_owned()))?;
        let output = output.map_err(not_started)?;

        // Its standard output is never shown: that is where the credential is.
        if let Some(credential) = output.status.success().then(|| credential_in(&output.stdout)).flatten() {
            return Ok(credential);
        }
        if let Some(showing) = showing {
            timeout(LAST_WORDS, showing).await.ok();
        }
        Err(failed(format!("gave no credential ({}). Sign in again.\n{}", output.status, listed.last_words())))
    }
}

/// What a plugin is told of the cluster. As in client-go, empty fields are left out.
fn cluster_info(cluster: &ClusterEntry) -> Result<Value> {
    let own = cluster.extensions.iter().find(|named| named.name == "client.authentication.k8s.io/exec");
    let fields = [
        ("server", json!(cluster.server)),
        ("tls-server-name", json!(cluster.tls_server_name.stated())),
        ("insecure-skip-tls-verify", json!(cluster.insecure_skip_tls_verify.then_some(true))),
        ("proxy-url", json!(cluster.proxy_url.stated())),
        ("disable-compression", json!(cluster.disable_compression.then_some(true))),
        ("certificate-authority-data", json!(cluster.authority()?.map(|pem| BASE64_STANDARD.encode(pem)))),
        ("config", json!(own.map(|own| &own.extension))),
    ];
    Ok(fields.into_iter().filter(|(_, value)| !value.is_null()).collect())
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ExecCredential<Status> {
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Expiry {
    expiration_timestamp: Time,
}

fn credential_in(stdout: &[u8]) -> Option<Credential> {
    let answer: Value = serde_json::from_slice(stdout).ok().or_else(|| serde_saphyr::from_slice(stdout).ok())?;
    let grant = from_value::<ExecCredential<Grant>>(&answer).status;
    let expiry = from_value::<ExecCredential<Expiry>>(&answer).status;
    (grant != Grant::default()).then(|| Credential::new(grant, expiry.expiration_timestamp.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_credential_in_the_kubeconfig_takes_the_place_of_the_plugin() {
        let runs = |mut user: Value| {
            user["exec"] = json!({"command": "login"});
            Plugin::of(&Context { user: from_value(&user), ..Context::default() }).unwrap().is_some()
        };
        assert!(runs(json!({})) && runs(json!({"client-certificate": "a.crt"})));
        assert!(!runs(json!({"client-certificate": "a.crt", "client-key-data": "a2V5"})));
        assert!(!runs(json!({"tokenFile": "token"})) && !runs(json!({"username": "admin"})));
    }
}
