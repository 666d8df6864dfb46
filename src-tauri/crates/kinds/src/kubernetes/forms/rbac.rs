//! The forms of roles, their bindings and service accounts, and the text that new ones start as.

use std::collections::BTreeSet;

use qd_manifest::{Edit, Json};
use qd_model::kubernetes::{CLUSTER_ROLE, CRD, NAMESPACE, POD, ROLE, SECRET, SERVICE_ACCOUNT};
use qd_model::{KindId, catalog};
use qd_spec::form::*;
use serde_json::{Value, json};

use super::{identity, labels_and_annotations, metadata};

const GROUP: &str = "rbac.authorization.k8s.io";
const API_VERSION: &str = "rbac.authorization.k8s.io/v1";
const VERBS: [&str; 9] = ["get", "list", "watch", "create", "update", "patch", "delete", "deletecollection", "*"];
/// Each with its API group.
const SUBRESOURCES: [(&str, &str); 7] = [
    ("pods/log", ""),
    ("pods/exec", ""),
    ("pods/portforward", ""),
    ("pods/eviction", ""),
    ("serviceaccounts/token", ""),
    ("deployments/scale", "apps"),
    ("statefulsets/scale", "apps"),
];

/// A Role, or with `namespaced` false a ClusterRole.
pub(crate) fn role(namespaced: bool) -> Form {
    let is_aggregated = |scope: &Scope| scope.document.has("aggregationRule");
    let rules = list("rules", "", rule(namespaced)).noun("rule").initial(first_rule());
    let overwritten = notice("The cluster replaces these rules with those of the roles that this one selects.");
    let selector = [label_selector("", "Roles", CLUSTER_ROLE)];
    let selectors = list("aggregationRule.clusterRoleSelectors", "", selector).noun("selector");
    let aggregation = section("Aggregation", [selectors])
        .help("Gathers the rules of the cluster roles that a selector matches. One with no labels matches them all.")
        .when(move |_| !namespaced)
        .rare();
    Form::new([
        section("Basics", [identity(namespaced)]),
        section("Rules", [overwritten.when(is_aggregated), rules]).help("A role allows nothing until it is bound."),
        aggregation,
        labels_and_annotations(),
    ])
}

fn first_rule() -> Value {
    json!({"apiGroups": [""], "resources": [""], "verbs": ["get", "list", "watch"]})
}

fn rule(namespaced: bool) -> [Field; 6] {
    let is_of_resources = |scope: &Scope| !scope.value.is_null() || !scope.here.has("nonResourceURLs");
    let resource =
        text("", "").required().placeholder("e.g. pods").reads(CRD).then(add_group).options_from(move |scope| {
            let named = |(name, group): (String, String)| Choice::from(name).detail(group);
            known_resources(scope, namespaced).into_iter().map(named).collect()
        });
    let api_group = text("", "").placeholder("The core group").options_from(move |scope| {
        let groups: BTreeSet<_> = known_resources(scope, namespaced).into_iter().map(|(_, group)| group).collect();
        groups.into_iter().filter(|group| !group.is_empty()).map(Choice::from).collect()
    });
    let to_urls = button("Allow URLs instead", |scope| {
        let of_resources = ["apiGroups", "resources", "resourceNames"].map(|key| scope.remove(key));
        [scope.set("nonResourceURLs", json!(["/metrics"])), scope.set("verbs", json!(["get"]))]
            .into_iter()
            .chain(of_resources)
            .collect()
    });
    let url = text("", "").options(["/healthz", "/livez", "/readyz", "/metrics", "/version"]);
    // The server accepts an empty name.
    let if_unnamed = |scope: &Scope| {
        scope
            .value
            .texts("")
            .all(str::is_empty)
            .then(|| "Until it names a resource, the rule allows nothing.".to_owned())
    };
    [
        rows("resources", "Resources", [resource]).noun("resource").required().note(if_unnamed).when(is_of_resources),
        rows("apiGroups", "API groups", [api_group]).noun("API group").required().when(is_of_resources),
        rows("nonResourceURLs", "URLs", [url]).noun("URL").when(|scope| !scope.value.is_null()),
        multi_choice("verbs", "Verbs", VERBS).required(),
        strings("resourceNames", "Only these names").noun("name").when(is_of_resources).rare(),
        to_urls.when(move |scope| {
            !namespaced && scope.here.list("resources").iter().all(|it| *it == "") && !scope.here.has("nonResourceURLs")
        }),
    ]
}

/// The built-in resources and the connection's custom ones, each with its API group.
fn known_resources(scope: &Scope, namespaced_only: bool) -> BTreeSet<(String, String)> {
    let built_in = catalog::installed_with(POD).filter(|known| known.namespaced || !namespaced_only);
    let built_in = built_in.map(|known| (known.plural.to_owned(), KindId::from(known.id).group().to_owned()));
    let owned = |(name, group): (&str, &str)| (name.to_owned(), group.to_owned());
    // A definition is named `plural.group`.
    let definitions = offered(scope.snapshot.metadata(CRD).map(|meta| Choice::from(&*meta.name)));
    let custom = definitions.iter().filter_map(|name| name.value.split_once('.'));
    built_in.chain(SUBRESOURCES.into_iter().chain(custom).map(owned)).collect()
}

