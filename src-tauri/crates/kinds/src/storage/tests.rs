//! Quartermaster's kinds.

use qd_manifest::Json;
use qd_model::kubernetes::ClaimSummary;
use qd_model::storage::{
    API_VERSION, ClusterSpec, Member, NodeSpec, STORAGE_CLUSTER, StorageCluster, StorageNode, deployment, export_path,
    members,
};
use qd_model::{Health, NoteLevel, Object, Severity, Snapshot, from_value, from_value_strict};
use qd_spec::form::{Context, FieldView, FormAction};
use qd_spec::plan::{Addition, Intent, Plan};
use serde_json::{Value, json};

use super::cluster::plan::storage_node;
use super::{WantedClaim, overview, provision, shares};
use crate::tests::examples::assert_round_trip;
use crate::{registry, validate};

fn document(kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": API_VERSION, "kind": kind, "metadata": {"name": name}, "spec": spec})
}

fn cluster(driver: &str, nodes: Value) -> Value {
    document("StorageCluster", "store", json!({"type": driver, "storageNodes": nodes}))
}

fn share(host: &str) -> Value {
    json!({"nodeName": host, "directories": ["/exports"]})
}

fn brick(number: u8) -> Value {
    let network = json!({"ips": [format!("10.0.0.{number}")]});
    json!({"nodeName": format!("n{number}"), "storageNetwork": network, "devices": ["/dev/sdb"], "glusterfs": {"zone": number}})
}

fn host(name: &str, zone: &str, address: &str) -> Value {
    let metadata = json!({"name": name, "labels": {"topology.kubernetes.io/zone": zone}});
    json!({"apiVersion": "v1", "kind": "Node", "metadata": metadata, "status": {"addresses": [{"type": "InternalIP", "address": address}]}})
}

fn snapshot(documents: &[Value]) -> Snapshot {
    registry::snapshot(&documents.iter().cloned().filter_map(Object::from_document).collect::<Vec<_>>())
}

/// Each as `rule path`.
fn findings(document: &Value, connection: Option<&Snapshot>, severity: Severity) -> Vec<String> {
    let context = validate::Context { snapshot: connection, ..Default::default() };
    let found = validate::objects(&[Object::read(document.clone(), None)], context).into_iter();
    found.filter(|it| it.severity == severity).map(|it| format!("{} {}", it.rule, it.path)).collect()
}

fn lone(driver: &str, base: Value, changes: Value) -> Value {
    let spec = qd_spec::plan::overlay(&qd_spec::plan::overlay(&base, &changes, None), &json!({"type": driver}), None);
    document("StorageNode", "one", spec)
}

#[test]
fn each_mistake_in_a_node_breaks_one_rule_at_its_field() {
    let gluster = |changes| lone("glusterfs", brick(1), changes);
    let nfs = |changes| lone("nfs", share("n1"), changes);
    let ips = |address| json!({"storageNetwork": {"ips": [address]}});
    let cases = [
        (lone("NFS", share("n1"), json!({})), "storage.type.unknown spec.type"),
        (gluster(json!({"nodeName": null, "nodeSelector": {}})), "storage.node.placement spec.nodeName"),
        (gluster(json!({"nodeName": null, "nodeSelector": {"a": "b"}})), "storage.glusterfs.node-name spec.nodeName"),
        (gluster(json!({"devices": [], "directories": ["/a"]})), "storage.node.media spec.devices"),
        (gluster(json!({"devices": ["/dev/"]})), "storage.path.invalid spec.devices[0]"),
        (gluster(json!({"devices": ["/dev/../etc"]})), "storage.path.invalid spec.devices[0]"),
        (gluster(json!({"devices": ["/dev/a", "/dev/a"]})), "storage.device.duplicate spec.devices[1]"),
        (gluster(json!({"storageNetwork": null})), "storage.network.required spec.storageNetwork.ips"),
        (gluster(ips("10.1")), "storage.ip.invalid spec.storageNetwork.ips[0]"),
        (lone("swift", brick(1), ips("host")), "storage.ip.invalid spec.storageNetwork.ips[0]"),
        (gluster(json!({"glusterfs": {"zone": "2"}})), "storage.glusterfs.zone spec.glusterfs.zone"),
        (gluster(json!({"glusterfs": {"zone": 1.5}})), "storage.glusterfs.zone spec.glusterfs.zone"),
        (nfs(json!({"directories": [7]})), "storage.path.invalid spec.directories[0]"),
        (nfs(json!({"devices": ["/dev/a"]})), "storage.nfs.devices spec.devices"),
        (nfs(json!({"nfs": {"size": "0Gi"}})), "storage.nfs.size spec.nfs.size"),
        (nfs(json!({"nfs": {"size": true}})), "storage.nfs.size spec.nfs.size"),
        (nfs(json!({"nfs": {"readonly": true}})), "schema.unknown-field spec.nfs.readonly"),
    ];
    for (document, expected) in cases {
        assert_eq!(findings(&document, None, Severity::Error), [expected], "{document}");
    }
    for valid in [
        gluster(ips("Rack-1.example")),
        gluster(ips("fd00::1")),
        nfs(json!({"clusterRef": {"name": "a", "kind": "StorageCluster"}})),
    ] {
        assert_eq!(findings(&valid, None, Severity::Error), [""; 0], "{valid}");
    }
}

