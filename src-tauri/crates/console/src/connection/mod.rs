//! The connections that the user can open, their settings, and the sessions of those that are open.

mod environment;
mod forwarded;
mod initials;
mod kept_forward;
mod kubeconfigs;
mod marks;
mod members;
mod naming;
pub(crate) mod peaks;
mod profile;
mod profiles;
mod sample;
mod server;
mod service;
mod session;
mod status;
pub(crate) mod usage_history;

pub(crate) use kept_forward::cause_queries;
pub use kubeconfigs::KubeconfigSource;
pub(crate) use members::{Members, Reach, is_address_of};
pub use profile::{Arrangement, Colour, ConnectionSettings, Profile};
pub(crate) use sample::FILES as SAMPLE_FILES;
pub use sample::SAMPLE;
pub use server::{NewServer, add_server};
pub use service::{Connections, cache_folder};
pub use session::Session;
pub use status::{ConnectionState, ConnectionView};
