//! A fleet as it is, beside the same fleet once a change is applied.

use qd_model::kubeadmiral::{self as ka, Cluster, FederatedCluster};
use qd_model::{Entry, Object, Snapshot, from_value};

use super::{Fleet, Settings};

/// Hands `compare` the fleet before and after these objects are saved and deleted. `entry` reads an object as the store
/// would.
pub fn before_and_after<T>(
    snapshot: &Snapshot,
    settings: Settings,
    (saved, deleted): (&[Object], &[Object]),
    entry: fn(&Object) -> Entry,
    compare: impl FnOnce(&Fleet, &Fleet) -> T,
) -> T {
    let gone =
        |snapshot: Snapshot, object: &Object| snapshot.without(&object.kind, |entry| entry.named_key() == object.key);
    let changed = deleted.iter().fold(snapshot.with(saved.iter().map(entry)), gone);
    let before = Fleet::new(snapshot, settings);
    // A saved cluster comes without its status, which stays as it is.
    let clusters = saved.iter().filter(|object| object.kind == ka::CLUSTER).map(|object| from_value(&object.value));
    let edited: Vec<_> = clusters
        .filter(|cluster: &FederatedCluster| cluster.status.is_none())
        .map(|cluster| Cluster::from(&cluster))
        .filter_map(|new| Some(Cluster { labels: new.labels, taints: new.taints, ..before.member(&new.name)?.clone() }))
        .collect();
    let mut after = Fleet::new(&changed, settings);
    after.set_clusters(edited.iter().chain(after.members.clone()));
    compare(&before, &after)
}
