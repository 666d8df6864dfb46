//! Limit ranges, classes and accounts.

use qd_model::kubernetes::{LIMIT_RANGE, RESOURCE_QUOTA};
use qd_model::{Availability, Entries, NoteLevel};

use super::*;

fn class(name: &str, fields: &str) -> String {
    document("scheduling.k8s.io/v1", "PriorityClass", name, fields)
}

#[test]
fn a_maximum_is_the_default_limit_and_that_the_default_request() {
    let stored = snapshot(&range("{type: Container, max: {cpu: 2}, min: {memory: 64Mi}}"));
    let mut admitter = Admitter::new(&stored, true);
    let requests = admit_with(&mut admitter, &app("")).unwrap().summary().requests;
    assert_eq!((requests.cpu, requests.memory), (2000, 64 << 20));
    assert_eq!(
        admitter.take_notes()[0].text,
        "The limit range `bounds` gives container `app` requests.cpu 2, requests.memory 64Mi and limits.cpu 2."
    );
}

#[test]
fn a_stated_limit_is_the_request_before_any_default() {
    let stored = range("{type: Container, defaultRequest: {cpu: 100m}}");
    assert_eq!(admit(&stored, &app("limits: {cpu: 1}")).unwrap().summary().requests.cpu, 1000);
}

#[test]
fn each_bound_is_worded_with_its_numbers() {
    let cases = [
        (
            "{type: Container, min: {cpu: 100m}}",
            "requests: {cpu: 50m}",
            "container `app` has requests.cpu 0.05, and the minimum is 0.1",
        ),
        (
            "{type: Container, max: {memory: 1Gi}}",
            "limits: {memory: 2Gi}",
            "container `app` has limits.memory 2 GiB, and the maximum is 1 GiB",
        ),
        ("{type: Pod, max: {cpu: 1}}", "", "the pod has no limits.cpu, and the maximum is 1"),
        (
            "{type: Container, maxLimitRequestRatio: {cpu: 2}}",
            "requests: {cpu: 1}, limits: {cpu: 3}",
            "container `app` has requests.cpu 1 and has limits.cpu 3, and a limit may be at most 2 times its request",
        ),
        (
            "{type: Container, default: {cpu: 1}}",
            "requests: {cpu: 2}",
            "with its defaults, container `app` requests 2 of cpu with a limit of 1",
        ),
    ];
    for (item, resources, detail) in cases {
        assert_eq!(refusal(&range(item), &app(resources)), format!("the limit range `bounds`: {detail}"));
    }
    assert_eq!(refusal(&range(cases[3].0), &app("requests: {cpu: 1}, limits: {cpu: 2}")), "");
}

#[test]
fn a_pods_bound_counts_sidecars_and_yields_to_pod_level_amounts() {
    let stored = range("{type: Pod, max: {cpu: 3}}");
    let with_init = |policy| {
        format!(
            "initContainers: [{{name: i, {policy} resources: {{limits: {{cpu: 2}}}}}}], {}",
            app("limits: {cpu: 2}")
        )
    };
    assert_eq!(refusal(&stored, &with_init("")), "");
    assert!(refusal(&stored, &with_init("restartPolicy: Always,")).contains("limits.cpu 4"));
    assert_eq!(refusal(&stored, &format!("resources: {{limits: {{cpu: 3}}}}, {}", app(""))), "");
}

#[test]
fn defaults_may_outgrow_pod_level_amounts() {
    let spec = format!("resources: {{requests: {{cpu: 1}}}}, {}", app(""));
    let refused = refusal(&range("{type: Container, defaultRequest: {cpu: 2}}"), &spec);
    assert!(refused.ends_with("the containers request 2 of cpu, above the pod's 1"), "{refused}");
}

#[test]
fn containers_may_not_request_more_than_the_pods_own_limit() {
    let spec = format!("resources: {{limits: {{cpu: 1}}}}, {}", app("requests: {cpu: 2}"));
    assert_eq!(refusal("", &spec), "the server's validation: the containers request 2 of cpu, above the pod's 1");
}

