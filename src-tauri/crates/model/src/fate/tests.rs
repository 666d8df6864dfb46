//! FATE's models, against upstream's examples and misshapen documents.

use std::path::{Path, PathBuf};

use qd_manifest::Json;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::*;
use crate::{Model, Scalar, from_json, from_value, from_value_strict};

#[test]
fn a_misshapen_route_keeps_its_place() {
    let rollsite = json!({"partyList": [7, null, {"partyId": 2}], "exchange": {"ip": null}, "polling": "yes"});
    let document = json!({"partyId": 1, "modules": 5, "rollsite": rollsite, "pulsar": {"route_table": {"2": null}}});
    let cluster: Cluster = from_json(&document.to_string());
    let rollsite = cluster.settings.get("rollsite").unwrap();
    let ids: Vec<_> = rollsite.party_list.iter().map(|route| &*route.party_id).collect();
    assert_eq!((&*cluster.party_id, ids, &rollsite.exchange), ("1", vec!["", "", "2"], &None));
    assert_eq!(cluster.settings.get("pulsar").unwrap().route_table, [("2".to_owned(), None)]);
}

#[test]
fn a_chart_is_known_by_its_uuid_and_named_by_its_version() {
    let record = json!({
        "uuid": "c1", "name": "fate", "version": "v1.11.2", "app_version": "v1.11", "values_template_example": "a: 1",
        "ID": 3, "CreatedAt": "1970-01-01T00:01:00.5Z", "DeletedAt": null, "templates": null,
    });
    let chart: StoredChart = from_value_strict(&record).unwrap();
    assert_eq!((&*chart.app_version, &*chart.values_template_example), ("v1.11", "a: 1"));
    let meta = chart.meta();
    assert_eq!((&*meta.name, &*meta.uid, meta.created), ("fate-v1.11.2", "c1", Some(60)));
    let summary = chart.summary();
    assert_eq!((&*summary.name, &*summary.version), ("fate", "v1.11.2"));
}

#[test]
#[ignore = "needs KubeFATE's API description in ../shared"]
fn a_chart_has_the_field_names_of_kubefates_api() {
    let api = read(&examples().join("../kubefate-swagger.json"));
    let properties = api["definitions"]["modules.HelmChart"].entries("properties");
    // Each text field holds its own name. The description misspells `CreatedAt`, so that is left to the test above.
    let record: Value = properties.filter(|(_, it)| it["type"] == "string").map(|(name, _)| (name, name)).collect();
    let StoredChart { uuid, name, version, app_version, values_template_example, created_at: _ } =
        from_value_strict(&record).unwrap();
    assert_eq!(
        [uuid, name, version, app_version, values_template_example],
        ["uuid", "name", "version", "app_version", "values_template_example"]
    );
}

#[test]
fn kubefates_records_are_read_with_their_nulls() {
    let job: DeployJob = from_value(&json!({
        "uuid": "0123456789", "method": "ClusterInstall", "states": null, "CreatedAt": "1970-01-01T00:01:00.5Z",
        "sub_jobs": {"python": {"Status": "Running", "ModulesStatus": "Undefined", "EndTime": "0001-01-01T00:00:00Z"}},
        "meta_data": {"name": "one", "namespace": "ns1"},
    }));
    let meta = job.meta();
    assert_eq!((&*meta.name, &*meta.namespace, meta.created), ("install-01234567", "ns1", Some(60)));
    assert_eq!(job.sub_jobs["python"].modules_status, "Undefined");
}

fn examples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../../shared/fate/examples")
}

fn read(file: &Path) -> Value {
    qd_manifest::read_one(&std::fs::read_to_string(file).unwrap()).unwrap()
}

/// Asserts that each scalar has the text of the field at its keys.
fn assert_fields(document: &Value, fields: &[(&str, &str)]) {
    for (keys, text) in fields {
        assert_eq!(*text, document.shown(keys), "{keys} of {document}");
    }
}

fn assert_cluster(cluster: &Cluster, document: &Value) {
    let Cluster { chart_name, chart_version, party_id, external_mysql_ip, .. } = cluster;
    assert_fields(
        document,
        &[
            ("chartName", chart_name),
            ("chartVersion", chart_version),
            ("partyId", party_id),
            ("externalMysqlIp", external_mysql_ip),
        ],
    );
    let Cluster { backend, computing, federation, storage, algorithm, device, .. } = cluster;
    let keys = ["backend", "computing", "federation", "storage", "algorithm", "device"];
    for (key, value) in keys.into_iter().zip([backend, computing, federation, storage, algorithm, device]) {
        assert_fields(document, &[(key, value.as_deref().unwrap_or_default())]);
    }
    assert_eq!(
        (json!(cluster.modules), cluster.persistence),
        (document["modules"].clone(), document.flag("persistence"))
    );
    for (module, ingress) in document.entries("ingress") {
        let hosts = ingress.list("hosts").iter().map(|host| host.text("name"));
        assert!(cluster.ingress[module].hosts.iter().map(|host| &host.name).eq(hosts));
    }
    assert!(document.entries("host").all(|(module, host)| cluster.host[module] == *host));
    for name in cluster.modules.iter().filter(|name| document.has(name)) {
        assert_module(cluster.settings.get(name).unwrap(), &document[name]);
    }
}

