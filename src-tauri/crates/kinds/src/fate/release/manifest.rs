//! A release as Kubernetes objects, for the previews. They lack images and settings, so they are never applied.

use qd_model::Object;
use qd_model::kubernetes::{CLAIM, DEPLOYMENT, STATEFUL_SET};
use serde_json::{Value, json};

use super::claim::{Claim, ClaimSource};
use super::contents::Release;
use super::workload::{Workload, WorkloadKind};

impl Release {
    /// The claims that the chart itself makes, then the workloads.
    pub fn objects(&self) -> Vec<Object> {
        let claim = |claim: &Claim| {
            let metadata = json!({"name": claim.name, "namespace": self.namespace});
            let document = json!({"apiVersion": "v1", "kind": CLAIM, "metadata": metadata, "spec": claim_spec(claim)});
            Object::named(CLAIM.into(), document)
        };
        let claims = self.claims.iter().filter(|claim| claim.source == ClaimSource::Chart).map(claim);
        claims.chain(self.workloads.iter().map(|workload| self.object(workload))).collect()
    }

    fn object(&self, workload: &Workload) -> Object {
        // `fateMoudle` is upstream's spelling.
        let labels = json!({"fateMoudle": workload.name, "name": self.name, "owner": "kubefate"});
        let mut spec = json!({
            "replicas": workload.replicas,
            "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels}, "spec": workload.pod},
        });
        match self.claims.iter().find(|claim| claim.workload == workload.name) {
            Some(claim) if claim.source == ClaimSource::Template => {
                spec["volumeClaimTemplates"] =
                    json!([{"metadata": {"name": workload.volume}, "spec": claim_spec(claim)}]);
            }
            Some(claim) => {
                let volume = json!({"name": workload.volume, "persistentVolumeClaim": {"claimName": claim.name}});
                spec["template"]["spec"]["volumes"] = json!([volume]);
            }
            None => {}
        }
        let (id, kind) = match workload.kind {
            WorkloadKind::StatefulSet => (STATEFUL_SET, "StatefulSet"),
            WorkloadKind::Deployment => {
                spec["strategy"] = json!({"type": "Recreate"});
                (DEPLOYMENT, "Deployment")
            }
        };
        let metadata = json!({"name": workload.name, "namespace": self.namespace, "labels": labels});
        Object::named(id.into(), json!({"apiVersion": "apps/v1", "kind": kind, "metadata": metadata, "spec": spec}))
    }
}

fn claim_spec(claim: &Claim) -> Value {
    let mut spec = json!({"accessModes": [claim.access_mode], "resources": {"requests": {"storage": claim.size}}});
    if let Some(class) = &claim.storage_class {
        spec["storageClassName"] = class.as_str().into();
    }
    spec
}