#[test]
fn priority_comes_from_the_named_class_or_the_default() {
    let stored =
        class("normal", "value: 5, globalDefault: true") + &class("polite", "value: 9, preemptionPolicy: Never");
    let priority = |fields: &str| {
        let spec = admit(&stored, &format!("{fields} {}", app("")))?.spec;
        Ok::<_, String>(format!("{} {} {}", spec.priority_class_name, spec.priority.unwrap(), spec.preemption_policy))
    };
    assert_eq!(priority("").unwrap(), "normal 5 PreemptLowerPriority");
    assert_eq!(priority("priorityClassName: polite,").unwrap(), "polite 9 Never");
    assert!(priority("priorityClassName: system-node-critical,").unwrap().contains(" 2000001000 "));
    assert_eq!(
        priority("priorityClassName: gold,").unwrap_err(),
        "the check of the priority class: `gold` does not exist"
    );
    assert!(priority("priority: 7,").unwrap_err().ends_with("states priority 7, where it gets 5"));
    assert!(priority("preemptionPolicy: Never,").is_err());
}

#[test]
fn a_missing_class_comes_before_a_broken_bound() {
    let spec = format!("priorityClassName: gold, {}", app("requests: {cpu: 2}"));
    assert!(refusal(&range("{type: Container, default: {cpu: 1}}"), &spec).ends_with("`gold` does not exist"));
}

#[test]
fn a_runtime_class_adds_overhead_and_placement_rules() {
    let fields = "overhead: {podFixed: {cpu: 250m}}, scheduling: {nodeSelector: {vm: kata}, tolerations: [{key: vm}]}";
    let stored = document("node.k8s.io/v1", "RuntimeClass", "kata", fields);
    let spec = format!("runtimeClassName: kata, {}", app("requests: {cpu: 1}"));
    let pod = admit(&stored, &spec).unwrap();
    assert_eq!((pod.spec.node_selector.get("vm"), pod.spec.tolerations.len()), (Some("kata"), 1));
    let PodSummary { requests, shape, .. } = pod.summary();
    assert_eq!((requests.cpu, shape.quota.limits.get("cpu")), (1250, None));
    assert!(refusal(&stored, &format!("nodeSelector: {{vm: other}}, {spec}")).contains("needs nodes with vm=kata"));
    assert!(refusal(&stored, &format!("overhead: {{cpu: 1}}, {spec}")).contains("another overhead"));
    assert!(refusal("", &format!("overhead: {{cpu: 1}}, {}", app(""))).contains("only a runtime class"));
    assert_eq!(refusal("", &spec), "the check of the runtime class: `kata` does not exist");
}

#[test]
fn a_folder_without_nodes_may_lack_accounts_and_classes() {
    let spec = format!("serviceAccountName: robot, priorityClassName: gold, runtimeClassName: kata, {}", app(""));
    assert_eq!(refusal("", &spec), "the check of the service account: `robot` does not exist");
    assert!(admit_with(&mut Admitter::new(&snapshot(""), false), &spec).is_ok());
    let with_node = snapshot(&document("v1", "Node", "n1", ""));
    assert!(admit_with(&mut Admitter::new(&with_node, false), &spec).unwrap_err().contains("`gold`"));
}

#[test]
fn an_unreadable_list_lets_the_pod_pass_unchecked() {
    let mut stored = snapshot("");
    for kind in [LIMIT_RANGE, RESOURCE_QUOTA] {
        stored.insert(kind.into(), Availability::Forbidden, Entries::default());
    }
    let mut admitter = Admitter::new(&stored, true);
    (0..2).for_each(|_| assert!(admit_with(&mut admitter, &app("")).is_ok()));
    let notes = admitter.take_notes();
    assert_eq!(notes.iter().map(|note| note.level).collect::<Vec<_>>(), [NoteLevel::Unchecked; 2]);
    assert_eq!(notes[1].text, "Whether a quota has room is not known: you may not list resource quotas.");
}
