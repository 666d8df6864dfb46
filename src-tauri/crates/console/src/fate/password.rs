//! Passwords for the parties and services that we install.

/// Letters and digits only, so that it needs no quoting in any of the charts' templates.
pub(super) fn new_password() -> String {
    format!("p{}", uuid::Uuid::new_v4().simple())
}
