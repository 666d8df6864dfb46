//! What changes in a document's findings when it is meant for another release of Kubernetes than the rules model.

use qd_manifest::{FieldPath, Json, Segment};
use qd_model::kubernetes::version::Minor;
use qd_model::kubernetes::{STATEFUL_SET, lifecycle};
use qd_model::{Finding, KindId, Object, Report, Severity};

use super::ids::{CHOICE, DEPRECATED, EXPECTED, KIND, NOT_EVALUATED, REMOVED, UNCHECKED, UNKNOWN_FIELD};
use super::versions::{is_builtin_group, is_off_by_default};
use crate::schema::{Schema, builtin};

/// The warnings that guess at what the server does. The others are advice, which holds whatever it answers.
const GUESSES: &[&str] = &["kubernetes.gated", "kubernetes.node-port", EXPECTED.id, NOT_EVALUATED.id, UNCHECKED.id];

/// Whether a finding only foretells an API server's answer, so that the answer itself can take its place.
pub fn predicts_server(finding: &Finding, kind: &KindId) -> bool {
    let rule = &*finding.rule;
    // The rules of a custom kind borrow Kubernetes' ids for what only its controller checks.
    let is_servers = || is_kubernetes_own(kind) || finding.path.starts_with(&FieldPath::of("metadata"));
    // A server stores a StatefulSet whose pods it will refuse.
    let is_of_pods = *kind == STATEFUL_SET && finding.path.starts_with(&FieldPath::of("spec.template.spec"));
    match finding.severity {
        Severity::Error => {
            rule == KIND.id
                || rule.starts_with("schema.")
                || rule.starts_with("kubernetes.") && is_servers() && !is_of_pods
        }
        Severity::Warning => GUESSES.contains(&rule),
    }
}

fn is_kubernetes_own(kind: &KindId) -> bool {
    !kind.is_empty() && !kind.contains('/') && is_builtin_group(kind.group())
}

/// Fits the findings to a cluster's release. `served` is that cluster's own schema of the document.
pub(super) fn on_server(
    object: &Object,
    server: Minor,
    served: Option<Schema>,
    defers_to_dry_run: bool,
    report: &mut Report,
) {
    if server == Minor::MODELLED || !is_kubernetes_own(&object.kind) {
        return;
    }
    accept_served_version(object, server, report);
    let modelled = builtin(object.value.text("apiVersion"), object.kind.name());
    let is_modelled = |path: &FieldPath| modelled.as_deref().is_some_and(|own| Schema::new(own).at(path).is_some());
    let is_removed = retirement_of(object, server).is_some_and(|it| it.is_removed_in(server));
    for finding in report.findings.iter_mut().filter(|it| it.severity == Severity::Error) {
        if finding.rule == UNKNOWN_FIELD.id && is_modelled(&finding.path) {
            finding.message = format!("This cluster runs Kubernetes {server}, which does not have this field.");
            finding.fix = None;
        } else if defers_to_dry_run
            && server > Minor::MODELLED
            && !is_removed
            && predicts_server(finding, &object.kind)
            && !served.is_some_and(|schema| confirms(schema, finding))
        {
            // Releases relax names, limits and what may change, and no schema tells of that.
            finding.severity = Severity::Warning;
            finding.message +=
                &format!(" That holds for Kubernetes {}, and Review asks this cluster.", Minor::MODELLED);
        }
    }
}

/// Whether the server's own schema bears an error out.
fn confirms(schema: Schema, finding: &Finding) -> bool {
    let path = &finding.path;
    match (&*finding.rule, path.parent().and_then(|parent| schema.at(&parent)), path.segments().last()) {
        ("kubernetes.required", Some(parent), Some(Segment::Key(key))) => {
            parent.requires(key) || *path == FieldPath::of("metadata.name")
        }
        (rule, ..) if rule == CHOICE.id => schema.at(path).is_some_and(|field| field.keyword("enum").is_array()),
        (rule, ..) => rule.starts_with("schema."),
    }
}

fn retirement_of(object: &Object, release: Minor) -> Option<lifecycle::Retirement> {
    lifecycle::of_api(object.value.text("apiVersion"), object.kind.name(), release)
}

/// Takes back the error about an API version that the modelled release lacks and this one serves.
fn accept_served_version(object: &Object, release: Minor, report: &mut Report) {
    let (api_version, kind) = (object.value.text("apiVersion"), object.kind.name());
    let is_served = lifecycle::introduced(api_version, kind).is_some_and(|since| since <= release)
        && !retirement_of(object, release).is_some_and(|it| it.is_removed_in(release))
        && (api_version.ends_with("/v1") || !is_off_by_default(&object.kind));
    if is_served && report.findings.iter().any(|finding| finding.rule == KIND.id) {
        report.findings.retain(|finding| finding.rule != KIND.id);
        let message = format!("Unchecked: no schema is known for {kind} {api_version}.");
        report.add(UNCHECKED, FieldPath::of("kind"), message);
    }
}

/// Adds what a release has removed or deprecated, and the API versions that it does not serve yet.
pub(super) fn for_target(object: &Object, target: Minor, report: &mut Report) {
    accept_served_version(object, target, report);
    let (api_version, kind) = (object.value.text("apiVersion"), object.kind.name());
    if let Some(since) = lifecycle::introduced(api_version, kind).filter(|since| *since > target) {
        report.findings.retain(|finding| finding.rule != KIND.id);
        let message =
            format!("Kubernetes {target} does not serve {kind} as `{api_version}`, which comes with {since}.");
        report.add(KIND, FieldPath::of("apiVersion"), message);
    }
    let mut uses = lifecycle::fields_in(&object.kind, &object.value);
    // The modelled release may have lost a field that the target still has.
    report.findings.retain(|it| it.rule != UNKNOWN_FIELD.id || uses.iter().all(|(path, _)| *path != it.path));
    if let Some(retirement) = retirement_of(object, target) {
        report.findings.retain(|finding| finding.rule != KIND.id || !retirement.is_removed_in(target));
        uses.insert(0, (FieldPath::of("apiVersion"), retirement));
    }
    for (path, retirement) in uses.into_iter().filter(|(_, retirement)| retirement.concerns(target)) {
        let rule = if retirement.is_removed_in(target) { REMOVED } else { DEPRECATED };
        report.add(rule, path, retirement.message(target));
    }
}
