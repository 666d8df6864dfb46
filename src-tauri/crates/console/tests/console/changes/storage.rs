//! Storage clusters through the pipeline: on a real API server, in the Sample, and upstream's examples.

use std::fs;

use qd_console::connection::SAMPLE;
use qd_kinds::registry;
use qd_manifest::Json;
use qd_model::storage::{STORAGE_CLUSTER, STORAGE_NODE};
use qd_model::{Severity, Snapshot};
use qd_spec::form::Context;

use super::*;

fn cluster(desk: &Desk, name: &str, driver: &str, entries: &[&str]) -> String {
    let spec = format!("spec:\n  type: {driver}\n  storageNodes: [{}]", entries.join(", "));
    desk.manifest("storage.coreos.com/v1alpha1", "StorageCluster", name, &spec)
}

fn titles(review: &Review) -> Vec<&str> {
    review.steps.iter().map(|step| &*step.title).collect()
}

async fn delete(desk: &Desk, kind: &str, name: &str) -> Review {
    desk.console.changes.propose(vec![Intent::Delete { reference: desk.reference(kind, name) }]).await.unwrap()
}

/// Planning reads the store, which learns of an applied change a moment later.
async fn store_holds(desk: &Desk, counts: &[(&str, usize)]) {
    let kinds: Vec<_> = counts.iter().map(|(kind, _)| *kind).collect();
    let mut lease = desk.console.connections.session(&desk.connection).await.unwrap().store.lease(&kinds);
    let own = |snapshot: &Snapshot, kind| {
        snapshot.list(kind).map(|all| all.iter().filter(|it| it.key.starts_with(&desk.namespace)).count())
    };
    loop {
        let snapshot = lease.snapshot();
        if counts.iter().all(|(kind, count)| own(&snapshot, kind) == Ok(*count)) {
            return;
        }
        tokio::time::timeout(TIMEOUT, lease.changed()).await.unwrap();
    }
}

async fn serves(desk: &Desk, shares: usize) {
    store_holds(desk, &[STORAGE_NODE, "Deployment.apps", "Service", "PersistentVolume"].map(|kind| (kind, shares)))
        .await;
}

async fn nfs_lives_and_goes(desk: &Desk) {
    let (one, two) = ("{nodeName: node-1, directories: [/srv/a]}", "{nodeName: node-2, directories: [/srv/b]}");
    let edited = async |entries: &[&str]| {
        desk.save(cluster(desk, "nfs", "nfs", entries), vec![desk.base(STORAGE_CLUSTER, "nfs").await]).await
    };
    desk.create(cluster(desk, "nfs", "nfs", &[one])).await;
    let (service, volume) = (desk.get("service/nfs-node-1"), desk.get("pv/storage.nfs-node-1"));
    assert_eq!(volume["spec"]["nfs"]["server"], service["spec"]["clusterIP"]);
    assert_eq!(service["metadata"]["ownerReferences"][0]["uid"], desk.get("storagenode/nfs-node-1")["metadata"]["uid"]);
    serves(desk, 1).await;

    let added = edited(&[one, two]).await;
    let made = [
        "StorageNode nfs-node-2",
        "Deployment nfs-node-2",
        "Service nfs-node-2",
        "PersistentVolume storage.nfs-node-2",
    ];
    assert_eq!(titles(&added)[1..], made.map(|it| format!("Create {it}")));
    desk.apply(added).await;
    serves(desk, 2).await;
    assert_eq!(titles(&edited(&[two, one]).await), ["Update StorageCluster nfs"]);

    let read_only = "{nodeName: node-2, directories: [/srv/b], nfs: {readOnly: true}}";
    desk.apply(edited(&[one, read_only]).await).await;
    assert_eq!(desk.get("pv/storage.nfs-node-2")["spec"]["nfs"]["readOnly"], true);
    serves(desk, 2).await;

    desk.apply(
        qd_console::placement::propose_storage_claim(
            &desk.console.connections,
            &desk.console.changes,
            &desk.reference(STORAGE_NODE, "nfs-node-1"),
        )
        .await
        .unwrap(),
    )
    .await;
    desk.kubectl("wait pvc/nfs-node-1 --for=jsonpath={.status.phase}=Bound --timeout=120s");
    store_holds(desk, &[("PersistentVolumeClaim", 1)]).await;
    let while_claimed = edited(&[read_only]).await;
    assert!(notes(&while_claimed).contains("still claimed") && while_claimed.names_to_type == ["nfs-node-1"]);
    assert!(titles(&while_claimed).iter().all(|title| !title.contains("node-2")), "{while_claimed:#?}");

    let address = desk.get("service/nfs-node-1")["spec"]["clusterIP"].clone();
    let removal = desk.console.changes.apply(&while_claimed.id, &["nfs-node-1".to_owned()]).await.unwrap();
    let removal = desk.console.history.settled(&removal).await.unwrap();
    store_holds(desk, &[(STORAGE_NODE, 1), ("Service", 1), ("PersistentVolume", 2)]).await;
    desk.undo(&removal).await;
    serves(desk, 2).await;
    let volume = desk.get("pv/storage.nfs-node-1");
    assert_eq!(desk.get("service/nfs-node-1")["spec"]["clusterIP"], address);
    assert_eq!((volume.text("status.phase"), volume.has("metadata.deletionTimestamp")), ("Bound", false));
    assert_eq!(volume["spec"]["claimRef"]["uid"], desk.get("pvc/nfs-node-1")["metadata"]["uid"]);

    desk.kubectl("delete pvc/nfs-node-1");
    store_holds(desk, &[("PersistentVolumeClaim", 0)]).await;
    let deleted = desk.apply(delete(desk, STORAGE_CLUSTER, "nfs").await).await;
    serves(desk, 0).await;

    desk.undo(&deleted).await;
    serves(desk, 2).await;
    assert_eq!(
        desk.get("pv/storage.nfs-node-1")["spec"]["nfs"]["server"],
        desk.get("service/nfs-node-1")["spec"]["clusterIP"]
    );
}

