//! Roles and their bindings.

use qd_manifest::Json;

use super::syntax::Syntax;
use super::{CONFLICT, Field, selectors};

const GROUP: &str = "rbac.authorization.k8s.io";

/// A Role or a ClusterRole.
pub(crate) fn role(role: &Field) {
    for rule in role.items("rules") {
        rule.require(&["verbs"]);
        let Some(urls) = rule.filled("nonResourceURLs") else {
            rule.require(&["apiGroups", "resources"]);
            continue;
        };
        if role.text("kind") == "Role" {
            urls.refuse("in a Role, only in a ClusterRole");
        } else if ["apiGroups", "resources", "resourceNames"].iter().any(|key| rule.filled(key).is_some()) {
            urls.report(CONFLICT, "A rule is about either resources or URLs. Give the URLs a rule of their own.");
        }
    }
    if let Some(aggregation) = role.given("aggregationRule") {
        aggregation.require(&["clusterRoleSelectors"]);
        aggregation.items("clusterRoleSelectors").iter().for_each(selectors::labels_and_expressions);
    }
}

/// A RoleBinding or a ClusterRoleBinding.
pub(crate) fn binding(binding: &Field) {
    let is_cluster_wide = binding.text("kind") == "ClusterRoleBinding";
    if let Some(role) = binding.required("roleRef") {
        role.optional_choice("apiGroup", &[GROUP]);
        role.required_choice("kind", if is_cluster_wide { &["ClusterRole"] } else { &["Role", "ClusterRole"] });
        role.required_text("name", Syntax::PathSegment);
    }
    for subject in binding.items("subjects") {
        subject.required_choice("kind", &["ServiceAccount", "User", "Group"]);
        if subject.text("kind") != "ServiceAccount" {
            subject.require(&["name"]);
            subject.optional_choice("apiGroup", &[GROUP]);
            continue;
        }
        subject.required_text("name", Syntax::Subdomain);
        subject.filled("apiGroup").inspect(|group| group.refuse("for a ServiceAccount"));
        if is_cluster_wide {
            subject.require(&["namespace"]);
        }
    }
}
