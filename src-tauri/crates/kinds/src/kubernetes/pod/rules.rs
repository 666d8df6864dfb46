//! What the API server refuses in a Pod.

use qd_manifest::Json;

use crate::kubernetes::rules::{Field, pod};

pub(super) fn check(pod: &Field) {
    let spec = pod.get("spec");
    // A pod with a uid exists already, so ephemeral containers may have been added to it.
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
