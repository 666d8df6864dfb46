//! Volume claims, on their own or as a template.

use qd_manifest::Json;

use super::selectors::label_selector;
use super::syntax::Syntax;
use super::{CONFLICT, Field, resources};

pub(crate) fn access_modes(spec: &Field) {
    if let Some(modes) = spec.required("accessModes") {
        let count = modes.texts("").filter(|mode| *mode == "ReadWriteOncePod").count();
        if count > 0 && count < modes.list("").len() {
            modes.report(CONFLICT, "`ReadWriteOncePod` cannot go with other access modes.");
        }
    }
}

pub(crate) fn spec(spec: &Field) {
    access_modes(spec);
    if let Some(size) = spec.required("resources.requests.storage") {
        resources::above_zero(&size);
        resources::odd_bytes(&size);
    }
    label_selector(spec, "selector");
    spec.optional_text("storageClassName", Syntax::Subdomain);
    spec.optional_text("volumeAttributesClassName", Syntax::Subdomain);

    let is_template = spec.path().segments().len() > 1;
    let sources =
        [spec.given("dataSource").filter(|_| is_template || keeps_data_source(spec)), spec.given("dataSourceRef")];
    for source in sources.iter().flatten() {
        source.require(&["name"]);
        source.optional_text("apiGroup", Syntax::Subdomain);
        if let Some(kind) = source.required("kind").filter(|_| source.stated("apiGroup").is_none()) {
            kind.among(&["PersistentVolumeClaim"]);
        }
    }
    if let [Some(old), Some(new)] = &sources
        && ["apiGroup", "kind", "name"].iter().any(|key| old.at(key) != new.at(key))
    {
        old.report(CONFLICT, "`dataSource` and `dataSourceRef` must name the same object.");
    }
}

/// Without a `dataSourceRef`, the server drops a `dataSource` that is not a claim or a snapshot.
pub(crate) fn keeps_data_source(spec: &Field) -> bool {
    let named = (spec.text("dataSource.apiGroup"), spec.text("dataSource.kind"));
    spec.has("dataSourceRef")
        || matches!(named, ("", "PersistentVolumeClaim") | ("snapshot.storage.k8s.io", "VolumeSnapshot"))
}
