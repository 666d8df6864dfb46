use serde_json::{Value, json};

use super::*;
use crate::kubernetes::version::Minor;
use crate::kubernetes::{CRON_JOB, INGRESS, POD, SERVICE, STORAGE_CLASS};

fn found(kind: &str, document: Value) -> Vec<(String, Option<u16>)> {
    let all = fields_in(&kind.into(), &document).into_iter();
    all.map(|(path, retirement)| (path.to_string(), retirement.removed.map(|it| it.0))).collect()
}

#[test]
fn the_replacement_is_one_that_the_release_serves() {
    let message = |minor| {
        let retired = of_api("flowcontrol.apiserver.k8s.io/v1beta1", "FlowSchema", Minor(minor)).unwrap();
        retired.message(Minor(minor)).replace("flowcontrol.apiserver.k8s.io/", "")
    };
    assert_eq!(message(26), "Kubernetes 1.26 removes FlowSchema in `v1beta1`. Use `v1beta3`, and `v1` from 1.29 on.");
    assert!(message(30).ends_with("Use `v1`, which is served from 1.29 on."));
    assert!(message(23).starts_with("Kubernetes 1.23 deprecates FlowSchema in `v1beta1`, and 1.26 removes it."));
}

#[test]
fn a_kind_has_the_versions_of_its_former_group_and_none_of_a_namesake() {
    let count = |kind: &str| of_kind(&kind.into(), NEWEST).count();
    assert_eq!([INGRESS, "Ingress.config.openshift.io", "Event", POD].map(count), [2, 0, 0, 0]);
}

#[test]
fn retired_fields_are_found_in_templates_classes_and_services() {
    let spec =
        json!({"volumes": [{"emptyDir": {}}, {"cephfs": {}}], "nodeSelector": {"beta.kubernetes.io/os": "linux"}});
    let at = "spec.jobTemplate.spec.template.spec";
    assert_eq!(
        found(CRON_JOB, json!({"spec": {"jobTemplate": {"spec": {"template": {"spec": spec}}}}})),
        [
            (format!("{at}.volumes[1].cephfs"), Some(31)),
            (format!("{at}.nodeSelector[\"beta.kubernetes.io/os\"]"), None)
        ]
    );
    assert_eq!(found(STORAGE_CLASS, json!({"provisioner": "kubernetes.io/rbd"})), [("provisioner".into(), Some(31))]);
    assert_eq!(found(STORAGE_CLASS, json!({"provisioner": "kubernetes.io/"})), []);
    assert_eq!(found(SERVICE, json!({"spec": {"externalIPs": [], "loadBalancerIP": ""}})), []);
    assert_eq!(found("Service.serving.knative.dev", json!({"spec": {"loadBalancerIP": "10.0.0.1"}})), []);
}

#[test]
fn a_seccomp_annotation_is_harmless_beside_its_field() {
    let pod = |context: Value| {
        let annotations = json!({"container.seccomp.security.alpha.kubernetes.io/app": "runtime/default"});
        let spec = json!({"containers": [{"name": "app", "securityContext": context}]});
        found(POD, json!({"metadata": {"annotations": annotations}, "spec": spec})).len()
    };
    assert_eq!([json!({}), json!({"seccompProfile": {"type": "RuntimeDefault"}})].map(pod), [1, 0]);
}
