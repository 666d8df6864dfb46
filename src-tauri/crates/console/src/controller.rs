//! Finds the workload to edit in place of an object that a controller created.

use qd_spec::kubernetes::REPLICA_SET;
use qd_spec::kubernetes::consequences::replacing_controller;
use qd_spec::snapshot::{Meta, Owner};
use qd_spec::{Key, KindId, Reference};
use serde_json::Value;

use crate::connection::Session;

/// The workload whose template `object` was made from, and a title for it such as `Deployment web`.
pub(crate) async fn workload_of(session: &Session, kind: &KindId, object: &Value) -> Option<(Reference, String)> {
    let namespace = Meta::kubernetes(object).namespace;
    let key = |owner: &Owner| Key::named(&namespace, &owner.name);
    let mut owner = replacing_controller(kind, object)?;
    let controller = session.connection.get(&owner.kind, &key(&owner)).await.ok()?;
    owner = Meta::kubernetes(&controller.value).owner.filter(|_| owner.kind == REPLICA_SET).unwrap_or(owner);
    let title = format!("{} {}", owner.kind.name(), owner.name);
    Some((Reference { connection: session.id.clone(), key: key(&owner), kind: owner.kind }, title))
}
