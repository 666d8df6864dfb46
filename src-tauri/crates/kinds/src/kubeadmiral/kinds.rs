//! KubeAdmiral's kinds, and their entries in the registry.

use serde_json::Value;

use super::{
    Cluster, Collected, Federated, PolicySpec, ProfileSpec, TypeConfig, crds, dashboard, forms, plan, read, rules,
};
use crate::kubernetes::SECRET;
use crate::registry::{Area, KindDef};
use crate::{FieldPath, Json, KindId};

pub const GROUP: &str = "core.kubeadmiral.io";
pub const API_VERSION: &str = "core.kubeadmiral.io/v1alpha1";
/// Where the Secrets of member clusters live.
pub const SYSTEM_NAMESPACE: &str = "kube-admiral-system";

pub const CLUSTER: &str = "FederatedCluster.core.kubeadmiral.io";
pub const POLICY: &str = "PropagationPolicy.core.kubeadmiral.io";
pub const CLUSTER_POLICY: &str = "ClusterPropagationPolicy.core.kubeadmiral.io";
pub const OVERRIDE_POLICY: &str = "OverridePolicy.core.kubeadmiral.io";
pub const CLUSTER_OVERRIDE_POLICY: &str = "ClusterOverridePolicy.core.kubeadmiral.io";
pub const PROFILE: &str = "SchedulingProfile.core.kubeadmiral.io";
pub const WEBHOOK: &str = "SchedulerPluginWebhookConfiguration.core.kubeadmiral.io";
pub const TYPE_CONFIG: &str = "FederatedTypeConfig.core.kubeadmiral.io";
pub const OBJECT: &str = "FederatedObject.core.kubeadmiral.io";
pub const CLUSTER_OBJECT: &str = "ClusterFederatedObject.core.kubeadmiral.io";
pub const COLLECTED: &str = "CollectedStatus.core.kubeadmiral.io";
pub const CLUSTER_COLLECTED: &str = "ClusterCollectedStatus.core.kubeadmiral.io";

pub(crate) fn kinds() -> Vec<KindDef> {
    let fleet = |id, plural, title| KindDef {
        crd: Some(crds::crd),
        ..KindDef::new(id, API_VERSION, plural, title, Area::Fleet)
    };
    let other = |id, plural, title| KindDef { area: Area::Other, ..fleet(id, plural, title) };
    vec![
        cluster(fleet(CLUSTER, "federatedclusters", "Member clusters")).cluster_wide().short_name("fcluster"),
        policy(fleet(POLICY, "propagationpolicies", "Policies")).short_name("pp"),
        policy(fleet(CLUSTER_POLICY, "clusterpropagationpolicies", "Cluster policies"))
            .cluster_wide()
            .short_name("cpp"),
        overrides(fleet(OVERRIDE_POLICY, "overridepolicies", "Override policies")).short_name("op"),
        profile(fleet(PROFILE, "schedulingprofiles", "Scheduling profiles")).cluster_wide().short_name("sp"),
        object(fleet(OBJECT, "federatedobjects", "Federated objects")).short_name("fo"),
        overrides(other(CLUSTER_OVERRIDE_POLICY, "clusteroverridepolicies", "Cluster override policies"))
            .cluster_wide()
            .short_name("cop"),
        object(other(CLUSTER_OBJECT, "clusterfederatedobjects", "Cluster federated objects"))
            .cluster_wide()
            .short_name("cfo"),
        collected(other(COLLECTED, "collectedstatuses", "Collected statuses")).short_name("cs"),
        collected(other(CLUSTER_COLLECTED, "clustercollectedstatuses", "Cluster collected statuses"))
            .cluster_wide()
            .short_name("ccs"),
        type_config(other(TYPE_CONFIG, "federatedtypeconfigs", "Federated type configs"))
            .cluster_wide()
            .short_name("ftc"),
        KindDef {
            secrets: |webhook| present(webhook, &["spec.tlsConfig.keyData"]),
            ..other(WEBHOOK, "schedulerpluginwebhookconfigurations", "Scheduler webhooks").cluster_wide()
        },
    ]
}

fn cluster(kind: KindDef) -> KindDef {
    KindDef {
        summary: Some(|cluster| Box::new(Cluster::read(cluster))),
        columns: dashboard::cluster_columns(),
        row: dashboard::cluster_row,
        reads: &[OBJECT, SECRET],
        detail: dashboard::cluster_detail,
        rules: Some(rules::cluster),
        form: Some(forms::cluster),
        blank: Some(forms::blank_cluster),
        plan: Some(plan::cluster),
        ..kind
    }
}

fn policy(kind: KindDef) -> KindDef {
    KindDef {
        summary: Some(|policy| Box::new(read::<PolicySpec>(policy.at("spec")))),
        columns: dashboard::policy_columns(),
        row: dashboard::policy_row,
        reads: &[CLUSTER, PROFILE],
        detail: dashboard::policy_detail,
        rules: Some(rules::policy),
        form: Some(forms::policy),
        blank: Some(if kind.info.id == POLICY { forms::blank_policy } else { forms::blank_cluster_policy }),
        ..kind
    }
}

fn overrides(kind: KindDef) -> KindDef {
    KindDef { columns: dashboard::override_columns(), row: dashboard::override_row, ..kind }
}

fn profile(kind: KindDef) -> KindDef {
    KindDef {
        summary: Some(|profile| Box::new(read::<ProfileSpec>(profile.at("spec")))),
        columns: dashboard::profile_columns(),
        row: dashboard::profile_row,
        reads: &[WEBHOOK],
        rules: Some(rules::profile),
        ..kind
    }
}

fn object(kind: KindDef) -> KindDef {
    KindDef {
        summary: Some(|object| Box::new(Federated::read(object))),
        columns: dashboard::object_columns(),
        row: dashboard::object_row,
        detail: dashboard::object_detail,
        secrets: template_secrets,
        ..kind
    }
}

fn collected(kind: KindDef) -> KindDef {
    KindDef { summary: Some(|status| Box::new(Collected::read(status))), ..kind }
}

fn type_config(kind: KindDef) -> KindDef {
    KindDef {
        summary: Some(|config| Box::new(TypeConfig::read(config))),
        columns: dashboard::type_columns(),
        row: dashboard::type_row,
        ..kind
    }
}

/// A federated Secret carries its values in the template.
fn template_secrets(object: &Value) -> Vec<FieldPath> {
    let (at, template) = (FieldPath::of("spec.template"), object.at("spec.template"));
    let own = KindId::stated_by(template).map(|kind| crate::plan::secret_fields(&kind, template));
    own.unwrap_or_default().iter().map(|path| at.join(path)).collect()
}

fn present(object: &Value, fields: &[&str]) -> Vec<FieldPath> {
    fields.iter().filter(|field| object.has(field)).map(|field| FieldPath::of(field)).collect()
}
