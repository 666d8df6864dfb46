//! Roles, their bindings and service accounts. The cluster-wide kinds look like their namespaced twins.

use qd_model::kubernetes::{
    CLUSTER_ROLE, ClusterRole, ClusterRoleBinding, LocalReference, ObjectReference, PolicyRule, ROLE, Role,
    RoleBinding, SECRET, SERVICE_ACCOUNT, ServiceAccount,
};
use qd_model::{Cell, Column, Entry, Health, Incomplete, Report, Row, Snapshot, Stated};
use qd_spec::detail::Detail;
use qd_spec::form::Form;
use qd_spec::{Area, CheckedBy, Deletion, Kind, NameSyntax, RuleContext};
use serde_json::Value;

use crate::kubernetes::detail::yes_or_no;
use crate::kubernetes::rules::{Field, rbac};
use crate::kubernetes::{KubernetesApi, forms};

pub(super) struct ServiceAccountKind;

impl Kind for ServiceAccountKind {
    type Model = ServiceAccount;
    type Api = KubernetesApi;

    const AREA: Area = Area::Access;
    const IN_EVERY_NAMESPACE: Option<&str> = Some("default");
    const DELETION: Deletion = Deletion::losing("The tokens issued for it stop working, and do not come back.");

    fn columns() -> Vec<Column> {
        vec![Column::number("Secrets")]
    }

    fn detail(account: &ServiceAccount, entry: &Entry, _: &Snapshot, detail: &mut Detail) {
        detail.summary([("Mounts its token", yes_or_no(account.automount_service_account_token.unwrap_or(true)))]);
        let row = |secret: &LocalReference| [Cell::named(SECRET, &entry.meta.namespace, &secret.name)];
        detail.table("Image pull secrets", ["Name"], account.image_pull_secrets.iter().map(row));
        detail.table("Mountable secrets", ["Name"], account.secrets.iter().map(row));
    }

    fn row(account: &ServiceAccount) -> Row {
        Row::new([Cell::count(&account.secrets)])
    }

    fn form(_: &Value) -> Option<Form> {
        Some(forms::rbac::service_account())
    }

    fn blank(namespace: &str) -> Option<String> {
        Some(forms::rbac::blank_service_account(namespace))
    }
}

pub(super) struct RoleKind;

impl Kind for RoleKind {
    type Model = Role;
    type Api = KubernetesApi;

    const AREA: Area = Area::Access;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;
    const NAME_SYNTAX: NameSyntax = NameSyntax::PathSegment;

    fn columns() -> Vec<Column> {
        vec![Column::number("Rules")]
    }

    fn row(role: &Role) -> Row {
        Row::new([Cell::Number(role.rules.len() as i64)])
    }

    fn detail(role: &Role, _: &Entry, _: &Snapshot, detail: &mut Detail) {
        rule_table(&role.rules, detail);
        let selectors = role.aggregation_rule.iter().flat_map(|rule| &rule.cluster_role_selectors);
        detail.chips("Selects roles by", selectors.map(ToString::to_string));
    }

    fn rules(document: &Value, _: &RuleContext, report: &mut Report) {
        Field::check(document, report, rbac::role);
    }

    fn form(_: &Value) -> Option<Form> {
        Some(forms::rbac::role(true))
    }

    fn blank(namespace: &str) -> Option<String> {
        Some(forms::rbac::blank_role("Role", namespace))
    }
}

fn rule_table(rules: &[PolicyRule], detail: &mut Detail) {
    let row = |rule: &PolicyRule| {
        let mut targets = [&*rule.resources, &*rule.non_resource_urls].concat().join(", ");
        if !rule.resource_names.is_empty() {
            targets = format!("{targets} named {}", rule.resource_names.join(", "));
        }
        let groups = rule.api_groups.iter().map(|group| group.stated().unwrap_or("core"));
        [Cell::joined(&rule.verbs), Cell::text(targets), Cell::joined(groups)]
    };
    detail.table("Allows", ["Verbs", "Resources", "Groups"], rules.iter().map(row));
}

pub(super) struct RoleBindingKind;

impl Kind for RoleBindingKind {
    type Model = RoleBinding;
    type Api = KubernetesApi;

    const AREA: Area = Area::Access;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;
    const NAME_SYNTAX: NameSyntax = NameSyntax::PathSegment;

    const READS: &[&str] = &[ROLE, CLUSTER_ROLE];

    fn columns() -> Vec<Column> {
        vec![Column::wide("Role"), Column::wide("Subjects")]
    }

