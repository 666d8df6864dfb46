//! Signs requests for a FATE-Flow that has client authentication on. The secret itself is never sent.

use aws_lc_rs::hmac;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use openssl::hash::{MessageDigest, hash};
use qd_model::fate::flow::Generation;

use crate::{Error, Result, Secret};

/// An application that FATE-Flow knows: `app_id` and `app_token` in 2.x, `http_app_key` and `http_secret_key` in 1.x.
pub(super) struct Application {
    pub id: String,
    pub secret: Secret,
}

/// What makes one signature differ from the next.
pub(super) struct Stamp {
    milliseconds: String,
    /// 2.x takes exactly four characters.
    nonce: String,
}

impl Stamp {
    pub fn now() -> Self {
        let now = jiff::Timestamp::now();
        Self { milliseconds: now.as_millisecond().to_string(), nonce: format!("{:04}", now.as_microsecond() % 10_000) }
    }
}

impl Application {
    /// The headers of a request. `target` is its path and query, and `body` its JSON, if it has any.
    pub fn sign(
        &self,
        generation: Generation,
        Stamp { milliseconds, nonce }: Stamp,
        target: &str,
        body: &[u8],
    ) -> Result<Vec<(&'static str, String)>> {
        let (id, secret) = (self.id.clone(), self.secret.expose());
        Ok(match generation {
            Generation::V1 => {
                // The server signs an empty object as no body. The last part would be a form's fields.
                let body: &[u8] = if body == b"{}" { b"" } else { body };
                let parts: [&[u8]; 6] =
                    [milliseconds.as_bytes(), nonce.as_bytes(), id.as_bytes(), target.as_bytes(), body, b""];
                let key = hmac::Key::new(hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY, secret.as_bytes());
                let signature = BASE64_STANDARD.encode(hmac::sign(&key, &parts.join(&b'\n')));
                vec![("timestamp", milliseconds), ("nonce", nonce), ("app_key", id), ("signature", signature)]
            }
            Generation::V2 => {
                let signature = md5(&(md5(&format!("{id}{nonce}{milliseconds}"))? + secret))?;
                // The server fails on a request without a user name, and takes an empty one.
                let user = ("username", String::new());
                vec![("timestamp", milliseconds), ("nonce", nonce), ("appid", id), user, ("signature", signature)]
            }
        })
    }
}

fn md5(text: &str) -> Result<String> {
    let digest = hash(MessageDigest::md5(), text.as_bytes()).map_err(|cause| {
        Error::failed("FATE-Flow 2.x signs with MD5, which this system's OpenSSL does not allow.").with_source(cause)
    })?;
    Ok(hex::encode(digest))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected values were computed in Python, by the formulas of FATE-Flow 1.11.2 and 2.2.0.
    #[test]
    fn signatures_are_those_of_the_servers() {
        let application = Application { id: "app".into(), secret: Secret::new("secret") };
        let signature = |generation, body: &str| {
            let stamp = Stamp { milliseconds: "1700000000000".into(), nonce: "0042".into() };
            application.sign(generation, stamp, "/v1/job/query", body.as_bytes()).unwrap().pop().unwrap().1
        };
        assert_eq!(signature(Generation::V1, r#"{"job_id":"1"}"#), "TDfkAiPjXWVACrGbRGpOKa+nPJ4=");
        assert_eq!(signature(Generation::V1, "{}"), signature(Generation::V1, ""));
        assert_eq!(signature(Generation::V2, ""), "e874ece1af07a43f99ec8f394a619399");
    }
}
