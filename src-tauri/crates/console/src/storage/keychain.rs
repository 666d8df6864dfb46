//! The operating system's keychain, asked away from the async threads.

use std::time::Duration;

use keyring::Entry;
use tokio::sync::oneshot;

const SERVICE: &str = "Quarterdeck";

/// Long enough to type a password into the system's unlock prompt.
const KEYCHAIN_TIMEOUT: Duration = Duration::from_secs(45);

/// Why the keychain cannot be used.
pub(super) type Trouble = String;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keychain {
    System,
    /// For tests and command lines, which must not raise a prompt or leave an entry behind.
    Off,
}

impl Keychain {
    pub(super) async fn get(self, name: String) -> Result<Option<String>, Trouble> {
        self.ask(name, |entry| entry.get_password().map(Some).or_else(absent)).await
    }

    pub(super) async fn set(self, name: String, secret: String) -> Result<(), Trouble> {
        self.ask(name, move |entry| entry.set_password(&secret)).await
    }

    pub(super) async fn remove(self, name: String) -> Result<(), Trouble> {
        self.ask(name, |entry| entry.delete_credential().or_else(absent)).await
    }

    /// On a thread of its own, since the runtime would wait at exit for a prompt that nobody answers.
    async fn ask<T: Send + 'static>(
        self,
        name: String,
        work: impl FnOnce(Entry) -> keyring::Result<T> + Send + 'static,
    ) -> Result<T, Trouble> {
        if self == Self::Off {
            return Err("it is not used in this run".to_owned());
        }
        let (reply, answer) = oneshot::channel();
        std::thread::spawn(move || reply.send(Entry::new(SERVICE, &name).and_then(work).map_err(explained)).ok());
        tokio::time::timeout(KEYCHAIN_TIMEOUT, answer).await.ok().and_then(Result::ok).ok_or("it did not answer")?
    }
}

fn absent<T: Default>(cause: keyring::Error) -> keyring::Result<T> {
    if matches!(cause, keyring::Error::NoEntry) { Ok(T::default()) } else { Err(cause) }
}

fn explained(cause: keyring::Error) -> Trouble {
    match cause {
        keyring::Error::NoDefaultStore => "none is running".to_owned(),
        keyring::Error::NoStorageAccess(_) => "it is locked, or has no default keyring".to_owned(),
        other => other.to_string(),
    }
}
