//! Tests of access, and the manifests that they are written in.

mod answers;
mod properties;
mod review;

use qd_model::Snapshot;

use super::{AccessAnswer, AccessQuestion, Identity, Rbac, Request, can};
use crate::testing::objects;

/// `name` is `NAMESPACE/NAME` for a namespaced object, whose kind is `kind`, and otherwise the kind is `Cluster{kind}`.
fn manifest(kind: &str, name: &str, labels: &str, body: &str) -> String {
    let (prefix, metadata) = match name.split_once('/') {
        Some((namespace, name)) => ("", format!("namespace: {namespace}, name: {name}")),
        None => ("Cluster", format!("name: {name}")),
    };
    let version = "rbac.authorization.k8s.io/v1";
    format!(
        "---\napiVersion: {version}\nkind: {prefix}{kind}\nmetadata: {{{metadata}, labels: {{{labels}}}}}\n{body}\n"
    )
}

/// Each rule reads `VERBS RESOURCES [GROUP [NAMES]]`, with commas in the lists. The group `-` is the core group.
fn rules(rules: &[&str]) -> String {
    let rule = |rule: &&str| {
        let list = |at: usize| rule.split(' ').nth(at).map_or(Vec::new(), |words| words.split(',').collect());
        let (verbs, resources, names) = (list(0), list(1), list(3));
        let group = list(2).pop().filter(|group| *group != "-").unwrap_or_default();
        match resources[0].starts_with('/') {
            true => format!("{{verbs: {verbs:?}, nonResourceURLs: {resources:?}}}"),
            false => format!(
                "{{verbs: {verbs:?}, resources: {resources:?}, apiGroups: [{group:?}], resourceNames: {names:?}}}"
            ),
        }
    };
    format!("rules: [{}]", rules.iter().map(rule).collect::<Vec<_>>().join(", "))
}

fn role(name: &str, own: &[&str]) -> String {
    labelled(name, "", own)
}

fn labelled(name: &str, labels: &str, own: &[&str]) -> String {
    manifest("Role", name, labels, &rules(own))
}

fn aggregated(name: &str, labels: &str, selects: &str, own: &[&str]) -> String {
    let selector = format!("aggregationRule: {{clusterRoleSelectors: [{{matchLabels: {{{selects}}}}}]}}");
    manifest("Role", name, labels, &format!("{selector}\n{}", rules(own)))
}

/// `role` is `KIND NAME`, and each subject `KIND NAME [NAMESPACE]`.
fn binding(name: &str, role: &str, subjects: &[&str]) -> String {
    let reference = |text: &&str| {
        let [kind, name, namespace] = [0, 1, 2].map(|at| text.split(' ').nth(at).unwrap_or_default());
        format!("{{kind: {kind}, name: {name:?}, namespace: {namespace:?}}}")
    };
    let subjects = subjects.iter().map(reference).collect::<Vec<_>>().join(", ");
    manifest("RoleBinding", name, "", &format!("roleRef: {}\nsubjects: [{subjects}]", reference(&role)))
}

fn snapshot(manifests: &[String]) -> Snapshot {
    Snapshot::of(&objects(&manifests.concat()))
}

/// `VERB RESOURCE [NAME] [@NAMESPACE]`.
fn request(text: &str) -> Request {
    let (action, namespace) = text.split_once(" @").unwrap_or((text, ""));
    let [verb, resource, name] = [0, 1, 2].map(|at| action.split(' ').nth(at).unwrap_or_default().to_owned());
    let question = AccessQuestion { verb, resource, name, namespace: namespace.into(), subresource: String::new() };
    let kinds: Vec<_> = qd_model::catalog::installed_with("Pod").map(|known| known.info()).collect();
    Request::new(&question, &kinds, true).unwrap()
}

/// Asks a folder.
fn ask(snapshot: &Snapshot, user: &str, text: &str) -> AccessAnswer {
    can(&Rbac::new(snapshot, false), &Identity::impersonating(user, &[]), &request(text))
}
