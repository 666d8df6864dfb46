//! The server's OpenAPI schemas. A group's document is large, so it is downloaded again only once its hash has changed.

use std::sync::Arc;

use qd_manifest::Json;
use qd_model::KindId;
use serde_json::Value;

use super::api::Call;
use super::cluster::{Cluster, SchemaDocument};
use super::page;
use crate::Result;

impl Cluster {
    /// `None` where the server publishes no schema of the kind, or the user may not read it.
    pub(super) async fn schema(&self, kind: &KindId) -> Result<Option<Value>> {
        let path = format!("/openapi/v3{}", self.resource(kind).await?.prefix());
        let document = self.document(path).await?;
        let Some(components) = document.as_ref().and_then(|document| document.components.as_ref()) else {
            return Ok(None);
        };
        Ok(schema_in(page::parse(components.get().as_bytes())?, kind))
    }

    async fn document(&self, path: String) -> Result<Option<Arc<SchemaDocument>>> {
        let cached = self.schemas.lock().get(&path).cloned();
        let call = Call::get(&path).if_none_match(cached.as_ref().and_then(|document| document.etag.clone()));
        let reply = match self.api.send_with_retries(&call).await {
            Ok(reply) => reply,
            Err(error) if error.status == Some(304) => return Ok(cached),
            Err(error) if matches!(error.status, Some(403 | 404)) => return Ok(None),
            Err(error) => return Err(error.into()),
        };
        let document = Arc::new(SchemaDocument { etag: reply.etag(), ..page::parse(&reply.bytes().await?)? });
        self.schemas.lock().insert(path, document.clone());
        Ok(Some(document))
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
