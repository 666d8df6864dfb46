//! What the controls of the Pod Security Standards look at, and what they report.

use qd_model::kubernetes::{Container, Pod, PodSpec, SecurityProfile};
use qd_model::wording::listed;

use crate::admission::wording::named;

pub(crate) const CAPABILITIES: &str = "Capabilities";
pub(crate) const HOST_PATH_VOLUMES: &str = "HostPath volumes";
pub(crate) const SECCOMP: &str = "Seccomp";

/// One control that a pod violates.
#[derive(Clone, Debug, PartialEq)]
pub struct Violation {
    /// Its name in the Pod Security Standards.
    pub control: &'static str,
    /// What must change: "container `web` must not be privileged".
    pub clause: String,
}

/// The controls that have something to say, in the order given.
pub fn violated<const N: usize>(controls: [(&'static str, Option<String>); N]) -> Vec<Violation> {
    controls.into_iter().filter_map(|(control, clause)| Some(Violation { control, clause: clause? })).collect()
}

/// A pod, judged as of one minor version of Kubernetes.
pub struct Subject<'a> {
    pub pod: &'a Pod,
    pub spec: &'a PodSpec,
    pub version: u32,
}

impl<'a> Subject<'a> {
    pub fn new(pod: &'a Pod, version: u32) -> Self {
        Self { pod, spec: &pod.spec, version }
    }

    pub fn containers(&self) -> impl Iterator<Item = &'a Container> + use<'a> {
        self.spec.init_containers.iter().chain(&self.spec.containers).chain(&self.spec.ephemeral_containers)
    }

    /// "the pod and container `web` must …", if the pod itself or any container offends.
    pub fn must(&self, pod_offends: bool, offends: impl Fn(&Container) -> bool, demand: &str) -> Option<String> {
        let names: Vec<_> = self.containers().filter(|it| offends(it)).map(|it| it.name.as_str()).collect();
        let containers = (!names.is_empty()).then(|| named("container", names));
        let offenders = listed(pod_offends.then(|| "the pod".to_owned()).into_iter().chain(containers));
        (!offenders.is_empty()).then(|| format!("{offenders} must {demand}"))
    }

    /// Names the containers that add a capability outside `allowed`.
    pub fn added_capabilities(&self, allowed: &[&str]) -> Option<String> {
        let is_forbidden = |capability: &&String| !allowed.contains(&capability.as_str());
        let added = self.containers().flat_map(|it| &it.security_context.capabilities.add);
        let mut forbidden: Vec<_> = added.filter(is_forbidden).collect();
        forbidden.sort();
        forbidden.dedup();
        let offends = |it: &Container| it.security_context.capabilities.add.iter().any(|own| is_forbidden(&own));
        self.must(false, offends, &format!("not add {}", listed(forbidden)))
    }
}

/// Whether a seccomp or AppArmor profile is stated, and confines nothing.
pub(crate) fn is_unconfined(profile: Option<&SecurityProfile>) -> bool {
    profile.is_some_and(|profile| !matches!(&*profile.name, "RuntimeDefault" | "Localhost"))
}