/// A rule without its resource's API group allows nothing, and the server does not object. So the group is filled in.
fn add_group(resource: &str, scope: &Scope) -> Vec<Edit> {
    let (known, rule) = (known_resources(scope, false), scope.above(2));
    let groups: Vec<_> = known.iter().filter(|(name, _)| name == resource).map(|(_, group)| &**group).collect();
    let rule_path = scope.path.parent().and_then(|resources| resources.parent()).unwrap_or_default();
    let (path, listed) = (rule_path.key("apiGroups"), Vec::from_iter(rule.texts("apiGroups")));
    match groups.first() {
        _ if listed.iter().any(|group| *group == "*" || groups.contains(group)) => Vec::new(),
        Some(group) if rule.list("resources").len() == 1 && listed.len() == 1 => vec![Edit::set(path.index(0), *group)],
        Some(group) => vec![Edit::set(path.index(listed.len()), *group)],
        None => Vec::new(),
    }
}

pub(crate) fn blank_role(kind: &str, namespace: &str) -> String {
    metadata::blank(API_VERSION, kind, namespace, &qd_manifest::write(&json!({"rules": [first_rule()]})))
}

/// A RoleBinding, or with `namespaced` false a ClusterRoleBinding.
pub(crate) fn binding(document: &Value, namespaced: bool) -> Form {
    let kinds = [("Role", "Role"), ("ClusterRole", "Cluster role")].into_iter().skip(usize::from(!namespaced));
    let role_kind = if document.text("roleRef.kind") == "Role" { ROLE } else { CLUSTER_ROLE };
    let role = [
        choice("kind", "Role kind", kinds).required(),
        reference("name", "Role", role_kind).required().help("Cannot be changed once the binding exists."),
    ];
    let reach =
        if namespaced { "They get the role in this namespace only." } else { "They get the role in every namespace." };
    let subjects = list("subjects", "", subject(namespaced)).noun("subject").initial_from(|it| account(it.namespace()));
    Form::new([
        section("Basics", [identity(namespaced), group("roleRef", "", role)]),
        section("Subjects", [subjects]).help(reach),
        labels_and_annotations(),
    ])
}

fn account(namespace: &str) -> Value {
    json!({"kind": "ServiceAccount", "name": "", "namespace": namespace})
}

fn subject(namespaced: bool) -> [Field; 5] {
    let kinds = [("ServiceAccount", "Service account"), ("User", "User"), ("Group", "Group")];
    let kind = choice("kind", "Subject kind", kinds).required().then(|kind, scope| match kind {
        "ServiceAccount" => {
            let namespace = scope.here.stated("namespace").unwrap_or(scope.namespace());
            vec![scope.remove("apiGroup"), scope.set("namespace", namespace)]
        }
        _ => vec![scope.remove("namespace"), scope.set("apiGroup", GROUP)],
    });
    let is = |kind: &'static str| move |scope: &Scope| scope.here.text("kind") == kind;
    let namespace = reference("namespace", "Account's namespace", NAMESPACE).when_is("kind", &["ServiceAccount"]);
    [
        kind,
        if namespaced { namespace.placeholder("The binding's own") } else { namespace.required() },
        namespaced_reference("name", "Service account", SERVICE_ACCOUNT).required().when(is("ServiceAccount")),
        text("name", "User").required().help("As the cluster's login reports it.").when(is("User")),
        text("name", "Group").required().options(["system:authenticated", "system:serviceaccounts"]).when(is("Group")),
    ]
}

/// A RoleBinding in `namespace`, or a ClusterRoleBinding of an account in it.
pub(crate) fn blank_binding(namespaced: bool, namespace: &str) -> String {
    let (kind, role, own) =
        if namespaced { ("RoleBinding", "Role", namespace) } else { ("ClusterRoleBinding", "ClusterRole", "") };
    let rest = json!({"roleRef": {"apiGroup": GROUP, "kind": role, "name": ""}, "subjects": [account(namespace)]});
    metadata::blank(API_VERSION, kind, own, &qd_manifest::write(&rest))
}

pub(crate) fn service_account() -> Form {
    let secrets = |path, label, noun| {
        rows(path, label, [reference("name", "Secret", SECRET).required()]).noun(noun).initial(json!({"name": ""}))
    };
    let identities =
        ["eks.amazonaws.com/role-arn", "iam.gke.io/gcp-service-account", "azure.workload.identity/client-id"];
    let annotations = map("metadata.annotations", "Annotations", [multiline("", "")])
        .noun("annotation")
        .options(identities)
        .help("Clouds tie the account to an identity of theirs by these.");
    let pods = [
        yes_no("automountServiceAccountToken", "Mount API token")
            .placeholder("Yes")
            .half()
            .help("A pod may overrule this."),
        secrets("imagePullSecrets", "Image pull secrets", "pull secret")
            .help("For its pods that name none themselves."),
        secrets("secrets", "Listed secrets", "secret").rare(),
    ];
    Form::new([
        section("Basics", [identity(true)]),
        section("Pods", pods),
        section("Labels", [metadata::labels("metadata.labels", ""), annotations]),
    ])
}

pub(crate) fn blank_service_account(namespace: &str) -> String {
    metadata::blank("v1", "ServiceAccount", namespace, "")
}
