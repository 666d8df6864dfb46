//! Lets the lab's kube-scheduler place seeded pods, then replays each of its attempts through the preview.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use qd_lab::{Lab, Options};
use qd_manifest::Json;
use qd_scheduler::nodes::{NodeFit, NodeRanking};
use serde_json::{Value, json};

use crate::fixtures::*;
use crate::generate::Dice;

const PODS: usize = 140;
const REPLICAS: usize = 10;
const SELECTED_NODE: &str = r#"metadata.annotations["volume.kubernetes.io/selected-node"]"#;

/// What the scheduler logged of one try at one pod.
#[derive(Debug, Default)]
struct Attempt {
    pod: String,
    scores: BTreeMap<(String, String), u32>,
    refusal: Option<String>,
}

fn attempts(log: &str) -> Vec<Attempt> {
    let mut attempts: Vec<Attempt> = Vec::new();
    for line in log.lines() {
        let field = |name: &str| {
            let rest = line.split_once(&format!(" {name}=")).unwrap().1;
            serde_json::Deserializer::from_str(rest).into_iter::<Value>().next().unwrap().unwrap().shown("")
        };
        if line.contains(r#""Attempting to schedule pod""#) {
            attempts.push(Attempt { pod: field("pod").rsplit('/').next().unwrap().to_owned(), ..Attempt::default() });
        } else if line.contains(r#""Plugin scored node for pod""#) {
            attempts
                .last_mut()
                .unwrap()
                .scores
                .insert((field("node"), field("plugin")), field("score").parse().unwrap());
        } else if line.contains(r#""Unable to schedule pod; no fit; waiting""#) {
            attempts.last_mut().unwrap().refusal = Some(field("err"));
        }
    }
    attempts
}

pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(180);
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(250));
    }
}

pub fn list(lab: &Lab, kinds: &str) -> Vec<Value> {
    lab.get(&[kinds, "--all-namespaces"]).unwrap().list("items").to_vec()
}

fn find<'a>(objects: &'a [Value], kind: &str, name: &str) -> Option<&'a Value> {
    objects.iter().find(|object| object["kind"] == kind && object.text("metadata.name") == name)
}

fn claim_of<'a>(pod: &Value, objects: &'a [Value]) -> Option<&'a Value> {
    find(objects, "PersistentVolumeClaim", pod.list("spec.volumes").first()?.text("persistentVolumeClaim.claimName"))
}

/// The lab has no provisioner, so a pod that waits for a new volume shows its node only on its claim.
fn node_of<'a>(pod: &'a Value, objects: &'a [Value]) -> Option<&'a str> {
    let selected = || SELECTED_NODE.parse::<qd_manifest::FieldPath>().unwrap().get(claim_of(pod, objects)?)?.as_str();
    pod.stated("spec.nodeName").or_else(selected)
}

fn assert_agreement(ours: &NodeRanking, attempt: &Attempt, node: Option<&str>, pod: &Value) {
    let context = format!("{attempt:?}\n{pod}\n{ours:?}");
    match (&attempt.refusal, &ours.summary) {
        (Some(refusal), Some(summary)) => assert!(refusal.starts_with(summary), "{context}"),
        (None, None) => assert!(ours.names(NodeFit::Best).contains(&node.unwrap()), "{node:?} {context}"),
        _ => panic!("only one finds a node: {context}"),
    }
    let scores = ours.nodes.iter().flat_map(|node| {
        ours.plugins.iter().zip(&node.scores).map(|(plugin, score)| ((node.name.clone(), plugin.clone()), *score))
    });
    assert_eq!(scores.collect::<BTreeMap<_, _>>(), attempt.scores, "{context}");
}

/// Pods held to a node of their own, which meet each expected refusal whatever happens to the others.
/// The scheduler breaks ties at random, so chance alone would not.
fn cornered() -> Vec<Value> {
    let held = |name: &str| pod(name, "0").with("metadata.labels.app", name).with("spec.nodeSelector.corner", "yes");
    let using = |name, claim| held(name).with("spec.volumes", mounting(claim));
    let bound = |name| claim(name, "", "1Gi").with("spec.volumeName", name);
    let peers = |app| json!({"labelSelector": {"matchLabels": {"app": app}}, "topologyKey": HOST});
    let spread = peers("anchor").with("maxSkew", 1).with("minDomains", 2).with("whenUnsatisfiable", "DoNotSchedule");
    let driver = json!({"name": "disk.example.org", "nodeID": "corner", "allocatable": {"count": 1}});
    let exclusive = |object: Value| object.with("spec.accessModes[0]", "ReadWriteOncePod");
    let unlimited = |name| volume(name, "", "1Gi").with("spec.csi.driver", "local.example.org");
    vec![
        node("corner", "d", "64").with("metadata.labels.corner", "yes").with("status.allocatable.pods", "500"),
        object("storage.k8s.io/v1", "CSINode", "corner").with("spec.drivers", json!([driver])),
        exclusive(volume("only", "", "1Gi")),
        exclusive(bound("only")),
        volume("extra", "", "1Gi"),
        bound("extra"),
        unlimited("far").with("metadata.labels", json!({ZONE: "a"})),
        bound("far"),
        unlimited("tied").with("spec.nodeAffinity.required", only_where(ZONE, "a")),
        bound("tied"),
        claim("huge", "local", "1Ti"),
        claim("classless", "nowhere", "1Gi"),
        held("anchor")
            .with("spec.nodeName", "corner")
            .with("spec.volumes", mounting("only"))
            .with(&format!("spec.affinity.podAntiAffinity.{REQUIRED}"), json!([peers("shunned")])),
        held("shunned"),
        held("crowding").with("metadata.labels.app", "anchor").with("spec.topologySpreadConstraints", json!([spread])),
        using("rival", "only"),
        using("one-too-many", "extra"),
        using("out-of-zone", "far"),
        using("out-of-reach", "tied"),
        using("unserved", "huge"),
        using("unbound", "classless"),
    ]
}

