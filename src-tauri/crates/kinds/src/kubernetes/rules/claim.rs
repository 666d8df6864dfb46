//! Volume claims, on their own or as a template.

use qd_manifest::Json;
use qd_model::Quantity;

use super::selectors::label_selector;
use super::syntax::Syntax;
use super::{CONFLICT, Field, RANGE, resources};

pub(crate) fn spec(spec: &Field) {
    if let Some(modes) = spec.required("accessModes") {
        let count = modes.texts("").filter(|mode| *mode == "ReadWriteOncePod").count();
        if count > 0 && count < modes.list("").len() {
            modes.report(CONFLICT, "`ReadWriteOncePod` cannot go with other access modes.");
        }
    }
    if let Some(size) = spec.required("resources.requests.storage") {
        if Quantity::stated(&size).is_some_and(|size| size <= Quantity::ZERO) {
            size.report(RANGE, "The size must be more than zero.");
        }
        resources::odd_bytes(&size);
    }
    label_selector(spec, "selector");
    spec.optional_text("storageClassName", Syntax::Subdomain);
    spec.optional_text("volumeAttributesClassName", Syntax::Subdomain);

    // Without a `dataSourceRef`, the server drops a `dataSource` that is not a claim or a snapshot.
    let is_kept = |source: &Field| {
        let named = (source.text("apiGroup"), source.text("kind"));
        spec.has("dataSourceRef")
            || matches!(named, ("", "PersistentVolumeClaim") | ("snapshot.storage.k8s.io", "VolumeSnapshot"))
    };
    let is_template = spec.path().segments().len() > 1;
    let sources =
        [spec.given("dataSource").filter(|source| is_template || is_kept(source)), spec.given("dataSourceRef")];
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
