//! Planning: from what the user asks for, and the live objects, to the steps of a change.

mod hook;
mod intent;
mod note;

pub use hook::{Addition, Handle, Plan, Write};
pub use intent::{Base, Intent};
pub use note::{Note, NoteLevel};
