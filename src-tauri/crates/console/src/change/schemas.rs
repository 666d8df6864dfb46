//! The schemas that one review needs. Each is asked for once, so that every step is planned against the same.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use qd_kinds::registry;
use qd_model::{ConnectionId, KindId, Object};
use qd_spec::schema::Schemas;
use serde_json::Value;
use tokio::sync::OnceCell;

use crate::connection::Session;

type Slot = Arc<OnceCell<Option<Arc<Value>>>>;

#[derive(Default)]
pub(crate) struct SchemaCache(Mutex<HashMap<(ConnectionId, KindId), Slot>>);

impl SchemaCache {
    /// The connection's own schema of a kind, if it gives one.
    pub async fn served(&self, session: &Session, kind: &KindId) -> Option<Arc<Value>> {
        let slot = self.0.lock().entry((session.id.clone(), kind.clone())).or_default().clone();
        slot.get_or_init(|| session.schema(kind)).await.clone()
    }

    /// The schema of an object's own version: the connection's, or else the one known offline.
    pub async fn of(&self, session: &Session, kind: &KindId, object: &Value) -> Option<Arc<Value>> {
        let served = Schemas::from_iter(self.served(session, kind).await.map(|schema| (kind.clone(), schema)));
        registry::schema(&Object::named(kind.clone(), object.clone()), &served)
    }
}
