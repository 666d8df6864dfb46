//! Exec credential plugins: programs that print a credential, found on the login shell's PATH.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use qd_manifest::Json;
use qd_model::{Time, from_value};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::credential::Credential;
use super::kubeconfig::{Context, pem_of};
use crate::program::{background_command, search_path, tail};
use crate::{Error, ErrorCode, Result};

/// Long enough to sign in with a browser.
const LOGIN_TIMEOUT: Duration = Duration::from_secs(300);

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
            failed(format!("gave no credential ({}). Sign in again.\n{}", output.status, tail(&output.stderr)))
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
