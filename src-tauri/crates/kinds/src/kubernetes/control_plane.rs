//! APIServices and ComponentStatuses.

use qd_model::kubernetes::{ApiService, ComponentStatus, SERVICE};
use qd_model::{Cell, Column, Health, Key, Report, Row, Stated};
use qd_spec::{Area, CheckedBy, Kind, NameSyntax, RuleContext};
use serde_json::Value;

use crate::kubernetes::KubernetesApi;
use crate::kubernetes::detail::saved_or;
use crate::kubernetes::rules::{Field, webhooks};

pub(super) struct ApiServiceKind;

impl Kind for ApiServiceKind {
    type Model = ApiService;
    type Api = KubernetesApi;

    const AREA: Area = Area::Other;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;
    const NAME_SYNTAX: NameSyntax = NameSyntax::PathSegment;

    fn columns() -> Vec<Column> {
        vec![Column::wide("Service"), Column::wide("Available")]
    }

    fn row(ApiService { metadata, spec, status }: &ApiService) -> Row {
        let service = spec.service.as_ref().map_or(Cell::text("Local"), |service| {
            let key = Key::named(&service.namespace, &service.name);
            Cell::link(&*key, SERVICE, key.clone())
        });
        let available = status.conditions.get("Available");
        let (health, word) = match available.map(|it| (&*it.status, it.reason.stated())) {
            Some(("True", _)) => (Health::Healthy, "True".to_owned()),
            Some((word, Some(reason))) => (Health::Failing, format!("{word} ({reason})")),
            Some((word, None)) => (Health::Failing, word.to_owned()),
            None => (Health::Neutral, "Unknown".to_owned()),
        };
        Row::new([service, saved_or(metadata.is_saved_only(status), health, word)])
            .with_problem(available.filter(|it| !it.is_true()).and_then(|it| it.message.stated()))
    }

    fn rules(document: &Value, _: &RuleContext, report: &mut Report) {
        Field::check(document, report, webhooks::api_service);
    }
}

pub(super) struct ComponentStatusKind;

impl Kind for ComponentStatusKind {
    type Model = ComponentStatus;
    type Api = KubernetesApi;

    const AREA: Area = Area::Other;
    const NAME_SYNTAX: NameSyntax = NameSyntax::PathSegment;

    fn columns() -> Vec<Column> {
        vec![Column::text("Status"), Column::wide("Message"), Column::wide("Error")]
    }

    fn row(component: &ComponentStatus) -> Row {
        let Some(check) = component.conditions.iter().find(|condition| condition.name == "Healthy") else {
            return Row::new([Cell::status(Health::Neutral, "Unknown"), Cell::Empty, Cell::Empty]);
        };
        let (health, word) =
            if check.status == "True" { (Health::Healthy, "Healthy") } else { (Health::Failing, "Unhealthy") };
        Row::new([Cell::status(health, word), Cell::text(&*check.message), Cell::text(&*check.error)])
    }
}
