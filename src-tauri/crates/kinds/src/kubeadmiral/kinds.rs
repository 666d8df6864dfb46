//! KubeAdmiral's kinds, and their entries in the registry.

use qd_manifest::Json;
use qd_model::kubeadmiral::{
    API_VERSION, CLUSTER, CLUSTER_COLLECTED, CLUSTER_OBJECT, CLUSTER_OVERRIDE_POLICY, CLUSTER_POLICY, COLLECTED,
    Cluster, Collected, Federated, GROUP, OBJECT, OVERRIDE_POLICY, POLICY, PROFILE, PolicySpec, ProfileSpec,
    TYPE_CONFIG, TypeConfig, WEBHOOK, names_policy, pod_spec_path,
};
use qd_model::kubernetes::{NODE, SECRET};
use qd_model::{Availability, Labels, Object, Snapshot, from_value_strict};
use qd_spec::Area;

use super::{crds, dashboard, forms, plan, rules};
use crate::legacy::KindDef;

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
        other(WEBHOOK, "schedulerpluginwebhookconfigurations", "Scheduler webhooks"),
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
        summary: Some(|policy| Box::new(from_value_strict::<PolicySpec>(policy.at("spec")))),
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
        summary: Some(|profile| Box::new(from_value_strict::<ProfileSpec>(profile.at("spec")))),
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

/// Whether the fleet, rather than the connection's own nodes, is where the object would run.
pub fn gets_fleet_preview(object: &Object, snapshot: &Snapshot) -> bool {
    let nodeless = snapshot.entries(NODE).is_empty() && snapshot.availability(NODE) != Availability::Loading;
    snapshot.availability(CLUSTER) != Availability::Absent
        && object.kind.group() != GROUP
        && (names_policy(&Labels::from_json(object.value.at("metadata.labels")))
            || (nodeless && pod_spec_path(&object.kind).is_some()))
}
