//! Why a request failed, in words that name the cause.

use std::error::Error as StdError;
use std::time::Duration;

use qd_manifest::Json;
use serde_json::Value;

use crate::{Error, ErrorCode};

const OTHER_AUTHORITY: &str = "Its certificate is not signed by the certificate authority given for it. If the cluster \
    was made anew, fetch its kubeconfig again.";
/// Faults of a server's certificate by the TLS library's words for them, and what to do.
const CERTIFICATE_FAULTS: [(&str, &str); 6] = [
    ("UnknownIssuer", OTHER_AUTHORITY),
    ("BadSignature", OTHER_AUTHORITY),
    (
        "CaUsedAsEndEntity",
        "Its certificate is marked CA:TRUE. Name it, or the authority that signed it, as the certificate authority.",
    ),
    ("UnsupportedCertVersion", "Its certificate is of X.509 version 1, which cannot name a host. Issue it again."),
    ("not valid for name", "Set tls-server-name to a name that its certificate holds."),
    ("certificate expired", "Renew its certificate, or check this computer's clock."),
];

#[derive(Clone, Debug)]
pub(super) struct Failure {
    pub error: Error,
    /// The HTTP status, where the server answered.
    pub status: Option<u16>,
    /// The Status object of that answer.
    pub answer: Box<Value>,
    pub retry_after: Option<Duration>,
    /// Whether the request may have reached the server.
    pub sent: bool,
}

impl Failure {
    pub fn of_answer(status: u16, answer: Value) -> Self {
        let said = answer.stated("message").map_or_else(|| format!("it gave status {status}"), str::to_owned);
        let said = said.trim().trim_end_matches('.');
        let (code, message) = match status {
            401 => (ErrorCode::SignIn, "The server does not accept the credentials. Sign in again.".to_owned()),
            403 => (ErrorCode::Forbidden, format!("Not allowed: {said}.")),
            404 => (ErrorCode::NotFound, format!("Not found: {said}.")),
            409 => (ErrorCode::Conflict, format!("The server refused: {said}.")),
            400 | 413 | 422 => (ErrorCode::Invalid, format!("The server refused: {said}.")),
            429 => (ErrorCode::TryLater, format!("The server refused for now: {said}.")),
            _ => (ErrorCode::Failed, format!("The server failed: {said}.")),
        };
        Self { status: Some(status), answer: Box::new(answer), sent: true, ..Error::new(code, message).into() }
    }

    pub fn silence(server: &str) -> Self {
        let message = format!("{server} does not answer. Check the network and any VPN.");
        Self { sent: true, ..Error::new(ErrorCode::Unreachable, message).into() }
    }

    pub fn of_transport(server: &str, error: &kube::Error) -> Self {
        let cause = root_cause(error);
        let fault = CERTIFICATE_FAULTS.iter().find(|(words, _)| cause.contains(words));
        let error_while_connecting = causes(error)
            .filter_map(|cause| cause.downcast_ref::<hyper_util::client::legacy::Error>())
            .any(hyper_util::client::legacy::Error::is_connect);
        let message = match (fault, error_while_connecting) {
            (Some((_, advice)), _) => format!("{server} is not trusted ({cause}). {advice}"),
            (None, true) => format!("{server} cannot be reached: {cause}. Check the address, the network and any VPN."),
            (None, false) => format!("The connection to {server} broke: {cause}."),
        };
        Self { sent: !error_while_connecting, ..Error::new(ErrorCode::Unreachable, message).into() }
    }
}

pub(super) fn of_credentials(error: &kube::Error) -> Error {
    Error::new(ErrorCode::SignIn, format!("The credentials cannot be used: {error}."))
}

type Cause = dyn StdError + 'static;

fn causes(error: &Cause) -> impl Iterator<Item = &Cause> {
    std::iter::successors(Some(error), |&error| error.source())
}

pub(super) fn root_cause(error: &Cause) -> String {
    causes(error).last().map(ToString::to_string).unwrap_or_default()
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, status: None, answer: Box::default(), retry_after: None, sent: false }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        failure.error
    }
}
