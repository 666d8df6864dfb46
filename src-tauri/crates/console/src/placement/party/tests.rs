use qd_kinds::fate::Party;
use qd_kinds::fate::release::Release;
use qd_kinds::registry;
use qd_model::kubernetes::VOLUME;
use qd_model::{Availability, Health, NoteLevel, Object, Snapshot};
use qd_policy::ObjectChange;

use super::*;

const CLASS: &str = "{apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: csi.example, \
    volumeBindingMode: WaitForFirstConsumer, \
    metadata: {name: fast, annotations: {storageclass.kubernetes.io/is-default-class: 'true'}}}";

fn object(text: &str) -> Object {
    Object::read(qd_manifest::read_one(text).unwrap(), None)
}

/// Its two node managers ask for 4 CPU each, and its other four pods for nothing.
fn spec(id: u32, more: &str) -> Object {
    object(&format!(
        "name: p{id}\nnamespace: ns{id}\nchartName: fate\nchartVersion: v1.11.2\npartyId: {id}\n\
         modules: [python, mysql, rollsite, clustermanager, nodemanager]\n{more}"
    ))
}

fn party(id: u32, more: &str) -> Party {
    party_of(&spec(id, more)).unwrap()
}

fn cluster(cpu: u32, others: &[&str]) -> Snapshot {
    let node = format!(
        "{{apiVersion: v1, kind: Node, metadata: {{name: n1}}, status: {{allocatable: {{cpu: {cpu}, memory: 64Gi, pods: 110}}}}}}"
    );
    registry::snapshot(&[&[&*node], others].concat().into_iter().map(object).collect::<Vec<_>>())
}

fn preview(more: &str, cluster: &Snapshot) -> PartyPlacement {
    party_placements(&[party(1, more)], Some(cluster), true).remove(0)
}

fn says(placement: &PartyPlacement, text: &str) -> bool {
    placement.notes.iter().any(|note| note.text.contains(text))
}

#[test]
fn a_party_that_fits_is_green_and_says_where_it_runs() {
    let placement = preview("persistence: true", &cluster(8, &[CLASS]));
    assert_eq!((placement.health, &*placement.headline), (Health::Healthy, "6 pods would run"), "{placement:#?}");
    assert_eq!([placement.quota.text(), placement.volumes.text()], ["None in its namespace", "Enough for 4 claims"]);
    let summary = placement.summary().unwrap();
    assert!(summary.text.starts_with("`p1` asks for 8 CPU, 8 GiB of memory and 4 GiB of disk for 6 pods"));
    assert!(summary.rows.iter().any(|row| [row[0].text(), row[1].text()] == ["nodemanager:", "2 on n1"]));
}

#[test]
fn the_second_party_gets_the_room_that_the_first_leaves() {
    let both = party_placements(&[party(1, ""), party(2, "")], Some(&cluster(12, &[])), true);
    assert_eq!([&*both[0].headline, &*both[1].headline], ["6 pods would run", "1 of 6 pods would not run"]);
    assert!(says(&both[1], "Insufficient cpu"), "{:#?}", both[1].notes);
}

#[test]
fn quotas_count_pods_and_claims_and_name_what_they_cannot() {
    let with_quota = |hard: &str| {
        let quota = format!(
            "{{apiVersion: v1, kind: ResourceQuota, metadata: {{name: q, namespace: ns1}}, spec: {{hard: {{{hard}}}}}}}"
        );
        preview("persistence: true", &cluster(8, &[CLASS, &quota]))
    };
    for (hard, answer, is_green) in [
        ("pods: 6, requests.storage: 4Gi", "Has room", true),
        ("pods: 5", "Does not allow it", false),
        ("requests.storage: 3Gi", "Does not allow it", false),
        // The chart gives most containers no requests, which such a quota insists on.
        ("requests.cpu: 100", "Does not allow it", false),
        ("services.nodeports: 0", "Partly checked", false),
    ] {
        let placement = with_quota(hard);
        assert_eq!((placement.quota.text(), placement.health == Health::Healthy), (answer, is_green), "{hard}");
    }
}

