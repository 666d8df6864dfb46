//! The documents of a new party and a new exchange, before they have ports or routes.

use qd_manifest::Json;
use qd_model::fate::{API_VERSION, Transport};
use serde_json::{Value, json};

use super::SpecFormat;
use crate::fate::crds::operator_schema;
use crate::fate::party::{Chart, KeyUsage, Stack, V1_6_1, V1_9, V1_10, Version, key_usage};
use crate::fate::passwords::notebook_hash;

fn common(name: &str, chart: &str, version: &str, id: u32) -> Value {
    json!({"name": name, "namespace": name, "chartName": chart, "chartVersion": version, "partyId": id})
}

/// A party with its engine, the modules for it, FATEBoard, and the notebook where the chart can give it a password.
pub(crate) fn party_document(id: u32, (text, version): (&str, Version), stack: Stack) -> Value {
    let mut party = common(&format!("fate-{id}"), "fate", text, id);
    for (key, value) in stack.keys(version) {
        party[key] = value.into();
    }
    if version >= V1_9 {
        (party["algorithm"], party["device"]) = ("Basic".into(), "CPU".into());
    }
    let pages = if version >= V1_10 { vec!["fateboard", "client"] } else { vec!["fateboard"] };
    party["modules"] = [stack.engine(version).modules(), pages].concat().into();
    party["persistence"] = false.into();
    party
}

pub(super) fn exchange_document(id: u32, version: &str, transport: Transport) -> Value {
    let mut exchange = common("fate-exchange", "fate-exchange", version, id);
    exchange["modules"] = if transport.is_broker() { json!(["nginx", "trafficServer"]) } else { json!(["rollsite"]) };
    exchange
}

/// Replaces the charts' sample passwords, and gives the notebook one.
pub(crate) fn secure(party: &mut Value, version: Version, format: &SpecFormat, password: &mut dyn FnMut() -> String) {
    party["mysql"] =
        json!({"ip": "mysql", "port": 3306, "database": "eggroll_meta", "user": "fate", "password": password()});
    party["mysql"]["subPath"] = "mysql".into();
    if version >= V1_6_1 && *format == SpecFormat::File {
        party["fateboard"] = json!({"type": "ClusterIP", "username": "admin", "password": password()});
    }
    if party.texts("modules").any(|module| module == "client") {
        let own = password();
        party["client"] =
            json!({"notebook_hashed_password": notebook_hash(&own), "notebookPassword": own, "subPath": "client"});
    }
}

/// Gives FATEBoard and the notebook host names below `domain`.
pub(super) fn publish(party: &mut Value, version: Version, domain: &str) {
    let id = party.shown("partyId");
    for (module, word) in [("fateboard", "fateboard"), ("client", "notebook")] {
        if !party.texts("modules").any(|listed| listed == module) {
            continue;
        }
        let host = format!("party{id}.{word}.{domain}");
        if version >= V1_6_1 {
            party["ingress"][module] = json!({"hosts": [{"name": host}]});
        } else if key_usage(Chart::Party, Some(version), "host") != KeyUsage::Ignored {
            party["host"][module] = host.into();
        }
    }
}

/// A cluster.yaml in the format that its connection keeps.
pub(crate) fn in_format(mut spec: Value, version: Version, format: &SpecFormat) -> Value {
    // A block that is present loses the chart's defaults, and the operator's schema insists on this one.
    if spec.has("nodemanager") || *format != SpecFormat::File {
        spec["nodemanager"][if version >= V1_9 { "replicas" } else { "count" }] = 2.into();
        spec["nodemanager"]["sessionProcessorsPerNode"] = 4.into();
    }
    let SpecFormat::Operator { name, namespace } = format else { return spec };
    let metadata = json!({"name": spec["name"], "namespace": spec["namespace"]});
    if let Some(keys) = spec.as_object_mut() {
        keys.retain(|key, _| !matches!(&**key, "name" | "namespace"));
    }
    keep_what_arrives(&mut spec, "");
    json!({
        "apiVersion": API_VERSION,
        "kind": "FateCluster",
        "metadata": metadata,
        "spec": {"kubefate": {"name": name, "namespace": namespace}, "clusterSpec": spec},
    })
}

/// Removes the keys that the operator would erase, and the blocks that this leaves empty.
fn keep_what_arrives(block: &mut Value, above: &str) {
    let Some(keys) = block.as_object_mut() else { return };
    keys.retain(|key, value| {
        let path = format!("{above}{key}");
        keep_what_arrives(value, &format!("{path}."));
        operator_schema(&path).is_some() && value.as_object().is_none_or(|inner| !inner.is_empty())
    });
}
