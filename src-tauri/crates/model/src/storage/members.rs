//! Which StorageNodes a cluster has, and which it should have.

use qd_manifest::Json;
use serde_json::Value;

use super::deployment::NODE_LABEL;
use super::driver::Driver;
use super::node::{ClusterRef, GlusterNode, NodeSpec, StorageCluster, StorageNode};
use super::{STORAGE_CLUSTER, STORAGE_NODE};
use crate::{Entry, Snapshot, is_dns_label};

/// Marks the nodes that were made from a cluster's list. Saved files have no owner references to say so.
pub const CLUSTER_LABEL: &str = "quarterdeck.dev/storage-cluster";

pub type Stored<'a> = (&'a Entry, &'a StorageNode);

/// A StorageNode as it is to be, with all that it inherits.
pub struct Member {
    pub namespace: String,
    pub name: String,
    pub spec: NodeSpec,
}

pub fn namespace_of(object: &Value) -> &str {
    object.stated("metadata.namespace").unwrap_or("default")
}

/// The cluster from whose list the node was made.
pub fn maker(node: &Entry) -> Option<&str> {
    let owner = node.meta.owner.as_ref().filter(|owner| owner.kind == STORAGE_CLUSTER);
    owner.map(|owner| &*owner.name).or(node.meta.labels.get(CLUSTER_LABEL))
}

/// The cluster that made the node, or that it names itself.
pub fn cluster_of<'a>((entry, node): Stored<'a>) -> Option<&'a str> {
    maker(entry).or(node.spec.cluster_ref.as_ref().and_then(|cluster| cluster.name.as_deref()))
}

pub fn made_by<'a>(cluster: &Value, snapshot: &'a Snapshot) -> Vec<Stored<'a>> {
    let is_own = |node: &Entry| {
        *node.meta.namespace == *namespace_of(cluster) && maker(node) == Some(cluster.text("metadata.name"))
    };
    snapshot.legacy_summaries(STORAGE_NODE).filter(|(node, _)| is_own(node)).collect()
}

impl Member {
    pub fn of_node(node: &Value, snapshot: &Snapshot) -> Self {
        let (namespace, mut spec) = (namespace_of(node), NodeSpec::read(node.at("spec")));
        // A node made from a cluster's list is written with its image, so the cluster as stored has no say.
        if node.at("metadata.labels").get(CLUSTER_LABEL).is_none() {
            let cluster = snapshot.find(STORAGE_CLUSTER, namespace, node.text("spec.clusterRef.name"));
            spec.image = spec.image.or_else(|| cluster?.legacy_summary::<StorageCluster>()?.spec.image.clone());
        }
        Self { namespace: namespace.to_owned(), name: node.text("metadata.name").to_owned(), spec }
    }

    pub fn stored((entry, node): Stored) -> Self {
        Self { namespace: entry.meta.namespace.to_string(), name: entry.meta.name.to_string(), spec: node.spec.clone() }
    }

    pub fn is_served_by(&self, pod: &Entry) -> bool {
        *pod.meta.namespace == self.namespace
            && pod.meta.labels.get(NODE_LABEL) == Some(&self.name)
            && !pod.meta.deleting
    }

    /// The zone of its host, or else the one that a GlusterFS node states.
    pub fn zone(&self, of_host: Option<&str>) -> String {
        match of_host {
            Some(zone) => zone.to_owned(),
            None if self.spec.driver == Some(Driver::Glusterfs) => format!("Zone {}", self.spec.zone()),
            None => "No zone".to_owned(),
        }
    }
}

/// The nodes that a StorageCluster stands for, by name, or a StorageNode itself.
///
/// An entry keeps the node that already has its place, so that neither an edit nor a new order replaces any.
pub fn members(object: &Value, snapshot: &Snapshot) -> Vec<Member> {
    if object.text("kind") != "StorageCluster" {
        return vec![Member::of_node(object, snapshot)];
    }
    let (namespace, cluster) = (namespace_of(object), object.text("metadata.name"));
    let mut wanted = entries(object);
    wanted.sort();
    wanted.dedup();

    let mut stored = made_by(object, snapshot);
    let mut named: Vec<(String, NodeSpec)> = Vec::new();
    let likenesses: [fn(&NodeSpec, &NodeSpec) -> bool; 3] =
        [|a, b| a == b, |a, b| a.place() == b.place() && a.media().eq(b.media()), |a, b| a.place() == b.place()];
    for is_alike in likenesses {
        wanted.retain(|spec| {
            let Some(found) = stored.iter().position(|(_, node)| is_alike(&node.spec, spec)) else { return true };
            let (entry, node) = stored.remove(found);
            named.push((entry.meta.name.to_string(), with_ids(spec.clone(), &node.spec)));
            false
        });
    }
    for spec in wanted {
        let readable = spec.node_name.iter().map(|host| format!("{cluster}-{host}")).filter(|name| is_dns_label(name));
        let numbered = (0..).map(|attempt| format!("{cluster}-{:08x}", fnv(&format!("{}#{attempt}", spec.place()))));
        let is_free = |name: &String| {
            named.iter().all(|(taken, _)| taken != name) && snapshot.find(STORAGE_NODE, namespace, name).is_none()
        };
        named.extend(readable.chain(numbered).find(is_free).map(|name| (name, spec)));
    }
    named.sort();
    named.into_iter().map(|(name, spec)| Member { namespace: namespace.to_owned(), name, spec }).collect()
}

fn entries(cluster: &Value) -> Vec<NodeSpec> {
    let own = StorageCluster::read(cluster).spec;
    let inherit = |entry: NodeSpec| NodeSpec {
        driver: own.driver,
        image: entry.image.clone().or(own.image.clone()),
        cluster_ref: Some(ClusterRef { name: Some(cluster.text("metadata.name").to_owned()) }),
        glusterfs: (own.driver == Some(Driver::Glusterfs))
            .then(|| GlusterNode { zone: Some(entry.zone()), ..entry.glusterfs.clone().unwrap_or_default() }),
        ..entry
    };
    own.storage_nodes.iter().cloned().map(inherit).collect()
}

/// Heketi's ids are written into a node, never into its cluster's list.
fn with_ids(mut spec: NodeSpec, stored: &NodeSpec) -> NodeSpec {
    if let (Some(new), Some(old)) = (&mut spec.glusterfs, &stored.glusterfs) {
        new.cluster = new.cluster.take().or(old.cluster.clone());
        new.node = new.node.take().or(old.node.clone());
    }
    spec
}

/// Unlike the standard library's hash, it is the same in every release.
fn fnv(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
