//! The settings of a pod and of its containers that the Pod Security Standards restrict.

use serde::Deserialize;

/// A pod's `securityContext`, which its containers inherit.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodSecurityContext {
    pub run_as_non_root: Option<bool>,
    pub run_as_user: Option<i64>,
    pub seccomp_profile: Option<SecurityProfile>,
    pub app_armor_profile: Option<SecurityProfile>,
    pub se_linux_options: Option<Box<SeLinuxOptions>>,
    pub windows_options: WindowsOptions,
    pub sysctls: Vec<Sysctl>,
}

/// A container's `securityContext`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SecurityContext {
    pub run_as_non_root: Option<bool>,
    pub run_as_user: Option<i64>,
    pub seccomp_profile: Option<SecurityProfile>,
    pub app_armor_profile: Option<SecurityProfile>,
    pub se_linux_options: Option<Box<SeLinuxOptions>>,
    pub windows_options: WindowsOptions,
    pub privileged: bool,
    pub allow_privilege_escalation: Option<bool>,
    pub capabilities: LinuxCapabilities,
    pub proc_mount: Option<String>,
}

/// A seccomp or AppArmor profile.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SecurityProfile {
    /// `RuntimeDefault`, `Localhost` or `Unconfined`.
    #[serde(rename = "type")]
    pub name: String,
}

/// The SELinux label of a container's processes.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SeLinuxOptions {
    pub user: String,
    pub role: String,
    #[serde(rename = "type")]
    pub type_name: String,
}

/// Settings for Windows containers.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WindowsOptions {
    pub host_process: bool,
}

/// A kernel setting that a pod changes.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Sysctl {
    pub name: String,
}

/// The capabilities that a container gains and gives up.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LinuxCapabilities {
    pub add: Vec<String>,
    pub drop: Vec<String>,
}

/// A probe or a lifecycle hook, as far as it makes the kubelet open a connection.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Handler {
    pub http_get: HandlerTarget,
    pub tcp_socket: HandlerTarget,
}

/// Where a probe or a hook connects.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct HandlerTarget {
    /// Empty for the pod's own address.
    pub host: Box<str>,
}

/// A container's lifecycle hooks.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Lifecycle {
    pub post_start: Option<Handler>,
    pub pre_stop: Option<Handler>,
}

/// The operating system that a pod needs.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodOs {
    /// `linux` or `windows`.
    pub name: String,
}
