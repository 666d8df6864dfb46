//! The sealing of credentials, drafts and history bodies with a key that the keychain holds.

use std::collections::HashMap;
use std::sync::Arc;

use aws_lc_rs::aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use aws_lc_rs::error::Unspecified;
use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;
use qd_connect::Secret;
use qd_model::ConnectionId;
use serde::{Deserialize, Serialize};
use tokio::sync::OnceCell;
use uuid::Uuid;

use super::database::Database;
use super::keychain::{Keychain, KeychainError};
use crate::{Error, ErrorCode, Result};

/// A stored body is `PLAIN` and its text, or `SEALED`, the key's id, a nonce and the ciphertext.
const PLAIN: u8 = 0;
const SEALED: u8 = 1;

const KEY_SETTING: &str = "vault/key";

type Key = Arc<LessSafeKey>;

/// The setting of a connection that has a credential.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum StoredCredential {
    /// In base64. It has no entry of its own, since Windows' keychain refuses more than 1,280 characters.
    Sealed(String),
    /// As earlier releases stored it: in a keychain entry with the setting's name.
    InKeychain(bool),
}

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
                    Error::failed(format!("This is encrypted with a key in the system keychain, but {cause}."))
                })?;
                let key =
                    key.ok_or_else(|| Error::failed("This was encrypted with a key that the keychain no longer has."))?;
                decrypt(&key, sealed).map_err(|_| damaged())?
            }
            _ => return Err(damaged()),
        };
        String::from_utf8(text).map_err(|_| damaged())
    }

    /// A connection's password or token, if it has one. Without one, no unlock prompt is raised.
    pub async fn credential(&self, connection: &ConnectionId) -> Result<Option<Secret>> {
        if let Some(known) = self.credentials.lock().get(connection) {
            return Ok(Some(known.clone()));
        }
        let read = match self.database.setting(&credential_name(connection)).await? {
            None => return Ok(None),
            Some(StoredCredential::Sealed(text)) => self.open(&BASE64_STANDARD.decode(text).unwrap_or_default()).await,
            Some(StoredCredential::InKeychain(_)) => self.migrate(connection).await,
        };
        read.map(|text| Some(Secret::new(text))).map_err(|cause| {
            let message =
                format!("Its stored password or token cannot be read. {cause} Add the connection again to replace it.");
            Error::new(ErrorCode::SignIn, message)
        })
    }

    /// Seals a credential that has an entry of its own. If that fails, the entry stays for the next attempt.
    async fn migrate(&self, connection: &ConnectionId) -> Result<String> {
        let entry = self.keychain.get(credential_name(connection)).await;
        let text = entry.map_err(|cause| Error::failed(format!("It is in the system keychain, but {cause}.")))?;
        let text = text.ok_or_else(|| Error::failed("The system keychain no longer has it."))?;
        if let Some(sealed) = self.seal(&text, true).await {
            self.replace_credential(connection, Some(sealed)).await?;
        }
        Ok(text)
    }

    /// Stores a connection's credential. With no keychain it is kept for this run, as [`Self::notice`] says.
    pub async fn set_credential(&self, connection: &ConnectionId, secret: Secret) -> Result<()> {
        self.credentials.lock().insert(connection.clone(), secret.clone());
        self.replace_credential(connection, self.seal(secret.expose(), true).await).await
    }

    /// Removes a connection's credential from memory and from storage.
    pub async fn forget_credential(&self, connection: &ConnectionId) -> Result<()> {
        self.credentials.lock().remove(connection);
        self.replace_credential(connection, None).await
    }

    async fn replace_credential(&self, connection: &ConnectionId, sealed: Option<Vec<u8>>) -> Result<()> {
        let name = credential_name(connection);
        let earlier = self.database.setting(&name).await?;
        match sealed {
            Some(bytes) => {
                self.database.put_setting(&name, &StoredCredential::Sealed(BASE64_STANDARD.encode(bytes))).await?
            }
            None => self.database.remove_setting(&name).await?,
        }
        if !matches!(earlier, Some(StoredCredential::InKeychain(_))) {
            return Ok(());
        }
        self.keychain.remove(name.clone()).await.map_err(|cause| {
            Error::failed(format!(
                "The earlier password or token stays in the system keychain, as Quarterdeck's {name}, since {cause}. \
                 Delete it there, and try this again."
            ))
        })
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
