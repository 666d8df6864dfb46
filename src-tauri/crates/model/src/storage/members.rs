//! Which StorageNodes a cluster has, and which it should have.

use serde_json::{Value, json};

use super::cluster::StorageCluster;
use super::driver::Driver;
use super::ids::{CLUSTER_LABEL, NODE_LABEL, STORAGE_CLUSTER, STORAGE_NODE};
use super::node::{ClusterRef, GlusterNode, NodeSpec, NodeSummary, StorageNode};
use crate::kubernetes::{ObjectMeta, Pod, PodSummary};
use crate::{Entry, KindId, Object, Seen, Snapshot, is_dns_label};

/// A StorageNode in a snapshot.
pub type StoredNode<'a> = (&'a Entry, &'a NodeSummary);

/// A StorageNode as it is to be, with all that it inherits.
pub struct Member {
    pub namespace: String,
    pub name: String,
    pub spec: NodeSpec,
}

/// The name of the cluster from whose list the node was made.
pub fn owning_cluster(node: &Entry) -> Option<&str> {
    let owner = node.meta.owner.as_ref().filter(|owner| owner.kind == STORAGE_CLUSTER);
    owner.map(|owner| &*owner.name).or(node.meta.labels.get(CLUSTER_LABEL))
}

/// The stored nodes that were made from this cluster's list.
pub fn owned_nodes<'a>(cluster: &ObjectMeta, snapshot: &'a Snapshot) -> Seen<Vec<StoredNode<'a>>> {
    let near = snapshot.seen_summaries_in::<StorageNode>(cluster.namespace_or_default());
    near.filter(|(node, _)| owning_cluster(node) == Some(&cluster.name)).collect()
}

impl Member {
    /// A node, with the image of the cluster that it refers to if it names none itself.
    pub fn of_node(StorageNode { metadata, spec, .. }: &StorageNode, snapshot: &Snapshot) -> Self {
        let namespace = metadata.namespace_or_default();
        let inherited = || {
            // A node made from a cluster's list already has the image, and the stored cluster may be out of date.
            let cluster = spec.cluster_name().filter(|_| metadata.labels.get(CLUSTER_LABEL).is_none())?;
            snapshot.look_up(STORAGE_CLUSTER, namespace, cluster).ok()??.summary::<StorageCluster>()?.image.clone()
        };
        let spec = NodeSpec { image: spec.image.clone().or_else(inherited), ..spec.clone() };
        Self { namespace: namespace.to_owned(), name: metadata.name.clone(), spec }
    }

    /// A node as it is stored, with nothing inherited.
    pub fn stored((entry, node): StoredNode) -> Self {
        Self { namespace: entry.meta.namespace.to_string(), name: entry.meta.name.to_string(), spec: node.spec.clone() }
    }

    /// An object with the node's name, namespace and label.
    pub fn object(&self, kind: &str, api_version: &str, spec: Value) -> Object {
        let kind = KindId::from(kind);
        let metadata = json!({"name": self.name, "namespace": self.namespace, "labels": {NODE_LABEL: self.name}});
        let document = json!({"apiVersion": api_version, "kind": kind.name(), "metadata": metadata, "spec": spec});
        Object::named(kind, document)
    }

    /// Whether a pod is the node's, and is not being deleted.
    pub fn is_served_by(&self, pod: &Entry) -> bool {
        *pod.meta.namespace == self.namespace
            && pod.meta.labels.get(NODE_LABEL) == Some(&self.name)
            && !pod.meta.deleting
    }

    /// The hosts of the node's unfinished pods.
    pub fn current_hosts<'a>(&self, snapshot: &'a Snapshot) -> Seen<impl Iterator<Item = &'a str>> {
        let is_running = |(entry, pod): &(&Entry, &PodSummary)| self.is_served_by(entry) && !pod.finished;
        snapshot.seen_summaries_in::<Pod>(&self.namespace).filter(is_running).filter_map(|(_, pod)| pod.node.as_deref())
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

/// The nodes that a cluster should have, sorted by name.
///
/// Each entry of its list is matched to the most similar stored node, so editing or reordering the list replaces none.
pub fn members(object: &StorageCluster, snapshot: &Snapshot) -> Vec<Member> {
    let (namespace, cluster) = (object.metadata.namespace_or_default(), &object.metadata.name);
    let mut wanted = entries(object);
    wanted.sort();
    wanted.dedup();

    #[expect(clippy::disallowed_methods, reason = "the plan hook refuses to use the names while nodes are missing")]
    let mut stored = owned_nodes(&object.metadata, snapshot).so_far();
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
            named.iter().all(|(taken, _)| taken != name)
                && !matches!(snapshot.look_up(STORAGE_NODE, namespace, name), Ok(Some(_)))
        };
        named.extend(readable.chain(numbered).find(is_free).map(|name| (name, spec)));
    }
    named.sort();
    named.into_iter().map(|(name, spec)| Member { namespace: namespace.to_owned(), name, spec }).collect()
}

/// The cluster's list, with what each entry inherits.
fn entries(cluster: &StorageCluster) -> Vec<NodeSpec> {
    let own = &cluster.spec;
    let inherit = |entry: NodeSpec| NodeSpec {
        driver: own.driver,
        image: entry.image.clone().or(own.image.clone()),
        cluster_ref: Some(ClusterRef { name: Some(cluster.metadata.name.clone()) }),
        glusterfs: (own.driver == Some(Driver::Glusterfs))
            .then(|| GlusterNode { zone: Some(entry.zone()), ..entry.glusterfs.clone().unwrap_or_default() }),
        ..entry
    };
    own.storage_nodes.iter().cloned().map(inherit).collect()
}

/// Keeps Heketi's ids, which are written into a node and never into its cluster's list.
fn with_ids(mut spec: NodeSpec, stored: &NodeSpec) -> NodeSpec {
    if let (Some(new), Some(old)) = (&mut spec.glusterfs, &stored.glusterfs) {
        new.cluster = new.cluster.take().or(old.cluster.clone());
        new.node = new.node.take().or(old.node.clone());
    }
    spec
}

/// FNV-1a. Names are made from it, so it must not change between releases as the standard library's hash may.
pub fn fnv(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
