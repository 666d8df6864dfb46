//! Several parties together: who routes to whom, what is broken between them, and how to add more.

mod checks;
mod compatibility;
mod defects;
mod design;
mod findings;
mod graph;
mod members;
mod peering;
mod ports;
mod resolve;
mod route_test;
mod settings;
mod size;
mod template;
#[cfg(test)]
mod tests;
pub(super) mod wiring;

pub use design::{DesignField, DesignProblem, FederationDesign, NewExchange, NewParty, SpecFormat};
pub use graph::{FederationGraph, GraphProblem, LinkState, PartyNode, PartyRole, Repair, RouteLink, StoredParty};
pub use members::Federation;
pub use peering::{export_card, import_card};
pub use ports::Ports;
pub use resolve::DesignedParty;
pub use route_test::{PartyPair, RouteTest, RouteTestView, TestOutcome, mark_tested};
pub use settings::{PartySettings, PartyStorage};
pub use size::PartySize;
pub(super) use template::{in_format, party_document, secure};
