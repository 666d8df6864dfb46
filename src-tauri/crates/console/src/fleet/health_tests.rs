//! The health of federated workloads and their fit in a member, on objects that KubeAdmiral's controllers wrote.

use std::path::Path;

use qd_kinds::registry;
use qd_manifest::Json;
use qd_model::kubeadmiral::annotations::POLICY_LABEL;
use qd_model::kubeadmiral::{CLUSTER, COLLECTED, Federation, HEALTH_READS, OBJECT, OVERRIDE_POLICY, POLICY, Workload};
use qd_model::kubernetes::{DEPLOYMENT, NAMESPACE, NODE};
use qd_model::{Availability, Health, Object, Snapshot};
use serde_json::{Value, json};

use super::arrivals::{Arrivals, with_saved};
use super::fit::MemberFits;

const WEB_RECORD: &str = "web-deployments.apps";

/// A host's objects at one moment. `shop/web` has 3 replicas duplicated, and `shop/api` 8 divided, over m1 and m2.
pub(crate) struct Recorded(Vec<Object>);

impl Recorded {
    pub fn read(situation: &str) -> Self {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests/fixtures/kubeadmiral/health");
        let text = std::fs::read_to_string(folder.join(format!("{situation}.jsonl"))).unwrap();
        Self(text.lines().filter_map(|line| Object::from_document(serde_json::from_str(line).unwrap())).collect())
    }

    pub fn snapshot(&self) -> Snapshot {
        let served = HEALTH_READS.iter().chain(&[NODE, "Pod"]);
        served.fold(registry::snapshot(&self.0), |snapshot, kind| snapshot.marked(kind, Availability::Complete))
    }

    fn object(&mut self, kind: &str, name: &str) -> &mut Value {
        &mut self.0.iter_mut().find(|it| it.kind == kind && it.value.text("metadata.name") == name).unwrap().value
    }

    fn edit(mut self, kind: &str, name: &str, change: impl FnOnce(&mut Value)) -> Self {
        change(self.object(kind, name));
        self
    }

    fn row(&self, name: &str) -> String {
        row(&self.snapshot(), DEPLOYMENT, name)
    }
}

/// The first two cells, and the problem.
fn row(snapshot: &Snapshot, kind: &str, name: &str) -> String {
    let rows = registry::kind(kind).rows(snapshot.list(kind).unwrap(), snapshot);
    let (_, row) = rows.iter().find(|(entry, _)| *entry.meta.name == *name).unwrap();
    let cells = row.cells.iter().take(2).map(|cell| cell.as_text().into_owned());
    cells.chain(row.problem.as_deref().map(str::to_owned)).collect::<Vec<_>>().join(" ").trim().to_owned()
}

fn healthy() -> Recorded {
    Recorded::read("healthy")
}

#[test]
fn health_is_judged_against_the_placement_and_its_overrides() {
    assert_eq!([healthy().row("web"), healthy().row("api")], ["6/6 Available", "8/8 Available"]);
    assert_eq!(Recorded::read("overridden").row("web"), "7/7 Available");
    let held = Recorded::read("held-up");
    assert!(held.row("web").starts_with("7/9 Held up "), "{}", held.row("web"));
    assert_eq!(held.row("api"), "8/8 Available");
}

#[test]
fn a_member_that_is_not_ready_is_stale_before_the_record_says_so() {
    let cause = "4/7 Degraded m2 is not ready: Cluster is not reachable.";
    let at_once = Recorded::read("dead-member-at-once");
    assert_eq!(at_once.row("web"), format!("{cause} It last reported 3 of 3 ready."));
    assert_eq!(row(&at_once.snapshot(), COLLECTED, WEB_RECORD), "m1 4/4, m2 (stale)");
    assert_eq!(Recorded::read("dead-member-later").row("web"), cause);

    let joined_only = json!([{"type": "Joined", "status": "True"}]);
    let both = at_once.edit(CLUSTER, "m1", |cluster| cluster["status"]["conditions"] = joined_only);
    assert!(both.row("web").starts_with("0/7 Stale m1 is not ready."));
}