async fn claims_choose_the_cluster_by_its_class(desk: &Desk) {
    let spec = "{storageClassName: storage.nfs, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1500M}}}";
    let claim = |name| desk.manifest("v1", "PersistentVolumeClaim", name, &format!("spec: {spec}"));
    let is_bound = |name: &str| {
        wait_until_created(&format!("pvc/{name}"), &desk.namespace);
        desk.kubectl(&format!("wait pvc/{name} --for=jsonpath={{.status.phase}}=Bound --timeout=120s"));
        let volume = desk.get(&format!("pv/{}", desk.get(&format!("pvc/{name}")).text("spec.volumeName")));
        assert_eq!(volume.text("spec.nfs.path"), format!("/exports/claims/storage/{name}"));
        // The other node is read-only.
        assert_eq!(volume["spec"]["nfs"]["server"], desk.get("service/nfs-node-1")["spec"]["clusterIP"]);
    };
    desk.create(claim("notes")).await;
    is_bound("notes");

    desk.kubectl("delete pvc/notes");
    desk.kubectl("wait pv/storage.nfs.storage.notes --for=jsonpath={.status.phase}=Released --timeout=120s");
    let once_released = async {
        loop {
            let review = desk.save(claim("notes"), Vec::new()).await;
            if notes(&review).contains("the data that an earlier claim left") {
                return review;
            }
        }
    };
    desk.apply(tokio::time::timeout(TIMEOUT, once_released).await.unwrap()).await;
    is_bound("notes");

    let pod = "{metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: 'db:1'}]}}";
    let set = format!(
        "spec:\n  replicas: 2\n  podManagementPolicy: Parallel\n  selector: {{matchLabels: {{app: db}}}}\n  \
         template: {pod}\n  volumeClaimTemplates: [{{metadata: {{name: data}}, spec: {spec}}}]"
    );
    desk.create(desk.manifest("apps/v1", "StatefulSet", "db", &set)).await;
    ["data-db-0", "data-db-1"].into_iter().for_each(is_bound);

    LAB.apply(&claim("outside")).unwrap();
    desk.kubectl("wait pvc/outside --for=jsonpath={.status.phase}=Pending --timeout=120s");
    store_holds(desk, &[("PersistentVolumeClaim", 4)]).await;
    let base = desk.base(STORAGE_CLUSTER, "nfs").await;
    desk.apply(desk.save(base.text.clone(), vec![base]).await).await;
    is_bound("outside");
}

