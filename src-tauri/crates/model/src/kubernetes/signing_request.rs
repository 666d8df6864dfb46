//! CertificateSigningRequests.

use serde::Deserialize;

use crate::kubernetes::{Conditions, ObjectMeta, SIGNING_REQUEST};
use crate::{Meta, Model, ResourceType};

/// A CertificateSigningRequest.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SigningRequest {
    pub metadata: ObjectMeta,
    pub spec: SigningRequestSpec,
    pub status: SigningRequestStatus,
}

/// Who asks whom for a certificate.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SigningRequestSpec {
    pub signer_name: String,
    pub username: String,
    pub expiration_seconds: Option<i64>,
}

/// What has become of a request.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SigningRequestStatus {
    pub conditions: Conditions,
    /// Empty until it is issued.
    pub certificate: String,
}

impl Model for SigningRequest {
    const TYPE: ResourceType = ResourceType::new(
        SIGNING_REQUEST,
        "certificates.k8s.io/v1",
        "certificatesigningrequests",
        "Certificate signing requests",
    )
    .cluster_wide()
    .short_name("csr");
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) {}
}
