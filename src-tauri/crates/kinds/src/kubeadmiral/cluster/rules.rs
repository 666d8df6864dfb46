//! Mistakes in a member cluster.

use qd_manifest::{FieldPath, Json};
use qd_model::Report;
use qd_model::kubeadmiral::{EFFECTS, SYSTEM_NAMESPACE};
use qd_model::kubernetes::SECRET;
use qd_spec::RuleContext;
use serde_json::Value;

use crate::kubeadmiral::rules::{BAD_EFFECT, MISSING, NO_ENDPOINT, is_missing};

pub(super) fn check(document: &Value, context: &RuleContext, report: &mut Report) {
    for (field, message) in [
        ("spec.apiEndpoint", "Give the address of the member's API server, such as https://10.0.0.1:6443."),
        ("spec.secretRef.name", "Name the Secret that holds the member's credentials."),
    ] {
        if document.at(field) == "" {
            report.add(NO_ENDPOINT, FieldPath::of(field), message);
        }
    }
    // A member that has joined evidently had its Secret, which a saved copy of the fleet may lack.
    let secret = document.stated("spec.secretRef.name").filter(|_| !document.has("status"));
    if let Some(name) = secret.filter(|name| is_missing(context, SECRET, SYSTEM_NAMESPACE, name)) {
        let message = format!("There is no Secret {name} in {SYSTEM_NAMESPACE}, so the cluster cannot join.");
        report.add(MISSING, FieldPath::of("spec.secretRef.name"), message);
    }
    for (index, taint) in document.list("spec.taints").iter().enumerate() {
        if taint.stated("effect").is_some_and(|effect| !EFFECTS.contains(&effect)) {
            let path = FieldPath::of("spec.taints").index(index).field("effect");
            report.add(BAD_EFFECT, path, "The effect must be NoSchedule, PreferNoSchedule or NoExecute.");
        }
    }
}
