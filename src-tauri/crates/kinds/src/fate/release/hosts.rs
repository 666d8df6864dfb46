//! The host names at which a release's Ingresses serve its modules' pages.

use qd_manifest::FieldPath;
use qd_model::Stated;

use crate::fate::party::{Chart, Dialect, Party, V1_5_1, V1_6_1, V1_7};

/// Each module with an Ingress, the first label of its default host, and its key under `host` in the oldest charts.
const PAGES: [(&str, &str, &str); 5] = [
    ("fateboard", "fateboard", "fateboard"),
    ("client", "notebook", "client"),
    ("spark", "spark", "sparkUI"),
    ("rabbitmq", "rabbitmq", "rabbitmqUI"),
    ("pulsar", "pulsar", "pulsarUI"),
];

/// One host and path of a module's Ingress.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct IngressRule {
    pub module: &'static str,
    pub host: String,
    pub path: String,
    /// Where the spec states the host, or would.
    pub field: FieldPath,
    /// Whether the chart chose the host, because the spec states none.
    pub is_default: bool,
}

/// The host of a rule with the id of the party in front, so that no other party has it.
pub(crate) fn own_host(party: &Party, rule: &IngressRule) -> Option<String> {
    Some(format!("party{}.{}", party.party_id?, rule.host.trim_start_matches("*.")))
}

/// The rules of all of a party's Ingresses. With Istio it has none.
pub(crate) fn ingress_rules(party: &Party) -> Vec<IngressRule> {
    let cluster = &party.cluster;
    let Some(version) = party.version.filter(|_| party.chart == Chart::Party && !cluster.istio.enabled) else {
        return Vec::new();
    };
    // The operator erases every key that names a host.
    let is_file = party.dialect == Dialect::File;
    let mut rules = Vec::new();
    for (module, label, old_key) in PAGES.into_iter().filter(|(module, ..)| party.runs(module)) {
        let rule = |host: String, path: &str, field, is_default| IngressRule {
            module,
            host,
            path: path.stated().unwrap_or("/").to_owned(),
            field,
            is_default,
        };
        if version < V1_6_1 {
            let stated =
                cluster.host.get(old_key).and_then(|host| host.stated()).filter(|_| is_file && version >= V1_5_1);
            let host = stated.map_or_else(|| format!("{}.{label}.kubefate.net", cluster.party_id), str::to_owned);
            rules.push(rule(host, "", party.path("host").key(old_key), stated.is_none()));
            continue;
        }
        let field = |position| party.path("ingress").key(module).key("hosts").index(position).key("name");
        let stated = cluster.ingress.get(module).filter(|_| is_file).map_or(&[][..], |ingress| &ingress.hosts);
        if stated.is_empty() {
            let domain = if version < V1_7 { "kubefate.net" } else { "example.com" };
            rules.push(rule(format!("{label}.{domain}"), "", field(0), true));
        }
        rules.extend(stated.iter().enumerate().map(|(at, it)| rule(it.name.clone(), &it.path, field(at), false)));
    }
    rules
}
