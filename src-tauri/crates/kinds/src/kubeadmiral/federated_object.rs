//! FederatedObjects and ClusterFederatedObjects.

use qd_model::kubeadmiral::{
    CLUSTER, ClusterFederatedObject, FederatedObject, FederatedSummary, ObjectSpec, ObjectStatus, Placement,
    show_placement,
};
use qd_model::{Cell, Column, Entry, Health, Row, Snapshot};
use qd_spec::detail::Detail;
use qd_spec::schema::crd::schema;
use qd_spec::{Area, Kind};
use serde_json::{Value, json};

use super::cells::{REPLICAS, source_link};
use super::crd;
use crate::kubernetes::KubernetesApi;

pub(super) struct FederatedObjectKind;

impl Kind for FederatedObjectKind {
    type Model = FederatedObject;
    type Api = KubernetesApi;
    const AREA: Area = Area::Fleet;

    fn columns() -> Vec<Column> {
        vec![Column::text("Status"), Column::text("Source"), Column::wide("Placement")]
    }

    fn row(object: &FederatedObject) -> Row {
        let federated = FederatedSummary::from(object);
        let (health, word) = federated.propagation();
        let failing = federated.status.clusters.iter().filter(|member| member.health() == Health::Failing);
        let errors: Vec<_> = failing.map(|member| format!("{} in {}", member.status, member.cluster)).collect();
        let placed = Cell::text(show_placement(&all_placements(&federated)));
        Row::new([Cell::status(health, word), Cell::text(federated.source.kind.name()), placed])
            .with_problem((!errors.is_empty()).then(|| errors.join(", ")).or_else(|| federated.unreadable.clone()))
    }

    fn detail(_: &FederatedObject, entry: &Entry, _: &Snapshot, detail: &mut Detail) {
        let Some(federated) = entry.summary::<FederatedObject>() else { return };
        let members = all_placements(federated).into_iter().map(|(name, count)| {
            let sync = federated.status.clusters.iter().find(|member| member.cluster == name);
            let status = sync.map_or(Cell::Empty, |member| Cell::status(member.health(), &*member.status));
            [Cell::named(CLUSTER, "", &name), Cell::number(count), status]
        });
        detail
            .facts("", [(federated.source.kind.name(), source_link(federated, entry))])
            .notice(Health::Warning, federated.deferred.as_ref().map_or(String::new(), |why| format!("Put off: {why}")))
            .table("Recorded placement", ["Cluster", "Replicas", "Propagation"], members);
    }

    fn crd() -> Option<Value> {
        Some(crd::of::<Self::Model>("spec", fields()))
    }
}

pub(super) struct ClusterFederatedObjectKind;

impl Kind for ClusterFederatedObjectKind {
    type Model = ClusterFederatedObject;
    type Api = KubernetesApi;
    const AREA: Area = Area::Other;

    fn columns() -> Vec<Column> {
        FederatedObjectKind::columns()
    }

    fn row(ClusterFederatedObject(model): &ClusterFederatedObject) -> Row {
        FederatedObjectKind::row(model)
    }

    fn detail(
        ClusterFederatedObject(model): &ClusterFederatedObject,
        entry: &Entry,
        snapshot: &Snapshot,
        detail: &mut Detail,
    ) {
        FederatedObjectKind::detail(model, entry, snapshot, detail);
    }

    fn crd() -> Option<Value> {
        Some(crd::of::<Self::Model>("spec", fields()))
    }
}

fn fields() -> Value {
    json!({"spec": schema::<ObjectSpec>(), "status": schema::<ObjectStatus>()})
}

/// The clusters that the scheduler or any other controller sends the object to, with the counts after overrides.
fn all_placements(federated: &FederatedSummary) -> Placement {
    let followed = federated.placed_by_others().map(|cluster| (cluster.to_owned(), None));
    followed.chain(federated.sent(REPLICAS)).collect()
}
