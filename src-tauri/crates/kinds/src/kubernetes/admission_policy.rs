//! ValidatingAdmissionPolicies and their bindings.

use qd_model::kubernetes::{ADMISSION_POLICY, AdmissionPolicy, AdmissionPolicyBinding};
use qd_model::{Cell, Column, Row, Stated};
use qd_spec::{Area, Kind};

use crate::kubernetes::KubernetesApi;

pub(super) struct AdmissionPolicyKind;

impl Kind for AdmissionPolicyKind {
    type Model = AdmissionPolicy;
    type Api = KubernetesApi;

    const AREA: Area = Area::Other;

    fn columns() -> Vec<Column> {
        vec![Column::text("Validations"), Column::wide("Param kind").unspaced()]
    }

    fn row(AdmissionPolicy { spec, .. }: &AdmissionPolicy) -> Row {
        let parameters = spec.param_kind.as_ref().map(|it| format!("{}/{}", it.api_version, it.kind));
        Row::new([Cell::count(&spec.validations), Cell::text(parameters.unwrap_or_default())])
    }
}

pub(super) struct AdmissionPolicyBindingKind;

impl Kind for AdmissionPolicyBindingKind {
    type Model = AdmissionPolicyBinding;
    type Api = KubernetesApi;

    const AREA: Area = Area::Other;

    fn columns() -> Vec<Column> {
        vec![Column::wide("Policy name").unspaced(), Column::wide("Param ref").unspaced()]
    }

    fn row(AdmissionPolicyBinding { spec, .. }: &AdmissionPolicyBinding) -> Row {
        let reference = &spec.param_ref;
        let parameters = match (reference.name.stated(), &reference.selector) {
            (Some(name), _) => format!("{}/{name}", reference.namespace.stated().unwrap_or("*")),
            (None, Some(selector)) if selector.is_empty() => "*".to_owned(),
            (None, selector) => selector.as_ref().map(ToString::to_string).unwrap_or_default(),
        };
        Row::new([Cell::named(ADMISSION_POLICY, "", &spec.policy_name), Cell::text(parameters)])
    }
}
