//! What the API server refuses in a StatefulSet.

use qd_manifest::Json;

use crate::kubernetes::rules::syntax::Syntax;
use crate::kubernetes::rules::workloads::long_running;
use crate::kubernetes::rules::{Field, claim};

pub(super) fn check(workload: &Field) {
    let spec = workload.get("spec");
    let claims = spec.items("volumeClaimTemplates");
    long_running(&spec, &claims.iter().map(|claim| claim.value.text("metadata.name")).collect::<Vec<_>>());
    // The controller gives each pod these itself.
    spec.excuse("template.spec.hostname");
    spec.excuse("template.spec.subdomain");
    for claim in &claims {
        claim.required_text("metadata.name", Syntax::Label);
        claim::spec(&claim.get("spec"));
    }
    spec.optional_text("serviceName", Syntax::Label);
    spec.not_negative(&["ordinals.start", "updateStrategy.rollingUpdate.partition"]);
    spec.gated("updateStrategy.rollingUpdate.maxUnavailable", "MaxUnavailableStatefulSet");
    if spec.text("updateStrategy.type") == "OnDelete" {
        spec.forbid("updateStrategy.rollingUpdate", "with the strategy `OnDelete`");
    }
}
