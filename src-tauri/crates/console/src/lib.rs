//! The engine behind the window and `qdeck`: connections, the live store, queries and the change pipeline.

pub mod change;
mod console;
pub mod detail;
pub mod dock;
pub mod draft;
pub mod fate;
pub mod find;
pub mod fleet;
#[path = "view.rs"]
pub mod live;
pub mod logging;
#[path = "connection/marks.rs"]
mod marks;
pub mod overview;
pub mod permissions;
pub mod placement;
mod podling;
pub mod practice;
pub mod preferences;
#[path = "connection/profile.rs"]
pub mod profile;
#[path = "connection/sample.rs"]
pub mod sample;
#[path = "connection/server.rs"]
pub mod server;
#[path = "connection/session.rs"]
pub mod session;
#[path = "connection/status.rs"]
pub mod status;
pub mod storage;
pub mod store;
pub mod table;
pub mod usage;

pub use console::{Config, Console};
pub use live::ViewId;
pub use qd_connect::{Error, ErrorCode, Result};
pub use session::Session;
