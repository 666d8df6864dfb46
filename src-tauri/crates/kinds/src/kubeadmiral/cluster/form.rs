//! The form of a member cluster.

use qd_manifest::{Edit, FieldPath};
use qd_model::kubeadmiral::{API_VERSION, CLUSTER, SYSTEM_NAMESPACE, annotations};
use qd_model::kubernetes::SECRET;
use qd_spec::form::*;
use serde_json::Value;

use crate::kubernetes::forms;

pub(super) fn form() -> Form {
    let secret = text("spec.secretRef.name", "Credentials")
        .required()
        .help(format!("A Secret in {SYSTEM_NAMESPACE}."))
        .reads(SECRET)
        .options_from(|scope| {
            let secrets = scope.snapshot.seen(SECRET).filter(|entry| *entry.meta.namespace == *SYSTEM_NAMESPACE);
            offered(secrets.map(|entry| Choice::from(&*entry.meta.name)))
        });
    let member = [
        custom("", "", "joinFromContext", |_| Value::Null).shown(|_| String::new()).when(|scope| !scope.existing),
        forms::identity(false),
        text("spec.apiEndpoint", "API endpoint")
            .required()
            .placeholder("https://10.0.0.1:6443")
            .help("As the host reaches it."),
        secret,
        toggle("spec.useServiceAccount", "Use a service account").help("The credentials are then needed only to join."),
        toggle("spec.insecure", "Skip the certificate check").rare(),
        cascading_delete(),
    ];
    let taints = forms::taints("spec.taints")
        .help("NoSchedule stops growth, NoExecute drains, and PreferNoSchedule lowers the score.");
    let labels = label_pairs("metadata.labels", "Labels", CLUSTER).help("Policies choose clusters by these.");
    Form::new([section("Member", member), section("Labels", [labels]), section("Taints", [taints])])
}

/// Any value turns it on, so off has to remove the annotation.
fn cascading_delete() -> Field {
    let path = FieldPath::of("metadata.annotations").key(annotations::CASCADING_DELETE);
    toggle(&path.to_string(), "Remove workloads on leaving")
        .help("Otherwise they keep running in the cluster after it leaves the fleet.")
        .shown(|scope| (!scope.value.is_null()).to_string())
        .writes(move |on, _| {
            Ok(vec![if on == "true" { Edit::set(path.clone(), "true") } else { Edit::Remove { path: path.clone() } }])
        })
}

pub(super) fn blank() -> String {
    let spec = "spec:\n  apiEndpoint: \"\"\n  secretRef:\n    name: \"\"\n  useServiceAccount: true\n";
    forms::blank(API_VERSION, "FederatedCluster", "", spec)
}