#[test]
fn a_rollout_that_hangs_is_explained_by_the_members_reports() {
    let snapshot = Recorded::read("broken-image").snapshot();
    let api = snapshot.look_up(DEPLOYMENT, "shop", "api").unwrap().unwrap();
    let fleet = Federation::new(&snapshot).health_of(api).unwrap();
    assert_eq!((fleet.health, fleet.counts()), (Health::Working, (6, 8)));
    let cause = "m1: 2 of 4 replicas are up to date, and 2 pods are not available.";
    assert_eq!(fleet.members[0].named_cause().unwrap(), cause);

    let overdue = json!([{"type": "Progressing", "status": "False", "message": "It has timed out."}]);
    let stalled = Recorded::read("broken-image").edit(COLLECTED, "api-deployments.apps", |collected| {
        collected["clusters"][1]["collectedFields"]["status"]["conditions"] = overdue;
    });
    assert_eq!(stalled.row("api"), format!("6/8 Stalled m2: It has timed out. {cause}"));
}

#[test]
fn nothing_is_available_until_every_member_reports_on_the_latest_change() {
    let cases = [
        (DEPLOYMENT, "web", "/metadata/generation", json!(99)),
        (DEPLOYMENT, "web", "/metadata/labels", json!({POLICY_LABEL: "another"})),
        (OBJECT, WEB_RECORD, "/metadata/generation", json!(99)),
        (OBJECT, WEB_RECORD, "/status/clusters/0/lastObservedGeneration", json!(99)),
        (OBJECT, WEB_RECORD, "/status/clusters/1/status", json!("PendingCreate")),
        (COLLECTED, WEB_RECORD, "/clusters/0/collectedFields/metadata/generation", json!(99)),
        (COLLECTED, WEB_RECORD, "/clusters/1/collectedFields/status/updatedReplicas", json!(1)),
    ];
    for (kind, name, pointer, value) in cases {
        let changed = healthy().edit(kind, name, |object| *object.pointer_mut(pointer).unwrap() = value);
        assert_eq!(changed.row("web"), "6/6 Progressing", "{kind} {pointer}");
    }
}

#[test]
fn each_way_to_fall_short_has_its_word() {
    let cases = [
        (OBJECT, "/status/clusters/0/status", json!("UpdateFailed"), "6/6 Not delivered m1: KubeAdmiral reports"),
        (COLLECTED, "/clusters/0/collectedFields/status/readyReplicas", json!(0), "3/6 Degraded m1: 0 of 3"),
        (COLLECTED, "/clusters/0/collectedFields/status/conditions", json!(7), "6/6 Not reported m1:"),
        (OBJECT, "/spec/placements", json!([]), "Not placed KubeAdmiral found no member"),
    ];
    for (kind, pointer, value, expected) in cases {
        let shown = healthy().edit(kind, WEB_RECORD, |object| *object.pointer_mut(pointer).unwrap() = value).row("web");
        assert!(shown.starts_with(expected), "{shown}");
    }
    let dropped =
        healthy().edit(OBJECT, "api-deployments.apps", |it| it["spec"]["template"]["spec"]["replicas"] = 10.into());
    assert_eq!(dropped.row("api"), "8/8 Partly placed Only 8 of its 10 replicas are placed.");
    let waiting = healthy().edit(OBJECT, WEB_RECORD, |record| record["metadata"]["generation"] = 99.into());
    let shown = row(&waiting.snapshot().without(POLICY, |_| true), DEPLOYMENT, "web");
    assert!(shown.starts_with("6/6 Held up Its propagation policy"), "{shown}");
}

#[test]
fn a_list_that_was_not_read_gives_no_green() {
    for kind in [CLUSTER, OBJECT, COLLECTED] {
        for (availability, word) in [(Availability::Loading, "Checking"), (Availability::Forbidden, "Not known")] {
            let shown =
                row(&healthy().snapshot().without(kind, |_| true).marked(kind, availability), DEPLOYMENT, "web");
            assert!(shown.ends_with(word), "{kind}: {shown}");
        }
    }
}

#[test]
fn a_policy_label_means_nothing_on_a_cluster_that_is_no_host() {
    assert_eq!(row(&healthy().snapshot().marked(CLUSTER, Availability::Absent), DEPLOYMENT, "web"), "6/3 Progressing");
}

#[test]
fn other_kinds_are_judged_by_their_own_status() {
    let complete = json!({"succeeded": 1, "conditions": [{"type": "Complete", "status": "True"}]});
    let daemons = json!({"desiredNumberScheduled": 5, "currentNumberScheduled": 5, "updatedNumberScheduled": 5, "numberReady": 4});
    for (api_version, kind, status, expected) in [
        ("batch/v1", "Job.batch", complete, "2/2 Complete"),
        ("batch/v1", "CronJob.batch", json!({}), "Scheduled"),
        ("apps/v1", "DaemonSet.apps", daemons, "8/10 Degraded m1: 4 of 5 replicas are ready."),
    ] {
        let retype = |object: &mut Value| {
            (object["apiVersion"], object["kind"]) = (api_version.into(), kind.split('.').next().into());
            object["spec"] = json!({});
        };
        let mut host = healthy().edit(OBJECT, WEB_RECORD, |record| retype(&mut record["spec"]["template"]));
        for member in host.object(COLLECTED, WEB_RECORD)["clusters"].as_array_mut().unwrap() {
            member["collectedFields"] = json!({"status": status});
        }
        let mut source = host.object(DEPLOYMENT, "web").clone();
        retype(&mut source);
        host.0.extend(Object::from_document(source));
        let shown = row(&host.snapshot(), kind, "web");
        assert!(shown.starts_with(expected), "{shown}");
    }
}