    fn detail(binding: &RoleBinding, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
        let (RoleBinding { role_ref, subjects, .. }, own) = (binding, &*entry.meta.namespace);
        detail.summary.retain(|fact| fact.label != "Subjects");
        let reach = own.stated().map_or_else(|| "The whole cluster".to_owned(), |own| format!("The namespace {own}"));
        detail.summary([("Kind of role", Cell::text(&*role_ref.kind)), ("Applies in", Cell::text(reach))]);
        let row = |subject: &ObjectReference| match &*subject.kind {
            SERVICE_ACCOUNT => {
                let namespace = subject.namespace.stated().unwrap_or(own);
                let account = Cell::named(SERVICE_ACCOUNT, namespace, &subject.name);
                [Cell::text(SERVICE_ACCOUNT), account, Cell::text(namespace)]
            }
            kind => [Cell::text(kind), Cell::text(&*subject.name), Cell::Empty],
        };
        detail.table("Subjects", ["Kind", "Name", "Namespace"], subjects.iter().map(row));

        let (kind, namespace) = if role_ref.kind == "Role" { (ROLE, own) } else { (CLUSTER_ROLE, "") };
        match snapshot.look_up(kind, namespace, &role_ref.name) {
            Ok(Some(role)) => rule_table(role.summary::<Role>().map_or(&[], |role| &role.rules), detail),
            Ok(None) => {
                let text =
                    format!("{} {} is not here, so what it allows cannot be shown.", role_ref.kind, role_ref.name);
                detail.notice(Health::Neutral, text);
            }
            Err(gap) => {
                detail.notice(Health::Neutral, Incomplete::sentence(&[gap]));
            }
        }
    }

    fn row(RoleBinding { metadata, role_ref, subjects }: &RoleBinding) -> Row {
        let role = match &*role_ref.kind {
            "Role" => Cell::named(ROLE, &metadata.namespace, &role_ref.name),
            _ => Cell::named(CLUSTER_ROLE, "", &role_ref.name),
        };
        Row::new([role, Cell::joined(subjects.iter().map(|subject| format!("{} {}", subject.kind, subject.name)))])
    }

    fn rules(document: &Value, _: &RuleContext, report: &mut Report) {
        Field::check(document, report, rbac::binding);
    }

    fn form(document: &Value) -> Option<Form> {
        Some(forms::rbac::binding(document, true))
    }

    fn blank(namespace: &str) -> Option<String> {
        Some(forms::rbac::blank_binding(true, namespace))
    }
}

pub(super) struct ClusterRoleKind;

impl Kind for ClusterRoleKind {
    type Model = ClusterRole;
    type Api = KubernetesApi;

    const AREA: Area = Area::Access;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;
    const NAME_SYNTAX: NameSyntax = NameSyntax::PathSegment;

    fn columns() -> Vec<Column> {
        RoleKind::columns()
    }

    fn row(role: &ClusterRole) -> Row {
        RoleKind::row(&role.0)
    }

    fn detail(role: &ClusterRole, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
        RoleKind::detail(&role.0, entry, snapshot, detail);
    }

    fn rules(document: &Value, _: &RuleContext, report: &mut Report) {
        Field::check(document, report, rbac::role);
    }

    fn form(_: &Value) -> Option<Form> {
        Some(forms::rbac::role(false))
    }

    fn blank(_: &str) -> Option<String> {
        Some(forms::rbac::blank_role("ClusterRole", ""))
    }
}

pub(super) struct ClusterRoleBindingKind;

impl Kind for ClusterRoleBindingKind {
    type Model = ClusterRoleBinding;
    type Api = KubernetesApi;

    const AREA: Area = Area::Access;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;
    const NAME_SYNTAX: NameSyntax = NameSyntax::PathSegment;

    const READS: &[&str] = &[CLUSTER_ROLE];

    fn columns() -> Vec<Column> {
        RoleBindingKind::columns()
    }

    fn detail(binding: &ClusterRoleBinding, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
        RoleBindingKind::detail(&binding.0, entry, snapshot, detail);
    }

    fn row(binding: &ClusterRoleBinding) -> Row {
        RoleBindingKind::row(&binding.0)
    }

    fn rules(document: &Value, _: &RuleContext, report: &mut Report) {
        Field::check(document, report, rbac::binding);
    }

    fn form(document: &Value) -> Option<Form> {
        Some(forms::rbac::binding(document, false))
    }

    fn blank(namespace: &str) -> Option<String> {
        Some(forms::rbac::blank_binding(false, namespace))
    }
}
