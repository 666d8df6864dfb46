//! Podling's kinds, and their entries in the registry.

use qd_model::Verb::{self, Create, Delete, Update};
use qd_model::podling::{ENDPOINTS, Endpoints, NODE, Node, POD, Pod, Registration, SERVICE, Service, TASK, Task};
use qd_model::{Action, from_value_strict};
use qd_spec::Area;
use qd_spec::schema::crd::schema;

use super::{cells, forms, plan, rules};
use crate::legacy::KindDef;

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
            summary: Some(|node| Box::new(from_value_strict::<Node>(node).unwrap_or_default())),
            columns: cells::node_columns(),
            row: cells::node_row,
            actions: |_| &[Action::Deregister],
            joined_rows: Some((&[POD, TASK], cells::node_rows)),
            reads: &[POD, TASK, SERVICE, NODE],
            detail: cells::node_detail,
            schema: Some(schema::<Registration>),
            rules: Some(rules::node),
            form: Some(forms::node),
            blank: Some(|_| "hostname: \"\"\nport: 8081\ncpu: \"2\"\nmemory: 2Gi\n".to_owned()),
            // Registering is offered under Advanced, not as the table's New.
            ..kind(NODE, "nodes", "Nodes", Area::Cluster, &[]).cluster_wide()
        },
        KindDef {
            summary: Some(|pod| Box::new(from_value_strict::<Pod>(pod).unwrap_or_default())),
            columns: cells::pod_columns(),
            row: cells::pod_row,
            actions: |_| &[Action::SetStatus],
            joined_rows: Some((&[NODE], cells::pod_rows)),
            reads: &[NODE, POD, TASK],
            detail: cells::pod_detail,
            schema: Some(schema::<Pod>),
            rules: Some(rules::pod),
            form: Some(forms::pod),
            blank: Some(|namespace| forms::blank(namespace, "containers:\n  - name: main\n    image: \"\"\n")),
            ..kind(POD, "pods", "Pods", Area::Workloads, &[Create, Delete])
        },
        KindDef {
            summary: Some(|task| Box::new(from_value_strict::<Task>(task).unwrap_or_default())),
            columns: cells::task_columns(),
            row: cells::task_row,
            actions: |_| &[Action::SetStatus],
            joined_rows: Some((&[NODE], cells::task_rows)),
            reads: &[NODE, POD, TASK],
            detail: cells::task_detail,
            schema: Some(schema::<Task>),
            rules: Some(rules::task),
            form: Some(forms::task),
            blank: Some(|_| "name: \"\"\nimage: \"\"\n".to_owned()),
            ..kind(TASK, "tasks", "Tasks", Area::Workloads, &[Create]).cluster_wide()
        },
        KindDef {
            summary: Some(|service| Box::new(from_value_strict::<Service>(service).unwrap_or_default())),
            columns: cells::service_columns(),
            row: cells::service_row,
            joined_rows: Some((&[ENDPOINTS], cells::service_rows)),
            reads: &[SERVICE, ENDPOINTS, POD],
            detail: cells::service_detail,
            schema: Some(schema::<Service>),
            rules: Some(rules::service),
            form: Some(forms::service),
            blank: Some(|namespace| forms::blank(namespace, "ports:\n  - port: 80\n")),
            ..kind(SERVICE, "services", "Services", Area::Network, &[Create, Update, Delete]).short_name("svc")
        },
        KindDef {
            summary: Some(|endpoints| Box::new(from_value_strict::<Endpoints>(endpoints).unwrap_or_default())),
            columns: cells::endpoints_columns(),
            row: cells::endpoints_row,
            ..kind(ENDPOINTS, "endpoints", "Endpoints", Area::Network, &[])
        },
    ]
}