#[test]
fn the_node_preview_and_admission_are_run_on_what_a_member_receives() {
    let mut host = Recorded::read("overridden");
    let mut web = host.object(DEPLOYMENT, "web").clone();
    web["spec"]["template"]["spec"]["containers"][0]["resources"] = json!({"requests": {"cpu": "1"}});
    let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}});
    host.0.extend(Object::from_document(namespace.clone()));
    let host = host.snapshot();
    let fit = |cpu: u32, more: &[Value]| {
        let status = json!({"allocatable": {"cpu": cpu.to_string(), "memory": "8Gi", "pods": "9"}});
        let node = json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "n1"}, "status": status});
        let objects: Vec<_> = more.iter().cloned().chain([node]).filter_map(Object::from_document).collect();
        let member = registry::snapshot(&objects).marked(NAMESPACE, Availability::Complete);
        let received = Arrivals::after_saving(&host, &host, &[Workload::read(&web)], &[]).by_cluster.remove("m1");
        let mut all = MemberFits::default();
        all.preview("m1", &"member".into(), &host, member, received.unwrap());
        let fit = all.fits.remove(0);
        (fit.headline, fit.preview.health, fit.starting.is_some())
    };
    let there = [namespace];
    assert_eq!(fit(8, &there), ("m1 gets 4 replicas, and all fit".to_owned(), Health::Healthy, true));
    assert_eq!(fit(3, &there), ("m1 gets 4 replicas, of which 3 fit".to_owned(), Health::Warning, true));
    assert_eq!(fit(8, &[]), ("m1 gets 4 replicas, and all fit".to_owned(), Health::Neutral, false));
    let limits = json!({"hard": {"pods": "1"}, "used": {"pods": "0"}});
    let metadata = json!({"name": "small", "namespace": "shop"});
    let quota =
        json!({"apiVersion": "v1", "kind": "ResourceQuota", "metadata": metadata, "spec": limits, "status": limits});
    assert_eq!(fit(8, &[there[0].clone(), quota]).0, "m1 gets 4 replicas, of which 1 fits");
}

#[test]
fn an_edit_of_a_policy_is_previewed_only_where_it_changes_a_copy() {
    let host = Recorded::read("overridden");
    let arrivals = |kind: &str, mode: &str, change: &dyn Fn(&mut Value)| -> Vec<String> {
        let is_it = |it: &&Object| it.kind == kind && it.value.text("spec.schedulingMode") == mode;
        let mut saved = [host.0.iter().find(is_it).unwrap().clone()];
        change(&mut saved[0].value["spec"]);
        let before = host.snapshot();
        let all = Arrivals::after_saving(&before, &with_saved(&before, &saved), &[], &saved).by_cluster;
        let describe = |(cluster, copies): (&String, &Vec<Object>)| {
            format!("{cluster} {} {}", copies[0].value.text("metadata.name"), copies[0].value["spec"]["replicas"])
        };
        all.iter().map(describe).collect()
    };
    let six = json!([{"path": "/spec/replicas", "operator": "replace", "value": 6}]);
    assert_eq!(arrivals(OVERRIDE_POLICY, "", &|_| {}), [""; 0]);
    let raise = |spec: &mut Value| spec["overrideRules"][0]["overriders"]["jsonpatch"] = six.clone();
    assert_eq!(arrivals(OVERRIDE_POLICY, "", &raise), ["m1 web 6"]);

    let only_m2 = |spec: &mut Value| spec["placement"] = json!([{"cluster": "m2"}]);
    assert_eq!(arrivals(POLICY, "Divide", &only_m2), ["m2 api 8"]);
    let quietly = |spec: &mut Value| {
        only_m2(spec);
        spec["reschedulePolicy"] = json!({"rescheduleWhen": {"policyContentChanged": false}});
    };
    assert_eq!(arrivals(POLICY, "Divide", &quietly), [""; 0]);
}
