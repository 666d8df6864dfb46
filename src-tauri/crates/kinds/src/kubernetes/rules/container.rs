//! A container's name, image, ports and mounts.

use std::collections::HashSet;

use qd_manifest::Json;
use qd_spec::validate::fixes::{closest, quoted};

use super::pod_context::PodContext;
use super::syntax::Syntax;
use super::{CONFLICT, FORMAT, Field, UNDECLARED, environment, probes, resources, security};
use crate::kubernetes::rules::pod_context::is_sidecar;
use crate::kubernetes::rules::syntax::PORTS;

pub(crate) fn check_all(pod: &PodContext) {
    let all = pod.containers();
    Field::distinct_names(&all, Syntax::Label);
    for container in &all {
        check(container, pod);
    }
    let main = pod.spec.items("containers");
    host_ports(&main, pod);
    for container in &main {
        container.gated("restartPolicy", "ContainerRestartRules");
        probes::check(container, pod);
        for port in container.items("ports").iter().filter(|_| pod.spec.flag("hostNetwork")) {
            let own = port.int("containerPort");
            if port.int("hostPort").is_some_and(|host| host != 0 && Some(host) != own) {
                port.get("hostPort").correct(
                    CONFLICT,
                    "With `hostNetwork`, `hostPort` must equal `containerPort`.",
                    own,
                );
            }
        }
    }
    // Init containers run one at a time, so they may share host ports.
    for container in pod.spec.items("initContainers") {
        host_ports(std::slice::from_ref(&container), pod);
        if is_sidecar(&container) {
            probes::check(&container, pod);
        } else {
            container.gated("restartPolicy", "ContainerRestartRules");
            let when = "on an init container, unless it is a sidecar with `restartPolicy: Always`";
            probes::PROBES.iter().chain(&["lifecycle"]).for_each(|key| container.forbid(key, when));
        }
    }
}

fn check(container: &Field, pod: &PodContext) {
    if let Some(image) =
        container.required("image").filter(|image| !pod.is_template && image.str() != image.str().trim())
    {
        image.correct(FORMAT, "The image has a space before or after it.", Some(image.str().trim()));
    }
    let mut names = HashSet::new();
    for port in container.items("ports") {
        if let Some(name) = port.filled("name") {
            name.is(Syntax::PortName);
            name.unique_text(&mut names);
        }
        port.get("containerPort").within(PORTS);
        port.given("hostPort").filter(|host| host.as_i64() != Some(0)).inspect(|host| host.within(PORTS));
    }
    let mut resized = HashSet::new();
    for policy in container.items("resizePolicy") {
        policy.required("resourceName").inspect(|name| name.unique_text(&mut resized));
        if let Some(restart) = policy.required("restartPolicy").filter(|_| pod.spec.text("restartPolicy") == "Never") {
            restart.among(&["NotRequired"]);
        }
    }
    container.gated("restartPolicyRules", "ContainerRestartRules");
    environment::check(container);
    mounts(container, pod);
    devices(container, pod);
    resources::of_container(container, pod);
    security::of_container(container, pod);
}

fn host_ports(containers: &[Field], pod: &PodContext) {
    let mut seen = HashSet::new();
    for port in containers.iter().flat_map(|container| container.items("ports")) {
        let implied = || port.int("containerPort").filter(|_| pod.spec.flag("hostNetwork") && !pod.is_template);
        if let Some(number) = port.int("hostPort").filter(|number| *number != 0).or_else(implied) {
            let identity = (number, port.text_or("protocol", "TCP"), port.text_or("hostIP", ""));
            port.get("hostPort").unique(&mut seen, identity, || format!("Host port {number}"));
        }
    }
}

/// Whether the volume that a mount or a device names is a claim.
fn volume(user: &Field, pod: &PodContext) -> Option<bool> {
    let name = user.required("name")?;
    let found = pod.volumes.iter().find(|(own, _)| *own == name.str());
    if found.is_none() {
        let meant = closest(name.str(), pod.volumes.iter().map(|(own, _)| *own));
        name.correct(UNDECLARED, format!("The pod has no volume named {}.", quoted(name.str())), meant);
    }
    found.map(|(_, is_claim)| *is_claim)
}

fn mounts(container: &Field, pod: &PodContext) {
    let mut paths = HashSet::new();
    for mount in container.items("volumeMounts") {
        volume(&mount, pod);
        mount.required("mountPath").inspect(|path| path.unique_text(&mut paths));
        mount.optional_text("subPath", Syntax::RelativePath);
        mount.optional_text("subPathExpr", Syntax::RelativePath);
        if mount.stated("subPath").is_some() {
            mount.filled("subPathExpr").inspect(|field| field.refuse("together with `subPath`"));
        }
        let propagation = mount.text_or("mountPropagation", "None");
        if propagation == "Bidirectional" && !container.flag("securityContext.privileged") {
            mount.get("mountPropagation").report(CONFLICT, "Only a privileged container can mount `Bidirectional`.");
        }
        if matches!(mount.text("recursiveReadOnly"), "Enabled" | "IfPossible")
            && (!mount.flag("readOnly") || propagation != "None")
        {
            mount.forbid("recursiveReadOnly", "unless the mount is `readOnly` and has no propagation");
        }
    }
}

fn devices(container: &Field, pod: &PodContext) {
    let mounts = container.value.list("volumeMounts");
    let mounted = |key| mounts.iter().map(|mount| mount.text(key)).collect::<HashSet<_>>();
    let devices = container.items("volumeDevices");
    if devices.is_empty() {
        return;
    }
    let (mut names, mut paths) = (mounted("name"), mounted("mountPath"));
    for device in devices {
        if volume(&device, pod) == Some(false) {
            device.get("name").report(CONFLICT, "Only a volume claim can be attached as a block device.");
        }
        device.filled("name").inspect(|name| name.unique_text(&mut names));
        device.required("devicePath").inspect(|path| path.unique_text(&mut paths));
        device.optional_text("devicePath", Syntax::DescendingPath);
    }
}
