//! Rules about single fields of a cluster spec.

use qd_manifest::{Edit, Json};
use qd_model::{Finding, Quantity, Report, is_dns_label, is_dns_name};

use super::ids::*;
use crate::fate::federation::{Federation, Ports};
use crate::fate::party::{
    Chart, LARGEST_PARTY_ID, PartyDocument, ServiceType, SpecField, V1_6_1, V1_9, V1_10, Version,
};
use crate::fate::release::DEFAULT_CLASS;

pub(super) fn check(party: &PartyDocument, report: &mut Report) {
    identity(party, report);
    services(party, report);
    values(party, report);
    gateway_tls(party, report);
    if party.chart == Chart::Party {
        data(party, report);
    }
}

fn identity(party: &PartyDocument, report: &mut Report) {
    for key in ["name", "namespace", "chartName", "chartVersion", "partyId"] {
        if !party.field(key).is_stated() {
            report.add(FIELD_REQUIRED, party.path(key), format!("A cluster needs its `{key}`."));
        }
    }
    let names = [
        ("name", &party.name, party.name.len() <= 53 && is_dns_name(&party.name), "up to 53"),
        ("namespace", &party.namespace, is_dns_label(&party.namespace), "up to 63"),
    ];
    for (key, text, _, length) in names.into_iter().filter(|(_, text, is_valid, _)| !text.is_empty() && !is_valid) {
        let message = format!("The {key} must be {length} lower-case letters, digits and hyphens.");
        let finding = report.add(NAME_INVALID, party.path(key), message);
        let corrected = text.to_lowercase().replace(['_', ' ', '.'], "-").trim_matches('-').to_owned();
        if is_dns_label(&corrected) && corrected != *text {
            finding.with_fix(format!("Use {corrected}"), [Edit::set(party.path(key), corrected)]);
        }
    }
    let version = party.field("chartVersion");
    if version.is_stated() && party.version.is_none() {
        let message = format!("`{}` is not a chart version. Write it like v1.11.2.", version.text());
        let finding = report.add(CHART_VERSION_FORMAT, version.path.clone(), message);
        let corrected = format!("v{}", version.text());
        if Version::parse(&corrected).is_some() {
            finding.with_fix(format!("Use {corrected}"), [Edit::set(version.path, corrected)]);
        }
    }
    // No route names an exchange by its id.
    let id = party.field("partyId");
    if party.chart != Chart::Exchange || id.whole_number() != Some(0) {
        party_id(&id, report);
    }
}

pub(super) fn party_id(id: &SpecField, report: &mut Report) {
    match id.whole_number() {
        Some(number) if number > LARGEST_PARTY_ID.into() => {
            let message = "The charts garble a party id of more than six digits. Choose one up to 999999.";
            report.add(PARTY_ID_TOO_LARGE, id.path.clone(), message);
        }
        None | Some(0) if id.is_stated() => {
            report.add(PARTY_ID_INVALID, id.path.clone(), "A party id is a whole number above 0.");
        }
        _ => {}
    }
}

pub(super) fn port(port: &SpecField, report: &mut Report) {
    if port.is_stated() && port.port().is_none() {
        report.add(PORT_RANGE, port.path.clone(), "A port is a whole number from 1 to 65535.");
    }
}

pub(crate) fn ingress_host(host: &SpecField, report: &mut Report) {
    let text = host.text();
    if host.is_stated() && !is_dns_name(text.strip_prefix("*.").unwrap_or(&text)) {
        let message = "A host is a lower-case DNS name, with no scheme, port or path.";
        let finding = report.add(INGRESS_HOST_INVALID, host.path.clone(), message);
        let corrected = bare_host(&text).to_lowercase();
        if is_dns_name(&corrected) {
            finding.with_fix(format!("Use {corrected}"), [Edit::set(host.path.clone(), corrected)]);
        }
    }
}

/// What is left of a URL without its scheme, port and path.
pub(super) fn bare_host(text: &str) -> &str {
    text.rsplit("://").next().and_then(|rest| rest.split([':', '/']).next()).unwrap_or_default().trim()
}

fn services(party: &PartyDocument, report: &mut Report) {
    let mut free = Federation::new([&**party]).free_ports();
    let repin =
        |field: &SpecField, free: &mut Ports| free.take().map(|port| (port, Edit::set(field.path.clone(), port)));
    let mut seen: Vec<(u16, &str)> = Vec::new();
    for exposure in &party.exposures {
        let block = &exposure.block;
        if exposure.service_type == ServiceType::Invalid {
            let field = party.field(&format!("{block}.type"));
            let finding = report.add(
                SERVICE_TYPE_INVALID,
                field.path.clone(),
                "The type is ClusterIP, NodePort or LoadBalancer.",
            );
            suggest(finding, &field, &["ClusterIP", "NodePort", "LoadBalancer"]);
        }
        for (_, field) in exposure.node_ports.iter().filter(|_| exposure.has_node_ports()) {
            let (rule, message) = match field.node_port() {
                Some(port) => match seen.iter().find(|(taken, _)| *taken == port) {
                    Some((_, first)) => (NODE_PORT_DUPLICATE, format!("Node port {port} is already used by {first}.")),
                    None => {
                        seen.push((port, block));
                        continue;
                    }
                },
                None if field.is_stated() => (NODE_PORT_RANGE, "A node port is from 30000 to 32767.".to_owned()),
                None if exposure.service_type == ServiceType::LoadBalancer => continue,
                None => {
                    (NODE_PORT_UNPINNED, format!("Without a number, {block} gets a random port that no route knows."))
                }
            };
            let finding = report.add(rule, field.path.clone(), message);
            if let Some((port, edit)) = repin(field, &mut free) {
                finding.with_fix(format!("Use port {port}"), [edit]);
            }
        }
    }
}

