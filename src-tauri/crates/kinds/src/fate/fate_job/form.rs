//! The form of a FateJob.

use qd_manifest::Json;
use qd_model::fate::{API_VERSION, FATE_CLUSTER};
use qd_model::kubernetes::NAMESPACE;
use qd_spec::form::*;
use serde_json::Value;

use super::job::{HOLDER, places};
use crate::fate::submission::{sections, starting_point};
use crate::kubernetes::forms::{self, identity, labels_and_annotations};

pub(super) fn form(document: &Value) -> Form {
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
    let image = text("spec.image", "Image").required().wide();
    let first = [identity(true), image, group("spec.fateClusterRef", "", cluster), starting_point(HOLDER)];
    // Laid out as it was typed, which the unpacked value would not be.
    let file = |place: &str, label: &str| {
        let text = document.shown(place);
        json_text(place, label).required().shown(move |_| text.clone())
    };
    let files = [
        file("spec.jobConf.pipeline", "Pipeline").help("The components and how they connect."),
        file("spec.jobConf.modulesConf", "Module settings").help("Roles and parameters."),
    ];
    let last = [section("Files", files), labels_and_annotations()];
    Form::new([section("Job", first)].into_iter().chain(sections(document, HOLDER)).chain(last))
        .with_embedded_json(places())
}

pub(super) fn blank(namespace: &str) -> String {
    let spec = "spec:\n  image: \"\"\n  fateClusterRef:\n    name: \"\"\n    namespace: \"\"\n  jobConf:\n    \
                pipeline: |-\n      {\"components\": {}}\n    modulesConf: |-\n      {\"initiator\": {}, \"role\": {}}\n";
    forms::blank(API_VERSION, "FateJob", namespace, spec)
}
