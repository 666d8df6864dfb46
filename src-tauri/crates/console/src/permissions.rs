//! Which actions the user's permissions rule out, asked before they are tried.

use futures::future::join_all;
use qd_connect::Permission;
use qd_model::{ConnectionId, KindId};
use serde::Deserialize;
use specta::Type;

use crate::Result;
use crate::connection::Connections;

/// An object to act on. An empty name stands for a new object, and an empty namespace for any namespace.
#[derive(Clone, Debug, Deserialize, Type)]
pub struct ActedOn {
    pub kind: KindId,
    pub namespace: String,
    pub name: String,
}

/// For each permission, why it is denied for one of the objects. A check that fails counts as allowed, because
/// the server checks the real request anyway.
pub async fn denials(
    connections: &Connections,
    connection: &ConnectionId,
    permissions: &[Permission],
    objects: &[ActedOn],
) -> Result<Vec<Option<String>>> {
    let connection = &connections.session(connection).await?.connection;
    let mut denials = Vec::new();
    for permission in permissions {
        denials.push(async move {
            for ActedOn { kind, namespace, name } in objects {
                let name = if *kind == permission.kind { name } else { "" };
                if let Some(denial) = connection.denial(permission, namespace, name).await.ok()? {
                    return Some(denial);
                }
            }
            None
        });
    }
    Ok(join_all(denials).await)
}