#[test]
fn a_cluster_blames_the_later_of_two() {
    let errors = |nodes| findings(&cluster("glusterfs", nodes), None, Severity::Error);
    assert_eq!(errors(json!([])), ["storage.nodes.empty spec.storageNodes"]);
    assert_eq!(errors(json!([brick(1), brick(2)])), ["storage.glusterfs.min-nodes spec.storageNodes"]);
    assert_eq!(
        errors(json!([brick(1), brick(2), brick(1)])),
        [
            "storage.node.duplicate spec.storageNodes[2].nodeName",
            "storage.ip.duplicate spec.storageNodes[2].storageNetwork.ips[0]"
        ]
    );
    let named =
        |length| document("StorageCluster", &"a".repeat(length), cluster("nfs", json!([share("a")]))["spec"].clone());
    assert_eq!([52, 53].map(|length| findings(&named(length), None, Severity::Error).len()), [0, 1]);
}

#[test]
fn warnings_name_what_would_surprise() {
    let warnings = |document| findings(&document, None, Severity::Warning);
    assert_eq!(
        warnings(lone("nfs", share("n1"), json!({"directories": ["/exports_old"], "nfs": {"size": 10}}))),
        [
            "storage.nfs.size-unit spec.nfs.size",
            "storage.nfs.export-path spec.directories",
            "storage.nfs.volume-name spec.directories[0]"
        ]
    );
    assert_eq!(
        warnings(lone("glusterfs", brick(1), json!({"glusterfs": null}))),
        ["storage.glusterfs.zone-default spec.glusterfs.zone", "storage.device.destructive spec.devices[0]"]
    );
    let one_zone = cluster("glusterfs", json!([brick(1), {"nodeName": "n2"}]));
    assert!(warnings(one_zone).contains(&"storage.glusterfs.single-zone spec.storageNodes".to_owned()));
}

#[test]
fn a_connection_adds_its_hosts_its_other_storage_and_its_pod_security() {
    let strict = json!({"name": "default", "labels": {"pod-security.kubernetes.io/enforce": "baseline"}});
    let other = lone("mock", share("n1"), json!({"directories": ["/exports/old"], "devices": ["sdb1"]}));
    let connection = snapshot(&[
        host("n1", "a", "10.0.0.1"),
        other.clone(),
        json!({"apiVersion": "v1", "kind": "Namespace", "metadata": strict}),
    ]);
    let nfs = cluster("nfs", json!([share("n1"), share("n9")]));
    assert_eq!(
        findings(&nfs, Some(&connection), Severity::Error),
        [
            "storage.namespace.pod-security metadata.namespace",
            "storage.media.in-use spec.storageNodes[0].directories[0]"
        ]
    );
    assert_eq!(
        findings(&nfs, Some(&connection), Severity::Warning),
        ["storage.node.unknown spec.storageNodes[1].nodeName"]
    );
    let gluster = findings(&cluster("glusterfs", json!([brick(1)])), Some(&connection), Severity::Error);
    assert!(gluster.contains(&"storage.media.in-use spec.storageNodes[0].devices[0]".to_owned()));
    assert_eq!(findings(&other, Some(&connection), Severity::Error), [""; 0]);
}

