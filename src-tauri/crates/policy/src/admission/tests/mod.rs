//! Admission's tests, and the manifests that they share.

mod checks;
mod plugins;
mod pod_security;
mod quotas;
mod trial;

use qd_model::kubernetes::{Admission, Pod, PodSummary, Refusal};
use qd_model::{Model, Snapshot, from_value};

use super::Admitter;
use crate::testing::objects;

/// One document in the namespace `default`. `fields` are its other top-level fields, in flow style.
fn document(api_version: &str, kind: &str, name: &str, fields: &str) -> String {
    format!("---\n{{apiVersion: {api_version}, kind: {kind}, metadata: {{name: {name}}}, {fields}}}\n")
}

fn range(items: &str) -> String {
    document("v1", "LimitRange", "bounds", &format!("spec: {{limits: [{items}]}}"))
}

fn quota(fields: &str) -> String {
    document("v1", "ResourceQuota", "team", fields)
}

/// `labels` are written without their prefix: `enforce: baseline`.
fn namespace(labels: &[&str]) -> String {
    let labels: Vec<_> = labels.iter().map(|label| format!("pod-security.kubernetes.io/{label}")).collect();
    format!(
        "---\n{{apiVersion: v1, kind: Namespace, metadata: {{name: default, labels: {{{}}}}}}}\n",
        labels.join(", ")
    )
}

/// The fields of a pod spec with one container, `app`.
fn app(resources: &str) -> String {
    format!("containers: [{{name: app, image: app, resources: {{{resources}}}}}]")
}

fn workload(kind: &str, name: &str, fields: &str, pod_spec: &str) -> String {
    let template = format!("template: {{metadata: {{labels: {{app: {name}}}}}, spec: {{{pod_spec}}}}}");
    document(
        "apps/v1",
        kind,
        name,
        &format!("spec: {{selector: {{matchLabels: {{app: {name}}}}}, {template}, {fields}}}"),
    )
}

fn running(name: &str, app: &str, spec: &str) -> String {
    let metadata = format!("{{name: {name}, labels: {{app: {app}}}}}");
    format!("---\n{{apiVersion: v1, kind: Pod, metadata: {metadata}, spec: {{nodeName: n1, {spec}}}}}\n")
}

fn pod(spec: &str) -> Pod {
    from_value(&objects(&document("v1", "Pod", "subject", &format!("spec: {{{spec}}}")))[0].value)
}

fn snapshot(stored: &str) -> Snapshot {
    Snapshot::of(&objects(stored))
}

fn admit_with(admitter: &mut Admitter, spec: &str) -> Result<Pod, String> {
    let worded = |Refusal { rule, detail, .. }| format!("{rule}: {detail}");
    let pod = admitter.prepare(&pod(spec)).map_err(worded)?;
    admitter.charge(&pod.clone().summary()).map_err(worded)?;
    Ok(pod)
}

/// What a live cluster that holds `stored` makes of a pod with this spec.
fn admit(stored: &str, spec: &str) -> Result<Pod, String> {
    admit_with(&mut Admitter::new(&snapshot(stored), true), spec)
}

/// The refusal, or an empty text.
fn refusal(stored: &str, spec: &str) -> String {
    admit(stored, spec).err().unwrap_or_default()
}
