//! The operating system's keychain.

use std::time::Duration;

use keyring::Entry;

use crate::{Error, blocking};

const SERVICE: &str = "Quarterdeck";
/// Long enough to type a password into the system's unlock prompt.
const KEYCHAIN_TIMEOUT: Duration = Duration::from_secs(45);

/// Why the keychain cannot be used. Each message is a clause, to be quoted in a sentence about the keychain.
#[derive(Debug, thiserror::Error)]
pub(super) enum KeychainError {
    #[error("it is not used in this run")]
    Off,
    #[error("it did not answer")]
    NoAnswer,
    #[error("it did not keep the key")]
    KeyNotKept,
    #[error("the system gave no random bytes")]
    NoRandomBytes(#[from] aws_lc_rs::error::Unspecified),
    #[error("{}", describe(.0))]
    Keyring(#[from] keyring::Error),
    /// The setting that names the key could not be read or written.
    #[error(transparent)]
    Database(#[from] Error),
}

/// Whether to use the system's keychain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keychain {
    System,
    /// For tests, which must not raise a prompt or leave an entry behind.
    Off,
}

impl Keychain {
    pub(super) async fn get(self, name: String) -> Result<Option<String>, KeychainError> {
        self.with_entry(name, |entry| entry.get_password().map(Some).or_else(default_if_absent)).await
    }

    pub(super) async fn set(self, name: String, secret: String) -> Result<(), KeychainError> {
        self.with_entry(name, move |entry| entry.set_password(&secret)).await
    }

    pub(super) async fn remove(self, name: String) -> Result<(), KeychainError> {
        self.with_entry(name, |entry| entry.delete_credential().or_else(default_if_absent)).await
    }

    async fn with_entry<T: Send + 'static>(
        self,
        name: String,
        work: impl FnOnce(Entry) -> keyring::Result<T> + Send + 'static,
    ) -> Result<T, KeychainError> {
        if self == Self::Off {
            return Err(KeychainError::Off);
        }
        // The call may wait for ever on an unlock prompt that nobody answers.
        let call = blocking::run_detached(move || Entry::new(SERVICE, &name).and_then(work));
        let answer = tokio::time::timeout(KEYCHAIN_TIMEOUT, call).await.ok().flatten();
        Ok(answer.ok_or(KeychainError::NoAnswer)??)
    }
}

fn default_if_absent<T: Default>(cause: keyring::Error) -> keyring::Result<T> {
    if matches!(cause, keyring::Error::NoEntry) { Ok(T::default()) } else { Err(cause) }
}

fn describe(cause: &keyring::Error) -> String {
    match cause {
        keyring::Error::NoDefaultStore => "none is running".to_owned(),
        keyring::Error::NoStorageAccess(_) => "it is locked, or has no default keyring".to_owned(),
        other => other.to_string(),
    }
}