/// The nodes that applying the cluster leaves, given those that there are.
fn applied(cluster: &Value, stored: &[Value]) -> Vec<Value> {
    let cluster: StorageCluster = from_value(cluster);
    let nodes =
        members(&cluster, &snapshot(stored)).into_iter().map(|member| storage_node(&member, &cluster.metadata, None));
    nodes.map(|node| qd_spec::plan::overlay(&Value::Null, &node.value, None)).collect()
}

#[test]
fn nodes_keep_their_names_through_edits_and_any_order() {
    let by_selector = |directory| json!({"nodeSelector": {"disk": "big"}, "directories": [directory]});
    let first = applied(&cluster("nfs", json!([share("a.example"), share("b"), by_selector("/y")])), &[]);
    assert_eq!(applied(&cluster("nfs", json!([by_selector("/y"), share("b"), share("a.example")])), &first), first);

    let resized = json!({"nodeName": "b", "directories": ["/exports"], "nfs": {"size": "1Ti"}});
    let second =
        applied(&cluster("nfs", json!([by_selector("/x"), by_selector("/y"), resized, share("a.example")])), &first);
    let changed: Vec<_> = second.iter().filter(|node| !first.contains(node)).collect();
    assert_eq!((second.len(), changed.len()), (4, 2));
    assert!(changed.iter().any(|node| node.text("metadata.name") == "store-b" && node.text("spec.nfs.size") == "1Ti"));
    assert!(changed.iter().any(|node| node["spec"]["directories"][0] == "/x"));
}

#[test]
fn a_node_takes_its_own_image_else_its_clusters_else_the_default() {
    let mut gluster = cluster("glusterfs", json!([{"nodeName": "a"}, {"nodeName": "b", "image": "own"}]));
    let images = |cluster: &Value| {
        let deployments = members(&from_value(cluster), &Snapshot::default())
            .into_iter()
            .map(|member| deployment(&member, None).value);
        deployments.map(|it| it["spec"]["template"]["spec"]["containers"][0].shown("image")).collect::<Vec<_>>()
    };
    assert_eq!(images(&gluster), ["gluster/gluster-centos:latest", "own"]);
    gluster["spec"]["image"] = "shared".into();
    assert_eq!(images(&gluster), ["shared", "own"]);
    assert_eq!(applied(&gluster, &[])[0]["spec"]["glusterfs"], json!({"zone": 1}));
}

#[test]
fn only_the_default_nfs_image_is_told_what_to_run() {
    let container = |changes, before: Option<&NodeSpec>| {
        let member = Member::of_node(&from_value(&lone("nfs", share("n1"), changes)), &Snapshot::default());
        deployment(&member, before).value["spec"]["template"]["spec"]["containers"][0].clone()
    };
    let default = container(json!({}), None);
    assert!(default.text("image").starts_with("docker.io/") && default["command"][2].text("").contains("ganesha.nfsd"));
    let old = json!({"image": "luis_pabon0/ganesha:latest"});
    assert_eq!(container(old.clone(), None).get("command"), None);
    assert_eq!(container(old, Some(&NodeSpec::default())).get("command"), Some(&Value::Null));
}

/// What planning adds for claims of these sizes in GiB, on a cluster with a small node, a large one and `more`.
fn provisioned(class: &str, sizes: &[i64], more: &[Value]) -> (Vec<Value>, Vec<(NoteLevel, String)>) {
    let sized = |host, size| json!({"nodeName": host, "directories": ["/exports"], "nfs": {"size": size}});
    let mut stored = applied(&cluster("nfs", json!([sized("small", "5Gi"), sized("large", "20Gi")])), &[]);
    for (node, address) in stored.clone().iter().zip(["10.0.0.1", "10.0.0.2"]) {
        let mut volume = shares::volume(&Member::of_node(&from_value(node), &Snapshot::default())).value;
        volume["spec"]["nfs"]["server"] = address.into();
        stored.push(volume);
    }
    stored.push(super::class::class("default", "store").value);
    let claims = sizes.iter().enumerate().map(|(number, size)| WantedClaim {
        namespace: "team".to_owned(),
        name: format!("data-{number}"),
        spec: ClaimSummary { class: Some(class.into()), size: size << 30, ..ClaimSummary::default() },
    });
    let mut plan = Plan::new(&"test".into());
    provision(claims, &snapshot(&[&stored, more].concat()), &[], &mut plan);
    let put = |addition: Addition| if let Intent::Put { value, .. } = addition.intent { value } else { Value::Null };
    (plan.additions.into_iter().map(put).collect(), plan.notes.into_iter().map(|it| (it.level, it.text)).collect())
}

