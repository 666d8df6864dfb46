//! How many more replicas fit, and how many nodes the pending pods need.

use super::*;

fn fill() -> Value {
    json!({"type": "fill", "kind": "Deployment.apps", "key": "default/web"})
}

fn enough(like: &str) -> Value {
    json!({"type": "addEnough", "like": like})
}

fn said(answer: &NodeWhatIf) -> Vec<&str> {
    answer.answers.iter().flat_map(|it| [&it.headline].into_iter().chain(&it.details)).map(String::as_str).collect()
}

fn two_nodes(web: Value, more: &[Value]) -> Vec<Value> {
    let cordoned = node("c", "x", "4").with("spec.unschedulable", true);
    [&[node("a", "x", "4"), node("b", "y", "2500m"), cordoned], &running(web, &["a"])[..], more].concat()
}

#[test]
fn replicas_are_limited_by_the_nodes_a_quota_or_affinity() {
    let web = workload("Deployment", "web", 1, "1");
    let by_nodes = suppose(json!([fill()]), &two_nodes(web.clone(), &[]));
    assert_eq!(
        said(&by_nodes),
        [
            "5 more replicas of default/web fit, 6 in all",
            "Limited by CPU on 2 nodes.",
            "Kept away by a cordon on 1 node."
        ]
    );
    assert!(matches!(by_nodes.answers[0].change, Some(NodeChange::Scale { replicas: 6, .. })));

    let by_quota = suppose(json!([fill()]), &two_nodes(web.clone(), &[quota(json!({"requests.cpu": "3500m"}))]));
    assert_eq!(said(&by_quota)[0], "2 more replicas of default/web fit, 3 in all");
    assert!(said(&by_quota)[1].starts_with("Limited by the quota `team`"));
    assert_eq!(said(&by_quota)[2], "The nodes have room for 5 more.");
    assert_eq!(by_quota.nodes.iter().map(|node| node.pods).sum::<u32>(), 3);

    let apart = suppose(json!([fill()]), &two_nodes(kept_apart(web, HOST), &[]));
    assert_eq!(
        said(&apart)[..2],
        ["1 more replica of default/web fits, 2 in all", "Limited by pod anti-affinity on 2 nodes."]
    );
}

#[test]
fn what_fits_follows_the_other_changes() {
    let cluster = two_nodes(workload("Deployment", "web", 1, "1"), &[]);
    assert_eq!(suppose(json!([fill(), drain(&["a"])[0]]), &cluster).answers[0].number, 1);
    let smaller = json!({"container": "main", "cpu": "500m", "memory": ""});
    let smaller = json!({"type": "requests", "kind": "Deployment.apps", "key": "default/web", "requests": smaller});
    assert_eq!(suppose(json!([smaller, fill()]), &cluster).answers[0].number, 12);
    let none = suppose(json!([fill(), drain(&["a"])[0], drain(&["b"])[0]]), &cluster);
    assert_eq!(said(&none)[0], "There is room for only 0 of the 1 replica of default/web");
    assert_eq!(none.answers[0].change, None);
}

#[test]
fn new_nodes_give_room_to_their_daemons_and_the_hopeless_are_named() {
    let mut cluster =
        vec![node("new-1", "x", "4"), pod("full", "3").with("spec.nodeName", "new-1"), pod("huge", "3500m")];
    cluster.extend((0..5).map(|number| pod(&format!("job-{number}"), "2")));
    assert_eq!(
        said(&suppose(json!([enough("new-1")]), &cluster)),
        ["4 nodes like new-1 would place all 6 pending pods"]
    );

    cluster.push(workload("DaemonSet", "agent", 0, "1"));
    let answer = suppose(json!([enough("new-1")]), &cluster);
    assert_eq!(said(&answer)[0], "5 nodes like new-1 would place 5 of 6 pending pods");
    assert_eq!(said(&answer)[2], "Each gives 1 CPU and 0 B of memory to 1 daemon pod.");
    assert_eq!(fates(&answer)[..2], ["huge Pending", "job-0 Starts new-2"]);
    assert_eq!(answer.moves[0].reason, "No node fits. On a new one: needs 3.5 CPU, 3 free.");
}

#[test]
fn each_new_node_is_a_host_of_its_own_in_the_same_zone() {
    let scale = json!({"type": "scale", "kind": "Deployment.apps", "key": "default/web", "replicas": 5});
    let with = |label| {
        let cluster = two_nodes(kept_apart(workload("Deployment", "web", 1, "100m"), label), &[]);
        said(&suppose(json!([scale, enough("a")]), &cluster))[0].to_owned()
    };
    assert_eq!(with(HOST), "3 nodes like a would place all 3 pending pods");
    assert_eq!(with(ZONE), "No number of nodes like a would place the 3 pending pods");
}

#[test]
fn nodes_are_counted_for_the_pods_that_a_lost_zone_displaces() {
    let cluster =
        [vec![node("a", "x", "8"), node("b", "y", "2")], running(workload("Deployment", "web", 7, "1"), &["a"; 7])]
            .concat();
    let lose = json!({"type": "loseZone", "zone": "x"});
    assert_eq!(suppose(json!([lose, enough("b")]), &cluster).answers[0].number, 3);
    assert_eq!(said(&suppose(json!([enough("b")]), &cluster)), ["No pod is pending, so no node is needed"]);
    let refusal = try_to_suppose(json!([lose, enough("a")]), &cluster).unwrap_err();
    let text = "A node like `a` would be in the zone that is lost, so it must be like a node of another zone";
    assert_eq!(refusal.to_string(), text);
}
