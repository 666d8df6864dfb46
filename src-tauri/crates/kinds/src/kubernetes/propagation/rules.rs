//! Mistakes in the scheduling annotations that an object of any kind may carry.

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::Report;
use qd_model::kubeadmiral::Following;
use qd_model::kubeadmiral::annotations::{self, Overrides};
use serde_json::Value;

qd_model::rules! {
    EMPTY_OVERRIDE: Error "fleet.empty-override" "An override policy's label is empty, which holds the object up.";
    BAD_FOLLOWERS: Error "fleet.bad-followers" "The followers annotation cannot be read, so nothing follows the workload.";
    IGNORED_ANNOTATION: Warning "fleet.ignored-annotation" "A scheduling annotation is invalid, so KubeAdmiral ignores it.";
    SCHEDULING_OFF: Warning "fleet.no-scheduling" "The no-scheduling annotation stops scheduling even when it says false.";
}

pub(crate) fn check(document: &Value, report: &mut Report) {
    let at = FieldPath::of("metadata.annotations");
    let overrides = Overrides::read(document.at("metadata.annotations"));
    for (key, expected) in &overrides.ignored {
        report.add(IGNORED_ANNOTATION, at.key(*key), format!("KubeAdmiral ignores this value. It must be {expected}."));
    }
    for label in [annotations::CLUSTER_OVERRIDE_LABEL, annotations::OVERRIDE_LABEL] {
        if document.at("metadata.labels")[label] == "" {
            let path = FieldPath::of("metadata.labels").key(label);
            report
                .add(EMPTY_OVERRIDE, path.clone(), "With an empty name here, no change reaches any cluster.")
                .with_fix("Remove the label", [Edit::Remove { path }]);
        }
    }
    if Following::read(document.at("metadata.annotations")).named.is_err() {
        let message =
            "This must be a JSON list of objects with a kind and a name. As it is, nothing follows the workload.";
        report.add(BAD_FOLLOWERS, at.key(annotations::FOLLOWERS), message);
    }
    if overrides.no_scheduling.as_deref() == Some("false") {
        let path = at.key(annotations::NO_SCHEDULING);
        report
            .add(SCHEDULING_OFF, path.clone(), "Any value here stops scheduling, even \"false\".")
            .with_fix("Remove the annotation", [Edit::Remove { path }]);
    }
}
