//! What the API server refuses in a Pod.

use qd_manifest::Json;

use crate::kubernetes::rules::{Field, pod};

pub(super) fn check(pod: &Field) {
    let spec = pod.get("spec");
    // One that has a uid exists already, and may have gained what a new one cannot have.
    if !pod.has("metadata.uid") {
        spec.filled("ephemeralContainers").inspect(|field| field.refuse("on a new pod"));
    }
    if spec.filled("schedulingGates").is_some() {
        spec.filled("nodeName").inspect(|field| field.refuse("while the pod has scheduling gates"));
    }
    if pod.at("metadata.annotations").get("kubernetes.io/config.mirror").is_some() {
        spec.require(&["nodeName"]);
    }
    pod::check(pod, false, &[]);
}
