//! The schemas of Kubernetes' own kinds, each made when it is first asked for.

use std::sync::{Arc, LazyLock, OnceLock};

use k8s_openapi::Resource;
use k8s_openapi::api::core::v1 as core;
use k8s_openapi::api::{
    admissionregistration, apps, autoscaling, batch, certificates, coordination, discovery, events, flowcontrol,
    networking, node, policy, rbac, resource, scheduling, storage,
};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use k8s_openapi::kube_aggregator::pkg::apis::apiregistration;
use qd_model::KindId;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Value, json};

/// The keyword under which an offline schema names its kind.
pub(super) const BUILTIN_KIND: &str = "x-builtin-kind";

type Describe = fn(&mut SchemaGenerator) -> schemars::Schema;

struct Kind {
    api_version: &'static str,
    name: &'static str,
    describe: Describe,
    schema: OnceLock<Arc<Value>>,
}

macro_rules! kinds {
    ($($kind:ty),+ $(,)?) => {
        [$(Kind {
            api_version: <$kind>::API_VERSION,
            name: <$kind>::KIND,
            describe: <$kind>::json_schema,
            schema: OnceLock::new(),
        }),+]
    };
}

/// A kind's preferred version comes first.
static KINDS: [Kind; 59] = kinds![
    core::ComponentStatus,
    core::ConfigMap,
    core::Endpoints,
    core::Event,
    core::LimitRange,
    core::Namespace,
    core::Node,
    core::PersistentVolume,
    core::PersistentVolumeClaim,
    core::Pod,
    core::PodTemplate,
    core::ReplicationController,
    core::ResourceQuota,
    core::Secret,
    core::Service,
    core::ServiceAccount,
    admissionregistration::v1::MutatingWebhookConfiguration,
    admissionregistration::v1::ValidatingAdmissionPolicy,
    admissionregistration::v1::ValidatingAdmissionPolicyBinding,
    admissionregistration::v1::ValidatingWebhookConfiguration,
    apiextensions::v1::CustomResourceDefinition,
    apiregistration::v1::APIService,
    apps::v1::ControllerRevision,
    apps::v1::DaemonSet,
    apps::v1::Deployment,
    apps::v1::ReplicaSet,
    apps::v1::StatefulSet,
    autoscaling::v2::HorizontalPodAutoscaler,
    autoscaling::v1::HorizontalPodAutoscaler,
    batch::v1::CronJob,
    batch::v1::Job,
    certificates::v1::CertificateSigningRequest,
    coordination::v1::Lease,
    discovery::v1::EndpointSlice,
    events::v1::Event,
    flowcontrol::v1::FlowSchema,
    flowcontrol::v1::PriorityLevelConfiguration,
    networking::v1::IPAddress,
    networking::v1::Ingress,
    networking::v1::IngressClass,
    networking::v1::NetworkPolicy,
    networking::v1::ServiceCIDR,
    node::v1::RuntimeClass,
    policy::v1::PodDisruptionBudget,
    rbac::v1::ClusterRole,
    rbac::v1::ClusterRoleBinding,
    rbac::v1::Role,
    rbac::v1::RoleBinding,
    resource::v1::DeviceClass,
    resource::v1::ResourceClaim,
    resource::v1::ResourceClaimTemplate,
    resource::v1::ResourceSlice,
    scheduling::v1::PriorityClass,
    storage::v1::CSIDriver,
    storage::v1::CSINode,
    storage::v1::CSIStorageCapacity,
    storage::v1::StorageClass,
    storage::v1::VolumeAttachment,
    storage::v1::VolumeAttributesClass,
];

/// The offline schema of a built-in kind; `None` if Kubernetes does not serve the pair.
pub fn builtin(api_version: &str, kind: &str) -> Option<Arc<Value>> {
    let kind = KINDS.iter().find(|own| own.name == kind && own.api_version == api_version)?;
    let named = || {
        let mut schema = generate(kind.describe);
        schema[BUILTIN_KIND] = kind.name.into();
        Arc::new(schema)
    };
    Some(kind.schema.get_or_init(named).clone())
}

/// Each as its `apiVersion` and `kind`.
pub fn builtin_kinds() -> impl Iterator<Item = (&'static str, &'static str)> {
    KINDS.iter().map(|kind| (kind.api_version, kind.name))
}

/// Whether the kind is Kubernetes' own, in any version.
pub fn is_builtin(kind: &KindId) -> bool {
    let group = |api_version: &'static str| api_version.split_once('/').map_or("", |(group, _)| group);
    builtin_kinds()
        .any(|(api_version, name)| kind.split('.').next() == Some(name) && group(api_version) == kind.group())
}

/// The fields that the API server gives every custom kind.
pub(super) fn common_fields() -> &'static Value {
    static COMMON: LazyLock<Value> = LazyLock::new(|| {
        generate(|generator| {
            let metadata = generator.subschema_for::<ObjectMeta>();
            let text = json!({"type": "string"});
            schemars::json_schema!({"properties": {"apiVersion": text, "kind": text, "metadata": metadata}})
        })
    });
    &COMMON
}

fn generate(describe: Describe) -> Value {
    let mut generator = SchemaSettings::openapi3().into_generator();
    let mut schema = describe(&mut generator).to_value();
    schema["components"]["schemas"] = generator.take_definitions(false).into();
    schema
}
