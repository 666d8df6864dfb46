//! The certificates of a federation: its authority, the Secrets that it signs, and when they end.

mod authority;
mod issue;
mod needs;
mod overview;

pub(crate) use authority::AUTHORITY;
pub(crate) use issue::issue;
pub(crate) use needs::{Need, needs_among};
pub use overview::{CertificateOverview, PartyCertificate, certificate_overview, propose_certificates};
