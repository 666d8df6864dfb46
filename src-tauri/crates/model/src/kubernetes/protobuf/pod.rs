//! The messages of a pod.

use serde::de::IgnoredAny;

use super::common::{conditions, label_selector, local_reference, object_meta, requirement, resource_requirements};
use super::volume::volume;
use super::wire::{Wire, boxed, inline, list, messages, nonzero, plain, quantity_map, some, text_map, texts};
use crate::Selector;
use crate::kubernetes::{
    Affinity, Container, ContainerPort, ContainerState, ContainerStatus, DataReference, EnvFrom, EnvSource, EnvVar,
    Handler, HandlerTarget, KeyReference, Lifecycle, LinuxCapabilities, NodeAffinity, NodeSelector, NodeTerm, Pod,
    PodAddress, PodAffinity, PodAffinityTerm, PodOs, PodSecurityContext, PodSpec, PodStatus, Preference, ResizePolicy,
    Running, SchedulingGate, SeLinuxOptions, SecurityContext, SecurityProfile, SpreadConstraint, Sysctl, Terminated,
    TolerationSpec, VolumeMount, Waiting, WindowsOptions,
};

messages! {
    pod: Pod { 1 metadata: object_meta, 2 spec: pod_spec, 3 status: pod_status }
    pod_spec: PodSpec {
        1 volumes: list(volume), 2 containers: list(container), 3 restart_policy, 5 active_deadline_seconds,
        7 node_selector: text_map, 8 service_account_name, 9 service_account, 10 node_name, 11 host_network,
        12 host_pid, 13 host_ipc, 14 security_context: pod_security_context,
        15 image_pull_secrets: list(local_reference), 18 affinity: affinity, 19 scheduler_name,
        20 init_containers: list(container), 22 tolerations: list(toleration), 24 priority_class_name, 25 priority,
        29 runtime_class_name, 31 preemption_policy, 32 overhead: some(quantity_map),
        33 topology_spread_constraints: list(spread_constraint), 34 ephemeral_containers: list(inline(container)),
        36 os: pod_os, 38 scheduling_gates: list(scheduling_gate), 39 resource_claims: list(ignored),
        40 resources: some(resource_requirements)
    }
    pod_os: PodOs { 1 name }

    container: Container {
        1 name, 2 image, 3 command: texts, 4 args: texts, 6 ports: list(container_port), 7 env: list(env_var),
        8 resources: resource_requirements, 9 volume_mounts: list(volume_mount),
        10 liveness_probe: some(inline(handler)), 11 readiness_probe: some(inline(handler)), 12 lifecycle: lifecycle,
        15 security_context: security_context, 19 env_from: list(env_from), 22 startup_probe: some(inline(handler)),
        23 resize_policy: list(resize_policy), 24 restart_policy
    }
    container_port: ContainerPort { 1 name, 2 host_port: nonzero, 3 container_port, 4 protocol, 5 host_ip }
    env_var: EnvVar { 3 value_from: boxed(env_source) }
    env_source: EnvSource { 3 config_map_key_ref: some(key_selector), 4 secret_key_ref: some(key_selector) }
    key_selector: KeyReference { 1 name: inline(plain), 2 key, 3 optional }
    env_from: EnvFrom { 2 config_map_ref: some(data_reference), 3 secret_ref: some(data_reference) }
    data_reference: DataReference { 1 name: inline(plain), 2 optional }
    volume_mount: VolumeMount { 1 name, 4 sub_path, 6 sub_path_expr }
    resize_policy: ResizePolicy { 1 resource_name, 2 restart_policy }
    lifecycle: Lifecycle { 1 post_start: some(handler), 2 pre_stop: some(handler) }
    handler: Handler { 2 http_get: http_get, 3 tcp_socket: tcp_socket }
    http_get: HandlerTarget { 3 host }
    tcp_socket: HandlerTarget { 2 host }

    pod_security_context: PodSecurityContext {
        1 se_linux_options: boxed(se_linux_options), 2 run_as_user, 3 run_as_non_root, 7 sysctls: list(sysctl),
        8 windows_options: windows_options, 10 seccomp_profile: some(profile), 11 app_armor_profile: some(profile)
    }
    security_context: SecurityContext {
        1 capabilities: capabilities, 2 privileged, 3 se_linux_options: boxed(se_linux_options), 4 run_as_user,
        5 run_as_non_root, 7 allow_privilege_escalation, 9 proc_mount, 10 windows_options: windows_options,
        11 seccomp_profile: some(profile), 12 app_armor_profile: some(profile)
    }
    capabilities: LinuxCapabilities { 1 add: texts, 2 drop: texts }
    se_linux_options: SeLinuxOptions { 1 user, 2 role, 3 type_name }
    windows_options: WindowsOptions { 4 host_process }
    profile: SecurityProfile { 1 name }
    sysctl: Sysctl { 1 name }

    affinity: Affinity { 1 node_affinity: node_affinity, 2 pod_affinity: pod_affinity, 3 pod_anti_affinity: pod_affinity }
    node_affinity: NodeAffinity { 1 required: some(node_selector), 2 preferred: list(node_preference) }
    node_selector: NodeSelector { 1 node_selector_terms: list(node_term) }
    node_term: NodeTerm { 1 labels: match_expression, 2 names: list(requirement) }
    node_preference: Preference { 1 weight, 2 preference: node_term; pod_affinity_term: _ }
    pod_affinity: PodAffinity { 1 required: list(pod_term), 2 preferred: list(pod_preference) }
    pod_preference: Preference { 1 weight, 2 pod_affinity_term: pod_term; preference: _ }
    pod_term: PodAffinityTerm {
        1 label_selector: some(label_selector), 2 namespaces: texts, 3 topology_key,
        4 namespace_selector: some(label_selector), 5 match_label_keys: texts, 6 mismatch_label_keys: texts
    }
    spread_constraint: SpreadConstraint {
        1 max_skew, 2 topology_key, 3 when_unsatisfiable, 4 label_selector: some(label_selector), 5 min_domains,
        6 node_affinity_policy, 7 node_taints_policy, 8 match_label_keys: texts
    }
    toleration: TolerationSpec { 1 key, 2 operator, 3 value, 4 effect, 5 toleration_seconds }
    scheduling_gate: SchedulingGate { 1 name }

    pod_status: PodStatus {
        1 phase, 2 conditions: conditions, 3 message, 4 reason, 6 pod_ip, 7 start_time,
        8 container_statuses: list(container_status), 9 qos_class, 10 init_container_statuses: list(container_status),
        11 nominated_node_name, 12 pod_ips: list(pod_ip), 13 ephemeral_container_statuses: list(container_status),
        14 resize
    }
    pod_ip: PodAddress { 1 ip }
    container_status: ContainerStatus {
        1 name, 2 state: container_state, 3 last_state: container_state, 4 ready, 5 restart_count, 9 started,
        10 allocated_resources: quantity_map, 11 resources: some(resource_requirements)
    }
    container_state: ContainerState { 1 waiting: waiting, 2 running: some(running), 3 terminated: some(terminated) }
    waiting: Waiting { 1 reason, 2 message }
    running: Running { 1 started_at }
    terminated: Terminated { 1 exit_code, 2 signal, 3 reason, 4 message }
}

fn match_expression(Selector(all): &mut Selector, message: Wire<'_>) {
    list(requirement)(all, message);
}

fn ignored(_: &mut IgnoredAny, _: Wire<'_>) {}
