//! The server's OpenAPI schemas.

use qd_manifest::Json;
use qd_model::KindId;
use serde::Deserialize;
use serde_json::Value;

use super::api::JSON;
use super::cluster::Cluster;
use super::page;
use crate::Result;

/// The OpenAPI document of one group version.
#[derive(Deserialize)]
struct OpenApi {
    #[serde(default)]
    components: Value,
}

impl Cluster {
    /// `None` where the server publishes no schema of the kind, or the user may not read it.
    pub(super) async fn schema(&self, kind: &KindId) -> Result<Option<Value>> {
        let path = format!("/openapi/v3{}", self.resource(kind).await?.prefix());
        match self.documents.current(&self.api, &path, JSON).await {
            Ok(document) => Ok(schema_in(page::parse::<OpenApi>(&document.body)?.components, kind)),
            Err(error) if matches!(error.status, Some(403 | 404)) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }
}

/// Picks a kind's schema from its group's components, and keeps the rest beside it for references.
fn schema_in(components: Value, kind: &KindId) -> Option<Value> {
    let describes = |named: &Value| named.text("kind") == kind.name() && named.text("group") == kind.group();
    let is_kind = |schema: &&Value| schema.list("x-kubernetes-group-version-kind").iter().any(describes);
    let mut schema = components.entries("schemas").map(|(_, schema)| schema).find(is_kind)?.clone();
    schema["components"] = components;
    Some(schema)
}
