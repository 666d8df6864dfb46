//! Logs of a pod or of all pods of a workload. The lines stay here, and the window gets those on screen.

mod buffer;
mod follow;
mod polled;
mod record;
mod view;

pub use follow::LogChoice;
pub(super) use view::{LogControl, LogOrigin};
pub use view::{LogView, LogWindow};
