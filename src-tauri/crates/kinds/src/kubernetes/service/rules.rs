//! What the API server refuses in a Service.

use std::collections::{BTreeSet, HashSet};

use qd_manifest::Json;
use qd_model::kubernetes::{ADDED_LABELS, POD, WORKLOADS};
use qd_model::{Entry, Selector};
use qd_spec::RuleContext;
use qd_spec::validate::fixes::closest;
use serde_json::Value;

use crate::kubernetes::rules::advice::Neighbours;
use crate::kubernetes::rules::neighbour_index::{MAX_CANDIDATES, Templates};
use crate::kubernetes::rules::syntax::{PORTS, Syntax, is_special, parse_ip};
use crate::kubernetes::rules::{CONFLICT, FORMAT, Field, SELECTS_NOTHING, UNKNOWN_PORT, metadata, probes};

const SOURCE_RANGES: &str = "service.beta.kubernetes.io/load-balancer-source-ranges";

/// The Service as the server completes it before it checks an update: with the address that it already has, and
/// without the untouched fields that only its former type could have.
pub(super) fn as_updated(service: &Value, stored: &Value) -> Value {
    let (mut service, old) = (service.clone(), stored.at("spec"));
    let kind = service.stated("spec.type").unwrap_or("ClusterIP").to_owned();
    let is_external = matches!(&*kind, "NodePort" | "LoadBalancer") || !service.list("spec.externalIPs").is_empty();
    let checks_health = kind == "LoadBalancer" && service.text("spec.externalTrafficPolicy") == "Local";
    if let Some(fields) = service.as_object_mut().filter(|fields| fields.get("spec").is_none_or(Value::is_null)) {
        fields.insert("spec".into(), serde_json::json!({}));
    }
    let Some(spec) = service.get_mut("spec").and_then(Value::as_object_mut) else { return service };
    spec.retain(|key, value| {
        let applies = match key.as_str() {
            "clusterIP" | "clusterIPs" | "ipFamilies" | "ipFamilyPolicy" => kind != "ExternalName",
            "allocateLoadBalancerNodePorts" | "loadBalancerClass" => kind == "LoadBalancer",
            "externalTrafficPolicy" => is_external && kind != "ExternalName",
            "healthCheckNodePort" => checks_health,
            _ => true,
        };
        applies || *value != old[key]
    });
    if kind != "ExternalName" && spec.get("clusterIP").is_none_or(|address| address.text("").is_empty()) {
        spec.insert("clusterIP".into(), old["clusterIP"].clone());
    }
    let ports = spec.get_mut("ports").and_then(Value::as_array_mut).filter(|_| kind == "ClusterIP");
    for port in ports.into_iter().flatten().filter_map(Value::as_object_mut) {
        port.retain(|key, value| key != "nodePort" || old.list("ports").iter().all(|old| old[key] != *value));
    }
    service
}

pub(super) fn check(service: &Field) {
    let spec = service.get("spec");
    let kind = spec.text_or("type", "ClusterIP");
    metadata::labels(&spec, "selector");
    ports(&spec, kind);
    if kind == "ExternalName" {
        external_name(&spec);
    } else {
        cluster_addresses(&spec, kind);
    }
    for address in spec.items("externalIPs") {
        address.is(Syntax::Ip);
        if parse_ip(address.str()).is_some_and(is_special) {
            address.report(FORMAT, "A loopback, link-local or unspecified address cannot be reached from outside.");
        }
    }
    if spec.text("sessionAffinity") == "ClientIP" {
        spec.optional_number("sessionAffinityConfig.clientIP.timeoutSeconds", 1..=86_400);
    }
    let is_external =
        matches!(kind, "NodePort" | "LoadBalancer") || kind == "ClusterIP" && spec.filled("externalIPs").is_some();
    if let Some(policy) = spec.filled("externalTrafficPolicy").filter(|_| !is_external) {
        policy.refuse("on a Service that is not reachable from outside the cluster");
    }
    match spec.given("healthCheckNodePort").filter(|port| port.as_i64() != Some(0)) {
        Some(port) if kind == "LoadBalancer" && spec.text("externalTrafficPolicy") == "Local" => port.within(PORTS),
        Some(port) => port.refuse("unless the Service is a `LoadBalancer` with `externalTrafficPolicy: Local`"),
        None => {}
    }
    load_balancer(service, kind);
}

