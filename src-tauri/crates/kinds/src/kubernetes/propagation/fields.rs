//! Fields that a policy and a workload's overrides of it have in common.

use qd_manifest::Json;
use qd_model::kubeadmiral::{CLUSTER, FederatedCluster};
use qd_spec::form::*;
use serde_json::{Value, json};

pub(crate) const MODES: [(&str, &str, &str); 2] =
    [("Duplicate", "Duplicate", "A copy in each cluster"), ("Divide", "Divide", "Shares the replicas")];

pub(super) fn member(path: &str) -> Field {
    reference(path, "Cluster", CLUSTER).required()
}

pub(crate) fn placements(path: &str, label: &str) -> Field {
    let preferences = [
        number("weight", "Weight"),
        number("minReplicas", "Min"),
        number("maxReplicas", "Max"),
        number("priority", "Priority"),
    ];
    rows(path, label, [member("cluster"), group("preferences", "", preferences)])
        .noun("cluster")
        .help("With none listed, every cluster is considered. With no weights, free capacity decides the shares.")
        .reads(CLUSTER)
        .initial_from(|scope| json!({"cluster": unlisted_member(scope)}))
}

/// The first joined cluster that the list does not name yet.
pub(super) fn unlisted_member<'a>(scope: &Scope<'a>) -> &'a str {
    let listed = |name: &str| scope.value.list("").iter().any(|item| item.text("cluster") == name);
    let members = scope.snapshot.seen_summaries::<FederatedCluster>().map(|(_, cluster)| cluster);
    members
        .find(|cluster| cluster.joined && !listed(&cluster.name))
        .unwrap_or_default()
        .map_or("", |cluster| &cluster.name)
}

pub(super) fn conditions(path: &str) -> Field {
    // Unlike a node's affinity, the CRD wants `values` even where the operator takes none.
    let operator = choice("operator", "Operator", ["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"])
        .required()
        .narrow()
        .then(|operator, scope| Vec::from_iter(operator.contains("Exist").then(|| scope.set("values", json!([])))));
    let value = text("", "").options_from(|scope| label_values(scope, CLUSTER, scope.above(2).text("key")));
    let values = rows("values", "Values", [value])
        .noun("value")
        .keep_empty()
        .when(|scope| !scope.here.text("operator").contains("Exist") || !scope.value.list("").is_empty());
    list(path, "All of", [label_key("key", "Label", CLUSTER).required(), operator, values])
        .noun("condition")
        .titled_by("key")
        .initial(fresh_term()["matchExpressions"][0].clone())
}

pub(crate) fn terms(path: &str, label: &str) -> Field {
    let name = [
        choice("operator", "Cluster", [("In", "Is"), ("NotIn", "Is not")]).required().narrow(),
        reference("values[0]", "Name", CLUSTER).required(),
    ];
    let by_name = rows("matchFields", "By name", name)
        .noun("name")
        .rare()
        .initial(json!({"key": "metadata.name", "operator": "NotIn", "values": [""]}));
    list(path, label, [conditions("matchExpressions"), by_name])
        .noun("alternative")
        .help("A cluster must meet one of these.")
        .initial(fresh_term())
}

pub(super) fn fresh_term() -> Value {
    json!({"matchExpressions": [{"key": "", "operator": "In", "values": [""]}]})
}
