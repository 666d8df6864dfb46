//! When the certificates of a federation end, and renewing them.

use futures::future::join_all;
use jiff::Timestamp;
use qd_kinds::fate::TlsSecret;
use qd_model::{Cell, CellView, ConnectionId, Health, Reference};
use serde::Serialize;
use specta::Type;

use super::issue::issue;
use super::needs::{Need, needs_among};
use crate::change::{Changes, Review};
use crate::connection::Connections;
use crate::{Error, Result};

/// One Secret that a party mounts.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct PartyCertificate {
    pub party: Reference,
    /// `party 9999`, or `the exchange`.
    pub holder: String,
    /// Its namespace and name.
    pub secret: String,
    pub stored: bool,
    /// When it ends, or why that is not known.
    pub state: CellView,
    /// The subject of the authority that it trusts.
    pub authority: Option<String>,
}

/// The certificates that the parties of some connections need.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct CertificateOverview {
    pub certificates: Vec<PartyCertificate>,
    pub problem: Option<String>,
}

/// Reads each Secret, and keeps only what its certificates say.
pub async fn certificate_overview(connections: &Connections, ids: &[ConnectionId]) -> Result<CertificateOverview> {
    let (needs, now) = (needs_among(connections, ids, &[]).await?, Timestamp::now().as_second());
    let (mut certificates, mut authorities) = (Vec::new(), Vec::new());
    for (need, read) in needs.iter().zip(join_all(needs.iter().map(Need::stored)).await) {
        let state = match &read {
            Ok(Some(stored)) => need.secret.state(stored, now),
            Ok(None) if need.session.site().live => Cell::status(Health::Failing, "Missing, so a pod cannot start"),
            Ok(None) => Cell::status(Health::Neutral, "Not in this folder"),
            Err(cause) => Cell::status(Health::Warning, format!("Not known. {}", cause.message)),
        };
        let stored = read.ok().flatten();
        let authority = stored.as_ref().and_then(|stored| need.authority_in(stored));
        authorities.extend(authority.clone());
        certificates.extend(need.party.clone().map(|party| PartyCertificate {
            party,
            holder: need.secret.holder.clone(),
            secret: need.key().to_string(),
            stored: stored.is_some(),
            state: state.view(),
            authority: authority.map(|it| it.subject.trim_start_matches("CN=").to_owned()),
        }));
    }
    authorities.dedup();
    let [for_gateway, ..] = TlsSecret::NAMES;
    let problems = [
        (
            authorities.len() > 1,
            "These come from different authorities. Parties that talk to each other need the same one.",
        ),
        (
            needs.iter().any(|need| need.secret.name == for_gateway),
            "A gateway mounts its certificates, but the chart's Service and routes still use its plain port, so its \
             traffic is not encrypted.",
        ),
    ];
    let problems: Vec<_> = problems.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text).collect();
    Ok(CertificateOverview { certificates, problem: (!problems.is_empty()).then(|| problems.join(" ")) })
}

/// Proposes new certificates for one party of these connections, or for all of them.
pub async fn propose_certificates(
    connections: &Connections,
    changes: &Changes,
    ids: &[ConnectionId],
    party: Option<Reference>,
) -> Result<Review> {
    let needs = needs_among(connections, ids, &[]).await?;
    let (wanted, others): (Vec<_>, Vec<_>) = needs.into_iter().partition(|need| party.is_none() || need.party == party);
    let title = match (wanted.first(), party) {
        (None, _) => return Err(Error::invalid("No spec here asks for certificates.")),
        (Some(need), Some(_)) => format!("Generate the certificates of {}", need.secret.holder),
        (Some(_), None) => "Generate the federation's certificates".to_owned(),
    };
    changes.propose_titled(title, issue(&wanted, &others).await?).await
}
