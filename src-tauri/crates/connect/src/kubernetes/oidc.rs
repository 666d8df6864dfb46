//! The kubeconfig's `oidc` auth-provider: an ID token, renewed with a refresh token.

use std::error::Error as StdError;
use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use qd_manifest::{Edit, Encoding, FieldPath, Json};
use qd_model::{Stated, from_json, from_value};
use serde::Deserialize;
use serde_json::json;

use super::credential::{Credential, Grant};
use super::entries::OidcConfig;
use super::kubeconfig::Context;
use crate::error::root_cause;
use crate::http::is_loopback;
use crate::{Error, ErrorCode, Result};

const LOGIN_TIMEOUT: Duration = Duration::from_secs(30);

/// What a provider says of itself.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Provider {
    token_endpoint: String,
}

/// A provider's answer to a refresh token.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Renewal {
    id_token: String,
    refresh_token: String,
    error: String,
}

#[derive(Default, Deserialize)]
struct Claims {
    exp: Option<f64>,
}

pub(super) struct Oidc {
    config: Box<OidcConfig>,
    file: PathBuf,
    user: String,
}

impl Oidc {
    pub fn of(context: &Context) -> Self {
        let (file, user) = context.user_origin.clone();
        Self { config: Box::new(context.user.auth_provider.config.clone()), file, user }
    }

    pub fn identity(&self) -> String {
        json!(self.config).to_string()
    }

    pub async fn run(self) -> Result<Credential> {
        let credential =
            |token: &str| Credential::new(Grant { token: token.to_owned(), ..Grant::default() }, expiry(token));
        let held = &self.config.id_token;
        if expiry(held).is_some_and(|time| time > jiff::Timestamp::now().as_second()) {
            return Ok(credential(held));
        }
        let granted = self.refresh().await?;
        let token = granted.id_token.stated().ok_or_else(|| {
            let reason = granted.error.stated().unwrap_or("no ID token was given");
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

    async fn refresh(&self) -> Result<Renewal> {
        let expired =
            || Error::new(ErrorCode::SignIn, "The login has expired and has no refresh token. Sign in again.");
        let refresh_token = self.config.refresh_token.stated().ok_or_else(expired)?;
        let issuer = self.config.idp_issuer_url.trim_end_matches('/');
        let failed = |error: reqwest::Error| {
            let message = format!("The identity provider {issuer} cannot be reached: {}.", root_cause(&error));
            Error::new(ErrorCode::Unreachable, message).with_source(error)
        };
        let mut http = reqwest::Client::builder().timeout(LOGIN_TIMEOUT);
        if issuer.parse::<http::Uri>().is_ok_and(|issuer| is_loopback(issuer.host())) {
            http = http.no_proxy();
        }
        if let Some(authority) = self.config.authority()? {
            http = http.tls_certs_only(reqwest::Certificate::from_pem_bundle(&authority).map_err(failed)?);
        }
        let http = http.build().map_err(failed)?;
        let described = http.get(format!("{issuer}/.well-known/openid-configuration")).send().await.map_err(failed)?;
        let described: Provider = from_value(&described.json().await.map_err(failed)?);

        // Providers take the client's name and secret in a header or in the form, and do not all say which.
        let (client, secret) = (&*self.config.client_id, &*self.config.client_secret);
        let grant = [("grant_type", "refresh_token"), ("refresh_token", refresh_token)];
        let with_client = [&grant[..], &[("client_id", client), ("client_secret", secret)]].concat();
        let post = |fields: &[(&str, &str)]| {
            let stated: Vec<_> = fields.iter().filter(|(_, value)| !value.is_empty()).collect();
            http.post(&described.token_endpoint).form(&stated)
        };
        let mut reply = post(&grant).basic_auth(client, Some(secret)).send().await.map_err(failed)?;
        if reply.status().is_client_error() {
            reply = post(&with_client).send().await.map_err(failed)?;
        }
        Ok(from_value(&reply.json().await.map_err(failed)?))
    }

    /// Saves the new tokens to the kubeconfig, as kubectl does. A refresh token often works only once, so keeping the
    /// old one there would sign kubectl out.
    fn save_tokens(&self, granted: &Renewal) -> Result<(), Box<dyn StdError>> {
        let file = self.file.canonicalize()?;
        let bytes = fs::read(&file)?;
        let text = qd_manifest::decode(&bytes)?;
        let position =
            qd_manifest::read_one(&text)?.list("users").iter().position(|user| user.shown("name") == self.user);
        let config =
            FieldPath::of("users").index(position.ok_or("the user is gone")?).field("user.auth-provider.config");
        let tokens = [("id-token", &granted.id_token), ("refresh-token", &granted.refresh_token)];
        let edits: Vec<_> =
            tokens.iter().filter_map(|(field, token)| Some(Edit::set(config.key(*field), token.stated()?))).collect();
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
    Some((from_json::<Claims>(str::from_utf8(&claims).ok()?).exp? as i64).saturating_sub(10))
}
