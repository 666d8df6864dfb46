//! The guided upgrade of a party.

use qd_kinds::fate::PartyDocument;
use qd_kinds::fate::upgrade::{UpgradeGuide, upgrade_edits};
use qd_model::kubernetes::CLAIM;
use qd_model::{Reference, Snapshot};
use qd_spec::plan::Intent;

use crate::change::{Changes, Review};
use crate::connection::Connections;
use crate::{Error, Result};

/// The party's spec, whether it is live, and the claims of its cluster.
async fn read(connections: &Connections, party: &Reference) -> Result<(PartyDocument, bool, Snapshot)> {
    let session = connections.session(&party.connection).await?;
    let body = session.connection.get(&party.kind, &party.key).await?;
    Ok((PartyDocument::new(body.value), session.site().live, session.snapshot(&[CLAIM]).await))
}

/// The versions that a party can go to, and what each means for its data.
pub async fn upgrade_guide(connections: &Connections, party: &Reference) -> Result<UpgradeGuide> {
    let (document, live, snapshot) = read(connections, party).await?;
    Ok(UpgradeGuide::of(&document, live, &snapshot))
}

/// Proposes to take a party to a newer version.
pub async fn propose_upgrade(
    connections: &Connections,
    changes: &Changes,
    party: Reference,
    version: &str,
) -> Result<Review> {
    let (document, live, snapshot) = read(connections, &party).await?;
    let edits = upgrade_edits(&document, version, live, &snapshot)
        .ok_or_else(|| Error::invalid(format!("{} cannot be upgraded to {version}.", document.name)))?;
    let title = format!("Upgrade {} to {version}", document.name);
    changes.propose_titled(title, vec![Intent::Edit { reference: party, edits }]).await
}
