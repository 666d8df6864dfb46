//! A pod's sections, shared by the Pod form and every workload's template.

use qd_model::kubernetes::{SECRET, SERVICE_ACCOUNT};
use qd_spec::form::*;
use serde_json::json;

use super::{container, placement, volumes};

/// A `spec` with one container, indented by so many spaces.
pub(crate) fn blank_spec(indent: usize) -> String {
    let lines = ["spec:", "  containers:", "    - name: main", "      image: \"\""];
    lines.map(|line| format!("{:indent$}{line}\n", "")).concat()
}

pub(crate) fn restart_policy(path: &str, policies: &[&str]) -> Field {
    choice(path, "Restart policy", policies.iter().copied()).help("When a container that has exited is started again.")
}

/// The sections of the pod spec at `path`.
pub(crate) fn sections(path: &str) -> [Field; 4] {
    [container::containers(), volumes::volumes(), placement::placement(), runtime()].map(|section| section.under(path))
}

fn runtime() -> Field {
    let security = [
        number("runAsUser", "User ID"),
        number("runAsGroup", "Group ID"),
        number("fsGroup", "fsGroup").help("Owns the files of mounted volumes."),
        yes_no("runAsNonRoot", "Run as non-root"),
        choice("seccompProfile.type", "Seccomp profile", ["RuntimeDefault", "Unconfined", "Localhost"]),
        text("seccompProfile.localhostProfile", "Profile file").when_is("seccompProfile.type", &["Localhost"]),
    ];
    let alias = [text("ip", "IP address").required(), strings("hostnames", "Host names").noun("host name")];
    let fields = [
        reference("serviceAccountName", "Service account", SERVICE_ACCOUNT)
            .placeholder("default")
            .help("The identity with which the pod calls the API server."),
        number("terminationGracePeriodSeconds", "Grace period")
            .placeholder("30")
            .help("Seconds between the stop signal and the kill."),
        rows("imagePullSecrets", "Image pull secrets", [reference("name", "Secret", SECRET).required()])
            .noun("pull secret")
            .initial(json!({"name": ""}))
            .rare(),
        yes_no("automountServiceAccountToken", "Mount API token").rare(),
        number("activeDeadlineSeconds", "Active deadline (s)").help("Seconds that the pod may run.").rare(),
        choice("dnsPolicy", "DNS policy", ["ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"])
            .placeholder("ClusterFirst")
            .rare(),
        text("hostname", "Host name").rare(),
        text("subdomain", "Subdomain").help("The headless Service that gives the pod a DNS name.").rare(),
        text("runtimeClassName", "Runtime class").rare(),
        toggle("hostNetwork", "Host network").rare(),
        toggle("hostPID", "Host PID namespace").rare(),
        toggle("shareProcessNamespace", "Share processes between containers").rare(),
        list("hostAliases", "Host aliases", alias).noun("alias").titled_by("ip").rare(),
        group("securityContext", "Pod security context", security).rare(),
    ];
    section("Runtime", fields)
}
