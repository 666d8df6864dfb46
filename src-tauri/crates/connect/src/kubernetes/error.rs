//! The error of a request to the API server, with what callers need to decide whether to retry.

use std::time::Duration;

use qd_model::{Stated, from_value};
use rustls::{CertificateError, OtherError};
use serde_json::Value;

use super::status::Status;
use crate::error::{causes, root_cause};
use crate::{Error, ErrorCode};

#[derive(Clone, Debug)]
pub(super) struct RequestError {
    pub inner: Error,
    /// The HTTP status, where the server answered.
    pub status: Option<u16>,
    /// The response's body. It is empty if something other than an API server answered.
    pub body: Box<Status>,
    pub retry_after: Option<Duration>,
    /// Whether the request may have reached the server.
    pub sent: bool,
}

impl RequestError {
    pub fn from_response(status: u16, body: Value) -> Self {
        let body: Status = from_value(&body);
        let message = body.message.stated().map_or_else(|| format!("it gave status {status}"), str::to_owned);
        let message = message.trim().trim_end_matches('.');
        let (code, message) = match status {
            401 => (ErrorCode::SignIn, "The server does not accept the credentials. Sign in again.".to_owned()),
            403 => (ErrorCode::Forbidden, format!("Not allowed: {message}.")),
            404 => (ErrorCode::NotFound, format!("Not found: {message}.")),
            409 => (ErrorCode::Conflict, format!("The server refused: {message}.")),
            400 | 413 | 422 => (ErrorCode::Invalid, format!("The server refused: {message}.")),
            429 => (ErrorCode::TryLater, format!("The server refused for now: {message}.")),
            _ => (ErrorCode::Failed, format!("The server failed: {message}.")),
        };
        Self { status: Some(status), body: Box::new(body), sent: true, ..Error::new(code, message).into() }
    }

    pub fn no_response(server: &str) -> Self {
        let message = format!("{server} does not answer. Check the network and any VPN.");
        Self { sent: true, ..Error::new(ErrorCode::Unreachable, message).into() }
    }

    pub fn from_transport(server: &str, error: kube::Error) -> Self {
        let cause = root_cause(&error);
        let advice = causes(&error).find_map(|cause| certificate_advice(cause.downcast_ref()?));
        let error_while_connecting = causes(&error)
            .filter_map(|cause| cause.downcast_ref::<hyper_util::client::legacy::Error>())
            .any(hyper_util::client::legacy::Error::is_connect);
        let message = match (advice, error_while_connecting) {
            (Some(advice), _) => format!("{server} is not trusted ({cause}). {advice}"),
            (None, true) => format!("{server} cannot be reached: {cause}. Check the address, the network and any VPN."),
            (None, false) => format!("The connection to {server} broke: {cause}."),
        };
        Self { sent: !error_while_connecting, ..Error::new(ErrorCode::Unreachable, message).with_source(error).into() }
    }
}

/// What the user can do about a server certificate that was refused.
fn certificate_advice(error: &rustls::Error) -> Option<&'static str> {
    let rustls::Error::InvalidCertificate(error) = error else { return None };
    Some(match error {
        CertificateError::UnknownIssuer | CertificateError::BadSignature => {
            "Its certificate is not signed by the certificate authority given for it. If the cluster was made anew, \
             fetch its kubeconfig again."
        }
        CertificateError::NotValidForName | CertificateError::NotValidForNameContext { .. } => {
            "Set tls-server-name to a name that its certificate holds."
        }
        CertificateError::Expired | CertificateError::ExpiredContext { .. } => {
            "Renew its certificate, or check this computer's clock."
        }
        CertificateError::Other(OtherError(other)) => match other.downcast_ref()? {
            webpki::Error::CaUsedAsEndEntity => {
                "Its certificate is marked CA:TRUE. Name it, or the authority that signed it, as the certificate \
                 authority."
            }
            webpki::Error::UnsupportedCertVersion => {
                "Its certificate is of X.509 version 1, which cannot name a host. Issue it again."
            }
            _ => return None,
        },
        _ => return None,
    })
}

impl From<Error> for RequestError {
    fn from(error: Error) -> Self {
        Self { inner: error, status: None, body: Box::default(), retry_after: None, sent: false }
    }
}

impl From<RequestError> for Error {
    fn from(error: RequestError) -> Self {
        error.inner
    }
}
