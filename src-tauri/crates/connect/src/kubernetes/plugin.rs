//! Exec credential plugins: programs that print a credential, found on the login shell's PATH.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use qd_model::{Stated, Time, from_value};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::credential::{Credential, Grant};
use super::entries::{ClusterEntry, Exec};
use super::kubeconfig::Context;
use crate::program::{background_command, search_path, tail};
use crate::{Error, ErrorCode, Result};

/// Long enough to sign in with a browser.
const LOGIN_TIMEOUT: Duration = Duration::from_secs(300);

#[derive(Clone)]
pub(super) struct Plugin {
    exec: Exec,
    /// What the plugin is told in `KUBERNETES_EXEC_INFO`.
    request: Value,
}

impl Plugin {
    /// As in client-go, a token in the kubeconfig takes the place of the plugin.
    pub fn of(context: &Context) -> Result<Option<Self>> {
        let Context { user, cluster, .. } = context;
        let Some(exec) = user.exec.as_ref().filter(|_| user.token.is_empty() && user.token_file.is_empty()) else {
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
        let path = search_path().await;
        let program = which::which_in(name, Some(path), ".").map_err(|error| {
            let hint = self.exec.install_hint.stated().unwrap_or("Install it, then sign in again.");
            failed(format!("was not found. PATH is {}\n{}", path.display(), hint.trim())).with_source(error)
        })?;

        let mut command = background_command(program.as_os_str());
        command.args(self.exec.args.iter().map(|argument| &**argument));
        command.env("PATH", path).env("KUBERNETES_EXEC_INFO", self.request.to_string());
        command.envs(self.exec.env.iter().map(|variable| (&*variable.name, &*variable.value)));
        let output = timeout(LOGIN_TIMEOUT, command.output())
            .await
            .map_err(|_| failed("did not finish in five minutes. Sign in again.".to_owned()))?
            .map_err(|error| failed(format!("could not be started: {error}.")).with_source(error))?;

        // Its standard output is never shown: that is where the credential is.
        let credential = output.status.success().then(|| credential_in(&output.stdout)).flatten();
        credential.ok_or_else(|| {
            failed(format!("gave no credential ({}). Sign in again.\n{}", output.status, tail(&output.stderr)))
        })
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
