//! The release of a spec: which workloads it has, and how many pods of each.

use qd_model::fate::PodSettings;
use qd_model::{Scalar, Stated};

use super::block::Block;
use super::claim::Claim;
use super::parts::Part;
use super::workload::{Workload, is_beside_flow};
use crate::fate::party::{Chart, OFFERED_VERSIONS, Party, V1_6, V1_6_1, V1_9};

/// Each pod may have a claim, and each claim is listed.
const MOST_REPLICAS: u32 = 1000;

/// What a chart installs for a party or an exchange.
#[derive(Clone, Debug, PartialEq)]
pub struct Release {
    pub name: String,
    pub namespace: String,
    pub workloads: Vec<Workload>,
    /// One for each claim that a pod mounts. None without persistence.
    pub claims: Vec<Claim>,
    /// The Secrets with which its pods pull their images.
    pub pull_secrets: Vec<String>,
    /// Whether it is set up for Istio, which adds a container to each pod.
    pub uses_istio: bool,
}

/// Why it is not known what a spec installs. It reads as a clause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unmodelled {
    #[error("the spec names no chart or no version")]
    Unnamed,
    #[error("chart `{name}` {version} is not modelled")]
    Chart { name: String, version: String },
    #[error("the operator cannot install chart 1.9 or later")]
    BeyondOperator,
    #[error("`{0}` is not a whole number up to {MOST_REPLICAS}")]
    Replicas(String),
}

impl Release {
    pub fn of(party: &Party) -> Result<Self, Unmodelled> {
        let cluster = &party.cluster;
        let (name, version) = (cluster.chart_name.to_string(), cluster.chart_version.to_string());
        let known = party.version.filter(|parsed| {
            OFFERED_VERSIONS.contains(&&*version)
                && (party.chart == Chart::Party || party.chart == Chart::Exchange && *parsed >= V1_6)
        });
        let version = match known {
            _ if name.is_empty() || version.is_empty() => return Err(Unmodelled::Unnamed),
            _ if party.is_beyond_operator() => return Err(Unmodelled::BeyondOperator),
            None => return Err(Unmodelled::Chart { name, version }),
            Some(version) => version,
        };
        let (mut workloads, mut claims) = (Vec::new(), Vec::new());
        for part in Part::of(party) {
            for (block, name, replicas) in instances(part, Block::new(party, version, part.block))? {
                claims.extend(Claim::of(part, block, &name, replicas));
                workloads.push(Workload::new(part, block, name, replicas));
            }
        }
        // The first exchange chart drops them.
        let secrets = cluster.image_pull_secrets.iter().filter(|_| party.chart == Chart::Party || version >= V1_6_1);
        Ok(Self {
            name: party.name.clone(),
            namespace: party.namespace.stated().unwrap_or("default").to_owned(),
            workloads,
            claims,
            pull_secrets: secrets.map(|it| it.name.to_string()).filter(|name| !name.is_empty()).collect(),
            uses_istio: cluster.istio.enabled,
        })
    }
}

/// The settings, name and replicas of each workload that a part makes.
fn instances(part: Part, block: Block<'_>) -> Result<Vec<(Block<'_>, String, u32)>, Unmodelled> {
    if is_beside_flow(block) {
        return Ok(Vec::new());
    }
    if part.block == "nodemanager" && block.version < V1_9 {
        let count = number(block, "count", |it| &it.count)?.unwrap_or(if block.is_written() { 0 } else { 2 });
        let counted = (0..count).map(|position| (block, format!("nodemanager-{position}"), 1));
        let listed =
            block.entries().map(|entry| (entry, entry.text("name", |it| &it.name).unwrap_or_default().into(), 1));
        return Ok(counted.chain(listed).collect());
    }
    let default = match part.block {
        "hdfs.datanode" if block.version >= V1_9 => 3,
        "spark.worker" if block.version >= V1_6_1 || !block.is_written() => 2,
        "nodemanager" => 2,
        _ => 1,
    };
    Ok(vec![(block, part.name.to_owned(), number(block, "replicas", |it| &it.replicas)?.unwrap_or(default))])
}

/// The charts take 0 for a number that is not given.
fn number(block: Block, key: &str, field: fn(&PodSettings) -> &Scalar) -> Result<Option<u32>, Unmodelled> {
    let Some(text) = block.text(key, field) else { return Ok(None) };
    let number = text.parse().ok().filter(|number| *number <= MOST_REPLICAS);
    let number: u32 = number.ok_or_else(|| Unmodelled::Replicas(format!("{}.{key}", block.path)))?;
    Ok(Some(number).filter(|number| *number > 0))
}
