//! The controls of the baseline level.

use qd_model::kubernetes::{Container, SeLinuxOptions};
use qd_model::wording::listed;

use super::control::{CAPABILITIES, HOST_PATH_VOLUMES, SECCOMP, Subject, Violation, is_unconfined, violated};
use crate::admission::wording::named;

const DEFAULT_CAPABILITIES: &[&str] = &[
    "AUDIT_WRITE",
    "CHOWN",
    "DAC_OVERRIDE",
    "FOWNER",
    "FSETID",
    "KILL",
    "MKNOD",
    "NET_BIND_SERVICE",
    "SETFCAP",
    "SETGID",
    "SETPCAP",
    "SETUID",
    "SYS_CHROOT",
];

/// Each with the minor version that first allowed it.
const SAFE_SYSCTLS: &[(&str, u32)] = &[
    ("kernel.shm_rmid_forced", 0),
    ("net.ipv4.ip_local_port_range", 0),
    ("net.ipv4.ip_unprivileged_port_start", 0),
    ("net.ipv4.ping_group_range", 0),
    ("net.ipv4.tcp_syncookies", 0),
    ("net.ipv4.ip_local_reserved_ports", 27),
    ("net.ipv4.tcp_fin_timeout", 29),
    ("net.ipv4.tcp_keepalive_intvl", 29),
    ("net.ipv4.tcp_keepalive_probes", 29),
    ("net.ipv4.tcp_keepalive_time", 29),
    ("net.ipv4.tcp_rmem", 32),
    ("net.ipv4.tcp_wmem", 32),
];

pub fn violations(subject: &Subject) -> Vec<Violation> {
    let host_process = |it: &Container| it.security_context.windows_options.host_process;
    let pod_is_host_process = subject.spec.security_context.windows_options.host_process;
    let host_port = |it: &Container| it.ports.iter().any(|port| port.host_port.unwrap_or(0) != 0);
    let unmasked = |it: &Container| it.security_context.proc_mount.as_ref().is_some_and(|mount| mount != "Default");
    violated([
        ("Host namespaces", host_namespaces(subject)),
        ("Privileged containers", subject.must(false, |it| it.security_context.privileged, "not be privileged")),
        (CAPABILITIES, subject.added_capabilities(DEFAULT_CAPABILITIES)),
        (HOST_PATH_VOLUMES, host_paths(subject)),
        ("Host ports", subject.must(false, host_port, "not use a port of the host")),
        ("Host probes", host_probes(subject)),
        ("AppArmor", app_armor(subject)),
        ("SELinux", se_linux(subject)),
        ("/proc mount type", subject.must(false, unmasked, "leave procMount at Default")),
        (SECCOMP, seccomp(subject)),
        ("Sysctls", sysctls(subject)),
        ("HostProcess", subject.must(pod_is_host_process, host_process, "not set windowsOptions.hostProcess")),
    ])
}

fn host_namespaces(Subject { spec, .. }: &Subject) -> Option<String> {
    let all = [("hostNetwork", spec.host_network), ("hostPID", spec.host_pid), ("hostIPC", spec.host_ipc)];
    let shared = listed(all.into_iter().filter(|(_, is_set)| *is_set).map(|(field, _)| field));
    (!shared.is_empty()).then(|| format!("the pod must not set {shared}"))
}

fn host_paths(subject: &Subject) -> Option<String> {
    let volumes = subject.spec.volumes.iter().filter(|volume| volume.sources.contains_key("hostPath"));
    let names: Vec<_> = volumes.map(|volume| volume.name.as_str()).collect();
    (!names.is_empty()).then(|| format!("{} must not be a hostPath", named("volume", names)))
}

fn host_probes(subject: &Subject) -> Option<String> {
    let names_host = |it: &Container| {
        let hooks = &it.lifecycle;
        let handlers = [&it.startup_probe, &it.readiness_probe, &it.liveness_probe, &hooks.post_start, &hooks.pre_stop];
        handlers.into_iter().flatten().any(|it| !it.http_get.host.is_empty() || !it.tcp_socket.host.is_empty())
    };
    subject.must(false, names_host, "not name a host in a probe or a hook").filter(|_| subject.version >= 34)
}

fn app_armor(subject: &Subject) -> Option<String> {
    let by_annotation = subject.pod.metadata.annotations.iter().any(|(key, profile)| {
        key.starts_with("container.apparmor.security.beta.kubernetes.io/")
            && !(matches!(&**profile, "" | "runtime/default") || profile.starts_with("localhost/"))
    });
    subject.must(
        by_annotation || is_unconfined(subject.spec.security_context.app_armor_profile.as_ref()),
        |it| is_unconfined(it.security_context.app_armor_profile.as_ref()),
        "not turn AppArmor off",
    )
}

fn se_linux(subject: &Subject) -> Option<String> {
    let is_custom = |options: &SeLinuxOptions| {
        let is_container_type = match &*options.type_name {
            "" | "container_t" | "container_init_t" | "container_kvm_t" => true,
            other => other == "container_engine_t" && subject.version >= 31,
        };
        !(is_container_type && options.user.is_empty() && options.role.is_empty())
    };
    subject.must(
        subject.spec.security_context.se_linux_options.as_deref().is_some_and(is_custom),
        |it| it.security_context.se_linux_options.as_deref().is_some_and(is_custom),
        "not set an SELinux user, role or custom type",
    )
}

fn seccomp(subject: &Subject) -> Option<String> {
    const DEMAND: &str = "not turn seccomp off";
    if subject.version >= 19 {
        let pod = is_unconfined(subject.spec.security_context.seccomp_profile.as_ref());
        return subject.must(pod, |it| is_unconfined(it.security_context.seccomp_profile.as_ref()), DEMAND);
    }
    let is_off = |key: &str| {
        let profile = subject.pod.metadata.annotations.get(key);
        profile.is_some_and(|it| !(matches!(it, "runtime/default" | "docker/default") || it.starts_with("localhost/")))
    };
    let container = |it: &Container| is_off(&format!("container.seccomp.security.alpha.kubernetes.io/{}", it.name));
    subject.must(is_off("seccomp.security.alpha.kubernetes.io/pod"), container, DEMAND)
}

fn sysctls(subject: &Subject) -> Option<String> {
    let is_safe = |name: &str| SAFE_SYSCTLS.iter().any(|(safe, since)| *safe == name && subject.version >= *since);
    let names = subject.spec.security_context.sysctls.iter().map(|sysctl| sysctl.name.as_str());
    let forbidden: Vec<_> = names.filter(|name| !is_safe(name)).collect();
    (!forbidden.is_empty()).then(|| format!("the pod must not set the {}", named("sysctl", forbidden)))
}
