//! The claims that hold a party's data.

use super::block::Block;
use super::parts::Part;
use crate::fate::party::{V1_6_1, V1_9, V1_10, V1_11};

/// As a `storageClass`, asks for the cluster's default class: the charts print it without quotes.
pub(crate) const DEFAULT_CLASS: &str = "null";

/// Where a claim comes from, which decides how long it lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClaimSource {
    /// An object of the release. Helm deletes it with the party, and when another chart version lacks it.
    Chart,
    /// A StatefulSet's claim template. The claim outlives the release.
    Template,
    /// The spec's `existingClaim`. The chart makes none, so the claim's size, class and mode are not known.
    Existing,
}

/// A PersistentVolumeClaim that a party's pod mounts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    pub name: String,
    pub module: &'static str,
    /// The block of the spec that configures it, such as `hdfs.datanode`.
    pub block: &'static str,
    /// The name of the workload that mounts it.
    pub workload: String,
    pub source: ClaimSource,
    /// Empty where neither the spec nor the chart gives one, and so is `access_mode`. Kubernetes refuses such a claim.
    pub size: String,
    pub access_mode: String,
    /// `None` asks for the cluster's default class, and an empty name for no class.
    pub storage_class: Option<String>,
}

impl Claim {
    /// The claims of one workload of a part.
    pub(super) fn of(part: Part, block: Block, workload: &str, replicas: u32) -> Vec<Self> {
        let is_kept = block.party.cluster.persistence
            && (block.version >= V1_6_1 || matches!(part.block, "mysql" | "nodemanager"));
        let Some(volume) = part.volume.filter(|_| is_kept) else { return Vec::new() };
        let claim = |name, source| Self {
            name,
            module: part.module(),
            block: part.block,
            workload: workload.to_owned(),
            source,
            size: size(block).to_owned(),
            access_mode: access_mode(block).to_owned(),
            storage_class: storage_class(block, workload).map(str::to_owned),
        };
        if let Some(name) = block.text("existingClaim", |it| &it.existing_claim) {
            let existing = claim(name.to_owned(), ClaimSource::Existing);
            vec![Self { size: String::new(), access_mode: String::new(), storage_class: None, ..existing }]
        } else if block.version < V1_9 {
            vec![claim(format!("{workload}-data"), ClaimSource::Chart)]
        } else {
            (0..replicas).map(|pod| claim(format!("{volume}-{workload}-{pod}"), ClaimSource::Template)).collect()
        }
    }
}

fn size(block: Block<'_>) -> &str {
    let from =
        if block.path == "python" && (V1_9..V1_11).contains(&block.version) { block.sibling("mysql") } else { block };
    from.text("size", |it| &it.size).unwrap_or(match block.path {
        _ if block.version >= V1_9 => "1Gi",
        "nodemanager" if block.is_written() => "",
        "pulsar" | "hdfs.namenode" | "hdfs.datanode" => "",
        _ => "1Gi",
    })
}

fn access_mode(block: Block<'_>) -> &str {
    block.text("accessMode", |it| &it.access_mode).unwrap_or(match block.path {
        _ if block.version >= V1_9 => "ReadWriteOnce",
        "nodemanager" if block.is_written() => "",
        "pulsar" | "hdfs.namenode" | "hdfs.datanode" if !block.is_written() => "",
        _ => "ReadWriteOnce",
    })
}

/// Where the spec names no class, the charts often ask for one that is named after a module.
fn storage_class<'a>(block: Block<'a>, workload: &'a str) -> Option<&'a str> {
    let (is_old, is_written) = (block.version < V1_9, block.is_written());
    match (block.text("storageClass", |it| &it.storage_class), block.path) {
        (Some(DEFAULT_CLASS), _) => None,
        (Some("-"), _) if is_old => Some(""),
        (Some(class), _) => Some(class),
        (None, "python" | "client") if is_old || is_written => Some(workload),
        (None, "mysql" | "nodemanager") if is_old && !is_written => Some(workload),
        (None, "nodemanager") if !is_old && is_written => Some(if block.version < V1_10 { "client" } else { workload }),
        _ => None,
    }
}
