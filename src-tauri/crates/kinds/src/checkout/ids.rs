//! The rules for a checkout's own files.

qd_model::rules! {
    KUSTOMIZATION: Error "checkout.kustomization" "A kustomization has a field that kustomize does not know, or one of the wrong type.";
    PATCH: Error "checkout.patch" "A patch is not YAML, or holds an operation that JSON Patch does not have.";
    CHART: Error "checkout.chart" "A `Chart.yaml` lacks the chart's name or version.";
    MISSING_FILE: Warning "checkout.missing-file" "A kustomization names a file or folder that is not there.";
}
