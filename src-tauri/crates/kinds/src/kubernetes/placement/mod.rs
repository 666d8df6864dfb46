//! The summaries of the built-in kinds that decide where a pod runs.

mod affinity;
mod interner;
mod node;
mod pod;
mod resources;
mod taint;
mod volume;
mod workload;

pub use affinity::{NodeTerm, PodTerm, Spread, any_term_matches};
pub use node::{HOSTNAME_LABEL, NodeSummary, ZONE_LABEL};
pub use pod::{Disk, HostPort, PodShape, PodSummary};
pub use resources::Resources;
pub use taint::{CORDON_TAINT, Effect, Taint, Toleration};
pub use volume::{AttachLimits, ClaimSummary, StorageClassSummary, VolumeSummary};
pub use workload::{BudgetSummary, IngressSummary, Rollout, ServiceSummary, WorkloadSummary, template_path};

use super::*;
use crate::registry::KindDef;

pub(super) fn attach(kind: &mut KindDef) {
    kind.summary = Some(match &*kind.info.id {
        POD => |pod| Box::new(PodSummary::new(pod)),
        NODE => |node| Box::new(NodeSummary::new(node)),
        DEPLOYMENT | STATEFUL_SET | DAEMON_SET | REPLICA_SET | JOB | CRON_JOB => {
            |workload| Box::new(WorkloadSummary::new(workload))
        }
        SERVICE => |service| Box::new(ServiceSummary::new(service)),
        INGRESS => |ingress| Box::new(IngressSummary::new(ingress)),
        DISRUPTION_BUDGET => |budget| Box::new(BudgetSummary::new(budget)),
        CLAIM => |claim| Box::new(ClaimSummary::new(claim)),
        VOLUME => |volume| Box::new(VolumeSummary::new(volume)),
        STORAGE_CLASS => |class| Box::new(StorageClassSummary::new(class)),
        CSI_NODE => |node| Box::new(AttachLimits::new(node)),
        _ => return,
    });
}
