//! Podling's kinds, and their entries in the registry.

use serde_json::Value;

use super::{Endpoints, Node, Pod, Registration, Service, Task, dashboard, forms, plan, rules};
use crate::json::read;
use crate::kind::Verb::{self, Create, Delete, Update};
use crate::registry::{Area, KindDef};
use crate::schema::crd::schema;
use crate::snapshot::Meta;
use crate::{Action, Json, Labels};

pub const POD: &str = "podling/Pod";
pub const TASK: &str = "podling/Task";
pub const SERVICE: &str = "podling/Service";
pub const ENDPOINTS: &str = "podling/Endpoints";
pub const NODE: &str = "podling/Node";

pub const DEREGISTER: &str = "deregister";
/// With the argument `all`, it removes everything.
pub const PRUNE: &str = "prune";

/// The field that holds an object's id, which is also its key.
pub fn id_field(kind: &str) -> &'static str {
    match kind {
        POD => "podId",
        TASK => "taskId",
        NODE => "nodeId",
        _ => "serviceId",
    }
}

pub(crate) fn kinds() -> Vec<KindDef> {
    let kind = |id, plural, title, area, verbs: &[Verb]| {
        let mut kind = KindDef {
            on_overview: id != ENDPOINTS,
            plan: Some(plan::explain),
            ..KindDef::new(id, "", plural, title, area)
        };
        kind.info.verbs = verbs.to_vec();
        kind
    };
    vec![
        KindDef {
            meta: |node| meta(node, NODE, "hostname"),
            summary: Some(|node| Box::new(read::<Node>(node).unwrap_or_default())),
            columns: dashboard::node_columns(),
            row: dashboard::node_row,
            actions: |_| &[Action::Deregister],
            joined_rows: Some((&[POD, TASK], dashboard::node_rows)),
            reads: &[POD, TASK, SERVICE, NODE],
            detail: dashboard::node_detail,
            schema: Some(schema::<Registration>),
            rules: Some(rules::node),
            form: Some(forms::node),
            blank: Some(|_| "hostname: \"\"\nport: 8081\ncpu: \"2\"\nmemory: 2Gi\n".to_owned()),
            // Registering is offered under Advanced, not as the table's New.
            ..kind(NODE, "nodes", "Nodes", Area::Cluster, &[]).cluster_wide()
        },
        KindDef {
            meta: |pod| meta(pod, POD, "name"),
            summary: Some(|pod| Box::new(read::<Pod>(pod).unwrap_or_default())),
            columns: dashboard::pod_columns(),
            row: dashboard::pod_row,
            actions: |_| &[Action::SetStatus],
            joined_rows: Some((&[NODE], dashboard::pod_rows)),
            reads: &[NODE, POD, TASK],
            detail: dashboard::pod_detail,
            schema: Some(schema::<Pod>),
            rules: Some(rules::pod),
            form: Some(forms::pod),
            blank: Some(|namespace| forms::blank(namespace, "containers:\n  - name: main\n    image: \"\"\n")),
            ..kind(POD, "pods", "Pods", Area::Workloads, &[Create, Delete])
        },
        KindDef {
            meta: |task| meta(task, TASK, "name"),
            summary: Some(|task| Box::new(read::<Task>(task).unwrap_or_default())),
            columns: dashboard::task_columns(),
            row: dashboard::task_row,
            actions: |_| &[Action::SetStatus],
            joined_rows: Some((&[NODE], dashboard::task_rows)),
            reads: &[NODE, POD, TASK],
            detail: dashboard::task_detail,
            schema: Some(schema::<Task>),
            rules: Some(rules::task),
            form: Some(forms::task),
            blank: Some(|_| "name: \"\"\nimage: \"\"\n".to_owned()),
            ..kind(TASK, "tasks", "Tasks", Area::Workloads, &[Create]).cluster_wide()
        },
        KindDef {
            meta: |service| meta(service, SERVICE, "name"),
            summary: Some(|service| Box::new(read::<Service>(service).unwrap_or_default())),
            columns: dashboard::service_columns(),
            row: dashboard::service_row,
            joined_rows: Some((&[ENDPOINTS], dashboard::service_rows)),
            reads: &[SERVICE, ENDPOINTS, POD],
            detail: dashboard::service_detail,
            schema: Some(schema::<Service>),
            rules: Some(rules::service),
            form: Some(forms::service),
            blank: Some(|namespace| forms::blank(namespace, "ports:\n  - port: 80\n")),
            ..kind(SERVICE, "services", "Services", Area::Network, &[Create, Update, Delete]).short_name("svc")
        },
        KindDef {
            meta: |endpoints| meta(endpoints, ENDPOINTS, "serviceName"),
            summary: Some(|endpoints| Box::new(read::<Endpoints>(endpoints).unwrap_or_default())),
            columns: dashboard::endpoints_columns(),
            row: dashboard::endpoints_row,
            ..kind(ENDPOINTS, "endpoints", "Endpoints", Area::Network, &[])
        },
    ]
}

fn meta(object: &Value, kind: &str, name: &str) -> Meta {
    Meta {
        name: object.text(name).into(),
        namespace: object.text("namespace").into(),
        uid: object.text(id_field(kind)).into(),
        labels: Labels::from_json(object.at("labels")),
        created: object.time("createdAt"),
        ..Meta::default()
    }
}
