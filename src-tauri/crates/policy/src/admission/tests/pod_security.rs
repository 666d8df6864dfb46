//! The Pod Security Standards.

use super::*;
use crate::admission::pod_security::Standard;

const HARDENED_POD: &str = "runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}";
const HARDENED: &str = "allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}";

fn violated(level: &str, version: &str, spec: &str) -> String {
    let stored = objects(&namespace(&[&format!("enforce: {level}"), &format!("enforce-version: {version}")]));
    let standard = Standard::enforced(&qd_model::Entry::without_row(&stored[0]).meta.labels).unwrap();
    standard.violated_controls(&pod(spec)).unwrap_or_default()
}

fn container(fields: &str) -> String {
    format!("containers: [{{name: app, {fields}}}]")
}

fn context(fields: &str) -> String {
    container(&format!("securityContext: {{{fields}}}"))
}

#[test]
fn each_baseline_control_has_its_violation() {
    let cases = [
        ("hostIPC: true".to_owned(), "Host namespaces"),
        ("initContainers: [{securityContext: {privileged: true}}]".to_owned(), "Privileged containers"),
        (context("capabilities: {add: [CHOWN, NET_RAW]}"), "Capabilities"),
        ("volumes: [{name: v, hostPath: {path: /}}]".to_owned(), "HostPath volumes"),
        (container("ports: [{hostPort: 80}]"), "Host ports"),
        (container("lifecycle: {preStop: {httpGet: {host: db}}}"), "Host probes"),
        (context("appArmorProfile: {type: Unconfined}"), "AppArmor"),
        (context("seLinuxOptions: {user: root}"), "SELinux"),
        (context("procMount: Unmasked"), "/proc mount type"),
        ("securityContext: {seccompProfile: {type: Unconfined}}".to_owned(), "Seccomp"),
        ("securityContext: {sysctls: [{name: kernel.msgmax}]}".to_owned(), "Sysctls"),
        (context("windowsOptions: {hostProcess: true}"), "HostProcess"),
        (context("capabilities: {add: [CHOWN]}, runAsUser: 0, seLinuxOptions: {level: s0}"), ""),
    ];
    for (spec, control) in cases {
        assert_eq!([violated("baseline", "latest", &spec), violated("privileged", "latest", &spec)], [control, ""]);
    }
}

#[test]
fn restricted_asks_for_more_and_names_each_control_once() {
    let restricted = |pod: &str, own: &str, rest: &str| {
        violated("restricted", "latest", &format!("securityContext: {{{pod}}}, {}, {rest}", context(own)))
    };
    assert_eq!(restricted(HARDENED_POD, HARDENED, "volumes: [{name: scratch}]"), "");
    assert_eq!(restricted("", &format!("{HARDENED_POD}, {HARDENED}"), ""), "");
    assert_eq!(restricted("runAsNonRoot: false", &format!("{HARDENED_POD}, {HARDENED}"), ""), "Running as non-root");
    assert_eq!(restricted(HARDENED_POD, &format!("{HARDENED}, runAsUser: 0"), ""), "Running as non-root user");
    assert_eq!(restricted(HARDENED_POD, HARDENED, "volumes: [{name: v, hostPath: {}}]"), "Volume types");
    assert_eq!(
        restricted("", "capabilities: {add: [SYS_ADMIN]}", ""),
        "Privilege escalation, Running as non-root, Seccomp, Capabilities"
    );
    assert_eq!(restricted("runAsNonRoot: true", "", "os: {name: windows}"), "");
}

#[test]
fn a_version_pins_the_controls_and_a_misspelt_label_is_strict() {
    let probe = container("livenessProbe: {tcpSocket: {host: db}}");
    assert_eq!(
        ["v1.33", "v1.34", "v1.099", "1.20"].map(|it| violated("baseline", it, &probe).is_empty()),
        [true, false, false, false]
    );
    let sysctl = "securityContext: {sysctls: [{name: net.ipv4.tcp_rmem}]}";
    assert_eq!(["v1.31", "v1.32"].map(|it| violated("baseline", it, sysctl)), ["Sysctls", ""]);
    assert_eq!(violated("restricted", "v1.18", &app("")), "Privilege escalation, Running as non-root");
    assert_eq!(violated("Baseline", "v1.7", &app("")), "Running as non-root");
}

#[test]
fn only_the_enforced_level_refuses() {
    let spec = context("privileged: true");
    assert_eq!(
        refusal(&namespace(&["enforce: baseline"]), &spec),
        "the Pod Security level `baseline`: container `app` must not be privileged"
    );
    let stored = snapshot(&namespace(&["enforce: privileged", "warn: baseline"]));
    let mut admitter = Admitter::new(&stored, true);
    assert!(admit_with(&mut admitter, &spec).is_ok());
    assert!(admitter.take_notes()[0].text.ends_with("which the pod violates: Privileged containers."));
}
