//! Rules about where a party is going: the Kubernetes cluster, and the charts that KubeFATE has.

use qd_manifest::{Edit, Json};
use qd_model::Report;
use qd_model::fate::StoredChart;
use qd_model::kubernetes::{INGRESS_CLASS, NAMESPACE, Node, Service};
use qd_spec::RuleContext;

use super::ids::*;
use crate::fate::federation::Federation;
use crate::fate::party::{Chart, Dialect, PartyDocument, V1_7};

/// Whether Kubernetes is 1.`minor` or later, as its nodes tell. Where none does, it is taken to be current.
pub(crate) fn may_be_at_least(context: &RuleContext, minor: u32) -> bool {
    let Ok(nodes) = context.snapshot.summaries::<Node>() else { return true };
    nodes.filter_map(|(_, node)| node.kubelet_minor).max().is_none_or(|newest| newest >= minor)
}

pub(super) fn check(party: &PartyDocument, context: &RuleContext, report: &mut Report) {
    chart(party, context, report);
    if !context.connected {
        return;
    }
    let snapshot = context.snapshot;
    let is_absent = !party.namespace.is_empty() && snapshot.lacks(NAMESPACE, "", &party.namespace);
    // Every cluster has namespaces, so a folder without any is not a picture of the target cluster.
    let shows_cluster = snapshot.seen(NAMESPACE).any(|_| true) == Ok(true);
    if shows_cluster && is_absent {
        let message =
            format!("The namespace `{}` does not exist yet. It must be created before the install.", party.namespace);
        report.add(NAMESPACE_ABSENT, party.path("namespace"), message);
    }

    let services = || snapshot.seen_summaries::<Service>();
    let mut free = Federation::new([&**party]).free_ports();
    #[expect(clippy::disallowed_methods, reason = "the free port is a proposal, which avoids those known to be taken")]
    free.reserve(services().flat_map(|(_, service)| service.node_ports.iter().copied()).so_far());
    for (field, port) in party.node_ports().filter_map(|field| Some((field, field.node_port()?))) {
        let holder =
            services().find(|(entry, it)| it.node_ports.contains(&port) && *entry.meta.namespace != party.namespace);
        if let Ok(Some((holder, _))) = holder {
            let message = format!("Node port {port} is taken by the Service {}.", holder.named_key());
            let finding = report.add(NODE_PORT_COLLISION, field.path.clone(), message);
            if let Some(other) = free.take() {
                finding.with_fix(format!("Use port {other}"), [Edit::set(field.path.clone(), other)]);
            }
        }
    }

    let has_pages = ["fateboard", "client", "spark", "rabbitmq", "pulsar"].iter().any(|module| party.runs(module));
    if has_pages
        && shows_cluster
        && snapshot.serves(INGRESS_CLASS)
        && let Ok(classes) = snapshot.list(INGRESS_CLASS)
    {
        let classes: Vec<&str> = classes.iter().map(|class| &*class.meta.name).collect();
        let (path, named) = (party.path("ingressClassName"), party.spec().stated("ingressClassName"));
        match (classes.first(), named) {
            (None, _) => {
                let message =
                    "The cluster has no Ingress class, so the party's pages open only through a port forward.";
                report.add(INGRESS_UNSERVED, path, message);
            }
            (Some(first), Some(named)) if !classes.contains(&named) && party.dialect == Dialect::File => {
                let message = format!("The cluster has no Ingress class `{named}`. It has: {}.", classes.join(", "));
                report
                    .add(INGRESS_UNSERVED, path.clone(), message)
                    .with_fix(format!("Use {first}"), [Edit::set(path, *first)]);
            }
            _ => {}
        }
    }
}

fn chart(party: &PartyDocument, context: &RuleContext, report: &mut Report) {
    let (name, version) = (party.spec().text("chartName"), party.spec().text("chartVersion"));
    if party.chart == Chart::Party && party.version.is_some_and(|it| it < V1_7) && may_be_at_least(context, 22) {
        let message = format!("Chart {version} makes a v1beta1 Ingress, which Kubernetes 1.22 and later refuse.");
        report.add(CHART_REMOVED_API, party.path("chartVersion"), message);
    }
    if party.spec().flag("podSecurityPolicy.enabled") && may_be_at_least(context, 25) {
        let path = party.path("podSecurityPolicy.enabled");
        let message = "Kubernetes 1.25 and later have no PodSecurityPolicy, so the install fails.";
        report.add(CHART_REMOVED_API, path.clone(), message).with_fix("Turn it off", [Edit::set(path, false)]);
    }
    let stored = context.snapshot.seen_summaries::<StoredChart>();
    let is_uploaded = stored.any(|(_, chart)| chart.name == name && chart.version == version);
    if party.chart.is_published(version) == Some(false) && is_uploaded == Ok(false) {
        let message = format!("KubeFATE's repository has no {name} {version}. Upload the chart before installing.");
        report.add(CHART_UNAVAILABLE, party.path("chartVersion"), message);
    }
}