fn values(party: &PartyDocument, report: &mut Report) {
    const POLICIES: &[&str] = &["IfNotPresent", "Always", "Never"];
    let policy = party.field("pullPolicy");
    if policy.is_stated() && !POLICIES.contains(&&*policy.text()) {
        let message = "The pull policy is Always, IfNotPresent or Never.";
        suggest(report.add(PULL_POLICY_INVALID, policy.path.clone(), message), &policy, POLICIES);
    }
    port(&party.field("servingPort"), report);
    port(&party.field("externalMysqlPort"), report);
    if party.runs("mysql") {
        port(&party.field("mysql.port"), report);
    }
    for module in party.running() {
        let path = party.path("ingress").key(module).key("hosts");
        for index in 0..party.spec()["ingress"][module].list("hosts").len() {
            ingress_host(&SpecField::of(party.document(), path.index(index).key("name")), report);
        }
    }
}

/// Where a party keeps its data.
fn data(party: &PartyDocument, report: &mut Report) {
    if party.spec().flag("persistence") {
        for module in ["mysql", "python", "client", "nodemanager", "pulsar"].into_iter().filter(|it| party.runs(it)) {
            let size = party.field(&format!("{module}.size"));
            if size.is_stated() && Quantity::from_json(&party.spec()[module]["size"]).is_err() {
                let message = format!("`{}` is not a size that Kubernetes reads. Write it like 10Gi.", size.text());
                let finding = report.add(QUANTITY_INVALID, size.path.clone(), message);
                let corrected =
                    format!("{}i", size.text().to_uppercase().replace(' ', "").trim_end_matches(['B', 'I']));
                if corrected.parse::<Quantity>().is_ok() {
                    finding.with_fix(format!("Use {corrected}"), [Edit::set(size.path, corrected)]);
                }
            }
        }
        for (field, class) in implied_classes(party) {
            let message = format!("With no storage class here, the chart asks for one named `{class}`.");
            report
                .add(STORAGE_CLASS_IMPLIED, field.path.clone(), message)
                .with_fix("Use the default class", [Edit::set(field.path, DEFAULT_CLASS)]);
        }
    } else {
        let message = "Persistence is off: datasets, models and the database are lost when their pods are replaced.";
        let classes = implied_classes(party).into_iter().map(|(field, _)| Edit::set(field.path, DEFAULT_CLASS));
        let edits = [Edit::set(party.path("persistence"), true)].into_iter().chain(classes);
        report.add(PERSISTENCE_OFF, party.path("persistence"), message).with_fix("Keep data on volumes", edits);
    }

    let external = party.field("externalMysqlIp");
    if external.is_stated() && party.version.is_none_or(|version| version >= V1_6_1) {
        let message = "The chart does not set up an external MySQL. Create its database and Eggroll's tables first.";
        report.add(MYSQL_EXTERNAL_SCHEMA, external.path, message);
    }
}

/// Offers the allowed value that the field most resembles.
pub(super) fn suggest(finding: &mut Finding, field: &SpecField, allowed: &[&str]) {
    let typed = field.value.to_lowercase();
    let likeness = |value: &&&str| (strsim::jaro_winkler(&typed, &value.to_lowercase()) * 100.0) as u32;
    if let Some(closest) = allowed.iter().rev().max_by_key(likeness) {
        finding.with_fix(format!("Use {closest}"), [Edit::set(field.path.clone(), *closest)]);
    }
}

/// The blocks whose volume gets a class that is named after a module, for want of a `storageClass`.
fn implied_classes(party: &PartyDocument) -> Vec<(SpecField, &'static str)> {
    let classes = [
        ("python", "python"),
        ("client", "client"),
        ("nodemanager", if party.version < Some(V1_10) { "client" } else { "nodemanager" }),
    ];
    let implied = classes.into_iter().filter_map(|(block, class)| {
        let [stated, claim] = ["storageClass", "existingClaim"].map(|key| party.field(&format!("{block}.{key}")));
        let applies = party.version >= Some(V1_9) && party.runs(block) && party.has_block(block);
        (applies && !stated.is_stated() && !claim.is_stated()).then_some((stated, class))
    });
    implied.collect()
}

/// Rollsite then listens for TLS on 9380, which no Service opens, and no route is marked `is_secure`. OSX ignores it.
fn gateway_tls(party: &PartyDocument, report: &mut Report) {
    if let Some(gateway) = party.tls_gateway() {
        let message = format!(
            "The chart mounts the certificates, but its Service and routes still use {gateway}'s plain port. Traffic \
             between parties is not encrypted unless you change those by hand, or use a VPN or a mesh."
        );
        report.add(TLS_UNUSED, party.path(gateway).key("enableTLS"), message);
    }
}
