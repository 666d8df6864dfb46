//! Credentials, and the sealing of draft and history bodies with a key that the keychain holds.

use std::collections::HashMap;
use std::sync::Arc;

use aws_lc_rs::aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use aws_lc_rs::error::Unspecified;
use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;
use qd_connect::Secret;
use qd_model::ConnectionId;
use tokio::sync::OnceCell;
use uuid::Uuid;

use super::database::Database;
use super::keychain::{Keychain, KeychainError};
use crate::{Error, Result};

/// A stored body is `PLAIN` and its text, or `SEALED`, the key's id, a nonce and the ciphertext.
const PLAIN: u8 = 0;
const SEALED: u8 = 1;

const KEY_SETTING: &str = "vault/key";

type Key = Arc<LessSafeKey>;

/// Stores credentials and encrypts bodies. The keychain is first asked when it is needed, never at start-up.
pub struct Vault {
    keychain: Keychain,
    database: Arc<Database>,
    sealing: OnceCell<Result<(Uuid, Key), KeychainError>>,
    /// Keys by id. Each body names its key, so two instances that each created a key can read each other's bodies.
    keys: Mutex<HashMap<Uuid, Key>>,
    credentials: Mutex<HashMap<ConnectionId, Secret>>,
}

impl Vault {
    pub(crate) fn new(database: Arc<Database>, keychain: Keychain) -> Self {
        Self { keychain, database, sealing: OnceCell::new(), keys: Mutex::default(), credentials: Mutex::default() }
    }

    /// What to tell the user where there is no keychain.
    pub async fn notice(&self) -> Option<String> {
        let cause = self.sealing_key().await.as_ref().err()?;
        Some(format!(
            "The system keychain cannot be used ({cause}). Passwords, and any draft or history entry that may hold \
             a secret, last only until you quit. The rest is stored unencrypted."
        ))
    }

    /// Encrypts a body for storing. With no keychain it stays plain, or is `None` if it may hold a secret.
    pub async fn seal(&self, text: &str, may_hold_secret: bool) -> Option<Vec<u8>> {
        match self.sealing_key().await {
            Ok((id, key)) => encrypt(id, key, text).ok(),
            Err(_) => (!may_hold_secret).then(|| [&[PLAIN], text.as_bytes()].concat()),
        }
    }

    /// The text of a body that [`Self::seal`] returned.
    pub async fn open(&self, stored: &[u8]) -> Result<String> {
        let damaged = || Error::failed("The stored text is damaged.");
        let text = match stored.split_first() {
            Some((&PLAIN, text)) => text.to_vec(),
            Some((&SEALED, rest)) => {
                let (id, sealed) = rest.split_first_chunk().ok_or_else(damaged)?;
                let key = self.key(Uuid::from_bytes(*id)).await.map_err(|cause| {
                    Error::failed(format!("This is sealed with a key in the system keychain, but {cause}."))
                })?;
                let key =
                    key.ok_or_else(|| Error::failed("This was sealed with a key that the keychain no longer has."))?;
                decrypt(&key, sealed).map_err(|_| damaged())?
            }
            _ => return Err(damaged()),
        };
        String::from_utf8(text).map_err(|_| damaged())
    }

    /// A connection's password or token, if one is stored and can be read.
    pub async fn credential(&self, connection: &ConnectionId) -> Option<Secret> {
        if let Some(known) = self.credentials.lock().get(connection) {
            return Some(known.clone());
        }
        // Check the setting first, so that a connection without a credential raises no unlock prompt.
        self.database.setting::<bool>(&credential_name(connection)).await.ok()??;
        let stored = self.keychain.get(credential_name(connection)).await;
        stored
            .inspect_err(|cause| tracing::warn!(%connection, %cause, "a credential was not read"))
            .ok()?
            .map(Secret::new)
    }

    /// Stores a connection's credential. With no keychain it is kept in memory for this run.
    pub async fn set_credential(&self, connection: &ConnectionId, secret: Secret) -> Result<()> {
        self.credentials.lock().insert(connection.clone(), secret.clone());
        match self.keychain.set(credential_name(connection), secret.expose().to_owned()).await {
            Ok(()) => self.database.put_setting(&credential_name(connection), &true).await,
            Err(cause) => {
                tracing::warn!(%connection, %cause, "a credential lasts for this run only");
                self.database.remove_setting(&credential_name(connection)).await
            }
        }
    }

    /// Removes a connection's credential from memory and from the keychain.
    pub async fn forget_credential(&self, connection: &ConnectionId) -> Result<()> {
        self.credentials.lock().remove(connection);
        if self.database.setting::<bool>(&credential_name(connection)).await?.is_some()
            && let Err(cause) = self.keychain.remove(credential_name(connection)).await
        {
            tracing::warn!(%connection, %cause, "a credential stays in the keychain");
        }
        self.database.remove_setting(&credential_name(connection)).await
    }

    async fn sealing_key(&self) -> &Result<(Uuid, Key), KeychainError> {
        self.sealing.get_or_init(|| self.find_or_make_key()).await
    }

    async fn find_or_make_key(&self) -> Result<(Uuid, Key), KeychainError> {
        let stored: Option<String> = self.database.setting(KEY_SETTING).await?;
        if let Some(id) = stored.and_then(|id| id.parse().ok())
            && let Some(key) = self.key(id).await?
        {
            return Ok((id, key));
        }
        let (id, mut bytes) = (Uuid::new_v4(), [0; 32]);
        aws_lc_rs::rand::fill(&mut bytes)?;
        self.keychain.set(key_name(id), BASE64_STANDARD.encode(bytes)).await?;
        // Reading it back proves that what is sealed now can be opened later.
        let key = self.key(id).await?.ok_or(KeychainError::KeyNotKept)?;
        self.database.put_setting(KEY_SETTING, &id.to_string()).await?;
        Ok((id, key))
    }

    async fn key(&self, id: Uuid) -> Result<Option<Key>, KeychainError> {
        if let Some(key) = self.keys.lock().get(&id) {
            return Ok(Some(key.clone()));
        }
        let bytes = self.keychain.get(key_name(id)).await?.and_then(|text| BASE64_STANDARD.decode(text).ok());
        let key =
            bytes.and_then(|bytes| UnboundKey::new(&AES_256_GCM, &bytes).ok()).map(LessSafeKey::new).map(Arc::new);
        self.keys.lock().extend(key.clone().map(|key| (id, key)));
        Ok(key)
    }
}

fn key_name(id: Uuid) -> String {
    format!("storage-key/{id}")
}

fn credential_name(connection: &ConnectionId) -> String {
    format!("credential/{connection}")
}

fn encrypt(id: &Uuid, key: &LessSafeKey, text: &str) -> Result<Vec<u8>, Unspecified> {
    let (mut nonce, mut body) = ([0; NONCE_LEN], text.as_bytes().to_vec());
    aws_lc_rs::rand::fill(&mut nonce)?;
    key.seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::empty(), &mut body)?;
    Ok([&[SEALED][..], id.as_bytes(), &nonce, &body].concat())
}

fn decrypt(key: &LessSafeKey, sealed: &[u8]) -> Result<Vec<u8>, Unspecified> {
    let (nonce, body) = sealed.split_first_chunk::<NONCE_LEN>().ok_or(Unspecified)?;
    Ok(key.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::empty(), &mut body.to_vec())?.to_vec())
}
