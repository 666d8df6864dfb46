//! Asks the server what the user may do, whichever authoriser it runs.

use http::Method;
use qd_model::from_value;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::api::Call;
use super::cluster::Cluster;
use crate::{Access, Permission, Result};

const REVIEWS: &str = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews";
const REVIEWS_OF_OTHERS: &str = "/apis/authorization.k8s.io/v1/subjectaccessreviews";

impl Cluster {
    pub(super) async fn denial(&self, permission: &Permission, namespace: &str, name: &str) -> Result<Option<String>> {
        let version = self.status.borrow().version.clone().unwrap_or_default();
        for verb in verbs(permission, &version) {
            if let Some(denial) = self.denial_of(verb, permission, namespace, name).await? {
                return Ok(Some(denial));
            }
        }
        Ok(None)
    }

    async fn denial_of(
        &self,
        verb: &str,
        permission: &Permission,
        namespace: &str,
        name: &str,
    ) -> Result<Option<String>> {
        let info = self.served(&permission.kind)?.info;
        let plural = &info.plural;
        let attributes = |namespace: &str, name: &str| {
            json!({
                "group": info.id.group(), "resource": plural, "subresource": permission.subresource, "verb": verb,
                "namespace": if info.namespaced { namespace } else { "" }, "name": name,
            })
        };
        // Ask without a name first, since that answer can be reused for every row of a table.
        let mut reviews = vec![attributes(namespace, "")];
        if !name.is_empty() {
            reviews.push(attributes(namespace, name));
        } else if info.namespaced && namespace.is_empty() {
            reviews.extend(self.namespaces.iter().map(|namespace| attributes(namespace, "")));
        }
        for attributes in reviews {
            if self.allows(attributes).await? {
                return Ok(None);
            }
        }
        let part = permission.subresource.as_ref().map(|part| format!("/{part}")).unwrap_or_default();
        let place = match (info.namespaced, namespace) {
            (false, _) => String::new(),
            (true, "") => format!(" in {}", self.namespaces.join(" or ")),
            (true, namespace) => format!(" in {namespace}"),
        };
        Ok(Some(format!("You may not {verb} {plural}{part}{place}")))
    }

    pub(super) async fn review_access(&self, spec: &Value) -> Result<bool> {
        let review = json!({"apiVersion": "authorization.k8s.io/v1", "kind": "SubjectAccessReview", "spec": spec});
        let call = Call::write(Method::POST, REVIEWS_OF_OTHERS, &review).within(self.api.timing.answer);
        Ok(from_value::<AccessReview>(&self.api.json(&call).await?).status.allowed)
    }

    async fn allows(&self, attributes: Value) -> Result<bool> {
        let (timing, key) = (self.api.timing, attributes.to_string());
        let is_recent = |time: &Instant| time.elapsed() < timing.poll;
        if let Some((_, allowed)) = self.access_reviews.lock().get(&key).filter(|(time, _)| is_recent(time)) {
            return Ok(*allowed);
        }
        let review = json!({
            "apiVersion": "authorization.k8s.io/v1",
            "kind": "SelfSubjectAccessReview",
            "spec": { "resourceAttributes": attributes },
        });
        let answer = self.api.json(&Call::write(Method::POST, REVIEWS, &review).within(timing.answer)).await?;
        let allowed = from_value::<AccessReview>(&answer).status.allowed;
        let mut access_reviews = self.access_reviews.lock();
        access_reviews.retain(|_, (time, _)| is_recent(time));
        access_reviews.insert(key, (Instant::now(), allowed));
        Ok(allowed)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct AccessReview {
    status: Decision,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Decision {
    allowed: bool,
}

/// The verbs that a server of this version authorises for the request that we would send.
fn verbs(Permission { access, subresource, .. }: &Permission, version: &str) -> &'static [&'static str] {
    let minor = version.split('.').nth(1).and_then(|minor| minor.parse::<u32>().ok());
    let is_stream = matches!(subresource.as_deref(), Some("exec" | "portforward"));
    match access {
        // A WebSocket opens with a GET. From 1.35 the server asks for `create` as well.
        Access::Read if is_stream && minor >= Some(35) => &["get", "create"],
        Access::Read => &["get"],
        Access::Create => &["create"],
        Access::Update => &["patch"],
        Access::Delete => &["delete"],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_needs_create_too_from_1_35() {
        let needs = |subresource: &str, version| {
            let permission =
                Permission { access: Access::Read, kind: "Pod".into(), subresource: Some(subresource.into()) };
            verbs(&permission, version).join(" ")
        };
        assert_eq!(needs("exec", "v1.34.3"), "get");
        assert_eq!(needs("portforward", "v1.35.0-eks-1a2b3c"), "get create");
        assert_eq!(needs("log", "v1.36.1"), "get");
    }
}
