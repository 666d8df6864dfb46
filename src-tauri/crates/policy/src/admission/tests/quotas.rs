//! Quotas on pods.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use qd_model::kubernetes::ResourceQuota;

use super::*;
use crate::admission::full_quota;

fn how_many_fit(admitter: &mut Admitter, spec: &str) -> usize {
    (0..100).take_while(|_| admit_with(admitter, spec).is_ok()).count()
}

#[test]
fn the_status_says_what_is_used() {
    let stored = snapshot(&quota("spec: {hard: {requests.cpu: 4}}, status: {used: {requests.cpu: 1500m}}"));
    let (mut admitter, spec) = (Admitter::new(&stored, true), app("requests: {cpu: 1}"));
    assert_eq!(how_many_fit(&mut admitter, &spec), 2);
    assert_eq!(admit_with(&mut admitter, &spec).unwrap_err(), "the quota `team`: requests.cpu, 3.5 of 4 used");
    let too_large = admit_with(&mut admitter, &app("requests: {cpu: 5}")).unwrap_err();
    assert!(too_large.ends_with("3.5 of 4 used, and one pod needs 5"), "{too_large}");
}

#[test]
fn without_a_status_the_pods_are_counted() {
    let finished = document("v1", "Pod", "done", "status: {phase: Succeeded}");
    let pods = running("a", "web", &app("")) + &finished + &document("v1", "Pod", "unsent", "");
    let fit = |hard| how_many_fit(&mut Admitter::new(&snapshot(&(quota(hard) + &pods)), false), &app(""));
    assert_eq!([fit("spec: {hard: {pods: 5}}"), fit("spec: {hard: {count/pods: 5}}")], [4, 3]);
}

#[test]
fn a_folder_counts_the_other_workloads_by_their_templates() {
    let web = |name| workload("Deployment", name, "replicas: 3", &app(""));
    let defaults = range("{type: Container, defaultRequest: {cpu: 1}}");
    let stored = snapshot(&(quota("spec: {hard: {cpu: 5}}") + &defaults + &web("other") + &web("own")));
    let fit = |live| how_many_fit(&mut Admitter::new(&stored, live).previewing(&objects(&web("own"))), &app(""));
    assert_eq!([fit(false), fit(true)], [2, 5]);
}

#[test]
fn every_kind_of_limit_is_counted_exactly() {
    let cases = [
        ("memory: 2.2Gi", "requests: {memory: 1.1Gi}", 2),
        ("limits.cpu: 3", "requests: {cpu: 1m}, limits: {cpu: 1}", 3),
        ("requests.nvidia.com/gpu: 4", "limits: {nvidia.com/gpu: 2}", 2),
        ("hugepages-2Mi: 8Mi", "limits: {hugepages-2Mi: 8Mi, cpu: 1}", 1),
        ("limits.ephemeral-storage: 1Gi", "limits: {ephemeral-storage: 2Gi}", 0),
        (
            "requests.ephemeral-storage: 0, requests.storage: 0, limits.nvidia.com/gpu: 0",
            "limits: {nvidia.com/gpu: 1}",
            100,
        ),
    ];
    for (hard, resources, expected) in cases {
        let stored = snapshot(&quota(&format!("spec: {{hard: {{{hard}}}}}")));
        assert_eq!(how_many_fit(&mut Admitter::new(&stored, true), &app(resources)), expected, "{hard}");
    }
}

#[test]
fn a_limit_on_cpu_or_memory_makes_every_container_state_it() {
    let stored = quota("spec: {hard: {memory: 1Gi}}");
    let spec = format!("initContainers: [{{name: setup}}], {}", app("limits: {memory: 1Mi}"));
    assert_eq!(refusal(&stored, &spec), "the quota `team`: container `setup` must state requests.memory");
    assert_eq!(refusal(&stored, &format!("resources: {{limits: {{cpu: 1}}}}, {spec}")), "");
}

#[test]
fn a_scope_picks_the_pods_that_count() {
    let by_class =
        |rest| format!("scopeSelector: {{matchExpressions: [{{scopeName: PriorityClass, operator: {rest}}}]}}");
    let across =
        "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{namespaceSelector: {}}]}}";
    let (critical, sized) = ("priorityClassName: system-node-critical", app("limits: {memory: 1Mi}"));
    let cases = [
        ("scopes: [Terminating]".to_owned(), "activeDeadlineSeconds: 5", ""),
        ("scopes: [NotTerminating]".to_owned(), "", "activeDeadlineSeconds: 5"),
        ("scopes: [BestEffort]".to_owned(), "", &sized),
        ("scopes: [NotBestEffort, NotTerminating]".to_owned(), &sized, ""),
        ("scopes: [CrossNamespacePodAffinity]".to_owned(), across, ""),
        (by_class("In, values: [system-node-critical]"), critical, "priorityClassName: system-cluster-critical"),
        (by_class("NotIn, values: [system-node-critical]"), "", critical),
        (by_class("Exists"), critical, ""),
        (by_class("DoesNotExist"), "", critical),
    ];
    for (scope, inside, outside) in cases {
        let stored = quota(&format!("spec: {{hard: {{pods: 0}}, {scope}}}"));
        assert_eq!([inside, outside].map(|spec| admit(&stored, spec).is_ok()), [false, true], "{scope}");
    }
}

#[test]
fn a_full_quota_is_one_with_a_used_up_limit_that_is_no_ban() {
    let stored =
        snapshot(&quota("spec: {hard: {pods: 2, cpu: 4, secrets: 0}}, status: {used: {pods: 2, cpu: 3, secrets: 0}}"));
    let (_, quota) = stored.summaries::<ResourceQuota>().unwrap().next().unwrap();
    assert_eq!(full_quota(quota).unwrap(), "It has no room left: pods, 2 of 2 used.");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(16), ..ProptestConfig::default() })]

    #[test]
    fn a_pod_is_admitted_exactly_when_those_still_there_leave_room(
        hard in 0..20_i64,
        steps in prop::collection::vec((1..6_i64, any::<bool>()), 1..30),
    ) {
        let stored = snapshot(&quota(&format!("spec: {{hard: {{cpu: {hard}}}}}")));
        let (mut admitter, mut there) = (Admitter::new(&stored, true), Vec::<PodSummary>::new());
        for (cpu, deletes_one) in steps {
            if let Some(pod) = there.pop_if(|_| deletes_one) {
                admitter.release(&pod);
            }
            let used: i64 = there.iter().map(|pod| pod.requests.cpu / 1000).sum();
            let admitted = admit_with(&mut admitter, &app(&format!("requests: {{cpu: {cpu}}}")));
            prop_assert_eq!(admitted.is_ok(), used + cpu <= hard);
            there.extend(admitted.map(Model::summary));
        }
    }
}