#[test]
fn claims_get_directories_on_the_roomiest_node_that_is_up() {
    let (made, notes) = provisioned("default.store", &[2, 4], &[]);
    let [job, first, second] = &made[..] else { panic!("{made:#?}") };
    let directories = json!(["/exports/claims/team/data-0", "/exports/claims/team/data-1"]);
    assert_eq!(job["spec"]["template"]["spec"]["containers"][0]["args"], directories);
    assert_eq!(first["spec"]["nfs"], json!({"server": "10.0.0.1", "path": directories[0]}));
    assert_eq!((second.text("spec.claimRef.name"), second.text("spec.capacity.storage")), ("data-1", "4Gi"));
    assert!(notes.iter().all(|(level, _)| *level == NoteLevel::Info), "{notes:?}");

    let down = |name| {
        let status = json!({"conditions": [{"type": "Ready", "status": "False"}]});
        json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": name}, "status": status})
    };
    let (made, notes) = provisioned("default.store", &[2, 4], &[down("large")]);
    assert_eq!(made[1].text("spec.nfs.server"), "10.0.0.2");
    assert!(notes.iter().any(|(level, text)| *level == NoteLevel::Warning && text.contains("could fill its disk")));

    let (made, notes) = provisioned("default.store", &[2], &[down("large"), down("small")]);
    assert!(made.is_empty() && notes[0].0 == NoteLevel::Refusal, "{notes:?}");
    assert_eq!(provisioned("another", &[2], &[]), (Vec::new(), Vec::new()));
}

#[test]
fn the_first_directory_is_the_export_and_the_others_lie_within_it() {
    let paths = ["/srv/a", "/exports/b", "/srv/c/"].into_iter().enumerate().map(|(at, it)| export_path(at, it));
    assert_eq!(paths.collect::<Vec<_>>(), ["/exports", "/exports/b", "/exports/srv/c"]);
}

#[test]
fn health_follows_the_pod_and_the_host_and_not_the_recorded_status() {
    let mut node = lone("nfs", share("n1"), json!({}));
    node["status"] = json!({"ready": true, "conditions": [{"type": "Offline", "reason": "NoDisk"}]});
    let member = Member::of_node(&from_value(&node), &Snapshot::default());
    let (served, service) = (deployment(&member, None).value, super::shares::service(&member).value);
    let ready = |status| json!({"conditions": [{"type": "Ready", "status": status}]});
    let metadata = json!({"name": "p", "labels": {"quartermaster": "one"}});
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "status": ready("True")});
    let down = json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "n1"}, "status": ready("Unknown")});
    let seen = |more: &[Value]| {
        let view = overview(&snapshot(&[&[node.clone(), served.clone()], more].concat())).clusters[0].zones[0].nodes[0]
            .clone();
        assert_eq!(view.recorded, "ready; Offline: NoDisk");
        (view.health, view.status)
    };
    assert_eq!(seen(std::slice::from_ref(&service)), (Health::Working, "No pod".to_owned()));
    assert_eq!(seen(&[pod.clone(), service]), (Health::Healthy, "Serving".to_owned()));
    let other = json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "other"}});
    assert_eq!(seen(&[pod.clone(), other]), (Health::Failing, "No Service".to_owned()));
    assert_eq!(seen(&[pod, down]), (Health::Failing, "Host down".to_owned()));
}

fn fields(views: Vec<FieldView>) -> Vec<FieldView> {
    views.into_iter().flat_map(|view| [fields(view.children.clone()), vec![view]].concat()).collect()
}

