//! Notes about a connection.

use serde::Serialize;
use specta::Type;

/// Something that the user should know about a connection, such as a file that was skipped.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Type)]
pub struct ConnectionNote {
    pub subject: String,
    pub message: String,
}
