//! What the console keeps between runs.

mod database;
mod keychain;
mod vault;

pub(crate) use database::Database;
pub use keychain::Keychain;
pub use vault::Vault;
