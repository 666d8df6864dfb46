//! Changes to a running pod's resources that its node has not made.

use crate::Pairs;
use crate::kubernetes::{Container, PodStatus, ResourceRequirements};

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
