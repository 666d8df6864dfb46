//! The kubeconfig's `oidc` auth-provider: an ID token, renewed with a refresh token.

use std::error::Error as StdError;
use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use qd_manifest::{Edit, Encoding, FieldPath, Json};
use serde_json::{Value, json};

use super::credential::Credential;
use super::kubeconfig::{Context, pem_of};
use crate::error::root_cause;
use crate::http::is_loopback;
use crate::{Error, ErrorCode, Result};

const LOGIN_TIMEOUT: Duration = Duration::from_secs(30);

pub(super) struct Oidc {
    config: Value,
    file: PathBuf,
    user: String,
}

impl Oidc {
    pub fn of(context: &Context) -> Self {
        let (file, user) = context.user_origin.clone();
        Self { config: context.user.at("auth-provider.config").clone(), file, user }
    }

    pub fn identity(&self) -> String {
        self.config.to_string()
    }

    pub async fn run(self) -> Result<Credential> {
        let credential = |token: &str| Credential::new(json!({ "token": token }), expiry(token));
        let held = self.config.text("id-token");
        if expiry(held).is_some_and(|time| time > jiff::Timestamp::now().as_second()) {
            return Ok(credential(held));
        }
        let granted = self.refresh().await?;
        let token = granted.stated("id_token").ok_or_else(|| {
            let reason = granted.stated("error").unwrap_or("no ID token was given");
            Error::new(
                ErrorCode::SignIn,
                format!("The identity provider did not renew the login ({reason}). Sign in again."),
            )
        })?;
        if self.save_tokens(&granted).is_err() {
            tracing::warn!(file = %self.file.display(), "the renewed login could not be saved");
        }
        Ok(credential(token))
    }

    async fn refresh(&self) -> Result<Value> {
        let expired =
            || Error::new(ErrorCode::SignIn, "The login has expired and has no refresh token. Sign in again.");
        let refresh_token = self.config.stated("refresh-token").ok_or_else(expired)?;
        let issuer = self.config.text("idp-issuer-url").trim_end_matches('/');
        let failed = |error: reqwest::Error| {
            let message = format!("The identity provider {issuer} cannot be reached: {}.", root_cause(&error));
            Error::new(ErrorCode::Unreachable, message).with_source(error)
        };
        let mut http = reqwest::Client::builder().timeout(LOGIN_TIMEOUT);
        if issuer.parse::<http::Uri>().is_ok_and(|issuer| is_loopback(issuer.host())) {
            http = http.no_proxy();
        }
        if let Some(authority) = pem_of(&self.config, "idp-certificate-authority")? {
            http = http.tls_certs_only(reqwest::Certificate::from_pem_bundle(&authority).map_err(failed)?);
        }
        let http = http.build().map_err(failed)?;
        let described = http.get(format!("{issuer}/.well-known/openid-configuration")).send().await.map_err(failed)?;
        let described: Value = described.json().await.map_err(failed)?;

        // Providers take the client's name and secret in a header or in the form, and do not all say which.
        let (client, secret) = (self.config.text("client-id"), self.config.text("client-secret"));
        let grant = [("grant_type", "refresh_token"), ("refresh_token", refresh_token)];
        let with_client = [&grant[..], &[("client_id", client), ("client_secret", secret)]].concat();
        let post = |fields: &[(&str, &str)]| {
            let stated: Vec<_> = fields.iter().filter(|(_, value)| !value.is_empty()).collect();
            http.post(described.text("token_endpoint")).form(&stated)
        };
        let mut reply = post(&grant).basic_auth(client, Some(secret)).send().await.map_err(failed)?;
        if reply.status().is_client_error() {
            reply = post(&with_client).send().await.map_err(failed)?;
        }
        reply.json().await.map_err(failed)
    }

    /// Saves the new tokens to the kubeconfig, as kubectl does. A refresh token often works only once, so keeping the
    /// old one there would sign kubectl out.
    fn save_tokens(&self, granted: &Value) -> Result<(), Box<dyn StdError>> {
        let file = self.file.canonicalize()?;
        let bytes = fs::read(&file)?;
        let text = qd_manifest::decode(&bytes)?;
        let position =
            qd_manifest::read_one(&text)?.list("users").iter().position(|user| user.shown("name") == self.user);
        let config =
            FieldPath::of("users").index(position.ok_or("the user is gone")?).field("user.auth-provider.config");
        let saved = |(given, field)| granted.stated(given).map(|token| Edit::set(config.key(field), token));
        let edits: Vec<_> =
            [("id_token", "id-token"), ("refresh_token", "refresh-token")].into_iter().filter_map(saved).collect();
        let mut temp = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(&file))?;
        temp.write_all(&Encoding::of(&bytes).encode(&qd_manifest::apply(&text, 0, &edits)?))?;
        temp.as_file().set_permissions(fs::metadata(&file)?.permissions())?;
        temp.as_file().sync_all()?;
        temp.persist(&file)?;
        Ok(())
    }
}

/// The token's expiry in Unix seconds, less a margin so that it does not expire in transit.
fn expiry(token: &str) -> Option<i64> {
    let claims = BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?.trim_end_matches('=')).ok()?;
    Some(serde_json::from_slice::<Value>(&claims).ok()?.at("exp").as_f64()? as i64 - 10)
}
