//! The manifests of the workloads that a what-if changes. The store keeps only their summaries.

use std::sync::Arc;

use qd_connect::Connection;
use qd_model::{Entry, Key, KindId, Object, Reference, Snapshot};
use qd_scheduler::nodes::{ContainerRequests, NodeChange};
use tokio::runtime::Handle;

use crate::connection::Connections;
use crate::{ErrorCode, Result};

/// What each container of a workload requests now.
pub async fn container_requests(connections: &Connections, workload: &Reference) -> Result<Vec<ContainerRequests>> {
    let connection = &connections.session(&workload.connection).await?.connection;
    Ok(ContainerRequests::all_of(&get(&**connection, &workload.kind, &workload.key).await?))
}

pub(super) async fn get(connection: &dyn Connection, kind: &KindId, key: &Key) -> Result<Object> {
    Ok(Object { kind: kind.clone(), key: key.clone(), value: connection.get(kind, key).await?.value })
}

/// The manifests that a what-if needs, kept in step with the store.
pub(super) struct ChangedWorkloads {
    connection: Arc<dyn Connection>,
    runtime: Handle,
    objects: Vec<Object>,
}

impl ChangedWorkloads {
    /// A workload that does not exist is left out, and the what-if then refuses its change.
    pub async fn fetch(connection: Arc<dyn Connection>, changes: &[NodeChange]) -> Result<Self> {
        let mut objects: Vec<Object> = Vec::new();
        for (kind, key) in changes.iter().filter_map(NodeChange::workload) {
            if objects.iter().any(|object| object.kind == *kind && object.key == *key) {
                continue;
            }
            match get(&*connection, kind, key).await {
                Ok(object) => objects.push(object),
                Err(cause) if cause.code == ErrorCode::NotFound => {}
                Err(cause) => return Err(cause),
            }
        }
        Ok(Self { connection, runtime: Handle::current(), objects })
    }

    /// The manifests as of this snapshot. It blocks while it fetches one that has changed, since an outdated template
    /// would look like a rollout.
    pub fn current(&mut self, snapshot: &Snapshot) -> &[Object] {
        let spec = |entry: &Entry| entry.workload().map(|workload| (workload.template_hash, workload.replicas));
        self.objects.retain_mut(|object| {
            let Ok(stored) = snapshot.list(&object.kind) else { return true };
            let stored = stored.iter().find(|entry| entry.key == object.key);
            if stored.is_some_and(|stored| spec(stored) == spec(&Entry::without_row(object))) {
                return true;
            }
            match self.runtime.block_on(get(&*self.connection, &object.kind, &object.key)) {
                Ok(fresh) => *object = fresh,
                Err(cause) => return cause.code != ErrorCode::NotFound,
            }
            true
        });
        &self.objects
    }
}
