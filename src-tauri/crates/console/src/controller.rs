//! Finds the workload to edit in place of an object that a controller created.

use qd_kinds::registry;
use qd_model::kubernetes::{AnyObject, REPLICA_SET};
use qd_model::{Key, KindId, Owner, Reference, catalog, from_value};
use serde_json::Value;

use crate::connection::Session;

/// The workload whose template `object` was made from, and a title for it such as `Deployment web`.
pub(crate) async fn workload_of(session: &Session, kind: &KindId, object: &Value) -> Option<(Reference, String)> {
    let metadata = from_value::<AnyObject>(object).metadata;
    let key = |owner: &Owner| Key::named(&metadata.namespace, &owner.name);
    let mut owner =
        metadata.controller().filter(|_| registry::kind(kind).deletion().replaced_by_controller)?.owner()?;
    let controller = session.connection.get(&owner.kind, &key(&owner)).await.ok()?;
    if let Some(deployment) = catalog::meta(&owner.kind, &controller.value).owner.filter(|_| owner.kind == REPLICA_SET)
    {
        owner = Owner::clone(&deployment);
    }
    let title = format!("{} {}", owner.kind.name(), owner.name);
    Some((Reference { connection: session.id.clone(), key: key(&owner), kind: owner.kind }, title))
}
