//! The warnings and the fixes. That the errors are the API server's is tested against a real one, in `tests/server`.

use qd_model::kubernetes::SECRET;
use qd_model::{Availability, Entries, Finding, Object, Snapshot};

use crate::registry;
use crate::validate::{self, Context};

fn pod(container: &str) -> String {
    let head = "apiVersion: v1\nkind: Pod\nmetadata: {name: a, labels: {app: web}}\nspec:\n  volumes: [{name: data}]\n";
    format!(
        "{head}  containers:\n  - name: a\n    image: a\n    ports: [{{name: http, containerPort: 80}}]\n    {container}\n"
    )
}

fn service(spec: &str) -> String {
    format!("apiVersion: v1\nkind: Service\nmetadata: {{name: a}}\nspec: {{{spec}}}\n")
}

const SETTINGS: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata: {colour: red}\n";

fn offline(text: &str) -> Vec<Finding> {
    validate::text(text, None, Context::default())
}

fn rules(findings: &[Finding]) -> Vec<&str> {
    findings.iter().map(|finding| finding.rule.trim_start_matches("kubernetes.")).collect()
}

#[test]
fn one_click_puts_an_obvious_mistake_right() {
    let with_settings = |container| format!("{}---\n{SETTINGS}", pod(container));
    let deployment = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: a}\nspec:\n  template:\n    metadata: {labels: {app: a}}\n    spec: {containers: [{name: a, image: a}]}\n";
    let cases = [
        (pod("resources: {limits: {memory: 100m}}"), "odd-unit", "memory: 100Mi"),
        (pod("resources: {limits: {memory: 512}}"), "odd-unit", "memory: 512Mi"),
        (pod("resources: {limits: {cpu: 500}}"), "odd-unit", "cpu: 500m"),
        (pod("resources: {limits: {memroy: 1Gi}}"), "unsupported", "memory: 1Gi"),
        (pod("readinessProbe: {tcpSocket: {port: htp}}"), "unknown-port", "port: http"),
        (pod("readinessProbe: {tcpSocket: {port: '80'}}"), "format", "port: 80"),
        (pod("volumeMounts: [{name: date, mountPath: /a}]"), "undeclared", "name: data, mountPath"),
        (pod("").replace("{name: a,", "{name: My_App,"), "format", "name: my-app"),
        (pod("").replace("{name: data}", "{name: a, downwardAPI: {defaultMode: 644}}"), "range", "defaultMode: 420"),
        (
            pod("").replace("{name: data}", "{name: a, downwardAPI: {defaultMode: 400}}"),
            "decimal-mode",
            "defaultMode: 256",
        ),
        (with_settings("envFrom: [{configMapRef: {name: setings}}]"), "missing-object", "Ref: {name: settings}"),
        (
            with_settings("env: [{name: A, valueFrom: {configMapKeyRef: {name: settings, key: color}}}]"),
            "missing-key",
            "key: colour",
        ),
        (
            service("selector: {app: web}, ports: [{port: 80, targetPort: htttp}]") + "---\n" + &pod(""),
            "unknown-port",
            "targetPort: http",
        ),
        (service("clusterIP: none, ports: [{port: 80}]"), "format", "clusterIP: None"),
        (deployment.to_owned(), "required", "matchLabels:\n      app: a"),
        (format!("{deployment}  selector: {{matchLabels: {{app: b}}}}\n"), "selector-mismatch", "{labels: {app: b}}"),
    ];
    for (text, rule, expected) in cases {
        let findings = offline(&text);
        assert_eq!(rules(&findings), [rule], "{text}");
        let fixed = qd_manifest::apply(&text, 0, &findings[0].fix.as_ref().unwrap().edits).unwrap();
        assert!(fixed.contains(expected), "{fixed}");
        assert_eq!(offline(&fixed), []);
    }
}

#[test]
fn all_findings_come_at_once_in_the_order_of_their_lines() {
    let text = pod("env: [{name: A}, {name: A}]\n    tty: 1\n    resources: {requests: {cpu: 2}, limits: {cpu: 1}}");
    let findings = offline(&text);
    assert_eq!(rules(&findings), ["shadowed", "schema.type", "over-limit"]);
    assert_eq!(
        findings.iter().map(|finding| (finding.line, finding.column)).collect::<Vec<_>>(),
        [(10, 23), (11, 5), (12, 28)]
    );
}

#[test]
fn an_object_is_called_missing_only_where_it_would_be_seen() {
    let text = pod("envFrom: [{secretRef: {name: a}}, {secretRef: {name: b, optional: true}}]");
    let with = |availability| {
        let mut snapshot = Snapshot::default();
        snapshot.insert(SECRET.into(), availability, Entries::default());
        validate::text(&text, None, Context { snapshot: Some(&snapshot), ..Default::default() })
    };
    assert_eq!(rules(&with(Availability::Complete)), ["missing-object"]);
    assert_eq!([with(Availability::Forbidden), with(Availability::Loading), offline(&text)], [[], [], []]);
}

#[test]
fn a_selector_that_matches_nothing_is_a_warning() {
    let selecting = |app: &str| service(&format!("selector: {{app: {app}}}, ports: [{{port: 80}}]"));
    let cluster = registry::snapshot(&[Object::from_document(qd_manifest::read_one(&pod("")).unwrap()).unwrap()]);
    let connected =
        |app| validate::text(&selecting(app), None, Context { snapshot: Some(&cluster), ..Default::default() });
    assert_eq!(rules(&connected("wbe")), ["selects-nothing"]);
    assert_eq!(rules(&offline(&format!("{}---\n{}", selecting("wbe"), pod("")))), ["selects-nothing"]);
    assert_eq!([connected("web"), offline(&selecting("wbe"))], [[], []]);
    let one_pod = selecting("web, statefulset.kubernetes.io/pod-name: web-0");
    assert_eq!(offline(&format!("{one_pod}---\n{}", pod(""))), []);
}
