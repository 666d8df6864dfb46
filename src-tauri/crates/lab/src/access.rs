//! The lab's users, keys and kubeconfig.

use aws_lc_rs::encoding::{AsDer, EcPrivateKeyRfc5915Der};
use aws_lc_rs::signature::{ECDSA_P256_SHA256_ASN1_SIGNING, EcdsaKeyPair};
use base64::prelude::{BASE64_STANDARD, Engine};
use rand::distr::{Alphanumeric, SampleString};
use serde_json::{Value, json};

use crate::error::{During, Result};

/// The kubeconfig's current context, which may do anything.
pub const ADMIN_CONTEXT: &str = "lab";
/// The context of the user `developer`, who may do anything in [`USER_NAMESPACE`] and nothing outside it.
pub const USER_CONTEXT: &str = "lab-developer";
/// The one namespace in which the user of [`USER_CONTEXT`] may act.
pub const USER_NAMESPACE: &str = "team-a";
const USER: &str = "developer";

pub(crate) struct Tokens {
    pub admin: String,
    pub user: String,
}

impl Tokens {
    pub fn random() -> Self {
        let token = || Alphanumeric.sample_string(&mut rand::rng(), 32);
        Self { admin: token(), user: token() }
    }

    pub fn auth_file(&self) -> String {
        format!("{},admin,admin,system:masters\n{},{USER},{USER}\n", self.admin, self.user)
    }

    pub fn kubeconfig(&self, server: &str, certificate_authority: &[u8]) -> Value {
        json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": ADMIN_CONTEXT,
            "clusters": [{
                "name": "lab",
                "cluster": {"server": server, "certificate-authority-data": BASE64_STANDARD.encode(certificate_authority)},
            }],
            "users": [{"name": "admin", "user": {"token": self.admin}}, {"name": USER, "user": {"token": self.user}}],
            "contexts": [
                {"name": ADMIN_CONTEXT, "context": {"cluster": "lab", "user": "admin"}},
                {"name": USER_CONTEXT, "context": {"cluster": "lab", "user": USER, "namespace": USER_NAMESPACE}},
            ],
        })
    }
}

/// The restricted user's namespace, Role and RoleBinding. The built-in `edit` role cannot be used, because it is empty
/// unless the controller manager runs.
pub(crate) fn user_objects() -> Vec<Value> {
    let metadata = json!({"name": USER, "namespace": USER_NAMESPACE});
    let group = "rbac.authorization.k8s.io";
    vec![
        json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": USER_NAMESPACE}}),
        json!({
            "apiVersion": format!("{group}/v1"), "kind": "Role", "metadata": metadata,
            "rules": [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}],
        }),
        json!({
            "apiVersion": format!("{group}/v1"), "kind": "RoleBinding", "metadata": metadata,
            "roleRef": {"apiGroup": group, "kind": "Role", "name": USER},
            "subjects": [{"apiGroup": group, "kind": "User", "name": USER}],
        }),
    ]
}

/// A new key for signing service account tokens, as PEM.
pub(crate) fn signing_key() -> Result<String> {
    let step = "generate a signing key";
    let pair = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_ASN1_SIGNING).during(step)?;
    let der: EcPrivateKeyRfc5915Der = pair.private_key().as_der().during(step)?;
    Ok(pem::encode(&pem::Pem::new("EC PRIVATE KEY", der.as_ref())))
}
