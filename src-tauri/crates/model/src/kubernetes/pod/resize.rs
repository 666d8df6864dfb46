//! Changes to a running pod's resources.

use qd_manifest::Segment;
use serde_json::Value;

use crate::kubernetes::{Container, PodStatus, ResourceRequirements};
use crate::{Pairs, changed_fields};

/// Whether an update of a pod changes its containers' resources and nothing else. Only `/resize` takes that.
pub fn is_resize(before: &Value, after: &Value) -> bool {
    let changed = changed_fields(before, after);
    !changed.is_empty()
        && changed.iter().all(|path| match path.segments() {
            [Segment::Key(spec), Segment::Key(list), _, Segment::Key(field), ..] => {
                spec == "spec"
                    && ["containers", "initContainers"].contains(&&**list)
                    && ["resources", "resizePolicy"].contains(&&**field)
            }
            _ => false,
        })
}

/// Why a pod does not run with the resources that its spec states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resize {
    /// The node can never give them.
    Infeasible,
    /// The node has no room now, and tries again.
    Deferred,
    /// The node accepted them, and could not put them in force.
    Failed,
}

/// What a container has on its node.
pub(super) struct Held<'a> {
    pub running: &'a ResourceRequirements,
    pub allocated: &'a Pairs,
    /// Whether this counts in place of its spec. Otherwise the larger of the two does.
    pub replaces_spec: bool,
}

impl PodStatus {
    /// A resize that is held up, with the kubelet's message.
    pub fn held_up_resize(&self) -> Option<(Resize, &str)> {
        let pending = self.conditions.get("PodResizePending");
        let (reason, message) = pending.map_or((&*self.resize, ""), |it| (&*it.reason, &*it.message));
        match reason {
            "Infeasible" => Some((Resize::Infeasible, message)),
            "Deferred" => Some((Resize::Deferred, message)),
            _ => {
                let failure = self.conditions.get("PodResizeInProgress").filter(|it| it.reason == "Error");
                failure.map(|failure| (Resize::Failed, &*failure.message))
            }
        }
    }

    /// What a container runs with, if its node has said.
    pub fn actual_resources(&self, container: &Container) -> Option<&ResourceRequirements> {
        Some(self.held_by(container)?.running)
    }

    /// `None` where only the container's spec counts: it has reported nothing, or is a plain init container.
    pub(super) fn held_by(&self, container: &Container) -> Option<Held<'_>> {
        let sidecars = self.init_container_statuses.iter().filter(|_| container.is_sidecar());
        let status = self.container_statuses.iter().chain(sidecars).find(|status| status.name == container.name)?;
        Some(Held {
            running: status.resources.as_ref()?,
            allocated: &status.allocated_resources,
            replaces_spec: matches!(self.held_up_resize(), Some((Resize::Infeasible, _))),
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_change_to_resources_alone_is_a_resize() {
        let pod = |image: &str, resources: Value| json!({"spec": {"containers": [{"name": "log"}, {"name": "app", "image": image, "resources": resources}]}});
        let (before, more) = (pod("a", json!({})), json!({"requests": {"cpu": "1"}}));
        assert!(is_resize(&before, &pod("a", more.clone())));
        assert!(!is_resize(&before, &pod("b", more)) && !is_resize(&before, &before));
    }
}
