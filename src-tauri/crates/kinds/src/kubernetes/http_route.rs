//! The Gateway API's HTTPRoutes.

use qd_manifest::Json;
use qd_model::kubernetes::{GATEWAY, GatewayReference, HttpRoute, RouteRule, SERVICE};
use qd_model::{Cell, Column, Entry, Health, Purpose, Report, Row, Snapshot, Stated};
use qd_spec::detail::Detail;
use qd_spec::form::Form;
use qd_spec::{Area, Kind, RuleContext};
use serde_json::Value;

use crate::kubernetes::detail::saved_or;
use crate::kubernetes::rules::syntax::{PORTS, Syntax};
use crate::kubernetes::rules::{CONFLICT, FORMAT, Field};
use crate::kubernetes::{KubernetesApi, forms};

pub(super) struct HttpRouteKind;

impl Kind for HttpRouteKind {
    type Model = HttpRoute;
    type Api = KubernetesApi;

    const AREA: Area = Area::Network;

    fn columns() -> Vec<Column> {
        vec![Column::text("Status"), Column::wide("Hostnames"), Column::wide("Gateways")]
    }

    fn row(HttpRoute { metadata, spec, status }: &HttpRoute) -> Row {
        let conditions = || status.parents.iter().map(|parent| &parent.conditions);
        let failing = |name| conditions().find_map(|it| it.failing(name));
        let accepted = conditions().filter(|it| it.holding("Accepted").is_some()).count();
        let (health, word) = match (failing("Accepted"), failing("ResolvedRefs")) {
            (Some(_), _) => (Health::Failing, "Not accepted"),
            (_, Some(_)) => (Health::Failing, "Broken reference"),
            _ if spec.parent_refs.is_empty() => (Health::Neutral, "No gateway"),
            _ if accepted < spec.parent_refs.len() => (Health::Working, "Pending"),
            _ => (Health::Healthy, "Accepted"),
        };
        let cause = failing("Accepted").or(failing("ResolvedRefs"));
        Row::new([
            saved_or(metadata.is_saved_only(status), health, word),
            Cell::joined(&spec.hostnames),
            Cell::joined(spec.parent_refs.iter().map(|parent| &parent.name)),
        ])
        .with_problem(cause.map(|it| it.message.stated().unwrap_or(&it.reason)))
    }

    fn detail(HttpRoute { spec, status, .. }: &HttpRoute, entry: &Entry, _: &Snapshot, detail: &mut Detail) {
        let link = |named: &GatewayReference, usual, purpose| {
            named.dependency(usual, purpose).map_or(Cell::Empty, |to| {
                Cell::named(to.kind.clone(), to.namespace_from(&entry.meta.namespace), &named.name)
            })
        };
        let routes = |rule: &RouteRule| {
            let paths: Vec<_> = rule.matches.iter().map(|it| it.path.value.stated().unwrap_or("/")).collect();
            let paths = || if paths.is_empty() { Cell::text("/") } else { Cell::joined(&paths) };
            let to = |it: &GatewayReference| {
                [
                    paths(),
                    link(it, SERVICE, Purpose::Backend),
                    Cell::number(it.port),
                    Cell::Number(it.weight.unwrap_or(1)),
                ]
            };
            match &rule.backend_refs[..] {
                [] => vec![[paths(), Cell::text("None"), Cell::Empty, Cell::Empty]],
                backends => backends.iter().map(to).collect(),
            }
        };
        detail.table("Routes", ["Path", "Backend", "Port", "Weight"], spec.rules.iter().flat_map(routes));
        detail.table(
            "Attached to",
            ["Gateway"],
            spec.parent_refs.iter().map(|it| [link(it, GATEWAY, Purpose::Parent)]),
        );
        let conditions = status.parents.iter().flat_map(|parent| &parent.conditions.0);
        let conditions = conditions.map(|it| [&it.name, &it.status, &it.message].map(|text| Cell::text(&**text)));
        detail.table("Conditions", ["Type", "Status", "Message"], conditions);
    }

    fn form(_: &Value) -> Option<Form> {
        Some(forms::http_route::form())
    }

    fn blank(namespace: &str) -> Option<String> {
        Some(forms::http_route::blank(namespace))
    }

    fn rules(document: &Value, _: &RuleContext, report: &mut Report) {
        Field::check(document, report, check);
    }
}

/// The mistakes that a form allows, for a folder that has no definition of the kind to check against.
fn check(route: &Field) {
    let spec = route.get("spec");
    spec.each("hostnames", Syntax::Host);
    spec.items("parentRefs").iter().for_each(|parent| parent.require(&["name"]));
    for rule in spec.items("rules") {
        for backend in rule.items("backendRefs") {
            backend.require(&["name"]);
            if backend.text("group").is_empty() && backend.text_or("kind", "Service") == "Service" {
                backend.get("port").within(PORTS);
            }
        }
        for path in rule.items("matches").iter().filter_map(|it| it.given("path")) {
            let is_relative = |value: &Field| !value.str().starts_with('/') && path.text("type") != "RegularExpression";
            if let Some(value) = path.given("value").filter(is_relative) {
                value.correct(FORMAT, "A path starts with `/`.", Some(format!("/{}", value.str())));
            }
        }
        let is_redirected = rule.list("filters").iter().any(|filter| filter.has("requestRedirect"));
        if let Some(backends) = rule.filled("backendRefs").filter(|_| is_redirected) {
            backends.report(CONFLICT, "A rule that redirects cannot have backends.");
        }
    }
}
