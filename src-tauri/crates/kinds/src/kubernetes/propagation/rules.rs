//! Mistakes in the scheduling annotations that an object of any kind may carry.

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::Report;
use qd_model::kubeadmiral::annotations::{self, Overrides};
use serde_json::Value;

qd_model::rules! {
    IGNORED_ANNOTATION: Warning "fleet.ignored-annotation" "A scheduling annotation is invalid, so KubeAdmiral ignores it.";
    SCHEDULING_OFF: Warning "fleet.no-scheduling" "The no-scheduling annotation stops scheduling even when it says false.";
}

pub(crate) fn check(document: &Value, report: &mut Report) {
    let at = FieldPath::of("metadata.annotations");
    let overrides = Overrides::read(document.at("metadata.annotations"));
    for (key, expected) in &overrides.ignored {
        report.add(IGNORED_ANNOTATION, at.key(*key), format!("KubeAdmiral ignores this value. It must be {expected}."));
    }
    if overrides.no_scheduling.as_deref() == Some("false") {
        let path = at.key(annotations::NO_SCHEDULING);
        report
            .add(SCHEDULING_OFF, path.clone(), "Any value here stops scheduling, even \"false\".")
            .with_fix("Remove the annotation", [Edit::Remove { path }]);
    }
}
