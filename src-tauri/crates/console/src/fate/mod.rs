//! FATE in the console: federations that span connections, the designer, and the KubeFATE service.

mod designer;
mod documents;
mod federation;
mod password;
mod service;

pub use designer::{DesignChoices, DesignPreview, preview_design, propose_design};
pub use documents::PartyDocuments;
pub use federation::{
    FederationScope, FederationView, peering_card, propose_repair, watch_federation, watch_installed_parties,
};
pub use service::{
    KubeFateLogin, ServiceRecord, add_kubefate, party_containers, party_log, propose_chart_upload,
    propose_kubefate_install, propose_stop_job, service_records,
};
