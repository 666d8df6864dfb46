//! Why a request failed, in words that name the cause.

use std::error::Error as StdError;
use std::time::Duration;

use qd_spec::Json;
use serde_json::Value;

use crate::{Error, ErrorCode};

/// Certificate faults by the TLS library's name for them, and what they mean to someone who has a kubeconfig.
const CERTIFICATE_FAULTS: [(&str, &str); 7] = [
    (
        "UnsupportedCertVersion",
        "A certificate is of X.509 version 1, which Quarterdeck cannot use. Issue it again as version 3, that is, \
         with an extension such as extendedKeyUsage.",
    ),
    (
        "CaUsedAsEndEntity",
        "The server presents a certificate authority's certificate as its own. Give it one with CA:FALSE, signed by \
         that authority.",
    ),
    (
        "UnknownIssuer",
        "The server's certificate is not signed by the certificate authority given for it. If the cluster was made \
         anew, fetch its kubeconfig again.",
    ),
    (
        "BadSignature",
        "The server's certificate is not signed by the certificate authority given for it. If the cluster was made \
         anew, fetch its kubeconfig again.",
    ),
    ("not valid for name", "The server's certificate is for another name. Set tls-server-name to one that it holds."),
    ("KeyMismatch", "The client key does not belong to the client certificate."),
    ("certificate expired", "The server's certificate has expired, or this computer's clock is wrong."),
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
        if matches!(error, kube::Error::Auth(_)) {
            return of_setup(error).into();
        }
        let cause = causes(error).last().map(ToString::to_string).unwrap_or_default();
        let error_while_connecting = causes(error)
            .filter_map(|cause| cause.downcast_ref::<hyper_util::client::legacy::Error>())
            .any(hyper_util::client::legacy::Error::is_connect);
        let message = match (certificate_fault(error), error_while_connecting) {
            (Some(fault), _) => format!("{server} is not trusted ({cause}). {fault}"),
            (None, true) => format!("{server} cannot be reached: {cause}. Check the address, the network and any VPN."),
            (None, false) => format!("The connection to {server} broke: {cause}."),
        };
        Self { sent: !error_while_connecting, ..Error::new(ErrorCode::Unreachable, message).into() }
    }
}

/// A client could not be made from the context, or its token could not be renewed.
pub(super) fn of_setup(error: &kube::Error) -> Error {
    match (certificate_fault(error), error) {
        (Some(fault), _) => Error::failed(fault),
        // These two quote a program's output and a proxy's password.
        (_, kube::Error::Auth(kube::client::AuthError::AuthExecRun { cmd, .. })) => {
            Error::new(ErrorCode::SignIn, format!("The sign-in program {cmd} failed. Sign in again."))
        }
        (_, kube::Error::ProxyProtocolUnsupported { .. }) => {
            Error::failed("The proxy's address must begin with http://, https:// or socks5://.")
        }
        (_, kube::Error::Auth(cause)) => Error::new(ErrorCode::SignIn, format!("Sign in again: {cause}.")),
        _ => Error::failed(format!("The credentials or certificates cannot be used: {error}.")),
    }
}

fn causes<'a>(error: &'a kube::Error) -> impl Iterator<Item = &'a (dyn StdError + 'static)> {
    std::iter::successors(Some(error as &(dyn StdError + 'static)), |error: &&'a (dyn StdError + 'static)| {
        (*error).source()
    })
}

fn certificate_fault(error: &kube::Error) -> Option<&'static str> {
    let told: String = causes(error).map(ToString::to_string).collect();
    CERTIFICATE_FAULTS.iter().find(|(name, _)| told.contains(name)).map(|(_, meaning)| *meaning)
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
