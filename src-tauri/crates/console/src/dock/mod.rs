//! What the dock holds: logs, terminals and port forwards. Each is a view, and ends as views do.

mod forward;
mod logs;
mod pods;
mod service;
mod terminal;

pub use forward::{DeclaredPort, ForwardView};
pub use logs::{LogChoice, LogView, LogWindow};
pub use service::Dock;
pub use terminal::TerminalEvent;