fn assert_module(module: &Module, block: &Value) {
    assert_fields(block, &[("type", &module.service_type)]);
    let ports = block.entries("").filter(|(key, _)| key.to_lowercase().ends_with("nodeport"));
    assert_eq!(module.node_ports.0, Vec::from_iter(ports.map(|(key, port)| (key.into(), Scalar::from(port.clone())))));
    assert_eq!(
        (module.party_list.len(), module.route_table.len()),
        (block.list("partyList").len(), block.entries("route_table").count())
    );
    for (route, entry) in module.party_list.iter().zip(block.list("partyList")) {
        assert_fields(
            entry,
            &[("partyId", &route.party_id), ("partyIp", &route.party_ip), ("partyPort", &route.party_port)],
        );
    }
    for (id, route) in &module.route_table {
        let (route, entry) = (route.clone().unwrap_or_default(), &block["route_table"][id]);
        assert_fields(entry, &[("host", &route.host), ("port", &route.port), ("sslPort", &route.ssl_port)]);
        for (key, addresses) in [("proxy", route.proxy), ("fateflow", route.fateflow)] {
            assert_eq!(addresses.len(), entry.list(key).len());
            for (address, entry) in addresses.iter().zip(entry.list(key)) {
                assert_fields(
                    entry,
                    &[("host", &address.host), ("http_port", &address.http_port), ("grpc_port", &address.grpc_port)],
                );
            }
        }
    }
    let ExchangeRoute { ip, port, http_port, grpc_port, domain } = &module.exchange.clone().unwrap_or_default();
    assert_fields(&block["exchange"], &[("ip", ip), ("port", port), ("httpPort", http_port), ("grpcPort", grpc_port)]);
    assert_fields(&block["exchange"], &[("domain", domain)]);
    assert_eq!(module.polling.enabled, block.flag("polling.enabled"));
    let Module { master, worker, namenode, datanode, .. } = module;
    for (key, part) in [("master", master), ("worker", worker), ("namenode", namenode), ("datanode", datanode)] {
        assert_eq!(part.is_some(), block.has(key));
        part.iter().for_each(|part| assert_module(part, &block[key]));
    }
    let Module { nginx, spark, hdfs, rabbitmq, pulsar, .. } = module;
    for (key, service) in
        [("nginx", nginx), ("spark", spark), ("hdfs", hdfs), ("rabbitmq", rabbitmq), ("pulsar", pulsar)]
    {
        let ExternalService { host, master, name_node } = &*service.clone().unwrap_or_default();
        assert_fields(&block[key], &[("host", host), ("master", master), ("name_node", name_node)]);
    }
}

#[test]
#[ignore = "needs KubeFATE's examples in ../shared"]
fn upstreams_cluster_files_are_read_as_written() {
    let inside = |folder: PathBuf| std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> = inside(examples().join("kubefate")).flat_map(inside).collect();
    assert!(!files.is_empty());
    for document in files.iter().map(|file| read(file)) {
        let cluster: Cluster = from_json(&document.to_string());
        assert_fields(&document, &[("name", &cluster.name), ("namespace", &cluster.namespace)]);
        assert_cluster(&cluster, &document);
    }
}

/// Asserts that a value fits a type, and that writing the type gives back all of the value and nothing else.
fn assert_round_trip<T: Serialize + DeserializeOwned>(value: &Value) {
    let written = serde_json::to_value(T::deserialize(value).unwrap()).unwrap();
    let without_nulls = |value| from_value_strict::<Value>(value).unwrap();
    assert_eq!(without_nulls(&written), without_nulls(value));
}

#[test]
#[ignore = "needs fate-operator's examples in ../shared"]
fn upstreams_resources_are_read_as_written() {
    let example = |kind: &str| read(&examples().join(format!("operator/app_v1beta1_{kind}.yaml")));

    let document = example("fatecluster");
    let FateCluster { spec, .. } = from_value_strict(&document).unwrap();
    assert_fields(
        &document["spec"],
        &[("kubefate.name", &spec.kubefate.name), ("kubefate.namespace", &spec.kubefate.namespace)],
    );
    assert_cluster(&spec.cluster_spec, document.at("spec.clusterSpec"));
    // The example has `host`, which the operator's own type misspells and so erases.
    let mut kept = document.at("spec.clusterSpec").clone();
    kept.as_object_mut().unwrap().remove("host").unwrap();
    assert_round_trip::<operator::ClusterSpec>(&kept);

    let document = example("fatejob");
    let FateJobSpec { fate_cluster_ref, image, job_conf } = from_value_strict::<FateJob>(&document).unwrap().spec;
    assert_fields(
        &document["spec"],
        &[
            ("image", &image),
            ("fateClusterRef.name", &fate_cluster_ref.name),
            ("fateClusterRef.namespace", &fate_cluster_ref.namespace),
            ("jobConf.pipeline", &job_conf.pipeline),
            ("jobConf.modulesConf", &job_conf.modules_conf),
        ],
    );

    let document = example("kubefate");
    let Kubefate { spec, .. } = from_value_strict(&document).unwrap();
    assert_fields(
        &document["spec"],
        &[
            ("image", &spec.image),
            ("ingressDomain", &spec.ingress_domain),
            ("serviceAccountName", &spec.service_account_name),
        ],
    );
    assert_round_trip::<operator::VolumeSource>(&spec.volume_source.into());
    assert_eq!(spec.config.len(), document.list("spec.config").len());
    for (setting, entry) in spec.config.iter().zip(document.list("spec.config")) {
        assert_fields(entry, &[("name", &setting.name), ("value", &setting.value)]);
        entry.get("valueFrom").into_iter().for_each(assert_round_trip::<operator::EnvVarSource>);
    }
}