/// Returns every refusal and every plugin that came up.
fn compare(seed: u64) -> BTreeSet<String> {
    let lab = Lab::start(Options { controller_manager: true, ..Options::bare() }).unwrap();
    let written = [Dice::new(seed).world(PODS), cornered()].concat();
    let is_unplaced = |it: &Value| it["kind"] == "Pod" && !it.has("spec.nodeName");
    let pods = written.iter().filter(|it| is_unplaced(it)).count() + REPLICAS;
    lab.create(&written).unwrap();
    lab.create(&[workload("Deployment", "api", REPLICAS as u32, "50m")]).unwrap();

    let everything = "nodes,csinodes,namespaces,services,sc,pv,pvc,deployments,replicasets,pods";
    let mut cluster = eventually("the controllers have settled", || {
        let all = list(&lab, everything);
        let is_busy =
            |it: &Value| it["status"]["phase"] == "Pending" && (it.has("spec.capacity") || it.has("spec.volumeName"));
        (all.iter().filter(|it| is_unplaced(it)).count() == pods && !all.iter().any(is_busy)).then_some(all)
    });
    cluster.retain(|object| !is_unplaced(object));

    lab.start_scheduler(10).unwrap();
    let (attempts, end) = eventually("every pod has had its turn", || {
        let mut attempts = attempts(&lab.scheduler_log());
        // Retries would race with the volume controller, so the comparison ends at the first.
        let mut seen = BTreeSet::new();
        attempts.truncate(attempts.iter().take_while(|attempt| seen.insert(attempt.pod.clone())).count());
        let end = list(&lab, "pods,pv,pvc");
        let is_settled =
            |it: &Attempt| it.refusal.is_some() || node_of(find(&end, "Pod", &it.pod).unwrap(), &end).is_some();
        (attempts.len() == pods && attempts.iter().all(is_settled)).then_some((attempts, end))
    });

    let mut covered = BTreeSet::new();
    for attempt in &attempts {
        let stored = find(&end, "Pod", &attempt.pod).unwrap();
        let subject = find(&written, "Pod", &attempt.pod).cloned().unwrap_or_else(|| {
            let placed =
                cluster.iter().filter(|it| it["kind"] == "Pod" && it.text("metadata.labels.app") == "api").count();
            find(&cluster, "Deployment", "api").unwrap().clone().with("spec.replicas", placed + 1)
        });
        let node = node_of(stored, &end).filter(|_| attempt.refusal.is_none());
        assert_agreement(&preview_of(&subject, &cluster).first, attempt, node, &subject);
        covered.extend(attempt.refusal.iter().chain(attempt.scores.keys().map(|(_, plugin)| plugin)).cloned());

        if let Some(node) = node {
            cluster.push(stored.clone().with("spec.nodeName", node));
            let claim = claim_of(stored, &end);
            let volume = claim.and_then(|claim| find(&end, "PersistentVolume", claim.text("spec.volumeName")));
            for bound in claim.into_iter().chain(volume) {
                cluster.retain(|old| old["metadata"]["uid"] != bound["metadata"]["uid"]);
                cluster.push(bound.clone());
            }
        }
    }
    covered
}

#[test]
fn the_preview_agrees_with_kube_scheduler() {
    let seeds = std::env::var("QD_SCHEDULER_SEEDS").unwrap_or_else(|_| "1".to_owned());
    let covered: Vec<_> = seeds.split(',').flat_map(|seed| compare(seed.parse().unwrap())).collect();
    let expected = [
        "PersistentVolume's node affinity",
        "no available volume zone",
        "persistent volumes to bind",
        "exceed max volume count",
        "ReadWriteOncePod",
        "unbound immediate",
        "topology spread constraints",
        "existing pods anti-affinity",
        "PodTopologySpread",
        "InterPodAffinity",
    ];
    let missed: Vec<_> = expected.iter().filter(|it| !covered.iter().any(|seen| seen.contains(*it))).collect();
    assert!(missed.is_empty(), "these seeds never exercise {missed:?}");
}
