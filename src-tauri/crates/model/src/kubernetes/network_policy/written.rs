//! Reads a NetworkPolicy as the API server does: any unknown field or invalid value makes the whole policy flawed.

use ipnet::IpNet;
use serde::Deserialize;
use serde_json::Value;

use super::rule::{NetworkPeer, NetworkRule};
use super::spec::{Direction, NetworkPolicySpec};
use crate::kubernetes::{PortTarget, Protocol};
use crate::{
    IntOrString, Operator, Pairs, Readable, Requirement, Selector, from_value_strict, is_dns_label, is_label_key,
    is_label_name,
};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase", expecting = "a map")]
struct Spec {
    pod_selector: LabelSelector,
    policy_types: Vec<Direction>,
    ingress: Vec<IngressRule>,
    egress: Vec<EgressRule>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a map")]
struct IngressRule {
    from: Vec<Peer>,
    ports: Vec<Port>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a map")]
struct EgressRule {
    to: Vec<Peer>,
    ports: Vec<Port>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase", expecting = "a map")]
struct Peer {
    pod_selector: Option<LabelSelector>,
    namespace_selector: Option<LabelSelector>,
    ip_block: Option<IpBlock>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a map")]
struct IpBlock {
    cidr: String,
    except: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase", expecting = "a map")]
struct Port {
    protocol: Option<String>,
    port: Option<IntOrString>,
    end_port: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase", expecting = "a map")]
struct LabelSelector {
    match_labels: Pairs,
    match_expressions: Vec<Requirement>,
}

pub(super) fn spec(document: &Value) -> NetworkPolicySpec {
    checked(document).unwrap_or_else(|flaw| {
        // The selector still tells which pods are in doubt, unless a field around it may have been misplaced.
        let stated = Some(&document["spec"]["podSelector"]).filter(|selector| selector.is_object());
        let pod_selector = stated.and_then(|it| from_value_strict(it).and_then(selector).ok()).unwrap_or_default();
        NetworkPolicySpec { pod_selector, flaw: Some(flaw), ..NetworkPolicySpec::default() }
    })
}

fn checked(document: &Value) -> Readable<NetworkPolicySpec> {
    let mut fields = document.as_object().into_iter().flat_map(|fields| fields.keys());
    if let Some(stray) = fields.find(|key| !["apiVersion", "kind", "metadata", "spec", "status"].contains(&&***key)) {
        return Err(format!("`{stray}` is outside `spec`"));
    }

    let Spec { pod_selector, mut policy_types, ingress, egress } = from_value_strict(&document["spec"])?;
    if policy_types.is_empty() {
        policy_types.push(Direction::Ingress);
        policy_types.extend((!egress.is_empty()).then_some(Direction::Egress));
    }
    let ingress = each(ingress, |it| rule(it.from, it.ports))?;
    let egress = each(egress, |it| rule(it.to, it.ports))?;
    let mut ignored = None;
    let mut in_force = |direction, rules: Vec<_>| {
        if !policy_types.contains(&direction) && !rules.is_empty() {
            ignored = Some(direction);
        }
        policy_types.contains(&direction).then_some(rules)
    };
    let (ingress, egress) = (in_force(Direction::Ingress, ingress), in_force(Direction::Egress, egress));
    Ok(NetworkPolicySpec { pod_selector: selector(pod_selector)?, ingress, egress, ignored, flaw: None })
}

fn each<T, U>(items: Vec<T>, read: impl Fn(T) -> Readable<U>) -> Readable<Vec<U>> {
    items.into_iter().map(read).collect()
}

fn rule(peers: Vec<Peer>, ports: Vec<Port>) -> Readable<NetworkRule> {
    Ok(NetworkRule { peers: each(peers, peer)?, ports: each(ports, port)? })
}

fn peer(Peer { pod_selector, namespace_selector, ip_block }: Peer) -> Readable<NetworkPeer> {
    match (ip_block, pod_selector, namespace_selector) {
        (None, None, None) => Err("a peer has no selector and no ipBlock".to_owned()),
        (None, pods, namespaces) => Ok(NetworkPeer::Pods {
            namespaces: namespaces.map(selector).transpose()?,
            pods: selector(pods.unwrap_or_default())?,
        }),
        (Some(block), None, None) => {
            let (cidr, except) = (range(block.cidr)?, each(block.except, range)?);
            match except.iter().find(|inner| !cidr.contains(*inner) || **inner == cidr) {
                Some(inner) => Err(format!("the exception {inner} is not a part of {cidr}")),
                None => Ok(NetworkPeer::Addresses { cidr, except }),
            }
        }
        (Some(_), ..) => Err("a peer has both an ipBlock and a selector".to_owned()),
    }
}

fn range(cidr: String) -> Readable<IpNet> {
    cidr.parse().map(|range: IpNet| range.trunc()).map_err(|_| format!("`{cidr}` is not a range such as 10.0.0.0/8"))
}

fn port(Port { protocol, port, end_port }: Port) -> Readable<PortTarget> {
    let name = protocol.as_deref().unwrap_or("TCP");
    let protocol = Protocol::named(name).filter(|_| !name.is_empty());
    let protocol = protocol.ok_or_else(|| format!("the protocol `{name}` is not TCP, UDP or SCTP"))?;
    let number = |number: i64| {
        u16::try_from(number).ok().filter(|it| *it > 0).ok_or_else(|| format!("{number} is not a port number"))
    };
    match (port, end_port) {
        (None, None) => Ok(PortTarget::all_of(protocol)),
        (Some(IntOrString::Int(first)), last) => match last.unwrap_or(first) {
            last if last < first => Err(format!("the endPort {last} is below the port {first}")),
            last => Ok(PortTarget::Range(protocol, number(first)?, number(last)?)),
        },
        (Some(IntOrString::String(name)), None) if is_port_name(&name) => Ok(PortTarget::Named(protocol, name.into())),
        (Some(IntOrString::String(name)), None) => Err(format!("\"{name}\" is text, but not a valid port name")),
        (_, Some(_)) => Err("an endPort needs a port that is a number".to_owned()),
    }
}

fn is_port_name(name: &str) -> bool {
    name.len() <= 15 && is_dns_label(name) && !name.contains("--") && name.contains(|c: char| c.is_ascii_lowercase())
}

fn selector(LabelSelector { match_labels, match_expressions }: LabelSelector) -> Readable<Selector> {
    let is_valid = |term: &Requirement| {
        let has_right_values = match term.operator {
            Operator::In | Operator::NotIn => !term.values.is_empty(),
            Operator::Exists | Operator::DoesNotExist => term.values.is_empty(),
            Operator::Gt | Operator::Lt | Operator::Unknown => false,
        };
        has_right_values && is_label_key(&term.key) && term.values.iter().all(|it| it.is_empty() || is_label_name(it))
    };
    let terms = [Selector::from(&match_labels).0, match_expressions].concat();
    match terms.iter().find(|term| !is_valid(term)) {
        Some(term) => Err(format!("the selector's term on `{}` is not valid", term.key)),
        None => Ok(Selector(terms)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(yaml: &str) -> NetworkPolicySpec {
        spec(&qd_manifest::read(&format!("spec: {yaml}")).unwrap()[0].value)
    }

    #[test]
    fn policy_types_default_as_on_the_server() {
        let restricted = |yaml| Direction::BOTH.map(|direction| read(yaml).rules(direction).is_some());
        assert_eq!(restricted("{}"), [true, false]);
        assert_eq!(restricted("{egress: []}"), [true, false]);
        assert_eq!(restricted("{egress: [{}], ingress: null}"), [true, true]);
        assert_eq!(restricted("{policyTypes: [Egress], ingress: [{}]}"), [false, true]);
        assert_eq!(read("{policyTypes: [Ingress], egress: [{}]}").ignored, Some(Direction::Egress));
    }

    #[test]
    fn what_the_server_would_refuse_is_a_flaw() {
        for yaml in [
            "{podSelector: {app: web}}",
            "{podSelector: []}",
            "{podSelector: {matchExpressions: [{key: app, operator: in, values: [a]}]}}",
            "{podSelector: {matchExpressions: [{key: app, operator: NotIn}]}}",
            "{policyTypes: [egress]}",
            "{ingress: [[]]}",
            "{ingress: [{from: {podSelector: {}}}]}",
            "{ingress: [{to: [{podSelector: {}}]}]}",
            "{ingress: [{from: [{podSelector: null}]}]}",
            "{ingress: [{from: [{podSelector: {}, ipBlock: {cidr: 10.0.0.0/8}}]}]}",
            "{egress: [{to: [{ipBlock: {cidr: 10.0.0.1}}]}]}",
            "{egress: [{to: [{ipBlock: {cidr: 10.0.0.0/8, except: [11.0.0.0/16]}}]}]}",
            "{egress: [{ports: [80]}]}",
            "{egress: [{ports: [{port: '80'}]}]}",
            "{egress: [{ports: [{port: 70000}]}]}",
            "{egress: [{ports: [{port: 80, endPort: 79}]}]}",
            "{egress: [{ports: [{port: http, endPort: 90}]}]}",
            "{egress: [{ports: [{port: 53, protocol: udp}]}]}",
            "{podSelector: {}}\ningress: [{}]",
        ] {
            let spec = read(yaml);
            assert!(spec.flaw.is_some() && spec.ingress.is_none() && spec.pod_selector.is_empty(), "{yaml}");
        }
        assert_eq!(read("{podSelector: {matchLabels: {app: web}}, ingress: 7}").pod_selector.to_string(), "app=web");
    }

    #[test]
    fn a_rule_reads_in_words() {
        let spec = read(
            "{ingress: [{ports: [{port: 80, endPort: 90}, {port: dns, protocol: UDP}, {protocol: SCTP}], from: [
                {podSelector: {matchLabels: {app: web}}},
                {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: ops}}},
                {ipBlock: {cidr: 10.1.2.3/8, except: [10.9.0.0/16]}}]}]}",
        );
        let rule = &spec.ingress.unwrap()[0];
        assert_eq!(rule.ports_in_words(), "TCP 80–90, the UDP port named dns, all SCTP ports");
        assert_eq!(
            rule.peers_in_words(),
            "pods with app=web in this namespace; all pods in ops; 10.0.0.0/8 except 10.9.0.0/16"
        );
    }
}
