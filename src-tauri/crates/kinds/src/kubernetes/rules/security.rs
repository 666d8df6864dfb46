//! Security contexts, host namespaces, and what each operating system allows.

use qd_manifest::Json;

use super::pod_context::PodContext;
use super::syntax::Syntax;
use super::{CONFLICT, FORMAT, Field};

const IDS: std::ops::RangeInclusive<i64> = 0..=i32::MAX as i64;

/// Checks what the security contexts of pods and of containers have in common.
const LINUX_ONLY: [&str; 16] = [
    "allowPrivilegeEscalation",
    "appArmorProfile",
    "capabilities",
    "fsGroup",
    "fsGroupChangePolicy",
    "privileged",
    "procMount",
    "readOnlyRootFilesystem",
    "runAsGroup",
    "runAsUser",
    "seLinuxChangePolicy",
    "seLinuxOptions",
    "seccompProfile",
    "supplementalGroups",
    "supplementalGroupsPolicy",
    "sysctls",
];

pub(crate) fn of_pod(pod: &PodContext) {
    let spec = &pod.spec;
    let forbid_true = |key, when| spec.given(key).filter(|flag| flag.flag("")).inspect(|flag| flag.refuse(when));
    if spec.flag("hostPID") {
        forbid_true("shareProcessNamespace", "together with `hostPID`");
    }
    if spec.at("hostUsers") == false {
        const WHEN: &str = "with `hostUsers: false`";
        ["hostNetwork", "hostPID", "hostIPC"].into_iter().for_each(|key| drop(forbid_true(key, WHEN)));
        pod.containers()
            .iter()
            .filter_map(|container| container.filled("volumeDevices"))
            .for_each(|it| it.refuse(WHEN));
    }
    if spec.given("os").and_then(|os| os.required("name")).is_some_and(|name| name.str() == "windows") {
        const WHEN: &str = "on a Windows pod";
        ["hostPID", "hostIPC"].into_iter().for_each(|key| drop(forbid_true(key, WHEN)));
        ["hostUsers", "shareProcessNamespace", "resources"].iter().for_each(|key| spec.forbid(key, WHEN));
    }
    host_processes(pod);
    let Some(context) = spec.given("securityContext") else { return };
    shared(&context, pod);
    context.optional_number("fsGroup", IDS);
    context.items("supplementalGroups").iter().for_each(|group| group.within(IDS));
    let sysctls = context.items("sysctls");
    Field::distinct_names(&sysctls, Syntax::Sysctl);
    for name in sysctls.iter().map(|sysctl| sysctl.get("name")) {
        let dotted = name.str().replace('/', ".");
        let of_ipc =
            ["kernel.shm", "kernel.msg", "kernel.sem", "fs.mqueue."].iter().any(|start| dotted.starts_with(start));
        if dotted.starts_with("net.") && spec.flag("hostNetwork") || of_ipc && spec.flag("hostIPC") {
            name.report(CONFLICT, "This would change the node, whose namespace the pod shares.");
        }
    }
}

pub(crate) fn of_container(container: &Field, pod: &PodContext) {
    let Some(context) = container.given("securityContext") else { return };
    shared(&context, pod);
    if context.text("procMount") == "Unmasked" && pod.spec.at("hostUsers") != false {
        context.get("procMount").report(CONFLICT, "`Unmasked` needs `hostUsers: false` on the pod.");
    }
    let all_powerful =
        context.flag("privileged") || context.texts("capabilities.add").any(|added| added == "CAP_SYS_ADMIN");
    if context.at("allowPrivilegeEscalation") == false && all_powerful {
        let message =
            "Privilege escalation cannot be turned off for a container that is privileged or has CAP_SYS_ADMIN.";
        context.get("allowPrivilegeEscalation").report(CONFLICT, message);
    }
}

fn shared(context: &Field, pod: &PodContext) {
    context.optional_number("runAsUser", IDS);
    context.optional_number("runAsGroup", IDS);
    for kind in ["seccompProfile", "appArmorProfile"] {
        let Some(profile) = context.given(kind) else { continue };
        match profile.required("type").as_ref().map(Field::str) {
            Some("Localhost") if kind == "seccompProfile" && profile.has("localhostProfile") => {
                profile.get("localhostProfile").is(Syntax::RelativePath);
            }
            Some("Localhost") => {
                if let Some(name) = profile.required("localhostProfile").filter(|name| name.str() != name.str().trim())
                {
                    name.correct(FORMAT, "The profile's name has a space before or after it.", Some(name.str().trim()));
                }
            }
            _ => profile.forbid("localhostProfile", "unless the type is `Localhost`"),
        }
    }
    match pod.spec.text("os.name") {
        "linux" => context.forbid("windowsOptions", "on a Linux pod"),
        "windows" => {
            LINUX_ONLY.iter().filter_map(|key| context.filled(key)).for_each(|it| it.refuse("on a Windows pod"))
        }
        _ => {}
    }
    if let Some(options) = context.given("windowsOptions") {
        options.given("gmsaCredentialSpecName").inspect(|name| name.is(Syntax::Subdomain));
        ["gmsaCredentialSpec", "runAsUserName"]
            .iter()
            .filter(|key| options.has(key))
            .for_each(|key| options.require(&[key]));
        if let Some(name) = options.filled("runAsUserName").filter(|name| !is_windows_user(name.str())) {
            name.report(FORMAT, "Write a Windows user like `name` or `DOMAIN\\name`.");
        }
    }
}

fn is_windows_user(text: &str) -> bool {
    let (domain, user) = text.split_once('\\').unwrap_or(("", text));
    domain.len() < 256
        && user.len() <= 104
        && !text.contains(char::is_control)
        && !user.trim_matches(['.', ' ']).is_empty()
        && !user.contains(|c| "\"/\\:;|=,+*?<>@[]".contains(c))
}

fn host_processes(pod: &PodContext) {
    const FLAG: &str = "securityContext.windowsOptions.hostProcess";
    let (of_pod, containers) = (pod.spec.at(FLAG).as_bool(), pod.containers());
    let is_host = |container: &Field| container.at(FLAG).as_bool().or(of_pod) == Some(true);
    for container in &containers {
        let differs = container.at(FLAG).as_bool().zip(of_pod).is_some_and(|(own, of_pod)| own != of_pod);
        if differs || !is_host(container) && containers.iter().any(is_host) {
            container.get(FLAG).report(CONFLICT, "The pod and all its containers must agree on `hostProcess`.");
        }
    }
    if containers.iter().any(is_host) && !pod.spec.flag("hostNetwork") {
        pod.spec.get("hostNetwork").correct(CONFLICT, "Host process containers need `hostNetwork`.", Some(true));
    }
}
