//! FATE in the console: federations that span connections, the designer, and the KubeFATE service.

pub(crate) mod certificates;
mod designer;
mod documents;
mod federation;
pub mod flow;
mod route_tests;
mod running;
mod service;
mod test_job;
mod upgrade;

pub use certificates::{CertificateOverview, PartyCertificate, certificate_overview, propose_certificates};
pub use designer::{DesignChoices, DesignPreview, preview_design, propose_design};
pub use documents::PartyDocuments;
pub use federation::{FederationScope, FederationView, peering_card, propose_repair, watch_installed_parties};
pub use route_tests::RouteTests;
pub use running::{PartySite, connect_flow, forward_party_page, party_site, watch_party_causes, watch_party_services};
pub use service::{
    InstalledKubeFate, KubeFateLogin, ServiceRecord, add_kubefate, connect_kubefate, connect_kubefate_install,
    propose_chart_upload, propose_kubefate_install, propose_stop_job, service_records, watch_installed_kubefates,
};
pub use upgrade::{propose_upgrade, upgrade_guide};
