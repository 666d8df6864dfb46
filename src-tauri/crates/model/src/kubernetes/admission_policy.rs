//! ValidatingAdmissionPolicies and their bindings.

use serde::Deserialize;

use crate::kubernetes::{ADMISSION_POLICY, ADMISSION_POLICY_BINDING, ObjectMeta, ObjectReference};
use crate::{Meta, Model, ResourceType, Selector};

const API_VERSION: &str = "admissionregistration.k8s.io/v1";

/// A ValidatingAdmissionPolicy.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AdmissionPolicy {
    pub metadata: ObjectMeta,
    pub spec: AdmissionPolicySpec,
}

/// What a policy checks, and the kind of its parameters.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AdmissionPolicySpec {
    pub validations: Vec<PolicyValidation>,
    pub param_kind: Option<ObjectReference>,
}

/// One check of a policy.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PolicyValidation {
    pub expression: String,
}

/// A ValidatingAdmissionPolicyBinding.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AdmissionPolicyBinding {
    pub metadata: ObjectMeta,
    pub spec: PolicyBindingSpec,
}

/// The policy that a binding puts in force.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PolicyBindingSpec {
    pub policy_name: String,
    pub param_ref: PolicyParameters,
}

/// The objects that hold a policy's parameters, by name or by labels.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PolicyParameters {
    pub name: String,
    /// With none, that of each request.
    pub namespace: String,
    pub selector: Option<Selector>,
}

impl Model for AdmissionPolicy {
    const TYPE: ResourceType = ResourceType::new(
        ADMISSION_POLICY,
        API_VERSION,
        "validatingadmissionpolicies",
        "Validating admission policies",
    )
    .cluster_wide();
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) {}
}

impl Model for AdmissionPolicyBinding {
    const TYPE: ResourceType = ResourceType::new(
        ADMISSION_POLICY_BINDING,
        API_VERSION,
        "validatingadmissionpolicybindings",
        "Validating admission policy bindings",
    )
    .cluster_wide();
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) {}
}
