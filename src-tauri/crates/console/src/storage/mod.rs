//! What the console keeps between runs.

mod database;
mod keychain;
mod vault;

pub use database::Database;
pub use keychain::Keychain;
pub use vault::Vault;