#[test]
fn ticking_hosts_fills_in_addresses_and_zones_and_a_type_shows_its_own_fields() {
    let snapshot = snapshot(&[host("n1", "b", "10.0.0.1"), host("n2", "a", "10.0.0.2"), host("n3", "b", "10.0.0.3")]);
    let definition = registry::kind(STORAGE_CLUSTER);
    let mut document = qd_manifest::read_one(&definition.blank("default").unwrap()).unwrap();
    let mut enter = |label: &str, text: &str| {
        let context = Context::new(&document, &snapshot);
        let form = definition.form(&document).unwrap();
        let all = fields(form.view(&context, &[]));
        let field = all.iter().find(|field| field.label == label).unwrap();
        let edits = form.edits(&context, &field.id, &FormAction::Input { text: text.to_owned() }).unwrap();
        edits.iter().for_each(|edit| edit.apply_to(&mut document).unwrap());
        all.into_iter().map(|field| field.label).collect::<Vec<_>>()
    };
    enter("Run on", "n1");
    let as_nfs = enter("Type", "glusterfs");
    enter("Run on", "n2");
    enter("Devices on every node", "/dev/sdb, /dev/sdc,");
    enter("Run on", "n3");
    let as_gluster = enter("Run on", "n2");

    let shows =
        |labels: &[String]| ["Size", "Directories", "Zone", "Devices"].map(|it| labels.iter().any(|label| label == it));
    assert_eq!([shows(&as_nfs), shows(&as_gluster)], [[true, true, false, false], [false, false, true, true]]);
    let expected = |number: u8| {
        qd_spec::plan::overlay(
            &brick(number),
            &json!({"devices": ["/dev/sdb", "/dev/sdc"], "glusterfs": {"zone": 2}}),
            None,
        )
    };
    assert_eq!(document["spec"]["storageNodes"], json!([expected(1), expected(3)]));
}

#[test]
fn a_misshapen_or_empty_field_is_absent_and_a_number_can_be_text() {
    let spec = json!({
        "type": "NFS",
        "nodeName": "",
        "nodeSelector": {"rack": 7},
        "directories": [7, "/a"],
        "nfs": {"size": 10, "readOnly": "yes"},
    });
    let StorageNode { spec, .. } = from_value(&document("StorageNode", "one", spec));
    assert_eq!((spec.driver, &*spec.place(), spec.size(), spec.is_read_only()), (None, "rack=7", "10", false));
    assert_eq!(spec.directories, ["/a"]);
}

#[test]
#[ignore = "needs Quartermaster's examples in ../shared"]
fn every_example_round_trips() {
    let read = |path| std::fs::read_to_string(path).unwrap();
    let files = std::fs::read_dir(crate::reference_material("quartermaster/examples")).unwrap();
    let files = files.map(|file| file.unwrap().path()).filter(|path| path.extension().is_some_and(|it| it == "yaml"));
    let cases = read(crate::reference_material("quartermaster/cases.jsonl"));
    let cases = cases.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let texts: Vec<_> = files.map(read).chain(cases.filter(|it| it.flag("valid")).map(|it| it.shown("yaml"))).collect();
    assert!(texts.len() > 6, "only {} examples were found", texts.len());
    for text in texts {
        let example = qd_manifest::read_one(&text).unwrap();
        let metadata = if example["kind"] == "StorageCluster" {
            assert_round_trip::<ClusterSpec>(&example["spec"], &text);
            from_value_strict::<StorageCluster>(&example).unwrap().metadata
        } else {
            assert_round_trip::<NodeSpec>(&example["spec"], &text);
            from_value_strict::<StorageNode>(&example).unwrap().metadata
        };
        assert_eq!(metadata.name, example.text("metadata.name"));
    }
}

#[test]
fn the_page_states_no_total_and_no_absence_from_a_list_that_is_loading() {
    use qd_model::kubernetes::CLAIM;
    use qd_model::storage::STORAGE_NODE;
    use qd_model::{Availability, Count};

    let node = lone("nfs", share("n1"), json!({"clusterRef": {"name": "other"}}));
    let whole = snapshot(&[cluster("nfs", json!([share("n1")])), node]);
    let shown = |snapshot: &Snapshot| -> Vec<_> {
        overview(snapshot).clusters.into_iter().map(|it| format!("{}: {}", it.name, it.status)).collect()
    };
    assert_eq!(shown(&whole), ["store: No nodes made", "Nodes without a cluster: Unknown"]);
    assert_eq!(shown(&whole.marked(STORAGE_CLUSTER, Availability::Loading)), ["store: No nodes made"]);
    assert_eq!(shown(&whole.marked(STORAGE_NODE, Availability::Loading))[0], "store: Not known");
    let claims = overview(&whole.marked(CLAIM, Availability::Partial)).lists.remove(1);
    assert!(claims.total == Count::AtLeast(0) && claims.gap.is_some());
}
