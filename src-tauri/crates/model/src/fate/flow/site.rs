//! What a FATE-Flow service says of itself.

use serde::{Deserialize, Serialize};

use super::FLOW_SITE;
use crate::fate::job_spec::JobFormat;
use crate::{Meta, Model, ResourceType};

/// FATE's major version, which decides the API and the format of jobs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Generation {
    V1,
    V2,
}

impl Generation {
    /// The generation of a version such as `1.11.2`.
    pub fn of(version: &str) -> Self {
        if version.trim_start_matches('v').starts_with("1.") { Self::V1 } else { Self::V2 }
    }

    /// How the jobs that it takes are written.
    pub fn job_format(self) -> JobFormat {
        match self {
            Self::V1 => JobFormat::Dsl,
            Self::V2 => JobFormat::Dag,
        }
    }
}

/// A FATE-Flow service.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FlowSite {
    pub version: String,
    /// Empty where the service does not tell: before 1.10, and in a standalone 2.x.
    pub party_id: String,
    /// Whether it plays every party itself. Only 2.x tells.
    pub standalone: bool,
}

impl Model for FlowSite {
    const TYPE: ResourceType = ResourceType::new(FLOW_SITE, "", "sites", "Site").cluster_wide().verbs(&[]);
    type Summary = Self;

    fn meta(&self) -> Meta {
        Meta { name: "site".into(), ..Meta::default() }
    }

    fn summary(self) -> Self {
        self
    }
}