fn is_headless(spec: &Field) -> bool {
    spec.text("clusterIP") == "None"
}

fn ports(spec: &Field, kind: &str) {
    if !is_headless(spec) && kind != "ExternalName" {
        spec.require(&["ports"]);
    }
    let all = spec.items("ports");
    let (mut names, mut numbers, mut node_ports) = (HashSet::new(), HashSet::new(), HashSet::new());
    for port in &all {
        if port.stated("name").is_none() && all.len() > 1 {
            let meant = port.int("port").map(|number| format!("port-{number}"));
            port.get("name").correct(
                crate::kubernetes::rules::REQUIRED,
                "With several ports, each needs a name.",
                meant,
            );
        }
        if let Some(name) = port.filled("name") {
            name.is(Syntax::Label);
            name.unique_text(&mut names);
        }
        let protocol = port.text_or("protocol", "TCP");
        port.get("port").within(PORTS);
        if let Some(number) = port.int("port") {
            port.get("port").unique(&mut numbers, (number, protocol), || format!("{protocol} port {number}"));
        }
        port.filled("targetPort").filter(|target| target.as_i64() != Some(0)).inspect(probes::number_or_name);
        port.given("appProtocol").inspect(|protocol| protocol.is(Syntax::QualifiedName));
        if let Some(number) = port.int("nodePort").filter(|number| *number != 0) {
            let field = port.get("nodePort");
            field.unique(&mut node_ports, (number, protocol), || format!("Node port {number}"));
            match kind {
                "ClusterIP" => field.refuse("unless the type is `NodePort` or `LoadBalancer`"),
                "ExternalName" => {}
                _ => node_port(&field, number),
            }
        }
    }
}

/// The server checks the range only when it hands the port out, which a dry run does not do.
fn node_port(field: &Field, number: i64) {
    if !(30_000..=32_767).contains(&number) {
        let message = "Node ports are from 30000 to 32767, unless the cluster is set up with another range.";
        field.report(crate::kubernetes::rules::NODE_PORT, message);
    }
}

fn external_name(spec: &Field) {
    for key in ["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"] {
        spec.filled(key).inspect(|field| field.refuse("on an `ExternalName` Service"));
    }
    if let Some(name) = spec.required("externalName")
        && !Syntax::Subdomain.holds(name.str().strip_suffix('.').unwrap_or(name.str()))
    {
        name.is(Syntax::Subdomain);
    }
}

fn cluster_addresses(spec: &Field, kind: &str) {
    let (first, listed) = (spec.get("clusterIP"), spec.items("clusterIPs"));
    if is_headless(spec) {
        if kind != "ClusterIP" {
            first.report(CONFLICT, format!("A `{kind}` Service cannot be headless."));
        }
    } else if first.str().eq_ignore_ascii_case("none") {
        first.correct(FORMAT, "For a headless Service, write `None`.", Some("None"));
    } else {
        spec.optional_text("clusterIP", Syntax::Ip);
    }
    if listed.first().is_some_and(|own| own.str() != first.str() || own.str().is_empty()) {
        spec.get("clusterIPs").report(CONFLICT, "The first of `clusterIPs` must be the same as `clusterIP`.");
    }
    spec.at_most_items("clusterIPs", if is_headless(spec) { 1 } else { 2 });
    listed.iter().skip(1).for_each(|address| address.is(Syntax::Ip));

    let families = spec.items("ipFamilies");
    let mut seen = HashSet::new();
    families.iter().for_each(|family| family.unique_text(&mut seen));
    let family_of =
        |address: &Field| parse_ip(address.str()).map(|address| if address.is_ipv4() { "IPv4" } else { "IPv6" });
    let addresses = if listed.is_empty() { std::slice::from_ref(&first) } else { &listed };
    for (address, family) in addresses.iter().zip(&families) {
        if family_of(address).is_some_and(|own| own != family.str()) {
            address.report(CONFLICT, format!("`ipFamilies` calls for an {} address here.", family.str()));
        }
    }
    if let [one, other] = addresses
        && family_of(one) == family_of(other)
    {
        other.report(CONFLICT, "A Service has at most one address of each IP family.");
    }
    let default =
        if is_headless(spec) && spec.entries("selector").next().is_none() { "RequireDualStack" } else { "SingleStack" };
    if spec.text_or("ipFamilyPolicy", default) == "SingleStack" && families.len().max(listed.len()) == 2 {
        let message = "Two IP families need the policy `PreferDualStack` or `RequireDualStack`.";
        spec.get("ipFamilyPolicy").correct(CONFLICT, message, Some("PreferDualStack"));
    }
}