#[test]
fn a_claim_that_gets_no_volume_names_the_key_to_set() {
    let placement = preview("persistence: true\npython: {logLevel: DEBUG}", &cluster(8, &[CLASS]));
    assert_eq!((placement.health, placement.volumes.text()), (Health::Failing, "None for 1 of 4 claims"));
    assert!(says(&placement, "no storage class `python`. Set `python.storageClass`"));
    let classless = preview("persistence: true", &cluster(8, &[]));
    assert!(says(&classless, "no default storage class"));
    assert_eq!(classless.headline, "4 of 6 pods would not run");
    assert!(says(
        &preview("persistence: true\nmysql: {existingClaim: db}", &cluster(8, &[CLASS])),
        "`db`, which is not in `ns1`"
    ));
}

#[test]
fn a_volume_made_by_hand_serves_one_claim() {
    let volume = "{apiVersion: v1, kind: PersistentVolume, metadata: {name: v}, \
                  spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce]}}";
    let placement = preview("persistence: true", &cluster(8, &[volume]));
    assert_eq!((placement.claims[0].volume.text(), placement.volumes.text()), ("v", "None for 3 of 4 claims"));
}

#[test]
fn the_baseline_level_refuses_the_capabilities_of_the_chart() {
    let namespace = "{apiVersion: v1, kind: Namespace, metadata: {name: ns1, labels: {pod-security.kubernetes.io/enforce: baseline}}}";
    assert_eq!(preview("", &cluster(8, &[namespace])).headline, "3 of 6 pods would not run");
}

#[test]
fn a_party_that_runs_is_not_placed_twice() {
    let workloads = Release::of(&party(1, "")).unwrap().objects().into_iter().map(|mut object| {
        object.value["spec"]["template"]["spec"]["containers"][0]["image"] = "real".into();
        object
    });
    let pods = [0, 1].map(|at| {
        object(&format!(
            "{{apiVersion: v1, kind: Pod, spec: {{nodeName: n1, containers: [{{name: c, resources: {{requests: {{cpu: 4}}}}}}]}}, \
             metadata: {{name: nodemanager-{at}, namespace: ns1, \
             ownerReferences: [{{apiVersion: apps/v1, kind: StatefulSet, name: nodemanager, controller: true}}]}}}}"
        ))
    });
    let running = cluster(8, &[]).with(workloads.chain(pods).map(|object| registry::entry(&object)));
    let managers = |more| preview(more, &running).workloads.into_iter().find(|it| it.name == "nodemanager").unwrap();
    assert_eq!(managers("").headline, "2 pods would stay in place");
    assert_eq!(managers("nodemanager: {replicas: 3}").pending, 1);
    assert!(managers("nodemanager: {resources: {requests: {cpu: 5}}}").pending > 0);
}

#[test]
fn what_cannot_be_known_is_said_and_is_not_green() {
    let forbidden = cluster(8, &[CLASS]).marked(VOLUME, Availability::Forbidden);
    for (placement, text) in [
        (party_placements(&[party(1, "")], None, true).remove(0), "pair KubeFATE"),
        (preview("persistence: true", &forbidden), "Whether its claims get volumes is not known"),
        (preview("istio: {enabled: true}", &cluster(8, &[])), "Istio"),
        (preview("nodemanager: {replicas: many}", &cluster(8, &[])), "`nodemanager.replicas` is not a whole number"),
        (preview("python: {resources: {requests: {memory: 2GB}}}", &cluster(8, &[])), "Its totals are not known"),
    ] {
        assert!(placement.health == Health::Neutral && says(&placement, text), "{placement:#?}");
    }
    assert!(says(&preview("imagePullSecrets: [{name: pull}]", &cluster(8, &[])), "`pull` is not in `ns1`"));
}

#[test]
fn a_folder_of_specs_gives_totals_and_no_alarm() {
    let placement = party_placements(&[party(1, "persistence: true")], Some(&registry::snapshot(&[])), false).remove(0);
    assert!(
        placement.totals.is_some() && placement.notes.iter().all(|note| note.level == NoteLevel::Info),
        "{placement:#?}"
    );
}

#[test]
fn a_new_route_is_not_previewed() {
    let changed = |more| changed_party(&ObjectChange::new(Some(spec(1, "")), Some(spec(1, more))).unwrap()).is_some();
    assert_eq!([changed("rollsite: {nodePort: 30001}"), changed("persistence: true")], [false, true]);
}
