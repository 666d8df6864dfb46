//! The FATE-Flow that a job goes to, as far as it is known.

use qd_model::Snapshot;
use qd_model::fate::flow::{FLOW_SITE, FLOW_TABLE, FlowSite};
use qd_model::fate::job_spec::{JobFormat, Participant};

use crate::fate::party::{V1_7, V2, Version};

/// The kinds that a job's form, rules and Review look up.
pub const READS: &[&str] = &[FLOW_SITE, FLOW_TABLE];

/// One party's FATE-Flow. Offline, nothing is known of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Server {
    pub version: Option<Version>,
    pub party_id: Option<String>,
    /// Whether it plays every party itself.
    pub standalone: bool,
}

impl Server {
    /// The FATE-Flow that a snapshot is of.
    pub fn of(snapshot: &Snapshot) -> Self {
        let Ok(Some((_, site))) = snapshot.seen_summaries::<FlowSite>().find(|_| true) else { return Self::default() };
        Self {
            // A version may have a fourth number, as 1.7.1.1 does.
            version: Version::parse(&format!("v{}", Vec::from_iter(site.version.split('.').take(3)).join("."))),
            party_id: Some(site.party_id.clone()).filter(|id| !id.is_empty()),
            standalone: site.standalone,
        }
    }

    /// Whether it is this party of a job. One that does not tell its id is the initiator, to which a 1.x job must go.
    pub(super) fn plays(&self, initiator: Option<&Participant>, party_id: &str) -> bool {
        let own = self.party_id.as_ref().or(initiator.map(|initiator| &initiator.id));
        self.standalone || own.is_some_and(|own| own == party_id)
    }

    /// The format of the jobs that it takes.
    pub(super) fn format(&self) -> Option<JobFormat> {
        self.version.map(|version| if version < V2 { JobFormat::Dsl } else { JobFormat::Dag })
    }

    /// Before 1.7 a job must say whether it runs on a cluster, and may be in version 1 of the DSL.
    pub(super) fn is_before_1_7(&self) -> Option<bool> {
        self.version.map(|version| version < V1_7)
    }

    /// Whether it has 2.0's names for inputs and outputs, some of which 2.1 changed.
    pub(super) fn has_2_0_names(&self) -> Option<bool> {
        self.version.map(|version| version < Version(2, 1, 0))
    }
}