fn load_balancer(service: &Field, kind: &str) {
    let (spec, annotation) = (service.get("spec"), service.get("metadata.annotations").key(SOURCE_RANGES));
    let ranges = spec.items("loadBalancerSourceRanges");
    if kind != "LoadBalancer" {
        const WHEN: &str = "unless the type is `LoadBalancer`";
        ["loadBalancerClass", "allocateLoadBalancerNodePorts"].iter().for_each(|key| spec.forbid(key, WHEN));
        spec.filled("loadBalancerSourceRanges")
            .or(Some(annotation).filter(|it| !it.is_null()))
            .inspect(|it| it.refuse(WHEN));
        return;
    }
    spec.given("loadBalancerClass").inspect(|class| class.is(Syntax::QualifiedName));
    let annotated = annotation.str().trim();
    let annotated =
        annotated.split(',').filter(|_| ranges.is_empty() && !annotated.is_empty()).map(|range| (&annotation, range));
    for (field, range) in ranges.iter().map(|range| (range, range.str())).chain(annotated) {
        Syntax::Cidr.error(range.trim()).into_iter().for_each(|message| drop(field.report(FORMAT, message)));
    }
}

pub(super) fn advise(service: &Field, context: &RuleContext) {
    let neighbours = Neighbours::of(service, context);
    let mut selector = Selector::from_map(service.at("spec.selector"));
    // No template has these, though its pods will.
    selector.0.retain(|term| !ADDED_LABELS.contains(&&*term.key));
    if selector.is_empty() || service.text("spec.type") == "ExternalName" {
        return;
    }
    let templates = Templates::of(context);
    if let Some(ports) = &templates.ports(neighbours.namespace, &selector, context).0 {
        return target_ports(service, ports);
    }
    // The store keeps a workload's selector and not its template, so one without pods is judged by that selector.
    let promises = |entry: &Entry| {
        let own = entry.workload().and_then(|workload| workload.selector.as_ref());
        own.is_some_and(|own| selector.0.iter().all(|requirement| own.0.contains(requirement)))
    };
    let pods = || context.snapshot.seen_covering(POD, neighbours.namespace).matching(neighbours.namespace, &selector);
    // That no pod matches is true even if a workload that cannot be seen will make one.
    let is_promised = || WORKLOADS.iter().any(|kind| neighbours.seen(kind).any(promises) == Ok(true));
    let selects_nothing = match context.connected {
        true => pods().any(|_| true) == Ok(false) && !is_promised(),
        // Offline, the templates are all that there is.
        false => templates.has_any_in(neighbours.namespace),
    };
    if selects_nothing && neighbours.expects(POD) {
        let message = format!("`{selector}` matches no pod {}, so nothing would answer.", neighbours.place());
        service.get("spec.selector").report(SELECTS_NOTHING, message);
    }
}

fn target_ports(service: &Field, declared: &BTreeSet<String>) {
    for target in service.items("spec.ports").iter().filter_map(|port| port.filled("targetPort")) {
        if Syntax::PortName.holds(target.str()) && !declared.contains(target.str()) {
            let message = format!("The selected pods declare no port named `{}`.", target.str());
            target.correct(
                UNKNOWN_PORT,
                message,
                closest(target.str(), declared.iter().take(MAX_CANDIDATES).map(String::as_str)),
            );
        }
    }
}