async fn gluster_starts_its_daemons(desk: &Desk) {
    let brick = |n| format!("{{nodeName: node-{n}, storageNetwork: {{ips: [10.0.0.{n}]}}, devices: [/dev/sd{n}]}}");
    let review = desk.save(cluster(desk, "bricks", "glusterfs", &[&brick(1), &brick(2), &brick(3)]), Vec::new()).await;
    let shown = format!("{review:?}");
    assert!(review.destructive && (1..=3).all(|n| shown.contains(&format!("text: \"/dev/sd{n}\""))), "{shown}");
    desk.apply(review).await;
    assert!(desk.get("deployment/bricks-node-3").flag("spec.template.spec.hostNetwork"));
    assert_eq!(desk.get("storagenode/bricks-node-3").int("spec.glusterfs.zone"), Some(1));
}

#[tokio::test(flavor = "multi_thread")]
async fn storage_is_served_without_an_operator() {
    let desk = Desk::on_lab("storage").await;
    desk.apply(qd_console::placement::propose_storage_kinds(&desk.console.changes, &desk.connection).await.unwrap())
        .await;
    let mut status = desk.console.connections.session(&desk.connection).await.unwrap().connection.status();
    let is_served =
        status.wait_for(|it| it.kinds.iter().filter(|kind| kind.id.group() == "storage.coreos.com").count() == 2);
    drop(tokio::time::timeout(TIMEOUT, is_served).await.unwrap().unwrap());
    nfs_lives_and_goes(&desk).await;
    claims_choose_the_cluster_by_its_class(&desk).await;
    gluster_starts_its_daemons(&desk).await;
}

#[tokio::test]
async fn a_type_is_fixed_and_a_strangers_name_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let desk = Desk::on_folder(folder.path()).await;
    let entry = "{nodeName: a, directories: [/exports]}";
    let stranger = desk.manifest("v1", "Service", "new-a", "spec: {ports: [{port: 80}]}");
    fs::write(folder.path().join("all.yaml"), format!("{}---\n{stranger}", cluster(&desk, "old", "mock", &[entry])))
        .unwrap();
    let retyped = desk.edit(&desk.base(STORAGE_CLUSTER, "old").await, "mock", "nfs").await;
    assert!(retyped.blocked.is_some() && notes(&retyped).contains("cannot change"));
    let clashing = desk.save(cluster(&desk, "new", "nfs", &[entry]), Vec::new()).await;
    assert!(clashing.blocked.is_some() && notes(&clashing).contains("Service default/new-a exists"));
}

#[tokio::test]
async fn the_samples_storage_is_what_applying_it_makes() {
    let data = tempfile::tempdir().unwrap();
    let desk = Desk { console: open(data.path()).await, connection: SAMPLE.into(), namespace: "storage".into(), data };
    for name in ["shares", "bricks"] {
        let base = desk.base(STORAGE_CLUSTER, name).await;
        let review = desk.save(base.text.clone(), vec![base]).await;
        assert!(
            review.steps.is_empty() && review.findings.iter().all(|it| it.severity == Severity::Warning),
            "{review:#?}"
        );
    }
}

#[tokio::test]
#[ignore = "needs Quartermaster's examples in ../shared"]
async fn upstreams_examples_open_in_the_form_and_save_unchanged() {
    let examples =
        fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../../../shared/quartermaster/examples")).unwrap();
    for example in examples.map(|it| it.unwrap().path()).filter(|it| it.extension().is_some_and(|it| it == "yaml")) {
        let (folder, text) = (tempfile::tempdir().unwrap(), fs::read_to_string(&example).unwrap());
        let (copy, document) = (folder.path().join("cluster.yaml"), qd_manifest::read_one(&text).unwrap());
        fs::write(&copy, &text).unwrap();
        let snapshot = Snapshot::default();
        let context = Context { existing: true, ..Context::new(&document, &snapshot) };
        let sections = registry::kind(STORAGE_CLUSTER).form(&document).unwrap().view(&context, &[]);
        let nodes = &sections.iter().find(|section| section.label == "Nodes").unwrap().children[0];
        assert_eq!(nodes.children.len(), document.list("spec.storageNodes").len(), "{example:?}");

        let desk = Desk::on_folder(folder.path()).await;
        let base = desk.base(STORAGE_CLUSTER, document.text("metadata.name")).await;
        let review = desk.save(base.text.clone(), vec![base]).await;
        assert!(review.steps.iter().all(|step| step.kind != STORAGE_CLUSTER), "{example:?}");
        // swift.yaml repeats an address.
        if review.findings.iter().all(|finding| finding.rule != "storage.ip.duplicate") {
            desk.apply(review).await;
        }
        assert_eq!(fs::read_to_string(&copy).unwrap(), text);
    }
}
