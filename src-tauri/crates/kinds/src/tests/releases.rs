//! Findings for another release of Kubernetes than the rules model.

use qd_model::kubernetes::version::Minor;
use qd_model::{Severity, Snapshot};

use crate::validate::{self, Context};

const CRON_JOB: &str = "{apiVersion: batch/v1beta1, kind: CronJob, metadata: {name: a}}";

fn brief(text: &str, context: Context) -> Vec<String> {
    let findings = validate::text(text, None, context).into_iter();
    findings
        .map(|it| format!("{} {}", if it.severity == Severity::Error { "error" } else { "warning" }, it.rule))
        .collect()
}

fn on_server(text: &str, minor: u16) -> Vec<String> {
    let mut snapshot = Snapshot::default();
    snapshot.server_version = Some(Minor(minor));
    brief(text, Context { snapshot: Some(&snapshot), defers_to_dry_run: true, ..Context::default() })
}

fn for_target(text: &str, minor: u16) -> Vec<String> {
    brief(text, Context { target: Some(Minor(minor)), ..Context::default() })
}

#[test]
fn an_error_holds_on_a_newer_server_where_no_dry_run_follows() {
    let service = "{apiVersion: v1, kind: Service, metadata: {name: 1st}, spec: {ports: [{port: 80}]}}";
    let mut snapshot = Snapshot::default();
    snapshot.server_version = Some(Minor(36));
    assert_eq!(
        brief(service, Context { snapshot: Some(&snapshot), ..Context::default() }),
        ["error kubernetes.format"]
    );
}

#[test]
fn what_a_newer_server_may_take_is_no_error() {
    let service = "{apiVersion: v1, kind: Service, metadata: {name: 1st}, spec: {ports: [{port: 80}]}}";
    assert_eq!(on_server(service, 34), ["error kubernetes.format"]);
    assert_eq!(on_server(service, 36), ["warning kubernetes.format"]);
    let spec = "{containers: [{name: a, image: a}], tolerations: [{key: a, operator: Gt, value: '1'}]}";
    let pod = format!("{{apiVersion: v1, kind: Pod, metadata: {{name: a}}, spec: {spec}}}");
    assert!(on_server(&pod, 30).contains(&"error schema.choice".to_owned()));
    assert!(on_server(&pod, 35).iter().all(|finding| finding.starts_with("warning")));
    assert_eq!(on_server(CRON_JOB, 36), ["error manifest.kind"]);
}

#[test]
fn a_version_that_an_older_server_still_has_is_no_error() {
    let schema = "{apiVersion: flowcontrol.apiserver.k8s.io/v1beta3, kind: FlowSchema, metadata: {name: a}}";
    assert_eq!(on_server(schema, 29), ["warning manifest.unchecked"]);
    assert_eq!(on_server(schema, 32), ["error manifest.kind"]);
}

#[test]
fn a_target_release_decides_what_is_removed_and_what_is_deprecated() {
    assert_eq!(brief(CRON_JOB, Context::default()), ["error manifest.kind"]);
    assert_eq!(for_target(CRON_JOB, 20), ["warning manifest.unchecked"]);
    assert_eq!(for_target(CRON_JOB, 24), ["warning manifest.deprecated", "warning manifest.unchecked"]);
    assert_eq!(for_target(CRON_JOB, 25), ["error manifest.removed"]);
    let class = "{apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: a}, spec: {}}";
    assert_eq!(for_target(class, 33), ["error manifest.kind"]);
    assert!(for_target(class, 34).is_empty());
}
