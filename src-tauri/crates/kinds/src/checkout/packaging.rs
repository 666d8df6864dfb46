//! The checks of kustomizations and of `Chart.yaml`.

use std::path::Path;

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::Report;
use qd_model::checkout::{local_paths, resolve};
use qd_spec::validate::fixes::{closest, quoted};
use serde_json::Value;

use super::ids::{CHART, KUSTOMIZATION, MISSING_FILE};

const LISTS: &str = "bases buildMetadata components configMapGenerator configurations crds generators \
    helmChartInflationGenerator helmCharts imageTags images labels patches patchesJson6902 patchesStrategicMerge \
    replacements replicas resources secretGenerator transformers validators vars";
const OTHERS: &str = "apiVersion commonAnnotations commonLabels generatorOptions helmGlobals inventory kind metadata \
    namePrefix nameSuffix namespace openapi sortOptions";
const TARGET: &str = "annotationSelector group kind labelSelector name namespace version";
/// The fields of each list's items.
const ITEMS: &[(&str, &str)] = &[
    ("patches", "options patch path target"),
    ("patchesJson6902", "options patch path target"),
    ("images", "digest name newName newTag tagSuffix"),
    ("replicas", "count name"),
    ("labels", "fields includeSelectors includeTemplates includeVolumeClaimTemplates pairs"),
    ("configMapGenerator", "behavior env envs files literals name namespace options"),
    ("secretGenerator", "behavior env envs files literals name namespace options type"),
];

/// Reports what kustomize would refuse when it reads the file.
pub(super) fn kustomization(document: &Value, path: &Path, exists: &dyn Fn(&Path) -> bool, report: &mut Report) {
    only_fields(document, &FieldPath::root(), &format!("{LISTS} {OTHERS}"), report);
    for list in LISTS.split(' ').filter(|list| document.has(list) && !document.at(list).is_array()) {
        report.add(KUSTOMIZATION, FieldPath::of(list), format!("`{list}` must be a list."));
    }
    for (list, known) in ITEMS {
        for (index, item) in document.list(list).iter().enumerate() {
            let at = FieldPath::of(list).index(index);
            only_fields(item, &at, known, report);
            only_fields(item.at("target"), &at.key("target"), TARGET, report);
        }
    }
    let folder = path.parent().unwrap_or(path);
    for (field, named, _) in local_paths(document) {
        if resolve(folder, named).is_some_and(|file| !exists(&file)) {
            let message = format!("{} is not there. Unless something writes it first, kustomize fails.", quoted(named));
            report.add(MISSING_FILE, field, message);
        }
    }
}

/// Kustomize, like all of Go's JSON readers, takes a field's name in any case.
fn only_fields(value: &Value, at: &FieldPath, known: &str, report: &mut Report) {
    for (key, _) in value.entries("").filter(|(key, _)| !known.split(' ').any(|own| own.eq_ignore_ascii_case(key))) {
        let (path, message) = (at.key(key), format!("Kustomize has no field {} here.", quoted(key)));
        match closest(key, known.split(' ')) {
            Some(meant) => {
                let finding = report.add(KUSTOMIZATION, path.clone(), format!("{message} Did you mean `{meant}`?"));
                finding.with_fix(format!("Rename to {meant}"), [Edit::Rename { path, key: meant.to_owned() }]);
            }
            None => drop(report.add(KUSTOMIZATION, path, message)),
        }
    }
}

/// Reports what Helm would refuse when it loads the chart.
pub(super) fn chart(document: &Value, report: &mut Report) {
    for field in ["name", "version"].into_iter().filter(|field| !document.has(field)) {
        report.add(CHART, FieldPath::of(field), format!("A chart needs a `{field}`."));
    }
}
