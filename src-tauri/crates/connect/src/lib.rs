//! One module per kind of connection, behind the [`Connection`] trait.

mod connection;
mod error;
mod folder;
pub mod http;
pub mod kubernetes;
mod target;

pub use connection::*;
pub use error::{Error, ErrorCode, Result};
pub use target::*;
