//! FATE in the console: federations that span connections, the designer, and the KubeFATE service.

mod designer;
mod federation;
mod service;

pub use designer::{DesignChoices, DesignPreview};
pub use federation::{FederationScope, FederationView};
pub use service::{KubeFateLogin, ServiceRecord};

/// Letters and digits only, so that it needs no quoting in any of the charts' templates.
fn new_password() -> String {
    format!("p{}", uuid::Uuid::new_v4().simple())
}
