//! The schemas that one review needs. Each is asked for once, so that every step is planned against the same.

use std::collections::HashMap;
use std::sync::Arc;

use qd_kinds::registry;
use qd_model::{ConnectionId, KindId, Object};
use qd_spec::schema::Schemas;
use serde_json::Value;

use crate::connection::Session;

#[derive(Default)]
pub(crate) struct SchemaCache(HashMap<(ConnectionId, KindId), Option<Arc<Value>>>);

impl SchemaCache {
    /// The connection's own schema of a kind, if it gives one.
    pub async fn served(&mut self, session: &Session, kind: &KindId) -> Option<Arc<Value>> {
        let id = (session.id.clone(), kind.clone());
        if !self.0.contains_key(&id) {
            let schema = session.schema(kind).await;
            self.0.insert(id.clone(), schema);
        }
        self.0[&id].clone()
    }

    /// The schema of an object's own version: the connection's, or else the one known offline.
    pub async fn of(&mut self, session: &Session, kind: &KindId, object: &Value) -> Option<Arc<Value>> {
        let served = Schemas::from_iter(self.served(session, kind).await.map(|schema| (kind.clone(), schema)));
        registry::schema(&Object::named(kind.clone(), object.clone()), &served)
    }
}
