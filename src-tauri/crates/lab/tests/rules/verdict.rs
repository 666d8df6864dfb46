//! Asks the API server for its verdict on an object, and holds our findings against it.

use http::Method;
use qd_manifest::{FieldPath, Json};
use qd_model::{Finding, KindInfo, Severity};
use serde_json::Value;

/// Refusals that depend on how this one cluster is set up.
const LOCAL_CAUSES: [&str; 4] = [
    "failed to allocate IP",
    "when serviceAccountName is not set",
    "not configured on this cluster",
    "not configured for dual-stack",
];

/// Refusals that need a CEL type checker, which only the server has.
const BEYOND_US: [&str; 2] = ["compilation failed", "must evaluate to bool"];

#[derive(Debug)]
pub enum Verdict {
    /// With the object as the server would store it.
    Accepted(Value),
    Refused {
        fields: Vec<String>,
        message: String,
    },
    /// Admission or the cluster's setup had the last word.
    Unknown,
}

/// Sends the object as a dry run: a `POST` to its collection, or a `PUT` to its own URL.
pub async fn dry_run(client: &kube::Client, method: Method, url: &str, object: &Value) -> Verdict {
    let request = http::Request::builder().method(method).uri(format!("{url}?dryRun=All&fieldValidation=Strict"));
    let request = request.header("content-type", "application/json");
    match client.request_text(request.body(object.to_string().into_bytes()).unwrap()).await {
        Ok(stored) => Verdict::Accepted(serde_json::from_str(&stored).unwrap()),
        Err(kube::Error::Api(status)) => {
            if !matches!(status.code, 400 | 422)
                || LOCAL_CAUSES.iter().chain(&BEYOND_US).any(|cause| status.message.contains(cause))
            {
                return Verdict::Unknown;
            }
            let fields = status.details.iter().flat_map(|details| &details.causes).map(|cause| cause.field.clone());
            Verdict::Refused { fields: fields.collect(), message: status.message.clone() }
        }
        // A few odd objects make the server's handler panic, which drops the connection.
        Err(error) => {
            println!("No answer ({error}) to {} {}", object.text("kind"), object.text("metadata.name"));
            client.apiserver_version().await.unwrap();
            Verdict::Unknown
        }
    }
}

/// Whether one path lies within the other. The server misspells some of its own, so indexes and case do not count.
fn overlap(ours: &FieldPath, theirs: &str) -> bool {
    let parts = |path: &str| {
        let path = path.to_lowercase().replace("metadata.taints", "spec.taints").replace("clusterips", "clusterip");
        let path = path.replace("resources[storage]", "resources.requests.storage");
        // It moves what all of a definition's versions share out of the versions.
        let path = path.replace("spec.validation.", "spec.schema.").replace("tolerations.tolerations", "tolerations");
        let keys = path.split(['.', '[', ']', '"']).filter(|part| !part.bytes().all(|byte| byte.is_ascii_digit()));
        keys.filter(|key| *key != "versions").map(str::to_owned).collect::<Vec<_>>()
    };
    parts(&ours.to_string()).iter().zip(parts(theirs)).all(|(ours, theirs)| *ours == theirs)
}

/// How our findings and the server's verdict differ, if they do. `edited` are the damaged fields.
pub fn disagreement(findings: &[Finding], verdict: &Verdict, edited: &[FieldPath]) -> Option<String> {
    let errors: Vec<_> = findings.iter().filter(|finding| finding.severity == Severity::Error).collect();
    match (verdict, errors.first()) {
        (Verdict::Accepted(_), Some(error)) => Some(format!("only we refuse {}: {}", error.path, error.message)),
        (Verdict::Refused { message, .. }, None) => Some(format!("only the server refuses: {message}")),
        (Verdict::Refused { fields, message }, Some(error)) => {
            let places: Vec<_> = fields.iter().cloned().chain(edited.iter().map(FieldPath::to_string)).collect();
            let placed = errors.iter().any(|error| places.iter().any(|place| overlap(&error.path, place)));
            (!placed).then(|| format!("we blame {}, and the server says: {message}", error.path))
        }
        _ => None,
    }
}

/// The URL of the collection that the object belongs to.
pub fn collection(object: &Value, info: &KindInfo, namespace: &str) -> String {
    let version = object.text("apiVersion");
    let root = if version.contains('/') { "apis" } else { "api" };
    let scope = if info.namespaced { format!("/namespaces/{namespace}") } else { String::new() };
    format!("/{root}/{version}{scope}/{}", info.plural)
}

/// Whether a finding says that the answer depends on how a cluster is set up.
pub fn depends_on_setup(findings: &[Finding]) -> bool {
    findings.iter().any(|finding| matches!(&*finding.rule, "kubernetes.gated" | "kubernetes.node-port"))
}
