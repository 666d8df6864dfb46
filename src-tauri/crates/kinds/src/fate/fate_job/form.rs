//! The form of a FateJob.

use qd_model::fate::{API_VERSION, FATE_CLUSTER};
use qd_model::kubernetes::NAMESPACE;
use qd_spec::form::*;

use crate::kubernetes::forms::{self, identity, labels_and_annotations};

pub(super) fn form() -> Form {
    let name = text("name", "FateCluster").required().reads(FATE_CLUSTER);
    let name = name.options_from(|scope| {
        offered(scope.snapshot.seen(FATE_CLUSTER).map(|it| Choice::from(&*it.meta.name).detail(&*it.meta.namespace)))
    });
    let name = name.then(|name, scope| {
        let found = scope.snapshot.seen(FATE_CLUSTER).find(|it| *it.meta.name == *name).unwrap_or_default();
        Vec::from_iter(found.map(|it| scope.set("namespace", &*it.meta.namespace)))
    });
    let rest = ["kind", "apiVersion", "uid", "resourceVersion", "fieldPath"].map(|key| text(key, &words(key)).rare());
    let cluster = [name, reference("namespace", "Its namespace", NAMESPACE).required()].into_iter().chain(rest);
    Form::new([
        section(
            "Job",
            [identity(true), text("spec.image", "Image").required().wide(), group("spec.fateClusterRef", "", cluster)],
        ),
        section(
            "Training",
            [
                json_text("spec.jobConf.pipeline", "Pipeline").required().help("The components and how they connect."),
                json_text("spec.jobConf.modulesConf", "Module settings").required().help("Roles and parameters."),
            ],
        ),
        labels_and_annotations(),
    ])
}

pub(super) fn blank(namespace: &str) -> String {
    let spec = "spec:\n  image: \"\"\n  fateClusterRef:\n    name: \"\"\n    namespace: \"\"\n  jobConf:\n    \
                pipeline: |-\n      {\"components\": {}}\n    modulesConf: |-\n      {\"initiator\": {}, \"role\": {}}\n";
    forms::blank(API_VERSION, "FateJob", namespace, spec)
}
